#include "reconstruct/surface/stereo/patterns.h"

#include "core/formats/lighting.h"

#include <string.h>

// More of the stage's lightings than this add little but cost.
enum { MOST_STAGE_PATTERNS = 8 };

static bool same_pattern(const lk_frame *a, const lk_frame *b, const lk_rig *rig) {
    return a->light == b->light && lk_frames_lit_alike(a, b, rig);
}

const lk_frame *lk_patterns_frame(const lk_take *take, int camera, const lk_frame *example) {
    const lk_frame *best = NULL;
    for (const lk_frame *frame = take->frames; frame < take->frames + take->frame_count; frame++)
        if (frame->camera == camera && same_pattern(frame, example, &take->rig) &&
            (!best || (frame->polarization == LK_CROSS && best->polarization != LK_CROSS)))
            best = frame;
    return best;
}

// Marks the cameras that have a frame lit in one of the ways from `first` to `last`, and counts them.
static int mark_cameras(lk_patterns *out, const lk_take *take, lk_lighting first, lk_lighting last) {
    int count = 0;
    memset(out->has_camera, 0, sizeof out->has_camera);
    for (const lk_frame *frame = take->frames; frame < take->frames + take->frame_count; frame++)
        if (frame->light >= first && frame->light <= last && !out->has_camera[frame->camera])
            out->has_camera[frame->camera] = true, count++;
    return count;
}

static bool listed(const lk_patterns *patterns, const lk_frame *frame, const lk_rig *rig) {
    for (int p = 0; p < patterns->count; p++)
        if (same_pattern(patterns->examples[p], frame, rig)) return true;
    return false;
}

// The first marked camera that lacks the frame's pattern, or -1.
static int camera_without(const lk_patterns *patterns, const lk_take *take, const lk_frame *frame) {
    for (int c = 0; c < take->rig.camera_count; c++)
        if (patterns->has_camera[c] && !lk_patterns_frame(take, c, frame)) return c;
    return -1;
}

static lk_status report_missing(const lk_take *take, int camera, const lk_frame *example, lk_error *err) {
    const char *name = take->rig.cameras[camera].name, *owner = take->rig.cameras[example->camera].name;
    if (example->light == LK_LIGHT_PROJECTOR)
        return lk_fail(err, LK_BAD_INPUT, "%s: camera \"%s\" lacks the \"projector\" frame that \"%s\" has",
                       take->path, name, owner);
    return lk_fail(err, LK_BAD_INPUT, "%s: camera \"%s\" lacks fringe pattern %d, which \"%s\" has",
                   take->path, name, example->pattern, owner);
}

static lk_status list_projected(lk_patterns *out, const lk_take *take, lk_error *err) {
    for (const lk_frame *frame = take->frames; frame < take->frames + take->frame_count; frame++) {
        if (frame->levels || frame->light == LK_LIGHT_DARK || !out->has_camera[frame->camera] ||
            listed(out, frame, &take->rig))
            continue;
        if (out->count == LK_SIGNATURE_MAX_LENGTH)
            return lk_fail(err, LK_BAD_INPUT, "%s: more than %d projector patterns", take->path,
                           LK_SIGNATURE_MAX_LENGTH);
        const int lacking = camera_without(out, take, frame);
        if (lacking >= 0) return report_missing(take, lacking, frame, err);
        out->examples[out->count++] = frame;
    }
    if (out->count > 1) return LK_OK;
    return lk_fail(
        err, LK_BAD_INPUT,
        "%s: one fringe pattern cannot be told from the subject's own colour; add a \"projector\" frame",
        take->path);
}

// Single lights cast shadows and highlights, so they serve only where no broad lighting does.
static void list_stage_lit(lk_patterns *out, const lk_take *take) {
    for (int single = 0; single < 2 && !out->count; single++)
        for (const lk_frame *frame = take->frames;
             frame < take->frames + take->frame_count && out->count < MOST_STAGE_PATTERNS; frame++)
            if (frame->levels && (frame->light == LK_LIGHT_POINT) == single &&
                !listed(out, frame, &take->rig) && camera_without(out, take, frame) < 0)
                out->examples[out->count++] = frame;
}

lk_status lk_patterns_choose(lk_patterns *out, const lk_take *take, lk_error *err) {
    *out = (lk_patterns){0};
    out->projected = mark_cameras(out, take, LK_LIGHT_FRINGE, LK_LIGHT_FRINGE) > 1;
    if (out->projected) return list_projected(out, take, err);
    if (mark_cameras(out, take, LK_LIGHT_FULL, LK_LIGHT_CUSTOM) > 1) list_stage_lit(out, take);
    return LK_OK;
}
