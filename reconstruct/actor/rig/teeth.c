#include "reconstruct/actor/rig/teeth.h"

#include "reconstruct/actor/rig/prop.h"

enum {
    TEETH = 7,
    TOOTH_COLUMNS = 12,
    TOOTH_RINGS = 6,
    GUM_COLUMNS = 10,
    GUM_STEPS = 4,
    TONGUE_COLUMNS = 16,
    TONGUE_RINGS = 12
};

typedef struct {
    float width_mm, thickness_mm;
    float tip_width, tip_thickness; // as shares of those
    float reach_mm;                 // past the plane of the bite
} tooth;

// Typical sizes, from the middle back. The arch is half an ellipse through the teeth's outer faces.
static const struct {
    float half_width_mm, length_mm, front_mm; // the last is behind the upper front teeth
    float edge_mm, crown_mm;                  // where the teeth end, and how tall the front ones are
    tooth teeth[TEETH];
} arches[2] = {{29.5f,
                48,
                0,
                0,
                10,
                {{8.6f, 6.4f, 0.93f, 0.28f, 0},
                 {6.7f, 5.8f, 0.85f, 0.3f, -0.6f},
                 {7.6f, 7.4f, 0.4f, 0.35f, 0.1f},
                 {7, 8.8f, 0.6f, 0.75f, -0.6f},
                 {6.8f, 9, 0.62f, 0.78f, -0.8f},
                 {10.2f, 11, 0.8f, 0.8f, -1},
                 {9.2f, 10.6f, 0.8f, 0.8f, -1.2f}}},
               {27.5f,
                47,
                3,
                0.3f,
                8.5f,
                {{5.4f, 5.4f, 0.95f, 0.3f, 0},
                 {5.9f, 5.8f, 0.93f, 0.3f, 0},
                 {6.8f, 7, 0.45f, 0.35f, 0.2f},
                 {7, 7.6f, 0.58f, 0.7f, -0.4f},
                 {7.1f, 8.2f, 0.65f, 0.78f, -0.6f},
                 {11, 10.4f, 0.82f, 0.8f, -0.6f},
                 {10.4f, 10, 0.82f, 0.8f, -0.4f}}}};

static float rootward(int jaw) { return jaw == LK_UPPER ? 1 : -1; }

float lk_teeth_sweep_mm(float x_mm) {
    return arches[LK_UPPER].length_mm *
           (1 - sqrtf(lk_max(1 - lk_square(x_mm / arches[LK_UPPER].half_width_mm), 0)));
}

// The bite rises toward the back.
static float bite_height_mm(int jaw, float z_mm) {
    return arches[jaw].edge_mm - 0.07f * (z_mm + arches[jaw].front_mm);
}

float lk_teeth_height_mm(int jaw, lk_vec3 point_mm) {
    return rootward(jaw) * (point_mm.y - bite_height_mm(jaw, point_mm.z));
}

float lk_teeth_crown_mm(int jaw, lk_vec3 point_mm) {
    return arches[jaw].crown_mm * lk_mix(1, 0.75f, lk_smoothstep(-8, -30, point_mm.z));
}

bool lk_teeth_enclose(int jaw, lk_vec3 point_mm) {
    const float ahead_mm = lk_max(point_mm.z + arches[jaw].front_mm + arches[jaw].length_mm, 0);
    return hypotf(point_mm.x / (arches[jaw].half_width_mm - 11), ahead_mm / (arches[jaw].length_mm - 9)) < 1;
}

typedef struct {
    lk_vec3 point_mm, along, outward;
} station;

// At `arc_mm` along the arch from its middle, to the left if positive.
static station station_at(int jaw, float arc_mm) {
    const float a = arches[jaw].half_width_mm, b = arches[jaw].length_mm;
    const int steps = 24;
    float turn = 0;
    for (int i = 0; i < steps; i++) turn += arc_mm / (float)steps / hypotf(a * cosf(turn), b * sinf(turn));
    const float z = b * (cosf(turn) - 1) - arches[jaw].front_mm;
    const lk_vec3 along = lk_unit((lk_vec3){a * cosf(turn), 0, -b * sinf(turn)});
    return (station){{a * sinf(turn), bite_height_mm(jaw, z), z}, along, {-along.z, 0, along.x}};
}

