#include "reconstruct/merge/bend.h"

#include "core/image/filter.h"
#include "core/memory.h"

// Knots are then three samples apart, and each reaches a little past its neighbours.
static const float knot_share = 1.0f / 9, reach_spacings = 5.5f;

lk_status lk_bend_create(lk_bend *out, const lk_member *member, lk_pose placed_from_own, lk_error *err) {
    *out = (lk_bend){placed_from_own, .reach_mm = reach_spacings * member->spacing_mm};
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->knots, member->sample_count, err));
    for (const lk_sample *s = member->samples; s < member->samples + member->sample_count; s++)
        if (s->rank < knot_share) out->knots[out->count++] = (lk_knot){s->position_mm, .kept = 1};
    LK_TRY(lk_spread_create(&out->spread, out->count, err));
    lk_bend_update(out);
done:
    return status;
}

void lk_bend_free(lk_bend *bend) {
    free(bend->knots);
    lk_spread_free(&bend->spread);
    *bend = (lk_bend){0};
}

void lk_bend_update(lk_bend *bend) {
    bend->spread.count = 0;
    for (const lk_knot *knot = bend->knots; knot < bend->knots + bend->count; knot++)
        lk_spread_add(&bend->spread, knot->position_mm, 1, (lk_spread_value){knot->bend_mm, knot->kept});
}

lk_spread_value lk_bend_at(const lk_bend *bend, lk_vec3 own_mm) {
    return lk_spread_at(&bend->spread, own_mm, bend->reach_mm, 0);
}

lk_status lk_bend_outline(lk_outline *outline, const lk_camera *camera, const lk_bend *bend,
                          const lk_job *job, lk_error *err) {
    const lk_camera coarse = lk_camera_binned(camera, outline->bin);
    const lk_lens lens = lk_camera_lens(&coarse);
    const lk_image *fate = &outline->fate;
    lk_image known = {0};
    lk_status status;
    lk_image_free(&outline->fate);
    LK_TRY(lk_image_create(&outline->fate, coarse.width, coarse.height, LK_FATE_CHANNELS, err));
    LK_TRY(lk_image_create(&known, coarse.width, coarse.height, 1, err));
#pragma omp parallel for schedule(dynamic, 4) num_threads(lk_job_threads(job))
    for (int y = 0; y < coarse.height; y++)
        for (int x = 0; x < coarse.width; x++) {
            const size_t i = lk_image_index(fate, x, y);
            const float depth_mm = outline->depth_mm.pixels[i];
            if (depth_mm == 0) continue;
            const lk_spread_value value =
                lk_bend_at(bend, lk_lens_point(&lens, (float)x, (float)y, depth_mm));
            lk_image_set3(fate, i, value.vector);
            lk_image_plane(fate, LK_FATE_KEPT)[i] = value.scalar,
                                 lk_image_plane(fate, LK_FATE_DEPTH_MM)[i] = depth_mm;
            known.pixels[i] = 1;
        }
    LK_TRY(lk_image_fill(fate, &known, job, err));
done:
    lk_image_free(&known);
    return status;
}
