// reconstruct/merge/picture.h: the preview of a merged scan.
#pragma once
#include "reconstruct/merge/member.h"
#include "reconstruct/surface/fusion.h"

// The first scan and the two that are turned furthest each way: each one's colour, above the whole mesh as
// its camera sees it. The members are placed.
LK_MUST_CHECK lk_status lk_merge_picture(const char *path, const lk_member *members, int count,
                                         const lk_fusion *surface, const lk_job *job, lk_error *err);
