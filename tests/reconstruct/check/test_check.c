// Sound takes from several rigs pass, and each way of spoiling one is found and named.
#include "core/image/filter.h"
#include "reconstruct/check/check.h"
#include "tests/support/broken_take.h"
#include "tests/support/subject.h"

#include <stdlib.h>
#include <string.h>

static const lk_job job = {.threads = 1};
static test_path usual; // with complements and room light, so that it has every kind of broad frame
static test_path plain;

static int shoot_once(void **state) {
    (void)state;
    lk_virtual_options options = thumbnail_stage();
    plain = shoot_small_take("plain", head_subject(1), &options);
    options.complements = true, options.room_light = 0.05f, options.point_lights = 2;
    options.drift_mm = 2, options.fringes = LK_FRINGES_PHASE;
    usual = shoot_small_take("usual", head_subject(2), &options);
    return 0;
}

static lk_take open_take(test_path path) {
    lk_take take;
    lk_error err;
    assert_ok(lk_take_read(&take, path.text, NULL, &err), &err);
    return take;
}

static lk_verdict judge(const lk_take *take) {
    lk_verdict verdict = {0};
    lk_error err;
    assert_ok(lk_check_take(&verdict, take, &job, &err), &err);
    return verdict;
}

// These release the take.
static void assert_sound(lk_take take, int most_warnings) {
    lk_verdict verdict = judge(&take);
    if (verdict.faults || verdict.warnings > most_warnings) fail_msg("%s", verdict.findings[0].message);
    lk_verdict_free(&verdict);
    lk_take_free(&take);
}

// Some finding is of this kind and severity, and holds `words`. Gives what it measured.
static float assert_found(lk_take take, lk_finding_kind kind, bool fault, const char *words) {
    lk_verdict verdict = judge(&take);
    float measured = NAN;
    for (const lk_finding *f = verdict.findings; f < verdict.findings + verdict.finding_count; f++)
        if (isnan(measured) && f->kind == kind && f->fault == fault && strstr(f->message, words))
            measured = f->measured;
    if (isnan(measured) || (!fault && verdict.faults)) {
        for (int i = 0; i < verdict.finding_count; i++) print_error("%s\n", verdict.findings[i].message);
        fail_msg("expected a %s %s with \"%s\"", lk_finding_name(kind), fault ? "fault" : "warning alone",
                 words);
    }
    lk_verdict_free(&verdict);
    lk_take_free(&take);
    return measured;
}

static lk_frame *cross(const lk_take *take, lk_lighting light) {
    return frame_of(take, 0, light, LK_CROSS, 0);
}
static lk_frame *parallel(const lk_take *take, lk_lighting light) {
    return frame_of(take, 0, light, LK_PARALLEL, 0);
}
static lk_frame *fringe(const lk_take *take, int pattern) {
    return frame_of(take, 0, LK_LIGHT_FRINGE, LK_CROSS, pattern);
}

static lk_take with_frame_retouched(lk_lighting light, retouching *retouch, float amount) {
    const lk_take take = open_take(plain);
    lk_frame *frame = frame_of(&take, 0, light, LK_CROSS, 2);
    reshoot(frame, frame, retouch, amount);
    return take;
}

static lk_take with_camera_retouched(retouching *retouch, float amount) {
    const lk_take take = open_take(plain);
    for (lk_frame *frame = take.frames; frame->camera == 0; frame++) reshoot(frame, frame, retouch, amount);
    return take;
}

static void expose(const lk_image *picture, float gain) {
    for (size_t i = 0; i < 3 * lk_image_area(picture); i++) picture->pixels[i] *= gain;
}

static void defocus(const lk_image *picture, float sigma_px) {
    lk_error err;
    assert_ok(lk_image_blur(picture, sigma_px, &job, &err), &err);
}

static void move_right(const lk_image *picture, float px) {
    memmove(picture->pixels + (int)px, picture->pixels,
            (3 * lk_image_area(picture) - (size_t)px) * sizeof(float));
}

