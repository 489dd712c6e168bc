// render/export/formats/glb_file.h: a GLB file's JSON and its one buffer, while they grow.
#pragma once
#include "core/error.h"
#include "core/geometry/vector.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

enum { LK_GL_UNSIGNED_BYTE = 5121, LK_GL_UNSIGNED_INT = 5125, LK_GL_FLOAT = 5126 };
enum { LK_GL_VERTICES = 34962, LK_GL_INDICES = 34963 };

// Nothing fails until lk_glb_finish, which then reports it. It must not be moved.
typedef struct {
    json_t *root;
    FILE *buffer;
    char *bytes;
    size_t size;
    bool failed;
} lk_glb;

// `comment` comes at the very start of the file.
LK_MUST_CHECK lk_status lk_glb_begin(lk_glb *out, const char *comment, lk_error *err);

// Writes the file if `status` is LK_OK, and releases `glb` in any case.
LK_MUST_CHECK lk_status lk_glb_finish(lk_glb *glb, const char *path, lk_status status, lk_error *err);

// Takes over `item`, and gives its place in the root's list of that name.
int lk_glb_add(lk_glb *glb, const char *list, json_t *item);

// A buffer view of what was written to the buffer since it ended at `start`. `target` may be 0.
int lk_glb_view(lk_glb *glb, long start, int target);

// An accessor of `count` items of `width` numbers: 1 to 4, or 16. Those of one float or three state their
// bounds.
int lk_glb_array(lk_glb *glb, const void *items, size_t count, int width, int type, int target);

// The same for vectors, many of which may be 0.
int lk_glb_offsets(lk_glb *glb, const lk_vec3 *offsets, size_t count);
