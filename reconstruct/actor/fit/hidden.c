// What a scan cannot show of the skin: the far side of an ear, or the inside of a nostril. Such places must
// not be matched to whatever happens to lie near.
#include "core/geometry/rays.h"
#include "core/memory.h"
#include "reconstruct/actor/fit/fitting.h"

#include <string.h>

#define THICKEST_WALL_MM 8.0f
#define CLEARANCE_MM 0.5f

lk_status lk_fitting_find_walls(lk_fitting *f, lk_error *err) {
    const lk_mesh *mesh = &f->skin.mesh;
    lk_ray_scene *scene = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(f->behind, mesh->vertex_count, err));
    LK_TRY(lk_ray_scene_create(&scene, mesh, f->job, err));
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const lk_vec3 inward = lk_scale(f->skin.normals[v], -1);
        lk_hit hit;
        if (lk_dot(inward, inward) < 0.5f ||
            !lk_ray_cast(&hit, scene, lk_add_scaled(mesh->positions_mm[v], inward, 0.2f), inward))
            continue;
        const lk_triangle triangle = mesh->triangles[hit.triangle];
        if (hit.distance < THICKEST_WALL_MM &&
            lk_dot(lk_unit(lk_triangle_area(mesh->positions_mm, triangle)), inward) > 0.2f)
            f->behind[v] = (lk_spot){triangle, {1 - hit.u - hit.v, hit.u, hit.v}};
    }
done:
    lk_ray_scene_free(scene);
    return status;
}

lk_status lk_fitting_look(lk_fitting *f, lk_error *err) {
    const lk_mesh *mesh = &f->skin.mesh;
    lk_ray_scene *scene = NULL;
    lk_vec3 *lifted_mm = NULL;
    float *visible;
    lk_status status;
    if (!f->scan) return LK_OK;
    LK_TRY(LK_ALLOCATE(visible, mesh->vertex_count, err));
    LK_TRY(LK_ALLOCATE(lifted_mm, mesh->vertex_count, err));
    LK_TRY(lk_ray_scene_create(&scene, mesh, f->job, err));
    lk_mesh_normals(f->skin.normals, mesh);
    memset(f->in_sight, false, mesh->vertex_count);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        lifted_mm[v] = lk_add_scaled(mesh->positions_mm[v], f->skin.normals[v], CLEARANCE_MM);
    for (int i = 0; i < f->scan->view_count; i++) {
        const lk_vec3 eye_mm =
            lk_pose_point(&f->face_from_target, lk_camera_lens(&f->scan->views[i].camera).eye_mm);
        for (size_t v = 0; v < mesh->vertex_count; v++)
            visible[v] = !f->in_sight[v] && lk_dot(lk_sub(eye_mm, lifted_mm[v]), f->skin.normals[v]) > 0;
        lk_ray_visibility(visible, scene, eye_mm, lifted_mm, (int)mesh->vertex_count);
        for (size_t v = 0; v < mesh->vertex_count; v++) f->in_sight[v] |= visible[v] > 0;
    }
done:
    lk_ray_scene_free(scene), free(visible), free(lifted_mm);
    return status;
}
