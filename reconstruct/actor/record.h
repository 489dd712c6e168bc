// reconstruct/actor/record.h: what actor.json notes of each scan's fit, by which a later run keeps an
// expression whose inputs have not changed.
#pragma once
#include "core/output.h"
#include "reconstruct/actor/fit/picture.h"
#include "reconstruct/actor/follow/follow.h"

#include <jansson.h>

// `followed` is NULL for the neutral. `inputs` stands for all that the shape was made from.
json_t *lk_fit_record(const char *name, const lk_fit_error *error, const lk_followed *followed,
                      uint64_t inputs);

// The list of records in the actor that `output` will replace, or NULL. The caller releases it.
json_t *lk_fit_records_before(const lk_output *output);

// If one of `earlier` has these inputs, fills in the expression's shape and its head's motion, puts its maps
// and its picture into `output`, and gives its record, which the caller releases. Otherwise `record` becomes
// NULL.
LK_MUST_CHECK lk_status lk_fit_record_reuse(json_t **record, lk_pose *neutral_from_scan,
                                            const lk_actor *actor, int expression, const json_t *earlier,
                                            uint64_t inputs, const lk_output *output, lk_error *err);
