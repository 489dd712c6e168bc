// likeness export, and its page in headless Chromium.
#include "tests/support/browser.h"
#include "tests/support/live.h"
#include "tests/support/mummer.h"
#include "tests/support/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define AGREEMENT 2.0 // codes of 255, on average
#define DRAWN "document.getElementById('picture').getAttribute('aria-busy') === 'false'"

static test_browser browser;
static test_path page;
static char address[PATH_MAX + 8];

static int start(void **state) {
    (void)live_twin_open(state);
    const live_twin *twin = *state;
    page = scratch_path("out/head.html");
    (void)snprintf(address, sizeof address, "file://%s", page.text);
    printf("%s", expect_likeness(0, "export", twin->scan.text, "-o", page.text, "--probe", twin->probe.text,
                                 "--threads", "1")
                     .output);
    browser_open_webgl(&browser, twin->width, twin->height);
    browser_go(&browser, address);
    browser_await(&browser, DRAWN);
    return 0;
}

static int stop(void **state) {
    browser_close(&browser);
    return live_twin_close(state);
}

static void call(const char *method, json_t *parameters) {
    json_t *result = browser_call(&browser, method, parameters);
    assert_non_null(result);
    json_decref(result);
}

// All in one turn, since each key would otherwise cost a frame. `press` is the real thing.
static void type(live_twin *twin, const char *keys) {
    char script[256];
    (void)snprintf(script, sizeof script,
                   "[...'%s'].every(key => dispatchEvent(new KeyboardEvent('keydown', {key})))", keys);
    assert_true(browser_holds(&browser, script));
    live_twin_type(twin, keys);
}

static void press(live_twin *twin, const char *key) {
    browser_press(&browser, key);
    assert_true(lk_controls_press(&twin->controls, key));
}

// Through the page's own button, with the download caught.
static lk_image save_picture(void) {
    const test_path path = scratch_path("saved.png");
    json_t *result = browser_call(&browser, "Runtime.evaluate",
                                  json_pack("{ss sb}", "expression",
                                            "new Promise(give => { HTMLAnchorElement.prototype.click = "
                                            "function() { give(this.href.split(',')[1]); };"
                                            "document.getElementById('save').click(); })",
                                            "awaitPromise", true));
    write_base64(path.text, json_text_at(result, "result.value"));
    json_decref(result);
    return read_screen_codes(path.text);
}

static void assert_agreement(live_twin *twin, double most, const char *title) {
    lk_image live = save_picture();
    assert_between(live_twin_error(twin, &live, true, title), 0, most);
    lk_image_free(&live);
    assert_string_equal(browser.complaint, "");
}

static void a_probe_lights_it_as_it_does_offline(void **state) {
    type(*state, "dddd");
    assert_agreement(*state, 3.5, "page: probe, turned");
    browser_screenshot(&browser, "export");
}

static void the_lamp_and_its_shadow_agree_with_the_tracer(void **state) {
    live_twin *twin = *state;
    type(twin, "rP");
    assert_agreement(twin, AGREEMENT, "page: lamp");
    type(twin, "aaaas");
    press(twin, "+");
    lk_image live = save_picture();
    const double error = live_twin_error(twin, &live, true, "page: lamp from the side");
    assert_between(error, 0, AGREEMENT);
    assert_true(live_twin_error(twin, &live, false, "  against a picture with no shadow") > 1.5 * error);
    lk_image_free(&live);
    type(twin, getenv("LIKENESS_TEST_SCAN") ? "rP++++++++++jjjjjjjjjjjjjj" : "rP++");
    assert_agreement(twin, AGREEMENT, "page: close up, hybrid");
    type(twin, "mm");
    assert_agreement(twin, 1.5 * AGREEMENT, "page: close up, clay");
}

static void drag(live_twin *twin, const char *button, lk_drag kind, lk_vec2 moved) {
    const char *const types[] = {"mousePressed", "mouseMoved", "mouseReleased"};
    for (int i = 0; i < 3; i++)
        call("Input.dispatchMouseEvent",
             json_pack("{ss sf sf ss si}", "type", types[i], "x", 150 + (i ? moved.x : 0), "y",
                       100 + (i ? moved.y : 0), "button", button, "clickCount", i != 1));
    lk_controls_drag(&twin->controls, kind, moved, (lk_vec2){(float)twin->width, (float)twin->height});
}

static void the_mouse_orbits_lights_pans_and_zooms(void **state) {
    live_twin *twin = *state;
    type(twin, "rP");
    drag(twin, "left", LK_DRAG_ORBIT, (lk_vec2){-20, 10});
    drag(twin, "right", LK_DRAG_LIGHT, (lk_vec2){50, 10});
    drag(twin, "middle", LK_DRAG_PAN, (lk_vec2){-10, -15});
    call("Input.dispatchMouseEvent",
         json_pack("{ss si si si si}", "type", "mouseWheel", "x", 170, "y", 90, "deltaX", 0, "deltaY", -100));
    lk_controls_zoom(&twin->controls, 0.25f, (lk_vec2){170, 90},
                     (lk_vec2){(float)twin->width, (float)twin->height});
    browser_await(&browser, "Number(document.getElementById('zoom').value) > 0");
    assert_agreement(twin, AGREEMENT, "page: after the mouse");
}

