#include "reconstruct/merge/sheet.h"

#include "core/image/depth_mesh.h"
#include "core/image/filter.h"
#include "core/vision/texture.h"
#include "reconstruct/merge/map.h"
#include "reconstruct/surface/range.h"
#include "render/asset/map.h"
#include "render/asset/sight.h"

// A cell is then 0.3 mm of a face, which still shows pores, and a look's pixel about 1 mm.
static const double most_cells = 0.7e6, most_look_pixels = 0.08e6;

// A hollow as deep as a cell is wide darkens the texture by this share, so that bare relief can be followed
// too.
static const float relief_contrast = 0.4f;

enum { GRID_TRIALS = 20000, LARGEST_GRID_BIN = 16, FACING_REACH = 3 };

static int count_on_grid(const lk_camera *camera, const lk_mesh *mesh, size_t step) {
    const float near_px = 0.015f; // chance puts a thousandth of any points this near
    const lk_lens lens = lk_camera_lens(camera);
    int count = 0;
    for (size_t v = 0; v < mesh->vertex_count; v += step) {
        const lk_vec3 at = lk_lens_project(&lens, mesh->positions_mm[v]);
        count += at.z > 0 && at.x > -1 && at.y > -1 && at.x < (float)camera->width &&
                 at.y < (float)camera->height && fabsf(at.x - rintf(at.x)) < near_px &&
                 fabsf(at.y - rintf(at.y)) < near_px;
    }
    return count;
}

// The centres of an odd bin are also those of finer grids, so the coarsest that has them all is taken.
int lk_skin_sheet_find_grid(const lk_camera *camera, const lk_mesh *mesh) {
    const size_t step = mesh->vertex_count / GRID_TRIALS + 1;
    int best = 0, most = (int)(mesh->vertex_count / step / 200) + 4;
    for (int bin = 1; bin <= LARGEST_GRID_BIN; bin++) {
        const lk_camera grid = lk_camera_binned(camera, bin);
        const int count = count_on_grid(&grid, mesh, step);
        if (count > most) best = bin, most = count * 9 / 10;
    }
    return best;
}

lk_status lk_depth_of_mesh(lk_image *out, const lk_camera *camera, const lk_mesh *mesh, const lk_job *job,
                           lk_error *err) {
    lk_status status;
    LK_TRY(lk_image_create(out, camera->width, camera->height, 1, err));
    LK_TRY(lk_sight_draw_depth(out, camera, mesh, job, err));
    for (size_t i = 0; i < lk_image_area(out); i++)
        out->pixels[i] = out->pixels[i] < FLT_MAX ? out->pixels[i] : 0;
done:
    return status;
}

static bool spans_surface(const lk_skin_sheet *sheet, int x, int y, int reach) {
    const lk_image *depth_mm = &sheet->cell_mm;
    if (x < reach || y < reach || x + reach >= depth_mm->width || y + reach >= depth_mm->height) return false;
    const float *z = lk_image_row(depth_mm, 0, y) + x,
                limit = 0.6f * LK_STEEPEST_SLOPE * (float)reach / sheet->lens.fx;
    const ptrdiff_t down = (ptrdiff_t)reach * depth_mm->width;
    return lk_depths_joined(z[-reach], *z, limit) && lk_depths_joined(z[reach], *z, limit) &&
           lk_depths_joined(z[-down], *z, limit) && lk_depths_joined(z[down], *z, limit);
}

static lk_vec3 cell_point(const lk_skin_sheet *sheet, int x, int y) {
    return lk_lens_point(&sheet->lens, (float)x, (float)y, lk_image_row(&sheet->cell_mm, 0, y)[x]);
}

lk_vec3 lk_skin_sheet_normal(const lk_skin_sheet *sheet, int x, int y, int reach) {
    if (!spans_surface(sheet, x, y, reach)) return (lk_vec3){0};
    return lk_unit(lk_cross(lk_sub(cell_point(sheet, x, y + reach), cell_point(sheet, x, y - reach)),
                            lk_sub(cell_point(sheet, x + reach, y), cell_point(sheet, x - reach, y))));
}

static void measure_facing(const lk_skin_sheet *sheet, int y) {
    const float *z = lk_image_row(&sheet->cell_mm, 0, y);
    const int width = sheet->cell_mm.width, down = FACING_REACH * width;
    for (int x = 0; x < width; x++) {
        if (z[x] == 0 || !spans_surface(sheet, x, y, FACING_REACH)) continue;
        const float rise2 =
            lk_square(z[x + FACING_REACH] - z[x - FACING_REACH]) + lk_square(z[x + down] - z[x - down]);
        lk_image_row(&sheet->facing, 0, y)[x] =
            1 / sqrtf(1 + rise2 * lk_square(sheet->lens.fx / (2 * FACING_REACH * z[x])));
    }
}

