#include "acquire/virtual/bust/skin.h"

#include "acquire/virtual/random.h"
#include "core/optics/lobe.h"

typedef struct {
    float patches[LK_RUN], blotches[LK_RUN], tan[LK_RUN], mottle[LK_RUN], speckle[LK_RUN];
    float rising_lines[LK_RUN], falling_lines[LK_RUN];
    float pores[LK_RUN], large_pores[LK_RUN], stubble[LK_RUN], freckles[LK_RUN], spots[LK_RUN];
} patterns;

static void draw_patterns(patterns *out, const lk_run *run, uint32_t seed) {
    uint32_t n = 0;
    lk_noise_clouds(out->patches, run, 11, lk_random_bits(seed, n++));
    lk_noise_clouds(out->blotches, run, 3.4f, lk_random_bits(seed, n++));
    lk_noise_clouds(out->tan, run, 2.3f, lk_random_bits(seed, n++));
    lk_noise_clouds(out->mottle, run, 1.1f, lk_random_bits(seed, n++));
    lk_noise_clouds(out->speckle, run, 0.42f, lk_random_bits(seed, n++));
    lk_noise_grain(out->rising_lines, run, lk_unit((lk_vec3){-4, 8, 4}), 0.42f, 1.9f,
                   lk_random_bits(seed, n++));
    lk_noise_grain(out->falling_lines, run, lk_unit((lk_vec3){4, 8, -4}), 0.42f, 1.9f,
                   lk_random_bits(seed, n++));
    lk_noise_dots(out->pores, run, 0.62f, 0.31f, lk_random_bits(seed, n++));
    lk_noise_dots(out->large_pores, run, 1, 0.48f, lk_random_bits(seed, n++));
    lk_noise_dots(out->stubble, run, 0.48f, 0.21f, lk_random_bits(seed, n++));
    lk_noise_dots(out->freckles, run, 2.8f, 1, lk_random_bits(seed, n++));
    lk_noise_dots(out->spots, run, 9, 1.8f, lk_random_bits(seed, n++));
}

// In wider texels the fine patterns fade, as they would if each texel averaged them.
#define FINEST_MM 0.16f

// What its dots average to, where texels are too coarse to show them.
#define MEAN_STUBBLE 0.037f

// A line lies where its noise crosses zero.
LK_INLINE float furrow(float noise) { return lk_smoothstep(0.45f, 0, fabsf(noise)); }

// Close to exp(-depth), and it vectorises.
LK_INLINE float transmitted(float depth) { return lk_square(lk_square(lk_square(1 / (1 + depth / 8)))); }

// Optical depths, there and back, of a unit of each pigment in red, green and blue.
static const float unpigmented[3] = {0.8f, 0.78f, 0.72f};
static const float melanin_depth[3] = {0.45f, 0.65f, 0.88f}, blood_depth[3] = {0.05f, 0.3f, 0.3f};
static const float shade_depth[3] = {0.58f, 0.55f, 0.38f};
static const float hair_albedo[3] = {0.028f, 0.015f, 0.009f};

// How much of each fine feature a texel holds.
typedef struct {
    float sharpness; // 1 where the texel resolves them
    float pore, line, beard, whisker, hair;
} detail;

LK_INLINE detail find_detail(const lk_skin_sites *sites, const patterns *n, int i) {
    detail d = {.sharpness = lk_min(FINEST_MM / sites->texel_mm[i], 1)};
    float coarseness = sites->traits[LK_TRAIT_PORES][i];
    float small = lk_min(1.3f * coarseness, 0.8f), large = 1.3f * lk_clamp(coarseness - 0.3f, 0, 0.7f);
    d.pore = d.sharpness * (small * n->pores[i] + large * n->large_pores[i]);
    float criss_cross = lk_max(furrow(n->rising_lines[i]), furrow(n->falling_lines[i]));
    d.line = d.sharpness * sites->traits[LK_TRAIT_LINES][i] * criss_cross;
    d.beard = sites->traits[LK_TRAIT_STUBBLE][i] * (1 + 0.12f * n->blotches[i] + 0.2f * n->mottle[i]);
    d.whisker = d.beard * lk_mix(MEAN_STUBBLE, n->stubble[i], d.sharpness);
    d.hair = sites->inks[LK_INK_HAIR][i] + 1.5f * d.whisker + 0.075f * d.beard;
    return d;
}

