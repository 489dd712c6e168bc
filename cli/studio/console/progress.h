// cli/studio/console/progress.h: how far a session has got through a shot list.
#pragma once
#include "acquire/plan/shots.h"
#include "core/formats/json_text.h"
#include "core/job.h"

#include <limits.h>

// {"list", "done", "total", "next", "shots", "other_takes"}, as docs/console.md describes them. The session
// need not exist. The caller releases it. Safe to call from several threads.
LK_MUST_CHECK lk_status lk_progress_read(json_t **out, const lk_shot_list *list, const char *session,
                                         lk_error *err);

// Makes the take `name` the keeper of its shot.
LK_MUST_CHECK lk_status lk_progress_keep(const char *session, const char *name, lk_error *err);

// Checks the take `name`, or each take of a listed shot that has no verdict, and keeps what is found.
LK_MUST_CHECK lk_status lk_progress_check_take(const char *session, const char *name, const lk_job *job,
                                               lk_error *err);
LK_MUST_CHECK lk_status lk_progress_check(const lk_shot_list *list, const char *session, const lk_job *job,
                                          lk_error *err);

LK_MUST_CHECK lk_status lk_progress_take_folder(char out[PATH_MAX], const char *session, const char *name,
                                                lk_error *err);
