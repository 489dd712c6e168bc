// likeness view on an X server of its own, with xdotool for the user's hands.
#include "core/clock.h"
#include "core/look.h"
#include "render/live/board.h"
#include "tests/support/live.h"
#include "tests/support/program.h"
#include "tests/support/screen.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PATIENCE_S 120
#define AGREEMENT 2.0 // codes of 255, on average

static screen display;
static process viewer;
static int saved_count;

#define xdotool(...)                                                                                         \
    (void)program_expect(0, program_run((const char *[]){"/usr/bin/env", "xdotool", __VA_ARGS__, NULL}))

static void open_window(const live_twin *twin) {
    char program[PATH_MAX], size[32];
    assert_non_null(realpath(TEST_PROGRAM, program));
    (void)snprintf(size, sizeof size, "%dx%d", twin->width, twin->height);
    viewer = process_start((const char *[]){"/usr/bin/env", "-C", scratch_path("desk").text, program, "view",
                                            twin->scan.text, "--probe", twin->probe.text, "--size", size,
                                            "--threads", "1", twin->show.actor ? "--animation" : NULL,
                                            twin->animation.text, "--weight", LIVE_TWIN_WEIGHT, NULL},
                           scratch_path("said.txt").text, scratch_path("said.txt").text);
    xdotool("mousemove", "200", "150");
    (void)program_expect(
        0, program_run((const char *[]){"/usr/bin/env", "timeout", "120", "xdotool", "search", "--sync",
                                        "--onlyvisible", "--name", " - likeness$", NULL}));
}

static int start(void **state) {
    (void)live_twin_open(state);
    const live_twin *twin = *state;
    assert_int_equal(setenv("LSAN_OPTIONS", "detect_leaks=0", 1), 0); // Mesa keeps what it compiles
    assert_int_equal(setenv("MESA_SHADER_CACHE_DIR", scratch_path("mesa").text, 1), 0);
    screen_start(&display, twin->width, twin->height);
    write_text(scratch_path("desk/view-001.png").text, "the user's own");
    saved_count = 1;
    open_window(twin);
    return 0;
}

static int stop(void **state) {
    if (viewer.id) (void)kill(viewer.id, SIGKILL), (void)process_wait(viewer);
    screen_stop(&display);
    return live_twin_close(state);
}

static void type(live_twin *twin, const char *keys) {
    live_twin_type(twin, keys);
    xdotool("type", "--delay", "0", "--", keys);
}

static lk_image save_picture(void) {
    const test_path path = scratch_path("desk/view-%03d.png", ++saved_count);
    xdotool("key", "o");
    for (const double end_s = lk_clock_s() + PATIENCE_S; !path_exists(path.text); lk_clock_sleep(0.02))
        if (lk_clock_s() > end_s)
            fail_msg("no picture was saved: %s", read_bytes(scratch_path("said.txt").text, NULL));
    return read_screen_codes(path.text);
}

static void assert_agreement(live_twin *twin, double most, const char *title) {
    lk_image live = save_picture();
    assert_between(live_twin_error(twin, &live, true, title), 0, most);
    lk_image_free(&live);
}

// The share of the screen's pixels that are not the picture's.
static double share_unlike(const lk_image *picture) {
    uint8_t row[1024][3];
    double unlike = 0;
    for (int y = 0; y < display.height; y++) {
        screen_read_row(row, &display, y);
        for (int x = 0; x < display.width; x++)
            unlike += fabsf((float)row[x][0] - lk_image_row(picture, 0, y)[x]) > 1;
    }
    return unlike / (double)lk_image_area(picture);
}

static void await_share_unlike(const lk_image *picture, double least, double most) {
    const double end_s = lk_clock_s() + PATIENCE_S;
    while ((share_unlike(picture) < least || share_unlike(picture) > most) && lk_clock_s() < end_s)
        lk_clock_sleep(0.05);
    assert_between(share_unlike(picture), least, most);
}

static void a_probe_lights_it_as_it_does_offline(void **state) {
    if (getenv("LIKENESS_TEST_FULL")) assert_agreement(*state, 3.5, "window: probe");
    type(*state, "ddddddaa");
    assert_agreement(*state, 3.5, "window: probe, turned");
}

