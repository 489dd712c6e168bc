#include "core/geometry/pose.h"

#include <lapacke.h>
#include <string.h>

lk_pose lk_pose_compose(lk_pose c_from_b, lk_pose b_from_a) {
    lk_pose out = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 3; k++)
                out.rotation[i][j] += c_from_b.rotation[i][k] * b_from_a.rotation[k][j];
    lk_pose_apply(out.translation_mm, &c_from_b, b_from_a.translation_mm);
    return out;
}

lk_pose lk_pose_inverse(lk_pose pose) {
    lk_pose out = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            out.rotation[i][j] = pose.rotation[j][i];
            out.translation_mm[i] -= pose.rotation[j][i] * pose.translation_mm[j];
        }
    return out;
}

lk_pose lk_pose_from_turn(const double turn_rad[3]) {
    const double angle = sqrt(lk_dot3(turn_rad, turn_rad)), scale = angle > 0 ? sin(angle / 2) / angle : 0;
    return lk_pose_from_quaternion(
        (const double[]){cos(angle / 2), scale * turn_rad[0], scale * turn_rad[1], scale * turn_rad[2]});
}

lk_pose lk_pose_from_quaternion(const double quaternion[4]) {
    const double w = quaternion[0], *v = quaternion + 1, scale = 2 / (w * w + lk_dot3(v, v));
    lk_pose out = {0};
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        out.rotation[i][i] = 1 - scale * (v[j] * v[j] + v[k] * v[k]);
        out.rotation[i][j] = scale * (v[i] * v[j] - w * v[k]);
        out.rotation[j][i] = scale * (v[i] * v[j] + w * v[k]);
    }
    return out;
}

// Horn (1987): the agreement of a matrix with a quaternion's rotation is a quadratic form in the quaternion.
void lk_pose_quaternion(double out[4], const lk_pose *pose) {
    const double(*m)[3] = pose->rotation, trace = m[0][0] + m[1][1] + m[2][2];
    double form[4][4] = {{trace}};
    for (int i = 0; i < 3; i++) {
        form[0][i + 1] = form[i + 1][0] = m[(i + 2) % 3][(i + 1) % 3] - m[(i + 1) % 3][(i + 2) % 3];
        for (int j = 0; j < 3; j++) form[i + 1][j + 1] = m[i][j] + m[j][i] - (i == j ? trace : 0);
    }
    const lapack_int failure = LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'L', 4, form[0], 4, out);
    const double sign = failure ? NAN : copysign(1, form[3][0]);
    for (int i = 0; i < 4; i++) out[i] = sign * form[3][i]; // the eigenvector of the highest eigenvalue
}

// Weighted sums over pairs of points.
typedef struct {
    double weight, to_mm[3], from_mm[3], products[3][3], from_squared;
} pair_sums;

static void add_pair(pair_sums *pairs, const double to_mm[3], const double from_mm[3], double weight) {
    pairs->weight += weight;
    for (int i = 0; i < 3; i++) {
        pairs->to_mm[i] += weight * to_mm[i], pairs->from_mm[i] += weight * from_mm[i];
        for (int j = 0; j < 3; j++) pairs->products[i][j] += weight * to_mm[i] * from_mm[j];
        pairs->from_squared += weight * from_mm[i] * from_mm[i];
    }
}

static lk_pose fit_pairs(double *scale, const pair_sums *pairs) {
    if (scale) *scale = 1;
    if (!(pairs->weight > 0)) return lk_pose_identity;
    double quaternion[4], turned[3], agreement = 0;
    lk_pose centred = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            centred.rotation[i][j] =
                pairs->products[i][j] - pairs->to_mm[i] * pairs->from_mm[j] / pairs->weight;
    lk_pose_quaternion(quaternion, &centred);
    lk_pose out = lk_pose_from_quaternion(quaternion);
    for (int i = 0; i < 3; i++) agreement += lk_dot3(out.rotation[i], centred.rotation[i]);
    const double spread = pairs->from_squared - lk_dot3(pairs->from_mm, pairs->from_mm) / pairs->weight;
    if (scale && agreement > 0 && spread > 0) *scale = agreement / spread;
    lk_pose_rotate(turned, &out, pairs->from_mm);
    for (int i = 0; i < 3; i++)
        out.translation_mm[i] = (pairs->to_mm[i] - (scale ? *scale : 1) * turned[i]) / pairs->weight;
    return out;
}

lk_pose lk_pose_align(const double *to_mm, const double *from_mm, int count) {
    pair_sums pairs = {0};
    for (int i = 0; i < count; i++) add_pair(&pairs, to_mm + 3 * i, from_mm + 3 * i, 1);
    return fit_pairs(NULL, &pairs);
}

lk_pose lk_pose_fit(double *scale, const lk_vec3 *to_mm, const lk_vec3 *from_mm, const float *weights,
                    size_t count) {
    pair_sums pairs = {0};
    for (size_t i = 0; i < count; i++)
        add_pair(&pairs, (const double[]){to_mm[i].x, to_mm[i].y, to_mm[i].z},
                 (const double[]){from_mm[i].x, from_mm[i].y, from_mm[i].z}, weights ? weights[i] : 1);
    return fit_pairs(scale, &pairs);
}

double lk_pose_angle_rad(const lk_pose *pose) {
    const double(*m)[3] = pose->rotation;
    const double skew[3] = {m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1]};
    return atan2(sqrt(lk_dot3(skew, skew)), m[0][0] + m[1][1] + m[2][2] - 1);
}

lk_pose lk_pose_of_camera(const lk_camera *camera) {
    lk_pose out;
    memcpy(out.rotation, camera->rotation, sizeof out.rotation);
    memcpy(out.translation_mm, camera->translation_mm, sizeof out.translation_mm);
    return out;
}

void lk_pose_set_camera(lk_camera *camera, lk_pose camera_from_stage) {
    memcpy(camera->rotation, camera_from_stage.rotation, sizeof camera->rotation);
    memcpy(camera->translation_mm, camera_from_stage.translation_mm, sizeof camera->translation_mm);
}
