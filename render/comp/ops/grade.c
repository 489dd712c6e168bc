// Levels for each channel: set by hand, or measured so that a picture's black and white meet another's.
#include "core/image/statistics.h"
#include "render/comp/ops/table.h"

enum { INPUT, REFERENCE, AREA, SAMPLES = 1 << 18 };

typedef struct {
    float black_point[3], white_point[3], lift[3], gain[3], offset[3], gamma[3], exposure;
    float percentile;
    bool overlap;
} settings;

#define LEVEL(field, start)                                                                                  \
    { LK_PARAM(field, NUMBERS), LK_RANGE(start, -LK_BRIGHTEST, LK_BRIGHTEST) }

static const lk_param grade_params[] = {LEVEL(black_point, 0),
                                        LEVEL(white_point, 1),
                                        LEVEL(lift, 0),
                                        LEVEL(gain, 1),
                                        LEVEL(offset, 0),
                                        {LK_PARAM(gamma, NUMBERS), LK_RANGE(1, 0.2f, 5)},
                                        {LK_PARAM(exposure, NUMBERS), LK_RANGE(0, -20, 20)},
                                        {0}};
static const lk_param match_params[] = {
    {LK_PARAM(percentile, FIXED), LK_RANGE(1, 0, 49)}, {LK_PARAM(overlap, FLAG), .initial = 0}, {0}};

LK_KERNEL static void scale_levels(float *values, float slope, float shift, int count) {
    for (int i = 0; i < count; i++) values[i] = values[i] * slope + shift;
}

static void grade(const void *own, float *r, float *g, float *b, int count) {
    const settings *s = own;
    for (int c = 0; c < 3; c++) {
        float *values = (float *[]){r, g, b}[c];
        const float slope = (s->gain[c] - s->lift[c]) / (s->white_point[c] - s->black_point[c]),
                    exposure = exp2f(s->exposure);
        scale_levels(values, slope * exposure,
                     (s->lift[c] - slope * s->black_point[c]) * exposure + s->offset[c], count);
        for (int i = 0; s->gamma[c] != 1 && i < count; i++)
            if (values[i] > 0) values[i] = powf(values[i], 1 / s->gamma[c]);
    }
}

static lk_status check_points(const void *own, int frame, lk_error *err) {
    const settings *s = own;
    for (int c = 0; c < 3; c++)
        if (fabsf(s->white_point[c] - s->black_point[c]) < 1e-6f)
            return lk_fail(err, LK_BAD_INPUT, "black_point and white_point are the same at frame %d", frame);
    return LK_OK;
}

// A pixel counts if it is mostly covered in the picture, and in each of the others that is not NULL.
static int gather(float *out, const lk_image *picture, int channel, const lk_image *const others[2]) {
    const size_t area = lk_image_area(picture);
    size_t covered = 0;
    int count = 0;
    for (int pass = 0; pass < 2; pass++) // the first counts, so that a small subject is not thinned out
        for (size_t at = 0, stride = pass ? covered / SAMPLES + 1 : 0, seen = 0; at < area; at++) {
            const float alpha = lk_image_plane(picture, 3)[at];
            if (!(alpha > 0.5f) || (others[0] && lk_image_plane(others[0], 3)[at] <= 0.5f) ||
                (others[1] && lk_image_plane(others[1], 3)[at] <= 0.5f))
                continue;
            if (!pass) covered++;
            if (pass && seen++ % stride == 0) out[count++] = lk_image_plane(picture, channel)[at] / alpha;
        }
    return count;
}

static lk_status measure(lk_step *step, lk_error *err) {
    settings *s = step->settings;
    lk_image values;
    const lk_status status =
        lk_step_scratch(&values, step, &(lk_image){.width = SAMPLES, .height = 1}, 1, err);
    if (status) return status;
    for (int c = 0; c < 3; c++) {
        for (int side = INPUT; side <= REFERENCE; side++) {
            const lk_image *const others[2] = {s->overlap ? step->in[!side] : NULL,
                                               side == INPUT || s->overlap ? step->in[AREA] : NULL};
            const int count = gather(values.pixels, step->in[side], c, others);
            if (!count)
                return lk_fail(
                    err, LK_BAD_INPUT,
                    "finds nothing opaque to measure in its %s at frame %d; choose another \"measure_frame\"",
                    side ? "reference" : "input", step->frame);
            (side ? s->lift : s->black_point)[c] = lk_select(values.pixels, count, s->percentile / 100);
            (side ? s->gain : s->white_point)[c] = lk_select(values.pixels, count, 1 - s->percentile / 100);
        }
        s->gamma[c] = 1;
        if (s->white_point[c] - s->black_point[c] > 1e-6f) continue;
        // A flat colour has no range to stretch, and moves to the middle.
        s->lift[c] = (s->lift[c] + s->gain[c]) / 2, s->gain[c] = s->lift[c] + 1,
        s->white_point[c] = s->black_point[c] + 1;
    }
    return LK_OK;
}

static lk_status prepare(lk_node_facts *facts, void *own, const lk_node_facts *const *inputs, lk_error *err) {
    const lk_node_facts *other = inputs[REFERENCE];
    if (!((settings *)own)->overlap || (other->width == facts->width && other->height == facts->height))
        return LK_OK;
    return lk_fail(err, LK_BAD_INPUT, "is %dx%d pixels, and cannot overlap a reference of %dx%d",
                   facts->width, facts->height, other->width, other->height);
}

const lk_op lk_op_grade = {.name = "grade",
                           .inputs = {{.name = "input"}},
                           LK_OP_SETTINGS(grade_params),
                           .in_place = true,
                           .masked = true,
                           .check_frame = check_points,
                           .color = grade};
const lk_op lk_op_match = {.name = "match",
                           .inputs = {{.name = "input"},
                                      {.name = "reference", .any_size = true, .use = LK_FOR_MEASURING},
                                      {.name = "area", .optional = true, .use = LK_FOR_MEASURING}},
                           LK_OP_SETTINGS(match_params),
                           .in_place = true,
                           .masked = true,
                           .prepare = prepare,
                           .measure = measure,
                           .color = grade};
