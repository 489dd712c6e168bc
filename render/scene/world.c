#include "render/scene/parts.h"

lk_status lk_staging_set_world(lk_staging_parts *parts, const lk_exposure *exposure, const lk_job *job,
                               lk_error *err) {
    lk_status status = LK_OK;
    for (int i = 0; !status && i < parts->object_count; i++)
        status = lk_scene_object_at(&parts->world_objects[i], &parts->objects[i], exposure, job, err);
    lk_lamp *lamps = parts->world_lamps;
    for (int i = 0; !status && i < parts->light_count; i++) {
        status = lk_scene_light_at(lamps, &parts->lights[i], exposure, err);
        lamps += lk_scene_light_lamps(&parts->lights[i]);
    }
    return status;
}
