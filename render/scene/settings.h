// render/scene/settings.h: the plain values of a scene, which a command's options may change.
#pragma once
#include "core/formats/timing.h"

enum { LK_MAX_PICTURE_SIDE = 16384 };

typedef struct {
    // In frames from the frame's own time: 0 and 0.5 are a shutter of 180 degrees. Equal, they give no blur.
    float open, close;
    bool instant; // for blur in post: the middle of that interval alone, with motion passes
    int steps;    // of each motion; 0 takes as many as it needs
} lk_shutter;

typedef struct {
    bool on, toe_in;
    // Above 0, each takes the place of what the scene gives, or of what would be found.
    float separation_mm, zero_parallax_mm;
    // The budget: how far the nearest thing seen may stand out of the screen, and the farthest behind it, as
    // parallax in shares of the picture's width. Neither is below 0.
    float near_parallax, far_parallax;
} lk_stereo_settings;

typedef struct {
    // Either may be 0, and then follows from the other and the camera's own shape; with both 0 the picture is
    // the camera's own size. Opening sets both to 0 unless the scene gives them.
    int width, height;
    int first_frame, last_frame;
    float frames_per_s;
    lk_shutter shutter;
    lk_stereo_settings stereo;
} lk_scene_settings;
