// core/file.h: opening, finding and finishing files, with messages that name the file and the cause.
#pragma once
#include "core/error.h"

#include <limits.h>
#include <stdio.h>

// Opens a regular file for reading; a pipe or a device is refused rather than waited for.
LK_MUST_CHECK lk_status lk_file_open(FILE **out, size_t *size_bytes, const char *path, lk_error *err);

LK_MUST_CHECK lk_status lk_file_create(FILE **out, const char *path, lk_error *err);

// Closes a created file. Fails if any write to it did, so the writes need no checks of their own.
LK_MUST_CHECK lk_status lk_file_finish(FILE *file, const char *path, lk_error *err);

// `name` within `folder`. `out` is neither of them.
LK_MUST_CHECK lk_status lk_path_join(char out[PATH_MAX], const char *folder, const char *name, lk_error *err);

// Finds the file that the file `referrer` calls `name`. A name that does not exist as spelt may use
// backslashes and another letter case, as on Windows, so long as only one file matches.
LK_MUST_CHECK lk_status lk_path_resolve(char out[PATH_MAX], const char *referrer, const char *name,
                                        lk_error *err);

// The JSON file of a stored folder: `manifest` within `path` if that is a folder, else `path` itself.
LK_MUST_CHECK lk_status lk_path_manifest(char out[PATH_MAX], const char *path, const char *manifest,
                                         lk_error *err);
