#include "acquire/virtual/bust/strands.h"

#include "acquire/virtual/bust/complexion.h"
#include "acquire/virtual/bust/features.h"
#include "acquire/virtual/bust/marks.h"
#include "acquire/virtual/bust/openings.h"

enum { SIDES = 3, MOST_JOINTS = 4, UPPER_LASHES = 130, LOWER_LASHES = 45 };

#define STUBBLE_PER_MM2 0.25f

// Three-sided, and tapering to half its width.
static void add_strand(const lk_kit *kit, const lk_vec3 *joints, int count, float radius_mm,
                       lk_swatch swatch) {
    lk_vec3 points[MOST_JOINTS][SIDES + 1], u, v;
    lk_tangents(&u, &v, lk_unit(lk_sub(joints[0], joints[count - 1])));
    for (int j = 0; j < count; j++)
        for (int k = 0; k <= SIDES; k++) {
            const float angle_rad = 2 * LK_PI * (float)k / SIDES;
            points[j][k] =
                lk_add_scaled(joints[j], lk_add_scaled(lk_scale(u, cosf(angle_rad)), v, sinf(angle_rad)),
                              radius_mm * (1 - 0.5f * (float)j / (float)(count - 1)));
        }
    lk_kit_add_sheet(kit, points[0], SIDES + 1, count, swatch);
}

// Follows `path` over the face, rising from it until its tip stands `lift_mm` clear.
static void add_brow_hair(const lk_kit *kit, lk_arc path, float side, float lift_mm) {
    lk_vec3 joints[MOST_JOINTS];
    for (int j = 0; j < MOST_JOINTS; j++) {
        const float along = (float)j / (MOST_JOINTS - 1);
        const lk_skin_point skin = lk_kit_face(kit, side * path.start.x, path.start.y);
        joints[j] = lk_add_scaled(skin.at_mm, skin.normal, lift_mm * sqrtf(along));
        const float angle_rad = (path.angle_deg + along * path.turn_deg) * LK_PI / 180;
        path.start.x += path.length_mm / (MOST_JOINTS - 1) * cosf(angle_rad);
        path.start.y += path.length_mm / (MOST_JOINTS - 1) * sinf(angle_rad);
    }
    add_strand(kit, joints, MOST_JOINTS, 0.06f, LK_SWATCH_HAIR);
}

// Lashes leave the lid forward, fan out sideways, and curl away from the eye.
static void add_lash(const lk_kit *kit, lk_dice *dice, float side, bool upper, bool open_eyes) {
    static const lk_curve length_mm = {{{18, 3}, {25, 6}, {37, 7.5f}, {46, 5.5f}}};
    const float x = lk_dice_between(dice, 19, 45.5f), away = upper ? 1 : -1;
    const float edge_mm = open_eyes ? lk_open_lid_mm(x, upper) : lk_curve_at(&lk_lash_line, x);
    const float piece_mm =
        lk_curve_at(&length_mm, x) * lk_dice_between(dice, 0.6f, 1) * (upper ? 1 : 0.6f) / (MOST_JOINTS - 1);
    lk_vec3 joints[MOST_JOINTS] = {
        lk_kit_face(kit, side * x, edge_mm + away * lk_dice_between(dice, 0.1f, 0.7f)).at_mm};
    lk_vec3 heading = {.x = side * lk_dice_about(dice, (x - 28) / 28, 0.14f), .z = 1};
    heading.y = lk_dice_about(dice, !upper ? -0.3f : open_eyes ? -0.1f : -1.3f, 0.13f);
    for (int j = 1; j < MOST_JOINTS; j++) {
        joints[j] = lk_add_scaled(joints[j - 1], lk_unit(heading), piece_mm);
        heading.y += 0.4f * away;
    }
    add_strand(kit, joints, MOST_JOINTS, upper ? 0.085f : 0.055f, LK_SWATCH_HAIR);
}

void lk_strands_add_brows_and_lashes(const lk_kit *kit, uint32_t seed, bool open_eyes) {
    lk_dice dice = {lk_random_bits(~seed, 2), 0};
    for (int side = -1; side <= 1; side += 2) {
        lk_arc path;
        for (int i = 0; i < LK_BROW_TRIES; i++)
            if (lk_marks_brow_hair(&path, &dice) > 0)
                add_brow_hair(kit, path, (float)side, lk_dice_between(&dice, 0.3f, 1.8f));
        for (int i = 0; i < UPPER_LASHES + LOWER_LASHES; i++)
            add_lash(kit, &dice, (float)side, i < UPPER_LASHES, open_eyes);
    }
}

void lk_strands_add_stubble(const lk_kit *kit, uint32_t seed) {
    const lk_mesh *mesh = &kit->bust->mesh;
    lk_dice dice = {lk_random_bits(~seed, 3), 0};
    for (size_t t = 0; t < kit->bare.triangle_count; t++) {
        const lk_vec3 unmoved = kit->bare.positions_mm[kit->bare.triangles[t].corner[0]];
        if (unmoved.y > 20 || unmoved.z < -5) continue; // the scalp stays shaven
        const uint32_t *corner = mesh->triangles[t].corner;
        const lk_vec3 a = mesh->positions_mm[corner[0]], b = mesh->positions_mm[corner[1]],
                      c = mesh->positions_mm[corner[2]], area = lk_cross(lk_sub(b, a), lk_sub(c, a));
        float traits[LK_TRAIT_COUNT];
        lk_complexion_at(traits, unmoved);
        const float expected = STUBBLE_PER_MM2 * traits[LK_TRAIT_STUBBLE] * lk_length(area) / 2;
        for (int count = (int)(expected + lk_dice_between(&dice, 0, 1)); count > 0; count--) {
            const lk_vec3 opposite = lk_lerp(b, c, lk_dice_between(&dice, 0, 1));
            const lk_vec3 root = lk_lerp(a, opposite, sqrtf(lk_dice_between(&dice, 0, 1)));
            const lk_vec3 heading = lk_unit(lk_add(lk_unit(area), (lk_vec3){0, -0.8f, 0}));
            add_strand(kit,
                       (lk_vec3[]){root, lk_add_scaled(root, heading, lk_dice_between(&dice, 0.3f, 0.7f))}, 2,
                       0.07f, LK_SWATCH_STUBBLE);
        }
    }
}
