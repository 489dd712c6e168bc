#include "core/image/raster.h"

#include <string.h>

// A scan's vertices lie on the very points of the grid, where rounding must not open a hole.
#define SLACK 0.01f

LK_INLINE float least(float a, float b, float c) { return lk_min(lk_min(a, b), c); }
LK_INLINE float greatest(float a, float b, float c) { return lk_max(lk_max(a, b), c); }

// A cell holds the complement of the depth's bits and the triangle's, so the greatest is the nearest.
LK_INLINE void keep_nearest(_Atomic uint64_t *cell, float depth, uint32_t triangle) {
    uint32_t bits;
    memcpy(&bits, &depth, sizeof bits);
    const uint64_t value = ~((uint64_t)bits << 32 | triangle);
    uint64_t held = atomic_load_explicit(cell, memory_order_relaxed);
    while (held < value && !atomic_compare_exchange_weak(cell, &held, value)) continue;
}

void lk_raster_draw(const lk_raster *raster, const lk_vec3 corners[3], uint32_t triangle) {
    const lk_rect rect = raster->rect;
    const lk_vec3 a = corners[0], b = corners[1], c = corners[2], depths = {a.z, b.z, c.z};
    // Counted from one before the first, so that truncation rounds down.
    const float x0 = (float)rect.x - 1, y0 = (float)rect.y - 1;
    const int left = (int)lk_max(least(a.x, b.x, c.x) - SLACK - x0, 0);
    const int right = (int)lk_min(greatest(a.x, b.x, c.x) + SLACK - x0, (float)rect.width);
    const int top = (int)lk_max(least(a.y, b.y, c.y) - SLACK - y0, 0);
    const int bottom = (int)lk_min(greatest(a.y, b.y, c.y) + SLACK - y0, (float)rect.height);
    const float twice_area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
    if (least(a.z, b.z, c.z) <= 0 || fabsf(twice_area) < 1e-4f) return;
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++) {
            const lk_vec3 shares = lk_raster_shares(corners, (float)(x + rect.x), (float)(y + rect.y));
            if (least(shares.x, shares.y, shares.z) >= -SLACK)
                keep_nearest(&raster->cells[(size_t)y * (size_t)rect.width + (size_t)x],
                             lk_dot(shares, depths), triangle);
        }
}
