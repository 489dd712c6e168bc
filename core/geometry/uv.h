// core/geometry/uv.h: UDIM tiles, and polygons drawn into one of them.
#pragma once
#include "core/geometry/polygons.h"

#include <stdbool.h>

enum { LK_FIRST_UV_TILE = 1001, LK_UV_BAND_ROWS = 32 };

// The UDIM number, or 0 outside all tiles.
LK_INLINE int lk_uv_tile(lk_vec2 uv) {
    return uv.x >= 0 && uv.x < 10 && uv.y >= 0 && uv.y < 100 ? LK_FIRST_UV_TILE + (int)uv.x + 10 * (int)uv.y
                                                             : 0;
}

// Where `uv` lies in the picture of UDIM tile `number`: rows from the top, and texel centres at integers.
LK_INLINE lk_vec2 lk_uv_texel_position(lk_vec2 uv, int number, int size) {
    const int column = (number - LK_FIRST_UV_TILE) % 10, row = (number - LK_FIRST_UV_TILE) / 10;
    return (lk_vec2){(uv.x - (float)column) * (float)size - 0.5f,
                     ((float)row + 1 - uv.y) * (float)size - 0.5f};
}

// The tile of the triangle's middle.
int lk_uv_triangle_tile(const lk_polygons *polygons, size_t triangle);

typedef struct {
    uint32_t triangle; // or LK_NO_TRIANGLE
    float u, v;        // the shares of its second and third corners
    // 0 within the triangle. In the margin, the distance to it in texels; the shares then lie beyond it, on
    // its plane, but none is below -0.5.
    float outside;
} lk_uv_texel;

// The triangles of one tile, sorted for drawing. Zeroed, it is empty and safe to free.
typedef struct {
    const lk_polygons *polygons;
    int number, size, band_count;
    float margin;     // in texels, round each island
    uint8_t *rims;    // for each triangle, bit k is set if the edge from corner k bounds an island
    uint32_t *starts; // of each band in `triangles`, and then the end
    uint32_t *triangles;
} lk_uv_chart;

// Borrows `polygons`. Takes the triangles t for which chosen[t] holds, or all if that is NULL. After a
// failure `out` is empty.
LK_MUST_CHECK lk_status lk_uv_chart_create(lk_uv_chart *out, const lk_polygons *polygons, const bool *chosen,
                                           int number, int size, float margin, lk_error *err);
void lk_uv_chart_free(lk_uv_chart *chart);

// The rows of a band: LK_UV_BAND_ROWS, unless the tile is smaller.
static inline int lk_uv_band_rows(const lk_uv_chart *chart) {
    return lk_min_int(LK_UV_BAND_ROWS, chart->size);
}

// Fills a band's rows of `size` texels each. Where triangles overlap, the first wins. Safe from several
// threads.
void lk_uv_draw(lk_uv_texel *out, const lk_uv_chart *chart, int band);

// How a triangle's shares change from one texel to the next: u's by `across.x` along a row and `down.x` down
// a column, and v's by the y of each. Zero if it has no area.
void lk_uv_steps(lk_vec2 *across, lk_vec2 *down, const lk_polygons *polygons, size_t triangle, int size);
