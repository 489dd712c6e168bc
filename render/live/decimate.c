#include "render/live/decimate.h"

#include "core/memory.h"
#include "render/live/cluster.h"

#include <meshoptimizer.h>
#include <stdbool.h>

// Collapsing edges gives the better mesh, but takes many times as long as clustering vertices does.
enum { CLUSTERED_TRIANGLES = 500000, MOST_TRIANGLES = 120000, FEWEST_TRIANGLES = 5000, REDUCTION = 16 };

// Of the mesh's length. A mesh that would be worse than this keeps more triangles, up to the most.
#define MOST_ERROR 0.001f
#define AGREEING 0.9f // a cosine

// Renumbers `indices`, into `full`'s vertices, in the order of first use, and makes that a mesh of its own.
// `sources` are those of `full`'s vertices, or NULL.
static lk_status extract(lk_decimated *out, const uint32_t *indices, size_t count, const lk_mesh *full,
                         const uint32_t *sources, lk_error *err) {
    uint32_t *renumbered;
    lk_status status = LK_ALLOCATE(renumbered, full->vertex_count, err);
    if (status) return status;
    const size_t used = meshopt_optimizeVertexFetchRemap(renumbered, indices, count, full->vertex_count);
    LK_TRY(lk_mesh_create(&out->mesh, used, count / 3, err));
    LK_TRY(LK_ALLOCATE(out->sources, used, err));
    for (size_t i = 0; i < count; i++) {
        const uint32_t old = indices[i], new = renumbered[old];
        out->mesh.triangles[i / 3].corner[i % 3] = new;
        out->mesh.positions_mm[new] = full->positions_mm[old];
        out->sources[new] = sources ? sources[old] : old;
    }
done:
    free(renumbered);
    return status;
}

static size_t simplify(uint32_t *out, const uint32_t *indices, size_t count, const lk_mesh *mesh,
                       size_t target, float most_error) {
    return meshopt_simplify(out, indices, count, &mesh->positions_mm->x, mesh->vertex_count, sizeof(lk_vec3),
                            3 * target < count ? 3 * target : count, most_error, 0, NULL);
}

static size_t collapse(uint32_t *indices, const lk_mesh *mesh, size_t target, size_t most) {
    size_t count = simplify(indices, (const uint32_t *)mesh->triangles, 3 * mesh->triangle_count, mesh,
                            target, MOST_ERROR);
    if (count / 3 > most) count = simplify(indices, indices, count, mesh, most, 1);
    meshopt_optimizeVertexCache(indices, indices, count, mesh->vertex_count);
    return count;
}

// In a tiny fold a vertex's own facets point anywhere, so one that disagrees with its neighbours takes their
// mean.
static lk_status find_normals(lk_decimated *out, lk_error *err) {
    const lk_mesh *mesh = &out->mesh;
    lk_vec3 *around = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->normals, mesh->vertex_count, err));
    LK_TRY(LK_ALLOCATE(around, mesh->vertex_count, err));
    lk_mesh_normals(out->normals, mesh);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        const uint32_t *corner = mesh->triangles[i / 3].corner;
        const lk_vec3 others = lk_add(out->normals[corner[(i + 1) % 3]], out->normals[corner[(i + 2) % 3]]);
        around[corner[i % 3]] = lk_add(around[corner[i % 3]], others);
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (lk_dot(out->normals[i], lk_unit(around[i])) < AGREEING) out->normals[i] = lk_unit(around[i]);
done:
    free(around);
    return status;
}

lk_status lk_decimate(lk_decimated *out, const lk_mesh *full, size_t budget, const lk_job *job,
                      lk_error *err) {
    const size_t first_target = budget > CLUSTERED_TRIANGLES / 2 ? 2 * budget : CLUSTERED_TRIANGLES;
    const bool dense = full->triangle_count > 2 * first_target;
    const size_t target =
        budget ? budget
               : (size_t)lk_clamp((float)full->triangle_count / REDUCTION, FEWEST_TRIANGLES, MOST_TRIANGLES);
    lk_decimated clustered = {0};
    const lk_mesh *mesh = dense ? &clustered.mesh : full;
    uint32_t *indices = NULL;
    lk_status status;
    *out = (lk_decimated){0};
    if (dense) LK_TRY(lk_mesh_cluster(&clustered.mesh, &clustered.sources, full, first_target, err));
    LK_TRY(lk_job_check(job, err));
    LK_TRY(LK_ALLOCATE(indices, 3 * mesh->triangle_count, err));
    LK_TRY(extract(out, indices, collapse(indices, mesh, target, budget ? budget : MOST_TRIANGLES), mesh,
                   clustered.sources, err));
    if (!out->mesh.triangle_count) LK_TRY(lk_fail(err, LK_BAD_INPUT, "the scan's mesh has no area"));
    status = find_normals(out, err);
done:
    lk_decimated_free(&clustered);
    free(indices);
    return status;
}

void lk_decimated_free(lk_decimated *decimated) {
    lk_mesh_free(&decimated->mesh);
    free(decimated->normals), free(decimated->sources);
    *decimated = (lk_decimated){0};
}
