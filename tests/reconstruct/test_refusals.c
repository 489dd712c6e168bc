// Takes that cannot give a scan: each gets one line that names the file and the cause, and leaves nothing.
#include "reconstruct/reconstruct.h"
#include "tests/support/score.h"
#include "tests/support/subject.h"

#include <stdlib.h>
#include <string.h>

static lk_asset ball;
static test_session session;

static lk_virtual_options tiny_stage(void) {
    lk_virtual_options options = small_stage();
    options.width = options.height = 64, options.field_mm = 150, options.point_lights = 2;
    return options;
}

static int shoot_ball(void **state) {
    (void)state;
    const lk_virtual_options options = tiny_stage();
    ball = ball_subject((lk_vec3){0}, 60, 30);
    session = shoot_session("session", &ball, &options);
    return 0;
}

static int free_ball(void **state) {
    (void)state;
    session_free(&session);
    lk_asset_free(&ball);
    return 0;
}

// Releases the take.
static void assert_refused(lk_take take, const char *file, const char *cause) {
    const lk_scan_settings settings = lk_reconstruct_defaults();
    lk_scan scan;
    lk_error err;
    assert_fails(
        lk_reconstruct(&scan, scratch_path("out/scan").text, &take, &settings, &(lk_job){.threads = 1}, &err),
        LK_BAD_INPUT, &err, file, cause);
    assert_null(strchr(err.message, '\n'));
    assert_int_equal(count_entries(scratch_path("out").text), 0);
    lk_take_free(&take);
}

static lk_frame *find_frame(const lk_take *take, int camera, lk_lighting light) {
    lk_frame *frame = take->frames;
    while (frame->camera != camera || frame->light != light)
        assert_true(++frame < take->frames + take->frame_count);
    return frame;
}

static void use_file(lk_frame *frame, const char *path) {
    free(frame->path);
    frame->path = strdup(path);
}

// Lists `count` more frames like this one, each with a pattern of its own.
static void repeat_frame(lk_take *take, lk_frame frame, int count) {
    lk_frame *frames = realloc(take->frames, (size_t)(take->frame_count + count) * sizeof frame);
    assert_non_null(frames);
    take->frames = frames;
    const size_t level_bytes = (size_t)take->rig.light_count * sizeof(float);
    for (int i = 0; frames && i < count; i++) {
        lk_frame *copy = &frames[take->frame_count++];
        *copy = frame;
        copy->pattern = 100 + i, copy->path = strdup(frame.path);
        copy->levels = frame.levels ? malloc(level_bytes) : NULL;
        if (copy->levels) memcpy(copy->levels, frame.levels, level_bytes);
    }
}

static void the_unedited_take_is_accepted(void **state) {
    (void)state;
    assert_between(score_scan(reconstruct_take("scan", &session.take).text, &session.truth, 0).coverage, 0.99,
                   1);
}

static bool is_point(const lk_frame *frame) { return frame->camera == 0 && frame->light == LK_LIGHT_POINT; }
static bool is_full(const lk_frame *frame) { return frame->light == LK_LIGHT_FULL; }
static bool is_one_cameras_full(const lk_frame *frame) { return frame->camera == 0 && is_full(frame); }
static bool is_one_cameras_fringe(const lk_frame *frame) {
    return frame->camera == 0 && lk_frame_is_projected(frame);
}

static void too_few_frames_for_any_surface(void **state) {
    (void)state;
    assert_refused(take_with(&session, is_point), "take.json", "nothing here gives a surface"); // two lights
    assert_refused(take_with(&session, is_one_cameras_full), "take.json", "nothing here gives a surface");
    assert_refused(take_with(&session, is_one_cameras_fringe), "take.json", "nothing here gives a surface");
}

static bool lacks_a_parallel_y(const lk_frame *frame) {
    return frame->camera != 1 || frame->light != LK_LIGHT_Y || frame->polarization != LK_PARALLEL;
}
static bool lacks_full(const lk_frame *frame) { return !is_full(frame); }

static void a_missing_gradient(void **state) {
    (void)state;
    assert_refused(take_with(&session, lacks_a_parallel_y), "take.json",
                   "\"cam1\" lacks the parallel \"y\" frame");
    assert_refused(take_with(&session, lacks_full), "take.json", "\"cam0\" lacks the cross \"full\" frame");
}

static void lights_in_one_plane(void **state) {
    (void)state;
    lk_take take = take_with(&session, NULL);
    for (int k = 0; k < take.rig.light_count; k++)
        take.rig.lights[k].position_mm = (lk_vec3){1000 * cosf((float)k), 0, 1000 * sinf((float)k)};
    assert_refused(take, "take.json", "do not vary along all three axes");
}

static void too_many_conditions_or_patterns(void **state) {
    (void)state;
    lk_take take = take_with(&session, NULL);
    repeat_frame(&take, *find_frame(&take, 0, LK_LIGHT_X), 29);
    assert_refused(take, "take.json", "more than 32 gradient and custom frames");
    take = take_with(&session, lk_frame_is_projected);
    for (int camera = 0; camera < 2; camera++)
        repeat_frame(&take, *find_frame(&take, camera, LK_LIGHT_FRINGE), 124);
    assert_refused(take, "take.json", "more than 128 projector patterns");
}

