// reconstruct/actor/rig/blends.h: the in-betweens and correctives that make controls give back further scans.
#pragma once
#include "reconstruct/actor/rig/anatomy.h"
#include "reconstruct/actor/rig/table.h"

LK_MUST_CHECK lk_status lk_blends_add_betweens(const lk_anatomy *anatomy, const lk_rig_table *table,
                                               lk_error *err);

// These make up what all other shapes leave, so they come last.
LK_MUST_CHECK lk_status lk_blends_add_correctives(const lk_anatomy *anatomy, const lk_rig_table *table,
                                                  lk_error *err);

// Marks as redundant the expressions that the two calls above will use.
void lk_blends_claim(const lk_anatomy *anatomy, const lk_rig_table *table);
