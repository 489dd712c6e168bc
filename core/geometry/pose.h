// core/geometry/pose.h: rigid motions in double precision. One is named `destination_from_source`.
#pragma once
#include "core/geometry/camera.h"

#include <stddef.h>

typedef struct {
    double rotation[3][3], translation_mm[3]; // destination = rotation source + translation_mm
} lk_pose;

static const lk_pose lk_pose_identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0}};

static inline double lk_dot3(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

// In these three, `out` is none of the inputs.
static inline void lk_cross3(double out[3], const double a[3], const double b[3]) {
    for (int i = 0; i < 3; i++) out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static inline void lk_pose_rotate(double out[3], const lk_pose *pose, const double direction[3]) {
    for (int i = 0; i < 3; i++) out[i] = lk_dot3(pose->rotation[i], direction);
}

static inline void lk_pose_apply(double out_mm[3], const lk_pose *pose, const double point_mm[3]) {
    for (int i = 0; i < 3; i++) out_mm[i] = lk_dot3(pose->rotation[i], point_mm) + pose->translation_mm[i];
}

LK_INLINE lk_vec3 lk_pose_direction(const lk_pose *pose, lk_vec3 direction) {
    const double(*m)[3] = pose->rotation, x = direction.x, y = direction.y, z = direction.z;
    return (lk_vec3){(float)(m[0][0] * x + m[0][1] * y + m[0][2] * z),
                     (float)(m[1][0] * x + m[1][1] * y + m[1][2] * z),
                     (float)(m[2][0] * x + m[2][1] * y + m[2][2] * z)};
}

LK_INLINE lk_vec3 lk_pose_point(const lk_pose *pose, lk_vec3 point_mm) {
    const double *t = pose->translation_mm;
    return lk_add(lk_pose_direction(pose, point_mm), (lk_vec3){(float)t[0], (float)t[1], (float)t[2]});
}

double lk_pose_angle_rad(const lk_pose *pose); // of its turn, from 0 to pi

lk_pose lk_pose_compose(lk_pose c_from_b, lk_pose b_from_a);
lk_pose lk_pose_inverse(lk_pose pose);

// A turn about the vector `turn_rad`, by its length.
lk_pose lk_pose_from_turn(const double turn_rad[3]);

// Quaternions are Hamilton's, as w x y z. The first need not be of unit length, but is not zero. The second
// is that of the rotation nearest to `pose`'s matrix, whatever that is, and has w >= 0.
lk_pose lk_pose_from_quaternion(const double quaternion[4]);
void lk_pose_quaternion(double out[4], const lk_pose *pose);

// The motion that carries `count` points `from_mm` nearest to `to_mm`, each as x y z.
lk_pose lk_pose_align(const double *to_mm, const double *from_mm, int count);

// The same by weighted least squares; NULL `weights` are all 1, and no weight at all gives the identity.
// Unless `scale` is NULL, a size is fitted too: to = lk_pose_point(pose, scale * from).
lk_pose lk_pose_fit(double *scale, const lk_vec3 *to_mm, const lk_vec3 *from_mm, const float *weights,
                    size_t count);

// A camera's camera_from_stage.
lk_pose lk_pose_of_camera(const lk_camera *camera);
void lk_pose_set_camera(lk_camera *camera, lk_pose camera_from_stage);
