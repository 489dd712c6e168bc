// tests/support/subject.h: simple things to photograph. The caller releases each with lk_asset_free.
#pragma once
#include "core/asset.h"

// A ball with UVs and no maps, of `rings` bands of latitude about +Y. The middle of a map faces +Z.
lk_asset ball_subject(lk_vec3 centre_mm, float radius_mm, int rings);

// A head-sized ellipsoid about the origin, 150 by 210 by 170 mm, with a nose that stands 28 mm out toward
// +Z. The seed places blotches of skin colour and gloss, and pores. These are 3 mm across and 0.2 mm deep,
// so that a picture of 200 by 300 pixels resolves them.
lk_asset head_subject(uint32_t seed);

// A matte plaster cast of an arch of twelve teeth, 54 by 46 mm, that bite toward +Z. Shoot it with a
// `field_mm` of 60, a `scale` of 0.2 and a `subsurface` of 0.
lk_asset cast_subject(uint32_t seed);