static void band(const lk_image *picture, float amplitude) {
    for (size_t i = 0; i < 3 * lk_image_area(picture); i++) {
        const size_t row = i / (size_t)picture->width % (size_t)picture->height;
        picture->pixels[i] *= 1 + amplitude * sinf(0.7f * (float)row);
    }
}

// Two irises, 12 mm across.
static void open_eyes(const lk_image *picture, float albedo_share) {
    for (int c = 0; c < 3; c++)
        for (int y = 0; y < picture->height; y++)
            for (int x = 0; x < picture->width; x++)
                if (hypotf(fabsf((float)x - 64) - 20, (float)y - 78) < 4)
                    lk_image_row(picture, c, y)[x] *= albedo_share;
}

static void sound_takes_pass(void **state) {
    (void)state;
    assert_sound(open_take(plain), 0);
    assert_sound(open_take(usual), 0);
    assert_sound(with_camera_retouched(open_eyes, 0.2f), 0);
}

static void unusual_rigs_pass(void **state) {
    (void)state;
    lk_virtual_options options = thumbnail_stage();
    options.half_spheres = true, options.light_count = 20, options.fringes = LK_FRINGES_NONE;
    options.cameras[0].filter = LK_FILTER_CROSS, options.cameras[1].filter = LK_FILTER_PARALLEL;
    options.mounts[0].roll_deg = 90, options.mounts[1].roll_deg = -150;
    assert_sound(open_take(shoot_small_take("fixed", head_subject(3), &options)), 0);

    options = thumbnail_stage();
    options.camera_count = 3, options.traced_polarizers = true, options.width = 96, options.height = 144;
    for (int c = 0; c < 3; c++) options.mounts[c] = (lk_virtual_mount){-70 + 40 * (float)c, 10, 0};
    assert_sound(open_take(shoot_small_take("wide", head_subject(4), &options)), 0);

    options = thumbnail_stage();
    options.field_mm = 60, options.scale = 0.2f, options.subsurface = options.single_scatter = 0;
    options.fringes = LK_FRINGES_GRAY_CODE, options.width = options.height = 96;
    assert_sound(open_take(shoot_small_take("cast", cast_subject(1), &options)), 2); // matte, to both cameras
}

static void real_captures_pass(void **state) {
    (void)state;
    const test_path cat = shared_path("data/olat-diligent-cat/takes/main");
    const test_path bag = shared_path("data/stereo-graycode-bag/takes/main");
    assert_sound(open_take(cat), 0);
    assert_found(open_take(bag), LK_FINDING_CLIPPING, false, "white.png");

    lk_take take = open_take(bag);
    for (int f = 0; f < take.frame_count; f++) take.frames[f].camera ^= 1;
    assert_found(take, LK_FINDING_CAMERAS, true, "better the other way round");

    take = open_take(cat);
    swap_files(&take.frames[47], &take.frames[95]);
    assert_found(take, LK_FINDING_LIGHTING, true, "degrees away from light 47");
}

static void missing_and_unreadable_frames_are_found(void **state) {
    (void)state;
    lk_take take = open_take(plain);
    free(take.frames[--take.frame_count].path);
    assert_found(take, LK_FINDING_MISSING, true, "camera \"cam1\" lacks fringe pattern 4");

    take = with_frame_retouched(LK_LIGHT_X, NULL, 0);
    write_text(cross(&take, LK_LIGHT_X)->path, "not a photograph");
    assert_found(take, LK_FINDING_UNREADABLE, true, "reshot/");
}

static void repeated_frames_are_found(void **state) {
    (void)state;
    lk_take take = open_take(plain);
    reshoot(cross(&take, LK_LIGHT_Y), cross(&take, LK_LIGHT_X), NULL, 0);
    assert_found(take, LK_FINDING_REPEATED, true, "cam0/002.dng");

    take = open_take(plain);
    reshoot(fringe(&take, 2), fringe(&take, 2), NULL, 0);
    reshoot(fringe(&take, 3), fringe(&take, 2), NULL, 0);
    assert_found(take, LK_FINDING_REPEATED, true, "reshot/");

    take = open_take(plain);
    lk_frame *copy = frame_of(&take, 1, LK_LIGHT_FRINGE, LK_CROSS, 1);
    free(copy->path);
    copy->path = strdup(fringe(&take, 1)->path);
    assert_found(take, LK_FINDING_REPEATED, true, "from camera \"cam0\"");
}

