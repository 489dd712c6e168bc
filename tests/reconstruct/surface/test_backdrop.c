#include "reconstruct/surface/backdrop.h"

#include "tests/support/support.h"

#include <stdlib.h>

enum { WIDTH = 803, HEIGHT = 601, MARGIN_PX = 8 };

static const lk_vec3 white = {0.8f, 0.8f, 0.7f}, cloth = {0.02f, 0.02f, 0.025f};
static const lk_vec3 navy = {0.004f, 0.01f, 0.04f}, brown = {0.08f, 0.05f, 0.03f};

static lk_error err;

static int past_outline_px(int x, int y, int middle_y) {
    return (int)hypot(x - WIDTH / 2.0, y - middle_y) - 250;
}

// Paints a disc whose lower half is navy, and checks which pixels keep their normal, away from its outline.
static void check_disc(int middle_y, lk_vec3 around, bool keeps_around) {
    lk_image albedo, normals, backdrop;
    assert_ok(lk_image_create(&albedo, WIDTH, HEIGHT, 3, &err), &err);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            lk_vec3 paint = y < middle_y ? white : navy;
            lk_image_set3(&albedo, lk_image_index(&albedo, x, y),
                          past_outline_px(x, y, middle_y) < 0 ? paint : around);
        }
    assert_ok(lk_image_create(&normals, WIDTH, HEIGHT, 3, &err), &err);
    for (size_t at = 0; at < lk_image_area(&normals); at++) lk_image_set3(&normals, at, (lk_vec3){0, 0, 1});
    assert_ok(lk_backdrop_find(&backdrop, &albedo, &(lk_job){0}, &err), &err);
    assert_ok(lk_backdrop_clear(&normals, &backdrop, &(lk_job){0}, &err), &err);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            int outside_px = past_outline_px(x, y, middle_y);
            if (abs(outside_px) > MARGIN_PX)
                assert_near(lk_image_row(&normals, 2, y)[x], outside_px < 0 || keeps_around, 0);
        }
    lk_image_free(&albedo);
    lk_image_free(&normals);
    lk_image_free(&backdrop);
}

static void cloth_goes_and_darker_paint_stays(void **state) {
    (void)state;
    check_disc(HEIGHT / 2, cloth, false);
}

static void a_dark_face_that_fills_the_picture_stays(void **state) {
    (void)state;
    check_disc(HEIGHT, brown, true); // the disc is then a white collar
}

static void a_bright_wall_is_no_backdrop(void **state) {
    (void)state;
    check_disc(HEIGHT / 2, lk_scale(white, 0.5f), true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cloth_goes_and_darker_paint_stays),
        cmocka_unit_test(a_dark_face_that_fills_the_picture_stays),
        cmocka_unit_test(a_bright_wall_is_no_backdrop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
