// cli/studio/batch/work.h: one chore, done in this process.
#pragma once
#include "cli/studio/batch/agenda.h"

// Waits for any other process that is at the same chore. Does nothing, and gives `worked` as false, if the
// chore is then done or has nothing to be made from. Otherwise it records how the work went.
LK_MUST_CHECK lk_status lk_chore_do(bool *worked, lk_agenda *agenda, lk_chore *chore, const lk_job *job,
                                    lk_error *err);
