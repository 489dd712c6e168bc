#include "reconstruct/surface/regions.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/memory.h"
#include "reconstruct/surface/range.h"

#include <stdint.h>

// As shares of all the known pixels.
static const double largest_scrap = 0.0015, largest_hole = 0.002, smallest_subject = 0.1;

// A stretch of one row that is all one surface, or all unknown.
typedef struct {
    int y, from, to;
    int parent; // toward the run that stands for the region, which holds the totals below
    size_t area;
    double depth_sum_mm, support;
    bool known, keep_open;
} run;

typedef struct {
    run *runs;
    int count;
    size_t known_area;
} regions;

static int root(run *runs, int index) {
    while (runs[index].parent != index) index = runs[index].parent = runs[runs[index].parent].parent;
    return index;
}

static bool same_region(float a_mm, float b_mm, float step_limit) {
    return lk_depths_joined(a_mm, b_mm, step_limit) || (a_mm == 0 && b_mm == 0);
}

// Lists the runs, or only counts them while `runs` is NULL.
static int find_runs(run *runs, const lk_image *depth_mm, float step_limit) {
    int count = 0;
    for (int y = 0; y < depth_mm->height; y++) {
        const float *row = lk_image_row(depth_mm, 0, y);
        for (int from = 0, to; from < depth_mm->width; from = to, count++) {
            for (to = from + 1; to < depth_mm->width && same_region(row[to - 1], row[to], step_limit);) to++;
            if (!runs) continue;
            bool on_border = y == 0 || y == depth_mm->height - 1 || from == 0 || to == depth_mm->width;
            runs[count] = (run){y,
                                from,
                                to,
                                count,
                                (size_t)(to - from),
                                (double)row[(from + to) / 2] * (to - from),
                                0,
                                row[from] > 0,
                                on_border};
        }
    }
    return count;
}

static void join_runs(run *runs, int upper, int lower, const lk_image *depth_mm, float step_limit) {
    int a = root(runs, upper), b = root(runs, lower);
    if (a == b || runs[a].known != runs[b].known) return;
    const float *above = lk_image_row(depth_mm, 0, runs[upper].y), *below = above + depth_mm->width;
    for (int x = lk_max_int(runs[upper].from, runs[lower].from);
         x < lk_min_int(runs[upper].to, runs[lower].to); x++)
        if (same_region(above[x], below[x], step_limit)) {
            runs[b].parent = a;
            runs[a].area += runs[b].area, runs[a].depth_sum_mm += runs[b].depth_sum_mm;
            runs[a].keep_open |= runs[b].keep_open;
            return;
        }
}

static lk_status find_regions(regions *out, const lk_image *depth_mm, float step_limit, lk_error *err) {
    *out = (regions){.count = find_runs(NULL, depth_mm, step_limit)};
    if (LK_ALLOCATE(out->runs, out->count, err)) return LK_NO_MEMORY;
    run *runs = out->runs;
    find_runs(runs, depth_mm, step_limit);
    int lower = 0;
    for (int i = 0; i < out->count; i++) {
        out->known_area += runs[i].known ? runs[i].area : 0;
        lower += runs[i].y == 0;
    }
    // Each row's runs tile it, so two cursors a row apart meet every pair that overlaps.
    for (int upper = 0; lower < out->count;) {
        join_runs(runs, upper, lower, depth_mm, step_limit);
        int upper_end = runs[upper].to, lower_end = runs[lower].to;
        upper += upper_end <= lower_end, lower += lower_end <= upper_end;
    }
    return LK_OK;
}

static double mean_depth_mm(const run *region) { return region->depth_sum_mm / (double)region->area; }

// A region's support is its area, with each pixel counted by its precision against the usual one.
static void add_support(const regions *all, const lk_image *weight) {
    const float per_usual = 1 / (lk_image_quantile(weight, NULL, 0.5f) + 1e-20f);
    for (int i = 0; i < all->count; i++) {
        const run *piece = &all->runs[i];
        const float *row = lk_image_row(weight, 0, piece->y);
        float sum = 0;
        for (int x = piece->from; x < piece->to; x++) sum += lk_min(row[x] * per_usual, 1);
        all->runs[root(all->runs, i)].support += sqrtf(sum * (float)(piece->to - piece->from));
    }
}

lk_status lk_depth_drop_scraps(const lk_image *depth_mm, const lk_image *weight, float step_limit,
                               float focal_px, lk_error *err) {
    regions all;
    lk_status status = find_regions(&all, depth_mm, step_limit, err);
    if (status) return status;
    if (weight) add_support(&all, weight);
    double furthest_mm = INFINITY;
    for (int i = 0; i < all.count && focal_px > 0; i++) {
        const run *region = &all.runs[i];
        if (region->parent == i && region->known &&
            (double)region->area >= smallest_subject * (double)all.known_area)
            furthest_mm = fmin(furthest_mm, mean_depth_mm(region) *
                                                (1 + fmax(depth_mm->width, depth_mm->height) / focal_px));
    }
    // Chance alone makes patches of a few dozen pixels, however little else has matched.
    const double least_area = fmax(largest_scrap * (double)all.known_area, 64);
    for (int i = 0; i < all.count; i++) {
        const run *piece = &all.runs[i], *region = &all.runs[root(all.runs, i)];
        if (region->known && ((weight ? region->support : (double)region->area) < least_area ||
                              mean_depth_mm(region) > furthest_mm))
            for (int x = piece->from; x < piece->to; x++) lk_image_row(depth_mm, 0, piece->y)[x] = 0;
    }
    free(all.runs);
    return LK_OK;
}

