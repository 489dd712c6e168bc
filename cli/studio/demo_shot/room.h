// cli/studio/demo_shot/room.h: a made-up room as a light probe: a window, a lamp, and panelled walls.
#pragma once
#include "core/image/image.h"

// Latitude-longitude, and twice as wide as `height`. The caller releases it.
LK_MUST_CHECK lk_status lk_room_probe(lk_image *out, int height, lk_error *err);
