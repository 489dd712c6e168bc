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