static void touch(const char *type, int count, int first_x, int second_x) {
    json_t *points = json_array();
    for (int i = 0; i < count; i++)
        (void)json_array_append_new(points,
                                    json_pack("{si si si}", "id", i, "x", i ? second_x : first_x, "y", 100));
    call("Input.dispatchTouchEvent", json_pack("{ss so}", "type", type, "touchPoints", points));
}

static void fingers_move_the_light_and_pinch(void **state) {
    type(*state, "rPmmm");
    browser_click(&browser, "#light");
    touch("touchStart", 1, 100, 0), touch("touchMove", 1, 200, 0), touch("touchEnd", 0, 0, 0);
    browser_await(&browser, "Number(document.getElementById('light-across').value) > -20");
    touch("touchStart", 2, 60, 120), touch("touchMove", 2, 60, 180), touch("touchEnd", 0, 0, 0);
    browser_await(&browser, "Math.abs(document.getElementById('zoom').value - 1) < 0.01");
    assert_true(browser_holds(&browser, "document.getElementById('yaw').value === '0'"));
}

static void stereo_agrees_after_a_resize(void **state) {
    live_twin *twin = *state;
    type(twin, "rPv]]]]],,,e");
    call("Emulation.setDeviceMetricsOverride",
         json_pack("{si si si sb}", "width", twin->width / 2 + 20, "height", twin->height / 2,
                   "deviceScaleFactor", 2, "mobile", false));
    browser_await(
        &browser,
        "(c => c.width === 2 * innerWidth && devicePixelRatio === 2)(document.getElementById('picture'))");
    assert_agreement(twin, AGREEMENT, "page: side by side");
    press(twin, "v");
    assert_agreement(twin, AGREEMENT, "page: anaglyph");
}

static void its_name_stays_text_and_it_asks_for_nothing(void **state) {
    const live_twin *twin = *state;
    char script[LK_NAME_BYTES + 128];
    (void)snprintf(script, sizeof script,
                   "document.title === '%s' && !document.getElementById('name').children.length",
                   twin->show.name);
    assert_true(browser_holds(&browser, script));
    assert_true(browser_holds(&browser, "!performance.getEntriesByType('resource').length"));
}

static void without_webgl_it_says_so(void **state) {
    (void)state;
    call("Page.enable", NULL);
    json_t *added =
        browser_call(&browser, "Page.addScriptToEvaluateOnNewDocument",
                     json_pack("{ss}", "source", "HTMLCanvasElement.prototype.getContext = () => null"));
    browser_reload(&browser);
    browser_await(&browser, "document.body.innerText.includes('needs WebGL 2')");
    call("Page.removeScriptToEvaluateOnNewDocument", added);
}

static void it_keeps_to_a_size_and_replaces_only_its_own_page(void **state) {
    const live_twin *twin = *state;
    char megabytes[16];
    size_t whole, size;
    free(read_bytes(page.text, &whole));
    (void)snprintf(megabytes, sizeof megabytes, "%f", 0.9e-6 * (double)whole);
    (void)expect_likeness(0, "export", twin->scan.text, "-o", page.text, "--probe", twin->probe.text,
                          "--megabytes", megabytes, "--threads", "1");
    char *text = read_bytes(page.text, &size);
    assert_between((double)size, 0.6 * (double)whole, 0.9 * (double)whole);
    assert_contains(
        expect_likeness(1, "export", twin->scan.text, "-o", page.text, "--megabytes", "0.1", "--threads", "1")
            .errors,
        "too little");
    free(read_bytes(page.text, &whole));
    assert_int_equal(whole, size);
    assert_int_equal(count_entries(scratch_path("out").text), 1);
    text[size - 1] = '!';
    write_bytes(page.text, text, size);
    assert_contains(expect_likeness(1, "export", twin->scan.text, "-o", page.text).errors,
                    "has been changed");
    write_text(page.text, "<p>The user's own</p>");
    assert_contains(expect_likeness(1, "export", twin->scan.text, "-o", page.text).errors,
                    "is there already");
    free(text);
}

static void what_cannot_be_done_is_refused_by_name(void **state) {
    const char *scan = ((live_twin *)*state)->scan.text;
    const test_path out = scratch_path("refused/a.html");
    assert_contains(expect_likeness(1, "export", scan, "-o", scratch_path("refused/a.fbx").text).errors,
                    "does not export");
    assert_contains(expect_likeness(1, "export", scratch_path("a.ply").text, "-o", out.text).errors,
                    "is a mesh");
    assert_contains(
        expect_likeness(1, "export", scan, "-o", out.text, "--probe", scratch_path("no.hdr").text).errors,
        "no.hdr");
    assert_contains(expect_likeness(1, "export", scan, "-o", out.text, "--weight", "smile=1").errors,
                    "only an actor");
    assert_contains(expect_likeness(2, "export", scan).errors, "head.html");
    assert_int_equal(count_entries(scratch_path("refused").text), 0);
}

