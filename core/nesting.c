#include "core/nesting.h"

#include "core/words.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool lk_path_lies_within(const char *path, const char *folder) {
    char outer[PATH_MAX], inner[PATH_MAX], parts[PATH_MAX];
    (void)snprintf(parts, sizeof parts, "%s", path);
    char *part = parts;
    while (!realpath(part, inner)) {
        if (strlen(part) < 2 && (*part == '.' || *part == '/')) return false;
        part = dirname(part);
    }
    return realpath(folder, outer) && lk_path_is_within(inner, outer);
}

lk_status lk_input_spare(const char *input, const char *output, lk_error *err) {
    if (!input || access(input, F_OK) || !lk_path_lies_within(input, output)) return LK_OK;
    return lk_fail(err, LK_BAD_INPUT, "%s: is an input, and writing %s would replace it; copy it elsewhere",
                   input, output);
}
