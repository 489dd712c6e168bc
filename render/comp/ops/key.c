// The colour-difference keyer. A pixel is foreground plus (1 - alpha) times the screen behind it, and the
// foreground is taken to have no excess of the screen's channel. The excess then gives alpha, and subtracting
// that much screen leaves the foreground, with any light that glass reflects.
#include "core/image/filter.h"
#include "render/comp/ops/fringe.h"
#include "render/comp/ops/matte.h"
#include "render/comp/ops/table.h"

#include <omp.h>

enum { INPUT, GARBAGE, CORE };

#define BRIGHTEST_SCREEN 32.0f // five stops over white

typedef struct {
    float screen[3], gain, balance, clip_black, clip_white, despot, markers, grow, soften, despill,
        edge_color, reflections;
    bool even;
    float found[3];
} settings;

#define SHARE(field, start)                                                                                  \
    { LK_PARAM(field, NUMBERS), LK_RANGE(start, 0, 1) }

static const lk_param key_params[] = {
    {LK_PARAM(screen, NUMBERS), LK_RANGE(NAN, 0, LK_BRIGHTEST)},
    {LK_PARAM(even, FLAG), .initial = 1},
    {LK_PARAM(gain, NUMBERS), LK_RANGE(1, 0.1f, 10)},
    SHARE(balance, 0.5f),
    SHARE(clip_black, 0.06f),
    SHARE(clip_white, 0.85f),
    {LK_PARAM(despot, NUMBERS), LK_RANGE(0, 0, 1000)},
    {LK_PARAM(markers, NUMBERS), LK_RANGE(NAN, 0, 1000)},
    {LK_PARAM(grow, NUMBERS), LK_RANGE(0, -LK_MOST_GROWTH_PX, LK_MOST_GROWTH_PX)},
    {LK_PARAM(soften, NUMBERS), LK_RANGE(0, 0, 1000)},
    SHARE(despill, 1),
    SHARE(edge_color, 0.8f),
    SHARE(reflections, 1),
    {0}};

// One frame's work.
typedef struct {
    const settings *s;
    lk_backing backing;
    lk_image plate; // coarse; empty where the screen is taken to be flat

    lk_image lines, matte;
} keying;

static lk_status measure(lk_step *step, lk_error *err) {
    settings *s = step->settings;
    return isnan(s->screen[0]) ? lk_backing_find(s->found, step->in[INPUT], step, err) : LK_OK;
}

static lk_status choose_backing(lk_backing *out, const settings *s, lk_error *err) {
    const float *c = isnan(s->screen[0]) ? s->found : s->screen;
    const int k = c[1] >= c[0] && c[1] >= c[2] ? 1 : c[2] >= c[0] ? 2 : 0;
    *out = (lk_backing){{c[0], c[1], c[2]}, k, s->balance};
    if (lk_backing_excess(c[k], c[(k + 1) % 3], c[(k + 2) % 3], 1) > 0.05f * c[k]) return LK_OK;
    return lk_fail(err, LK_BAD_INPUT, "the screen's colour, %g %g %g, has no one strongest channel", c[0],
                   c[1], c[2]);
}

static lk_status check_frame(const void *own, int frame, lk_error *err) {
    const settings *s = own;
    lk_backing backing;
    if (s->clip_black >= s->clip_white)
        return lk_fail(err, LK_BAD_INPUT, "clip_black is not below clip_white at frame %d", frame);
    if (lk_max(s->screen[1], s->screen[2]) > BRIGHTEST_SCREEN)
        return lk_fail(err, LK_BAD_INPUT,
                       "the screen's colour is linear, with white at 1, and not from 0 to 255");
    return isnan(s->screen[0]) ? LK_OK : choose_backing(&backing, s, err);
}

// The screen behind row `y`, in this thread's lines.
static lk_rgba_row screen_row(const keying *key, int y) {
    const lk_image lines = {key->lines.width, 1, 4, lk_image_plane(&key->lines, omp_get_thread_num())};
    for (int c = 0; c < 3; c++) {
        float *line = lk_image_plane(&lines, c);
        if (key->plate.pixels)
            lk_image_expand_row(line, &key->plate, c, lk_backing_bin(&key->matte), 0, y, lines.width);
        for (int x = 0; !key->plate.pixels && x < lines.width; x++) line[x] = key->backing.color[c];
    }
    return lk_backing_rows(&lines, key->backing.channel, 0);
}

LK_INLINE float clipped(float alpha, const settings *s) {
    return lk_clamp((alpha - s->clip_black) / (s->clip_white - s->clip_black), 0, 1);
}

