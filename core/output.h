// core/output.h: a folder that appears whole or not at all.
#pragma once
#include "core/error.h"

#include <limits.h>
#include <stddef.h>

// A zeroed output is closed, and safe to discard.
typedef struct {
    char destination[PATH_MAX];
    char staging[PATH_MAX];  // files are written here, inside `workshop`
    char workshop[PATH_MAX]; // a hidden folder beside the destination
    int lock;                // held on the workshop, to tell it from one that a killed run left
    size_t existing_length;  // the part of `destination` that was there before
    const char *manifest, *format, *kept;
} lk_output;

// Starts a folder, making its parents. An existing destination is accepted only if it is empty, or if
// likeness made it (its JSON file `manifest` has this `format`) and it holds nothing but what likeness
// wrote, unchanged. It stays untouched until lk_output_commit. Borrows `manifest` and `format`.
LK_MUST_CHECK lk_status lk_output_begin(lk_output *out, const char *destination, const char *manifest,
                                        const char *format, lk_error *err);

// The same for a folder whose subfolder `kept` is the user's own: lk_output_commit carries over what it
// holds, or makes it empty.
LK_MUST_CHECK lk_status lk_output_begin_keeping(lk_output *out, const char *destination, const char *manifest,
                                                const char *format, const char *kept, lk_error *err);

// The path at which to write the file that `format` names within the folder. Makes its subfolders.
__attribute__((format(printf, 4, 5))) LK_MUST_CHECK lk_status lk_output_path(char path[PATH_MAX],
                                                                             const lk_output *output,
                                                                             lk_error *err,
                                                                             const char *format, ...);

// Puts the folder in place in one step, replacing an earlier one, and closes the output. It adds
// a hidden list of the files written, by which a later run knows them.
LK_MUST_CHECK lk_status lk_output_commit(lk_output *output, lk_error *err);

// Removes all that was written, unless it was committed.
void lk_output_discard(lk_output *output);
