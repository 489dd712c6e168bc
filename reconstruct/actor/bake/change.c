// Each map gives two signs of change about a vertex: the mean of its difference, and the scatter about that
// mean. Each is measured against what the skin that kept still shows in this same pair of scans.
#include "reconstruct/actor/bake/change.h"

#include "core/geometry/ways.h"
#include "core/image/statistics.h"
#include "core/memory.h"

// Skin counts as active within this distance of any that moved so far. Across the lips and lids, too.
#define ACTIVE_WITHIN_MM 15.0f
#define MOVED_MM 0.7f

// Two copies of the same detail that are out of line differ by up to twice its variance. Still skin is
// allowed all of that, and must change this many times more, in the square, than active skin. A blush needs
// less.
#define WHOLLY_MISALIGNED 2.0f
#define STILL_CAUTION 9.0f

// The *outside* is skin that lies this far from all that the scan saw, and from the lids and lips. Toward it
// a scan's depth curls away from the truth.
#define OUTSIDE_MM 6.0f
#define OPENING_MM 15.0f
#define CURL_MM 10.0f

enum { MOST_MOVERS = 2000, LEAST_STILL = 100, SHIFT = 0, SCATTER, SIGNS };

typedef struct {
    float least[SIGNS]; // root mean squares that nobody would see: relative for colour and specular
    float from[SIGNS];  // times the still skin's median square, where the gate starts to open
    float misaligned;   // the share of the neutral's own variance that is put down to errors of alignment
} sensitivity;

static const sensitivity sensitivities[LK_PASS_MAPS] = {{{0.015f, 0.015f}, {10, 2.5f}, 0.7f},
                                                        {{0.02f, 0.02f}, {10, 2.5f}, 0.15f},
                                                        {{0.06f, 0.05f}, {12, 4}, 0.7f},
                                                        {{0.025f, 0.012f}, {10, 5}, 0}};

typedef struct {
    const lk_baker *baker;
    const lk_job *job;
    size_t count; // of vertices
    lk_links links;
    lk_vertex_sums *seen;        // what the expression's scan shows
    lk_vertex_sums *differences; // where both scans do
    float *activity, *scratch;   // from 0 to 1 for each vertex, and room for four more each
    float *inside_mm;            // from the edge that the scan has toward the outside
} comparison;

static void find_activity(const comparison *c, const lk_vec3 *positions_mm) {
    const lk_vec3 *rest_mm = c->baker->actor->head.polygons.mesh.positions_mm;
    lk_vec3 movers[MOST_MOVERS];
    size_t moved = 0, kept = 0;
    for (int round = 0; round < 2; round++) {
        const size_t stride = moved / MOST_MOVERS + 1;
        moved = 0;
        for (size_t v = 0; v < c->count; v++)
            if (c->seen[v].area_mm2 > 0 && lk_length(lk_sub(positions_mm[v], rest_mm[v])) > MOVED_MM &&
                !(moved++ % stride) && round)
                movers[kept++] = rest_mm[v];
    }
#pragma omp parallel for schedule(dynamic, 256) num_threads(lk_job_threads(c->job))
    for (size_t v = 0; v < c->count; v++) {
        float nearest = FLT_MAX;
        for (size_t i = 0; c->seen[v].trust[LK_LANE_HEIGHT] > 0 && i < kept; i++) {
            const lk_vec3 apart = lk_sub(movers[i], rest_mm[v]);
            nearest = lk_min(lk_dot(apart, apart), nearest);
        }
        c->activity[v] = lk_smoothstep(ACTIVE_WITHIN_MM, ACTIVE_WITHIN_MM / 2, sqrtf(nearest));
    }
}

static lk_status find_inside(const comparison *c, lk_error *err) {
    const lk_template *head = &c->baker->actor->head;
    float *from_seen_mm = c->scratch, *from_lining_mm = c->scratch + c->count, *lengths_mm;
    lk_status status;
    LK_TRY(lk_edge_lengths(&lengths_mm, &head->polygons, &c->links, err));
    for (size_t v = 0; v < c->count; v++) {
        from_seen_mm[v] = lk_sums_seen(&c->seen[v]) > 0.5f ? 0 : INFINITY;
        from_lining_mm[v] = head->regions[v] != LK_REGION_SKIN ? 0 : INFINITY;
    }
    LK_TRY(lk_distances_spread(from_seen_mm, &c->links, lengths_mm, OUTSIDE_MM, err));
    LK_TRY(lk_distances_spread(from_lining_mm, &c->links, lengths_mm, OPENING_MM, err));
    for (size_t v = 0; v < c->count; v++)
        c->inside_mm[v] = isinf(from_seen_mm[v]) && isinf(from_lining_mm[v]) ? 0 : INFINITY;
    LK_TRY(lk_distances_spread(c->inside_mm, &c->links, lengths_mm, OUTSIDE_MM + 2 * CURL_MM, err));
    for (size_t v = 0; v < c->count; v++) c->inside_mm[v] -= OUTSIDE_MM;
done:
    free(lengths_mm);
    return status;
}

