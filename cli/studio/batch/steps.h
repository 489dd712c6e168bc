// cli/studio/batch/steps.h: an agenda as a plan of commands, with what each will cost.
#pragma once
#include "cli/studio/batch/agenda.h"
#include "cli/studio/farm/plan.h"

#define LK_SUMMARY_STEP "summary"

// A step for each chore, in their order: `command`, and then --step=NAME. A chore that failed on its present
// inputs counts as done unless `retry`. The caller frees `out`, after a failure too.
LK_MUST_CHECK lk_status lk_agenda_plan(lk_farm_plan *out, lk_agenda *agenda, const lk_words *command,
                                       bool retry, lk_error *err);

// Adds a last step, which sums up the others.
LK_MUST_CHECK lk_status lk_agenda_plan_summary(lk_farm_plan *plan, const lk_words *command, lk_error *err);
