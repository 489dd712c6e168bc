// Lights dimmed by PWM, read by a rolling shutter, stripe the picture along the sensor's rows. The stripes
// show as one sharp peak in the spectrum, down the picture, of a frame's ratio to the `full` frame.
#include "reconstruct/check/checks.h"

// The stripes' amplitude in percent. One percent tips a normal by about a degree.
static const float banding_warning = 1, banding_fault = 2.5f;
// A face's own features make a broad spectrum, which a peak must stand well above. Nor do they keep their
// strength and phase from side to side and from top to bottom, as stripes do.
static const float least_prominence = 4, least_evenness = 0.7f;
enum {
    MOST_ROWS = 256,
    FEWEST_ROWS = 40,
    FEWEST_COLUMNS = 18,
    PARTS = 3,
    FEWEST_CYCLES = 4,
    STEPS_PER_CYCLE = 2
};

// For each row on the subject, the median change of the log ratio to the next: in its left, middle and right
// parts, and as their mean.
typedef struct {
    int rows;
    float parts[PARTS][MOST_ROWS], mean[MOST_ROWS];
} profile;

static int row_ratios(float ratios[MOST_ROWS], const lk_survey *survey, const lk_shot *shot,
                      const lk_shot *full, int y) {
    const float *own = shot->picture.pixels, *even = full->picture.pixels, least = 0.05f * survey->level;
    int count = 0;
    for (int x = 0; x < survey->camera.width; x++) {
        const size_t i = lk_image_index(&survey->even, x, y), below = i + (size_t)survey->camera.width;
        if (lk_survey_inside(survey, i) && !lk_shot_clipped(full, i) && !lk_shot_clipped(shot, i) &&
            lk_min(lk_min(own[i], own[below]), lk_min(even[i], even[below])) > least)
            ratios[count++] = own[below] / own[i] * (shot == full ? 1 : even[i] / even[below]);
    }
    return count;
}

static void measure_profile(profile *out, const lk_survey *survey, const lk_shot *shot, const lk_shot *full) {
    *out = (profile){0};
    for (int y = 0, first = -1; y < survey->camera.height - 1; y++) {
        float ratios[MOST_ROWS];
        const int count = row_ratios(ratios, survey, shot, full, y), each = count / PARTS;
        if (count < FEWEST_COLUMNS) continue;
        if (first < 0) first = y;
        for (int p = 0, from = 0; p < PARTS; p++, from += each) {
            out->parts[p][y - first] = logf(lk_select(&ratios[from], each, 0.5f));
            out->mean[y - first] += out->parts[p][y - first] / PARTS;
        }
        out->rows = y - first + 1;
    }
}

// The wave of this period in rows `from` to `to`, under a Hann window, as a complex amplitude.
static lk_vec2 wave(const float *changes, int from, int to, float period) {
    const float length = (float)(to - from), turn = 2 * LK_PI / period, bend = 2 * LK_PI / length;
    const lk_vec2 step = {cosf(turn), sinf(turn)}, window_step = {cosf(bend), sinf(bend)};
    lk_vec2 phase = {cosf(turn * (float)from), sinf(turn * (float)from)}, window = {1, 0}, sum = {0};
    for (int y = from; y < to; y++) {
        const float value = changes[y] * (1 - window.x) * 2 / length;
        sum.x += value * phase.x, sum.y += value * phase.y;
        phase = (lk_vec2){phase.x * step.x - phase.y * step.y, phase.x * step.y + phase.y * step.x};
        window = (lk_vec2){window.x * window_step.x - window.y * window_step.y,
                           window.x * window_step.y + window.y * window_step.x};
    }
    return sum;
}

// The least share of the whole wave that is in any one part across, or either half down.
static float evenness(const profile *p, float period) {
    const lk_vec2 whole = wave(p->mean, 0, p->rows, period);
    const lk_vec2 pieces[] = {wave(p->parts[0], 0, p->rows, period), wave(p->parts[1], 0, p->rows, period),
                              wave(p->parts[2], 0, p->rows, period), wave(p->mean, 0, p->rows / 2, period),
                              wave(p->mean, p->rows / 2, p->rows, period)};
    float least = FLT_MAX;
    for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i++)
        least = lk_min(least, pieces[i].x * whole.x + pieces[i].y * whole.y);
    return least / (whole.x * whole.x + whole.y * whole.y + FLT_MIN);
}

// The strongest stripes' amplitude in percent, or 0.
static float find_stripes(float *period_px, const profile *p) {
    float spectrum[MOST_ROWS * STEPS_PER_CYCLE / 2], strongest = 0;
    const int steps = p->rows * STEPS_PER_CYCLE / 2, reach = 10 * STEPS_PER_CYCLE;
    for (int k = 1; k < steps; k++) {
        const lk_vec2 found = wave(p->mean, 0, p->rows, (float)(2 * steps) / (float)k);
        spectrum[k] = hypotf(found.x, found.y);
    }
    for (int k = FEWEST_CYCLES * STEPS_PER_CYCLE; k < steps; k++) {
        const float period = (float)(2 * steps) / (float)k;
        const float percent = 100 * spectrum[k] / (2 * sinf(LK_PI / period)); // undoes the differencing
        if (percent < lk_max(strongest, banding_warning)) continue;
        float around[MOST_ROWS];
        int count = 0;
        for (int j = lk_max_int(k - reach, 1); j < lk_min_int(k + reach, steps); j++)
            around[count++] = spectrum[j];
        if (spectrum[k] > least_prominence * lk_select(around, count, 0.5f) &&
            evenness(p, period) > least_evenness)
            strongest = percent, *period_px = period;
    }
    return strongest;
}

lk_status lk_check_banding(lk_survey *survey, lk_error *err) {
    (void)err;
    for (lk_shot *shot = survey->shots; shot < survey->shots + survey->count; shot++) {
        const lk_shot *full = lk_survey_find(survey, LK_LIGHT_FULL, shot->frame->polarization);
        if (!full || shot->blamed || !lk_frame_is_broad(shot->frame)) continue;
        profile p;
        measure_profile(&p, survey, shot, full);
        float period_px = 0;
        const float percent = p.rows < FEWEST_ROWS ? 0 : find_stripes(&period_px, &p);
        const bool alone = shot == full; // then the stripes may be the subject's own
        const bool fault = percent > banding_fault && !alone;
        const float limit = fault || alone ? banding_fault : banding_warning;
        if (percent > limit)
            lk_survey_report(survey, shot,
                             (lk_finding){LK_FINDING_BANDING, fault, .measured = percent, limit},
                             "has %.0f bands of %.1f%% down the picture%s%s (limit %g%%)",
                             (float)survey->camera.height / period_px, percent, alone ? "" : ", against ",
                             alone ? "" : full->frame->path, limit);
    }
    return LK_OK;
}
