// Grain put on, as measured in a plate or as described; and taken off.
#include "core/image/filter.h"
#include "render/comp/ops/grain_model.h"
#include "render/comp/ops/table.h"
#include "render/path/sampler.h"

enum { INPUT, PLATE, BANDS = 4 };

typedef struct {
    float amount[3], strength[3], size[3], shared;
    int seed;
    bool fill;
    lk_grain found;
} settings;

#define AMOUNT                                                                                               \
    { LK_PARAM(amount, NUMBERS), LK_RANGE(1, 0, 10) }

static const lk_param grain_params[] = {AMOUNT,
                                        {LK_PARAM(strength, NUMBERS), LK_RANGE(NAN, 0, 1)},
                                        {LK_PARAM(size, NUMBERS), LK_RANGE(NAN, 0, LK_GRAIN_LARGEST_PX)},
                                        {LK_PARAM(shared, NUMBERS), LK_RANGE(NAN, 0, 1)},
                                        {LK_PARAM(seed, WHOLE), LK_RANGE(0, 0, 1000000)},
                                        {LK_PARAM(fill, FLAG), .initial = 0},
                                        {0}};
static const lk_param degrain_params[] = {AMOUNT, {0}};

static lk_status prepare_grain(lk_node_facts *facts, void *own, const lk_node_facts *const *inputs,
                               lk_error *err) {
    facts->varies = true;
    if (inputs[PLATE] || !isnan(((settings *)own)->strength[0])) return LK_OK;
    return lk_fail(err, LK_BAD_INPUT, "needs a \"plate\" to match, or a \"strength\"");
}

static lk_status measure_plate(lk_step *step, lk_error *err) {
    return step->in[PLATE]
               ? lk_grain_measure(&((settings *)step->settings)->found, step->in[PLATE], step->job, err)
               : LK_OK;
}

static lk_status measure_input(lk_step *step, lk_error *err) {
    return lk_grain_measure(&((settings *)step->settings)->found, step->in[step->in[PLATE] ? PLATE : INPUT],
                            step->job, err);
}

// What is given takes the place of what was measured. A strength is that at mid grey, and follows photon
// noise from there.
static lk_grain settle(const settings *s) {
    lk_grain grain = s->found;
    if (!isnan(s->shared)) grain.shared = s->shared;
    for (int c = 0; c < 3; c++) {
        if (!isnan(s->size[c])) grain.size_px[c] = s->size[c], grain.coarse[c] = 0;
        for (int level = 0; !isnan(s->strength[c]) && level < LK_GRAIN_LEVELS; level++)
            grain.deviation[c][level] =
                s->strength[c] * sqrtf(exp2f((float)(level + LK_GRAIN_DARKEST)) / 0.18f);
    }
    return grain;
}

// The sum of a hash's four bytes is close to normal.
LK_INLINE float normal_of(uint32_t key) {
    const uint32_t bits = lk_sampler_hash(key), pairs = (bits & 0xff00ff) + (bits >> 8 & 0xff00ff);
    return (float)((int32_t)((pairs & 0xffff) + (pairs >> 16)) - 510) / 147.8f;
}

LK_KERNEL static void draw_white_grain(float *out, uint32_t own_key, uint32_t shared_key, float shared,
                                       int count) {
    const float own_part = sqrtf(1 - shared), shared_part = sqrtf(shared);
#pragma omp simd
    for (int x = 0; x < count; x++)
        out[x] =
            own_part * normal_of(own_key + (uint32_t)x) + shared_part * normal_of(shared_key + (uint32_t)x);
}

// Under an alpha of a, a plate keeps (1 - a)^2 of its grain's variance. To `fill` is to add all the rest.
LK_KERNEL static void lay_grain(float *restrict color, const float *restrict alpha,
                                const float *restrict noise, const float *restrict deviations, float scale,
                                float fill, int count) {
#pragma omp simd
    for (int x = 0; x < count; x++)
        color[x] += scale * noise[x] * lk_mix(alpha[x], sqrtf(lk_max(alpha[x] * (2 - alpha[x]), 0)), fill) *
                    lk_grain_deviation(deviations, color[x] / lk_max(alpha[x], 1e-6f));
}

// Channel 3 is what the colours share.
static uint32_t key_of(const lk_step *step, int channel, int part, int y) {
    const uint32_t picture =
        lk_sampler_hash(lk_sampler_hash((uint32_t)((const settings *)step->settings)->seed + 1) +
                        (uint32_t)(2 * step->frame + step->eye));
    return lk_sampler_hash(picture + (uint32_t)(4 * (LK_GRAIN_PARTS * y + part) + channel));
}

