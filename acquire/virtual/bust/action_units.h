// acquire/virtual/bust/action_units.h: what a face is doing, in the Facial Action Coding System.
#pragma once

enum { LK_ACTION_UNIT_COUNT = 65 };
enum { LK_FACE_LEFT, LK_FACE_RIGHT, LK_FACE_SIDES }; // the sitter's own: the left is at +X

// By each unit's number, from 0 at rest to 1 at its strongest. Zeroed, the face is relaxed with open eyes.
// docs/bust.md lists the units that the bust can perform; it ignores the others.
typedef struct {
    float weights[LK_FACE_SIDES][LK_ACTION_UNIT_COUNT];
} lk_action_units;