static void the_lamp_and_its_shadow_agree_with_the_tracer(void **state) {
    live_twin *twin = *state;
    type(twin, "rP");
    assert_agreement(twin, AGREEMENT, "window: lamp");
    type(twin, "aaaas+");
    lk_image live = save_picture();
    const double error = live_twin_error(twin, &live, true, "window: lamp from the side");
    assert_between(error, 0, AGREEMENT);
    assert_true(live_twin_error(twin, &live, false, "  against a picture with no shadow") > 1.5 * error);
    lk_image_free(&live);
}

static void the_window_shows_what_it_saves_under_the_list_of_keys(void **state) {
    type(*state, "rP");
    lk_image live = save_picture();
    await_share_unlike(&live, 0.12, 1);
    xdotool("key", "h");
    await_share_unlike(&live, 0.001, 0.08);
    char *kept = read_bytes(scratch_path("desk/view-001.png").text, NULL);
    assert_string_equal(kept, "the user's own");
    free(kept);
    lk_image_free(&live);
}

static void the_mouse_orbits_lights_pans_and_zooms(void **state) {
    live_twin *twin = *state;
    const lk_vec2 size = {(float)twin->width, (float)twin->height};
    type(twin, "rP");
    xdotool("mousemove", "200", "100", "mousedown", "1", "mousemove", "180", "110", "mouseup", "1", //
            "mousedown", "3", "mousemove", "215", "120", "mouseup", "3",                            //
            "mousedown", "2", "mousemove", "205", "105", "mouseup", "2", "mousemove", "170", "90", "click",
            "4", "key", "Up");
    lk_controls_drag(&twin->controls, LK_DRAG_ORBIT, (lk_vec2){-20, 10}, size);
    lk_controls_drag(&twin->controls, LK_DRAG_LIGHT, (lk_vec2){35, 10}, size);
    lk_controls_drag(&twin->controls, LK_DRAG_PAN, (lk_vec2){-10, -15}, size);
    lk_controls_zoom(&twin->controls, 0.25f, (lk_vec2){170, 90}, size);
    assert_true(lk_controls_press(&twin->controls, "ArrowUp"));
    assert_agreement(twin, AGREEMENT, "window: after the mouse");
}

static void close_up_and_in_other_modes_it_agrees(void **state) {
    live_twin *twin = *state;
    const int step = getenv("LIKENESS_TEST_FULL") ? 1 : 2; // hybrid, clay, specular and two normals
    type(twin, getenv("LIKENESS_TEST_SCAN") ? "rP++++++++++jjjjjjjjjjjjjj" : "rP++");
    for (int mode = LK_SHADING_HYBRID; mode < LK_SHADING_COUNT; mode += step) {
        char title[64];
        (void)snprintf(title, sizeof title, "window: close up, %s", lk_shading_names[mode]);
        assert_agreement(twin, AGREEMENT, title);
        type(twin, step == 1 ? "m" : "mm");
    }
}

static void stereo_agrees_with_the_tracers_two_eyes(void **state) {
    type(*state, "rPv]]]]],,,e");
    assert_agreement(*state, AGREEMENT, "window: side by side");
    type(*state, "v");
    assert_agreement(*state, AGREEMENT, "window: anaglyph");
    if (!getenv("LIKENESS_TEST_FULL")) return;
    type(*state, "v");
    assert_agreement(*state, AGREEMENT, "window: plain anaglyph");
}

static void escape_closes_it(void **state) {
    (void)state;
    xdotool("key", "Escape");
    assert_int_equal(process_wait(viewer).exit_status, 0);
    viewer.id = 0;
}

static void an_option_saves_a_picture_and_a_missing_quad_buffer_is_said(void **state) {
    live_twin *twin = *state;
    const test_path path = scratch_path("first.PNG");
    const program_outcome ran = expect_likeness(
        0, "view", twin->scan.text, "-o", path.text, "--size", "301x160", "--stereo", "quad-buffer",
        "--shading", "albedo", "--separation", "90", "--zero-parallax", "800", "--threads", "1");
    assert_contains(ran.errors, "no quad buffer");
    live_twin_type(twin, "rPvmmm");
    twin->controls.knobs[LK_KNOB_SEPARATION].value = 90,
    twin->controls.knobs[LK_KNOB_CONVERGENCE].value = 800;
    lk_image live = read_screen_codes(path.text);
    assert_int_equal(live.width, 301);
    assert_between(live_twin_error(twin, &live, true, "window: from options"), 0, AGREEMENT);
    lk_image_free(&live);
}

