#include "reconstruct/track/results.h"

#include "core/file.h"
#include "core/formats/animation.h"
#include "core/formats/timing.h"
#include "core/image/text.h"
#include "core/image/write.h"
#include "reconstruct/preview/sheet.h"

enum { SHOWN = 3, CLOSE_UP_WIDTH = 400, CLOSE_UP_HEIGHT = 480 };

#define CLOSE_UP_CELL_MM 0.55f
#define CLOSE_UP_GREEN 0.22f  // the face's, as shown
#define LONGEST_HIDDEN_S 0.25 // that interpolation is trusted for
#define LEAST_HIDDEN 0.4f     // of the face

static lk_status write_animation(const lk_output *output, const lk_face_shot *shot, lk_vec3 camera_mm,
                                 lk_error *err) {
    char path[PATH_MAX];
    lk_animation animation;
    lk_status status = lk_animation_create(&animation, &shot->look->actor, shot->frame_count, err);
    for (int i = 0; !status && i < shot->frame_count; i++) {
        lk_actor_pose pose;
        lk_face_pose(&pose, &shot->aligner->model, &shot->frames[i].state, camera_mm);
        lk_animation_set(&animation, i, i / shot->frames_per_s, &pose);
    }
    if (!status) status = lk_output_path(path, output, err, LK_FACE_TRACK_ANIMATION);
    if (!status) status = lk_animation_write(path, &animation, &shot->look->actor, err);
    lk_animation_free(&animation);
    return status;
}

static json_t *camera_to_json(const lk_face_shot *shot, lk_vec3 camera_mm) {
    const float sensor_mm = lk_face_shot_sensor_mm(shot);
    return json_pack(
        "{so s[iii] so so}", "position_mm", lk_json_from_floats(&camera_mm.x, 3), "rotation_deg", 0, 0, 0,
        "focal_mm",
        lk_json_from_float(roundf(1000 * shot->focal_px / lk_face_shot_width_px(shot) * sensor_mm) / 1000),
        "sensor_width_mm", lk_json_from_float(sensor_mm));
}

static json_t *frames_to_json(const lk_face_shot *shot) {
    return lk_timing_frames_to_json(shot->first_frame, shot->first_frame + shot->frame_count - 1,
                                    shot->frames_per_s);
}

// Each frame's state is that of the middle of its exposure, so the shutter is centred.
static lk_status write_scene(const lk_output *output, const lk_face_shot *shot, lk_vec3 camera_mm,
                             lk_error *err) {
    char path[PATH_MAX], actor[PATH_MAX];
    lk_status status = lk_path_from(actor, output->destination, shot->look->actor.folder, err);
    if (!status) status = lk_output_path(path, output, err, LK_FACE_TRACK_SCENE);
    if (status) return status;
    return lk_json_save(path,
                        json_pack("{ss si so s{sf sf} s[{sb so ss}] s[o] s{si si}}", "format",
                                  "likeness-scene", "version", 1, "frames", frames_to_json(shot), "shutter",
                                  "open", -0.25, "close", 0.25, "objects", "subject", true, "file",
                                  json_string(actor), "animation", LK_FACE_TRACK_ANIMATION, "cameras",
                                  camera_to_json(shot, camera_mm), "render", "width",
                                  (int)roundf(lk_face_shot_width_px(shot)), "height", shot->facts.height),
                        err);
}

