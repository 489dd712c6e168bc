// core/actor.h: a digital actor: one production mesh, its blendshapes and its joints. Its maps stay in its
// folder until they are asked for. docs/actor.md describes the files.
#pragma once
#include "core/geometry/placement.h"
#include "core/geometry/polygons.h"

#include <limits.h>

enum {
    LK_ACTOR_NAME_BYTES = 128,
    LK_LANDMARK_COUNT = 68, // numbered as Multi-PIE's, from 0
    LK_MAX_PARTS = 256,
    LK_MAX_EXPRESSIONS = 256,
    LK_MAX_BLENDSHAPES = 1024,
    LK_MAX_DRIVERS = 4,
    LK_MAX_UV_TILES = 100,
    LK_MAX_ACTOR_VERTICES = 1000000,
};

// What a vertex belongs to. Left and right are the sitter's: the left is at +X.
typedef enum {
    LK_REGION_SKIN,      // the outside of the head, which a camera could see
    LK_REGION_MOUTH,     // joined to the skin, behind the lips
    LK_REGION_SOCKET,    // joined to the skin, behind the lids
    LK_REGION_UPPER_JAW, // teeth and gums, rigid with the skull
    LK_REGION_LOWER_JAW, // teeth, gums and tongue, rigid with the jaw
    LK_REGION_LEFT_EYE,
    LK_REGION_RIGHT_EYE,
    LK_REGION_ATTACHED, // lashes, tear film and the like, which ride on the nearest skin
    LK_REGION_COUNT,
} lk_region;

// The faces that share a material.
typedef struct {
    char name[LK_ACTOR_NAME_BYTES];
    bool baked; // its UVs address the actor's maps, and the rest is unused
    bool clear; // a film or a card that only the studio's own shader can draw, so likeness does not
    // An sRGB picture within the actor's folder, in place of `color`, or empty. It repeats in each UV tile.
    char texture[LK_ACTOR_NAME_BYTES];
    lk_vec3 color;   // linear sRGB
    float roughness; // GGX alpha
} lk_head_part;

// A head's mesh, and what is known of its anatomy. Zeroed, it is empty and safe to free.
typedef struct {
    lk_polygons polygons;
    int part_count;
    lk_head_part *parts;                   // with room for LK_MAX_PARTS
    uint8_t *regions;                      // an lk_region for each vertex
    uint32_t landmarks[LK_LANDMARK_COUNT]; // vertices
} lk_template;

// Takes over `polygons`, after a failure too. Every vertex is skin, and there is one baked part, "skin".
LK_MUST_CHECK lk_status lk_template_create(lk_template *out, lk_polygons *polygons, lk_error *err);
void lk_template_free(lk_template *head);

// Each joint's parent comes before it.
typedef enum {
    LK_JOINT_ROOT, // the shoulders
    LK_JOINT_NECK,
    LK_JOINT_HEAD,
    LK_JOINT_JAW,
    LK_JOINT_LEFT_EYE,
    LK_JOINT_RIGHT_EYE,
    LK_JOINT_COUNT,
} lk_joint;

extern const char *const lk_joint_names[LK_JOINT_COUNT + 1]; // ends with NULL
extern const int lk_joint_parents[LK_JOINT_COUNT];           // -1 for the root

// The shares add up to 1, and at most four are not 0.
typedef struct {
    float share[LK_JOINT_COUNT];
} lk_joint_shares;

// Where a blendshape's weight comes from.
typedef enum {
    LK_DRIVE_CONTROL,    // the animator
    LK_DRIVE_BETWEEN,    // its one driver's weight: it rises from 0 at span[0] to 1 at span[1], and is 0 at
                         // span[2]
    LK_DRIVE_CORRECTIVE, // the product of its drivers' weights
} lk_drive;

static const char *const lk_drive_names[] = {"control", "between", "corrective", NULL};

