// core/solve/deform.h: pulls points of a mesh toward targets or planes, and carries the rest along
// smoothly.
#pragma once
#include "core/geometry/links.h"
#include "core/job.h"

// It costs point_weight |gap|^2 + plane_weight (gap . normal)^2, where the gap runs from a blend of three
// vertices to the target. A weight of 1 is worth a square millimetre of surface.
typedef struct {
    lk_triangle vertices; // of one piece
    float shares[3];
    lk_vec3 target_mm, normal;
    float point_weight, plane_weight;
} lk_pull;

static inline lk_pull lk_pull_vertex(uint32_t vertex, lk_vec3 target_mm, float weight) {
    return (lk_pull){{{vertex, vertex, vertex}}, {1, 0, 0}, target_mm, {0, 0, 0}, weight, 0};
}

// The movement d costs the integral of stretch_mm^2 |grad d|^2 + bend_mm^4 |Laplacian d|^2. So where each
// vertex is pulled with the weight of its area, the movement is smoothed over about these lengths.
typedef struct {
    float stretch_mm; // above 0
    float bend_mm;    // 0 is several times quicker, but a lone pull then raises a spike
    // The pulls weigh about as in the last call, whose factorisation is used again. That saves most of the
    // time.
    bool as_before;
    int steps; // of conjugate gradients, at most; 0 is 25. Pulls toward points alone need one, unless
               // `as_before`
} lk_deform_options;

typedef struct lk_deformer lk_deformer;

// Borrows the triangles of `rest`, and measures lengths and areas on it. `stiffness` scales the cost of
// movement at each vertex, is above 0, and may be NULL.
LK_MUST_CHECK lk_status lk_deformer_create(lk_deformer **out, const lk_mesh *rest, const float *stiffness,
                                           lk_error *err);
void lk_deformer_free(lk_deformer *deformer); // NULL is fine

const lk_links *lk_deformer_links(const lk_deformer *deformer);
const float *lk_deformer_areas(const lk_deformer *deformer); // each vertex's share of the surface, in mm^2

// `positions_mm` holds a first guess, and then the result. Movement is counted from `from_mm`, which may be
// the same array. A piece with no pull moves as the nearest points of the largest piece do.
LK_MUST_CHECK lk_status lk_deform(lk_vec3 *positions_mm, lk_deformer *deformer, const lk_vec3 *from_mm,
                                  const lk_pull *pulls, size_t pull_count, const lk_deform_options *options,
                                  lk_error *err);
