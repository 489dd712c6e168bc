#include "acquire/virtual/bust/shape.h"

#include "acquire/virtual/bust/features.h"
#include "acquire/virtual/bust/template.h"
#include "acquire/virtual/bust/wrap.h"
#include "core/geometry/subdivide.h"

// Subdivision rounds off the creases of the face, so its vertices go back onto the implicit surface.
static void finish_face(const lk_cage *cage, const lk_head *head, const lk_job *job) {
#pragma omp parallel for schedule(dynamic, 256) num_threads(lk_job_threads(job))
    for (size_t v = 0; v < cage->vertex_count; v++) {
        lk_vec3 p = cage->positions_mm[v], left = lk_features_gather(lk_left_side(p));
        float on_face = lk_smoothstep(0, 20, p.z) * lk_smoothstep(-100, -85, p.y);
        if (on_face > 0) left = lk_lerp(left, lk_head_settle(head, left), on_face);
        left = lk_features_carve(left);
        cage->positions_mm[v] = (lk_vec3){copysignf(left.x, p.x), left.y, left.z};
    }
}

lk_status lk_bust_shape(lk_cage *out, int subdivisions, const lk_job *job, lk_error *err) {
    *out = (lk_cage){0};
    lk_head head;
    lk_status status;
    LK_TRY(lk_head_fit(&head, err));
    LK_TRY(lk_wrap_head(out, &head, job, err));
    for (int level = 0; level < subdivisions; level++) {
        lk_cage coarse = *out;
        status = lk_cage_subdivide(out, &coarse, err);
        lk_cage_free(&coarse);
        if (status) goto done;
    }
    finish_face(out, &head, job);
done:
    return status;
}

lk_status lk_bust_template(lk_cage *out, const lk_job *job, lk_error *err) {
    return lk_bust_shape(out, 0, job, err);
}
