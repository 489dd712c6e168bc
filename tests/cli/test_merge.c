// The bust is photographed with its head turned on still shoulders, and each take is scanned once for all the
// tests.
#include "acquire/virtual/bust/bust.h"
#include "core/file.h"
#include "core/formats/ply.h"
#include "core/geometry/placement.h"
#include "core/geometry/pose.h"
#include "core/tree.h"
#include "reconstruct/merge/merge.h"
#include "render/asset/open.h"
#include "tests/support/pictures.h"
#include "tests/support/program.h"
#include "tests/support/score.h"

#include <stdlib.h>
#include <string.h>

typedef enum { FRONT, LEFT, RIGHT, SMILE, TAKE_COUNT } take_name;

static const struct {
    const char *name;
    float yaw_deg, pitch_deg;
    float cheek_mm; // how far the skin about the corner of the mouth is drawn up and out
    float gain;     // of the lights
    bool whole;     // the shoulders turn too
} takes[TAKE_COUNT] = {[FRONT] = {"front", 0, 0, 0, 1, true},
                       [LEFT] = {"left", 60, -6, 0, 0.85f, false},
                       [RIGHT] = {"right", -48, 5, 1.5f, 1, false},
                       [SMILE] = {"smile", -20, 0, 9, 1, true}};

static const lk_vec3 cheek_centre_mm = {32, -28, 66};
static const lk_job job = {.threads = 1};

typedef struct {
    float pixel_mm;
    lk_virtual_truth truths[TAKE_COUNT];
    lk_scan merged; // of the first three
} sitting;

static lk_placement turn_of(take_name take, float share) {
    const lk_vec3 neck_mm = {0, -60, -30};
    lk_placement turn = lk_unmoved;
    turn.rotation = lk_rotation_compose(
        lk_rotation_about((lk_vec3){0, 1, 0}, share * takes[take].yaw_deg * LK_RADIANS_PER_DEGREE),
        lk_rotation_about((lk_vec3){1, 0, 0}, share * takes[take].pitch_deg * LK_RADIANS_PER_DEGREE));
    turn.translation_mm = lk_sub(neck_mm, lk_rotate(turn.rotation, neck_mm));
    return turn;
}

// The neck twists below a plane that passes under the jaw and up behind the skull.
static float height_above_neck_mm(lk_vec3 rest_mm) { return rest_mm.y + 0.45f * (rest_mm.z - 10) + 78; }

static lk_vec3 posed(take_name take, lk_vec3 rest_mm) {
    const float pull = expf(-lk_square(lk_length(lk_sub(rest_mm, cheek_centre_mm)) / 30));
    const float share = takes[take].whole ? 1 : lk_smoothstep(-57, 0, height_above_neck_mm(rest_mm));
    const lk_placement turn = turn_of(take, share);
    return lk_place_point(&turn,
                          lk_add_scaled(rest_mm, (lk_vec3){0.6f, 0.75f, 0.28f}, takes[take].cheek_mm * pull));
}

static lk_virtual_options stage_of(int height_px, uint32_t seed) {
    lk_virtual_options options = small_stage();
    options.width = height_px * 5 / 6, options.height = height_px, options.seed = seed;
    options.light_count = 30, options.complements = false, options.aim_mm = (lk_vec3){0, -15, 30};
    return options;
}

static lk_virtual_truth scan_asset(const char *name, const lk_asset *asset, const lk_virtual_options *options,
                                   float gain) {
    test_session session = shoot_session("session", asset, options);
    for (int f = 0; f < session.take.frame_count; f++) session.take.frames[f].exposure /= gain;
    reconstruct_take(name, &session.take);
    lk_take_free(&session.take);
    return session.truth;
}

static lk_status merge_named(lk_scan *out, const char *output, const char *const *names, const lk_job *on,
                             lk_error *err) {
    test_path held[4];
    const char *paths[4];
    int count = 0;
    for (; names[count]; count++)
        held[count] = scratch_path("%s", names[count]), paths[count] = held[count].text;
    return lk_merge(out, scratch_path("%s", output).text, paths, count, on, err);
}

