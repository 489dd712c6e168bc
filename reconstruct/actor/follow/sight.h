// reconstruct/actor/follow/sight.h: a head as a few cameras see it, with the textures by which skin is known.
#pragma once
#include "core/actor.h"
#include "core/vision/decal.h"
#include "reconstruct/actor/source/source.h"

// Pores are matched at the fine level. The coarse one, of freckles and creases, reaches further.
typedef enum { LK_SIGHT_FINE, LK_SIGHT_COARSE, LK_SIGHT_LEVELS } lk_skin_level;
static const int lk_skin_sight_bins[LK_SIGHT_LEVELS] = {1, 3};

typedef struct {
    lk_lens lens;
    float pixel_mm;
    lk_image depth_mm; // 0 where unknown
    lk_image albedo;
    lk_texture_pair textures[LK_SIGHT_LEVELS]; // of colour and of relief
} lk_skin_view;

// Zeroed, it is empty and safe to free.
typedef struct {
    float step_mm; // between a fine decal's samples
    int view_count;
    lk_skin_view views[LK_MAX_CAMERAS];
} lk_skin_sight;

// A piece of skin: its middle, and what became of the neutral's two unit tangents there.
typedef struct {
    lk_vec3 centre_mm, u, v;
} lk_skin_frame;

LK_INLINE lk_vec3 lk_skin_normal(const lk_skin_frame *frame) { return lk_unit(lk_cross(frame->u, frame->v)); }

// The cosine between the skin's normal and the way to the camera.
LK_INLINE float lk_skin_facing(const lk_skin_frame *frame, const lk_skin_view *view) {
    return lk_dot(lk_skin_normal(frame), lk_unit(lk_sub(view->lens.eye_mm, frame->centre_mm)));
}

// The same, but less near the edge of what the view measured, where a scan is least accurate.
float lk_skin_clarity(const lk_skin_frame *frame, const lk_skin_view *view);

// The step that suits a scan whose pixels are `pixel_mm` wide on the skin.
float lk_skin_sight_step_mm(float pixel_mm);

// A `step_mm` of 0 is chosen to suit the scan. The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_skin_sight_of_scan(lk_skin_sight *out, lk_actor_source *source, float step_mm,
                                              const lk_job *job, lk_error *err);

// The same for an actor's neutral, drawn with its stored albedo and displacement.
LK_MUST_CHECK lk_status lk_skin_sight_of_actor(lk_skin_sight *out, const lk_actor *actor, const lk_job *job,
                                               lk_error *err);

// Takes over both pictures, after a failure too. They lie on the camera's grid.
LK_MUST_CHECK lk_status lk_skin_sight_add(lk_skin_sight *sight, const lk_camera *camera, lk_image *depth_mm,
                                          lk_image *albedo, const lk_job *job, lk_error *err);
void lk_skin_sight_free(lk_skin_sight *sight);

// Bilinear; 0 outside the picture, or beside a hole or a step.
float lk_skin_sight_depth(const lk_skin_view *view, lk_vec2 at_px);

// The view that shows the skin best, of those in which the surface lies within `slack_mm` of it,
// which may be infinite. NULL if there is none.
const lk_skin_view *lk_skin_sight_best(const lk_skin_sight *sight, const lk_skin_frame *frame,
                                       float slack_mm);

// Where the line through `point_mm` along the unit vector `along` meets the surface, as a distance along it.
// False unless it does so within `reach_mm`.
bool lk_skin_sight_meet(float *distance_mm, const lk_skin_view *view, lk_vec3 point_mm, lk_vec3 along,
                        float reach_mm);

// Where a decal of `level` lies in that level's texture.
lk_decal_warp lk_skin_sight_warp(const lk_skin_sight *sight, const lk_skin_view *view,
                                 const lk_skin_frame *frame, lk_skin_level level);

// The reverse: moves `frame`, which is a guess at the skin's slope, onto the surface. False if that is not
// known there.
bool lk_skin_sight_lift(lk_skin_frame *frame, const lk_skin_sight *sight, const lk_skin_view *view,
                        const lk_decal_warp *warp, const lk_decal *decal, lk_skin_level level);
