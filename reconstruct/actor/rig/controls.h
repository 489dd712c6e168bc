// reconstruct/actor/rig/controls.h: cuts the scanned expressions into the controls that a table names.
#pragma once
#include "reconstruct/actor/rig/anatomy.h"
#include "reconstruct/actor/rig/table.h"

extern const char *const lk_side_names[2]; // "Left" and "Right"

// Every control for which something was scanned, on either side of the face.
LK_MUST_CHECK lk_status lk_controls_cut(const lk_anatomy *anatomy, const lk_rig_table *table, lk_error *err);

// Halves of the expressions that nothing else was made from.
LK_MUST_CHECK lk_status lk_controls_halve_rest(const lk_anatomy *anatomy, lk_error *err);

// Gives shapes their action units, and adds the units that are only a sum of halves.
LK_MUST_CHECK lk_status lk_controls_name_units(lk_actor *actor, const lk_rig_table *table, lk_error *err);
