#include "acquire/virtual/bust/nose.h"

#include "acquire/virtual/bust/solid.h"

// The bridge and side walls: at each height a hyperbola, whose crest follows the profile.
static float bridge(lk_vec3 p) {
    static const lk_curve profile = {
        {{-14, 84}, {0, 91.5f}, {8, 90.5f}, {17, 86.3f}, {27, 81}, {36, 75}, {43, 72}, {54, 71}, {70, 55}}};
    static const lk_curve crest_radius = {{{0, 6.5f}, {12, 5.3f}, {26, 5.5f}, {38, 5}, {54, 9}}};
    const float wall_slope = 2.3f;
    float rounding = lk_curve_at(&crest_radius, p.y) * wall_slope * wall_slope;
    float fall = sqrtf(lk_square(wall_slope * p.x) + lk_square(rounding));
    float slope = wall_slope * wall_slope * p.x / fall;
    float walls = (p.z - lk_curve_at(&profile, p.y) + fall - rounding) / sqrtf(1.2f + slope * slope);
    float underside = -0.9f * (p.y + 7.5f) + 0.25f * (p.z - 80) + 0.3f * p.x;
    return lk_solid_trim(walls, underside, 6);
}

// The two domes of cartilage, and the strip between the nostrils.
static float tip(lk_vec3 p) {
    static const lk_oval dome = {{2.6f, 1, 86.5f}, {7.2f, 7.5f, 8.2f}};
    float domes =
        lk_solid_join(lk_solid_oval(&dome, p), lk_solid_oval(&dome, (lk_vec3){-p.x, p.y, p.z}), 2.5f);
    float columella = lk_solid_rod((lk_vec3){0, -4, 88}, (lk_vec3){0, -8.5f, 77}, 3.4f, p);
    return lk_solid_join(domes, columella, 4);
}

// The wing sweeps down, out and back from the tip.
static float wing(lk_vec3 p) {
    static const lk_oval lobe = {{11, -2.2f, 75}, {6.3f, 6.8f, 11}};
    float forward = p.z - lobe.centre.z;
    return lk_solid_oval(&lobe, (lk_vec3){p.x + 0.33f * forward, p.y - 0.16f * forward, p.z});
}

float lk_nose_join(float face_distance_mm, lk_vec3 p) {
    if (p.x > 45 || p.y < -35 || p.y > 75 || p.z < 40) return face_distance_mm;
    static const lk_curve fillet = {{{-10, 3}, {2, 4}, {14, 11}, {30, 8}, {45, 6}}};
    float body = lk_solid_join(bridge(p), tip(p), 4);
    return lk_solid_join(lk_solid_join(face_distance_mm, body, lk_curve_at(&fillet, p.y)), wing(p), 2.5f);
}

float lk_nose_nostril(lk_vec3 p) {
    static const lk_oval opening = {{8, -7.5f, 80.5f}, {4.4f, 6, 7}};
    float forward = p.z - opening.centre.z;
    return lk_oval_weight(&opening, (lk_vec3){p.x + 0.42f * forward, p.y - 0.25f * forward, p.z});
}

float lk_nose_inside(lk_vec3 p) {
    static const lk_oval cavity = {{8, -1.5f, 78.5f}, {5, 6.5f, 7.5f}};
    return lk_oval_weight(&cavity, (lk_vec3){p.x + 0.42f * (p.z - cavity.centre.z), p.y, p.z});
}
