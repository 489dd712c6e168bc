#include "acquire/virtual/bust/muscles.h"

#include "acquire/virtual/bust/features.h"
#include "core/geometry/placement.h"

#include <stddef.h>

typedef enum { BOTH_LIPS, UPPER_LIP, LOWER_LIP } lip;

// The left side's. It moves the skin within an oval, most at the centre. The right side's mirrors it, and the
// two add up, so one on the midline acts twice.
typedef struct {
    int unit, with; // if `with` is not 0, it acts only as far as that unit does too
    lk_oval reach;
    lk_vec3 shift_mm;
    float spread; // stretches heights about the centre, as when lips swell
    lip only;
} pull;

// clang-format off
static const pull pulls[] = {
    {1, 0, {{15, 64, 75}, {32, 46, 45}}, {0, 6.2f, -0.7f}, 0, BOTH_LIPS},      // frontalis
    {2, 0, {{42, 62, 62}, {36, 46, 45}}, {0.3f, 7, -0.9f}, 0, BOTH_LIPS},
    {4, 0, {{16, 53, 75}, {30, 28, 35}}, {-4, -4.6f, 0.3f}, 0, BOTH_LIPS},     // corrugator and procerus
    {4, 0, {{38, 55, 66}, {28, 32, 35}}, {-1.5f, -2.6f, -0.8f}, 0, BOTH_LIPS},
    {4, 0, {{11, 55, 77}, {9, 13, 15}}, {0, 0, 1.1f}, 0, BOTH_LIPS},
    {6, 0, {{42, 8, 58}, {36, 38, 40}}, {0.5f, 4.2f, 2.4f}, 0, BOTH_LIPS},     // the outer ring of orbicularis oculi
    {6, 0, {{55, 32, 46}, {18, 22, 25}}, {-1.2f, 0.3f, -0.2f}, 0, BOTH_LIPS},
    {6, 43, {{34, 47, 66}, {26, 18, 25}}, {-0.5f, -2.5f, 0.3f}, 0, BOTH_LIPS},
    {7, 0, {{32, 21, 61}, {20, 10, 15}}, {-0.6f, 1, 0.8f}, 0, BOTH_LIPS},
    {9, 0, {{16, 3, 71}, {24, 30, 28}}, {0, 5, 1}, 0, BOTH_LIPS},              // levator labii alaeque nasi
    {9, 0, {{9, 27, 72}, {14, 16, 20}}, {0, 0.5f, 1}, 0, BOTH_LIPS},
    {9, 0, {{9, 50, 76}, {28, 22, 25}}, {-0.8f, -2.4f, 0.6f}, 0, BOTH_LIPS},
    {9, 0, {{9, -30, 76}, {28, 26, 25}}, {0, 1.2f, 0.3f}, 0, BOTH_LIPS},
    {10, 0, {{12, -29, 76}, {26, 28, 25}}, {0, 3.8f, 0.5f}, 0, UPPER_LIP},     // levator labii
    {10, 0, {{24, -6, 68}, {22, 26, 22}}, {0.5f, 2.2f, 1.8f}, 0, BOTH_LIPS},
    {11, 0, {{22, -18, 70}, {22, 22, 22}}, {1.4f, 2, 0.4f}, 0, BOTH_LIPS},     // zygomaticus minor
    {12, 0, {{31, -33, 63}, {42, 38, 48}}, {7, 8.4f, -2.2f}, 0, BOTH_LIPS},    // zygomaticus major
    {12, 0, {{0, -34, 80}, {36, 24, 22}}, {0, 0.1f, -1}, -0.08f, BOTH_LIPS},
    {12, 0, {{40, -3, 62}, {32, 34, 34}}, {2, 3.4f, 4.6f}, 0, BOTH_LIPS},
    {12, 0, {{16, -4, 72}, {14, 14, 16}}, {1.2f, 0.8f, 0}, 0, BOTH_LIPS},
    {12, 25, {{0, -31, 78}, {44, 26, 30}}, {0, 1.5f, 0}, 0, UPPER_LIP},
    {12, 25, {{0, -38, 78}, {46, 34, 34}}, {0, -1.9f, -0.2f}, 0, LOWER_LIP},
    {12, 25, {{21, -37, 70}, {18, 20, 24}}, {0, -3, 0}, 0, LOWER_LIP},
    {13, 0, {{27, -31, 64}, {24, 32, 30}}, {0.8f, 6, 0.3f}, 0, BOTH_LIPS},     // levator anguli oris
    {14, 0, {{28, -34, 64}, {24, 20, 26}}, {3.5f, 0.8f, -2.2f}, 0, BOTH_LIPS}, // buccinator
    {14, 0, {{33, -33, 62}, {7, 12, 12}}, {0, 0, -1.6f}, 0, BOTH_LIPS},
    {14, 0, {{0, -36, 72}, {64, 42, 50}}, {9, 0, 0}, 0, BOTH_LIPS},            // unless the other side balances it
    {15, 0, {{26, -37, 64}, {24, 28, 30}}, {1.2f, -5.2f, -0.3f}, 0, BOTH_LIPS},   // depressor anguli oris
    {15, 0, {{24, -49, 63}, {13, 13, 18}}, {0, 0, 1.2f}, 0, BOTH_LIPS},
    {16, 0, {{9, -40, 77}, {30, 28, 25}}, {0.8f, -3.2f, 0.9f}, 0, LOWER_LIP},  // depressor labii
    {17, 0, {{0, -60, 75}, {38, 36, 35}}, {0, 2.3f, 1.2f}, 0, BOTH_LIPS},      // mentalis
    {17, 0, {{0, -36, 78}, {28, 20, 20}}, {0, 0.9f, 0.5f}, 0, BOTH_LIPS},
    {17, 0, {{0, -39, 80}, {24, 10, 14}}, {0, 0, 1.2f}, 0, LOWER_LIP},
    {18, 0, {{25, -34, 66}, {36, 30, 38}}, {-7.5f, 0, 1.5f}, 0, BOTH_LIPS},       // orbicularis oris
    {18, 0, {{0, -34, 80}, {32, 25, 28}}, {0, 0, 3.5f}, 0.12f, BOTH_LIPS},
    {20, 0, {{28, -36, 63}, {36, 28, 38}}, {7, -3.8f, -1.2f}, 0, BOTH_LIPS},   // risorius
    {20, 25, {{8, -39, 77}, {36, 26, 28}}, {0, -1.6f, -0.6f}, 0, LOWER_LIP},
    {21, 0, {{25, -102, 10}, {11, 44, 30}}, {1.2f, 0, 3.6f}, 0, BOTH_LIPS},    // the bands of the platysma
    {21, 0, {{47, -100, -12}, {20, 44, 11}}, {3, 0, 3.4f}, 0, BOTH_LIPS},
    {22, 0, {{25, -34, 66}, {34, 28, 36}}, {-6.5f, 0, 1.5f}, 0, BOTH_LIPS},
    {22, 0, {{0, -34, 80}, {32, 24, 28}}, {0, 0, 2.4f}, 0.05f, BOTH_LIPS},
    {22, 0, {{0, -31, 78}, {26, 16, 18}}, {0, 0.9f, 0.9f}, 0, UPPER_LIP},
    {22, 0, {{0, -37, 78}, {26, 18, 18}}, {0, -1.2f, 0.9f}, 0, LOWER_LIP},
    {23, 0, {{0, -33.6f, 80}, {34, 16, 20}}, {0, 0, -0.3f}, -0.2f, BOTH_LIPS},
    {23, 0, {{25, -34, 66}, {24, 18, 26}}, {-2.5f, 0, 0}, 0, BOTH_LIPS},
    {24, 0, {{0, -33.6f, 80}, {36, 20, 22}}, {0, 0, -0.8f}, -0.27f, BOTH_LIPS},
    {24, 0, {{0, -21, 79}, {28, 10, 14}}, {0, 0, 0.5f}, 0, BOTH_LIPS},
    {24, 0, {{0, -48, 74}, {28, 10, 14}}, {0, 0, 0.8f}, 0, BOTH_LIPS},
    {25, 0, {{0, -31, 78}, {42, 20, 26}}, {0, 0.8f, 0}, 0, UPPER_LIP},
    {25, 0, {{0, -37, 78}, {42, 26, 28}}, {0, -1.2f, 0}, 0, LOWER_LIP},
    {26, 0, {{29, -35, 62}, {28, 32, 32}}, {-2.4f, 0, -0.8f}, 0, BOTH_LIPS},   // the cheeks draw in as they stretch
    {27, 0, {{31, -34, 61}, {32, 38, 36}}, {-3.4f, 0, -2.2f}, 0, BOTH_LIPS},
    {28, 0, {{0, -33.6f, 79}, {42, 27, 32}}, {0, 0, -1.2f}, -0.38f, BOTH_LIPS},
    {28, 0, {{0, -34, 79}, {34, 15, 22}}, {0, 0, -1.4f}, 0, BOTH_LIPS},
    {31, 0, {{60, -26, 12}, {24, 30, 26}}, {1.8f, 0, 2}, 0, BOTH_LIPS},         // masseter
    {34, 0, {{44, -27, 54}, {38, 38, 45}}, {6, 0, 10.5f}, 0, BOTH_LIPS},       // air
    {34, 0, {{0, -21, 78}, {36, 14, 20}}, {0, 0, 1.1f}, 0, BOTH_LIPS},
    {34, 0, {{0, -50, 73}, {36, 16, 20}}, {0, 0, 1.6f}, 0, BOTH_LIPS},
    {34, 0, {{24, -34, 66}, {20, 14, 20}}, {-5, 0, -4}, 0, BOTH_LIPS},
    {35, 0, {{46, -25, 52}, {25, 30, 32}}, {-6, 0, -9.5f}, 0, BOTH_LIPS},
    {35, 0, {{22, -34, 68}, {26, 22, 28}}, {-3.5f, 0, 1.2f}, 0, BOTH_LIPS},
    {38, 0, {{16, -4, 75}, {13, 13, 15}}, {2.2f, 0.4f, 0.8f}, 0, BOTH_LIPS},    // nasalis
    {39, 0, {{16, -4, 76}, {13, 13, 15}}, {-2, -0.5f, -0.6f}, 0, BOTH_LIPS},
};

