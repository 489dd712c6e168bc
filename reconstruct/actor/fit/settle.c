// The fine steps of a fit, which move each vertex: lids and lips go to their ties, and the skin onto the
// scan.
#include "core/memory.h"
#include "core/solve/deform.h"
#include "reconstruct/actor/fit/fitting.h"

#include <string.h>

#define TIE_MM2 30.0f
#define ARTIST_MM2 100.0f
#define DAMPING 0.03f
// From the margins, where a lid's stretch dies away.
#define LID_FROM_MM 6.0f
#define LID_TO_MM 18.0f

typedef struct {
    lk_deform_options deform;
    float reach_mm;
    int rounds, spots;
} stage;

static const stage stages[] = {
    {{.stretch_mm = 1.2f, .bend_mm = 1.6f, .steps = 8}, 5, 3, 1},
    {{.stretch_mm = 0.5f, .steps = 10}, 2.5f, 2, 1},
    {{.stretch_mm = 0.25f, .steps = 12}, 1.5f, 2, 3},
};

typedef struct {
    lk_fitting *f;
    lk_vec3 *positions_mm, *from_mm;
    const lk_vec3 *warped_mm;
    float *areas_mm2;
    size_t vertex_count;
    lk_deformer *deformer;
    lk_pull *pulls;
    uint8_t *marks;
    bool *tied;
} settling;

static size_t pull_ties(lk_pull *out, const lk_fitting *f) {
    size_t count = 0;
    for (int i = 0; i < f->tie_count; i++)
        if (f->ties[i].kind != LK_TIE_BROW)
            out[count++] = lk_pull_vertex(f->ties[i].pin.vertex, f->ties[i].pin.target_mm,
                                          i < f->pin_count ? ARTIST_MM2 : TIE_MM2);
    return count;
}

// Opens or shuts the lids and lips, while the skin away from them stays.
static lk_status draw_margins(const settling *s, lk_error *err) {
    const lk_fitting *f = s->f;
    float *lengths_mm = NULL, *distances_mm;
    lk_status status;
    LK_TRY(LK_ALLOCATE(distances_mm, s->vertex_count, err));
    LK_TRY(lk_edge_lengths(&lengths_mm, &f->head.polygons, &f->links, err));
    for (size_t v = 0; v < s->vertex_count; v++) distances_mm[v] = s->tied[v] ? 0 : INFINITY;
    LK_TRY(lk_distances_spread(distances_mm, &f->links, lengths_mm, LID_TO_MM, err));
    size_t count = pull_ties(s->pulls, f);
    for (uint32_t v = 0; v < s->vertex_count; v++) {
        const float hold = lk_square(lk_smoothstep(LID_FROM_MM, LID_TO_MM, distances_mm[v]));
        if (f->head.regions[v] <= LK_REGION_SOCKET)
            s->pulls[count++] =
                lk_pull_vertex(v, s->positions_mm[v], hold * lk_deformer_areas(s->deformer)[v]);
    }
    status = lk_deform(s->positions_mm, s->deformer, s->positions_mm, s->pulls, count,
                       &(lk_deform_options){.stretch_mm = 3}, err);
done:
    free(lengths_mm), free(distances_mm);
    return status;
}

// Its weights are 0 if the spot has no match.
static lk_pull pull_spot(const lk_fitting *f, lk_spot spot, float area_mm2, float reach_mm) {
    const lk_oriented from = lk_spot_on(&spot, f->skin.mesh.positions_mm, f->skin.normals);
    lk_pull pull = {
        spot.triangle, {spot.shares[0], spot.shares[1], spot.shares[2]}, .target_mm = from.point_mm};
    lk_oriented to;
    if (!lk_fitting_sees(f, spot.triangle) || !lk_fit_surface_match(&to, &f->fine, from, reach_mm))
        return pull;
    const lk_vec3 gap = lk_sub(to.point_mm, from.point_mm);
    // A match off to one side was chosen for the way that it faces: the spot's own place was not measured.
    const float aside_mm2 = lk_dot(gap, gap) - lk_square(lk_dot(gap, to.normal));
    pull.target_mm = to.point_mm, pull.normal = to.normal;
    pull.plane_weight =
        area_mm2 * lk_square(1 - lk_dot(gap, gap) / lk_square(reach_mm)) / (1 + 4 * aside_mm2);
    pull.point_weight = DAMPING * pull.plane_weight;
    return pull;
}

