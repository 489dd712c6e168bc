// reconstruct/actor/bake/lanes.h: maps are baked a few at a time, as the eight lanes of one vector.
#pragma once
#include "core/actor.h"

// A colour or a normal, a normal, a map of one channel, and the displacement.
enum {
    LK_LANE_FIRST = 0,
    LK_LANE_SECOND = 3,
    LK_LANE_SINGLE = 6,
    LK_LANE_HEIGHT = 7,
    LK_LANES = 8,
    LK_PASS_MAPS = 4
};

typedef float lk_lanes __attribute__((vector_size(LK_LANES * sizeof(float)), aligned(sizeof(float))));

// The maps of one pass, in the order of the lanes; LK_BAKED_COUNT where there is none.
typedef struct {
    lk_baked maps[LK_PASS_MAPS];
} lk_bake_pass;

static const int lk_pass_lanes[LK_PASS_MAPS + 1] = {LK_LANE_FIRST, LK_LANE_SECOND, LK_LANE_SINGLE,
                                                    LK_LANE_HEIGHT, LK_LANES};

// The only pass that an expression has.
static const lk_bake_pass lk_main_pass = {
    {LK_BAKED_ALBEDO, LK_BAKED_NORMAL_SPECULAR, LK_BAKED_SPECULAR, LK_BAKED_DISPLACEMENT}};

LK_INLINE bool lk_baked_is_normal(lk_baked map) {
    return map >= LK_BAKED_NORMAL_SPECULAR && map <= LK_BAKED_NORMAL_BLUE;
}

LK_INLINE lk_vec3 lk_lanes_get3(const lk_lanes *lanes, int first) {
    return (lk_vec3){(*lanes)[first], (*lanes)[first + 1], (*lanes)[first + 2]};
}

LK_INLINE void lk_lanes_set3(lk_lanes *lanes, int first, lk_vec3 value) {
    (*lanes)[first] = value.x, (*lanes)[first + 1] = value.y, (*lanes)[first + 2] = value.z;
}

// What a scan shows at one place.
typedef struct {
    lk_lanes values;
    float found;  // how far its displacement can be trusted, from 0 to 1
    float sure;   // and the other lanes, which a grazing view spoils
    float weight; // the sum of the views' weights, which grows as the noise falls
} lk_skin_sample;

LK_INLINE void lk_sample_trust(lk_lanes *out, const lk_skin_sample *sample) {
    const float s = sample->sure;
    *out = (lk_lanes){s, s, s, s, s, s, s, sample->found};
}
