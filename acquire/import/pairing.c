#include "acquire/import/pairing.h"

#include "core/memory.h"
#include "core/words.h"

#include <string.h>

#define JITTER_S 0.7 // between cameras that software fires one by one
#define DRIFT 5e-5   // between two quartz clocks

static double start_of(const lk_run *run) { return run->frames[0]->time_s; }
static double end_of(const lk_run *run) { return run->frames[run->count - 1]->time_s; }

// One card's runs, as they are laid against the bursts that are known so far.
typedef struct {
    lk_pairing *pairing;
    const lk_run *runs;
    int count;
    double slack_s;
} trial;

// With run `anchor` laid on `pair`, fills the burst that each run then meets, or -1. Gives how many meet one.
// Either end serves, since a faulty run may lack the other.
static int lay(int *met, const trial *t, int anchor, int pair) {
    const lk_pair *pairs = t->pairing->pairs;
    const double offset_s = pairs[pair].start_s - start_of(&t->runs[anchor]);
    int score = 0;
    for (int r = 0, p = 0; r < t->count; r++) {
        const double start_s = start_of(&t->runs[r]) + offset_s, end_s = end_of(&t->runs[r]) + offset_s;
        const double slack_s = t->slack_s + DRIFT * fabs(start_s - pairs[pair].start_s);
        while (p < t->pairing->count && pairs[p].start_s < start_s - slack_s &&
               pairs[p].end_s < end_s - slack_s)
            p++;
        const bool meets = p < t->pairing->count && (fabs(pairs[p].start_s - start_s) <= slack_s ||
                                                     fabs(pairs[p].end_s - end_s) <= slack_s);
        met[r] = meets ? p++ : -1;
        score += meets;
    }
    return score;
}

// The offset between the clocks is the one at which most bursts meet. False if two do equally well.
static bool align_by_time(int *best, double *offset_s, const trial *t) {
    int met[LK_CARD_MAX_RUNS], best_score = 0;
    bool tied = false;
    for (int r = 0; r < t->count; r++)
        for (int p = 0; p < t->pairing->count; p++) {
            if (lk_min_int(r, p) + lk_min_int(t->count - r, t->pairing->count - p) < best_score) continue;
            const int score = lay(met, t, r, p);
            if (score == best_score) tied |= memcmp(met, best, (size_t)t->count * sizeof *met) != 0;
            if (score <= best_score) continue;
            memcpy(best, met, (size_t)t->count * sizeof *met);
            best_score = score, tied = false;
            *offset_s = t->pairing->pairs[p].start_s - start_of(&t->runs[r]);
        }
    return !tied;
}

static int compare_starts(const void *a, const void *b) {
    const lk_pair *p = a, *q = b;
    return (p->start_s > q->start_s) - (p->start_s < q->start_s);
}

static void place(const trial *t, int card, bool timed) {
    lk_pairing *pairing = t->pairing;
    int met[LK_CARD_MAX_RUNS];
    double offset_s = 0;
    for (int r = 0; r < t->count; r++) met[r] = pairing->count ? r : -1;
    if (pairing->count && !(timed ? align_by_time(met, &offset_s, t) : t->count == pairing->count)) {
        pairing->unplaced[card] = t->count;
        return;
    }
    for (int r = 0; r < t->count; r++) {
        lk_pair *pair = &pairing->pairs[met[r] < 0 ? pairing->count++ : met[r]];
        pair->runs[card] = t->runs[r];
        if (met[r] < 0) pair->start_s = start_of(&t->runs[r]) + offset_s;
        if (timed) pair->end_s = fmax(pair->end_s, end_of(&t->runs[r]) + offset_s);
    }
    if (timed) qsort(pairing->pairs, (size_t)pairing->count, sizeof *pairing->pairs, compare_starts);
}

// A camera that stalls leaves two runs within one burst of the others. That is one faulty take, not two.
static void drop_remnants(lk_pairing *pairing, const lk_run_rules *rules) {
    int kept = 0;
    for (int p = 0; p < pairing->count; p++) {
        const lk_pair *pair = &pairing->pairs[p];
        int longest = 0;
        for (int c = 0; c < LK_STAGE_MAX_CAMERAS; c++) longest = lk_max_int(longest, pair->runs[c].count);
        if (!kept || longest >= rules->frames || pair->start_s >= pairing->pairs[kept - 1].end_s)
            pairing->pairs[kept++] = *pair;
    }
    pairing->count = kept;
}

