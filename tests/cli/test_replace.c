// A mask is filmed once, and then tracked and replaced through the program. The long form films the bust's
// actor, with likeness and with Cycles.
#include "cli/studio/demo_shot/plate.h"
#include "cli/studio/demo_shot/shot.h"
#include "core/face_region.h"
#include "core/formats/actor.h"
#include "core/json.h"
#include "core/landmarks.h"
#include "tests/support/documents.h"
#include "tests/support/graphs.h"
#include "tests/support/mask.h"
#include "tests/support/program.h"

#include <stdlib.h>
#include <string.h>

#define AT(...) (scratch_path(__VA_ARGS__).text)
#define QUIETLY "-q", "--threads", "1"

enum { FRAMES = 4, WIDTH = 180, HEIGHT = 120 };

static lk_actor mask;

static int set_up(void **state) {
    (void)state;
    lk_output output;
    lk_error err;
    assert_ok(lk_output_begin(&output, AT("set"), "set.json", "set", &err), &err);
    char folder[PATH_MAX];
    assert_ok(lk_output_path(folder, &output, &err, "the mask"), &err);
    mask = mask_write(folder);
    memcpy(mask.folder, folder, sizeof folder);
    assert_ok(lk_demo_film(&output, &mask, HEIGHT, FRAMES, "test", &lk_one_thread, &err), &err);
    assert_int_equal(rename(output.staging, AT("set")), 0);
    lk_output_discard(&output);
    return 0;
}

static int tear_down(void **state) { return (void)state, lk_actor_free(&mask), 0; }

static double figure(const program_outcome *ran, const char *key) {
    json_t *result = json_loads(ran->output, 0, NULL), *value = json_object_get(result, key);
    assert_non_null(value);
    const double number = json_is_array(value) ? (double)json_array_size(value)
                                               : json_is_true(value) + json_number_value(value);
    json_decref(result);
    return number;
}

static void assert_tracked(const lk_actor *actor, const char *set, const char *track, int frames,
                           float most_deg, float most_rms) {
    lk_track_errors errors;
    lk_error err;
    assert_ok(lk_track_score(&errors, actor, AT("%s/" LK_DEMO_TRUE_TRACK, set), AT("%s/animation.csv", track),
                             frames, LK_DEMO_RATE, &err),
              &err);
    print_message("%s: %.2f degrees RMS, %.2f at worst; weights %.3f, and %.3f of those that move\n", track,
                  errors.rms_deg, errors.worst_deg, errors.all_rms, errors.used_rms);
    assert_between(errors.worst_deg, 0, most_deg);
    assert_between(errors.used_rms, 0, most_rms);
}

#define replace(status, ...)                                                                                 \
    expect_likeness(status, "replace", AT("set/the mask"), AT("set/plate/####.png"), "--probe",              \
                    AT("set/probe.exr"), "--roto", AT("set/roto.json"), "--frames", "1-2", "--focal", "65",  \
                    "-o", AT("set/shot"), "--json", QUIETLY, __VA_ARGS__)

static void edit(const char *name, const char *old, const char *new) {
    char *text = read_bytes(AT("set/shot/%s", name), NULL);
    write_edited(AT("set/shot/%s", name), text, old, new);
    free(text);
}

// The root mean square, over the middle of the face.
static float gap_from_plate(const char *name) {
    lk_image a = load_picture(name, 2, 0, NULL), b = load_picture("set/" LK_DEMO_CLEAN_PLATE, 2, 0, NULL),
             face = load_picture("set/shot/frames/face.####.exr", 2, 0, NULL);
    float squares = 0, count = 0;
    for (size_t i = 0; i < lk_image_area(&a); i++)
        if (lk_image_plane(&face, 3)[i] > 0.5f) squares += lk_square(a.pixels[i] / b.pixels[i] - 1), count++;
    lk_image_free(&a), lk_image_free(&b), lk_image_free(&face);
    assert_true(count > 1000);
    return sqrtf(squares / count);
}

