#include "core/vision/decal.h"

#include <stddef.h>
#include <string.h>

enum {
    SIDE = LK_DECAL_SIDE,
    AREA = LK_DECAL_AREA,
    MAX_SPAN = SIDE + 2 * LK_DECAL_MAX_REACH,
    MAX_ROUNDS = 10
};

// The unknowns are a shift along u and along v, each with its slopes in u and v.
enum { TERMS = 3, UNKNOWNS = 2 * TERMS };

// Counts the middle of a decal most, where the warp is nearest to affine.
static const float taper[SIDE] = {0.25f, 0.5f, 0.7f,  0.82f, 0.9f,  0.95f, 1,    1,
                                  1,     1,    0.95f, 0.9f,  0.82f, 0.7f,  0.5f, 0.25f};

LK_INLINE lk_vec2 sample_pair(const lk_texture_pair *picture, lk_vec2 at) {
    typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));
    if (!(at.x >= 0 && at.y >= 0 && at.x < (float)(picture->width - 1) &&
          at.y < (float)(picture->height - 1)))
        return (lk_vec2){0};
    const int left = (int)at.x, top = (int)at.y;
    const lk_vec2 *first = picture->pixels + (ptrdiff_t)top * picture->width + left;
    const quad above = *(const quad *)first, below = *(const quad *)(first + picture->width);
    const quad row = above + (below - above) * (at.y - (float)top);
    return (lk_vec2){lk_mix(row[0], row[2], at.x - (float)left), lk_mix(row[1], row[3], at.x - (float)left)};
}

LK_KERNEL static void resample_decal(float out[2][AREA], const lk_decal *decal,
                                     const lk_texture_pair *picture, const lk_decal_warp *warp) {
    const lk_texture_pair source = *picture;
    const lk_decal_warp w = *warp;
    float x[AREA], y[AREA];
    for (int i = 0; i < AREA; i++) {
        const lk_vec2 at =
            lk_decal_warp_at(&w, lk_decal_u(i), lk_decal_v(i), (float)decal->rises[i] / LK_DECAL_RISE_STEP);
        x[i] = at.x, y[i] = at.y;
    }
    for (int i = 0; i < AREA; i++) {
        const lk_vec2 value = sample_pair(&source, (lk_vec2){x[i], y[i]});
        out[0][i] = value.x, out[1][i] = value.y;
    }
}

void lk_decal_cut(lk_decal *decal, const bool present[AREA], const lk_texture_pair *picture,
                  const lk_decal_warp *warp) {
    float values[2][AREA];
    resample_decal(values, decal, picture, warp);
    for (int c = 0; c < 2; c++)
        for (int i = 0; i < AREA; i++) {
            const float code = present[i] ? lk_clamp(LK_DECAL_ONE * values[c][i], -127, 127) : 0;
            decal->textures[c][i] = (int8_t)(code + copysignf(0.5f, code));
        }
}

// A decal, ready to be compared.
typedef struct {
    float weights[AREA], values[2][AREA], energy[2];
} prepared;

LK_INLINE float dot_decals(const float *a, const float *b, const float *c) {
    float sums[SIDE] = {0};
    for (int i = 0; i < AREA; i += SIDE)
#pragma omp simd
        for (int x = 0; x < SIDE; x++) sums[x] += a[i + x] * b[i + x] * c[i + x];
    return lk_sum16(sums);
}

LK_INLINE void prepare(prepared *out, const lk_decal *decal) {
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            const int i = y * SIDE + x;
            out->weights[i] = lk_decal_has(decal, i) ? taper[x] * taper[y] : 0;
            for (int c = 0; c < 2; c++) out->values[c][i] = (float)decal->textures[c][i] / LK_DECAL_ONE;
        }
    for (int c = 0; c < 2; c++) out->energy[c] = dot_decals(out->weights, out->values[c], out->values[c]);
}

// Both textures have about the same strength everywhere, so the greatest product is the best match.
LK_KERNEL static float search_decals(lk_decal_warp *warp, const lk_decal *decal,
                                     const lk_texture_pair *picture, int reach) {
    const int span = SIDE + 2 * reach;
    const lk_texture_pair source = *picture;
    const lk_decal_warp w = *warp;
    float rows[SIDE][2][MAX_SPAN + SIDE], best = -FLT_MAX; // a ring of the last rows resampled
    prepared own;
    prepare(&own, decal);
    for (int c = 0; c < 2; c++)
        for (int i = 0; i < AREA; i++) own.values[c][i] *= own.weights[i];
    for (int y = 0; y < span; y++) {
        for (int x = 0; x < span + SIDE; x++) {
            const lk_vec2 at = lk_decal_warp_at(&w, lk_decal_u(0) + (float)(x - reach),
                                                lk_decal_u(0) + (float)(y - reach), 0);
            const lk_vec2 value = x < span ? sample_pair(&source, at) : (lk_vec2){0};
            rows[y % SIDE][0][x] = value.x, rows[y % SIDE][1][x] = value.y;
        }
        const int top = y - (SIDE - 1);
        for (int left = 0; top >= 0 && left <= 2 * reach; left += SIDE) {
            float sums[2][SIDE] = {{0}};
            for (int v = 0; v < SIDE; v++)
                for (int u = 0; u < SIDE; u++)
#pragma omp simd
                    for (int x = 0; x < SIDE; x++)
                        for (int c = 0; c < 2; c++)
                            sums[c][x] +=
                                own.values[c][v * SIDE + u] * rows[(top + v) % SIDE][c][left + u + x];
            for (int x = 0; x < SIDE && left + x <= 2 * reach; x++) {
                if (sums[0][x] + sums[1][x] <= best) continue;
                best = sums[0][x] + sums[1][x];
                warp->centre_px = lk_decal_warp_at(&w, (float)(left + x - reach), (float)(top - reach), 0);
            }
        }
    }
    return best / (own.energy[0] + own.energy[1] + 1e-6f);
}

