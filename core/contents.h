// core/contents.h: the hidden list of what likeness wrote in a folder, which guards everything else there.
#pragma once
#include "core/error.h"

// Lists every file under `folder`, with its size, in a hidden file there.
LK_MUST_CHECK lk_status lk_contents_record(const char *folder, lk_error *err);

// Fails, naming the first that it finds, if `folder` holds anything that is not listed or has changed since.
// The subfolder `kept`, which may be NULL, is the user's own and may hold anything.
LK_MUST_CHECK lk_status lk_contents_check(const char *folder, const char *kept, lk_error *err);