typedef struct {
    char name[LK_ACTOR_NAME_BYTES];
    char action_unit[LK_ACTOR_NAME_BYTES]; // its name in FACS, such as "AU12L", or empty
    lk_vec3 *offsets_mm;                   // from the neutral, for every vertex
    // The expression whose maps come on with it, or -1, and by how much at each vertex; NULL is 1 everywhere.
    int expression;
    float *map_shares;
    lk_drive drive;
    int driver_count, drivers[LK_MAX_DRIVERS]; // controls that come before it
    float span[3];
    // It is a sum of other controls, as a whole smile is of its halves, so a solver leaves it at 0.
    bool redundant;
} lk_blendshape;

// An actor's maps. An expression has the first four, each as its difference from the neutral's.
typedef enum {
    LK_BAKED_DISPLACEMENT, // millimetres from the flat triangles, along the mesh's smooth normal
    LK_BAKED_ALBEDO,
    LK_BAKED_SPECULAR,
    // In MikkTSpace with +Y, from -1 to 1, against the mesh without its displacement. Each holds all the
    // detail.
    LK_BAKED_NORMAL_SPECULAR,
    LK_BAKED_NORMAL_RED,
    LK_BAKED_NORMAL_GREEN,
    LK_BAKED_NORMAL_BLUE,
    LK_BAKED_FLAT,
    LK_BAKED_ROUGHNESS,
    LK_BAKED_OCCLUSION,
    LK_BAKED_COUNT,
    LK_BAKED_PER_EXPRESSION = LK_BAKED_NORMAL_RED,
} lk_baked;

extern const char *const lk_baked_names[LK_BAKED_COUNT + 1]; // ends with NULL

// A zeroed actor is empty and safe to free.
typedef struct {
    char folder[PATH_MAX]; // where its maps and textures are
    // The template as fitted, in the neutral scan's frame, and then the props that the rig adds.
    lk_template head;
    size_t template_vertex_count, template_uv_count, template_face_count;
    float *seen; // for each vertex: 1 where the neutral scan measured it, down to 0 where it was guessed

    int map_size;                           // texels along a side of each tile
    int tile_count, tiles[LK_MAX_UV_TILES]; // that baked parts use, by UDIM number, rising
    float scatter_radius_mm[3];             // as in scan.json

    // The first `expression_count` shapes are the scanned ones, named as their scans, each with maps.
    int expression_count, shape_count;
    lk_blendshape *shapes; // with room for LK_MAX_BLENDSHAPES

    lk_vec3 joints_mm[LK_JOINT_COUNT]; // at rest, where each has the stage's axes
    lk_joint_shares *joint_shares;     // for each vertex
} lk_actor;

// Takes over `head`, after a failure too. Nothing is seen, there are no shapes, and the head joint holds
// every vertex.
LK_MUST_CHECK lk_status lk_actor_create(lk_actor *out, lk_template *head, lk_error *err);
void lk_actor_free(lk_actor *actor);

// A control with no maps and zeroed offsets, which the actor owns. Fails if the name is taken, in any letter
// case.
LK_MUST_CHECK lk_status lk_actor_add_shape(lk_blendshape **out, lk_actor *actor, const char *name,
                                           lk_error *err);

// By its name or its action unit, in any letter case; -1 if there is none.
int lk_actor_find_shape(const lk_actor *actor, const char *name);

// Adds the mesh, parts and regions of `prop`. No shape moves the new vertices, and the head joint holds them.
LK_MUST_CHECK lk_status lk_actor_add_prop(lk_actor *actor, const lk_template *prop, lk_error *err);

// The template's own vertices and triangles, at `positions_mm`. It is borrowed: never free it.
static inline lk_mesh lk_actor_template_mesh(const lk_actor *actor, lk_vec3 *positions_mm) {
    const lk_polygons *polygons = &actor->head.polygons;
    return (lk_mesh){actor->template_vertex_count,
                     lk_polygons_triangles_before(polygons, actor->template_face_count), positions_mm,
                     polygons->mesh.triangles};
}