// The cheek's fat rolls over the fold from the nose to the mouth.
static const lk_fold smile_line = {true, &lk_nasolabial_fold,
    {{{-56, 0}, {-38, 0.6f}, {-22, 1}, {-8, 0.9f}, {6, 0}}}, {{{-10, 0}, {-3.5f, -0.45f}, {0, -1}, {3, 0.35f}, {7, 0.8f}, {20, 0}}}};
static const lk_fold sneer_line = {true, &lk_nasolabial_fold,
    {{{-34, 0}, {-16, 0.8f}, {-4, 1}, {9, 0}}}, {{{-7, 0}, {-3, -0.3f}, {0, -1}, {3, 0.4f}, {6, 0.8f}, {17, 0}}}};
static const lk_fold chin_line = {false, &(const lk_curve){{{0, -49.5f}, {10, -50.5f}, {18, -54}, {28, -62}}},
    {{{0, 1}, {10, 0.85f}, {25, 0}}}, {{{-11, 0}, {-4, 0.5f}, {0, -1}, {5, 0}}}};

static const struct {
    int unit;
    const lk_fold *fold;
    float depth_mm;
} folds[] = {{6, &sneer_line, 0.5f}, {9, &sneer_line, 1.3f}, {10, &sneer_line, 1.3f}, {11, &sneer_line, 1}, {12, &smile_line, 1.3f},
             {15, &smile_line, 0.4f}, {20, &smile_line, 0.7f}, {17, &chin_line, 1.2f}, {16, &chin_line, 0.7f}};

