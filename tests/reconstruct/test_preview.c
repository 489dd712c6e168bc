#include "core/image/photo.h"
#include "reconstruct/preview.h"
#include "tests/support/support.h"

static const lk_job job = {.threads = 2};

static lk_image blank(int width, int height, int channels) {
    lk_image image;
    lk_error err;
    assert_ok(lk_image_create(&image, width, height, channels, &err), &err);
    return image;
}

static void paint(const lk_image *image, int channel, lk_rect rect, float value) {
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++) lk_image_row(image, channel, y)[x] = value;
}

// Writes the sheet, frees the preview and reads the sheet back.
static lk_image finish(lk_preview *preview) {
    const test_path path = scratch_path("preview.png");
    lk_photo photo;
    lk_image sheet;
    lk_error err;
    assert_ok(lk_preview_write(path.text, preview, &job, &err), &err);
    lk_preview_free(preview);
    assert_ok(lk_photo_read(&photo, path.text, &(lk_photo_options){0}, &err), &err);
    assert_ok(lk_photo_to_image(&sheet, &photo, &err), &err);
    lk_photo_free(&photo);
    return sheet;
}

// In z the share of the sheet where `channel` alone is bright, and in x and y the middle of that part.
static lk_vec3 find_color(const lk_image *sheet, int channel) {
    lk_vec3 sum = {0};
    for (int y = 0; y < sheet->height; y++)
        for (int x = 0; x < sheet->width; x++)
            if (lk_image_row(sheet, channel, y)[x] > 0.5f &&
                lk_image_row(sheet, (channel + 1) % 3, y)[x] < 0.1f)
                sum = lk_add(sum,
                             (lk_vec3){(float)x / (float)sheet->width, (float)y / (float)sheet->height, 1});
    return (lk_vec3){sum.x / sum.z, sum.y / sum.z, sum.z / (float)lk_image_area(sheet)};
}

static void the_sheet_is_turned_as_exif_says(void **state) {
    (void)state;
    // Where the stored top left and top right corners are shown: 0 1 along the top, 2 3 along the bottom.
    const int corners[8][2] = {{0, 1}, {1, 0}, {3, 2}, {2, 3}, {0, 2}, {1, 3}, {3, 1}, {2, 0}};
    lk_image photograph = blank(300, 200, 3);
    paint(&photograph, 0, (lk_rect){0, 0, 80, 80}, 0.003f); // far too dark, until it is exposed
    paint(&photograph, 1, (lk_rect){220, 0, 80, 80}, 0.003f);
    for (int exif = 1; exif <= 8; exif++) {
        lk_preview preview = {.orientation = exif};
        lk_error err;
        assert_ok(lk_preview_set_image(&preview, LK_PANEL_PHOTOGRAPH, &photograph, &job, &err), &err);
        lk_image sheet = finish(&preview);
        assert_int_equal(sheet.width > sheet.height, exif < 5);
        for (int c = 0; c < 2; c++) {
            lk_vec3 found = find_color(&sheet, c);
            assert_between(found.z, 0.07, 0.11);
            assert_int_equal((found.x > 0.5f) + 2 * (found.y > 0.5f), corners[exif - 1][c]);
        }
        lk_image_free(&sheet);
    }
    lk_image_free(&photograph);
}

static void a_small_subject_fills_every_panel(void **state) {
    (void)state;
    const lk_rect subject = {900, 100, 150, 200};
    lk_image photograph = blank(1600, 1000, 3), diffuse = blank(1600, 1000, 3);
    paint(&photograph, 0, subject, 40);
    paint(&diffuse, 1, subject, 0.3f);
    lk_preview preview = {0};
    lk_error err;
    assert_ok(lk_preview_set_image(&preview, LK_PANEL_PHOTOGRAPH, &photograph, &job, &err), &err);
    assert_ok(lk_preview_set_image(&preview, LK_PANEL_DIFFUSE, &diffuse, &job, &err), &err);
    lk_image sheet = finish(&preview);
    lk_vec3 left = find_color(&sheet, 0), right = find_color(&sheet, 1);
    assert_between(left.z, 0.25, 0.5);
    assert_near(right.z, left.z, 0.01);
    assert_near(right.x - left.x, 0.5, 0.02); // two panels, and no room left for the other four
    lk_image_free(&sheet);
    lk_image_free(&photograph);
    lk_image_free(&diffuse);
}