// Whether a card with a clock shows that `frames` are so many whole takes and nothing else.
static bool is_vouched_for(const lk_pairing *pairing, const lk_card *cards, int card_count, int frames,
                           const lk_run_rules *rules) {
    for (int c = 0; c < card_count; c++) {
        bool whole =
            cards[c].timed && cards[c].frame_count == frames && frames == pairing->count * rules->frames;
        for (int p = 0; p < pairing->count; p++) whole &= pairing->pairs[p].runs[c].count == rules->frames;
        if (whole) return true;
    }
    return false;
}

static lk_status add_card(lk_pairing *pairing, lk_card *cards, int card_count, int c, lk_run_rules rules,
                          lk_error *err) {
    lk_run *runs = pairing->strays + pairing->stray_count, kept[LK_CARD_MAX_RUNS];
    rules.by_count |=
        !cards[c].timed && is_vouched_for(pairing, cards, card_count, cards[c].frame_count, &rules);
    trial t = {.pairing = pairing, .runs = kept};
    for (int i = 0; i < card_count; i++)
        if (cards[i].timed) t.slack_s = fmax(t.slack_s, JITTER_S + cards[i].tick_s);
    for (int r = 0, count = lk_runs_split(runs, &cards[c], &rules); r < count; r++) {
        if (lk_run_is_stray(&runs[r], &rules))
            pairing->strays[pairing->stray_count++] = runs[r];
        else if (t.count < LK_CARD_MAX_RUNS && pairing->count <= 2 * LK_CARD_MAX_RUNS)
            kept[t.count++] = runs[r];
        else
            return lk_fail(err, LK_BAD_INPUT, "camera \"%s\": more than %d bursts; import a part at a time",
                           cards[c].camera, LK_CARD_MAX_RUNS);
    }
    place(&t, c, cards[c].timed);
    if (cards[c].timed) drop_remnants(pairing, &rules);
    return LK_OK;
}

lk_status lk_pairing_make(lk_pairing *out, lk_card *cards, int card_count, const lk_run_rules *rules,
                          lk_error *err) {
    *out = (lk_pairing){0};
    int frames = 1;
    for (int c = 0; c < card_count; c++) frames += cards[c].frame_count;
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->pairs, lk_min_int(frames, 3 * LK_CARD_MAX_RUNS), err));
    LK_TRY(LK_ALLOCATE(out->strays, frames, err));
    for (int timed = 1; timed >= 0; timed--)
        for (int c = 0; c < card_count; c++)
            if (cards[c].timed == timed) LK_TRY(add_card(out, cards, card_count, c, *rules, err));
done:
    if (status) lk_pairing_free(out);
    return status;
}

void lk_pairing_free(lk_pairing *pairing) {
    free(pairing->pairs);
    free(pairing->strays);
    *pairing = (lk_pairing){0};
}

const lk_run *lk_pair_first_run(const lk_pair *pair) {
    const lk_run *run = pair->runs;
    while (!run->count) run++;
    return run;
}

static lk_status refuse_absence(const lk_pair *pair, const lk_pairing *pairing, const lk_card *card,
                                int unplaced, lk_error *err) {
    const lk_run *run = lk_pair_first_run(pair);
    if (!unplaced) return lk_run_fail(run, err, "camera \"%s\" has no burst to go with it", card->camera);
    return lk_run_fail(
        run, err, "camera \"%s\" has %d burst%s for these %d, and %s which go together; --skip the odd ones",
        card->camera, unplaced, lk_plural(unplaced), pairing->count,
        card->timed ? "their times do not tell" : "no capture times to tell");
}

lk_status lk_pair_check(const lk_pair *pair, const lk_pairing *pairing, const lk_card *cards, int card_count,
                        const lk_run_rules *rules, lk_error *err) {
    lk_status status = LK_OK;
    for (int c = 0; !status && c < card_count; c++)
        if (pair->runs[c].count) status = lk_run_check(&pair->runs[c], rules, err);
    for (int c = 0; !status && c < card_count; c++)
        if (!pair->runs[c].count)
            status = refuse_absence(pair, pairing, &cards[c], pairing->unplaced[c], err);
    for (int c = 1; c < card_count; c++)
        for (int k = 0; !status && k < c; k++)
            status = lk_runs_check_pair(&pair->runs[c], &pair->runs[k], rules, err);
    return status;
}
