#include "reconstruct/actor/bake/fill.h"

#include "core/memory.h"
#include "core/optics/lobe.h"
#include "core/solve/sparse.h"
#include "render/asset/displaced.h"
#include "render/asset/unseen.h"

// What holds a vertex to its measured value and to a lining's, beside the 1 of each edge. A sliver at the
// scan's edge is the least sure, and holds by the cube of its share.
#define SEEN_HOLD 8.0
#define LINING_HOLD 12.0

// Over about this distance from what was seen, the skin's colour becomes its mean.
#define MEMORY_MM 120.0

static void usual_values(lk_lanes *out, const lk_bake_pass *pass, bool lining) {
    const float roughness = lining ? 0.15f : LK_USUAL_ROUGHNESS;
    *out = (lk_lanes){0};
    lk_lanes_set3(out, LK_LANE_FIRST,
                  lining ? (lk_vec3){0.22f, 0.035f, 0.035f} : (lk_vec3){0.5f, 0.5f, 0.5f});
    (*out)[LK_LANE_SINGLE] = pass->maps[2] == LK_BAKED_SPECULAR ? LK_SKIN_REFLECTANCE : roughness;
}

static void mean_skin(lk_lanes *out, const lk_template *head, const lk_vertex_sums *sums,
                      const lk_bake_pass *pass) {
    lk_lanes trust = (lk_lanes){0} + 1e-3f;
    usual_values(out, pass, false);
    *out *= trust;
    for (size_t v = 0; v < head->polygons.mesh.vertex_count; v++)
        if (head->regions[v] == LK_REGION_SKIN) *out += sums[v].values, trust += sums[v].trust;
    *out /= trust;
    (*out)[LK_LANE_HEIGHT] = 0;
}

static size_t link_triangles(lk_sparse_entry *entries, const lk_template *head) {
    size_t count = 0;
    for (size_t t = 0; t < head->polygons.mesh.triangle_count; t++)
        for (int k = 0; k < 3 && lk_triangle_is_baked(head, t); k++) {
            const uint32_t *corner = head->polygons.mesh.triangles[t].corner, a = corner[k],
                           b = corner[(k + 1) % 3];
            if (a == b) continue;
            entries[count++] = (lk_sparse_entry){a, b, -0.5};
            entries[count++] = (lk_sparse_entry){a, a, 0.5};
            entries[count++] = (lk_sparse_entry){b, b, 0.5};
        }
    return count;
}

// Least squares: each vertex is held to what is known of it, and to its neighbours.
lk_status lk_fill_vertices(lk_lanes **out, const lk_template *head, const lk_vertex_sums *sums,
                           const lk_bake_pass *pass, lk_error *err) {
    const size_t vertices = head->polygons.mesh.vertex_count;
    lk_sparse_entry *entries = NULL;
    lk_sparse_row *rows = NULL; // the first four lanes of every vertex, and then the others
    lk_sparse *matrix = NULL;
    lk_lanes mean, lining;
    lk_status status;
    LK_TRY(LK_ALLOCATE(*out, vertices, err));
    LK_TRY(LK_ALLOCATE(entries, 9 * head->polygons.mesh.triangle_count + vertices, err));
    LK_TRY(LK_ALLOCATE(rows, 2 * vertices, err));
    mean_skin(&mean, head, sums, pass);
    usual_values(&lining, pass, true);
    size_t count = link_triangles(entries, head);
    for (uint32_t v = 0; v < vertices; v++) {
        const lk_region region = head->regions[v];
        const bool inner = region != LK_REGION_SKIN && region < LK_REGION_LEFT_EYE;
        const double seen = lk_sums_seen(&sums[v]), own = SEEN_HOLD * seen * seen * seen;
        const double usual = 1e-6 + (inner ? LINING_HOLD * lk_max(1 - 2 * (float)seen, 0)
                                           : 2 * sums[v].area_mm2 / (MEMORY_MM * MEMORY_MM));
        entries[count++] = (lk_sparse_entry){v, v, own + usual};
        for (int k = 0; k < LK_LANES; k++)
            rows[(size_t)(k / 4) * vertices + v][k % 4] =
                own * lk_sums_mean(&sums[v], k) + usual * (inner ? lining[k] : mean[k]);
    }
    LK_TRY(lk_sparse_factor(&matrix, vertices, entries, count, err));
    lk_sparse_solve(rows, matrix);
    lk_sparse_solve(rows + vertices, matrix);
    for (size_t v = 0; v < vertices; v++) {
        for (int k = 0; k < LK_LANES; k++) (*out)[v][k] = (float)rows[(size_t)(k / 4) * vertices + v][k % 4];
        for (int i = 0; i < 2; i++)
            if (lk_baked_is_normal(pass->maps[i]))
                lk_lanes_set3(*out + v, lk_pass_lanes[i], (lk_vec3){0, 0, 1});
    }
done:
    lk_sparse_free(matrix);
    free(entries);
    free(rows);
    return status;
}
