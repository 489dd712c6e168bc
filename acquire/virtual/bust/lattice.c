#include "acquire/virtual/bust/lattice.h"

#include "acquire/virtual/bust/curve.h"

const lk_lattice lk_sealed_lattice = {.half = 22,
                                      .depth = 44,
                                      .neck_width = 17,
                                      .neck_front = 19,
                                      .neck_back = 6,
                                      .neck_rings = 23,
                                      .ear_bottom = 16,
                                      .ear_height = 18,
                                      .ear_front = 9,
                                      .ear_width = 10};

const lk_lattice lk_open_lattice = {
    .half = 28,
    .depth = 36,
    .neck_width = 21,
    .neck_front = 20,
    .neck_back = 8,
    .neck_rings = 17,
    .ear_bottom = 20,
    .ear_height = 23,
    .ear_front = 8,
    .ear_width = 10,
    .open = true,
    .openings = {[LK_OPENING_EYE] = {4, 28, 35, 49}, [LK_OPENING_MOUTH] = {0, 19, 3, 15}}};

// Equal angles for each cell.
static float box_coordinate(int cells_from_middle, int half) {
    return tanf((float)cells_from_middle / (float)half * LK_PI / 4);
}

// A conformal slide toward the face, so that quads stay square while they shrink.
static lk_vec3 magnify_face(lk_vec3 d) {
    const float magnification = 1.75f;
    float ahead = (1 + d.z) * magnification, behind = (1 - d.z) / magnification;
    return lk_scale((lk_vec3){2 * d.x, 2 * d.y, ahead - behind}, 1 / (ahead + behind));
}

// The same behind the ears, but with the front's corners, where three quads meet, clear of eyes and mouth.
static lk_vec3 span_face(lk_vec3 d) {
    static const lk_curve from_ahead_deg = {{{-20, -15},
                                             {0, 0},
                                             {20, 15},
                                             {45, 44},
                                             {55, 52},
                                             {90, 71},
                                             {125, 96},
                                             {137, 111},
                                             {180, 180},
                                             {223, 249}}};
    const float across = hypotf(d.x, d.y);
    const float angle_rad = lk_curve_at(&from_ahead_deg, atan2f(across, d.z) * 180 / LK_PI) * LK_PI / 180;
    const float scale = sinf(angle_rad) / lk_max(across, FLT_MIN);
    return (lk_vec3){scale * d.x, scale * d.y, cosf(angle_rad)};
}

lk_vec3 lk_lattice_direction(const lk_lattice *lattice, lk_node n) {
    const int half = lattice->half, deep = lattice->depth / 2;
    const lk_vec3 d = lk_unit((lk_vec3){box_coordinate(n.x, half), box_coordinate(n.y - half, half),
                                        box_coordinate(n.z - deep, deep)});
    return lattice->open ? span_face(d) : magnify_face(d);
}

bool lk_lattice_lacks(const lk_lattice *l, lk_node low, lk_node high) {
    for (const lk_cell_span *w = l->openings; w < l->openings + LK_OPENING_COUNT; w++)
        if (low.z == l->depth && low.x >= w->left && high.x <= w->right && low.y >= w->bottom &&
            high.y <= w->top)
            return true;
    bool neck = high.x <= l->neck_width && high.y <= l->neck_back && high.z <= l->neck_front;
    bool ear = low.x >= l->half - (l->ear_width - l->ear_front) && low.y >= l->ear_bottom &&
               high.y <= l->ear_bottom + l->ear_height && high.z <= l->ear_front;
    return neck || ear;
}
