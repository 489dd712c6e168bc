#include "reconstruct/maps/gradient/spectra.h"

#include <kiss_fftnd.h>
#include <stdbool.h>
#include <string.h>

enum { PATCH = LK_SPECTRA_PATCH, AREA = LK_SPECTRA_AREA };

lk_vec2 lk_spectra_frequency(int index) {
    const int x = index % PATCH, y = index / PATCH;
    return (lk_vec2){2 * LK_PI / PATCH * (float)(2 * x > PATCH ? x - PATCH : x),
                     2 * LK_PI / PATCH * (float)(2 * y > PATCH ? y - PATCH : y)};
}

// A patch serves if all of it is measured and none of it is steeper than about 48 degrees.
static bool patch_serves(const lk_image *tilts, const lk_image *measured, int left, int top) {
    for (int y = top; y < top + PATCH; y += 3)
        for (int x = left; x < left + PATCH; x += 3) {
            const size_t i = lk_image_index(tilts, x, y);
            if (measured->pixels[i] <= 0 ||
                lk_square(lk_image_plane(tilts, 2)[i]) + lk_square(lk_image_plane(tilts, 3)[i]) > 0.2f)
                return false;
        }
    return true;
}

// The spectrum of one source's slopes, as x + i y, about their mean and under a Hann window.
static void transform_patch(kiss_fft_cpx spectrum[AREA], kiss_fftnd_cfg fft, const lk_image *tilts,
                            int source, int left, int top) {
    kiss_fft_cpx slopes[AREA];
    float window[PATCH];
    lk_vec2 mean = {0};
    for (int i = 0; i < PATCH; i++) window[i] = lk_square(sinf(LK_PI * ((float)i + 0.5f) / PATCH));
    for (int i = 0; i < AREA; i++) {
        const float x = lk_image_row(tilts, 2 * source, top + i / PATCH)[left + i % PATCH];
        const float y = lk_image_row(tilts, 2 * source + 1, top + i / PATCH)[left + i % PATCH];
        const float scale = 2 / lk_max(1 - x * x - y * y, 0.3f),
                    share = window[i / PATCH] * window[i % PATCH] * 4 / AREA;
        slopes[i] = (kiss_fft_cpx){x * scale, y * scale};
        mean.x += share * slopes[i].r, mean.y += share * slopes[i].i;
    }
    for (int i = 0; i < AREA; i++) {
        const float weight = window[i / PATCH] * window[i % PATCH];
        slopes[i] = (kiss_fft_cpx){(slopes[i].r - mean.x) * weight, (slopes[i].i - mean.y) * weight};
    }
    kiss_fftnd(fft, slopes, spectrum);
}

static void add_patch(lk_spectra *sums, kiss_fftnd_cfg fft, const lk_image *tilts, int second, int left,
                      int top) {
    kiss_fft_cpx spectrum[2][AREA];
    double power = 1e-12;
    for (int s = 0; s < 2; s++) transform_patch(spectrum[s], fft, tilts, s * second, left, top);
    for (int i = 0; i < AREA; i++) power += lk_square(spectrum[0][i].r) + lk_square(spectrum[0][i].i);
    for (int i = 1; i < AREA; i++) {
        const int opposite = (PATCH - i / PATCH) % PATCH * PATCH + (PATCH - i % PATCH) % PATCH;
        const lk_vec2 k = lk_spectra_frequency(i);
        const float length = sqrtf(k.x * k.x + k.y * k.y), c = k.x / length, s = k.y / length;
        lk_vec2 along[2], across[2]; // complex
        for (int source = 0; source < 2; source++) {
            const kiss_fft_cpx a = spectrum[source][i], b = spectrum[source][opposite];
            const lk_vec2 x = {a.r + b.r, a.i - b.i}, y = {a.i + b.i, b.r - a.r};
            along[source] = (lk_vec2){c * x.x + s * y.x, c * x.y + s * y.y};
            across[source] = (lk_vec2){c * y.x - s * x.x, c * y.y - s * x.y};
        }
        // Every patch has the same say, so that a few creases or hairs do not set the filter for all skin.
        for (int a = 0; a < 2; a++)
            for (int b = 0; b < 2; b++) {
                sums->along[i][a][b] += (along[a].x * along[b].x + along[a].y * along[b].y) / power;
                sums->across[i][a][b] += (across[a].x * across[b].x + across[a].y * across[b].y) / power;
            }
    }
}

lk_status lk_spectra_measure(lk_spectra *out, const lk_image *tilts, int second, const lk_image *measured,
                             int patches, lk_error *err) {
    kiss_fftnd_cfg fft = kiss_fftnd_alloc((const int[]){PATCH, PATCH}, 2, 0, NULL, NULL);
    if (!fft) return lk_fail(err, LK_NO_MEMORY, "out of memory");
    memset(out, 0, sizeof *out);
    // About a third of a picture is skin that serves.
    const int step = lk_max_int(PATCH / 2, (int)sqrt((double)lk_image_area(tilts) / (3 * patches)));
    for (int top = 0; top + PATCH <= tilts->height; top += step)
        for (int left = 0; left + PATCH <= tilts->width; left += step)
            if (patch_serves(tilts, measured, left, top))
                add_patch(out, fft, tilts, second, left, top), out->patches++;
    kiss_fft_free(fft);
    return LK_OK;
}
