// The mesh is drawn into a coarse depth picture, and the weights come from that. They are then smooth, where
// the mesh's own normals would print its pores into the blend.
#include "render/asset/sight.h"

#include "core/image/filter.h"
#include "core/memory.h"
#include "render/asset/map.h"

#include <omp.h>

// A cell is then about half a millimetre of a face.
#define MOST_CELLS 400000.0

// A step in depth of this many cell widths is an edge: the slope is over 80 degrees.
#define EDGE_STEP 6.0f

// The weight rises over this many cells from an edge, and is this share of the full weight at the edge.
#define FEATHER_CELLS 14.0f
#define EDGE_SHARE 1e-3f

// What a pixel of no confidence is worth. It was filled or badly lit, but it is better than nothing.
#define LEAST_CONFIDENCE 0.02f

#define SMOOTHING_CELLS 1.5f
#define NOTHING_MM FLT_MAX

// The threads that draw have a depth picture each.
enum { MOST_THREADS = 8, MOST_LAYER_CELLS = 50000000 };

LK_KERNEL static void sight_project(lk_vec3 *restrict out, const lk_vec3 *restrict points, lk_lens lens,
                                    size_t count) {
    for (size_t i = 0; i < count; i++) out[i] = lk_lens_project(&lens, points[i]);
}

// x and y are in cells.
static void draw_triangle(const lk_image *depth_mm, lk_vec3 a, lk_vec3 b, lk_vec3 c) {
    const float right = (float)depth_mm->width, bottom = (float)depth_mm->height;
    // Whole numbers above the low end and up to the high end, kept positive so that casts round down.
    const int x0 = (int)(lk_clamp(lk_min(a.x, lk_min(b.x, c.x)), -1, right - 1) + 1);
    const int x1 = (int)(lk_clamp(lk_max(a.x, lk_max(b.x, c.x)), -1, right - 1) + 1);
    if (x0 == x1) return;
    const int y0 = (int)(lk_clamp(lk_min(a.y, lk_min(b.y, c.y)), -1, bottom - 1) + 1);
    const int y1 = (int)(lk_clamp(lk_max(a.y, lk_max(b.y, c.y)), -1, bottom - 1) + 1);
    if (y0 == y1 || !(lk_min(a.z, lk_min(b.z, c.z)) > 0)) return;
    const lk_vec3 u = lk_sub(b, a), v = lk_sub(c, a);
    const float area = u.x * v.y - u.y * v.x, slack = 1e-3f;
    if (area == 0) return;
    for (int y = y0; y < y1; y++)
        for (int x = x0; x < x1; x++) {
            const float dx = (float)x - a.x, dy = (float)y - a.y;
            const float s = (dx * v.y - dy * v.x) / area, t = (u.x * dy - u.y * dx) / area;
            float *nearest = lk_image_row(depth_mm, 0, y) + x;
            if (s >= -slack && t >= -slack && s + t <= 1 + slack)
                *nearest = lk_min(a.z + s * u.z + t * v.z, *nearest);
        }
}

lk_status lk_sight_draw_depth(const lk_image *out, const lk_camera *camera, const lk_mesh *mesh,
                              const lk_job *job, lk_error *err) {
    enum { BLOCK = 4096 };
    const int threads = lk_clamp_int((int)(MOST_LAYER_CELLS / lk_image_area(out)), 1,
                                     lk_min_int(lk_job_threads(job), MOST_THREADS));
    const lk_lens lens = lk_camera_lens(camera);
    lk_vec3 *at = NULL;
    lk_image layers;
    lk_status status;
    LK_TRY(lk_image_create(&layers, out->width, out->height, threads, err));
    LK_TRY(LK_ALLOCATE(at, mesh->vertex_count, err));
    for (size_t i = 0; i < lk_image_area(out) * (size_t)threads; i++) layers.pixels[i] = NOTHING_MM;
#pragma omp parallel num_threads(threads)
    {
        const lk_image own = lk_image_channels(&layers, omp_get_thread_num(), 1);
#pragma omp for
        for (size_t v = 0; v < mesh->vertex_count; v += BLOCK)
            sight_project(at + v, mesh->positions_mm + v, lens,
                          mesh->vertex_count - v < BLOCK ? mesh->vertex_count - v : BLOCK);
#pragma omp for schedule(dynamic, 16 * BLOCK)
        for (size_t t = 0; t < mesh->triangle_count; t++) {
            const uint32_t *corner = mesh->triangles[t].corner;
            draw_triangle(&own, at[corner[0]], at[corner[1]], at[corner[2]]);
        }
    }
    for (size_t i = 0; i < lk_image_area(out); i++) {
        out->pixels[i] = NOTHING_MM;
        for (int c = 0; c < threads; c++)
            out->pixels[i] = lk_min(lk_image_plane(&layers, c)[i], out->pixels[i]);
    }
done:
    lk_image_free(&layers);
    free(at);
    return status;
}

