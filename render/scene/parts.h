// render/scene/parts.h: all that a staging holds. For this folder alone.
#pragma once
#include "render/scene/eyes.h"
#include "render/scene/lights.h"
#include "render/scene/staging.h"

#include <limits.h>

enum { LK_MAX_SCENE_CAMERAS = 256, LK_KEPT_DEPTHS = 256 };

typedef struct {
    bool known;
    int frame;
    lk_depth_range range;
} lk_frame_depths;

struct lk_staging_parts {
    char path[PATH_MAX]; // the scene's, or the bare subject's
    lk_json root;
    int first_frame, last_frame; // the scene's own, whatever part of it is rendered
    int object_count, light_count, subject;
    lk_scene_object *objects;
    lk_scene_light *lights;
    lk_scene_camera camera;
    char camera_names[LK_NAMES_BYTES];
    lk_scene_stereo stereo;
    lk_framing framing;
    lk_object *world_objects;
    lk_lamp *world_lamps;
    lk_world world;
    lk_renderer *own_renderer;              // to find depths, if the caller has none
    lk_frame_depths depths[LK_KEPT_DEPTHS]; // by frame, modulo their number
};

// Fills the settings and the parts from the scene and the options, and opens no other file. The parts exist.
LK_MUST_CHECK lk_status lk_staging_read(lk_staging *staging, const lk_staging_options *options,
                                        lk_error *err);

// Makes `parts->world` that of an exposure.
LK_MUST_CHECK lk_status lk_staging_set_world(lk_staging_parts *parts, const lk_exposure *exposure,
                                             const lk_job *job, lk_error *err);

// A range that holds all that the camera sees in `frame`, and that changes smoothly from frame to frame. It
// changes the world, and the renderer's.
LK_MUST_CHECK lk_status lk_staging_depths(lk_depth_range *out, lk_staging *staging, int frame,
                                          lk_renderer *renderer, const lk_job *job, lk_error *err);
