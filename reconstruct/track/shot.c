#include "reconstruct/track/shot.h"

#include "core/memory.h"

enum { MAP_SIZE = 1024 }; // finer than the finest cells that are compared

#define USUAL_RATE 24.0
#define USUAL_FOCAL 1.6f // in picture widths: where the solving starts

double lk_face_order_rate(const lk_face_order *order, const lk_footage_facts *facts) {
    return order->frames_per_s > 0 ? order->frames_per_s : facts->rate > 0 ? facts->rate : USUAL_RATE;
}

int lk_matte_channel(const lk_image *matte) {
    const float *alpha = lk_image_plane(matte, 3);
    bool opaque = true;
    for (size_t i = 0; i < lk_image_area(matte); i++) opaque &= alpha[i] >= 1;
    return opaque ? 1 : 3;
}

static lk_status choose_frames(lk_face_shot *shot, lk_error *err) {
    const lk_face_order *order = shot->order;
    int last;
    lk_clip_frames(&shot->first_frame, &last, &order->clip, &shot->facts);
    shot->frame_count = last - shot->first_frame + 1;
    if (shot->frame_count > LK_MAX_TRACKED_FRAMES)
        return lk_fail(err, LK_BAD_INPUT, "%s: %d frames are more than the %d allowed", order->clip.name,
                       shot->frame_count, LK_MAX_TRACKED_FRAMES);
    if (order->point_count && order->clip.point_frame >= 0 &&
        (order->clip.point_frame < shot->first_frame || order->clip.point_frame > last))
        return lk_fail(err, LK_BAD_INPUT, "%s: the points' frame, %d, is not among the frames %d to %d",
                       order->clip.name, order->clip.point_frame, shot->first_frame, last);
    lk_status status = LK_OK;
    for (int frame = shot->first_frame; !status && frame <= last; frame++) {
        status = lk_footage_check(shot->footage.footage, frame, err);
        if (!status && order->holdout) status = lk_footage_check(shot->holdout.footage, frame, err);
    }
    return status ? status : LK_ALLOCATE(shot->frames, shot->frame_count, err);
}

static lk_status open_holdout(lk_face_shot *shot, lk_error *err) {
    const lk_status status = lk_reel_open(&shot->holdout, shot->order->holdout, NULL, err);
    if (status) return status;
    const lk_footage_facts facts = shot->holdout.facts;
    if (facts.width != shot->facts.width || facts.height != shot->facts.height)
        return lk_fail(err, LK_BAD_INPUT, "%s: is %dx%d, expected the footage's %dx%d", shot->order->holdout,
                       facts.width, facts.height, shot->facts.width, shot->facts.height);
    return LK_OK;
}

lk_status lk_face_shot_open(lk_face_shot *out, const lk_face_order *order, const lk_job *job, lk_error *err) {
    *out = (lk_face_shot){.order = order};
    const lk_footage_facts *facts = &out->facts;
    lk_status status;
    LK_TRY(lk_reel_open(&out->footage, order->clip.name, &order->clip.options, err));
    out->facts = out->footage.facts;
    if (order->holdout) LK_TRY(open_holdout(out, err));
    LK_TRY(choose_frames(out, err));
    out->frames_per_s = lk_face_order_rate(order, facts);
    out->focal_px = lk_face_shot_width_px(out) *
                    (order->focal_mm > 0 ? order->focal_mm / lk_face_shot_sensor_mm(out) : USUAL_FOCAL);
    LK_TRY(lk_look_open(&out->look, order->actor, MAP_SIZE, job, err));
    LK_TRY(LK_ALLOCATE(out->aligner, 1, err));
    status = lk_face_aligner_create(out->aligner, out->look, facts->width, facts->height, facts->pixel_aspect,
                                    job, err);
done:
    return status;
}

void lk_face_shot_free(lk_face_shot *shot) {
    for (int i = 0; shot->frames && i < shot->frame_count; i++) free(shot->frames[i].evidence);
    free(shot->frames);
    if (shot->aligner) lk_face_aligner_free(shot->aligner);
    free(shot->aligner);
    lk_look_free(shot->look);
    lk_reel_free(&shot->footage), lk_reel_free(&shot->holdout);
    *shot = (lk_face_shot){0};
}

lk_status lk_face_shot_load(lk_face_shot *shot, int index, int then_index, const lk_job *job, lk_error *err) {
    const int frame = shot->first_frame + index, then_frame = shot->first_frame + then_index;
    lk_image matte;
    lk_status status = lk_reel_read(&shot->plate.color, &shot->footage, frame, then_frame, job, err);
    if (status || !shot->order->holdout) return status;
    status = lk_reel_read(&matte, &shot->holdout, frame, then_frame, job, err);
    if (!status) shot->plate.holdout = lk_image_channels(&matte, lk_matte_channel(&matte), 1);
    return status;
}