static void what_cannot_be_done_is_refused_by_name(void **state) {
    const char *scan = ((live_twin *)*state)->scan.text;
    assert_contains(expect_likeness(1, "view", scan, "-o", scratch_path("desk/view-001.png").text).errors,
                    "is there already");
    assert_contains(expect_likeness(1, "view", scan, "-o", scratch_path("a.jpg").text).errors,
                    "saved as .png");
    assert_contains(expect_likeness(1, "view", scratch_path("nowhere").text).errors, "nowhere");
    assert_contains(expect_likeness(2, "view", scan, "--stereo", "3d").errors, "side-by-side");
    assert_contains(expect_likeness(2, "view", scan, "--weight", "smile").errors, "jawOpen=0.5");
    const program_outcome ran = program_run((const char *[]){
        "/usr/bin/env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", TEST_PROGRAM, "view", scan, NULL});
    assert_contains(program_expect(1, ran).errors, "there is no display");
}

// From the middle of a row's track, to a share of the way along it.
static void drag_track(const live_twin *twin, int row, int percent) {
    const int left = twin->width - LK_BOARD_WIDTH + LK_BOARD_TRACK_LEFT;
    char from[16], to[16], y[16];
    (void)snprintf(from, sizeof from, "%d", left + LK_BOARD_TRACK_WIDTH / 2);
    (void)snprintf(to, sizeof to, "%d", left + LK_BOARD_TRACK_WIDTH * percent / 100);
    (void)snprintf(y, sizeof y, "%d", row * LK_BOARD_ROW + LK_BOARD_ROW / 2);
    xdotool("mousemove", from, y, "mousedown", "1", "mousemove", to, y, "mouseup", "1");
}

// So a picture that lacked the shape could not pass.
static void assert_shape_matters(live_twin *twin, const lk_image *live, const char *name) {
    const lk_actor *actor = &twin->asset.look->actor;
    lk_blendshape *shape = &actor->shapes[lk_actor_find_shape(actor, name)];
    lk_vec3 *kept = shape->offsets_mm;
    char title[64];
    (void)snprintf(title, sizeof title, "  against a picture without %s", name);
    shape->offsets_mm = actor->shapes[actor->shape_count - 1].offsets_mm; // which moves nothing
    const double error = live_twin_error(twin, live, true, title);
    shape->offsets_mm = kept;
    assert_true(error > 1.5 * AGREEMENT);
}

static void an_actor_follows_its_sliders_and_agrees_with_the_tracer(void **state) {
    live_twin *twin = *state;
    const bool full = getenv("LIKENESS_TEST_FULL"), real = getenv("LIKENESS_TEST_ACTOR");
    live_twin_act(twin);
    open_window(twin);
    drag_track(twin, 0, 75), drag_track(twin, 2, 90);
    lk_sliders_seek(&twin->sliders, 1.5), lk_slider_set(&twin->sliders, 0, 0.9f);
    if (full) assert_agreement(twin, 4, "window: actor, probe");
    type(twin, "P>");
    lk_image live = save_picture();
    assert_between(live_twin_error(twin, &live, true, "window: actor, lamp"), 0, AGREEMENT);
    if (!real) assert_shape_matters(twin, &live, "smile_jawOpen");
    if (full && !real)
        assert_shape_matters(twin, &live, "jawOpen_50"), assert_shape_matters(twin, &live, "eyeLookOutLeft");
    lk_image_free(&live);
    for (int mode = LK_SHADING_HYBRID + 1; full && mode < LK_SHADING_COUNT; mode++) {
        char title[64];
        (void)snprintf(title, sizeof title, "window: actor, %s", lk_shading_names[mode]);
        type(twin, "m");
        assert_agreement(twin, AGREEMENT, title);
    }
    escape_closes_it(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_probe_lights_it_as_it_does_offline),
        cmocka_unit_test(the_lamp_and_its_shadow_agree_with_the_tracer),
        cmocka_unit_test(the_window_shows_what_it_saves_under_the_list_of_keys),
        cmocka_unit_test(the_mouse_orbits_lights_pans_and_zooms),
        cmocka_unit_test(close_up_and_in_other_modes_it_agrees),
        cmocka_unit_test(stereo_agrees_with_the_tracers_two_eyes),
        cmocka_unit_test(escape_closes_it),
        cmocka_unit_test(an_option_saves_a_picture_and_a_missing_quad_buffer_is_said),
        cmocka_unit_test(what_cannot_be_done_is_refused_by_name),
        cmocka_unit_test(an_actor_follows_its_sliders_and_agrees_with_the_tracer),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
