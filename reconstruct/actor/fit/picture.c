#include "reconstruct/actor/fit/picture.h"

#include "core/image/raster.h"
#include "core/image/text.h"
#include "core/image/write.h"
#include "core/memory.h"
#include "reconstruct/actor/fit/gaps.h"
#include "reconstruct/actor/fit/surface.h"

#include <stdio.h>

enum { PANEL_WIDTH = 480, PANEL_HEIGHT = 640, PANELS = 3, HEADING_PX = 40, FOOT_PX = 56, BINS = 1000 };
#define PX_PER_MM 2.1f
#define REACH_MM 5.0f
#define TOP_OF_SCALE_MM 0.8f
#define UNSCANNED (-1.0f)
#define NOT_SKIN (-2.0f)

typedef struct {
    const lk_template *head;
    lk_mesh mesh;
    const lk_vec3 *normals;
    float *errors_mm; // for each triangle
} drawing;

// At a triangle's middle and toward its corners, since flat triangles miss a curved face by most in between.
static float measure(const drawing *d, size_t t, const lk_fit_surface *scan, const lk_pose *scan_from_actor) {
    const lk_triangle triangle = d->mesh.triangles[t];
    float sum_mm = 0;
    for (int k = 0; k < 3; k++)
        if (d->head->regions[triangle.corner[k]] != LK_REGION_SKIN) return NOT_SKIN;
    for (int k = 0; k < 3; k++) {
        const lk_spot spot = lk_spot_third(triangle, k);
        const lk_oriented own = lk_spot_on(&spot, d->mesh.positions_mm, d->normals);
        const lk_oriented from = {lk_pose_point(scan_from_actor, own.point_mm),
                                  lk_pose_direction(scan_from_actor, own.normal)};
        lk_oriented to;
        if (!lk_fit_surface_match(&to, scan, from, REACH_MM)) return UNSCANNED;
        sum_mm += lk_length(lk_sub(to.point_mm, from.point_mm));
    }
    return sum_mm / 3;
}

static lk_fit_error sum_up(const drawing *d) {
    double bins[BINS] = {0}, skin_mm2 = 0, covered_mm2 = 0, sum = 0, passed_mm2 = 0;
    for (size_t t = 0; t < d->mesh.triangle_count; t++) {
        const double area_mm2 = lk_length(lk_triangle_area(d->mesh.positions_mm, d->mesh.triangles[t]));
        if (d->errors_mm[t] != NOT_SKIN) skin_mm2 += area_mm2;
        if (d->errors_mm[t] < 0) continue;
        covered_mm2 += area_mm2, sum += area_mm2 * d->errors_mm[t];
        bins[lk_min_int((int)(d->errors_mm[t] / REACH_MM * BINS), BINS - 1)] += area_mm2;
    }
    if (covered_mm2 == 0) return (lk_fit_error){REACH_MM, REACH_MM, 0};
    int bin = 0;
    while (bin < BINS && passed_mm2 < 0.95 * covered_mm2) passed_mm2 += bins[bin++];
    return (lk_fit_error){(float)(sum / covered_mm2), (float)bin * REACH_MM / BINS,
                          (float)(covered_mm2 / skin_mm2)};
}

// Brighter and warmer with the error, so that it reads without colour too.
static lk_vec3 color_of(float error_mm) {
    static const lk_vec3 stops[] = {{0.04f, 0.12f, 0.42f},
                                    {0.03f, 0.42f, 0.45f},
                                    {0.35f, 0.65f, 0.12f},
                                    {0.95f, 0.7f, 0.04f},
                                    {1, 0.12f, 0.05f}};
    if (error_mm < 0) return error_mm == NOT_SKIN ? (lk_vec3){0.5f, 0.5f, 0.5f} : (lk_vec3){0.2f, 0.2f, 0.2f};
    const float along = lk_min(error_mm / TOP_OF_SCALE_MM, 0.9999f) * 4;
    return lk_lerp(stops[(int)along], stops[(int)along + 1], along - floorf(along));
}

