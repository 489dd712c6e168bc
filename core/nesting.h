// core/nesting.h: whether one path lies within another, however each is spelt.
#pragma once
#include "core/error.h"

#include <stdbool.h>

// True too if they are the same. `path` need not exist yet.
bool lk_path_lies_within(const char *path, const char *folder);

// Fails if replacing the file or folder `output` would take `input` with it. `input` may be NULL.
LK_MUST_CHECK lk_status lk_input_spare(const char *input, const char *output, lk_error *err);
