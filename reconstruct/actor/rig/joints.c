#include "reconstruct/actor/rig/joints.h"

#include "core/memory.h"
#include "reconstruct/actor/rig/masks.h"

// In face coordinates, for an average adult: the top of the spine, the base of the neck, and the nape.
static const lk_vec3 head_mm = {0, -45, -92}, neck_mm = {0, -135, -105}, root_mm = {0, -200, -105},
                     nape_mm = {0, -50, -155};

enum { SMOOTHINGS = 4 };

// How far a vertex lies above the plane that runs from under the chin to the nape, for an average adult.
static float above_collar_mm(const lk_anatomy *a, size_t v) {
    const lk_vec3 throat =
        lk_add(lk_scale(lk_anatomy_mark(a, LK_MARK_CHIN), 1 / a->size), (lk_vec3){0, -12, -25});
    const lk_vec3 up = lk_unit((lk_vec3){0, throat.z - nape_mm.z, nape_mm.y - throat.y});
    return lk_dot(up, lk_sub(lk_scale(lk_anatomy_point(a, NULL, v), 1 / a->size), throat));
}

// The share of the bone's motion that the skin showed. Near the hinge there is too little to see.
static float jaw_share(const lk_anatomy *a, const lk_mandible *jaw, uint32_t v) {
    const float ahead_mm = (lk_anatomy_point(a, NULL, v).z - jaw->hinge_mm.z) / a->size;
    const float expected = lk_zone_at(a, LK_ZONE_LOWER, v) * lk_smoothstep(-35, 0, above_collar_mm(a, v)) *
                           lk_smoothstep(-15, 30, ahead_mm);
    if (jaw->widest < 0) return expected;
    const lk_vec3 bone = lk_mandible_offset(a, jaw, jaw->motions[jaw->widest], v);
    const float prior = 16; // square millimetres
    const float shown = (lk_dot(a->actor->shapes[jaw->widest].offsets_mm[v], bone) + prior * expected) /
                        (lk_dot(bone, bone) + prior);
    // The eyes and the shoulders may have moved too, but not by the jaw.
    return lk_clamp(shown, 0, 1) * lk_smoothstep(-12, -35, lk_anatomy_point(a, NULL, v).y / a->size) *
           lk_smoothstep(-70, -35, above_collar_mm(a, v));
}

// The head's, the root's and the jaw's shares.
static lk_vec3 skin_shares(const lk_anatomy *a, const lk_mandible *jaw, uint32_t v) {
    const float above_mm = above_collar_mm(a, v);
    return (lk_vec3){lk_smoothstep(-42, 2, above_mm), lk_smoothstep(-30, -75, above_mm),
                     jaw_share(a, jaw, v)};
}

static lk_joint_shares shares_of(const lk_anatomy *a, const lk_vec3 *skin, size_t v) {
    const lk_region region = a->actor->head.regions[v];
    lk_joint_shares out = {{0}};
    if (region == LK_REGION_LEFT_EYE || region == LK_REGION_RIGHT_EYE) {
        out.share[LK_JOINT_LEFT_EYE + region - LK_REGION_LEFT_EYE] = 1;
        return out;
    }
    const lk_rider rider = a->riders[v];
    const lk_vec3 mixed =
        lk_add_scaled(lk_scale(skin[rider.vertex], rider.grip), (lk_vec3){1, 0, rider.jaw}, 1 - rider.grip);
    const float rest = 1 - mixed.z;
    out.share[LK_JOINT_JAW] = mixed.z, out.share[LK_JOINT_HEAD] = rest * mixed.x,
    out.share[LK_JOINT_ROOT] = rest * mixed.y;
    out.share[LK_JOINT_NECK] = rest * (1 - mixed.x - mixed.y);
    for (int j = 0; j < LK_JOINT_COUNT; j++)
        out.share[j] = out.share[j] < 1e-6f ? 0 : lk_min(out.share[j], 1);
    return out;
}

lk_status lk_joints_set(const lk_anatomy *anatomy, const lk_mandible *jaw, const lk_vec3 eyes_mm[2],
                        lk_error *err) {
    const lk_vec3 joints_mm[LK_JOINT_COUNT] = {lk_scale(root_mm, anatomy->size),
                                               lk_scale(neck_mm, anatomy->size),
                                               lk_scale(head_mm, anatomy->size),
                                               jaw->hinge_mm,
                                               eyes_mm[0],
                                               eyes_mm[1]};
    for (int j = 0; j < LK_JOINT_COUNT; j++)
        anatomy->actor->joints_mm[j] = lk_place_point(&anatomy->stage_from_face, joints_mm[j]);
    const size_t count = anatomy->links.vertex_count;
    lk_vec3 *both;
    if (LK_ALLOCATE(both, 2 * count, err)) return LK_NO_MEMORY;
    lk_vec3 *skin = both, *spare = both + count;
    for (uint32_t v = 0; v < count; v++)
        if (anatomy->actor->head.regions[v] <= LK_REGION_SOCKET) skin[v] = skin_shares(anatomy, jaw, v);
    for (int pass = 0; pass < SMOOTHINGS; pass++) {
        for (size_t v = 0; v < count; v++)
            spare[v] = lk_lerp(skin[v], lk_links_mean(&anatomy->links, skin, v), 0.5f);
        lk_vec3 *smoothed = spare;
        spare = skin, skin = smoothed;
    }
    for (size_t v = 0; v < lk_anatomy_count(anatomy); v++)
        anatomy->actor->joint_shares[v] = shares_of(anatomy, skin, v);
    free(both);
    return LK_OK;
}
