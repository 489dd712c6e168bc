#include "reconstruct/actor/fit/patch.h"

#include "core/solve/symmetric.h"

#include <stdlib.h>

enum { FINALISTS = 6, UNKNOWNS = 7 };
#define LEAST_SCALE 0.72f
#define MOST_SCALE 1.35f

// `step` is a turn, a shift and a growth about the centre.
static void advance(lk_whereabouts *w, const double step[UNKNOWNS], lk_vec3 own_centre_mm) {
    const lk_vec3 centre_mm = lk_add(lk_whereabouts_point(w, own_centre_mm),
                                     (lk_vec3){(float)step[3], (float)step[4], (float)step[5]});
    w->pose = lk_pose_compose(lk_pose_from_turn(step), w->pose);
    w->scale = lk_clamp((float)(w->scale * (1 + step[6])), LEAST_SCALE, MOST_SCALE);
    const lk_vec3 gap = lk_sub(centre_mm, lk_whereabouts_point(w, own_centre_mm));
    w->pose.translation_mm[0] += gap.x, w->pose.translation_mm[1] += gap.y,
        w->pose.translation_mm[2] += gap.z;
}

// One step of point-to-plane matching on the first `count` samples. The misfit is that before the step.
static void improve(lk_whereabouts *w, const lk_fit_patch *patch, const lk_fit_surface *surface, int count,
                    float stiff_size) {
    double matrix[UNKNOWNS][UNKNOWNS] = {{0}}, step[UNKNOWNS] = {0};
    const lk_vec3 centre_mm = lk_whereabouts_point(w, patch->centre_mm);
    const float slack_mm = patch->slack_mm * (float)w->scale;
    float misfit = 0;
    for (int i = 0; i < count; i++) {
        const lk_oriented from = {lk_whereabouts_point(w, patch->points[i].point_mm),
                                  lk_pose_direction(&w->pose, patch->points[i].normal)};
        lk_oriented to;
        misfit++;
        if (!lk_fit_surface_match(&to, surface, from, 3.5f * slack_mm)) continue;
        const lk_vec3 gap = lk_sub(to.point_mm, from.point_mm), arm = lk_sub(from.point_mm, centre_mm),
                      turn = lk_cross(arm, to.normal);
        const float weight = 1 / (1 + lk_dot(gap, gap) / lk_square(slack_mm));
        misfit -= weight * lk_square(lk_max(lk_dot(from.normal, to.normal), 0));
        const double row[UNKNOWNS] = {
            turn.x, turn.y, turn.z, to.normal.x, to.normal.y, to.normal.z, lk_dot(arm, to.normal)};
        for (int j = 0; j < UNKNOWNS; j++) {
            step[j] += weight * row[j] * lk_dot(gap, to.normal);
            for (int k = 0; k < UNKNOWNS; k++) matrix[j][k] += weight * row[j] * row[k];
        }
    }
    w->misfit = misfit / (float)count;
    for (int j = 0; j < UNKNOWNS; j++) matrix[j][j] += count * (j < 3 ? 5 : j < 6 ? 0.005 : stiff_size);
    if (lk_symmetric_solve(step, matrix[0], UNKNOWNS)) advance(w, step, patch->centre_mm);
}

static int by_misfit(const void *a, const void *b) {
    const float first = ((const lk_whereabouts *)a)->misfit, second = ((const lk_whereabouts *)b)->misfit;
    return (first > second) - (first < second);
}

lk_whereabouts lk_patch_seek(lk_whereabouts *tries, int count, const lk_fit_patch *patch,
                             const lk_fit_surface *surface, const lk_job *job) {
    const int finalists = lk_min_int(count, FINALISTS);
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(job))
    for (int i = 0; i < count; i++)
        for (int step = 0; step < 4; step++) improve(&tries[i], patch, surface, LK_PATCH_FEW, 1000);
    qsort(tries, (size_t)count, sizeof *tries, by_misfit);
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(job))
    for (int i = 0; i < finalists; i++)
        for (int step = 0; step < 10; step++) improve(&tries[i], patch, surface, patch->count, 10);
    qsort(tries, (size_t)finalists, sizeof *tries, by_misfit);
    return tries[0];
}
