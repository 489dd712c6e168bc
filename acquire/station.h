// acquire/station.h: a stage's devices, opened when first needed and kept open from take to take.
// It belongs on the main thread, for the projector's window.
#pragma once
#include "acquire/devices/devices.h"
#include "acquire/plan/program.h"
#include "acquire/virtual/studio.h"

// Begin with `(lk_station){.stage = &stage}`.
typedef struct {
    const lk_stage *stage;      // borrowed
    const lk_asset *sitter;     // optional and borrowed: whom a virtual stage shows in place of the bust
    const lk_listed_shot *shot; // see lk_station_direct
    lk_devices devices;
    bool has_cameras;
    lk_studio *studio;
    char subject[LK_SEQUENCE_NAME_BYTES]; // of the studio
} lk_station;

// Tells a virtual stage's sitter what to perform from now on. `shot` is borrowed, and may be NULL.
void lk_station_direct(lk_station *station, const lk_listed_shot *shot);

// Opens the lights and, if there is a `subject` to photograph, the cameras and the projector.
LK_MUST_CHECK lk_status lk_station_open(lk_station *station, const char *subject, const lk_job *job,
                                        lk_error *err);

LK_MUST_CHECK lk_status lk_station_open_projector(lk_station *station, lk_error *err); // after the lights

// Puts the lights out and lets the devices go. The station can be opened again.
void lk_station_close(lk_station *station);
void lk_station_close_lights(lk_station *station); // and the projector; only lk_station_close may follow

// Sets lights, filters and projector for one of the program's steps, or for none. `settling_s` says how long
// they need after `before`, which may be NULL too. While the controller is `playing`, it sees to its own
// part.
LK_MUST_CHECK lk_status lk_station_show(lk_station *station, double *settling_s, const lk_program *program,
                                        const lk_step *step, const lk_step *before, bool playing,
                                        lk_error *err);

// Waits, with whatever is lit kept alight.
LK_MUST_CHECK lk_status lk_station_wait(lk_station *station, double seconds, const lk_job *job,
                                        lk_error *err);
