// reconstruct/actor/bake/survey.h: a sparse look at the whole skin before it is baked, summed up at the
// vertices. What is decided there has no UV seams.
#pragma once
#include "reconstruct/actor/bake/subject.h"

// Spots spread evenly over the baked triangles. Zeroed, it is empty and safe to free.
typedef struct {
    size_t count;
    lk_uv_texel *spots;
    float *areas_mm2; // that each stands for
} lk_survey;

// The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_survey_create(lk_survey *out, const lk_bake_subject *neutral, lk_error *err);
void lk_survey_free(lk_survey *survey);

// A sample for each spot, released with free(). `expected` is as for lk_bake_measure.
LK_MUST_CHECK lk_status lk_survey_measure(lk_skin_sample **out, const lk_survey *survey,
                                          const lk_lanes *expected, const lk_bake_subject *subject,
                                          const lk_job *job, lk_error *err);

// Sums over the spots round a vertex, each weighted by its area, its nearness and, but for `area_mm2`, its
// trust.
typedef struct {
    lk_lanes trust, values, squares;
    float area_mm2, weight;
} lk_vertex_sums;

// One for each of the mesh's vertices, released with free().
LK_MUST_CHECK lk_status lk_survey_sum(lk_vertex_sums **out, const lk_survey *survey,
                                      const lk_skin_sample *samples, const lk_mesh *mesh, lk_error *err);

LK_INLINE void lk_sums_add(lk_vertex_sums *to, const lk_vertex_sums *more, float share) {
    to->trust += more->trust * share, to->values += more->values * share,
        to->squares += more->squares * share;
    to->area_mm2 += more->area_mm2 * share, to->weight += more->weight * share;
}

LK_INLINE float lk_sums_seen(const lk_vertex_sums *sums) {
    return sums->trust[0] / (sums->area_mm2 + FLT_MIN);
}
LK_INLINE float lk_sums_mean(const lk_vertex_sums *sums, int lane) {
    return sums->values[lane] / (sums->trust[lane] + FLT_MIN);
}

LK_INLINE float lk_sums_variance(const lk_vertex_sums *sums, int lane) {
    return lk_max(sums->squares[lane] / (sums->trust[lane] + FLT_MIN) - lk_square(lk_sums_mean(sums, lane)),
                  0);
}
