// Cuts a matte out of a picture, or keeps only that, after growing and softening it.
#include "render/comp/ops/matte.h"
#include "render/comp/ops/table.h"

typedef struct {
    float grow, soften;
    bool invert;
} settings;

static const lk_param params[] = {
    {LK_PARAM(grow, NUMBERS), LK_RANGE(0, -LK_MOST_GROWTH_PX, LK_MOST_GROWTH_PX)},
    {LK_PARAM(soften, NUMBERS), LK_RANGE(0, 0, 1000)},
    {LK_PARAM(invert, FLAG), .initial = 0},
    {0}};

static lk_status run(lk_step *step, lk_error *err) {
    const settings *s = step->settings;
    lk_image matte;
    lk_status status = lk_step_copy(&matte, step, step->in[1], 3, 1, err);
    if (!status) status = lk_matte_reshape(&matte, s->grow, s->soften, step, err);
    if (status) return status;
    LK_EACH_ROW
    for (int y = 0; y < matte.height; y++) {
        float *kept = lk_image_row(&matte, 0, y);
        for (int x = 0; x < matte.width; x++) kept[x] = lk_clamp(s->invert ? kept[x] : 1 - kept[x], 0, 1);
        for (int c = 0; c < 4; c++) lk_alpha_multiply(lk_image_row(&step->out, c, y), kept, matte.width);
    }
    return LK_OK;
}

const lk_op lk_op_holdout = {.name = "holdout",
                             .inputs = {{.name = "input"}, {.name = "matte"}},
                             LK_OP_SETTINGS(params),
                             .in_place = true,
                             .masked = true,
                             .run = run};
