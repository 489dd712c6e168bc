// render/live/maps.h: skin as layers of bytes, which shader.glsl decodes.
#pragma once
#include "core/asset.h"
#include "render/live/atlas.h"

// Each layer holds one number, so a codec can neither subsample it nor mix it with another. A layer that is
// much like another holds their difference, which compresses well. Colours and gloss are square roots.

// Where the pores are.
enum {
    LK_FINE_BRIGHTNESS = 0, // the mean of the albedo's three roots
    LK_FINE_SPECULAR_NORMAL = 1,
    LK_FINE_GREEN_NORMAL = 4,
    LK_FINE_MESH_NORMAL = 7, // less the specular one; an actor has none
    LK_FINE_LAYERS = 10,
};

// These are smooth enough to be kept at half the size in a large atlas.
enum {
    LK_SOFT_RED = 0, // less the brightness
    LK_SOFT_BLUE = 1,
    LK_SOFT_SPECULAR = 2,
    LK_SOFT_ROUGHNESS = 3,
    LK_SOFT_RED_NORMAL = 4,
    LK_SOFT_BLUE_NORMAL = 7, // less the green one
    LK_SOFT_LAYERS = 10,
};

// Each of an actor's expressions has its differences from the neutral, which are not roots. The fine ones are
// the normal's x and y, and the mean albedo. The soft ones are red and blue less that mean, the normal's z,
// and the reflectance.
enum { LK_FINE_CHANGE_LAYERS = 3, LK_SOFT_CHANGE_LAYERS = 4 };

#define LK_CHANGE_MOST_ALBEDO 0.6f
#define LK_CHANGE_MOST_TINT 0.25f
#define LK_CHANGE_MOST_SPECULAR 0.08f

enum {
    LK_MAP_SETS = 5,
    LK_MAP_REDUCTIONS = 3, // how often the fine maps may be halved before one chart bleeds into the next
};

// A value from 0 to 1 is stored times 255, and one from -1 to 1 times 127, plus 128.
typedef struct {
    int width, height, count, reductions;
    uint8_t *codes; // one whole layer after another; owned
} lk_layers;

typedef struct {
    union {
        // The last three are an actor's. Its pictures are its parts' textures, as the roots of three colours.
        struct {
            lk_layers fine, soft, fine_changes, soft_changes, pictures;
        };
        lk_layers sets[LK_MAP_SETS];
    };
    float most_albedo, most_specular; // what the greatest code stands for
} lk_live_maps;

// Every chart takes the same blend of the views, which is the one at the scan's vertices, so there are no
// seams. The caller frees both sets' codes, after a failure too.
LK_MUST_CHECK lk_status lk_maps_bake(lk_live_maps *out, const lk_atlas *atlas, const lk_decimated *surface,
                                     const lk_asset *asset, const lk_scan *scan, const lk_job *job,
                                     lk_error *err);

// The point of the full mesh that a texel shows.
typedef struct {
    uint32_t owner;    // the atlas's triangle that covers the texel or is close by, or else LK_NO_TRIANGLE
    lk_triangle among; // vertices of the full mesh
    lk_vec2 shares;    // of the second and the third
} lk_texel_spot;

// For maps of any other kind: fills one spot for each texel, row by row.
LK_MUST_CHECK lk_status lk_maps_locate(lk_texel_spot *spots, const lk_atlas *atlas,
                                       const lk_decimated *surface, const lk_asset *asset,
                                       const lk_scan *scan, const lk_job *job, lk_error *err);
