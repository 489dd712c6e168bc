#include "calib/color/values.h"

#include "core/formats/csv.h"
#include "core/memory.h"

#include <string.h>

enum { MOST_BYTES = 1 << 16 };

// No edition or ageing moves a patch this far, but another order or colour space does.
static const float most_delta_e = 20;

// Of L, a and b, or -1.
static void find_columns(int columns[3], const char **header, int count) {
    static const char *const names[3][3] = {{"L", "L*", "LAB_L"}, {"a", "a*", "LAB_A"}, {"b", "b*", "LAB_B"}};
    columns[0] = columns[1] = columns[2] = -1;
    // A table that also has R, G and B tells blue from b* by its case.
    for (int c = 0; c < count; c++)
        for (int k = 0; k < 9; k++)
            if (!strcmp(header[c], names[k / 3][k % 3]) ||
                (columns[k / 3] < 0 && !strcasecmp(header[c], names[k / 3][k % 3])))
                columns[k / 3] = c;
}

static lk_status read_patches(lk_chart_values *out, const lk_csv *table, const char **fields,
                              const char *path, lk_error *err) {
    int columns[3];
    (void)lk_csv_row(fields, table, 0);
    find_columns(columns, fields, table->column_count);
    if (columns[0] < 0 || columns[1] < 0 || columns[2] < 0)
        return lk_fail(err, LK_BAD_INPUT, "%s: its first row does not name the columns L, a and b", path);
    if (table->row_count != LK_CHART_PATCHES + 1)
        return lk_fail(err, LK_BAD_INPUT, "%s: has %d rows under its header, expected %d", path,
                       table->row_count - 1, LK_CHART_PATCHES);
    for (int p = 0; p < LK_CHART_PATCHES; p++) {
        double lab[3];
        (void)lk_csv_row(fields, table, p + 1);
        for (int k = 0; k < 3; k++)
            if (!lk_csv_number(&lab[k], table, fields[columns[k]]))
                return lk_fail(err, LK_BAD_INPUT, "%s: the row of patch %d lacks a number for L, a or b",
                               path, p + 1);
        out->lab[p] = (lk_vec3){(float)lab[0], (float)lab[1], (float)lab[2]};
        if (lk_length(lk_sub(out->lab[p], lk_chart_after_2014.lab[p])) > most_delta_e)
            return lk_fail(
                err, LK_BAD_INPUT,
                "%s: patch %d is nothing like \"%s\"; list L*a*b* under D50, row by row from dark skin", path,
                p + 1, lk_chart_patch_names[p]);
    }
    return LK_OK;
}

static lk_status read_csv(lk_chart_values *out, const char *path, lk_error *err) {
    lk_csv table;
    const char **fields = NULL;
    lk_status status = lk_csv_read(&table, path, MOST_BYTES, err);
    if (!status) status = LK_ALLOCATE(fields, table.column_count, err);
    if (!status) status = read_patches(out, &table, fields, path, err);
    free((void *)fields);
    lk_csv_free(&table);
    return status;
}

lk_status lk_chart_values_read(lk_chart_values *out, const char *name, lk_error *err) {
    const bool before = !strcasecmp(name, "before-2014");
    if (!before && strcasecmp(name, "after-2014") != 0) return read_csv(out, name, err);
    *out = before ? lk_chart_before_2014 : lk_chart_after_2014;
    return LK_OK;
}
