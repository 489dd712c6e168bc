// acquire/virtual/sequence.h: the frames that the virtual stage's options ask for.
#pragma once
#include "acquire/virtual/options.h"
#include "core/formats/take.h"

// Lists the frames of each of take->rig's cameras in turn, the same for each, with paths relative to
// take.json. The two frames of a polarised pair are adjacent. lk_take_free releases them.
LK_MUST_CHECK lk_status lk_virtual_list_frames(lk_take *take, const lk_virtual_options *options,
                                               lk_error *err);
