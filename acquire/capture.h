// acquire/capture.h: shoots a take into a session.
#pragma once
#include "acquire/session.h"
#include "acquire/station.h"

typedef struct {
    const char *session, *shot;
    const lk_sequence *sequence;
    bool slow;             // a frame a second, which is not flashing
    bool flashing_allowed; // the operator has confirmed it; that is remembered for the sitting
    bool (*confirm_flashing)(float hertz); // optional: asks them, where the take needs it
    bool is_test;                          // it goes to tests/ rather than takes/, without dark frames
    const lk_listed_shot *listed; // optional, for a virtual sitter to perform; it must outlive the station
} lk_capture_request;

typedef struct {
    char path[PATH_MAX]; // empty if every camera is external
    char name[LK_TAKE_NAME_BYTES];
    int frames;         // from each camera, dark ones apart
    int frames_in_pace; // these two are set after a failure too
    double lit_s;       // from the first lighting to the last shutter's closing
    int strays;         // files that were waiting in the cameras, and are now in the session's strays/
} lk_capture_result;

// Checks the request without touching a device or the session. `hertz` is 0, unless the take would flash and
// nobody has allowed that in this sitting; it then is the rate.
LK_MUST_CHECK lk_status lk_capture_flashing(float *hertz, const lk_stage *stage,
                                            const lk_capture_request *request, lk_error *err);

// The take appears whole and rightly labelled, under a name that no take has, or is refused with the device
// and the cause. Either way no photograph that was downloaded is lost, and the lights end up off.
LK_MUST_CHECK lk_status lk_capture(lk_capture_result *out, lk_station *station,
                                   const lk_capture_request *request, const lk_job *job, lk_error *err);

// For measurements that are not kept: shoots `sequence` slowly into the empty folder `folder`, as a take
// without dark frames. `session` gives the rig, and may be NULL.
LK_MUST_CHECK lk_status lk_capture_aside(lk_take *out, const char *folder, lk_station *station,
                                         const char *session, const lk_sequence *sequence, const lk_job *job,
                                         lk_error *err);
