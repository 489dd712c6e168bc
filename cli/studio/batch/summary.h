// cli/studio/batch/summary.h: how a batch stands: batch.json, and the contact sheet beside it.
#pragma once
#include "cli/studio/batch/agenda.h"

// What batch.json holds, from the records as they are now. The caller releases it; NULL if memory ran out.
json_t *lk_batch_summary(lk_agenda *agenda);

// Writes both files, whole or not at all, after lk_batch_summary. Borrows `summary`.
LK_MUST_CHECK lk_status lk_batch_summary_write(const lk_agenda *agenda, json_t *summary, const lk_job *job,
                                               lk_error *err);
