// render/live/decimate.h: a scan's mesh with few enough triangles to draw anywhere.
#pragma once
#include "core/geometry/mesh.h"
#include "core/job.h"

// Zeroed, it is empty and safe to free.
typedef struct {
    lk_mesh mesh;
    lk_vec3 *normals;  // for each vertex
    uint32_t *sources; // which vertex of the full mesh each one is
} lk_decimated;

// `full` has at least one triangle. With a `budget` of 0 the count suits the mesh. The caller releases `out`,
// after a failure too.
LK_MUST_CHECK lk_status lk_decimate(lk_decimated *out, const lk_mesh *full, size_t budget, const lk_job *job,
                                    lk_error *err);
void lk_decimated_free(lk_decimated *decimated);
