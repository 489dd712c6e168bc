// reconstruct/actor/fit/margins.h: the edge loops of a template's lids and lips.
#pragma once
#include "core/geometry/ways.h"
#include "reconstruct/actor/fit/gaps.h"

enum { LK_MAX_MARGIN = 512 };

// The vertices along one lid or lip, from the corner at -X to the other.
typedef struct {
    int count;
    uint32_t vertices[LK_MAX_MARGIN];
    float shares[LK_MAX_MARGIN]; // of its length, as seen from the front
} lk_margin;

typedef struct {
    lk_margin of[LK_GAP_COUNT][2]; // the upper, then the lower; empty if no edges join the landmarks
} lk_margins;

// The shortest ways through the landmarks along the faces' own edges. `links` are those of the whole head.
LK_MUST_CHECK lk_status lk_margins_find(lk_margins *out, const lk_template *head, const lk_links *links,
                                        lk_error *err);
