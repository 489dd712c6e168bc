// tests/support/process.h: runs another program and measures it. The benchmark uses it too.
#pragma once
#include <sys/types.h>

typedef struct {
    pid_t id;
    double start_s;
} process;

typedef struct {
    int exit_status; // 127 if it could not be started, -1 if a signal ended it
    int signal;
    double wall_s, processor_s, peak_bytes, written_bytes;
} process_result;

// `arguments` ends with NULL. Standard output and standard error go to the two files; NULL leaves ours.
process process_start(const char *const *arguments, const char *output_path, const char *errors_path);
process_result process_wait(process running);
