#include "render/scene/parts.h"

#include "core/data.h"
#include "core/file.h"
#include "core/memory.h"

#include <errno.h>
#include <string.h>

#define SCENE_FORMAT "likeness-scene"

enum { MOST_SAMPLES = 65536, MOST_BOUNCES = 64, MOST_TIME_SAMPLES = 256 };

// Parallax of 3% of the width in all is about a degree at a desk or in a cinema, which is easy to watch.
static const lk_scene_settings usual_settings = {.first_frame = 1,
                                                 .last_frame = 1,
                                                 .frames_per_s = 24,
                                                 .stereo = {.near_parallax = 0.01f, .far_parallax = 0.02f}};

static lk_status read_frames(lk_scene_settings *s, lk_json field, lk_error *err) {
    int last = -1;
    const lk_status status = lk_timing_read_frames(&s->first_frame, &last, &s->frames_per_s, field, err);
    s->last_frame = lk_max_int(last, s->first_frame);
    return status;
}

static lk_status read_shutter(lk_shutter *s, lk_json field, lk_error *err) {
    if (!field.value) return LK_OK;
    lk_status status;
    LK_TRY(lk_json_known_keys(field, LK_NAMES("open", "close", "instant", "steps"), err));
    LK_TRY(lk_timing_read_shutter(&s->open, &s->close, field, err));
    LK_TRY(lk_json_optional_bool(&s->instant, field, "instant", err));
    status = lk_json_optional_int(&s->steps, field, "steps", 2, LK_MAX_MOTION_STEPS, err);
done:
    return status;
}

static lk_status read_sampling(lk_render_settings *r, lk_json field, lk_error *err) {
    int seed = (int)r->seed;
    lk_status status;
    LK_TRY(lk_json_optional_int(&r->least_samples, field, "least_samples", 1, MOST_SAMPLES, err));
    const int least = lk_json_key(field, "least_samples").value ? r->least_samples : 1;
    r->most_samples = lk_max_int(r->most_samples, least);
    LK_TRY(lk_json_optional_int(&r->most_samples, field, "most_samples", least, MOST_SAMPLES, err));
    r->least_samples = lk_min_int(r->least_samples, r->most_samples);
    LK_TRY(lk_json_optional_float(&r->noise, field, "noise", 0, 1, err));
    LK_TRY(lk_json_optional_int(&r->time_samples, field, "time_samples", 1, MOST_TIME_SAMPLES, err));
    LK_TRY(lk_json_optional_int(&seed, field, "seed", 0, INT_MAX, err));
    r->seed = (uint32_t)seed;
done:
    return status;
}

static lk_status read_render(lk_staging *staging, lk_json field, lk_error *err) {
    if (!field.value) return LK_OK;
    lk_render_settings *r = &staging->render;
    int shading = (int)r->shading, filter = (int)r->filter;
    lk_status status;
    LK_TRY(lk_json_known_keys(field,
                              LK_NAMES("width", "height", "shading", "filter", "least_samples",
                                       "most_samples", "noise", "time_samples", "seed", "bounces", "shadows",
                                       "caustics", "background"),
                              err));
    LK_TRY(lk_json_optional_int(&staging->settings.width, field, "width", 1, LK_MAX_PICTURE_SIDE, err));
    LK_TRY(lk_json_optional_int(&staging->settings.height, field, "height", 1, LK_MAX_PICTURE_SIDE, err));
    LK_TRY(lk_json_optional_choice(&shading, field, "shading", lk_shading_names, err));
    LK_TRY(lk_json_optional_choice(&filter, field, "filter", lk_pixel_filter_names, err));
    r->shading = (lk_shading)shading, r->filter = (lk_pixel_filter)filter;
    LK_TRY(read_sampling(r, field, err));
    LK_TRY(lk_json_optional_int(&r->bounces, field, "bounces", 0, MOST_BOUNCES, err));
    LK_TRY(lk_json_optional_bool(&r->shadows, field, "shadows", err));
    LK_TRY(lk_json_optional_bool(&r->caustics, field, "caustics", err));
    status = lk_json_optional_bool(&r->background, field, "background", err);
done:
    return status;
}

