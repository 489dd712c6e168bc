// cli/face_options.h: how a face is tracked, for `track face` and `replace`.
#pragma once
#include "reconstruct/track/face.h"

#include <argp.h>

// Its input is a zeroed lk_face_order. It takes the arguments ACTOR and FOOTAGE too.
extern const struct argp lk_face_parser;
