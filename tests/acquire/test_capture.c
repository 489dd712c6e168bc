// Sessions and sittings, on a small virtual stage.
#include "acquire/capture.h"
#include "acquire/keepers.h"
#include "acquire/memo.h"
#include "core/formats/lighting.h"
#include "tests/support/subject.h"
#include "tests/support/support.h"

#include <stdlib.h>

typedef struct {
    lk_stage stage;
    lk_asset ball;
    lk_station station;
    lk_sequence sequence;
} studio;

static int set_up(void **state) {
    studio *s = *state = calloc(1, sizeof *s);
    const test_path path = scratch_path("stage.json");
    write_text(
        path.text,
        "{\"format\": \"likeness-stage\", \"version\": 1, \"lights\": {\"geodesic\": 2, \"radius_mm\": 1000},"
        " \"polarizers\": {\"switch\": \"banks\"}, \"limits\": {\"brightness\": 0.05, \"total\": 16, "
        "\"duty\": 0.1, \"burst_s\": 1},"
        " \"cameras\": [{\"name\": \"a\"}, {\"name\": \"b\"}], \"projector\": {\"width\": 64, \"height\": "
        "64},"
        " \"shooting\": {\"iso\": 400, \"shutter\": 0.02, \"f_number\": 11}, \"virtual\": {\"width\": 32, "
        "\"height\": 48}}");
    lk_error err;
    assert_ok(lk_stage_read(&s->stage, path.text, &err), &err);
    assert_ok(lk_sequence_read(&s->sequence, "face", &err), &err);
    s->ball = ball_subject((lk_vec3){0}, 80, 16);
    s->station = (lk_station){.stage = &s->stage, .sitter = &s->ball};
    return 0;
}

static int tear_down(void **state) {
    studio *s = *state;
    lk_station_close(&s->station), lk_asset_free(&s->ball), lk_sequence_free(&s->sequence),
        lk_stage_free(&s->stage), free(s);
    return 0;
}

static lk_status shoot(lk_capture_result *result, studio *s, const char *session, const char *shot, bool anew,
                       lk_error *err) {
    if (anew) assert_ok(lk_memo_end_sitting(scratch_path("%s", session).text, err), err);
    return lk_capture(result, &s->station,
                      &(lk_capture_request){.session = scratch_path("%s", session).text,
                                            .shot = shot,
                                            .sequence = &s->sequence,
                                            .flashing_allowed = true},
                      &lk_one_thread, err);
}

static void darks_are_shot_once_a_sitting(void **state) {
    lk_capture_result result;
    lk_take take;
    lk_error err;
    for (int i = 0; i < 3; i++) {
        assert_ok(shoot(&result, *state, "séance 1", "sourire é", i == 2, &err), &err);
        assert_int_equal(count_entries(scratch_path("séance 1/darks").text), i == 2 ? 2 : 1);
    }
    assert_string_equal(result.name, "sourire é-3");
    assert_ok(lk_take_read(&take, result.path, NULL, &err), &err);
    // The room is as bright in a frame of any `exposure`, so each needs a dark of its own.
    for (const lk_frame *frame = take.frames; frame < take.frames + take.frame_count; frame++) {
        int darks = 0;
        for (const lk_frame *dark = take.frames; dark < take.frames + take.frame_count; dark++)
            darks += dark->light == LK_LIGHT_DARK && dark->camera == frame->camera &&
                     dark->exposure == frame->exposure && dark->polarization == frame->polarization;
        assert_int_equal(darks, 1);
        if (frame->light == LK_LIGHT_DARK) assert_contains(frame->path, "darks/dark-2/");
    }
    lk_take_free(&take);
}

static void another_subject_has_its_own_darks(void **state) {
    studio *s = *state;
    lk_capture_result result;
    lk_error err;
    for (const char *const *subject = LK_NAMES("flat", "face"); *subject; subject++) {
        (void)snprintf(s->sequence.subject, sizeof s->sequence.subject, "%s", *subject);
        assert_ok(shoot(&result, s, "subjects", "a", false, &err), &err);
    }
    assert_int_equal(count_entries(scratch_path("subjects/darks").text), 2);
}

static bool decline(float hertz) { return hertz < 1; }
static bool agree(float hertz) { return hertz > 1; }

static void an_answer_about_flashing_holds_for_the_sitting(void **state) {
    studio *s = *state;
    const test_path session = scratch_path("asked");
    lk_capture_request request = {session.text, "a", &s->sequence, .confirm_flashing = decline};
    lk_capture_result result;
    lk_error err;
    assert_fails(lk_capture(&result, &s->station, &request, &lk_one_thread, &err), LK_BAD_INPUT, &err, "face",
                 "seizure");
    assert_false(path_exists(session.text));
    request.confirm_flashing = agree;
    assert_ok(lk_capture(&result, &s->station, &request, &lk_one_thread, &err), &err);
    request.confirm_flashing = decline;
    assert_ok(lk_capture(&result, &s->station, &request, &lk_one_thread, &err), &err);
}

