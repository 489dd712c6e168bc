// core/geometry/camera.h: the lens. OpenCV's model: x right, y down, z forward, pixel centres at
// integers. "Depth" is always the camera's z, in millimetres.
#pragma once
#include "core/geometry/vector.h"

typedef struct {
    int width, height;
    double focal_px[2], centre_px[2];
    double distortion[5];  // k1 k2 p1 p2 k3
    double rotation[3][3]; // x_camera = rotation x_stage + translation_mm
    double translation_mm[3];
} lk_camera;

// A camera in single precision, for loops over pixels. Keep a copy in a local variable, so that the
// compiler knows that it does not change.
typedef struct {
    lk_vec3 right, down, forward, eye_mm; // in the stage frame
    float fx, fy, cx, cy, k1, k2, p1, p2, k3;
} lk_lens;

lk_lens lk_camera_lens(const lk_camera *camera);

// An undistorted camera at `eye_mm` that looks at `target_mm` with +Y up.
lk_camera lk_camera_look_at(lk_vec3 eye_mm, lk_vec3 target_mm, int width, int height, double focal_px);

// The camera whose pixels are blocks of `bin` by `bin` of this one's; a part block at the edge counts.
lk_camera lk_camera_binned(const lk_camera *camera, int bin);

// The least bin that leaves about `most_pixels` or fewer.
int lk_camera_bin_within(const lk_camera *camera, double most_pixels);

// The least bin that leaves the longer side no more than `length_px`.
int lk_camera_bin_to_length(const lk_camera *camera, int length_px);

LK_INLINE lk_vec3 lk_lens_camera_from_stage(const lk_lens *lens, lk_vec3 direction_stage) {
    return (lk_vec3){lk_dot(lens->right, direction_stage), lk_dot(lens->down, direction_stage),
                     lk_dot(lens->forward, direction_stage)};
}

LK_INLINE lk_vec3 lk_lens_stage_from_camera(const lk_lens *lens, lk_vec3 direction_camera) {
    lk_vec3 along = lk_scale(lens->forward, direction_camera.z);
    return lk_add_scaled(lk_add_scaled(along, lens->right, direction_camera.x), lens->down,
                         direction_camera.y);
}

// What distortion adds to a point on the plane z = 1.
LK_INLINE lk_vec2 lk_lens_distortion(const lk_lens *lens, float x, float y) {
    float r2 = x * x + y * y, radial = r2 * (lens->k1 + r2 * (lens->k2 + r2 * lens->k3));
    return (lk_vec2){x * radial + 2 * lens->p1 * x * y + lens->p2 * (r2 + 2 * x * x),
                     y * radial + 2 * lens->p2 * x * y + lens->p1 * (r2 + 2 * y * y)};
}

// The pixel (x, y) and depth (z) of the point at `offset_stage` from the eye. The pixel means
// nothing unless the depth is positive.
LK_INLINE lk_vec3 lk_lens_project_offset(const lk_lens *lens, lk_vec3 offset_stage) {
    lk_vec3 p = lk_lens_camera_from_stage(lens, offset_stage);
    float inverse = 1 / lk_max(p.z, 1e-6f), x = p.x * inverse, y = p.y * inverse;
    lk_vec2 shift = lk_lens_distortion(lens, x, y);
    return (lk_vec3){(x + shift.x) * lens->fx + lens->cx, (y + shift.y) * lens->fy + lens->cy, p.z};
}

LK_INLINE lk_vec3 lk_lens_project(const lk_lens *lens, lk_vec3 point_stage_mm) {
    return lk_lens_project_offset(lens, lk_sub(point_stage_mm, lens->eye_mm));
}

// One step toward the point that distortion carries to `seen`: Newton's along the radius, where
// nearly all of the distortion lies.
LK_INLINE lk_vec2 lk_lens_undistort_step(const lk_lens *lens, lk_vec2 seen, lk_vec2 at) {
    float r2 = at.x * at.x + at.y * at.y;
    float step = 1 / lk_max(1 + r2 * (3 * lens->k1 + r2 * (5 * lens->k2 + r2 * 7 * lens->k3)), 0.3f);
    lk_vec2 shift = lk_lens_distortion(lens, at.x, at.y);
    return (lk_vec2){at.x + (seen.x - at.x - shift.x) * step, at.y + (seen.y - at.y - shift.y) * step};
}

// A pixel's direction in the stage frame, scaled so that eye + depth * ray is the point seen.
LK_INLINE lk_vec3 lk_lens_ray(const lk_lens *lens, float x_px, float y_px) {
    lk_vec2 seen = {(x_px - lens->cx) * (1 / lens->fx), (y_px - lens->cy) * (1 / lens->fy)};
    lk_vec2 at = lk_lens_undistort_step(lens, seen, seen);
    at = lk_lens_undistort_step(lens, seen, lk_lens_undistort_step(lens, seen, at));
    return lk_lens_stage_from_camera(lens, (lk_vec3){at.x, at.y, 1});
}

LK_INLINE lk_vec3 lk_lens_point(const lk_lens *lens, float x_px, float y_px, float depth_mm) {
    return lk_add_scaled(lens->eye_mm, lk_lens_ray(lens, x_px, y_px), depth_mm);
}

// How distortion stretches the plane z = 1 at a point: a symmetric matrix, as xx, xy and yy.
LK_INLINE lk_vec3 lk_lens_stretch(const lk_lens *lens, lk_vec2 at) {
    float r2 = at.x * at.x + at.y * at.y, scale = 1 + r2 * (lens->k1 + r2 * (lens->k2 + r2 * lens->k3));
    float growth = 2 * lens->k1 + r2 * (4 * lens->k2 + r2 * 6 * lens->k3);
    return (lk_vec3){scale + growth * at.x * at.x + 2 * lens->p1 * at.y + 6 * lens->p2 * at.x,
                     growth * at.x * at.y + 2 * (lens->p1 * at.x + lens->p2 * at.y),
                     scale + growth * at.y * at.y + 6 * lens->p1 * at.y + 2 * lens->p2 * at.x};
}

// A gradient per pixel as one per unit of the plane z = 1, at the point `at` of that plane.
LK_INLINE lk_vec2 lk_lens_per_unit(const lk_lens *lens, lk_vec2 at, lk_vec2 per_pixel) {
    lk_vec3 m = lk_lens_stretch(lens, at);
    float x = per_pixel.x * lens->fx, y = per_pixel.y * lens->fy;
    return (lk_vec2){m.x * x + m.y * y, m.y * x + m.z * y};
}

// The reverse.
LK_INLINE lk_vec2 lk_lens_per_pixel(const lk_lens *lens, lk_vec2 at, lk_vec2 per_unit) {
    lk_vec3 m = lk_lens_stretch(lens, at);
    float inverse = 1 / (lk_max(m.x * m.z - m.y * m.y, 1e-3f) * lens->fx * lens->fy);
    return (lk_vec2){(m.z * per_unit.x - m.y * per_unit.y) * lens->fy * inverse,
                     (m.x * per_unit.y - m.y * per_unit.x) * lens->fx * inverse};
}

// The depth of the stage's origin: where a subject is taken to be until it has been measured.
LK_INLINE float lk_lens_origin_depth_mm(const lk_lens *lens) { return -lk_dot(lens->eye_mm, lens->forward); }
