#include "reconstruct/maps/gradient/subsurface.h"

#include "core/memory.h"
#include "reconstruct/maps/gradient/spectra.h"

#include <string.h>

// The innermost rings hold what the window leaks of the broad shape, and the outermost aliases.
enum { PATCHES = 32, FIRST_RING = 2, RINGS = LK_SPECTRA_PATCH / 4, RADII = 400 };

static const float ring_rad = 2 * LK_PI / LK_SPECTRA_PATCH, least_radius_px = 0.01f, radius_ratio = 1.02f;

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

// 0 if no ring stands clear of its noise.
static float fit_radius_px(const ring rings[RINGS]) {
    float best_px = 0;
    double least = DBL_MAX;
    for (int step = 0; step < RADII; step++) {
        const float radius_px = least_radius_px * powf(radius_ratio, (float)step);
        double misfit = 0;
        for (int r = FIRST_RING; r < RINGS; r++)
            if (rings[r].signal > 0.3 * rings[r].noise)
                misfit += lk_square((float)(rings[r].shared / rings[r].signal) -
                                    lk_subsurface_transfer(radius_px * ring_rad * (float)r)) /
                          (float)r;
        if (misfit > 0 && misfit < least) least = misfit, best_px = radius_px;
    }
    return best_px;
}

lk_status lk_subsurface_radii(float radius_mm[3], const lk_image *samples, float spacing_mm, lk_error *err) {
    const lk_image serves = lk_image_channels(samples, samples->channels - 1, 1);
    lk_spectra *spectra = NULL;
    lk_status status;
    memset(radius_mm, 0, 3 * sizeof *radius_mm);
    LK_TRY(LK_ALLOCATE(spectra, 1, err));
    for (int color = 0; color < 3; color++) {
        ring rings[RINGS] = {{0}};
        LK_TRY(lk_spectra_measure(spectra, samples, 1 + color, &serves, PATCHES, err));
        sum_rings(rings, spectra);
        radius_mm[color] = spacing_mm * fit_radius_px(rings);
    }
done:
    free(spectra);
    return status;
}
