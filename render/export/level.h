// render/export/level.h: one level of detail while it is written: what it holds, and where its files go.
#pragma once
#include "render/export/bundle.h"
#include "render/export/clip.h"
#include "render/export/head/head.h"
#include "render/export/options.h"

// A name or a short path, held by value.
typedef struct {
    char text[400];
} lk_export_name;

__attribute__((format(printf, 1, 2))) lk_export_name lk_export_name_format(const char *format, ...);

// It borrows everything.
typedef struct {
    const lk_export_options *options; // with its use and its unit settled
    lk_export_format format;
    float unit_mm;
    const lk_export_head *head;
    const lk_clip *clip;
    const lk_bundle *bundle;
    const lk_job *job;
    json_t *files; // the manifest's list

    int number;
    char home[16];                         // its place in the bundle's folder: "" or "lod1/"
    lk_export_name way_home, way_to_model; // from its model, and back
    char model[PATH_MAX];                  // where to write that
    char comment[64];                      // for the start of the model, and of its MTL file
} lk_level;

// What the manifest says of a file. NULL where it does not apply.
typedef struct {
    const char *holds, *color_space, *units;
} lk_file_facts;

enum { LK_EVERY_TILE = -1 };

// `tile` is a place in the actor's tiles, or LK_EVERY_TILE for a name with <UDIM> in it. A lone tile 1001
// goes unnumbered.
lk_export_name lk_level_map_name(const lk_level *level, const char *stem, int tile, const char *extension);

// Enters a file in the manifest, by its path from there.
LK_MUST_CHECK lk_status lk_level_list(const lk_level *level, const char *file, lk_file_facts facts,
                                      lk_error *err);

// Enters `name` in the manifest, and gives the path to write it at.
LK_MUST_CHECK lk_status lk_level_add(char path[PATH_MAX], const lk_level *level, const char *name,
                                     lk_file_facts facts, lk_error *err);

// The same, opened for lk_file_finish.
LK_MUST_CHECK lk_status lk_level_create(FILE **out, char path[PATH_MAX], const lk_level *level,
                                        const char *name, lk_file_facts facts, lk_error *err);

// Appends the bytes of a file of this level to `out`, whose errors are left to its caller.
LK_MUST_CHECK lk_status lk_level_copy(FILE *out, const lk_level *level, const char *name, lk_error *err);

// A part's name, numbered if an earlier part has it too. With a `tile` of 0 or more, and several to choose
// from, that is added.
lk_export_name lk_level_part_name(const lk_level *level, lk_export_patch patch);

static inline bool lk_level_has_rig(const lk_level *level) { return !lk_export_head_is_scan(level->head); }

// As lk_level_add, for the formats that need a file for each shape.
LK_MUST_CHECK lk_status lk_level_add_shape(char path[PATH_MAX], const lk_level *level, int shape,
                                           lk_error *err);
