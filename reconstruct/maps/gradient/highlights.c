#include "reconstruct/maps/gradient/highlights.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/memory.h"
#include "core/optics/lobe.h"
#include "reconstruct/maps/gradient/roughness.h"

enum { STEPS = 13, RINGS = 8, SAMPLES_ACROSS = 4 };

// A region's radius, in sites, and the firmness at which its highlights overrule the gradients.
static const float region_reach = 4, firm_enough = 0.002f;

// The sine of the furthest that a normal may be from a highlight's peak. Beyond, the lobe's shape matters
// more than its width.
static const float widest_sine = 0.45f;

// One site under one light.
typedef struct {
    float weight; // 0 if the rest means nothing
    lk_vec3 normal, to_eye, to_light;
    float ring;     // how far it is from the peak, up to RINGS
    float height;   // the square root of the lobe, which evens out the noise
    float variance; // what the normals within the site add to the square of the lobe's width
} sample;

// The gradients' specular and diffuse light, each over its prediction: the reflectance and the grey albedo.
static lk_vec2 strengths_at(const lk_pixel_inputs *in, size_t index) {
    const lk_vec3 normal = lk_transport_vector(in->transport, LK_TRANSPORT_NORMAL, index);
    const lk_vec3 mirror = lk_transport_vector(in->transport, LK_TRANSPORT_MIRROR, index);
    lk_vec2 seen = {0}, predicted = {1e-9f, 1e-9f};
    for (int f = 0; f < in->conditions->count; f++) {
        if (in->conditions->parallel[f] < 0) continue;
        const lk_split split =
            lk_separate_site(in->separation, in->sites, f, in->conditions->parallel[f], index);
        seen.x += split.specular, seen.y += lk_dot(split.diffuse, in->separation->grey);
        predicted.x += lk_dot(
            mirror, lk_transport_vector(in->transport, lk_transport_response(f, LK_LOBE_SPECULAR), index));
        predicted.y += lk_dot(normal, lk_transport_vector(in->transport, lk_transport_response(f, 1), index));
    }
    return (lk_vec2){seen.x / predicted.x, seen.y / predicted.y};
}

static float resolved_variance(const lk_image *tilt, int bin, int x, int y) {
    const int step = lk_max_int(bin / SAMPLES_ACROSS, 1);
    lk_vec2 sum = {0};
    float squares = 0, count = 1e-6f;
    for (int v = y * bin + step / 2; v < lk_min_int((y + 1) * bin, tilt->height); v += step)
        for (int u = x * bin + step / 2; u < lk_min_int((x + 1) * bin, tilt->width); u += step) {
            const lk_vec3 t = lk_image_get3(tilt, lk_image_index(tilt, u, v));
            if (t.z > 0) sum.x += t.x, sum.y += t.y, squares += t.x * t.x + t.y * t.y, count++;
        }
    // A tilt is half of its angle.
    return 4 * lk_max(squares / count - (sum.x * sum.x + sum.y * sum.y) / (count * count), 0);
}

// Returns the light's strength as the site's diffuse light shows it, or 0.
static float observe(sample *out, const lk_pixel_inputs *in, int cross, lk_vec3 light_mm, lk_site s) {
    const lk_vec3 offset_mm = lk_sub(light_mm, s.point_mm), to_light = lk_unit(offset_mm);
    const lk_vec3 normal = lk_transport_vector(in->transport, LK_TRANSPORT_NORMAL, s.index);
    const float off =
        sqrtf(lk_max(1 - lk_square(lk_dot(normal, lk_unit(lk_add(to_light, s.to_eye)))), 0)) / widest_sine;
    const float weight = lk_smoothstep(1, 0.6f, off) * in->sites->subject.pixels[s.index] *
                         lk_image_plane(in->transport, LK_TRANSPORT_STRENGTH_TRUST)[s.index];
    const float clipped = lk_sites_clipped_share(in->sites, cross, s.index) +
                          lk_sites_clipped_share(in->sites, cross + 1, s.index);
    if (weight <= 0 || clipped > 0.1f) return 0;
    const lk_vec2 strength = strengths_at(in, s.index);
    if (strength.x < 1e-4f || strength.y < 1e-4f) return 0;
    const lk_split split = lk_separate_site(in->separation, in->sites, cross, cross + 1, s.index);
    const float falloff = lk_dot(light_mm, light_mm) / lk_dot(offset_mm, offset_mm);
    *out = (sample){weight,      normal,
                    s.to_eye,    to_light,
                    off * RINGS, .height = sqrtf(lk_max(split.specular, 0) / (strength.x * falloff * LK_PI))};
    return lk_dot(split.diffuse, in->separation->grey) /
           (strength.y * falloff * lk_max(lk_dot(normal, to_light), 0.1f));
}

