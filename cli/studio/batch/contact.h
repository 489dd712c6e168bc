// cli/studio/batch/contact.h: one picture of a batch: a face for each scan, and the cause of each failure.
#pragma once
#include "cli/studio/batch/agenda.h"

// Every chore has been examined. The file is a PNG.
LK_MUST_CHECK lk_status lk_contact_sheet_write(const char *path, const lk_agenda *agenda, const lk_job *job,
                                               lk_error *err);
