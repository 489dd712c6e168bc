#include "reconstruct/surface/fit.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/solve/grid.h"

// A round takes the surface's slopes to be the measured ones (or 0), plus their smooth error, give or take
// `slope_error`. That trend, and where to loosen the links, are read from the last round's surface.
typedef struct {
    float trend_px, slope_error;
    float strain; // a link is half as stiff where the last surface strayed this far from its slopes
    float crease; // how much of a sharp turn in the measured slopes counts as such strain
} fit_round;

// The first round of each starts from a noisy surface, so it loosens few links. With measured slopes it is
// loose itself, to learn from stereo where they are wrong. Their lengths are for a map 1000 pixels long.
enum { ROUNDS = 2 };
static const fit_round smooth_rounds[ROUNDS] = {{3, 0.2f, 100, 0}, {3, 0.2f, 1, 0}};
static const fit_round guided_rounds[ROUNDS] = {{4, 0.26f, 1, 0}, {11, 0.024f, 0.012f, 0.7f}};

// A measurement this many standard deviations from the surface counts half.
static const float fringe_outlier_sigmas = 30, texture_outlier_sigmas = 3;
// Slopes that turn by no more than this over four pixels are those of pores, and sound.
static const float gentle_turn = 0.2f;

typedef struct {
    const lk_range_map *map;
    const lk_image *slopes;
    float pixel_mm, step_limit;
    lk_image step, trend, link_weight, strain; // a channel for each axis
    lk_image anchor_weight;
} fit;

// Sets each link's measured step and confidence, and in `trend` how far the surface departs from that step.
LK_KERNEL static void measure_links(const fit *f, int axis, int y) {
    const lk_image *depth_mm = &f->map->depth_mm;
    const int next = axis ? depth_mm->width : 1, count = depth_mm->width - !axis;
    if (axis && y == depth_mm->height - 1) return;
    const float *z = lk_image_row(depth_mm, 0, y), limit = f->step_limit;
    float *step = lk_image_row(&f->step, axis, y), *trend = lk_image_row(&f->trend, axis, y);
    float *weight = lk_image_row(&f->link_weight, axis, y);
#pragma omp simd
    for (int x = 0; x < count; x++) {
        weight[x] = lk_depths_joined(z[x], z[x + next], limit) ? 1 : 0;
        step[x] = 0, trend[x] = weight[x] * (z[x + next] - z[x]);
    }
    if (!f->slopes) return;
    const float *slope = lk_image_row(f->slopes, axis, y), *trust = lk_image_row(f->slopes, 2, y);
#pragma omp simd
    for (int x = 0; x < count; x++) {
        step[x] = (slope[x] + slope[x + next]) / (trust[x] + trust[x + next] + 1e-6f);
        trend[x] -= weight[x] * step[x];
        weight[x] *= lk_max(lk_min(trust[x], trust[x + next]), 0.02f);
    }
}

// Adds the trend to the steps, and leaves in its place how far the surface strays from the sum.
LK_KERNEL static void measure_strain(const fit *f, int axis, int y) {
    const lk_image *depth_mm = &f->map->depth_mm;
    const int next = axis ? depth_mm->width : 1,
              count = axis && y == depth_mm->height - 1 ? 0 : depth_mm->width - !axis;
    const float *z = lk_image_row(depth_mm, 0, y), *weight = lk_image_row(&f->link_weight, axis, y);
    float *step = lk_image_row(&f->step, axis, y), *trend = lk_image_row(&f->trend, axis, y);
#pragma omp simd
    for (int x = 0; x < count; x++) {
        step[x] += trend[x];
        trend[x] = weight[x] * (z[x + next] - z[x] - step[x]);
    }
    for (int x = count; x < depth_mm->width; x++) trend[x] = 0;
}

// Each axis by itself, so that a crease loosens the links across it while stereo is still averaged along it.
LK_KERNEL static void square_strain(const fit *f, float crease, int axis, int y) {
    const int width = f->step.width, reach = 2;
    const float *own = lk_image_row(&f->trend, axis, y), *other = lk_image_row(&f->trend, !axis, y);
    float *strain = lk_image_row(&f->strain, axis, y);
#pragma omp simd
    for (int x = 0; x < width; x++) strain[x] = lk_square(own[x]) + 0.1f * lk_square(other[x]);
    if (crease == 0 || y < reach || y + reach >= f->step.height) return;
    const float *step = lk_image_row(&f->step, axis, y), gentle_mm = gentle_turn * f->pixel_mm;
    const ptrdiff_t apart = (ptrdiff_t)reach * (axis ? width : 1);
#pragma omp simd
    for (int x = 0; x < width; x++)
        strain[x] += lk_square(crease * lk_max(fabsf(step[x + apart] - step[x - apart]) - gentle_mm, 0));
}

