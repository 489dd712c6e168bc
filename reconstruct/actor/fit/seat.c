// The last step of a fit: what lies behind the skin keeps its shape, and stays behind it.
#include "core/memory.h"
#include "reconstruct/actor/fit/fitting.h"

static const float LID_MM = 1, LIP_MM = 3, LINING_MM = 0.4f; // the least that is left in front of each
static const float DEEPEST_MM = 8;

// How far a point must go back to lie `cover_mm` behind the portrait's skin. An open eye may be met exactly.
static float excess_mm(const lk_fitting *f, lk_vec3 point_mm, float cover_mm) {
    const lk_vec2 at = lk_portrait_pixel(&f->portrait, point_mm);
    const float z_mm = lk_portrait_at(&f->portrait, LK_PORTRAIT_Z, at.x, at.y);
    const bool open = lk_portrait_at(&f->portrait, LK_PORTRAIT_OPEN, at.x, at.y) > 0;
    const float excess = point_mm.z - z_mm + cover_mm;
    return open || excess > 2 * DEEPEST_MM ? -INFINITY : excess;
}

// Moves the vertices of these regions as one, as near as can be to where the warp put them.
static void seat(const lk_fitting *f, float *weights, const lk_vec3 *modelled_mm, const lk_vec3 *warped_mm,
                 lk_region first, lk_region last) {
    const lk_mesh *mesh = &f->skin.mesh;
    const bool eye = first >= LK_REGION_LEFT_EYE;
    const lk_vec3 gap_mm = lk_gap_centre_mm(&f->head, !eye                          ? LK_MOUTH
                                                      : first == LK_REGION_LEFT_EYE ? LK_LEFT_EYE
                                                                                    : LK_RIGHT_EYE);
    // What is next to the lids or lips matters most.
    lk_vec3 shift = {0};
    float total = 0, worst_mm = -INFINITY;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const bool own = f->head.regions[v] >= first && f->head.regions[v] <= last;
        weights[v] = own ? 1 / lk_square(1 + lk_square(lk_length(lk_sub(warped_mm[v], gap_mm)) / 12)) : 0;
        shift = lk_add_scaled(shift, lk_add_scaled(warped_mm[v], modelled_mm[v], -f->scale), weights[v]),
        total += weights[v];
    }
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        if (weights[v] == 0) continue;
        mesh->positions_mm[v] = lk_add_scaled(lk_scale(shift, 1 / total), modelled_mm[v], f->scale);
        worst_mm = lk_max(excess_mm(f, mesh->positions_mm[v], eye ? LID_MM : LIP_MM), worst_mm);
    }
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (weights[v] > 0) mesh->positions_mm[v].z -= lk_clamp(worst_mm, 0, DEEPEST_MM);
}

lk_status lk_fitting_seat_parts(lk_fitting *f, const lk_vec3 *modelled_mm, const lk_vec3 *warped_mm,
                                lk_error *err) {
    const lk_mesh *mesh = &f->skin.mesh;
    float *weights;
    if (LK_ALLOCATE(weights, mesh->vertex_count, err)) return LK_NO_MEMORY;
    seat(f, weights, modelled_mm, warped_mm, LK_REGION_UPPER_JAW, LK_REGION_LOWER_JAW);
    seat(f, weights, modelled_mm, warped_mm, LK_REGION_LEFT_EYE, LK_REGION_LEFT_EYE);
    seat(f, weights, modelled_mm, warped_mm, LK_REGION_RIGHT_EYE, LK_REGION_RIGHT_EYE);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (f->head.regions[v] == LK_REGION_MOUTH || f->head.regions[v] == LK_REGION_SOCKET)
            mesh->positions_mm[v].z -= lk_max(excess_mm(f, mesh->positions_mm[v], LINING_MM), 0);
    free(weights);
    return LK_OK;
}
