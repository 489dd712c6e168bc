#include "core/solve/deform.h"

#include "core/geometry/nearest.h"
#include "core/memory.h"
#include "core/solve/sparse.h"

#include <string.h>

enum { DEFAULT_STEPS = 25, CARRY_SMOOTHINGS = 4 };
#define STAY 1e-7      // a pull on every vertex to stay, so that there is always one solution
#define TOLERANCE 1e-3 // of the residual, against the first

typedef lk_sparse_row row;

struct lk_deformer {
    lk_links links;
    float *areas_mm2, *stiffness;
    float *cotangents;   // for each link
    lk_pull *anchors;    // for each vertex off the largest piece, the nearest point on that
    bool *pulled;        // for each piece
    lk_sparse *factored; // as if every pull were toward a point; it preconditions the true system
    row *move, *residual, *direction, *product, *curvature;
};

// One call's equations.
typedef struct {
    lk_deformer *deformer;
    const lk_pull *pulls;
    size_t pull_count;
    double stretch, bend;
} equations;

static void measure(lk_deformer *d, const lk_mesh *rest) {
    for (size_t t = 0; t < rest->triangle_count; t++) {
        const uint32_t *corner = rest->triangles[t].corner;
        if (corner[0] == corner[1] || corner[1] == corner[2] || corner[2] == corner[0]) continue;
        lk_vec3 sides[3]; // opposite each corner
        float squares = 1e-6f;
        for (int k = 0; k < 3; k++) {
            sides[k] =
                lk_sub(rest->positions_mm[corner[(k + 2) % 3]], rest->positions_mm[corner[(k + 1) % 3]]);
            squares += lk_dot(sides[k], sides[k]);
        }
        // A sliver counts as a little wider than it is, or it would be infinitely stiff.
        const float area_mm2 = fmaxf(lk_length(lk_cross(sides[0], sides[1])) / 2, 0.005f * squares);
        for (int k = 0; k < 3; k++) {
            const uint32_t a = corner[(k + 1) % 3], b = corner[(k + 2) % 3];
            const float weight = 1e-4f - lk_dot(sides[(k + 1) % 3], sides[(k + 2) % 3]) / (4 * area_mm2);
            d->cotangents[lk_links_find(&d->links, a, b)] += weight;
            d->cotangents[lk_links_find(&d->links, b, a)] += weight;
            d->areas_mm2[corner[k]] += area_mm2 / 3;
        }
    }
}

static lk_status anchor_loose_pieces(lk_deformer *d, const lk_mesh *rest, lk_error *err) {
    const uint32_t *pieces = d->links.pieces;
    lk_mesh largest = {0};
    lk_nearest_scene *scene = NULL;
    float *sizes = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(sizes, d->links.piece_count, err));
    LK_TRY(lk_mesh_create(&largest, rest->vertex_count, rest->triangle_count, err));
    uint32_t chosen = 0;
    for (size_t v = 0; v < rest->vertex_count; v++)
        if ((sizes[pieces[v]] += d->areas_mm2[v]) > sizes[chosen]) chosen = pieces[v];
    memcpy(largest.positions_mm, rest->positions_mm, rest->vertex_count * sizeof(lk_vec3));
    largest.triangle_count = 0;
    for (size_t t = 0; t < rest->triangle_count; t++)
        if (pieces[rest->triangles[t].corner[0]] == chosen)
            largest.triangles[largest.triangle_count++] = rest->triangles[t];
    LK_TRY(lk_nearest_scene_create(&scene, &largest, &lk_one_thread, err));
    for (size_t v = 0; v < rest->vertex_count; v++) {
        lk_nearest found;
        if (pieces[v] == chosen || !lk_nearest_find(&found, scene, rest->positions_mm[v], INFINITY)) continue;
        d->anchors[v].vertices = largest.triangles[found.triangle];
        memcpy(d->anchors[v].shares, found.shares, sizeof found.shares);
    }
done:
    lk_nearest_scene_free(scene), lk_mesh_free(&largest), free(sizes);
    return status;
}

lk_status lk_deformer_create(lk_deformer **out, const lk_mesh *rest, const float *stiffness, lk_error *err) {
    const size_t count = rest->vertex_count;
    lk_deformer *d = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(d, 1, err));
    LK_TRY(lk_links_create(&d->links, rest, err));
    LK_TRY(LK_ALLOCATE(d->areas_mm2, count, err));
    LK_TRY(LK_ALLOCATE(d->stiffness, count, err));
    LK_TRY(LK_ALLOCATE(d->cotangents, d->links.starts[count], err));
    LK_TRY(LK_ALLOCATE(d->anchors, count, err));
    LK_TRY(LK_ALLOCATE(d->pulled, d->links.piece_count, err));
    LK_TRY(LK_ALLOCATE(d->move, 5 * count, err));
    d->residual = d->move + count, d->direction = d->move + 2 * count;
    d->product = d->move + 3 * count, d->curvature = d->move + 4 * count;
    for (size_t v = 0; v < count; v++) d->stiffness[v] = stiffness ? stiffness[v] : 1;
    measure(d, rest);
    if (d->links.piece_count > 1) status = anchor_loose_pieces(d, rest, err);
