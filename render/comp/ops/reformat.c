// A new size and pixel aspect. Each row of the result is filtered down the source and then across, with the
// edge repeated.
#include "core/memory.h"
#include "render/comp/ops/sieve.h"
#include "render/comp/ops/table.h"

#include <omp.h>
#include <string.h>

enum { FIT, FILL, STRETCH, CENTRE };

typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));

// The result's pixels from `start` to `end` show the picture. Each has `taps` weights for the source's from
// firsts[i] on.
typedef struct {
    int start, end, taps;
    int *firsts;
    float *weights;
} axis;

typedef struct {
    int size[2], fit, filter;
    float scale, pixel_aspect;
    bool clamp;
    axis axes[2];
} settings;

static const lk_param params[] = {
    {LK_PARAM(size, WHOLE), LK_RANGE(0, 1, LK_FOOTAGE_MAX_SIDE)},
    {LK_PARAM(scale, FIXED), LK_RANGE(1, 0.001f, 100)},
    {LK_PARAM(pixel_aspect, FIXED), LK_RANGE(0, 0.1f, 10)},
    {LK_PARAM(fit, CHOICE), .initial = -1, .choices = LK_NAMES("fit", "fill", "stretch", "centre")},
    {LK_PARAM(filter, CHOICE), .initial = -1, .choices = lk_sieve_names},
    {LK_PARAM(clamp, FLAG), .initial = 0},
    {0}};

// The `source` pixels are drawn `shown` long, in the middle of `length`.
static lk_status plan_axis(axis *out, lk_sieve sieve, int source, int shown, int length, lk_error *err) {
    const double step = (double)source / shown, scale = fmax(step, 1);
    const int origin = (length - shown) / 2;
    *out = (axis){lk_max_int(origin, 0), lk_min_int(origin + shown, length),
                  (lk_sieve_taps(sieve, scale) + 3) / 4 * 4, NULL, NULL};
    float *unfolded = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(unfolded, out->taps, err));
    LK_TRY(LK_ALLOCATE(out->firsts, length, err));
    LK_TRY(LK_ALLOCATE(out->weights, (size_t)length * (size_t)out->taps, err));
    for (int i = out->start; i < out->end; i++) {
        int first;
        const int count = lk_sieve_weights(unfolded, &first, sieve, (i - origin + 0.5) * step - 0.5, scale);
        out->firsts[i] = lk_clamp_int(first, 0, source - 1);
        float *weights = out->weights + (size_t)i * (size_t)out->taps;
        for (int k = 0; k < count; k++)
            weights[lk_clamp_int(first + k, 0, source - 1) - out->firsts[i]] += unfolded[k];
    }
done:
    free(unfolded);
    return status;
}

static lk_status prepare(lk_node_facts *facts, void *own, const lk_node_facts *const *inputs, lk_error *err) {
    settings *s = own;
    const lk_node_facts *in = inputs[0];
    const float earlier_aspect = facts->pixel_aspect;
    if (s->pixel_aspect > 0) facts->pixel_aspect = s->pixel_aspect;
    const double width = round(
        (s->size[0] ? s->size[0] : (double)facts->width * earlier_aspect / facts->pixel_aspect) * s->scale);
    const double height = round((s->size[0] ? s->size[1] : facts->height) * (double)s->scale);
    if (fmin(width, height) < 1 || fmax(width, height) > LK_FOOTAGE_MAX_SIDE)
        return lk_fail(err, LK_BAD_INPUT, "would be %.0fx%.0f pixels; the limits are 1 to %d a side", width,
                       height, LK_FOOTAGE_MAX_SIDE);
    facts->width = (int)width, facts->height = (int)height;
    // Where no frame is named, the whole picture is the frame, whatever rounding has done to its shape.
    const int fit = s->fit >= 0 ? s->fit : s->size[0] || inputs[1] ? FIT : STRETCH;
    const double natural = (double)in->width * in->pixel_aspect / facts->pixel_aspect,
                 across = width / natural, down = height / in->height;
    const double zoom = fit == FIT ? fmin(across, down) : fit == FILL ? fmax(across, down) : 1;
    const int shown[2] = {
        fit == STRETCH ? facts->width : (int)fmin(fmax(round(natural * zoom), 1), INT_MAX / 2),
        fit == STRETCH ? facts->height : (int)fmin(fmax(round(in->height * zoom), 1), INT_MAX / 2)};
    const bool larger = shown[0] > in->width || shown[1] > in->height,
               same = shown[0] == in->width && shown[1] == in->height;
    const lk_sieve sieve = s->filter >= 0 ? (lk_sieve)s->filter
                           : same         ? LK_SIEVE_BOX
                           : larger       ? LK_SIEVE_BLACKMAN_HARRIS
                                          : LK_SIEVE_LANCZOS3;
    const lk_status status = plan_axis(&s->axes[0], sieve, in->width, shown[0], facts->width, err);
    return status ? status : plan_axis(&s->axes[1], sieve, in->height, shown[1], facts->height, err);
}

