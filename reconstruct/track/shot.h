// reconstruct/track/shot.h: footage with the face's state in each frame, as it is being tracked.
#pragma once
#include "reconstruct/track/face.h"
#include "reconstruct/track/smooth.h"
#include "render/tracker/reel.h"

// Zeroed, it is empty and safe to free.
typedef struct {
    const lk_face_order *order;
    lk_look *look;
    lk_face_aligner *aligner;
    lk_reel footage, holdout;
    lk_footage_facts facts;
    int first_frame, frame_count;
    double frames_per_s;
    float focal_px;
    lk_face_frame *frames;
    lk_plate plate; // borrows from the reels
} lk_face_shot;

// Borrows `order`. Free `out` after a failure too.
LK_MUST_CHECK lk_status lk_face_shot_open(lk_face_shot *out, const lk_face_order *order, const lk_job *job,
                                          lk_error *err);
void lk_face_shot_free(lk_face_shot *shot);

// `index` counts from the shot's first frame, as does `then_index`, the last that may follow in this
// direction.
LK_MUST_CHECK lk_status lk_face_shot_load(lk_face_shot *shot, int index, int then_index, const lk_job *job,
                                          lk_error *err);

// A matte is in its alpha, or in its green if it is opaque all over.
int lk_matte_channel(const lk_image *matte);

// The picture's width, with square pixels.
static inline float lk_face_shot_width_px(const lk_face_shot *shot) {
    return (float)shot->facts.width * shot->facts.pixel_aspect;
}

static inline float lk_face_shot_sensor_mm(const lk_face_shot *shot) {
    return shot->order->sensor_mm > 0 ? shot->order->sensor_mm : LK_FULL_FRAME_MM;
}
