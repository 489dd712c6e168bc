#include "render/live/model.h"

#include "core/memory.h"

_Static_assert(sizeof(lk_model_vertex) == LK_MODEL_VERTEX_WORDS * sizeof(int32_t),
               "the shader's three ivec4");

#define LIFT 0.002f // of the radius: a ray to the sky starts this far above the surface

void lk_model_enclose(lk_vec3 *middle_mm, float *radius_mm, const lk_mesh *mesh) {
    lk_vec3 low = mesh->positions_mm[0], high = low;
    for (const lk_vec3 *p = mesh->positions_mm; p < mesh->positions_mm + mesh->vertex_count; p++)
        low = lk_lowest(low, *p), high = lk_highest(high, *p);
    *middle_mm = lk_lerp(low, high, 0.5f), *radius_mm = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        *radius_mm = lk_max(*radius_mm, lk_length(lk_sub(mesh->positions_mm[i], *middle_mm)));
}

static void survey_sky(uint32_t *blocked, const lk_ray_scene *rays, lk_vec3 point_mm, lk_vec3 normal,
                       const lk_vec3 *directions, float radius_mm) {
    const lk_vec3 origin_mm = lk_add_scaled(point_mm, normal, LIFT * radius_mm);
    lk_vec3 targets_mm[LK_SKY_DIRECTIONS];
    float open[LK_SKY_DIRECTIONS];
    for (int d = 0; d < LK_SKY_DIRECTIONS; d++) {
        targets_mm[d] = lk_add_scaled(origin_mm, directions[d], 2 * radius_mm);
        open[d] = lk_dot(normal, directions[d]) > 0;
    }
    lk_ray_visibility(open, rays, origin_mm, targets_mm, LK_SKY_DIRECTIONS);
    for (int d = 0; d < LK_SKY_DIRECTIONS; d++)
        if (open[d] == 0 && lk_dot(normal, directions[d]) > 0) blocked[d / 32] |= 1u << d % 32;
}

static void quantise(int32_t out[3], lk_vec3 value, float steps) {
    out[0] = (int32_t)lrintf(value.x * steps), out[1] = (int32_t)lrintf(value.y * steps);
    out[2] = (int32_t)lrintf(value.z * steps);
}

static void fill_vertices(const lk_model *model, const lk_atlas *atlas, const lk_decimated *surface,
                          const lk_ray_scene *rays, const lk_job *job) {
    lk_vec3 directions[LK_SKY_DIRECTIONS];
    for (int d = 0; d < LK_SKY_DIRECTIONS; d++) directions[d] = lk_sphere_point(d, LK_SKY_DIRECTIONS);
#pragma omp parallel for schedule(dynamic, 256) num_threads(lk_job_threads(job))
    for (size_t i = 0; i < atlas->vertex_count; i++) {
        lk_model_vertex *out = &model->vertices[i];
        const uint32_t vertex = atlas->vertices[i].vertex;
        const lk_vec3 point_mm = surface->mesh.positions_mm[vertex], normal = surface->normals[vertex];
        const lk_vec2 texel = lk_atlas_texel(atlas, &atlas->vertices[i]);
        quantise(out->position, point_mm, LK_STEPS_PER_MM);
        quantise(out->normal, normal, LK_STEPS_PER_NORMAL);
        out->texel_x = (int32_t)lrintf((texel.x + 0.5f) * LK_STEPS_PER_TEXEL);
        out->texel_y = (int32_t)lrintf((texel.y + 0.5f) * LK_STEPS_PER_TEXEL);
        survey_sky(out->blocked, rays, point_mm, normal, directions, model->radius_mm);
    }
}

static float finest_pixel_mm(const lk_scan *scan, lk_vec3 middle_mm) {
    float finest_mm = FLT_MAX;
    for (int v = 0; v < scan->view_count; v++) {
        const lk_lens lens = lk_camera_lens(&scan->views[v].camera);
        finest_mm = lk_min(finest_mm, lk_length(lk_sub(middle_mm, lens.eye_mm)) / lens.fx);
    }
    return finest_mm;
}

lk_status lk_model_make(lk_model *out, const lk_asset *asset, const lk_scan *scan, lk_atlas_limits limits,
                        const lk_job *job, lk_error *err) {
    lk_decimated surface = {0};
    lk_ray_scene *rays = NULL;
    lk_atlas atlas = {0};
    lk_status status;
    *out = (lk_model){0};
    LK_TRY(lk_job_step(job, "Decimating the mesh", 0.3, err));
    LK_TRY(lk_decimate(&surface, &asset->mesh, 0, job, err));
    LK_TRY(lk_job_step(job, "Making the textures", 0.5, err));
    LK_TRY(lk_ray_scene_create(&rays, &surface.mesh, job, err));
    LK_TRY(lk_atlas_make(&atlas, &surface, rays, scan, limits, err));
    LK_TRY(lk_maps_bake(&out->maps, &atlas, &surface, asset, scan, job, err));
    LK_TRY(lk_job_step(job, "Finding what shades each point", 0.7, err));
    LK_TRY(LK_ALLOCATE(out->vertices, atlas.vertex_count, err));
    lk_model_enclose(&out->middle_mm, &out->radius_mm, &surface.mesh);
    fill_vertices(out, &atlas, &surface, rays, job);
    const float pixel_mm = finest_pixel_mm(scan, out->middle_mm);
    out->texel_mm = pixel_mm / atlas.scale;
    // The path tracer lifts its rays by an edge of the full mesh.
    out->lift_mm = lk_max(1.2f * pixel_mm, lk_shadow_bias_mm(out->radius_mm));
    out->vertex_count = atlas.vertex_count, out->triangle_count = atlas.triangle_count;
    out->triangles = atlas.triangles, atlas.triangles = NULL;
done:
    if (status) lk_model_free(out);
    lk_atlas_free(&atlas);
    lk_ray_scene_free(rays);
    lk_decimated_free(&surface);
    return status;
}

void lk_model_free(lk_model *model) {
    free(model->vertices), free(model->triangles);
    for (int set = 0; set < LK_MAP_SETS; set++) free(model->maps.sets[set].codes);
    *model = (lk_model){0};
}