static lk_status read_objects(lk_staging_parts *parts, lk_json list, const char *subject, lk_error *err) {
    int count, subjects = 0;
    lk_status status;
    LK_TRY(lk_json_list(&count, list, 1, LK_MAX_OBJECTS, err));
    LK_TRY(LK_ALLOCATE(parts->objects, count, err));
    parts->object_count = count;
    for (int i = 0; i < count; i++) {
        LK_TRY(lk_scene_object_read(&parts->objects[i], lk_json_item(list, i), subject, err));
        if (!parts->objects[i].is_subject) continue;
        if (subjects++) return lk_json_fail(lk_json_item(list, i), err, "only one object can be the subject");
        parts->subject = i;
    }
    if (subject && !subjects)
        return lk_json_fail(list, err, "none has \"subject\": true, so there is no place for %s", subject);
done:
    return status;
}

static lk_status read_lights(lk_staging_parts *parts, lk_json list, lk_error *err) {
    int count = 1, lamps = 0;
    lk_status status;
    if (list.value) LK_TRY(lk_json_list(&count, list, 0, LK_MAX_LAMPS, err));
    LK_TRY(LK_ALLOCATE(parts->lights, count + 1, err));
    parts->light_count = count;
    parts->lights[0] = (lk_scene_light){.field = list, .kind = LK_LIGHT_PORTRAIT};
    for (int i = 0; list.value && i < count; i++) {
        LK_TRY(lk_scene_light_read(&parts->lights[i], lk_json_item(list, i), err));
        lamps += lk_scene_light_lamps(&parts->lights[i]);
    }
    if (lamps > LK_MAX_LAMPS)
        status = lk_json_fail(list, err, "come to %d lamps, more than the %d allowed", lamps, LK_MAX_LAMPS);
done:
    return status;
}

// The options' probe, or their rig's light, or both, in place of the scene's.
static lk_status replace_lights(lk_staging_parts *parts, const lk_staging_options *options, lk_error *err) {
    if (options->has_light && !options->rig)
        return lk_fail(err, LK_BAD_INPUT, "light %d: no rig is given to take it from", options->light);
    for (int i = 0; i < parts->light_count; i++) lk_scene_light_free(&parts->lights[i]);
    free(parts->lights);
    parts->light_count = 0;
    const lk_json nowhere = {.file = parts->path};
    lk_status status = LK_ALLOCATE(parts->lights, 2, err);
    if (!status && options->probe) {
        lk_scene_light *light = &parts->lights[parts->light_count++];
        *light = (lk_scene_light){.field = nowhere,
                                  .kind = LK_LAMP_PROBE,
                                  .layout = options->probe_layout,
                                  .expose = true,
                                  .turn_deg = options->probe_turn_deg};
        status = lk_text_copy(&light->path, options->probe, err);
    }
    if (!status && options->has_light) {
        lk_scene_light *light = &parts->lights[parts->light_count++];
        *light = (lk_scene_light){.field = nowhere, .kind = LK_LIGHT_RIG, .index = options->light};
        status = lk_text_copy(&light->path, options->rig, err);
    }
    return status;
}

// All are checked, and one is kept.
static lk_status read_cameras(lk_staging_parts *parts, lk_json list, const lk_staging_options *options,
                              lk_error *err) {
    const char *wanted = options->camera;
    char *known = parts->camera_names;
    int count = 0;
    bool found = false;
    lk_status status = list.value ? lk_json_list(&count, list, 1, LK_MAX_SCENE_CAMERAS, err) : LK_OK;
    parts->camera.field = (lk_json){.file = parts->path};
    for (int i = 0; !status && i < count; i++) {
        lk_scene_camera camera;
        status = lk_scene_camera_read(&camera, lk_json_item(list, i), err);
        if (camera.name && !options->rig) lk_names_add(known, camera.name);
        if (!found && (!wanted || (!options->rig && camera.name && !strcasecmp(camera.name, wanted))))
            parts->camera = camera, found = true;
        else
            lk_scene_camera_free(&camera);
    }
    if (status || found || !wanted) return status;
    parts->camera.kind = LK_CAMERA_MEASURED;
    parts->camera.view = wanted;
    parts->camera.others = known;
    return options->rig ? lk_text_copy(&parts->camera.rig, options->rig, err) : LK_OK;
}

