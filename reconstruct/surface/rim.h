// reconstruct/surface/rim.h: a mesh's open edges, as a graph that is flat about each of its points.
#pragma once
#include "core/geometry/mesh.h"

#include <stdbool.h>

enum { LK_RIM_MOST_SPOKES = 14 };

// An edge, seen from one end.
typedef struct {
    int to;
    float angle_rad; // anticlockwise about the normal, from -pi to pi
    bool solid;      // the mesh fills the angle from here to the next spoke
    bool added;      // it is no edge of the mesh yet
} lk_spoke;

typedef struct {
    uint32_t vertex;
    lk_vec3 at_mm, normal;
    float spacing_mm; // the mean length of the mesh's edges here
    int spoke_count;
    lk_spoke spokes[LK_RIM_MOST_SPOKES];         // by angle
    int chord_count, chords[LK_RIM_MOST_SPOKES]; // points joined to this one by an edge inside the mesh
} lk_rim_point;

typedef struct {
    int count;
    lk_rim_point *points; // in the mesh's order; the caller frees them, after a failure too
} lk_rim;

LK_MUST_CHECK lk_status lk_rim_find(lk_rim *out, const lk_mesh *mesh, lk_error *err);

// Whether an edge from one point toward another would leave through open space, clear of every spoke.
bool lk_rim_is_open(const lk_rim *rim, int from, int to);

// Adds an edge that is open at both ends.
void lk_rim_add_edge(const lk_rim *rim, int a, int b);

// Whether a spoke or a chord joins two points already, or there is no room to note another chord.
bool lk_rim_are_joined(const lk_rim *rim, int a, int b);

void lk_rim_add_chord(const lk_rim *rim, int a, int b);

// The index of the spoke that leads to `to`, or -1.
int lk_rim_spoke_to(const lk_rim_point *point, int to);