float lk_decal_search(lk_decal_warp *warp, const lk_decal *decal, const lk_texture_pair *picture, int reach) {
    return search_decals(warp, decal, picture, lk_min_int(reach, LK_DECAL_MAX_REACH));
}

// How one texture changes with each unknown, and the normal matrix of that.
typedef struct {
    float slopes[UNKNOWNS][AREA], normal[UNKNOWNS][UNKNOWNS];
} linearised;

LK_INLINE void linearise(linearised *out, const float *values, const float *weights) {
    float padded[AREA + 2 * SIDE] = {0}, *v = padded + SIDE;
    memcpy(v, values, AREA * sizeof *values);
    for (int i = 0; i < AREA; i++) {
        const float x = lk_decal_u(i), y = lk_decal_v(i), inner = 0.5f * (SIDE - 2);
        const float along_u = fabsf(x) < inner ? 0.5f * (v[i + 1] - v[i - 1]) : 0;
        const float along_v = fabsf(y) < inner ? 0.5f * (v[i + SIDE] - v[i - SIDE]) : 0;
        out->slopes[0][i] = along_u, out->slopes[1][i] = along_u * x, out->slopes[2][i] = along_u * y;
        out->slopes[3][i] = along_v, out->slopes[4][i] = along_v * x, out->slopes[5][i] = along_v * y;
    }
    for (int j = 0; j < UNKNOWNS; j++)
        for (int k = 0; k <= j; k++)
            out->normal[j][k] = out->normal[k][j] = dot_decals(weights, out->slopes[j], out->slopes[k]);
}

// Gaussian elimination of a positive definite system whose last column is its right side, and then its
// solution. A call into LAPACK would cost more than the rest of a round.
LK_INLINE void solve_step(float system[UNKNOWNS][UNKNOWNS + 1]) {
    for (int pivot = 0; pivot < UNKNOWNS; pivot++) {
        const float scale = 1 / system[pivot][pivot];
        for (int k = 0; k <= UNKNOWNS; k++) system[pivot][k] *= scale;
        for (int j = 0; j < UNKNOWNS; j++) {
            const float factor = j == pivot ? 0 : system[j][pivot];
            for (int k = 0; k <= UNKNOWNS; k++) system[j][k] -= factor * system[pivot][k];
        }
    }
}

// Adds one texture's equations to `system`, and gives its correlation.
LK_INLINE float compare(float system[UNKNOWNS][UNKNOWNS + 1], const prepared *own, int c,
                        const linearised *line, float *seen) {
    const float energy = dot_decals(own->weights, seen, seen), least = 4;
    const float correlation =
        dot_decals(own->weights, seen, own->values[c]) / sqrtf((energy + least) * (own->energy[c] + least));
    // Only the share of a slope that both pictures have draws them together.
    const float shared = lk_clamp(correlation, 0.5f, 1),
                gain = sqrtf((own->energy[c] + least) / (energy + least));
    const float trust = lk_max(correlation, 0.15f) / lk_max(1 - lk_square(correlation), 0.15f);
    for (int i = 0; i < AREA; i++) seen[i] = shared * own->values[c][i] - gain * seen[i];
    for (int j = 0; j < UNKNOWNS; j++) {
        for (int k = 0; k < UNKNOWNS; k++) system[j][k] += 1.2f * trust * shared * line->normal[j][k];
        system[j][UNKNOWNS] += trust * dot_decals(own->weights, line->slopes[j], seen);
    }
    return lk_max(correlation, 0);
}

// Inverse compositional Lucas-Kanade, held weakly to the warp that it was given.
LK_KERNEL static float align_decals(lk_decal_warp *warp, const lk_decal *decal,
                                    const lk_texture_pair *picture) {
    static const float stiffness[TERMS] = {0.5f, 150, 150};
    prepared own;
    linearised lines[2];
    float total[UNKNOWNS] = {0}, score = 0;
    prepare(&own, decal);
    for (int c = 0; c < 2; c++) linearise(&lines[c], own.values[c], own.weights);
    for (int round = 0; round < MAX_ROUNDS; round++) {
        float seen[2][AREA], system[UNKNOWNS][UNKNOWNS + 1] = {{0}}, step[UNKNOWNS], squares = 0, moved = 0;
        resample_decal(seen, decal, picture, warp);
        for (int c = 0; c < 2; c++) squares += lk_square(compare(system, &own, c, &lines[c], seen[c]));
        score = sqrtf(squares / 2);
        if (round >= 2 && score < 0.2f + 0.02f * (float)round) break;
        for (int j = 0; j < UNKNOWNS; j++)
            system[j][j] += stiffness[j % TERMS], system[j][UNKNOWNS] -= stiffness[j % TERMS] * total[j];
        solve_step(system);
        for (int j = 0; j < UNKNOWNS; j++) {
            total[j] += step[j] = system[j][UNKNOWNS];
            moved += lk_square(step[j] * (j % TERMS ? 3 : 1));
        }
        const lk_decal_warp axes = {.u_px = warp->u_px, .v_px = warp->v_px};
        warp->centre_px = lk_decal_warp_at(warp, step[0], step[3], 0);
        warp->u_px = lk_decal_warp_at(&axes, 1 + step[1], step[4], 0);
        warp->v_px = lk_decal_warp_at(&axes, step[2], 1 + step[5], 0);
        if (moved < lk_square(0.06f)) break;
    }
    return score;
}

float lk_decal_align(lk_decal_warp *warp, const lk_decal *decal, const lk_texture_pair *picture) {
    return align_decals(warp, decal, picture);
}
