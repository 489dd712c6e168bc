// reconstruct/surface/fusion.h: one surface from all that the views measured.
#pragma once
#include "core/formats/scan.h"
#include "core/geometry/mesh.h"
#include "reconstruct/surface/piece.h"

typedef struct {
    lk_surface_kind kind;
    int view_count;
    int reference; // the first view: it keeps all that it sees well, and alone gives a relief
    bool gives_normals[LK_MAX_CAMERAS]; // false where a view's tilt only repeats its range map
    float detail;                       // as in lk_scan_settings
    const lk_image *albedo; // the reference's, at any size: a relief leaves out its plain backdrop
} lk_fusion_options;

// A zeroed surface is empty and safe to free.
typedef struct {
    const lk_camera *camera; // the reference's, or its range map's if there is only stereo; borrowed
    lk_image depth_mm;       // all that this camera sees of the surface
    float steepest;          // as in lk_depth_mesh_options
    int piece_count;         // 0 if no other view adds anything, so that `depth_mm` is the whole surface
    lk_piece pieces[LK_MAX_CAMERAS];
} lk_fusion;

// Reads the views' range maps and tilts as they stand, and improves both: an embossed surface leaves its own
// normals in every tilt. The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_fusion_build(lk_fusion *out, lk_normal_view *views,
                                        const lk_fusion_options *options, const lk_job *job, lk_error *err);

// The pieces as one mesh, with a vertex at about every `stride` of the reference's pixels: 1 gives every
// view's full resolution. The mesh may be empty. The caller releases it.
LK_MUST_CHECK lk_status lk_fusion_mesh(lk_mesh *out, const lk_fusion *surface, int stride, const lk_job *job,
                                       lk_error *err);

void lk_fusion_free(lk_fusion *surface);
