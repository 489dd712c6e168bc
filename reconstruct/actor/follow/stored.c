// An actor's neutral, drawn as a scan's cameras would have seen it.
#include "core/formats/actor.h"
#include "core/formats/texture.h"
#include "core/geometry/nearest.h"
#include "core/geometry/rays.h"
#include "core/landmarks.h"
#include "core/memory.h"
#include "reconstruct/actor/follow/sight.h"

enum { FINEST_MAP = 4096 };
enum { ALBEDO = 0, DEPTH = 3, SHIFT_X, SHIFT_Y, PLANES };
static const float distance_mm = 1000, width_mm = 230, height_mm = 300, usual_pixel_mm = 0.2f;

typedef struct {
    const lk_actor *actor;
    lk_mesh mesh;
    lk_vec3 *normals;
    lk_ray_scene *scene;
    lk_texture albedo, displacement_mm;
} stored_head;

// What lies on the flat mesh at a pixel, and how far its displacement moves it in the picture.
static void shade(const lk_image *flat, size_t index, const stored_head *h, const lk_lens *lens,
                  const lk_hit *hit) {
    const lk_polygons *polygons = &h->actor->head.polygons;
    const lk_triangle triangle = h->mesh.triangles[hit->triangle];
    const float shares[3] = {1 - hit->u - hit->v, hit->u, hit->v};
    lk_vec2 uv = {0};
    for (int k = 0; k < 3; k++) {
        const lk_vec2 corner = lk_polygons_uv(polygons, hit->triangle, k);
        uv.x += shares[k] * corner.x, uv.y += shares[k] * corner.y;
    }
    const lk_vec3 point_mm = lk_triangle_blend(h->mesh.positions_mm, triangle, shares);
    const lk_vec3 normal = lk_unit(lk_triangle_blend(h->normals, triangle, shares));
    const lk_vec3 from = lk_lens_project(lens, point_mm);
    const lk_vec3 to =
        lk_lens_project(lens, lk_add_scaled(point_mm, normal, lk_texture_sample(&h->displacement_mm, uv).x));
    lk_image_set3(flat, index, lk_texture_sample(&h->albedo, uv));
    lk_image_plane(flat, DEPTH)[index] = to.z;
    lk_image_plane(flat, SHIFT_X)[index] = to.x - from.x,
                         lk_image_plane(flat, SHIFT_Y)[index] = to.y - from.y;
}

// Through an empty socket a ray meets the back of the head from within.
static bool meets_skin(const stored_head *h, const lk_hit *hit, lk_vec3 ray) {
    if (!isfinite(hit->distance)) return false;
    const uint32_t vertex = h->mesh.triangles[hit->triangle].corner[0];
    return h->actor->head.regions[vertex] == LK_REGION_SKIN && lk_dot(h->normals[vertex], ray) < 0.3f;
}

// What is not skin has no depth, and is white, as most of an eye is.
static void draw_row(const lk_image *flat, int y, const stored_head *h, const lk_lens *lens) {
    enum { RUN = 64 };
    for (int first = 0; first < flat->width; first += RUN) {
        const int count = lk_min_int(RUN, flat->width - first);
        lk_vec3 rays[RUN];
        lk_hit hits[RUN];
        for (int i = 0; i < count; i++) rays[i] = lk_lens_ray(lens, (float)(first + i), (float)y);
        lk_ray_cast_many(hits, h->scene, lens->eye_mm, rays, count);
        for (int i = 0; i < count; i++) {
            const size_t index = lk_image_index(flat, first + i, y);
            if (meets_skin(h, &hits[i], rays[i]))
                shade(flat, index, h, lens, &hits[i]);
            else
                lk_image_set3(flat, index, (lk_vec3){0.6f, 0.6f, 0.6f});
        }
    }
}

static void displace_row(const lk_image *depth_mm, const lk_image *albedo, const lk_image *flat, int y) {
    for (int x = 0; x < flat->width; x++) {
        lk_vec2 at = {(float)x, (float)y};
        const bool known = lk_image_row(flat, DEPTH, y)[x] > 0;
        for (int round = 0; round < 2 && known; round++)
            at = (lk_vec2){(float)x - lk_image_sample(flat, SHIFT_X, at.x, at.y),
                           (float)y - lk_image_sample(flat, SHIFT_Y, at.x, at.y)};
        for (int c = 0; c < 3; c++) lk_image_row(albedo, c, y)[x] = lk_image_sample(flat, c, at.x, at.y);
        lk_image_row(depth_mm, 0, y)[x] = lk_image_sample(flat, DEPTH, at.x, at.y);
    }
}

