// Lights a traced view: direct light at every point, then bounce and subsurface scattering.
#include "core/image/filter.h"
#include "core/optics/lobe.h"
#include "core/optics/scatter.h"
#include "render/trace/paths.h"
#include "render/trace/trace.h"

typedef struct {
    float rgb[3][LK_BATCH_POINTS];
} batch_colors;

typedef struct {
    batch_colors irradiance, specular;
} batch_sums;

LK_INLINE lk_vec3 lane(const float planes[3][LK_BATCH_POINTS], int i) {
    return (lk_vec3){planes[0][i], planes[1][i], planes[2][i]};
}

// `sent` is the share of the source's `intensity` that sets out toward each point and is not stopped.
LK_KERNEL static void add_point_source(batch_sums *restrict sums, const lk_point_batch *restrict batch,
                                       const batch_colors *restrict sent, lk_vec3 intensity,
                                       lk_vec3 source_mm, lk_vec3 eye_mm) {
    for (int i = 0; i < LK_BATCH_POINTS; i++) {
        lk_vec3 position_mm = lane(batch->position_mm, i), normal = lane(batch->normal, i);
        lk_vec3 offset_mm = lk_sub(source_mm, position_mm);
        float inverse = 1 / sqrtf(lk_dot(offset_mm, offset_mm) + 1e-6f);
        lk_vec3 to_light = lk_scale(offset_mm, inverse), to_eye = lk_unit(lk_sub(eye_mm, position_mm));
        float falloff = lk_square(LK_LIGHT_REFERENCE_MM * inverse);
        float matte = falloff * lk_max(lk_dot(normal, to_light), 0);
        float gloss = falloff * lk_specular_lobe(normal, to_eye, to_light, batch->roughness[i]);
        const float color[3] = {intensity.x, intensity.y, intensity.z};
        for (int c = 0; c < 3; c++) {
            sums->irradiance.rgb[c][i] += matte * color[c] * sent->rgb[c][i];
            sums->specular.rgb[c][i] += gloss * color[c] * sent->rgb[c][i];
        }
    }
}

LK_KERNEL static void spread_reach_bits(batch_colors *sent, uint64_t reached) {
    uint32_t low = (uint32_t)reached, high = (uint32_t)(reached >> 32);
    for (int i = 0; i < LK_BATCH_POINTS; i++)
        sent->rgb[0][i] = sent->rgb[1][i] = sent->rgb[2][i] =
            (float)(int)((i < 32 ? low : high) >> (i & 31) & 1);
}

static void apply_pattern(batch_colors *sent, const lk_point_batch *batch, const lk_lens *projector,
                          const lk_image *pattern) {
    for (int i = 0; i < batch->count; i++) {
        lk_vec3 at = lk_lens_project(projector, lane(batch->position_mm, i));
        bool inside = at.z > 0 && at.x >= -0.5f && at.x <= (float)pattern->width - 0.5f && at.y >= -0.5f &&
                      at.y <= (float)pattern->height - 0.5f;
        for (int c = 0; c < 3; c++) sent->rgb[c][i] *= inside ? lk_image_sample(pattern, c, at.x, at.y) : 0;
    }
}

static void light_batch(batch_sums *sums, const lk_point_batch *batch, const uint64_t *reached,
                        const struct lk_light_paths *paths, const lk_illumination *illumination) {
    batch_colors sent;
    for (int l = 0; illumination->levels && l < paths->light_count; l++) {
        if (!reached[l] || illumination->levels[l] == 0) continue;
        const lk_light *light = &paths->lights[l];
        lk_vec3 intensity = {light->intensity[0], light->intensity[1], light->intensity[2]};
        spread_reach_bits(&sent, reached[l]);
        add_point_source(sums, batch, &sent, lk_scale(intensity, illumination->levels[l]), light->position_mm,
                         paths->lens.eye_mm);
    }
    if (illumination->pattern && reached[paths->light_count]) {
        spread_reach_bits(&sent, reached[paths->light_count]);
        apply_pattern(&sent, batch, &paths->projector, illumination->pattern);
        add_point_source(sums, batch, &sent, (lk_vec3){1, 1, 1}, paths->projector.eye_mm, paths->lens.eye_mm);
    }
}

