// A patch from elsewhere in the picture, or from another, painted in through a matte.
#include "core/image/filter.h"
#include "render/comp/ops/table.h"
#include "render/comp/ops/warp.h"

typedef struct {
    float offset[2];
    const lk_track2d *track;
    bool heal;
} settings;

static const lk_param params[] = {{LK_PARAM(offset, NUMBERS), LK_RANGE(0, -LK_FAR_PX, LK_FAR_PX)},
                                  {LK_PARAM(track, TRACK), .required = false},
                                  {LK_PARAM(heal, FLAG), .initial = 0},
                                  {0}};

enum { INPUT, MATTE, SOURCE };

// Adds to the patch a smooth continuation of how it differs from the picture around the matte.
static lk_status heal(lk_step *step, lk_error *err) {
    lk_image gap, outside;
    lk_status status;
    LK_TRY(lk_step_copy(&gap, step, step->in[INPUT], 0, 3, err));
    LK_TRY(lk_step_copy(&outside, step, step->in[MATTE], 3, 1, err));
    const size_t area = lk_image_area(&gap);
    for (size_t i = 0; i < area; i++) outside.pixels[i] = outside.pixels[i] < 0.01f ? 1 : 0;
    for (size_t i = 0; i < 3 * area; i++) gap.pixels[i] -= step->out.pixels[i];
    LK_TRY(
        lk_image_blur_weighted(&gap, &outside, 2, step->job, err)); // or the rim's grain would streak inward
    LK_TRY(lk_image_fill(&gap, &outside, step->job, err));
    for (size_t i = 0; i < 3 * area; i++) step->out.pixels[i] += gap.pixels[i];
done:
    return status;
}

static lk_status run(lk_step *step, lk_error *err) {
    const settings *s = step->settings;
    lk_homography motion, back = lk_homography_shift(0, 0);
    lk_status status;
    LK_TRY(lk_step_motion(&motion, step, s->track, err));
    // A source stands as in the track's reference frame. The picture itself has moved since, and the offset
    // with it.
    if (!step->in[SOURCE]) (void)lk_homography_invert(&back, motion);
    const lk_homography shift =
        lk_homography_compose(lk_homography_shift(-s->offset[0], -s->offset[1]), back);
    lk_picture_warp(step, step->in[step->in[SOURCE] ? SOURCE : INPUT], lk_homography_compose(motion, shift),
                    &(lk_warp_options){LK_SIEVE_CUBIC, true, true});
    if (s->heal) LK_TRY(heal(step, err));
    LK_EACH_ROW
    for (int y = 0; y < step->out.height; y++)
        for (int c = 0; c < 4; c++) {
            const float *under = lk_image_row(step->in[INPUT], c, y),
                        *cover = lk_image_row(step->in[MATTE], 3, y);
            float *row = lk_image_row(&step->out, c, y);
            for (int x = 0; x < step->out.width; x++)
                row[x] = lk_mix(under[x], row[x], lk_clamp(cover[x], 0, 1));
        }
done:
    return status;
}

const lk_op lk_op_clone = {
    .name = "clone",
    .inputs = {{.name = "input"}, {.name = "matte"}, {.name = "source", .optional = true, .any_size = true}},
    LK_OP_SETTINGS(params),
    .masked = true,
    .moves = true,
    .run = run};