// In both polarisations, as when the stage itself runs its lightings in another order.
static lk_take with_lightings_swapped(test_path path, lk_lighting a, lk_lighting b) {
    const lk_take take = open_take(path);
    swap_files(cross(&take, a), cross(&take, b));
    swap_files(parallel(&take, a), parallel(&take, b));
    return take;
}

static void frames_out_of_order_are_found(void **state) {
    (void)state;
    assert_found(with_lightings_swapped(plain, LK_LIGHT_X, LK_LIGHT_Y), LK_FINDING_LIGHTING, true,
                 "labelled \"x\", but is lit like \"y\"");
    assert_found(with_lightings_swapped(plain, LK_LIGHT_Y, LK_LIGHT_Z), LK_FINDING_LIGHTING, true,
                 "labelled \"z\", but is lit like \"y\"");
    assert_found(with_lightings_swapped(plain, LK_LIGHT_FULL, LK_LIGHT_Z), LK_FINDING_LIGHTING, true,
                 "cannot be the \"z\" frame");
    assert_found(with_lightings_swapped(usual, LK_LIGHT_X, LK_LIGHT_MINUS_X), LK_FINDING_LIGHTING, true,
                 "is lit like \"-x\"");
    assert_found(with_lightings_swapped(usual, LK_LIGHT_MINUS_Y, LK_LIGHT_MINUS_X), LK_FINDING_LIGHTING, true,
                 "should add up");

    lk_take take = open_take(plain);
    swap_files(fringe(&take, 1), fringe(&take, 2));
    assert_found(take, LK_FINDING_LIGHTING, true, "out of step");

    take = open_take(usual);
    swap_files(frame_of(&take, 0, LK_LIGHT_DARK, LK_CROSS, 0), cross(&take, LK_LIGHT_X));
    assert_found(take, LK_FINDING_LIGHTING, true, "cannot be a \"dark\" frame");
}

static void wrongly_lit_frames_are_found(void **state) {
    (void)state;
    assert_found(with_frame_retouched(LK_LIGHT_Y, expose, 0), LK_FINDING_LIGHTING, true,
                 "\"y\" frame is unlit");
    assert_found(with_frame_retouched(LK_LIGHT_X, expose, 0.7f), LK_FINDING_LIGHTING, true,
                 "not lit or exposed like");
    assert_found(with_frame_retouched(LK_LIGHT_FRINGE, expose, 0), LK_FINDING_LIGHTING, true,
                 "claim one pattern");
}

static void swapped_cameras_are_found(void **state) {
    (void)state;
    lk_take take = open_take(plain);
    for (int f = 0; f < take.frame_count; f++) take.frames[f].camera ^= 1;
    assert_found(take, LK_FINDING_CAMERAS, true, "\"cam1\"");
}

static void swapped_polarisations_are_found(void **state) {
    (void)state;
    lk_take take = open_take(plain);
    for (lk_lighting light = LK_LIGHT_FULL; light <= LK_LIGHT_Z; light++)
        swap_files(cross(&take, light), parallel(&take, light));
    assert_found(take, LK_FINDING_POLARIZATION, true, "cross and parallel swapped");

    take = open_take(plain);
    swap_files(cross(&take, LK_LIGHT_X), parallel(&take, LK_LIGHT_X));
    assert_found(take, LK_FINDING_POLARIZATION, true, "cam0/002.dng: is labelled parallel");

    take = open_take(plain);
    for (lk_lighting light = LK_LIGHT_FULL; light <= LK_LIGHT_Z; light++)
        reshoot(parallel(&take, light), cross(&take, light), NULL, 0);
    assert_found(take, LK_FINDING_POLARIZATION, true, "did not turn");
}