// How much of a pixel the faces' own edges cover.
static float wire(const lk_polygons *polygons, size_t t, const lk_vec3 corners[3], const float shares[3]) {
    const uint32_t face = polygons->triangle_faces[t], *places = polygons->triangle_corners + 3 * t;
    const bool is_edge[3] = {true, places[2] + 1 == polygons->face_starts[face + 1],
                             places[1] == places[0] + 1};
    const float twice_area =
        fabsf(lk_cross(lk_sub(corners[1], corners[0]), lk_sub(corners[2], corners[0])).z);
    float nearest_px = INFINITY;
    for (int k = 0; k < 3; k++) {
        const lk_vec3 side = lk_sub(corners[(k + 1) % 3], corners[(k + 2) % 3]);
        if (is_edge[k]) nearest_px = lk_min(shares[k] * twice_area / hypotf(side.x, side.y), nearest_px);
    }
    return lk_clamp(1 - nearest_px / 0.8f, 0, 1);
}

static lk_status draw_panel(const lk_image *image, const drawing *d, int panel, lk_error *err) {
    const lk_polygons *polygons = &d->head->polygons;
    const lk_vec3 *at_mm = d->mesh.positions_mm;
    const uint32_t *marks = d->head->landmarks;
    // The head's own axes, turned to show its right side, its front or its left.
    const lk_vec3 across =
        lk_unit(lk_sub(at_mm[marks[LK_MARK_LEFT_EYE_OUTER]], at_mm[marks[LK_MARK_RIGHT_EYE_OUTER]]));
    const lk_vec3 ahead =
        lk_unit(lk_cross(across, lk_sub(at_mm[marks[LK_MARK_NOSE_BRIDGE]], at_mm[marks[LK_MARK_CHIN]])));
    const float turn_rad = 1.15f * (float)(panel - 1);
    const lk_vec3 toward = lk_add_scaled(lk_scale(ahead, cosf(turn_rad)), across, sinf(turn_rad));
    const lk_vec3 up = lk_cross(ahead, across), right = lk_cross(up, toward);
    const lk_vec3 centre_mm =
        lk_add_scaled(lk_add_scaled(at_mm[marks[LK_MARK_NOSE_BRIDGE]], ahead, -92), up, -22);
    lk_raster raster = {.rect = {panel * PANEL_WIDTH, HEADING_PX, PANEL_WIDTH, PANEL_HEIGHT}};
    lk_vec3 *points = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(raster.cells, PANEL_WIDTH * PANEL_HEIGHT, err));
    LK_TRY(LK_ALLOCATE(points, d->mesh.vertex_count, err));
    for (size_t v = 0; v < d->mesh.vertex_count; v++) {
        const lk_vec3 off = lk_scale(lk_sub(at_mm[v], centre_mm), PX_PER_MM);
        points[v] =
            (lk_vec3){lk_clamp((float)raster.rect.x + PANEL_WIDTH / 2.0f + lk_dot(off, right), -1e6f, 1e6f),
                      lk_clamp(HEADING_PX + PANEL_HEIGHT / 2.0f - lk_dot(off, up), -1e6f, 1e6f),
                      2000 - lk_dot(off, toward)};
    }
    for (size_t t = 0; t < d->mesh.triangle_count; t++) {
        const uint32_t *corner = d->mesh.triangles[t].corner;
        if (!d->head->parts[polygons->face_parts[polygons->triangle_faces[t]]].clear)
            lk_raster_draw(&raster, (lk_vec3[]){points[corner[0]], points[corner[1]], points[corner[2]]},
                           (uint32_t)t);
    }
    for (int y = HEADING_PX; y < HEADING_PX + PANEL_HEIGHT; y++)
        for (int x = raster.rect.x; x < raster.rect.x + PANEL_WIDTH; x++) {
            const uint32_t t = lk_raster_triangle(&raster, x, y);
            if (t == LK_NO_TRIANGLE) continue;
            const uint32_t *corner = d->mesh.triangles[t].corner;
            const lk_vec3 corners[3] = {points[corner[0]], points[corner[1]], points[corner[2]]};
            const lk_vec3 s = lk_raster_shares(corners, (float)x, (float)y);
            const float shares[3] = {s.x, s.y, s.z};
            const float facing =
                lk_dot(lk_unit(lk_triangle_blend(d->normals, d->mesh.triangles[t], shares)), toward);
            const float light =
                (0.2f + 0.8f * facing * facing) * (1 - 0.6f * wire(polygons, t, corners, shares));
            lk_image_set3(image, lk_image_index(image, x, y), lk_scale(color_of(d->errors_mm[t]), light));
        }
