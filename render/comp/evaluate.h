// render/comp/evaluate.h: a prepared graph's pictures at one frame.
#pragma once
#include "render/comp/graph.h"

// Whether the node needs that input's pixels in every frame.
bool lk_node_reads(const lk_node *node, int input);

// Has the node look at its inputs in the frame that it measures.
LK_MUST_CHECK lk_status lk_graph_measure(lk_graph *graph, lk_node *node, const lk_job *job, lk_error *err);

// Marks as wanted the write nodes, and all that must run to give them a frame.
void lk_graph_want_outputs(lk_graph *graph);

// Runs those nodes.
LK_MUST_CHECK lk_status lk_graph_write_frame(lk_graph *graph, int frame, const lk_job *job, lk_error *err);
