#include "reconstruct/merge/align.h"

#include "core/vision/patches.h"

enum { MOST_BENDING_ROUNDS = 6 };

// In cells: a bend below the first is the scans' own noise, and one above the second is wholly real.
static const float noise_cells = 0.2f, real_cells = 0.45f;

// The skin is taken to have stopped moving once no more than this share of the knots do.
static const float restless_share = 0.01f;

static const float gap_share = 0.4f; // of the samples

// What each match lacks along the skin, in the scan's own frame.
static void list_slides(lk_spread *slides, const lk_alignment *a) {
    const lk_pose own_from_placed = lk_pose_inverse(a->bend.placed_from_own);
    for (const lk_texture_match *m = a->comparison.matches;
         m < a->comparison.matches + a->comparison.match_count; m++) {
        const lk_vec3 apart = lk_sub(lk_pose_point(&own_from_placed, m->placed_mm),
                                     lk_add(m->own_mm, lk_bend_at(&a->bend, m->own_mm).vector));
        lk_spread_add(slides, m->own_mm, m->weight,
                      (lk_spread_value){lk_add_scaled(apart, m->normal, -lk_dot(apart, m->normal)), 0});
    }
}

// What samples lack across it.
static void list_gaps(lk_spread *gaps, const lk_bend *bend, const lk_member *member,
                      const lk_placed *placed) {
    for (const lk_sample *s = member->samples; s < member->samples + member->sample_count; s++) {
        if (s->rank > gap_share) continue;
        const lk_vec3 point_mm = lk_pose_point(
            &bend->placed_from_own, lk_add(s->position_mm, lk_bend_at(bend, s->position_mm).vector));
        const lk_meeting_place met = lk_placed_meet(placed, point_mm, member->spacing_mm);
        const float gap_mm =
            lk_meeting_gap_mm(&met, point_mm, lk_pose_direction(&bend->placed_from_own, s->normal));
        if (isnan(gap_mm)) continue;
        const float weight =
            lk_square(s->facing * met.facing) / (1 + lk_square(gap_mm / (0.25f * member->spacing_mm)));
        lk_spread_add(gaps, s->position_mm, weight, (lk_spread_value){lk_scale(s->normal, gap_mm), 0});
    }
}

// Adds what is still lacking, smoothed, to the bend. Where nothing is known it fades away. `restless` is
// whether that came to more than noise.
static lk_status bend_further(bool *restless, lk_alignment *a, const lk_member *member,
                              const lk_placed *placed, const lk_job *job, lk_error *err) {
    const float gap_reach_mm = 10 * member->spacing_mm,
                slide_reach_mm = lk_max(2.5f * LK_PATCH_PX * member->cell_mm, gap_reach_mm);
    lk_spread slides = {0}, gaps = {0};
    int moved = 0;
    lk_status status;
    LK_TRY(lk_spread_create(&slides, a->comparison.match_count, err));
    LK_TRY(lk_spread_create(&gaps, member->sample_count, err));
    list_slides(&slides, a);
    list_gaps(&gaps, &a->bend, member, placed);
#pragma omp parallel for reduction(+ : moved) num_threads(lk_job_threads(job))
    for (int k = 0; k < a->bend.count; k++) {
        lk_knot *knot = &a->bend.knots[k];
        const lk_vec3 step_mm = lk_add(lk_spread_at(&slides, knot->position_mm, slide_reach_mm, 0.15f).vector,
                                       lk_spread_at(&gaps, knot->position_mm, gap_reach_mm, 0.5f).vector);
        knot->bend_mm = lk_add(knot->bend_mm, step_mm);
        moved += lk_length(step_mm) > noise_cells * member->cell_mm;
    }
    lk_bend_update(&a->bend);
    *restless = (float)moved > restless_share * (float)a->bend.count;
done:
    lk_spread_free(&slides);
    lk_spread_free(&gaps);
    return status;
}

// A scan that need not be bent is spared resampling, and the other scans' noise. Gives whether any bend is
// left.
static bool drop_noise(lk_bend *bend, float cell_mm) {
    float energy = 0;
    for (lk_knot *knot = bend->knots; knot < bend->knots + bend->count; knot++) {
        const float share = lk_smoothstep(noise_cells, real_cells, lk_length(knot->bend_mm) / cell_mm);
        knot->bend_mm = lk_scale(knot->bend_mm, share);
        energy += lk_square(lk_length(knot->bend_mm) / cell_mm);
    }
    const bool bent = energy > 0.02f * (float)bend->count; // as if a fiftieth of it were a cell out
    for (int k = 0; !bent && k < bend->count; k++) bend->knots[k].bend_mm = (lk_vec3){0};
    lk_bend_update(bend);
    return bent;
}

lk_status lk_align(lk_alignment *out, lk_member *member, const lk_placed *placed, lk_pose rough,
                   const lk_job *job, lk_error *err) {
    *out = (lk_alignment){0};
    lk_pose *pose = &out->bend.placed_from_own;
    lk_status status;
    LK_TRY(lk_bend_create(&out->bend, member, rough, err));
    LK_TRY(lk_settle_finely(pose, member, placed, NULL, 0, err));
    for (int round = 0; round < 2; round++) {
        LK_TRY(lk_compare_textures(&out->comparison, member, &out->bend, placed, round == 0, job, err));
        LK_TRY(lk_settle_finely(pose, member, placed, out->comparison.matches, out->comparison.match_count,
                                err));
    }
    for (int round = 0; round < MOST_BENDING_ROUNDS; round++) {
        bool restless;
        LK_TRY(bend_further(&restless, out, member, placed, job, err));
        if (!restless) break;
        LK_TRY(lk_compare_textures(&out->comparison, member, &out->bend, placed, false, job, err));
    }
    member->bent = drop_noise(&out->bend, member->cell_mm);
done:
    return status;
}

void lk_alignment_free(lk_alignment *alignment) {
    lk_bend_free(&alignment->bend);
    lk_comparison_free(&alignment->comparison);
}