// Whether the filled surface is gentle all along a run that is off the border.
static bool gentle(const lk_image *filled_mm, const run *piece, float step_limit) {
    const float *row = lk_image_row(filled_mm, 0, piece->y);
    const int width = filled_mm->width;
    for (int x = piece->from; x < piece->to; x++)
        if (!lk_depths_joined(row[x - 1], row[x + 1], step_limit) ||
            !lk_depths_joined(row[x - width], row[x + width], step_limit))
            return false;
    return true;
}

lk_status lk_depth_fill_holes(const lk_image *depth_mm, float step_limit, const lk_job *job, lk_error *err) {
    regions all = {0};
    lk_image filled_mm = {0}, known = {0};
    lk_status status;
    LK_TRY(find_regions(&all, depth_mm, step_limit, err));
    LK_TRY(lk_image_copy(&filled_mm, depth_mm, err));
    LK_TRY(lk_image_create(&known, depth_mm->width, depth_mm->height, 1, err));
    for (size_t i = 0; i < lk_image_area(&known); i++) known.pixels[i] = depth_mm->pixels[i] > 0 ? 1 : 0;
    LK_TRY(lk_image_fill(&filled_mm, &known, job, err));
    for (int i = 0; i < all.count; i++) {
        run *region = &all.runs[root(all.runs, i)];
        region->keep_open = region->keep_open || region->known ||
                            (double)region->area > largest_hole * (double)all.known_area ||
                            !gentle(&filled_mm, &all.runs[i], step_limit);
    }
    for (int i = 0; i < all.count; i++) {
        const run *piece = &all.runs[i];
        if (all.runs[root(all.runs, i)].keep_open) continue;
        for (int x = piece->from; x < piece->to; x++)
            lk_image_row(depth_mm, 0, piece->y)[x] = lk_image_row(&filled_mm, 0, piece->y)[x];
    }
done:
    free(all.runs);
    lk_image_free(&filled_mm);
    lk_image_free(&known);
    return status;
}

LK_KERNEL static void mark_sound(float *restrict sound, const lk_image *depth_mm, int y, float limit) {
    const float *row = lk_image_row(depth_mm, 0, y),
                *below = lk_image_row(depth_mm, 0, y + 1 < depth_mm->height ? y + 1 : lk_max_int(y - 1, 0));
    const int last = depth_mm->width - 1;
    for (int x = 0; x < last; x++)
        sound[x] =
            lk_square(row[x + 1] - row[x]) + lk_square(below[x] - row[x]) < lk_square(limit * row[x]) ? 1 : 0;
    sound[last] = sound[lk_max_int(last - 1, 0)];
}

lk_status lk_depth_trim(const lk_image *depth_mm, float step_limit, const lk_job *job, lk_error *err) {
    lk_image sound;
    lk_status status;
    LK_TRY(lk_image_create(&sound, depth_mm->width, depth_mm->height, 1, err));
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < sound.height; y++)
        mark_sound(lk_image_row(&sound, 0, y), depth_mm, y, 0.6f * step_limit);
    LK_TRY(lk_image_blur(&sound, lk_max((float)lk_max_int(sound.width, sound.height) / 300, 1), job, err));
    for (size_t i = 0; i < lk_image_area(&sound); i++)
        depth_mm->pixels[i] = sound.pixels[i] > 0.6f ? depth_mm->pixels[i] : 0;
done:
    lk_image_free(&sound);
    return status;
}

LK_INLINE float middle_of(float a, float b, float c) { return lk_max(lk_min(a, b), lk_min(lk_max(a, b), c)); }

// Nine values' median is the middle of: their columns' highest low, middle middle and lowest high.
LK_KERNEL static void median_row(float *restrict out, const float *restrict row, int width) {
#pragma omp simd
    for (int x = 1; x < width - 1; x++) {
        float low = 0, high = FLT_MAX, middles[3];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            float a = row[x + k - 1 - width], b = row[x + k - 1], c = row[x + k - 1 + width];
            low = lk_max(low, lk_min(a, lk_min(b, c))), high = lk_min(high, lk_max(a, lk_max(b, c)));
            middles[k] = middle_of(a, b, c);
        }
        out[x] = middle_of(low, middle_of(middles[0], middles[1], middles[2]), high);
    }
}

lk_status lk_depth_median(const lk_image *depth_mm, const lk_job *job, lk_error *err) {
    lk_image before;
    lk_status status = lk_image_copy(&before, depth_mm, err);
    if (status) return status;
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 1; y < before.height - 1; y++)
        median_row(lk_image_row(depth_mm, 0, y), lk_image_row(&before, 0, y), before.width);
    lk_image_free(&before);
    return LK_OK;
}
