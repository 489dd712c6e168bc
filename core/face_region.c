#include "core/face_region.h"

#include "core/landmarks.h"

#define FOREHEAD_MM 55.0f // from the brows to a low hairline
#define UNDER_JAW_MM 6.0f

static lk_vec3 midway(const lk_actor *actor, int a, int b) {
    return lk_lerp(lk_mark_mm(&actor->head, a), lk_mark_mm(&actor->head, b), 0.5f);
}

lk_vec3 lk_face_middle_mm(const lk_actor *actor) {
    return lk_lerp(midway(actor, LK_MARK_RIGHT_TEMPLE, LK_MARK_LEFT_TEMPLE),
                   lk_mark_mm(&actor->head, LK_MARK_NOSE_TIP), 0.6f);
}

// How far above the line of the jaw, at the point's own depth.
static float above_jaw_mm(const lk_actor *actor, lk_vec3 point_mm, lk_vec3 up, lk_vec3 front) {
    float jaw_mm = lk_dot(lk_mark_mm(&actor->head, LK_MARK_CHIN), up);
    for (int i = LK_MARK_CHIN; i > LK_MARK_RIGHT_TEMPLE; i--) {
        const lk_vec3 near = midway(actor, i, LK_MARK_LEFT_TEMPLE - i),
                      far = midway(actor, i - 1, LK_MARK_LEFT_TEMPLE - i + 1);
        const float behind_mm = lk_dot(lk_sub(near, point_mm), front),
                    step_mm = lk_dot(lk_sub(near, far), front);
        jaw_mm += lk_clamp(behind_mm / lk_max(step_mm, 1), 0, 1) * lk_dot(lk_sub(far, near), up);
    }
    return lk_dot(point_mm, up) - jaw_mm;
}

void lk_face_region(float *shares, const lk_actor *actor, float fade_mm) {
    const lk_mesh *mesh = &actor->head.polygons.mesh;
    const lk_vec3 brows = midway(actor, LK_MARK_RIGHT_BROW, LK_MARK_LEFT_BROW),
                  ears = midway(actor, LK_MARK_RIGHT_TEMPLE, LK_MARK_LEFT_TEMPLE);
    const lk_vec3 up = lk_unit(lk_sub(brows, lk_mark_mm(&actor->head, LK_MARK_CHIN)));
    const lk_vec3 front = lk_unit(lk_cross(
        lk_sub(lk_mark_mm(&actor->head, LK_MARK_LEFT_TEMPLE), lk_mark_mm(&actor->head, LK_MARK_RIGHT_TEMPLE)),
        up));
    const float depth_mm = lk_max(lk_dot(lk_sub(brows, ears), front), 1);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const lk_vec3 p = mesh->positions_mm[v];
        const float ahead_mm = lk_dot(lk_sub(p, ears), front), rise_mm = lk_dot(lk_sub(p, brows), up);
        // The hairline falls toward the temples.
        const float hairline_mm = FOREHEAD_MM * lk_smoothstep(0.1f, 0.75f, ahead_mm / depth_mm) - rise_mm;
        const float inside_mm =
            lk_min(lk_min(ahead_mm, hairline_mm), above_jaw_mm(actor, p, up, front) + UNDER_JAW_MM);
        shares[v] = actor->head.regions[v] == LK_REGION_SKIN ? lk_smoothstep(0, fade_mm, inside_mm) : 1;
    }
}
