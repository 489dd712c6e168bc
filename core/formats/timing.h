// core/formats/timing.h: "frames" and "shutter", which scenes and graphs spell alike.
#pragma once
#include "core/json.h"

enum { LK_MAX_FRAME = 1000000, LK_MAX_SHUTTER_FRAMES = 100 };

#define LK_LEAST_FRAMES_PER_S 0.01
#define LK_MOST_FRAMES_PER_S 10000.0

// Reads {"first", "last", "per_s"}, where `field` and each key may be absent. What is not given stays as it
// is.
LK_MUST_CHECK lk_status lk_timing_read_frames(int *first, int *last, float *per_s, lk_json field,
                                              lk_error *err);

// Reads "open" and "close" of the object `field`, in frames from the frame's own time. They are 0 and half a
// frame later unless given. The caller checks the object's keys.
LK_MUST_CHECK lk_status lk_timing_read_shutter(float *open, float *close, lk_json field, lk_error *err);

json_t *lk_timing_frames_to_json(int first, int last, double per_s);
