#include "cli/studio/replace/setup.h"

#include "cli/studio/probe.h"
#include "cli/studio/replace/graph.h"
#include "cli/studio/replace/inputs.h"
#include "cli/studio/replace/lighting.h"
#include "core/file.h"
#include "core/image/probe.h"

#include "core/json.h"
#include "render/comp/comp.h"

#include <string.h>
#include <sys/stat.h>

#define FACE_FADE_MM 20

typedef struct {
    const lk_replace_order *order;
    const lk_footage_facts *plate;
    const lk_job *job;
    lk_job quiet;
    lk_output output;
    int first_frame, last_frame;
    char front[PATH_MAX];    // the frames of the matte of what is in front, or empty
    json_t *report, *merged; // of the track, and of a probe's photographs
} setting_up;

static lk_status write_probe(setting_up *s, lk_error *err) {
    const lk_replace_order *order = s->order;
    const lk_bracket_order brackets = {.count = order->probe_count, .paths = order->probes};
    char path[PATH_MAX];
    struct stat facts;
    lk_image probe = {0};
    lk_status status =
        order->probe_count > 1 || (!stat(order->probes[0], &facts) && S_ISDIR(facts.st_mode))
            ? lk_probe_merge(&probe, &s->merged, &brackets, &s->quiet, err)
            : lk_probe_read_as(&probe, order->probes[0], (lk_probe_layout)order->probe_layout, err);
    if (!status) status = lk_output_path(path, &s->output, err, LK_SHOT_PROBE);
    if (!status) status = lk_probe_write(path, &probe, &s->quiet, err);
    lk_image_free(&probe);
    return status;
}

// The tracker needs the roto as pictures. They go into the workshop, which is not kept.
static lk_status draw_front(setting_up *s, lk_error *err) {
    char graph[PATH_MAX];
    json_t *nodes = NULL;
    lk_comp_outcome outcome;
    lk_status status;
    LK_TRY(lk_shot_graph_begin(&nodes, s->output.workshop, s->order, s->plate, &s->quiet, err));
    if (!json_object_get(nodes, LK_SHOT_FRONT)) goto done;
    LK_TRY(lk_path_join(graph, s->output.workshop, LK_SHOT_GRAPH, err));
    LK_TRY(lk_path_join(s->front, s->output.workshop, "front.####.exr", err));
    LK_TRY(lk_comp_graph_write(graph, nodes, s->first_frame, s->last_frame,
                               lk_face_order_rate(&s->order->face, s->plate), err));
    status = lk_comp_run(&outcome, graph, &(lk_comp_order){.node = LK_SHOT_FRONT, .output = s->front},
                         &s->quiet, err);
    if (status == LK_BAD_INPUT && s->order->roto && !strncmp(err->message, graph, strlen(graph))) {
        const lk_error cause = *err;
        lk_error_set(err, "%s%s", s->order->roto, cause.message + strlen(graph));
    }
done:
    json_decref(nodes);
    return status;
}

static lk_status read_frame(lk_image *out, const char *name, const lk_footage_options *options, int frame,
                            const lk_job *job, lk_error *err) {
    lk_footage *footage;
    lk_footage_facts facts;
    lk_status status = lk_footage_open(&footage, &facts, name, options, err);
    if (!status) status = lk_image_create(out, facts.width, facts.height, 4, err);
    if (!status) status = lk_footage_read(out, footage, frame, 0, job, err);
    lk_footage_close(footage);
    return status;
}

static lk_status light_scene(lk_probe_setting *setting, const setting_up *s, const char *path, json_t *scene,
                             int frame, lk_error *err) {
    char actor[PATH_MAX];
    json_t *trial = json_deep_copy(scene);
    lk_image plate = {0}, front = {0};
    lk_status status;
    // The scene names the actor from the folder's final place.
    LK_TRY(lk_path_from(actor, s->output.staging, s->order->face.actor, err));
    (void)json_object_set_new(json_array_get(json_object_get(trial, "objects"), 0), "file",
                              json_string(actor));
    LK_TRY(lk_json_save(path, json_incref(trial), err));
    LK_TRY(read_frame(&plate, s->order->face.clip.name, &s->order->face.clip.options, frame, &s->quiet, err));
    if (s->front[0]) LK_TRY(read_frame(&front, s->front, NULL, frame, &s->quiet, err));
    const lk_image matte = front.pixels ? lk_image_channels(&front, 3, 1) : front;
    status = lk_probe_match(setting, path, frame, &plate, &matte, &s->quiet, err);
done:
    json_decref(trial);
    lk_image_free(&plate);
    lk_image_free(&front);
    return status;
}

