// render/export/maps/files.h: textures to PNG and EXR files, a file for each tile.
#pragma once
#include "core/image/write.h"
#include "render/export/level.h"

typedef enum {
    LK_CODING_PLAIN,       // 0 to 1
    LK_CODING_SRGB,        // the same through sRGB's curve
    LK_CODING_NORMAL_UP,   // made a unit vector, and then -1 to 1
    LK_CODING_NORMAL_DOWN, // the same with Y negated
} lk_coding;

enum { LK_MOST_WAITING_PNGS = 32 };

// Deflating a picture takes one thread, so pictures wait here until there is one for each thread.
typedef struct {
    const lk_level *level;
    int count;
    size_t bytes;
    struct {
        char *path;
        lk_codes codes;
    } waiting[LK_MOST_WAITING_PNGS];
} lk_png_queue;

// `stem` is the name without the tile and the extension. Only `holds` and `units` of `facts` are read. `bits`
// is 8 or 16.
LK_MUST_CHECK lk_status lk_png_queue_add(lk_png_queue *queue, const char *stem, const lk_texture *texture,
                                         lk_coding coding, int bits, lk_file_facts facts, lk_error *err);

// Writes what is waiting, if `status` is LK_OK, and releases it in any case.
LK_MUST_CHECK lk_status lk_png_queue_finish(lk_png_queue *queue, lk_status status, lk_error *err);

static inline lk_coding lk_normal_coding(const lk_level *level) {
    return level->options->normal_down ? LK_CODING_NORMAL_DOWN : LK_CODING_NORMAL_UP;
}

// Half floats, or 32-bit ones if `wide`.
LK_MUST_CHECK lk_status lk_level_write_exr(const lk_level *level, const char *stem, const lk_texture *texture,
                                           bool wide, lk_file_facts facts, lk_error *err);
