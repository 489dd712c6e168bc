// acquire/virtual/stage.h: photographs an asset in a simulated light stage, and writes a real session.
#pragma once
#include "acquire/virtual/photograph.h"
#include "acquire/virtual/truth.h"

// Writes the folder `session_path`, whole or not at all, replacing only a session that it made before.
// `truth` may be NULL; otherwise the caller releases it with lk_virtual_truth_free.
LK_MUST_CHECK lk_status lk_virtual_shoot(lk_virtual_truth *truth, const char *session_path,
                                         const lk_asset *asset, const lk_virtual_options *options,
                                         const lk_job *job, lk_error *err);
