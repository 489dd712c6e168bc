#include "reconstruct/surface/range.h"

#include "core/geometry/rays.h"
#include "core/image/depth_mesh.h"
#include "core/image/filter.h"

// Fringes are no finer than a projector's pixels, so larger photographs are binned for matching: to about
// that many, or to a third of them where normals will supply the detail.
int lk_range_map_bin(const lk_camera *camera, bool for_embossing) {
    return lk_camera_bin_within(camera, for_embossing ? 0.7e6 : 2.1e6);
}

float lk_range_map_step_limit(const lk_range_map *map) {
    return lk_max(LK_STEEPEST_SLOPE, 0.75f * map->disparity_slope) / (float)map->camera.focal_px[0];
}

float lk_depth_of_block(const lk_image *depth_mm, int x, int y, int bin, float step_limit) {
    float least = FLT_MAX, most = 0, sum = 0;
    for (int row = y * bin; row < (y + 1) * bin; row++)
        for (int column = x * bin; column < (x + 1) * bin; column++) {
            const float z = lk_image_row(
                depth_mm, 0, lk_min_int(row, depth_mm->height - 1))[lk_min_int(column, depth_mm->width - 1)];
            least = lk_min(least, z), most = lk_max(most, z), sum += z;
        }
    return lk_depths_joined(least, most, step_limit) ? sum / (float)(bin * bin) : 0;
}

// Clears the stretches of fine row `y` that lie between binned pixels of different surfaces.
static void clear_gaps(float *row, int width, const lk_range_map *map, int y) {
    const lk_image *coarse = &map->depth_mm;
    const int bin = map->bin, top = lk_image_interval(y, bin);
    const float *above = lk_image_row(coarse, 0, lk_max_int(top, 0));
    const float *below = lk_image_row(coarse, 0, lk_min_int(top + 1, coarse->height - 1));
    const float limit = lk_range_map_step_limit(map);
    for (int interval = -1; interval < coarse->width; interval++) {
        const int left = lk_max_int(interval, 0), right = lk_min_int(interval + 1, coarse->width - 1);
        const float least = lk_min(lk_min(above[left], above[right]), lk_min(below[left], below[right]));
        const float most = lk_max(lk_max(above[left], above[right]), lk_max(below[left], below[right]));
        if (most == 0 || lk_depths_joined(least, most, limit)) continue;
        const int from = interval * bin + bin / 2;
        for (int x = lk_max_int(from, 0); x < lk_min_int(from + bin, width); x++) row[x] = 0;
    }
}

void lk_range_map_expand(const lk_image *depth_mm, const lk_range_map *map, const lk_job *job) {
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < depth_mm->height; y++) {
        lk_image_expand_row(lk_image_row(depth_mm, 0, y), &map->depth_mm, 0, map->bin, 0, y, depth_mm->width);
        if (map->bin > 1) clear_gaps(lk_image_row(depth_mm, 0, y), depth_mm->width, map, y);
    }
}

lk_status lk_range_map_transfer(lk_range_map *out, const lk_camera *camera, const lk_range_map *source,
                                const lk_job *job, lk_error *err) {
    const int bin = lk_range_map_bin(camera, true);
    *out = (lk_range_map){
        .camera = lk_camera_binned(camera, bin), .bin = bin, .disparity_slope = source->disparity_slope};
    const lk_lens lens = lk_camera_lens(&out->camera);
    lk_mesh mesh = {0};
    lk_ray_scene *scene = NULL;
    lk_status status;
    LK_TRY(lk_image_create(&out->depth_mm, out->camera.width, out->camera.height, 1, err));
    LK_TRY(lk_mesh_from_depth(&mesh, &source->camera, &source->depth_mm,
                              &(lk_depth_mesh_options){.stride = 2}, job, err));
    LK_TRY(lk_ray_scene_create(&scene, &mesh, job, err));
#pragma omp parallel for schedule(dynamic, 8) num_threads(lk_job_threads(job))
    for (int y = 0; y < out->camera.height; y++)
        for (int x = 0; x < out->camera.width; x++) {
            const lk_vec3 ray = lk_lens_ray(&lens, (float)x, (float)y);
            lk_hit hit;
            if (!lk_ray_cast(&hit, scene, lens.eye_mm, ray)) continue;
            const uint32_t *corner = mesh.triangles[hit.triangle].corner;
            const lk_vec3 *p = mesh.positions_mm;
            if (lk_dot(lk_cross(lk_sub(p[corner[1]], p[corner[0]]), lk_sub(p[corner[2]], p[corner[0]])),
                       ray) < 0)
                lk_image_row(&out->depth_mm, 0, y)[x] = hit.distance;
        }
done:
    lk_ray_scene_free(scene);
    lk_mesh_free(&mesh);
    return status;
}
