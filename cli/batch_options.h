// cli/batch_options.h: the command line of likeness batch.
#pragma once
#include "cli/farm_options.h"
#include "cli/studio/batch/agenda.h"

typedef struct {
    lk_batch_order order;
    lk_farm_options farm;
    const char *step;
    bool watch;
    double memory_bytes;
    lk_words again; // a command line with the same order
} lk_batch_request;

// Wrong usage exits.
void lk_batch_request_parse(lk_batch_request *out, lk_command *command, int argc, char **argv);
void lk_batch_request_free(lk_batch_request *request);
