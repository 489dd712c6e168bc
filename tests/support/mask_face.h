// tests/support/mask_face.h: a curved sheet with eyes, a mouth and pores, whose scans are drawn in a moment
// and whose every movement is known.
#pragma once
#include "core/actor.h"
#include "core/geometry/pose.h"

// The sheet's vertices come first, 2 mm apart. Then come four each of upper teeth, lower teeth and an
// eyeball.
enum { MASK_COLUMNS = 61, MASK_ROWS = 91, MASK_SKIN = MASK_COLUMNS * MASK_ROWS };

// Zeroed, it is the neutral.
typedef struct {
    float smirk, jaw, brows, blink; // from 0 to 1; the last is the left eye's
    float slide_mm;                 // along x, where y is 6 mm from a multiple of 12; at those it is 0
    float curl_mm;                  // the error in depth along the scan's left and right edges
    double turn_rad[3], shift_mm[3];
    uint32_t person; // seeds the pores and the relief
} mask_pose;

// A point of the sheet is named by its x and y in millimetres, from (-60, -90) to (60, 90).
uint32_t mask_vertex(int x_mm, int y_mm);
lk_vec2 mask_place(size_t vertex);
lk_vec3 mask_point(const mask_pose *pose, lk_vec2 place); // without the head's motion
lk_pose mask_scan_from_neutral(const mask_pose *pose);

// With the neutral's albedo and displacement stored in `folder`.
void mask_actor(lk_actor *out, const char *folder);

void mask_scan(const char *folder, const mask_pose *pose);
