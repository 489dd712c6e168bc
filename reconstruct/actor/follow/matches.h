// reconstruct/actor/follow/matches.h: finds the neutral's sites in an expression, by spreading from a few.
#pragma once
#include "core/geometry/pose.h"
#include "reconstruct/actor/follow/sites.h"

#define LK_MATCH_BEYOND_DOUBT 0.68f // a score

typedef struct {
    lk_skin_frame frame; // in the expression's scan
    float score;         // its correlation, or 0 if it has not been found
    float clarity;       // in the worse of the two views
} lk_skin_match;

// Borrows its sites and its sight. Zeroed, it is empty and safe to free.
typedef struct {
    const lk_skin_sites *sites;
    const lk_skin_sight *sight;
    lk_skin_match *found; // for each site on a vertex
    bool *ignored;        // is never looked for
    bool *doubted;        // is believed only if it matches very well, and even then counts for little
    struct lk_matches_work *work;
} lk_matches;

// The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_matches_create(lk_matches *out, const lk_skin_sites *sites,
                                          const lk_skin_sight *sight, lk_error *err);
void lk_matches_free(lk_matches *matches);

// How sure a match is, from 0 to 1.
float lk_skin_match_trust(const lk_skin_match *match);

// Looks for one site close to `guess`.
lk_skin_match lk_skin_match_near(const lk_skin_site *site, const lk_skin_sight *sight,
                                 const lk_skin_frame *guess);

// Looks within `reach_mm` of their `guesses` for up to `most` sites, about `spacing_mm` apart, that have not
// been found, and spreads from each that is. Gives how many sites that adds.
size_t lk_matches_seed(lk_matches *matches, const lk_skin_frame *guesses, float reach_mm, float spacing_mm,
                       int most, const lk_job *job);

// Looks for every missing site close to its guess, and spreads from those found.
void lk_matches_retry(lk_matches *matches, const lk_skin_frame *guesses, const lk_job *job);

// Makes a site doubted, and drops its match if that is not good enough.
void lk_matches_doubt(const lk_matches *matches, size_t site);

// Drops the matches that their neighbours do not bear out.
void lk_matches_prune(lk_matches *matches);
