// reconstruct/track/results.h: a tracked shot's files.
#pragma once
#include "core/output.h"
#include "reconstruct/track/shot.h"

// `report` becomes what track.json holds, which the caller releases.
LK_MUST_CHECK lk_status lk_face_results_write(json_t **report, const lk_output *output, lk_face_shot *shot,
                                              const lk_job *job, lk_error *err);
