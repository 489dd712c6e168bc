#include "reconstruct/maps/gradient/transport.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/memory.h"
#include "reconstruct/maps/gradient/polarizers.h"
#include "reconstruct/maps/gradient/roughness.h"
#include "reconstruct/maps/tilt.h"

#include <omp.h>

enum { BOUNCE_RAYS = 16 };

// With less specular light than this share of the diffuse, it says nothing of the normals.
static const float least_gloss = 0.005f;

typedef struct {
    const lk_sites *sites;
    const lk_conditions *conditions;
    const lk_separation *separation;
    lk_polarizers polarizers;
    lk_lighting_model *models; // one for each thread
} context;

// Where stereo does not reach, the site's own frames give its normal.
static lk_vec3 photometric_normal(const context *c, const lk_lighting_model *model, lk_site s) {
    for (int iteration = 0; iteration < 3; iteration++) {
        lk_vec3 responses[LK_MAX_CONDITIONS];
        lk_tilt_fit fit = {0};
        lk_lighting_model_place(model, s.point_mm, s.normal, NULL);
        lk_lighting_model_diffuse(responses, model, 1);
        for (int f = 0; f < c->conditions->count; f++) {
            const lk_image *frame = &c->sites->frames[f];
            if (lk_sites_clipped_share(c->sites, f, s.index) <= 0.5f)
                fit = lk_tilt_fit_add(fit, responses[f], lk_image_plane(frame, 1)[s.index],
                                      c->conditions->weight[f]);
        }
        s.normal = lk_tilt_direction(lk_tilt_fit_solve(fit, s.normal), s.normal);
        s.normal = lk_unit(lk_add_scaled(s.normal, s.to_eye, lk_max(0.1f - lk_dot(s.normal, s.to_eye), 0)));
    }
    return s.normal;
}

// The photographs themselves say how bright each part of the subject is, every bounce included, so a ray
// that meets the subject needs only to look there. Neighbouring sites turn their rays differently.
static void gather_bounce(const lk_image *bounce, const context *c, lk_site s, int x, int y) {
    static const float turns[3][3] = {{0, 4, 8}, {7, 2, 3}, {5, 6, 1}};
    const float phase = (turns[y % 3][x % 3] + 0.5f) / 9, golden_angle_rad = 2.39996323f;
    lk_vec3 u, v;
    lk_tangents(&u, &v, s.normal);
    for (int ray = 0; ray < BOUNCE_RAYS; ray++) {
        const float at = (float)ray + phase, radius = sqrtf(at / BOUNCE_RAYS),
                    angle = golden_angle_rad * 9 * at;
        const lk_vec3 across = lk_add_scaled(lk_scale(u, radius * cosf(angle)), v, radius * sinf(angle));
        const lk_vec3 direction = lk_add_scaled(across, s.normal, sqrtf(1 - radius * radius));
        lk_hit hit;
        if (!lk_ray_cast(&hit, s.scene, s.point_mm, direction)) continue;
        const lk_vec3 pixel =
            lk_lens_project(&c->sites->lens, lk_add_scaled(s.point_mm, direction, hit.distance));
        const size_t source =
            lk_image_index(bounce, (int)lk_clamp(pixel.x + 0.5f, 0, (float)bounce->width - 1),
                           (int)lk_clamp(pixel.y + 0.5f, 0, (float)bounce->height - 1));
        for (int k = 0; k < bounce->channels; k++)
            lk_image_plane(bounce, k)[s.index] +=
                lk_image_plane(&c->sites->frames[k / 3], k % 3)[source] / BOUNCE_RAYS;
    }
}

static void store(const lk_image *channels, int first, size_t index, lk_vec3 value) {
    const lk_image three = lk_image_channels(channels, first, 3);
    lk_image_set3(&three, index, value);
}

// Returns the leak with every light on.
static float store_leak(const lk_image *out, const context *c, const float *leaked, const lk_vec3 *responses,
                        lk_site s) {
    float crossed = 0, difference = 0;
    for (int f = 0; f < c->conditions->count; f++) {
        lk_image_plane(out, lk_transport_leaked(f))[s.index] = leaked[f];
        crossed += c->conditions->flat_share[f] * leaked[f];
        difference += c->conditions->flat_share[f] * lk_dot(responses[f], lk_reflect(s.to_eye, s.normal));
    }
    return lk_image_plane(out, LK_TRANSPORT_LEAK)[s.index] =
               lk_clamp(crossed / (difference + 2 * crossed + 1e-9f), 0, 0.5f);
}

