// render/export/maps/film.h: every map at full depth, the neutral's and each expression's.
#pragma once
#include "render/export/maps/files.h"

// For a renderer that displaces. With the first, normals hold no detail twice. The second is measured from
// the Catmull-Clark surface.
#define LK_FILM_NORMAL_DISPLACED "normal_displaced"
#define LK_FILM_DISPLACEMENT_SUBDIVIDED "displacement_subdivided"

// Of one of lk_baked_names or of those two. The neutral is expression -1.
lk_export_name lk_film_stem(const lk_level *level, int expression, const char *map);

// Subdivision is for a mesh of the artist's polygons, not for decimated triangles.
static inline bool lk_film_subdivides(const lk_level *level) {
    return level->head->actor == &level->head->source->actor;
}

LK_MUST_CHECK lk_status lk_film_write(lk_png_queue *queue, lk_error *err);
