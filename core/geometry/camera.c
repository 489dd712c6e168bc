#include "core/geometry/camera.h"

static lk_vec3 narrow(const double v[3]) { return (lk_vec3){(float)v[0], (float)v[1], (float)v[2]}; }

lk_lens lk_camera_lens(const lk_camera *camera) {
    double eye_mm[3] = {0};
    for (int axis = 0; axis < 3; axis++)
        for (int row = 0; row < 3; row++)
            eye_mm[axis] -= camera->rotation[row][axis] * camera->translation_mm[row];
    const double *d = camera->distortion;
    return (lk_lens){narrow(camera->rotation[0]),
                     narrow(camera->rotation[1]),
                     narrow(camera->rotation[2]),
                     narrow(eye_mm),
                     (float)camera->focal_px[0],
                     (float)camera->focal_px[1],
                     (float)camera->centre_px[0],
                     (float)camera->centre_px[1],
                     (float)d[0],
                     (float)d[1],
                     (float)d[2],
                     (float)d[3],
                     (float)d[4]};
}

lk_camera lk_camera_look_at(lk_vec3 eye_mm, lk_vec3 target_mm, int width, int height, double focal_px) {
    lk_camera camera = {.width = width,
                        .height = height,
                        .focal_px = {focal_px, focal_px},
                        .centre_px = {(width - 1) / 2.0, (height - 1) / 2.0}};
    lk_vec3 back = lk_unit(lk_sub(eye_mm, target_mm)), right, up;
    lk_tangents(&right, &up, back);
    const lk_vec3 rows[3] = {right, lk_scale(up, -1), lk_scale(back, -1)};
    for (int row = 0; row < 3; row++) {
        camera.rotation[row][0] = rows[row].x;
        camera.rotation[row][1] = rows[row].y;
        camera.rotation[row][2] = rows[row].z;
        camera.translation_mm[row] = -lk_dot(rows[row], eye_mm);
    }
    return camera;
}

lk_camera lk_camera_binned(const lk_camera *camera, int bin) {
    lk_camera binned = *camera;
    binned.width = (camera->width + bin - 1) / bin;
    binned.height = (camera->height + bin - 1) / bin;
    for (int axis = 0; axis < 2; axis++) {
        binned.focal_px[axis] /= bin;
        binned.centre_px[axis] = (camera->centre_px[axis] + 0.5) / bin - 0.5;
    }
    return binned;
}

int lk_camera_bin_within(const lk_camera *camera, double most_pixels) {
    return (int)ceil(sqrt((double)camera->width * camera->height / most_pixels));
}

int lk_camera_bin_to_length(const lk_camera *camera, int length_px) {
    return (lk_max_int(camera->width, camera->height) + length_px - 1) / length_px;
}
