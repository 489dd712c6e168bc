// Broad light and shade, taken from another picture of the same thing: a passing shadow, a flicker or a
// grade.
#include "core/image/filter.h"
#include "render/comp/ops/table.h"

enum { INPUT, REFERENCE };

#define MOST_GAIN 8.0f

typedef struct {
    float size;
} settings;

static const lk_param params[] = {{LK_PARAM(size, NUMBERS), LK_RANGE(16, 1, 2000)}, {0}};

// A pixel that is far brighter or darker than its partner may show something else, as a background does at a
// silhouette, so it counts less.
static void weigh_row(const lk_image *sums, const lk_step *step, int y) {
    const lk_image *own = &step->out, *other = step->in[REFERENCE], theirs = lk_image_channels(sums, 3, 3);
    for (size_t i = lk_image_index(own, 0, y); i < lk_image_index(own, 0, y + 1); i++) {
        const float own_alpha = lk_clamp(lk_image_plane(own, 3)[i], 0, 1),
                    other_alpha = lk_clamp(lk_image_plane(other, 3)[i], 0, 1);
        const lk_vec3 a = lk_scale(lk_highest(lk_image_get3(own, i), (lk_vec3){0}), other_alpha),
                      b = lk_scale(lk_highest(lk_image_get3(other, i), (lk_vec3){0}), own_alpha);
        const float low = lk_min(lk_luminance(a), lk_luminance(b)),
                    high = lk_max(lk_luminance(a), lk_luminance(b));
        const float weight = lk_square(lk_min(1.5f * low / (high + FLT_MIN), 1));
        lk_image_set3(sums, i, lk_scale(a, weight));
        lk_image_set3(&theirs, i, lk_scale(b, weight));
    }
}

static lk_status relight(lk_step *step, lk_error *err) {
    lk_image sums;
    lk_status status;
    LK_TRY(lk_step_scratch(&sums, step, &step->out, 6, err));
    LK_EACH_ROW
    for (int y = 0; y < sums.height; y++) weigh_row(&sums, step, y);
    LK_TRY(lk_image_blur(&sums, ((const settings *)step->settings)->size, step->job, err));
    LK_EACH_ROW
    for (int y = 0; y < sums.height; y++)
        for (int c = 0; c < 3; c++) {
            const float *ours = lk_image_row(&sums, c, y), *theirs = lk_image_row(&sums, 3 + c, y);
            float *row = lk_image_row(&step->out, c, y);
            for (int x = 0; x < sums.width; x++)
                row[x] *= lk_clamp((theirs[x] + 1e-12f) / (ours[x] + 1e-12f), 1 / MOST_GAIN, MOST_GAIN);
        }
done:
    return status;
}

const lk_op lk_op_relight = {.name = "relight",
                             .inputs = {{.name = "input"}, {.name = "reference"}},
                             LK_OP_SETTINGS(params),
                             .in_place = true,
                             .masked = true,
                             .run = relight};
