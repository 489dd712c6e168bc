#include "acquire/label.h"
#include "acquire/plan/program.h"
#include "cli/studio/console/desk.h"
#include "cli/studio/console/page.h"
#include "core/formats/actor.h"
#include "core/formats/track2d.h"
#include "core/posing.h"
#include "reconstruct/actor/fit/marks.h"
#include "reconstruct/actor/fit/pins.h"
#include "reconstruct/actor/rig/table.h"
#include "render/comp/comp.h"
#include "render/scene/staging.h"
#include "tests/fuzz/readers.h"
#include "tests/support/puppet.h"

#include <stdlib.h>
#include <string.h>

lk_status fuzz_rig(const char *path, lk_error *err) {
    lk_rig rig;
    const lk_status status = lk_rig_read(&rig, path, err);
    for (int i = 0; !status && i < rig.camera_count; i++)
        assert_true(isfinite(lk_length(lk_camera_lens(&rig.cameras[i].camera).eye_mm)));
    lk_rig_free(&rig);
    return status;
}

lk_status fuzz_take(const char *path, lk_error *err) {
    lk_take take;
    const lk_status status = lk_take_read(&take, path, NULL, err);
    for (int i = 0; i < take.frame_count; i++)
        assert_between(take.frames[i].camera, 0, take.rig.camera_count - 1);
    lk_take_free(&take);
    return status;
}

lk_status fuzz_scan(const char *path, lk_error *err) {
    lk_scan scan;
    const lk_status status = lk_scan_read(&scan, path, err);
    for (int i = 0; !status && i < scan.view_count; i++) assert_null(strchr(scan.views[i].name, '/'));
    return status;
}

// `path` is one of the folder's files.
lk_status fuzz_actor(const char *path, lk_error *err) {
    lk_actor actor;
    test_path folder = {""};
    memcpy(folder.text, path, (size_t)(strrchr(path, '/') - path));
    const lk_status status = lk_actor_read(&actor, folder.text, err);
    if (status) return status;
    lk_actor_pose pose = lk_actor_at_rest;
    for (int i = 0; i < actor.shape_count; i++) pose.weights[i] = 0.5f;
    lk_vec3 *points = calloc(actor.head.polygons.mesh.vertex_count + 1, sizeof *points);
    lk_actor_deform(points, &actor, &pose);
    for (size_t v = 0; v < actor.head.polygons.mesh.vertex_count; v++)
        assert_true(isfinite(lk_length(points[v])));
    lk_mesh_normals(points, &actor.head.polygons.mesh);
    free(points);
    lk_actor_free(&actor);
    return LK_OK;
}

lk_status fuzz_scene(const char *path, lk_error *err) {
    const test_path subject = scratch_path("mesh.1.obj");
    lk_staging staging;
    lk_staged_frame frame;
    lk_status status = lk_staging_open(
        &staging, &(lk_staging_options){.scene = path, .subject = subject.text}, &lk_one_thread, err);
    if (!status)
        status = lk_staging_frame(&frame, &staging, staging.settings.first_frame, NULL, &lk_one_thread, err);
    for (int i = 0; !status && i < frame.eye_count; i++)
        assert_true(isfinite(lk_length(frame.eyes[i].motion.steps[0].translation_mm)) &&
                    isfinite(frame.eyes[i].frustums[1].centre_px[0]));
    lk_staging_free(&staging);
    return status;
}

lk_status fuzz_graph(const char *path, lk_error *err) {
    const test_path output = scratch_path("composite.exr");
    lk_comp_outcome outcome;
    return lk_comp_run(&outcome, path, &(lk_comp_order){2, 2, 1, .output = output.text}, &lk_one_thread, err);
}

lk_status fuzz_track(const char *path, lk_error *err) {
    lk_track2d track;
    lk_homography motion;
    lk_vec2 points[LK_TRACK2D_MAX_POINTS];
    const lk_status status = lk_track2d_read(&track, path, err);
    if (status) return status;
    (void)lk_track2d_motion(&motion, &track, 1.5);
    lk_track2d_points(points, &track, 1.5);
    assert_true(isfinite(points[0].x));
    lk_track2d_free(&track);
    return LK_OK;
}

