// reconstruct/merge/compare.h: compares a scan's pores and freckles with those of the scans that it is laid
// on.
#pragma once
#include "reconstruct/merge/bend.h"
#include "reconstruct/merge/settle.h"

// A zeroed comparison is empty and safe to free.
typedef struct {
    int match_count;
    lk_texture_match *matches;
    float
        *likeness; // for each sample, the correlation of the textures about it; NaN where they do not overlap
} lk_comparison;

// A patch is found if it lies within two cells of where the bend puts it. If `wide`, all may also be several
// cells out alike. Uses the member's outlines as scratch. `out` is zeroed, or an earlier comparison of this
// member.
LK_MUST_CHECK lk_status lk_compare_textures(lk_comparison *out, lk_member *member, const lk_bend *bend,
                                            const lk_placed *placed, bool wide, const lk_job *job,
                                            lk_error *err);
void lk_comparison_free(lk_comparison *comparison);
