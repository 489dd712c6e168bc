// Classifies a drawn face, whose tone and orientation cost nothing to vary.
#include "reconstruct/masks/classify.h"
#include "tests/support/support.h"

enum { SIDE = 400 };

#define CELL_MM 0.7f

// Ovals, painted in order. A tint multiplies the skin's colour.
static const struct {
    lk_vec2 centre_mm, radii_mm;
    lk_vec3 colour;
    bool tint;
    float unmatched;  // above 1 where there is no depth
    lk_vec2 probe_mm; // from the centre
    lk_class expected;
} ovals[] = {
    {{0, -95}, {80, 30}, {0.8f, 0.8f, 0.8f}, false, 0, {0, -15}, LK_CLASS_CLOTH},
    {{0, 70}, {78, 50}, {0.02f, 0.014f, 0.01f}, false, 0.4f, {0, 35}, LK_CLASS_HAIR},
    {{0, 0}, {75, 90}, {1, 1, 1}, true, 0, {0, 0}, LK_CLASS_SKIN},
    {{0, -72}, {25, 9}, {0.65f, 0.72f, 0.75f}, true, 0.02f, {0, 0}, LK_CLASS_SKIN}, // stubble
    {{-32, 52}, {22, 4}, {0.3f, 0.3f, 0.3f}, true, 0.15f, {0, 0}, LK_CLASS_HAIR},   // a brow
    {{32, 52}, {22, 4}, {0.3f, 0.3f, 0.3f}, true, 0, {0, 0}, LK_CLASS_SKIN},        // a drawn one
    {{-32, 52}, {11, 2}, {0, 0, 0}, false, 0.3f, {0, 0}, LK_CLASS_HAIR},            // black at its heart
    {{-32, 32}, {14, 4.5f}, {0.6f, 0.55f, 0.5f}, false, 0, {9, 0}, LK_CLASS_EYE},
    {{-32, 32}, {5.5f, 4.5f}, {0.03f, 0.02f, 0.01f}, false, 0, {0, 0}, LK_CLASS_EYE},
    {{32, 29}, {15, 1}, {0.2f, 0.2f, 0.2f}, true, 0.2f, {0, 0}, LK_CLASS_SKIN},     // a closed lid
    {{10, -8}, {6, 3.5f}, {0, 0, 0}, false, 2, {0, 0}, LK_CLASS_SKIN},              // a nostril
    {{45, -5}, {3, 3}, {0.3f, 0.2f, 0.2f}, true, 0.1f, {0, 0}, LK_CLASS_SKIN},      // a mole
    {{-45, -5}, {1.3f, 1.3f}, {0.8f, 0.8f, 0.8f}, false, 0, {0, 0}, LK_CLASS_SKIN}, // a makeup dot
    {{0, -38}, {27, 14}, {0.9f, 0.6f, 0.65f}, true, 0, {0, -10}, LK_CLASS_SKIN},    // lips
    {{0, -38}, {16, 6}, {0, 0, 0}, false, 2, {0, 0}, LK_CLASS_MOUTH},               // with no teeth showing
};

enum { OVALS = sizeof ovals / sizeof *ovals };

static lk_vec2 turned(lk_vec2 p, float angle_rad) {
    return (lk_vec2){p.x * cosf(angle_rad) - p.y * sinf(angle_rad),
                     p.x * sinf(angle_rad) + p.y * cosf(angle_rad)};
}

static void draw_cell(const lk_image *cells, size_t at, lk_vec2 p_mm, lk_vec3 skin) {
    for (int i = 0; i < OVALS; i++) {
        if (hypotf((p_mm.x - ovals[i].centre_mm.x) / ovals[i].radii_mm.x,
                   (p_mm.y - ovals[i].centre_mm.y) / ovals[i].radii_mm.y) > 1)
            continue;
        const lk_vec3 c = ovals[i].colour;
        lk_image_set3(cells, at, ovals[i].tint ? (lk_vec3){c.x * skin.x, c.y * skin.y, c.z * skin.z} : c);
        lk_image_plane(cells, LK_EVIDENCE_SEEN)[at] = 1;
        lk_image_plane(cells, LK_EVIDENCE_DEPTH_MM)[at] = ovals[i].unmatched > 1 ? 0 : 1000;
        lk_image_plane(cells, LK_EVIDENCE_UNMATCHED)[at] = ovals[i].unmatched > 1 ? 0 : ovals[i].unmatched;
    }
}

static void assert_classified(lk_vec3 skin, float angle_rad, bool is_face) {
    lk_evidence evidence = {.bin = 1, .cell_mm = CELL_MM};
    lk_mask mask;
    lk_error err;
    assert_ok(lk_image_create(&evidence.cells, SIDE, SIDE, LK_EVIDENCE_CHANNELS, &err), &err);
    assert_ok(lk_mask_create(&mask, &(lk_camera){.width = SIDE, .height = SIDE}, 1, &err), &err);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            draw_cell(
                &evidence.cells, lk_image_index(&evidence.cells, x, y),
                turned((lk_vec2){CELL_MM * ((float)x - SIDE / 2.0f), CELL_MM * ((float)y - SIDE / 2.0f)},
                       angle_rad),
                skin);
    assert_ok(lk_mask_classify(&mask, &evidence, &(lk_job){.threads = 1}, &err), &err);
    for (int i = 0; i < OVALS; i++) {
        const lk_vec2 at = turned(
            (lk_vec2){ovals[i].centre_mm.x + ovals[i].probe_mm.x, ovals[i].centre_mm.y + ovals[i].probe_mm.y},
            -angle_rad);
        const lk_class found =
            lk_mask_at(&mask, SIDE / 2 + (int)lrintf(at.x / CELL_MM), SIDE / 2 + (int)lrintf(at.y / CELL_MM));
        if (found != (is_face ? ovals[i].expected : LK_CLASS_SKIN))
            fail_msg("oval %d is class %d, with a red of %g and turned by %g", i, found, skin.x, angle_rad);
    }
    assert_int_equal(lk_mask_at(&mask, 0, 0), LK_CLASS_BACKGROUND);
    lk_image_free(&evidence.cells);
    lk_mask_free(&mask);
}

static void every_tone_is_classified_alike_any_way_up(void **state) {
    (void)state;
    const lk_vec3 tones[] = {{0.62f, 0.44f, 0.36f}, {0.35f, 0.2f, 0.12f}, {0.09f, 0.04f, 0.022f}};
    for (int tone = 0; tone < 3; tone++)
        for (int turn = 0; turn < 4; turn++)
            assert_classified(tones[tone], (float[]){0, 0.6f, LK_PI / 2, LK_PI}[turn], true);
}

static void plaster_and_blue_glaze_are_all_skin(void **state) {
    (void)state;
    assert_classified((lk_vec3){0.8f, 0.78f, 0.72f}, 0, false);
    assert_classified((lk_vec3){0.1f, 0.2f, 0.5f}, 0, false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tone_is_classified_alike_any_way_up),
        cmocka_unit_test(plaster_and_blue_glaze_are_all_skin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