// With one spot a triangle, or three.
static size_t pull_skin(const settling *s, int spots, float reach_mm) {
    const lk_fitting *f = s->f;
    const lk_mesh *skin = &f->skin.mesh;
    lk_pull *pulls = s->pulls;
    lk_mesh_normals(f->skin.normals, skin);
#pragma omp parallel for schedule(dynamic, 64) num_threads(lk_job_threads(f->job))
    for (size_t t = 0; t < skin->triangle_count; t++) {
        const float area_mm2 = lk_length(lk_triangle_area(skin->positions_mm, skin->triangles[t]));
        for (int k = 0; k < spots; k++) {
            const lk_spot middle = {skin->triangles[t], {1.0f / 3, 1.0f / 3, 1.0f / 3}};
            pulls[t * (size_t)spots + (size_t)k] =
                pull_spot(f, spots == 1 ? middle : lk_spot_third(skin->triangles[t], k),
                          area_mm2 / (float)spots, reach_mm);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < skin->triangle_count * (size_t)spots; i++)
        if (pulls[i].plane_weight > 0) pulls[kept++] = pulls[i];
    return kept;
}

// Marks the corners of each triangle that faces against its surroundings, unless it was modelled so.
static size_t mark_folds(const settling *s, const bool *creased) {
    const lk_fit_surface *skin = &s->f->skin;
    size_t count = 0;
    lk_mesh_normals(skin->normals, &skin->mesh);
    memset(s->marks, 0, s->vertex_count);
    for (size_t t = 0; t < skin->mesh.triangle_count; t++) {
        const lk_triangle triangle = skin->mesh.triangles[t];
        const lk_vec3 facing = lk_unit(lk_triangle_area(s->positions_mm, triangle));
        bool folded = false;
        for (int k = 0; k < 3; k++)
            folded |=
                !creased[triangle.corner[k]] && lk_dot(facing, skin->normals[triangle.corner[k]]) < 0.1f;
        for (int k = 0; k < 3 && folded; k++) s->marks[triangle.corner[k]] = 1;
        count += folded;
    }
    return count;
}

static void iron(const settling *s, const bool *creased) {
    const lk_links *links = &s->f->skin.links;
    for (int round = 0; round < 12 && mark_folds(s, creased); round++)
        for (size_t v = 0; v < s->vertex_count; v++) {
            if (!s->marks[v] || s->tied[v] || links->on_rim[v]) continue;
            const lk_vec3 shift =
                lk_scale(lk_sub(lk_links_mean(links, s->positions_mm, v), s->positions_mm[v]), 0.5f);
            s->positions_mm[v] = lk_add(s->positions_mm[v], shift),
            s->from_mm[v] = lk_add(s->from_mm[v], shift);
        }
}

// The share of each vertex's surroundings that the last pulls reached.
static void find_seen(float *seen, const settling *s, size_t pull_count) {
    const lk_fitting *f = s->f;
    memset(seen, 0, s->vertex_count * sizeof *seen);
    for (const lk_pull *pull = s->pulls; pull < s->pulls + pull_count; pull++)
        for (int k = 0; k < 3; k++) seen[pull->vertices.corner[k]] += pull->shares[k] * pull->plane_weight;
    memset(s->areas_mm2, 0, s->vertex_count * sizeof *s->areas_mm2);
    for (size_t t = 0; t < f->skin.mesh.triangle_count; t++) {
        const lk_triangle triangle = f->skin.mesh.triangles[t];
        for (int k = 0; k < 3; k++)
            s->areas_mm2[triangle.corner[k]] += lk_length(lk_triangle_area(s->positions_mm, triangle)) / 3;
    }
    for (size_t v = 0; v < s->vertex_count; v++)
        seen[v] = lk_smoothstep(0.15f, 0.75f, seen[v] / (s->areas_mm2[v] + 1e-9f));
}

// The unseen side of a thin wall goes with the seen one, which could otherwise be pressed through it.
static size_t pull_walls(lk_pull *out, const settling *s, const float *seen) {
    size_t count = 0;
    for (uint32_t v = 0; v < s->vertex_count; v++) {
        const lk_spot *other = &s->f->behind[v];
        float other_seen = 0;
        for (int k = 0; k < 3; k++) other_seen += other->shares[k] * seen[other->triangle.corner[k]];
        const lk_vec3 moved = lk_sub(lk_triangle_blend(s->positions_mm, other->triangle, other->shares),
                                     lk_triangle_blend(s->warped_mm, other->triangle, other->shares));
        const float weight = other_seen * (1 - seen[v]) * s->areas_mm2[v];
        if (weight > 0) out[count++] = lk_pull_vertex(v, lk_add(s->warped_mm[v], moved), weight);
    }
    return count;
}

lk_status lk_fitting_settle(float *seen, lk_fitting *f, const lk_vec3 *warped_mm, lk_error *err) {
    const lk_mesh *whole = &f->head.polygons.mesh;
    settling s = {.f = f,
                  .positions_mm = whole->positions_mm,
                  .warped_mm = warped_mm,
                  .vertex_count = whole->vertex_count};
    bool *creased = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(s.from_mm, s.vertex_count, err));
    LK_TRY(LK_ALLOCATE(s.areas_mm2, s.vertex_count, err));
    LK_TRY(LK_ALLOCATE(s.marks, s.vertex_count, err));
    LK_TRY(LK_ALLOCATE(s.tied, s.vertex_count, err));
    LK_TRY(LK_ALLOCATE(creased, s.vertex_count, err));
    LK_TRY(LK_ALLOCATE(s.pulls, 3 * f->skin.mesh.triangle_count + s.vertex_count + LK_MAX_TIES, err));
    LK_TRY(lk_deformer_create(&s.deformer, whole, NULL, err));
    for (size_t i = pull_ties(s.pulls, f); i--;) s.tied[s.pulls[i].vertices.corner[0]] = true;
    (void)mark_folds(&s, creased);
    for (size_t v = 0; v < s.vertex_count; v++) creased[v] = s.marks[v];
    LK_TRY(draw_margins(&s, err));
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++) {
        lk_deform_options options = stages[i].deform;
        LK_TRY(lk_fitting_look(f, err));
        memcpy(s.from_mm, s.positions_mm, s.vertex_count * sizeof *s.from_mm);
        for (int round = 0; round < stages[i].rounds; round++, options.as_before = true) {
            LK_TRY(lk_job_check(f->job, err));
            size_t count = pull_skin(&s, stages[i].spots, stages[i].reach_mm);
            find_seen(seen, &s, count);
            count += pull_ties(s.pulls + count, f);
            count += pull_walls(s.pulls + count, &s, seen);
            LK_TRY(lk_deform(s.positions_mm, s.deformer, s.from_mm, s.pulls, count, &options, err));
            iron(&s, creased);
        }
    }
done:
    lk_deformer_free(s.deformer), free(s.from_mm), free(s.areas_mm2), free(s.marks), free(s.tied),
        free(s.pulls), free(creased);
    return status;
}