done:
    if (status) lk_deformer_free(d), d = NULL;
    *out = d;
    return status;
}

void lk_deformer_free(lk_deformer *deformer) {
    if (!deformer) return;
    lk_links_free(&deformer->links), lk_sparse_free(deformer->factored);
    free(deformer->areas_mm2), free(deformer->stiffness), free(deformer->cotangents);
    free(deformer->anchors), free(deformer->pulled), free(deformer->move), free(deformer);
}

const lk_links *lk_deformer_links(const lk_deformer *deformer) { return &deformer->links; }
const float *lk_deformer_areas(const lk_deformer *deformer) { return deformer->areas_mm2; }

LK_INLINE bool is_pulled(const lk_deformer *d, size_t v) { return d->pulled[d->links.pieces[v]]; }

// An obtuse corner has a negative cotangent, which uneven stiffness could turn into a negative cost.
LK_INLINE double stretch_weight(const equations *e, size_t v, uint32_t link) {
    const lk_deformer *d = e->deformer;
    return e->stretch * lk_max(d->cotangents[link], 0.01f) *
           (d->stiffness[v] + d->stiffness[d->links.neighbours[link]]) / 2;
}

// A rim is free to turn.
LK_INLINE double bend_weight(const equations *e, size_t v) {
    const lk_deformer *d = e->deformer;
    return d->links.on_rim[v] ? 0 : e->bend * d->stiffness[v] / (d->areas_mm2[v] + 1e-3);
}

static lk_sparse_entry *list_vertex(lk_sparse_entry *next, const equations *e, uint32_t v) {
    const lk_deformer *d = e->deformer;
    const uint32_t first = d->links.starts[v], end = d->links.starts[v + 1], *others = d->links.neighbours;
    const double bend = bend_weight(e, v);
    double total = 0, own = STAY;
    for (uint32_t at = first; at < end; at++) total += d->cotangents[at];
    for (uint32_t at = first; at < end; at++) {
        const double stretch = stretch_weight(e, v, at), share = bend * d->cotangents[at];
        own += stretch;
        *next++ = (lk_sparse_entry){v, others[at], -stretch / 2 - share * total};
        for (uint32_t to = first; to <= at && bend > 0; to++)
            *next++ = (lk_sparse_entry){others[at], others[to], share * d->cotangents[to]};
    }
    *next++ = (lk_sparse_entry){v, v, own + bend * total * total};
    return next;
}

static lk_sparse_entry *list_pull(lk_sparse_entry *next, const lk_pull *pull) {
    const double weight = pull->point_weight + pull->plane_weight / 3;
    const uint32_t *corner = pull->vertices.corner;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j <= i; j++) {
            const double both = i != j && corner[i] == corner[j] ? 2 : 1;
            const double value = both * weight * pull->shares[i] * pull->shares[j];
            if (value != 0) *next++ = (lk_sparse_entry){corner[i], corner[j], value};
        }
    return next;
}

static lk_status factor(const equations *e, lk_error *err) {
    lk_deformer *d = e->deformer;
    size_t room = 6 * e->pull_count;
    for (size_t v = 0; v < d->links.vertex_count; v++) {
        const size_t ring = is_pulled(d, v) ? d->links.starts[v + 1] - d->links.starts[v] : 0;
        room += 1 + ring + (e->bend > 0 ? ring * (ring + 1) / 2 : 0);
    }
    lk_sparse_entry *entries;
    lk_status status = LK_ALLOCATE(entries, room, err);
    if (status) return status;
    lk_sparse_entry *next = entries;
    for (uint32_t v = 0; v < d->links.vertex_count; v++)
        if (is_pulled(d, v))
            next = list_vertex(next, e, v);
        else
            *next++ = (lk_sparse_entry){v, v, 1};
    for (size_t i = 0; i < e->pull_count; i++) next = list_pull(next, &e->pulls[i]);
    lk_sparse_free(d->factored);
    status = lk_sparse_factor(&d->factored, d->links.vertex_count, entries, (size_t)(next - entries), err);
    free(entries);
    return status;
}

// Adds what a pull makes of the gap `gap` to its vertices' rows.
LK_INLINE void spread(row *out, const lk_pull *pull, const row *gap) {
    const row normal = {pull->normal.x, pull->normal.y, pull->normal.z, 0}, along = *gap * normal;
    const row force =
        *gap * (double)pull->point_weight + normal * (pull->plane_weight * (along[0] + along[1] + along[2]));
    for (int k = 0; k < 3; k++) out[pull->vertices.corner[k]] += force * (double)pull->shares[k];
}

