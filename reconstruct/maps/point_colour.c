#include "reconstruct/maps/point_colour.h"

typedef struct {
    lk_lane_matrices matrix;
    lk_lane_vectors right[3];
    float seen[3][LK_LANES], shaded[LK_LANES];
    float fitted[3][LK_LANES], fitted_weight[LK_LANES];
} colour_sums;

LK_KERNEL static void point_add_colours(colour_sums *restrict sums, const lk_point_fit *fit,
                                        const lk_lane_vectors *to_eye, const lk_point_reading *reading,
                                        const lk_colour_reading *colour, lk_vec3 white,
                                        lk_point_material material) {
    float gloss[LK_LANES], weight[LK_LANES], shading[LK_LANES], sure[LK_LANES];
    lk_lane_vectors slopes;
#pragma omp simd
    for (int i = 0; i < LK_LANES; i++) {
        lk_vec3 normal = lk_lane_get(&fit->normal, i), to_light = lk_lane_get(&reading->to_light, i);
        float cosine = lk_max(lk_dot(normal, to_light), 0), usable = reading->usable[LK_SIGNAL_FRAME][i];
        shading[i] = lk_point_shading(cosine, material.glaze);
        gloss[i] =
            fit->specular[i] * lk_specular_lobe(normal, lk_lane_get(to_eye, i), to_light, material.roughness);
        float diffuse = fit->diffuse[i] * shading[i], gain = 1 / fit->level[i];
        float residual = (reading->grey[LK_SIGNAL_FRAME][i] - diffuse - gloss[i]) * gain;
        float clear = cosine > 0 ? usable / (1 + lk_square(4 * gloss[i] * gain)) : 0;
        weight[i] = clear * lk_point_trust(residual, fit->tolerance[i]);
        // A lobe that claims the whole of every reading would leave a black speck in the albedo.
        gloss[i] = lk_min(gloss[i], 0.8f * lk_max(reading->grey[LK_SIGNAL_FRAME][i], 0));
        // Shadow and bounce belong in what was seen; a highlight that the model missed does not.
        sure[i] = clear * lk_point_trust(lk_max(residual, 0), 1);
        lk_lane_set(&slopes, i, lk_scale(to_light, lk_point_transmission(cosine, material.glaze)));
        lk_lane_add_outer(&sums->matrix, i, lk_lane_get(&slopes, i), weight[i]);
        sums->fitted_weight[i] += weight[i] * shading[i] * shading[i];
        sums->shaded[i] += sure[i] * colour->irradiance[i] * shading[i];
    }
    const float tint[3] = {white.x, white.y, white.z};
    for (int c = 0; c < 3; c++) {
#pragma omp simd
        for (int i = 0; i < LK_LANES; i++) {
            float diffuse = colour->rgb[c][i] - gloss[i] * tint[c];
            lk_lane_add(&sums->right[c], i, lk_lane_get(&slopes, i), weight[i] * diffuse);
            sums->fitted[c][i] += weight[i] * shading[i] * diffuse;
            sums->seen[c][i] += sure[i] * colour->irradiance[i] * diffuse;
        }
    }
}

// Each colour's normal is found as a change to the grey one, which it keeps where the readings are too few.
LK_KERNEL static void point_solve_colours(lk_point_colours *restrict out, const colour_sums *sums,
                                          const lk_point_fit *fit) {
    const lk_lane_matrices *m = &sums->matrix;
    for (int c = 0; c < 3; c++) {
#pragma omp simd
        for (int i = 0; i < LK_LANES; i++) {
            float albedo = lk_max(sums->fitted[c][i], 0) / (sums->fitted_weight[i] + 1e-20f);
            lk_vec3 b = lk_scale(lk_lane_get(&fit->normal, i), lk_max(albedo, 1e-3f * fit->level[i]));
            lk_vec3 explained = {m->xx[i] * b.x + m->xy[i] * b.y + m->xz[i] * b.z,
                                 m->xy[i] * b.x + m->yy[i] * b.y + m->yz[i] * b.z,
                                 m->xz[i] * b.x + m->yz[i] * b.y + m->zz[i] * b.z};
            lk_vec3 change = lk_lane_solve(m, i, lk_sub(lk_lane_get(&sums->right[c], i), explained));
            lk_lane_set(&out->normal[c], i, lk_unit(lk_add(b, change)));
            out->albedo[c][i] = albedo;
            out->seen[c][i] = lk_max(sums->seen[c][i], 0) / (sums->shaded[i] + 1e-20f);
        }
    }
}

void lk_point_colours_solve(lk_point_colours *out, const lk_point_fit *fit, const lk_point_pixels *pixels,
                            const lk_colour_reading *colours, const float white[3],
                            lk_point_material material) {
    colour_sums sums = {0};
    for (int k = 0; k < pixels->count; k++)
        point_add_colours(&sums, fit, &pixels->to_eye, &pixels->readings[k], &colours[k],
                          (lk_vec3){white[0], white[1], white[2]}, material);
    point_solve_colours(out, &sums, fit);
}