done:
    free(raster.cells), free(points);
    return status;
}

static void draw_legend(const lk_image *image, const char *title, const lk_fit_error *error) {
    const int left = 16, top = HEADING_PX + PANEL_HEIGHT + 8, length = 600;
    char text[256];
    (void)snprintf(text, sizeof text, "%.48s: mean %.2f mm, 95%% within %.2f mm", title, error->mean_mm,
                   error->p95_mm);
    lk_text_draw(image, left, 10, 2, lk_ink, text);
    for (int x = 0; x < length; x++)
        lk_image_paint(image, (lk_rect){left + x, top, 1, 14},
                       color_of(TOP_OF_SCALE_MM * (float)x / (float)length));
    for (int i = 0; i <= 4; i++) {
        (void)snprintf(text, sizeof text, i < 4 ? "%g" : "%g mm or more", TOP_OF_SCALE_MM * (float)i / 4);
        lk_text_draw(image, left + i * length / 4 - 4, top + 20, 2, lk_ink, text);
    }
    lk_image_paint(image, (lk_rect){900, top, 60, 14}, color_of(UNSCANNED));
    (void)snprintf(text, sizeof text, "no scan within %g mm", REACH_MM);
    lk_text_draw(image, 900, top + 20, 2, lk_ink, text);
}

lk_status lk_fit_picture(lk_fit_error *out, const char *path, const char *title, const lk_actor *actor,
                         const lk_vec3 *positions_mm, const lk_pose *scan_from_actor,
                         const lk_actor_source *source, const lk_job *job, lk_error *err) {
    drawing d = {.head = &actor->head, .mesh = lk_actor_template_mesh(actor, (lk_vec3 *)positions_mm)};
    lk_fit_surface scan;
    lk_image image = {0};
    lk_vec3 *normals = NULL;
    lk_status status;
    LK_TRY(lk_fit_surface_create(&scan, &source->mesh, 1.5f * LK_FINE_CELL_MM, job, err));
    LK_TRY(LK_ALLOCATE(normals, d.mesh.vertex_count, err));
    LK_TRY(LK_ALLOCATE(d.errors_mm, d.mesh.triangle_count, err));
    lk_mesh_normals(normals, &d.mesh), d.normals = normals;
#pragma omp parallel for schedule(dynamic, 64) num_threads(lk_job_threads(job))
    for (size_t t = 0; t < d.mesh.triangle_count; t++)
        d.errors_mm[t] = measure(&d, t, &scan, scan_from_actor);
    *out = sum_up(&d);
    if (!path) goto done;
    LK_TRY(lk_image_create(&image, PANELS * PANEL_WIDTH, HEADING_PX + PANEL_HEIGHT + FOOT_PX, 3, err));
    lk_image_paint(&image, (lk_rect){0, 0, image.width, image.height}, lk_paper);
    for (int panel = 0; panel < PANELS; panel++) LK_TRY(draw_panel(&image, &d, panel, err));
    draw_legend(&image, title, out);
    status = lk_image_write_png(path, &image, err);
done:
    lk_fit_surface_free(&scan), lk_image_free(&image), free(normals), free(d.errors_mm);
    return status;
}