static int shoot(void **state) {
    const int height_px = getenv("LIKENESS_TEST_FULL") ? 960 : 240;
    const lk_bust_options bust_options = lk_bust_for_pictures(height_px);
    sitting *s = *state = calloc(1, sizeof *s);
    lk_asset bust;
    lk_error err;
    assert_ok(lk_bust_create(&bust, &bust_options, &job, &err), &err);
    lk_vec3 *rest_mm = malloc(bust.mesh.vertex_count * sizeof *rest_mm);
    memcpy(rest_mm, bust.mesh.positions_mm, bust.mesh.vertex_count * sizeof *rest_mm);
    for (take_name take = 0; take < TAKE_COUNT; take++) {
        const lk_virtual_options options = stage_of(height_px, 1 + take);
        for (size_t v = 0; v < bust.mesh.vertex_count; v++)
            bust.mesh.positions_mm[v] = posed(take, rest_mm[v]);
        s->truths[take] = scan_asset(takes[take].name, &bust, &options, takes[take].gain);
        s->pixel_mm = options.field_mm / (float)height_px;
    }
    free(rest_mm);
    lk_asset_free(&bust);
    assert_ok(merge_named(&s->merged, "merged", LK_NAMES("front", "left", "right"), &job, &err), &err);
    return 0;
}

static int clear_up(void **state) {
    sitting *s = *state;
    for (int take = 0; s && take < TAKE_COUNT; take++) lk_virtual_truth_free(&s->truths[take]);
    free(s);
    return 0;
}

// The truth of a side take's first camera, in the front take's frame and only where the head moved rigidly.
static scan_score score_side(const char *scan, sitting *s, take_name take, const char *view) {
    const lk_placement turn = turn_of(take, 1);
    lk_pose stage_from_head = lk_pose_from_quaternion(
        (const double[]){turn.rotation.w, turn.rotation.axis.x, turn.rotation.axis.y, turn.rotation.axis.z});
    memcpy(stage_from_head.translation_mm,
           (const double[]){turn.translation_mm.x, turn.translation_mm.y, turn.translation_mm.z},
           3 * sizeof(double));
    lk_virtual_truth *truth = &s->truths[take];
    (void)snprintf(truth->names[0], sizeof truth->names[0], "%s", view);
    for (int c = 0; c < truth->view_count; c++) {
        const lk_view_passes *passes = &truth->views[c];
        lk_pose_set_camera(&truth->cameras[c],
                           lk_pose_compose(lk_pose_of_camera(&truth->cameras[c]), stage_from_head));
        const lk_lens lens = lk_camera_lens(&truth->cameras[c]);
        for (int y = 0; y < passes->normal.height; y++)
            for (int x = 0; x < passes->normal.width; x++) {
                const size_t i = lk_image_index(&passes->normal, x, y);
                const lk_vec3 normal =
                    lk_rotate(lk_rotation_inverse(turn.rotation), lk_image_get3(&passes->normal, i));
                const lk_vec3 at_mm = lk_lens_point(&lens, (float)x, (float)y, passes->depth_mm.pixels[i]);
                const bool on_head = height_above_neck_mm(at_mm) > 8 &&
                                     (take != RIGHT || lk_length(lk_sub(at_mm, cheek_centre_mm)) > 55);
                lk_image_set3(&passes->normal, i, lk_scale(normal, on_head));
            }
    }
    return score_scan(scratch_path("%s", scan).text, truth, 0);
}

static void the_head_is_whole_from_ear_to_ear(void **state) {
    sitting *s = *state;
    const scan_score alone = score_scan(scratch_path("front").text, &s->truths[FRONT], 0);
    const scan_score scores[3] = {score_scan(scratch_path("merged").text, &s->truths[FRONT], 0),
                                  score_side("merged", s, LEFT, "left-cam0"),
                                  score_side("merged", s, RIGHT, "right-cam0")};
    print_score("front alone", alone);
    for (take_name take = FRONT; take <= RIGHT; take++) print_score(takes[take].name, scores[take]);
    for (take_name take = FRONT; take <= RIGHT; take++) {

        assert_between(scores[take].coverage, 0.92, 1);
        assert_between(scores[take].surface_mm, 0, 0.25 * s->pixel_mm);
        assert_between(scores[take].normal_deg, 0, alone.normal_deg + 5); // unturned, 50
        assert_near(scores[take].albedo_scale, alone.albedo_scale, 0.03);
        assert_near(scores[take].specular_scale, alone.specular_scale, 0.1);
    }
    assert_between(scores[FRONT].stray, 0, alone.stray + 0.01); // a shoulder that came along would be a tenth
}

