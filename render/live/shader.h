// render/live/shader.h: the one shader source of the window and the page.
#pragma once
#include "core/error.h"

#include <stdbool.h>

// shader.glsl after the constants that it shares with C. The caller puts the version and the stage's and the
// pass's names ahead of it, and releases it with free().
LK_MUST_CHECK lk_status lk_shader_source(char **out, bool for_actor, lk_error *err);
