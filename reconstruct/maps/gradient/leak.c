#include "reconstruct/maps/gradient/leak.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/optics/lobe.h"
#include "reconstruct/maps/tilt.h"

// The excess of the cross frame over its prediction, and the highlight's, as shares of the diffuse light.
// Those two share the cross frame's noise, so each is held against the lobe that the stereo shape predicts.
enum { EXCESS, HIGHLIGHT, WITNESS, CHANNELS };

// Detail is what a blur of this many sites takes out: shadows and bounced light are broader.
static const float detail_reach = 1.4f;

// How far stages' leaks differ from the usual.
static const float leak_spread = 0.05f;

// The single light's cross frame over its prediction, and the highlight that is left, in green.
static lk_vec2 compare(const lk_pixel_inputs *in, int cross, lk_vec3 light, size_t index) {
    const int color = 1;
    const lk_image *frames = in->sites->frames;
    lk_tilt_fit diffuse = {0}, difference = {0};
    for (int f = 0; f < in->conditions->count; f++) {
        const int pair = in->conditions->parallel[f];
        if (pair < 0) continue;
        const lk_vec3 response = lk_transport_vector(in->transport, lk_transport_response(f, color), index);
        const float value = lk_image_plane(&frames[f], color)[index], weight = in->conditions->weight[f];
        diffuse = lk_tilt_fit_add(diffuse, response, value, weight);
        difference = lk_tilt_fit_add(difference, response,
                                     lk_image_plane(&frames[pair], color)[index] - value, weight);
    }
    const lk_vec3 normal = lk_transport_vector(in->transport, LK_TRANSPORT_NORMAL, index);
    const float predicted = lk_max(lk_dot(light, lk_tilt_fit_solve(diffuse, normal)), 1e-9f);
    const float seen = lk_max(lk_image_plane(&frames[cross], color)[index], 1e-9f);
    return (lk_vec2){seen / predicted, lk_image_plane(&frames[cross + 1], color)[index] / seen - 1 -
                                           lk_dot(light, lk_tilt_fit_solve(difference, normal)) / predicted};
}

static void observe(const lk_image *out, const lk_pixel_inputs *in, int cross, lk_vec3 light_mm, lk_site s) {
    const lk_vec3 offset_mm = lk_sub(light_mm, s.point_mm), to_light = lk_unit(offset_mm);
    if (!s.known || lk_image_plane(in->transport, LK_TRANSPORT_STRENGTH_TRUST)[s.index] < 0.5f ||
        lk_dot(to_light, s.normal) < 0.8f)
        return;
    for (int f = 0; f < in->conditions->frame_count; f++)
        if (lk_sites_clipped_share(in->sites, f, s.index) > 0) return;
    const lk_vec3 light = lk_scale(to_light, lk_dot(light_mm, light_mm) / lk_dot(offset_mm, offset_mm));
    const lk_vec2 seen = compare(in, cross, light, s.index);
    const float roughness = lk_image_plane(in->transport, LK_TRANSPORT_ROUGHNESS)[s.index];
    lk_image_set3(out, s.index,
                  (lk_vec3){seen.x, seen.y, lk_specular_lobe(s.normal, s.to_eye, to_light, roughness)});
}

// Leaves the detail of the sites that the light reaches in full, and 0 elsewhere.
static lk_status keep_detail(const lk_image *observed, const lk_job *job, lk_error *err) {
    const float gain = lk_image_quantile(observed, NULL, 0.5f) + 1e-9f;
    lk_image lit = {0}, broad = {0};
    lk_status status;
    LK_TRY(lk_image_create(&lit, observed->width, observed->height, 1, err));
    for (size_t i = 0; i < lk_image_area(&lit); i++) {
        observed->pixels[i] /= gain;
        lit.pixels[i] = fabsf(observed->pixels[i] - 1) < 0.15f ? 1 : 0;
    }
    LK_TRY(lk_image_copy(&broad, observed, err));
    LK_TRY(lk_image_blur_weighted(&broad, &lit, detail_reach, job, err));
    for (size_t i = 0; i < lk_image_area(&lit); i++)
        lk_image_set3(observed, i,
                      lk_scale(lk_sub(lk_image_get3(observed, i), lk_image_get3(&broad, i)), lit.pixels[i]));
done:
    lk_image_free(&lit);
    lk_image_free(&broad);
    return status;
}

// The slope of the excess on the highlight, with outliers weighed down, and the inverse of its variance.
static lk_vec2 fit_slope(const lk_image *detail) {
    double slope = 0, scale = 0.1, information = 0;
    for (int round = 0; round < 5; round++) {
        double shared = 0, power = 0, scatter = 1e-30, residuals = 0, count = 1e-9;
        for (size_t i = 0; i < lk_image_area(detail); i++) {
            const lk_vec3 d = lk_image_get3(detail, i);
            if (d.z == 0) continue;
            const double residual = d.x - slope * d.y,
                         weight = 1 / (1 + residual * residual / (scale * scale));
            shared += weight * d.x * d.z, power += weight * d.y * d.z;
            scatter += weight * weight * residual * residual * d.z * d.z;
            residuals += weight * fabs(residual), count += weight;
        }
        if (power <= 0 || count < 100) return (lk_vec2){0};
        slope = shared / power, scale = 3 * residuals / count + 1e-6, information = power * power / scatter;
    }
    // No filter leaks less than nothing, so the frames must be out of line with each other.
    return slope < -0.02 ? (lk_vec2){0} : (lk_vec2){(float)slope, (float)fmin(information, 1e6)};
}

lk_status lk_leak_measure(float *leak, const lk_pixel_inputs *in, const lk_rig *rig, const lk_job *job,
                          lk_error *err) {
    const lk_conditions *conditions = in->conditions;
    if (!conditions->gives_specular_normals) return LK_OK;
    float information = 1 / lk_square(leak_spread), sum = information * *leak / (1 - 2 * *leak);
    lk_image observed = {0};
    lk_status status = LK_OK;
    for (int f = conditions->broad_count; f < conditions->frame_count; f += 2) {
        lk_image_free(&observed);
        LK_TRY(lk_image_create(&observed, in->transport->width, in->transport->height, CHANNELS, err));
#pragma omp parallel for schedule(dynamic, 4) num_threads(lk_job_threads(job))
        for (int y = 0; y < observed.height; y++)
            for (int x = 0; x < observed.width; x++)
                observe(&observed, in, f, rig->lights[conditions->frames[f]->led].position_mm,
                        lk_site_at(in->sites, x, y));
        LK_TRY(keep_detail(&observed, job, err));
        const lk_vec2 fit = fit_slope(&observed);
        sum += fit.x * fit.y, information += fit.y;
    }
    // The slope is leak / (1 - 2 leak).
    const float slope = lk_clamp(sum / information, 0, 1);
    *leak = slope / (1 + 2 * slope);
done:
    lk_image_free(&observed);
    return status;
}
