// render/export/export.h: a scan or an actor for another program: glTF, USD, OBJ, PLY or STL.
#pragma once
#include "core/job.h"
#include "render/export/options.h"

#include <jansson.h>

// Writes `path`, in the format that its extension names in any letter case, and the folder beside it.
// `summary` gets the manifest, with that folder's path as "folder"; the caller releases it. After a failure
// it is NULL, and nothing has changed on disk.
LK_MUST_CHECK lk_status lk_export(json_t **summary, const char *path, const lk_export_options *options,
                                  const lk_job *job, lk_error *err);
