// reconstruct/track/face.h: the head's pose and the shapes' weights in every frame of footage. docs/track.md
// says how.
#pragma once
#include "core/actor.h"
#include "core/output.h"
#include "render/tracker/clip.h"

#include <jansson.h>

#define LK_FACE_TRACK_MANIFEST "track.json"
#define LK_FACE_TRACK_FORMAT "likeness-face-track"
#define LK_FACE_TRACK_ANIMATION "animation.csv"
#define LK_FACE_TRACK_SCENE "scene.json"
#define LK_FACE_TRACK_PREVIEW "preview.png"
#define LK_FULL_FRAME_MM 36.0f

enum { LK_MAX_TRACKED_FRAMES = 100000 };

// All are borrowed. What is 0 or NULL takes its default.
typedef struct {
    const char *actor;
    lk_clip clip;
    const char
        *holdout; // footage whose alpha, or else brightness, is 1 where something is in front of the face
    float frames_per_s;        // a video's own, or 24
    float focal_mm, sensor_mm; // solved; LK_FULL_FRAME_MM across the picture
    // Two or more landmarks in one frame, or none to search for the face.
    int point_count;
    struct {
        int landmark;
        lk_vec2 pixel;
    } points[LK_LANDMARK_COUNT];
} lk_face_order;

double lk_face_order_rate(const lk_face_order *order, const lk_footage_facts *facts);

// Writes the track's files into `output`. `report` becomes what its track.json holds, which the caller
// releases. Fails if no frame shows the face.
LK_MUST_CHECK lk_status lk_face_track(json_t **report, const lk_output *output, const lk_face_order *order,
                                      const lk_job *job, lk_error *err);
