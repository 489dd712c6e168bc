// cli/studio/replace/replace.h: puts an actor's face in place of the performer's. docs/replace.md says how.
#pragma once
#include "calib/lights/probe/bracket.h"
#include "reconstruct/track/face.h"

#define LK_SHOT_MANIFEST "shot.json"
#define LK_SHOT_FORMAT "likeness-shot"
#define LK_SHOT_GRAPH "graph.json"
#define LK_SHOT_PROBE "probe.exr"
#define LK_SHOT_FRAMES "frames"
#define LK_SHOT_FACE LK_SHOT_FRAMES "/face.####.exr"

// All are borrowed.
typedef struct {
    lk_face_order face;
    // One probe, or the bracketed photographs of a mirror ball, or their folder.
    int probe_count;
    const char *probes[LK_MAX_BRACKETS];
    int probe_layout;     // an lk_probe_layout
    float probe_turn_deg; // NAN to solve it
    float shutter;        // in frames
    int most_samples;     // for a pixel; 0 for the renderer's own
    const char *roto;     // a graph whose last node is a matte of what is in front of the face, or NULL
    const char *delivery; // where the result goes in place of the graph's own file, or NULL
    const char *version;
} lk_replace_order;

typedef struct {
    bool kept; // the track, the scene and the graph were there, and were used as they stand
    int frame_count, lost_count, rendered_count;
    float probe_turn_deg, focal_mm; // as it was set up
    char result[PATH_MAX];
    json_t *warnings; // lines for the user, or NULL; the caller releases them, after a failure too
} lk_replace_outcome;

// Sets up `folder`, unless that was done from the same inputs, and then renders its scene and runs its graph.
LK_MUST_CHECK lk_status lk_replace(lk_replace_outcome *out, const char *folder, const lk_replace_order *order,
                                   const lk_job *job, lk_error *err);
