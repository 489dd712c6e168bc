#include "reconstruct/surface/piece.h"

#include "core/image/filter.h"
#include "core/solve/grid.h"

#include <string.h>

enum { CHUNK = 256 };

// In the pixels of a part's share: the blur that makes its margin, and how far a bend reaches.
static const float margin_px = 2.5f, bend_px = 5;

// Two pieces are one layer if they are within this share of a depth step.
static const float layer_share = 0.5f;

static lk_rect bounds_of(const lk_image *depth_mm) {
    int left = depth_mm->width - 1, right = 0, top = depth_mm->height - 1, bottom = 0;
    for (int y = 0; y < depth_mm->height; y++)
        for (int x = 0; x < depth_mm->width; x++)
            if (lk_image_row(depth_mm, 0, y)[x] > 0) {
                left = lk_min_int(left, x), right = lk_max_int(right, x);
                top = lk_min_int(top, y), bottom = lk_max_int(bottom, y);
            }
    // A pixel more on each side, which also keeps an empty piece a picture.
    left = lk_max_int(lk_min_int(left, right) - 1, 0), top = lk_max_int(lk_min_int(top, bottom) - 1, 0);
    return (lk_rect){left, top, lk_min_int(right + 2, depth_mm->width) - left,
                     lk_min_int(bottom + 2, depth_mm->height) - top};
}

static lk_camera crop_camera(const lk_camera *camera, lk_rect area, int bin) {
    lk_camera cropped = *camera;
    cropped.width = lk_min_int(area.width * bin, camera->width - area.x * bin);
    cropped.height = lk_min_int(area.height * bin, camera->height - area.y * bin);
    cropped.centre_px[0] -= area.x * bin, cropped.centre_px[1] -= area.y * bin;
    return cropped;
}

static lk_status crop_plane(lk_image *out, const lk_image *plane, lk_rect area, lk_error *err) {
    const lk_status status = lk_image_create(out, area.width, area.height, 1, err);
    for (int y = 0; !status && y < area.height; y++)
        memcpy(lk_image_row(out, 0, y), lk_image_row(plane, 0, area.y + y) + area.x,
               (size_t)area.width * sizeof(float));
    return status;
}

lk_status lk_piece_crop(lk_piece *piece, lk_range_map *range, const lk_normal_view *view, bool full_size,
                        const lk_job *job, lk_error *err) {
    const lk_range_map *whole = view->range;
    lk_image near = {0}, depth_mm = {0};
    lk_status status;
    *range = (lk_range_map){
        .bin = whole->bin, .disparity_slope = whole->disparity_slope, .from_texture = whole->from_texture};
    LK_TRY(lk_image_copy(&near, &piece->part.share, err));
    LK_TRY(lk_image_blur(&near, margin_px, job, err));
    LK_TRY(lk_image_create(&depth_mm, whole->camera.width, whole->camera.height, 1, err));
    lk_image_expand(&depth_mm, &near, piece->part.bin, job);
    for (size_t i = 0; i < lk_image_area(&depth_mm); i++)
        depth_mm.pixels[i] = depth_mm.pixels[i] > 0.05f ? whole->depth_mm.pixels[i] : 0;
    const lk_rect area = bounds_of(&depth_mm);
    range->camera = crop_camera(&whole->camera, area, 1);
    piece->camera = full_size ? crop_camera(view->camera, area, whole->bin) : range->camera;
    piece->left = area.x * piece->range_bin, piece->top = area.y * piece->range_bin;
    LK_TRY(crop_plane(&range->depth_mm, &depth_mm, area, err));
    LK_TRY(crop_plane(&range->measured_mm, &whole->measured_mm, area, err));
    LK_TRY(crop_plane(&range->weight, &whole->weight, area, err));
done:
    lk_image_free(&near);
    lk_image_free(&depth_mm);
    return status;
}

static float share_at(const lk_piece *piece, float x, float y) {
    const float per_bin = 1 / (float)(piece->range_bin * piece->part.bin);
    return lk_image_sample(&piece->part.share, 0, (x + (float)piece->left + 0.5f) * per_bin - 0.5f,
                           (y + (float)piece->top + 0.5f) * per_bin - 0.5f);
}

// How far a piece lies behind a point, as its own camera sees them; NaN unless its part is close by.
static float gap_mm(const lk_piece *piece, const lk_lens *lens, lk_vec3 point_mm) {
    const lk_vec3 at = lk_lens_project(lens, point_mm);
    if (lk_depth_support(&piece->depth_mm, at, piece->step_limit) < 0.9999f ||
        share_at(piece, at.x, at.y) < 0.4f)
        return NAN;
    return lk_image_sample(&piece->depth_mm, 0, at.x, at.y) - at.z;
}

// How far along `ray` from a point a piece lies, by the secant rule; NaN if it does not face the ray there.
static float distance_along(const lk_piece *piece, const lk_lens *lens, lk_vec3 point_mm, lk_vec3 ray,
                            float probe_mm) {
    const float here_mm = gap_mm(piece, lens, point_mm);
    if (isnan(here_mm)) return NAN;
    const float closing = (here_mm - gap_mm(piece, lens, lk_add_scaled(point_mm, ray, probe_mm))) / probe_mm;
    if (!(closing > 0.1f)) return NAN;
    const float first_mm = here_mm / closing;
    return first_mm + gap_mm(piece, lens, lk_add_scaled(point_mm, ray, first_mm)) / closing;
}