static void each_scan_is_reported(void **state) {
    const sitting *s = *state;
    const lk_scan_source *left = &s->merged.sources[LEFT], *right = &s->merged.sources[RIGHT];
    assert_int_equal(s->merged.source_count, 3);
    for (take_name take = LEFT; take <= RIGHT; take++) {
        const lk_scan_source *source = &s->merged.sources[take];
        assert_string_equal(source->name, takes[take].name);
        assert_near(source->turn_deg, 2 * acosf(turn_of(take, 1).rotation.w) / LK_RADIANS_PER_DEGREE, 0.3);
        assert_between(source->overlap, 0.15, 0.5);
        assert_between(source->residual_mm, 0.001, 0.15 * s->pixel_mm);
        assert_between(source->left_out, 0.25, 0.55); // the neck and shoulders
        assert_near(source->color_gain[1] * takes[take].gain, 1, 0.03);
    }
    assert_between(right->bend_mm, 0.5 * takes[RIGHT].cheek_mm, 1.2 * takes[RIGHT].cheek_mm);
    assert_between(left->bend_mm, 0, 0.5 * s->pixel_mm);
    char *report = read_bytes(scratch_path("merged/report.html").text, NULL);
    assert_contains(report, "\"turn_deg\"");
    free(report);
}

// The pictures of the take whose cheek was drawn up must show the skin where the front take has it.
static void a_bent_take_shows_the_skin_in_its_place(void **state) {
    const sitting *s = *state;
    const lk_view_passes *truth = &s->truths[FRONT].views[1];
    const lk_lens front = lk_camera_lens(&s->truths[FRONT].cameras[1]),
                  side = lk_camera_lens(&s->merged.views[4].camera);
    lk_image bent = read_image(scratch_path("merged/views/right-cam0/albedo.exr").text, NULL);
    lk_image unbent = read_image(scratch_path("right/views/cam0/albedo.exr").text, NULL);
    double errors[2] = {0};
    for (int y = 0; y < truth->albedo.height; y++)
        for (int x = 0; x < truth->albedo.width; x++) {
            const lk_vec3 point_mm =
                lk_lens_point(&front, (float)x, (float)y, lk_image_row(&truth->depth_mm, 0, y)[x]);
            if (lk_length(lk_sub(point_mm, cheek_centre_mm)) > 22) continue;
            const lk_vec3 at = lk_lens_project(&side, point_mm);
            const float wanted = lk_image_row(&truth->albedo, 1, y)[x];
            errors[0] += lk_square(lk_image_sample(&bent, 1, at.x, at.y) - wanted);
            errors[1] += lk_square(lk_image_sample(&unbent, 1, at.x, at.y) - wanted);
        }
    print_message("the bend leaves %.2f of the albedo's error on the cheek\n", sqrt(errors[0] / errors[1]));
    assert_between(sqrt(errors[0] / errors[1]), 0, 0.9);
    lk_image_free(&bent);
    lk_image_free(&unbent);
}

// The left and right takes have nothing in common, so the right one must wait for the front.
static void scans_chain_in_any_order(void **state) {
    const sitting *s = *state;
    const program_outcome ran = expect_likeness(
        0, "merge", scratch_path("left").text, scratch_path("right").text,
        scratch_path("front/scan.json").text, "-o", scratch_path("chain").text, "--json", "--threads", "1");
    json_t *result = json_loads(ran.output, 0, NULL);
    const json_t *sources = json_object_get(result, "sources");
    const lk_rotation between =
        lk_rotation_compose(turn_of(LEFT, 1).rotation, lk_rotation_inverse(turn_of(RIGHT, 1).rotation));
    assert_near(lk_json_number_of(json_array_get(sources, 1), "turn_deg"),
                2 * acosf(between.w) / LK_RADIANS_PER_DEGREE, 0.4);
    assert_near(lk_json_number_of(json_array_get(sources, 2), "turn_deg"), s->merged.sources[LEFT].turn_deg,
                0.3);
    json_decref(result);
}