// The footage with the actor's landmarks, and then with the sketch over it. The caller releases both.
static lk_status draw_close_up(lk_image *marked, lk_image *covered, lk_face_shot *shot, int index,
                               const lk_job *job, lk_error *err) {
    lk_face_aligner *a = shot->aligner;
    const lk_face_state *state = &shot->frames[index].state;
    const float side_px = CLOSE_UP_CELL_MM / lk_face_mm_per_px(state), aspect = shot->facts.pixel_aspect;
    const lk_vec2 middle_px = {a->model.centre_px.x + state->middle_mm.x / lk_face_mm_per_px(state) / aspect,
                               a->model.centre_px.y - state->middle_mm.y / lk_face_mm_per_px(state)};
    const lk_plate_window window = {
        {middle_px.x - side_px / aspect * CLOSE_UP_WIDTH / 2, middle_px.y - side_px * CLOSE_UP_HEIGHT / 2},
        {side_px / aspect, side_px},
        CLOSE_UP_WIDTH,
        CLOSE_UP_HEIGHT};
    lk_face_state aligned = *state;
    lk_sketch sketch = {0};
    lk_status status;
    LK_TRY(lk_face_shot_load(shot, index, index, job, err));
    LK_TRY(lk_face_align(&aligned, a, &shot->plate, (lk_face_align_options){.fresh = true}, job,
                         err)); // for the light
    LK_TRY(lk_face_model_set(&a->model, state, job, err));
    LK_TRY(lk_sketch_create(&sketch, window, 2, err));
    lk_face_light_shade(&a->light, &a->model, job);
    lk_sketch_draw(&sketch, &a->model, &a->light, job);
    LK_TRY(lk_image_create(marked, window.width, window.height, 3, err));
    LK_TRY(lk_image_create(covered, window.width, window.height, 3, err));
    lk_plate_window_take(marked, &window, &shot->plate.color, job);
    double green = DBL_MIN, area = 0;
    for (size_t i = 0; i < lk_image_area(marked); i++)
        green += sketch.trust.pixels[i] * lk_image_plane(&sketch.color, 1)[i], area += sketch.trust.pixels[i];
    const float gain = (float)fmin(CLOSE_UP_GREEN * area / green, 1e6);
    for (size_t i = 0; i < lk_image_area(marked); i++) {
        lk_image_set3(marked, i, lk_scale(lk_image_get3(marked, i), gain));
        lk_image_set3(covered, i,
                      sketch.trust.pixels[i] > 0 ? lk_scale(lk_image_get3(&sketch.color, i), gain)
                                                 : lk_scale(lk_image_get3(marked, i), 0.3f));
    }
    for (int k = 0; k < LK_LANDMARK_COUNT; k++) {
        const lk_vec3 p = a->model.pixels[shot->look->actor.head.landmarks[k]];
        const float x = lk_clamp((p.x - window.corner_px.x) / window.cell_px.x, -9, 9999),
                    y = lk_clamp((p.y - window.corner_px.y) / window.cell_px.y, -9, 9999);
        lk_image_paint(marked, (lk_rect){(int)x - 1, (int)y - 1, 3, 3}, (lk_vec3){0, 0.9f, 0.5f});
    }
done:
    lk_sketch_free(&sketch);
    return status;
}

// The frame that is least like the actor, in each third of the shot.
static lk_status write_preview(const lk_output *output, lk_face_shot *shot, const lk_job *job,
                               lk_error *err) {
    const int count = lk_min_int(SHOWN, shot->frame_count);
    lk_image pictures[2 * SHOWN] = {0}, sheet = {0};
    lk_sheet_entry entries[2 * SHOWN];
    char path[PATH_MAX];
    lk_status status;
    for (int k = 0; k < count; k++) {
        int worst = k * shot->frame_count / count;
        for (int i = worst; i < (k + 1) * shot->frame_count / count; i++)
            if (shot->frames[i].likeness < shot->frames[worst].likeness) worst = i;
        LK_TRY(draw_close_up(&pictures[k], &pictures[count + k], shot, worst, job, err));
        entries[k] = (lk_sheet_entry){&pictures[k], ""},
        entries[count + k] = (lk_sheet_entry){&pictures[count + k], "NOT SEEN"};
        (void)snprintf(entries[k].label, sizeof entries[k].label, "FRAME %d", shot->first_frame + worst);
        if (shot->frames[worst].evidence)
            (void)snprintf(entries[count + k].label, sizeof entries[k].label, "THE ACTOR, MATCH %.2f",
                           shot->frames[worst].likeness);
    }
    LK_TRY(lk_sheet_draw(&sheet, entries, 2 * count, (lk_orientation){0}, err));
    LK_TRY(lk_output_path(path, output, err, LK_FACE_TRACK_PREVIEW));
    status = lk_image_write_png(path, &sheet, err);
done:
    for (int i = 0; i < 2 * SHOWN; i++) lk_image_free(&pictures[i]);
    lk_image_free(&sheet);
    return status;
}

