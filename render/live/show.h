// render/live/show.h: all that the window or the page needs to show a scan or an actor, prepared once.
#pragma once
#include "core/formats/animation.h"
#include "core/image/probe.h"
#include "render/live/model.h"
#include "render/live/sky.h"
#include "render/output/display.h"
#include "render/path/render.h"
#include "render/scene/staging.h"

enum { LK_SHOW_MAX_PROBES = 8, LK_SHOW_MAX_LIGHTINGS = LK_SHOW_MAX_PROBES + 2 };

typedef enum {
    LK_LIVE_MONO,
    LK_LIVE_SIDE_BY_SIDE,
    LK_LIVE_ANAGLYPH,
    LK_LIVE_ANAGLYPH_PLAIN,
    LK_LIVE_QUAD_BUFFER, // last, since few displays have it
    LK_LIVE_STEREO_COUNT,
} lk_live_stereo;

extern const char *const lk_live_stereo_names[LK_LIVE_STEREO_COUNT + 1]; // ends with NULL

// How it looks at first. Zeroed but for `scan`, it is the default.
typedef struct {
    const char *scan; // a scan's folder or an actor's, or its JSON file
    int probe_count;
    const char *probes[LK_SHOW_MAX_PROBES];
    lk_probe_layout layouts[LK_SHOW_MAX_PROBES];
    lk_shading shading; // skin is shown as hybrid
    lk_display display;
    lk_live_stereo stereo;
    float separation_mm, convergence_mm; // 0 finds them
    // For an actor. The weights are added to the animation.
    const char *animation;
    double frames_per_s; // 0 is 24
    int weight_count;
    lk_given_weight weights[LK_MAX_GIVEN_WEIGHTS];
} lk_show_options;

typedef struct {
    char name[LK_NAME_BYTES];
    bool lamp;        // the movable one is on
    lk_live_sky *sky; // or NULL; owned
} lk_show_lighting;

// The first view, which the controls move away from.
typedef struct {
    lk_vec3 pivot_mm;
    lk_rotation rotation; // stage from eye
    float distance_mm;    // from the eye to the pivot
    lk_vec2 field_mm;     // the width and height that must fit in the picture there
    float lamp_yaw_deg, lamp_pitch_deg,
        lamp_distance_mm; // about the pivot, rightward and upward from the eye
    float lamp_power;     // its irradiance at a metre
} lk_show_home;

// Zeroed, it is empty and safe to free.
typedef struct {
    char name[LK_NAME_BYTES]; // of the scan's folder
    lk_show_options options;
    lk_model model;
    lk_actor *actor; // or NULL; owned
    lk_animation animation;
    float given[LK_MAX_CHANNELS]; // the options' weights
    lk_show_home home;
    int lighting_count;
    lk_show_lighting lightings[LK_SHOW_MAX_LIGHTINGS]; // the probes, the lamp with a fill, and the lamp alone
} lk_show;

// After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_show_open(lk_show *out, const lk_show_options *options, lk_atlas_limits limits,
                                     const lk_job *job, lk_error *err);
void lk_show_free(lk_show *show);
