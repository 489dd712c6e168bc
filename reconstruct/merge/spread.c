#include "reconstruct/merge/spread.h"

#include "core/memory.h"

#include <assert.h>

enum { LANES = 16, WEIGHT = 3, FIRST_VALUE, VALUES = 4, PLANES = FIRST_VALUE + VALUES };

lk_status lk_spread_create(lk_spread *out, int room, lk_error *err) {
    *out = (lk_spread){.room = (room / LANES + 1) * LANES};
    return LK_ALLOCATE(out->planes, PLANES * out->room, err);
}

void lk_spread_free(lk_spread *spread) {
    free(spread->planes);
    *spread = (lk_spread){0};
}

void lk_spread_add(lk_spread *spread, lk_vec3 point_mm, float weight, lk_spread_value value) {
    assert(spread->count < spread->room);
    const float entry[PLANES] = {point_mm.x,     point_mm.y,     point_mm.z,     weight,
                                 value.vector.x, value.vector.y, value.vector.z, value.scalar};
    for (int p = 0; p < PLANES; p++) spread->planes[p * spread->room + spread->count] = entry[p];
    spread->count++;
}

// The places past the count have no weight.
LK_KERNEL static void sum_spread(float totals[VALUES + 1], const lk_spread *spread, lk_vec3 point_mm,
                                 float per_mm2) {
    float sums[VALUES + 1][LANES] = {{0}};
    const ptrdiff_t room = spread->room;
    for (int from = 0; from < spread->count; from += LANES) {
        const float *restrict at = spread->planes + from;
#pragma omp simd
        for (int i = 0; i < LANES; i++) {
            const lk_vec3 apart = lk_sub((lk_vec3){at[i], at[room + i], at[2 * room + i]}, point_mm);
            const float weight =
                at[WEIGHT * room + i] / lk_square(lk_square(1 + lk_dot(apart, apart) * per_mm2));
#pragma GCC unroll 4
            for (int v = 0; v < VALUES; v++) sums[v][i] += weight * at[(FIRST_VALUE + v) * room + i];
            sums[VALUES][i] += weight;
        }
    }
    for (int v = 0; v <= VALUES; v++) totals[v] = lk_sum16(sums[v]);
}

lk_spread_value lk_spread_at(const lk_spread *spread, lk_vec3 point_mm, float reach_mm, float prior) {
    float totals[VALUES + 1];
    sum_spread(totals, spread, point_mm, 1 / lk_square(reach_mm));
    const float scale = 1 / (totals[VALUES] + prior + FLT_MIN);
    return (lk_spread_value){{totals[0] * scale, totals[1] * scale, totals[2] * scale}, totals[3] * scale};
}
