#include "reconstruct/actor/follow/matches.h"

#include "core/memory.h"

#include <string.h>

enum { MOST_TRIES = 3, MOST_SEEDS = 400, LEAST_ISLAND = 8 };

// Correlations: of a match, of one that needs no second look, and of a coarse one worth refining.
static const float least_score = 0.45f, sure_score = 0.6f, least_coarse_score = 0.4f;

// Chance matches can bear each other out over a few decals' areas, given in steps squared, but no more.
static const float least_island_area = 4 * LK_DECAL_AREA;

struct lk_matches_work {
    uint32_t *wave, *next, *marks, mark; // sites just found, and those to try
    uint8_t *tries;
    lk_skin_match *results;
};

lk_status lk_matches_create(lk_matches *out, const lk_skin_sites *sites, const lk_skin_sight *sight,
                            lk_error *err) {
    lk_status status;
    *out = (lk_matches){.sites = sites, .sight = sight};
    LK_TRY(LK_ALLOCATE(out->found, sites->count, err));
    LK_TRY(LK_ALLOCATE(out->ignored, sites->count, err));
    LK_TRY(LK_ALLOCATE(out->doubted, sites->count, err));
    LK_TRY(LK_ALLOCATE(out->work, 1, err));
    LK_TRY(LK_ALLOCATE(out->work->wave, sites->count, err));
    LK_TRY(LK_ALLOCATE(out->work->next, sites->count, err));
    LK_TRY(LK_ALLOCATE(out->work->marks, sites->count, err));
    LK_TRY(LK_ALLOCATE(out->work->tries, sites->count, err));
    LK_TRY(LK_ALLOCATE(out->work->results, sites->count, err));
done:
    return status;
}

void lk_matches_free(lk_matches *matches) {
    struct lk_matches_work *work = matches->work;
    if (work) free(work->wave), free(work->next), free(work->marks), free(work->tries), free(work->results);
    free(work), free(matches->found), free(matches->ignored), free(matches->doubted);
    *matches = (lk_matches){0};
}

float lk_skin_match_trust(const lk_skin_match *match) {
    const float clear = lk_smoothstep(0.3f, 0.8f, match->clarity);
    return match->score > 0 ? lk_mix(0.01f, 1, clear * lk_smoothstep(least_score, 0.8f, match->score)) : 0;
}

// Skin neither triples in length nor shrinks to a third, at least where it can be recognised.
static bool is_plausible(const lk_skin_frame *frame) {
    const float mean = (lk_dot(frame->u, frame->u) + lk_dot(frame->v, frame->v)) / 2;
    const float area = lk_length(lk_cross(frame->u, frame->v));
    const float spread = sqrtf(lk_max(mean * mean - area * area, 0));
    return mean + spread < 9 && mean - spread > 1.0f / 9;
}

// `reach` is in steps of the level.
static lk_skin_match look(const lk_skin_site *site, const lk_skin_sight *sight, const lk_skin_view *view,
                          const lk_skin_frame *guess, lk_skin_level level, int reach) {
    const lk_decal *decal = &site->decals[level];
    lk_decal_warp warp = lk_skin_sight_warp(sight, view, guess, level);
    if (reach && lk_decal_search(&warp, decal, &view->textures[level], reach) < 0.2f)
        return (lk_skin_match){0};
    lk_skin_match match = {*guess, lk_decal_align(&warp, decal, &view->textures[level]), 0};
    if (match.score < (level == LK_SIGHT_FINE ? least_score : least_coarse_score) ||
        !lk_skin_sight_lift(&match.frame, sight, view, &warp, decal, level) || !is_plausible(&match.frame) ||
        lk_dot(lk_skin_normal(&match.frame), lk_skin_normal(guess)) < 0.5f)
        return (lk_skin_match){0};
    match.clarity = lk_min(site->clarity, lk_skin_clarity(&match.frame, view));
    return match;
}

static lk_skin_match better(lk_skin_match first, lk_skin_match second) {
    return second.score > first.score + (first.score > 0 ? 0.05f : 0) ? second : first;
}

static lk_skin_match look_coarsely(const lk_skin_site *site, const lk_skin_sight *sight,
                                   const lk_skin_view *view, const lk_skin_frame *guess, int reach) {
    const lk_skin_match rough = look(site, sight, view, guess, LK_SIGHT_COARSE, reach);
    return rough.score > 0 ? look(site, sight, view, &rough.frame, LK_SIGHT_FINE, 2) : rough;
}

lk_skin_match lk_skin_match_near(const lk_skin_site *site, const lk_skin_sight *sight,
                                 const lk_skin_frame *guess) {
    const lk_skin_view *view = lk_skin_sight_best(sight, guess, 3);
    if (!view) return (lk_skin_match){0};
    lk_skin_match match = look(site, sight, view, guess, LK_SIGHT_FINE, 0);
    if (match.score < sure_score) match = better(match, look(site, sight, view, guess, LK_SIGHT_FINE, 3));
    if (match.score == 0 && site->vertices[0] == site->vertices[1])
        match = look_coarsely(site, sight, view, guess, 4);
    return match;
}

