// Gaussian blurs, and what is made of them: softened edges, glow, and a background's light wrapped round a
// subject.
#include "core/image/filter.h"
#include "render/comp/ops/table.h"

typedef struct {
    float size, threshold, gain[3];
} settings;

#define SIZE(start)                                                                                          \
    { LK_PARAM(size, NUMBERS), LK_RANGE(start, 0, 2000) }
#define GAIN(start)                                                                                          \
    { LK_PARAM(gain, NUMBERS), LK_RANGE(start, 0, 1000) }

static const lk_param blur_params[] = {SIZE(1), {0}};
static const lk_param glow_params[] = {
    SIZE(10), {LK_PARAM(threshold, NUMBERS), LK_RANGE(0.5f, 0, LK_BRIGHTEST)}, GAIN(1), {0}};
static const lk_param wrap_params[] = {SIZE(6), GAIN(0.5f), {0}};

static lk_status blur(lk_step *step, lk_error *err) {
    return lk_image_blur(&step->out, ((const settings *)step->settings)->size, step->job, err);
}

// A blurred step is steepest at its middle, where the slope is 1 / (sigma sqrt(2 pi)). Flat translucency has
// none, and stays sharp.
static void soften_row(const lk_step *step, const lk_image *blurred, const lk_image *matte, float sigma_px,
                       int y) {
    const int width = matte->width;
    const float *above = lk_image_row(matte, 0, lk_max_int(y - 1, 0)), *here = lk_image_row(matte, 0, y);
    const float *below = lk_image_row(matte, 0, lk_min_int(y + 1, matte->height - 1)),
                scale = sqrtf(2 * LK_PI * (sigma_px * sigma_px + 0.5f));
    for (int x = 0; x < width; x++) {
        const float rise = sqrtf(lk_square(here[lk_min_int(x + 1, width - 1)] - here[lk_max_int(x - 1, 0)]) +
                                 lk_square(below[x] - above[x]));
        const float share =
            lk_min(scale * rise, 1); // twice the slope, so that the whole of the edge is blurred
        for (int c = 0; share > 0 && c < 4; c++)
            lk_image_row(&step->out, c, y)[x] =
                lk_mix(lk_image_row(&step->out, c, y)[x], lk_image_row(blurred, c, y)[x], share);
    }
}

static lk_status edge_blur(lk_step *step, lk_error *err) {
    const float sigma_px = ((const settings *)step->settings)->size;
    lk_image blurred, matte;
    lk_status status;
    LK_TRY(lk_step_copy(&blurred, step, &step->out, 0, 4, err));
    LK_TRY(lk_image_blur(&blurred, sigma_px, step->job, err));
    matte = lk_image_channels(&blurred, 3, 1);
    if (step->in[1]) LK_TRY(lk_step_copy(&matte, step, step->in[1], 3, 1, err));
    if (step->in[1]) LK_TRY(lk_image_blur(&matte, sigma_px, step->job, err));
    LK_EACH_ROW
    for (int y = 0; y < matte.height; y++) soften_row(step, &blurred, &matte, sigma_px, y);
done:
    return status;
}

// Blurs `light` and adds it to the colours, `within` the picture's alpha or everywhere.
static lk_status add_light(const lk_step *step, const lk_image *light, bool within, lk_error *err) {
    const settings *s = step->settings;
    const lk_status status = lk_image_blur(light, s->size, step->job, err);
    if (status) return status;
    LK_EACH_ROW
    for (int y = 0; y < light->height; y++)
        for (int c = 0; c < 3; c++) {
            const float *added = lk_image_row(light, c, y), *alpha = lk_image_row(&step->out, 3, y),
                        gain = s->gain[c];
            float *row = lk_image_row(&step->out, c, y);
            for (int x = 0; x < light->width; x++)
                row[x] += gain * added[x] * (within ? lk_clamp(alpha[x], 0, 1) : 1);
        }
    return LK_OK;
}

// What glows is the light above the threshold, in the pixel's own colour.
static lk_status glow(lk_step *step, lk_error *err) {
    const float threshold = ((const settings *)step->settings)->threshold,
                *alpha = lk_image_plane(&step->out, 3);
    lk_image light;
    const lk_status status = lk_step_scratch(&light, step, &step->out, 3, err);
    if (status) return status;
    LK_EACH_ROW
    for (int y = 0; y < light.height; y++)
        for (size_t i = lk_image_index(&light, 0, y); i < lk_image_index(&light, 0, y + 1); i++) {
            const lk_vec3 color = lk_image_get3(&step->out, i);
            lk_image_set3(
                &light, i,
                lk_scale(color,
                         lk_clamp(1 - threshold * alpha[i] / lk_max(lk_luminance(color), 1e-20f), 0, 1)));
        }
    return add_light(step, &light, false, err);
}

static lk_status light_wrap(lk_step *step, lk_error *err) {
    lk_image light;
    const lk_status status = lk_step_scratch(&light, step, &step->out, 3, err);
    if (status) return status;
    LK_EACH_ROW
    for (int y = 0; y < light.height; y++)
        for (int c = 0; c < 3; c++) {
            const float *behind = lk_image_row(step->in[1], c, y), *alpha = lk_image_row(&step->out, 3, y);
            float *row = lk_image_row(&light, c, y);
            for (int x = 0; x < light.width; x++) row[x] = behind[x] * (1 - lk_clamp(alpha[x], 0, 1));
        }
    return add_light(step, &light, true, err);
}

const lk_op lk_op_blur = {.name = "blur",
                          .inputs = {{.name = "input"}},
                          LK_OP_SETTINGS(blur_params),
                          .in_place = true,
                          .masked = true,
                          .run = blur};
const lk_op lk_op_edge_blur = {.name = "edge_blur",
                               .inputs = {{.name = "input"}, {.name = "matte", .optional = true}},
                               LK_OP_SETTINGS(blur_params),
                               .in_place = true,
                               .masked = true,
                               .run = edge_blur};
const lk_op lk_op_glow = {.name = "glow",
                          .inputs = {{.name = "input"}},
                          LK_OP_SETTINGS(glow_params),
                          .in_place = true,
                          .masked = true,
                          .run = glow};
const lk_op lk_op_light_wrap = {.name = "light_wrap",
                                .inputs = {{.name = "input"}, {.name = "background"}},
                                LK_OP_SETTINGS(wrap_params),
                                .in_place = true,
                                .masked = true,
                                .run = light_wrap};
