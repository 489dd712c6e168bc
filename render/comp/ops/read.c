// Footage, with its frames renumbered, held or continued past their ends.
#include "render/comp/ops/table.h"

#include <string.h>

enum { OUTSIDE_ERROR, OUTSIDE_HOLD, OUTSIDE_LOOP, OUTSIDE_CLEAR };

typedef struct {
    const char *file, *layer;
    int transfer, alpha, packing, eye, offset, frame, outside;
    float pixel_aspect;
    lk_footage *footage;
    lk_footage_facts found;
} settings;

static const lk_param params[] = {
    {LK_PARAM(file, FILE), .required = true},
    {LK_PARAM(layer, TEXT), .required = false},
    {LK_PARAM(transfer, CHOICE), .choices = lk_transfer_names},
    {LK_PARAM(alpha, CHOICE), .choices = LK_NAMES("auto", "straight", "premultiplied", "none")},
    {LK_PARAM(packing, CHOICE), .choices = LK_NAMES("auto", "side-by-side", "over-under")},
    {LK_PARAM(eye, CHOICE), .choices = LK_NAMES("both", "left", "right")},
    {LK_PARAM(offset, WHOLE), LK_RANGE(0, -LK_FOOTAGE_MAX_FRAME, LK_FOOTAGE_MAX_FRAME)},
    {LK_PARAM(frame, WHOLE), LK_RANGE(-1, 0, LK_FOOTAGE_MAX_FRAME)},
    {LK_PARAM(outside, CHOICE), .choices = LK_NAMES("error", "hold", "loop", "clear")},
    {LK_PARAM(pixel_aspect, FIXED), LK_RANGE(0, 0.1f, 10)},
    {0}};

const lk_footage *lk_read_footage(const void *read_settings) {
    return ((const settings *)read_settings)->footage;
}

static lk_status prepare(lk_node_facts *facts, void *own, const lk_node_facts *const *inputs, lk_error *err) {
    (void)inputs;
    settings *s = own;
    const lk_footage_facts *found = &s->found;
    const lk_status status =
        lk_footage_open(&s->footage, &s->found, s->file,
                        &(lk_footage_options){s->layer, s->transfer, s->alpha, s->packing}, err);
    if (status) return status;
    if (s->eye && !found->stereo) return lk_fail(err, LK_BAD_INPUT, "%s: has only one eye", s->file);
    facts->width = found->width, facts->height = found->height;
    facts->pixel_aspect = s->pixel_aspect > 0 ? s->pixel_aspect : found->pixel_aspect;
    facts->stereo = found->stereo && !s->eye, facts->varies = !found->still && s->frame < 0;
    if (facts->rate <= 0) facts->rate = found->rate;
    if (!facts->varies || s->outside) return LK_OK;
    facts->first_frame = lk_clamp_int(found->first_frame + s->offset, 0, LK_FOOTAGE_MAX_FRAME);
    facts->last_frame = lk_clamp_int(found->last_frame + s->offset, 0, LK_FOOTAGE_MAX_FRAME);
    return LK_OK;
}

// False where there is nothing to show.
static bool find_frame(int *out, const settings *s, int frame) {
    const int first = s->found.first_frame, last = s->found.last_frame, count = last - first + 1;
    *out = s->frame >= 0 ? s->frame : frame - s->offset;
    if (s->outside == OUTSIDE_HOLD) *out = lk_clamp_int(*out, first, last);
    if (s->outside == OUTSIDE_LOOP) *out = first + ((*out - first) % count + count) % count;
    return s->outside != OUTSIDE_CLEAR || s->found.still || (*out >= first && *out <= last);
}

static lk_status check_frame(const void *own, int frame, lk_error *err) {
    const settings *s = own;
    return find_frame(&frame, s, frame) ? lk_footage_check(s->footage, frame, err) : LK_OK;
}

static lk_status run(lk_step *step, lk_error *err) {
    const settings *s = step->settings;
    int frame;
    if (find_frame(&frame, s, step->frame))
        return lk_footage_read(&step->out, s->footage, frame, s->eye ? s->eye - 1 : step->eye, step->job,
                               err);
    memset(step->out.pixels, 0, 4 * lk_image_area(&step->out) * sizeof(float));
    return LK_OK;
}

static void release(void *own) { lk_footage_close(((settings *)own)->footage); }

const lk_op lk_op_read = {.name = "read",
                          LK_OP_SETTINGS(params),
                          .prepare = prepare,
                          .check_frame = check_frame,
                          .run = run,
                          .release = release};
