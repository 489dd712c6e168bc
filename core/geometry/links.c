#include "core/geometry/links.h"

#include "core/memory.h"

// Lists each vertex's neighbours once for every triangle that they share.
static void list_corners(lk_links *links, const lk_mesh *mesh) {
    uint32_t *ends = links->starts + 1;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        for (int k = 0; k < 3; k++) ends[mesh->triangles[t].corner[k] + 1] += 2;
    for (size_t v = 0; v < mesh->vertex_count; v++) ends[v + 1] += ends[v];
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *corner = mesh->triangles[t].corner;
        for (int k = 0; k < 3; k++)
            for (int step = 1; step < 3; step++)
                links->neighbours[ends[corner[k]]++] = corner[(k + step) % 3];
    }
}

// `uses` is zeroed scratch for each vertex.
static void drop_repeats(lk_links *links, uint32_t *uses) {
    uint32_t kept = 0, from = 0;
    for (size_t v = 0; v < links->vertex_count; v++) {
        const uint32_t first = kept;
        for (; from < links->starts[v + 1]; from++) {
            const uint32_t other = links->neighbours[from];
            if (other != v && !uses[other]++) links->neighbours[kept++] = other;
        }
        for (uint32_t at = first; at < kept; at++) {
            links->on_rim[v] |= uses[links->neighbours[at]] == 1;
            uses[links->neighbours[at]] = 0;
        }
        links->starts[v] = first;
    }
    links->starts[links->vertex_count] = kept;
}

static void number_pieces(lk_links *links, uint32_t *stack) {
    for (size_t v = 0; v < links->vertex_count; v++) links->pieces[v] = UINT32_MAX;
    for (uint32_t seed = 0; seed < links->vertex_count; seed++) {
        if (links->pieces[seed] != UINT32_MAX) continue;
        size_t height = 0;
        stack[height++] = seed, links->pieces[seed] = links->piece_count;
        while (height) {
            const uint32_t v = stack[--height];
            for (uint32_t at = links->starts[v]; at < links->starts[v + 1]; at++) {
                const uint32_t other = links->neighbours[at];
                if (links->pieces[other] == UINT32_MAX)
                    stack[height++] = other, links->pieces[other] = links->piece_count;
            }
        }
        links->piece_count++;
    }
}

lk_status lk_links_create(lk_links *out, const lk_mesh *mesh, lk_error *err) {
    uint32_t *scratch = NULL;
    lk_status status;
    *out = (lk_links){.vertex_count = mesh->vertex_count};
    LK_TRY(LK_ALLOCATE(out->starts, mesh->vertex_count + 2, err));
    LK_TRY(LK_ALLOCATE(out->neighbours, 6 * mesh->triangle_count, err));
    LK_TRY(LK_ALLOCATE(out->on_rim, mesh->vertex_count, err));
    LK_TRY(LK_ALLOCATE(out->pieces, mesh->vertex_count, err));
    LK_TRY(LK_ALLOCATE(scratch, mesh->vertex_count, err));
    list_corners(out, mesh);
    drop_repeats(out, scratch);
    number_pieces(out, scratch);
done:
    free(scratch);
    if (status) lk_links_free(out);
    return status;
}

void lk_links_free(lk_links *links) {
    free(links->starts), free(links->neighbours), free(links->on_rim), free(links->pieces);
    *links = (lk_links){0};
}

lk_vec3 lk_links_mean(const lk_links *links, const lk_vec3 *values, size_t vertex) {
    const uint32_t first = links->starts[vertex], end = links->starts[vertex + 1];
    if (first == end) return values[vertex];
    lk_vec3 sum = {0};
    for (uint32_t at = first; at < end; at++) sum = lk_add(sum, values[links->neighbours[at]]);
    return lk_scale(sum, 1 / (float)(end - first));
}

// Where two rims touch, four codes meet whose indices on a grid add up alike. A single round of mixing lets
// some of those cancel.
static uint32_t scramble(uint32_t x) {
    x = (x ^ x >> 16) * 0x9e3779b1u;
    x = (x ^ x >> 15) * 0x85ebca77u;
    return x ^ x >> 13;
}

// Round an inner vertex each neighbour comes once before and once after it, so they cancel.
void lk_mesh_mark_rims(uint32_t *marks, const lk_mesh *mesh) {
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *corner = mesh->triangles[t].corner;
        const uint32_t a = scramble(corner[0]), b = scramble(corner[1]), c = scramble(corner[2]);
        marks[corner[0]] += b - c, marks[corner[1]] += c - a, marks[corner[2]] += a - b;
    }
}
