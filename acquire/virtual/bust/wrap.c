#include "acquire/virtual/bust/wrap.h"

#include "acquire/virtual/bust/curve.h"
#include "acquire/virtual/bust/layout.h"
#include "acquire/virtual/bust/unwrap.h"
#include "core/memory.h"

#include <stdbool.h>
#include <string.h>

enum { ROUNDS = 48, ROUNDS_EVERYWHERE = 8, ROUNDS_UNSETTLED = 8 };

// The share of its pull that a vertex follows in a round. The whole would overshoot.
#define STRIDE 0.7f

// The quads around a vertex, each drawing it toward its own middle.
typedef struct {
    lk_vec3 sum;
    float weight;
} pull;

// Where the layout is most distorted, and needs every round.
static bool near_nose(lk_vec3 p) { return p.z > 50 && p.x < 32 && p.y > -30 && p.y < 55; }

static bool near_neck_or_ear(lk_vec3 p) { return p.y < 0 ? p.z < 30 : p.y < 60 && p.z < 5 && p.z > -60; }

// The corners of the holes for the eye and mouth.
static bool near_openings(lk_vec3 p) { return p.z > 35 && p.y > -66 && p.y < 66; }

// Of its first area. The nostrils need the smallest quads.
static float wanted_share(const lk_cage *cage, size_t quad) {
    static const lk_oval nostrils = {{6, -4, 70}, {24, 20, 40}};
    return 1 - 0.5f * lk_oval_weight(&nostrils, cage->positions_mm[cage->quads[quad].corner[0]]);
}

static void raise_nose(const lk_layout *half, const lk_head *head) {
    for (size_t v = 0; v < half->first_neck_vertex; v++) {
        lk_vec3 *p = &half->cage.positions_mm[v], ray = lk_unit(lk_sub(*p, lk_layout_centre_mm));
        if (near_nose(*p) && !half->drawn[v])
            *p = lk_head_cast(head, lk_head_with_nose, lk_add_scaled(*p, ray, -2), ray);
    }
}

// A quad pulls harder the more it has been stretched, which draws quads up onto the nose.
static void gather_pulls(pull *pulls, const lk_layout *half, const float *rest_areas) {
    const lk_cage *cage = &half->cage;
    memset(pulls, 0, cage->vertex_count * sizeof *pulls);
    for (size_t q = 0; q < cage->quad_count; q++) {
        const uint32_t *corner = cage->quads[q].corner;
        const bool stretches = q < half->first_ear_quad && rest_areas[q] > 0; // a rim has no depth yet
        float weight = stretches ? lk_length(lk_cage_quad_area(cage, q)) / rest_areas[q] : 1;
        lk_vec3 middle = {0};
        for (int k = 0; k < 4; k++) middle = lk_add_scaled(middle, cage->positions_mm[corner[k]], 0.25f);
        for (int k = 0; k < 4; k++) {
            pull *on = &pulls[corner[k]];
            on->sum = lk_add_scaled(on->sum, middle, weight);
            on->weight += weight;
        }
    }
}

static void relax(const lk_layout *half, const pull *pulls, int round, bool open, const lk_head *head,
                  const lk_job *job) {
    const bool everywhere = round >= ROUNDS - ROUNDS_EVERYWHERE;
    // Settling takes nearly all the time, and the finer cage sinks little in a few rounds without it.
    const bool settles = !open || round % ROUNDS_UNSETTLED == ROUNDS_UNSETTLED - 1;
#pragma omp parallel for schedule(dynamic, 64) num_threads(lk_job_threads(job))
    for (size_t v = 0; v < half->first_rim_vertex; v++) {
        lk_vec3 *p = &half->cage.positions_mm[v];
        const bool due = everywhere || near_nose(*p) || near_neck_or_ear(*p) || (open && near_openings(*p));
        if (!due || half->drawn[v]) continue;
        lk_vec3 pulled = lk_lerp(*p, lk_scale(pulls[v].sum, 1 / pulls[v].weight), STRIDE);
        if (p->x == 0) pulled.x = 0;
        *p = settles || near_nose(*p) ? lk_head_settle(head, pulled) : pulled;
    }
}

static lk_status mirror(lk_cage *out, const lk_cage *half, lk_error *err) {
    uint32_t *twins = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(twins, half->vertex_count, err));
    LK_TRY(lk_cage_create(out, 2 * half->vertex_count, 2 * half->quad_count, err));
    out->vertex_count = half->vertex_count;
    for (uint32_t v = 0; v < half->vertex_count; v++) {
        lk_vec3 p = half->positions_mm[v];
        twins[v] = p.x == 0 ? v : (uint32_t)out->vertex_count++;
        out->positions_mm[twins[v]] = (lk_vec3){-p.x, p.y, p.z};
        out->positions_mm[v] = p;
    }
    for (size_t q = 0; q < half->quad_count; q++) {
        lk_quad left = out->quads[q] = half->quads[q], *right = &out->quads[half->quad_count + q];
        for (int k = 0; k < 4; k++) {
            right->corner[3 - k] = twins[left.corner[k]];
            right->uv[3 - k] = (lk_vec2){1 - left.uv[k].x, left.uv[k].y};
        }
    }
done:
    free(twins);
    return status;
}

lk_status lk_wrap_head(lk_cage *out, lk_cage *rims, const lk_lattice *lattice, const lk_head *head,
                       const lk_job *job, lk_error *err) {
    *out = *rims = (lk_cage){0};
    lk_layout half = {0};
    float *rest_areas = NULL;
    pull *pulls = NULL;
    lk_status status;
    LK_TRY(lk_layout_create(&half, lattice, head, err));
    LK_TRY(LK_ALLOCATE(rest_areas, half.cage.quad_count, err));
    LK_TRY(LK_ALLOCATE(pulls, half.cage.vertex_count, err));
    for (size_t q = 0; q < half.cage.quad_count; q++)
        rest_areas[q] =
            lk_length(lk_cage_quad_area(&half.cage, q)) * (lattice->open ? wanted_share(&half.cage, q) : 1);
    raise_nose(&half, head);
    for (int round = 0; round < ROUNDS; round++) {
        gather_pulls(pulls, &half, rest_areas);
        relax(&half, pulls, round, lattice->open, head, job);
    }
    if (lattice->open) LK_TRY(lk_unwrap_face(&half, err));
    LK_TRY(mirror(out, &half.cage, err));
    for (size_t v = 0; v < half.cage.vertex_count; v++)
        half.cage.positions_mm[v].y = half.rims[v].side, half.cage.positions_mm[v].z = half.rims[v].inward;
    LK_TRY(mirror(rims, &half.cage, err));
done:
    free(pulls);
    free(rest_areas);
    lk_layout_free(&half);
    return status;
}
