// acquire/virtual/photograph.h: one camera's frames of a subject that holds its pose.
#pragma once
#include "acquire/virtual/sitting.h"
#include "core/output.h"

// Where the take lies within the session's folder.
#define LK_VIRTUAL_TAKE "takes/neutral"

// Writes the raw files of the take's frames from `first` to before `end`, which are all one camera's.
// `shot` counts the files written, for the job's progress.
LK_MUST_CHECK lk_status lk_virtual_photograph(const lk_output *session, int *shot, const lk_sitting *sitting,
                                              int first, int end, const lk_job *job, lk_error *err);
