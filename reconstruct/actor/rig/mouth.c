#include "reconstruct/actor/rig/mouth.h"

#include "reconstruct/actor/rig/bite.h"
#include "reconstruct/actor/rig/cast.h"
#include "reconstruct/actor/rig/linings.h"
#include "reconstruct/actor/rig/prop.h"
#include "reconstruct/actor/rig/teeth.h"

#define TEETH .color = {0.68f, 0.61f, 0.48f}, .roughness = 0.1f
#define GUMS .color = {0.48f, 0.15f, 0.14f}, .roughness = 0.15f

static const lk_head_part parts[2][LK_DENTAL_PARTS] = {
    {{"teeth_upper", TEETH}, {"gums_upper", GUMS}},
    {{"teeth_lower", TEETH},
     {"gums_lower", GUMS},
     {"tongue", .color = {0.42f, 0.12f, 0.115f}, .roughness = 0.3f}}};

// `teeth` is a cast, or empty. A cast is the sitter's size already.
static lk_status add_jaw(lk_anatomy *a, const lk_mandible *jaw, int side, lk_polygons *teeth, lk_vec3 bite_mm,
                         lk_error *err) {
    const size_t cast_count = teeth->mesh.vertex_count;
    lk_status status = LK_OK;
    if (!cast_count) LK_TRY(lk_teeth_append(teeth, side, err));
    if (side == LK_LOWER) LK_TRY(lk_tongue_append(teeth, err));
    for (size_t v = 0; v < teeth->mesh.vertex_count; v++)
        teeth->mesh.positions_mm[v] = lk_add_scaled(bite_mm, teeth->mesh.positions_mm[v],
                                                    v < cast_count ? 1 : lk_min(a->size, sqrtf(a->size)));
    const lk_prop prop = {teeth, parts[side], side == LK_LOWER ? LK_DENTAL_PARTS : LK_DENTAL_TONGUE,
                          side == LK_LOWER ? LK_REGION_LOWER_JAW : LK_REGION_UPPER_JAW,
                          .rider = {a->actor->head.landmarks[LK_MARK_CHIN], 0, side == LK_LOWER ? 1 : 0}};
    LK_TRY(lk_prop_attach(a, jaw, &prop, err));
    (void)json_object_set_new(a->notes, parts[side][LK_DENTAL_TEETH].name,
                              json_string(cast_count ? "cast" : "plain"));
done:
    return status;
}

lk_status lk_mouth_add(lk_anatomy *anatomy, const lk_mandible *jaw, const lk_rigging_scan *scans,
                       const lk_rigging_options *options, const lk_job *job, lk_error *err) {
    if (lk_anatomy_has(anatomy, LK_REGION_UPPER_JAW) || lk_anatomy_has(anatomy, LK_REGION_LOWER_JAW)) {
        if (options->teeth[0])
            lk_anatomy_warn(anatomy, "%s: is not used, since the template has teeth of its own",
                            options->teeth[0]);
        return LK_OK;
    }
    if (!anatomy->parted[LK_MOUTH]) {
        lk_anatomy_warn(anatomy, "the template's lips are sealed, so the actor has no teeth behind them");
        return LK_OK;
    }
    lk_polygons teeth[2] = {0};
    lk_vec3 bite_mm;
    lk_status status;
    LK_TRY(lk_casts_read(teeth, options->teeth, job, err));
    LK_TRY(lk_bite_find(&bite_mm, anatomy, scans, job, err));
    LK_TRY(lk_lining_add_mouth(anatomy, jaw, bite_mm, err));
    for (int side = 0; side < 2; side++) LK_TRY(add_jaw(anatomy, jaw, side, &teeth[side], bite_mm, err));
done:
    lk_polygons_free(&teeth[0]), lk_polygons_free(&teeth[1]);
    return status;
}
