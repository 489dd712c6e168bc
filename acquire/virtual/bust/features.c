#include "acquire/virtual/bust/features.h"

#include "acquire/virtual/bust/nose.h"

#include <stddef.h>

const lk_curve lk_upper_lip_border = {
    {{0, -26.9f}, {5.4f, -25.7f}, {11, -27}, {18, -30}, {24, -33.6f}, {28, -34.8f}}};
const lk_curve lk_lip_seam = {
    {{0, -33.6f}, {7, -33}, {14, -33.3f}, {21, -34.1f}, {25.5f, -34.4f}, {29, -35}}};
const lk_curve lk_lower_lip_border = {{{0, -43}, {8, -42.6f}, {16, -40.4f}, {22.5f, -36.4f}, {27, -34.8f}}};
const lk_curve lk_lash_line = {
    {{13, 32.2f}, {18, 31.2f}, {24, 29.3f}, {32, 28.3f}, {40, 29.1f}, {46, 30.8f}, {52, 31}}};
const lk_curve lk_lid_crease = {
    {{13, 33}, {19, 37}, {25, 39.2f}, {32, 39.8f}, {41, 38.2f}, {48, 34.4f}, {54, 31}}};

const lk_curve lk_nasolabial_fold = {{{-54, 32}, {-38, 34}, {-26, 32}, {-15, 26.5f}, {-5, 20}, {8, 13}}};

static const lk_fold folds[] = {
    // The upper lid's edge, resting on the lower lid
    {false,
     &lk_lash_line,
     {{{13.5f, 0}, {17, 0.7f}, {24, 1}, {40, 1}, {46, 0.7f}, {50, 0}}},
     {{{-4.5f, 0}, {-2, 0}, {-0.2f, -0.9f}, {1.2f, 0.5f}, {3, 0.45f}, {8, 0}}}},
    // The crease above it, and the skin that hangs over the crease
    {false,
     &lk_lid_crease,
     {{{15, 0}, {21, 0.7f}, {30, 0.8f}, {43, 1}, {53, 0}}},
     {{{-4, 0}, {-1.4f, -0.15f}, {0, -0.5f}, {2.2f, 0.35f}, {8, 0}}}},
    // The pouch of the lower lid and the tear trough
    {false,
     &(const lk_curve){{{12, 31}, {18, 25}, {25, 20.5f}, {34, 18}, {44, 19}, {54, 24}}},
     {{{14, 0}, {21, 0.8f}, {29, 0.9f}, {40, 0.6f}, {52, 0}}},
     {{{-8, 0}, {0, -0.4f}, {4.5f, 0.25f}, {9, 0}}}},
    // The nasolabial fold, with the cheek's fat outside it
    {true,
     &lk_nasolabial_fold,
     {{{-52, 0}, {-34, 0.25f}, {-20, 0.65f}, {-7, 1}, {6, 0}}},
     {{{-10, 0}, {-3.5f, -0.45f}, {0, -0.65f}, {4, 0.45f}, {9, 1.1f}, {24, 0}}}},
    // The philtrum's ridge
    {true,
     &(const lk_curve){{{-30, 6}, {-10, 3.8f}}},
     {{{-30, 0}, {-24, 1}, {-17, 0.7f}, {-10, 0}}},
     {{{-9, -0.55f}, {-4.6f, -0.5f}, {0, 0.35f}, {6, 0}}}},
    // The pale ridge that outlines the upper lip
    {false, &lk_upper_lip_border, {{{0, 1}, {8, 1}, {23, 0}}}, {{{-2.5f, 0}, {0.3f, 0.3f}, {3.5f, 0}}}},
    // The furrow between lip and chin
    {false,
     &(const lk_curve){{{0, -50}, {10, -50.8f}, {18, -54}, {28, -62}}},
     {{{0, 1}, {10, 0.8f}, {26, 0}}},
     {{{-12, 0}, {-5, 0.2f}, {0, -0.6f}, {6, 0}}}},
};

