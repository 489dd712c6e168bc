// render/tracker/clip.h: the footage that is to be tracked, and which of its frames.
#pragma once
#include "render/footage/footage.h"

typedef struct {
    const char *name; // borrowed
    lk_footage_options options;
    bool has_range;
    int first_frame, last_frame;
    int point_frame; // that any given points are in; the first, if it is below 0
} lk_clip;

static inline void lk_clip_frames(int *first, int *last, const lk_clip *clip, const lk_footage_facts *facts) {
    *first = clip->has_range ? clip->first_frame : facts->still ? 1 : facts->first_frame;
    *last = clip->has_range ? clip->last_frame : facts->still ? 1 : facts->last_frame;
}
