#include "reconstruct/surface/stereo/refine.h"

#include "core/image/statistics.h"

#include <string.h>

enum { CHUNK = 128, SLOPE_REACH = 3 };

// Two views of a surface count as alike while one is foreshortened to no less than this share of the other.
static const float alike_ratio = 0.7f;

// A match is dropped if its signatures differ by this share of their contrast, or if it wants to move
// further than the linear model reaches.
static const float worst_mismatch = 0.25f, longest_step_px = 1.5f;

// One row's sums over the partners, each term weighted by the light that its two pixels counted.
typedef struct {
    float *pull, *stiffness; // the normal equation for the change of depth
    float *misfit;           // the squared residual that is left after the change
    float *partners;
} sums;

typedef struct {
    float slope2, slope_residual, residual2; // dot products, the slope being per pixel of disparity
} comparison;

// The slope is a central difference, so that its noise is independent of the residual's and the step is
// not drawn toward whole pixels.
LK_INLINE comparison compare(const float *own, const lk_signatures *other, lk_vec2 at, lk_vec2 along) {
    float slope2 = 0, slope_residual = 0, residual2 = 0;
    for (int first = 0; first < other->length; first += LK_SIGNATURE_LANES) {
        float before[LK_SIGNATURE_LANES], middle[LK_SIGNATURE_LANES], after[LK_SIGNATURE_LANES];
        lk_signatures_sample(before, other, first, at.x - along.x, at.y - along.y);
        lk_signatures_sample(middle, other, first, at.x, at.y);
        lk_signatures_sample(after, other, first, at.x + along.x, at.y + along.y);
        float terms[3][LK_SIGNATURE_LANES];
#pragma omp simd
        for (int k = 0; k < LK_SIGNATURE_LANES; k++) {
            float slope = 0.5f * (after[k] - before[k]), residual = own[first + k] - middle[k];
            terms[0][k] = slope * slope, terms[1][k] = slope * residual, terms[2][k] = residual * residual;
        }
        slope2 += lk_sum16(terms[0]), slope_residual += lk_sum16(terms[1]), residual2 += lk_sum16(terms[2]);
    }
    return (comparison){slope2, slope_residual, residual2};
}

// The change of depth per pixel, over a few of them to quieten it; 0 beside an outline.
LK_INLINE float broad_slope(const float *z, ptrdiff_t reach) {
    return z[reach] > 0 && z[-reach] > 0 ? (z[reach] - z[-reach]) / (2 * SLOPE_REACH) : 0;
}

// A camera that sees the surface more obliquely than the other blurs the pattern more, which shifts the match
// by more than its noise would suggest. Gives 1 where they see it alike.
LK_INLINE float likeness_of_views(const lk_image *depth_mm, const lk_lens *lens, lk_vec3 baseline_camera,
                                  int x, int y) {
    if (x < SLOPE_REACH || y < SLOPE_REACH || x + SLOPE_REACH >= depth_mm->width ||
        y + SLOPE_REACH >= depth_mm->height)
        return 1;
    const float *z = lk_image_row(depth_mm, 0, y) + x;
    const lk_vec3 point = {((float)x - lens->cx) / lens->fx * *z, ((float)y - lens->cy) / lens->fy * *z, *z};
    const float across = broad_slope(z, SLOPE_REACH) * lens->fx,
                down = broad_slope(z, (ptrdiff_t)SLOPE_REACH * depth_mm->width) * lens->fy;
    const lk_vec3 inward = {-across, -down, *z + (across * point.x + down * point.y) / *z};
    const float own = lk_dot(inward, lk_unit(point)),
                other = lk_dot(inward, lk_unit(lk_sub(point, baseline_camera)));
    const float ratio = lk_min(own, other) / lk_max(own, other);
    return lk_max(lk_square(lk_square(lk_clamp(ratio / alike_ratio, 0, 1))), 0.002f);
}