LK_KERNEL static void weigh_terms(const fit *f, fit_round round, int y) {
    const float *z = lk_image_row(&f->map->depth_mm, 0, y),
                *measured = lk_image_row(&f->map->measured_mm, 0, y);
    const float *weight = lk_image_row(&f->map->weight, 0, y);
    float *anchor = lk_image_row(&f->anchor_weight, 0, y);
    const float link_variance = lk_square(round.slope_error * f->pixel_mm),
                per_strain = 1 / lk_square(round.strain * f->pixel_mm);
    const float outlier_sigmas = f->map->from_texture ? texture_outlier_sigmas : fringe_outlier_sigmas;
    const int count = f->anchor_weight.width;
#pragma omp simd
    for (int x = 0; x < count; x++) {
        const float outlying = weight[x] * lk_square((z[x] - measured[x]) / outlier_sigmas);
        // The least weight holds a patch with no measurement of its own where it is.
        anchor[x] = z[x] > 0 ? link_variance * weight[x] / (1 + outlying) + 1e-6f : 0;
    }
    for (int axis = 0; axis < 2; axis++) {
        const float *strain = lk_image_row(&f->strain, axis, y);
        float *link = lk_image_row(&f->link_weight, axis, y);
#pragma omp simd
        for (int x = 0; x < count; x++) link[x] /= 1 + strain[x] * per_strain;
    }
}

static lk_status run_round(const fit *f, fit_round round, const lk_job *job, lk_error *err) {
    const int height = f->step.height;
    lk_status status;
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < height; y++)
        for (int axis = 0; axis < 2; axis++) measure_links(f, axis, y);
    for (int axis = 0; axis < 2; axis++) {
        const lk_image trend = lk_image_channels(&f->trend, axis, 1),
                       weight = lk_image_channels(&f->link_weight, axis, 1);
        LK_TRY(lk_image_blur_weighted(&trend, &weight, round.trend_px, job, err));
    }
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < height; y++)
        for (int axis = 0; axis < 2; axis++) measure_strain(f, axis, y);
    // Noise strains single links every way; a crease that the slopes missed strains its neighbours alike.
    LK_TRY(lk_image_blur(&f->trend, f->slopes ? 1.5f : 0, job, err));
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < height; y++)
        for (int axis = 0; axis < 2; axis++) square_strain(f, round.crease, axis, y);
    LK_TRY(lk_image_blur(&f->strain, 2.4f, job, err));
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < height; y++) weigh_terms(f, round, y);
    const lk_grid_problem problem = {&f->map->measured_mm, &f->anchor_weight, &f->step, &f->link_weight};
    LK_TRY(lk_grid_solve(&f->map->depth_mm, &problem, 0.02f, f->slopes ? 3 : 2, job, err));
done:
    return status;
}

lk_status lk_surface_fit(const lk_range_map *map, const lk_image *slopes, const lk_job *job, lk_error *err) {
    const int width = map->camera.width, height = map->camera.height;
    fit f = {.map = map,
             .slopes = slopes,
             .step_limit = lk_range_map_step_limit(map),
             .pixel_mm = lk_image_quantile(&map->depth_mm, NULL, 0.5f) / (float)map->camera.focal_px[0]};
    if (f.pixel_mm == 0) return LK_OK;
    lk_status status;
    LK_TRY(lk_image_create(&f.step, width, height, 2, err));
    LK_TRY(lk_image_create(&f.trend, width, height, 2, err));
    LK_TRY(lk_image_create(&f.link_weight, width, height, 2, err));
    LK_TRY(lk_image_create(&f.anchor_weight, width, height, 1, err));
    LK_TRY(lk_image_create(&f.strain, width, height, 2, err));
    for (int i = 0; i < ROUNDS; i++) {
        fit_round round = slopes ? guided_rounds[i] : smooth_rounds[i];
        const float size = slopes ? (float)lk_max_int(width, height) / 1000 : 1;
        // On a coarser map, sound slopes turn more from one pixel to the next.
        round.trend_px *= size, round.crease *= lk_min(size * size, 1);
        LK_TRY(run_round(&f, round, job, err));
    }
done:
    lk_image_free(&f.step);
    lk_image_free(&f.trend);
    lk_image_free(&f.link_weight);
    lk_image_free(&f.anchor_weight);
    lk_image_free(&f.strain);

    return status;
}
