#include "acquire/virtual/bust/ear.h"

#include "acquire/virtual/bust/curve.h"

enum { STATIONS = 16, CONTOURS = 10 };

// Millimetres behind the canal, above it and out from the head, for an upright ear. Each row crosses:
//   root, back, rim, crest of the helix, its inner lip,
//   scapha, fossa or upper crus, crest of the antihelix, wall of the concha, its floor.
// clang-format off
static const lk_vec3 sections[STATIONS][CONTOURS] = {
    // In front of the lobe
    {{-9.4f, -22.6f, 0}, {-8.2f, -22, 0.4f}, {-7, -21.4f, 1.5f}, {-6, -20.6f, 3.2f}, {-4.6f, -18.4f, 4.4f},
     {-3.6f, -16.2f, 4.5f}, {-2.7f, -14, 4}, {-1.8f, -11.6f, 3}, {-0.8f, -9, -1}, {1.5f, -4.5f, -4}},
    // Below the tragus
    {{-14, -12, 0}, {-12.5f, -11.5f, 0}, {-11, -11, 0.2f}, {-9.5f, -10.5f, 0.6f}, {-8, -10, 1.2f},
     {-6.6f, -9.4f, 1.9f}, {-5.2f, -8.6f, 2.5f}, {-3.6f, -7.6f, 2.5f}, {-3, -6, -1.5f}, {0, -3, -6}},
    // Tragus
    {{-15, -2, 0}, {-13, -2, 0}, {-11, -2, 0.3f}, {-9, -2, 1}, {-7, -2, 2.2f},
     {-5, -2, 3.6f}, {-3.2f, -2, 4.7f}, {-1.2f, -1.8f, 4}, {-3.2f, -1.5f, -1}, {-0.5f, -0.5f, -7}},
    // The notch above it
    {{-15, 7, 0}, {-13.5f, 6.8f, 0}, {-12, 6.6f, 0}, {-10.5f, 6.3f, 0.1f}, {-9, 6, 0.3f},
     {-7.4f, 5.6f, 0.5f}, {-5.8f, 5.2f, 0.6f}, {-4, 4.6f, 0.4f}, {-2, 3.6f, -1.8f}, {1, 2.5f, -4.5f}},
    // The root of the helix, which runs into the concha
    {{-14, 15, 0}, {-12.2f, 15, 0.1f}, {-10.4f, 14.8f, 1}, {-8.4f, 14, 2.9f}, {-6.6f, 12.6f, 3.3f},
     {-5.1f, 11.2f, 3.1f}, {-3.5f, 9.8f, 2.8f}, {-1.5f, 8.5f, 2.4f}, {1, 7.2f, 1.6f}, {3.5f, 5.6f, 0}},
    // Rising helix
    {{-11.4f, 23, 0}, {-9.8f, 23.2f, 0.6f}, {-8.6f, 23.4f, 2.8f}, {-6.8f, 22.6f, 5.8f}, {-4.4f, 20.8f, 4.8f},
     {-5, 20.4f, 1.4f}, {-3.2f, 17.8f, 1.6f}, {-1.6f, 15.2f, 3}, {0.6f, 12.4f, -0.6f}, {4.5f, 8, -1}},
    // Over the triangular fossa
    {{-5.6f, 28.4f, 0}, {-4.6f, 29.4f, 1.8f}, {-4.2f, 31.2f, 5}, {-3, 29.8f, 8.6f}, {-1.2f, 26.8f, 7.6f},
     {-1.4f, 27.4f, 3.8f}, {1, 21.8f, 2.6f}, {2.4f, 16.8f, 6}, {3.4f, 14.2f, 0.6f}, {5.8f, 9.2f, -1.4f}},
    // Top
    {{3, 27.5f, 0}, {3.6f, 29.6f, 3}, {4.5f, 35, 7.4f}, {4.8f, 33.4f, 11.6f}, {5, 30, 10.6f},
     {5.2f, 30.8f, 6.6f}, {6, 24, 6.6f}, {6.6f, 17, 8.8f}, {6.4f, 14, 2}, {7.2f, 9, -1}},
    // Over the upper crus
    {{10, 22, 0}, {11.4f, 26, 4.4f}, {14.2f, 32.5f, 10.4f}, {13.2f, 30.8f, 14.4f}, {11.6f, 27.8f, 13.2f},
     {12.2f, 28.2f, 9.2f}, {10.6f, 22, 11.8f}, {10, 15.4f, 11.4f}, {8.8f, 12.6f, 3.6f}, {8.2f, 7.8f, 0}},
    // Upper back
    {{15, 17, 0}, {16.4f, 19.4f, 6}, {21.4f, 24.5f, 13.6f}, {19.6f, 23.4f, 17.2f}, {17, 21.6f, 15.8f},
     {17.6f, 21.8f, 11.6f}, {14.6f, 17.4f, 14}, {12.2f, 12.4f, 13.2f}, {10.8f, 10, 4.8f}, {8.6f, 6.2f, 0.6f}},
    // Back
    {{17.5f, 9, 0}, {18.4f, 10, 6.5f}, {24.2f, 13, 15.4f}, {22.4f, 12.6f, 18.8f}, {20, 12, 17.2f},
     {19.8f, 11.8f, 13.4f}, {16.6f, 9.8f, 16}, {13.4f, 7.6f, 14.2f}, {12, 6.4f, 5.2f}, {8.8f, 4.2f, 0.4f}},
    {{17, 0, 0}, {17.8f, 0.5f, 6.2f}, {23, 1.5f, 15.2f}, {21.2f, 1.8f, 18.2f}, {19.2f, 2, 16.8f},
     {18.4f, 2, 14}, {15.8f, 2, 16}, {13, 2, 14}, {11.8f, 2, 4.8f}, {8.6f, 1.6f, -1}},
    // Tail of the helix
    {{14, -8, 0}, {14.6f, -8, 6}, {19, -9, 13.4f}, {17.4f, -8.2f, 16.4f}, {15.8f, -7.2f, 15.4f},
     {14.6f, -6.2f, 13.6f}, {12.8f, -4.8f, 14.2f}, {10.8f, -3.6f, 12.2f}, {10.2f, -2.8f, 3.6f}, {7.6f, -1, -2.2f}},
    // Antitragus
    {{9.5f, -14, 0}, {10.2f, -14.5f, 5}, {14.8f, -18.6f, 10.6f}, {13.2f, -17, 13.8f}, {11.6f, -14.6f, 13.4f},
     {10.2f, -12, 12.2f}, {8.6f, -9, 13}, {6.8f, -6, 11.6f}, {7.4f, -6.2f, 2.8f}, {6.2f, -3, -3}},
    // Lobe
    {{4, -19, 0}, {5, -20.6f, 4}, {9, -27, 9.4f}, {7.8f, -24.8f, 13.4f}, {6.6f, -20.8f, 13.4f},
     {5.6f, -16.8f, 11.2f}, {4.6f, -13, 10.6f}, {3.4f, -9.6f, 9.2f}, {4, -8.4f, 1.6f}, {4.8f, -4.4f, -3.2f}},
    {{-2.4f, -23.2f, 0}, {-1.6f, -25.6f, 2.6f}, {-0.5f, -28.4f, 6.4f}, {0, -26, 10}, {0.2f, -22, 10.2f},
     {0.4f, -18.6f, 8.2f}, {0.6f, -15.2f, 6.8f}, {0.8f, -12.4f, 4.8f}, {1.5f, -9.8f, 0}, {3.2f, -5, -3.5f}},
};
// clang-format on

static lk_vec3 contour_point(int contour, float around) {
    float position = around * STATIONS;
    int station = (int)position;
    lk_vec3 near[4];
    for (int k = 0; k < 4; k++)
        near[k] = sections[(station + k + STATIONS - 1) % STATIONS][lk_clamp_int(contour, 0, CONTOURS - 1)];
    return lk_spline_between(near[0], near[1], near[2], near[3], position - (float)station);
}

lk_vec3 lk_ear_point(const lk_head *head, float around, float inward) {
    const float lean_rad = 0.2f, canal_y = 13, canal_z = -21;
    float position = inward * (CONTOURS - 1);
    int contour = (int)position;
    lk_vec3 local = lk_spline_between(contour_point(contour - 1, around), contour_point(contour, around),
                                      contour_point(contour + 1, around), contour_point(contour + 2, around),
                                      position - (float)contour);
    lk_vec3 within = {45, canal_y + local.y * cosf(lean_rad) - local.x * sinf(lean_rad),
                      canal_z - local.x * cosf(lean_rad) - local.y * sinf(lean_rad)};
    lk_vec3 outward = {1, 0, 0};
    return lk_add_scaled(lk_head_cast(head, lk_head_without_nose, within, outward), outward, local.z);
}
