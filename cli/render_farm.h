// cli/render_farm.h: likeness render with --list or --slurm.
#pragma once
#include "cli/render_options.h"

// `staging` has the request's changes.
LK_MUST_CHECK lk_status lk_render_on_farm(lk_command *command, const lk_render_request *asked,
                                          lk_staging *staging, lk_error *err);
