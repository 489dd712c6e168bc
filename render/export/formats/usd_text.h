// render/export/formats/usd_text.h: what the writers of USD's text share.
#pragma once
#include "render/export/level.h"

// The prims.
#define LK_USD_ROOT "/Head"
#define LK_USD_LOOKS LK_USD_ROOT "/Looks"
#define LK_USD_SKIN LK_USD_LOOKS "/Skin"

// Up to the layer's first prim. `sublayer` is a path, or NULL.
void lk_usd_begin_layer(FILE *file, const lk_level *level, const char *comment, const char *sublayer);

// What comes before item `index` of a list.
static inline const char *lk_usd_comma(size_t index) { return index ? ", " : ""; }

// "DECLARATION = [...]". Only the `chosen` are written, or all if that is NULL.
void lk_usd_vectors(FILE *file, const char *declaration, const lk_vec3 *vectors, size_t count,
                    const bool *chosen, float scale);

static inline double lk_usd_time_code(const lk_level *level, int key) {
    return round(level->clip->times_s[key] * level->options->frames_per_s * 1000) / 1000;
}

// The primvar that says how much of its expression's maps a shape brings on.
lk_export_name lk_usd_share_primvar(const lk_blendshape *shape);

static inline lk_word lk_usd_subset_name(const lk_level *level, lk_export_patch patch) {
    return lk_word_identifier(lk_level_part_name(level, patch).text);
}
