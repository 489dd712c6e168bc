// render/comp/param.h: a node's parameters, from its JSON into its settings, and from there over time.
#pragma once
#include "render/comp/op.h"

// What one parameter holds apart from its field. Zeroed, it is empty and safe to free.
typedef struct {
    const lk_param *param;
    void *field;
    bool per_eye; // else the first of each pair serves both
    lk_keys keys[2];
    lk_track2d tracks[2];
    void *owned; // a file's name, or an outline's points
} lk_param_value;

// Sets the field of `settings` from `node`'s key of that name, or to its initial value. Borrows text from
// `node`.
LK_MUST_CHECK lk_status lk_param_read(lk_param_value *out, const lk_param *param, void *settings,
                                      lk_json node, lk_error *err);
void lk_param_free(lk_param_value *value);

// Brings the field to that time and eye.
void lk_param_set_time(const lk_param_value *value, double time, int eye);

bool lk_param_varies(const lk_param_value *value);

// Fails if a track does not reach `frame`, or has collapsed there.
LK_MUST_CHECK lk_status lk_param_check_frame(const lk_param_value *value, int frame, lk_error *err);
