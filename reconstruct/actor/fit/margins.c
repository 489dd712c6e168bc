#include "reconstruct/actor/fit/margins.h"

#include "core/memory.h"

typedef struct {
    const lk_links *links;
    float *lengths_mm, *distances_mm;
} ways;

// Lengthens `margin` to the vertex `goal`, keeping off `other`. Empties it if there is no way.
static lk_status extend(lk_margin *margin, const ways *w, uint32_t goal, const lk_margin *other,
                        lk_error *err) {
    const lk_links *links = w->links;
    for (size_t v = 0; v < links->vertex_count; v++) w->distances_mm[v] = INFINITY;
    for (int i = 1; i < other->count - 1; i++) w->distances_mm[other->vertices[i]] = -1;
    w->distances_mm[goal] = 0;
    const lk_status status = lk_distances_spread(w->distances_mm, links, w->lengths_mm, 35, err);
    for (uint32_t v = margin->vertices[margin->count - 1]; !status && v != goal;) {
        uint32_t next = v;
        for (uint32_t at = links->starts[v]; at < links->starts[v + 1]; at++) {
            const float left_mm = w->distances_mm[links->neighbours[at]];
            if (left_mm >= 0 && left_mm < w->distances_mm[v] &&
                left_mm + w->lengths_mm[at] == w->distances_mm[v])
                next = links->neighbours[at];
        }
        if (next == v || margin->count == LK_MAX_MARGIN) return margin->count = 0, LK_OK;
        margin->vertices[margin->count++] = v = next;
    }
    return status;
}

static void share_length(lk_margin *margin, const lk_vec3 *positions_mm) {
    for (int i = 1; i < margin->count; i++) {
        const lk_vec3 step = lk_sub(positions_mm[margin->vertices[i]], positions_mm[margin->vertices[i - 1]]);
        margin->shares[i] = margin->shares[i - 1] + hypotf(step.x, step.y) + 1e-4f;
    }
    for (int i = 1; i < margin->count; i++) margin->shares[i] /= margin->shares[margin->count - 1];
}

lk_status lk_margins_find(lk_margins *out, const lk_template *head, const lk_links *links, lk_error *err) {
    ways w = {links, NULL, NULL};
    lk_status status;
    *out = (lk_margins){0};
    LK_TRY(lk_edge_lengths(&w.lengths_mm, &head->polygons, links, err));
    LK_TRY(LK_ALLOCATE(w.distances_mm, links->vertex_count, err));
    for (int gap = 0; gap < LK_GAP_COUNT; gap++) {
        const uint32_t *marks = head->landmarks + lk_gap_first_mark[gap];
        const int count = lk_gap_mark_count[gap];
        const lk_margin none = {0};
        for (int edge = 0; edge < 2; edge++) {
            lk_margin *margin = &out->of[gap][edge];
            // Sealed lids or lips have one margin for both.
            const bool sealed = marks[1] == marks[count - 1];
            margin->vertices[margin->count++] = marks[0];
            for (int i = 1; i <= count / 2 && margin->count; i++)
                LK_TRY(extend(margin, &w, marks[edge ? count - i : i],
                              edge && !sealed ? &out->of[gap][0] : &none, err));
            share_length(margin, head->polygons.mesh.positions_mm);
        }
    }
done:
    free(w.lengths_mm), free(w.distances_mm);
    return status;
}
