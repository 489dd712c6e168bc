#include "acquire/virtual/sequence.h"

#include "acquire/virtual/fringes.h"
#include "acquire/virtual/rig.h"
#include "core/memory.h"

#include <stdio.h>

// One light gives a fortieth of the whole dome's irradiance, and this leaves room for its highlight.
#define POINT_EXPOSURE 20.0f

// Room for every light and gradient in pairs, the widest projector's Gray code, and the darks.
enum { MOST_FRAMES = 2 * (LK_VIRTUAL_LIGHTS + 7) + 40, PATH_BYTES = LK_NAME_BYTES + 16 };

typedef struct {
    int count;
    lk_frame frames[MOST_FRAMES];
    bool polarized;
} sequence;

static void add_frame(sequence *s, lk_frame frame) {
    frame.polarization = s->polarized ? LK_CROSS : LK_UNPOLARIZED;
    s->frames[s->count++] = frame;
    if (!s->polarized || frame.light > LK_LIGHT_POINT) return;
    frame.polarization = LK_PARALLEL;
    s->frames[s->count++] = frame;
}

static void plan(sequence *s, const lk_rig *rig, const lk_virtual_options *options) {
    lk_lighting last = options->complements ? LK_LIGHT_MINUS_Z : LK_LIGHT_Z;
    for (lk_lighting light = LK_LIGHT_FULL; options->gradients && light <= last; light++)
        add_frame(s, (lk_frame){.light = light, .exposure = 1});

    int leds[LK_VIRTUAL_LIGHTS];
    lk_virtual_spread_lights(leds, options->point_lights, rig);
    for (int i = 0; i < options->point_lights; i++)
        add_frame(s, (lk_frame){.light = LK_LIGHT_POINT, .led = leds[i], .exposure = POINT_EXPOSURE});

    int patterns = lk_fringe_count(options->fringes, lk_virtual_projector(options).width);
    for (int i = 0; patterns && i <= patterns; i++)
        add_frame(s,
                  (lk_frame){.light = i ? LK_LIGHT_FRINGE : LK_LIGHT_PROJECTOR, .pattern = i, .exposure = 1});

    if (options->room_light == 0) return;
    add_frame(s, (lk_frame){.light = LK_LIGHT_DARK, .exposure = 1});
    if (options->point_lights) add_frame(s, (lk_frame){.light = LK_LIGHT_DARK, .exposure = POINT_EXPOSURE});
}

lk_status lk_virtual_list_frames(lk_take *take, const lk_virtual_options *options, lk_error *err) {
    const lk_rig *rig = &take->rig;
    sequence s = {.polarized = options->polarized};
    plan(&s, rig, options);
    lk_status status;
    LK_TRY(LK_ALLOCATE(take->frames, s.count * rig->camera_count, err));
    for (int camera = 0; camera < rig->camera_count; camera++)
        for (int i = 0; i < s.count; i++) {
            lk_frame *frame = &take->frames[take->frame_count++];
            *frame = s.frames[i];
            frame->camera = camera;
            LK_TRY(LK_ALLOCATE(frame->path, PATH_BYTES, err));
            (void)snprintf(frame->path, PATH_BYTES, "%s/%03d.dng", rig->cameras[camera].name, i);
            if (frame->light > LK_LIGHT_POINT) continue;
            LK_TRY(LK_ALLOCATE(frame->levels, rig->light_count, err));
            lk_lighting_levels(frame->levels, rig, frame->light, frame->led);
        }
done:
    return status;
}
