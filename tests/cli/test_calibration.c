// A stage with hidden errors is calibrated through the program, as its user would, and then scans the bust.
// With LIKENESS_TEST_FULL that stage is data/stages/virtual-unknown.json. Otherwise it has 42 lights and two
// small cameras, and so wider bounds on lengths and directions.
#include "core/geometry/pose.h"
#include "tests/support/process.h"
#include "tests/support/score.h"
#include "tests/support/studio.h"

#include <stdlib.h>
#include <string.h>

enum { GRID = 3, POINTS = GRID * GRID * GRID };

#define SMALL_STAGE                                                                                          \
    "\"width\": 240, \"height\": 360, \"leak\": [0.02, 0.02, 0.04], \"errors\": {"                           \
    "\"position_mm\": 10, \"gain\": 0.1, \"color\": 0.02, \"bank_gain\": 0.05, \"droop\": 0.15, "            \
    "\"dead\": [17], \"swapped\": [[30, 41]], \"weak\": [5], \"turned\": [{\"light\": 9, \"by_deg\": 20}], " \
    "\"lens\": 0.03, \"pose_deg\": 1, \"lateral_color\": 0.0005, \"vignetting\": 0.15}"

// Both stages hide these.
enum { WEAK = 5, TURNED = 9, TURNED_DEG = 20, DEAD = 17, SWAPPED = 30, SWAPPED_WITH = 41 };

typedef struct {
    bool full;
    test_path stage_path;
    test_studio studio;
    const lk_rig *truth;
    lk_rig found;
    json_t *lights_report, *polarizers_report;
    // Points that fill a head's volume, and where the found cameras put what the true ones saw of them.
    double true_mm[POINTS][3], found_mm[POINTS][3];
    // The stage's frame is fitted to lights that are out of place, so it cannot be quite the true one.
    lk_pose found_from_true;
} trial;

// Gives what the command prints, which the caller releases.
static json_t *run(const trial *t, const char *const *words) {
    const test_path output = scratch_path("output.json"), errors = scratch_path("errors.txt");
    const char *command[24] = {TEST_PROGRAM};
    int count = 1;
    while (*words) command[count++] = *words++;
    command[count++] = "--json", command[count++] = "--quiet";
    if (!t->full) command[count] = "--threads=1";
    const process_result result = process_wait(process_start(command, output.text, errors.text));
    char *complaints = read_bytes(errors.text, NULL);
    if (result.exit_status) print_error("%s %s: %s", command[1], command[2], complaints);
    free(complaints);
    assert_int_equal(result.exit_status, 0);
    json_t *report = json_load_file(output.text, 0, NULL);
    assert_non_null(report);
    return report;
}

static test_path capture(const trial *t, const char *session, const char *sequence) {
    json_decref(run(t, LK_NAMES("capture", scratch_path("%s", session).text, sequence, "--stage",
                                t->stage_path.text, "--sequence", sequence)));
    return scratch_path("%s/takes/%s", session, sequence);
}

static json_t *calibrate(const trial *t, const char *step, const char *sequence) {
    return run(t, LK_NAMES("calibrate", step, capture(t, "found", sequence).text));
}

static lk_vec3 to_vector(const double xyz[3]) {
    return (lk_vec3){(float)xyz[0], (float)xyz[1], (float)xyz[2]};
}

static lk_vec3 turned(const lk_pose *pose, lk_vec3 direction) {
    double out[3];
    lk_pose_rotate(out, pose, (double[]){direction.x, direction.y, direction.z});
    return to_vector(out);
}

// The point nearest to all of the found cameras' rays.
static lk_vec3 triangulate(const trial *t, lk_vec3 true_mm) {
    const lk_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    lk_vec3 rows[3] = {0}, right = {0};
    for (int i = 0; i < t->truth->camera_count; i++) {
        const lk_lens real = lk_camera_lens(&t->truth->cameras[i].camera);
        const lk_lens lens = lk_camera_lens(&t->found.cameras[i].camera);
        const lk_vec3 at = lk_lens_project(&real, true_mm), ray = lk_unit(lk_lens_ray(&lens, at.x, at.y));
        const lk_vec3 eye_mm = lk_sub(lens.eye_mm, true_mm);
        for (int k = 0; k < 3; k++)
            rows[k] = lk_add(rows[k], lk_add_scaled(axes[k], ray, -lk_dot(axes[k], ray)));
        right = lk_add(right, lk_add_scaled(eye_mm, ray, -lk_dot(eye_mm, ray)));
    }
    return lk_add(true_mm, lk_solve3(rows, right));
}

static void survey_volume(trial *t) {
    for (int i = 0; i < POINTS; i++) {
        const int across = i % GRID - 1, up = i / GRID % GRID - 1, out = i / (GRID * GRID);
        double *true_mm = t->true_mm[i], *found_mm = t->found_mm[i];
        true_mm[0] = 60 * across, true_mm[1] = 100 * up, true_mm[2] = 45 * out;
        const lk_vec3 at_mm = triangulate(t, to_vector(true_mm));
        found_mm[0] = at_mm.x, found_mm[1] = at_mm.y, found_mm[2] = at_mm.z;
    }
    t->found_from_true = lk_pose_align(t->found_mm[0], t->true_mm[0], POINTS);
}

