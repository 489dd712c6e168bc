// tests/bench/table.h: the figures that likeness is held to, beside the published method's.
#pragma once
#include <jansson.h>

typedef struct {
    int met, missed;
} tally;

void print_heading(void);

// Prints the rows of one set. `ours` and `published` map figures' names to numbers; a figure that is absent
// from `ours` misses its limit.
void print_rows(tally *count, const char *set, const json_t *ours, const json_t *published);