// Between a circle and a square.
static float squarish(float cosine) { return copysignf(powf(fabsf(cosine), 0.6f), cosine); }

static lk_status add_tooth(lk_polygons *polygons, int jaw, const tooth *t, float arc_mm, lk_error *err) {
    // From the tip: height as a share of the crown, then how much of the tip's shape is left, and the girth.
    static const lk_vec3 rings[TOOTH_RINGS] = {{0, 1, 0.88f},    {0.06f, 0.85f, 0.98f}, {0.25f, 0.45f, 1.02f},
                                               {0.55f, 0.1f, 1}, {0.85f, 0, 0.86f},     {1.25f, 0, 0.6f}};
    const station s = station_at(jaw, arc_mm);
    const float crown_mm = lk_teeth_crown_mm(jaw, s.point_mm),
                blade = lk_smoothstep(0.6f, 0.35f, t->tip_thickness);
    lk_vec3 points[TOOTH_RINGS * TOOTH_COLUMNS + 2], middles[TOOTH_RINGS];
    for (int r = 0; r < TOOTH_RINGS; r++) {
        const float half_width =
            t->width_mm / 2 * lk_mix(1, t->tip_width, rings[r].y * rings[r].y) * rings[r].z;
        const float half_thickness =
            t->thickness_mm / 2 * lk_mix(1, t->tip_thickness, rings[r].y) * rings[r].z;
        // A blade thins from behind, and a molar from both sides.
        const float inset_mm = lk_mix(
            t->thickness_mm / 2,
            half_thickness + 0.5f * lk_square(rings[r].x - 0.4f) + 0.6f * lk_square(rings[r].x), blade);
        middles[r] = lk_add_scaled(s.point_mm, s.outward, -inset_mm);
        middles[r].y += rootward(jaw) * (rings[r].x * (crown_mm + t->reach_mm) - t->reach_mm);
        for (int c = 0; c < TOOTH_COLUMNS; c++) {
            const float turn = 2 * LK_PI * ((float)c + 0.5f) / TOOTH_COLUMNS;
            points[r * TOOTH_COLUMNS + c] =
                lk_add_scaled(lk_add_scaled(middles[r], s.along, half_width * squarish(cosf(turn))),
                              s.outward, half_thickness * squarish(sinf(turn)));
        }
    }
    lk_vec3 *ends = &points[TOOTH_RINGS * TOOTH_COLUMNS];
    ends[0] = middles[0], ends[1] = middles[TOOTH_RINGS - 1];
    ends[0].y += rootward(jaw) * lk_mix(1.1f, -0.15f, blade); // a molar has a hollow
    return lk_tube_append(polygons, &(lk_tube){TOOTH_COLUMNS, TOOTH_RINGS, points, NULL, {true, true}},
                          LK_DENTAL_TEETH, err);
}

// A section through the gums. They come farther down between the teeth, where `between` is 1.
static void gum_section(lk_vec3 points[GUM_COLUMNS], int jaw, float arc_mm, float thickness_mm,
                        float between) {
    const station s = station_at(jaw, arc_mm);
    const float edge_mm = lk_teeth_crown_mm(jaw, s.point_mm) * (0.9f - 0.3f * between), t = thickness_mm;
    const lk_vec2 outline[GUM_COLUMNS] = {{-1.6f, edge_mm - 0.6f},
                                          {-0.55f - 0.5f * between, edge_mm + 0.2f},
                                          {0.2f - 0.5f * between, edge_mm + 2},
                                          {0.2f, 14},
                                          {-1, 19},
                                          {-t - 7, 20},
                                          {-t - 5, 15},
                                          {-t - 1.2f, edge_mm + 2},
                                          {-t + 0.3f, edge_mm},
                                          {-t / 2, edge_mm - 1}};
    for (int c = 0; c < GUM_COLUMNS; c++) {
        points[c] = lk_add_scaled(s.point_mm, s.outward, outline[c].x);
        points[c].y += rootward(jaw) * outline[c].y;
    }
}