static int calibrate_the_stage(void **state) {
    static trial t;
    *state = &t;
    t.full = getenv("LIKENESS_TEST_FULL");
    t.stage_path = t.full ? (test_path){"virtual-unknown"} : write_small_stage("banks", SMALL_STAGE);
    json_decref(run(&t, LK_NAMES("calibrate", "cameras", "--board=9x6", "--square=18",
                                 capture(&t, "found", "board").text)));
    t.lights_report = calibrate(&t, "lights", "lights");
    t.polarizers_report = calibrate(&t, "polarizers", "polarizers");
    json_decref(calibrate(&t, "flat", "flat"));
    json_decref(calibrate(&t, "color", "chart"));
    lk_error err;
    assert_ok(lk_rig_read(&t.found, scratch_path("found/rig.json").text, &err), &err);
    test_studio_open(&t.studio, t.stage_path.text, "face", NULL);
    t.truth = lk_studio_true_rig(t.studio.studio);
    assert_int_equal(t.found.state, LK_RIG_TIED);
    assert_int_equal(t.found.camera_count, t.truth->camera_count);
    assert_int_equal(t.found.light_count, t.truth->light_count);
    survey_volume(&t);
    return 0;
}

static int release_trial(void **state) {
    trial *t = *state;
    json_decref(t->lights_report), json_decref(t->polarizers_report);
    lk_rig_free(&t->found);
    test_studio_close(&t->studio);
    return 0;
}

static void the_faulty_lights_are_named_and_no_others(void **state) {
    const trial *t = *state;
    const struct {
        int light, place;
        const char *fault;
    } hidden[] = {{WEAK, WEAK, "weak"},
                  {DEAD, DEAD, "dead"},
                  {SWAPPED, SWAPPED_WITH, "swapped"},
                  {SWAPPED_WITH, SWAPPED, "swapped"}};
    const json_t *faults = json_object_get(t->lights_report, "faults");
    assert_int_equal(json_array_size(faults), sizeof hidden / sizeof *hidden);
    for (size_t i = 0; i < json_array_size(faults); i++) {
        const json_t *named = json_array_get(faults, i);
        assert_int_equal(json_integer_value(json_object_get(named, "light")), hidden[i].light);
        assert_string_equal(json_string_value(json_object_get(named, "fault")), hidden[i].fault);
        assert_int_equal(json_integer_value(json_object_get(named, "place")), hidden[i].place);
    }
    const json_t *wrong = json_object_get(t->polarizers_report, "wrong");
    assert_int_equal(json_array_size(wrong), 1);
    assert_int_equal(json_integer_value(json_array_get(wrong, 0)), TURNED);
    const json_t *filter = json_array_get(json_object_get(t->polarizers_report, "lights"), TURNED);
    assert_near(fabs(json_number_value(json_object_get(filter, "turn_deg"))), TURNED_DEG, 3);
}

static void lengths_are_right_throughout_a_head(void **state) {
    const trial *t = *state;
    double worst = 0;
    for (int a = 0; a < POINTS; a++)
        for (int b = 0; b < a; b++) {
            const double true_mm = lk_length(lk_sub(to_vector(t->true_mm[a]), to_vector(t->true_mm[b])));
            const double found_mm = lk_length(lk_sub(to_vector(t->found_mm[a]), to_vector(t->found_mm[b])));
            worst = fmax(worst, fabs(found_mm / true_mm - 1));
        }
    print_message("lengths of 45 to 250 mm: worst %.4f%%\n", 100 * worst);
    assert_between(100 * worst, 0, t->full ? 0.02 : 0.08);
}

static double degrees_between(lk_vec3 a, lk_vec3 b) {
    return atan2f(lk_length(lk_cross(a, b)), lk_dot(a, b)) * 180 / M_PI;
}

static void each_lights_direction_is_found(void **state) {
    const trial *t = *state;
    const lk_vec3 centre_mm = to_vector(t->found_from_true.translation_mm);
    double sum_deg = 0, worst_deg = 0, unaligned_deg = 0;
    int worst = 0;
    for (int i = 0; i < t->truth->light_count; i++) {
        if (i == DEAD) continue;
        const lk_vec3 true_mm = t->truth->lights[i].position_mm, found_mm = t->found.lights[i].position_mm;
        const double error_deg =
            degrees_between(lk_sub(found_mm, centre_mm), turned(&t->found_from_true, true_mm));
        sum_deg += error_deg;
        if (error_deg > worst_deg) worst_deg = error_deg, worst = i;
        unaligned_deg += degrees_between(found_mm, true_mm);
    }
    const int count = t->truth->light_count - 1;
    print_message("directions: mean %.3f, worst %.3f deg (light %d); with the frame's own error (origin %.2f "
                  "mm), mean %.3f\n",
                  sum_deg / count, worst_deg, worst, lk_length(centre_mm), unaligned_deg / count);
    assert_between(sum_deg / count, 0, 0.12);
    assert_between(worst_deg, 0, t->full ? 0.2 : 0.4);
    assert_between(unaligned_deg / count, 0, 0.2);
}

