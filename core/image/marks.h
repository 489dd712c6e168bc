// core/image/marks.h: the shapes that marked cells make. A cell is marked where its one-channel
// image is above a half, and lengths are in cells.
#pragma once
#include "core/image/image.h"

#include <stdbool.h>

// Replaces the marks with each cell's distance from the nearest, to within 8%; FLT_MAX if there are none.
void lk_marks_to_distance(const lk_image *marks);

// Marks, with 1, every cell within `reach` of a mark, and clears the rest.
void lk_marks_grow(const lk_image *marks, float reach);

// Marked cells that join side to side.
typedef struct {
    const int *cells; // as lk_image_index gives them
    int count;
} lk_patch;

// Goes through the patches of `marks` one by one, clearing each. `queue` has room for every cell.
typedef struct {
    const lk_image *marks;
    int *queue;
    int next; // the first cell not yet looked at
} lk_patch_walk;

// False when there are no more. The patch lasts until the next call.
bool lk_patch_next(lk_patch *out, lk_patch_walk *walk);

enum { LK_HULL_AXES = 12 };

// A convex outline, as its extent along each of several axes.
typedef struct {
    lk_vec2 axes[LK_HULL_AXES]; // the first is x, and the middle one y
    float low[LK_HULL_AXES], high[LK_HULL_AXES];
    float length, breadth; // the greatest and least extent
} lk_hull;

// Of the patch's cells that are marked in `marks`, or of all if that is NULL. `grid` gives the cells' layout.
lk_hull lk_patch_hull(lk_patch patch, const lk_image *grid, const float *marks);

// How far a cell lies outside the hull; not above 0 inside it.
float lk_hull_distance(const lk_hull *hull, int x, int y);

// The cells of `grid` that can lie within `reach` of the hull.
lk_rect lk_hull_bounds(const lk_hull *hull, float reach, const lk_image *grid);
