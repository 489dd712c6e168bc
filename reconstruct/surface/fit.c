#include "reconstruct/surface/fit.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/solve/grid.h"

typedef struct {
    float slope_error; // how far a link's slope strays from its target, as one standard deviation
    float trend_px;    // the width over which the targets' own broad error is taken from the surface
    int rounds;
} prior;

typedef struct {
    const lk_range_map *map;
    const lk_image *slopes;
    prior prior;
    float pixel_mm, step_limit;
    lk_image step, trend, link_weight, anchor_weight;
} fit;

// Sets each link's measured step, how far the surface departs from that, and so the link's weight.
static void measure_links(const fit *f, int axis, int y, float tolerance) {
    const lk_image *depth_mm = &f->map->depth_mm;
    const int next = axis ? depth_mm->width : 1, count = depth_mm->width - !axis;
    if (axis && y == depth_mm->height - 1) return;
    const float *z = lk_image_row(depth_mm, 0, y);
    float *step = lk_image_row(&f->step, axis, y), *trend = lk_image_row(&f->trend, axis, y);
    float *weight = lk_image_row(&f->link_weight, axis, y);
    const float *slope = f->slopes ? lk_image_row(f->slopes, axis, y) : NULL,
                *trust = f->slopes ? lk_image_row(f->slopes, 2, y) : NULL;
    for (int x = 0; x < count; x++) {
        float rise = z[x + next] - z[x], confidence = trust ? lk_min(trust[x], trust[x + next]) : 1;
        step[x] = slope ? (slope[x] + slope[x + next]) / (trust[x] + trust[x + next] + 1e-6f) : 0;
        // A link that the surface strains is probably a crease or a small step, so it is let go.
        float strain = (rise - step[x] - trend[x]) / (tolerance * f->pixel_mm);
        weight[x] = lk_depths_joined(z[x], z[x + next], f->step_limit)
                        ? lk_max(confidence, 0.02f) / (1 + strain * strain)
                        : 0;
        trend[x] = rise - step[x];
    }
}

static void weigh_anchors(const fit *f, int y) {
    const float *z = lk_image_row(&f->map->depth_mm, 0, y),
                *measured = lk_image_row(&f->map->measured_mm, 0, y);
    const float *weight = lk_image_row(&f->map->weight, 0, y),
                link_variance = lk_square(f->prior.slope_error * f->pixel_mm);
    float *out = lk_image_row(&f->anchor_weight, 0, y);
    for (int x = 0; x < f->anchor_weight.width; x++) {
        float sigmas2 = weight[x] * lk_square(z[x] - measured[x]);
        // The least weight holds a patch with no measurement of its own where it is.
        out[x] = z[x] > 0 ? link_variance * weight[x] / (1 + sigmas2 / 9) + 1e-6f : 0;
    }
}

static lk_status fit_round(const fit *f, float tolerance, const lk_job *job, lk_error *err) {
    lk_status status;
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < f->step.height; y++) {
        for (int axis = 0; axis < 2; axis++) measure_links(f, axis, y, tolerance);
        weigh_anchors(f, y);
    }
    for (int axis = 0; axis < 2; axis++) {
        const lk_image trend = lk_image_channels(&f->trend, axis, 1),
                       weight = lk_image_channels(&f->link_weight, axis, 1);
        LK_TRY(lk_image_blur_weighted(&trend, &weight, f->prior.trend_px, job, err));
    }
#pragma omp parallel for simd num_threads(lk_job_threads(job))
    for (size_t i = 0; i < 2 * lk_image_area(&f->step); i++) f->step.pixels[i] += f->trend.pixels[i];
    const lk_grid_problem problem = {&f->map->measured_mm, &f->anchor_weight, &f->step, &f->link_weight};
    LK_TRY(lk_grid_solve(&f->map->depth_mm, &problem, 0.05f, 6, job, err));
done:
    return status;
}

lk_status lk_surface_fit(const lk_range_map *map, const lk_image *slopes, const lk_job *job, lk_error *err) {
    const int width = map->camera.width, height = map->camera.height;
    const float size = (float)lk_max_int(width, height) / 1000;
    fit f = {.map = map,
             .slopes = slopes,
             .step_limit = lk_range_map_step_limit(map),
             .prior = slopes ? (prior){0.03f, 10 * size, (int)3} : (prior){0.15f, 3, (int)2},
             .pixel_mm = lk_image_quantile(&map->depth_mm, NULL, 0.5f) / (float)map->camera.focal_px[0]};
    if (f.pixel_mm == 0) return LK_OK;
    lk_status status;
    LK_TRY(lk_image_create(&f.step, width, height, 2, err));
    LK_TRY(lk_image_create(&f.trend, width, height, 2, err));
    LK_TRY(lk_image_create(&f.link_weight, width, height, 2, err));
    LK_TRY(lk_image_create(&f.anchor_weight, width, height, 1, err));
    // The first round knows no trend and starts from a noisy surface, so it lets few links go.
    for (int round = 0; round < f.prior.rounds; round++)
        LK_TRY(fit_round(&f, round ? (slopes ? 0.1f : 1) : (slopes ? 0.5f : 100), job, err));
done:
    lk_image_free(&f.step);
    lk_image_free(&f.trend);
    lk_image_free(&f.link_weight);
    lk_image_free(&f.anchor_weight);
    return status;
}
