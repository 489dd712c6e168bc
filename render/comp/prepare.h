// render/comp/prepare.h: all that can be known of a graph, and checked, before its first frame.
#pragma once
#include "render/comp/graph.h"

// Opens the footage, and fills in the facts of each node that leads to a file; the others keep a width of 0.
// Sets the graph's frames where its file gave none.
LK_MUST_CHECK lk_status lk_graph_prepare(lk_graph *graph, lk_error *err);

// Fails if an input of that frame is missing, or an output would take the place of what it must not.
LK_MUST_CHECK lk_status lk_graph_check_frame(lk_graph *graph, int frame, bool is_first, lk_error *err);
