// acquire/virtual/props/prop.h: whatever stands in the virtual stage. A prop gives the light that reaches a
// camera; the studio then adds the filters, the lens's faults and the sensor.
#pragma once
#include "acquire/plan/shots.h"
#include "render/trace/trace.h"

// Where a prop stands. It outlives the prop, as does all that it points to.
typedef struct {
    const lk_rig *rig;          // the true cameras and lights
    const lk_camera *projector; // NULL if there is none
    lk_vec3 aim_mm;             // what the cameras look at
    float field_mm;             // what a picture's longer side spans there
    uint32_t seed;
    lk_json options;            // the key of "virtual" that is named after the subject; its value may be NULL
    const lk_asset *sitter;     // for "face"; may be NULL
    const lk_listed_shot *shot; // what the bust is to perform; may be NULL
    const lk_job *job;
} lk_set;

// The head of a prop's own struct.
typedef struct lk_prop {
    // Fills `out` at the camera's size, as lk_trace_light does; `crossed` is needed only if `lighting` has
    // polarisers. The caller frees `out`, after a failure too. One thread calls for each camera, but several
    // cameras at once, so keep what is cached apart by camera.
    lk_status (*draw)(lk_radiance *out, struct lk_prop *self, int camera, const lk_illumination *lighting,
                      int cycle, lk_error *err);
    void (*close)(struct lk_prop *self);
    bool moves;                // its pose depends on the cycle
    const lk_surface *surface; // of a prop that can be scanned and scored; otherwise NULL
} lk_prop;

// The caller closes `out` if it is not NULL, after a failure too.
typedef lk_status lk_prop_opener(lk_prop **out, const lk_set *set, lk_error *err);

// Opens the prop called `subject`, with its key of `virtual_stage` as the set's options.
LK_MUST_CHECK lk_status lk_prop_open(lk_prop **out, lk_set *set, const char *subject, lk_json virtual_stage,
                                     lk_error *err);
