// cli/studio/farm/plan.h: commands and the order that they need, for this machine, Slurm or any other farm.
#pragma once
#include "core/error.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

// A command line, which owns its words and ends with NULL. Zeroed, it is empty.
typedef struct {
    int count;
    char **words;
    bool lost; // memory ran out; whatever takes the words reports it
} lk_words;

__attribute__((format(printf, 2, 3))) void lk_words_add(lk_words *words, const char *format, ...);
void lk_words_extend(lk_words *words, const lk_words *more);
void lk_words_free(lk_words *words);

// Begins a command line with the running program and one of its commands.
lk_words lk_words_of_program(const char *command);

// One word for sh, on one line whatever it holds.
void lk_shell_quote(FILE *stream, const char *word);
void lk_shell_command(FILE *stream, const lk_words *command);

typedef struct {
    double cpu_s, memory_bytes; // the latter at the peak
} lk_cost;

typedef struct {
    char *name;
    const char *kind; // a plain word, borrowed. Steps of a kind stand together, and do not need each other.
    lk_words command; // run in the current folder, with OMP_NUM_THREADS set
    int need_count;
    int *needs; // earlier steps, which must have ended, well or not
    lk_cost cost;
    bool done; // running it would change nothing
} lk_farm_step;

// A zeroed plan is empty and safe to free.
typedef struct {
    int count;
    lk_farm_step *steps;
} lk_farm_plan;

// Adds a step, which takes over `command` and has room for as many needs as there are steps before it. `out`
// holds until the next is added.
LK_MUST_CHECK lk_status lk_farm_plan_add(lk_farm_step **out, lk_farm_plan *plan, const char *kind,
                                         const char *name, lk_words *command, lk_error *err);
void lk_farm_plan_free(lk_farm_plan *plan);

// A script for sh that runs every step in order, and fails if any did. `threads` may be 0.
LK_MUST_CHECK lk_status lk_farm_plan_print(FILE *stream, const lk_farm_plan *plan, int threads,
                                           lk_error *err);

// {"folder", "steps"}, as docs/batch.md describes them; NULL if a word is not UTF-8.
json_t *lk_farm_plan_to_json(const lk_farm_plan *plan);

// A line of a script that enters the current folder, or exits.
LK_MUST_CHECK lk_status lk_shell_enter_folder(FILE *stream, lk_error *err);

// What this process has used so far.
lk_cost lk_cost_so_far(void);