// A jaw's slide is the left side's. Lids move by side, and the rest with the stronger side.
static const struct {
    int unit;
    lk_lids lids;
    lk_jaw jaw;
    lk_vec2 gaze_deg;
} drives[] = {
    {4, .lids.upper_mm = -0.5f},
    {5, .lids = {2.8f, -0.7f, 0}},
    {6, .lids = {-0.5f, 1.3f, 0}},
    {7, .lids = {-2, 2, 0}},
    {8, .jaw = {.open_deg = -2.5f, .seal = 1}},
    {9, .lids = {-0.8f, 1.1f, 0}},
    {12, .lids.lower_mm = 0.7f},
    {26, .jaw.open_deg = 10.5f},
    {27, .jaw.open_deg = 21},
    {28, .jaw = {.open_deg = 2, .seal = 1}},
    {29, .jaw = {1.5f, {0, 0, 7}, 0.5f}},
    {30, .jaw = {2.5f, {8, 0, 0}, 0.5f}},
    {35, .jaw = {.open_deg = 2.5f, .seal = 1}},
    {41, .lids.shut = 0.4f},
    {42, .lids.shut = 0.8f},
    {43, .lids.shut = 1},
    {44, .lids = {-3.5f, 2.6f, 0}},
    {45, .lids.shut = 1},
    {46, .lids.shut = 1},
    {61, .gaze_deg = {28, 0}},
    {62, .gaze_deg = {-28, 0}},
    {63, .lids = {2.2f, 1, 0}, .gaze_deg = {0, 20}},
    {64, .lids = {-4.6f, -1.5f, 0}, .gaze_deg = {0, -22}},
};
// clang-format on

