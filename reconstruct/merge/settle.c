// Iterated closest points, each drawn to a plane, with partners found by projection into the placed sheets.
#include "reconstruct/merge/settle.h"

#include "core/image/statistics.h"
#include "core/memory.h"
#include "core/solve/symmetric.h"

enum { STEPS_PER_REACH = 5, FINE_STEPS = 4 };

// In spacings of the samples: the gaps that each stage of the rough fit heeds.
static const float rough_reaches[] = {4, 2, 1, 0.5f}, rough_share = 0.12f;

// Tukey's weight ends at this many medians of the residuals.
static const float medians_heeded = 6;

// The normal equations of a small turn about `centre_mm`, and a move.
typedef struct {
    lk_vec3 centre_mm;
    double matrix[6][6], right[6];
} equations;

static float tukey(float residual, float reach) {
    return fabsf(residual) < reach ? lk_square(1 - lk_square(residual / reach)) : 0;
}

// The point should move by `wanted_mm` along `direction`.
static void add_wish(equations *e, lk_vec3 point_mm, lk_vec3 direction, float wanted_mm, float weight) {
    if (!(weight > 0)) return;
    const lk_vec3 lever = lk_cross(lk_sub(point_mm, e->centre_mm), direction);
    const double row[6] = {lever.x, lever.y, lever.z, direction.x, direction.y, direction.z};
    for (int i = 0; i < 6; i++) {
        e->right[i] += weight * row[i] * wanted_mm;
        for (int j = 0; j < 6; j++) e->matrix[i][j] += weight * row[i] * row[j];
    }
}

static equations begin(const lk_pose *pose, const lk_member *member) {
    return (equations){.centre_mm =
                           lk_pose_point(pose, member->samples[member->sample_count / 2].position_mm)};
}

static void take_step(lk_pose *pose, equations *e) {
    for (int i = 0; i < 6; i++) e->matrix[i][i] *= 1 + 1e-5; // a ball or a cylinder leaves some motions free
    if (!lk_symmetric_solve(e->right, e->matrix[0], 6)) return;
    lk_pose step = lk_pose_from_turn(e->right);
    const double centre_mm[3] = {e->centre_mm.x, e->centre_mm.y, e->centre_mm.z};
    double turned_mm[3];
    lk_pose_rotate(turned_mm, &step, centre_mm);
    for (int i = 0; i < 3; i++) step.translation_mm[i] = centre_mm[i] - turned_mm[i] + e->right[3 + i];
    *pose = lk_pose_compose(step, *pose);
}

typedef struct {
    lk_vec3 point_mm, normal;
    float gap_mm, weight; // NaN and 0 where nothing is met
} contact;

static contact touch(const lk_sample *sample, const lk_pose *pose, const lk_placed *placed, float reach_mm) {
    const lk_vec3 point_mm = lk_pose_point(pose, sample->position_mm),
                  normal = lk_pose_direction(pose, sample->normal);
    const lk_meeting_place met = lk_placed_meet(placed, point_mm, reach_mm);
    const float gap_mm = lk_meeting_gap_mm(&met, point_mm, normal);
    return (contact){point_mm, normal, gap_mm, isnan(gap_mm) ? 0 : sample->facing * met.facing};
}

float lk_settle_roughly(lk_pose *placed_from_own, const lk_member *member, const lk_placed *placed) {
    const int stages = sizeof rough_reaches / sizeof *rough_reaches;
    float lying = 0, tried = 0;
    for (int step = 0; step < stages * STEPS_PER_REACH; step++) {
        const int stage = step / STEPS_PER_REACH;
        const float reach_mm = rough_reaches[stage] * member->spacing_mm;
        equations e = begin(placed_from_own, member);
        lying = 0, tried = FLT_MIN;
        for (const lk_sample *s = member->samples; s < member->samples + member->sample_count; s++) {
            if (s->rank > rough_share) continue;
            const contact c = touch(s, placed_from_own, placed, reach_mm);
            add_wish(&e, c.point_mm, c.normal, c.gap_mm, c.weight * tukey(c.gap_mm, reach_mm));
            lying += tukey(c.gap_mm, 0.5f * reach_mm), tried++;
        }
        take_step(placed_from_own, &e);
    }
    return lying / tried;
}

// `sizes` has room for a value a sample.
static void add_contacts(equations *e, float *sizes, const lk_pose *pose, const lk_member *member,
                         const lk_placed *placed) {
    const float reach_mm = 0.5f * member->spacing_mm;
    int count = 0;
    for (int i = 0; i < member->sample_count; i += 4) {
        const contact c = touch(&member->samples[i], pose, placed, reach_mm);
        if (c.weight > 0) sizes[count++] = fabsf(c.gap_mm);
    }
    const float usual_mm = lk_max(lk_select(sizes, count, 0.5f), 0.02f * member->cell_mm);
    for (int i = 0; i < member->sample_count; i++) {
        const contact c = touch(&member->samples[i], pose, placed, reach_mm);
        add_wish(e, c.point_mm, c.normal, c.gap_mm,
                 lk_square(c.weight / usual_mm) * tukey(c.gap_mm, medians_heeded * usual_mm));
    }
}

static lk_vec3 slide_of(const lk_texture_match *match, const lk_pose *pose) {
    const lk_vec3 apart = lk_sub(match->placed_mm, lk_pose_point(pose, match->own_mm)),
                  normal = lk_pose_direction(pose, match->normal);
    return lk_add_scaled(apart, normal, -lk_dot(apart, normal));
}

static void add_matches(equations *e, float *sizes, const lk_pose *pose, const lk_texture_match *matches,
                        int count, float cell_mm) {
    for (int i = 0; i < count; i++) sizes[i] = lk_length(slide_of(&matches[i], pose));
    const float usual_mm = lk_max(lk_select(sizes, count, 0.5f), 0.02f * cell_mm);
    for (const lk_texture_match *m = matches; m < matches + count; m++) {
        const lk_vec3 slide_mm = slide_of(m, pose);
        // Neighbouring samples err alike, where patches do not.
        const float weight =
            4 * m->weight * tukey(lk_length(slide_mm), medians_heeded * usual_mm) / lk_square(usual_mm);
        lk_vec3 axes[2];
        lk_tangents(&axes[0], &axes[1], lk_pose_direction(pose, m->normal));
        for (int k = 0; k < 2; k++)
            add_wish(e, lk_pose_point(pose, m->own_mm), axes[k], lk_dot(slide_mm, axes[k]), weight);
    }
}

lk_status lk_settle_finely(lk_pose *placed_from_own, const lk_member *member, const lk_placed *placed,
                           const lk_texture_match *matches, int match_count, lk_error *err) {
    float *sizes;
    if (LK_ALLOCATE(sizes, member->sample_count + match_count, err)) return LK_NO_MEMORY;
    for (int step = 0; step < FINE_STEPS; step++) {
        equations e = begin(placed_from_own, member);
        add_contacts(&e, sizes, placed_from_own, member, placed);
        add_matches(&e, sizes, placed_from_own, matches, match_count, member->cell_mm);
        take_step(placed_from_own, &e);
    }
    free(sizes);
    return LK_OK;
}
