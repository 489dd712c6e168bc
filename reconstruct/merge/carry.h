// reconstruct/merge/carry.h: writes a placed scan's maps and masks into the merged scan.
#pragma once
#include "core/output.h"
#include "reconstruct/merge/member.h"

// The member's view `view` becomes the output's view `name`. Normals are turned into the first scan's frame,
// colour and specular take the member's gains, and all follow its bend. What it left out becomes unmeasured.
LK_MUST_CHECK lk_status lk_view_carry(const lk_output *output, const char *name, const lk_member *member,
                                      int view, const lk_job *job, lk_error *err);
