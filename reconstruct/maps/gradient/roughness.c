#include "reconstruct/maps/gradient/roughness.h"

#include "core/image/filter.h"

#include <omp.h>

enum { STEPS = 9, SITE_STRIDE = 5 };

static const float least_roughness = 0.06f, most_roughness = 0.66f;

// A region's radius, in strides, and the say that the whole view has in it.
static const float region_reach = 1.5f, view_share = 0.6f;

// The model's own error, as a misfit of lk_separation_compare.
static const float fair_misfit = 0.03f;

float lk_roughness_at(float step, int steps) {
    return least_roughness * powf(most_roughness / least_roughness, step / (float)(steps - 1));
}

float lk_roughness_best(float *firmness, const lk_image *misfit, size_t index) {
    const float *at = misfit->pixels + index;
    const size_t area = lk_image_area(misfit);
    size_t best = 1;
    for (size_t step = 2; step + 1 < (size_t)misfit->channels; step++)
        if (at[step * area] < at[best * area]) best = step;
    const float fall = at[(best - 1) * area] - at[best * area],
                rise = at[(best + 1) * area] - at[best * area];
    *firmness = lk_max(fall + rise, 0);
    return lk_roughness_at((float)best + lk_clamp(0.5f * (fall - rise) / (*firmness + 1e-20f), -1, 1),
                           misfit->channels);
}

static void measure_misfit(const lk_image *misfit, int x, int y, const lk_sites *sites,
                           const lk_conditions *conditions, const lk_separation *separation,
                           const lk_polarizers *polarizers, const lk_lighting_model *model) {
    const lk_site s =
        lk_site_at(sites, lk_min_int(x * SITE_STRIDE + SITE_STRIDE / 2, sites->camera.width - 1),
                   lk_min_int(y * SITE_STRIDE + SITE_STRIDE / 2, sites->camera.height - 1));
    if (!lk_site_shows_lobe(sites, conditions, s)) return;
    // What is hidden of a lobe, the coarse shape gives too roughly.
    const float weight =
        lk_smoothstep(0.85f, 0.97f, lk_lighting_model_place(model, s.point_mm, s.normal, s.scene));
    for (int step = 0; weight > 0 && step < STEPS; step++) {
        lk_vec3 responses[LK_MAX_CONDITIONS];
        lk_lighting_model_aim_lobe(model, s.normal, s.to_eye, lk_roughness_at((float)step, STEPS));
        lk_lighting_model_specular(responses, NULL, model, polarizers, s.normal, s.to_eye);
        // A logarithm, so that a site which no width explains has little say.
        const float sine = lk_separation_compare(separation, conditions, sites, responses, s).misfit;
        lk_image_row(misfit, step, y)[x] = weight * log1pf(lk_square(sine / fair_misfit));
    }
}

// Where a region has few sites, or they say little, the whole view decides.
static void add_view_mean(const lk_image *misfit) {
    const size_t area = lk_image_area(misfit);
    for (int step = 0; step < STEPS; step++) {
        float *plane = lk_image_plane(misfit, step);
        double sum = 0;
        for (size_t i = 0; i < area; i++) sum += plane[i];
        for (size_t i = 0; i < area; i++) plane[i] += view_share * (float)(sum / (double)area);
    }
}

lk_status lk_roughness_from_gradients(const lk_image *out, const lk_sites *sites,
                                      const lk_conditions *conditions, const lk_separation *separation,
                                      const lk_polarizers *polarizers, const lk_lighting_model *models,
                                      const lk_job *job, lk_error *err) {
    const lk_camera grid = lk_camera_binned(&sites->camera, SITE_STRIDE);
    lk_image misfit = {0}, coarse = {0};
    lk_status status;
    LK_TRY(lk_image_create(&misfit, grid.width, grid.height, STEPS, err));
    LK_TRY(lk_image_create(&coarse, grid.width, grid.height, 1, err));
    if (conditions->gives_specular_normals) {
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(job))
        for (int y = 0; y < grid.height; y++)
            for (int x = 0; x < grid.width; x++)
                measure_misfit(&misfit, x, y, sites, conditions, separation, polarizers,
                               &models[omp_get_thread_num()]);
    }
    LK_TRY(lk_image_blur(&misfit, region_reach, job, err));
    add_view_mean(&misfit);
    for (size_t i = 0; i < lk_image_area(&coarse); i++) {
        float firmness;
        const float best = lk_roughness_best(&firmness, &misfit, i);
        coarse.pixels[i] = misfit.pixels[i] > 0 ? best : LK_USUAL_ROUGHNESS;
    }
    lk_image_expand(out, &coarse, SITE_STRIDE, job);
done:
    lk_image_free(&misfit);
    lk_image_free(&coarse);
    return status;
}
