#include "calib/cameras/epipolar.h"

#include "core/image/statistics.h"
#include "core/solve/least_squares.h"

#include <string.h>

// The unknowns, each scaled to move the picture's edge by about a pixel.
enum { PITCH, ROLL, ZOOM, UNKNOWNS, ROUNDS = 6 };

// A knock mostly turns a camera across the lines, so the others must earn their place.
static const double expected_px[UNKNOWNS] = {100, 3, 0.3};

// Rodrigues' rotation of a camera about its own centre; `turn_rad` is in its frame.
static void turn_camera(lk_camera *camera, lk_vec3 turn_rad) {
    const double angle = lk_length(turn_rad), sine = sin(angle), cosine = cos(angle);
    const lk_vec3 unit = lk_unit(turn_rad);
    const double axis[3] = {unit.x, unit.y, unit.z};
    for (int column = 0; column < 4; column++) {
        double *v[3], before[3], along = 0;
        for (int row = 0; row < 3; row++) {
            v[row] = column < 3 ? &camera->rotation[row][column] : &camera->translation_mm[row];
            before[row] = *v[row], along += axis[row] * before[row];
        }
        for (int row = 0; row < 3; row++) {
            const int j = (row + 1) % 3, k = (row + 2) % 3;
            *v[row] = before[row] * cosine + (axis[j] * before[k] - axis[k] * before[j]) * sine +
                      axis[row] * along * (1 - cosine);
        }
    }
}

static lk_camera adjusted(const lk_camera *camera, lk_vec3 pitch_axis, const double change_px[UNKNOWNS]) {
    lk_camera out = *camera;
    const double edge_px = 0.5 * fmax(camera->width, camera->height);
    turn_camera(&out, lk_add(lk_scale(pitch_axis, (float)(change_px[PITCH] / camera->focal_px[0])),
                             (lk_vec3){0, 0, (float)(change_px[ROLL] / edge_px)}));
    for (int axis = 0; axis < 2; axis++) out.focal_px[axis] *= 1 + change_px[ZOOM] / edge_px;
    return out;
}

// Only the part of a turn that lies across the lines can be seen. A mount gives way about one of the camera's
// own axes, so if the lines run near one of them the whole turn is taken to be about that.
static lk_vec3 axis_of_knock(lk_vec3 along_lines) {
    const float near_cosine = 0.94f; // 20 degrees
    if (fabsf(along_lines.x) > near_cosine) return (lk_vec3){1, 0, 0};
    return fabsf(along_lines.y) > near_cosine ? (lk_vec3){0, 1, 0} : along_lines;
}

static float distance_px(const lk_lens *fixed, const lk_lens *other, const lk_epipolar_match *match) {
    const lk_vec3 near =
        lk_lens_project(other, lk_lens_point(fixed, match->fixed_px.x, match->fixed_px.y, match->depth_mm));
    const lk_vec3 along =
        lk_sub(lk_lens_project(other, lk_lens_point(fixed, match->fixed_px.x, match->fixed_px.y,
                                                    1.02f * match->depth_mm)),
               near);
    return (along.x * (match->other_px.y - near.y) - along.y * (match->other_px.x - near.x)) /
           (hypotf(along.x, along.y) + 1e-12f);
}

static void measure(float *distances_px, const lk_lens *fixed, lk_camera other,
                    const lk_epipolar_match *matches, int count) {
    const lk_lens lens = lk_camera_lens(&other);
    for (int i = 0; i < count; i++) distances_px[i] = distance_px(fixed, &lens, &matches[i]);
}

// The rows of the working table.
enum { SLOPES = 0, DISTANCE = UNKNOWNS, BEFORE, SQUARE, ROWS };

static lk_status improve(double change_px[UNKNOWNS], const lk_image *table, const lk_epipolar_match *matches,
                         lk_error *err) {
    const float *distance = lk_image_row(table, 0, DISTANCE);
    float *square = lk_image_row(table, 0, SQUARE);
    for (int i = 0; i < table->width; i++) square[i] = matches[i].weight * lk_square(distance[i]);
    const double variance =
        lk_image_quantile(&(lk_image){table->width, 1, 1, square}, NULL, 0.5f) / 0.455 + 1e-12;
    double normal[UNKNOWNS][UNKNOWNS] = {{0}}, step[UNKNOWNS];
    for (int p = 0; p < UNKNOWNS; p++) {
        normal[p][p] = variance / (expected_px[p] * expected_px[p]), step[p] = -normal[p][p] * change_px[p];
        for (int i = 0; i < table->width; i++) {
            const double weighted =
                matches[i].weight / (1 + square[i] / (4 * variance)) * lk_image_row(table, 0, SLOPES + p)[i];
            step[p] -= weighted * distance[i];
            for (int q = 0; q < UNKNOWNS; q++)
                normal[p][q] += weighted * lk_image_row(table, 0, SLOPES + q)[i];
        }
    }
    const lk_status status = lk_least_squares(step, NULL, &normal[0][0], UNKNOWNS, UNKNOWNS, 1e-12, err);
    for (int p = 0; p < UNKNOWNS; p++) change_px[p] += step[p];
    return status;
}

lk_status lk_epipolar_correct(lk_camera *other, lk_epipolar_result *result, const lk_camera *fixed,
                              const lk_epipolar_match *matches, int count, lk_error *err) {
    const lk_lens lens = lk_camera_lens(fixed), other_lens = lk_camera_lens(other);
    const lk_vec3 baseline = lk_lens_camera_from_stage(&other_lens, lk_sub(lens.eye_mm, other_lens.eye_mm));
    const lk_vec3 pitch_axis = axis_of_knock(lk_unit((lk_vec3){baseline.x, baseline.y, 0}));
    double change_px[UNKNOWNS] = {0}, sum = 0;
    lk_image table;
    lk_status status;
    LK_TRY(lk_image_create(&table, count, ROWS, 1, err));
    float *before = lk_image_row(&table, 0, BEFORE), *distance = lk_image_row(&table, 0, DISTANCE);
    measure(before, &lens, *other, matches, count);
    for (int p = 0; p < UNKNOWNS; p++) {
        double trial_px[UNKNOWNS] = {0};
        float *slope = lk_image_row(&table, 0, SLOPES + p);
        trial_px[p] = 4;
        measure(slope, &lens, adjusted(other, pitch_axis, trial_px), matches, count);
        for (int i = 0; i < count; i++) slope[i] = (slope[i] - before[i]) / (float)trial_px[p];
    }
    memcpy(distance, before, (size_t)count * sizeof *distance);
    for (int round = 0; round < ROUNDS; round++) {
        LK_TRY(improve(change_px, &table, matches, err));
        measure(distance, &lens, adjusted(other, pitch_axis, change_px), matches, count);
    }
    for (int i = 0; i < count; i++) sum += lk_square(before[i] - distance[i]);
    for (int i = 0; i < count; i++) distance[i] = fabsf(distance[i]);
    const float scatter_px = lk_image_quantile(&(lk_image){count, 1, 1, distance}, NULL, 0.5f) / 0.6745f;
    *result = (lk_epipolar_result){(float)sqrt(sum / count), scatter_px * sqrtf(UNKNOWNS / (float)count)};
    *other = adjusted(other, pitch_axis, change_px);
done:
    lk_image_free(&table);
    return status;
}
