// core/words.h: small parts of sentences and file names.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <strings.h>

// The ending of a noun after `count`.
static inline const char *lk_plural(size_t count) { return count == 1 ? "" : "s"; }

// The last part of `path`.
static inline const char *lk_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

// That part from its last dot on; without one, the end of `path`.
static inline const char *lk_extension(const char *path) {
    const char *dot = strrchr(lk_file_name(path), '.');
    return dot ? dot : path + strlen(path);
}

// `extension` has its dot, and matches in any letter case.
static inline bool lk_has_extension(const char *path, const char *extension) {
    return !strcasecmp(lk_extension(path), extension);
}

// Whether `path` is `folder` or lies in it, going by their spelling alone.
static inline bool lk_path_is_within(const char *path, const char *folder) {
    const size_t length = strlen(folder);
    return !strncmp(path, folder, length) && (!path[length] || path[length] == '/');
}

// In any letter case. `words` ends with NULL.
static inline bool lk_is_among(const char *word, const char *const *words) {
    while (*words && strcasecmp(word, *words) != 0) words++;
    return *words != NULL;
}