// One light's own output is seldom known well, so the diffuse light measures it. A site that gets less of it
// than the others is in its shadow.
static lk_status observe_light(sample *samples, const lk_pixel_inputs *in, int cross, lk_vec3 light_mm,
                               const lk_image *tilt, const lk_job *job, lk_error *err) {
    lk_image gains;
    const lk_status status = lk_image_create(&gains, in->transport->width, in->transport->height, 1, err);
    if (status) return status;
#pragma omp parallel for schedule(dynamic, 4) num_threads(lk_job_threads(job))
    for (int y = 0; y < gains.height; y++)
        for (int x = 0; x < gains.width; x++) {
            const lk_site s = lk_site_at(in->sites, x, y);
            samples[s.index] = (sample){0};
            gains.pixels[s.index] = observe(&samples[s.index], in, cross, light_mm, s);
            if (gains.pixels[s.index] > 0)
                samples[s.index].variance = resolved_variance(tilt, in->sites->bin, x, y);
        }
    const float gain = lk_image_quantile(&gains, NULL, 0.5f) + 1e-9f;
    for (size_t i = 0; i < lk_image_area(&gains); i++) {
        samples[i].weight *= lk_smoothstep(0.7f, 0.9f, gains.pixels[i] / gain);
        samples[i].height /= sqrtf(gain);
    }
    lk_image_free(&gains);
    return LK_OK;
}

static float predicted_height(const sample *s, float roughness) {
    return sqrtf(lk_specular_lobe(s->normal, s->to_eye, s->to_light,
                                  sqrtf(lk_min(lk_square(roughness) + s->variance, 1))));
}

// Sample i goes to pixel i, or all to the one pixel that `misfit` has.
static void add_misfit(const lk_image *misfit, const sample *samples, size_t count) {
    const size_t apart = lk_image_area(misfit) > 1;
    for (int step = 0; step < STEPS; step++) {
        const float roughness = lk_roughness_at((float)step, STEPS);
        for (size_t i = 0; i < count; i++)
            if (samples[i].weight > 0)
                lk_image_plane(misfit, step)[i * apart] +=
                    samples[i].weight *
                    lk_square(samples[i].height - predicted_height(&samples[i], roughness));
    }
}

// Skin's lobe is not quite GGX, which would draw rings of false roughness around every highlight. What all
// of a light's highlights share is the lobe's shape, and is taken out.
static void correct_shape(sample *samples, size_t count) {
    float sums[STEPS] = {0}, firmness, seen[RINGS] = {0}, predicted[RINGS] = {0};
    const lk_image misfit = {1, 1, STEPS, sums};
    add_misfit(&misfit, samples, count);
    const float roughness = lk_roughness_best(&firmness, &misfit, 0);
    for (const sample *s = samples; s < samples + count; s++) {
        if (s->weight <= 0) continue;
        const int ring = lk_min_int((int)s->ring, RINGS - 1);
        seen[ring] += s->weight * s->height, predicted[ring] += s->weight * predicted_height(s, roughness);
    }
    for (int ring = 0; ring < RINGS; ring++) predicted[ring] = (predicted[ring] + 1) / (seen[ring] + 1);
    const lk_image gains = {RINGS, 1, 1, predicted};
    for (sample *s = samples; s < samples + count; s++)
        s->height *= lk_image_sample(&gains, 0, s->ring - 0.5f, 0);
}

static void join(const lk_image *broad, const lk_image *found, const lk_image *trust) {
    double found_sum = 1e-3, broad_sum = 1e-3;
    for (size_t i = 0; i < lk_image_area(broad); i++)
        found_sum += trust->pixels[i] * found->pixels[i], broad_sum += trust->pixels[i] * broad->pixels[i];
    for (size_t i = 0; i < lk_image_area(broad); i++)
        broad->pixels[i] = lk_mix(lk_min(broad->pixels[i] * (float)(found_sum / broad_sum), 1),
                                  found->pixels[i], trust->pixels[i]);
}

lk_status lk_roughness_from_highlights(lk_image *out, const lk_pixel_inputs *in, const lk_rig *rig,
                                       const lk_image *tilt, const lk_job *job, lk_error *err) {
    const lk_image broad = lk_image_channels(in->transport, LK_TRANSPORT_ROUGHNESS, 1);
    lk_image misfit = {0}, found = {0};
    sample *samples = NULL;
    lk_status status;
    LK_TRY(lk_image_copy(out, &broad, err));
    LK_TRY(lk_image_create(&misfit, out->width, out->height, STEPS, err));
    LK_TRY(lk_image_create(&found, out->width, out->height, 2, err));
    LK_TRY(LK_ALLOCATE(samples, lk_image_area(out), err));
    for (int f = in->conditions->broad_count; f < in->conditions->frame_count; f += 2) {
        LK_TRY(observe_light(samples, in, f, rig->lights[in->conditions->frames[f]->led].position_mm, tilt,
                             job, err));
        correct_shape(samples, lk_image_area(out));
        add_misfit(&misfit, samples, lk_image_area(out));
    }
    LK_TRY(lk_image_blur(&misfit, region_reach, job, err));
    const lk_image alpha = lk_image_channels(&found, 0, 1), trust = lk_image_channels(&found, 1, 1);
    for (size_t i = 0; i < lk_image_area(out); i++) {
        alpha.pixels[i] = lk_roughness_best(&trust.pixels[i], &misfit, i);
        trust.pixels[i] = lk_min(trust.pixels[i] / firm_enough, 1);
    }
    // Neighbouring sites may have chosen different minima.
    LK_TRY(lk_image_blur_weighted(&alpha, &trust, region_reach / 2, job, err));
    LK_TRY(lk_image_blur(&trust, region_reach / 2, job, err));
    join(out, &alpha, &trust);
done:
    free(samples);
    lk_image_free(&misfit);
    lk_image_free(&found);
    return status;
}
