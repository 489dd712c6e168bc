// reconstruct/track/model.h: an actor before a camera, and how its picture moves with each unknown. The
// camera stands at the origin and looks along -Z, with +Y up.
#pragma once
#include "core/look.h"

enum { LK_MAX_TRACKED_CONTROLS = 256 };

// A step's unknowns: a turn in radians, a shift in millimetres, a dolly zoom, and then each control's weight.
enum { LK_FACE_TURN = 0, LK_FACE_SHIFT = 3, LK_FACE_ZOOM = 6, LK_FACE_WEIGHTS = 7 };
enum { LK_FACE_MOST_UNKNOWNS = LK_FACE_WEIGHTS + LK_MAX_TRACKED_CONTROLS };

typedef struct {
    lk_rotation rotation; // about the face's middle
    lk_vec3 middle_mm;
    float focal_px; // down the picture
    float weights[LK_MAX_TRACKED_CONTROLS];
} lk_face_state;

// What a control does to an upper lid.
typedef enum { LK_LID_STAYS, LK_LID_BLINKS, LK_LID_LOOKS_DOWN } lk_lid_part;

// Zeroed, it is empty and safe to free.
typedef struct {
    lk_look *look;
    lk_guise guise;    // the neutral's tangents, with the present pose's maps
    lk_vec3 middle_mm; // at rest
    lk_vec2 centre_px; // of the footage
    float pixel_aspect;
    int control_count, controls[LK_MAX_TRACKED_CONTROLS]; // shapes
    lk_lid_part lids[LK_MAX_TRACKED_CONTROLS];
    float *trust; // for each vertex: how far its picture is believed
    size_t face_count;
    uint32_t *face; // the vertices whose triangles have any

    // As lk_face_model_set last left them.
    lk_face_state state;
    lk_mesh posed;    // in the camera's frame, with the look's drawn triangles
    lk_vec3 *normals; // likewise
    lk_vec3 *pixels;  // x and y in the footage, and the depth
} lk_face_model;

// Borrows `look`. Free `out` after a failure too.
LK_MUST_CHECK lk_status lk_face_model_create(lk_face_model *out, lk_look *look, int width, int height,
                                             float pixel_aspect, const lk_job *job, lk_error *err);
void lk_face_model_free(lk_face_model *model);

LK_MUST_CHECK lk_status lk_face_model_set(lk_face_model *model, const lk_face_state *state, const lk_job *job,
                                          lk_error *err);

// Upright and facing the camera, at rest, with its middle at `pixel` and `mm_per_px` across.
lk_face_state lk_face_state_at(const lk_face_model *model, lk_vec2 pixel, float mm_per_px, float focal_px);

LK_INLINE float lk_face_mm_per_px(const lk_face_state *state) {
    return -state->middle_mm.z / state->focal_px;
}

// The actor's pose, in a stage whose camera stands at `camera_mm`.
void lk_face_pose(lk_actor_pose *out, const lk_face_model *model, const lk_face_state *state,
                  lk_vec3 camera_mm);

// For each of `count` vertices, how its pixel moves with one unknown.
void lk_face_motion(lk_vec2 *out, const lk_face_model *model, int unknown, const uint32_t *vertices,
                    size_t count);

void lk_face_step(lk_face_state *state, const double *step, int unknown_count);
