#include "reconstruct/motion/recalibrate.h"

#include "calib/cameras/epipolar.h"
#include "core/memory.h"
#include "core/vision/patches.h"

enum { REACH_PX = 16, FEWEST_MATCHES = 8, CHUNK = 256 };

// A smaller error is within what a good calibration leaves, and costs the surface nothing.
static const float least_error_px = 0.15f;

// One camera's rough surface, seen from another. Pixels are those of the tracks' textures.
typedef struct {
    lk_lens from, to;
    const lk_image *depth_mm;
    float depth_px_per_px, step_limit;
} transfer;

// 0 where the surface is unknown, or has a step.
LK_INLINE float depth_at(const transfer *t, float x, float y) {
    const float u = (x + 0.5f) * t->depth_px_per_px - 0.5f, v = (y + 0.5f) * t->depth_px_per_px - 0.5f;
    const float depth_mm = lk_image_sample(t->depth_mm, 0, u, v);
    return lk_depth_agrees(t->depth_mm, (lk_vec3){u, v, depth_mm}, t->step_limit) ? depth_mm : 0;
}

LK_KERNEL static void carry_row(float *restrict out, const lk_image *texture, const transfer *t, int y,
                                int width) {
    const lk_lens from = t->from, to = t->to;
    for (int first = 0; first < width; first += CHUNK) {
        const int count = lk_min_int(CHUNK, width - first);
        float depth_mm[CHUNK], x_px[CHUNK], y_px[CHUNK];
        for (int i = 0; i < count; i++) depth_mm[i] = depth_at(t, (float)(first + i), (float)y);
        for (int i = 0; i < count; i++) {
            const lk_vec3 at =
                lk_lens_project(&to, lk_lens_point(&from, (float)(first + i), (float)y, depth_mm[i]));
            x_px[i] = at.x, y_px[i] = at.y;
        }
        for (int i = 0; i < count; i++)
            if (depth_mm[i] > 0 && x_px[i] > 0 && y_px[i] > 0 && x_px[i] < (float)texture->width &&
                y_px[i] < (float)texture->height)
                out[first + i] = lk_image_sample(texture, 0, x_px[i], y_px[i]);
    }
}

static lk_vec2 unbinned(float x, float y, int bin) {
    return (lk_vec2){(x + 0.5f) * (float)bin - 0.5f, (y + 0.5f) * (float)bin - 0.5f};
}

static int list_matches(lk_epipolar_match *matches, const lk_image *shifts, const transfer *t, int fixed_bin,
                        int other_bin) {
    int count = 0;
    for (int row = 0; row < shifts->height; row++)
        for (int column = 0; column < shifts->width; column++) {
            const float weight = lk_min(lk_image_row(shifts, LK_SHIFT_WEIGHT, row)[column],
                                        lk_image_row(shifts, LK_SHIFT_WEIGHT + 1, row)[column]);
            const float x = ((float)column + 0.5f) * LK_PATCH_PX - 0.5f,
                        y = ((float)row + 0.5f) * LK_PATCH_PX - 0.5f;
            const float found_x = x + lk_image_row(shifts, 0, row)[column],
                        found_y = y + lk_image_row(shifts, 1, row)[column];
            const float depth_mm = depth_at(t, found_x, found_y);
            if (weight == 0 || depth_mm == 0) continue;
            const lk_vec3 at = lk_lens_project(&t->to, lk_lens_point(&t->from, found_x, found_y, depth_mm));
            matches[count++] = (lk_epipolar_match){unbinned(x, y, fixed_bin), unbinned(at.x, at.y, other_bin),
                                                   depth_mm, weight};
        }
    return count;
}

static lk_status correct_camera(float *error_px, const lk_take *take, const lk_track *tracks,
                                const lk_range_map *range, int fixed, int other, const lk_job *job,
                                lk_error *err) {
    // The rough surface was made with the cameras as they were, which the tracks still hold.
    const transfer t = {lk_camera_lens(&tracks[fixed].camera), lk_camera_lens(&tracks[other].camera),
                        &range->depth_mm, (float)tracks[fixed].bin / (float)range->bin,
                        lk_range_map_step_limit(range)};
    lk_image own, seen = {0}, carried = {0}, shifts = {0};
    lk_epipolar_match *matches = NULL;
    lk_status status;
    LK_TRY(lk_track_texture(&own, &tracks[fixed], take, job, err));
    LK_TRY(lk_track_texture(&seen, &tracks[other], take, job, err));
    LK_TRY(lk_image_create(&carried, own.width, own.height, 1, err));
    LK_TRY(lk_patch_shifts_create(&shifts, &own, err));
    LK_TRY(LK_ALLOCATE(matches, lk_image_area(&shifts), err));
#pragma omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(job))
    for (int y = 0; y < own.height; y++) carry_row(lk_image_row(&carried, 0, y), &seen, &t, y, own.width);
    if (!lk_patch_shifts_measure(&shifts, &own, &carried, REACH_PX, job)) goto done;
    const int count = list_matches(matches, &shifts, &t, tracks[fixed].bin, tracks[other].bin);
    if (count < FEWEST_MATCHES) goto done;
    lk_camera corrected = take->rig.cameras[other].camera;
    LK_TRY(lk_epipolar_correct(&corrected, error_px, &take->rig.cameras[fixed].camera, matches, count, err));
    if (*error_px > least_error_px) take->rig.cameras[other].camera = corrected;
done:
    lk_image_free(&own);
    lk_image_free(&seen);
    lk_image_free(&carried);
    lk_image_free(&shifts);
    free(matches);
    return status;
}

lk_status lk_recalibrate(float *errors_px, const lk_take *take, const lk_track *tracks,
                         const lk_range_map *ranges, const lk_job *job, lk_error *err) {
    const int cameras = take->rig.camera_count;
    bool settled[LK_MAX_CAMERAS] = {0};
    for (int c = 0; c < cameras; c++) {
        settled[c] = ranges[c].depth_mm.pixels != NULL;
        if (settled[c]) break;
    }
    for (;;) {
        int fixed = -1, other = -1;
        float nearest_mm = INFINITY;
        for (int a = 0; a < cameras; a++)
            for (int b = 0; b < cameras && settled[a] && ranges[a].depth_mm.pixels; b++) {
                const float apart_mm = lk_length(lk_sub(lk_camera_lens(&take->rig.cameras[a].camera).eye_mm,
                                                        lk_camera_lens(&take->rig.cameras[b].camera).eye_mm));
                if (!settled[b] && tracks[b].count && apart_mm > 0 && apart_mm < nearest_mm)
                    nearest_mm = apart_mm, fixed = a, other = b;
            }
        if (other < 0) return LK_OK;
        settled[other] = true;
        const lk_status status =
            correct_camera(&errors_px[other], take, tracks, &ranges[fixed], fixed, other, job, err);
        if (status) return status;
    }
}
