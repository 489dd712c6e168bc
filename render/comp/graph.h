// render/comp/graph.h: a graph file as nodes, each after those that feed it.
#pragma once
#include "render/comp/comp.h"
#include "render/comp/param.h"

enum { LK_GRAPH_MAX_NODES = 1000, LK_NODE_MAX_NAME = 48 };

// The settings that operations share.
typedef struct {
    float mix;
    int mask_channel; // a plane, or 4 for the luminance
    bool mask_invert;
    float shutter[2];
    int samples;
    int measure_frame; // -1: the first that all its footage has
    bool each_frame;
} lk_node_common;

typedef struct lk_node {
    const char *name;
    lk_json source; // for messages
    const lk_op *op;
    struct lk_node *inputs[LK_OP_INPUTS + 1];
    void *settings;
    lk_node_common common;
    int value_count;
    lk_param_value *values;
    enum { LK_NODE_UNSEEN, LK_NODE_OPEN, LK_NODE_PLACED } sorting;

    lk_node_facts facts;
    int first_whole_frame; // the first that all its footage has
    bool wanted;           // by the pass in hand
    bool kept;             // it never changes, and feeds something that does
    int readers;           // that have yet to use its pictures
    lk_image pictures[2];  // borrowed from the pool; the second only if it is stereo
} lk_node;

// Zeroed, it is empty and safe to free.
typedef struct {
    lk_json root;
    int count;
    lk_node *nodes;  // as in the file
    lk_node **order; // inputs first
    int frames[2];   // -1 if the file gives none
    float rate;      // 0 likewise
    lk_pool pool;
} lk_graph;

// Opens no footage. The caller frees `out` even after a failure. Borrows `path`.
LK_MUST_CHECK lk_status lk_graph_read(lk_graph *out, const char *path, const lk_comp_order *order,
                                      lk_error *err);
void lk_graph_free(lk_graph *graph);

const lk_op_input *lk_node_input(const lk_node *node, int index);

// Passes `status` on, and puts the node's name before a failure's message.
LK_MUST_CHECK lk_status lk_node_blame(const lk_node *node, lk_status status, lk_error *err);
