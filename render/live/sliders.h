// render/live/sliders.h: an actor's controls as groups of sliders, and the clock of its animation. The page
// is given this same table.
#pragma once
#include "render/live/show.h"

enum { LK_SLIDER_GROUPS = 9, LK_MAX_SLIDERS = 3 * LK_JOINT_COUNT + LK_MAX_BLENDSHAPES };

extern const char *const lk_slider_group_names[LK_SLIDER_GROUPS];

typedef struct {
    char name[LK_ACTOR_NAME_BYTES]; // as in an animation's heading
    int group, channel;
    float least, most;
    bool is_angle;
} lk_slider;

// Borrows the show. Those of a scan have no sliders.
typedef struct {
    const lk_show *show;
    int count;
    lk_slider sliders[LK_MAX_SLIDERS]; // group by group
    float added[LK_MAX_CHANNELS];      // to the animation, by --weight and then by the sliders
    double time_s, length_s;
    bool playing;
} lk_sliders;

void lk_sliders_start(lk_sliders *out, const lk_show *show);
void lk_sliders_reset(lk_sliders *sliders); // to how they started, and paused

// What a slider shows, which is the animation's value and what has been added to it.
float lk_slider_value(const lk_sliders *sliders, int index);
void lk_slider_set(lk_sliders *sliders, int index, float value); // within its range

void lk_sliders_seek(lk_sliders *sliders, double time_s);      // and pauses
void lk_sliders_advance(lk_sliders *sliders, double passed_s); // if it is playing; it loops

// Whether the key is one of theirs: space plays or pauses, and < and > step by a frame.
bool lk_sliders_press(lk_sliders *sliders, const char *key);

void lk_sliders_pose(lk_actor_pose *out, const lk_sliders *sliders);