// The median of `values` over the still skin that both scans saw, or over all of that if too little was
// still.
static float still_median(const comparison *c, const float *values, float otherwise) {
    float *chosen = c->scratch + 2 * c->count;
    int count = 0;
    for (int all = 0; all < 2 && count < LEAST_STILL; all++) {
        count = 0;
        for (size_t v = 0; v < c->count; v++)
            if ((all || !(c->activity[v] > 0)) && lk_sums_seen(&c->seen[v]) > 0.9f &&
                lk_sums_seen(&c->baker->sums[v]) > 0.9f)
                chosen[count++] = values[v];
    }
    return count ? lk_select(chosen, count, 0.5f) : otherwise;
}

static bool is_exposed(int lane) { return lane < LK_LANE_SECOND || lane == LK_LANE_SINGLE; }

static void find_gain(lk_lanes *out, const comparison *c) {
    for (int k = 0; k < LK_LANES; k++) {
        for (size_t v = 0; is_exposed(k) && v < c->count; v++)
            c->scratch[v] = (lk_sums_mean(&c->baker->sums[v], k) + 1e-5f) /
                            (lk_max(lk_sums_mean(&c->seen[v], k), 0) + 1e-5f);
        (*out)[k] = is_exposed(k) ? still_median(c, c->scratch, 1) : 1;
    }
}

// A vertex alone has too few spots to tell noise from change.
static lk_vertex_sums pooled(const lk_vertex_sums *sums, const lk_links *links, size_t v) {
    lk_vertex_sums all = sums[v];
    for (uint32_t i = links->starts[v]; i < links->starts[v + 1]; i++)
        lk_sums_add(&all, &sums[links->neighbours[i]], 0.5f);
    return all;
}

// Opens the gates of one map as far as its own signs ask.
static void judge_map(lk_lanes *gates, const comparison *c, int map) {
    const int first = lk_pass_lanes[map], end = lk_pass_lanes[map + 1];
    float *signs[SIGNS] = {c->scratch, c->scratch + c->count}, *credit = c->scratch + 3 * c->count;
    for (size_t v = 0; v < c->count; v++)
        signs[0][v] = c->differences[v].weight / (c->differences[v].trust[0] + FLT_MIN);
    const float usual_weight = still_median(c, signs[0], 1);
    for (size_t v = 0; v < c->count; v++) {
        const lk_vertex_sums d = pooled(c->differences, &c->links, v),
                             neutral = pooled(c->baker->sums, &c->links, v);
        const float misaligned = lk_mix(WHOLLY_MISALIGNED, sensitivities[map].misaligned, c->activity[v]);
        float shift = 0, scatter = 0, size = 0;
        for (int k = first; k < end; k++) {
            shift += lk_square(lk_sums_mean(&d, k)), size += lk_square(lk_sums_mean(&neutral, k));
            scatter += lk_sums_variance(&d, k) - misaligned * lk_sums_variance(&neutral, k);
        }
        // Skin that the views saw badly is noisier, and so is the mean of a sliver of it.
        const float quality = sqrtf(lk_min(d.weight / (d.trust[0] * usual_weight + FLT_MIN), 1)) *
                              lk_min(d.trust[first] / (0.7f * d.area_mm2 + FLT_MIN), 1);
        // Scans disagree most along their edges, so there only movement can vouch for a change.
        const float inland = lk_smoothstep(0.7f, 0.9f, quality) *
                             lk_smoothstep(0.95f, 0.99f, lk_sums_seen(&d)) *
                             lk_smoothstep(CURL_MM, 2 * CURL_MM, c->inside_mm[v]);
        credit[v] = lk_max(inland, c->activity[v]);
        const float scale = quality / (is_exposed(first) ? size + 1e-6f : 1);
        signs[SHIFT][v] = shift * scale, signs[SCATTER][v] = lk_max(scatter, 0) * scale;
    }
    for (int sign = 0; sign < SIGNS; sign++) {
        const sensitivity *s = &sensitivities[map];
        const float limit =
            lk_max(s->from[sign] * still_median(c, signs[sign], 0), lk_square(s->least[sign]));
        for (size_t v = 0; v < c->count; v++) {
            const float open =
                lk_smoothstep(1, 2,
                              signs[sign][v] / (limit * lk_mix(sign == SHIFT && !map ? 2 : STILL_CAUTION, 1,
                                                               c->activity[v])));
            for (int k = first; k < end; k++) gates[v][k] = lk_max(open * credit[v], gates[v][k]);
        }
    }
}

