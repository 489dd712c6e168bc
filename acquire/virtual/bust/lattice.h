// acquire/virtual/bust/lattice.h: the gridded box that a cage is cut from, and how it is wrapped round a
// head.
#pragma once
#include "acquire/virtual/bust/loops.h"

#include <stdbool.h>

enum { LK_LATTICE_MOST_HALF = 28, LK_LATTICE_MOST_DEPTH = 44 };

// Cells from the midline, from the underside and from the back.
typedef struct {
    int x, y, z;
} lk_node;

// Cells of the box's front.
typedef struct {
    int left, right, bottom, top;
} lk_cell_span;

typedef struct {
    int half, depth; // cells from the midline to the side, and from back to front; it is twice `half` high
    // The neck's hole reaches from the underside round onto the back, and the ear's from the side.
    int neck_width, neck_front, neck_back, neck_rings;
    int ear_bottom, ear_height, ear_front, ear_width;
    bool open;
    lk_cell_span openings[LK_OPENING_COUNT]; // if so; each is an even number of cells high
} lk_lattice;

// The still bust's has its eyes and mouth sealed. The template's front spans the face, with holes for them.
extern const lk_lattice lk_sealed_lattice, lk_open_lattice;

// The unit direction of a node, with the middle of the face along +Z.
lk_vec3 lk_lattice_direction(const lk_lattice *lattice, lk_node n);

// Whether the cell between two nodes is cut out.
bool lk_lattice_lacks(const lk_lattice *lattice, lk_node low, lk_node high);
