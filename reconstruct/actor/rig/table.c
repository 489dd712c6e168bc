#include "reconstruct/actor/rig/table.h"

#include "core/data.h"
#include "core/file.h"
#include "core/memory.h"
#include "reconstruct/actor/rig/masks.h"

#include <string.h>

enum { VERSION = 1, LONGEST_NAME = 100 };

static lk_status read_name(const char **out, lk_json field, lk_error *err) {
    const lk_status status = lk_json_text(out, field, err);
    if (status) return status;
    if (strlen(*out) > LONGEST_NAME)
        return lk_json_fail(field, err, "is longer than the %d bytes allowed", LONGEST_NAME);
    return lk_name_suits_folder(*out) ? LK_OK : lk_json_fail(field, err, "may hold none of " LK_NOT_IN_NAMES);
}

static lk_status read_optional_name(const char **out, lk_json object, const char *key, lk_error *err) {
    const lk_json field = lk_json_key(object, key);
    return field.value ? read_name(out, field, err) : LK_OK;
}

static lk_status count_rows(int *out, lk_json list, int most, lk_error *err) {
    return list.value ? lk_json_list(out, list, 0, most, err) : LK_OK;
}

static lk_status read_source(lk_table_source *out, lk_json field, lk_error *err) {
    if (!json_is_array(field.value)) return read_name(&out->expression, field, err);
    int count;
    lk_status status;
    LK_TRY(lk_json_list(&count, field, 1, LK_ZONE_COUNT, err));
    LK_TRY(read_name(&out->expression, lk_json_item(field, 0), err));
    for (int i = 1, zone; i < count; i++) {
        LK_TRY(lk_json_choice(&zone, lk_json_item(field, i), lk_zone_names, LK_ZONE_COUNT, err));
        out->zones |= 1U << zone;
    }
done:
    return status;
}

// `name` must be among the first `count` controls.
static lk_status check_control(const lk_rig_table *table, int count, const char *name, lk_json field,
                               lk_error *err) {
    for (int i = 0; i < count; i++)
        if (!strcasecmp(table->controls[i].name, name)) return LK_OK;
    return lk_json_fail(field, err, "%s is not among the controls%s", name,
                        count < table->control_count ? " above" : "");
}

static lk_status read_control(lk_rig_table *table, int row, lk_json field, lk_error *err) {
    lk_table_control *out = &table->controls[row];
    const lk_json sources = lk_json_key(field, "from");
    lk_status status;
    LK_TRY(lk_json_object(field, LK_NAMES("halves", "from", "less", "mirror"), err));
    LK_TRY(read_name(&out->name, lk_json_key(field, "name"), err));
    if (!check_control(table, row, out->name, field, err))
        return lk_json_fail(field, err, "%s is listed twice", out->name);
    LK_TRY(lk_json_optional_bool(&out->halves, field, "halves", err));
    LK_TRY(read_optional_name(&out->less, field, "less", err));
    if (out->less) LK_TRY(check_control(table, row, out->less, lk_json_key(field, "less"), err));
    LK_TRY(read_optional_name(&out->mirror, field, "mirror", err));
    LK_TRY(count_rows(&out->source_count, sources, LK_TABLE_MAX_SOURCES, err));
    for (int i = 0; i < out->source_count; i++)
        LK_TRY(read_source(&out->sources[i], lk_json_item(sources, i), err));
done:
    return status;
}

static lk_status read_blend(lk_table_blend *out, const lk_rig_table *table, bool between, lk_json field,
                            lk_error *err) {
    const lk_json drivers = lk_json_key(field, "of");
    lk_status status;
    LK_TRY(lk_json_object(field, LK_NAMES("weight", "control"), err));
    LK_TRY(read_name(&out->expression, lk_json_key(field, "expression"), err));
    if (!between) LK_TRY(read_optional_name(&out->control, field, "control", err));
    LK_TRY(lk_json_optional_float(&out->weight, field, "weight", 0.05, between ? 0.95 : 1, err));
    const bool single = between || out->control;
    LK_TRY(lk_json_list(&out->driver_count, drivers, single ? 1 : 2, single ? 1 : LK_MAX_DRIVERS, err));
    for (int d = 0; d < out->driver_count; d++) {
        LK_TRY(read_name(&out->drivers[d], lk_json_item(drivers, d), err));
        LK_TRY(check_control(table, table->control_count, out->drivers[d], lk_json_item(drivers, d), err));
    }
done:
    return status;
}

