// cli/studio/batch/agenda.h: what there is to make of a session, and where each thing goes. docs/batch.md
// lays out the folder.
#pragma once
#include "acquire/plan/shots.h"
#include "core/formats/actor.h"
#include "core/formats/scan.h"
#include "reconstruct/actor/build.h"
#include "render/export/options.h"

#define LK_BATCH_ASSETS "assets" // the one subfolder that is no take's

// All are borrowed.
typedef struct {
    const char *session, *folder;
    const char *shots, *rig; // NULL for the session's, and for each take's
    lk_scan_settings settings;
    lk_actor_order actor; // but for its scans; its version is the whole batch's
    bool exports[LK_FORMAT_COUNT];
    bool scans_only, keepers_only;
} lk_batch_order;

typedef enum { LK_CHORE_SCAN, LK_CHORE_MERGE, LK_CHORE_ACTOR, LK_CHORE_EXPORT } lk_chore_kind;

typedef enum {
    LK_CHORE_UNKNOWN,
    LK_CHORE_DUE,  // not yet made from its present inputs
    LK_CHORE_DONE, // made from them
    LK_CHORE_FAILED,
    LK_CHORE_IDLE, // there is nothing to make it from
} lk_chore_state;

// One thing to make.
typedef struct {
    lk_chore_kind kind;
    char *name, *output;
    const char *subject;        // the take, the shot or the format
    const json_t *take;         // a scan's, from lk_session_list
    const lk_listed_shot *shot; // a merge's, or a scan's if it may stand for that shot
    bool spare;                 // a scan's: another take is the keeper of its shot
    // As lk_chore_examine found them:
    lk_chore_state state;
    uint64_t inputs;
    json_t *record;
} lk_chore;

// A zeroed agenda is empty and safe to free.
typedef struct {
    const lk_batch_order *order;
    char assets[PATH_MAX], records[PATH_MAX], logs[PATH_MAX];
    lk_shot_list list;
    json_t *takes;
    json_t *notes; // lines for the user, on what is passed over
    int count;
    lk_chore *chores; // by kind, and scans oldest first
} lk_agenda;

// Reads the session without locking it, and writes nothing. Borrows `order`. The caller frees `out`, after a
// failure too.
LK_MUST_CHECK lk_status lk_agenda_read(lk_agenda *out, const lk_batch_order *order, lk_error *err);
void lk_agenda_free(lk_agenda *agenda);

// Makes the folders for records and logs, unless the assets' folder is someone else's.
LK_MUST_CHECK lk_status lk_agenda_claim(const lk_agenda *agenda, lk_error *err);

const char *lk_chore_kind_name(lk_chore_kind kind);

// Whether `later` may be made from `earlier`.
bool lk_chore_needs(const lk_chore *later, const lk_chore *earlier);

// A scan's take.
LK_MUST_CHECK lk_status lk_chore_take_folder(char out[PATH_MAX], const lk_agenda *agenda,
                                             const lk_chore *scan, lk_error *err);