// In these rows the screen's channel stands in red's place.
LK_KERNEL static void pull_key(lk_rgba_row out, float *restrict matte, lk_rgba_row in, lk_rgba_row screen,
                               settings s, int count) {
#pragma omp simd
    for (int x = 0; x < count; x++) {
        const float full = lk_max(lk_backing_excess(screen.r[x], screen.g[x], screen.b[x], s.balance), 1e-6f);
        // Yellow cloth and clipped highlights are solid: where another channel rivals the screen's, only the
        // greater counts.
        const float rival =
            (lk_max(in.g[x], in.b[x]) - lk_max(screen.g[x], screen.b[x])) / (screen.r[x] + 1e-9f);
        const float balance = lk_mix(s.balance, 1, lk_smoothstep(0.3f, 0.9f, rival));
        const float shown = lk_clamp(lk_backing_excess(in.r[x], in.g[x], in.b[x], balance) / full, 0, 1);
        out.r[x] = lk_max(in.r[x] - shown * screen.r[x], lk_min(in.r[x], 0));
        out.g[x] = lk_max(in.g[x] - shown * screen.g[x], lk_min(in.g[x], 0));
        out.b[x] = lk_max(in.b[x] - shown * screen.b[x], lk_min(in.b[x], 0));
        out.a[x] = 1 - shown;
        matte[x] = clipped(1 - s.gain * shown, &s);
    }
}

// Brings the foreground from the alpha that was pulled to that of the finished matte.
LK_KERNEL static void finish_key(lk_rgba_row out, const float *restrict matte, lk_rgba_row in,
                                 const float *restrict screen, settings s, int count) {
#pragma omp simd
    for (int x = 0; x < count; x++) {
        const float pulled = out.a[x], plain = clipped(1 - s.gain * (1 - pulled), &s),
                    alpha = lk_min(matte[x], plain);
        // Colour follows alpha, so that clipping leaves no dark edge; but it never outshines the photograph.
        const float scale =
            lk_min(alpha / (pulled + 1e-9f),
                   lk_max((in.r[x] + in.g[x] + in.b[x]) / (out.r[x] + out.g[x] + out.b[x] + 1e-9f), 1));
        // Light in all three channels that stands clear of the screen's noise is a reflection, and is kept
        // whatever it covers.
        const float shine = lk_min(lk_min(out.r[x], out.g[x]), out.b[x]) / (screen[x] + 1e-9f) - 2 * pulled;
        const float untouched = matte[x] >= plain ? 1 : alpha / plain;
        const float kept =
            lk_max(scale, s.reflections * untouched *
                              lk_smoothstep(0.5f * s.clip_black, 1.5f * s.clip_black + 1e-6f, shine));
        // Where the matte was filled in, or spill is wanted, the photograph itself shows.
        const float filled = lk_max(matte[x] - plain, 0) / (1 - plain + 1e-9f);
        const float own = lk_max(filled, (1 - s.despill) * lk_smoothstep(0.9f, 1, alpha));
        out.r[x] = lk_mix(out.r[x] * kept, in.r[x], own), out.g[x] = lk_mix(out.g[x] * kept, in.g[x], own),
        out.b[x] = lk_mix(out.b[x] * kept, in.b[x], own);
        out.a[x] = matte[x] * in.a[x];
    }
}

static void finish_row(const lk_step *step, const keying *key, int y) {
    const int width = step->out.width, k = key->backing.channel;
    float *matte = lk_image_row(&key->matte, 0, y);
    for (int x = 0; step->in[CORE] && x < width; x++)
        matte[x] = lk_max(matte[x], lk_min(lk_image_row(step->in[CORE], 3, y)[x], 1));
    finish_key(lk_backing_rows(&step->out, k, y), matte, lk_backing_rows(step->in[INPUT], k, y),
               screen_row(key, y).r, *key->s, width);

    if (!step->in[GARBAGE]) return;
    for (int x = 0; x < width; x++) matte[x] = 1 - lk_clamp(lk_image_row(step->in[GARBAGE], 3, y)[x], 0, 1);
    for (int c = 0; c < 4; c++) lk_alpha_multiply(lk_image_row(&step->out, c, y), matte, width);
}

static lk_status run(lk_step *step, lk_error *err) {
    const settings *s = step->settings;
    const lk_image *in = step->in[INPUT];
    keying key = {.s = s};
    lk_status status;
    LK_TRY(choose_backing(&key.backing, s, err));
    if (s->even) LK_TRY(lk_backing_clean_plate(&key.plate, in, &key.backing, step->job, err));
    LK_TRY(lk_step_scratch(&key.lines, step, &(lk_image){.width = in->width, .height = 4},
                           lk_job_threads(step->job), err));
    LK_TRY(lk_step_scratch(&key.matte, step, in, 1, err));
    const int k = key.backing.channel;
    LK_EACH_ROW
    for (int y = 0; y < in->height; y++)
        pull_key(lk_backing_rows(&step->out, k, y), lk_image_row(&key.matte, 0, y), lk_backing_rows(in, k, y),
                 screen_row(&key, y), *s, in->width);
    LK_TRY(lk_matte_despot(&key.matte, s->despot, isnan(s->markers) ? 0.04f * (float)in->width : s->markers,
                           step, err));
    LK_TRY(lk_matte_reshape(&key.matte, s->grow, s->soften, step, err));
    LK_EACH_ROW
    for (int y = 0; y < in->height; y++) finish_row(step, &key, y);
    status = lk_fringe_remove(step, &key.backing, s->despill, s->edge_color, err);
done:
    lk_image_free(&key.plate);
    return status;
}

const lk_op lk_op_key = {
    .name = "key",
    .inputs = {{.name = "input"}, {.name = "garbage", .optional = true}, {.name = "core", .optional = true}},
    LK_OP_SETTINGS(key_params),
    .masked = true,
    .check_frame = check_frame,
    .measure = measure,
    .run = run};
