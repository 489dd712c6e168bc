#include "reconstruct/surface/emboss.h"

#include "core/image/filter.h"
#include "core/solve/grid.h"
#include "reconstruct/surface/fit.h"

enum { CHUNK = 256 };

// The broad shape is settled on the range map's grid. On the full one, normals then rule over about this
// many of the range map's pixels.
static const float reach_bins = 2;

// A link's step is more than the mean of the slopes at its ends: a twenty-fourth of their curvature makes
// the integral exact, and twice that again makes up for a mesh's normals being chords over two pixels.
static const float curvature_share = 0.125f;

// Slopes come times their trust. `next` leads from a pixel to the other end of its link, and the pixels
// one link further each way can be read.
LK_KERNEL static void link_row(float *restrict step, float *restrict weight, const float *restrict z,
                               const float *restrict slope, const float *restrict trust, ptrdiff_t next,
                               ptrdiff_t beyond, float limit, int from, int to) {

#pragma omp simd
    for (ptrdiff_t i = from; i < to; i++) {
        const float inner = trust[i] + trust[i + next], outer = trust[i - beyond] + trust[i + next + beyond];
        const float mean = (slope[i] + slope[i + next]) / (inner + 1e-6f);
        const float outer_mean = (slope[i - beyond] + slope[i + next + beyond]) / (outer + 1e-6f);
        const float least = lk_min(trust[i], trust[i + next]),
                    all = lk_min(least, lk_min(trust[i - beyond], trust[i + next + beyond]));
        const float measured = mean + (all > 0 ? 2 * curvature_share * (mean - outer_mean) : 0);
        // With no normal to go by, a link keeps the step that it has.
        step[i] = least > 0 ? measured : z[i + next] - z[i];
        weight[i] = lk_depths_joined(z[i], z[i + next], limit) ? lk_max(least, 0.05f) : 0;
    }
}

static void set_links(const lk_grid_problem *problem, const lk_image *slopes, float limit,
                      float anchor_weight, int y) {
    const int width = slopes->width, height = slopes->height;
    const float *z = lk_image_row(problem->anchor, 0, y), *trust = lk_image_row(slopes, 2, y);
    float *step = lk_image_row(problem->step, 0, y), *weight = lk_image_row(problem->link_weight, 0, y);
    const float *slope = lk_image_row(slopes, 0, y);
    link_row(step, weight, z, slope, trust, 1, 0, limit, 0, width - 1 > 0);
    link_row(step, weight, z, slope, trust, 1, 1, limit, 1, width - 2);
    link_row(step, weight, z, slope, trust, 1, 0, limit, lk_max_int(width - 2, 0), width - 1);
    if (y + 1 < height)
        link_row(lk_image_row(problem->step, 1, y), lk_image_row(problem->link_weight, 1, y), z,
                 lk_image_row(slopes, 1, y), trust, width, y > 0 && y + 2 < height ? width : 0, limit, 0,
                 width);
    float *anchor = lk_image_row(problem->anchor_weight, 0, y);
    for (int x = 0; x < width; x++) anchor[x] = z[x] > 0 ? anchor_weight : 0;
}

// How far the fitted surface departs from them, per full-size pixel.
static void find_departures(const lk_image *departures, const lk_image *slopes, const lk_range_map *map,
                            int y) {
    const float *z = lk_image_row(&map->depth_mm, 0, y), *trust = lk_image_row(slopes, 2, y),
                limit = lk_range_map_step_limit(map);
    for (int axis = 0; axis < 2; axis++) {
        const float *slope = lk_image_row(slopes, axis, y);
        float *out = lk_image_row(departures, axis, y);
        const int next = axis ? slopes->width : 1;
        for (int x = 1; x < slopes->width - 1; x++) {
            if (!lk_depths_joined(z[x - next], z[x], limit) || !lk_depths_joined(z[x], z[x + next], limit))
                continue;
            const float measured = (slope[x - next] + 2 * slope[x] + slope[x + next]) /
                                   (trust[x - next] + 2 * trust[x] + trust[x + next] + 1e-6f);
            out[x] = (0.5f * (z[x + next] - z[x - next]) - measured) / (float)map->bin;
        }
    }
}

// Fits the range map to the slopes, then corrects the slopes by what stereo would not accept of them.
static lk_status fit_broad_shape(const lk_range_map *map, const lk_image *slopes, const lk_job *job,
                                 lk_error *err) {
    lk_image binned, departures = {0};
    lk_status status;
    LK_TRY(lk_image_bin(&binned, slopes, map->bin, job, err));
    for (size_t i = 0; i < 2 * lk_image_area(&binned); i++) binned.pixels[i] *= (float)map->bin;
    LK_TRY(lk_surface_fit(map, &binned, job, err));
    LK_TRY(lk_image_create(&departures, binned.width, binned.height, 2, err));
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 1; y < binned.height - 1; y++) find_departures(&departures, &binned, map, y);
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < slopes->height; y++)
        for (int axis = 0; axis < 2; axis++)
            for (int x = 0; x < slopes->width; x += CHUNK) {
                float departure[CHUNK], *slope = lk_image_row(slopes, axis, y) + x;
                const float *trust = lk_image_row(slopes, 2, y) + x;
                const int count = lk_min_int(CHUNK, slopes->width - x);
                lk_image_expand_row(departure, &departures, axis, map->bin, x, y, count);
                for (int i = 0; i < count; i++) slope[i] += trust[i] * departure[i];
            }
done:
    lk_image_free(&binned);
    lk_image_free(&departures);
    return status;
}

lk_status lk_emboss(lk_image *depth_mm, const lk_normal_view *views, int count, int reference,
                    const lk_job *job, lk_error *err) {
    const lk_range_map *map = views[reference].range;
    const int width = views[reference].camera->width, height = views[reference].camera->height;
    lk_image slopes = {0}, step = {0}, link_weight = {0}, anchor_weight = {0};
    lk_status status;
    LK_TRY(lk_image_create(depth_mm, width, height, 1, err));
    LK_TRY(lk_image_create(&slopes, width, height, 3, err));
    lk_range_map_expand(depth_mm, map, job);
    lk_views_fuse(&slopes, depth_mm, views, count, reference, job);
    LK_TRY(fit_broad_shape(map, &slopes, job, err));
    lk_range_map_expand(depth_mm, map, job);

    LK_TRY(lk_image_create(&step, width, height, 2, err));
    LK_TRY(lk_image_create(&link_weight, width, height, 2, err));
    LK_TRY(lk_image_create(&anchor_weight, width, height, 1, err));
    const lk_grid_problem problem = {depth_mm, &anchor_weight, &step, &link_weight};
    const float limit = lk_range_map_step_limit(map) / (float)map->bin;
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < height; y++)
        set_links(&problem, &slopes, limit, 1 / lk_square(reach_bins * (float)map->bin), y);
    lk_image_free(&slopes);
    LK_TRY(lk_grid_solve(depth_mm, &problem, 0.03f, 2, job, err));
done:
    lk_image_free(&slopes);
    lk_image_free(&step);
    lk_image_free(&link_weight);
    lk_image_free(&anchor_weight);
    if (status) lk_image_free(depth_mm);
    return status;
}