// A light's green output from one bank, at the drive that `full` gives it.
static double output_of(const lk_rig *rig, int light, lk_bank bank) {
    const lk_light_drive *drive = &rig->drives[light];
    const float *below = (const float[]){0, 0}, *above = (const float[]){1, 1};
    for (int i = drive->response_count - 1; i >= 0; i--)
        if (drive->response[i][0] >= TEST_BRIGHTNESS) above = drive->response[i];
    for (int i = 0; i < drive->response_count; i++)
        if (drive->response[i][0] < TEST_BRIGHTNESS) below = drive->response[i];
    const lk_vec3 at_mm = rig->lights[light].position_mm;
    return lk_mix(below[1], above[1], (TEST_BRIGHTNESS - below[0]) / (above[0] - below[0])) *
           rig->lights[light].intensity[1] * (bank ? drive->parallel_gain : 1) / lk_dot(at_mm, at_mm);
}

static void the_spread_of_gains_is_found(void **state) {
    const trial *t = *state;
    const json_t *lights = json_object_get(t->lights_report, "lights");
    double sum = 0, squares = 0, count = 0;
    assert_non_null(t->found.drives);
    for (int i = 0; i < t->truth->light_count; i++) {
        if (i == DEAD || !json_is_true(json_object_get(json_array_get(lights, (size_t)i), "gain_measured")))
            continue;
        for (lk_bank bank = 0; bank < LK_BANK_COUNT; bank++) {
            const double error = log(output_of(&t->found, i, bank) / output_of(t->truth, i, bank));
            sum += error, squares += error * error, count++;
        }
    }
    const double spread = sqrt(squares / count - pow(sum / count, 2));
    print_message("gains of %.0f lights: %.2f%% rms\n", count / 2, 100 * spread);
    assert_true(count / 2 >= 0.8 * t->truth->light_count); // the rest are behind the balls
    assert_between(spread, 0, 0.02);
}

static void the_leak_is_found_in_each_colour(void **state) {
    const trial *t = *state;
    for (int i = 0; i < t->truth->camera_count; i++) {
        assert_true(t->found.cameras[i].has_polarizer_leak);
        for (int c = 0; c < 3; c++)
            assert_near(t->found.cameras[i].polarizer_leak[c], t->truth->cameras[i].polarizer_leak[c], 0.003);
    }
}

static test_path scan_face(const trial *t, const char *session) {
    const test_path scan = scratch_path("%s-scan", session);
    json_decref(run(t, LK_NAMES("reconstruct", capture(t, session, "face").text, "-o", scan.text)));
    return scan;
}

static void move_truth(lk_virtual_truth *truth, lk_pose new_from_old) {
    for (int i = 0; i < truth->view_count; i++) {
        lk_camera *camera = &truth->cameras[i];
        lk_pose_set_camera(camera, lk_pose_compose(lk_pose_of_camera(camera), lk_pose_inverse(new_from_old)));
        const lk_image *normal = &truth->views[i].normal;
        for (size_t k = 0; k < lk_image_area(normal); k++)
            lk_image_set3(normal, k, turned(&new_from_old, lk_image_get3(normal, k)));
    }
}

static void the_scan_is_nearly_as_good_as_with_the_true_rig(void **state) {
    const trial *t = *state;
    lk_virtual_truth truth;
    lk_error err;
    assert_ok(lk_studio_truth(&truth, t->studio.studio, &err), &err);
    assert_ok(lk_rig_write(scratch_path("true/rig.json").text, t->truth, &err), &err);
    const scan_score best = score_scan(scan_face(t, "true").text, &truth, 0);
    move_truth(&truth, t->found_from_true);
    const scan_score found = score_scan(scan_face(t, "found").text, &truth, 0);
    lk_virtual_truth_free(&truth);
    print_score("true rig", best), print_score("found rig", found);
    assert_between(best.coverage, 0.95, 1);
    assert_between(found.coverage, best.coverage - 0.005, 1);
    assert_between(found.surface_mm / best.surface_mm, 0, 1.2);
    assert_between(found.mesh_normal_deg / best.mesh_normal_deg, 0, 1.2);
    assert_between(found.normal_deg / best.normal_deg, 0, 1.2);
    assert_between(found.diffuse_normal_deg / best.diffuse_normal_deg, 0, 1.2);
    assert_between(found.albedo_error / best.albedo_error, 0, 1.2);
    assert_between(found.specular_error / best.specular_error, 0, 1.2);
    assert_near(found.albedo_scale, 1, 0.03);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_faulty_lights_are_named_and_no_others),
        cmocka_unit_test(lengths_are_right_throughout_a_head),
        cmocka_unit_test(each_lights_direction_is_found),
        cmocka_unit_test(the_spread_of_gains_is_found),
        cmocka_unit_test(the_leak_is_found_in_each_colour),
        cmocka_unit_test(the_scan_is_nearly_as_good_as_with_the_true_rig),
    };
    return cmocka_run_group_tests(tests, calibrate_the_stage, release_trial);
}