static void a_face_is_replaced_and_a_second_run_keeps_the_artists_edits(void **state) {
    (void)state;
    program_outcome ran = replace(0, "--samples", "16");
    assert_tracked(&mask, "set", "set/shot", 2, 0.6f, 0.05f); // a pixel is 2.8 mm
    assert_near(figure(&ran, "probe_turn_deg"), LK_DEMO_PROBE_TURN_DEG, 6);
    assert_between(gap_from_plate("set/shot/frames/shot.####.exr"), 0.01, 0.08); // grain and noise

    edit("graph.json", "\"grainy\": {",
         "\"dim\": {\"op\": \"grade\", \"input\": \"relit\", \"gain\": 0.5}, \"grainy\": {");
    edit("graph.json", "\"input\": \"relit\"\n", "\"input\": \"dim\"\n");
    ran = replace(0, "--samples", "16", "--deliver", AT("out/####.png"));
    assert_true(figure(&ran, "kept") == 1 && figure(&ran, "rendered") == 0);
    assert_between(gap_from_plate("out/####.png"), 0.4, 0.55);

    edit("scene.json", "\"face_fade_mm\": 20", "\"face_fade_mm\": 10");
    ran = replace(0, "--samples", "16");
    assert_true(figure(&ran, "kept") == 1 && figure(&ran, "rendered") == 2);

    assert_contains(replace(1, "--samples", "8").errors, "has been edited since");
    assert_contains(replace(1, "--samples", "16", "--deliver", AT("set/plate/####.png")).errors,
                    "is the footage itself");
    assert_contains(replace(1, "--samples", "16", "--deliver", AT("one.png")).errors, "put #### in its name");
}

// The third frame shows no face, and the holdout hides a bar across the others.
static void a_lost_frame_of_a_video_is_bridged_and_left_alone(void **state) {
    (void)state;
    lk_comp_outcome outcome;
    lk_error err;
    write_json(
        "cover.json",
        "{'format': 'likeness-graph', 'version': 1, 'nodes': {"
        "'plate': {'op': 'read', 'file': 'set/plate/####.png'},"
        "'bar': {'op': 'roto', 'like': 'plate', 'points': [[104,0,0,0,0,0], [112,0,0,0,0,0], "
        "[112,119,0,0,0,0], [104,119,0,0,0,0]]},"
        "'barred': {'op': 'over', 'a': 'bar', 'b': 'plate'},"
        "'card': {'op': 'checkerboard', 'like': 'plate', 'square': 9},"
        "'covered': {'op': 'over', 'a': 'card', 'b': 'barred', 'mix': {'keys': [[2, 0], [3, 1], [4, 0]]}},"
        "'video': {'op': 'write', 'input': 'covered', 'file': 'take.mp4'},"
        "'matte': {'op': 'write', 'input': 'bar', 'alpha': 'none', 'file': 'bar.####.png'}}}");
    assert_ok(lk_comp_run(&outcome, AT("cover.json"), &(lk_comp_order){0}, &lk_one_thread, &err), &err);
    const program_outcome ran =
        expect_likeness(0, "replace", AT("set/the mask"), AT("take.mp4"), "--probe", AT("set/probe.exr"),
                        "--probe-turn", "20", "--holdout", AT("bar.####.png"), "--focal", "65", "--samples",
                        "8", "-o", AT("lost"), "--deliver", AT("lost.####.exr"), "--json", QUIETLY);
    assert_near(figure(&ran, "lost"), 1, 0);
    assert_tracked(&mask, "set", "lost", FRAMES, 1, 0.15f); // the bar hides most of the smile
    for (int frame = 2; frame <= FRAMES; frame++) {
        lk_image result = load_picture("lost.####.exr", frame, 0, NULL),
                 plate = load_picture("take.mp4", frame, 0, NULL);
        assert_near(lk_image_row(&result, 1, HEIGHT / 2)[108], lk_image_row(&plate, 1, HEIGHT / 2)[108],
                    1e-3);
        assert_true((picture_gap(result, plate) < 1e-3f) == (frame == 3));
    }
}

// Or the performer's own face would flash round a passing hand.
static void a_briefly_hidden_face_is_still_replaced(void **state) {
    (void)state;
    write_json("hand.json",
               "{'format': 'likeness-graph', 'version': 1, 'nodes': {'hand': {'op': 'roto', 'points': "
               "[[0,0,0,0,0,0], [179,0,0,0,0,0], [179,119,0,0,0,0], [0,119,0,0,0,0]], "
               "'opacity': {'keys': [[1, 0], [2, 0.6], [3, 0]]}}}}");
    const program_outcome ran =
        expect_likeness(0, "replace", AT("set/the mask"), AT("set/plate/####.png"), "--probe",
                        AT("set/probe.exr"), "--probe-turn", "20", "--roto", AT("hand.json"), "--frames",
                        "1-3", "--focal", "65", "--samples", "8", "-o", AT("hidden"), "--json", QUIETLY);
    assert_near(figure(&ran, "lost"), 0, 0);
    json_t *track = json_load_file(AT("hidden/track.json"), 0, NULL);
    assert_int_equal(json_integer_value(json_array_get(json_object_get(track, "hidden"), 0)), 2);
    json_decref(track);
    assert_true(picture_gap(load_picture("hidden/frames/shot.####.exr", 2, 0, NULL),
                            load_picture("set/plate/####.png", 2, 0, NULL)) > 5e-3f);
}

