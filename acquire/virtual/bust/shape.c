#include "acquire/virtual/bust/shape.h"

#include "acquire/virtual/bust/features.h"
#include "acquire/virtual/bust/wrap.h"
#include "core/geometry/subdivide.h"
#include "core/memory.h"

// Subdivision rounds off the creases of the face, so its vertices go back onto the implicit surface.
static void finish_face(const lk_cage *cage, bool looped, const lk_head *head, const lk_job *job) {
#pragma omp parallel for schedule(dynamic, 256) num_threads(lk_job_threads(job))
    for (size_t v = 0; v < cage->vertex_count; v++) {
        lk_vec3 p = cage->positions_mm[v],
                left = looped ? lk_left_side(p) : lk_features_gather(lk_left_side(p));
        float on_face = lk_smoothstep(0, 20, p.z) * lk_smoothstep(-100, -85, p.y);
        if (on_face > 0) left = lk_lerp(left, lk_head_settle(head, left), on_face);
        left = lk_features_carve(left);
        cage->positions_mm[v] = (lk_vec3){copysignf(left.x, p.x), left.y, left.z};
    }
}

static lk_status subdivide(lk_cage *cage, int levels, lk_error *err) {
    lk_status status = LK_OK;
    for (int level = 0; !status && level < levels; level++) {
        lk_cage coarse = *cage;
        status = lk_cage_subdivide(cage, &coarse, err);
        lk_cage_free(&coarse);
    }
    return status;
}

lk_status lk_sculpt_create(lk_sculpt *out, const lk_lattice *lattice, int subdivisions, const lk_job *job,
                           lk_error *err) {
    *out = (lk_sculpt){0};
    lk_head head;
    lk_cage rims = {0};
    lk_status status;
    LK_TRY(lk_head_fit(&head, err));
    LK_TRY(lk_wrap_head(&out->cage, &rims, lattice, &head, job, err));
    LK_TRY(subdivide(&out->cage, subdivisions, err));
    finish_face(&out->cage, lattice->open, &head, job);
    LK_TRY(LK_ALLOCATE(out->rims, out->cage.vertex_count, err));
    if (!lattice->open) goto done;
    LK_TRY(subdivide(&rims, subdivisions, err));
    for (size_t v = 0; v < rims.vertex_count; v++)
        out->rims[v] = (lk_rim_place){rims.positions_mm[v].y, rims.positions_mm[v].z};
done:
    lk_cage_free(&rims);
    return status;
}

void lk_sculpt_free(lk_sculpt *sculpt) {
    lk_cage_free(&sculpt->cage);
    free(sculpt->rims);
    *sculpt = (lk_sculpt){0};
}