static lk_status measure_hidden(float *share, lk_face_shot *shot, int index, const lk_job *job,
                                lk_error *err) {
    lk_face_model *model = &shot->aligner->model;
    lk_status status = lk_face_shot_load(shot, index, index, job, err);
    if (!status) status = lk_face_model_set(model, &shot->frames[index].state, job, err);
    *share = 0;
    for (size_t i = 0; !status && i < model->face_count; i++) {
        const lk_vec3 at = model->pixels[model->face[i]];
        *share += lk_image_sample(&shot->plate.holdout, 0, at.x, at.y) / (float)model->face_count;
    }
    return status;
}

// A frame without evidence is hidden, and not lost, if it lies in a short gap and the holdout explains it.
static lk_status list_gaps(json_t *report, lk_face_shot *shot, const lk_job *job, lk_error *err) {
    lk_status status = LK_OK;
    for (int first = 0, end = 0; first < shot->frame_count; first = end + 1) {
        for (end = first; end < shot->frame_count && !shot->frames[end].evidence;) end++;
        const bool brief =
            first && end < shot->frame_count && end - first <= LONGEST_HIDDEN_S * shot->frames_per_s;
        for (int i = first; i < end; i++) {
            float share = 0;
            if (brief && shot->order->holdout) LK_TRY(measure_hidden(&share, shot, i, job, err));
            if (json_array_append_new(json_object_get(report, share < LEAST_HIDDEN ? "lost" : "hidden"),
                                      json_integer(shot->first_frame + i)))
                return lk_fail(err, LK_NO_MEMORY, "out of memory");
        }
    }
done:
    return status;
}

lk_status lk_face_results_write(json_t **report, const lk_output *output, lk_face_shot *shot,
                                const lk_job *job, lk_error *err) {
    // The camera stands where it leaves the actor about the origin.
    const lk_vec3 camera_mm = {0, 0,
                               roundf(shot->aligner->model.middle_mm.z - shot->frames[0].state.middle_mm.z)};
    json_t *matches = json_array();
    const lk_face_frame *clearest = shot->frames;
    for (int i = 0; i < shot->frame_count; i++) {
        matches = lk_json_append(matches, lk_json_from_float(roundf(100 * shot->frames[i].likeness) / 100));
        if (shot->frames[i].likeness * shot->frames[i].in_view > clearest->likeness * clearest->in_view)
            clearest = &shot->frames[i];
    }
    *report = json_pack("{ss si so si si so sb so s[] s[] si so}", "format", LK_FACE_TRACK_FORMAT, "version",
                        1, "frames", frames_to_json(shot), "width", shot->facts.width, "height",
                        shot->facts.height, "camera", camera_to_json(shot, camera_mm), "focal_solved",
                        !(shot->order->focal_mm > 0), "match", matches, "lost", "hidden", "clearest_frame",
                        shot->first_frame + (int)(clearest - shot->frames), "mm_per_pixel",
                        lk_json_from_float(lk_face_mm_per_px(&clearest->state)));
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(list_gaps(*report, shot, job, err));
    LK_TRY(write_animation(output, shot, camera_mm, err));
    LK_TRY(write_scene(output, shot, camera_mm, err));
    LK_TRY(write_preview(output, shot, job, err));
    LK_TRY(lk_output_path(path, output, err, LK_FACE_TRACK_MANIFEST));
    status = lk_json_save(path, json_incref(*report), err);
done:
    return status;
}
