// reconstruct/actor/rig/table.h: the table that says which expressions give which controls. docs/rig.md
// describes the file.
#pragma once
#include "core/actor.h"
#include "core/json.h"

enum { LK_TABLE_MAX_ROWS = 256, LK_TABLE_MAX_SOURCES = 8 };

typedef struct {
    const char *expression;
    unsigned zones; // a bit for each lk_zone
} lk_table_source;

typedef struct {
    const char *name;
    bool halves; // it is two controls, NAMELeft and NAMERight
    int source_count;
    lk_table_source sources[LK_TABLE_MAX_SOURCES]; // the first that was scanned is used
    const char *less;                              // an earlier control to take away, or NULL
    const char *mirror;                            // a control to mirror if there is no source, or NULL
} lk_table_control;

// An expression that shows controls part of the way on, or several together.
typedef struct {
    const char *expression;
    int driver_count;
    const char *drivers[LK_MAX_DRIVERS];
    float weight;        // of the controls in it, or 0 to measure that
    const char *control; // made in place of a corrective, or NULL
} lk_table_blend;

typedef struct {
    const char *name;
    const char *shape, *halves; // either may be NULL
} lk_table_unit;

// Its texts lie in `root`.
typedef struct {
    char path[PATH_MAX];
    lk_json root;
    int control_count, between_count, corrective_count, unit_count, still_count;
    lk_table_control controls[LK_TABLE_MAX_ROWS];
    lk_table_blend betweens[LK_TABLE_MAX_ROWS], correctives[LK_TABLE_MAX_ROWS];
    lk_table_unit units[LK_TABLE_MAX_ROWS];
    const char *still_jaw[LK_TABLE_MAX_ROWS];
} lk_rig_table;

// `name` is as for lk_data_find, or NULL for the default. After a failure `out` is NULL.
LK_MUST_CHECK lk_status lk_rig_table_read(lk_rig_table **out, const char *name, lk_error *err);
void lk_rig_table_free(lk_rig_table *table); // NULL is fine

// The length of `name` without an ending that names a side, such as "_L" or "Right".
size_t lk_name_without_side(const char *name);

// Whether the table says that the jaw does not move in this expression.
bool lk_rig_table_holds_jaw(const lk_rig_table *table, const char *expression);
