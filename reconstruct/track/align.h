// reconstruct/track/align.h: moves the actor until its picture matches one frame, from coarse to fine.
#pragma once
#include "reconstruct/track/compare.h"

// The normal equations of a step, over a model's unknowns.
typedef struct {
    int count;
    double matrix[LK_FACE_MOST_UNKNOWNS * LK_FACE_MOST_UNKNOWNS], right[LK_FACE_MOST_UNKNOWNS];
} lk_face_equations;

// What each further unit of a weight costs, so that the fewest shapes explain a picture. It grows with the
// `information` that the picture has on the shape, as the sketch's own faults do, and falls as the shape
// comes on, so that a clear one is not held back.
static inline double lk_weight_cost(double information, double weight) {
    return (3 + 0.6 * sqrt(fmax(information, 0))) / (1 + weight / 0.2);
}

// Zeroed, it is empty and safe to free. It is large, so allocate it.
typedef struct {
    lk_face_model model;
    lk_face_light light;
    lk_smear smear;
    lk_pixel_pull *pulls; // for each vertex
    // What the last picture alone said, about the state as it was left.
    lk_face_equations equations;
    float likeness, in_view; // as in lk_face_comparison
} lk_face_aligner;

// Borrows `look`. Free `out` after a failure too.
LK_MUST_CHECK lk_status lk_face_aligner_create(lk_face_aligner *out, lk_look *look, int width, int height,
                                               float pixel_aspect, const lk_job *job, lk_error *err);
void lk_face_aligner_free(lk_face_aligner *aligner);

typedef struct {
    bool fresh;  // the state is a rough guess, and the light is unknown
    bool coarse; // stop early, with enough to judge the guess by
    bool solve_focal;
} lk_face_align_options;

LK_MUST_CHECK lk_status lk_face_align(lk_face_state *state, lk_face_aligner *aligner, const lk_plate *plate,
                                      lk_face_align_options options, const lk_job *job, lk_error *err);

typedef struct {
    uint32_t vertex;
    lk_vec2 pixel;
} lk_face_point;

// Poses the head, at rest, so that two or more of its vertices lie on their pixels. `miss_px` is the distance
// left, as a root mean square.
LK_MUST_CHECK lk_status lk_face_align_points(lk_face_state *out, float *miss_px, lk_face_aligner *aligner,
                                             const lk_face_point *points, int count, float focal_px,
                                             const lk_job *job, lk_error *err);
