#include "acquire/virtual/bust/noise.h"

#include "acquire/virtual/random.h"

// A point in a lattice of cubes.
typedef struct {
    uint32_t cube;
    lk_vec3 within; // 0 to 1
} place;

// Large odd steps between the numbers of neighbouring cubes.
enum { X_STEP = 1, Y_STEP = 19349663, Z_STEP = 83492791 };

// The lattice's axes, in cubes per millimetre.
typedef struct {
    lk_vec3 x, y, z;
} lattice;

static lattice lattice_across(lk_vec3 across, float across_mm, float along_mm) {
    lk_vec3 u, v;
    lk_tangents(&u, &v, across);
    return (lattice){lk_scale(across, 1 / across_mm),
                     lk_scale(lk_add_scaled(lk_scale(u, 0.8f), v, 0.6f), 1 / along_mm),
                     lk_scale(lk_add_scaled(lk_scale(v, 0.8f), u, -0.6f), 1 / along_mm)};
}

// Askew to the face, where a lattice that lay flat would show its rows.
static lattice askew_lattice(float size_mm) {
    return lattice_across(lk_unit((lk_vec3){5, 4, 6}), size_mm, size_mm);
}

LK_INLINE place locate(const lattice *axes, const lk_run *run, int i) {
    const float origin = 2048; // keeps coordinates positive, so that truncation rounds down
    lk_vec3 p = {run->x[i], run->y[i], run->z[i]};
    float x = lk_dot(p, axes->x) + origin, y = lk_dot(p, axes->y) + origin, z = lk_dot(p, axes->z) + origin;
    int ix = (int)x, iy = (int)y, iz = (int)z;
    return (place){(uint32_t)ix * X_STEP + (uint32_t)iy * Y_STEP + (uint32_t)iz * Z_STEP,
                   {x - (float)ix, y - (float)iy, z - (float)iz}};
}

LK_INLINE float byte_share(uint32_t bits, int byte) {
    return (float)(int)(bits >> 8 * byte & 255) * (1 / 255.0f);
}

LK_INLINE float along_edge(uint32_t key, uint32_t cube, float x) {
    return lk_mix(byte_share(lk_random_bits(key, cube), 0), byte_share(lk_random_bits(key, cube + X_STEP), 0),
                  x);
}

LK_KERNEL static void value_noise(float *restrict out, const lk_run *restrict run, lattice axes,
                                  uint32_t key) {
#pragma omp simd
    for (int i = 0; i < LK_RUN; i++) {
        const place at = locate(&axes, run, i);
        float x = lk_smoothstep(0, 1, at.within.x), y = lk_smoothstep(0, 1, at.within.y);
        float near = lk_mix(along_edge(key, at.cube, x), along_edge(key, at.cube + Y_STEP, x), y);
        float far =
            lk_mix(along_edge(key, at.cube + Z_STEP, x), along_edge(key, at.cube + Y_STEP + Z_STEP, x), y);
        out[i] = 2 * lk_mix(near, far, lk_smoothstep(0, 1, at.within.z)) - 1;
    }
}

void lk_noise_grain(float *out, const lk_run *run, lk_vec3 across, float across_mm, float along_mm,
                    uint32_t key) {
    value_noise(out, run, lattice_across(across, across_mm, along_mm), key);
}

void lk_noise_clouds(float *out, const lk_run *run, float size_mm, uint32_t key) {
    value_noise(out, run, askew_lattice(size_mm), key);
}

// Each corner of the lattice has a ball within half a cube of it, so only eight can reach a point.
LK_KERNEL static void scatter_balls(float *restrict out, const lk_run *restrict run, lattice axes,
                                    float radius, uint32_t key) {
    for (int i = 0; i < LK_RUN; i++) {
        const place at = locate(&axes, run, i);
        float most = 0;
#pragma GCC unroll 8
        for (uint32_t corner = 0; corner < 8; corner++) {
            uint32_t x = corner & 1, y = corner >> 1 & 1, z = corner >> 2;
            uint32_t bits = lk_random_bits(key, at.cube + x * X_STEP + y * Y_STEP + z * Z_STEP);
            float squared = lk_square((float)x - 0.5f + byte_share(bits, 0) - at.within.x) +
                            lk_square((float)y - 0.5f + byte_share(bits, 1) - at.within.y) +
                            lk_square((float)z - 0.5f + byte_share(bits, 2) - at.within.z);
            float size = lk_mix(0.6f, 1, byte_share(bits, 3));
            most = lk_max(most, size * lk_square(lk_max(1 - squared / lk_square(size * radius), 0)));
        }
        out[i] = most;
    }
}

void lk_noise_dots(float *out, const lk_run *run, float spacing_mm, float radius_mm, uint32_t key) {
    scatter_balls(out, run, askew_lattice(spacing_mm), radius_mm / spacing_mm, key);
}
