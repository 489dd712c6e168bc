// render/output/names.h: the files that a name such as `shot.%V.####.exr` stands for.
#pragma once
#include "render/output/options.h"

#include <limits.h>

enum { LK_MAX_FRAME_FILES = 3 };

// In the last part of a name, the last run of '#' is the frame's number, padded with zeros. "%V" anywhere is
// "left" or "right".
typedef struct {
    lk_file_kind kind; // by the extension, in any letter case
    bool numbered, names_eye;
} lk_name_facts;

LK_MUST_CHECK lk_status lk_name_read(lk_name_facts *out, const char *name, lk_error *err);

bool lk_name_is_numbered(const char *name);
bool lk_name_has_eye(const char *name);

// One file of a name with any extension. `eye` is "left", "right" or NULL, and goes where lk_name_files puts
// it.
LK_MUST_CHECK lk_status lk_name_spell(char out[PATH_MAX], const char *name, int frame, const char *eye,
                                      lk_error *err);

// The picture, or the left eye's and the right eye's; then the sample-density picture, if there is one.
typedef struct {
    int count;
    char paths[LK_MAX_FRAME_FILES][PATH_MAX];
} lk_frame_files;

// Where `name` has no "%V", the eye goes before the frame's number, or else before the extension:
// `shot.left.0001.exr`. So does "density". `name` has passed lk_name_read.
LK_MUST_CHECK lk_status lk_name_files(lk_frame_files *out, const char *name, int frame,
                                      const lk_frame_options *options, lk_error *err);
