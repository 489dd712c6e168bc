#include "core/image/marks.h"

// One of the two passes of a chamfer transform: from the top left with a `step` of 1, or back with -1.
static void sweep(const lk_image *distance, int step) {
    const int width = distance->width, last = width - 1;
    const float diagonal = sqrtf(2);
    for (int done = 0; done < distance->height; done++) {
        float *row = lk_image_row(distance, 0, step > 0 ? done : distance->height - 1 - done);
        if (done) {
            const float *before = row - step * width;
            for (int x = 0; x < width; x++) row[x] = lk_min(row[x], before[x] + 1);
            for (int x = 0; x < last; x++) row[x] = lk_min(row[x], before[x + 1] + diagonal);
            for (int x = 0; x < last; x++) row[x + 1] = lk_min(row[x + 1], before[x] + diagonal);
        }
        float running = FLT_MAX;
        for (int i = 0, x = step > 0 ? 0 : last; i < width; i++, x += step)
            row[x] = running = lk_min(row[x], running + 1);
    }
}

void lk_marks_to_distance(const lk_image *marks) {
    for (size_t i = 0; i < lk_image_area(marks); i++)
        marks->pixels[i] = marks->pixels[i] > 0.5f ? 0 : FLT_MAX;
    sweep(marks, 1);
    sweep(marks, -1);
}

void lk_marks_grow(const lk_image *marks, float reach) {
    lk_marks_to_distance(marks);
    for (size_t i = 0; i < lk_image_area(marks); i++) marks->pixels[i] = marks->pixels[i] <= reach ? 1 : 0;
}

static void claim(lk_patch *patch, const lk_patch_walk *walk, int cell) {
    if (walk->marks->pixels[cell] <= 0.5f) return;
    walk->marks->pixels[cell] = 0;
    walk->queue[patch->count++] = cell;
}

bool lk_patch_next(lk_patch *out, lk_patch_walk *walk) {
    const int width = walk->marks->width, area = (int)lk_image_area(walk->marks);
    *out = (lk_patch){walk->queue, 0};
    while (!out->count && walk->next < area) claim(out, walk, walk->next++);
    for (int i = 0; i < out->count; i++) {
        const int cell = walk->queue[i], x = cell % width;
        if (x > 0) claim(out, walk, cell - 1);
        if (x < width - 1) claim(out, walk, cell + 1);
        if (cell >= width) claim(out, walk, cell - width);
        if (cell + width < area) claim(out, walk, cell + width);
    }
    return out->count > 0;
}

lk_hull lk_patch_hull(lk_patch patch, const lk_image *grid, const float *marks) {
    lk_hull hull = {.breadth = FLT_MAX};
    for (int k = 0; k < LK_HULL_AXES; k++) {
        const float angle_rad = LK_PI * (float)k / LK_HULL_AXES;
        hull.axes[k] = (lk_vec2){cosf(angle_rad), sinf(angle_rad)};
        hull.low[k] = FLT_MAX, hull.high[k] = -FLT_MAX;
    }
    for (int i = 0; i < patch.count; i++) {
        if (marks && marks[patch.cells[i]] <= 0.5f) continue;
        const int x = patch.cells[i] % grid->width, y = patch.cells[i] / grid->width;
        for (int k = 0; k < LK_HULL_AXES; k++) {
            const float along = (float)x * hull.axes[k].x + (float)y * hull.axes[k].y;
            hull.low[k] = lk_min(hull.low[k], along - 0.5f),
            hull.high[k] = lk_max(hull.high[k], along + 0.5f);
        }
    }
    for (int k = 0; k < LK_HULL_AXES; k++) {
        hull.length = lk_max(hull.length, hull.high[k] - hull.low[k]);
        hull.breadth = lk_min(hull.breadth, hull.high[k] - hull.low[k]);
    }
    return hull;
}

float lk_hull_distance(const lk_hull *hull, int x, int y) {
    float distance = -FLT_MAX;
    for (int k = 0; k < LK_HULL_AXES; k++) {
        const float along = (float)x * hull->axes[k].x + (float)y * hull->axes[k].y;
        distance = lk_max(distance, lk_max(hull->low[k] - along, along - hull->high[k]));
    }
    return distance;
}

lk_rect lk_hull_bounds(const lk_hull *hull, float reach, const lk_image *grid) {
    const int down = LK_HULL_AXES / 2;
    const int left = (int)lk_max(hull->low[0] - reach, 0), top = (int)lk_max(hull->low[down] - reach, 0);
    const int right = (int)lk_min(hull->high[0] + reach + 1, (float)grid->width);
    const int bottom = (int)lk_min(hull->high[down] + reach + 1, (float)grid->height);
    return (lk_rect){left, top, right - left, bottom - top};
}
