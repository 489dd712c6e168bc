#include "render/comp/op.h"

#include <assert.h>
#include <string.h>

// Under this, colour is light that covers nothing, such as a glow or a reflection.
#define LEAST_COVER 1e-6f

lk_status lk_step_scratch(lk_image *out, lk_step *step, const lk_image *like, int channels, lk_error *err) {
    assert(step->scratch_count < LK_STEP_SCRATCH);
    const lk_status status = lk_pool_take(out, step->pool, like->width, like->height, channels, err);
    if (!status) step->scratch[step->scratch_count++] = *out;
    return status;
}

lk_status lk_step_copy(lk_image *out, lk_step *step, const lk_image *image, int first, int count,
                       lk_error *err) {
    const lk_status status = lk_step_scratch(out, step, image, count, err);
    if (!status)
        memcpy(out->pixels, lk_image_plane(image, first),
               (size_t)count * lk_image_area(image) * sizeof(float));
    return status;
}

void lk_step_end(lk_step *step) {
    while (step->scratch_count) lk_pool_give(step->pool, &step->scratch[--step->scratch_count]);
}

LK_KERNEL static void take_cover_out(float *restrict color, const float *restrict alpha, int count) {
    for (int i = 0; i < count; i++) color[i] /= alpha[i] > LEAST_COVER ? alpha[i] : 1;
}

// Light that covers nothing loses what black became, or a lift would fog every clear pixel.
LK_KERNEL static void put_cover_back(float *restrict color, const float *restrict alpha, float black,
                                     int count) {
    for (int i = 0; i < count; i++)
        color[i] = alpha[i] > LEAST_COVER ? color[i] * alpha[i] : color[i] - black;
}

static void recolor_row(const lk_step *step, const lk_op *op, int y) {
    const lk_rgba_row row = lk_rgba_at(&step->out, y);
    const int width = step->out.width;
    float black[3] = {0};
    op->color(step->settings, &black[0], &black[1], &black[2], 1);
    for (int c = 0; c < 3; c++) take_cover_out(lk_image_row(&step->out, c, y), row.a, width);
    op->color(step->settings, row.r, row.g, row.b, width);
    for (int c = 0; c < 3; c++) put_cover_back(lk_image_row(&step->out, c, y), row.a, black[c], width);
}

lk_status lk_step_work(lk_step *step, const lk_op *op, lk_error *err) {
    if (op->run) {
        const lk_status status = op->run(step, err);
        lk_step_end(step);
        return status;
    }
    LK_EACH_ROW
    for (int y = 0; y < step->out.height; y++) {
        if (op->row)
            op->row(step, y);
        else
            recolor_row(step, op, y);
    }
    return LK_OK;
}

lk_status lk_facts_set_size(lk_node_facts *facts, const int size[2], lk_error *err) {
    if (size[0]) facts->width = size[0], facts->height = size[1];
    return facts->width ? LK_OK : lk_fail(err, LK_BAD_INPUT, "needs a \"size\", or a node to be \"like\"");
}

lk_status lk_step_motion(lk_homography *out, const lk_step *step, const lk_track2d *track, lk_error *err) {
    *out = lk_homography_shift(0, 0);
    if (!track || lk_track2d_motion(out, track, step->time)) return LK_OK;
    return lk_fail(err, LK_BAD_INPUT, "the track's points coincide, lie in a line or cross over at frame %g",
                   step->time);
}
