#include "reconstruct/motion/settle.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/vision/patches.h"
#include "reconstruct/motion/compare.h"
#include "reconstruct/motion/field.h"

#include <stdlib.h>

enum { FIELD_BIN = 8, CHUNK = 256 };

static const float least_error_px = 0.03f;

// Each patch's error of depth, as a shift in x of one pixel for every `unit_mm`.
static void list_errors(const lk_image *shifts, const lk_comparison *seen, const lk_lens *own,
                        const lk_lens *other, float unit_mm) {
    for (size_t i = 0; i < lk_image_area(shifts); i++) {
        const lk_epipolar_match *m = &seen->matches[i];
        if (m->weight == 0) continue;
        const lk_vec3 at =
            lk_lens_project(other, lk_lens_point(own, m->fixed_px.x, m->fixed_px.y, m->depth_mm));
        const lk_vec3 along = lk_sub(
            lk_lens_project(other, lk_lens_point(own, m->fixed_px.x, m->fixed_px.y, m->depth_mm + unit_mm)),
            at);
        shifts->pixels[i] = (along.x * (m->other_px.x - at.x) + along.y * (m->other_px.y - at.y)) /
                            (along.x * along.x + along.y * along.y + 1e-12f);
        for (int axis = 0; axis < 2; axis++) lk_image_plane(shifts, LK_SHIFT_WEIGHT + axis)[i] = m->weight;
    }
}

static float mean_error(const lk_image *shifts) {
    const float *weight = lk_image_plane(shifts, LK_SHIFT_WEIGHT);
    float sum = 0, total = FLT_MIN;
    for (size_t i = 0; i < lk_image_area(shifts); i++)
        sum += weight[i] * lk_clamp(shifts->pixels[i], -1, 1), total += weight[i];
    return sum / total;
}

static void add_to_range(const lk_range_map *range, const lk_image *change_mm, const lk_job *job) {
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < range->camera.height; y++)
        for (int x = 0; x < range->camera.width; x += CHUNK) {
            const int count = lk_min_int(CHUNK, range->camera.width - x);
            float change[CHUNK], *depth_mm = lk_image_row(&range->depth_mm, 0, y) + x,
                                 *measured_mm = lk_image_row(&range->measured_mm, 0, y) + x;
            lk_image_expand_row(change, change_mm, 0, FIELD_BIN, x, y, count);
            for (int i = 0; i < count; i++)
                depth_mm[i] += depth_mm[i] > 0 ? change[i] : 0, measured_mm[i] += change[i];
        }
}

lk_status lk_settle_range(const lk_range_map *range, const lk_take *take, const lk_track *tracks, int camera,
                          bool moved, const lk_job *job, lk_error *err) {
    float apart_mm;
    const int partner = lk_nearest_tracked(&apart_mm, take, tracks, camera, (const bool[LK_MAX_CAMERAS]){0});
    const lk_track *track = &tracks[camera];
    // Highlights differ between the views, and a projector frame is no earlier than the fringes.
    const lk_frame *key = track->frames[track->key];
    if (partner < 0 || (!moved && (!key->levels || key->polarization != LK_CROSS))) return LK_OK;
    const lk_lens own = lk_camera_lens(&take->rig.cameras[camera].camera),
                  other = lk_camera_lens(&take->rig.cameras[partner].camera);
    const float unit_mm = lk_square(lk_image_quantile(&range->depth_mm, NULL, 0.5f)) /
                          (apart_mm * (float)track->camera.focal_px[0]);
    const lk_camera grid = lk_camera_binned(&range->camera, FIELD_BIN);
    lk_motion_shape shape = {.width_px = (float)track->camera.width,
                             .height_px = (float)track->camera.height};
    lk_comparison seen;
    lk_image shifts = {0}, change_mm = {0};
    lk_motion error = {0};
    bool found;
    lk_status status;
    LK_TRY(lk_compare_cameras(&seen, take, track, &tracks[partner], range, job, err));
    LK_TRY(lk_image_create(&shifts, seen.columns, seen.rows, LK_SHIFT_CHANNELS, err));
    list_errors(&shifts, &seen, &own, &other, unit_mm);
    LK_TRY(lk_motion_relief(&shape.relief, range, job, err));
    LK_TRY(lk_motion_fit(&error, &found, &shifts, &shape, err));
    if (!moved && fabsf(mean_error(&shifts)) < least_error_px + 0.5f * error.error_px) goto done;
    LK_TRY(lk_image_create(&change_mm, grid.width, grid.height, 2, err));
    lk_motion_add(&change_mm, (float)(FIELD_BIN * range->bin) / (float)track->bin, &error, &shape, unit_mm);
    add_to_range(range, &change_mm, job);
done:
    free(seen.matches);
    lk_image_free(&shifts);
    lk_image_free(&change_mm);
    lk_image_free(&shape.relief);
    lk_image_free(&error.rest);
    return status;
}
