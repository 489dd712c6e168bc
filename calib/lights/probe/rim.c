// The room is squeezed into arcs just within the rim, which are often stronger than the rim itself. Only the
// rim has an edge all the way round, and none just outside it.
#include "calib/lights/probe/rim.h"

#include "calib/targets/ball_outline.h"

enum { SPOKES = 90, REACH = 6 };

#define ASSUMED_FOCAL 4.0 // in picture widths: an outline is then all but a circle
#define DOUBT 0.05f       // of the first outline, as a share of its radius

static float edge_strength(float inner, float outer) {
    const float contrast = fabsf(outer - inner) / lk_max(outer + inner, 1e-9f);
    return contrast / (contrast + 0.08f);
}

static float rim_score(const lk_image *picture, const lk_vec2 *spokes, lk_circle circle, float gap,
                       float outside_cost) {
    float score = 0;
    for (int s = 0; s < SPOKES; s++) {
        float values[3];
        for (int k = 0; k < 3; k++) {
            const float radius = circle.radius + gap * ((float)k - 0.5f);
            values[k] = lk_image_sample(picture, 0, circle.centre.x + radius * spokes[s].x,
                                        circle.centre.y + radius * spokes[s].y);
        }
        score += edge_strength(values[0], values[1]) - outside_cost * edge_strength(values[1], values[2]);
    }
    return score;
}

static lk_circle search(const lk_image *picture, lk_circle about, float step, float gap, float outside_cost) {
    const int side = 2 * REACH + 1;
    lk_vec2 spokes[SPOKES];
    lk_circle best = about;
    float most = -FLT_MAX;
    for (int s = 0; s < SPOKES; s++)
        spokes[s] = (lk_vec2){cosf(2 * LK_PI * (float)s / SPOKES), sinf(2 * LK_PI * (float)s / SPOKES)};
    for (int i = 0; i < side * side * side; i++) {
        const int x = i % side - REACH, y = i / side % side - REACH, r = i / side / side - REACH;
        const lk_circle tried = {{about.centre.x + step * (float)x, about.centre.y + step * (float)y},
                                 about.radius + step * (float)r};
        const float score = rim_score(picture, spokes, tried, gap, outside_cost);
        if (score > most) most = score, best = tried;
    }
    return best;
}

lk_status lk_mirror_ball_find(lk_circle *out, int *count, const lk_stack *stack, int width, int height,
                              lk_error *err) {
    const lk_camera camera = lk_camera_look_at((lk_vec3){0, 0, 1}, (lk_vec3){0}, width, height,
                                               ASSUMED_FOCAL * lk_max_int(width, height));
    const lk_lens lens = lk_camera_lens(&camera);
    lk_outline outlines[LK_MAX_BALLS];
    lk_image steady;
    lk_status status = lk_outlines_find(outlines, count, stack, &lens, err);
    if (!status && *count) status = lk_stack_steady(&steady, stack, err);
    if (status || !*count) return status;
    const lk_outline *best = outlines;
    for (const lk_outline *other = outlines + 1; other < outlines + *count; other++)
        if (other->glossy != best->glossy ? other->glossy : other->radius_px > best->radius_px) best = other;
    const float bin = (float)stack->window.bin;
    lk_circle circle = {lk_cutout_cell(stack->window, best->centre_px), best->radius_px / bin};
    const float step = DOUBT * circle.radius / REACH, gap = lk_max(2 * step, 1.5f);
    circle = search(&steady, circle, step, gap, 1);
    circle = search(&steady, circle, gap / 2 / REACH, lk_max(gap / 2, 1), 0.3f);
    *out = (lk_circle){lk_cutout_pixel(stack->window, circle.centre), circle.radius * bin};
    lk_image_free(&steady);
    return LK_OK;
}
