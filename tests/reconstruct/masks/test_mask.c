#include "core/image/write.h"
#include "reconstruct/masks/mask.h"
#include "tests/support/pictures.h"

#include <png.h>

enum { WIDTH = 301, HEIGHT = 22 }; // odd, and more than a tile each way

static const lk_camera camera = {.width = WIDTH, .height = HEIGHT, .focal_px = {1, 1}};
static const lk_job job = {.threads = 1};

// As docs/masks.md lists them.
static const lk_vec3 colours[LK_CLASS_COUNT] = {{0, 0, 0}, {1, 1, 1}, {1, 0, 1},
                                                {0, 0, 1}, {1, 0, 0}, {0, 1, 0}};

static lk_mask read_mask(const char *path) {
    lk_mask mask;
    lk_error err;
    assert_ok(lk_mask_read(&mask, path, &camera, &job, &err), &err);
    return mask;
}

static void is_written_in_the_documented_colours_and_read_back(void **state) {
    (void)state;
    const test_path path = scratch_path("mask.png");
    test_random random = {1};
    lk_mask mask;
    lk_error err;
    assert_ok(lk_mask_create(&mask, &camera, 3, &err), &err);
    for (int i = 0; i < mask.width * mask.height; i++)
        mask.classes[i] = (uint8_t)random_below(&random, LK_CLASS_COUNT);
    assert_ok(lk_mask_write(path.text, &mask, &camera, &err), &err);
    lk_image picture = read_image(path.text, NULL);
    lk_mask again = read_mask(path.text);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const int expected = mask.classes[y / 3 * mask.width + x / 3];
            assert_near(
                lk_length(lk_sub(lk_image_get3(&picture, lk_image_index(&picture, x, y)), colours[expected])),
                0, 1e-5);
            assert_int_equal(lk_mask_at(&again, x, y), expected);
        }
    lk_image_free(&picture);
    lk_mask_free(&again);
    lk_mask_free(&mask);
}

// Each row fades from one colour to another, as the edge of a soft brush does.
static void a_soft_edge_gives_only_its_two_classes(void **state) {
    (void)state;
    static uint8_t codes[HEIGHT][WIDTH][4];
    const test_path path = scratch_path("soft.png");
    for (int from = 0; from < LK_CLASS_COUNT; from++) {
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++) {
                const lk_vec3 mix =
                    lk_lerp(colours[from], colours[y % LK_CLASS_COUNT], (float)x / (WIDTH - 1));
                const float rgba[4] = {mix.x, mix.y, mix.z, 1};
                for (int c = 0; c < 4; c++) codes[y][x][c] = (uint8_t)lrintf(255 * rgba[c]);
            }
        png_image png = {
            .version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGBA};
        assert_true(png_image_write_to_file(&png, path.text, 0, codes, 0, NULL));
        lk_mask mask = read_mask(path.text);
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                if (x != WIDTH / 2)
                    assert_int_equal(lk_mask_at(&mask, x, y), x < WIDTH / 2 ? from : y % LK_CLASS_COUNT);
        lk_mask_free(&mask);
    }
}

static void sixteen_bit_grey_gives_skin_and_background(void **state) {
    (void)state;
    static uint16_t codes[HEIGHT][WIDTH];
    const test_path path = scratch_path("grey.png");
    codes[3][5] = 60000, codes[3][6] = 9000;
    png_image png = {
        .version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_LINEAR_Y};
    assert_true(png_image_write_to_file(&png, path.text, 0, codes, 0, NULL));
    lk_mask mask = read_mask(path.text);
    assert_int_equal(lk_mask_at(&mask, 5, 3), LK_CLASS_SKIN);
    assert_int_equal(lk_mask_at(&mask, 6, 3), LK_CLASS_BACKGROUND);
    lk_mask_free(&mask);
}

static void a_wrong_size_or_a_damaged_file_is_refused(void **state) {
    (void)state;
    const test_path path = scratch_path("turned.png");
    lk_image turned;
    lk_mask mask;
    lk_error err;
    assert_ok(lk_image_create(&turned, HEIGHT, WIDTH, 3, &err), &err);
    assert_ok(lk_image_write_png(path.text, &turned, &err), &err);
    assert_fails(lk_mask_read(&mask, path.text, &camera, &job, &err), LK_BAD_INPUT, &err, "turned.png",
                 "22x301", "301x22");
    write_bytes(path.text, "\x89PNG\r\n\x1a\n", 8);
    assert_fails(lk_mask_read(&mask, path.text, &camera, &job, &err), LK_BAD_INPUT, &err, "turned.png");
    lk_image_free(&turned);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(is_written_in_the_documented_colours_and_read_back),
        cmocka_unit_test(a_soft_edge_gives_only_its_two_classes),
        cmocka_unit_test(sixteen_bit_grey_gives_skin_and_background),
        cmocka_unit_test(a_wrong_size_or_a_damaged_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
