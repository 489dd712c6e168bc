// tests/support/live.h: a scan to show live, and the path tracer's picture of what the live one should be.
#pragma once
#include "render/live/controls.h"
#include "render/live/sliders.h"
#include "tests/support/support.h"

// A head in the scratch folder, from two views 50 degrees apart. Its maps are drawn in closed form, and each
// of its four normals differs from the others.
test_path write_head_scan(const char *name);

// The scan that LIKENESS_TEST_SCAN names stands in for that head, at a larger size, and the probe that
// LIKENESS_TEST_PROBE names for a small sky with a bright window.
typedef struct {
    test_path scan, probe, animation;
    int width, height;
    lk_show show;
    lk_controls controls; // a test gives these the same keys and drags as it gives the live picture
    lk_sliders sliders;
    lk_asset asset;
    lk_image sky;
    float sky_gain;
    lk_renderer *renderer;
} live_twin;

// As cmocka's group set-up and tear-down. The state is a live_twin.
int live_twin_open(void **state);
int live_twin_close(void **state);

// From here on `scan` is an actor: the mummer, or the one that LIKENESS_TEST_ACTOR names. Its animation lasts
// 2 s, and moves a shape, an in-between, a corrective, two joints and the whole actor.
void live_twin_act(live_twin *twin);
#define LIVE_TWIN_WEIGHT "mouthSmileLeft=0.3" // that is added to it

// Presses each character of `keys` on the twin.
void live_twin_type(live_twin *twin, const char *keys);

// Three planes of codes from 0 to 255.
lk_image read_screen_codes(const char *path);

// The mean difference in codes between `live` and the path tracer's direct light, over the pixels that the
// scan covers wholly. It is printed after `title`. Without `shadows` the tracer casts none.
double live_twin_error(live_twin *twin, const lk_image *live, bool shadows, const char *title);
