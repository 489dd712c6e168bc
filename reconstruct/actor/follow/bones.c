#include "reconstruct/actor/follow/bones.h"

#include "core/image/statistics.h"
#include "core/memory.h"

enum { MOST_POINTS = 3000, GUESSES = 200, ROUNDS = 12 };

static float distance_mm(lk_vec3 a, lk_vec3 b) { return lk_length(lk_sub(a, b)); }

// How likely the skin is to lie still on the skull. Brows, lids and cheeks may, but are outvoted.
static float steadiness(const lk_template *head, lk_vec3 p) {
    const lk_vec3 root = lk_mark_mm(head, LK_MARK_NOSE_BRIDGE);
    const float bridge = lk_smoothstep(16, 8, distance_mm(p, lk_mark_mm(head, LK_MARK_NOSE_BRIDGE + 1)));
    const float above_nose = lk_smoothstep(-5, 15, p.y - lk_mark_mm(head, LK_MARK_NOSE_BASE).y);
    const float temples = lk_smoothstep(30, 55, root.z - p.z), crown = lk_smoothstep(55, 85, p.y - root.y);
    return 0.1f * lk_head_share(head, p) + above_nose * (0.15f + lk_max(temples, crown)) + 4 * bridge;
}

typedef struct {
    size_t count;
    lk_vec3 rest_mm[MOST_POINTS], moved_mm[MOST_POINTS];
    float weights[MOST_POINTS], misses_mm[MOST_POINTS];
} sample;

// Draws matches in proportion to their weight, so that all of those drawn count alike.
static void draw(sample *out, const lk_matches *matches, const lk_template *head) {
    double total = 0;
    for (int pass = 0; pass < 2; pass++) {
        double sum = 0;
        for (size_t i = 0; i < matches->sites->count; i++) {
            const lk_skin_site *site = &matches->sites->sites[i];
            sum += site->area_mm2 * lk_skin_match_trust(&matches->found[i]) *
                   steadiness(head, site->frame.centre_mm);
            while (pass && out->count < MOST_POINTS &&
                   ((double)out->count + 0.5) * total < sum * MOST_POINTS) {
                out->rest_mm[out->count] = site->frame.centre_mm;
                out->moved_mm[out->count++] = matches->found[i].frame.centre_mm;
            }
        }
        total = sum;
    }
}

// Tukey's weights, which end at `reach_mm`. Gives their sum.
static float weigh(sample *s, const lk_pose *pose, float reach_mm) {
    float total = 0;
    for (size_t i = 0; i < s->count; i++) {
        s->misses_mm[i] = distance_mm(lk_pose_point(pose, s->moved_mm[i]), s->rest_mm[i]);
        total += s->weights[i] = lk_square(lk_max(1 - lk_square(s->misses_mm[i] / reach_mm), 0));
    }
    return total;
}

static lk_pose best_of_triples(sample *s, float reach_mm) {
    lk_pose best = lk_pose_fit(NULL, s->rest_mm, s->moved_mm, NULL, s->count);
    float most = weigh(s, &best, reach_mm);
    uint32_t state = 1;
    for (int guess = 0; guess < GUESSES; guess++) {
        lk_vec3 rest_mm[3], moved_mm[3];
        for (int k = 0; k < 3; k++) {
            const size_t i = ((state = state * 1664525 + 1013904223) >> 8) % s->count;
            rest_mm[k] = s->rest_mm[i], moved_mm[k] = s->moved_mm[i];
        }
        const lk_pose pose = lk_pose_fit(NULL, rest_mm, moved_mm, NULL, 3);
        const float votes = weigh(s, &pose, reach_mm);
        if (votes > most) most = votes, best = pose;
    }
    return best;
}

lk_status lk_skull_motion(lk_pose *neutral_from_scan, const lk_matches *matches, const lk_template *head,
                          lk_error *err) {
    sample *s;
    const lk_status status = LK_ALLOCATE(s, 1, err);
    if (status) return status;
    draw(s, matches, head);
    float reach_mm = 1.5f * matches->sites->step_mm;
    lk_pose pose = s->count ? best_of_triples(s, reach_mm) : lk_pose_identity;
    // The reach closes in on the scatter of the stillest fifth, or opens if no skin is quite still.
    for (int round = 0; round < ROUNDS && weigh(s, &pose, reach_mm) > 3; round++) {
        pose = lk_pose_fit(NULL, s->rest_mm, s->moved_mm, s->weights, s->count);
        reach_mm = lk_max(3 * lk_select(s->misses_mm, (int)s->count, 0.2f), 0.02f);
    }
    *neutral_from_scan = pose;
    free(s);
    return LK_OK;
}

lk_pose lk_jaw_motion(const lk_template *head, const lk_vec3 *moved_mm) {
    lk_vec3 chin = {0}, shift = {0};
    for (int i = LK_MARK_CHIN - 1; i <= LK_MARK_CHIN + 1; i++) {
        chin = lk_add_scaled(chin, lk_mark_mm(head, i), 1.0f / 3);
        shift = lk_add_scaled(shift, lk_sub(moved_mm[head->landmarks[i]], lk_mark_mm(head, i)), 1.0f / 3);
    }
    // The teeth meet in the neutral, and the lips alone drag the chin's skin by a millimetre or two.
    shift.y = lk_min(shift.y, 0);
    shift = lk_scale(shift, lk_smoothstep(1.5f, 5, lk_length(shift)));
    // It turns about the joints before the ears, and slides by what is left.
    const lk_vec3 pivot =
        lk_lerp(lk_mark_mm(head, LK_MARK_RIGHT_TEMPLE), lk_mark_mm(head, LK_MARK_LEFT_TEMPLE), 0.5f);
    const lk_vec3 arm = lk_sub(chin, pivot), to = lk_add(arm, shift);
    const float pitch_rad = atan2f(arm.y, arm.z) - atan2f(to.y, to.z);
    const float yaw_rad = atan2f(to.x, arm.z) - atan2f(arm.x, arm.z);
    lk_pose pose = lk_pose_from_turn((double[]){lk_max(pitch_rad, 0), yaw_rad, 0});
    const lk_vec3 slide = lk_sub(lk_add(chin, shift), lk_pose_point(&pose, chin));
    pose.translation_mm[0] = slide.x, pose.translation_mm[1] = slide.y, pose.translation_mm[2] = slide.z;
    return pose;
}

float lk_cranium_share(const lk_template *head, lk_vec3 point_mm) {
    const lk_vec3 p = lk_sub(point_mm, lk_lerp(lk_mark_mm(head, LK_MARK_RIGHT_TEMPLE),
                                               lk_mark_mm(head, LK_MARK_LEFT_TEMPLE), 0.5f));
    return lk_smoothstep(-45, -75, p.z) * lk_smoothstep(-70, -40, p.y);
}

float lk_head_share(const lk_template *head, lk_vec3 point_mm) {
    // The neck's rings are higher at the back.
    const lk_vec3 from_chin = lk_sub(point_mm, lk_mark_mm(head, LK_MARK_CHIN));
    return lk_smoothstep(115, 65, -from_chin.y - 0.35f * from_chin.z);
}
