// reconstruct/actor/build.h: scans to an actor's folder. It holds one scan at a time. docs/actor.md says how.
#pragma once
#include "reconstruct/actor/rig/rigging.h"

enum { LK_USUAL_MAP_SIZE = 4096 };

// All are borrowed.
typedef struct {
    int scan_count;
    const char *const *scans; // the neutral, and then each expression
    const char *const *names; // of the scans' shapes; NULL, or a NULL among them, takes the folder's
    // A studio's OBJ, with its list of landmarks or without; or NULL, for the built-in template.
    const char *template_path, *template_landmarks;
    int map_size; // a power of two
    lk_rigging_options rigging;
    bool leave_out_refused; // an expression that cannot be followed then does not fail the rest
    const char *version;    // of the program: an expression that another version made is made again
} lk_actor_order;

// `built_in` is released, after a failure too. `report` becomes an object, which the caller releases: "fit"
// is a list with an object for each scan, "warnings" a list of lines for the user, "left_out" the
// cause by the name of each expression that was refused, and "rig" what lk_actor_rig noted.
LK_MUST_CHECK lk_status lk_actor_build(json_t **report, const char *folder, lk_template *built_in,
                                       const lk_actor_order *order, const lk_job *job, lk_error *err);
