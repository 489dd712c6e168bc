// The optics between the lights and the raw files, each against its definition.
#include "tests/support/close_up.h"
#include "tests/support/support.h"

enum { MIDDLE = CLOSE_UP_SIDE / 2, CROSS_FULL = 0, PARALLEL_FULL = 1, CROSS_X = 2 };

static float middle(const lk_image *map) { return lk_image_row(map, 0, MIDDLE)[MIDDLE]; }

static void a_filter_out_of_true_leaks_by_malus_law(void **state) {
    (void)state;
    for (int degrees = 0; degrees <= 30; degrees += 30) {
        lk_virtual_options options = close_up();
        options.traced_polarizers = true, options.noise = 0, options.leak = 0.05f;
        options.cameras[0].filter_error_deg = (float)degrees, options.mounts[0].roll_deg = 90;
        lk_virtual_truth truth;
        lk_take take = close_up_shoot_truth(&truth, &options);
        const double expected = 0.05 + 0.9 * pow(sin(degrees * M_PI / 180), 2);
        double leaked = close_up_measure(&take, CROSS_FULL, 1) - 0.5,
               passed = close_up_measure(&take, PARALLEL_FULL, 1) - 0.5;
        assert_near(middle(&truth.leak[0]), expected, 1e-3);
        assert_near(leaked / (leaked + passed), expected, 0.01); // the ball's curve dims the diffuse a little
        lk_take_free(&take);
        lk_virtual_truth_free(&truth);
    }
}

static void the_leak_grows_away_from_the_tuned_camera(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.traced_polarizers = true, options.leak = 0, options.field_mm = 250, options.camera_count = 3;
    options.mounts[1].azimuth_deg = 10, options.mounts[2].azimuth_deg = 20;
    lk_virtual_truth truth;
    lk_take take = close_up_shoot_truth(&truth, &options);
    double mean[3] = {0};
    for (int camera = 0; camera < 3; camera++)
        for (size_t i = 0; i < lk_image_area(&truth.leak[camera]); i++) {
            assert_between(truth.leak[camera].pixels[i], 0, 1);
            mean[camera] += truth.leak[camera].pixels[i];
        }
    assert_true(mean[0] > 0 && mean[1] > 2 * mean[0] && mean[2] > 1.5 * mean[1]);
    assert_true(lk_image_row(&truth.leak[0], 0, MIDDLE - 9)[MIDDLE - 9] > 10 * middle(&truth.leak[0]));
    lk_take_free(&take);
    lk_virtual_truth_free(&truth);
}

static void single_scatter_keeps_its_polarization(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.leak = 0, options.noise = 0;
    lk_take take = close_up_shoot(&options);
    const double cross = close_up_measure(&take, CROSS_FULL, 1),
                 parallel = close_up_measure(&take, PARALLEL_FULL, 1);
    lk_take_free(&take);
    options.single_scatter = 0.1f;
    take = close_up_shoot(&options);
    assert_near(close_up_measure(&take, CROSS_FULL, 1), cross, 1e-6);
    // The colour matrix doubles what passes.
    assert_near(close_up_measure(&take, PARALLEL_FULL, 1) - parallel, 2 * 0.1 * 0.5, 1e-3);
    lk_take_free(&take);
}

static void a_turning_filter_shifts_the_parallel_frames(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.field_mm = 260, options.noise = 0, options.leak = 0.5f; // so that the pair is otherwise alike
    options.cameras[0].filter_shift_px = (lk_vec2){0.4f, -1.3f};
    lk_take take = close_up_shoot(&options);
    const lk_vec2 cross = close_up_centroid(&take, CROSS_FULL),
                  parallel = close_up_centroid(&take, PARALLEL_FULL);
    assert_near(parallel.x - cross.x, 0.4, 0.03);
    assert_near(parallel.y - cross.y, -1.3, 0.03);
    lk_take_free(&take);
}

// The variance of a frame's green light about its centre, across the picture.
static double spread_px2(const lk_take *take) {
    const float centre = close_up_centroid(take, 0).x;
    lk_image image = close_up_develop(take, 0);
    double sum = 0, moment = 0;
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++) {
            sum += lk_image_row(&image, 1, y)[x];
            moment += lk_image_row(&image, 1, y)[x] * lk_square((float)x - centre);
        }
    lk_image_free(&image);
    return moment / sum;
}

static void defocus_follows_the_thin_lens(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.field_mm = 400, options.noise = 0;
    lk_take take = close_up_shoot(&options);
    const double sharp_px2 = spread_px2(&take);
    lk_take_free(&take);
    options.cameras[0].f_number = 2, options.cameras[0].focus_mm = 500;
    lk_virtual_truth truth;
    take = close_up_shoot_truth(&truth, &options);
    // A 103.5 mm lens of 115 pixels; the ball's front is 1150 mm away, and its mean about 30 mm further.
    const double sigma_px_mm = 103.5 / 2 * 115 / 4;
    assert_near(middle(&truth.defocus_px[0]), sigma_px_mm * (1.0 / 500 - 1.0 / 1150), 0.01);
    assert_near(sqrt(spread_px2(&take) - sharp_px2), sigma_px_mm * (1.0 / 500 - 1.0 / 1180), 0.1);
    lk_take_free(&take);
    lk_virtual_truth_free(&truth);

    options.cameras[0].focus_mm = 0;
    take = close_up_shoot_truth(&truth, &options);
    assert_near(middle(&truth.defocus_px[0]), 0, 0.002);
    lk_take_free(&take);
    lk_virtual_truth_free(&truth);
}

// The amplitude of eight cycles down a frame, over its mean.
static double banding(const lk_take *take, int frame) {
    lk_image image = close_up_develop(take, frame);
    double sum = 0, cosine = 0, sine = 0;
    for (int y = 0; y < image.height; y++) {
        double green = lk_image_row(&image, 1, y)[MIDDLE + 1 - y % 2],
               angle_rad = 2 * M_PI * 8 * y / image.height;
        sum += green, cosine += green * cos(angle_rad), sine += green * sin(angle_rad);
    }
    lk_image_free(&image);
    return 2 * hypot(cosine, sine) / sum;
}

static void only_dimmed_frames_are_banded(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.pwm_banding = 0.1f, options.noise = 0, options.height = 200;
    lk_take take = close_up_shoot(&options);
    assert_near(banding(&take, CROSS_FULL), 0, 0.002);
    assert_near(banding(&take, CROSS_X), 0.1, 0.003);
    lk_take_free(&take);
    options.half_spheres = true;
    take = close_up_shoot(&options);
    assert_near(banding(&take, CROSS_X), 0, 0.002);
    lk_take_free(&take);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_filter_out_of_true_leaks_by_malus_law),
        cmocka_unit_test(the_leak_grows_away_from_the_tuned_camera),
        cmocka_unit_test(single_scatter_keeps_its_polarization),
        cmocka_unit_test(a_turning_filter_shifts_the_parallel_frames),
        cmocka_unit_test(defocus_follows_the_thin_lens),
        cmocka_unit_test(only_dimmed_frames_are_banded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