lk_status fuzz_pins(const char *path, lk_error *err) {
    lk_actor puppet;
    lk_scan scan;
    lk_pins pins;
    puppet_make(&puppet);
    assert_ok(lk_scan_read(&scan, scratch_path("seeds/scan.json").text, err), err);
    const lk_actor_source source = {.scan = &scan, .mesh = puppet.head.polygons.mesh};
    const lk_status status =
        lk_pins_read(&pins, path, &puppet.head, puppet.template_vertex_count, &source, &lk_one_thread, err);
    for (int i = 0; i < pins.count; i++) assert_true(pins.pins[i].vertex < puppet.template_vertex_count);
    lk_actor_free(&puppet);
    return status;
}

lk_status fuzz_marks(const char *path, lk_error *err) {
    lk_template head = {.polygons.mesh.vertex_count = 300};
    const lk_status status = lk_marks_read(&head, path, err);
    for (int i = 0; i < LK_LANDMARK_COUNT; i++) assert_true(head.landmarks[i] < 300);
    return status;
}

lk_status fuzz_rig_table(const char *path, lk_error *err) {
    lk_rig_table *table;
    const lk_status status = lk_rig_table_read(&table, path, err);
    if (!status) (void)lk_rig_table_holds_jaw(table, "smile_L");
    lk_rig_table_free(table);
    return status;
}

static lk_status plan(const char *stage_path, const char *sequence_path, lk_error *err) {
    lk_stage stage = {0};
    lk_sequence sequence = {0};
    lk_program program = {0};
    lk_rig rig = {0};
    lk_status status;
    LK_TRY(lk_stage_read(&stage, stage_path, err));
    LK_TRY(lk_sequence_read(&sequence, sequence_path, err));
    LK_TRY(lk_label_rig(&rig, scratch_path("session").text, &stage, &sequence, err));
    LK_TRY(lk_program_make(&program, &sequence, &stage, &rig, false, err));
    assert_true(isfinite(lk_program_duration_s(&program)));
done:
    lk_program_free(&program);
    lk_rig_free(&rig);
    lk_sequence_free(&sequence);
    lk_stage_free(&stage);
    return status;
}

lk_status fuzz_stage(const char *path, lk_error *err) {
    return plan(path, scratch_path("data/sequences/flat.json").text, err);
}

lk_status fuzz_sequence(const char *path, lk_error *err) {
    return plan(scratch_path("session/stage.json").text, path, err);
}

lk_status fuzz_shot_list(const char *path, lk_error *err) {
    lk_shot_list list;
    const lk_status status = lk_shot_list_read(&list, path, NULL, err);
    for (int i = 0; i < list.count; i++)
        assert_true(lk_shot_list_find(&list, list.shots[i].name) == &list.shots[i]);
    lk_shot_list_free(&list);
    return status;
}

// The file holds a route's name and a body, which go straight to the handler. Nothing does the queued work.
lk_status fuzz_request(const char *path, lk_error *err) {
    json_t *request = json_load_file(path, 0, NULL), *body = json_object_get(request, "body"), *reply = NULL;
    const lk_route *route = lk_console_routes;
    while (route->name && (route->text || strcmp(route->name, lk_json_text_of(request, "route")) != 0))
        route++;
    lk_status status = lk_fail(err, LK_BAD_INPUT, "%s: the server would not pass this on", path);
    if (route->name && json_is_object(body)) {
        const test_path session = scratch_path("session");
        static lk_stage stage;
        static lk_shot_list shots;
        if (!shots.count) {
            assert_ok(lk_stage_read(&stage, scratch_path("session/stage.json").text, err), err);
            assert_ok(lk_shot_list_read(&shots, scratch_path("seeds/shots.json").text, NULL, err), err);
        }
        lk_desk desk = {.options = &(lk_console_options){session.text, &stage, &shots, .port = 0},
                        .session_lock = PTHREAD_MUTEX_INITIALIZER,
                        .pictures_lock = PTHREAD_MUTEX_INITIALIZER};
        lk_queue *const queues[] = {&desk.orders, &desk.checks, &desk.drafts};
        for (int i = 0; i < 3; i++) lk_queue_init(queues[i], 1);
        status = (route->post ? route->post : route->get)(&reply, &desk, (lk_json){body, path, ""}, err);
        for (int i = 0; i < 3; i++) lk_queue_free(queues[i]);
    }
    json_decref(reply);
    json_decref(request);
    return status;
}
