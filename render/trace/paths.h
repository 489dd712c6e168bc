// render/trace/paths.h: what a traced view remembers, so that it can be lit without tracing again.
#pragma once
#include "render/trace/scene.h"
#include "render/trace/surface.h"

enum { LK_BATCH_POINTS = 64 };

// Neighbouring surface points, laid out for the shading kernel. Each adds to one pixel of an image.
typedef struct {
    int count;
    size_t pixel[LK_BATCH_POINTS];
    float position_mm[3][LK_BATCH_POINTS], normal[3][LK_BATCH_POINTS], roughness[LK_BATCH_POINTS];
    float irradiance_weight[3][LK_BATCH_POINTS], specular_weight[LK_BATCH_POINTS];
} lk_point_batch;

// Batches whose pixels no other group touches, so that a thread can take a group.
typedef struct {
    int batch_count;
    lk_point_batch *batches;
    // For each batch, a word per light and then one for the projector: a bit for each point that it reaches.
    uint64_t *reached;
} lk_point_group;

typedef struct {
    int count;
    lk_point_group *groups;
} lk_point_set;

struct lk_light_paths {
    const lk_light *lights;
    int light_count;
    lk_lens lens, projector;
    float subsurface;
    float pixel_mm;       // a pixel's width at the subject's mean depth
    lk_point_set seen;    // by the camera; they add to its pixels
    lk_point_set bounced; // by the points seen; they add to the pixels of `probes`
    int probe_bin;
    lk_image probes; // the view binned by `probe_bin`: 1 where bounced light was gathered
};

// One path's end, on its way into a group.
typedef struct {
    lk_surface_point point;
    size_t pixel;
    lk_vec3 irradiance_weight;
    float specular_weight;
} lk_path_end;

// What is needed while rays are traced.
typedef struct {
    const lk_scene *scene;
    lk_surface surface;
    lk_vec3 *sources_mm; // each light, and then the projector
    float pixel_mm;
} lk_tracer;

// Packs `count` ends, neighbours next to each other, and finds which lights reach them. False if memory
// runs out. Safe to call from several threads.
bool lk_point_group_fill(lk_point_group *out, const lk_tracer *tracer, const lk_path_end *ends, int count);
void lk_point_set_free(lk_point_set *set);