// The track's own scene gets the light, the shutter and the face's outline.
static lk_status complete_scene(lk_probe_setting *setting, const setting_up *s, int frame, lk_error *err) {
    char path[PATH_MAX];
    json_t *scene = NULL;
    json_t *probe = json_pack("{ss ss}", "kind", "probe", "file", LK_SHOT_PROBE);
    lk_status status;
    LK_TRY(lk_output_path(path, &s->output, err, LK_FACE_TRACK_SCENE));
    scene = json_load_file(path, 0, NULL); // which keeps whole numbers whole
    if (!scene) LK_TRY(lk_fail(err, LK_IO_FAILED, "%s: cannot be read back", path));
    if (s->order->most_samples)
        (void)json_object_set_new(json_object_get(scene, "render"), "most_samples",
                                  json_integer(s->order->most_samples));
    (void)json_object_set_new(json_array_get(json_object_get(scene, "objects"), 0), "face_fade_mm",
                              json_integer(FACE_FADE_MM));
    (void)json_object_set_new(scene, "shutter",
                              json_pack("{so so}", "open", lk_json_from_float(-s->order->shutter / 2),
                                        "close", lk_json_from_float(s->order->shutter / 2)));
    (void)json_object_set_new(scene, "lights", json_pack("[O]", probe));
    LK_TRY(light_scene(setting, s, path, scene, frame, err));
    (void)json_object_set_new(probe, "turn_deg", lk_json_from_float(setting->turn_deg));
    (void)json_object_set_new(probe, "color", lk_json_from_floats(&setting->color.x, 3));
    status = lk_json_save(path, json_incref(scene), err);
done:
    json_decref(probe);
    json_decref(scene);
    return status;
}

static lk_status write_graph(const setting_up *s, lk_error *err) {
    char path[PATH_MAX];
    json_t *nodes;
    lk_status status = lk_shot_graph_begin(&nodes, s->output.destination, s->order, s->plate, &s->quiet, err);
    if (!status) lk_shot_graph_finish(nodes, s->plate, s->report);
    if (!status) status = lk_output_path(path, &s->output, err, LK_SHOT_GRAPH);
    if (!status)
        status = lk_comp_graph_write(path, nodes, s->first_frame, s->last_frame,
                                     lk_face_order_rate(&s->order->face, s->plate), err);
    json_decref(nodes);
    return status;
}

lk_status lk_shot_set_up(const char *folder, const lk_replace_order *order, const lk_footage_facts *plate,
                         const lk_job *job, lk_error *err) {
    setting_up s = {.order = order, .plate = plate, .job = job, .quiet = lk_job_quiet(job)};
    lk_face_order face = order->face;
    lk_probe_setting setting = {.turn_deg = order->probe_turn_deg};
    char path[PATH_MAX], inputs[LK_SHOT_STAMP_BYTES];
    lk_status status;
    lk_clip_frames(&s.first_frame, &s.last_frame, &face.clip, plate);
    LK_TRY(lk_output_begin_keeping(&s.output, folder, LK_SHOT_MANIFEST, LK_SHOT_FORMAT, LK_SHOT_FRAMES, err));
    LK_TRY(lk_shot_stamp(inputs, s.output.destination, order, err));
    LK_TRY(write_probe(&s, err));
    LK_TRY(draw_front(&s, err));
    face.holdout = s.front[0] ? s.front : NULL;
    LK_TRY(lk_face_track(&s.report, &s.output, &face, job, err));
    const int clear_frame = (int)lk_json_number_of(s.report, "clearest_frame");
    LK_TRY(lk_job_step(job, "Matching the light", 1, err));
    LK_TRY(complete_scene(&setting, &s, clear_frame, err));
    LK_TRY(write_graph(&s, err));
    LK_TRY(lk_output_path(path, &s.output, err, LK_SHOT_MANIFEST));
    LK_TRY(
        lk_json_save(path,
                     json_pack("{ss si ss si so sO sO*}", "format", LK_SHOT_FORMAT, "version", 1, "inputs",
                               inputs, "lost_frames", (int)json_array_size(json_object_get(s.report, "lost")),
                               "probe_turn_deg", lk_json_from_float(setting.turn_deg), "focal_mm",
                               json_object_get(json_object_get(s.report, "camera"), "focal_mm"), "warnings",
                               json_object_get(s.merged, "warnings")),
                     err));
    status = lk_output_commit(&s.output, err);
done:
    json_decref(s.report), json_decref(s.merged);
    lk_output_discard(&s.output);
    return status;
}