// The mean difference between pixels that lie a few apart, over the mean brightness.
static double contrast(const lk_image *panel) {
    double differences = 0, sum = 0;
    for (size_t i = 8; i < lk_image_area(panel); i++)
        differences += fabsf(panel->pixels[i] - panel->pixels[i - 8]), sum += panel->pixels[i];
    return differences / sum;
}

static void the_close_up_avoids_a_hole_and_shows_fine_relief(void **state) {
    (void)state;
    const lk_camera camera = lk_camera_look_at((lk_vec3){0, 0, 1000}, (lk_vec3){0}, 600, 800, 5000);
    lk_image depth_mm = blank(600, 800, 1);
    for (int y = 0; y < 800; y++)
        for (int x = 0; x < 600; x++) lk_image_row(&depth_mm, 0, y)[x] = 1000 + 0.03f * sinf((float)x);
    paint(&depth_mm, 0, (lk_rect){250, 350, 100, 100}, 0);
    lk_preview preview = {0};
    lk_error err;
    assert_ok(lk_preview_set_surface(&preview, &(lk_fusion){&camera, .depth_mm = depth_mm}, &job, &err),
              &err);
    const lk_image *mesh = &preview.panels[LK_PANEL_MESH], *close_up = &preview.panels[LK_PANEL_CLOSE_UP];
    assert_near(lk_image_row(mesh, 0, mesh->height / 2)[mesh->width / 2], 0, 0);
    assert_between(lk_image_row(mesh, 0, mesh->height / 4)[mesh->width / 2], 0.3, 0.8);
    for (size_t i = 0; i < lk_image_area(close_up); i++) assert_between(close_up->pixels[i], 0.05, 1);
    assert_between(contrast(close_up), 0.15, 1);
    assert_between(preview.close_up_mm[0], 15, 35);
    lk_preview_free(&preview);
    lk_image_free(&depth_mm);
}

static void odd_shapes_and_empty_maps_still_give_a_sheet(void **state) {
    (void)state;
    const int sizes[][2] = {{1, 1}, {2000, 9}, {40, 900}};
    for (int i = 0; i < 3; i++) {
        const int width = sizes[i][0], height = sizes[i][1];
        const lk_camera camera = lk_camera_look_at((lk_vec3){0, 0, 1000}, (lk_vec3){0}, width, height, 5000);
        lk_image grey = blank(width, height, 1), normals = blank(width, height, 3);
        paint(&grey, 0, (lk_rect){0, 0, width, height}, i == 2 ? 0 : 1000);
        lk_preview preview = {0};
        lk_error err;
        assert_ok(lk_preview_set_surface(&preview, &(lk_fusion){&camera, .depth_mm = grey}, &job, &err),
                  &err);
        assert_ok(lk_preview_set_image(&preview, LK_PANEL_PHOTOGRAPH, &grey, &job, &err), &err);
        assert_ok(lk_preview_set_image(&preview, LK_PANEL_NORMALS, &normals, &job, &err), &err);
        lk_image sheet = finish(&preview);
        assert_between(sheet.width, 600, 1600);
        assert_between(sheet.height, 600, 1600);
        lk_image_free(&sheet);
        lk_image_free(&grey);
        lk_image_free(&normals);
    }
    lk_error err;
    assert_fails(lk_preview_write(scratch_path("none.png").text, &(lk_preview){0}, &job, &err), LK_BAD_INPUT,
                 &err, "none.png", "nothing to show");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sheet_is_turned_as_exif_says),
        cmocka_unit_test(a_small_subject_fills_every_panel),
        cmocka_unit_test(the_close_up_avoids_a_hole_and_shows_fine_relief),
        cmocka_unit_test(odd_shapes_and_empty_maps_still_give_a_sheet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