static void light_site(const lk_image *out, const lk_image *bounce, const lk_image *misfit, const context *c,
                       int x, int y) {
    const lk_lighting_model *model = &c->models[omp_get_thread_num()];
    lk_site s = lk_site_at(c->sites, x, y);
    if (c->sites->subject.pixels[s.index] == 0) return;
    if (!s.known) s.normal = photometric_normal(c, model, s);
    // What a camera sees is not buried, so a site that seems to be lies inside a bridged gap's wall.
    const float lit = lk_lighting_model_place(model, s.point_mm, s.normal, s.scene);
    if (lit < (s.known ? 0.1f : 0.45f)) {
        s.scene = NULL;
        lk_lighting_model_place(model, s.point_mm, s.normal, NULL);
    }
    lk_vec3 responses[LK_LOBE_COUNT][LK_MAX_CONDITIONS];
    for (int color = 0; color < 3; color++) lk_lighting_model_diffuse(responses[color], model, color);
    const float open = lk_lighting_model_aim_lobe(model, s.normal, s.to_eye,
                                                  lk_image_plane(out, LK_TRANSPORT_ROUGHNESS)[s.index]);
    float leaked[LK_MAX_CONDITIONS];
    lk_lighting_model_specular(responses[LK_LOBE_SPECULAR], leaked, model, &c->polarizers, s.normal,
                               s.to_eye);
    const float leak = store_leak(out, c, leaked, responses[LK_LOBE_SPECULAR], s);
    for (int lobe = 0; lobe < LK_LOBE_COUNT; lobe++)
        for (int f = 0; f < c->conditions->count; f++)
            store(out, lk_transport_response(f, lobe), s.index, responses[lobe][f]);
    store(out, LK_TRANSPORT_NORMAL, s.index, s.normal);
    store(out, LK_TRANSPORT_MIRROR, s.index, lk_reflect(s.to_eye, s.normal));
    // A rough lobe's Fresnel gain is uncertain beyond about 60 degrees, and a half-hidden lobe's light too.
    // Its direction bears more of both than its strength does.
    const float facing = lk_dot(s.normal, s.to_eye);
    const lk_specular_fit fit =
        lk_separation_compare(c->separation, c->conditions, c->sites, responses[LK_LOBE_SPECULAR], s);
    misfit->pixels[s.index] = fit.misfit, lk_image_plane(misfit, 1)[s.index] = fit.strength;
    lk_image_plane(out, LK_TRANSPORT_TILT_TRUST)[s.index] =
        lk_smoothstep(0.2f, 0.4f, facing) * lk_smoothstep(0.3f, 0.7f, open);
    lk_image_plane(out, LK_TRANSPORT_STRENGTH_TRUST)[s.index] = lk_smoothstep(0.35f, 0.5f, facing) *
                                                                lk_smoothstep(0.6f, 0.9f, open) *
                                                                lk_smoothstep(0.35f, 0.25f, leak);
    lk_image_plane(out, LK_TRANSPORT_CONFIDENCE)[s.index] = lk_smoothstep(0, 0.6f, facing) *
                                                            lk_smoothstep(0, 0.9f, lit) *
                                                            (s.known || !c->sites->scene ? 1 : 0.5f);
    if (s.scene) gather_bounce(bounce, c, s, x, y);
}

static void add_bounce(const lk_image *channels, const lk_image *bounce, const context *c) {
    const lk_vec3 white = c->separation->white;
    const float whites[3] = {white.x, white.y, white.z};
    for (int k = 0; k < bounce->channels; k++)
        for (size_t i = 0; i < lk_image_area(bounce); i++) {
            const int first = lk_transport_response(k / 3, k % 3);
            const float light = lk_image_plane(bounce, k)[i] * c->sites->placed.pixels[i] / whites[k % 3];
            store(channels, first, i,
                  lk_add_scaled(lk_transport_vector(channels, first, i),
                                lk_transport_vector(channels, LK_TRANSPORT_NORMAL, i), light));
        }
}

// Lowers the trust where the specular light is far below the usual: the lobe is hidden, or the surface matte.
static lk_status weigh_specular(const lk_image *out, const context *c, lk_error *err) {
    const lk_image *subject = &c->sites->subject;
    lk_image light; // specular, then diffuse
    lk_status status = lk_image_create(&light, subject->width, subject->height, 2, err);
    if (status) return status;
    const lk_image diffuse = lk_image_channels(&light, 1, 1);
    for (size_t i = 0; i < lk_image_area(subject); i++) {
        light.pixels[i] = FLT_MIN;
        for (int f = 0; f < c->conditions->count; f++) {
            if (c->conditions->parallel[f] < 0) continue;
            const lk_split split =
                lk_separate_site(c->separation, c->sites, f, c->conditions->parallel[f], i);
            light.pixels[i] += split.specular,
                diffuse.pixels[i] += lk_dot(split.diffuse, c->separation->grey);
        }
    }
    const float usual = lk_image_quantile(&light, subject, 0.5f) + FLT_MIN;
    const bool serves = c->conditions->gives_specular_normals &&
                        usual > least_gloss * lk_image_quantile(&diffuse, subject, 0.5f);
    float *trust = lk_image_plane(out, LK_TRANSPORT_TILT_TRUST);
    for (size_t i = 0; i < lk_image_area(subject); i++)
        trust[i] *= serves ? lk_smoothstep(0.2f, 0.6f, light.pixels[i] / usual) : 0;
    lk_image_free(&light);
    return LK_OK;
}

