#include "reconstruct/maps/gradient/color.h"

#include "core/solve/least_squares.h"

lk_status lk_camera_color(lk_vec3 *out, const lk_frames *frames, lk_vec3 srgb, lk_error *err) {
    double matrix[3][3], rgb[3] = {srgb.x, srgb.y, srgb.z};
    for (int i = 0; i < 9; i++) matrix[i / 3][i % 3] = frames->srgb_from_camera[i / 3][i % 3];
    const lk_status status = lk_least_squares(rgb, NULL, &matrix[0][0], 3, 3, 1e-6, err);
    *out = (lk_vec3){(float)rgb[0], (float)rgb[1], (float)rgb[2]};
    return status;
}

lk_status lk_camera_white(lk_vec3 *out, const lk_frames *frames, lk_error *err) {
    const lk_status status = lk_camera_color(out, frames, (lk_vec3){1, 1, 1}, err);
    const float least = 0.01f * lk_max(lk_max(out->x, out->y), lk_max(out->z, 1e-6f));
    *out = (lk_vec3){lk_max(out->x, least), lk_max(out->y, least), lk_max(out->z, least)};
    return status;
}

void lk_mix_colors(const lk_image *picture, const float mix[3][3]) {
    const lk_vec3 red = {mix[0][0], mix[0][1], mix[0][2]}, green = {mix[1][0], mix[1][1], mix[1][2]},
                  blue = {mix[2][0], mix[2][1], mix[2][2]};
    for (size_t i = 0; i < lk_image_area(picture); i++) {
        const lk_vec3 rgb = lk_image_get3(picture, i);
        lk_image_set3(picture, i, (lk_vec3){lk_dot(red, rgb), lk_dot(green, rgb), lk_dot(blue, rgb)});
    }
}