// What the neighbours that have been found make of a site: the best of them, and those that agree with it.
static lk_skin_frame guess_from_neighbours(const lk_matches *m, uint32_t index) {
    const lk_links *links = &m->sites->links;
    const lk_skin_site *sites = m->sites->sites;
    const lk_skin_frame *own = &sites[index].frame;
    uint32_t best = links->neighbours[links->starts[index]];
    for (uint32_t at = links->starts[index]; at < links->starts[index + 1]; at++)
        if (m->found[links->neighbours[at]].score > m->found[best].score) best = links->neighbours[at];
    const lk_vec3 likeliest = lk_skin_site_carry(&sites[best], &m->found[best].frame, own->centre_mm);
    const lk_vec3 points[3] = {own->centre_mm, lk_add(own->centre_mm, own->u),
                               lk_add(own->centre_mm, own->v)};
    lk_vec3 sums[3] = {{0}};
    float total = 0;
    for (uint32_t at = links->starts[index]; at < links->starts[index + 1]; at++) {
        const lk_skin_site *other = &sites[links->neighbours[at]];
        const lk_skin_match *match = &m->found[links->neighbours[at]];
        if (match->score == 0 ||
            lk_length(lk_sub(lk_skin_site_carry(other, &match->frame, own->centre_mm), likeliest)) > 1)
            continue;
        const float weight =
            lk_skin_match_trust(match) / (0.5f + lk_length(lk_sub(other->frame.centre_mm, own->centre_mm)));
        for (int k = 0; k < 3; k++)
            sums[k] = lk_add_scaled(sums[k], lk_skin_site_carry(other, &match->frame, points[k]), weight);
        total += weight;
    }
    return (lk_skin_frame){lk_scale(sums[0], 1 / total), lk_scale(lk_sub(sums[1], sums[0]), 1 / total),
                           lk_scale(lk_sub(sums[2], sums[0]), 1 / total)};
}

// Tries the `count` sites in `next` at once, so that their order does not matter, and makes a wave of those
// found. NULL `guesses` come from their neighbours.
static size_t try_all(lk_matches *m, size_t count, const lk_skin_frame *guesses, const lk_job *job) {
    struct lk_matches_work *work = m->work;
#pragma omp parallel for schedule(dynamic, 8) num_threads(lk_job_threads(job)) if (count > 32)
    for (size_t i = 0; i < count; i++) {
        const uint32_t index = work->next[i];
        const lk_skin_frame guess = guesses ? guesses[index] : guess_from_neighbours(m, index);
        work->results[i] = lk_skin_match_near(&m->sites->sites[index], m->sight, &guess);
        if (m->doubted[index]) work->results[i].clarity = 0;
    }
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (work->results[i].score > (m->doubted[work->next[i]] ? LK_MATCH_BEYOND_DOUBT : 0))
            m->found[work->wave[found++] = work->next[i]] = work->results[i];
    return found;
}

// Spreads from the `count` sites of the wave until nothing more is found. Gives how many were, with those.
static size_t spread(lk_matches *m, size_t count, const lk_job *job) {
    struct lk_matches_work *work = m->work;
    const lk_links *links = &m->sites->links;
    size_t total = 0;
    while (count) {
        size_t next = 0;
        total += count, work->mark++;
        for (size_t i = 0; i < count; i++)
            for (uint32_t at = links->starts[work->wave[i]]; at < links->starts[work->wave[i] + 1]; at++) {
                const uint32_t other = links->neighbours[at];
                if (m->found[other].score > 0 || m->ignored[other] || work->marks[other] == work->mark ||
                    work->tries[other] >= MOST_TRIES)
                    continue;
                work->marks[other] = work->mark, work->tries[other]++, work->next[next++] = other;
            }
        count = try_all(m, next, NULL, job);
    }
    return total;
}

// Each predicts the other, and the mean of the two is right to the second order.
static bool agree(const lk_matches *m, uint32_t a, uint32_t b) {
    const lk_skin_site *sites = m->sites->sites;
    const lk_skin_frame *first = &m->found[a].frame, *second = &m->found[b].frame;
    const lk_vec3 onward =
        lk_sub(lk_skin_site_carry(&sites[a], first, sites[b].frame.centre_mm), second->centre_mm);
    const lk_vec3 back =
        lk_sub(lk_skin_site_carry(&sites[b], second, sites[a].frame.centre_mm), first->centre_mm);
    const float apart_mm = lk_length(lk_sub(sites[a].frame.centre_mm, sites[b].frame.centre_mm));
    return lk_length(lk_sub(onward, back)) / 2 < 0.8f * m->sites->step_mm + 0.15f * apart_mm;
}