lk_status lk_skin_sheet_update(lk_skin_sheet *sheet, const lk_job *job, lk_error *err) {
    sheet->cells = lk_camera_binned(&sheet->camera, sheet->bin);
    sheet->lens = lk_camera_lens(&sheet->cells);
    const float limit = LK_STEEPEST_SLOPE / sheet->lens.fx;
    lk_image_free(&sheet->cell_mm);
    lk_image_free(&sheet->facing);
    lk_status status;
    LK_TRY(lk_image_create(&sheet->cell_mm, sheet->cells.width, sheet->cells.height, 1, err));
    LK_TRY(lk_image_create(&sheet->facing, sheet->cells.width, sheet->cells.height, 1, err));
#pragma omp parallel num_threads(lk_job_threads(job))
    {
#pragma omp for
        for (int y = 0; y < sheet->cells.height; y++)
            for (int x = 0; x < sheet->cells.width; x++)
                lk_image_row(&sheet->cell_mm, 0, y)[x] =
                    lk_depth_of_block(&sheet->depth_mm, x, y, sheet->bin, limit);
#pragma omp for
        for (int y = 0; y < sheet->cells.height; y++) measure_facing(sheet, y);
    }
done:
    return status;
}

// Darkens the picture's hollows, measured along the normal so that every view shows them alike.
static void shade_relief(const lk_image *picture, const lk_skin_sheet *sheet, int y) {
    const float *z = lk_image_row(&sheet->cell_mm, 0, y), *facing = lk_image_row(&sheet->facing, 0, y);
    const int width = picture->width;
    for (int x = 0; x < width; x++) {
        if (facing[x] == 0 || !spans_surface(sheet, x, y, 2)) continue;
        const float hollow_mm = z[x] - 0.25f * (z[x - 2] + z[x + 2] + z[x - 2 * width] + z[x + 2 * width]);
        const float shade =
            1 - lk_clamp(relief_contrast * hollow_mm * facing[x] * sheet->lens.fx / z[x], -0.3f, 0.3f);
        for (int c = 0; c < 3; c++) lk_image_row(picture, c, y)[x] *= shade;
    }
}

static lk_status find_texture(lk_skin_sheet *sheet, const char *folder, const lk_scan_view *view, int bin,
                              const lk_job *job, lk_error *err) {
    lk_image picture = {0};
    lk_status status;
    if (view->has_map[lk_view_color_map(view)]) {
        LK_TRY(lk_map_read_binned(&picture, folder, view, lk_view_color_map(view), bin, err));
    } else {
        LK_TRY(lk_image_create(&picture, sheet->cells.width, sheet->cells.height, 3, err));
        for (size_t i = 0; i < 3 * lk_image_area(&picture); i++) picture.pixels[i] = 1;
    }
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < picture.height; y++) shade_relief(&picture, sheet, y);
    LK_TRY(lk_texture_extract(&sheet->texture, &picture, (lk_texture_options){0}, job, err));
    for (size_t i = 0; i < lk_image_area(&picture); i++)
        sheet->texture.pixels[i] *= lk_smoothstep(0.2f, 0.4f, sheet->facing.pixels[i]);
done:
    lk_image_free(&picture);
    return status;
}

lk_status lk_skin_sheet_open(lk_skin_sheet *out, const char *folder, const lk_scan *scan, int view,
                             int grid_bin, const lk_mesh *mesh, const lk_job *job, lk_error *err) {
    const lk_scan_view *listed = &scan->views[view];
    *out = (lk_skin_sheet){view, lk_camera_binned(&listed->camera, grid_bin),
                           .look_bin = lk_camera_bin_within(&listed->camera, most_look_pixels)};
    out->bin = lk_camera_bin_within(&out->camera, most_cells);
    const lk_camera look = lk_camera_binned(&listed->camera, out->look_bin);
    out->look_lens = lk_camera_lens(&look);
    lk_status status;
    LK_TRY(lk_depth_of_mesh(&out->depth_mm, &out->camera, mesh, job, err));
    LK_TRY(lk_skin_sheet_update(out, job, err));
    LK_TRY(find_texture(out, folder, listed, grid_bin * out->bin, job, err));
    if (listed->has_map[lk_view_color_map(listed)])
        LK_TRY(
            lk_map_read_binned(&out->colour, folder, listed, lk_view_color_map(listed), out->look_bin, err));
    if (listed->has_map[LK_MAP_SPECULAR])
        LK_TRY(lk_map_read_binned(&out->specular, folder, listed, LK_MAP_SPECULAR, out->look_bin, err));
done:
    return status;
}

lk_vec3 lk_skin_sheet_look(const lk_skin_sheet *sheet, const lk_image *look, lk_vec3 point_mm) {
    if (!look->pixels) return (lk_vec3){0};
    const lk_vec3 at = lk_lens_project(&sheet->look_lens, point_mm);
    return (lk_vec3){lk_image_sample(look, 0, at.x, at.y), lk_image_sample(look, 1, at.x, at.y),
                     lk_image_sample(look, 2, at.x, at.y)};
}

void lk_skin_sheet_free(lk_skin_sheet *sheet) {
    lk_image *const images[] = {&sheet->depth_mm, &sheet->cell_mm, &sheet->facing,
                                &sheet->texture,  &sheet->colour,  &sheet->specular};
    for (size_t i = 0; i < sizeof images / sizeof(lk_image *); i++) lk_image_free(images[i]);
}
