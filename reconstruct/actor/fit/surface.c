#include "reconstruct/actor/fit/surface.h"

#include "core/memory.h"
#include "render/live/cluster.h"

#include <string.h>

#define LEAST_COSINE 0.5f

static float weigh(const lk_mesh *mesh, size_t triangle, float power) {
    const float area_mm2 = lk_length(lk_triangle_area(mesh->positions_mm, mesh->triangles[triangle]));
    return power == 1 ? area_mm2 : powf(area_mm2, power);
}

static double weigh_all(const lk_mesh *mesh, float power) {
    double total = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) total += weigh(mesh, t, power);
    return total;
}

float lk_mesh_area_mm2(const lk_mesh *mesh) { return (float)weigh_all(mesh, 1); }

void lk_spots_spread(lk_spot *out, int count, const lk_mesh *mesh, float power) {
    const double total = weigh_all(mesh, power);
    double passed = weigh(mesh, 0, power);
    size_t t = 0;
    for (int i = 0; i < count; i++) {
        // Irrational steps keep the spots from falling in with the mesh's own order.
        const double wanted = (i + fmod(i * M_SQRT2, 1)) / count * total;
        while (passed <= wanted && t + 1 < mesh->triangle_count) passed += weigh(mesh, ++t, power);
        float u = (float)fmod(0.3 + i * 0.7548776662, 1), v = (float)fmod(0.3 + i * 0.5698402910, 1);
        if (u + v > 1) u = 1 - u, v = 1 - v;
        out[i] = (lk_spot){mesh->triangles[t], {1 - u - v, u, v}};
    }
}

lk_status lk_mesh_of_region(lk_mesh *out, const lk_mesh *mesh, const uint8_t *regions, int region,
                            lk_error *err) {
    const lk_status status = lk_mesh_create(out, mesh->vertex_count, mesh->triangle_count, err);
    if (status) return status;
    memcpy(out->positions_mm, mesh->positions_mm, mesh->vertex_count * sizeof(lk_vec3));
    out->triangle_count = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *corner = mesh->triangles[t].corner;
        if (!regions ||
            (regions[corner[0]] == region && regions[corner[1]] == region && regions[corner[2]] == region))
            out->triangles[out->triangle_count++] = mesh->triangles[t];
    }
    return LK_OK;
}

lk_status lk_fit_surface_create(lk_fit_surface *out, const lk_mesh *mesh, float cell_mm, const lk_job *job,
                                lk_error *err) {
    const float triangles_per_cell = 2.8f; // as lk_mesh_cluster counts
    const size_t wanted =
        cell_mm > 0
            ? (size_t)lk_min(triangles_per_cell * lk_mesh_area_mm2(mesh) / lk_square(cell_mm), 1e9f) + 1
            : SIZE_MAX;
    uint32_t *sources = NULL;
    lk_status status;
    *out = (lk_fit_surface){0};
    LK_TRY(wanted < mesh->triangle_count ? lk_mesh_cluster(&out->mesh, &sources, mesh, wanted, err)
                                         : lk_mesh_of_region(&out->mesh, mesh, NULL, 0, err));
    LK_TRY(lk_links_create(&out->links, &out->mesh, err));
    LK_TRY(LK_ALLOCATE(out->normals, out->mesh.vertex_count, err));
    status = lk_fit_surface_refresh(out, job, err);
done:
    free(sources);
    if (status) lk_fit_surface_free(out);
    return status;
}

lk_status lk_fit_surface_refresh(lk_fit_surface *surface, const lk_job *job, lk_error *err) {
    lk_mesh_normals(surface->normals, &surface->mesh);
    lk_nearest_scene_free(surface->scene);
    return lk_nearest_scene_create(&surface->scene, &surface->mesh, job, err);
}

void lk_fit_surface_free(lk_fit_surface *surface) {
    lk_nearest_scene_free(surface->scene), lk_links_free(&surface->links), lk_mesh_free(&surface->mesh);
    free(surface->normals);
    *surface = (lk_fit_surface){0};
}

bool lk_fit_surface_match(lk_oriented *out, const lk_fit_surface *surface, lk_oriented from, float reach_mm) {
    lk_nearest found;
    if (!lk_nearest_facing(&found, surface->scene, from.point_mm, reach_mm, from.normal, LEAST_COSINE))
        return false;
    const lk_triangle triangle = surface->mesh.triangles[found.triangle];
    bool on_edge = false, on_rim = true;
    for (int k = 0; k < 3; k++)
        if (found.shares[k] == 0)
            on_edge = true;
        else
            on_rim &= surface->links.on_rim[triangle.corner[k]];
    *out =
        (lk_oriented){found.point_mm, lk_unit(lk_triangle_blend(surface->normals, triangle, found.shares))};
    return !(on_edge && on_rim);
}
