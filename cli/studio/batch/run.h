// cli/studio/batch/run.h: a whole batch on this machine, once or as a sitting goes on.
#pragma once
#include "cli/studio/batch/agenda.h"
#include "cli/studio/farm/plan.h"

typedef struct {
    const lk_batch_order *order;
    const lk_words *command; // that does a chore of that order, given --step=NAME
    double memory_bytes;     // 0 finds what is free
    double *seconds_left;    // as in farm/local.h
    // Called as each chore ends, with its cause if it failed.
    void (*ended)(void *context, const char *name, const char *cause);
    // Called with what batch.json holds, each time that it is written. `worked` steps were run for it.
    void (*summed_up)(void *context, json_t *summary, int worked);
    void *context;
} lk_batch_options;

// Fails on what would fail a step only hours later: a missing rig, template or cast, or a faulty table.
LK_MUST_CHECK lk_status lk_batch_check(const lk_agenda *agenda, bool may_be_empty, lk_error *err);

// A chore that fails does not fail this.
LK_MUST_CHECK lk_status lk_batch_run(const lk_batch_options *options, const lk_job *job, lk_error *err);

// Runs whenever something changes, yielding to other programs, until the job is cancelled; that is a failure
// only in the middle of work. Only scans are made until every listed shot has a keeper.
LK_MUST_CHECK lk_status lk_batch_watch(const lk_batch_options *options, const lk_job *job, lk_error *err);
