// reconstruct/actor/fit/patch.h: slides a stiff patch of a template over a surface until it suits it.
#pragma once
#include "reconstruct/actor/fit/surface.h"

enum { LK_PATCH_FEW = 60, LK_PATCH_MOST = 400 };

typedef struct {
    int count;                         // at least LK_PATCH_FEW
    lk_oriented points[LK_PATCH_MOST]; // the first few are spread over all of it
    lk_vec3 centre_mm;
    float slack_mm; // by how much one person's may differ from another's
} lk_fit_patch;

// surface = lk_pose_point(pose, scale * patch)
typedef struct {
    lk_pose pose;
    double scale;
    float misfit; // 0 on the patch's own surface, up to 1
} lk_whereabouts;

static inline lk_vec3 lk_whereabouts_point(const lk_whereabouts *where, lk_vec3 point_mm) {
    return lk_pose_point(&where->pose, lk_scale(point_mm, (float)where->scale));
}

// Improves each of the tries a little and the most promising thoroughly, and gives the best. The patch may
// grow or shrink by a third.
lk_whereabouts lk_patch_seek(lk_whereabouts *tries, int count, const lk_fit_patch *patch,
                             const lk_fit_surface *surface, const lk_job *job);
