// reconstruct/actor/rig/arch.h: finds which way up a cast of teeth lies, by fitting the plain teeth to it.
#pragma once
#include "core/geometry/mesh.h"
#include "core/geometry/pose.h"
#include "core/job.h"

enum { LK_BOTH_JAWS = 2 }; // after LK_UPPER and LK_LOWER

typedef struct {
    lk_pose bite_from_cast;
    float miss_mm; // the root mean square, with no point counting for more than 3 mm
} lk_arch_fit;

// `cast` is in millimetres, in any pose, and faces outward.
LK_MUST_CHECK lk_status lk_arch_align(lk_arch_fit *out, const lk_mesh *cast, int jaw, const lk_job *job,
                                      lk_error *err);

// The centre of the mesh's area.
lk_vec3 lk_arch_middle(const lk_mesh *mesh);
