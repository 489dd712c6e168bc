// core/image/raster.h: which triangle is nearest at each point of a grid.
#pragma once
#include "core/geometry/mesh.h"
#include "core/image/image.h"

#include <stdatomic.h>

// Zeroed cells are empty.
typedef struct {
    lk_rect rect;
    _Atomic uint64_t *cells;
} lk_raster;

// Corners are x and y on the grid, and a depth in z. Threads may draw at once, in any order.
void lk_raster_draw(const lk_raster *raster, const lk_vec3 corners[3], uint32_t triangle);

LK_INLINE uint32_t lk_raster_triangle(const lk_raster *raster, int x, int y) {
    const size_t at =
        (size_t)(y - raster->rect.y) * (size_t)raster->rect.width + (size_t)(x - raster->rect.x);
    return ~(uint32_t)atomic_load_explicit(&raster->cells[at], memory_order_relaxed);
}

// Each corner's share at a point. Outside the triangle, one or two are negative.
LK_INLINE lk_vec3 lk_raster_shares(const lk_vec3 corners[3], float x, float y) {
    const lk_vec3 across = {corners[0].x - x, corners[1].x - x, corners[2].x - x};
    const lk_vec3 areas = lk_cross(across, (lk_vec3){corners[0].y - y, corners[1].y - y, corners[2].y - y});
    const float whole = areas.x + areas.y + areas.z;
    return fabsf(whole) > 1e-12f ? lk_scale(areas, 1 / whole) : (lk_vec3){1, 0, 0};
}
