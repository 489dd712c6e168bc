#include "acquire/virtual/bust/features.h"

#include "acquire/virtual/bust/nose.h"

#include <stdbool.h>
#include <stddef.h>

const lk_curve lk_upper_lip_border = {
    {{0, -26.6f}, {5.2f, -25.2f}, {11, -26.8f}, {18, -29.9f}, {24, -32.9f}, {29, -34}}};
const lk_curve lk_lip_seam = {
    {{0, -33.7f}, {7, -32.8f}, {14, -33.1f}, {21, -33.7f}, {26, -33.6f}, {30, -34}}};
const lk_curve lk_lower_lip_border = {{{0, -43.2f}, {8, -42.8f}, {16, -40.2f}, {23, -35.6f}, {28, -34}}};
const lk_curve lk_lash_line = {
    {{13, 32.6f}, {18, 31.6f}, {24, 29.6f}, {32, 28.6f}, {40, 29.5f}, {46, 31.6f}, {52, 32}}};
const lk_curve lk_lid_crease = {
    {{13, 33}, {19, 37.6f}, {25, 40.2f}, {32, 41}, {41, 39.5f}, {48, 35.5f}, {54, 32}}};

// A cross-section swept along a path, as seen from the front.
typedef struct {
    bool upright;         // the path gives x against y, and not y against x
    const lk_curve *path; // where the cross-section has its 0
    lk_curve strength;    // along the path
    lk_curve section;     // millimetres forward, against millimetres above the path or outside it
} fold;

static const fold folds[] = {
    // The upper lid's edge, resting on the lower lid
    {false,
     &lk_lash_line,
     {{{13.5f, 0}, {17, 0.7f}, {24, 1}, {40, 1}, {46, 0.7f}, {50, 0}}},
     {{{-4, 0}, {-1.6f, -0.1f}, {-0.2f, -1}, {1.2f, 0.55f}, {3, 0.45f}, {7, 0}}}},
    // The crease above it, and the skin that hangs over the crease
    {false,
     &lk_lid_crease,
     {{{15, 0}, {21, 0.8f}, {30, 1}, {44, 0.9f}, {53, 0}}},
     {{{-3.5f, 0}, {-1.2f, -0.2f}, {0, -0.7f}, {1.8f, 0.35f}, {7, 0}}}},
    // The pouch of the lower lid and the tear trough
    {false,
     &(const lk_curve){{{12, 31}, {18, 25.5f}, {25, 21}, {34, 19}, {44, 20.5f}, {54, 26}}},
     {{{14, 0}, {20, 1}, {28, 0.9f}, {40, 0.45f}, {51, 0}}},
     {{{-6, 0}, {0, -0.6f}, {3.5f, 0.25f}, {7, 0}}}},
    // The nasolabial fold, with the cheek's fat outside it
    {true,
     &(const lk_curve){{{-52, 33}, {-36, 33}, {-24, 29.5f}, {-12, 23.5f}, {-3, 18.8f}, {8, 14}}},
     {{{-48, 0}, {-34, 0.35f}, {-20, 0.85f}, {-7, 1}, {6, 0}}},
     {{{-8, 0}, {-2.5f, -0.45f}, {0, -0.8f}, {3.5f, 0.6f}, {8, 1.1f}, {20, 0}}}},
    // The philtrum's ridge
    {true,
     &(const lk_curve){{{-30, 5.6f}, {-10, 3.6f}}},
     {{{-29, 0}, {-24.5f, 1}, {-17, 0.8f}, {-10, 0}}},
     {{{-9, -0.7f}, {-4, -0.6f}, {0, 0.35f}, {5, 0}}}},
    // The furrow between lip and chin
    {false,
     &(const lk_curve){{{0, -50}, {10, -50.8f}, {18, -54}, {28, -62}}},
     {{{0, 1}, {10, 0.8f}, {24, 0}}},
     {{{-9, 0}, {-4, 0.2f}, {0, -0.7f}, {5, 0}}}},
};

static float fold_relief(const fold *f, lk_vec3 p) {
    float along = f->upright ? p.y : p.x, across = f->upright ? p.x : p.y;
    float strength = lk_curve_at(&f->strength, along);
    return strength == 0 ? 0 : strength * lk_curve_at(&f->section, across - lk_curve_at(f->path, along));
}

typedef struct {
    const lk_curve *border;
    lk_curve fullness; // against x
    lk_curve red;      // millimetres forward, from 0 at the seam to 1 at the border
    lk_curve skin;     // the share that is left, against millimetres beyond the border
} lip;

static const lip upper_lip = {&lk_upper_lip_border,
                              {{{0, 1}, {7, 0.95f}, {15, 0.7f}, {22, 0.3f}, {28, 0}}},
                              {{{0, 0}, {0.12f, 1.5f}, {0.35f, 3.2f}, {0.7f, 4.2f}, {1, 4.3f}}},
                              {{{0, 1}, {1.5f, 0.78f}, {5, 0.36f}, {10, 0.08f}, {15, 0}}}};
static const lip lower_lip = {&lk_lower_lip_border,
                              {{{0, 0.97f}, {6, 1}, {14, 0.8f}, {21, 0.35f}, {27, 0}}},
                              {{{0, 0}, {0.1f, 1.5f}, {0.3f, 3.5f}, {0.62f, 5}, {1, 4.3f}}},
                              {{{0, 1}, {1.5f, 0.72f}, {4, 0.28f}, {8, 0}}}};

static float mouth_relief(lk_vec3 p) {
    static const lk_curve seam_depth = {{{0, 1}, {18, 1}, {25, 1.3f}, {29.5f, 0}}};
    static const lk_oval corner = {{26.5f, -33.6f, 0}, {6, 6, INFINITY}};
    float seam = lk_curve_at(&lk_lip_seam, p.x), from_seam = fabsf(p.y - seam);
    const lip *l = p.y > seam ? &upper_lip : &lower_lip;
    float height = lk_max(fabsf(lk_curve_at(l->border, p.x) - seam), 2.5f);
    float bulge = lk_curve_at(&l->red, from_seam / height) * lk_curve_at(&l->skin, from_seam - height);
    return lk_curve_at(&l->fullness, p.x) * bulge -
           lk_curve_at(&seam_depth, p.x) * lk_smoothstep(1.6f, 0, from_seam) -
           1.2f * lk_oval_weight(&corner, p);
}

lk_vec3 lk_features_carve(lk_vec3 p) {
    if (p.z < 20) return p;
    lk_vec3 left = lk_left_side(p);
    float relief = mouth_relief(left);
    for (size_t i = 0; i < sizeof folds / sizeof *folds; i++) relief += fold_relief(&folds[i], left);
    p.z += relief * lk_smoothstep(20, 40, p.z);
    return lk_add_scaled(p, (lk_vec3){0, 6, -2}, lk_nose_nostril(left));
}
