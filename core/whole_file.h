// core/whole_file.h: reads or copies a file in one call.
#pragma once
#include "core/error.h"

#include <stddef.h>

// Refuses a file of more than `most_bytes` before it allocates. A zero follows the bytes. The caller releases
// `out` with free(); after a failure it is NULL.
LK_MUST_CHECK lk_status lk_file_read(char **out, size_t *size_bytes, const char *path, size_t most_bytes,
                                     lk_error *err);

// The same for text, less any byte order mark, and any zeros at its end. Others, as in UTF-16, are refused.
LK_MUST_CHECK lk_status lk_file_read_text(char **out, const char *path, size_t most_bytes, lk_error *err);

// `to` appears whole, on disk and of the size of `from`, or not at all. Trouble with `from` is LK_BAD_INPUT.
LK_MUST_CHECK lk_status lk_file_copy(const char *to, const char *from, lk_error *err);