// Drops the island of agreeing matches round `first` if it is small, and otherwise marks it. Gives how many
// it dropped.
static size_t drop_if_small(lk_matches *m, uint32_t first) {
    struct lk_matches_work *work = m->work;
    const lk_links *links = &m->sites->links;
    size_t count = 0;
    float area_mm2 = 0;
    work->marks[work->next[count++] = first] = work->mark;
    for (size_t i = 0; i < count; i++) {
        const uint32_t index = work->next[i];
        area_mm2 += m->sites->sites[index].area_mm2;
        for (uint32_t at = links->starts[index]; at < links->starts[index + 1]; at++) {
            const uint32_t other = links->neighbours[at];
            if (m->found[other].score > 0 && work->marks[other] != work->mark && agree(m, index, other))
                work->marks[work->next[count++] = other] = work->mark;
        }
    }
    if (count >= LEAST_ISLAND && area_mm2 >= least_island_area * lk_square(m->sites->step_mm)) return 0;
    for (size_t i = 0; i < count; i++) m->found[work->next[i]].score = 0;
    return count;
}

static size_t drop_islands(lk_matches *m) {
    size_t dropped = 0;
    m->work->mark++;
    for (uint32_t i = 0; i < m->sites->count; i++)
        if (m->found[i].score > 0 && m->work->marks[i] != m->work->mark) dropped += drop_if_small(m, i);
    return dropped;
}

void lk_matches_doubt(const lk_matches *matches, size_t site) {
    matches->doubted[site] = true, matches->found[site].clarity = 0;
    if (matches->found[site].score <= LK_MATCH_BEYOND_DOUBT) matches->found[site].score = 0;
}

void lk_matches_prune(lk_matches *matches) {
    const lk_links *links = &matches->sites->links;
    for (int round = 0; round < 3; round++) {
        size_t count = 0;
        for (uint32_t i = 0; i < matches->sites->count; i++) {
            if (matches->found[i].score == 0) continue;
            int ayes = 0;
            float balance = 0;
            for (uint32_t at = links->starts[i]; at < links->starts[i + 1]; at++) {
                const lk_skin_match *other = &matches->found[links->neighbours[at]];
                const bool aye = other->score > 0 && agree(matches, i, links->neighbours[at]);
                ayes += aye, balance += (aye ? 1.0f : -1.0f) * lk_skin_match_trust(other);
            }
            if (ayes < 2 || balance < 0) matches->work->next[count++] = i;
        }
        while (count) matches->found[matches->work->next[--count]].score = 0;
    }
    drop_islands(matches);
}

size_t lk_matches_seed(lk_matches *matches, const lk_skin_frame *guesses, float reach_mm, float spacing_mm,
                       int most, const lk_job *job) {
    const lk_skin_sites *sites = matches->sites;
    const int reach = (int)(reach_mm / (sites->step_mm * (float)lk_skin_sight_bins[LK_SIGHT_COARSE]));
    lk_vec3 tried_mm[MOST_SEEDS];
    int tried = 0;
    size_t total = 0;
    for (size_t turn = 0; turn < sites->count && tried < lk_min_int(most, MOST_SEEDS); turn++) {
        const uint32_t index = (uint32_t)(turn * 2654435761U % sites->count); // a prime, which scatters them
        const lk_skin_site *site = &sites->sites[index];
        bool wanted = matches->found[index].score == 0 && !matches->ignored[index];
        for (int k = 0; wanted && k < tried; k++)
            wanted = lk_length(lk_sub(tried_mm[k], site->frame.centre_mm)) > spacing_mm;
        const lk_skin_view *view =
            wanted ? lk_skin_sight_best(matches->sight, &guesses[index], INFINITY) : NULL;
        if (!view || lk_dot(view->lens.forward, lk_skin_normal(&guesses[index])) > -0.6f) continue;
        tried_mm[tried++] = site->frame.centre_mm;
        const lk_skin_match match = look_coarsely(site, matches->sight, view, &guesses[index], reach);
        if (match.score == 0) continue;
        memset(matches->work->tries, 0, sites->count);
        matches->found[matches->work->wave[0] = index] = match;
        const size_t added = spread(matches, 1, job), dropped = drop_islands(matches);
        total += added > dropped ? added - dropped : 0;
    }
    return total;
}

void lk_matches_retry(lk_matches *matches, const lk_skin_frame *guesses, const lk_job *job) {
    size_t count = 0;
    for (uint32_t i = 0; i < matches->sites->count; i++)
        if (matches->found[i].score == 0 && !matches->ignored[i]) matches->work->next[count++] = i;
    memset(matches->work->tries, MOST_TRIES - 1, matches->sites->count);
    spread(matches, try_all(matches, count, guesses, job), job);
}