static bool is_first_pattern(const lk_frame *frame) {
    return frame->light == LK_LIGHT_FRINGE && frame->pattern == 1;
}
static bool lacks_a_pattern(const lk_frame *frame) { return frame->camera != 0 || !is_first_pattern(frame); }
static bool lacks_a_white(const lk_frame *frame) {
    return frame->camera != 1 || frame->light != LK_LIGHT_PROJECTOR;
}

static void missing_patterns(void **state) {
    (void)state;
    assert_refused(take_with(&session, is_first_pattern), "take.json", "add a \"projector\" frame");
    assert_refused(take_with(&session, lacks_a_pattern), "take.json",
                   "\"cam0\" lacks fringe pattern 1, which \"cam1\" has");
    assert_refused(take_with(&session, lacks_a_white), "take.json", "\"cam1\" lacks the \"projector\" frame");
}

static void cameras_that_cannot_match(void **state) {
    (void)state;
    lk_take take = take_with(&session, lk_frame_is_projected);
    take.rig.cameras[1].camera = lk_camera_look_at((lk_vec3){1150, 0, 0}, (lk_vec3){0}, 64, 64, 490);
    assert_refused(take, "take.json", "no other camera stands beside it");
    take = take_with(&session, lk_frame_is_projected);
    take.rig.cameras[1].camera.centre_px[1] += 200; // its epipolar lines then miss the picture
    assert_refused(take, "take.json", "check that the rig is this take's");
}

static bool is_gradient(const lk_frame *frame) { return frame->light < LK_LIGHT_POINT; }

static void black_or_wholly_clipped_frames(void **state) {
    (void)state;
    lk_asset wall = ball_subject((lk_vec3){0, 0, -300}, 300, 30);
    for (int clipped = 0; clipped < 2; clipped++) {
        lk_virtual_options options = tiny_stage();
        options.noise = 0, options.point_lights = 0, options.field_mm = 50;
        if (clipped)
            options.exposure = 1000, options.room_light = 1;
        else
            options.aim_mm.y = 3000;
        test_session blank = shoot_session("blank", &wall, &options);
        const char *cause = clipped ? "100% of the subject is clipped" : "is all but black";
        assert_refused(take_with(&blank, lk_frame_is_projected), "cam0", cause);
        assert_refused(take_with(&blank, is_gradient), "cam0", cause);
        session_free(&blank);
    }
    lk_asset_free(&wall);
}

// Matching succeeds, and gives a mask that is hollow where the subject bulges.
static void cameras_that_are_swapped(void **state) {
    (void)state;
    lk_take take = take_with(&session, NULL);
    for (int f = 0; f < take.frame_count; f++) take.frames[f].camera = 1 - take.frames[f].camera;
    assert_refused(take, "take.json", "swapped");
}

static void a_black_frame_among_sound_ones(void **state) {
    (void)state;
    lk_virtual_options options = tiny_stage();
    options.aim_mm.y = 3000;
    test_session black = shoot_session("black", &ball, &options);
    const lk_lighting lights[] = {LK_LIGHT_X, LK_LIGHT_FRINGE};
    for (int i = 0; i < 2; i++) {
        lk_take take = take_with(&session, NULL);
        use_file(find_frame(&take, 0, lights[i]), black.take.frames[0].path);
        assert_refused(take, black.take.frames[0].path, "black");
    }
    session_free(&black);
}

// The two point lights are too few to use, and are read all the same.
static void a_damaged_photograph_whether_used_or_not(void **state) {
    (void)state;
    const lk_lighting lights[] = {LK_LIGHT_Z, LK_LIGHT_FRINGE, LK_LIGHT_POINT};
    lk_virtual_options options = tiny_stage();
    options.height = 48, options.gradients = false, options.fringes = LK_FRINGES_NONE;
    test_session other = shoot_session("other", &ball, &options);
    size_t size;
    char *bytes = read_bytes(session.take.frames[0].path, &size);
    write_bytes(scratch_path("cut.dng").text, bytes, size / 2);
    free(bytes);
    for (int i = 0; i < 3; i++) {
        lk_take take = take_with(&session, NULL);
        use_file(find_frame(&take, 1, lights[i]), scratch_path("cut.dng").text);
        assert_refused(take, "cut.dng", "cut");
        take = take_with(&session, NULL);
        use_file(find_frame(&take, 1, lights[i]), other.take.frames[0].path);
        assert_refused(take, other.take.frames[0].path, "64x48 pixels");
    }
    session_free(&other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_unedited_take_is_accepted),
        cmocka_unit_test(too_few_frames_for_any_surface),
        cmocka_unit_test(a_missing_gradient),
        cmocka_unit_test(lights_in_one_plane),
        cmocka_unit_test(too_many_conditions_or_patterns),
        cmocka_unit_test(missing_patterns),
        cmocka_unit_test(cameras_that_cannot_match),
        cmocka_unit_test(black_or_wholly_clipped_frames),
        cmocka_unit_test(a_damaged_photograph_whether_used_or_not),
        cmocka_unit_test(cameras_that_are_swapped),
        cmocka_unit_test(a_black_frame_among_sound_ones),
    };
    return cmocka_run_group_tests(tests, shoot_ball, free_ball);
}
