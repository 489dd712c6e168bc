#include "reconstruct/motion/compare.h"

#include "core/memory.h"
#include "core/vision/patches.h"
#include "reconstruct/motion/field.h"

#include <string.h>

enum { REACH_PX = 24, NEAR_REACH_PX = 4, MOST_ROUNDS = 4, CHUNK = 256 };

// One camera's surface, seen from another. Pixels are those of the tracks' textures.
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

static lk_epipolar_match match_of(const lk_image *shifts, int column, int row, const transfer *t, int own_bin,
                                  int other_bin) {
    const float weight = lk_min(lk_image_row(shifts, LK_SHIFT_WEIGHT, row)[column],
                                lk_image_row(shifts, LK_SHIFT_WEIGHT + 1, row)[column]);
    const float x = ((float)column + 0.5f) * LK_PATCH_PX - 0.5f, y = ((float)row + 0.5f) * LK_PATCH_PX - 0.5f;
    const float found_x = x + lk_image_row(shifts, 0, row)[column],
                found_y = y + lk_image_row(shifts, 1, row)[column];
    const float depth_mm = depth_at(t, x, y), found_mm = depth_at(t, found_x, found_y);
    if (weight == 0 || depth_mm == 0 || found_mm == 0) return (lk_epipolar_match){0};
    const lk_vec3 at = lk_lens_project(&t->to, lk_lens_point(&t->from, found_x, found_y, found_mm));
    return (lk_epipolar_match){unbinned(x, y, own_bin), unbinned(at.x, at.y, other_bin), depth_mm, weight};
}

// A rolled camera's patches are found from the middle outward, each round guessing from the last one's.
static lk_status find_patches(const lk_image *shifts, const lk_image *texture, const lk_image *carried,
                              const lk_job *job, lk_error *err) {
    const lk_motion_shape flat = {.width_px = (float)texture->width, .height_px = (float)texture->height};
    lk_status status = LK_OK;
    for (int round = 1, before = 0; !status; round++) {
        lk_patch_shifts_measure(shifts, texture, carried, round == 1 ? REACH_PX : NEAR_REACH_PX, job);
        const int count = lk_patch_shifts_found(shifts);
        if (round == MOST_ROUNDS || 10 * count <= 11 * before) break;
        lk_motion motion;
        bool found;
        status = lk_motion_fit(&motion, &found, shifts, &flat, err);
        const bool turned = found && hypotf(motion.terms[0][2], motion.terms[1][1]) > 0.7f;
        if (turned) {
            memset(shifts->pixels, 0, 2 * lk_image_area(shifts) * sizeof(float));
            lk_motion_add(shifts, LK_PATCH_PX, &motion, &flat, 1);
        }
        lk_image_free(&motion.rest);
        if (!turned) break;
        before = count;
    }
    return status;
}

lk_status lk_compare_cameras(lk_comparison *out, const lk_take *take, const lk_track *own,
                             const lk_track *other, const lk_range_map *range, const lk_job *job,
                             lk_error *err) {
    const transfer t = {lk_camera_lens(&own->camera), lk_camera_lens(&other->camera), &range->depth_mm,
                        (float)own->bin / (float)range->bin, lk_range_map_step_limit(range)};
    lk_image texture, seen = {0}, carried = {0}, shifts = {0};
    lk_status status;
    *out = (lk_comparison){0};
    LK_TRY(lk_track_texture(&texture, own, take, job, err));
    LK_TRY(lk_track_texture(&seen, other, take, job, err));
    LK_TRY(lk_image_create(&carried, texture.width, texture.height, 1, err));
    LK_TRY(lk_patch_shifts_create(&shifts, &texture, err));
    LK_TRY(LK_ALLOCATE(out->matches, lk_image_area(&shifts), err));
    out->columns = shifts.width, out->rows = shifts.height;
#pragma omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(job))
    for (int y = 0; y < texture.height; y++)
        carry_row(lk_image_row(&carried, 0, y), &seen, &t, y, texture.width);
    LK_TRY(find_patches(&shifts, &texture, &carried, job, err));
    for (int i = 0; i < out->columns * out->rows; i++)
        out->matches[i] = match_of(&shifts, i % out->columns, i / out->columns, &t, own->bin, other->bin);
done:
    lk_image_free(&texture);
    lk_image_free(&seen);
    lk_image_free(&carried);
    lk_image_free(&shifts);
    return status;
}

int lk_nearest_tracked(float *apart_mm, const lk_take *take, const lk_track *tracks, int camera,
                       const bool *excluded) {
    const lk_vec3 eye_mm = lk_camera_lens(&take->rig.cameras[camera].camera).eye_mm;
    int nearest = -1;
    *apart_mm = INFINITY;
    for (int c = 0; c < take->rig.camera_count; c++) {
        const float distance_mm =
            lk_length(lk_sub(eye_mm, lk_camera_lens(&take->rig.cameras[c].camera).eye_mm));
        if (tracks[c].count && !excluded[c] && distance_mm > 0 && distance_mm < *apart_mm)
            *apart_mm = distance_mm, nearest = c;
    }
    return nearest;
}
