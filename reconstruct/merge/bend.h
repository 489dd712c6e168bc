// reconstruct/merge/bend.h: how a scan is moved and bent onto the others, and which of it is kept.
#pragma once
#include "reconstruct/merge/member.h"

typedef struct {
    lk_vec3 position_mm, bend_mm; // in the scan's own frame
    float kept;                   // over a half where the skin is
} lk_knot;

// A point goes to lk_pose_point(placed_from_own, point + its bend). A zeroed bend is empty and safe to free.
typedef struct {
    lk_pose placed_from_own;
    int count;
    lk_knot *knots;
    float reach_mm;
    lk_spread spread; // of the knots
} lk_bend;

// Rigid, with all kept.
LK_MUST_CHECK lk_status lk_bend_create(lk_bend *out, const lk_member *member, lk_pose placed_from_own,
                                       lk_error *err);
void lk_bend_free(lk_bend *bend);

// Due after a change to the knots.
void lk_bend_update(lk_bend *bend);

// The bend and `kept` at any point.
lk_spread_value lk_bend_at(const lk_bend *bend, lk_vec3 own_mm);

// Sets the `fate` of the view's outline, continued beyond the surface.
LK_MUST_CHECK lk_status lk_bend_outline(lk_outline *outline, const lk_camera *camera, const lk_bend *bend,
                                        const lk_job *job, lk_error *err);

// A channel of that fate at a pixel of the view, binned by `bin`.
LK_INLINE float lk_outline_fate(const lk_outline *outline, int channel, float x, float y, int bin) {
    const float scale = (float)bin / (float)outline->bin;
    return lk_image_sample(&outline->fate, channel, (x + 0.5f) * scale - 0.5f, (y + 0.5f) * scale - 0.5f);
}

enum { LK_FATE_KEPT = 3, LK_FATE_DEPTH_MM, LK_FATE_CHANNELS }; // after the bend's x, y and z

LK_INLINE lk_vec3 lk_outline_bend_mm(const lk_outline *outline, float x, float y, int bin) {
    return (lk_vec3){lk_outline_fate(outline, 0, x, y, bin), lk_outline_fate(outline, 1, x, y, bin),
                     lk_outline_fate(outline, 2, x, y, bin)};
}
