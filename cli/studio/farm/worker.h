// cli/studio/farm/worker.h: another program, which ends when this one does.
#pragma once
#include "cli/studio/farm/plan.h"

#include <sys/types.h>

typedef struct {
    int input, output, errors; // descriptors
    int threads;               // its OMP_NUM_THREADS, unless 0
    bool yielding;             // it gets the processor and the disks only when nothing else wants them
} lk_worker_options;

// The program is looked for on PATH. If it cannot be run, the child says so on `errors` and exits with 127.
// The caller waits for it.
LK_MUST_CHECK lk_status lk_worker_start(pid_t *out, const lk_words *command, const lk_worker_options *options,
                                        lk_error *err);

// The last whole line that a child has written to the file `descriptor`, cut to its last `size` bytes.
void lk_worker_last_line(char *out, size_t size, int descriptor);