LK_KERNEL static void multiply_deformation(row *out, const equations *e, const row *x) {
    const lk_deformer *d = e->deformer;
    const uint32_t *starts = d->links.starts, *others = d->links.neighbours;
    for (size_t v = 0; v < d->links.vertex_count; v++) {
        row stretched = x[v] * STAY, bent = {0};
        for (uint32_t at = starts[v]; is_pulled(d, v) && at < starts[v + 1]; at++) {
            const row step = x[v] - x[others[at]];
            stretched += step * stretch_weight(e, v, at), bent += step * (double)d->cotangents[at];
        }
        out[v] = stretched, d->curvature[v] = bent * bend_weight(e, v);
    }
    for (size_t v = 0; e->bend > 0 && v < d->links.vertex_count; v++) {
        row sum = out[v];
        for (uint32_t at = starts[v]; is_pulled(d, v) && at < starts[v + 1]; at++)
            sum += (d->curvature[v] - d->curvature[others[at]]) * (double)d->cotangents[at];
        out[v] = sum;
    }
    for (size_t i = 0; i < e->pull_count; i++) {
        const lk_pull *pull = &e->pulls[i];
        row blend = {0};
        for (int k = 0; k < 3; k++) blend += x[pull->vertices.corner[k]] * (double)pull->shares[k];
        spread(out, pull, &blend);
    }
}

static double dot_rows(const row *a, const row *b, size_t count) {
    row sum = {0};
    for (size_t i = 0; i < count; i++) sum += a[i] * b[i];
    return sum[0] + sum[1] + sum[2];
}

// Preconditioned conjugate gradients, from the deformer's `move`.
static void descend(const equations *e, const lk_vec3 *from_mm, int steps) {
    lk_deformer *d = e->deformer;
    const size_t count = d->links.vertex_count;
    multiply_deformation(d->product, e, d->move);
    for (size_t v = 0; v < count; v++) d->residual[v] = -d->product[v], d->direction[v] = (row){0};
    for (size_t i = 0; i < e->pull_count; i++) {
        const lk_pull *pull = &e->pulls[i];
        const lk_vec3 gap = lk_sub(pull->target_mm, lk_triangle_blend(from_mm, pull->vertices, pull->shares));
        spread(d->residual, pull, &(row){gap.x, gap.y, gap.z, 0});
    }
    double first = 0, last = INFINITY;
    for (int step = 0; step < steps; step++) {
        memcpy(d->product, d->residual, count * sizeof(row));
        lk_sparse_solve(d->product, d->factored);
        const double left = dot_rows(d->product, d->residual, count);
        if (!step) first = left;
        if (!(left > TOLERANCE * TOLERANCE * first)) break;
        for (size_t v = 0; v < count; v++) d->direction[v] = d->product[v] + d->direction[v] * (left / last);
        multiply_deformation(d->product, e, d->direction);
        const double length = left / dot_rows(d->direction, d->product, count);
        for (size_t v = 0; v < count; v++)
            d->move[v] += d->direction[v] * length, d->residual[v] -= d->product[v] * length;
        last = left;
    }
}

static void carry_loose_pieces(lk_deformer *d) {
    const lk_links *links = &d->links;
    for (int round = 0; round <= CARRY_SMOOTHINGS; round++)
        for (size_t v = 0; v < links->vertex_count; v++) {
            if (is_pulled(d, v)) continue;
            row sum = round ? d->move[v] : (row){0};
            for (int k = 0; k < 3 && !round; k++)
                sum += d->move[d->anchors[v].vertices.corner[k]] * (double)d->anchors[v].shares[k];
            for (uint32_t at = links->starts[v]; round && at < links->starts[v + 1]; at++)
                sum += d->move[links->neighbours[at]];
            d->move[v] = round ? sum / (double)(1 + links->starts[v + 1] - links->starts[v]) : sum;
        }
}

lk_status lk_deform(lk_vec3 *positions_mm, lk_deformer *deformer, const lk_vec3 *from_mm,
                    const lk_pull *pulls, size_t pull_count, const lk_deform_options *options,
                    lk_error *err) {
    lk_deformer *d = deformer;
    const equations e = {d, pulls, pull_count, pow(options->stretch_mm, 2), pow(options->bend_mm, 4)};
    bool stale = !options->as_before || !d->factored;
    if (!options->as_before) memset(d->pulled, 0, d->links.piece_count);
    for (size_t i = 0; i < pull_count; i++) {
        bool *pulled = &d->pulled[d->links.pieces[pulls[i].vertices.corner[0]]];
        if (!*pulled && pulls[i].point_weight + pulls[i].plane_weight > 0) *pulled = stale = true;
    }
    const lk_status status = stale ? factor(&e, err) : LK_OK;
    if (status) return status;
    for (size_t v = 0; v < d->links.vertex_count; v++) {
        const lk_vec3 move = is_pulled(d, v) ? lk_sub(positions_mm[v], from_mm[v]) : (lk_vec3){0};
        d->move[v] = (row){move.x, move.y, move.z, 0};
    }
    descend(&e, from_mm, options->steps ? options->steps : DEFAULT_STEPS);
    carry_loose_pieces(d);
    for (size_t v = 0; v < d->links.vertex_count; v++)
        positions_mm[v] =
            lk_add(from_mm[v], (lk_vec3){(float)d->move[v][0], (float)d->move[v][1], (float)d->move[v][2]});
    return LK_OK;
}
