// render/tracker/export.h: a 2D track for another compositor. docs/track.md describes the files.
#pragma once
#include "core/error.h"

// `path` ends in .nk or .csv. The file appears whole or not at all, and replaces only an earlier export.
LK_MUST_CHECK lk_status lk_track2d_export(const char *path, const char *track_path, lk_error *err);