static void a_model_needs_no_flags_and_takes_none_of_a_pages(void **state) {
    const char *scan = ((live_twin *)*state)->scan.text;
    const test_path model = scratch_path("model/a.GLB");
    assert_contains(expect_likeness(0, "export", scan, "-o", model.text, "--threads", "1").output, "a_GLB");
    assert_contains(expect_likeness(0, "export", scan, "-o", scratch_path("model/a.stl").text, "--units",
                                    "cm", "--triangles", "all", "--json")
                        .output,
                    "\"cm\"");
    assert_contains(expect_likeness(2, "export", scan, "-o", model.text, "--exposure", "1").errors,
                    "not a page");
    assert_contains(expect_likeness(2, "export", scan, "-o", page.text, "--levels", "2").errors, "is a page");
    assert_contains(expect_likeness(2, "export", scan, "-o", model.text, "--map-size", "100").errors,
                    "power of two");
}

static void slide(const char *selector, const char *value) {
    char script[256];
    (void)snprintf(script, sizeof script,
                   "(s => (s.value = %s, s.dispatchEvent(new Event('input'))))(document.querySelector('%s'))",
                   value, selector);
    assert_true(browser_holds(&browser, script));
}

static void an_actor_follows_its_sliders_and_agrees_with_the_tracer(void **state) {
    live_twin *twin = *state;
    live_twin_act(twin);
    page = scratch_path("actor.html");
    printf("%s", expect_likeness(0, "export", twin->scan.text, "-o", page.text, "--probe", twin->probe.text,
                                 "--animation", twin->animation.text, "--weight", LIVE_TWIN_WEIGHT,
                                 "--threads", "1")
                     .output);
    call("Emulation.setDeviceMetricsOverride",
         json_pack("{si si si sb}", "width", twin->width, "height", twin->height, "deviceScaleFactor", 1,
                   "mobile", false));
    (void)snprintf(address, sizeof address, "file://%s", page.text);
    browser_go(&browser, address);
    browser_await(&browser, DRAWN);
    slide("#time", "1.5"), slide("[name=smile]", "0.9");
    lk_sliders_seek(&twin->sliders, 1.5), lk_slider_set(&twin->sliders, 0, 0.9f);
    if (getenv("LIKENESS_TEST_FULL")) assert_agreement(twin, 4, "page: actor, probe");
    type(twin, "P>");
    assert_agreement(twin, AGREEMENT, "page: actor, lamp");
    if (!getenv("LIKENESS_TEST_FULL")) return;
    type(twin, "v");
    assert_agreement(twin, AGREEMENT, "page: actor, side by side");
}

static void an_animation_plays_and_pauses_and_names_stay_text(void **state) {
    its_name_stays_text_and_it_asks_for_nothing(state);
    if (!getenv("LIKENESS_TEST_ACTOR"))
        assert_true(browser_holds(
            &browser,
            "[...document.querySelectorAll('#groups label')].some(l => l.textContent === `" MUMMER_ODD_NAME
            "`)"));
    browser_await(&browser, "Math.abs(document.getElementById('time').value - 1.5 - 1 / 24) < 1e-3");
    assert_true(browser_holds(&browser, "(document.getElementById('play').click(), true)"));
    browser_await(&browser, "Math.abs(document.getElementById('time').value - 1.5 - 1 / 24) > 1e-3");
    type(*state, " ");
    browser_await(&browser, DRAWN " && document.getElementById('play').textContent === 'Play'");
    assert_string_equal(browser.complaint, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_probe_lights_it_as_it_does_offline),
        cmocka_unit_test(the_lamp_and_its_shadow_agree_with_the_tracer),
        cmocka_unit_test(the_mouse_orbits_lights_pans_and_zooms),
        cmocka_unit_test(fingers_move_the_light_and_pinch),
        cmocka_unit_test(stereo_agrees_after_a_resize),
        cmocka_unit_test(its_name_stays_text_and_it_asks_for_nothing),
        cmocka_unit_test(without_webgl_it_says_so),
        cmocka_unit_test(it_keeps_to_a_size_and_replaces_only_its_own_page),
        cmocka_unit_test(what_cannot_be_done_is_refused_by_name),
        cmocka_unit_test(a_model_needs_no_flags_and_takes_none_of_a_pages),
        // From here on the twin is an actor.
        cmocka_unit_test(an_actor_follows_its_sliders_and_agrees_with_the_tracer),
        cmocka_unit_test(an_animation_plays_and_pauses_and_names_stay_text),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
