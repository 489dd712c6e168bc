// core/geometry/links.h: which of a mesh's vertices an edge joins, and the pieces that they form.
#pragma once
#include "core/geometry/mesh.h"

#include <stdbool.h>

// Zeroed, it is empty and safe to free.
typedef struct {
    size_t vertex_count;
    uint32_t *starts;     // vertex v has the neighbours from starts[v] up to starts[v + 1]
    uint32_t *neighbours; // each once
    bool *on_rim;         // it ends an edge that has only one triangle
    uint32_t *pieces;     // for each vertex, numbered in order of their first vertices
    uint32_t piece_count;
} lk_links;

// After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_links_create(lk_links *out, const lk_mesh *mesh, lk_error *err);
void lk_links_free(lk_links *links);

// The place in `neighbours` of the edge from `from` to `to`, which must exist.
static inline uint32_t lk_links_find(const lk_links *links, uint32_t from, uint32_t to) {
    uint32_t at = links->starts[from];
    while (links->neighbours[at] != to) at++;
    return at;
}

// The mean of `values` over a vertex's neighbours, or its own if it has none.
lk_vec3 lk_links_mean(const lk_links *links, const lk_vec3 *values, size_t vertex);

// Finds the rims alone, in one pass and with no links. `marks` has a zero for each vertex, and those on a rim
// become something else.
void lk_mesh_mark_rims(uint32_t *marks, const lk_mesh *mesh);
