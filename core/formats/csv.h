// core/formats/csv.h: tables as spreadsheets save them: with commas, or with semicolons or tabs and then
// perhaps decimal commas.
#pragma once
#include "core/error.h"

#include <stdbool.h>
#include <stddef.h>

// Zeroed, it is empty and safe to free.
typedef struct {
    int row_count, column_count; // the header is row 0, and sets the columns. Empty rows are left out.
    char *text;                  // every field, each with a closing zero
    size_t *row_starts;
    bool decimal_comma;
} lk_csv;

// After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_csv_read(lk_csv *out, const char *path, size_t most_bytes, lk_error *err);
void lk_csv_free(lk_csv *table);

// Fills `column_count` fields of a row, without blanks round them. Those that it lacks are empty. False if it
// has more, unless those are empty.
bool lk_csv_row(const char **fields, const lk_csv *table, int row);

// False unless the whole field is a finite number.
bool lk_csv_number(double *out, const lk_csv *table, const char *field);