static void set_bend_row(const lk_grid_problem *problem, const lk_piece *pieces, const lk_lens *lenses,
                         int index, int y) {
    const lk_piece *piece = &pieces[index];
    const int width = piece->depth_mm.width;
    const float *z = lk_image_row(&piece->depth_mm, 0, y),
                limit = piece->step_limit / (float)piece->range_bin;
    float *bend = lk_image_row(problem->anchor, 0, y), *weight = lk_image_row(problem->anchor_weight, 0, y);
    for (int x = 0; x < width; x++) {
        if (z[x] == 0) continue;
        lk_image_row(problem->link_weight, 0, y)[x] =
            x + 1 < width && lk_depths_joined(z[x], z[x + 1], limit);
        lk_image_row(problem->link_weight, 1, y)[x] =
            y + 1 < piece->depth_mm.height && lk_depths_joined(z[x], z[x + width], limit);
        weight[x] = 1 / lk_square(bend_px * (float)(piece->range_bin * piece->part.bin));
        const lk_vec3 ray = lk_lens_ray(&lenses[index], (float)x, (float)y);
        const lk_vec3 point_mm = lk_add_scaled(lenses[index].eye_mm, ray, z[x]);
        for (int p = 0; p < index; p++) {
            const float along_mm =
                distance_along(&pieces[p], &lenses[p], point_mm, ray, z[x] / lenses[index].fx);
            if (!(fabsf(along_mm) < layer_share * piece->step_limit * z[x])) continue;
            bend[x] = along_mm, weight[x] = 4;
            break;
        }
    }
}

static void list_lenses(lk_lens *lenses, const lk_piece *pieces, int last) {
    for (int p = 0; p <= last; p++) lenses[p] = lk_camera_lens(&pieces[p].camera);
}

lk_status lk_piece_bend(const lk_piece *pieces, int index, const lk_job *job, lk_error *err) {
    const lk_image *depth_mm = &pieces[index].depth_mm;
    lk_lens lenses[LK_MAX_CAMERAS];
    list_lenses(lenses, pieces, index);
    lk_image planes;
    lk_status status;
    LK_TRY(lk_image_create(&planes, depth_mm->width, depth_mm->height, 7, err));
    const lk_image bend_mm = lk_image_channels(&planes, 0, 1), anchor = lk_image_channels(&planes, 1, 1),
                   anchor_weight = lk_image_channels(&planes, 2, 1),
                   no_step = lk_image_channels(&planes, 3, 2), link_weight = lk_image_channels(&planes, 5, 2);
    const lk_grid_problem problem = {&anchor, &anchor_weight, &no_step, &link_weight};
#pragma omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(job))
    for (int y = 0; y < depth_mm->height; y++) set_bend_row(&problem, pieces, lenses, index, y);
    LK_TRY(lk_grid_solve(&bend_mm, &problem, 0.01f, 4, job, err));
    for (size_t i = 0; i < lk_image_area(depth_mm); i++) depth_mm->pixels[i] += bend_mm.pixels[i];
done:
    lk_image_free(&planes);
    return status;
}

static bool covered(const lk_piece *pieces, const lk_lens *lenses, int count, lk_vec3 point_mm) {
    for (int p = 0; p < count; p++)
        if (lk_depth_support(&pieces[p].depth_mm, lk_lens_project(&lenses[p], point_mm),
                             layer_share * pieces[p].step_limit) > 0.3f)
            return true;
    return false;
}

// A coarse piece's triangle could reach over a corner of a fine one, with all its own corners clear of it.
// So each point on the earlier piece's outline removes the nearest pixel.
static void clear_outline(const lk_piece *piece, const lk_lens *lens, const lk_piece *earlier,
                          const lk_lens *earlier_lens) {
    const int width = earlier->depth_mm.width;
    for (int y = 1; y < earlier->depth_mm.height - 1; y++) {
        const float *z = lk_image_row(&earlier->depth_mm, 0, y);
        for (int x = 1; x < width - 1; x++) {
            if (z[x] == 0 || z[x - 1] * z[x + 1] * z[x - width] * z[x + width] > 0) continue;
            const lk_vec3 at = lk_lens_project(lens, lk_lens_point(earlier_lens, (float)x, (float)y, z[x]));
            if (lk_depth_agrees(&piece->depth_mm, at, layer_share * piece->step_limit))
                lk_image_row(&piece->depth_mm, 0, (int)(at.y + 0.5f))[(int)(at.x + 0.5f)] = 0;
        }
    }
}

void lk_piece_cut(const lk_piece *pieces, int index, const lk_job *job) {
    const lk_piece *piece = &pieces[index];
    lk_lens lenses[LK_MAX_CAMERAS];
    list_lenses(lenses, pieces, index);
#pragma omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(job))
    for (int y = 0; y < piece->depth_mm.height; y++)
        for (int from = 0; from < piece->depth_mm.width; from += CHUNK) {
            float share[CHUNK], *z = lk_image_row(&piece->depth_mm, 0, y) + from;
            const int count = lk_min_int(CHUNK, piece->depth_mm.width - from);
            lk_image_expand_row(share, &piece->part.share, 0, piece->range_bin * piece->part.bin,
                                piece->left + from, piece->top + y, count);
            for (int i = 0; i < count; i++)
                if (share[i] < 0.5f ||
                    (index && z[i] > 0 &&
                     covered(pieces, lenses, index,
                             lk_lens_point(&lenses[index], (float)(from + i), (float)y, z[i]))))
                    z[i] = 0;
        }
    for (int p = 0; p < index; p++) clear_outline(piece, &lenses[index], &pieces[p], &lenses[p]);
}

void lk_piece_free(lk_piece *piece) {
    lk_image_free(&piece->depth_mm);
    lk_image_free(&piece->part.share);
}
