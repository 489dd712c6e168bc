// reconstruct/merge/align.h: lays a scan on the placed ones to within a pore, from a rough pose.
#pragma once
#include "reconstruct/merge/compare.h"

// A zeroed alignment is empty and safe to free.
typedef struct {
    lk_bend bend;
    lk_comparison comparison; // under the final bend
} lk_alignment;

// Rigidly first, and then with a smooth bend if the skin calls for one. The caller releases `out`, after a
// failure too.
LK_MUST_CHECK lk_status lk_align(lk_alignment *out, lk_member *member, const lk_placed *placed, lk_pose rough,
                                 const lk_job *job, lk_error *err);
void lk_alignment_free(lk_alignment *alignment);
