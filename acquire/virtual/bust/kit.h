// acquire/virtual/bust/kit.h: adds parts that are not skin to a finished bust.
#pragma once
#include "acquire/virtual/bust/swatches.h"
#include "core/geometry/rays.h"

// A zeroed kit is safe to free.
typedef struct {
    lk_asset *bust;     // borrowed, with room for every part
    lk_mesh bare;       // its mesh as it was
    lk_ray_scene *rays; // of that; the caller makes them, if it is to find the skin
} lk_kit;

// Gives `bust` its swatches, and room in its mesh. The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_kit_create(lk_kit *out, lk_asset *bust, lk_error *err);
void lk_kit_free(lk_kit *kit);

typedef struct {
    lk_vec3 at_mm, normal;
} lk_skin_point;

// Where a ray meets the bare bust. False if it does not.
bool lk_kit_find_skin(lk_skin_point *out, const lk_kit *kit, lk_vec3 from_mm, lk_vec3 direction);

// The point of the bare face that lies at (x, y) in a front view.
lk_skin_point lk_kit_face(const lk_kit *kit, float x_mm, float y_mm);

uint32_t lk_kit_add_vertex(const lk_kit *kit, lk_vec3 position_mm);
void lk_kit_add_triangle(const lk_kit *kit, lk_triangle triangle, const lk_vec2 uvs[3]);

// A grid of points, row by row, with the whole swatch stretched over it.
void lk_kit_add_sheet(const lk_kit *kit, const lk_vec3 *points_mm, int columns, int rows, lk_swatch swatch);
