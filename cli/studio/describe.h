// cli/studio/describe.h: what likeness reads in a file, as JSON.
#pragma once
#include "core/json.h"

// `path` is a photograph, a mesh, a rig, or a take, scan or actor (its JSON file or its folder). The result's
// "kind" says which. The caller releases it with json_decref; after a failure it is NULL.
LK_MUST_CHECK lk_status lk_describe(json_t **out, const char *path, lk_error *err);
