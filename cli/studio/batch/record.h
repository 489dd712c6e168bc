// cli/studio/batch/record.h: what was last done about a chore, and from which inputs.
#pragma once
#include "cli/studio/batch/agenda.h"

// Fills in the chore's state, inputs and record, and those of all that it needs, unless they are known.
lk_chore_state lk_chore_examine(lk_agenda *agenda, lk_chore *chore);

// Lets all be examined afresh.
void lk_agenda_forget(lk_agenda *agenda);

// What a merge, the actor or an export is made from, of the chores that are done. The first is the frontal
// scan or the neutral, and without that there are none.
typedef struct {
    int count;
    lk_chore *chores[LK_MAX_SHOTS];
} lk_sources;

void lk_chore_sources(lk_sources *out, lk_agenda *agenda, const lk_chore *chore);

// Why an examined chore is not done.
const char *lk_chore_cause(const lk_chore *chore);

// Why the actor left out this shot, or NULL. With a NULL shot, why it left out any.
const char *lk_chore_refusal(const lk_chore *actor, const lk_listed_shot *shot);

// Whether a chore that is done is a scan that can be merged, or made into a shape.
bool lk_chore_is_whole_face(const lk_chore *chore);

// Records how work from the chore's examined inputs went: `cause` is NULL if it went well. `facts` is an
// object with more to keep, and is released.
LK_MUST_CHECK lk_status lk_chore_record(const lk_agenda *agenda, const lk_chore *chore, const char *cause,
                                        json_t *facts, lk_error *err);

// Records that the work has begun, which stands as its failure if nothing follows.
LK_MUST_CHECK lk_status lk_chore_record_start(const lk_agenda *agenda, const lk_chore *chore, lk_error *err);

// Whether a chore that failed did so without a word of its own.
bool lk_chore_was_cut_short(const lk_chore *chore);