// Both folders are called "left", and so would their views be.
static void a_merged_scan_opens_and_merges_again(void **state) {
    const sitting *s = *state;
    lk_scan scan;
    lk_asset asset;
    lk_error err;
    uint64_t before = 0, after = 0;
    assert_ok(lk_tree_share(scratch_path("copy/left").text, scratch_path("right").text, &err), &err);
    lk_tree_stamp(&before, scratch_path("copy/left").text);
    assert_ok(merge_named(&scan, "pair", LK_NAMES("front", "left"), &(lk_job){.threads = 3}, &err), &err);
    assert_ok(merge_named(&scan, "again", LK_NAMES("pair", "copy/left"), &job, &err), &err);
    assert_true(lk_files_are_same(
        scratch_path("pair/views/left-cam1/normal_specular.exr").text,
        scratch_path("merged/views/left-cam1/normal_specular.exr").text)); // whatever the threads
    lk_tree_stamp(&after, scratch_path("copy/left").text);
    assert_int_equal(before, after);
    assert_near(scan.vertex_count, s->merged.vertex_count, 0.02 * (double)s->merged.vertex_count);
    assert_ok(lk_scan_read(&scan, scratch_path("again").text, &err), &err);
    assert_int_equal(scan.view_count, 6);
    assert_string_equal(scan.views[0].name, "cam0");
    assert_string_equal(scan.views[2].name, "left-cam0");
    assert_string_equal(scan.views[4].name, "left-cam0-2");
    assert_true(path_exists(scratch_path("again/views/left-cam1-2/mask.png").text) &&
                path_exists(scratch_path("again/preview.png").text));
    assert_ok(lk_asset_open(&asset, scratch_path("again").text, NULL, &job, &err), &err);
    lk_asset_free(&asset);
}

static void refuses(const char *output, const char *const *names, const char *named, const char *cause) {
    lk_scan scan;
    lk_error err;
    assert_fails(merge_named(&scan, output, names, &job, &err), LK_BAD_INPUT, &err, named, cause);
    assert_false(path_exists(scratch_path("refused").text));
}

// The smiling scan with a broader, deeper head. Its mesh then lies on no camera's grid.
static void make_stranger(void) {
    lk_mesh mesh = read_scan_mesh(scratch_path("smile").text);
    lk_error err;
    for (lk_vec3 *p = mesh.positions_mm; p < mesh.positions_mm + mesh.vertex_count; p++)
        *p = lk_times(*p, (lk_vec3){1.08f, 0.95f, 1.1f});
    assert_ok(lk_tree_share(scratch_path("stranger").text, scratch_path("smile").text, &err), &err);
    assert_int_equal(remove(scratch_path("stranger/mesh.ply").text), 0);
    assert_ok(lk_ply_write(scratch_path("stranger/mesh.ply").text, &mesh, &err), &err);
    lk_mesh_free(&mesh);
}

static void scans_that_do_not_belong_together_are_named(void **state) {
    (void)state;
    make_stranger();
    refuses("refused", LK_NAMES("front", "stranger"), "/stranger: ", "another face");
    refuses("refused", LK_NAMES("left", "right"), "/right: ", "turned too far");
    refuses("refused", LK_NAMES("front", "smile"), "/smile: ", "another expression");
    refuses("refused", LK_NAMES("front", "left", "front/scan.json"), "scan.json: ", "same scan");
    refuses("refused", LK_NAMES("merged", "front"), "/front: ", "same take");
    refuses("refused", LK_NAMES("front", "absent"), "/absent", "No such file");
    refuses("left", LK_NAMES("front", "left"), "/left: ", "being merged");
    refuses("front/views/more", LK_NAMES("front", "left"), "/more: ", "being merged");
    assert_false(path_exists(scratch_path("front/views/more").text));

    lk_scan scan;
    lk_error err;
    assert_ok(lk_scan_read(&scan, scratch_path("left").text, &err), &err);
    assert_ok(lk_scan_write(scratch_path("empty/scan.json").text, &scan, &err), &err);
    refuses("refused", LK_NAMES("front", "empty"), "empty/mesh.ply", "No such file");
    assert_ok(lk_ply_write(scratch_path("empty/mesh.ply").text, &(lk_mesh){0}, &err), &err);
    refuses("refused", LK_NAMES("front", "empty"), "empty/mesh.ply", "no faces");
    scan.surface = LK_SURFACE_RELIEF;
    assert_ok(lk_scan_write(scratch_path("flat/scan.json").text, &scan, &err), &err);
    refuses("refused", LK_NAMES("front", "flat"), "/flat: ", "relief");
    assert_contains(
        expect_likeness(2, "merge", scratch_path("front").text, "-o", scratch_path("refused").text).errors,
        "two or more");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_head_is_whole_from_ear_to_ear),
                                       cmocka_unit_test(each_scan_is_reported),
                                       cmocka_unit_test(a_bent_take_shows_the_skin_in_its_place),
                                       cmocka_unit_test(scans_chain_in_any_order),
                                       cmocka_unit_test(a_merged_scan_opens_and_merges_again),
                                       cmocka_unit_test(scans_that_do_not_belong_together_are_named)};
    return cmocka_run_group_tests(tests, shoot, clear_up);
}
