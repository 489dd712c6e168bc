#include "reconstruct/actor/fit/fit.h"

#include "core/memory.h"
#include "reconstruct/actor/fit/fitting.h"

#include <string.h>

lk_status lk_actor_fit(lk_actor *actor, const lk_actor_source *neutral, const lk_pins *pins,
                       const lk_job *job, lk_error *err) {
    const lk_mesh *mesh = &actor->head.polygons.mesh;
    lk_fitting *f;
    lk_vec3 *warped_mm = NULL;
    lk_status status;
    LK_TRY(lk_fitting_begin(&f, &actor->head, &(lk_fit_target){&neutral->mesh, neutral, pins}, job, err));
    if (!f)
        LK_TRY(
            lk_fail(err, LK_BAD_INPUT,
                    "%s: no face was found in this scan; it must show the brows, nose and mouth at life size",
                    neutral->folder));
    LK_TRY(LK_ALLOCATE(warped_mm, mesh->vertex_count, err));
    memcpy(warped_mm, f->skin.mesh.positions_mm, mesh->vertex_count * sizeof *warped_mm);
    LK_TRY(lk_fitting_settle(actor->seen, f, warped_mm, err));
    LK_TRY(lk_fitting_seat_parts(f, mesh->positions_mm, warped_mm, err));
    const lk_pose scan_from_face = lk_pose_inverse(f->face_from_target);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        mesh->positions_mm[v] = lk_pose_point(&scan_from_face, f->skin.mesh.positions_mm[v]);
done:
    lk_fitting_free(f), free(warped_mm);
    return status;
}
