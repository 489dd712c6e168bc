// Traces a view: camera rays, more of them along edges, and the rays that gather bounced light.
#include "core/memory.h"
#include "render/trace/paths.h"
#include "render/trace/trace.h"

enum {
    TILE = 8, // pixels on a side, so that a tile inside an outline is one batch
    EDGE_RAYS = 8,
    PROBE_TILE = 4,
    PROBE_RAYS = 32,
    GROUP_POINTS = 512, // the most that a tile of either kind gives
};

// Bounced light changes slowly, so it is gathered at probes this far apart.
#define PROBE_SPACING_MM 2.5f

// A second difference in depth of this many pixel widths marks an edge.
#define EDGE_BEND_PX 4.0f

typedef struct {
    lk_tracer tracer;
    lk_traced_view *view;
    lk_lens lens;
    int width, height;
    lk_hit *hits; // through each pixel's centre
} tracing;

typedef struct {
    int count;
    lk_path_end ends[GROUP_POINTS];
} end_list;

static int tiles_along(int length, int tile) { return (length + tile - 1) / tile; }

static lk_rect tile_rect(int index, int tile, int width, int height) {
    int across = tiles_along(width, tile), x = index % across * tile, y = index / across * tile;
    return (lk_rect){x, y, lk_min_int(tile, width - x), lk_min_int(tile, height - y)};
}

static lk_hit *centre_hit(const tracing *t, int x, int y) {
    return &t->hits[(size_t)y * (size_t)t->width + (size_t)x];
}

static void cast_centres(const tracing *t, const lk_job *job) {
    int tiles = tiles_along(t->width, TILE) * tiles_along(t->height, TILE);
#pragma omp parallel for schedule(dynamic, 64) num_threads(lk_job_threads(job))
    for (int tile = 0; tile < tiles; tile++) {
        lk_rect rect = tile_rect(tile, TILE, t->width, t->height);
        lk_vec3 rays[TILE * TILE];
        lk_hit hits[TILE * TILE];
        const lk_lens lens = t->lens;
        for (int y = 0; y < TILE; y++)
            for (int x = 0; x < TILE; x++)
                rays[y * TILE + x] = lk_lens_ray(&lens, (float)(rect.x + x), (float)(rect.y + y));
        lk_ray_cast_many(hits, t->tracer.surface.rays, lens.eye_mm, rays, TILE * TILE);
        for (int y = 0; y < rect.height; y++)
            for (int x = 0; x < rect.width; x++) *centre_hit(t, rect.x + x, rect.y + y) = hits[y * TILE + x];
    }
}

static float mean_pixel_mm(const tracing *t) {
    double sum_mm = 0, count = 0;
    for (size_t i = 0; i < (size_t)t->width * (size_t)t->height; i++)
        if (t->hits[i].distance < INFINITY) sum_mm += t->hits[i].distance, count++;
    return count > 0 ? (float)(sum_mm / count) / t->lens.fx : 1;
}

static bool bends(float before_mm, float middle_mm, float after_mm, float focal_px) {
    if (middle_mm == INFINITY) return before_mm < INFINITY || after_mm < INFINITY;
    return fabsf(before_mm + after_mm - 2 * middle_mm) * focal_px > EDGE_BEND_PX * middle_mm;
}

static bool is_edge(const tracing *t, int x, int y) {
    float middle_mm = centre_hit(t, x, y)->distance;
    return (x > 0 && x < t->width - 1 &&
            bends(centre_hit(t, x - 1, y)->distance, middle_mm, centre_hit(t, x + 1, y)->distance,
                  t->lens.fx)) ||
           (y > 0 && y < t->height - 1 &&
            bends(centre_hit(t, x, y - 1)->distance, middle_mm, centre_hit(t, x, y + 1)->distance,
                  t->lens.fy));
}

static lk_surface_point point_seen(const tracing *t, lk_hit hit) {
    return lk_surface_at(&t->tracer.surface, hit, t->lens.eye_mm, hit.distance / t->lens.fx);
}

// Makes a pixel of the `count` points that its `rays` found.
static void resolve_pixel(const lk_traced_view *view, size_t pixel, lk_path_end *ends, int count, int rays) {
    lk_vec3 albedo = {0};
    float reflectance = 0, roughness = 0, ray_share = 1 / (float)rays;
    for (int i = 0; i < count; i++) {
        float point_share = 1 / (float)count;
        ends[i].pixel = pixel;
        ends[i].irradiance_weight = (lk_vec3){point_share, point_share, point_share};
        ends[i].specular_weight = ends[i].point.reflectance * ray_share;
        albedo = lk_add_scaled(albedo, ends[i].point.albedo, ray_share);
        reflectance += ends[i].specular_weight;
        roughness += ends[i].point.roughness * ray_share;
    }
    view->passes.coverage.pixels[pixel] = (float)count * ray_share;
    view->passes.reflectance.pixels[pixel] = reflectance;
    view->passes.roughness.pixels[pixel] = roughness;
    lk_image_set3(&view->passes.albedo, pixel, albedo);
}

