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
