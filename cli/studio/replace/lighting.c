#include "cli/studio/replace/lighting.h"

#include "core/image/filter.h"
#include "render/scene/staging.h"

enum { TURNS = 12, HALVINGS = 4, ROUGH_SAMPLES = 4, SAMPLES = 16 };

#define CELL_MM 4.0f
#define AS_GOOD 1.05f // a probe that fits this nearly as well unturned was shot from the camera

typedef struct {
    lk_staging staging;
    lk_renderer *renderer;
    lk_staged_frame staged;
    lk_image plate, front; // at the size of the renders
    const lk_job *job;
} trial;

// How badly the best gains explain the plate, in its square root.
static float fit_gains(lk_vec3 *gains, const trial *t, const lk_image *render) {
    double misfit = 0, count = DBL_MIN;
    for (int c = 0; c < 3; c++) {
        double rr = DBL_MIN, rp = 0, pp = 0;
        for (size_t i = 0; i < lk_image_area(render); i++) {
            const float alpha = lk_image_plane(render, 3)[i];
            if (alpha < 0.9f || (t->front.pixels && t->front.pixels[i] > 0.02f)) continue;
            const float r = sqrtf(lk_max(lk_image_plane(render, c)[i] / alpha, 0)),
                        p = sqrtf(lk_clamp(lk_image_plane(&t->plate, c)[i], 0, 1e6f));
            rr += r * r, rp += r * p, pp += p * p, count++;
        }
        (&gains->x)[c] = rp > 0 ? (float)fmin(rp * rp / rr / rr, 1e6) : 1;
        misfit += pp - rp * rp / rr;
    }
    return (float)(misfit / count);
}

static lk_status try_turn(float *misfit, lk_probe_setting *setting, const trial *t, int samples,
                          lk_error *err) {
    lk_render_settings render = t->staging.render;
    render.least_samples = render.most_samples = samples;
    lk_world world = *t->staged.world;
    lk_lamp lamp = world.lamps[0];
    lk_render_passes passes = {0};
    lamp.motion = lk_movement_still((lk_placement){
        .rotation = lk_rotation_from_degrees((lk_vec3){.y = setting->turn_deg}), .scale = {1, 1, 1}});
    world.lamps = &lamp;
    lk_status status = lk_renderer_set_world(t->renderer, &world, t->job, err);
    if (!status) status = lk_render(&passes, t->renderer, t->staged.eyes, &render, t->job, err);
    if (!status) *misfit = fit_gains(&setting->color, t, &passes.color);
    lk_render_passes_free(&passes);
    return status;
}

typedef struct {
    lk_probe_setting setting;
    float misfit;
} candidate;

static lk_status keep_better(candidate *best, const trial *t, float turn_deg, int samples, lk_error *err) {
    candidate tried = {.setting.turn_deg = remainderf(turn_deg, 360)};
    const lk_status status = try_turn(&tried.misfit, &tried.setting, t, samples, err);
    if (!status && !(tried.misfit >= best->misfit)) *best = tried;
    return status;
}

static lk_status search_turns(lk_probe_setting *out, const trial *t, lk_error *err) {
    candidate rough = {.misfit = INFINITY}, best = rough, unturned = rough;
    float step_deg = 360.0f / TURNS;
    lk_status status;
    for (int i = 0; i < TURNS; i++) LK_TRY(keep_better(&rough, t, (float)i * step_deg, ROUGH_SAMPLES, err));
    LK_TRY(keep_better(&unturned, t, 0, SAMPLES, err));
    best = unturned;
    if (rough.setting.turn_deg != 0) LK_TRY(keep_better(&best, t, rough.setting.turn_deg, SAMPLES, err));
    for (int i = 0; i < HALVINGS; i++) {
        const float about_deg = best.setting.turn_deg;
        step_deg /= 2;
        LK_TRY(keep_better(&best, t, about_deg + step_deg, SAMPLES, err));
        if (best.setting.turn_deg == about_deg)
            LK_TRY(keep_better(&best, t, about_deg - step_deg, SAMPLES, err));
    }
    *out = unturned.misfit <= AS_GOOD * best.misfit ? unturned.setting : best.setting;
done:
    return status;
}

// The binned plate ends in part of a cell, so the eye is binned too rather than resized.
static void shrink_eye(lk_eye *eye, const lk_image *binned, float pixel_aspect, int bin) {
    lk_frustum f = eye->frustums[0];
    const float scales[2] = {1 / (pixel_aspect * (float)bin), 1 / (float)bin};
    for (int k = 0; k < 2; k++)
        f.focal_px[k] *= scales[k], f.centre_px[k] = (f.centre_px[k] + 0.5f) * scales[k] - 0.5f;
    eye->width = binned->width, eye->height = binned->height;
    eye->frustums[0] = eye->frustums[1] = eye->before = eye->after = f;
}

lk_status lk_probe_match(lk_probe_setting *setting, const char *scene, int frame, const lk_image *plate,
                         const lk_image *front, const lk_job *job, lk_error *err) {
    trial t = {.job = job};
    lk_render_settings *render = &t.staging.render;
    lk_eye *eye = t.staged.eyes;
    float misfit;
    lk_status status;
    LK_TRY(lk_staging_open(&t.staging, &(lk_staging_options){.scene = scene}, job, err));
    LK_TRY(lk_renderer_create(&t.renderer, job, err));
    t.staging.settings.shutter.instant = true;
    render->shading = LK_SHADING_HYBRID, render->filter = LK_PIXEL_BOX, render->bounces = 1;
    LK_TRY(lk_staging_frame(&t.staged, &t.staging, frame, NULL, job, err));
    const float depth_mm =
        lk_eye_project(eye, t.staged.world->objects[0].motion.steps[0].translation_mm, 0.5f).z;
    const int bin = (int)lk_clamp(CELL_MM * eye->frustums[0].focal_px[1] / depth_mm, 1, 256);
    LK_TRY(lk_image_bin(&t.plate, plate, bin, job, err));
    if (front->pixels) LK_TRY(lk_image_bin(&t.front, front, bin, job, err));
    shrink_eye(eye, &t.plate, (float)eye->width / (float)plate->width, bin);
    status = isnan(setting->turn_deg) ? search_turns(setting, &t, err)
                                      : try_turn(&misfit, setting, &t, SAMPLES, err);
done:
    lk_renderer_free(t.renderer);
    lk_staging_free(&t.staging);
    lk_image_free(&t.plate);
    lk_image_free(&t.front);
    return status;
}
