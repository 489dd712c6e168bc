// core/look.h: an actor with its maps in memory, and what its surface shows at a point in a pose.
#pragma once
#include "core/formats/texture.h"
#include "core/geometry/tangents.h"
#include "core/posing.h"

typedef struct lk_look {
    lk_actor actor;
    size_t drawn_count;
    uint32_t *drawn; // the triangles of the parts that are not clear
    uint64_t stamp;  // changes with any of the actor's files
    int most_size;
    lk_texture neutral[LK_BAKED_COUNT];             // those that lk_look_at reads
    lk_texture (*changes)[LK_BAKED_PER_EXPRESSION]; // by expression; empty until a pose shows it
    lk_image pictures[LK_MAX_PARTS];                // each part's own texture
} lk_look;

// `path` is an actor. Maps are halved until they are no larger than `most_size`; 0 keeps them. After a
// failure `out` is NULL.
LK_MUST_CHECK lk_status lk_look_open(lk_look **out, const char *path, int most_size, const lk_job *job,
                                     lk_error *err);
void lk_look_free(lk_look *look); // NULL is fine

// A look in one pose, but for the pose's placement. Zeroed, it is empty and safe to free.
typedef struct lk_guise {
    lk_vec3 *positions_mm; // with a spare at the end, as a mesh's
    lk_tangent_space space;
    int layer_count, expressions[LK_MAX_EXPRESSIONS]; // those whose maps show
    float *shares;                                    // of each of those, at each vertex
} lk_guise;

// Reads the maps that the pose needs, so nothing else may use `look` meanwhile. After a failure `out` is
// empty.
LK_MUST_CHECK lk_status lk_guise_create(lk_guise *out, lk_look *look, const lk_actor_pose *pose,
                                        const lk_job *job, lk_error *err);
void lk_guise_free(lk_guise *guise);

// Changes only which maps show, which is quick.
LK_MUST_CHECK lk_status lk_guise_show_maps(lk_guise *guise, lk_look *look, const lk_actor_pose *pose,
                                           const lk_job *job, lk_error *err);

// How much of a new wrinkle shows in red's, green's and blue's normal, since light under the skin blurs it.
static const float lk_wrinkle_shares[3] = {0.5f, 0.7f, 0.8f};

#define LK_PART_REFLECTANCE 0.03f // of what is not skin: between a tear film's and enamel's

// The normals are in tangent space, for lk_tangent_decode.
typedef struct {
    bool is_skin; // and not an eye or a tooth
    lk_vec3 albedo;
    float reflectance, roughness;
    lk_vec3 normal, diffuse[3];
} lk_look_point;

typedef enum {
    LK_LOOK_NORMAL, // on skin, only the specular normal is read
    LK_LOOK_PLAIN,  // all but the diffuse normals, for which the specular one stands
    LK_LOOK_HYBRID,
} lk_look_need;

// `triangle` is one of the actor's polygons', and `u` and `v` the shares of its second and third corners.
// Safe from several threads.
lk_look_point lk_look_at(const lk_look *look, const lk_guise *guise, size_t triangle, float u, float v,
                         lk_look_need need);
