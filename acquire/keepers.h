// acquire/keepers.h: a session's takes, their verdicts, and the keeper of each shot.
#pragma once
#include "acquire/session.h"

#define LK_VERDICT_RECORD "verdict.json" // in a take: what `check` said
#define LK_VERDICT_FORMAT "likeness-verdict"

// A list of {"name", "shot", "time", "verdict", "keeper", "chosen"}, oldest first, with "subject" where it is
// known. "verdict" is what `check` said, or null. A shot's keeper is the take that was chosen, or else its
// latest without a fault. The session need not be open, or exist. The caller releases the list.
LK_MUST_CHECK lk_status lk_session_list(json_t **out, const char *path, lk_error *err);

// Keeps what `check` said of the take in `folder`, and releases it.
LK_MUST_CHECK lk_status lk_session_set_verdict(const char *folder, json_t *verdict, lk_error *err);

// Chooses the take `name` as the keeper of its shot.
LK_MUST_CHECK lk_status lk_session_keep(const lk_session *session, const char *name, lk_error *err);
