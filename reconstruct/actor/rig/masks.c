#include "reconstruct/actor/rig/masks.h"

const char *const lk_zone_names[] = {"left", "right", "upper", "lower", "inner", "outer",
                                     "brow", "lid",   "cheek", "nose",  "mouth"};

// The blend is narrow between the eyes, so that each has its lids to itself, and wide across the mouth.
static float left_share(lk_vec3 p) {
    const float half_mm = 12 + 12 * lk_smoothstep(10, 55, fabsf(p.y));
    return lk_smoothstep(-half_mm, half_mm, p.x);
}

// The lips touch, so near them only the distance over the skin tells which is which. Farther off, the line
// between them runs from the mouth's corner up toward the ear.
static float lower_share(const lk_anatomy *a, uint32_t v, lk_vec3 p) {
    const float upper_mm = a->from_lip_mm[LK_UPPER][v] / a->size,
                lower_mm = a->from_lip_mm[LK_LOWER][v] / a->size;
    const lk_vec3 mouth = lk_scale(lk_opening_middle(a, LK_MOUTH), 1 / a->size);
    const float away_mm = lk_min(upper_mm, lower_mm);
    const float below_mm = mouth.y + 0.35f * lk_max(mouth.z - p.z - 10, 0) - p.y;
    const float lower =
        ((upper_mm - lower_mm) * lk_smoothstep(60, 15, away_mm) + below_mm * lk_smoothstep(0, 20, away_mm)) /
        (24 + 0.2f * lk_min(away_mm, 50));
    // Steepest at the corners, so that the lips part in an oval.
    return 0.5f + copysignf(0.5f, lower) * (1 - lk_square(lk_max(1 - fabsf(lower), 0)));
}

float lk_zone_at(const lk_anatomy *anatomy, lk_zone zone, uint32_t vertex) {
    const float per_size = 1 / anatomy->size;
    const lk_vec3 p = lk_scale(lk_anatomy_point(anatomy, NULL, vertex), per_size);
    const float lid_mm =
        per_size * lk_min(anatomy->from_lid_mm[LK_UPPER][vertex], anatomy->from_lid_mm[LK_LOWER][vertex]);
    const float lip_mm =
        per_size * lk_min(anatomy->from_lip_mm[LK_UPPER][vertex], anatomy->from_lip_mm[LK_LOWER][vertex]);
    switch (zone) {
    case LK_ZONE_LEFT:
        return left_share(p);
    case LK_ZONE_RIGHT:
        return 1 - left_share(p);
    case LK_ZONE_UPPER:
        return 1 - lower_share(anatomy, vertex, p);
    case LK_ZONE_LOWER:
        return lower_share(anatomy, vertex, p);
    case LK_ZONE_INNER:
        return lk_smoothstep(48, 10, fabsf(p.x));
    case LK_ZONE_OUTER:
        return lk_smoothstep(10, 48, fabsf(p.x));
    case LK_ZONE_BROW:
        return lk_smoothstep(-55, -22, p.y);
    case LK_ZONE_LID:
        return anatomy->actor->head.regions[vertex] == LK_REGION_SOCKET
                   ? 1
                   : lk_smoothstep(55, 28, lid_mm) * lk_smoothstep(-58, -30, p.y);
    case LK_ZONE_CHEEK:
        return lk_smoothstep(35, 12, p.y) * lk_smoothstep(-100, -65, p.y) * lk_smoothstep(0, 25, lip_mm);
    case LK_ZONE_NOSE:
        return lk_smoothstep(70, 40, hypotf(p.x, p.y + 15)) * lk_smoothstep(0, 18, lip_mm);
    default:
        return lk_smoothstep(-5, -35, p.y);
    }
}

static float product_at(const lk_anatomy *anatomy, unsigned zones, uint32_t vertex) {
    float product = 1;
    for (int zone = 0; zone < LK_ZONE_COUNT; zone++)
        if (zones >> zone & 1) product *= lk_zone_at(anatomy, (lk_zone)zone, vertex);
    return product;
}

void lk_zones_mask(float *mask, const lk_anatomy *anatomy, unsigned zones) {
    const float on_bones = product_at(anatomy, zones, anatomy->actor->head.landmarks[LK_MARK_CHIN]);
    for (size_t v = 0; v < lk_anatomy_count(anatomy); v++) {
        const lk_rider rider = anatomy->riders[v];
        mask[v] = rider.grip * (rider.grip > 0 ? product_at(anatomy, zones, rider.vertex) : 0) +
                  (1 - rider.grip) * on_bones;
    }
}
