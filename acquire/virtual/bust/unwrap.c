#include "acquire/virtual/bust/unwrap.h"

#include "core/memory.h"

#include <string.h>

enum { ROUNDS = 60 };

typedef struct {
    uint32_t vertex, neighbour;
    float weight;
} tie;

// Well inside the face's island, so that it has one UV.
static bool is_free(const lk_layout *half, uint32_t vertex) {
    const lk_vec3 p = half->cage.positions_mm[vertex];
    return vertex < half->first_neck_vertex && !half->drawn[vertex] && p.z > 30 && p.y > -72;
}

// The weights of mean value coordinates, which are positive, so that nothing folds.
static size_t find_ties(tie *ties, const lk_layout *half) {
    const lk_cage *cage = &half->cage;
    size_t count = 0;
    for (size_t c = 0; c < 4 * cage->quad_count; c++) {
        const uint32_t *corner = cage->quads[c / 4].corner, vertex = corner[c % 4];
        if (!is_free(half, vertex)) continue;
        const uint32_t ends[2] = {corner[(c + 1) % 4], corner[(c + 3) % 4]};
        lk_vec3 sides[2];
        for (int k = 0; k < 2; k++)
            sides[k] = lk_sub(cage->positions_mm[ends[k]], cage->positions_mm[vertex]);
        const lk_vec3 a = lk_unit(sides[0]), b = lk_unit(sides[1]);
        const float half_tangent = lk_length(lk_sub(a, b)) / lk_length(lk_add(a, b));
        for (int k = 0; k < 2; k++)
            ties[count++] = (tie){vertex, ends[k], half_tangent / lk_length(sides[k])};
    }
    return count;
}

lk_status lk_unwrap_face(const lk_layout *half, lk_error *err) {
    const lk_cage *cage = &half->cage;
    tie *ties = NULL;
    lk_vec3 *uvs = NULL, *sums = NULL; // z is 1, and so sums the weights
    lk_status status;
    LK_TRY(LK_ALLOCATE(ties, 8 * cage->quad_count, err));
    LK_TRY(LK_ALLOCATE(uvs, cage->vertex_count, err));
    LK_TRY(LK_ALLOCATE(sums, cage->vertex_count, err));
    const size_t count = find_ties(ties, half);
    for (const lk_quad *quad = cage->quads; quad < cage->quads + cage->quad_count; quad++)
        for (int k = 0; k < 4; k++) uvs[quad->corner[k]] = (lk_vec3){quad->uv[k].x, quad->uv[k].y, 1};
    for (int round = 0; round < ROUNDS; round++) {
        memset(sums, 0, cage->vertex_count * sizeof *sums);
        for (const tie *t = ties; t < ties + count; t++)
            sums[t->vertex] = lk_add_scaled(sums[t->vertex], uvs[t->neighbour], t->weight);
        for (size_t v = 0; v < cage->vertex_count; v++) {
            if (sums[v].z == 0) continue;
            if (cage->positions_mm[v].x > 0) uvs[v].x = lk_mix(uvs[v].x, sums[v].x / sums[v].z, 0.9f);
            uvs[v].y = lk_mix(uvs[v].y, sums[v].y / sums[v].z, 0.9f);
        }
    }
    for (lk_quad *quad = cage->quads; quad < cage->quads + cage->quad_count; quad++)
        for (int k = 0; k < 4; k++)
            quad->uv[k] = is_free(half, quad->corner[k])
                              ? (lk_vec2){uvs[quad->corner[k]].x, uvs[quad->corner[k]].y}
                              : quad->uv[k];
done:
    free(sums);
    free(uvs);
    free(ties);
    return status;
}
