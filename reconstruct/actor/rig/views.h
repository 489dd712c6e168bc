// reconstruct/actor/rig/views.h: the colours that a scan's cameras saw, at points in face coordinates.
#pragma once
#include "reconstruct/actor/rig/anatomy.h"
#include "reconstruct/actor/rig/rigging.h"
#include "reconstruct/actor/source/source.h"

enum { LK_FACE_VIEWS = 3 };

// Zeroed, it is empty and safe to free.
typedef struct {
    const lk_anatomy *anatomy;
    lk_actor_source source;
    lk_pose scan_from_neutral;
    int view_count; // those that face the sitter, the most squarely first
    int views[LK_FACE_VIEWS];
    lk_lens lenses[LK_FACE_VIEWS];
    lk_image colors[LK_FACE_VIEWS];
} lk_face_views;

// Opens up to `most_views`, and none if the scan has no path or no colour. The caller releases `out`, after a
// failure too.
LK_MUST_CHECK lk_status lk_face_views_open(lk_face_views *out, const lk_anatomy *anatomy,
                                           const lk_rigging_scan *scan, int most_views, const lk_job *job,
                                           lk_error *err);
void lk_face_views_free(lk_face_views *cameras);

// Linear sRGB, whatever stands in the way; black outside the picture.
lk_vec3 lk_face_views_color(const lk_face_views *cameras, int view, lk_vec3 point_mm);

// Moves the point along the first view's ray onto the scan's mesh, of which `depths_mm` is that view's
// picture. False if the ray meets none.
bool lk_face_views_surface(lk_vec3 *point_mm, const lk_face_views *cameras, const lk_image *depths_mm);
