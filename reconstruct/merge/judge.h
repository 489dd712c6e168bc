// reconstruct/merge/judge.h: whether an aligned scan shows the same face, and which of it moved with the
// head.
#pragma once
#include "reconstruct/merge/align.h"

// In rising order of how much of the scan agreed.
typedef enum { LK_MATCH_NONE, LK_MATCH_BODY_ALONE, LK_MATCH_OTHER_EXPRESSION, LK_MATCH_SOUND } lk_match_kind;

typedef struct {
    lk_match_kind kind;
    float changed; // the share of the face that differs
} lk_match;

// For a sound match, also fills in the member's report and what each knot keeps.
LK_MUST_CHECK lk_status lk_judge_match(lk_match *out, lk_alignment *alignment, lk_member *member,
                                       const lk_placed *placed, const lk_job *job, lk_error *err);