static test_path point_option(const char *name, int landmark, float frame) {
    const lk_vec3 face_mm = lk_face_middle_mm(&mask);
    const lk_placement camera = lk_demo_camera(face_mm, frame);
    lk_placement joints[LK_JOINT_COUNT];
    lk_actor_pose pose;
    test_path option;
    lk_demo_pose(&pose, &mask, frame);
    lk_actor_joints(joints, &mask, &pose);
    const lk_vec3 at = lk_unplace_point(
        &camera, lk_place_point(&pose.placement,
                                lk_place_point(&joints[LK_JOINT_HEAD], lk_mark_mm(&mask.head, landmark))));
    const float scale = LK_DEMO_FOCAL_MM / 36 * WIDTH / -at.z;
    (void)snprintf(option.text, sizeof option.text, "--point=%s=%.0f,%.0f", name, WIDTH / 2.0 + scale * at.x,
                   HEIGHT / 2.0 - scale * at.y);
    return option;
}

#define track(status, ...)                                                                                   \
    expect_likeness(status, "track", "face", AT("set/the mask"), "-o", AT("track"), QUIETLY, __VA_ARGS__)

static void points_in_a_later_frame_start_the_track_and_the_lens_is_solved(void **state) {
    (void)state;
    const program_outcome ran =
        track(0, AT("set/plate/####.png"), "--points-at", "3", point_option("36", 36, 3).text,
              point_option("45", 45, 3).text, point_option("chin", LK_MARK_CHIN, 3).text, "--json");
    assert_true(figure(&ran, "lost") == 0 && figure(&ran, "focal_solved") == 1);
    assert_tracked(&mask, "set", "track", FRAMES, 1.5f, 0.05f);
    assert_contains(track(1, AT("set/plate/####.png"), "--point", "36=10,10", "--point", "45=100,10",
                          "--point", "chin=170,12", "--point", "nose_tip=12,100")
                        .errors,
                    "no pose puts");
    save_picture("wall.exr", 1, flat_picture(64, 48, (lk_vec3){0.2f, 0.2f, 0.2f}, 1));
    assert_contains(track(1, AT("wall.exr")).errors, "was not found; mark a few landmarks");
}

static void the_demo_and_a_plate_from_cycles_meet_their_targets(void **state) {
    (void)state;
    const program_outcome ran = expect_likeness(0, "demo", "--shot", "-o", AT("demo"), "--json", "-q");
    lk_actor actor;
    lk_error err;
    print_message("%s", ran.output);
    assert_ok(lk_actor_read(&actor, AT("demo/actor"), &err), &err);
    assert_tracked(&actor, "demo", "demo/shot", LK_DEMO_SHOT_FRAMES, 0.3f, 0.05f);
    assert_between(figure(&ran, "pose_rms_deg"), 0, 0.2);
    assert_between(figure(&ran, "worst_psnr_db"), 35,
                   45); // above that, the two renders would share their noise
    expect_likeness(0, "export", AT("demo/actor"), "-o", AT("actor.glb"), "--animation",
                    AT("demo/" LK_DEMO_TRUE_TRACK), "-q");
    char script[PATH_MAX];
    assert_non_null(realpath("tests/cli/cycles_plate.py", script));
    run_tool("blender", "-b", "--factory-startup", "--python-exit-code", "1", "-P", script, "--",
             AT("actor.glb"), AT("demo/probe.exr"), "65", "16", AT("cycles/####"));
    expect_likeness(0, "track", "face", AT("demo/actor"), AT("cycles/####.png"), "-o", AT("from-cycles"),
                    "-q");
    assert_tracked(&actor, "demo", "from-cycles", 16, 1, 0.1f);
    lk_actor_free(&actor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_face_is_replaced_and_a_second_run_keeps_the_artists_edits),
        cmocka_unit_test(a_lost_frame_of_a_video_is_bridged_and_left_alone),
        cmocka_unit_test(a_briefly_hidden_face_is_still_replaced),
        cmocka_unit_test(points_in_a_later_frame_start_the_track_and_the_lens_is_solved)};
    const struct CMUnitTest long_tests[] = {
        cmocka_unit_test(the_demo_and_a_plate_from_cycles_meet_their_targets)};
    return cmocka_run_group_tests(tests, set_up, tear_down) +
           (getenv("LIKENESS_TEST_FULL") ? cmocka_run_group_tests(long_tests, NULL, NULL) : 0);
}
