// tests/bench/sitting.h: a whole sitting of the referee's, from its takes to a merged scan.
#pragma once
#include "tests/bench/run.h"

#define SITTING_TAKES "takes=neutral,turn-left,turn-right,smirk,brows"

// `name` is the set's, which has been shot. Scans go to the work folder's likeness/NAME/. Gives the figures
// that were reached before any failure.
json_t *measure_sitting(bench *b, const char *name);
