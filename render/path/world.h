// render/path/world.h: what stands in one frame, and what lights it. It borrows all that it points to.
// Lengths are millimetres and colours linear sRGB.
#pragma once
#include "core/asset.h"
#include "core/geometry/placement.h"

#include <stdbool.h>

enum { LK_MAX_OBJECTS = 4096, LK_MAX_LAMPS = 4096 };

typedef enum {
    LK_MATERIAL_SKIN,  // the asset's maps, drawn as the render's `shading` says
    LK_MATERIAL_PAINT, // Lambert under a GGX lobe; with a `specular` of 0, plain matte
    LK_MATERIAL_METAL, // GGX; with a `roughness` of 0, a mirror
    LK_MATERIAL_GLASS, // smooth, and the mesh must be closed
} lk_material_kind;

typedef struct {
    lk_material_kind kind;
    lk_vec3 color;   // times the asset's albedo if it has one, and in its place if not
    float specular;  // times the asset's reflectance, or LK_SKIN_REFLECTANCE
    float roughness; // GGX alpha; below 0, the asset's own
    float scatter;   // times how far light spreads in skin
    float index;     // of glass
} lk_material;

static const lk_material lk_skin_material = {LK_MATERIAL_SKIN, {1, 1, 1}, 1, -1, 1, 1.5f};

typedef struct {
    const lk_asset *asset;
    lk_material material;
    lk_movement motion; // stage from object; the scale is above 0
    // Optional: the vertices in the object's own frame, in place of the mesh's, at times spread evenly over
    // the shutter. Each array has a spare at its end, as a mesh's has. The last two may be NULL, and are as
    // in lk_movement.
    int shape_count;
    const lk_vec3 *shapes[LK_MAX_MOTION_STEPS], *shape_before, *shape_after;
    const struct lk_guise *guise; // an actor's, at shutter time 0.5. It has shapes too.
    // Optional: its alpha at each vertex, to the camera alone. Where that is 0 it hides what is behind, and
    // casts shadows.
    const float *coverage;
    bool flat; // shaded facet by facet, as a box or a floor should be
} lk_object;

typedef enum {
    LK_LAMP_POINT,       // `color` is its irradiance, head on at a metre; size.x is its diameter, or 0
    LK_LAMP_DIRECTIONAL, // `color` is its irradiance, head on; size.x is its width in radians, or 0
    LK_LAMP_RECTANGLE,   // `color` is its radiance; `size` is along its own x and y
    LK_LAMP_DISC,        // likewise, and size.x is its diameter
    LK_LAMP_PROBE,       // `color` scales the probe, which only the motion's rotation moves
} lk_lamp_kind;

// A lamp shines along its own +Z. The camera does not see it, except for a probe, but mirrors do.
typedef struct {
    lk_lamp_kind kind;
    lk_vec3 color;
    lk_vec2 size;
    lk_movement motion;
    const lk_image *probe; // latitude-longitude, as core/image/probe.h reads it; NULL is 1 everywhere
} lk_lamp;

typedef struct {
    int object_count, lamp_count;
    const lk_object *objects;
    const lk_lamp *lamps;
} lk_world;