// Each cell's size of value at its middle pixel, summed over the channels.
static lk_status skim(const lk_image *out, const lk_sight *sight, const char *folder,
                      const lk_scan_view *view, lk_map map, lk_error *err) {
    lk_exr_rows *rows;
    lk_status status = lk_view_map_open(&rows, folder, view, map, err);
    for (int y = 0; !status && y < out->height; y++) {
        const float *row[3];
        status =
            lk_exr_rows_read(row, rows, lk_min_int(y * sight->bin + sight->bin / 2, sight->height - 1), err);
        for (int x = 0; !status && x < out->width; x++) {
            const int at = lk_min_int(x * sight->bin + sight->bin / 2, sight->width - 1);
            lk_image_row(out, 0, y)[x] =
                lk_clamp((fabsf(row[0][at]) + fabsf(row[1][at]) + fabsf(row[2][at])) / 3, 0, 1);
        }
    }
    lk_exr_rows_free(rows);
    return status;
}

// Fills the reach, and multiplies the weight by facing and resolution. `clear` comes in above 0 where the
// view is measured, and is made 0 at edges too and large elsewhere.
static void judge_cells(const lk_sight *sight, const lk_image *clear, const lk_image *depth_mm,
                        const lk_lens *cells) {
    const int width = depth_mm->width, height = depth_mm->height;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            const size_t i = lk_image_index(depth_mm, x, y);
            float near[3][3], least = NOTHING_MM, most = 0;
            for (int k = 0; k < 9; k++) {
                const float depth = near[k / 3][k % 3] = lk_image_row(
                    depth_mm, 0,
                    lk_clamp_int(y + k / 3 - 1, 0, height - 1))[lk_clamp_int(x + k % 3 - 1, 0, width - 1)];
                least = lk_min(depth, least), most = lk_max(depth, most);
            }
            const float cell_mm = least / cells->fx;
            const bool whole = most < NOTHING_MM;
            const bool edge = !whole || most - least > 2 * EDGE_STEP * cell_mm || !x || !y ||
                              x == width - 1 || y == height - 1;
            sight->reach_mm.pixels[i] = whole ? most + 2 * cell_mm : NOTHING_MM;
            clear->pixels[i] = edge || !(clear->pixels[i] > 0) ? 0 : FEATHER_CELLS;
            const float slope2 =
                whole ? (lk_square(near[1][2] - near[1][0]) + lk_square(near[2][1] - near[0][1])) /
                            lk_square(2 * cell_mm)
                      : lk_square(EDGE_STEP);
            // Pixels to a square millimetre of skin, times facing twice more: a grazing view is also the one
            // whose depth errors shift it most.
            const float facing2 = 1 / (1 + lk_min(slope2, lk_square(EDGE_STEP)));
            const float pixels_per_mm =
                sight->lens.fx / lk_max(least < NOTHING_MM ? least : lk_lens_origin_depth_mm(cells), 1);
            sight->weight.pixels[i] = (LEAST_CONFIDENCE + sight->weight.pixels[i]) *
                                      lk_square(pixels_per_mm) * facing2 * sqrtf(facing2);
        }
}

// Lowers each cell to its distance from the nearest that is 0, in two sweeps.
static void spread_distance(const lk_image *clear) {
    const ptrdiff_t width = clear->width, area = (ptrdiff_t)lk_image_area(clear);
    for (ptrdiff_t way = 1; way >= -1; way -= 2)
        for (ptrdiff_t n = width + 1; n < area; n++) { // the border is 0, so nothing wraps round
            float *at = clear->pixels + (way > 0 ? n : area - 1 - n);
            const float straight = lk_min(at[-way], at[-way * width]) + 1;
            *at = lk_min(*at,
                         lk_min(straight, lk_min(at[-way * (width + 1)], at[-way * (width - 1)]) + 1.4142f));
        }
}

