// render/output/prepare.h: finding out that a file cannot be written before the work, and not after it.
#pragma once
#include "core/error.h"

// Makes the folders above `path`, and tries writing there.
LK_MUST_CHECK lk_status lk_file_prepare(const char *path, lk_error *err);
