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

LK_KERNEL static void compose_skin(lk_skin_texels *restrict out, const lk_skin_sites *restrict sites,
                                   const patterns *restrict n, float tone_melanin) {
    const float(*trait)[LK_RUN] = sites->traits, (*ink)[LK_RUN] = sites->inks;
    for (int i = 0; i < LK_RUN; i++) {
        float sharp = lk_min(FINEST_MM / sites->texel_mm[i], 1), oil = trait[LK_TRAIT_OIL][i];
        float coarse = trait[LK_TRAIT_PORES][i],
              beard = trait[LK_TRAIT_STUBBLE][i] * (1 + 0.12f * n->blotches[i] + 0.2f * n->mottle[i]);
        float pore = sharp * (lk_min(1.3f * coarse, 0.8f) * n->pores[i] +
                              1.3f * lk_clamp(coarse - 0.3f, 0, 0.7f) * n->large_pores[i]);
        float lines = sharp * trait[LK_TRAIT_LINES][i] *
                      lk_max(furrow(n->rising_lines[i]), furrow(n->falling_lines[i]));
        float whisker = beard * lk_mix(MEAN_STUBBLE, n->stubble[i], sharp), lip = trait[LK_TRAIT_LIP][i];
        float freckle = trait[LK_TRAIT_FRECKLES][i] *
                        (n->freckles[i] * (0.45f + 0.45f * n->patches[i]) + 0.6f * n->spots[i]);

        float melanin =
            tone_melanin * (trait[LK_TRAIT_MELANIN][i] + 0.08f * n->tan[i] + 0.07f * sharp * n->speckle[i]) +
            freckle + ink[LK_INK_MELANIN][i] + 0.22f * pore;
        float blood = trait[LK_TRAIT_BLOOD][i] *
                          (1 + (1 - 0.6f * lip) *
                                   (0.15f * n->patches[i] + 0.19f * n->blotches[i] + 0.2f * n->mottle[i])) +
                      ink[LK_INK_BLOOD][i] + 0.2f * pore + 0.06f * lines - 0.08f * beard;
        float shade = trait[LK_TRAIT_SHADE][i] + 0.13f * beard,
              hair = ink[LK_INK_HAIR][i] + 1.5f * whisker + 0.075f * beard;
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++) {
            float depth = melanin * melanin_depth[c] + blood * blood_depth[c] + shade * shade_depth[c];
            out->albedo[c][i] =
                lk_mix(hair_albedo[c], unpigmented[c] * transmitted(depth), transmitted(hair));
        }
        out->specular[i] = LK_SKIN_REFLECTANCE *
                           lk_clamp(0.92f + 0.22f * oil + 0.06f * n->tan[i] - 0.25f * pore, 0.2f, 1.4f) *
                           transmitted(0.4f * hair);
        out->roughness[i] = lk_clamp(0.34f - 0.08f * oil - 0.07f * lip + 0.02f * n->blotches[i] +
                                         0.06f * pore + 0.05f * (1 - sharp) + 0.06f * hair,
                                     0.2f, 0.55f);
        out->displacement_mm[i] = 0.09f * n->patches[i] + 0.03f * (n->blotches[i] + n->tan[i]) +
                                  (0.01f + 0.016f * coarse) * n->mottle[i] + 0.008f * sharp * n->speckle[i] -
                                  0.09f * pore - 0.016f * lines + 0.035f * whisker +
                                  0.025f * lk_min(ink[LK_INK_HAIR][i], 2) - ink[LK_INK_GROOVE_MM][i];
    }
}

void lk_skin_shade(lk_skin_texels *out, const lk_skin_sites *sites, float tone, uint32_t seed) {
    patterns n;
    draw_patterns(&n, &sites->points, seed);
    compose_skin(out, sites, &n, 0.55f + tone * (0.8f + 3.6f * tone));
}
