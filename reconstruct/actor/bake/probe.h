// reconstruct/actor/bake/probe.h: where lines meet a scan, and what its views show there. It casts no rays:
// each line is projected into each view, and followed to where it crosses that view's depths.
#pragma once
#include "reconstruct/actor/bake/views.h"

enum { LK_PROBE_LINES = 64 };

// In the scan's frame. Each line starts on the template, and runs both ways along its unit normal.
typedef struct {
    int count;
    float x[LK_PROBE_LINES], y[LK_PROBE_LINES], z[LK_PROBE_LINES];
    float nx[LK_PROBE_LINES], ny[LK_PROBE_LINES], nz[LK_PROBE_LINES];
    float guess_mm[LK_PROBE_LINES]; // where along it to start looking
    float reach_mm[LK_PROBE_LINES]; // and how far from the template skin may lie
} lk_probe_lines;

LK_INLINE void lk_probe_add(lk_probe_lines *lines, lk_vec3 point_mm, lk_vec3 normal, float guess_mm,
                            float reach_mm) {
    const int i = lines->count++;
    lines->x[i] = point_mm.x, lines->y[i] = point_mm.y, lines->z[i] = point_mm.z;
    lines->nx[i] = normal.x, lines->ny[i] = normal.y, lines->nz[i] = normal.z;
    lines->guess_mm[i] = guess_mm, lines->reach_mm[i] = reach_mm;
}

// A sample for each line, all 0 where there is no skin. Normals are in the scan's frame, and not quite unit.
void lk_probe(lk_skin_sample *out, const lk_probe_lines *lines, const lk_bake_views *views);