static lk_status add_gums(lk_polygons *polygons, int jaw, lk_error *err) {
    enum { HALF = TEETH * GUM_STEPS, RINGS = 2 * HALF + 1 };
    lk_vec3 points[RINGS * GUM_COLUMNS + 2];
    float arc_mm = 0;
    for (int step = 0; step <= HALF; step++) {
        const tooth *t = &arches[jaw].teeth[lk_min_int(step / GUM_STEPS, TEETH - 1)];
        const float between = (float[GUM_STEPS]){1, 0.2f, 0, 0.2f}[step % GUM_STEPS];
        for (int way = -1; way <= 1; way += 2)
            gum_section(&points[(HALF + way * step) * GUM_COLUMNS], jaw, (float)way * arc_mm, t->thickness_mm,
                        between);
        arc_mm += t->width_mm / GUM_STEPS;
    }
    for (int end = 0; end < 2; end++) {
        const lk_vec3 *ring = &points[end * (RINGS - 1) * GUM_COLUMNS];
        points[RINGS * GUM_COLUMNS + end] = lk_add(lk_lerp(ring[2], ring[7], 0.5f), (lk_vec3){0, 0, -5});
    }
    return lk_tube_append(polygons, &(lk_tube){GUM_COLUMNS, RINGS, points, NULL, {true, true}},
                          LK_DENTAL_GUMS, err);
}

lk_status lk_teeth_append(lk_polygons *polygons, int jaw, lk_error *err) {
    lk_status status = add_gums(polygons, jaw, err);
    float arc_mm = 0;
    for (const tooth *t = arches[jaw].teeth; t < arches[jaw].teeth + TEETH; t++) {
        for (int way = -1; way <= 1 && !status; way += 2)
            status = add_tooth(polygons, jaw, t, (float)way * (arc_mm + t->width_mm / 2), err);
        arc_mm += t->width_mm;
    }
    return status;
}

lk_status lk_tongue_append(lk_polygons *polygons, lk_error *err) {
    const float tip_mm = -10.5f, length_mm = 58;
    lk_vec3 points[TONGUE_RINGS * TONGUE_COLUMNS + 2];
    for (int r = 0; r < TONGUE_RINGS; r++) {
        const float turn = LK_PI * ((float)r + 1) / (TONGUE_RINGS + 1), along = (1 - cosf(turn)) / 2,
                    girth = powf(sinf(turn), 0.8f);
        const float middle_mm = -5.5f - 7 * along * along, half_width = lk_mix(17, 23, along) * girth,
                    half_height = lk_mix(5, 15, along) * girth;
        for (int c = 0; c < TONGUE_COLUMNS; c++) {
            const float round = 2 * LK_PI * (float)c / TONGUE_COLUMNS,
                        furrow_mm = c == TONGUE_COLUMNS / 4 ? 1.2f * girth : 0;
            points[r * TONGUE_COLUMNS + c] = (lk_vec3){
                half_width * cosf(round), middle_mm + half_height * squarish(sinf(round)) - furrow_mm,
                tip_mm - along * length_mm};
        }
    }
    lk_vec3 *ends = &points[TONGUE_RINGS * TONGUE_COLUMNS];
    ends[0] = (lk_vec3){0, -5.5f, tip_mm}, ends[1] = (lk_vec3){0, -12.5f, tip_mm - length_mm};
    return lk_tube_append(polygons, &(lk_tube){TONGUE_COLUMNS, TONGUE_RINGS, points, NULL, {true, true}},
                          LK_DENTAL_TONGUE, err);
}