static void sample_edge(end_list *list, const tracing *t, int x, int y) {
    lk_vec3 rays[EDGE_RAYS];
    lk_hit hits[EDGE_RAYS];
    // A lattice with one ray in each row and each column of the pixel.
    for (int i = 0; i < EDGE_RAYS; i++)
        rays[i] = lk_lens_ray(&t->lens, (float)x + ((float)i + 0.5f) / EDGE_RAYS - 0.5f,
                              (float)y + ((float)((3 * i + 1) % EDGE_RAYS) + 0.5f) / EDGE_RAYS - 0.5f);
    lk_ray_cast_many(hits, t->tracer.surface.rays, t->lens.eye_mm, rays, EDGE_RAYS);
    for (int i = 0; i < EDGE_RAYS; i++)
        if (hits[i].distance < INFINITY) list->ends[list->count++].point = point_seen(t, hits[i]);
}

static void sample_pixel(end_list *list, const tracing *t, int x, int y) {
    const lk_traced_view *view = t->view;
    size_t pixel = lk_image_index(&view->passes.coverage, x, y);
    int first = list->count;
    bool edge = is_edge(t, x, y);
    if (t->hits[pixel].distance < INFINITY) {
        lk_surface_point point = point_seen(t, t->hits[pixel]);
        view->passes.depth_mm.pixels[pixel] =
            lk_dot(lk_sub(point.position_mm, t->lens.eye_mm), t->lens.forward);
        lk_image_set3(&view->passes.normal, pixel, point.normal);
        if (!edge) list->ends[list->count++].point = point;
    }
    if (edge) sample_edge(list, t, x, y);
    if (list->count > first)
        resolve_pixel(view, pixel, list->ends + first, list->count - first, edge ? EDGE_RAYS : 1);
}

static float probe_spacing_mm(const tracing *t) { return PROBE_SPACING_MM * t->tracer.surface.scale; }

// With rays spread by the cosine, bounced irradiance is the mean of albedo times irradiance where they land.
static void sample_probe(end_list *list, const tracing *t, int x, int y) {
    const struct lk_light_paths *paths = t->view->paths;
    int bin = paths->probe_bin;
    lk_hit seen = *centre_hit(t, lk_min_int(x * bin + bin / 2, t->width - 1),
                              lk_min_int(y * bin + bin / 2, t->height - 1));
    if (seen.distance == INFINITY) return;
    size_t pixel = lk_image_index(&paths->probes, x, y);
    paths->probes.pixels[pixel] = 1;
    lk_surface_point from = point_seen(t, seen);
    lk_vec3 u, v, rays[PROBE_RAYS];
    lk_tangents(&u, &v, from.smooth_normal);
    // The probes of a tile share out one finer set of directions, which blurring then brings together.
    int sets = PROBE_TILE * PROBE_TILE, set = x % PROBE_TILE * PROBE_TILE + y % PROBE_TILE;
    for (int i = 0; i < PROBE_RAYS; i++) {
        // A point of the sphere plus the normal is distributed by the cosine.
        lk_vec3 d = lk_sphere_point(i * sets + (set + 7 * i) % sets, PROBE_RAYS * sets);
        rays[i] = lk_add_scaled(lk_add_scaled(lk_scale(from.smooth_normal, 1 + d.z), u, d.x), v, d.y);
    }
    for (int i = 0; i < PROBE_RAYS; i++) {
        lk_hit hit;
        if (!lk_ray_cast(&hit, t->tracer.surface.rays, from.clear_mm, rays[i])) continue;
        lk_surface_point point = lk_surface_at(&t->tracer.surface, hit, from.clear_mm, probe_spacing_mm(t));
        list->ends[list->count++] = (lk_path_end){point, pixel, lk_scale(point.albedo, 1.0f / PROBE_RAYS), 0};
    }
}

// Makes a group of the points that `sample` finds in each tile of `grid`.
static lk_status trace_tiles(lk_point_set *out, const tracing *t, const lk_image *grid, int tile,
                             void (*sample)(end_list *, const tracing *, int, int), const lk_job *job,
                             lk_error *err) {
    out->count = tiles_along(grid->width, tile) * tiles_along(grid->height, tile);
    lk_status status = LK_ALLOCATE(out->groups, out->count, err);
    if (status) return status;
    bool filled = true;
#pragma omp parallel for schedule(dynamic, 16) reduction(&& : filled) num_threads(lk_job_threads(job))
    for (int g = 0; g < out->count; g++) {
        lk_rect rect = tile_rect(g, tile, grid->width, grid->height);
        end_list list;
        list.count = 0;
        for (int y = rect.y; y < rect.y + rect.height; y++)
            for (int x = rect.x; x < rect.x + rect.width; x++) sample(&list, t, x, y);
        filled = filled && lk_point_group_fill(&out->groups[g], &t->tracer, list.ends, list.count);
    }
    return filled
               ? LK_OK
               : lk_fail(err, LK_NO_MEMORY, "out of memory while tracing %dx%d pixels", t->width, t->height);
}

