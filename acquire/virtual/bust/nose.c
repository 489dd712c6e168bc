#include "acquire/virtual/bust/nose.h"

#include "acquire/virtual/bust/solid.h"

// The bridge and side walls: at each height a quartic, whose crest follows the profile.
static float bridge(lk_vec3 p) {
    static const lk_curve profile = {{{-14, 90},
                                      {-2, 95},
                                      {5, 94},
                                      {12, 90.2f},
                                      {20, 85.8f},
                                      {28, 81},
                                      {36, 75.4f},
                                      {43, 72.3f},
                                      {54, 71},
                                      {70, 55}}};
    static const lk_curve crest_radius = {
        {{0, 5.6f}, {12, 4.4f}, {26, 5.3f}, {37, 4.1f}, {45, 5.5f}, {54, 9}}};
    static const lk_curve steepening = {{{-4, 1.6e-4f}, {8, 1.6e-4f}, {20, 1e-4f}, {36, 5e-4f}, {50, 2e-4f}}};
    float square = 0.5f / lk_curve_at(&crest_radius, p.y), fourth = lk_curve_at(&steepening, p.y);
    // Further out the wall carries on straight, which keeps the distance fair out on the cheek.
    float x = lk_min(p.x, 14), slope = x * (2 * square + 4 * fourth * x * x);
    float fall = x * x * (square + fourth * x * x) + slope * (p.x - x);
    float walls = (p.z - lk_curve_at(&profile, p.y) + fall) / sqrtf(1.2f + slope * slope);
    float underside = -0.9f * (p.y + 10.8f) + 0.3f * (p.z - 80) + 0.035f * lk_square(lk_min(p.x, 14));
    return lk_solid_trim(walls, underside, 9);
}

// The two domes of cartilage, and the strip between the nostrils.
static float tip(lk_vec3 p) {
    static const lk_oval dome = {{2.6f, 0.2f, 86.3f}, {6.5f, 7, 7.6f}};
    float domes = lk_solid_join(lk_solid_oval(&dome, p), lk_solid_oval(&dome, (lk_vec3){-p.x, p.y, p.z}), 3);
    float columella = lk_solid_rod((lk_vec3){0, -4.6f, 87}, (lk_vec3){0, -8.8f, 76}, 3.2f, p);
    return lk_solid_join(domes, columella, 4);
}

// The wing sweeps down, out and back from the tip.
static float wing(lk_vec3 p) {
    static const lk_oval lobe = {{10.6f, -2.4f, 74.5f}, {6.9f, 7.2f, 11.5f}};
    float forward = p.z - lobe.centre.z, up = p.y - lobe.centre.y;
    return lk_solid_oval(&lobe, (lk_vec3){p.x + 0.3f * forward + 0.15f * up, p.y - 0.12f * forward, p.z});
}

float lk_nose_join(float face_distance_mm, lk_vec3 p) {
    if (p.x > 45 || p.y < -35 || p.y > 75 || p.z < 40) return face_distance_mm;
    static const lk_curve fillet = {{{-13, 4}, {-6, 2.6f}, {2, 3.4f}, {13, 16}, {22, 16}, {33, 7}, {45, 6}}};
    float nose = lk_solid_join(lk_solid_join(bridge(p), tip(p), 3), wing(p),
                               lk_mix(2.5f, 5, lk_smoothstep(72, 84, p.z)));
    return lk_solid_join(face_distance_mm, nose, lk_curve_at(&fillet, p.y));
}

float lk_nose_nostril(lk_vec3 p) {
    static const lk_oval opening = {{8.2f, -8.6f, 80}, {5.4f, 5.5f, 8}};
    float forward = p.z - opening.centre.z;
    return lk_oval_weight(&opening, (lk_vec3){p.x + 0.42f * forward, p.y - 0.3f * forward, p.z});
}

float lk_nose_inside(lk_vec3 p) {
    static const lk_oval cavity = {{8.2f, -3.2f, 78.6f}, {5.6f, 6.4f, 8}};
    return lk_oval_weight(&cavity, (lk_vec3){p.x + 0.42f * (p.z - cavity.centre.z), p.y, p.z});
}