static void bad_exposure_is_a_warning_and_then_a_fault(void **state) {
    (void)state;
    assert_found(with_camera_retouched(expose, 3), LK_FINDING_CLIPPING, false, "clipped");
    assert_found(with_camera_retouched(expose, 8), LK_FINDING_CLIPPING, true, "too many frames");
    const float stops =
        assert_found(with_camera_retouched(expose, 1 / 32.f), LK_FINDING_UNDEREXPOSURE, false, "\"cam0\"");
    assert_near(
        assert_found(with_camera_retouched(expose, 1 / 256.f), LK_FINDING_UNDEREXPOSURE, true, "\"cam0\""),
        stops + 3, 0.3);
}

static void soft_focus_is_measured(void **state) {
    (void)state;
    assert_near(assert_found(with_camera_retouched(defocus, 3), LK_FINDING_FOCUS, false, "\"cam0\""), 3, 0.6);
    assert_near(assert_found(with_camera_retouched(defocus, 5), LK_FINDING_FOCUS, true, "\"cam0\""), 5, 1);
    assert_found(with_frame_retouched(LK_LIGHT_Z, defocus, 5), LK_FINDING_FOCUS, true, "reshot/");
}

static void banding_is_measured(void **state) {
    (void)state;
    assert_near(
        assert_found(with_frame_retouched(LK_LIGHT_X, band, 0.05f), LK_FINDING_BANDING, true, "21 bands"), 5,
        0.6);
    assert_found(with_frame_retouched(LK_LIGHT_X, band, 0.015f), LK_FINDING_BANDING, false, "reshot/");
}

static void a_blink_in_any_gradient_is_found(void **state) {
    (void)state;
    for (int blinking = 0; blinking < 8; blinking++) {
        const lk_take take = open_take(plain);
        for (int f = 0; take.frames[f].camera == 0; f++)
            if (f != blinking) reshoot(&take.frames[f], &take.frames[f], open_eyes, 0.2f);
        assert_found(take, LK_FINDING_BLINK, true, take.frames[blinking].path);
    }
}

static void motion_is_measured(void **state) {
    (void)state;
    assert_near(
        assert_found(with_frame_retouched(LK_LIGHT_Y, move_right, 3), LK_FINDING_MOTION, false, "reshot/"),
        300. / 192, 0.2);
    assert_near(
        assert_found(with_frame_retouched(LK_LIGHT_Y, move_right, 8), LK_FINDING_MOTION, true, "reshot/"),
        800. / 192, 0.2);
    assert_near(assert_found(with_frame_retouched(LK_LIGHT_FRINGE, move_right, 8), LK_FINDING_MOTION, true,
                             "reshot/"),
                800. / 192, 1);
}

static void the_verdict_is_the_same_on_any_number_of_threads(void **state) {
    (void)state;
    lk_take take = with_lightings_swapped(plain, LK_LIGHT_X, LK_LIGHT_Y);
    lk_verdict one = judge(&take), three = {0};
    lk_error err;
    assert_ok(lk_check_take(&three, &take, &(lk_job){.threads = 3}, &err), &err);
    json_t *first = lk_verdict_to_json(&one), *second = lk_verdict_to_json(&three);
    assert_true(json_equal(first, second));
    assert_fails(lk_verdict_refuse(&one, &err), LK_BAD_INPUT, &err, "is lit like", "Correct take.json");
    json_decref(first), json_decref(second);
    lk_verdict_free(&one), lk_verdict_free(&three);
    lk_take_free(&take);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_takes_pass),
        cmocka_unit_test(unusual_rigs_pass),
        cmocka_unit_test(real_captures_pass),
        cmocka_unit_test(missing_and_unreadable_frames_are_found),
        cmocka_unit_test(repeated_frames_are_found),
        cmocka_unit_test(frames_out_of_order_are_found),
        cmocka_unit_test(wrongly_lit_frames_are_found),
        cmocka_unit_test(swapped_cameras_are_found),
        cmocka_unit_test(swapped_polarisations_are_found),
        cmocka_unit_test(bad_exposure_is_a_warning_and_then_a_fault),
        cmocka_unit_test(soft_focus_is_measured),
        cmocka_unit_test(banding_is_measured),
        cmocka_unit_test(a_blink_in_any_gradient_is_found),
        cmocka_unit_test(motion_is_measured),
        cmocka_unit_test(the_verdict_is_the_same_on_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, shoot_once, NULL);
}
