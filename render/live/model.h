// render/live/model.h: a scan or an actor made ready for a graphics card, for the window and the page alike.
#pragma once
#include "render/live/maps.h"

enum {
    LK_SKY_DIRECTIONS = 128, // as lk_sphere_point spreads them
    LK_SKY_MAPS_ACROSS = 8,  // an actor moves, so it has the square of this many maps of depths instead
    LK_SHADOW_SIDE = 2048,   // of the lamp's map of depths, and of all those together
    LK_STEPS_PER_MM = 256,
    LK_STEPS_PER_TEXEL = 16,
    LK_STEPS_PER_NORMAL = 63,
    LK_MODEL_VERTEX_WORDS = 12,
};

// Whole numbers, which a page can hold exactly in few bytes.
typedef struct {
    int32_t position[3], texel_x; // from the atlas's left edge
    int32_t normal[3], texel_y;
    uint32_t blocked[LK_SKY_DIRECTIONS / 32]; // a bit for each direction in which the mesh hides the sky
} lk_model_vertex;

enum { LK_FIGURE_ONE = 1 << 17, LK_FIGURE_COARSE_ONE = 1 << 10 };
enum { LK_KIND_MIRRORED_SKIN, LK_KIND_SKIN, LK_KIND_PAINT, LK_KIND_PICTURE }; // and then each later picture

// An actor's. Its place comes from the pose.
typedef struct {
    int32_t vertex, neighbours[2], u; // the actor's, and the steps from it to two that it has edges to
    int32_t edge_shares[2], kind, v;  // of the tangent; these and the paint are coarse
    int32_t paint[4];                 // the colour and roughness of a part that is not baked
} lk_figure_vertex;

// Zeroed, it is empty and safe to free.
typedef struct {
    size_t vertex_count, triangle_count;
    bool is_actor;
    union {
        lk_model_vertex *vertices;
        lk_figure_vertex *figure;
    };
    lk_triangle *triangles;
    lk_live_maps maps;
    lk_vec3 middle_mm; // of a ball that holds it
    float radius_mm;
    float lift_mm;  // a point this far above the surface is clear of its own shadow
    float texel_mm; // the finest detail in its maps
} lk_model;

// `asset` was opened from `scan`, and has triangles. After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_model_make(lk_model *out, const lk_asset *asset, const lk_scan *scan,
                                      lk_atlas_limits limits, const lk_job *job, lk_error *err);
void lk_model_free(lk_model *model);

// A ball that holds the mesh.
void lk_model_enclose(lk_vec3 *middle_mm, float *radius_mm, const lk_mesh *mesh);

// Two texels of the lamp's map, for a ball of this radius.
static inline float lk_shadow_bias_mm(float radius_mm) { return 4 * radius_mm / LK_SHADOW_SIDE; }