static lk_status trace_bounce(const tracing *t, const lk_job *job, lk_error *err) {
    struct lk_light_paths *paths = t->view->paths;
    int bin = paths->probe_bin = (int)lk_clamp(roundf(probe_spacing_mm(t) / paths->pixel_mm), 1, 64);
    lk_status status =
        lk_image_create(&paths->probes, tiles_along(t->width, bin), tiles_along(t->height, bin), 1, err);
    return status ? status
                  : trace_tiles(&paths->bounced, t, &paths->probes, PROBE_TILE, sample_probe, job, err);
}

static lk_status create_view(lk_traced_view *view, const lk_scene *scene, const lk_camera *camera,
                             lk_error *err) {
    lk_status status;
    LK_TRY(lk_image_create(&view->passes.depth_mm, camera->width, camera->height, 1, err));
    LK_TRY(lk_image_create(&view->passes.normal, camera->width, camera->height, 3, err));
    LK_TRY(lk_image_create(&view->passes.coverage, camera->width, camera->height, 1, err));
    LK_TRY(lk_image_create(&view->passes.albedo, camera->width, camera->height, 3, err));
    LK_TRY(lk_image_create(&view->passes.reflectance, camera->width, camera->height, 1, err));
    LK_TRY(lk_image_create(&view->passes.roughness, camera->width, camera->height, 1, err));
    LK_TRY(LK_ALLOCATE(view->paths, 1, err));
    *view->paths = (struct lk_light_paths){.lights = scene->lights,
                                           .light_count = scene->light_count,
                                           .lens = lk_camera_lens(camera),
                                           .subsurface = scene->subsurface};
    if (scene->projector) view->paths->projector = lk_camera_lens(scene->projector);
done:
    return status;
}

lk_status lk_trace_surface(lk_traced_view *out, const lk_surface *surface, const lk_scene *scene,
                           const lk_camera *camera, const lk_job *job, lk_error *err) {
    *out = (lk_traced_view){0};
    if (scene->light_count > LK_MAX_LIGHTS)
        return lk_fail(err, LK_BAD_INPUT, "the scene has %d lights; the most is %d", scene->light_count,
                       LK_MAX_LIGHTS);
    tracing t = {
        {scene, *surface, NULL, 0}, out, lk_camera_lens(camera), camera->width, camera->height, NULL};
    lk_status status;
    LK_TRY(create_view(out, scene, camera, err));
    LK_TRY(LK_ALLOCATE(t.tracer.sources_mm, scene->light_count + 1, err));
    for (int i = 0; i < scene->light_count; i++) t.tracer.sources_mm[i] = scene->lights[i].position_mm;
    t.tracer.sources_mm[scene->light_count] = out->paths->projector.eye_mm;

    LK_TRY(LK_ALLOCATE(t.hits, lk_image_area(&out->passes.coverage), err));
    cast_centres(&t, job);
    out->paths->pixel_mm = t.tracer.pixel_mm = mean_pixel_mm(&t);
    LK_TRY(trace_tiles(&out->paths->seen, &t, &out->passes.coverage, TILE, sample_pixel, job, err));
    if (scene->bounce) LK_TRY(trace_bounce(&t, job, err));
done:
    free(t.hits);
    free(t.tracer.sources_mm);
    if (status) lk_traced_view_free(out);
    return status;
}

lk_status lk_trace_view(lk_traced_view *out, const lk_scene *scene, const lk_camera *camera,
                        const lk_job *job, lk_error *err) {
    *out = (lk_traced_view){0};
    lk_surface surface;
    lk_status status = lk_surface_create(&surface, scene->asset, 1, job, err);
    if (!status) status = lk_trace_surface(out, &surface, scene, camera, job, err);
    lk_surface_free(&surface);
    return status;
}

void lk_view_passes_free(lk_view_passes *passes) {
    lk_image_free(&passes->depth_mm);
    lk_image_free(&passes->normal);
    lk_image_free(&passes->coverage);
    lk_image_free(&passes->albedo);
    lk_image_free(&passes->reflectance);
    lk_image_free(&passes->roughness);
}

void lk_traced_view_free(lk_traced_view *view) {
    lk_view_passes_free(&view->passes);
    if (view->paths) {
        lk_point_set_free(&view->paths->seen);
        lk_point_set_free(&view->paths->bounced);
        lk_image_free(&view->paths->probes);
    }
    free(view->paths);
    *view = (lk_traced_view){0};
}
