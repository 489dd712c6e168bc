#include "reconstruct/actor/follow/openings.h"

#include "core/memory.h"

static const float reach_mm = 12, blur_mm = 0.3f; // by which what lies beyond a rim spills over it

lk_status lk_openings_find(lk_openings *out, const lk_template *head, lk_error *err) {
    const size_t count = head->polygons.mesh.vertex_count;
    lk_links links = {0};
    float *lengths_mm = NULL, *distances_mm = NULL;
    lk_status status;
    out->ways = NULL;
    LK_TRY(lk_links_create(&links, &head->polygons.mesh, err));
    LK_TRY(lk_margins_find(&out->margins, head, &links, err));
    LK_TRY(lk_edge_lengths(&lengths_mm, &head->polygons, &links, err));
    LK_TRY(LK_ALLOCATE(distances_mm, count, err));
    LK_TRY(LK_ALLOCATE(out->ways, count, err));
    for (size_t v = 0; v < count; v++) out->ways[v].distance_mm = INFINITY;
    for (int i = 0; i < 2 * LK_GAP_COUNT; i++) {
        const lk_margin *rim = &out->margins.of[i / 2][i % 2];
        for (size_t v = 0; v < count; v++) distances_mm[v] = INFINITY;
        for (int k = 1; k + 1 < rim->count; k++) distances_mm[rim->vertices[k]] = 0;
        LK_TRY(lk_distances_spread(distances_mm, &links, lengths_mm, reach_mm, err));
        for (size_t v = 0; v < count; v++)
            if (distances_mm[v] < out->ways[v].distance_mm)
                out->ways[v] = (lk_rim_way){distances_mm[v], (uint8_t)(i / 2), (uint8_t)(i % 2)};
    }
done:
    lk_links_free(&links), free(lengths_mm), free(distances_mm);
    return status;
}

void lk_openings_free(lk_openings *openings) {
    free(openings->ways);
    openings->ways = NULL;
}

lk_vec3 lk_rim_blend(const lk_margin *rim, const lk_vec3 *values, const lk_vec3 *positions_mm, float x_mm) {
    int i = 1;
    while (i + 1 < rim->count && positions_mm[rim->vertices[i]].x < x_mm) i++;
    const uint32_t a = rim->vertices[i - 1], b = rim->vertices[i];
    const float share = (x_mm - positions_mm[a].x) / lk_max(positions_mm[b].x - positions_mm[a].x, 1e-3f);
    return lk_lerp(values[a], values[b], lk_clamp(share, 0, 1));
}

bool lk_openings_part(const lk_openings *openings, const lk_vec3 *rest_mm, uint32_t vertex,
                      lk_vec3 point_mm) {
    const lk_rim_way way = openings->ways[vertex];
    if (isinf(way.distance_mm)) return false;
    const lk_margin *rim = &openings->margins.of[way.gap][way.rim];
    const lk_vec3 on_rim = lk_rim_blend(rim, rest_mm, rest_mm, point_mm.x);
    const float inward_mm = way.rim == LK_UPPER ? on_rim.y - point_mm.y : point_mm.y - on_rim.y;
    return fabsf(on_rim.x - point_mm.x) < 0.01f && inward_mm > -blur_mm;
}
