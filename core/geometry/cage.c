#include "core/geometry/cage.h"

#include "core/memory.h"

#include <string.h>

lk_status lk_cage_create(lk_cage *out, size_t vertex_count, size_t quad_count, lk_error *err) {
    *out = (lk_cage){.vertex_count = vertex_count, .quad_count = quad_count};
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->positions_mm, vertex_count, err));
    LK_TRY(LK_ALLOCATE(out->quads, quad_count, err));
done:
    if (status) lk_cage_free(out);
    return status;
}

void lk_cage_free(lk_cage *cage) {
    free(cage->positions_mm);
    free(cage->quads);
    *cage = (lk_cage){0};
}

static lk_vec3 diagonal(const lk_cage *cage, size_t quad, int from) {
    const uint32_t *corner = cage->quads[quad].corner;
    return lk_sub(cage->positions_mm[corner[from + 2]], cage->positions_mm[corner[from]]);
}

lk_vec3 lk_cage_quad_area(const lk_cage *cage, size_t quad) {
    return lk_scale(lk_cross(diagonal(cage, quad, 0), diagonal(cage, quad, 1)), 0.5f);
}

lk_status lk_cage_triangulate(lk_mesh *out, lk_vec2 **uvs, const lk_cage *cage, lk_error *err) {
    lk_status status;
    *uvs = NULL;
    LK_TRY(lk_mesh_create(out, cage->vertex_count, 2 * cage->quad_count, err));
    LK_TRY(LK_ALLOCATE(*uvs, 3 * out->triangle_count, err));
    memcpy(out->positions_mm, cage->positions_mm, cage->vertex_count * sizeof *out->positions_mm);
    for (size_t q = 0; q < cage->quad_count; q++) {
        size_t first = lk_length(diagonal(cage, q, 1)) < lk_length(diagonal(cage, q, 0));
        for (size_t half = 0; half < 2; half++)
            for (size_t k = 0; k < 3; k++) {
                size_t triangle = 2 * q + half, corner = (first + 2 * half + k) % 4;
                out->triangles[triangle].corner[k] = cage->quads[q].corner[corner];
                (*uvs)[3 * triangle + k] = cage->quads[q].uv[corner];
            }
    }
done:
    if (status) lk_mesh_free(out);
    return status;
}
