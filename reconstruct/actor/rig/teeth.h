// reconstruct/actor/rig/teeth.h: plain teeth, gums and a tongue, for an average adult.
//
// *Bite* coordinates have the face's axes, and start between the edges of the upper front teeth.
#pragma once
#include "core/actor.h"

enum { LK_DENTAL_TEETH, LK_DENTAL_GUMS, LK_DENTAL_TONGUE, LK_DENTAL_PARTS };

// These add to `polygons`, in bite coordinates with the mouth at rest. `jaw` is LK_UPPER or LK_LOWER.
LK_MUST_CHECK lk_status lk_teeth_append(lk_polygons *polygons, int jaw, lk_error *err);
LK_MUST_CHECK lk_status lk_tongue_append(lk_polygons *polygons, lk_error *err);

// How far behind the front teeth the upper arch's outside lies, at `x_mm` from the middle.
float lk_teeth_sweep_mm(float x_mm);

// How far a point lies from where the jaw's teeth bite, toward their roots; and the gums' edge there.
float lk_teeth_height_mm(int jaw, lk_vec3 point_mm);
float lk_teeth_crown_mm(int jaw, lk_vec3 point_mm);

// Whether a point lies over the palate or the tongue, inside the row of teeth.
bool lk_teeth_enclose(int jaw, lk_vec3 point_mm);
