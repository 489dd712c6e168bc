// render/comp/changes.h: what an order changes in a graph's JSON, before that is read as nodes.
#pragma once
#include "core/json.h"
#include "render/comp/comp.h"

// `nodes` is an object.
LK_MUST_CHECK lk_status lk_changes_apply(lk_json nodes, const lk_comp_order *order, lk_error *err);
