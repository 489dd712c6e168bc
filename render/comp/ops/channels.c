// Planes moved about as they are, and multiplied or divided by alpha on request.
#include "render/comp/ops/table.h"

#include <string.h>

enum { LUMINANCE = 4, OF_EACH = 5, ZERO = 2 * OF_EACH, ONE };

typedef struct {
    int r, g, b, a;
} settings;

static const char *const sources[] = {"r",       "g",       "b",       "a",       "luminance",
                                      "other.r", "other.g", "other.b", "other.a", "other.luminance",
                                      "zero",    "one",     NULL};

static const lk_param params[] = {{LK_PARAM(r, CHOICE), .initial = 0, .choices = sources},
                                  {LK_PARAM(g, CHOICE), .initial = 1, .choices = sources},
                                  {LK_PARAM(b, CHOICE), .initial = 2, .choices = sources},
                                  {LK_PARAM(a, CHOICE), .initial = 3, .choices = sources},
                                  {0}};

static int source_of(const settings *s, int plane) { return (int[]){s->r, s->g, s->b, s->a}[plane]; }

static lk_status prepare(lk_node_facts *facts, void *own, const lk_node_facts *const *inputs, lk_error *err) {
    (void)facts;
    for (int c = 0; c < 4; c++)
        if (source_of(own, c) / OF_EACH == 1 && !inputs[1])
            return lk_fail(err, LK_BAD_INPUT, "takes %s, and has no \"other\"", sources[source_of(own, c)]);
    return LK_OK;
}

static void shuffle_row(const lk_step *step, int y) {
    const int width = step->out.width;
    for (int c = 0; c < 4; c++) {
        const int source = source_of(step->settings, c);
        const lk_image *from = step->in[source / OF_EACH == 1];
        float *row = lk_image_row(&step->out, c, y);
        if (source >= ZERO)
            for (int x = 0; x < width; x++) row[x] = source == ONE ? 1 : 0;
        else if (source % OF_EACH == LUMINANCE)
            for (int x = 0; x < width; x++)
                row[x] = lk_luminance(lk_image_get3(from, lk_image_index(from, x, y)));
        else
            memcpy(row, lk_image_row(from, source % OF_EACH, y), (size_t)width * sizeof *row);
    }
}

static void premultiply_row(const lk_step *step, int y) {
    for (int c = 0; c < 3; c++)
        lk_alpha_multiply(lk_image_row(&step->out, c, y), lk_image_row(&step->out, 3, y), step->out.width);
}

static void unpremultiply_row(const lk_step *step, int y) {
    for (int c = 0; c < 3; c++)
        lk_alpha_divide(lk_image_row(&step->out, c, y), lk_image_row(&step->out, 3, y), step->out.width);
}

const lk_op lk_op_shuffle = {.name = "shuffle",
                             .inputs = {{.name = "input"}, {.name = "other", .optional = true}},
                             LK_OP_SETTINGS(params),
                             .masked = true,
                             .prepare = prepare,
                             .row = shuffle_row};
const lk_op lk_op_premultiply = {
    .name = "premultiply", .inputs = {{.name = "input"}}, .in_place = true, .row = premultiply_row};
const lk_op lk_op_unpremultiply = {
    .name = "unpremultiply", .inputs = {{.name = "input"}}, .in_place = true, .row = unpremultiply_row};
