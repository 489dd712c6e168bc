// reconstruct/actor/fit/regions.h: what each vertex of a template belongs to, told from its shape.
#pragma once
#include "core/actor.h"
#include "core/geometry/links.h"

// `head` is at life size, faces +Z and has its landmarks, all on one piece of `links`.
LK_MUST_CHECK lk_status lk_regions_find(const lk_template *head, const lk_links *links, lk_error *err);
