#include "tests/support/process.h"

#include <fcntl.h>
#include <omp.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

process process_start(const char *const *arguments, const char *output_path, const char *errors_path) {
    const int flags = O_WRONLY | O_CREAT | O_TRUNC;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    if (output_path) posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output_path, flags, 0666);
    if (errors_path) posix_spawn_file_actions_addopen(&files, STDERR_FILENO, errors_path, flags, 0666);
    (void)fflush(NULL);
    process started = {.start_s = omp_get_wtime()};
    if (posix_spawn(&started.id, arguments[0], &files, NULL, (char *const *)arguments, environ))
        started.id = 0;
    posix_spawn_file_actions_destroy(&files);
    return started;
}

static double seconds(struct timeval time) { return (double)time.tv_sec + (double)time.tv_usec / 1e6; }

process_result process_wait(process running) {
    int status;
    struct rusage usage;
    if (!running.id || wait4(running.id, &status, 0, &usage) < 0) return (process_result){.exit_status = 127};
    return (process_result){.exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                            .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                            .wall_s = omp_get_wtime() - running.start_s,
                            .processor_s = seconds(usage.ru_utime) + seconds(usage.ru_stime),
                            .peak_bytes = (double)usage.ru_maxrss * 1024,
                            .written_bytes = (double)usage.ru_oublock * 512};
}
