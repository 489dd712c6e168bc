// render/export/options.h: what a user may choose of an export to another program. docs/export.md explains
// each.
#pragma once
#include <stdbool.h>
#include <stddef.h>

typedef enum {
    LK_FORMAT_GLB,
    LK_FORMAT_USDA,
    LK_FORMAT_USD,
    LK_FORMAT_USDZ,
    LK_FORMAT_OBJ,
    LK_FORMAT_PLY,
    LK_FORMAT_STL,
    LK_FORMAT_COUNT,
} lk_export_format;

typedef enum { LK_FOR_USUAL, LK_FOR_FILM, LK_FOR_GAMES } lk_export_use;
typedef enum { LK_UNIT_USUAL, LK_UNIT_MM, LK_UNIT_CM, LK_UNIT_M } lk_export_unit;

enum { LK_MAX_EXPORT_LEVELS = 5, LK_LEAST_EXPORT_TRIANGLES = 100, LK_LEAST_EXPORT_MAP = 64 };

// Each ends with NULL.
static const char *const lk_export_format_names[] = {"glb", "usda", "usd", "usdz", "obj", "ply", "stl", NULL};
static const char *const lk_export_use_names[] = {"usual", "film", "games", NULL};
static const char *const lk_export_unit_names[] = {"usual", "mm", "cm", "m", NULL};

// What is zeroed is as usual for the format.
typedef struct {
    const char *input;     // a scan or an actor
    const char *animation; // a CSV file, or NULL
    double frames_per_s;
    lk_export_use use;
    lk_export_unit unit;
    bool acescg;      // film's colour maps, in place of linear sRGB
    bool normal_down; // normal maps have -Y
    size_t triangles; // the most in the first level
    int levels;       // each has a quarter of the triangles and of the texels of the one before
    int map_size;     // the most texels along a side, a power of two
} lk_export_options;

static inline float lk_export_unit_mm(lk_export_unit unit) {
    return unit == LK_UNIT_M ? 1000 : unit == LK_UNIT_CM ? 10 : 1;
}

static inline bool lk_format_is_usd(lk_export_format format) {
    return format >= LK_FORMAT_USDA && format <= LK_FORMAT_USDZ;
}
static inline bool lk_format_has_maps(lk_export_format format) { return format < LK_FORMAT_PLY; }
