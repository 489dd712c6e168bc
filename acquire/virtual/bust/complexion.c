#include "acquire/virtual/bust/complexion.h"

#include "acquire/virtual/bust/features.h"
#include "acquire/virtual/bust/nose.h"

#include <stddef.h>

// What a zone adds at its centre.
typedef struct {
    lk_oval oval;
    float traits[LK_TRAIT_COUNT];
} zone;

// clang-format off
//                                                melanin blood shade   oil  pores lines freckles
static const float everywhere[LK_TRAIT_COUNT] = {  0.92f,    1,    0,     0, 0.45f,     1, 0.4f};
static const zone zones[] = {
    {{{0, 85, 68}, {80, 60, 55}},               {  0.16f, 0.1f,    0,  0.8f,  0.3f,     0, 0.5f}},  // forehead
    {{{0, 52, 78}, {20, 20, 20}},               {      0, 0.3f,    0,  0.3f, 0.45f,     0,    0}},  // between the brows
    {{{0, 16, 84}, {26, 38, 30}},               {  0.12f, 0.3f,    0,  0.9f,  0.3f, -0.6f, 0.7f}},  // bridge
    {{{5, -2, 86}, {26, 18, 26}},               {      0, 0.6f,    0,  0.5f,  0.4f, -0.4f,    0}},  // tip of the nose
    {{{17, -4, 70}, {8, 13, 10}},               {      0, 0.6f,    0,  0.3f,     0,     0,    0}},  // beside its wing
    {{{44, 4, 52}, {48, 40, 56}},               {   0.1f, 0.5f,    0, 0.35f, 0.35f,     0, 0.7f}},  // cheek
    {{{25, 4, 67}, {22, 22, 20}},               {      0, 0.15f,   0,  0.3f, 0.55f, -0.3f,    0}},  // inner cheek
    {{{31, 33, 60}, {28, 17, 25}},              {   0.3f, 0.45f, 0.22f, 0.2f, -0.8f,  0.1f, -0.6f}}, // lids
    {{{17, 30, 58}, {13, 16, 14}},              {  0.12f, 0.15f, 0.25f,   0, -0.2f,     0,    0}},  // inner corner
    {{{28, 22, 61}, {21, 9, 14}},               {  0.14f,    0, 0.16f,    0, -0.2f,  0.3f,    0}},  // under the eye
    {{{0, -64, 75}, {30, 24, 25}},              {      0, 0.3f,    0,  0.4f, 0.45f,     0,    0}},  // chin
    {{{26, -35, 65}, {8, 7, 12}},               {   0.2f, 0.3f, 0.05f,    0,     0,     0,    0}},  // corner of the mouth
    {{{88, 12, -32}, {26, 62, 42}},             {  0.05f, 0.8f,    0,  0.4f, -0.4f, -0.6f,    0}},  // ear
    {{{66, 12, -21}, {7, 8, 7}},                {      2,    2, 1.5f,    -1,     0,     0,    0}},  // its canal
    {{{0, 145, -10}, {90, 60, 110}},            {  0.08f,    0,    0,  0.4f,     0, -0.4f, 0.2f}},  // crown
};
// clang-format on

static float lip_cover(lk_vec3 p) {
    float below_top = lk_curve_at(&lk_upper_lip_border, p.x) - p.y;
    float above_bottom = p.y - lk_curve_at(&lk_lower_lip_border, p.x);
    return lk_smoothstep(-0.9f, 1.2f, below_top) * lk_smoothstep(-1.2f, 2.6f, above_bottom) *
           lk_smoothstep(27, 22, p.x) * lk_smoothstep(40, 50, p.z);
}

// The beard's edges, seen from the side: heights against z.
static float beard_cover(lk_vec3 p) {
    static const lk_curve top = {
        {{-26, -60}, {-12, -16}, {-4, 30}, {6, 24}, {18, -2}, {45, -16}, {62, -22}, {72, -12}}};
    static const lk_curve bottom = {{{-25, -55}, {0, -92}, {20, -104}}};
    static const lk_oval bare_under_lip = {{15, -48, 68}, {15, 10, 20}}, mouth = {{0, -34, 76}, {34, 14, 40}};
    static const lk_oval nose = {{0, -2, 84}, {30, 16, 30}}, muzzle = {{0, -45, 70}, {50, 55, 60}};
    float cover = lk_smoothstep(7, -9, p.y - lk_curve_at(&top, p.z)) *
                  lk_smoothstep(-10, 14, p.y - lk_curve_at(&bottom, p.z));
    return cover * (0.9f + 0.7f * lk_oval_weight(&muzzle, p)) *
           (1 - 0.65f * lk_oval_weight(&bare_under_lip, p)) *
           lk_smoothstep(0.45f, 0.9f, lk_oval_radius(&mouth, p)) *
           lk_smoothstep(0.6f, 0.8f, lk_oval_radius(&nose, p));
}

// The hairline is a height against z too, with a bay for the ear.
static float scalp_cover(lk_vec3 p) {
    static const lk_curve hairline = {
        {{-85, -38}, {-62, -18}, {-45, 30}, {-12, 30}, {6, 30}, {22, 56}, {33, 74}, {42, 106}, {60, 108}}};
    static const lk_oval ear = {{84, 16, -33}, {40, 44, 30}};
    return lk_smoothstep(-12, 16, p.y - lk_curve_at(&hairline, p.z)) *
           lk_smoothstep(0.85f, 1.1f, lk_oval_radius(&ear, p));
}

void lk_complexion_at(float *traits, lk_vec3 p) {
    p = lk_left_side(p);
    for (int t = 0; t < LK_TRAIT_COUNT; t++) traits[t] = everywhere[t];
    for (size_t i = 0; i < sizeof zones / sizeof *zones; i++) {
        float weight = lk_oval_weight(&zones[i].oval, p);
        for (int t = 0; t < LK_TRAIT_COUNT; t++) traits[t] += weight * zones[i].traits[t];
    }
    float lip = traits[LK_TRAIT_LIP] = lip_cover(p), nostril = lk_nose_inside(p);
    traits[LK_TRAIT_STUBBLE] = (beard_cover(p) + 2.1f * scalp_cover(p)) * (1 - lip);
    // The upper lip is the darker.
    float upper = lk_smoothstep(-1, 1, p.y - lk_curve_at(&lk_lip_seam, p.x));
    traits[LK_TRAIT_BLOOD] += 1.3f * lip + 3 * nostril;
    traits[LK_TRAIT_SHADE] += (0.38f + 0.17f * upper) * lip + 1.5f * nostril;
    traits[LK_TRAIT_MELANIN] += 2 * nostril;
    traits[LK_TRAIT_OIL] -= 2 * nostril;
    traits[LK_TRAIT_PORES] = lk_max(traits[LK_TRAIT_PORES], 0) * (1 - lip);
    traits[LK_TRAIT_FRECKLES] = lk_max(traits[LK_TRAIT_FRECKLES], 0) * (1 - lip);
}
