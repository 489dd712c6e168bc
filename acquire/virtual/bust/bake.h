// acquire/virtual/bust/bake.h: paints the bust's maps.
#pragma once
#include "acquire/virtual/bust/bust.h"

// Adds the four maps to `bust`, which has its mesh and UVs. The caller frees it, after a failure too.
LK_MUST_CHECK lk_status lk_bust_bake(lk_asset *bust, const lk_bust_options *options, const lk_job *job,
                                     lk_error *err);