LK_KERNEL static void add_partner(sums row, const lk_range_map *map, const lk_signatures *own,
                                  const lk_stereo_partner *partner, int y) {
    const lk_signatures *other = partner->signatures;
    const lk_lens lens = lk_camera_lens(&own->camera), other_lens = lk_camera_lens(&other->camera);
    const lk_vec3 baseline_camera = lk_lens_camera_from_stage(&lens, lk_sub(other_lens.eye_mm, lens.eye_mm));
    const float *depth_mm = lk_image_row(&map->depth_mm, 0, y),
                tolerance = lk_range_map_step_limit(partner->range);
    for (int from = 0; from < own->camera.width; from += CHUNK) {
        const int count = lk_min_int(CHUNK, own->camera.width - from);
        float x_px[CHUNK], y_px[CHUNK], z_mm[CHUNK], along_x[CHUNK], along_y[CHUNK], px_per_mm[CHUNK];
        for (int i = 0; i < count; i++) {
            float depth = lk_max(depth_mm[from + i], 1e-3f), nudge_mm = 0.002f * depth;
            lk_vec3 ray = lk_lens_ray(&lens, (float)(from + i), (float)y),
                    point = lk_add_scaled(lens.eye_mm, ray, depth);
            lk_vec3 at = lk_lens_project(&other_lens, point);
            lk_vec3 moved = lk_sub(lk_lens_project(&other_lens, lk_add_scaled(point, ray, nudge_mm)), at);
            float moved_px = sqrtf(moved.x * moved.x + moved.y * moved.y) + 1e-9f;
            x_px[i] = at.x, y_px[i] = at.y, z_mm[i] = at.z;
            along_x[i] = moved.x / moved_px, along_y[i] = moved.y / moved_px,
            px_per_mm[i] = moved_px / nudge_mm;
        }
        for (int i = 0, x = from; i < count; i++, x++) {
            const lk_vec2 at = {x_px[i], y_px[i]}, along = {along_x[i], along_y[i]};
            const size_t index = lk_image_index(&own->light, x, y);
            if (depth_mm[x] == 0 || !lk_signatures_cover(other, at.x - along.x, at.y - along.y) ||
                !lk_signatures_cover(other, at.x + along.x, at.y + along.y) ||
                !lk_depth_agrees(&partner->range->depth_mm, (lk_vec3){at.x, at.y, z_mm[i]}, tolerance))
                continue;
            comparison c = compare(own->values + index * (size_t)own->stride, other, at, along);
            float step_px =
                lk_clamp(c.slope_residual / (c.slope2 + FLT_MIN), -longest_step_px, longest_step_px);
            float misfit = c.residual2 - step_px * (2 * c.slope_residual - step_px * c.slope2);
            if (misfit > worst_mismatch * own->contrast.pixels[index]) continue;
            float own_light = own->light.pixels[index],
                  other_light = lk_image_row(&other->light, 0, (int)at.y)[(int)at.x];
            float light = own_light * other_light / (own_light + other_light) *
                          likeness_of_views(&map->depth_mm, &lens, baseline_camera, x, y);
            row.pull[x] += light * c.slope2 * px_per_mm[i] * step_px;
            row.stiffness[x] += light * c.slope2 * lk_square(px_per_mm[i]);
            row.misfit[x] += light * misfit, row.partners[x] += 1;
        }
    }
}

static void refine_row(const lk_range_map *map, const lk_image *misfit, const lk_signatures *own,
                       const lk_stereo_partner *partners, int partner_count, int y) {
    const sums row = {lk_image_row(&map->measured_mm, 0, y), lk_image_row(&map->weight, 0, y),
                      lk_image_row(misfit, 0, y), lk_image_row(misfit, 1, y)};
    memset(row.pull, 0, (size_t)misfit->width * sizeof(float));
    memset(row.stiffness, 0, (size_t)misfit->width * sizeof(float));
    for (int p = 0; p < partner_count; p++) add_partner(row, map, own, &partners[p], y);
    const float *depth_mm = lk_image_row(&map->depth_mm, 0, y);
    for (int x = 0; x < misfit->width; x++) {
        row.pull[x] = depth_mm[x] + row.pull[x] / (row.stiffness[x] + FLT_MIN);
        row.misfit[x] /= lk_max(row.partners[x], 1);
    }
}

lk_status lk_stereo_refine(const lk_range_map *map, const lk_signatures *own,
                           const lk_stereo_partner *partners, int partner_count, const lk_job *job,
                           lk_error *err) {
    lk_image misfit; // and the count of partners
    lk_status status = lk_image_create(&misfit, own->camera.width, own->camera.height, 2, err);
    if (status) return status;
#pragma omp parallel for schedule(dynamic, 8) num_threads(lk_job_threads(job))
    for (int y = 0; y < misfit.height; y++) refine_row(map, &misfit, own, partners, partner_count, y);

    // The usual misfit measures the noise. A pixel that fits worse is that much less certain.
    const float usual = lk_image_quantile(&misfit, NULL, 0.5f) + 1e-12f;
    const float freedom = lk_max(0.75f * (float)own->length - 1, 1);
    float *weight = map->weight.pixels;
#pragma omp parallel for simd num_threads(lk_job_threads(job))
    for (size_t i = 0; i < lk_image_area(&misfit); i++)
        weight[i] *= freedom / lk_max(usual, 0.5f * lk_max(misfit.pixels[i],
                                                           lk_square(misfit.pixels[i]) / (4 * usual)));
    lk_image_free(&misfit);
    return LK_OK;
}
