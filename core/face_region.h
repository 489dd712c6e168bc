// core/face_region.h: which of an actor's vertices are its face.
#pragma once
#include "core/actor.h"

// 1 on the face, its eyes and the inside of its mouth, and 0 on the scalp, the ears and the neck. It
// fades over `fade_mm`, inside that outline.
void lk_face_region(float *shares, const lk_actor *actor, float fade_mm);

// A point behind the nose, about which a turn moves the picture least.
lk_vec3 lk_face_middle_mm(const lk_actor *actor);
