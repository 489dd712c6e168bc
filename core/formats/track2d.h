// core/formats/track2d.h: a 2D track (`likeness-track`): where one to four points, or a plane's corners, are
// in each frame. Pixel centres are at integers, and y runs down. docs/comp.md describes the file.
#pragma once
#include "core/formats/curves.h"
#include "core/geometry/homography.h"

enum { LK_TRACK2D_MAX_POINTS = 4 };

// Zeroed, it is empty and safe to free.
typedef struct {
    int width, height; // of the footage that was tracked; 0 if not known
    bool planar;       // the four points are the corners of a plane, clockwise from its top left
    int reference;     // the frame in which what follows the track was drawn
    lk_keys points;    // x and y of each point, at whole frames; frames that are left out are interpolated
    float *confidence; // for each key, from 0 (a guess) to 1
    bool *corrected;   // for each key: a person set it, and a tracker must keep it
} lk_track2d;

// Room for `frame_count` keys, for the caller to fill, with confidence 1. After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_track2d_create(lk_track2d *out, int frame_count, int point_count, lk_error *err);
LK_MUST_CHECK lk_status lk_track2d_read(lk_track2d *out, const char *path, lk_error *err);
void lk_track2d_free(lk_track2d *track);

// The file appears whole or not at all, and replaces only another track.
LK_MUST_CHECK lk_status lk_track2d_write(const char *path, const lk_track2d *track, lk_error *err);

static inline int lk_track2d_point_count(const lk_track2d *track) { return track->points.width / 2; }

// The first and last keys hold for ever.
void lk_track2d_points(lk_vec2 out[LK_TRACK2D_MAX_POINTS], const lk_track2d *track, double frame);

// From the reference frame to `frame`, as lk_homography_between finds it; false where that does.
bool lk_track2d_motion(lk_homography *out, const lk_track2d *track, double frame);
