// cli/studio/replace/graph.h: the graph that lays the rendered face over the plate.
#pragma once
#include "cli/studio/replace/replace.h"

// Its nodes up to the one named "front", which is the matte of what is in front of the face, if there is any.
// Files are named from `folder`, which is spelt from the root. The caller releases `nodes`, after a failure
// too.
LK_MUST_CHECK lk_status lk_shot_graph_begin(json_t **nodes, const char *folder, const lk_replace_order *order,
                                            const lk_footage_facts *plate, const lk_job *job, lk_error *err);

#define LK_SHOT_FRONT "front"

// Adds the rest. `track` is what lk_face_track reported.
void lk_shot_graph_finish(json_t *nodes, const lk_footage_facts *plate, const json_t *track);
