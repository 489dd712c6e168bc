// tests/fuzz/targets.h: every parser of likeness's own, with valid inputs to start from. `make fuzz` and the
// seeded pass in `make test` share the table.
#pragma once
#include "tests/support/documents.h"

// Paths are within the scratch folder, as fuzz_lay_out leaves it.
typedef struct {
    const char *name;
    file_reader *read;
    const char *file;    // where an input is put for `read`
    const char *seeds;   // a pattern of files. Each line of a .jsonl file is a seed.
    const char *sources; // for JSON: a pattern of source files, whose texts are tried as keys and values
    int quick_rounds;    // in `make test`; 0 where the module's own test damages its files
    bool may_be_large;   // a short input may rightly ask for much memory
} fuzz_target;

extern const fuzz_target fuzz_targets[]; // ends with a zeroed one

// Fills the scratch folder with the seeds, and with the files that they name.
void fuzz_lay_out(void);

// Calls `visit` with each seed.
typedef void fuzz_visitor(void *context, const void *bytes, size_t size);
void fuzz_visit_seeds(const fuzz_target *target, fuzz_visitor *visit, void *context);

// Fails the test unless the input is accepted, or refused as bad input.
lk_status fuzz_try(const fuzz_target *target, const void *bytes, size_t size, lk_error *err);
