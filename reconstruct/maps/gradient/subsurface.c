#include "reconstruct/maps/gradient/subsurface.h"

#include "core/memory.h"
#include "reconstruct/maps/gradient/spectra.h"

#include <stdbool.h>
#include <string.h>

// The innermost rings hold what the window leaks of the broad shape, and the outermost aliases.
enum { PATCHES = 64, FIRST_RING = 2, RINGS = LK_SPECTRA_PATCH / 4, RADII = 400 };

static const float ring_rad = 2 * LK_PI / LK_SPECTRA_PATCH, least_radius_px = 0.01f, radius_ratio = 1.02f;

// A coarser grid does not resolve the blur of skin.
static const float widest_spacing_mm = 0.6f;

// Each ring's signal in the specular slopes, what the diffuse ones share of it, and its noise.
typedef struct {
    double signal, shared, noise;
} ring;

static void sum_rings(ring rings[RINGS], const lk_spectra *spectra) {
    for (int i = 1; i < LK_SPECTRA_AREA; i++) {
        const lk_vec2 k = lk_spectra_frequency(i);
        const long r = lroundf(sqrtf(k.x * k.x + k.y * k.y) / ring_rad);
        if (r >= RINGS) continue;
        rings[r].signal += spectra->along[i][0][0] - spectra->across[i][0][0];
        rings[r].shared += spectra->along[i][0][1] - spectra->across[i][0][1];
        rings[r].noise += spectra->across[i][0][0];
    }
}

static bool is_clear(const ring *r) { return r->signal > 0.3 * r->noise; }

// The best radius, and its misfit, if the diffuse slopes read `gain` times the specular ones.
static lk_vec2 fit_radius(const ring rings[RINGS], float gain) {
    lk_vec2 best = {0, FLT_MAX};
    float radius_px = least_radius_px;
    for (int step = 0; step < RADII; step++) {
        float misfit = 0;
        for (int r = FIRST_RING; r < RINGS; r++)
            if (is_clear(&rings[r]))
                misfit += lk_square(
                    (float)((rings[r].shared - rings[r].signal * gain *
                                                   lk_subsurface_transfer(radius_px * ring_rad * (float)r)) /
                            (rings[r].signal + rings[r].noise)));
        if (misfit < best.y) best = (lk_vec2){radius_px, misfit};
        radius_px *= radius_ratio;
    }
    return best;
}

// An error in the lobe's model scales the specular slopes, alike against all three colours.
static void fit_radii(float radius_mm[3], ring rings[3][RINGS], float spacing_mm) {
    float least = FLT_MAX;
    for (int percent = 80; percent <= 110; percent += 2) {
        lk_vec2 fits[3];
        for (int color = 0; color < 3; color++) fits[color] = fit_radius(rings[color], (float)percent / 100);
        const float misfit = fits[0].y + fits[1].y + fits[2].y;
        for (int color = 0; misfit < least && color < 3; color++)
            radius_mm[color] = fits[color].x * spacing_mm;
        least = lk_min(misfit, least);
    }
}

lk_status lk_subsurface_radii(float radius_mm[3], const lk_image *samples, float spacing_mm, lk_error *err) {
    const lk_image serves = lk_image_channels(samples, samples->channels - 1, 1);
    ring rings[3][RINGS] = {{{0}}};
    lk_spectra *spectra = NULL;
    lk_status status;
    memset(radius_mm, 0, 3 * sizeof *radius_mm);
    if (spacing_mm > widest_spacing_mm) return LK_OK;
    LK_TRY(LK_ALLOCATE(spectra, 1, err));
    for (int color = 0; color < 3; color++) {
        LK_TRY(lk_spectra_measure(spectra, samples, 1 + color, &serves, PATCHES, err));
        sum_rings(rings[color], spectra);
    }
    int clear = 0;
    for (int r = FIRST_RING; r < RINGS; r++) clear += is_clear(&rings[0][r]);
    if (clear >= RINGS / 2) fit_radii(radius_mm, rings, spacing_mm);
done:
    free(spectra);
    return status;
}
