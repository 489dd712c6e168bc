#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>

void lk_error_set(lk_error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    for (char *c = err->message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f) *c = '?';
}

void lk_keep_failure(lk_status *status, lk_error *err, lk_status outcome, const lk_error *cause) {
    if (!outcome) return;
#pragma omp critical(lk_failure)
    if (!*status) *status = outcome, *err = *cause;
}
