// cli/clip_options.h: which footage and frames are tracked.
#pragma once
#include "render/tracker/clip.h"

#include <argp.h>

// Its input is a zeroed lk_clip. It takes the argument FOOTAGE too.
extern const struct argp lk_clip_parser;
