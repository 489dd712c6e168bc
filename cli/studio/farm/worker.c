#include "cli/studio/farm/worker.h"

#include <errno.h>
#include <linux/ioprio.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define THREADS "OMP_NUM_THREADS="

enum { LOWEST_PRIORITY = 19, NOT_RUN = 127 };

// Between fork and exec nothing may allocate, since another thread may have held the heap's lock.
static _Noreturn void become(char **words, char **environment, const lk_worker_options *options,
                             pid_t parent) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent) _exit(NOT_RUN);
    if (options->yielding) {
        (void)setpriority(PRIO_PROCESS, 0, LOWEST_PRIORITY);
        (void)syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0, IOPRIO_PRIO_VALUE(IOPRIO_CLASS_IDLE, 0));
    }
    if (dup2(options->input, STDIN_FILENO) >= 0 && dup2(options->output, STDOUT_FILENO) >= 0 &&
        dup2(options->errors, STDERR_FILENO) >= 0)
        (void)execvpe(words[0], words, environment);
    const char *const parts[] = {words[0], ": cannot be run: ", strerrordesc_np(errno), "\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (write(options->errors, parts[i], strlen(parts[i])) < 0) break;
    _exit(NOT_RUN);
}

lk_status lk_worker_start(pid_t *out, const lk_words *command, const lk_worker_options *options,
                          lk_error *err) {
    lk_words environment = {0};
    if (options->threads) lk_words_add(&environment, THREADS "%d", options->threads);
    for (char **entry = environ; *entry; entry++)
        if (!options->threads || strncmp(*entry, THREADS, strlen(THREADS)) != 0)
            lk_words_add(&environment, "%s", *entry);
    const pid_t parent = getpid();
    errno = ENOMEM;
    *out = command->lost || environment.lost ? -1 : fork();
    if (!*out) become(command->words, environment.words, options, parent);
    const int cause = errno;
    lk_words_free(&environment);
    return *out > 0 ? LK_OK : lk_fail(err, LK_IO_FAILED, "a process cannot be started: %s", strerror(cause));
}

void lk_worker_last_line(char *out, size_t size, int descriptor) {
    struct stat facts;
    const off_t room = (off_t)size - 1;
    const ssize_t length = fstat(descriptor, &facts) ? 0
                                                     : pread(descriptor, out, (size_t)room,
                                                             facts.st_size > room ? facts.st_size - room : 0);
    char *end = length > 0 ? memrchr(out, '\n', (size_t)length) : NULL;
    *(end ? end : out) = 0;
    const char *before = strrchr(out, '\n');
    if (before) memmove(out, before + 1, strlen(before));
}
