// reconstruct/merge/place.h: puts every scan into the first one's frame.
#pragma once
#include "reconstruct/merge/member.h"

// Takes the scans in whatever order they overlap best, and bends, trims and moves their sheets and samples.
// Fails, naming the scan, if one fits none of the others or repeats one.
LK_MUST_CHECK lk_status lk_members_place(lk_member *members, int count, const lk_job *job, lk_error *err);

// A camera of the member's own frame, in the first scan's.
lk_camera lk_member_camera(const lk_member *member, const lk_camera *own);
