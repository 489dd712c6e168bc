#include "reconstruct/actor/rig/rigging.h"

#include "reconstruct/actor/rig/blends.h"
#include "reconstruct/actor/rig/cast.h"
#include "reconstruct/actor/rig/clearance.h"
#include "reconstruct/actor/rig/controls.h"
#include "reconstruct/actor/rig/eyes.h"
#include "reconstruct/actor/rig/joints.h"
#include "reconstruct/actor/rig/lids.h"
#include "reconstruct/actor/rig/mouth.h"

lk_status lk_rigging_check(const lk_rigging_options *options, lk_error *err) {
    lk_rig_table *table;
    lk_polygons teeth[2] = {0};
    lk_status status = lk_rig_table_read(&table, options->table, err);
    if (!status) status = lk_casts_read(teeth, options->teeth, &lk_one_thread, err);
    lk_rig_table_free(table);
    lk_polygons_free(&teeth[0]), lk_polygons_free(&teeth[1]);
    return status;
}

// Each step builds on those before it.
static lk_status add_shapes(const lk_anatomy *a, const lk_rig_table *table, const lk_mandible *jaw,
                            const lk_eyeball balls[2], lk_error *err) {
    lk_status status;
    LK_TRY(lk_controls_cut(a, table, err));
    LK_TRY(lk_mandible_derive_controls(a, jaw, err));
    for (int eye = 0; eye < 2; eye++)
        if (a->parted[eye]) LK_TRY(lk_lids_derive_controls(a, eye, &balls[eye], err));
    lk_blends_claim(a, table);
    LK_TRY(lk_controls_halve_rest(a, err));
    LK_TRY(lk_controls_name_units(a->actor, table, err));
    LK_TRY(lk_blends_add_betweens(a, table, err));
    for (int eye = 0; eye < 2; eye++)
        if (a->parted[eye]) LK_TRY(lk_clearance_keep(a, eye, &balls[eye], err));
    LK_TRY(lk_blends_add_correctives(a, table, err));
    LK_TRY(lk_controls_name_units(a->actor, table, err)); // for the controls that the correctives made
done:
    return status;
}

lk_status lk_actor_rig(json_t **notes, lk_actor *actor, const lk_rigging_scan *scans, const lk_output *output,
                       const lk_rigging_options *options, const lk_job *job, lk_error *err) {
    lk_rig_table *table = NULL;
    lk_anatomy anatomy = {0};
    lk_eyeball balls[2];
    lk_mandible jaw;
    lk_status status;
    *notes = NULL;
    LK_TRY(lk_rig_table_read(&table, options->table, err));
    LK_TRY(lk_anatomy_create(&anatomy, actor, err));
    LK_TRY(lk_mandible_find(&jaw, &anatomy, table, err));
    (void)json_object_set_new(anatomy.notes, "hinge_from",
                              jaw.widest < 0 ? json_null() : json_string(actor->shapes[jaw.widest].name));
    LK_TRY(lk_eyes_add(balls, &anatomy, &jaw, scans, output, job, err));
    LK_TRY(lk_job_check(job, err));
    LK_TRY(lk_mouth_add(&anatomy, &jaw, scans, options, job, err));
    LK_TRY(lk_joints_set(&anatomy, &jaw, (lk_vec3[]){balls[0].centre_mm, balls[1].centre_mm}, err));
    LK_TRY(lk_job_check(job, err));
    LK_TRY(add_shapes(&anatomy, table, &jaw, balls, err));
    *notes = json_incref(anatomy.notes);
done:
    lk_anatomy_free(&anatomy);
    lk_rig_table_free(table);
    return status;
}
