// render/footage/child.h: ffmpeg or ffprobe, started without a shell and joined to us by one stream. Private
// to render/footage/.
#pragma once
#include "core/error.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

// Zeroed, it is not running and is safe to stop.
typedef struct {
    pid_t id;
    FILE *stream;     // its standard output, or its input if we feed it
    FILE *complaints; // its standard error
    const char *program, *subject;
    bool fed;
} lk_child;

// `arguments` ends with NULL. `subject` is the file that messages name, and is borrowed.
LK_MUST_CHECK lk_status lk_child_start(lk_child *out, const char *const *arguments, bool fed,
                                       const char *subject, lk_error *err);

// False if it has gone. That raises no signal.
bool lk_child_feed(const lk_child *child, const void *bytes, size_t size);

// Waits for its end. Fails with its first complaint if it failed, or if the caller says that it `fell_short`.
LK_MUST_CHECK lk_status lk_child_finish(lk_child *child, bool fell_short, lk_error *err);

void lk_child_stop(lk_child *child);
