#include "render/scene/parts.h"

#include "core/memory.h"

// Of its distance. A scan's ragged rim lies well behind the eyes, and this leaves it soft.
#define PORTRAIT_APERTURE 0.01f

static lk_status open_parts(lk_staging_parts *parts, const lk_scene_settings *settings, const lk_job *job,
                            lk_error *err) {
    const lk_scene_object *subject = &parts->objects[parts->subject];
    lk_status status;
    for (int i = 0; i < parts->object_count; i++) {
        LK_TRY(lk_job_check(job, err));
        LK_TRY(lk_scene_object_open(parts->objects, i, settings, job, err));
    }
    LK_TRY(lk_scene_object_frame(&parts->framing, subject, parts->first_frame, err));
    LK_TRY(lk_scene_camera_open(&parts->camera, subject, &parts->framing, err));
    if (parts->camera.kind == LK_CAMERA_FRAMED && !parts->camera.field.value && subject->scan)
        parts->camera.aperture_share = PORTRAIT_APERTURE;
    int lamp_count = 0;
    for (int i = 0; i < parts->light_count; i++) {
        LK_TRY(lk_scene_light_open(&parts->lights[i], &parts->framing, parts->first_frame, err));
        lamp_count += lk_scene_light_lamps(&parts->lights[i]);
    }
    LK_TRY(LK_ALLOCATE(parts->world_objects, parts->object_count, err));
    LK_TRY(LK_ALLOCATE(parts->world_lamps, lamp_count, err));
    parts->world = (lk_world){parts->object_count, lamp_count, parts->world_objects, parts->world_lamps};
done:
    return status;
}

// Unless the scene says otherwise, it lasts as long as its animations, and has a film camera's shutter.
static void follow_animations(lk_staging *staging) {
    lk_staging_parts *parts = staging->parts;
    for (const lk_scene_object *o = parts->objects; o < parts->objects + parts->object_count; o++) {
        if (o->acting.animation.keys.count < 2) continue;
        if (!lk_json_key(lk_json_key(parts->root, "frames"), "last").value)
            staging->settings.last_frame = parts->last_frame =
                lk_max_int(parts->last_frame, lk_acting_last_frame(&o->acting));
        if (!lk_json_key(parts->root, "shutter").value) staging->settings.shutter.close = 0.5f;
    }
}

lk_status lk_staging_open(lk_staging *out, const lk_staging_options *options, const lk_job *job,
                          lk_error *err) {
    *out = (lk_staging){0};
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->parts, 1, err));
    LK_TRY(lk_staging_read(out, options, err));
    LK_TRY(open_parts(out->parts, &out->settings, job, err));
    follow_animations(out);
    out->middle_mm = out->parts->framing.centre_mm;
    out->radius_mm = lk_length(out->parts->framing.extent_mm) / 2;
done:
    if (status) lk_staging_free(out);
    return status;
}

void lk_staging_free(lk_staging *staging) {
    lk_staging_parts *parts = staging->parts;
    *staging = (lk_staging){0};
    if (!parts) return;
    lk_renderer_free(parts->own_renderer);
    for (int i = 0; i < parts->object_count; i++) lk_scene_object_free(&parts->objects[i]);
    for (int i = 0; i < parts->light_count; i++) lk_scene_light_free(&parts->lights[i]);
    lk_scene_camera_free(&parts->camera);
    lk_scene_stereo_free(&parts->stereo);
    lk_json_free(&parts->root);
    free(parts->objects);
    free(parts->lights);
    free(parts->world_objects);
    free(parts->world_lamps);
    free(parts);
}

static lk_status find_depths(lk_depth_range *out, lk_staging *staging, int frame, lk_renderer *renderer,
                             const lk_job *job, lk_error *err) {
    lk_renderer **own = &staging->parts->own_renderer;
    const lk_status status = renderer || *own ? LK_OK : lk_renderer_create(own, job, err);
    return status ? status : lk_staging_depths(out, staging, frame, renderer ? renderer : *own, job, err);
}

lk_status lk_staging_frame(lk_staged_frame *out, lk_staging *staging, int frame, lk_renderer *renderer,
                           const lk_job *job, lk_error *err) {
    lk_staging_parts *parts = staging->parts;
    const lk_scene_settings *settings = &staging->settings;
    const lk_exposure exposure = lk_exposure_of(&settings->shutter, frame);
    const double middle = lk_exposure_middle(&exposure);
    lk_scene_camera_resize(&parts->camera, settings->width, settings->height);
    parts->camera.clock = (lk_scene_clock){parts->first_frame, settings->frames_per_s};
    lk_stereo_camera camera = {
        .camera = &parts->camera, .stereo = &parts->stereo, .settings = &settings->stereo};
    *out = (lk_staged_frame){.world = &parts->world, .eye_count = settings->stereo.on ? 2 : 1};
    lk_status status;
    if (settings->stereo.on) {
        if (lk_stereo_camera_needs_depths(&camera, middle))
            LK_TRY(find_depths(&camera.seen, staging, frame, renderer, job, err));
        const lk_eye_pair pair = lk_stereo_camera_pair(&camera, middle);
        out->separation_mm = pair.separation_mm;
        out->zero_parallax_mm = 1 / lk_max(pair.screen_per_mm, 1 / (float)LK_MAX_DISTANCE_MM);
        LK_TRY(lk_stereo_camera_eye(&out->eyes[1], &camera, LK_RIGHT_EYE, &exposure, err));
    }
    LK_TRY(
        lk_stereo_camera_eye(&out->eyes[0], &camera, settings->stereo.on ? LK_LEFT_EYE : 0, &exposure, err));
    LK_TRY(lk_staging_set_world(parts, &exposure, job, err));
    if (renderer) status = lk_renderer_set_world(renderer, &parts->world, job, err);
done:
    return status;
}
