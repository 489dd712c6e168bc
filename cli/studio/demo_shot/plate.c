#include "cli/studio/demo_shot/plate.h"

#include "cli/studio/demo_shot/room.h"
#include "cli/studio/render.h"
#include "core/face_region.h"
#include "core/file.h"
#include "core/formats/animation.h"
#include "core/image/write.h"
#include "core/json.h"
#include "reconstruct/track/face.h"
#include "render/comp/comp.h"

#define SCENE "truth/scene.json"
#define PERFORMANCE "performance.csv" // beside it
#define GRAIN "truth/grain.json"

// The scene starts at frame 0, so that the first frame's shutter opens on motion too.
enum { KEYS_PER_FRAME = 4, PROBE_HEIGHT_PX = 512, ROTO_POINTS = 12 };
enum { SEED = 77 }; // of the noise and the grain; `replace` uses 0

#define ROTO_MARGIN_PX 3.0f

typedef struct {
    const lk_output *output;
    const lk_actor *actor;
    lk_vec3 face_mm;
    int width, height, frame_count;
} filming;

static int key_count(const filming *f) { return KEYS_PER_FRAME * (f->frame_count + 1) + 1; }

static lk_status write_probe(const filming *f, lk_error *err) {
    char path[PATH_MAX];
    lk_image probe;
    lk_status status = lk_room_probe(&probe, PROBE_HEIGHT_PX, err);
    if (!status) status = lk_output_path(path, f->output, err, LK_DEMO_PROBE);
    if (!status) status = lk_image_write_exr(path, &probe, err);
    lk_image_free(&probe);
    return status;
}

// As the scene plays it; or `as_seen` by the camera, frame by frame from 1.
static lk_status write_performance(const filming *f, const char *name, bool as_seen, lk_error *err) {
    const int count = as_seen ? f->frame_count : key_count(f);
    char path[PATH_MAX];
    lk_animation animation;
    lk_status status = lk_animation_create(&animation, f->actor, count, err);
    for (int i = 0; !status && i < count; i++) {
        const float frames = as_seen ? (float)i : (float)i / KEYS_PER_FRAME, frame = frames + (float)as_seen;
        const lk_placement camera = as_seen ? lk_demo_camera(f->face_mm, frame) : lk_unmoved;
        lk_actor_pose pose;
        lk_demo_pose(&pose, f->actor, frame);
        pose.placement.translation_mm = lk_unplace_point(&camera, pose.placement.translation_mm);
        pose.placement.rotation =
            lk_rotation_compose(lk_rotation_inverse(camera.rotation), pose.placement.rotation);
        lk_animation_set(&animation, i, frames / LK_DEMO_RATE, &pose);
    }
    if (!status) status = lk_output_path(path, f->output, err, "%s", name);
    if (!status) status = lk_animation_write(path, &animation, f->actor, err);
    lk_animation_free(&animation);
    return status;
}

static json_t *add_key(json_t *keys, float frame, lk_vec3 value) {
    return lk_json_append(keys, json_pack("[fo]", frame, lk_json_from_floats(&value.x, 3)));
}

static lk_status write_scene(char path[PATH_MAX], const filming *f, lk_error *err) {
    char folder[PATH_MAX], actor[PATH_MAX];
    lk_status status = lk_output_path(path, f->output, err, SCENE);
    if (!status) status = lk_path_join(folder, f->output->staging, "truth", err);
    if (!status) status = lk_path_from(actor, folder, f->actor->folder, err);
    if (status) return status;
    json_t *places = json_array(), *turns = json_array(), *ball = json_array();
    for (int i = 0; i < key_count(f); i++) {
        const float frame = (float)i / KEYS_PER_FRAME;
        const lk_placement camera = lk_demo_camera(f->face_mm, frame);
        places = add_key(places, frame, camera.translation_mm);
        turns = add_key(turns, frame, lk_rotation_degrees(camera.rotation));
        ball = add_key(ball, frame, lk_demo_ball_mm(f->face_mm, frame));
    }
    json_t *objects = json_pack("[{ss ss} {ss sf s{s[fff] sf} s{so}}]", "file", actor, "animation",
                                PERFORMANCE, "shape", "sphere", "size_mm", LK_DEMO_BALL_MM, "material",
                                "color", 0.5, 0.55, 0.08, "roughness", 0.5, "position_mm", "keys", ball);
    json_t *cameras = json_pack("[{sf s{so} s{so}}]", "focal_mm", LK_DEMO_FOCAL_MM, "position_mm", "keys",
                                places, "rotation_deg", "keys", turns);
    json_t *lights = json_pack("[{ss ss sf s[fff]}]", "kind", "probe", "file", "../" LK_DEMO_PROBE,
                               "turn_deg", LK_DEMO_PROBE_TURN_DEG, "color", 0.85, 0.8, 0.75);
    json_t *render = json_pack("{si si si si sb}", "width", f->width, "height", f->height, "most_samples",
                               LK_DEMO_SAMPLES, "seed", SEED, "background", true);
    return lk_json_save(path,
                        json_pack("{ss si s{si si sf} s{sf sf} so so so so}", "format", "likeness-scene",
                                  "version", 1, "frames", "first", 0, "last", f->frame_count, "per_s",
                                  LK_DEMO_RATE, "shutter", "open", -LK_DEMO_SHUTTER / 2, "close",
                                  LK_DEMO_SHUTTER / 2, "render", render, "lights", lights, "objects", objects,
                                  "cameras", cameras),
                        err);
}

