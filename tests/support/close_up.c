#include "tests/support/close_up.h"

#include "core/image/photo.h"
#include "tests/support/subject.h"
#include "tests/support/support.h"

enum { MIDDLE = CLOSE_UP_SIDE / 2 };

lk_virtual_options close_up(void) {
    lk_virtual_options options = lk_virtual_defaults();
    options.camera_count = 1, options.mounts[0].azimuth_deg = 0;
    options.width = options.height = CLOSE_UP_SIDE, options.field_mm = 10;
    options.point_lights = 0, options.fringes = LK_FRINGES_NONE;
    return options;
}

lk_status close_up_shoot_ball(lk_virtual_truth *truth, const lk_virtual_options *options, const lk_job *with,
                              lk_error *err) {
    lk_asset ball = ball_subject((lk_vec3){0, 0, -100}, 100, 60);
    lk_status status = lk_virtual_shoot(truth, scratch_path("session").text, &ball, options, with, err);
    lk_asset_free(&ball);
    return status;
}

static lk_take shoot_and_read(lk_virtual_truth *truth, int threads, const lk_virtual_options *options) {
    lk_take take;
    lk_error err;
    assert_ok(close_up_shoot_ball(truth, options, &(lk_job){.threads = threads}, &err), &err);
    assert_ok(lk_take_read(&take, scratch_path("session/" LK_VIRTUAL_TAKE).text, NULL, &err), &err);
    return take;
}

lk_take close_up_shoot_on(int threads, const lk_virtual_options *options) {
    return shoot_and_read(NULL, threads, options);
}

lk_take close_up_shoot(const lk_virtual_options *options) { return shoot_and_read(NULL, 1, options); }

lk_take close_up_shoot_truth(lk_virtual_truth *truth, const lk_virtual_options *options) {
    return shoot_and_read(truth, 1, options);
}

lk_image close_up_develop(const lk_take *take, int frame) {
    lk_photo photo;
    lk_image image;
    lk_error err;
    assert_ok(lk_photo_read(&photo, take->frames[frame].path, &(lk_photo_options){0}, &err), &err);
    assert_ok(lk_photo_to_image(&image, &photo, &err), &err);
    lk_photo_free(&photo);
    return image;
}

double close_up_measure(const lk_take *take, int frame, int channel) {
    lk_image image = close_up_develop(take, frame);
    double sum = 0;
    for (int c = 0; c < 3; c++)
        for (int y = MIDDLE - 8; y < MIDDLE + 8; y++)
            for (int x = MIDDLE - 8; x < MIDDLE + 8; x++)
                sum += take->rig.cameras[0].color_matrix[channel][c] * lk_image_row(&image, c, y)[x];
    lk_image_free(&image);
    return sum / 256 / take->frames[frame].exposure;
}

lk_vec2 close_up_centroid(const lk_take *take, int frame) {
    lk_image image = close_up_develop(take, frame);
    double sum = 0, sum_x = 0, sum_y = 0;
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++) {
            double green = lk_image_row(&image, 1, y)[x];
            sum += green, sum_x += green * x, sum_y += green * y;
        }
    lk_image_free(&image);
    return (lk_vec2){(float)(sum_x / sum), (float)(sum_y / sum)};
}
