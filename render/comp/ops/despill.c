// Holds a screen's channel down to the other two. Scaling a colour scales its spill, so alpha need not be
// divided out.
#include "render/comp/ops/backing.h"
#include "render/comp/ops/table.h"

typedef struct {
    int channel;
    float balance, restore;
} settings;

static const lk_param params[] = {{LK_PARAM(channel, CHOICE), .choices = LK_NAMES("green", "blue")},
                                  {LK_PARAM(balance, NUMBERS), LK_RANGE(0.5f, 0, 1)},
                                  {LK_PARAM(restore, NUMBERS), LK_RANGE(0, 0, 1)},
                                  {0}};

LK_KERNEL static void despill_run(lk_rgba_row row, float balance, float grey_share, int count) {
#pragma omp simd
    for (int x = 0; x < count; x++) {
        const float spill = lk_max(lk_backing_excess(row.r[x], row.g[x], row.b[x], balance), 0),
                    grey = grey_share * spill;
        row.r[x] += grey - spill, row.g[x] += grey, row.b[x] += grey;
    }
}

static void despill_row(const lk_step *step, int y) {
    const settings *s = step->settings;
    const int k = 1 + s->channel;
    despill_run(lk_backing_rows(&step->out, k, y), s->balance, s->restore * lk_channel_luminance(k),
                step->out.width);
}

const lk_op lk_op_despill = {.name = "despill",
                             .inputs = {{.name = "input"}},
                             LK_OP_SETTINGS(params),
                             .in_place = true,
                             .masked = true,
                             .row = despill_row};
