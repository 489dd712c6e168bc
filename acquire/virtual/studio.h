// acquire/virtual/studio.h: the virtual stage as a set of devices, built from a stage.json. The keys of its
// "virtual" object are in docs/virtual-stage.md.
#pragma once
#include "acquire/devices/devices.h"
#include "acquire/plan/shots.h"
#include "acquire/virtual/truth.h"

typedef struct lk_studio lk_studio;

// `subject` is a sequence's. "face" shows `sitter`, or if that is NULL the stage's own mesh or the built-in
// bust. The bust performs `shot`, or is the still one if that is NULL. The studio borrows `stage`, `sitter`
// and `shot`, and keeps the job's threads and cancellation. After a failure `out` is NULL.
LK_MUST_CHECK lk_status lk_studio_open(lk_studio **out, const lk_stage *stage, const char *subject,
                                       const lk_asset *sitter, const lk_listed_shot *shot, const lk_job *job,
                                       lk_error *err);
void lk_studio_close(lk_studio *studio); // NULL is fine; close its devices first

// Writes the DNG that `camera` takes under `lights` and the projector's `picture`, which is as sent: whole,
// one row or column to be stretched, or NULL for black. `cycle` poses a prop that moves. The noise depends on
// how many shots this camera has taken. Different cameras may be called from different threads.
LK_MUST_CHECK lk_status lk_studio_photograph(lk_studio *studio, const char *path, int camera,
                                             const lk_light_state *lights, const lk_image *picture, int cycle,
                                             lk_error *err);

// What a perfect calibration would find. A light's index is the one that it is driven by.
const lk_rig *lk_studio_true_rig(const lk_studio *studio);

// Whether the stage hides no errors.
bool lk_studio_is_exact(const lk_studio *studio);

// The true cameras, and their views of a "face". The caller releases `out` with lk_virtual_truth_free.
LK_MUST_CHECK lk_status lk_studio_truth(lk_virtual_truth *out, lk_studio *studio, lk_error *err);

// Lights, a projector if the stage has one of either kind, and each camera that is not external. A camera's
// `trigger` notes what is shown, and its `download` draws that. After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_studio_devices(lk_devices *out, lk_studio *studio, lk_error *err);

// The cycle of the triggers that follow.
void lk_studio_set_cycle(lk_studio *studio, int cycle);
