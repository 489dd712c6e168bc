#include "render/live/sliders.h"

#include <stdio.h>
#include <string.h>

#define MOST_TURN_DEG 45.0f

enum { EXPRESSIONS, BROWS, EYES, CHEEKS, JAW, MOUTH, ACTION_UNITS, OTHERS, JOINTS };

const char *const lk_slider_group_names[LK_SLIDER_GROUPS] = {
    "Expressions", "Brows", "Eyes", "Cheeks and nose", "Jaw", "Mouth", "Action units", "Others", "Joints"};

static int group_of(const lk_actor *actor, int shape) {
    static const struct {
        const char *start;
        int group;
    } rules[] = {{"brow", BROWS}, {"eye", EYES},    {"cheek", CHEEKS}, {"nose", CHEEKS},
                 {"jaw", JAW},    {"mouth", MOUTH}, {"lip", MOUTH},    {"tongue", MOUTH}};
    const char *name = actor->shapes[shape].name;
    if (shape < actor->expression_count) return EXPRESSIONS;
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        if (!strncasecmp(name, rules[i].start, strlen(rules[i].start))) return rules[i].group;
    return !strncasecmp(name, "AU", 2) && strspn(name + 2, "0123456789") ? ACTION_UNITS : OTHERS;
}

// The range grows to hold a value that the user gave.
static void add_slider(lk_sliders *sliders, int group, int channel) {
    lk_slider *slider = &sliders->sliders[sliders->count++];
    const bool is_angle = group == JOINTS;
    const float given = sliders->show->given[channel];
    *slider = (lk_slider){.group = group,
                          .channel = channel,
                          .least = lk_min(is_angle ? -MOST_TURN_DEG : 0, given),
                          .most = lk_max(is_angle ? MOST_TURN_DEG : 1, given),
                          .is_angle = is_angle};
    lk_animation_channel_name(slider->name, sliders->show->actor, channel);
}

void lk_sliders_start(lk_sliders *out, const lk_show *show) {
    const lk_actor *actor = show->actor;
    const lk_keys *keys = &show->animation.keys;
    out->show = show, out->count = 0;
    out->length_s = keys->count ? keys->times[keys->count - 1] : 0;
    lk_sliders_reset(out);
    if (!actor) return;
    for (int group = 0; group < JOINTS; group++)
        for (int s = 0; s < actor->shape_count; s++)
            if (actor->shapes[s].drive == LK_DRIVE_CONTROL && group_of(actor, s) == group)
                add_slider(out, group, LK_CHANNEL_WEIGHTS + s);
    for (int turn = 0; turn < 3 * LK_JOINT_COUNT; turn++) add_slider(out, JOINTS, LK_CHANNEL_JOINTS + turn);
}

void lk_sliders_reset(lk_sliders *sliders) {
    memcpy(sliders->added, sliders->show->given, sizeof sliders->added);
    lk_sliders_seek(sliders, 0);
}

float lk_slider_value(const lk_sliders *sliders, int index) {
    const int channel = sliders->sliders[index].channel;
    float values[LK_MAX_CHANNELS];
    values[channel] = 0;
    lk_keys_at(values, &sliders->show->animation.keys, sliders->time_s);
    return values[channel] + sliders->added[channel];
}

void lk_slider_set(lk_sliders *sliders, int index, float value) {
    const lk_slider *slider = &sliders->sliders[index];
    sliders->added[slider->channel] = 0;
    sliders->added[slider->channel] =
        lk_clamp(value, slider->least, slider->most) - lk_slider_value(sliders, index);
}

void lk_sliders_seek(lk_sliders *sliders, double time_s) {
    sliders->time_s = fmin(fmax(time_s, 0), sliders->length_s), sliders->playing = false;
}

void lk_sliders_advance(lk_sliders *sliders, double passed_s) {
    if (sliders->playing) sliders->time_s = fmod(sliders->time_s + passed_s, sliders->length_s);
}

bool lk_sliders_press(lk_sliders *sliders, const char *key) {
    if (sliders->length_s == 0 || !*key || key[1] || !strchr(" <>", *key)) return false;
    if (*key == ' ')
        sliders->playing = !sliders->playing;
    else
        lk_sliders_seek(sliders,
                        sliders->time_s + (*key == '>' ? 1 : -1) / sliders->show->options.frames_per_s);
    return true;
}

void lk_sliders_pose(lk_actor_pose *out, const lk_sliders *sliders) {
    lk_animation_at(out, &sliders->show->animation, sliders->time_s);
    for (int channel = 0; channel < LK_MAX_CHANNELS; channel++)
        if (sliders->added[channel] != 0) lk_animation_add(out, channel, sliders->added[channel]);
}
