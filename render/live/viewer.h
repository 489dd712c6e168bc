// render/live/viewer.h: the window that shows a scan or an actor. Only one may exist, and only on the main
// thread.
#pragma once
#include "render/live/show.h"

typedef struct {
    lk_show_options show;
    int width, height;
    const char *picture; // a PNG to write, in place of opening the window; or NULL
    // Optional. Told of each saved picture and of a missing quad buffer, or "" as the window opens.
    void (*tell)(void *context, const char *news);
    void *context;
} lk_viewer_options;

// Returns once the window has been closed, or the picture written.
LK_MUST_CHECK lk_status lk_viewer_run(const lk_viewer_options *options, const lk_job *job, lk_error *err);
