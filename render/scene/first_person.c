#include "render/scene/first_person.h"

#include "core/memory.h"

static lk_status read_targets(lk_first_person *person, lk_error *err) {
    const lk_json field = person->field, targets = lk_json_key(field, "targets_mm");
    const lk_keys_form point = {3, -LK_MAX_SCENE_MM, LK_MAX_SCENE_MM, false};
    int is_eye = targets.value != NULL;
    lk_status status;
    LK_TRY(lk_json_optional_choice(&is_eye, field, "rig", LK_NAMES("locked", "eye"), err));
    LK_TRY(lk_json_optional_float(&person->saccade_s, field, "saccade_s", 1e-3, 60, err));
    if (is_eye || targets.value)
        LK_TRY(lk_keys_from_list(&person->targets, targets, point, LK_BETWEEN_HELD, err));
    if (!is_eye) lk_keys_free(&person->targets);
done:
    return status;
}

lk_status lk_first_person_read(lk_first_person *out, lk_json field, lk_error *err) {
    *out = (lk_first_person){.field = field, .options = lk_head_defaults()};
    lk_head_options *options = &out->options;
    const lk_json joint = lk_json_key(field, "joint");
    lk_status status;
    LK_TRY(lk_json_known_keys(field,
                              LK_NAMES("file", "rig", "joint", "unit_mm", "height_mm", "skip_first",
                                       "offset_mm", "start_s", "targets_mm", "saccade_s"),
                              err));
    LK_TRY(lk_scene_one_of(field, LK_NAMES("unit_mm", "height_mm"), err));
    LK_TRY(lk_scene_path(&out->path, lk_json_key(field, "file"), err));
    if (joint.value) LK_TRY(lk_json_text(&options->joint, joint, err));
    LK_TRY(lk_json_optional_float(&options->unit_mm, field, "unit_mm", 1e-3, 1e4, err));
    LK_TRY(lk_json_optional_float(&options->height_mm, field, "height_mm", 1, 1e5, err));
    LK_TRY(lk_json_optional_bool(&options->skip_first, field, "skip_first", err));
    LK_TRY(lk_scene_point(&options->offset_mm, lk_json_key(field, "offset_mm"), err));
    LK_TRY(lk_json_optional_float(&out->start_s, field, "start_s", -1e6, 1e6, err));
    status = read_targets(out, err);
done:
    return status;
}

lk_status lk_first_person_open(lk_first_person *person, lk_error *err) {
    return lk_scene_blame(lk_head_track_read(&person->track, person->path, &person->options, err),
                          person->field, err);
}

void lk_first_person_free(lk_first_person *person) {
    free(person->path);
    lk_keys_free(&person->targets);
    lk_keys_free(&person->track);
    *person = (lk_first_person){0};
}

static float heading_rad(lk_rotation stage_from_camera) {
    const lk_vec3 forward = lk_rotate(stage_from_camera, (lk_vec3){0, 0, 1});
    return atan2f(forward.x, forward.z);
}

lk_placement lk_first_person_at(lk_vec3 *fixation_mm, const lk_first_person *person, const lk_values *camera,
                                lk_vec3 subject_mm, lk_scene_clock clock, double frame) {
    const double time_s = person->start_s + (frame - clock.first_frame) / clock.frames_per_s;
    lk_placement head = lk_head_track_at(&person->track, time_s);
    if (lk_values_have(camera, LK_POSITION)) {
        const lk_placement start = lk_head_track_at(&person->track, person->start_s);
        lk_placement anchor = lk_values_aim(camera, frame, subject_mm);
        // Only the heading changes, so the floor stays level.
        anchor.rotation =
            lk_rotation_about((lk_vec3){0, 1, 0}, heading_rad(anchor.rotation) - heading_rad(start.rotation));
        head.translation_mm = lk_place_point(&anchor, lk_sub(head.translation_mm, start.translation_mm));
        head.rotation = lk_rotation_compose(anchor.rotation, head.rotation);
    }
    if (!person->targets.count) return head;
    *fixation_mm =
        lk_head_fixation(&person->targets, frame, clock.frames_per_s, person->saccade_s, head.translation_mm);
    return lk_head_gaze(head, *fixation_mm);
}
