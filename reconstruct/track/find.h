// reconstruct/track/find.h: finds the actor's face anywhere in a frame.
#pragma once
#include "reconstruct/track/align.h"

// The face is at least a tenth of the picture's height wide, and 40 pixels, and is turned by no more than
// about 55 degrees and tilted by 30. `likeness` is the best place's, as in lk_face_comparison, and `out` is
// roughly aligned there.
LK_MUST_CHECK lk_status lk_face_find(lk_face_state *out, float *likeness, lk_face_aligner *aligner,
                                     const lk_plate *plate, float focal_px, const lk_job *job, lk_error *err);