float lk_fold_relief(const lk_fold *f, lk_vec3 p) {
    float along = f->upright ? p.y : p.x, across = f->upright ? p.x : p.y;
    float strength = lk_curve_at(&f->strength, along);
    return strength == 0 ? 0 : strength * lk_curve_at(&f->section, across - lk_curve_at(f->path, along));
}

// The flesh of a lip. Its thickness and fullness are against x.
typedef struct {
    lk_curve thickness_mm, fullness;
    lk_curve roll; // millimetres forward, against the distance from the seam in thicknesses
} lip;

static const lip upper_lip = {
    {{{0, 7.2f}, {7, 7}, {16, 5.4f}, {27, 4}}},
    {{{0, 1}, {7, 0.9f}, {15, 0.66f}, {22, 0.28f}, {28, 0}}},
    {{{0, 0}, {0.14f, 1.5f}, {0.4f, 3.1f}, {0.75f, 4.05f}, {1, 4.15f}, {1.35f, 3.1f}, {2, 1.3f}, {3.3f, 0}}}};
static const lip lower_lip = {
    {{{0, 9.4f}, {8, 9.3f}, {17, 7.2f}, {27, 4.5f}}},
    {{{0, 0.98f}, {5, 1}, {13, 0.78f}, {20, 0.34f}, {27, 0}}},
    {{{0, 0}, {0.1f, 1.5f}, {0.3f, 3.5f}, {0.62f, 4.7f}, {1, 3.7f}, {1.35f, 1.7f}, {2, 0}}}};

static float mouth_relief(lk_vec3 p) {
    static const lk_curve seam_depth = {{{0, 1}, {18, 1}, {24, 0.9f}, {28, 0}}};
    static const lk_oval corner = {{25, -34.8f, 0}, {7, 6, INFINITY}},
                         node = {{30, -32, 0}, {10, 12, INFINITY}};
    static const lk_oval tubercle = {{0, -31.5f, 0}, {7, 4, INFINITY}};
    float above_seam = p.y - lk_curve_at(&lk_lip_seam, p.x), from_seam = fabsf(above_seam);
    const lip *l = above_seam > 0 ? &upper_lip : &lower_lip;
    return lk_curve_at(&l->fullness, p.x) *
               lk_curve_at(&l->roll, from_seam / lk_curve_at(&l->thickness_mm, p.x)) -
           lk_curve_at(&seam_depth, p.x) * lk_smoothstep(1.7f, 0, from_seam) -
           1.4f * lk_oval_weight(&corner, p) + 0.7f * lk_oval_weight(&node, p) +
           0.5f * lk_oval_weight(&tubercle, p);
}

// Draws a point toward `path`, which crowds vertices there threefold and never reorders them.
static float gather(lk_vec3 p, const lk_curve *path, const lk_curve *strength) {
    float above = p.y - lk_curve_at(path, p.x);
    return -0.65f * above * lk_square(lk_smoothstep(7, 0, fabsf(above))) * lk_curve_at(strength, p.x);
}

lk_vec3 lk_features_gather(lk_vec3 p) {
    static const lk_curve mouth = {{{25, 1}, {34, 0}}}, eye = {{{10, 0}, {17, 0.8f}, {45, 0.8f}, {53, 0}}};
    if (p.z > 30) p.y += gather(p, &lk_lip_seam, &mouth) + gather(p, &lk_lash_line, &eye);
    return p;
}

lk_vec3 lk_features_carve(lk_vec3 p) {
    if (p.z < 20) return p;
    static const lk_oval inner_canthus = {{16.2f, 31.7f, 0}, {3.4f, 2.2f, INFINITY}};
    float relief = mouth_relief(p) - 0.7f * lk_oval_weight(&inner_canthus, p);
    for (size_t i = 0; i < sizeof folds / sizeof *folds; i++) relief += lk_fold_relief(&folds[i], p);
    p.z += relief * lk_smoothstep(20, 40, p.z);
    return lk_add_scaled(p, (lk_vec3){0, 6, -2}, lk_nose_nostril(p));
}
