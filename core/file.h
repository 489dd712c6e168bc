// core/file.h: opening, finding and finishing files, with messages that name the file and the cause.
#pragma once
#include "core/error.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#define LK_NOT_IN_NAMES "/ \\ : * ? \" < > | and any dot or space at either end"
#define LK_PARTIAL_MARK ".likeness-partial-"

// Whether `name`, which is not empty, can name a folder on any file system.
bool lk_name_suits_folder(const char *name);

// Opens a regular file for reading; a pipe or a device is refused rather than waited for.
LK_MUST_CHECK lk_status lk_file_open(FILE **out, size_t *size_bytes, const char *path, lk_error *err);

LK_MUST_CHECK lk_status lk_file_create(FILE **out, const char *path, lk_error *err);

// Closes a created file. Fails if any write to it did, so the writes need no checks of their own.
LK_MUST_CHECK lk_status lk_file_finish(FILE *file, const char *path, lk_error *err);

// For a single file that must appear whole or not at all: makes an empty hidden file beside `path`, to be
// written in its stead.
LK_MUST_CHECK lk_status lk_file_partial(char partial[PATH_MAX], const char *path, lk_error *err);

// If `written` is LK_OK, forces `partial` to disk and renames it to `path`. Otherwise removes it.
LK_MUST_CHECK lk_status lk_file_put_in_place(const char *partial, const char *path, lk_status written,
                                             lk_error *err);

// False if either cannot be read.
bool lk_files_are_same(const char *path, const char *other_path);

// Makes a folder and any above it that are missing.
LK_MUST_CHECK lk_status lk_folder_make(const char *path, lk_error *err);

// `name` within `folder`. `out` is neither of them.
LK_MUST_CHECK lk_status lk_path_join(char out[PATH_MAX], const char *folder, const char *name, lk_error *err);

__attribute__((format(printf, 3, 4))) LK_MUST_CHECK lk_status lk_path_format(char out[PATH_MAX],
                                                                             lk_error *err,
                                                                             const char *format, ...);

// How a file in `folder`, which is spelt from the root with no links, names the existing `target`:
// relatively, so that the two can be moved together.
LK_MUST_CHECK lk_status lk_path_from(char out[PATH_MAX], const char *folder, const char *target,
                                     lk_error *err);

// Finds the file that the file `referrer` calls `name`. A name that does not exist as spelt may use
// backslashes and another letter case, as on Windows, so long as only one file matches.
LK_MUST_CHECK lk_status lk_path_resolve(char out[PATH_MAX], const char *referrer, const char *name,
                                        lk_error *err);

// The JSON file of a stored folder: `manifest` within `path` if that is a folder, else `path` itself.
LK_MUST_CHECK lk_status lk_path_manifest(char out[PATH_MAX], const char *path, const char *manifest,
                                         lk_error *err);
