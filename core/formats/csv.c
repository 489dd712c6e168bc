#include "core/formats/csv.h"

#include "core/file.h"
#include "core/memory.h"
#include "core/whole_file.h"

#include <csv.h>
#include <math.h>
#include <string.h>

enum { MOST_COLUMNS = 16384 }; // as in a spreadsheet

typedef struct {
    lk_csv *table;
    size_t length;
    int fields; // in this row
} reading;

static void on_field(void *field, size_t size, void *context) {
    reading *r = context;
    memcpy(r->table->text + r->length, field, size + 1);
    r->length += size + 1, r->fields++;
}

static void on_row(int last, void *context) {
    (void)last;
    reading *r = context;
    lk_csv *table = r->table;
    const size_t start = table->row_starts[table->row_count];
    if (!table->row_count) table->column_count = r->fields;
    if (r->length - start > (size_t)r->fields)
        table->row_starts[++table->row_count] = r->length;
    else
        r->length = start;
    r->fields = 0;
}

static lk_status parse(lk_csv *out, const char *text, const char *path, lk_error *err) {

    const char found = text[strcspn(text, ",;\t")], separator = (char)(found ? found : ',');
    if (!strncasecmp(text, "sep=", 4) && text[4] == separator) text += 5; // Excel's way to name it
    const size_t size = strlen(text);
    size_t lines = 1;
    for (size_t i = 0; i < size; i++) lines += text[i] == '\n' || text[i] == '\r';
    lk_status status = LK_ALLOCATE(out->text, size + 1, err);
    if (!status) status = LK_ALLOCATE(out->row_starts, lines + 1, err);
    if (status) return status;
    out->decimal_comma = separator != ',';
    struct csv_parser parser;
    reading r = {.table = out};
    (void)csv_init(&parser, CSV_APPEND_NULL); // fails only for NULL
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, size + 2);
    const bool whole = csv_parse(&parser, text, size, on_field, on_row, &r) == size &&
                       !csv_fini(&parser, on_field, on_row, &r);
    csv_free(&parser);
    if (!whole) return lk_fail(err, LK_NO_MEMORY, "%s: out of memory", path);
    if (!out->row_count) return lk_fail(err, LK_BAD_INPUT, "%s: is empty", path);
    if (out->column_count > MOST_COLUMNS)
        return lk_fail(err, LK_BAD_INPUT, "%s: has more than the %d columns allowed", path, MOST_COLUMNS);
    return LK_OK;
}

lk_status lk_csv_read(lk_csv *out, const char *path, size_t most_bytes, lk_error *err) {
    *out = (lk_csv){0};
    char *text;
    lk_status status = lk_file_read_text(&text, path, most_bytes, err);
    if (!status) status = parse(out, text, path, err);
    free(text);
    if (status) lk_csv_free(out);
    return status;
}

void lk_csv_free(lk_csv *table) {
    free(table->text);
    free(table->row_starts);
    *table = (lk_csv){0};
}

bool lk_csv_row(const char **fields, const lk_csv *table, int row) {
    const char *at = table->text + table->row_starts[row], *end = table->text + table->row_starts[row + 1];
    for (int c = 0; c < table->column_count; c++) {
        fields[c] = at < end ? at : "";
        if (at < end) at += strlen(at) + 1;
    }
    while (at < end && !*at) at++;
    return at == end;
}

bool lk_csv_number(double *out, const lk_csv *table, const char *field) {
    char text[64], *end;
    const bool minus = !strncmp(field, "\xe2\x88\x92", 3); // U+2212, as some locales write it
    if (snprintf(text, sizeof text, "%s%s", minus ? "-" : "", minus ? field + 3 : field) >= (int)sizeof text)
        return false;
    char *comma = table->decimal_comma ? strchr(text, ',') : NULL;
    if (comma) *comma = '.';
    *out = strtod(text, &end);
    return end > text && !*end && isfinite(*out);
}
