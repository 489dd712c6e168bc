// core/asset.h: a thing to draw: a mesh, and maps of its skin addressed by UV.
#pragma once
#include "core/geometry/mesh.h"
#include "core/image/image.h"

// What a scan's views show at a vertex, in units of 1 / LK_SKIN_ONE. Normals are in the mesh's own frame.
enum {
    LK_SKIN_ALBEDO = 0, // red, green and blue
    LK_SKIN_SPECULAR = 3,
    LK_SKIN_ROUGHNESS = 4,
    LK_SKIN_NORMALS = 5, // x, y and z of the specular normal, and then of red's, green's and blue's
    LK_SKIN_VALUES = 17,
    LK_SKIN_ONE = 16384,
};

typedef struct {
    int16_t values[LK_SKIN_VALUES];
} lk_skin_vertex;

// Owns its mesh, UVs and maps. A zeroed asset is empty and safe to free. It is shaded smooth, with the
// mesh's vertex normals, so triangles share their vertices across UV seams too.
typedef struct {
    lk_mesh mesh;
    // Corner k of triangle t is uvs[3 * t + k]. As in OBJ, (0, 0) is a map's bottom left corner and (1, 1)
    // its top right; a map's first row is its top. NULL if the asset has no maps.
    lk_vec2 *uvs;
    // Each map has a size of its own, or is empty and stands for the value given here.
    lk_image albedo;          // linear sRGB; a grey of 0.5
    lk_image specular;        // one channel: reflectance at normal incidence; LK_SKIN_REFLECTANCE
    lk_image roughness;       // one channel: GGX alpha; 0.3
    lk_image displacement_mm; // one channel: fine relief along the normal, drawn as bump; 0
    // A scan has a vertex for each pixel, and this in place of UVs and maps; it is NULL in any other asset.
    // Every value is usable: what no view measured has been filled in.
    lk_skin_vertex *skin;
    // An actor has this in place of them, and its mesh has the look's `drawn` triangles; it is NULL in any
    // other asset.
    struct lk_look *look;
    float scatter_radius_mm[3]; // as in scan.json; 0 for skin's usual
} lk_asset;

void lk_asset_free(lk_asset *asset);

// Where `uv` falls in `map`, with pixel centres at integers, as lk_image_sample takes it.
LK_INLINE lk_vec2 lk_asset_texel(const lk_image *map, lk_vec2 uv) {
    return (lk_vec2){uv.x * (float)map->width - 0.5f, (1 - uv.y) * (float)map->height - 0.5f};
}
