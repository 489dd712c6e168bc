// tests/support/dome.h: the puppet made awkward, and a way to export it.
#pragma once
#include "core/actor.h"
#include "render/export/options.h"
#include "tests/support/support.h"

#define DOME_ODD_NAME                                                                                        \
    "l'\xc3\xa9t\xc3\xa9 $(touch x) & @a" // of its last shape, and with a quote more, of the eye

enum { DOME_EXPRESSIONS = 5 };

// The puppet's sheet, bulging 40 mm toward +Z, over the tiles 1001 (red) and 1002 (green), with flat normal
// maps. The puppet's five shapes are all controls with maps. Shape e tilts the normals by 0.3 along Y, within
// 8 texels of dome_wrinkle_texel(e) in the first tile; 0 and 1 overlap. The eye has a picture.
void dome_write(const char *folder);

static inline lk_vec2 dome_wrinkle_texel(int expression) {
    return (lk_vec2){expression < 2    ? 12 + 4 * (float)expression
                     : expression == 2 ? 14
                                       : 50,
                     expression < 2 || expression == 3 ? 14 : 50};
}

// To the scratch file `name`. It must succeed.
test_path export_to(const char *name, const char *input, lk_export_options options);
