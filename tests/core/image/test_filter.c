// Each filter against its definition, in double precision.
#include "core/image/filter.h"
#include "tests/support/pictures.h"

static const lk_job job = {.threads = 1};

static lk_image blank(int width, int height, int channels) {
    lk_image image;
    lk_error err;
    assert_ok(lk_image_create(&image, width, height, channels, &err), &err);
    return image;
}

static lk_image blurred(const lk_image *image, float sigma_px, int threads) {
    lk_image copy;
    lk_error err;
    assert_ok(lk_image_copy(&copy, image, &err), &err);
    assert_ok(lk_image_blur(&copy, sigma_px, &(lk_job){.threads = threads}, &err), &err);
    return copy;
}

static double gaussian_mean(const lk_image *image, int channel, int x, int y, double sigma_px) {
    const int reach = (int)ceil(5 * sigma_px);
    double sum = 0, total = 0;
    for (int dy = -reach; dy <= reach; dy++)
        for (int dx = -reach; dx <= reach; dx++) {
            const double weight = exp(-(dx * dx + dy * dy) / (2 * sigma_px * sigma_px));
            const float *row = lk_image_row(image, channel, lk_clamp_int(y + dy, 0, image->height - 1));
            sum += weight * row[lk_clamp_int(x + dx, 0, image->width - 1)], total += weight;
        }
    return sum / total;
}

static void a_narrow_blur_is_a_gaussian_with_the_edge_repeated(void **state) {
    (void)state;
    const int sizes[][2] = {{1, 1}, {1, 9}, {5, 2}, {37, 19}};
    const float sigmas_px[] = {0.4f, 1.5f, 4};
    test_random random = {1};
    for (int i = 0; i < 12; i++) {
        lk_image image = noise_image(sizes[i / 3][0], sizes[i / 3][1], 2, 0, 1, &random);
        lk_image result = blurred(&image, sigmas_px[i % 3], 1);
        for (int y = 0; y < image.height; y++)
            for (int x = 0; x < image.width; x++) // 0.3% of a Gaussian lies beyond three sigmas
                assert_near(lk_image_row(&result, 1, y)[x], gaussian_mean(&image, 1, x, y, sigmas_px[i % 3]),
                            0.003);
        lk_image_free(&image), lk_image_free(&result);
    }
}

static void a_wide_blur_keeps_a_points_sum_and_has_its_spread(void **state) {
    (void)state;
    const float sigmas_px[] = {4.5f, 7, 20};
    lk_image point = blank(301, 211, 1);
    lk_image_row(&point, 0, 105)[150] = 1;
    for (int i = 0; i < 3; i++) {
        lk_image result = blurred(&point, sigmas_px[i], 1), threaded = blurred(&point, sigmas_px[i], 3);
        double sum = 0, moment = 0, squares = 0;
        for (int y = 0; y < result.height; y++)
            for (int x = 0; x < result.width; x++) {
                const double value = lk_image_row(&result, 0, y)[x];
                sum += value, moment += value * (x - 150), squares += value * (x - 150) * (x - 150);
            }
        assert_near(sum, 1, 1e-4);
        assert_near(moment, 0, sigmas_px[i] / 4); // half a bin
        assert_near(sqrt(squares) / sigmas_px[i], 1, 0.03);
        assert_images_near(&threaded, &result, 0, 0);
        lk_image_free(&result), lk_image_free(&threaded);
    }
    lk_image_free(&point);
}

static void a_weighted_blur_ignores_pixels_without_weight(void **state) {
    (void)state;
    lk_image image = blank(40, 3, 1), weight = blank(40, 3, 1);
    for (size_t i = 0; i < 120; i++)
        image.pixels[i] = i % 40 < 10 ? 7 : 1000, weight.pixels[i] = i % 40 < 10 ? 0.1f + (float)(i % 3) : 0;
    lk_error err;
    assert_ok(lk_image_blur_weighted(&image, &weight, 2, &job, &err), &err);
    for (int x = 0; x < 14; x++) assert_near(image.pixels[x], 7, 1e-4);
    for (int x = 25; x < 40; x++) assert_near(image.pixels[x], 0, 0);
    lk_image_free(&image), lk_image_free(&weight);
}

