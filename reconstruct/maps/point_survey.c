#include "reconstruct/maps/point_survey.h"

#include "core/image/statistics.h"

enum { RUN_COUNT = 512, RUN_PIXELS = 16, KEPT_PIXELS = 4, KEPT_RUNS = LK_PATCH_PIXELS / KEPT_PIXELS };

// Black paint returns a few hundredths of what white does; this share is flare and stray light.
static const float faintest_share = 0.005f;

// A low-discrepancy sequence on the plastic number: any first part of it covers the picture evenly.
static lk_rect run_rect(const lk_camera *camera, int index) {
    int width = lk_min_int(RUN_PIXELS, camera->width);
    double x = fmod(0.5 + index * 0.7548776662, 1), y = fmod(0.5 + index * 0.5698402910, 1);
    return (lk_rect){(int)(x * (camera->width - width + 1)), (int)(y * camera->height), width, 1};
}

// Paint scales all of a pixel's readings alike, so noise is what keeps two pixels' readings from being in
// proportion. They are taken two apart, since neighbours share samples of a raw file's mosaic.
static void measure_run(float *brightness, float *noise, lk_tile *tile, const lk_point_shots *shots,
                        lk_rect rect) {
    double sum = 0, squares[RUN_PIXELS] = {0}, products[RUN_PIXELS] = {0}, spare = 0;
    for (int i = 0; i < shots->count; i++) {
        double grey[RUN_PIXELS];
        lk_frames_tile(tile, shots->frames, shots->shots[i].frame, rect);
        for (int x = 0; x < rect.width; x++) {
            grey[x] = lk_point_grey(shots->grey, tile->rgb[0][0][x], tile->rgb[1][0][x], tile->rgb[2][0][x]);
            sum += grey[x], squares[x] += grey[x] * grey[x];
            if (x >= 2) products[x] += grey[x] * grey[x - 2];
        }
    }
    for (int x = 2; x < rect.width; x++)
        spare += 2 * fmax(squares[x] * squares[x - 2] - products[x] * products[x], 0) /
                 (squares[x] + squares[x - 2] + DBL_MIN);
    *brightness = (float)(sum / (shots->count * rect.width));
    *noise = (float)sqrt(spare / ((shots->count - 1) * lk_max_int(rect.width - 2, 1)));
}

// Runs of pure black count too, though lk_image_quantile would pass over them.
static float quantile(float values[RUN_COUNT], float share) {
    for (int i = 0; i < RUN_COUNT; i++) values[i] = lk_max(values[i], FLT_MIN);
    return lk_image_quantile(&(lk_image){RUN_COUNT, 1, 1, values}, NULL, share);
}

float lk_point_survey(lk_point_patch *patch, const lk_point_shots *shots) {
    const lk_camera *camera = &shots->frames->camera->camera;
    float brightness[RUN_COUNT], noise[RUN_COUNT];
    for (int i = 0; i < RUN_COUNT; i++)
        measure_run(&brightness[i], &noise[i], &patch->tile, shots, run_rect(camera, i));
    // Noise alone seldom passes this many times its size, even where a file has cut it off at black.
    float margin = 1.3f + 5 / sqrtf((float)shots->count);
    float faintest = lk_max(margin * quantile(noise, 0.1f), faintest_share * quantile(brightness, 0.97f));
    for (int i = 0, kept = 0; i < 8 * KEPT_RUNS && kept < KEPT_RUNS; i++) {
        lk_rect rect = run_rect(camera, i);
        rect.width = lk_min_int(rect.width, KEPT_PIXELS);
        int first = kept * KEPT_PIXELS;
        lk_point_patch_read(patch, first, shots, rect);
        kept += patch->mean_square[first] > lk_square(faintest);
    }
    return lk_square(faintest);
}
