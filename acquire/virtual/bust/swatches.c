#include "acquire/virtual/bust/swatches.h"

#include "acquire/virtual/random.h"

#include <string.h>

// Texels round each swatch that repeat its edge, so that filtering finds nothing else.
#define MARGIN_PX 2.0f

static const struct {
    lk_bust_part part;
    lk_vec3 albedo;
    float reflectance, roughness;
} materials[LK_SWATCH_COUNT] = {
    [LK_SWATCH_EYEBALL] = {LK_PART_EYE, {0.62f, 0.57f, 0.52f}, 0.025f, 0.05f},
    [LK_SWATCH_LID_LINING] = {LK_PART_EYE, {0.45f, 0.17f, 0.14f}, 0.025f, 0.1f},
    [LK_SWATCH_MOUTH_LINING] = {LK_PART_MOUTH, {0.33f, 0.09f, 0.08f}, 0.025f, 0.12f},
    [LK_SWATCH_TOOTH] = {LK_PART_MOUTH, {0.68f, 0.62f, 0.48f}, 0.04f, 0.1f},
    [LK_SWATCH_HAIR] = {LK_PART_HAIR, {0.035f, 0.02f, 0.012f}, 0.046f, 0.3f},
    [LK_SWATCH_STUBBLE] = {LK_PART_STUBBLE, {0.035f, 0.02f, 0.012f}, 0.046f, 0.3f},
    [LK_SWATCH_CLOTH] = {LK_PART_CLOTH, {0.1f, 0.17f, 0.3f}, 0.006f, 0.6f},
};

static int swatch_side(const lk_asset *bust) { return bust->albedo.width / LK_SWATCH_COUNT; }

// `grain` is random from one column to the next, which is round the iris.
static lk_vec3 eyeball_albedo(float down, float grain) {
    const lk_vec3 pupil = {0.004f, 0.004f, 0.004f}, inner = {0.13f, 0.07f, 0.025f},
                  outer = {0.07f, 0.075f, 0.045f}, corner = {0.58f, 0.36f, 0.31f};
    const float angle_deg = down * LK_EYEBALL_REACH_DEG, radius = angle_deg / LK_IRIS_REACH_DEG;
    const lk_vec3 iris = lk_scale(lk_lerp(inner, outer, lk_smoothstep(0.4f, 0.8f, radius)),
                                  (1 + 0.2f * grain) * lk_smoothstep(1.15f, 0.7f, radius));
    const lk_vec3 sclera =
        lk_lerp(materials[LK_SWATCH_EYEBALL].albedo, corner, lk_smoothstep(40, 85, angle_deg + 4 * grain));
    return lk_lerp(lk_lerp(pupil, iris, lk_smoothstep(0.3f, 0.38f, radius)), sclera,
                   lk_smoothstep(0.95f, 1.08f, radius));
}

static void paint_texel(const lk_asset *bust, int x, int y) {
    const int side = swatch_side(bust);
    const lk_swatch swatch = (lk_swatch)lk_min_int(x / side, LK_SWATCH_COUNT - 1);
    const float down = lk_clamp(((float)y + 0.5f - MARGIN_PX) / ((float)side - 2 * MARGIN_PX), 0, 1);
    const float column = lk_random_normal(1, (uint32_t)x), row = lk_random_normal(2, (uint32_t)y);
    lk_vec3 albedo = materials[swatch].albedo;
    if (swatch == LK_SWATCH_EYEBALL) albedo = eyeball_albedo(down, column);
    if (swatch == LK_SWATCH_MOUTH_LINING) albedo = lk_scale(albedo, 1 - 0.7f * down);
    if (swatch == LK_SWATCH_CLOTH) albedo = lk_scale(albedo, 1 + 0.04f * (column + row));
    const size_t at = lk_image_index(&bust->albedo, x, bust->albedo.width + y);
    lk_image_set3(&bust->albedo, at, albedo);
    bust->specular.pixels[at] = materials[swatch].reflectance;
    bust->roughness.pixels[at] = materials[swatch].roughness;
}

static lk_status lengthen(lk_image *map, int rows, lk_error *err) {
    lk_image longer;
    const lk_status status = lk_image_create(&longer, map->width, map->height + rows, map->channels, err);
    if (status) return status;
    for (int c = 0; c < map->channels; c++)
        memcpy(lk_image_plane(&longer, c), lk_image_plane(map, c), lk_image_area(map) * sizeof(float));
    lk_image_free(map);
    *map = longer;
    return LK_OK;
}

lk_status lk_swatches_add(lk_asset *bust, lk_error *err) {
    const int size = bust->albedo.width, side = swatch_side(bust);
    lk_status status;
    LK_TRY(lengthen(&bust->albedo, side, err));
    LK_TRY(lengthen(&bust->specular, side, err));
    LK_TRY(lengthen(&bust->roughness, side, err));
    LK_TRY(lengthen(&bust->displacement_mm, side, err));
    for (int y = 0; y < side; y++)
        for (int x = 0; x < size; x++) paint_texel(bust, x, y);
    for (size_t i = 0; i < 3 * bust->mesh.triangle_count; i++)
        bust->uvs[i].y = lk_mix((float)side / (float)(size + side), 1, bust->uvs[i].y);
done:
    return status;
}

lk_vec2 lk_swatch_uv(const lk_asset *bust, lk_swatch swatch, float across, float down) {
    const float side = (float)swatch_side(bust), inner = side - 2 * MARGIN_PX;
    return (lk_vec2){((float)swatch * side + MARGIN_PX + across * inner) / (float)bust->albedo.width,
                     (MARGIN_PX + (1 - down) * inner) / (float)bust->albedo.height};
}

lk_bust_part lk_bust_part_of(const lk_asset *bust, size_t triangle) {
    const lk_vec2 texel = lk_asset_texel(&bust->albedo, bust->uvs[3 * triangle]);
    return texel.y < (float)bust->albedo.width ? LK_PART_SKIN
                                               : materials[(int)texel.x / swatch_side(bust)].part;
}
