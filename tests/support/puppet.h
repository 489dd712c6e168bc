// tests/support/puppet.h: a tiny made-up actor, for tests of what reads actors.
#pragma once
#include "core/actor.h"

enum { PUPPET_SIDE = 17, PUPPET_MAP_SIZE = 64 }; // vertices along the sheet; texels along its maps

// A flat sheet of quads at z = 0 that faces +Z, 160 mm wide and 200 high about the origin, with UVs that fill
// one tile. In front of it at (30, 40, 5) is a blue quad 10 mm wide, the left eye.
// - "smile", the one expression, lifts the sheet's lower half by up to 10 mm along Z.
// - "mouthSmileLeft" is its half at x > 0, and "jawOpen" lowers the bottom row by 20 mm.
// - "jawOpen_50" is an in-between, and "smile_jawOpen" a corrective. Each moves vertex 0 by 1 mm along X.
// The root joint holds the bottom row, and the head the rest of the sheet.
void puppet_make(lk_actor *out);

// The same as a folder with maps. The albedo is (0.6, 0.4, 0.3), and "smile" adds 0.2 to its red. The
// displacement and the normals show one bump, 4 mm high with a Gaussian's sigma of 12 mm, at the sheet's
// middle.
void puppet_write(const char *folder);

// A flat grid of `side` by `side` vertices, by rows from the bottom, that faces +Z. The caller releases it.
lk_template puppet_sheet(int side, lk_vec3 middle_mm, lk_vec2 size_mm);
