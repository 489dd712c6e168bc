// cli/sitting.h: the take that `check` and `reconstruct` work on: its options, and what is said about it.
#pragma once
#include "reconstruct/check/verdict.h"

#include <argp.h>
#include <stdio.h>

enum { LK_MAX_DROPPED = 1024 };

typedef struct {
    const char *take, *rig, *dropped[LK_MAX_DROPPED];
    int drop_count;
} lk_sitting;

// A child parser for TAKE, --rig and --drop-frame. Its input is an lk_sitting.
extern const struct argp lk_sitting_parser;

// Reads the take, less the dropped frames. A photograph that is not there is left for lk_check_take to find.
// The caller frees `take`, after a failure too.
LK_MUST_CHECK lk_status lk_sitting_read(lk_take *take, lk_verdict *verdict, const lk_sitting *sitting,
                                        lk_error *err);

// A line for each dropped frame, loss and finding, and the advice for each kind of finding.
void lk_sitting_print(FILE *stream, const lk_verdict *verdict);
