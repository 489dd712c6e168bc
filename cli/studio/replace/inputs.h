// cli/studio/replace/inputs.h: how a shot's folder names what it was made from, and knows it again. `folder`
// is spelt from the root, with no links.
#pragma once
#include "cli/studio/replace/replace.h"

enum { LK_SHOT_STAMP_BYTES = 17 };

// `name` may be a pattern, whose folder exists. It is found from the folder of the file `referrer`, or from
// the working one if that is NULL. The caller releases `out`.
LK_MUST_CHECK lk_status lk_shot_name(json_t **out, const char *folder, const char *referrer, const char *name,
                                     lk_error *err);

// Stands for all that the folder's files were worked out from. The shot may be moved together with its
// inputs, and the actor remade or repainted, without changing it.
LK_MUST_CHECK lk_status lk_shot_stamp(char out[LK_SHOT_STAMP_BYTES], const char *folder,
                                      const lk_replace_order *order, lk_error *err);