static lk_status load(lk_staging_parts *parts, const lk_staging_options *options, lk_error *err) {
    if (options->scene) {
        const lk_status status = lk_data_find(parts->path, "scenes", options->scene, err);
        return status ? status : lk_json_load(&parts->root, parts->path, SCENE_FORMAT, 1, err);
    }
    if (!options->subject) return lk_fail(err, LK_BAD_INPUT, "neither a scene nor a subject is given");
    parts->root = (lk_json){.value = json_pack("{s[{sb}]}", "objects", "subject", true), .file = parts->path};
    if (!parts->root.value) return lk_fail(err, LK_NO_MEMORY, "out of memory");
    return lk_path_format(parts->path, err, "%s", options->subject);
}

// Writes the options into the subject's own keys, which are read once it is open.
static lk_status direct_subject(const lk_staging_parts *parts, const lk_staging_options *options,
                                lk_error *err) {
    json_t *subject = parts->objects[parts->subject].field.value;
    char path[PATH_MAX];
    if (options->animation && !realpath(options->animation, path))
        return lk_fail(err, LK_BAD_INPUT, "%s: %s", options->animation, strerror(errno));
    bool failed = options->animation && json_object_set_new(subject, "animation", json_string_nocheck(path));
    if (options->weight_count) failed |= json_object_set_new(subject, "weights", json_object()) != 0;
    for (int i = 0; i < options->weight_count; i++)
        failed |= json_object_set_new_nocheck(json_object_get(subject, "weights"), options->weights[i].name,
                                              json_real(options->weights[i].value)) != 0;
    return failed ? lk_fail(err, LK_NO_MEMORY, "out of memory") : LK_OK;
}

lk_status lk_staging_read(lk_staging *staging, const lk_staging_options *options, lk_error *err) {
    lk_staging_parts *parts = staging->parts;
    lk_scene_settings *settings = &staging->settings;
    *settings = usual_settings;
    staging->render = lk_render_defaults();
    lk_status status = load(parts, options, err);
    if (status) return status;
    const lk_json root = parts->root, lights = lk_json_key(root, "lights");
    LK_TRY(lk_json_known_keys(root,
                              LK_NAMES("format", "version", "objects", "cameras", "lights", "frames",
                                       "shutter", "stereo", "render"),
                              err));
    // A portrait has its backdrop.
    if (!lights.value) staging->render.background = options->probe || !options->has_light;
    LK_TRY(read_frames(settings, lk_json_key(root, "frames"), err));
    if (options->frames_per_s > 0) settings->frames_per_s = options->frames_per_s;
    parts->first_frame = settings->first_frame, parts->last_frame = settings->last_frame;
    LK_TRY(read_shutter(&settings->shutter, lk_json_key(root, "shutter"), err));
    LK_TRY(read_render(staging, lk_json_key(root, "render"), err));
    staging->render.geometry |= settings->shutter.instant;
    LK_TRY(lk_scene_stereo_read(&parts->stereo, &settings->stereo, lk_json_key(root, "stereo"), err));
    LK_TRY(read_objects(parts, lk_json_key(root, "objects"), options->subject, err));
    LK_TRY(direct_subject(parts, options, err));
    LK_TRY(read_lights(parts, lights, err));
    if (options->probe || options->has_light) LK_TRY(replace_lights(parts, options, err));
    status = read_cameras(parts, lk_json_key(root, "cameras"), options, err);
done:
    return status;
}
