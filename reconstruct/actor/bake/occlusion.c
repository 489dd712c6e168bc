#include "reconstruct/actor/bake/occlusion.h"

#include "core/geometry/links.h"
#include "core/geometry/rays.h"
#include "core/memory.h"
#include "reconstruct/actor/bake/canvas.h"

enum { RAYS = 48, SMOOTHINGS = 2 };

#define LIFT_MM 0.05f

// The horizon is looked for at the widths of a pore and of a wrinkle.
static const float horizons_mm[] = {0.25f, 0.8f};

// Directions are spread by their cosine, and turned differently at each vertex so that smoothing adds rays.
static float open_share(const lk_ray_scene *scene, lk_vec3 point_mm, lk_vec3 normal, size_t vertex) {
    const float turn_rad = 2.39996323f * (float)(vertex % 1000), cosine = cosf(turn_rad),
                sine = sinf(turn_rad);
    lk_vec3 u, v, targets_mm[RAYS];
    float visible[RAYS], sum = 0;
    lk_tangents(&u, &v, normal);
    for (int i = 0; i < RAYS; i++) {
        const lk_vec3 p = lk_add(lk_sphere_point(i, RAYS), (lk_vec3){0, 0, 1});
        const lk_vec3 way = lk_add_scaled(lk_add_scaled(lk_scale(normal, p.z), u, p.x * cosine - p.y * sine),
                                          v, p.x * sine + p.y * cosine);
        targets_mm[i] = lk_add_scaled(point_mm, lk_unit(way), 1000), visible[i] = 1;
    }
    lk_ray_visibility(visible, scene, lk_add_scaled(point_mm, normal, LIFT_MM), targets_mm, RAYS);
    for (int i = 0; i < RAYS; i++) sum += visible[i];
    return sum / RAYS;
}

static void smooth(float *values, float *scratch, const lk_links *links) {
    for (size_t v = 0; v < links->vertex_count; v++) {
        float sum = 3 * values[v];
        for (uint32_t i = links->starts[v]; i < links->starts[v + 1]; i++)
            sum += values[links->neighbours[i]];
        scratch[v] = sum / (float)(3 + links->starts[v + 1] - links->starts[v]);
    }
    for (size_t v = 0; v < links->vertex_count; v++) values[v] = scratch[v];
}

lk_status lk_occlusion_of_vertices(float **out, const lk_bake_subject *neutral, const lk_job *job,
                                   lk_error *err) {
    const lk_template *head = &neutral->actor->head;
    const lk_mesh *mesh = &head->polygons.mesh;
    lk_mesh solid = {mesh->vertex_count, 0, neutral->positions_mm, NULL};
    lk_ray_scene *scene = NULL;
    lk_links links = {0};
    lk_status status;
    LK_TRY(LK_ALLOCATE(*out, 2 * mesh->vertex_count, err));
    LK_TRY(LK_ALLOCATE(solid.triangles, mesh->triangle_count, err));
    for (size_t t = 0; t < mesh->triangle_count; t++)
        if (!head->parts[head->polygons.face_parts[head->polygons.triangle_faces[t]]].clear)
            solid.triangles[solid.triangle_count++] = mesh->triangles[t];
    LK_TRY(lk_ray_scene_create(&scene, &solid, job, err));
    LK_TRY(lk_links_create(&links, &solid, err));
#pragma omp parallel for schedule(dynamic, 256) num_threads(lk_job_threads(job))
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (lk_length(neutral->space.normals[v]) > 0.5f)
            (*out)[v] = open_share(scene, solid.positions_mm[v], neutral->space.normals[v], v);
    for (int i = 0; i < SMOOTHINGS; i++) smooth(*out, *out + mesh->vertex_count, &links);
done:
    lk_links_free(&links);
    lk_ray_scene_free(scene);
    free(solid.triangles);
    return status;
}

typedef struct {
    const lk_bake_subject *neutral;
    const float *open_sky;
    const lk_texture *relief_mm;
    int apron; // in texels: no further than the islands' margin
} occlusion;

// The squared sine of the horizon's height, across a groove that runs square to `stride`.
LK_INLINE float hidden_along(const float *height_mm, ptrdiff_t stride, float texel_mm, int apron) {
    float most = 0;
    for (size_t i = 0; i < sizeof horizons_mm / sizeof *horizons_mm; i++) {
        const int steps = (int)lk_clamp(horizons_mm[i] / texel_mm + 0.5f, 1, (float)apron);
        const float rise =
            lk_square(lk_max((height_mm[steps * stride] + height_mm[-steps * stride]) / 2 - *height_mm, 0));
        most = lk_max(rise / (rise + lk_square((float)steps * texel_mm)), most);
    }
    return most;
}

static lk_status paint(const lk_band *band, const void *context, lk_error *err) {
    const occlusion *o = context;
    const int size = band->values.width, apron = o->apron;
    const lk_triangle *triangles = o->neutral->actor->head.polygons.mesh.triangles;
    lk_image relief;
    const lk_status status =
        lk_image_create(&relief, size + 2 * apron, band->values.height + 2 * apron, 1, err);
    if (status) return status;
    lk_texture_fetch_round(&relief, o->relief_mm, 0, band->top, apron);
    for (int y = 0; y < band->values.height; y++)
        for (int x = 0; x < size; x++) {
            const lk_uv_texel at = band->texels[y * size + x];
            float *out = lk_image_row(&band->values, LK_LANE_SINGLE, y) + x;
            *out = 1;
            if (at.triangle == LK_NO_TRIANGLE) continue;
            const uint32_t *c = triangles[at.triangle].corner;
            const float *height_mm = lk_image_row(&relief, 0, y + apron) + x + apron;
            const lk_vec2 texel_mm = o->neutral->texel_mm[at.triangle];
            const float hidden = at.outside > 1.5f
                                     ? 0
                                     : hidden_along(height_mm, 1, texel_mm.x, apron) +
                                           hidden_along(height_mm, relief.width, texel_mm.y, apron);
            const float sky =
                (1 - at.u - at.v) * o->open_sky[c[0]] + at.u * o->open_sky[c[1]] + at.v * o->open_sky[c[2]];
            *out = lk_clamp(sky, 0, 1) * (1 - hidden / 2);
        }
    lk_image_free(&relief);
    return LK_OK;
}

lk_status lk_occlusion_bake(const lk_bake_subject *neutral, int tile, const float *open_sky,
                            const lk_texture *relief_mm, const lk_job *job, lk_error *err) {
    static const lk_bake_pass pass = {{LK_BAKED_COUNT, LK_BAKED_COUNT, LK_BAKED_OCCLUSION, LK_BAKED_COUNT}};
    const occlusion o = {neutral, open_sky, relief_mm, lk_max_int(relief_mm->size / 256 - 2, 1)};
    return lk_canvas_paint(&(lk_canvas){neutral->actor, -1, &pass, paint, &o}, tile, job, err);
}
