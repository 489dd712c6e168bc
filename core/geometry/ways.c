#include "core/geometry/ways.h"

#include "core/memory.h"

lk_status lk_edge_lengths(float **out, const lk_polygons *polygons, const lk_links *links, lk_error *err) {
    const size_t count = links->starts[links->vertex_count];
    if (LK_ALLOCATE(*out, count, err)) return LK_NO_MEMORY;
    for (size_t i = 0; i < count; i++) (*out)[i] = INFINITY;
    for (size_t f = 0; f < polygons->face_count; f++)
        for (uint32_t c = polygons->face_starts[f], end = polygons->face_starts[f + 1], last = end - 1;
             c < end; last = c++) {
            const uint32_t a = polygons->corners[last].vertex, b = polygons->corners[c].vertex;
            if (a == b) continue;
            // Never 0, so that a way back always gets nearer.
            const float length_mm =
                lk_length(lk_sub(polygons->mesh.positions_mm[a], polygons->mesh.positions_mm[b])) + 1e-3f;
            (*out)[lk_links_find(links, a, b)] = (*out)[lk_links_find(links, b, a)] = length_mm;
        }
    return LK_OK;
}

lk_status lk_distances_spread(float *distances_mm, const lk_links *links, const float *lengths_mm,
                              float reach_mm, lk_error *err) {
    const size_t count = links->vertex_count;
    uint32_t *queue;
    bool *queued = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(queue, count, err));
    LK_TRY(LK_ALLOCATE(queued, count, err));
    size_t taken = 0, given = 0;
    for (uint32_t v = 0; v < count; v++)
        if (distances_mm[v] == 0) queue[given++] = v, queued[v] = true;
    while (taken < given) {
        const uint32_t v = queue[taken++ % count];
        queued[v] = false;
        for (uint32_t at = links->starts[v]; at < links->starts[v + 1]; at++) {
            const uint32_t other = links->neighbours[at];
            const float way_mm = distances_mm[v] + lengths_mm[at];
            if (!(way_mm < distances_mm[other] && way_mm < reach_mm)) continue;
            distances_mm[other] = way_mm;
            if (!queued[other]) queue[given++ % count] = other, queued[other] = true;
        }
    }
done:
    free(queue), free(queued);
    return status;
}
