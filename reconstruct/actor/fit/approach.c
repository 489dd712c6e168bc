// The rough steps of a fit, which bend space and so cannot tear, fold or flatten anything.
#include "core/memory.h"
#include "reconstruct/actor/fit/fitting.h"
#include "reconstruct/actor/fit/warp.h"

enum { MOST_SPOTS = 6000 };
#define RELUCTANCE 0.01f
#define DAMPING 0.01f
static const float ties_mm2[LK_TIE_KINDS] = {
    [LK_TIE_PIN] = 400, [LK_TIE_MARGIN] = 6, [LK_TIE_BROW] = 40, [LK_TIE_EAR] = 40};

// From a spot of the skin to the target, or the other way. Its weights are 0 if it finds no match.
static lk_tug match(const lk_fitting *f, const lk_spot *spot, bool from_skin, float spacing_mm,
                    float area_mm2) {
    const lk_fit_surface *own = from_skin ? &f->skin : &f->coarse, *other = from_skin ? &f->coarse : &f->skin;
    const lk_oriented from = lk_spot_on(spot, own->mesh.positions_mm, own->normals);
    const float usual_mm = 1 + spacing_mm / 7;
    lk_oriented to;
    if ((from_skin && !lk_fitting_sees(f, spot->triangle)) ||
        !lk_fit_surface_match(&to, other, from, 3 * usual_mm))
        return (lk_tug){0};
    const lk_vec3 gap = lk_sub(to.point_mm, from.point_mm);
    const float weight = area_mm2 / lk_square(1 + lk_dot(gap, gap) / lk_square(1.5f * usual_mm));
    return (lk_tug){from_skin ? from.point_mm : to.point_mm, from_skin ? to.point_mm : from.point_mm,
                    lk_unit(lk_add(from.normal, to.normal)), DAMPING * weight, weight};
}

static lk_tug tug_of(const lk_tie *tie, const lk_vec3 *positions_mm) {
    lk_tug tug = {positions_mm[tie->pin.vertex], tie->pin.target_mm, .normal = {0, 1, 0}};
    *(tie->kind == LK_TIE_BROW ? &tug.plane_weight : &tug.point_weight) = ties_mm2[tie->kind];
    return tug;
}

lk_status lk_fitting_warp(lk_fitting *f, float spacing_mm, int rounds, lk_error *err) {
    lk_mesh *skin = &f->skin.mesh;
    // Two thirds are the skin's, and crowd where it is finely modelled.
    const int count = lk_min_int((int)(900 + 50000 / spacing_mm), MOST_SPOTS), own_count = 2 * count / 3;
    const float area_mm2 = 1e5f / (float)count;
    lk_spot *spots;
    lk_tug *tugs = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(spots, count, err));
    LK_TRY(LK_ALLOCATE(tugs, count + f->tie_count, err));
    lk_spots_spread(spots, own_count, skin, 0.6f);
    lk_spots_spread(spots + own_count, count - own_count, &f->coarse.mesh, 1);
    for (int round = 0; round < rounds; round++) {
        LK_TRY(lk_job_check(f->job, err));
#pragma omp parallel for schedule(dynamic, 64) num_threads(lk_job_threads(f->job))
        for (int i = 0; i < count; i++) tugs[i] = match(f, &spots[i], i < own_count, spacing_mm, area_mm2);
        size_t kept = 0;
        for (int i = 0; i < count; i++)
            if (tugs[i].plane_weight > 0) tugs[kept++] = tugs[i];
        for (int i = 0; i < f->tie_count; i++) tugs[kept++] = tug_of(&f->ties[i], skin->positions_mm);
        LK_TRY(
            lk_space_warp(skin->positions_mm, skin->vertex_count, tugs, kept, spacing_mm, RELUCTANCE, err));
        LK_TRY(lk_fit_surface_refresh(&f->skin, f->job, err));
    }
done:
    free(spots), free(tugs);
    return status;
}
