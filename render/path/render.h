// render/path/render.h: a world and an eye to linear passes, by path tracing. The thread count never changes
// them.
#pragma once
#include "core/job.h"
#include "render/path/eye.h"
#include "render/path/world.h"

// How skin is drawn.
typedef enum {
    LK_SHADING_SKIN,    // light spreads under the surface, beneath the specular lobe
    LK_SHADING_HYBRID,  // a Lambert lobe for each colour on its own diffuse normal, and the specular lobe on
                        // its own
    LK_SHADING_LAMBERT, // the albedo, on the mesh's own normal
    LK_SHADING_CLAY,    // the same in a grey of LK_CLAY_ALBEDO
    // One map, unlit. Normals are the stage frame's, as (n + 1) / 2; the reflectance is times
    // LK_SPECULAR_GAIN.
    LK_SHADING_ALBEDO,
    LK_SHADING_SPECULAR,
    LK_SHADING_ROUGHNESS,
    LK_SHADING_NORMAL_SPECULAR,
    LK_SHADING_NORMAL_RED,
    LK_SHADING_NORMAL_GREEN,
    LK_SHADING_NORMAL_BLUE,
    LK_SHADING_COUNT,
} lk_shading;

#define LK_CLAY_ALBEDO 0.4f
#define LK_SPECULAR_GAIN 10.0f

typedef enum {
    LK_PIXEL_BOX,
    LK_PIXEL_TRIANGLE,
    LK_PIXEL_GAUSSIAN,
    LK_PIXEL_MITCHELL,
    LK_PIXEL_FILTER_COUNT
} lk_pixel_filter;

// As scenes and options spell them. Each ends with NULL.
extern const char *const lk_shading_names[LK_SHADING_COUNT + 1],
    *const lk_pixel_filter_names[LK_PIXEL_FILTER_COUNT + 1];

typedef struct {
    lk_shading shading;
    lk_pixel_filter filter;
    int least_samples, most_samples; // for a pixel, which gets more until its noise is below `noise`
    float noise;      // as a share of its brightness, or more in the dark; at 0 every pixel gets the most
    int time_samples; // evenly spaced in shutter time, for each of a pixel's samples; 1 is the fast mode
    int bounces;      // of indirect light; 0 is direct light alone. Mirrors and glass do not count.
    bool shadows, caustics;
    bool background; // the probes show behind the objects, and are opaque
    bool geometry;   // fill the passes of depth, normal and motion
    uint32_t seed;
} lk_render_settings;

lk_render_settings lk_render_defaults(void);

// Zeroed, they are empty and safe to free.
typedef struct {
    lk_image color; // red, green, blue and alpha, premultiplied
    lk_image diffuse,
        specular;     // by what the camera's ray met first; with the background they add up to `color`
    lk_image shadow;  // the share of direct light that is blocked, times alpha
    lk_image samples; // how many each pixel had
    // Through each pixel's centre at shutter time 0.5, and 0 where nothing is hit:
    lk_image depth_mm;                // as lk_eye_project gives it
    lk_image normal;                  // the specular one, in the stage frame
    lk_image forward_px, backward_px; // x and y, to where that point is in the next frame and the last
} lk_render_passes;

void lk_render_passes_free(lk_render_passes *passes);

// Holds a world made ready for rays, and keeps what it can from one frame to the next: it knows assets and
// probes by their addresses, so they must not change while it lives.
typedef struct lk_renderer lk_renderer;

LK_MUST_CHECK lk_status lk_renderer_create(lk_renderer **out, const lk_job *job, lk_error *err);
void lk_renderer_free(lk_renderer *renderer); // NULL is fine

// Once a frame. It borrows `world` until the next call.
LK_MUST_CHECK lk_status lk_renderer_set_world(lk_renderer *renderer, const lk_world *world, const lk_job *job,
                                              lk_error *err);

// The caller releases `out`, which is empty after a failure.
LK_MUST_CHECK lk_status lk_render(lk_render_passes *out, lk_renderer *renderer, const lk_eye *eye,
                                  const lk_render_settings *settings, const lk_job *job, lk_error *err);

// The passes of depth, normal and motion alone, which is quick.
LK_MUST_CHECK lk_status lk_render_geometry(lk_render_passes *out, const lk_renderer *renderer,
                                           const lk_eye *eye, const lk_job *job, lk_error *err);