static void skim_depth(const lk_image *out, const lk_image *depth_mm, int bin) {
    for (int y = 0; y < out->height; y++) {
        const float *row = lk_image_row(depth_mm, 0, lk_min_int(y * bin + bin / 2, depth_mm->height - 1));
        for (int x = 0; x < out->width; x++) {
            const float depth = row[lk_min_int(x * bin + bin / 2, depth_mm->width - 1)];
            lk_image_row(out, 0, y)[x] = depth > 0 ? depth : NOTHING_MM;
        }
    }
}

// From `mesh`, or if that is NULL from `drawn_mm`.
static lk_status open_sight(lk_sight *out, const char *folder, const lk_scan_view *view, const lk_mesh *mesh,
                            const lk_image *drawn_mm, const lk_job *job, lk_error *err) {
    const int bin = lk_camera_bin_within(&view->camera, MOST_CELLS);
    const lk_camera cells = lk_camera_binned(&view->camera, bin);
    const lk_lens cell_lens = lk_camera_lens(&cells);
    const lk_map guide = lk_view_color_map(view);
    *out = (lk_sight){lk_camera_lens(&view->camera), view->camera.width, view->camera.height, .bin = bin};
    if (!view->has_map[guide]) return LK_OK;
    lk_image depth_mm = {0}, clear = {0};
    lk_status status = LK_OK;
    lk_image *const pictures[] = {&depth_mm, &clear, &out->reach_mm, &out->weight};
    for (int i = 0; i < 4; i++) LK_TRY(lk_image_create(pictures[i], cells.width, cells.height, 1, err));
    LK_TRY(skim(&clear, out, folder, view, guide, err));
    if (view->has_map[LK_MAP_CONFIDENCE])
        LK_TRY(skim(&out->weight, out, folder, view, LK_MAP_CONFIDENCE, err));
    if (mesh)
        LK_TRY(lk_sight_draw_depth(&depth_mm, &cells, mesh, job, err));
    else
        skim_depth(&depth_mm, drawn_mm, bin);
    judge_cells(out, &clear, &depth_mm, &cell_lens);
    spread_distance(&clear);
    LK_TRY(lk_image_blur(&out->weight, SMOOTHING_CELLS, job, err));
    for (size_t i = 0; i < lk_image_area(&clear); i++)
        out->weight.pixels[i] *= EDGE_SHARE + lk_smoothstep(1, FEATHER_CELLS, clear.pixels[i]);
done:
    lk_image_free(&depth_mm);
    lk_image_free(&clear);
    if (status) lk_sight_free(out);
    return status;
}

lk_status lk_sight_open(lk_sight *out, const char *folder, const lk_scan_view *view, const lk_mesh *mesh,
                        const lk_job *job, lk_error *err) {
    return open_sight(out, folder, view, mesh, NULL, job, err);
}

lk_status lk_sight_from_depth(lk_sight *out, const char *folder, const lk_scan_view *view,
                              const lk_image *depth_mm, const lk_job *job, lk_error *err) {
    return open_sight(out, folder, view, NULL, depth_mm, job, err);
}

void lk_sight_free(lk_sight *sight) {
    lk_image_free(&sight->reach_mm);
    lk_image_free(&sight->weight);
    *sight = (lk_sight){0};
}

lk_vec3 lk_sight_look(const lk_sight *sight, lk_vec3 point_mm, lk_vec3 normal) {
    const lk_vec3 offset = lk_sub(point_mm, sight->lens.eye_mm),
                  pixel = lk_lens_project_offset(&sight->lens, offset);
    const lk_vec3 hidden = {pixel.x, pixel.y, 0};
    if (!sight->weight.pixels || !(pixel.z > 0 && pixel.x > -1 && pixel.y > -1 &&
                                   pixel.x < (float)sight->width && pixel.y < (float)sight->height))
        return hidden;
    const lk_vec2 cell = lk_sight_cell(sight, pixel.x, pixel.y);
    const int x = lk_clamp_int((int)(cell.x + 0.5f), 0, sight->weight.width - 1);
    const int y = lk_clamp_int((int)(cell.y + 0.5f), 0, sight->weight.height - 1);
    if (pixel.z > lk_image_row(&sight->reach_mm, 0, y)[x]) return hidden;
    // An open mesh has nothing to hide its inside. The margin is for the walls of pores.
    const float front = lk_smoothstep(0.15f, -0.05f, lk_dot(offset, normal) / pixel.z);
    return (lk_vec3){pixel.x, pixel.y, front * lk_image_sample(&sight->weight, 0, cell.x, cell.y)};
}
