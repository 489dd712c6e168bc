// acquire/virtual/bust/bust.h: the built-in subject, a shaven-headed adult.
#pragma once
#include "acquire/virtual/bust/action_units.h"
#include "core/asset.h"
#include "core/job.h"

#include <stdbool.h>

typedef struct {
    int subdivisions; // of the cage, 0 to 3; each has four times the triangles, from about 30,000
    int map_size;     // texels along each side of every map, 64 to 8192
    uint32_t seed;    // places the pores, freckles and hairs; the shape is always the same
    float skin_tone;  // from 0, very fair, to 1, very dark

    // Parts that are not skin, all off by default. Any of them adds a strip below each map.
    bool open_eyes;
    bool strands; // brows and lashes as geometry, not paint
    bool stubble; // the beard's likewise, about half a millimetre long
    bool open_mouth;
    bool collar;

    // Optional and borrowed. With these the bust performs, and has eyeballs, teeth and a mouth in place of
    // the parts above. Its mesh is then lk_bust_template's, subdivided: that one's vertices come first, in
    // their order, and every expression has the same vertices, triangles and UVs.
    const lk_action_units *action_units;
} lk_bust_options;

typedef enum {
    LK_PART_SKIN,
    LK_PART_STUBBLE,
    LK_PART_HAIR,
    LK_PART_EYE,
    LK_PART_MOUTH,
    LK_PART_CLOTH
} lk_bust_part;

lk_bust_options lk_bust_defaults(void);

// The defaults, but no finer than pictures of `side_px` along their longer side can show.
lk_bust_options lk_bust_for_pictures(int side_px);

// The bust at life size in the stage frame: upright, facing +Z, the tip of its nose near (0, 0, 95) mm,
// and open below the shoulders. It has all four maps, and does not depend on the number of threads. The
// caller releases `out` with lk_asset_free; after a failure it is empty.
LK_MUST_CHECK lk_status lk_bust_create(lk_asset *out, const lk_bust_options *options, const lk_job *job,
                                       lk_error *err);

// What a triangle of a bust belongs to. Lids and lips are skin; what lines them is eye and mouth.
lk_bust_part lk_bust_part_of(const lk_asset *bust, size_t triangle);
