// reconstruct/actor/fit/portrait.h: a face seen from straight ahead, with no perspective.
#pragma once
#include "core/geometry/pose.h"
#include "reconstruct/actor/source/source.h"

#define LK_PORTRAIT_PX_MM 0.25f
#define LK_PORTRAIT_EMPTY_MM (-1e4f)

enum {
    LK_PORTRAIT_Z,     // of the foremost surface, or LK_PORTRAIT_EMPTY_MM
    LK_PORTRAIT_LIGHT, // the logarithm of the albedo's green
    LK_PORTRAIT_OPEN,  // 1 between parted lids or lips
    LK_PORTRAIT_PLANES,
};

// Rows run up, with y. Zeroed, it is empty and safe to free.
typedef struct {
    lk_image planes;
    lk_vec2 corner_mm; // x and y of the first pixel
} lk_portrait;

// The shape of the eyes, nose and mouth about `centre_mm`, in a frame where the face looks along +Z.
LK_MUST_CHECK lk_status lk_portrait_draw(lk_portrait *out, const lk_mesh *mesh, const lk_pose *face_from_mesh,
                                         lk_vec3 centre_mm, lk_error *err);
void lk_portrait_free(lk_portrait *portrait);

// Fills in the other planes from the albedo and masks of the views that look at it most squarely.
LK_MUST_CHECK lk_status lk_portrait_paint(const lk_portrait *portrait, const lk_actor_source *source,
                                          const lk_pose *scan_from_face, const lk_job *job, lk_error *err);

// For a modelled skin, which has no views: it is open where it drops out of sight and comes back.
void lk_portrait_find_pits(const lk_portrait *portrait);

static inline lk_vec2 lk_portrait_pixel(const lk_portrait *portrait, lk_vec3 point_mm) {
    return (lk_vec2){(point_mm.x - portrait->corner_mm.x) / LK_PORTRAIT_PX_MM,
                     (point_mm.y - portrait->corner_mm.y) / LK_PORTRAIT_PX_MM};
}

// At the nearest pixel.
static inline float lk_portrait_at(const lk_portrait *portrait, int plane, float x_px, float y_px) {
    return lk_image_sample(&portrait->planes, plane, roundf(x_px), roundf(y_px));
}

static inline lk_vec3 lk_portrait_point(const lk_portrait *portrait, float x_px, float y_px) {
    return (lk_vec3){portrait->corner_mm.x + x_px * LK_PORTRAIT_PX_MM,
                     portrait->corner_mm.y + y_px * LK_PORTRAIT_PX_MM,
                     lk_portrait_at(portrait, LK_PORTRAIT_Z, x_px, y_px)};
}