static void binning_takes_the_mean_of_whole_and_part_blocks(void **state) {
    (void)state;
    test_random random = {2};
    lk_image image = noise_image(37, 11, 2, -1, 1, &random), binned;
    lk_error err;
    for (int bin = 1; bin <= 40; bin += 1 + bin / 4) {
        assert_ok(lk_image_bin(&binned, &image, bin, &job, &err), &err);
        assert_int_equal(binned.width, (int)ceil(37.0 / bin));
        assert_int_equal(binned.height, (int)ceil(11.0 / bin));
        double sums[11][37] = {0}, counts[11][37] = {0};
        for (int y = 0; y < 11; y++)
            for (int x = 0; x < 37; x++)
                sums[y / bin][x / bin] += lk_image_row(&image, 1, y)[x], counts[y / bin][x / bin]++;
        for (int y = 0; y < binned.height; y++)
            for (int x = 0; x < binned.width; x++)
                assert_near(lk_image_row(&binned, 1, y)[x], sums[y][x] / counts[y][x], 1e-6);
        lk_image_free(&binned);
    }
    lk_image_free(&image);
}

// Rows are longer than one chunk of the kernel, and the second starts part way along.
static void expanding_is_bilinear_between_block_centres(void **state) {
    (void)state;
    enum { WIDTH = 601, HEIGHT = 23, FROM = 77 };
    test_random random = {3};
    lk_image fine = blank(WIDTH, HEIGHT, 2);
    for (int bin = 1; bin <= 40; bin += 1 + bin / 3) {
        lk_image coarse = noise_image((WIDTH + bin - 1) / bin, (HEIGHT + bin - 1) / bin, 2, 0, 1, &random);
        lk_image_expand(&fine, &coarse, bin, &job);
        for (int y = 0; y < HEIGHT; y++) {
            float part[WIDTH];
            lk_image_expand_row(part + FROM, &coarse, 1, bin, FROM, y, WIDTH - FROM);
            for (int x = 0; x < WIDTH; x++) {
                const float expected = lk_image_sample(&coarse, 1, ((float)x + 0.5f) / (float)bin - 0.5f,
                                                       ((float)y + 0.5f) / (float)bin - 0.5f);
                assert_near(lk_image_row(&fine, 1, y)[x], expected, 1e-4); // a position's rounding
                if (x >= FROM) assert_near(part[x], expected, 1e-4);
            }
        }
        lk_image_free(&coarse);
    }
    lk_image_free(&fine);
}

static void filling_keeps_what_is_known_and_continues_it(void **state) {
    (void)state;
    lk_image ramp = ramp_image(61, 45, (float[]){1, 2, 3}, 0.01f), image, weight = blank(61, 45, 1);
    lk_error err;
    assert_ok(lk_image_copy(&image, &ramp, &err), &err);
    for (int y = 0; y < 45; y++)
        for (int x = 0; x < 61; x++) {
            const bool known = hypot(x - 30, y - 20) > 6;
            lk_image_row(&weight, 0, y)[x] = known ? 1 : 0;
            if (!known) lk_image_row(&image, 2, y)[x] = 1000;
        }
    assert_ok(lk_image_fill(&image, &weight, &job, &err), &err);
    for (size_t i = 0; i < lk_image_area(&image); i++) // the ramp spans 0.27 across the gap
        assert_near(lk_image_plane(&image, 2)[i], lk_image_plane(&ramp, 2)[i],
                    weight.pixels[i] > 0 ? 0 : 0.06);

    for (size_t i = 0; i < lk_image_area(&weight); i++) weight.pixels[i] = i == 0 ? 1 : 0;
    assert_ok(lk_image_fill(&image, &weight, &job, &err), &err);
    assert_near(lk_image_row(&image, 1, 44)[60], 2, 1e-5);
    weight.pixels[0] = 0;
    assert_ok(lk_image_fill(&image, &weight, &job, &err), &err);
    assert_near(plane_mean(&image, 1), 0, 0);
    lk_image_free(&ramp), lk_image_free(&image), lk_image_free(&weight);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_narrow_blur_is_a_gaussian_with_the_edge_repeated),
        cmocka_unit_test(a_wide_blur_keeps_a_points_sum_and_has_its_spread),
        cmocka_unit_test(a_weighted_blur_ignores_pixels_without_weight),
        cmocka_unit_test(binning_takes_the_mean_of_whole_and_part_blocks),
        cmocka_unit_test(expanding_is_bilinear_between_block_centres),
        cmocka_unit_test(filling_keeps_what_is_known_and_continues_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
