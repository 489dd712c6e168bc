// reconstruct/surface/stereo/partners.h: which other cameras a camera is best matched with.
#pragma once
#include "reconstruct/surface/stereo/signature.h"

// Fills `chosen` with up to `most` of the `count` cameras, the best first, and gives how many. Those with
// empty signatures are passed over.
int lk_stereo_choose_partners(int *chosen, int most, const lk_signatures *signatures, int count, int camera);
