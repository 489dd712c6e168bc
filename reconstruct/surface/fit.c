#include "reconstruct/surface/fit.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/solve/grid.h"

// A round takes the surface's slopes to be the measured ones (or 0), plus their smooth error, give or take
// `slope_error`. That trend, and where to loosen the links, are read from the last round's surface.
typedef struct {
    float trend_px, slope_error;
    float strain; // a link is half as stiff where the last surface strayed this far from its slopes
} fit_round;

// The first round of each starts from a noisy surface, so it loosens few links. With measured slopes it is
// loose itself, to learn from stereo where they are wrong. Their lengths are for a map 1000 pixels long.
enum { ROUNDS = 2 };
static const fit_round smooth_rounds[ROUNDS] = {{3, 0.2f, 100}, {3, 0.2f, 1}};
static const fit_round guided_rounds[ROUNDS] = {{8, 0.18f, 1}, {8, 0.024f, 0.012f}};

// A measurement this many standard deviations from the surface counts half.
static const float outlier_sigmas = 5.5f;

typedef struct {
    const lk_range_map *map;
    const lk_image *slopes;
    float pixel_mm, step_limit, usual_weight;
    lk_image step, trend, link_weight, anchor_weight, strain;
    lk_image local_weight; // the measurements', blurred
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

LK_KERNEL static void weigh_terms(const fit *f, fit_round round, int y) {
    const float *z = lk_image_row(&f->map->depth_mm, 0, y),
                *measured = lk_image_row(&f->map->measured_mm, 0, y);
    const float *weight = lk_image_row(&f->map->weight, 0, y), *strain = lk_image_row(&f->strain, 0, y);
    const float *local = lk_image_row(&f->local_weight, 0, y);
    float *anchor = lk_image_row(&f->anchor_weight, 0, y), *across = lk_image_row(&f->link_weight, 0, y),
          *down = lk_image_row(&f->link_weight, 1, y);
    const float link_variance = lk_square(round.slope_error * f->pixel_mm),
                per_strain = 1 / lk_square(round.strain * f->pixel_mm);
    // Where stereo has little light to go by, so may the normals have; or the projector may only graze it.
    const float per_usual_weight = 1 / f->usual_weight, least_share = f->slopes ? 0.3f : 1;
    const int count = f->anchor_weight.width;
#pragma omp simd
    for (int x = 0; x < count; x++) {
        const float sigmas2 = weight[x] * lk_square(z[x] - measured[x]),
                    stiffness =
                        lk_clamp(local[x] * per_usual_weight, least_share, 1) / (1 + strain[x] * per_strain);
        // The least weight holds a patch with no measurement of its own where it is.
        anchor[x] =
            z[x] > 0 ? link_variance * weight[x] / (1 + sigmas2 / lk_square(outlier_sigmas)) + 1e-6f : 0;
        across[x] *= stiffness, down[x] *= stiffness;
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
    const float *across = lk_image_plane(&f->trend, 0), *down = lk_image_plane(&f->trend, 1);
#pragma omp parallel for simd num_threads(lk_job_threads(job))
    for (size_t i = 0; i < lk_image_area(&f->strain); i++)
        f->strain.pixels[i] = lk_square(across[i]) + lk_square(down[i]);
    LK_TRY(lk_image_blur(&f->strain, 2, job, err));
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < height; y++) weigh_terms(f, round, y);
    const lk_grid_problem problem = {&f->map->measured_mm, &f->anchor_weight, &f->step, &f->link_weight};
    LK_TRY(lk_grid_solve(&f->map->depth_mm, &problem, 0.05f, 2, job, err));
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
    LK_TRY(lk_image_create(&f.strain, width, height, 1, err));

    LK_TRY(lk_image_copy(&f.local_weight, &map->weight, err));
    if (slopes) LK_TRY(lk_image_blur(&f.local_weight, 2, job, err));
    f.usual_weight = lk_image_quantile(&f.local_weight, &map->weight, 0.5f) + 1e-20f;
    for (int i = 0; i < ROUNDS; i++) {
        fit_round round = slopes ? guided_rounds[i] : smooth_rounds[i];
        if (slopes) round.trend_px *= (float)lk_max_int(width, height) / 1000;
        LK_TRY(run_round(&f, round, job, err));
    }
done:
    lk_image_free(&f.step);
    lk_image_free(&f.trend);
    lk_image_free(&f.link_weight);
    lk_image_free(&f.anchor_weight);
    lk_image_free(&f.strain);
    lk_image_free(&f.local_weight);

    return status;
}