LK_KERNEL static void resize_down(float *restrict line, const lk_image *in, int channel, int first,
                                  const float *restrict weights, int taps) {
    const int width = in->width;
    memset(line, 0, (size_t)width * sizeof *line);
    for (int k = 0; k < taps; k += 4) {
        const float *rows[4], a = weights[k], b = weights[k + 1], c = weights[k + 2], d = weights[k + 3];
        if (a == 0 && b == 0 && c == 0 && d == 0) continue;
        for (int i = 0; i < 4; i++)
            rows[i] = lk_image_row(in, channel, lk_min_int(first + k + i, in->height - 1));
#pragma omp simd
        for (int x = 0; x < width; x++)
            line[x] += (a * rows[0][x] + b * rows[1][x]) + (c * rows[2][x] + d * rows[3][x]);
    }
}

// With the four planes side by side, a tap is one vector.
LK_KERNEL static void resize_across(lk_rgba_row out, const lk_image *lines, const axis *plan, int width) {
    const float *r = lines->pixels, *g = r + lines->width, *b = g + lines->width, *a = b + lines->width;
    float *restrict packed = lk_image_row(lines, 0, 4);
#pragma omp simd
    for (int x = 0; x < width; x++)
        packed[4 * x] = r[x], packed[4 * x + 1] = g[x], packed[4 * x + 2] = b[x], packed[4 * x + 3] = a[x];
    memset(packed + 4 * width, 0, (size_t)plan->taps * sizeof(quad));
    for (int x = plan->start; x < plan->end; x++) {
        const quad *pixels = (const quad *)packed + plan->firsts[x];
        const float *w = plan->weights + (size_t)x * (size_t)plan->taps;
        quad sum = {0};
        for (int k = 0; k < plan->taps; k += 4)
            sum += (pixels[k] * w[k] + pixels[k + 1] * w[k + 1]) +
                   (pixels[k + 2] * w[k + 2] + pixels[k + 3] * w[k + 3]);
        out.r[x] = sum[0], out.g[x] = sum[1], out.b[x] = sum[2], out.a[x] = sum[3];
    }
}

static lk_status run(lk_step *step, lk_error *err) {
    const settings *s = step->settings;
    const axis *across = &s->axes[0], *down = &s->axes[1];
    const lk_image *in = step->in[0], *out = &step->out;
    lk_image lines;
    const lk_status status =
        lk_step_scratch(&lines, step, &(lk_image){.width = in->width + across->taps, .height = 8},
                        lk_job_threads(step->job), err);
    if (status) return status;
    if (across->end - across->start < out->width || down->end - down->start < out->height)
        memset(out->pixels, 0, 4 * lk_image_area(out) * sizeof(float));
    LK_EACH_ROW
    for (int y = down->start; y < down->end; y++) {
        const lk_image own = lk_image_channels(&lines, omp_get_thread_num(), 1);
        for (int c = 0; c < 4; c++)
            resize_down(lk_image_row(&own, 0, c), in, c, down->firsts[y],
                        down->weights + (size_t)y * (size_t)down->taps, down->taps);
        resize_across(lk_rgba_at(out, y), &own, across, in->width);
        if (s->clamp) lk_sieve_clamp_row(out, y);
    }
    return LK_OK;
}

static void release(void *own) {
    const settings *s = own;
    for (int i = 0; i < 2; i++) free(s->axes[i].firsts), free(s->axes[i].weights);
}

const lk_op lk_op_reformat = {.name = "reformat",
                              .inputs = {{.name = "input", .any_size = true}, LK_INPUT_LIKE},
                              LK_OP_SETTINGS(params),
                              .prepare = prepare,
                              .run = run,
                              .release = release};
