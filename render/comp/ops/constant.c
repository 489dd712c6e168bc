// A flat colour, and a checkerboard to judge a matte against.
#include "render/comp/ops/table.h"

typedef struct {
    int size[2], square;
    float color[3], other_color[3], alpha;
} settings;

#define SIZE                                                                                                 \
    { LK_PARAM(size, WHOLE), LK_RANGE(0, 1, LK_FOOTAGE_MAX_SIDE) }
#define ALPHA                                                                                                \
    { LK_PARAM(alpha, NUMBERS), LK_RANGE(1, 0, 1) }
#define COLOR(field, grey)                                                                                   \
    { LK_PARAM(field, NUMBERS), LK_RANGE(grey, -LK_BRIGHTEST, LK_BRIGHTEST) }

static const lk_param constant_params[] = {SIZE, COLOR(color, 0), ALPHA, {0}};
static const lk_param checker_params[] = {SIZE,
                                          COLOR(color, 0.1f),
                                          COLOR(other_color, 0.5f),
                                          ALPHA,
                                          {LK_PARAM(square, WHOLE), LK_RANGE(32, 1, LK_FOOTAGE_MAX_SIDE)},
                                          {0}};

static lk_status prepare(lk_node_facts *facts, void *own, const lk_node_facts *const *inputs, lk_error *err) {
    return (void)inputs, lk_facts_set_size(facts, ((settings *)own)->size, err);
}

static void paint_row(const lk_step *step, int y) {
    const settings *s = step->settings;
    const int width = step->out.width, square = s->square ? s->square : INT_MAX / 2;
    for (int c = 0; c < 4; c++)
        for (int left = 0; left < width; left += square) {
            const float *color = (left / square + y / square) % 2 ? s->other_color : s->color;
            const float value = c < 3 ? color[c] * s->alpha : s->alpha;
            float *row = lk_image_row(&step->out, c, y);
            for (int x = left; x < lk_min_int(left + square, width); x++) row[x] = value;
        }
}

const lk_op lk_op_constant = {.name = "constant",
                              .inputs = {LK_INPUT_LIKE},
                              LK_OP_SETTINGS(constant_params),
                              .prepare = prepare,
                              .row = paint_row};
const lk_op lk_op_checkerboard = {.name = "checkerboard",
                                  .inputs = {LK_INPUT_LIKE},
                                  LK_OP_SETTINGS(checker_params),
                                  .prepare = prepare,
                                  .row = paint_row};