LK_INLINE float find_melanin(const lk_skin_sites *sites, const patterns *n, int i, detail d, float of_tone) {
    float even = sites->traits[LK_TRAIT_MELANIN][i] + 0.08f * n->tan[i] + 0.07f * d.sharpness * n->speckle[i];
    float freckle = 0.45f * n->freckles[i] * (1 + n->patches[i]) + 0.6f * n->spots[i];
    return of_tone * even + sites->traits[LK_TRAIT_FRECKLES][i] * freckle + sites->inks[LK_INK_MELANIN][i] +
           0.22f * d.pore;
}

LK_INLINE float find_blood(const lk_skin_sites *sites, const patterns *n, int i, detail d) {
    float uneven = 0.15f * n->patches[i] + 0.19f * n->blotches[i] + 0.2f * n->mottle[i];
    float flush =
        sites->traits[LK_TRAIT_BLOOD][i] * (1 + (1 - 0.5f * sites->traits[LK_TRAIT_LIP][i]) * uneven);
    return flush + sites->inks[LK_INK_BLOOD][i] + 0.2f * d.pore + 0.06f * d.line - 0.08f * d.beard;
}

LK_INLINE float find_specular(const lk_skin_sites *sites, const patterns *n, int i, detail d) {
    float gain = 0.92f + 0.22f * sites->traits[LK_TRAIT_OIL][i] + 0.06f * n->tan[i] - 0.25f * d.pore;
    return LK_SKIN_REFLECTANCE * lk_clamp(gain, 0.2f, 1.4f) * transmitted(0.3f * lk_min(d.hair, 3));
}

// Relief too fine for the texel widens the lobe instead.
LK_INLINE float find_roughness(const lk_skin_sites *sites, const patterns *n, int i, detail d) {
    float gloss = 0.08f * sites->traits[LK_TRAIT_OIL][i] + 0.08f * sites->traits[LK_TRAIT_LIP][i];
    float matte = 0.06f * (d.pore + d.hair) + 0.05f * (1 - d.sharpness);
    return lk_clamp(0.34f - gloss + matte + 0.02f * n->blotches[i], 0.2f, 0.55f);
}

LK_INLINE float find_displacement_mm(const lk_skin_sites *sites, const patterns *n, int i, detail d) {
    float lumps = 0.09f * n->patches[i] + 0.03f * (n->blotches[i] + n->tan[i]);
    float peel = (0.01f + 0.016f * sites->traits[LK_TRAIT_PORES][i]) * n->mottle[i] +
                 0.008f * d.sharpness * n->speckle[i];
    float hairs = 0.035f * d.whisker + 0.025f * lk_min(sites->inks[LK_INK_HAIR][i], 3);
    return lumps + peel + hairs - 0.09f * d.pore - 0.018f * d.line - sites->inks[LK_INK_GROOVE_MM][i];
}

LK_KERNEL static void compose_skin(lk_skin_texels *restrict out, const lk_skin_sites *restrict sites,
                                   const patterns *restrict n, float tone_melanin) {
    for (int i = 0; i < LK_RUN; i++) {
        const detail d = find_detail(sites, n, i);
        float melanin = find_melanin(sites, n, i, d, tone_melanin), blood = find_blood(sites, n, i, d);
        float shade = sites->traits[LK_TRAIT_SHADE][i] + 0.13f * d.beard;
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++) {
            float depth = melanin * melanin_depth[c] + blood * blood_depth[c] + shade * shade_depth[c];
            out->albedo[c][i] =
                lk_mix(hair_albedo[c], unpigmented[c] * transmitted(depth), transmitted(d.hair));
        }
        out->specular[i] = find_specular(sites, n, i, d);
        out->roughness[i] = find_roughness(sites, n, i, d);
        out->displacement_mm[i] = find_displacement_mm(sites, n, i, d);
    }
}

void lk_skin_shade(lk_skin_texels *out, const lk_skin_sites *sites, float tone, uint32_t seed) {
    patterns n;
    draw_patterns(&n, &sites->points, seed);
    compose_skin(out, sites, &n, 0.55f + tone * (0.8f + 3.6f * tone));
}
