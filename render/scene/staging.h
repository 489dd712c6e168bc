// render/scene/staging.h: a scene with its files open, which gives each frame's world and eyes.
// docs/scenes.md describes the file.
#pragma once
#include "render/path/render.h"
#include "render/scene/settings.h"

enum { LK_MAX_GIVEN_WEIGHTS = 128 };

typedef struct {
    const char *name;
    float value;
} lk_given_weight;

// What must be known before the files are opened. Each may be NULL or 0.
typedef struct {
    const char *scene; // a file, or a name in data/scenes; without it, `subject` gets a portrait
    // A scan, an actor or a mesh file. It stands in for the scene's object that is marked as the subject.
    const char *subject;
    // By name: one of `rig`'s cameras, or else one of the scene's or of the subject's views. Without it, the
    // scene's first.
    const char *camera;
    const char *probe; // in place of the scene's lights, scaled to expose the subject well
    int probe_layout;  // an lk_probe_layout
    float probe_turn_deg;
    const char *rig; // a rig.json, for `camera` and `light`
    bool has_light;  // its light of this index, in place of the scene's lights
    int light;
    // For a subject that is an actor: its animation, and controls by name, in place of the scene's.
    const char *animation;
    int weight_count;
    lk_given_weight weights[LK_MAX_GIVEN_WEIGHTS];
    float frames_per_s; // in place of the scene's
} lk_staging_options;

typedef struct lk_staging_parts lk_staging_parts;

// A zeroed staging is empty and safe to free. The caller may change the settings until the first frame is
// asked for.
typedef struct {
    lk_scene_settings settings;
    lk_render_settings render;
    lk_vec3 middle_mm; // of the subject, or the first object, in the first frame
    float radius_mm;   // of a ball round it
    lk_staging_parts *parts;
} lk_staging;

// After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_staging_open(lk_staging *out, const lk_staging_options *options, const lk_job *job,
                                        lk_error *err);
void lk_staging_free(lk_staging *staging);

typedef struct {
    const lk_world *world;                 // borrowed from the staging, until its next frame
    int eye_count;                         // 1, or 2 in stereo
    lk_eye eyes[2];                        // left, then right
    float separation_mm, zero_parallax_mm; // as given or found, at shutter time 0.5; 0 without stereo
} lk_staged_frame;

// Any frame, in any order, with the same result. It sets `renderer`'s world to the frame's. `renderer` may be
// NULL where nothing is to be traced; it must be freed before the staging is.
LK_MUST_CHECK lk_status lk_staging_frame(lk_staged_frame *out, lk_staging *staging, int frame,
                                         lk_renderer *renderer, const lk_job *job, lk_error *err);
