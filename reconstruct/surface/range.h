// reconstruct/surface/range.h: one camera's stereo depth, on a grid coarser than its photographs'.
#pragma once
#include "core/geometry/camera.h"
#include "core/image/image.h"
#include "core/job.h"

#include <stdbool.h>

// A zeroed range map is empty and safe to free.
typedef struct {
    lk_camera camera; // binned
    int bin;
    float disparity_slope; // how many pixel widths of depth make one pixel of disparity
    lk_image depth_mm;     // the surface: smooth, with small holes filled; 0 where there is none
    // What each pixel says by itself, and the inverse of its variance; 0 where it says nothing. Their
    // errors are independent, so a fit can average them as far as other evidence allows.
    lk_image measured_mm, weight;
    bool from_texture; // not fringes, so that some of them are false matches
} lk_range_map;

static inline void lk_range_map_free(lk_range_map *map) {
    lk_image_free(&map->depth_mm);
    lk_image_free(&map->measured_mm);
    lk_image_free(&map->weight);
}

// The share of its depth by which a pixel may differ from its neighbour on one surface. Where the
// cameras stand close together, noise alone reaches the steepest slope that is meshed.
float lk_range_map_step_limit(const lk_range_map *map);

// The surface on the camera's own pixel grid, into an image that the caller has created. It is 0 wherever
// it would have to be interpolated across a step or a gap.
void lk_range_map_expand(const lk_image *depth_mm, const lk_range_map *map, const lk_job *job);

// The surface of `source` as a camera that took no part in stereo sees it. Only the depth is filled.
LK_MUST_CHECK lk_status lk_range_map_transfer(lk_range_map *out, const lk_camera *camera,
                                              const lk_range_map *source, const lk_job *job, lk_error *err);

// The bin at which a camera is matched.
int lk_range_map_bin(const lk_camera *camera, bool for_embossing);

// The mean of block (x, y), of `bin` by `bin` depths; 0 unless all are within `step_limit` of each other.
float lk_depth_of_block(const lk_image *depth_mm, int x, int y, int bin, float step_limit);

LK_INLINE bool lk_depths_joined(float a_mm, float b_mm, float step_limit) {
    return fabsf(a_mm - b_mm) < step_limit * lk_min(a_mm, b_mm);
}

// Whether `depth_mm` holds a surface within the share `tolerance` of the projected point `at` (pixel and
// depth), at the nearest pixel.
LK_INLINE bool lk_depth_agrees(const lk_image *depth_mm, lk_vec3 at, float tolerance) {
    float x = at.x + 0.5f, y = at.y + 0.5f;
    return x > 0 && y > 0 && x < (float)depth_mm->width && y < (float)depth_mm->height &&
           lk_depths_joined(lk_image_row(depth_mm, 0, (int)y)[(int)x], at.z, tolerance);
}

// The same for the four pixels about the point: the bilinear share of them that agree, from 0 to 1.
LK_INLINE float lk_depth_support(const lk_image *depth_mm, lk_vec3 at, float tolerance) {
    if (!(at.x >= 0 && at.y >= 0 && at.x < (float)depth_mm->width - 1 && at.y < (float)depth_mm->height - 1))
        return 0;
    const int left = (int)at.x, top = (int)at.y;
    const float *above = lk_image_row(depth_mm, 0, top) + left, *below = above + depth_mm->width;
    const float across = at.x - (float)left;
    return lk_mix(lk_mix(lk_depths_joined(above[0], at.z, tolerance),
                         lk_depths_joined(above[1], at.z, tolerance), across),
                  lk_mix(lk_depths_joined(below[0], at.z, tolerance),
                         lk_depths_joined(below[1], at.z, tolerance), across),
                  at.y - (float)top);
}
