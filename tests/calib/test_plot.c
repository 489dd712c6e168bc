#include "calib/plot.h"
#include "core/image/write.h"
#include "tests/support/support.h"

static const lk_vec3 white = {1, 1, 1};

// How many pixels' worth of white a black picture holds, and its centroid. Clears the picture.
static lk_vec3 take_ink(const lk_image *picture) {
    lk_vec3 sum = {0};
    for (int y = 0; y < picture->height; y++)
        for (int x = 0; x < picture->width; x++)
            sum = lk_add_scaled(sum, (lk_vec3){x, y, 1}, lk_image_row(picture, 0, y)[x]);
    lk_image_paint(picture, (lk_rect){0, 0, picture->width, picture->height}, (lk_vec3){0});
    return (lk_vec3){sum.x / sum.z, sum.y / sum.z, sum.z};
}

static void shapes_cover_their_area_in_their_place(void **state) {
    (void)state;
    lk_image picture;
    lk_error err;
    assert_ok(lk_image_create(&picture, 120, 120, 3, &err), &err);
    const lk_panel panel =
        lk_plot_panel(&picture, (lk_rect){10, 10, 100, 100}, (lk_vec2){0, 1}, (lk_vec2){1, 0});
    lk_plot_dot(&panel, (lk_vec2){0.253f, 0.75f}, 8, white);
    const lk_vec3 dot = take_ink(&picture);
    assert_near(dot.x, 34.8, 0.02);
    assert_near(dot.y, 34.5, 0.02);
    assert_near(dot.z, LK_PI * 64, 1);
    lk_plot_circle(&panel, (lk_vec2){0.5f, 0.5f}, 0.3f, 2, white);
    assert_near(take_ink(&picture).z, 2 * LK_PI * 30 * 2, 2);
    lk_plot_rectangle(&panel, (lk_vec2){0.105f, 0.1f}, (lk_vec2){0.2f, 0.303f}, 0, white);
    assert_near(take_ink(&picture).z, 9.5 * 20.3, 0.01);
    lk_plot_line(&panel, (lk_vec2){-5, 0.5f}, (lk_vec2){5, 0.5f}, 3, white);
    lk_plot_line(&panel, (lk_vec2){NAN, 0}, (lk_vec2){1, INFINITY}, 3, white);
    assert_near(take_ink(&picture).z, 300, 0.1); // cut at the panel's edge
    lk_plot_text(&panel, (lk_vec2){0.5f, 0.5f}, LK_PLOT_CENTRE, 2, white, "%s", "HOH");
    const lk_vec3 text = take_ink(&picture);
    assert_near(text.x, 59.5, 3);
    assert_near(text.y, 59.5, 2);
    lk_plot_text(&panel, (lk_vec2){-0.1f, 1.1f}, LK_PLOT_CENTRE, 2, white, "caf\xc3\xa9\n, past the corner");
    assert_int_equal(lk_text_width("caf\xc3\xa9", 2), lk_text_width("caf?", 2));
    lk_image_free(&picture);
}

static void a_backdrop_lands_on_its_own_coordinates(void **state) {
    (void)state;
    lk_image image, picture;
    lk_error err;
    assert_ok(lk_image_create(&image, 600, 300, 3, &err), &err);
    lk_image_paint(&image, (lk_rect){400, 100, 60, 60}, white);

    assert_ok(lk_image_create(&picture, 200, 200, 3, &err), &err);
    const lk_rect room = {0, 0, 200, 200};
    const lk_panel panels[2] = {lk_plot_frame(&picture, room, 600, 300),
                                lk_plot_panel(&picture, room, (lk_vec2){380, 90}, (lk_vec2){480, 190})};
    for (const lk_panel *panel = panels; panel < panels + 2; panel++) {
        lk_plot_image(panel, &image, 1, 1);
        const lk_vec3 ink = take_ink(&picture);
        assert_near(ink.x, 429.5f * panel->scale.x + panel->offset.x, 0.1);
        assert_near(ink.y, 129.5f * panel->scale.y + panel->offset.y, 0.1);
        assert_near(ink.z / lk_square(60 * panel->scale.x), 1, 0.02);
    }
    lk_image_free(&image);
    lk_image_free(&picture);
}

static void only_an_earlier_plot_is_replaced(void **state) {
    (void)state;
    const test_path path = scratch_path("picture.png");
    lk_image picture;
    lk_error err;
    assert_ok(lk_plot_create(&picture, 40, 30, &err), &err);
    lk_image_paint(&picture, (lk_rect){0, 0, 9, 9}, white);
    assert_ok(lk_plot_write(path.text, &picture, &err), &err);
    assert_ok(lk_plot_write(path.text, &picture, &err), &err);
    lk_image_paint(&picture, (lk_rect){0, 0, 9, 9}, white);
    assert_ok(lk_image_write_png(path.text, &picture, &err), &err);
    assert_fails(lk_plot_write(path.text, &picture, &err), LK_BAD_INPUT, &err, "picture.png", "not replaced");
    lk_image_free(&picture);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(shapes_cover_their_area_in_their_place),
                                       cmocka_unit_test(a_backdrop_lands_on_its_own_coordinates),
                                       cmocka_unit_test(only_an_earlier_plot_is_replaced)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
