#include "reconstruct/actor/rig/views.h"

#define LEAST_FACING 0.6f // the cosine of the widest angle from which a camera sees into an opening

static lk_vec3 scan_point(const lk_face_views *s, lk_vec3 point_mm) {
    return lk_pose_point(&s->scan_from_neutral, lk_place_point(&s->anatomy->stage_from_face, point_mm));
}

lk_status lk_face_views_open(lk_face_views *out, const lk_anatomy *anatomy, const lk_rigging_scan *scan,
                             int most_views, const lk_job *job, lk_error *err) {
    *out = (lk_face_views){.anatomy = anatomy, .scan_from_neutral = lk_pose_inverse(scan->neutral_from_scan)};
    if (!scan->path) return LK_OK;
    lk_status status = lk_actor_source_open(&out->source, scan->path, job, err);
    const lk_vec3 origin = scan_point(out, (lk_vec3){0}),
                  ahead = lk_sub(scan_point(out, (lk_vec3){0, 0, 1}), origin);
    bool taken[LK_MAX_CAMERAS] = {0};
    while (!status && out->view_count < most_views) {
        int best = -1;
        float best_facing = LEAST_FACING;
        for (int i = 0; i < out->source.scan->view_count; i++) {
            const lk_scan_view *view = &out->source.scan->views[i];
            const float facing = lk_dot(ahead, lk_unit(lk_sub(lk_camera_lens(&view->camera).eye_mm, origin)));
            if (!taken[i] && view->has_map[LK_MAP_ALBEDO] && facing > best_facing)
                best = i, best_facing = facing;
        }
        if (best < 0) break;
        const int n = out->view_count++;
        taken[best] = true, out->views[n] = best,
        out->lenses[n] = lk_camera_lens(&out->source.scan->views[best].camera);
        status = lk_actor_source_map(&out->colors[n], &out->source, best, LK_MAP_ALBEDO, err);
    }
    return status;
}

void lk_face_views_free(lk_face_views *cameras) {
    for (int i = 0; i < LK_FACE_VIEWS; i++) lk_image_free(&cameras->colors[i]);
    lk_actor_source_free(&cameras->source);
    *cameras = (lk_face_views){0};
}

static bool is_within(const lk_image *image, lk_vec3 pixel) {
    return pixel.z > 0 && pixel.x >= 0 && pixel.y >= 0 && pixel.x <= (float)image->width - 1 &&
           pixel.y <= (float)image->height - 1;
}

lk_vec3 lk_face_views_color(const lk_face_views *cameras, int view, lk_vec3 point_mm) {
    const lk_image *image = &cameras->colors[view];
    const lk_vec3 pixel = lk_lens_project(&cameras->lenses[view], scan_point(cameras, point_mm));
    if (!is_within(image, pixel)) return (lk_vec3){0};
    return (lk_vec3){lk_image_sample(image, 0, pixel.x, pixel.y),
                     lk_image_sample(image, image->channels / 2, pixel.x, pixel.y),
                     lk_image_sample(image, image->channels - 1, pixel.x, pixel.y)};
}

bool lk_face_views_surface(lk_vec3 *point_mm, const lk_face_views *cameras, const lk_image *depths_mm) {
    const lk_vec3 pixel = lk_lens_project(&cameras->lenses[0], scan_point(cameras, *point_mm));
    if (!is_within(depths_mm, pixel)) return false;
    const float x = roundf(pixel.x), y = roundf(pixel.y),
                depth_mm = lk_image_row(depths_mm, 0, (int)y)[(int)x];
    if (depth_mm <= 0) return false;
    const lk_pose neutral_from_scan = lk_pose_inverse(cameras->scan_from_neutral);
    *point_mm = lk_unplace_point(
        &cameras->anatomy->stage_from_face,
        lk_pose_point(&neutral_from_scan, lk_lens_point(&cameras->lenses[0], x, y, depth_mm)));
    return true;
}
