// An ear may stand a centimetre or two from where the face would put it, which is too far for nearest points
// to tell one fold from the next. So each is sought as a whole.
#include "reconstruct/actor/fit/fitting.h"

enum { GRID = 5, TRIES = GRID * GRID, POINTS = 150 };
#define GRID_STEP_MM 8.0f
#define MOST_MISFIT 0.52f

// The side of an ear that cameras see: a thin wall behind the temple, which faces out or forward.
static bool is_ear(const lk_fitting *f, size_t v, float side) {
    const lk_vec3 off = lk_sub(f->skin.mesh.positions_mm[v],
                               lk_mark_mm(&f->head, side < 0 ? LK_MARK_RIGHT_TEMPLE : LK_MARK_LEFT_TEMPLE));
    const float *shares = f->behind[v].shares;
    return shares[0] + shares[1] + shares[2] > 0 && off.x * side > -15 && off.z < 10 && lk_length(off) < 75 &&
           lk_dot(f->skin.normals[v], (lk_vec3){0.8f * side, 0, 0.6f}) > 0.3f;
}

void lk_fitting_tie_ear(lk_fitting *f, float side) {
    const lk_mesh *mesh = &f->skin.mesh;
    lk_fit_patch ear = {.slack_mm = 2.5f};
    uint32_t vertices[POINTS];
    size_t total = 0, passed = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) total += is_ear(f, v, side);
    if (total < LK_PATCH_FEW / 3) return;
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        for (passed += is_ear(f, v, side); (size_t)ear.count < passed * POINTS / total; ear.count++) {
            const int at = ear.count * 61 % POINTS; // so that the first few are spread
            ear.points[at] = (lk_oriented){mesh->positions_mm[v], f->skin.normals[v]}, vertices[at] = v;
            ear.centre_mm = lk_add_scaled(ear.centre_mm, mesh->positions_mm[v], 1.0f / POINTS);
        }
    lk_whereabouts tries[TRIES];
    for (int i = 0; i < TRIES; i++) {
        const int up = i / GRID - GRID / 2, ahead = i % GRID - GRID / 2;
        tries[i] = (lk_whereabouts){lk_pose_identity, 1, 1};
        tries[i].pose.translation_mm[1] = GRID_STEP_MM * (float)up,
        tries[i].pose.translation_mm[2] = GRID_STEP_MM * (float)ahead;
    }
    const lk_whereabouts best = lk_patch_seek(tries, TRIES, &ear, &f->coarse, f->job);
    // Where little of an ear was scanned, the best match is the bare temple: far off, shrunken and turned.
    const lk_vec3 shift_mm = lk_sub(lk_whereabouts_point(&best, ear.centre_mm), ear.centre_mm);
    const double doubt = lk_dot(shift_mm, shift_mm) / lk_square(45) + pow(best.scale - 1, 2) +
                         pow(lk_pose_angle_rad(&best.pose), 2) / 2;
    if (best.misfit + doubt > MOST_MISFIT) return;
    for (int i = 0; i < POINTS; i++)
        f->ties[f->tie_count++] =
            (lk_tie){{vertices[i], lk_whereabouts_point(&best, ear.points[i].point_mm)}, LK_TIE_EAR};
}
