#include "core/vision/patches.h"
#include "core/vision/texture.h"

#include "tests/support/pictures.h"

enum { SIDE = 256, WAVES = 300 };

static const lk_job job = {.threads = 1};

// Mottling with a spread of 2%, known exactly between pixels, moved by `shift` under light that is not.
static lk_image mottled(uint64_t seed, lk_vec2 shift, float fringe_depth) {
    test_random random = {seed};
    lk_image picture, texture;
    lk_error err;
    assert_ok(lk_image_create(&picture, SIDE, SIDE, 4, &err), &err);
    for (int w = 0; w < WAVES; w++) {
        const float u = random_between(&random, -2, 2), v = random_between(&random, -2, 2),
                    phase = random_between(&random, 0, 7);
        float across[SIDE][2];
        for (int x = 0; x < SIDE; x++)
            across[x][0] = cosf(u * ((float)x - shift.x)), across[x][1] = sinf(u * ((float)x - shift.x));
        for (int y = 0; y < SIDE; y++) {
            const float c = cosf(v * ((float)y - shift.y) + phase),
                        s = sinf(v * ((float)y - shift.y) + phase);
            for (int x = 0; x < SIDE; x++)
                lk_image_row(&picture, 0, y)[x] += 0.0016f * (across[x][0] * c - across[x][1] * s);
        }
    }
    for (size_t i = 0; i < lk_image_area(&picture); i++)
        picture.pixels[i] = (1 + picture.pixels[i]) * (1 + fringe_depth * sinf(0.3f * (float)(i % SIDE)));
    assert_ok(lk_texture_extract(&texture, &picture, (lk_texture_options){0}, &job, &err), &err);
    lk_image_free(&picture);
    return texture;
}

static void shifts_are_found_to_a_fraction_of_a_pixel_under_a_fringe(void **state) {
    (void)state;
    const lk_vec2 cases[] = {{0, 0}, {0.25f, -0.5f}, {-7.6f, 3.1f}};
    lk_image still = mottled(1, (lk_vec2){0}, 0);
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        lk_image moved = mottled(1, cases[k], 0.4f), shifts;
        lk_error err;
        assert_ok(lk_patch_shifts_create(&shifts, &still, &err), &err);
        assert_true(lk_patch_shifts_measure(&shifts, &still, &moved, 10, &job));
        lk_vec3 sum = {0};
        for (size_t i = 0; i < lk_image_area(&shifts); i++) {
            if (lk_image_plane(&shifts, LK_SHIFT_WEIGHT)[i] == 0) continue;
            const lk_vec3 error = {shifts.pixels[i] - cases[k].x, lk_image_plane(&shifts, 1)[i] - cases[k].y,
                                   1};
            assert_between(hypotf(error.x, error.y), 0, 0.15);
            sum = lk_add(sum, error);
        }
        assert_between(sum.z, 36, 64);                         // all but those at the edge
        assert_between(hypotf(sum.x, sum.y) / sum.z, 0, 0.02); // 0.01 mm of depth on a face
        lk_image_free(&moved), lk_image_free(&shifts);
    }
    lk_image_free(&still);
}

static void unrelated_textures_do_not_match(void **state) {
    (void)state;
    lk_image one = mottled(1, (lk_vec2){0}, 0), other = mottled(2, (lk_vec2){0}, 0), shifts;
    lk_error err;
    assert_ok(lk_patch_shifts_create(&shifts, &one, &err), &err);
    assert_false(lk_patch_shifts_measure(&shifts, &one, &other, 10, &job));
    assert_near(plane_mean(&shifts, LK_SHIFT_WEIGHT), 0, 0);
    lk_image_free(&one), lk_image_free(&other), lk_image_free(&shifts);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shifts_are_found_to_a_fraction_of_a_pixel_under_a_fringe),
        cmocka_unit_test(unrelated_textures_do_not_match)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
