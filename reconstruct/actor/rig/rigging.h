// reconstruct/actor/rig/rigging.h: gives an actor its controls, joints, eyes and teeth. docs/rig.md says how.
#pragma once
#include "core/actor.h"
#include "core/geometry/pose.h"
#include "core/job.h"
#include "core/json.h"
#include "core/output.h"

// Zeroed, these are the defaults. All are borrowed.
typedef struct {
    const char *table; // a name in data/rigs, or a file; NULL is "facs"
    // Casts of the teeth, each a scan, a PLY or an OBJ in any pose: none; one of both jaws, or of the upper
    // alone; or the upper and then the lower.
    const char *teeth[2];
} lk_rigging_options;

typedef struct {
    const char *path;          // a scan's folder, or NULL if it is not to hand
    lk_pose neutral_from_scan; // takes out the head's motion
} lk_rigging_scan;

// Reads the table and the casts, so that a fault in them shows before the long work begins.
LK_MUST_CHECK lk_status lk_rigging_check(const lk_rigging_options *options, lk_error *err);

// `actor` has its fitted template and its scanned shapes, and no others. `scans` has the neutral's and then
// each expression's. The template's skin keeps its place in the neutral and in the scanned shapes. Textures
// are written into `output`. `notes` becomes an object for actor.json, which the caller releases; its
// "warnings" is a list of lines for the user. After a failure the actor is fit only to be freed.
LK_MUST_CHECK lk_status lk_actor_rig(json_t **notes, lk_actor *actor, const lk_rigging_scan *scans,
                                     const lk_output *output, const lk_rigging_options *options,
                                     const lk_job *job, lk_error *err);
