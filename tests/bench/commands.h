// tests/bench/commands.h: how the cost of each command grows with its input.
#pragma once
#include "tests/bench/run.h"

// Takes a small sitting and one ten times larger from the virtual stage to a composite, and prints a table of
// the commands. Gives the steepest growth of time and of memory, over that of the input.
json_t *measure_commands(bench *b);
