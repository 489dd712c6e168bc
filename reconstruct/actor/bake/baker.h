// reconstruct/actor/bake/baker.h: what the neutral's bake leaves for the expressions'. Private to this
// folder.
#pragma once
#include "reconstruct/actor/bake/bake.h"
#include "reconstruct/actor/bake/survey.h"

struct lk_baker {
    const lk_actor *actor;
    lk_survey survey;
    lk_lanes *baked;      // the main pass at each of its spots, filled where the scan saw nothing
    float *sure;          // how far the scan saw each
    lk_vertex_sums *sums; // of what it saw
};
