// reconstruct/merge/sheet.h: a scan's surface and skin as one of its cameras sees them.
#pragma once
#include "core/formats/scan.h"
#include "core/geometry/mesh.h"
#include "core/image/image.h"
#include "core/job.h"

// A sheet lies on a grid whose pixels are vertices of the scan's mesh, so it loses nothing of them. Scans are
// compared on its coarser *cells*. A zeroed sheet is empty and safe to free.
typedef struct {
    int view;
    lk_camera camera;  // the view's, binned if the mesh is
    lk_image depth_mm; // 0 where there is no surface
    int bin;           // its pixels along a cell
    lk_camera cells;
    lk_lens lens;     // of the cells
    lk_image cell_mm; // the depth
    lk_image facing;  // the cosine between the normal and the ray; 0 beside an edge
    lk_image texture; // fine colour and relief, as lk_texture_extract gives it
    int look_bin;     // the view's pixels along one of the next two's
    lk_lens look_lens;
    lk_image colour, specular; // three channels each, or empty
} lk_skin_sheet;

// The bin of the camera's grid on which a fair share of the mesh's vertices lie, or 0 if there is none.
int lk_skin_sheet_find_grid(const lk_camera *camera, const lk_mesh *mesh);

// 0 where the camera sees none of it. The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_depth_of_mesh(lk_image *out, const lk_camera *camera, const lk_mesh *mesh,
                                         const lk_job *job, lk_error *err);

// `folder` is the scan's. The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_skin_sheet_open(lk_skin_sheet *out, const char *folder, const lk_scan *scan,
                                           int view, int grid_bin, const lk_mesh *mesh, const lk_job *job,
                                           lk_error *err);

// Works the cells' lens, depth and facing out again, after a change to `camera` or `depth_mm`.
LK_MUST_CHECK lk_status lk_skin_sheet_update(lk_skin_sheet *sheet, const lk_job *job, lk_error *err);

// The normal at a cell, from those `reach` cells away; 0 if they are not all on one surface.
lk_vec3 lk_skin_sheet_normal(const lk_skin_sheet *sheet, int x, int y, int reach);

// The value of `colour` or `specular` at a point; 0 if that is empty.
lk_vec3 lk_skin_sheet_look(const lk_skin_sheet *sheet, const lk_image *look, lk_vec3 point_mm);

void lk_skin_sheet_free(lk_skin_sheet *sheet);
