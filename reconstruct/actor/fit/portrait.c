#include "reconstruct/actor/fit/portrait.h"

#include "core/file.h"
#include "core/image/raster.h"
#include "core/memory.h"
#include "reconstruct/masks/mask.h"
#include "reconstruct/masks/supplied.h"
#include "render/asset/map.h"

#include <unistd.h>

enum { WIDTH = 560, HEIGHT = 680 };
// What is drawn begins so far before the centre, and is so deep.
#define AHEAD_MM 60.0f
#define DEEPEST_MM 130.0f

lk_status lk_portrait_draw(lk_portrait *out, const lk_mesh *mesh, const lk_pose *face_from_mesh,
                           lk_vec3 centre_mm, lk_error *err) {
    lk_raster raster = {.rect = {0, 0, WIDTH, HEIGHT}};
    lk_vec3 *points = NULL;
    lk_status status;
    *out = (lk_portrait){.corner_mm = {centre_mm.x - LK_PORTRAIT_PX_MM * WIDTH / 2,
                                       centre_mm.y - LK_PORTRAIT_PX_MM * HEIGHT / 2}};
    LK_TRY(lk_image_create(&out->planes, WIDTH, HEIGHT, LK_PORTRAIT_PLANES, err));
    LK_TRY(LK_ALLOCATE(raster.cells, WIDTH * HEIGHT, err));
    LK_TRY(LK_ALLOCATE(points, mesh->vertex_count, err));
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const lk_vec3 at = lk_pose_point(face_from_mesh, mesh->positions_mm[v]);
        const lk_vec2 pixel = lk_portrait_pixel(out, at);
        points[v] = (lk_vec3){lk_clamp(pixel.x, -1e6f, 1e6f), lk_clamp(pixel.y, -1e6f, 1e6f),
                              centre_mm.z + AHEAD_MM - at.z};
    }
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *corner = mesh->triangles[t].corner;
        if (points[corner[0]].z < DEEPEST_MM)
            lk_raster_draw(&raster, (lk_vec3[]){points[corner[0]], points[corner[1]], points[corner[2]]},
                           (uint32_t)t);
    }
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            float *z_mm = lk_image_row(&out->planes, LK_PORTRAIT_Z, y) + x;
            const uint32_t t = lk_raster_triangle(&raster, x, y);
            *z_mm = LK_PORTRAIT_EMPTY_MM;
            if (t == LK_NO_TRIANGLE) continue;
            const uint32_t *corner = mesh->triangles[t].corner;
            const lk_vec3 corners[3] = {points[corner[0]], points[corner[1]], points[corner[2]]};
            const lk_vec3 depths = {corners[0].z, corners[1].z, corners[2].z};
            *z_mm = centre_mm.z + AHEAD_MM - lk_dot(lk_raster_shares(corners, (float)x, (float)y), depths);
        }
done:
    free(raster.cells), free(points);
    if (status) lk_portrait_free(out);
    return status;
}

void lk_portrait_free(lk_portrait *portrait) { lk_image_free(&portrait->planes); }

// The view with colour whose camera lies nearest to `toward` from `at_mm`, or -1.
static int best_view(const lk_scan *scan, lk_vec3 at_mm, lk_vec3 toward) {
    int best = -1;
    float most = 0;
    for (int i = 0; i < scan->view_count; i++) {
        const lk_scan_view *view = &scan->views[i];
        const float facing = lk_dot(lk_unit(lk_sub(lk_camera_lens(&view->camera).eye_mm, at_mm)), toward);
        if (view->has_map[lk_view_color_map(view)] && facing > most) most = facing, best = i;
    }
    return best;
}

static lk_status paint_columns(const lk_portrait *portrait, int first, int end, const lk_actor_source *source,
                               int index, const lk_pose *scan_from_face, const lk_job *job, lk_error *err) {
    const lk_scan_view *view = &source->scan->views[index];
    const lk_lens lens = lk_camera_lens(&view->camera);
    char path[PATH_MAX];
    lk_image color = {0};
    lk_mask mask = {0};
    lk_status status;
    LK_TRY(lk_actor_source_map(&color, source, index, lk_view_color_map(view), err));
    LK_TRY(lk_path_format(path, err, "%s/" LK_MASK_IN_SCAN, source->folder, view->name));
    if (!access(path, F_OK)) LK_TRY(lk_mask_read(&mask, path, &view->camera, job, err));
    for (int x = first; x < end; x++) {
        float z_mm = LK_PORTRAIT_EMPTY_MM; // a hole is taken to be as deep as its lower edge
        for (int y = 0; y < HEIGHT; y++) {
            lk_vec3 at = lk_portrait_point(portrait, (float)x, (float)y);
            at.z = z_mm = at.z > LK_PORTRAIT_EMPTY_MM ? at.z : z_mm;
            const lk_vec3 pixel = lk_lens_project(&lens, lk_pose_point(scan_from_face, at));
            const float u = lk_clamp(pixel.x, 0, (float)color.width),
                        v = lk_clamp(pixel.y, 0, (float)color.height);
            const lk_class shown =
                mask.classes ? lk_mask_at(&mask, (int)(u + 0.5f), (int)(v + 0.5f)) : LK_CLASS_SKIN;
            lk_image_row(&portrait->planes, LK_PORTRAIT_LIGHT, y)[x] =
                logf(lk_max(lk_image_sample(&color, color.channels / 2, u, v), 0.003f));
            lk_image_row(&portrait->planes, LK_PORTRAIT_OPEN, y)[x] =
                shown == LK_CLASS_EYE || shown == LK_CLASS_MOUTH;
        }
    }
done:
    lk_image_free(&color), lk_mask_free(&mask);
    return status;
}

lk_status lk_portrait_paint(const lk_portrait *portrait, const lk_actor_source *source,
                            const lk_pose *scan_from_face, const lk_job *job, lk_error *err) {
    const lk_vec3 middle_mm =
        lk_pose_point(scan_from_face, lk_portrait_point(portrait, WIDTH / 2.0f, HEIGHT / 2.0f));
    int views[2];
    for (int side = 0; side < 2; side++)
        views[side] = best_view(source->scan, middle_mm,
                                lk_pose_direction(scan_from_face, (lk_vec3){side ? 0.15f : -0.15f, 0, 1}));
    if (views[0] < 0 || views[1] < 0) return LK_OK;
    if (views[0] == views[1])
        return paint_columns(portrait, 0, WIDTH, source, views[0], scan_from_face, job, err);
    const lk_status status =
        paint_columns(portrait, 0, WIDTH / 2, source, views[0], scan_from_face, job, err);
    return status ? status
                  : paint_columns(portrait, WIDTH / 2, WIDTH, source, views[1], scan_from_face, job, err);
}

void lk_portrait_find_pits(const lk_portrait *portrait) {
    const float step_mm = 3;
    const int tallest = (int)(18 / LK_PORTRAIT_PX_MM);
    const float *z_mm = lk_image_plane(&portrait->planes, LK_PORTRAIT_Z);
    float *open = lk_image_plane(&portrait->planes, LK_PORTRAIT_OPEN);
    for (int x = 0; x < WIDTH; x++)
        for (int y = 1, fell = 0; y < HEIGHT; y++) {
            const float rise_mm = z_mm[y * WIDTH + x] - z_mm[(y - 1) * WIDTH + x];
            if (fell && y - fell > tallest) fell = 0;
            if (rise_mm < -step_mm && !fell) fell = y;
            if (rise_mm < step_mm || !fell) continue;
            for (; fell < y; fell++) open[fell * WIDTH + x] = 1;
            fell = 0;
        }
}
