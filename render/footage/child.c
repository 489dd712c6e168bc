#include "render/footage/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// Ours, after settings that come first and so prevail. ffmpeg may load OpenBLAS, which reserves 128 MB for
// each thread, and waits for that for ever under a cap on memory. The caller frees the list.
static char **make_environment(void) {
    size_t count = 0;
    while (environ[count]) count++;
    char **list = calloc(count + 3, sizeof *list);
    if (!list) return NULL;
    list[0] = "OMP_NUM_THREADS=1", list[1] = "OPENBLAS_NUM_THREADS=1";
    memcpy(list + 2, environ, count * sizeof *list);
    return list;
}

static int spawn(lk_child *child, const char *const *arguments, bool fed, int end) {
    char **environment = make_environment();
    if (!environment) return ENOMEM;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, end, fed ? STDIN_FILENO : STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, fed ? STDOUT_FILENO : STDIN_FILENO, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_adddup2(&files, fileno(child->complaints), STDERR_FILENO);
    // In a group of its own it does not hear Ctrl-C, which is ours to answer.
    posix_spawnattr_t settings;
    posix_spawnattr_init(&settings);
    posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETPGROUP);
    const int cause =
        posix_spawnp(&child->id, arguments[0], &files, &settings, (char *const *)arguments, environment);
    free(environment);
    posix_spawnattr_destroy(&settings);
    posix_spawn_file_actions_destroy(&files);
    if (cause) child->id = 0;
    return cause;
}

lk_status lk_child_start(lk_child *out, const char *const *arguments, bool fed, const char *subject,
                         lk_error *err) {
    *out = (lk_child){.program = arguments[0], .subject = subject, .fed = fed};
    int ends[2] = {-1, -1};
    out->complaints = fdopen(memfd_create("complaints", MFD_CLOEXEC), "r");
    // Unlike a pipe, a socket can be written to without SIGPIPE.
    if (out->complaints && !socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        out->stream = fdopen(ends[0], "r");
    const int cause = out->stream ? spawn(out, arguments, fed, ends[1]) : errno;
    if (ends[1] >= 0) (void)close(ends[1]);
    if (out->id) return LK_OK;
    lk_child_stop(out);
    return lk_fail(err, LK_IO_FAILED, "%s: video needs the program %s, from the package ffmpeg: %s", subject,
                   arguments[0], strerror(cause));
}

bool lk_child_feed(const lk_child *child, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t sent =
            send(fileno(child->stream), (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return false;
        if (sent > 0) done += (size_t)sent;
    }
    return true;
}

static bool ends_well(lk_child *child) {
    int outcome = -1;
    if (child->stream) (void)fclose(child->stream);
    while (child->id && waitpid(child->id, &outcome, 0) < 0 && errno == EINTR) {
    }
    child->stream = NULL, child->id = 0;
    return outcome == 0;
}

lk_status lk_child_finish(lk_child *child, bool fell_short, lk_error *err) {
    lk_status status = LK_OK;
    const bool failed = !ends_well(child) || fell_short;
    char line[1024];
    rewind(child->complaints);
    const bool said = fgets(line, sizeof line, child->complaints);
    // ffmpeg's exit status is 0 when the disk fills as it closes a file, so a writer's word counts too.
    if (failed || (said && child->fed))
        status = lk_fail(err, LK_BAD_INPUT, "%s: %s failed: %.*s", child->subject, child->program,
                         said ? (int)strcspn(line, "\r\n") : -1, said ? line : "it ended too soon");
    lk_child_stop(child);
    return status;
}

void lk_child_stop(lk_child *child) {
    if (child->id) (void)kill(child->id, SIGKILL);
    (void)ends_well(child);
    if (child->complaints) (void)fclose(child->complaints);
    *child = (lk_child){0};
}
