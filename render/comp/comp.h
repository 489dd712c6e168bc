// render/comp/comp.h: runs a graph file (`likeness-graph`) over its frames. docs/comp.md describes the file.
#pragma once
#include "core/job.h"

#include <jansson.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define LK_GRAPH_FORMAT "likeness-graph"

// Zeroed, it runs the graph as it stands. Files named here are found from the working folder.
typedef struct {
    int first_frame, last_frame, frame_step; // in place of the graph's, unless the step is 0
    const char *const *changes;              // "NODE.KEY=VALUE" each, ending with NULL; or NULL
    const char *output;                      // takes the graph's one result, in place of its own file
    const char *node;                        // with `output`: the node to write, and nothing else
    bool check_only;                         // all the checks that come before the first frame, and no more
} lk_comp_order;

typedef struct {
    int first_frame, last_frame, frame_count;
    int output_count;    // write nodes; the rest describes the last of them
    char name[PATH_MAX]; // as given, with any "####"
    int width, height;   // of one eye
    bool stereo;
    size_t buffer_bytes; // of all the pictures that nodes passed to each other
} lk_comp_outcome;

// A failure names the node. Frames of a sequence that were finished by then stay; a video is whole or absent.
LK_MUST_CHECK lk_status lk_comp_run(lk_comp_outcome *out, const char *graph_path, const lk_comp_order *order,
                                    const lk_job *job, lk_error *err);

// Borrows `nodes`.
LK_MUST_CHECK lk_status lk_comp_graph_write(const char *path, json_t *nodes, int first_frame, int last_frame,
                                            double frames_per_s, lk_error *err);
