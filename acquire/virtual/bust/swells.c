#include "acquire/virtual/bust/swells.h"

#include "acquire/virtual/bust/solid.h"

#include <stddef.h>

// A ridge along a line on the left side, or a hollow where its height is negative.
typedef struct {
    lk_vec3 from, to;
    float width_mm, height_mm;
} swell;

static const swell swells[] = {
    {{60, -25, -38}, {38, -100, -2}, 21, 2.6f},   // the muscle from behind the ear
    {{33, -108, 0}, {13, -140, 9}, 15, 1.8f},     // and its tendon to the breastbone
    {{20, -145, 11}, {110, -140, -20}, 15, 2.2f}, // collarbone
    {{0, -99, 22}, {0, -104, 20}, 16, 0.7f},      // Adam's apple
    {{0, -130, 5}, {0, -139, 3}, 16, -0.7f},      // the pit of the throat
    {{53, 56, 54}, {62, 92, 24}, 16, 0.45f},      // the edge of the temple
    {{64, 54, 28}, {67, 48, 16}, 24, -0.5f},      // its hollow
    {{9, 56, 77}, {24, 59, 74}, 14, 0.4f},        // the arch over the brow's head
    {{0, 54, 77}, {0, 64, 76}, 14, -0.12f},       // the dip between the arches
    {{36, 46, 66}, {47, 42, 58}, 8, 0.6f},        // the pad over the outer lid
    {{36, 6, 65}, {52, 13, 53}, 21, 0.9f},        // the apple of the cheek
    {{54, -12, 44}, {50, -28, 44}, 21, -0.7f},    // the hollow under it
    {{7, -66, 75}, {12, -68, 72}, 13, 0.7f},      // the chin's two pads
    {{28, -44, 63}, {27, -62, 59}, 10, -0.45f},   // the furrow beside them
};

static float swell_height_mm(const swell *s, lk_vec3 p) {
    return s->height_mm * lk_square(lk_smoothstep(1.4f * s->width_mm, 0, lk_solid_rod(s->from, s->to, 0, p)));
}

// Both sides' swells add up, so that they cross the midline without a crease.
float lk_swells_height_mm(lk_vec3 p) {
    float height_mm = 0;
    for (size_t i = 0; i < sizeof swells / sizeof *swells; i++)
        height_mm += swell_height_mm(&swells[i], p) + swell_height_mm(&swells[i], (lk_vec3){-p.x, p.y, p.z});
    return height_mm;
}
