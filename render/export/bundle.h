// render/export/bundle.h: the file that the user named, an OBJ's MTL, and the folder beside them with all
// else.
#pragma once
#include "core/output.h"
#include "render/export/words.h"

#include <stdbool.h>

#define LK_EXPORT_MANIFEST "manifest.json"
#define LK_EXPORT_FORMAT "likeness-export"

typedef struct {
    char path[PATH_MAX];
    char partial[PATH_MAX]; // to be written in its stead, with a seal's comment near its start
} lk_loose_file;

// Zeroed, it is closed and safe to discard.
typedef struct {
    lk_loose_file model, library;
    const char *name; // the model's, without its folder
    lk_word stem;     // of the library's name and the folder's
    char folder_name[sizeof(lk_word) + 8], folder_path[PATH_MAX];
    lk_output folder;
} lk_bundle;

// `path` has an extension, and is borrowed. Fails if anything is in the way that likeness did not write, or
// that has changed since. The caller discards `out`, after a failure too.
LK_MUST_CHECK lk_status lk_bundle_begin(lk_bundle *out, const char *path, bool with_library, lk_error *err);

// The model comes last, so whoever sees the new one finds all that it refers to.
LK_MUST_CHECK lk_status lk_bundle_commit(lk_bundle *bundle, lk_error *err);
void lk_bundle_discard(lk_bundle *bundle);
