// cli/farm_options.h: work for a farm in place of this machine, for `batch` and `render`.
#pragma once
#include "cli/command.h"
#include "cli/studio/farm/slurm.h"

typedef struct {
    bool list, slurm, wait;
    lk_words sbatch;
} lk_farm_options;

// A child parser for --list, --slurm, --sbatch and --wait. Its input is an lk_farm_options, whose words the
// caller frees.
extern const struct argp lk_farm_parser;

// Lists the plan or submits it, and prints the result. With --wait that goes to standard error, and
// `succeeded` then says how the last array ended.
LK_MUST_CHECK lk_status lk_farm_hand_over(bool *succeeded, lk_command *command, const lk_farm_options *chosen,
                                          const lk_farm_plan *plan, const char *logs, lk_error *err);