// The stage stays open from take to take, as under the console.
static void the_bust_performs_each_listed_shot(void **state) {
    studio *s = *state;
    const lk_listed_shot turned = {.name = "turned", .turn_deg = 90};
    const test_path session = scratch_path("acted");
    lk_capture_request request = {session.text, "a", &s->sequence, .flashing_allowed = true};
    lk_station station = {.stage = &s->stage};
    float nearest_mm[2] = {INFINITY, INFINITY};
    for (int i = 0; i < 2; i++) {
        lk_capture_result result;
        lk_virtual_truth truth;
        lk_error err;
        request.listed = i ? NULL : &turned;
        assert_ok(lk_capture(&result, &station, &request, &lk_one_thread, &err), &err);
        assert_ok(lk_studio_truth(&truth, station.studio, &err), &err);
        const float *across_nose = lk_image_row(&truth.views[0].depth_mm, 0, 26);
        for (int x = 0; x < 32; x++)
            if (across_nose[x] > 0) nearest_mm[i] = fminf(nearest_mm[i], across_nose[x]);
        lk_virtual_truth_free(&truth);
    }
    lk_station_close(&station);
    assert_between(nearest_mm[0] - nearest_mm[1], 5, 25); // an ear, and then the nose
}

static void a_take_stays_true_when_the_rig_changes(void **state) {
    lk_capture_result result;
    lk_take before, after;
    lk_rig rig;
    lk_error err;
    const test_path path = scratch_path("moved/rig.json");
    assert_ok(shoot(&result, *state, "moved", "a", false, &err), &err);
    assert_ok(lk_rig_read(&rig, path.text, &err), &err);
    const lk_light first = rig.lights[0];
    rig.lights[0] = rig.lights[30], rig.lights[30] = first, rig.cameras[0].camera.focal_px[0] += 1;
    assert_ok(lk_rig_update(path.text, &rig, &err), &err);
    assert_ok(lk_take_read(&before, result.path, NULL, &err), &err);
    assert_ok(lk_take_read(&after, result.path, path.text, &err), &err);
    assert_near(before.rig.cameras[0].camera.focal_px[0], rig.cameras[0].camera.focal_px[0] - 1, 1e-6);
    for (int i = 0; i < before.frame_count; i++)
        assert_true(lk_frames_lit_alike(&before.frames[i], &after.frames[i], &rig));
    lk_take_free(&before), lk_take_free(&after), lk_rig_free(&rig);
}

static void assert_keepers(const char *session, const char *expected) {
    json_t *takes;
    lk_error err;
    char names[256] = "";
    assert_ok(lk_session_list(&takes, session, &err), &err);
    for (size_t i = 0; i < json_array_size(takes); i++)
        if (json_is_true(json_object_get(json_array_get(takes, i), "keeper")))
            (void)snprintf(names + strlen(names), sizeof names - strlen(names), "%s ",
                           json_string_value(json_object_get(json_array_get(takes, i), "name")));
    assert_string_equal(names, expected);
    json_decref(takes);
}

static void a_keeper_is_the_chosen_take_or_the_latest_sound_one(void **state) {
    const test_path path = scratch_path("keepers");
    lk_capture_result result;
    lk_session session, second;
    lk_error err;
    for (const char *const *shot = LK_NAMES("b", "a", "A", "a"); *shot; shot++)
        assert_ok(shoot(&result, *state, "keepers", *shot, false, &err), &err);
    assert_keepers(path.text, "b a-3 ");
    assert_ok(lk_session_set_verdict(result.path, json_pack("{sb}", "keep", false), &err), &err);
    assert_keepers(path.text, "b A-2 ");
    assert_ok(lk_session_open(&session, path.text, &err), &err);
    assert_fails(lk_session_open(&second, path.text, &err), LK_BAD_INPUT, &err, "another likeness");
    assert_ok(lk_session_keep(&session, "a-3", &err), &err);
    assert_ok(lk_session_keep(&session, "a", &err), &err);
    assert_fails(lk_session_keep(&session, "c", &err), LK_BAD_INPUT, &err, "no take named \"c\"");
    assert_keepers(path.text, "b a ");
    lk_session_close(&session);
}

static void a_bad_name_makes_nothing(void **state) {
    lk_capture_result result;
    lk_error err;
    for (const char *const *shot = LK_NAMES("", "..", "a/b", "a\n", "\xe9"); *shot; shot++)
        assert_fails(shoot(&result, *state, "never", *shot, false, &err), LK_BAD_INPUT, &err,
                     "cannot name a take");
    assert_false(path_exists(scratch_path("never").text));
}

static void hot_lights_are_made_to_rest(void **state) {
    const studio *s = *state;
    float drives[LK_STAGE_MAX_LIGHTS] = {1};
    // One LED at full drive for a second gains 0.9 s of heat, of the 1 s allowed, and loses 0.1 each second.
    const lk_program program = {.step_count = 1,
                                .repeat = 1,
                                .steps = &(lk_step){.drives = {drives}},
                                .period_s = 1,
                                .interval_s = 1};
    lk_session session;
    lk_error err;
    assert_ok(lk_session_open(&session, scratch_path("hot").text, &err), &err);
    assert_near(lk_memo_cooling_s(&session, &program, &s->stage), 0, 0);
    lk_memo_burst_begins(&session, &program, &s->stage);
    lk_memo_burst_ended(&session, 3);
    assert_between(lk_memo_cooling_s(&session, &program, &s->stage), 3, 5.01);
    lk_session_close(&session);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(darks_are_shot_once_a_sitting),
                                       cmocka_unit_test(an_answer_about_flashing_holds_for_the_sitting),
                                       cmocka_unit_test(another_subject_has_its_own_darks),
                                       cmocka_unit_test(the_bust_performs_each_listed_shot),
                                       cmocka_unit_test(a_take_stays_true_when_the_rig_changes),
                                       cmocka_unit_test(a_keeper_is_the_chosen_take_or_the_latest_sound_one),
                                       cmocka_unit_test(a_bad_name_makes_nothing),
                                       cmocka_unit_test(hot_lights_are_made_to_rest)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