// The ball's middle and radius, in pixels.
static lk_vec3 ball_in_picture(const filming *f, float frame) {
    const lk_placement camera = lk_demo_camera(f->face_mm, frame);
    const lk_vec3 at_mm = lk_unplace_point(&camera, lk_demo_ball_mm(f->face_mm, frame));
    const float scale = LK_DEMO_FOCAL_MM / LK_FULL_FRAME_MM * (float)f->width / -at_mm.z;
    return (lk_vec3){(float)(f->width - 1) / 2 + scale * at_mm.x,
                     (float)(f->height - 1) / 2 - scale * at_mm.y, scale * LK_DEMO_BALL_MM / 2};
}

// A loose outline in whole pixels, round all of the ball's blur.
static json_t *outline_ball(const filming *f, int frame) {
    const lk_vec3 ends[2] = {ball_in_picture(f, (float)frame - LK_DEMO_SHUTTER / 2),
                             ball_in_picture(f, (float)frame + LK_DEMO_SHUTTER / 2)};
    json_t *points = json_array();
    for (int k = 0; k < ROTO_POINTS; k++) {
        const float angle_rad = 2 * LK_PI * ((float)k + 0.5f) / ROTO_POINTS;
        const lk_vec3 way = {cosf(angle_rad), sinf(angle_rad), 0},
                      end = ends[lk_dot(lk_sub(ends[1], ends[0]), way) > 0],
                      point = lk_add_scaled(end, way, end.z + ROTO_MARGIN_PX);
        points = lk_json_append(points, json_pack("[ii]", (int)roundf(point.x), (int)roundf(point.y)));
    }
    return json_pack("[io]", frame, points);
}

// Writes a graph of one shot's length, and runs it.
static lk_status run_graph(const filming *f, const char *name, json_t *nodes, const char *result,
                           const lk_job *job, lk_error *err) {
    char path[PATH_MAX], frames[PATH_MAX];
    lk_comp_outcome outcome;
    lk_status status;
    LK_TRY(lk_output_path(path, f->output, err, "%s", name));
    LK_TRY(lk_comp_graph_write(path, nodes, 1, f->frame_count, LK_DEMO_RATE, err));
    LK_TRY(lk_output_path(frames, f->output, err, "%s", result));
    status = lk_comp_run(&outcome, path, &(lk_comp_order){.output = frames}, job, err);
done:
    json_decref(nodes);
    return status;
}

static lk_status draw_roto(const filming *f, const lk_job *job, lk_error *err) {
    json_t *keys = json_array();
    for (int frame = 1; frame <= f->frame_count; frame++) keys = lk_json_append(keys, outline_ball(f, frame));
    return run_graph(f, LK_DEMO_ROTO,
                     json_pack("{s{ss s[ii] sf s{so}}}", "ball", "op", "roto", "size", f->width, f->height,
                               "feather", ROTO_MARGIN_PX, "points", "keys", keys),
                     LK_DEMO_FRONT, job, err);
}

static lk_status add_grain(const filming *f, const lk_job *job, lk_error *err) {
    return run_graph(f, GRAIN,
                     json_pack("{s{ss ss} s{ss ss s[fff] sf sf si}}", "clean", "op", "read", "file",
                               "../" LK_DEMO_CLEAN_PLATE, "grainy", "op", "grain", "input", "clean",
                               "strength", 0.008, 0.007, 0.01, "size", 0.5, "shared", 0.4, "seed", SEED),
                     LK_DEMO_PLATE, job, err);
}

lk_status lk_demo_film(const lk_output *output, const lk_actor *actor, int height_px, int frame_count,
                       const char *version, const lk_job *job, lk_error *err) {
    const filming f = {output, actor, lk_face_middle_mm(actor), height_px * 3 / 2, height_px, frame_count};
    const lk_job quiet = lk_job_quiet(job);
    char scene[PATH_MAX], frames[PATH_MAX];
    const lk_render_order order = {
        .name = frames, .options = lk_frame_defaults(), .frame_step = 1, .version = version};
    lk_render_outcome outcome;
    lk_staging staging = {0};
    lk_status status;
    LK_TRY(write_probe(&f, err));
    LK_TRY(write_performance(&f, "truth/" PERFORMANCE, false, err));
    LK_TRY(write_performance(&f, LK_DEMO_TRUE_TRACK, true, err));
    LK_TRY(write_scene(scene, &f, err));
    LK_TRY(draw_roto(&f, &quiet, err));
    LK_TRY(lk_output_path(frames, output, err, LK_DEMO_CLEAN_PLATE));
    LK_TRY(lk_staging_open(&staging, &(lk_staging_options){.scene = scene}, &quiet, err));
    staging.settings.first_frame = 1;
    LK_TRY(lk_render_frames(&outcome, &staging, &order, job, err));
    status = add_grain(&f, &quiet, err);
done:
    lk_staging_free(&staging);
    return status;
}