// Adds each point's light to its pixel. `specular` may be NULL.
static void light_points(const lk_image *irradiance, const lk_image *specular, const lk_point_set *set,
                         const struct lk_light_paths *paths, const lk_illumination *illumination,
                         const lk_job *job) {
#pragma omp parallel for schedule(dynamic, 128) num_threads(lk_job_threads(job))
    for (int g = 0; g < set->count; g++) {
        const lk_point_group *group = &set->groups[g];
        for (int b = 0; b < group->batch_count; b++) {
            const lk_point_batch *batch = &group->batches[b];
            batch_sums sums = {0};
            light_batch(&sums, batch, group->reached + (size_t)b * ((size_t)paths->light_count + 1), paths,
                        illumination);
            for (int c = 0; c < 3; c++) {
                float *plane = lk_image_plane(irradiance, c);
                for (int i = 0; i < batch->count; i++)
                    plane[batch->pixel[i]] += sums.irradiance.rgb[c][i] * batch->irradiance_weight[c][i];
                if (!specular) continue;
                plane = lk_image_plane(specular, c);
                for (int i = 0; i < batch->count; i++)
                    plane[batch->pixel[i]] += sums.specular.rgb[c][i] * batch->specular_weight[i];
            }
        }
    }
}

// Overwrites `irradiance` with the light that has bounced once.
static lk_status gather_bounce(const lk_image *irradiance, const struct lk_light_paths *paths,
                               const lk_illumination *illumination, const lk_job *job, lk_error *err) {
    lk_image gathered = {0};
    lk_status status;
    LK_TRY(lk_image_create(&gathered, paths->probes.width, paths->probes.height, 3, err));
    light_points(&gathered, NULL, &paths->bounced, paths, illumination, job);
    LK_TRY(lk_image_blur_weighted(&gathered, &paths->probes, 1, job, err));
    lk_image_expand(irradiance, &gathered, paths->probe_bin, job);
done:
    lk_image_free(&gathered);
    return status;
}

// Spreads the irradiance across the picture, as if the skin faced the camera.
static lk_status scatter(const lk_image *irradiance, const lk_traced_view *view, const lk_job *job,
                         lk_error *err) {
    lk_image spread[LK_SKIN_SCATTER_TERMS] = {0};
    lk_status status = LK_OK;
    for (int term = 0; term < LK_SKIN_SCATTER_TERMS; term++) {
        float sigma_px = lk_skin_scatter(term).sigma_mm / view->paths->pixel_mm;
        LK_TRY(lk_image_copy(&spread[term], irradiance, err));
        LK_TRY(lk_image_blur_weighted(&spread[term], &view->passes.coverage, sigma_px, job, err));
    }
    for (int c = 0; c < 3; c++) {
        float *plane = lk_image_plane(irradiance, c);
#pragma omp parallel for num_threads(lk_job_threads(job))
        for (size_t i = 0; i < lk_image_area(irradiance); i++) {
            float entered = plane[i];
            for (int term = 0; term < LK_SKIN_SCATTER_TERMS; term++)
                plane[i] += lk_skin_scatter(term).share[c] * (lk_image_plane(&spread[term], c)[i] - entered);
        }
    }
done:
    for (int term = 0; term < LK_SKIN_SCATTER_TERMS; term++) lk_image_free(&spread[term]);
    return status;
}

lk_status lk_trace_light(lk_radiance *out, const lk_traced_view *view, const lk_illumination *illumination,
                         const lk_job *job, lk_error *err) {
    *out = (lk_radiance){0};
    const struct lk_light_paths *paths = view->paths;
    lk_status status;
    LK_TRY(lk_image_create(&out->diffuse, view->passes.albedo.width, view->passes.albedo.height, 3, err));
    LK_TRY(lk_image_create(&out->specular, view->passes.albedo.width, view->passes.albedo.height, 3, err));
    // The diffuse pass holds irradiance until the last step.
    if (paths->bounced.count) LK_TRY(gather_bounce(&out->diffuse, paths, illumination, job, err));
    light_points(&out->diffuse, &out->specular, &paths->seen, paths, illumination, job);
    if (paths->subsurface) LK_TRY(scatter(&out->diffuse, view, job, err));
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (size_t i = 0; i < 3 * lk_image_area(&view->passes.albedo); i++)
        out->diffuse.pixels[i] *= view->passes.albedo.pixels[i] * (1 / LK_PI);
done:
    if (status) lk_radiance_free(out);
    return status;
}

void lk_radiance_free(lk_radiance *radiance) {
    lk_image_free(&radiance->diffuse);
    lk_image_free(&radiance->specular);
}