// Specular frames that the model cannot explain hold a shadow or a crease that the coarse shape lacks. How
// well the model can do at best depends on the stage, so a site is judged against the usual misfit.
static lk_status weigh_misfit(const lk_image *out, const lk_image *misfit, const lk_job *job, lk_error *err) {
    const lk_image trust = lk_image_channels(out, LK_TRANSPORT_STRENGTH_TRUST, 1);
    float *tilt_trust = lk_image_plane(out, LK_TRANSPORT_TILT_TRUST);
    const float fair = lk_max(2.5f * lk_image_quantile(misfit, &trust, 0.5f), 0.03f);
    for (size_t i = 0; i < lk_image_area(&trust); i++) {
        trust.pixels[i] *= lk_smoothstep(2 * fair, fair, misfit->pixels[i]);
        tilt_trust[i] *= lk_smoothstep(10 * fair, 5 * fair, misfit->pixels[i]);
    }
    // A site may fit by chance where those around it do not, so it needs their support.
    lk_status status = lk_image_blur(&trust, 1, job, err);
    for (size_t i = 0; i < lk_image_area(&trust); i++)
        trust.pixels[i] = lk_smoothstep(0.6f, 1, trust.pixels[i]);
    return status;
}

// Between few lights, or near Brewster's angle, the lobe's light changes steeply with the normal, and a small
// error in that becomes a large one in the strength.
static void weigh_steepness(const lk_image *out, const lk_conditions *conditions) {
    for (size_t i = 0; i < lk_image_area(out); i++) {
        const lk_vec3 mirror = lk_transport_vector(out, LK_TRANSPORT_MIRROR, i);
        lk_vec3 flat = {0};
        for (int f = 0; f < conditions->count; f++)
            flat =
                lk_add_scaled(flat, lk_transport_vector(out, lk_transport_response(f, LK_LOBE_SPECULAR), i),
                              conditions->flat_share[f]);
        const float steepness = lk_length(lk_cross(flat, mirror)) / lk_max(lk_dot(flat, mirror), 1e-9f);
        lk_image_plane(out, LK_TRANSPORT_STRENGTH_TRUST)[i] *= lk_smoothstep(1.3f, 0.4f, steepness);
    }
}

// Where most leaks, the difference of a pair says least of the reflectance, so the surroundings' serves.
static lk_status scale_leaks(const lk_image *out, const lk_image *misfit, const context *c, const lk_job *job,
                             lk_error *err) {
    const lk_image strength = lk_image_channels(misfit, 1, 1),
                   trust = lk_image_channels(out, LK_TRANSPORT_STRENGTH_TRUST, 1);
    const lk_status status = lk_image_fill(&strength, &trust, job, err);
    for (int f = 0; f < c->conditions->count; f++)
        for (size_t i = 0; i < lk_image_area(out); i++)
            lk_image_plane(out, lk_transport_leaked(f))[i] *=
                2 * (1 - 2 * c->separation->leak) * strength.pixels[i];
    return status;
}

lk_status lk_transport_create(lk_image *out, const lk_sites *sites, const lk_rig *rig,
                              const lk_conditions *conditions, const lk_separation *separation,
                              const lk_job *job, lk_error *err) {
    const int threads = lk_job_threads(job), width = sites->camera.width, height = sites->camera.height;
    context c = {sites, conditions, separation, .models = NULL};
    lk_image misfit = {0}; // then the specular strength
    lk_image bounce = {0}; // each condition's three colours
    lk_status status;
    *out = (lk_image){0};
    LK_TRY(LK_ALLOCATE(c.models, threads, err));
    for (int t = 0; t < threads; t++) LK_TRY(lk_lighting_model_create(&c.models[t], rig, conditions, err));
    LK_TRY(lk_image_create(out, width, height, lk_transport_response(conditions->count, 0), err));
    LK_TRY(lk_image_create(&bounce, width, height, 3 * conditions->count, err));
    LK_TRY(lk_image_create(&misfit, width, height, 2, err));
    const lk_image roughness = lk_image_channels(out, LK_TRANSPORT_ROUGHNESS, 1);
    LK_TRY(lk_polarizers_fit(&c.polarizers, sites, rig, conditions, separation, c.models, job, err));
    LK_TRY(lk_roughness_from_gradients(&roughness, sites, conditions, separation, &c.polarizers, c.models,
                                       job, err));
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) light_site(out, &bounce, &misfit, &c, x, y);
    LK_TRY(lk_image_blur_weighted(&bounce, &sites->placed, 1, job, err));
    add_bounce(out, &bounce, &c);
    LK_TRY(weigh_specular(out, &c, err));
    LK_TRY(weigh_misfit(out, &misfit, job, err));
    weigh_steepness(out, conditions);
    LK_TRY(scale_leaks(out, &misfit, &c, job, err));
    LK_TRY(lk_image_fill(out, &sites->subject, job, err));
done:
    for (int t = 0; c.models && t < threads; t++) lk_lighting_model_free(&c.models[t]);
    free(c.models);
    lk_image_free(&c.polarizers.axes);
    lk_image_free(&bounce);
    lk_image_free(&misfit);
    return status;
}
