#include "reconstruct/motion/recalibrate.h"

#include "reconstruct/motion/compare.h"
#include "reconstruct/surface/stereo/stereo.h"

#include <stdlib.h>

enum { FEWEST_MATCHES = 12 };

// A smaller error is within what a good calibration leaves, and costs the surface nothing.
static const float least_error_px = 0.15f;

static lk_status correct_camera(float *error_px, const lk_take *take, const lk_track *tracks,
                                const lk_range_map *range, int fixed, int other, const lk_job *job,
                                lk_error *err) {
    lk_comparison seen;
    lk_status status;
    LK_TRY(lk_compare_cameras(&seen, take, &tracks[fixed], &tracks[other], range, job, err));
    int count = 0;
    for (int i = 0; i < seen.columns * seen.rows; i++)
        if (seen.matches[i].weight > 0) seen.matches[count++] = seen.matches[i];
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
