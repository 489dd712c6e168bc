// reconstruct/actor/fit/surface.h: a mesh that points are matched to, and points spread over one.
#pragma once
#include "core/geometry/links.h"
#include "core/geometry/nearest.h"
#include "core/geometry/pose.h"

// Zeroed, it is empty and safe to free.
typedef struct {
    lk_mesh mesh;
    lk_links links;
    lk_vec3 *normals;
    lk_nearest_scene *scene;
} lk_fit_surface;

// A point of a mesh that stays on its triangle as the mesh moves.
typedef struct {
    lk_triangle triangle;
    float shares[3];
} lk_spot;

typedef struct {
    lk_vec3 point_mm, normal;
} lk_oriented;

// Cells of this size keep a scan's shape to a few hundredths of a millimetre, and drop its pores.
#define LK_FINE_CELL_MM 0.8f

// A copy of `mesh`, with the vertices in each cell of a grid merged unless `cell_mm` is 0. After a failure
// `out` is empty.
LK_MUST_CHECK lk_status lk_fit_surface_create(lk_fit_surface *out, const lk_mesh *mesh, float cell_mm,
                                              const lk_job *job, lk_error *err);
void lk_fit_surface_free(lk_fit_surface *surface);

// After its vertices have been moved.
LK_MUST_CHECK lk_status lk_fit_surface_refresh(lk_fit_surface *surface, const lk_job *job, lk_error *err);

// The nearest point that faces within 60 degrees of the same way, with its smooth normal. False if there is
// none in reach, or if it lies on a rim, past which the surface may go anywhere.
bool lk_fit_surface_match(lk_oriented *out, const lk_fit_surface *surface, lk_oriented from, float reach_mm);

static inline lk_oriented lk_spot_on(const lk_spot *spot, const lk_vec3 *positions_mm,
                                     const lk_vec3 *normals) {
    return (lk_oriented){lk_triangle_blend(positions_mm, spot->triangle, spot->shares),
                         lk_unit(lk_triangle_blend(normals, spot->triangle, spot->shares))};
}

// At right angles to the triangle, and as long as its area.
static inline lk_vec3 lk_triangle_area(const lk_vec3 *positions_mm, lk_triangle triangle) {
    const lk_vec3 first = positions_mm[triangle.corner[0]];
    return lk_scale(lk_cross(lk_sub(positions_mm[triangle.corner[1]], first),
                             lk_sub(positions_mm[triangle.corner[2]], first)),
                    0.5f);
}

float lk_mesh_area_mm2(const lk_mesh *mesh);

// Spreads `count` spots over a mesh that has some area. Each triangle's share goes as its area to this power.
void lk_spots_spread(lk_spot *out, int count, const lk_mesh *mesh, float power);

// One of three spots that together integrate a quadratic over the triangle.
static inline lk_spot lk_spot_third(lk_triangle triangle, int which) {
    lk_spot spot = {triangle, {1.0f / 6, 1.0f / 6, 1.0f / 6}};
    spot.shares[which] = 2.0f / 3;
    return spot;
}

// All the vertices of `mesh`, and the triangles whose corners all have this region; all, if `regions` is
// NULL.
LK_MUST_CHECK lk_status lk_mesh_of_region(lk_mesh *out, const lk_mesh *mesh, const uint8_t *regions,
                                          int region, lk_error *err);
