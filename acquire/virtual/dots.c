#include "acquire/virtual/dots.h"

#include "acquire/virtual/random.h"
#include "core/geometry/rays.h"
#include "core/geometry/vector2.h"
#include "core/memory.h"

enum { PLAIN_MAP_SIDE = 1024 }; // for an asset with no albedo map

// A dot fades over this share of its radius, each way.
#define SOFTNESS 0.15f

// Squares across x and y, each with a dot wholly inside it.
typedef struct {
    int side;
    lk_vec2 corner_mm;
    float spacing_mm, radius_mm;
    lk_vec3 *centres_mm; // infinitely far where the square misses the asset
} stencil;

static float jitter(uint32_t key, int index) {
    return (float)(lk_random_bits(key, (uint32_t)index) % 1024) / 1024 - 0.5f;
}

static void place_dots(const stencil *s, const lk_ray_scene *rays, float from_z_mm, uint32_t key) {
    const float room = 1 - 2 * (1 + SOFTNESS) * s->radius_mm / s->spacing_mm;
    for (int row = 0, i = 0; row < s->side; row++)
        for (int column = 0; column < s->side; column++, i++) {
            float x = (float)column + 0.5f + 0.5f * room * jitter(key, 2 * i);
            float y = (float)row + 0.5f + 0.5f * room * jitter(key, 2 * i + 1);
            lk_vec3 at_mm = {s->corner_mm.x + x * s->spacing_mm, s->corner_mm.y + y * s->spacing_mm,
                             from_z_mm};
            lk_hit hit;
            at_mm.z -= lk_ray_cast(&hit, rays, at_mm, (lk_vec3){0, 0, -1}) ? hit.distance : INFINITY;
            s->centres_mm[i] = at_mm;
        }
}

static float paint_at(const stencil *s, lk_vec3 point_mm) {
    float x = (point_mm.x - s->corner_mm.x) / s->spacing_mm,
          y = (point_mm.y - s->corner_mm.y) / s->spacing_mm;
    if (!(x >= 0 && y >= 0 && x < (float)s->side && y < (float)s->side)) return 0;
    float distance_mm = lk_length(lk_sub(point_mm, s->centres_mm[(int)y * s->side + (int)x]));
    return lk_smoothstep(1 + SOFTNESS, 1 - SOFTNESS, distance_mm / s->radius_mm);
}

// Twice the signed area.
static float span(lk_vec2 a, lk_vec2 b, lk_vec2 c) { return lk_cross2(lk_sub2(b, a), lk_sub2(c, a)); }

// Paints a texel past the triangle's edges too, so that a seam does not show.
static void paint_triangle(const lk_image *mask, const stencil *s, const lk_asset *asset, size_t triangle) {
    lk_vec2 t[3], low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (int k = 0; k < 3; k++) {
        t[k] = lk_asset_texel(mask, asset->uvs[3 * triangle + (size_t)k]);
        low = (lk_vec2){lk_min(t[k].x, low.x), lk_min(t[k].y, low.y)};
        high = (lk_vec2){lk_max(t[k].x, high.x), lk_max(t[k].y, high.y)};
    }
    const float area = span(t[0], t[1], t[2]), right = (float)mask->width - 1,
                bottom = (float)mask->height - 1;
    if (!(fabsf(area) > 1e-6f)) return;
    float margin[3];
    for (int k = 0; k < 3; k++)
        margin[k] =
            hypotf(t[(k + 1) % 3].x - t[(k + 2) % 3].x, t[(k + 1) % 3].y - t[(k + 2) % 3].y) / fabsf(area);
    for (int y = (int)lk_clamp(low.y, 0, bottom); y <= (int)lk_clamp(high.y + 1, 0, bottom); y++)
        for (int x = (int)lk_clamp(low.x, 0, right); x <= (int)lk_clamp(high.x + 1, 0, right); x++) {
            lk_vec3 point_mm = {0};
            bool near = true;
            for (int k = 0; k < 3; k++) {
                float share = span((lk_vec2){(float)x, (float)y}, t[(k + 1) % 3], t[(k + 2) % 3]) / area;
                near &= share >= -margin[k];
                point_mm = lk_add_scaled(
                    point_mm, asset->mesh.positions_mm[asset->mesh.triangles[triangle].corner[k]], share);
            }
            float *texel = &lk_image_row(mask, 0, y)[x];
            if (near) *texel = lk_max(paint_at(s, point_mm), *texel);
        }
}

static lk_status draw_mask(const lk_image *mask, const lk_asset *asset, const lk_virtual_options *options,
                           const lk_job *job, lk_error *err) {
    stencil s = {.side = (int)ceilf(options->field_mm / options->dot_spacing_mm),
                 .spacing_mm = options->dot_spacing_mm,
                 .radius_mm = options->dot_diameter_mm / 2};
    const float reach_mm = (float)s.side * s.spacing_mm / 2;
    s.corner_mm = (lk_vec2){options->aim_mm.x - reach_mm, options->aim_mm.y - reach_mm};
    lk_ray_scene *rays = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(s.centres_mm, s.side * s.side, err));
    LK_TRY(lk_ray_scene_create(&rays, &asset->mesh, job, err));
    place_dots(&s, rays, options->aim_mm.z + 1000 * options->scale, lk_random_bits(options->seed, 1002));
    for (size_t t = 0; t < asset->mesh.triangle_count; t++) paint_triangle(mask, &s, asset, t);
done:
    lk_ray_scene_free(rays);
    free(s.centres_mm);
    return status;
}

lk_status lk_dots_paint(lk_image *albedo, lk_image *mask, const lk_asset *asset,
                        const lk_virtual_options *options, const lk_job *job, lk_error *err) {
    *albedo = *mask = (lk_image){0};
    if (!asset->uvs)
        return lk_fail(err, LK_BAD_INPUT, "virtual stage: the subject has no UVs to paint dots by");
    const lk_image *bare = &asset->albedo;
    const int width = bare->pixels ? bare->width : PLAIN_MAP_SIDE,
              height = bare->pixels ? bare->height : PLAIN_MAP_SIDE;
    lk_status status;
    LK_TRY(lk_image_create(albedo, width, height, 3, err));
    LK_TRY(lk_image_create(mask, width, height, 1, err));
    LK_TRY(draw_mask(mask, asset, options, job, err));
    for (int c = 0; c < 3; c++)
        for (size_t i = 0; i < lk_image_area(mask); i++)
            lk_image_plane(albedo, c)[i] =
                lk_mix(bare->pixels ? lk_image_plane(bare, c)[i] : 0.5f, LK_DOT_ALBEDO, mask->pixels[i]);
done:
    return status;
}
