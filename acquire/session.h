// acquire/session.h: a session's folder: where photographs are filed, and what holds through a sitting.
// docs/capture.md lays it out. Nothing here ever removes or replaces a photograph.
#pragma once
#include "core/formats/rig.h"
#include "core/json.h"

#include <limits.h>

#define LK_SESSION_FORMAT "likeness-session"
#define LK_CAPTURE_FORMAT "likeness-capture"
#define LK_CAPTURE_RECORD "capture.json" // in a take: its shot, and how it was made

enum { LK_TAKE_NAME_BYTES = LK_NAME_BYTES + 16 };

// A zeroed session is closed. Only one process has a session open at a time.
typedef struct {
    char path[PATH_MAX];
    int lock;
    json_t *state; // session.json
} lk_session;

// Makes the folder if need be. Photographs that a killed run left go to refused/.
LK_MUST_CHECK lk_status lk_session_open(lk_session *out, const char *path, lk_error *err);
void lk_session_close(lk_session *session);

// The state of a session that need not be open, or exist. The caller releases it.
LK_MUST_CHECK lk_status lk_session_peek(json_t **out, const char *session, lk_error *err);

// Writes `state`, after a change to it.
LK_MUST_CHECK lk_status lk_session_save(const lk_session *session, lk_error *err);

// The state's object `key`, borrowed; it is made if need be.
json_t *lk_session_part(const lk_session *session, const char *key);

// Fails unless `shot` can name a take.
LK_MUST_CHECK lk_status lk_session_check_name(const char *shot, lk_error *err);

// Photographs are gathered in an empty folder of the session, which is then either filed or refused.
LK_MUST_CHECK lk_status lk_session_gather(char folder[PATH_MAX], const lk_session *session, const char *shot,
                                          lk_error *err);

// Moves `folder`, in one step, into the session's folder `shelf` under the first free name of `shot`,
// `shot`-2 and so on. `folder` becomes its new path.
LK_MUST_CHECK lk_status lk_session_file(char folder[PATH_MAX], const lk_session *session, const char *shelf,
                                        const char *shot, lk_error *err);

// Moves `folder` to refused/, with the cause in `err`, to which is added where it went. Without photographs
// it is removed. Gives `status` back.
LK_MUST_CHECK lk_status lk_session_refuse(const char *folder, const lk_session *session, const char *shot,
                                          lk_status status, lk_error *err);
