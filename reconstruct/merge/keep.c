// The samples about each knot vote on it. What nothing else saw then goes the way of its surroundings: an ear
// with the cheek, and a shoulder with the chest.
#include "reconstruct/merge/keep.h"

#include "core/memory.h"

// A patch that differs is the body, or hair that has swung, if it is over this share of the scan.
static const float largest_island = 0.03f;

// Of the samples about a knot, the share that must have been seen for its vote to count, and for it to be
// spared.
static const float least_seen = 0.25f, well_seen = 0.8f;

// Unseen skin is left out if it is this much nearer to what differs than to what agrees. A jaw is worth more
// than a neck, so the border lies nearer the neck, unless the skin is lower than that.
static const float nearer_above = 0.5f, nearer_below = 1.5f;

typedef enum { OPEN, AGREES, DIFFERS, ISLAND, BODY, HEAD } state;

typedef struct {
    state state;
    float seen;
} ballot;

static lk_status vote(ballot *ballots, const lk_bend *bend, const lk_member *member, const float *agreement,
                      const lk_job *job, lk_error *err) {
    lk_spread votes;
    if (lk_spread_create(&votes, member->sample_count, err)) return LK_NO_MEMORY;
    for (int i = 0; i < member->sample_count; i++)
        lk_spread_add(&votes, member->samples[i].position_mm, 1,
                      (lk_spread_value){{agreement[i] > 0, 0, 0}, !isnan(agreement[i])});
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int k = 0; k < bend->count; k++) {
        const lk_spread_value sum =
            lk_spread_at(&votes, bend->knots[k].position_mm, 1.4f * bend->reach_mm, 0);
        const float agreeing = sum.vector.x / lk_max(sum.scalar, FLT_MIN);
        ballots[k] = (ballot){sum.scalar < least_seen ? OPEN
                              : agreeing > 0.5f       ? AGREES
                                                      : DIFFERS,
                              sum.scalar};
    }
    lk_spread_free(&votes);
    return LK_OK;
}

static float apart_mm(const lk_knot *a, const lk_knot *b) {
    return lk_length(lk_sub(a->position_mm, b->position_mm));
}

// Gives the patch of like knots that `first` is in the state `large` or `small`. `queue` has room for every
// knot.
static void mark_patch(ballot *ballots, int *queue, const lk_bend *bend, int first, state large,
                       state small) {
    const state voted = ballots[first].state;
    int count = 1;
    queue[0] = first, ballots[first].state = small;
    for (int next = 0; next < count; next++)
        for (int k = 0; k < bend->count; k++)
            if (ballots[k].state == voted &&
                apart_mm(&bend->knots[k], &bend->knots[queue[next]]) < bend->reach_mm)
                ballots[k].state = small, queue[count++] = k;
    for (int i = 0; (float)count > largest_island * (float)bend->count && i < count; i++)
        ballots[queue[i]].state = large;
}

static const lk_knot *nearest_in(state wanted, const ballot *ballots, const lk_bend *bend,
                                 const lk_knot *knot) {
    const lk_knot *best = NULL;
    float least_mm = INFINITY;
    for (int k = 0; k < bend->count; k++)
        if (ballots[k].state == wanted && apart_mm(&bend->knots[k], knot) < least_mm)
            best = &bend->knots[k], least_mm = apart_mm(best, knot);
    return best;
}

// An island stays out only where the others have all of it, as they have an eye that looked elsewhere.
// Otherwise it would leave a hole, most often in an ear, which a front take measures badly.
static float decide(const ballot *ballots, const lk_bend *bend, int k) {
    const ballot *own = &ballots[k];
    if (own->state == HEAD || own->state == BODY) return own->state == HEAD ? 1 : 0;
    if (own->state == ISLAND && own->seen > well_seen) return 0;
    const lk_knot *knot = &bend->knots[k], *body = nearest_in(BODY, ballots, bend, knot),
                  *head = nearest_in(HEAD, ballots, bend, knot);
    if (!body || !head) return !body || own->seen > least_seen ? 1 : 0;
    const float above_mm =
        lk_pose_direction(&bend->placed_from_own, lk_sub(knot->position_mm, body->position_mm)).y;
    const float limit =
        lk_mix(nearer_below, nearer_above, lk_smoothstep(-bend->reach_mm, bend->reach_mm, above_mm));
    return lk_smoothstep(0.85f, 1.15f, apart_mm(body, knot) / (limit * apart_mm(head, knot) + FLT_MIN));
}

lk_status lk_choose_kept(lk_bend *bend, const lk_member *member, const float *agreement, const lk_job *job,
                         lk_error *err) {
    ballot *ballots = NULL;
    int *queue = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(ballots, bend->count + 1, err));
    LK_TRY(LK_ALLOCATE(queue, bend->count + 1, err));
    LK_TRY(vote(ballots, bend, member, agreement, job, err));
    for (int k = 0; k < bend->count; k++)
        if (ballots[k].state == DIFFERS) mark_patch(ballots, queue, bend, k, BODY, ISLAND);
    for (int k = 0; k < bend->count; k++) // two shoulders agree by chance where they cross
        if (ballots[k].state == AGREES) mark_patch(ballots, queue, bend, k, HEAD, OPEN);
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int k = 0; k < bend->count; k++) bend->knots[k].kept = decide(ballots, bend, k);
    lk_bend_update(bend);
done:
    free(ballots);
    free(queue);
    return status;
}
