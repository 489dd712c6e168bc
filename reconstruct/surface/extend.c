#include "reconstruct/surface/extend.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/memory.h"
#include "reconstruct/maps/tilt.h"

// The surface grows while this much of a blur, whose sigma is a share of the picture's length, falls on
// stereo's. That is about a twenty-fifth of the picture, in which a normal's error of 3 degrees adds up to a
// pixel or two.
static const float reach_share = 0.025f, least_nearness = 0.06f;

// A tilt is half an angle, so this is a turn of 25 degrees across a pixel's neighbours.
static const float sharpest_turn = 0.22f, least_facing = 0.35f;

// Stereo is sound down to this share of its better pixels' weight, and keeps some trust however faint.
static const float sound_share = 0.2f, least_trust = 0.02f;

typedef struct {
    const lk_range_map *map;
    lk_lens lens;
    lk_image tilt;
    lk_image open; // 1 where the surface may still grow
    int *queue, queued;
} growth;

// How many pixels apart normals are compared.
static int reach_of(const lk_range_map *map) {
    return 1 + lk_max_int(map->camera.width, map->camera.height) / 500;
}

static lk_vec3 normal_at(const growth *g, int index) {
    const lk_vec3 tilt = lk_image_get3(&g->tilt, (size_t)index);
    return lk_normal_from_tilt(&g->lens, (lk_vec2){tilt.x, tilt.y});
}

static lk_vec3 ray_at(const growth *g, int index) {
    const int row = index / g->tilt.width;
    return lk_lens_ray(&g->lens, (float)(index - row * g->tilt.width), (float)row);
}

static bool can_follow(const growth *g, int index, int reach) {
    const size_t at = (size_t)index, across = (size_t)reach, along = across * (size_t)g->tilt.width;
    const lk_vec3 left = lk_image_get3(&g->tilt, at - across), right = lk_image_get3(&g->tilt, at + across),
                  up = lk_image_get3(&g->tilt, at - along), down = lk_image_get3(&g->tilt, at + along);
    const float turn2 = lk_square(right.x - left.x) + lk_square(right.y - left.y) + lk_square(down.x - up.x) +
                        lk_square(down.y - up.y);
    return lk_min(lk_min(left.z, right.z), lk_min(up.z, down.z)) > 0 && turn2 < lk_square(sharpest_turn) &&
           -lk_dot(normal_at(g, index), lk_unit(ray_at(g, index))) > least_facing;
}

static lk_status find_open_ground(growth *g, const lk_job *job, lk_error *err) {
    const lk_image *depth_mm = &g->map->depth_mm;
    const int width = depth_mm->width, height = depth_mm->height, length = lk_max_int(width, height);
    const int reach = reach_of(g->map);
    lk_status status;
    LK_TRY(lk_image_create(&g->open, width, height, 1, err));
    for (size_t i = 0; i < lk_image_area(depth_mm); i++) g->open.pixels[i] = depth_mm->pixels[i] > 0 ? 1 : 0;
    LK_TRY(lk_image_blur(&g->open, reach_share * (float)length, job, err));
#pragma omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(job))
    for (int y = 0; y < height; y++)
        for (int x = 0, i = y * width; x < width; x++, i++) {
            const bool inside = x >= reach && y >= reach && x < width - reach && y < height - reach;
            g->open.pixels[i] =
                inside && g->open.pixels[i] > least_nearness && can_follow(g, i, reach) ? 1 : 0;
        }
    // Closes the gaps in a barrier, through which the surface would spread behind it.
    LK_TRY(lk_image_blur(&g->open, 1.5f * (float)reach, job, err));
    for (size_t i = 0; i < lk_image_area(depth_mm); i++)
        g->open.pixels[i] = g->open.pixels[i] > 0.85f ? 1 : 0;
done:
    return status;
}

static void queue_neighbours(growth *g, int index) {
    const int width = g->open.width, steps[4] = {-1, 1, -width, width};
    for (int k = 0; k < 4; k++) {
        const int next = index + steps[k];
        if (g->open.pixels[next] == 0 || g->map->depth_mm.pixels[next] > 0) continue;
        g->open.pixels[next] = 0, g->queue[g->queued++] = next;
    }
}

// The mean of where the neighbours' tangent planes meet the pixel's ray; 0 if they lie on different surfaces.
static float follow_neighbours(const growth *g, int index) {
    const lk_vec3 normal = normal_at(g, index), ray = ray_at(g, index);
    float sum = 0, count = 0, least = FLT_MAX, most = 0;
    for (int k = 0; k < 9; k++) {
        const int from = index + (k / 3 - 1) * g->open.width + k % 3 - 1;
        if (g->map->depth_mm.pixels[from] == 0) continue;
        const lk_vec3 between = lk_add(normal, normal_at(g, from));
        const float z =
            g->map->depth_mm.pixels[from] * lk_dot(between, ray_at(g, from)) / lk_dot(between, ray);
        sum += z, count++, least = lk_min(least, z), most = lk_max(most, z);
    }
    return lk_depths_joined(least, most, lk_range_map_step_limit(g->map)) ? sum / count : 0;
}

lk_status lk_range_map_extend(const lk_normal_view *view, const lk_job *job, lk_error *err) {
    const lk_range_map *map = view->range;
    const int width = map->camera.width, area = (int)lk_image_area(&map->depth_mm);
    growth g = {map, .lens = lk_camera_lens(&map->camera)};
    lk_status status;
    LK_TRY(lk_image_bin(&g.tilt, &view->tilt, map->bin, job, err));
    const lk_image angles = lk_image_channels(&g.tilt, 0, 2), weight = lk_image_channels(&g.tilt, 2, 1);
    LK_TRY(lk_image_blur_weighted(&angles, &weight, 0.6f * (float)reach_of(map), job, err));
    LK_TRY(find_open_ground(&g, job, err));
    LK_TRY(LK_ALLOCATE(g.queue, area, err));
    for (int i = width; i < area - width; i++)
        if (map->depth_mm.pixels[i] > 0 && g.open.pixels[i] > 0) queue_neighbours(&g, i);
    for (int next = 0; next < g.queued; next++) {
        const int i = g.queue[next];
        map->depth_mm.pixels[i] = map->measured_mm.pixels[i] = follow_neighbours(&g, i),
        map->weight.pixels[i] = 0;
        if (map->depth_mm.pixels[i] > 0) queue_neighbours(&g, i);
    }
done:
    lk_image_free(&g.tilt);
    lk_image_free(&g.open);
    free(g.queue);
    return status;
}

lk_status lk_range_map_distrust_rim(const lk_range_map *map, const lk_job *job, lk_error *err) {
    const float sound_weight = sound_share * lk_image_quantile(&map->weight, &map->depth_mm, 0.8f) + 1e-20f;
    lk_image soundness;
    lk_status status;
    LK_TRY(lk_image_create(&soundness, map->camera.width, map->camera.height, 1, err));
    for (size_t i = 0; i < lk_image_area(&soundness); i++)
        soundness.pixels[i] =
            map->depth_mm.pixels[i] > 0 ? lk_min(map->weight.pixels[i] / sound_weight, 1) : 0;
    LK_TRY(lk_image_blur(&soundness, 2 * (float)reach_of(map), job, err));
    for (size_t i = 0; i < lk_image_area(&soundness); i++)
        map->weight.pixels[i] *= lk_max(lk_square(lk_square(lk_square(soundness.pixels[i]))), least_trust);
done:
    lk_image_free(&soundness);
    return status;
}
