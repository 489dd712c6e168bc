#include "render/scene/parts.h"

enum { SIDE_PX = 128, MOST_REACH = 12 };

#define REACH_S 0.25f // the pair starts to change twice this long before it must

// Behind a portrait's long lens, an infinitely far probe would take most of the budget and leave the face
// flat. So there it is a backdrop, with this share of the farthest object's nearness.
#define BACKDROP_NEARNESS 0.9f

_Static_assert(4 * MOST_REACH < LK_KEPT_DEPTHS, "a frame's neighbours are all kept");

static bool shows_far_world(const lk_staging *staging) {
    const lk_staging_parts *parts = staging->parts;
    for (int i = 0; staging->render.background && i < parts->light_count; i++)
        if (parts->lights[i].kind == LK_LIGHT_SKY ||
            (parts->lights[i].kind == LK_LAMP_PROBE && parts->lights[i].path))
            return true;
    return false;
}

static lk_depth_range range_of(const lk_image *depth_mm, const lk_eye *eye, bool far_world, float far_share,
                               float subject_mm) {
    lk_depth_range range = {0, FLT_MAX};
    bool sees_past = false;
    for (int y = 0; y < depth_mm->height; y++)
        for (int x = 0; x < depth_mm->width; x++) {
            const float depth = lk_image_row(depth_mm, 0, y)[x];
            if (depth > 0) {
                const float nearness = 1 / lk_max(depth, 1e-3f);
                range.nearest_per_mm = lk_max(nearness, range.nearest_per_mm);
                range.farthest_per_mm = lk_min(nearness, range.farthest_per_mm);
            } else if (far_world && !sees_past) {
                sees_past =
                    lk_length(
                        lk_eye_shoot(eye, (lk_vec2){(float)x, (float)y}, (lk_vec2){0}, 0.5f).direction) > 0;
            }
        }
    if (!range.nearest_per_mm) range.nearest_per_mm = 1 / subject_mm;
    range.farthest_per_mm = lk_min(range.farthest_per_mm, range.nearest_per_mm);
    if (sees_past) range.farthest_per_mm *= far_share;
    return range;
}

// From the middle eye, in a small picture, at the middle of the exposure.
static lk_status measure(lk_depth_range *out, lk_staging *staging, int frame, lk_renderer *renderer,
                         const lk_job *job, lk_error *err) {
    lk_staging_parts *parts = staging->parts;
    lk_shutter shutter = staging->settings.shutter;
    shutter.instant = true;
    const lk_exposure exposure = lk_exposure_of(&shutter, frame);
    lk_scene_camera small = parts->camera;
    const float scale = SIDE_PX / (float)lk_max_int(small.width, small.height);
    lk_scene_camera_resize(&small, (int)ceilf(scale * (float)small.width),
                           (int)ceilf(scale * (float)small.height));
    const lk_job quiet = lk_job_quiet(job);
    lk_eye eye;
    lk_render_passes passes = {0};
    lk_status status;
    LK_TRY(lk_stereo_camera_eye(&eye, &(lk_stereo_camera){.camera = &small}, 0, &exposure, err));
    LK_TRY(lk_staging_set_world(parts, &exposure, job, err));
    LK_TRY(lk_renderer_set_world(renderer, &parts->world, &quiet, err));
    LK_TRY(lk_render_geometry(&passes, renderer, &eye, &quiet, err));
    *out = range_of(&passes.depth_mm, &eye, shows_far_world(staging),
                    small.kind == LK_CAMERA_FRAMED ? BACKDROP_NEARNESS : 0,
                    lk_scene_camera_at(&small, exposure.open).subject_mm);
done:
    lk_render_passes_free(&passes);
    return status;
}

// Each range in the mean covers `frame`'s own, so the mean does too.
static lk_depth_range mean_of_widest(const lk_depth_range *own, int reach) {
    double nearest = 0, farthest = 0;
    for (int centre = -reach; centre <= reach; centre++) {
        lk_depth_range widest = own[0];
        for (int i = centre - reach; i <= centre + reach; i++) {
            widest.nearest_per_mm = lk_max(widest.nearest_per_mm, own[i].nearest_per_mm);
            widest.farthest_per_mm = lk_min(widest.farthest_per_mm, own[i].farthest_per_mm);
        }
        nearest += widest.nearest_per_mm, farthest += widest.farthest_per_mm;
    }
    return (lk_depth_range){(float)(nearest / (2 * reach + 1)), (float)(farthest / (2 * reach + 1))};
}

lk_status lk_staging_depths(lk_depth_range *out, lk_staging *staging, int frame, lk_renderer *renderer,
                            const lk_job *job, lk_error *err) {
    lk_staging_parts *parts = staging->parts;
    const int reach = (int)lk_clamp(roundf(REACH_S * staging->settings.frames_per_s), 1, MOST_REACH);
    const int first = lk_min_int(parts->first_frame, frame), last = lk_max_int(parts->last_frame, frame);
    lk_depth_range ranges[4 * MOST_REACH + 1] = {0}, *own = ranges + (ptrdiff_t)2 * MOST_REACH;
    for (int i = -2 * reach; i <= 2 * reach; i++) {
        const int other = lk_clamp_int(frame + i, first, last);
        lk_frame_depths *kept = &parts->depths[(unsigned)other % LK_KEPT_DEPTHS];
        if (!kept->known || kept->frame != other) {
            const lk_status status = measure(&kept->range, staging, other, renderer, job, err);
            if (status) return status;
            kept->known = true, kept->frame = other;
        }
        own[i] = kept->range;
    }
    *out = mean_of_widest(own, reach);
    return LK_OK;
}