static lk_status add_view(lk_skin_sight *sight, const stored_head *h, lk_vec3 outlook, const lk_job *job,
                          lk_error *err) {
    const uint32_t *marks = h->actor->head.landmarks;
    const lk_vec3 *p = h->mesh.positions_mm;
    const lk_vec3 aim_mm =
        lk_lerp(lk_lerp(p[marks[LK_MARK_RIGHT_TEMPLE]], p[marks[LK_MARK_LEFT_TEMPLE]], 0.5f),
                p[marks[LK_MARK_NOSE_TIP]], 0.3f);
    const float pixel_mm = sight->step_mm / 1.1f;
    const lk_camera camera =
        lk_camera_look_at(lk_add_scaled(aim_mm, lk_unit(outlook), distance_mm), aim_mm,
                          (int)(width_mm / pixel_mm), (int)(height_mm / pixel_mm), distance_mm / pixel_mm);
    const lk_lens lens = lk_camera_lens(&camera);
    lk_image flat = {0}, depth_mm = {0}, albedo = {0};
    lk_status status;
    LK_TRY(lk_job_check(job, err));
    LK_TRY(lk_image_create(&flat, camera.width, camera.height, PLANES, err));
    LK_TRY(lk_image_create(&depth_mm, camera.width, camera.height, 1, err));
    LK_TRY(lk_image_create(&albedo, camera.width, camera.height, 3, err));
#pragma omp parallel num_threads(lk_job_threads(job))
    {
#pragma omp for schedule(dynamic, 8)
        for (int y = 0; y < flat.height; y++) draw_row(&flat, y, h, &lens);
#pragma omp for schedule(dynamic, 8)
        for (int y = 0; y < flat.height; y++) displace_row(&depth_mm, &albedo, &flat, y);
    }
    LK_TRY(lk_skin_sight_add(sight, &camera, &depth_mm, &albedo, job, err));
done:
    lk_image_free(&flat), lk_image_free(&depth_mm), lk_image_free(&albedo);
    return status;
}

static lk_status read_map(lk_texture *out, const lk_actor *actor, lk_baked map, const lk_job *job,
                          lk_error *err) {
    char stem[PATH_MAX];
    const lk_status status = lk_actor_map_stem(stem, actor, -1, map, err);
    return status ? status
                  : lk_texture_read(out, stem, actor->tiles, actor->tile_count, FINEST_MAP, job, err);
}

// Lashes and films would hide the skin behind them.
static lk_status copy_opaque(lk_mesh *out, const lk_actor *actor, lk_error *err) {
    const lk_mesh whole = lk_actor_template_mesh(actor, actor->head.polygons.mesh.positions_mm);
    const lk_status status = lk_mesh_create(out, whole.vertex_count, whole.triangle_count, err);
    for (size_t v = 0; !status && v < whole.vertex_count; v++) out->positions_mm[v] = whole.positions_mm[v];
    for (size_t t = 0; !status && t < whole.triangle_count; t++)
        if (actor->head.regions[whole.triangles[t].corner[0]] != LK_REGION_ATTACHED)
            out->triangles[t] = whole.triangles[t];
    return status;
}

lk_status lk_skin_sight_of_actor(lk_skin_sight *out, const lk_actor *actor, const lk_job *job,
                                 lk_error *err) {
    static const lk_vec3 outlooks[] = {{0, 0, 1}, {-1.2f, -0.3f, 1}, {1.2f, -0.3f, 1}};
    stored_head h = {.actor = actor};
    lk_status status;
    *out = (lk_skin_sight){.step_mm = lk_skin_sight_step_mm(usual_pixel_mm)};
    LK_TRY(read_map(&h.albedo, actor, LK_BAKED_ALBEDO, job, err));
    LK_TRY(read_map(&h.displacement_mm, actor, LK_BAKED_DISPLACEMENT, job, err));
    LK_TRY(copy_opaque(&h.mesh, actor, err));
    LK_TRY(LK_ALLOCATE(h.normals, h.mesh.vertex_count, err));
    lk_mesh_normals(h.normals, &h.mesh);
    LK_TRY(lk_ray_scene_create(&h.scene, &h.mesh, job, err));
    for (size_t i = 0; i < sizeof outlooks / sizeof *outlooks; i++)
        LK_TRY(add_view(out, &h, outlooks[i], job, err));
done:
    lk_ray_scene_free(h.scene), lk_mesh_free(&h.mesh), free(h.normals);
    lk_texture_free(&h.albedo), lk_texture_free(&h.displacement_mm);
    return status;
}
