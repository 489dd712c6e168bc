#include "reconstruct/motion/recalibrate.h"

#include "core/vision/patches.h"
#include "reconstruct/motion/compare.h"
#include "reconstruct/surface/stereo/stereo.h"

#include <limits.h>
#include <stdlib.h>

enum { FEWEST_MATCHES = 12 };

// A smaller error is within what a good calibration leaves, and costs the surface nothing.
static const float least_error_px = 0.15f;

// Cross-polarised skin looks alike from two near cameras. If each follows its texture through its own frames,
// and they still find little of it in each other, the rig is too far out to correct.
static bool should_match(const lk_take *take, const lk_track *a, const lk_track *b, int matches) {
    const lk_track *const both[2] = {a, b};
    lk_lens lenses[2];
    int fewest = INT_MAX;
    for (int side = 0; side < 2; side++) {
        const lk_frame *key = both[side]->frames[both[side]->key];
        int followed = 0;
        for (int f = 0; f < both[side]->count; f++)
            followed = lk_max_int(followed, lk_patch_shifts_found(&both[side]->shifts[f]));
        fewest =
            key->polarization == LK_CROSS && key->light == LK_LIGHT_FULL ? lk_min_int(fewest, followed) : 0;
        lenses[side] = lk_camera_lens(&take->rig.cameras[key->camera].camera);
    }
    const float scale = (float)(a->camera.focal_px[0] / b->camera.focal_px[0]) * lk_length(lenses[1].eye_mm) /
                        lk_length(lenses[0].eye_mm);
    return lk_dot(lenses[0].forward, lenses[1].forward) > 0.88f && fabsf(logf(scale)) < 0.3f &&
           fewest >= 100 && 8 * matches < fewest;
}

static lk_status correct_camera(float *error_px, const lk_take *take, const lk_track *tracks,
                                const lk_range_map *range, int fixed, int other, const lk_job *job,
                                lk_error *err) {
    lk_comparison seen;
    lk_status status;
    LK_TRY(lk_compare_cameras(&seen, take, &tracks[fixed], &tracks[other], range, job, err));
    int count = 0;
    for (int i = 0; i < seen.columns * seen.rows; i++)
        if (seen.matches[i].weight > 0) seen.matches[count++] = seen.matches[i];
    if (should_match(take, &tracks[fixed], &tracks[other], count))
        LK_TRY(lk_fail(err, LK_BAD_INPUT,
                       "%s: camera \"%s\" is too far from where the rig puts it, against \"%s\", to correct: "
                       "calibrate again, unless its fringe frames are not its own",
                       take->path, take->rig.cameras[other].name, take->rig.cameras[fixed].name));
    if (count < FEWEST_MATCHES) goto done;
    lk_camera corrected = take->rig.cameras[other].camera;
    lk_epipolar_result found;
    LK_TRY(
        lk_epipolar_correct(&corrected, &found, &take->rig.cameras[fixed].camera, seen.matches, count, err));
    *error_px = found.error_px;
    if (found.error_px > least_error_px + 3 * found.uncertainty_px)
        take->rig.cameras[other].camera = corrected;
done:
    free(seen.matches);
    return status;
}

lk_status lk_recalibrate(float *errors_px, const lk_take *take, const lk_track *tracks,
                         const lk_range_map *ranges, const lk_job *job, lk_error *err) {
    const int cameras = take->rig.camera_count, first = lk_first_with_depth(ranges, cameras);
    bool settled[LK_MAX_CAMERAS] = {0};
    lk_status status = LK_OK;
    for (int other = first; other >= 0 && !status;) {
        settled[other] = true, other = -1;
        int fixed = first;
        float nearest_mm = INFINITY, apart_mm;
        for (int c = 0; c < cameras; c++) {
            if (!settled[c] || !ranges[c].depth_mm.pixels) continue;
            const int candidate = lk_nearest_tracked(&apart_mm, take, tracks, c, settled);
            if (apart_mm < nearest_mm) nearest_mm = apart_mm, fixed = c, other = candidate;
        }
        if (other >= 0)
            status = correct_camera(&errors_px[other], take, tracks, &ranges[fixed], fixed, other, job, err);
    }
    return status;
}
