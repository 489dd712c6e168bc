#include "render/tracker/reel.h"

#include "core/image/filter.h"
#include "core/memory.h"

#define MOST_HELD_BYTES 5e8

lk_status lk_reel_open(lk_reel *out, const char *name, const lk_footage_options *options, lk_error *err) {
    *out = (lk_reel){0};
    const lk_status status = lk_footage_open(&out->footage, &out->facts, name, options, err);
    if (status) return status;
    const double frame_bytes = 4.0 * sizeof(float) * out->facts.width * out->facts.height;
    out->room = out->facts.rate > 0 ? (int)lk_clamp((float)(MOST_HELD_BYTES / frame_bytes), 1, 256) : 1;
    return LK_ALLOCATE(out->held, out->room, err);
}

void lk_reel_free(lk_reel *reel) {
    for (int level = 1; level < LK_REEL_LEVELS; level++) lk_image_free(&reel->levels[level]);
    for (int i = 0; reel->held && i < reel->room; i++) lk_image_free(&reel->held[i]);
    free(reel->held);
    lk_footage_close(reel->footage);
    *reel = (lk_reel){0};
}

static lk_status hold(lk_reel *reel, int first, int last, const lk_job *job, lk_error *err) {
    lk_status status = LK_OK;
    reel->held_first = first;
    for (reel->held_count = 0; reel->held_count <= last - first; reel->held_count++) {
        lk_image *image = &reel->held[reel->held_count];
        if (!image->pixels) LK_TRY(lk_image_create(image, reel->facts.width, reel->facts.height, 4, err));
        LK_TRY(lk_footage_read(image, reel->footage, first + reel->held_count, 0, job, err));
    }
done:
    return status;
}

lk_status lk_reel_read(lk_image *out, lk_reel *reel, int frame, int then_frame, const lk_job *job,
                       lk_error *err) {
    lk_status status = LK_OK;
    if (frame < reel->held_first || frame >= reel->held_first + reel->held_count)
        LK_TRY(hold(reel, lk_clamp_int(then_frame, frame - reel->room + 1, frame), frame, job, err));
    *out = reel->held[frame - reel->held_first];
done:
    return status;
}

lk_status lk_reel_show(lk_reel *reel, int frame, int then_frame, const lk_job *job, lk_error *err) {
    lk_image whole;
    lk_status status;
    LK_TRY(lk_reel_read(&whole, reel, frame, then_frame, job, err));
    reel->levels[0] = lk_image_channels(&whole, 0, 3);
    for (int level = 1; level < LK_REEL_LEVELS; level++) {
        lk_image_free(&reel->levels[level]);
        LK_TRY(lk_image_bin(&reel->levels[level], &reel->levels[level - 1], 2, job, err));
    }
done:
    return status;
}
