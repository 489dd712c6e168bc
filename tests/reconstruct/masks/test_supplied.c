// Repainting, as a user does it.
#include "reconstruct/masks/mask.h"
#include "reconstruct/reconstruct.h"
#include "tests/support/pictures.h"
#include "tests/support/score.h"
#include "tests/support/subject.h"

#include <stdlib.h>
#include <string.h>

static test_session session;
static lk_scan scan;
static lk_error err;

static const lk_rect patch = {80, 80, 40, 30}; // on the forehead

static int shoot(void **state) {
    (void)state;
    lk_asset head = head_subject(1);
    const lk_virtual_options options = small_stage();
    session = shoot_session("session", &head, &options);
    lk_asset_free(&head);
    reconstruct_take("plain", &session.take);
    return 0;
}

static int free_session(void **state) {
    (void)state;
    session_free(&session);
    return 0;
}

static lk_status reconstruct(const lk_take *take, const char *name, const char *masks) {
    const test_path folder = scratch_path("%s", masks ? masks : "unused");
    lk_scan_settings settings = lk_reconstruct_defaults();
    settings.masks = masks ? folder.text : NULL;
    return lk_reconstruct(&scan, scratch_path("%s", name).text, take, &settings, &(lk_job){.threads = 1},
                          &err);
}

// The first camera's mask with the patch painted over.
static void repaint(const char *name, lk_class paint) {
    const lk_camera *camera = &session.truth.cameras[0];
    lk_mask mask;
    assert_ok(lk_mask_read(&mask, scratch_path("plain/views/cam0/mask.png").text, camera,
                           &(lk_job){.threads = 1}, &err),
              &err);
    for (int y = patch.y; y < patch.y + patch.height; y++)
        memset(mask.classes + y * mask.width + patch.x, (int)paint, (size_t)patch.width);
    assert_ok(lk_mask_write(scratch_path("%s", name).text, &mask, camera, &err), &err);
    lk_mask_free(&mask);
}

static bool same_file(const char *first, const char *second) {
    size_t sizes[2];
    char *a = read_bytes(scratch_path("%s", first).text, &sizes[0]),
         *b = read_bytes(scratch_path("%s", second).text, &sizes[1]);
    const bool same = sizes[0] == sizes[1] && !memcmp(a, b, sizes[0]);
    free(a), free(b);
    return same;
}

// How sharply the normals bend from pixel to pixel, well inside the patch moved `down` rows.
static double relief(const char *name, int down) {
    lk_image normals = read_image(scratch_path("%s/views/cam0/normal_specular.exr", name).text, NULL);
    double sum = 0;
    for (int y = patch.y + down + 6; y < patch.y + down + patch.height - 6; y++)
        for (int x = patch.x + 6; x < patch.x + patch.width - 6; x++) {
            const float *n = lk_image_row(&normals, 0, y) + x;
            sum += fabsf(n[-1] - 2 * n[0] + n[1]);
        }
    lk_image_free(&normals);
    return sum;
}

static void unchanged_masks_give_the_same_scan(void **state) {
    (void)state;
    assert_ok(reconstruct(&session.take, "again", "plain"), &err);
    assert_true(scan.views[0].mask_supplied && scan.views[1].mask_supplied);
    assert_true(same_file("again/mesh.ply", "plain/mesh.ply"));
}

// Only the first camera's is repainted, and the second's normals must not bring the pores back.
static void paint_stops_the_embossing_there_alone(void **state) {
    (void)state;
    repaint("my masks/CAM0.PNG", LK_CLASS_HAIR);
    assert_ok(reconstruct(&session.take, "hair", "my masks"), &err);
    assert_true(scan.views[0].mask_supplied && !scan.views[1].mask_supplied);
    assert_true(same_file("hair/views/cam0/mask.png", "my masks/CAM0.PNG"));
    assert_between(relief("hair", 0) / relief("plain", 0), 0.001, 0.3);
    assert_near(relief("hair", 100) / relief("plain", 100), 1, 0.02);
}

static void a_relief_is_smoothed_too(void **state) {
    (void)state;
    lk_take alone = session.take;
    alone.frame_count /= 2;
    while (alone.frames[alone.frame_count - 1].light >= LK_LIGHT_PROJECTOR) alone.frame_count--;
    repaint("relief masks/cam0.png", LK_CLASS_EYE);
    assert_ok(reconstruct(&alone, "relief", NULL), &err);
    assert_ok(reconstruct(&alone, "smoothed", "relief masks"), &err);
    assert_int_equal(scan.surface, LK_SURFACE_RELIEF);
    assert_between(relief("smoothed", 0) / relief("relief", 0), 0.001, 0.5);
}

static void a_repainted_scan_is_never_lost(void **state) {
    (void)state;
    assert_ok(reconstruct(&session.take, "first", NULL), &err);
    const double vertices = (double)scan.vertex_count;
    repaint("first/views/cam0/mask.png", LK_CLASS_BACKGROUND);
    assert_fails(reconstruct(&session.take, "first", "first"), LK_BAD_INPUT, &err,
                 "cam0/mask.png has changed", "--masks", "another folder");
    assert_ok(reconstruct(&session.take, "second", "first"), &err);
    assert_between((vertices - (double)scan.vertex_count) / (patch.width * patch.height), 0.9, 1.3);

    assert_fails(reconstruct(&session.take, "second", NULL), LK_BAD_INPUT, &err, "cam0/mask.png",
                 "would be lost");
    assert_ok(reconstruct(&session.take, "second", "second"), &err);
    assert_true(same_file("second/views/cam0/mask.png", "first/views/cam0/mask.png"));
}

static void a_folder_with_no_usable_mask_is_refused(void **state) {
    (void)state;
    assert_fails(reconstruct(&session.take, "none", "missing"), LK_BAD_INPUT, &err, "missing", "cam0.png");
    repaint("twins/Cam0.png", LK_CLASS_EYE);
    repaint("twins/CAM0.png", LK_CLASS_EYE);
    assert_fails(reconstruct(&session.take, "none", "twins"), LK_BAD_INPUT, &err, "letter case");
    write_text(scratch_path("damaged/cam1.png").text, "not a picture");
    assert_fails(reconstruct(&session.take, "none", "damaged"), LK_BAD_INPUT, &err, "cam1.png");
    assert_false(path_exists(scratch_path("none").text));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unchanged_masks_give_the_same_scan),
        cmocka_unit_test(paint_stops_the_embossing_there_alone),
        cmocka_unit_test(a_relief_is_smoothed_too),
        cmocka_unit_test(a_repainted_scan_is_never_lost),
        cmocka_unit_test(a_folder_with_no_usable_mask_is_refused),
    };
    return cmocka_run_group_tests(tests, shoot, free_session);
}
