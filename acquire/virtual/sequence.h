// acquire/virtual/sequence.h: the frames that the virtual stage's options ask for, and when each is shot.
#pragma once
#include "acquire/virtual/options.h"
#include "core/formats/take.h"

// The cameras fire together, at moments that are counted from 0 through the whole take.
typedef struct {
    int per_cycle;
    int *of_frame; // released with free(), after a failure too
} lk_virtual_moments;

// Lists the frames of each of take->rig's cameras in turn, with paths relative to take.json. The two frames
// of a polarised pair are adjacent, unless the subject moves: the filters then turn once, after all the
// cross frames. lk_take_free releases them.
LK_MUST_CHECK lk_status lk_virtual_list_frames(lk_take *take, lk_virtual_moments *moments,
                                               const lk_virtual_options *options, lk_error *err);

// As lk_virtual_move takes it.
float lk_virtual_time(const lk_virtual_moments *moments, int moment);