// The root mean square change in the lengths of a vertex's edges, as a share.
static float strain_at(const comparison *c, const lk_vec3 *positions_mm, size_t v) {
    const lk_vec3 *rest_mm = c->baker->actor->head.polygons.mesh.positions_mm;
    float changes = 0, lengths = FLT_MIN;
    for (uint32_t i = c->links.starts[v]; i < c->links.starts[v + 1]; i++) {
        const uint32_t other = c->links.neighbours[i];
        const float rest = lk_length(lk_sub(rest_mm[other], rest_mm[v]));
        changes += lk_square(lk_length(lk_sub(positions_mm[other], positions_mm[v])) - rest),
            lengths += rest * rest;
    }
    return sqrtf(changes / lengths);
}

// Stretched pores and skin that has come into view are changes whatever the signs say. The displacement
// follows the normals, which see finer wrinkles.
static void open_for_cause(lk_lanes *gates, const comparison *c, const lk_vec3 *positions_mm) {
    for (size_t v = 0; v < c->count; v++) {
        const float gained = lk_sums_seen(&c->seen[v]) - lk_sums_seen(&c->baker->sums[v]);
        const float revealed = c->activity[v] * lk_smoothstep(0.15f, 0.35f, gained);
        const float relief =
            lk_max(c->activity[v] * lk_smoothstep(0.05f, 0.1f, strain_at(c, positions_mm, v)),
                   gates[v][LK_LANE_SECOND]);
        for (int k = 0; k < LK_LANES; k++)
            gates[v][k] = lk_max(lk_max(revealed, is_exposed(k) ? 0 : relief), gates[v][k]);
    }
}

// One ring wider, so that a wrinkle keeps its ends. The scan's curled edge is no relief.
static void widen(lk_lanes *out, const lk_lanes *gates, const comparison *c) {
    for (size_t v = 0; v < c->count; v++) {
        out[v] = gates[v];
        for (uint32_t i = c->links.starts[v]; i < c->links.starts[v + 1]; i++)
            for (int k = 0; k < LK_LANES; k++)
                out[v][k] = lk_max(gates[c->links.neighbours[i]][k], out[v][k]);
        for (int k = 0; k < LK_LANES; k++)
            if (!is_exposed(k)) out[v][k] *= lk_smoothstep(CURL_MM / 2, 1.5f * CURL_MM, c->inside_mm[v]);
    }
}

lk_status lk_change_find(lk_change *out, const lk_baker *baker, const lk_bake_subject *expression,
                         const lk_vec3 *positions_mm, const lk_job *job, lk_error *err) {
    const lk_mesh *mesh = &baker->actor->head.polygons.mesh;
    comparison c = {baker, job, .count = mesh->vertex_count};
    lk_skin_sample *samples = NULL;
    lk_lanes *gates = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->gates, c.count, err));
    LK_TRY(LK_ALLOCATE(gates, c.count, err));
    LK_TRY(LK_ALLOCATE(c.activity, c.count, err));
    LK_TRY(LK_ALLOCATE(c.inside_mm, c.count, err));
    LK_TRY(LK_ALLOCATE(c.scratch, 4 * c.count, err));
    LK_TRY(lk_links_create(&c.links, mesh, err));
    LK_TRY(lk_survey_measure(&samples, &baker->survey, baker->baked, expression, job, err));
    LK_TRY(lk_survey_sum(&c.seen, &baker->survey, samples, mesh, err));
    find_activity(&c, positions_mm);
    LK_TRY(find_inside(&c, err));
    find_gain(&out->gain, &c);
    for (size_t i = 0; i < baker->survey.count; i++) {
        samples[i].values = samples[i].values * out->gain - baker->baked[i];
        samples[i].found = samples[i].sure *= lk_smoothstep(0.8f, 1, baker->sure[i]);
    }
    LK_TRY(lk_survey_sum(&c.differences, &baker->survey, samples, mesh, err));
    for (int map = 0; map < LK_PASS_MAPS; map++) judge_map(gates, &c, map);
    open_for_cause(gates, &c, positions_mm);
    widen(out->gates, gates, &c);
done:
    lk_links_free(&c.links);
    free(c.seen);
    free(c.differences);
    free(c.activity);
    free(c.inside_mm);
    free(c.scratch);
    free(samples);
    free(gates);
    return status;
}
