// reconstruct/track/light.h: the set's light, as the face itself shows it: distant lamps in fixed directions,
// with their shadows and highlights, and an even fill.
#pragma once
#include "reconstruct/track/model.h"

enum { LK_FACE_LAMPS = 63, LK_FACE_LIGHTS = LK_FACE_LAMPS + 1 }; // the last is the fill

// The light at a vertex.
typedef struct {
    lk_vec3 diffuse, gloss; // for an albedo and a reflectance of 1
    lk_vec3 slope; // how `diffuse` grows, as a share, with a change of the normal in the actor's own frame
} lk_vertex_light;

// The sums of least squares, for each colour.
typedef struct {
    double matrix[3][LK_FACE_LIGHTS * LK_FACE_LIGHTS], right[3][LK_FACE_LIGHTS];
} lk_light_evidence;

// Zeroed, it is empty and safe to free.
typedef struct {
    lk_vec3 directions[LK_FACE_LAMPS], colors[LK_FACE_LIGHTS];
    lk_light_evidence past, present; // of earlier frames, and of this one
    uint64_t *reach;                 // for each vertex, a bit for each lamp that no shadow keeps from it
    lk_vertex_light *vertices;
} lk_face_light;

LK_MUST_CHECK lk_status lk_face_light_create(lk_face_light *out, const lk_face_model *model, lk_error *err);
void lk_face_light_free(lk_face_light *light);

// Forgets the footage, for soft light from in front.
void lk_face_light_reset(lk_face_light *light);

// Finds the shadows of the model as it stands. They serve for poses near that one.
LK_MUST_CHECK lk_status lk_face_light_cast(const lk_face_light *light, const lk_face_model *model,
                                           const lk_job *job, lk_error *err);

// Fills `vertices`.
void lk_face_light_shade(const lk_face_light *light, const lk_face_model *model, const lk_job *job);

typedef struct {
    uint32_t vertex;
    float weight;
    lk_vec3 albedo, seen;
} lk_light_sample;

// Solves the colours from this frame's samples, and what earlier frames showed.
LK_MUST_CHECK lk_status lk_face_light_fit(lk_face_light *light, const lk_face_model *model,
                                          const lk_light_sample *samples, int count, const lk_job *job,
                                          lk_error *err);

// Keeps this frame's evidence for the next, so that a hand over a cheek does not change the light.
void lk_face_light_remember(lk_face_light *light);
