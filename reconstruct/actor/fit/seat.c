// The last step of a fit: what lies behind the skin keeps its shape, and stays behind it.
#include "core/memory.h"
#include "reconstruct/actor/fit/fitting.h"

// The least that is left in front of each.
#define LID_MM 0.6f
#define LIP_MM 3.0f
#define LINING_MM 0.2f
#define DEEPEST_MM 8.0f
// This far from its margin, a lining goes with what it holds.
#define SOCKET_HELD_MM 14.0f
#define MOUTH_HELD_MM 35.0f

typedef struct {
    const lk_fitting *f;
    const lk_vec3 *modelled_mm, *warped_mm;
    float *lengths_mm, *scratch;
} seating;

// How far a point must go back to lie `cover_mm` behind the portrait's skin.
static float excess_mm(const lk_fitting *f, lk_vec3 point_mm, float cover_mm) {
    const lk_vec2 at = lk_portrait_pixel(&f->portrait, point_mm);
    const float excess = point_mm.z - lk_portrait_at(&f->portrait, LK_PORTRAIT_Z, at.x, at.y) + cover_mm;
    const bool open = lk_portrait_at(&f->portrait, LK_PORTRAIT_OPEN, at.x, at.y) > 0;
    return open || excess > 2 * DEEPEST_MM ? 0 : lk_clamp(excess, 0, DEEPEST_MM);
}

static bool is_behind(uint8_t region, lk_gap gap) {
    if (gap == LK_MOUTH) return region == LK_REGION_UPPER_JAW || region == LK_REGION_LOWER_JAW;
    return region == (gap == LK_GAP_LEFT_EYE ? LK_REGION_LEFT_EYE : LK_REGION_RIGHT_EYE);
}

// Moves an eyeball or the teeth as one, and gives how far. False if there are none.
static bool seat(lk_vec3 *shift_mm, const seating *s, lk_gap gap) {
    const lk_fitting *f = s->f;
    const lk_mesh *mesh = &f->skin.mesh;
    const lk_vec3 gap_mm = lk_gap_centre_mm(&f->head, gap);
    lk_vec3 sum = {0};
    float total = 0, back_mm = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        if (!is_behind(f->head.regions[v], gap)) continue;
        // As the warp moved what is next to the lids or lips.
        const float weight = 1 / lk_square(1 + lk_square(lk_length(lk_sub(s->warped_mm[v], gap_mm)) / 12));
        sum = lk_add_scaled(sum, lk_add_scaled(s->warped_mm[v], s->modelled_mm[v], -f->scale), weight),
        total += weight;
    }
    if (total == 0) return false;
    *shift_mm = lk_scale(sum, 1 / total);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (is_behind(f->head.regions[v], gap))
            back_mm = lk_max(excess_mm(f, lk_add_scaled(*shift_mm, s->modelled_mm[v], f->scale),
                                       gap == LK_MOUTH ? LIP_MM : LID_MM),
                             back_mm);
    shift_mm->z -= back_mm;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (is_behind(f->head.regions[v], gap))
            mesh->positions_mm[v] = lk_add_scaled(*shift_mm, s->modelled_mm[v], f->scale);
    return true;
}

static lk_status wrap_lining(const seating *s, lk_gap gap, lk_vec3 shift_mm, lk_error *err) {
    const lk_fitting *f = s->f;
    const lk_mesh *mesh = &f->skin.mesh;
    const float held_mm = gap == LK_MOUTH ? MOUTH_HELD_MM : SOCKET_HELD_MM;
    float *depths_mm = s->scratch;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        depths_mm[v] = f->head.regions[v] == LK_REGION_SKIN ? -1 : INFINITY;
    for (int edge = 0; edge < 2; edge++)
        for (int i = 0; i < f->margins.of[gap][edge].count; i++)
            depths_mm[f->margins.of[gap][edge].vertices[i]] = 0;
    const lk_status status = lk_distances_spread(depths_mm, &f->links, s->lengths_mm, INFINITY, err);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (!isinf(depths_mm[v]))
            mesh->positions_mm[v] =
                lk_lerp(mesh->positions_mm[v], lk_add_scaled(shift_mm, s->modelled_mm[v], f->scale),
                        lk_smoothstep(held_mm / 6, held_mm, depths_mm[v]));
    return status;
}

// Each vertex takes its neighbours part of the way with it, so that none turns over.
static void sink_linings(const seating *s) {
    const lk_fitting *f = s->f;
    const lk_links *links = &f->links;
    float *back_mm = s->scratch;
    for (int round = 0; round < 6; round++)
        for (size_t v = 0; v < links->vertex_count; v++) {
            const bool lining =
                f->head.regions[v] == LK_REGION_MOUTH || f->head.regions[v] == LK_REGION_SOCKET;
            if (!round) back_mm[v] = lining ? excess_mm(f, f->skin.mesh.positions_mm[v], LINING_MM) : 0;
            for (uint32_t at = links->starts[v]; round && lining && at < links->starts[v + 1]; at++)
                back_mm[v] = lk_max(back_mm[links->neighbours[at]] - s->lengths_mm[at] / 3, back_mm[v]);
        }
    for (size_t v = 0; v < links->vertex_count; v++) f->skin.mesh.positions_mm[v].z -= back_mm[v];
}

lk_status lk_fitting_seat_parts(lk_fitting *f, const lk_vec3 *modelled_mm, const lk_vec3 *warped_mm,
                                lk_error *err) {
    seating s = {f, modelled_mm, warped_mm, NULL, NULL};
    lk_status status;
    LK_TRY(LK_ALLOCATE(s.scratch, f->links.vertex_count, err));
    LK_TRY(lk_edge_lengths(&s.lengths_mm, &f->head.polygons, &f->links, err));
    for (lk_gap gap = 0; gap < LK_GAP_COUNT; gap++) {
        lk_vec3 shift_mm;
        if (seat(&shift_mm, &s, gap)) LK_TRY(wrap_lining(&s, gap, shift_mm, err));
    }
    sink_linings(&s);
done:
    free(s.lengths_mm), free(s.scratch);
    return status;
}