static lk_status add_grain(lk_step *step, lk_error *err) {
    const settings *s = step->settings;
    const lk_grain grain = settle(s);
    lk_image noise;
    lk_status status;
    LK_TRY(lk_step_scratch(&noise, step, &step->out, 1, err));
    for (int i = 0; i < 3 * LK_GRAIN_PARTS; i++) {
        const int c = i / LK_GRAIN_PARTS, part = i % LK_GRAIN_PARTS;
        const float sigma_px = lk_grain_part_size(grain.size_px[c], part),
                    share = lk_grain_part_share(&grain, c, part);
        if (share <= 0) continue;
        float taps[LK_GRAIN_TAPS] = {[LK_GRAIN_TAPS / 2] = 1};
        LK_TRY(lk_grain_blur_taps(taps, sigma_px, err));
        const float scale = s->amount[c] * sqrtf(share) / lk_grain_overlap(taps, taps, 0);
        LK_EACH_ROW
        for (int y = 0; y < noise.height; y++)
            draw_white_grain(lk_image_row(&noise, 0, y), key_of(step, c, part, y), key_of(step, 3, part, y),
                             grain.shared, noise.width);
        LK_TRY(lk_image_blur(&noise, sigma_px, step->job, err));
        LK_EACH_ROW
        for (int y = 0; y < noise.height; y++)
            lay_grain(lk_image_row(&step->out, c, y), lk_image_row(&step->out, 3, y),
                      lk_image_row(&noise, 0, y), grain.deviation[c], scale, s->fill, noise.width);
    }
done:
    return status;
}

// Takes from `color` the part of a band's detail that grain explains: Wiener's share, from the detail's local
// energy.
LK_KERNEL static void shrink_band(float *restrict color, const float *restrict fine,
                                  const float *restrict coarse, const float *restrict energy,
                                  const float *restrict deviations, float variance_share, int count) {
#pragma omp simd
    for (int x = 0; x < count; x++)
        color[x] -= (fine[x] - coarse[x]) *
                    lk_min(variance_share * lk_square(lk_grain_deviation(deviations, coarse[x])) /
                               (energy[x] + 1e-20f),
                           1);
}

// Each band is what one more of these blurs takes away.
static const float band_sigmas_px[BANDS] = {0.7f, 1, 2, 4};

// Adds up the share of the grain's variance that falls in each band.
static lk_status share_among_bands(float shares[BANDS], const lk_grain *grain, int c, lk_error *err) {
    lk_status status = LK_OK;
    for (int part = 0; part < LK_GRAIN_PARTS; part++) {
        float taps[LK_GRAIN_TAPS] = {[LK_GRAIN_TAPS / 2] = 1}, before[LK_GRAIN_TAPS];
        LK_TRY(lk_grain_blur_taps(taps, lk_grain_part_size(grain->size_px[c], part), err));
        const float weight = lk_grain_part_share(grain, c, part) / lk_square(lk_grain_overlap(taps, taps, 0));
        for (int band = 0; band < BANDS; band++) {
            memcpy(before, taps, sizeof taps);
            LK_TRY(lk_grain_blur_taps(taps, band_sigmas_px[band], err));
            shares[band] += weight * (lk_square(lk_grain_overlap(before, before, 0)) -
                                      2 * lk_square(lk_grain_overlap(before, taps, 0)) +
                                      lk_square(lk_grain_overlap(taps, taps, 0)));
        }
    }
done:
    return status;
}

// `work` has three planes.
static lk_status degrain_channel(const lk_step *step, const lk_image *work, int c, lk_error *err) {
    const settings *s = step->settings;
    const lk_image fine = lk_image_channels(work, 0, 1), coarse = lk_image_channels(work, 1, 1),
                   energy = lk_image_channels(work, 2, 1);
    const size_t area = lk_image_area(work);
    float shares[BANDS] = {0};
    lk_status status;
    LK_TRY(share_among_bands(shares, &s->found, c, err));
    memcpy(coarse.pixels, lk_image_plane(&step->out, c), area * sizeof(float));
    for (int band = 0; band < BANDS; band++) {
        const float sigma_px = band_sigmas_px[band];
        memcpy(fine.pixels, coarse.pixels, area * sizeof(float));
        LK_TRY(lk_image_blur(&coarse, sigma_px, step->job, err));
        for (size_t i = 0; i < area; i++) energy.pixels[i] = lk_square(fine.pixels[i] - coarse.pixels[i]);
        LK_TRY(lk_image_blur(&energy, 1.5f + sigma_px, step->job, err));
        // The energy is itself noisy, and as much again clears its ripples.
        const float share = 2 * lk_square(s->amount[c]) * shares[band];
        LK_EACH_ROW
        for (int y = 0; y < work->height; y++)
            shrink_band(lk_image_row(&step->out, c, y), lk_image_row(&fine, 0, y),
                        lk_image_row(&coarse, 0, y), lk_image_row(&energy, 0, y), s->found.deviation[c],
                        share, work->width);
    }
done:
    return status;
}

static lk_status degrain(lk_step *step, lk_error *err) {
    lk_image work;
    lk_status status = lk_step_scratch(&work, step, &step->out, 3, err);
    for (int c = 0; !status && c < 3; c++) status = degrain_channel(step, &work, c, err);
    return status;
}

#define INPUTS                                                                                               \
    {                                                                                                        \
        {.name = "input"}, { .name = "plate", .optional = true, .any_size = true, .use = LK_FOR_MEASURING }  \
    }

const lk_op lk_op_grain = {.name = "grain",
                           .inputs = INPUTS,
                           LK_OP_SETTINGS(grain_params),
                           .in_place = true,
                           .masked = true,
                           .prepare = prepare_grain,
                           .measure = measure_plate,
                           .run = add_grain};
const lk_op lk_op_degrain = {.name = "degrain",
                             .inputs = INPUTS,
                             LK_OP_SETTINGS(degrain_params),
                             .in_place = true,
                             .masked = true,
                             .measure = measure_input,
                             .run = degrain};
