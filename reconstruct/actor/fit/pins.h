// reconstruct/actor/fit/pins.h: an artist's landmarks, which tie vertices to places on a scan.
#pragma once
#include "core/actor.h"
#include "reconstruct/actor/source/source.h"

#define LK_PINS_FORMAT "likeness-landmarks"

enum { LK_MAX_PINS = 500 };

typedef struct {
    uint32_t vertex;
    lk_vec3 target_mm; // in the frame of the scan
} lk_pin;

typedef struct {
    int count;
    lk_pin pins[LK_MAX_PINS];
} lk_pins;

// A pixel becomes the point of the scan that it shows. Only the first `vertex_count` vertices of `head` may
// be named. docs/templates.md describes the file.
LK_MUST_CHECK lk_status lk_pins_read(lk_pins *out, const char *path, const lk_template *head,
                                     size_t vertex_count, const lk_actor_source *source, const lk_job *job,
                                     lk_error *err);
