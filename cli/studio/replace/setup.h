// cli/studio/replace/setup.h: a shot's folder: the track, the probe, the scene and the graph.
#pragma once
#include "cli/studio/replace/replace.h"

// Its manifest notes the inputs' stamp. An earlier shot is replaced unless one of its files has been edited.
LK_MUST_CHECK lk_status lk_shot_set_up(const char *folder, const lk_replace_order *order,
                                       const lk_footage_facts *plate, const lk_job *job, lk_error *err);