static lk_status read_unit(lk_table_unit *out, lk_json field, lk_error *err) {
    lk_status status;
    LK_TRY(lk_json_object(field, LK_NAMES("shape", "halves"), err));
    LK_TRY(read_name(&out->name, lk_json_key(field, "name"), err));
    LK_TRY(read_optional_name(&out->shape, field, "shape", err));
    LK_TRY(read_optional_name(&out->halves, field, "halves", err));
done:
    return status;
}

static lk_status read_rows(lk_rig_table *t, lk_error *err) {
    const lk_json controls = lk_json_key(t->root, "controls"), betweens = lk_json_key(t->root, "in_betweens");
    const lk_json correctives = lk_json_key(t->root, "correctives"),
                  units = lk_json_key(t->root, "action_units");
    const lk_json still = lk_json_key(t->root, "still_jaw");
    lk_status status;
    LK_TRY(lk_json_object(t->root, LK_NAMES("in_betweens", "correctives", "action_units", "still_jaw"), err));
    LK_TRY(lk_json_list(&t->control_count, controls, 0, LK_TABLE_MAX_ROWS, err));
    LK_TRY(count_rows(&t->between_count, betweens, LK_TABLE_MAX_ROWS, err));
    LK_TRY(count_rows(&t->corrective_count, correctives, LK_TABLE_MAX_ROWS, err));
    LK_TRY(count_rows(&t->unit_count, units, LK_TABLE_MAX_ROWS, err));
    LK_TRY(count_rows(&t->still_count, still, LK_TABLE_MAX_ROWS, err));
    for (int i = 0; i < t->control_count; i++) LK_TRY(read_control(t, i, lk_json_item(controls, i), err));
    for (int i = 0; i < t->between_count; i++)
        LK_TRY(read_blend(&t->betweens[i], t, true, lk_json_item(betweens, i), err));
    for (int i = 0; i < t->corrective_count; i++)
        LK_TRY(read_blend(&t->correctives[i], t, false, lk_json_item(correctives, i), err));
    for (int i = 0; i < t->unit_count; i++) LK_TRY(read_unit(&t->units[i], lk_json_item(units, i), err));
    for (int i = 0; i < t->still_count; i++) LK_TRY(read_name(&t->still_jaw[i], lk_json_item(still, i), err));
done:
    return status;
}

lk_status lk_rig_table_read(lk_rig_table **out, const char *name, lk_error *err) {
    lk_status status;
    LK_TRY(LK_ALLOCATE(*out, 1, err));
    LK_TRY(lk_data_find((*out)->path, "rigs", name ? name : "facs", err));
    LK_TRY(lk_json_load(&(*out)->root, (*out)->path, "likeness-rig-table", VERSION, err));
    LK_TRY(read_rows(*out, err));
done:
    if (status) lk_rig_table_free(*out), *out = NULL;
    return status;
}

void lk_rig_table_free(lk_rig_table *table) {
    if (table) lk_json_free(&table->root);
    free(table);
}

size_t lk_name_without_side(const char *name) {
    const size_t length = strlen(name);
    for (const char *const *end = LK_NAMES("_L", "_R", "_left", "_right", "left", "right"); *end; end++)
        if (length > strlen(*end) && !strcasecmp(name + length - strlen(*end), *end))
            return length - strlen(*end);
    return length;
}

bool lk_rig_table_holds_jaw(const lk_rig_table *table, const char *expression) {
    const size_t length = lk_name_without_side(expression);
    for (int i = 0; i < table->still_count; i++)
        if (!strcasecmp(table->still_jaw[i], expression) ||
            (strlen(table->still_jaw[i]) == length && !strncasecmp(table->still_jaw[i], expression, length)))
            return true;
    return false;
}