float lk_muscles_strength(const lk_action_units *units, int side, int unit) {
    const bool whole = unit == 17 || unit == 18 || (unit >= 22 && unit <= 28); // the chin, lips and jaw
    return lk_max(units->weights[side][unit], whole ? units->weights[!side][unit] : 0);
}

lk_face_joints lk_muscles_joints(const lk_action_units *units) {
    lk_face_joints joints = {0};
    for (size_t i = 0; i < sizeof drives / sizeof *drives; i++) {
        const float left = units->weights[LK_FACE_LEFT][drives[i].unit],
                    right = units->weights[LK_FACE_RIGHT][drives[i].unit];
        const float stronger = lk_max(left, right);
        for (int side = 0; side < LK_FACE_SIDES; side++) {
            lk_lids *lids = &joints.lids[side];
            const float weight = side == LK_FACE_LEFT ? left : right;
            lids->upper_mm += weight * drives[i].lids.upper_mm;
            lids->lower_mm += weight * drives[i].lids.lower_mm;
            lids->shut = lk_max(lids->shut, weight * drives[i].lids.shut);
        }
        joints.jaw.open_deg += stronger * drives[i].jaw.open_deg;
        joints.jaw.slide_mm =
            lk_add(joints.jaw.slide_mm,
                   lk_times(drives[i].jaw.slide_mm, (lk_vec3){left - right, stronger, stronger}));
        joints.jaw.seal = lk_max(joints.jaw.seal, stronger * drives[i].jaw.seal);
        joints.gaze_deg.x += stronger * drives[i].gaze_deg.x;
        joints.gaze_deg.y += stronger * drives[i].gaze_deg.y;
    }
    joints.jaw.open_deg = lk_clamp(joints.jaw.open_deg, 0, LK_WIDEST_JAW_DEG);
    return joints;
}

// Of one side's muscles, as if it were the left. `p` may lie across the midline.
static lk_vec3 pull_side(const lk_action_units *units, int side, lk_vec3 p, float upperness) {
    lk_vec3 sum = {0};
    for (const pull *m = pulls; m < pulls + sizeof pulls / sizeof *pulls; m++) {
        float weight = lk_muscles_strength(units, side, m->unit);
        if (weight == 0) continue;
        if (m->with) weight *= lk_muscles_strength(units, side, m->with);
        if (m->only) weight *= lk_smoothstep(0, m->only == UPPER_LIP ? 0.85f : -0.85f, upperness);
        lk_vec3 shift = m->shift_mm;
        shift.y += m->spread * (p.y - m->reach.centre.y);
        sum = lk_add_scaled(sum, shift, weight * lk_oval_weight(&m->reach, p));
    }
    for (size_t i = 0; i < sizeof folds / sizeof *folds; i++) {
        const float weight = lk_muscles_strength(units, side, folds[i].unit) * lk_smoothstep(-2, 2, p.x);
        if (weight > 0)
            sum.z += weight * folds[i].depth_mm * lk_smoothstep(30, 45, p.z) *
                     lk_fold_relief(folds[i].fold, lk_left_side(p));
    }
    return sum;
}

// 0 at the edge of the lids, which the eyeball holds, and 1 well away from it.
static float clear_of_lids(lk_vec3 left, lk_rim_place rim) {
    const float height_mm = lk_opening_height_mm(LK_OPENING_EYE, left, rim);
    const float beside_mm = lk_max(fabsf(left.x - lk_eye_centre_mm.x) - 14, 0);
    return lk_smoothstep(0.2f, 2.3f, hypotf(beside_mm / 5, height_mm / (height_mm > 0 ? 8 : 5.5f)));
}

lk_vec3 lk_muscles_pull(const lk_action_units *units, lk_vec3 p, lk_rim_place rim) {
    if (p.z < -30) return (lk_vec3){0};
    const float upperness = lk_jaw_upperness(p, rim);
    const lk_vec3 left = pull_side(units, LK_FACE_LEFT, p, upperness);
    const lk_vec3 right = pull_side(units, LK_FACE_RIGHT, (lk_vec3){-p.x, p.y, p.z}, upperness);
    lk_vec3 sum = {left.x - right.x, left.y + right.y, left.z + right.z};
    // Skin that goes sideways follows the curve of the skull and teeth.
    const float face_radius_mm = 55;
    sum.z -= sum.x * (p.x + sum.x / 2) / face_radius_mm;
    return lk_scale(sum, clear_of_lids(lk_left_side(p), rim));
}
