#include "render/path/pixel_filter.h"

#define GAUSSIAN_SIGMA_PX 0.4f

const char *const lk_pixel_filter_names[] = {"box", "triangle", "gaussian", "mitchell", NULL};

// Mitchell and Netravali's cubic with B = C = 1/3, which turns negative at 8/7.
static float mitchell(float x) {
    return x < 1 ? (21 * x - 36) * x * x + 16 : ((-7 * x + 36) * x - 60) * x + 32;
}

static float height(lk_pixel_filter filter, float x) {
    const float heights[] = {1, 1 - x, expf(-0.5f * lk_square(x / GAUSSIAN_SIGMA_PX)), fabsf(mitchell(x))};
    return heights[filter];
}

lk_filter_table lk_filter_table_make(lk_pixel_filter filter) {
    enum { FINE = 2048 };
    const float reach_px = (const float[]){0.5f, 1, 1.5f, 2}[filter], width_px = 2 * reach_px / FINE;
    float areas[FINE + 1] = {0};
    for (int i = 0; i < FINE; i++)
        areas[i + 1] = areas[i] + height(filter, fabsf(((float)i + 0.5f) * width_px - reach_px));
    lk_filter_table table = {.negative_beyond_px = filter == LK_PIXEL_MITCHELL ? 8.0f / 7 : INFINITY};
    for (int step = 0, i = 0; step <= LK_FILTER_STEPS / 2; step++) {
        // The outermost samples stop a little short, or they would be spread evenly over a long, thin tail.
        const float area =
            areas[FINE] * (step || filter == LK_PIXEL_BOX ? (float)step : 0.1f) / LK_FILTER_STEPS;
        while (areas[i + 1] < area) i++;
        table.offsets_px[step] =
            ((float)i + (area - areas[i]) / (areas[i + 1] - areas[i])) * width_px - reach_px;
        table.offsets_px[LK_FILTER_STEPS - step] = -table.offsets_px[step];
    }
    return table;
}
