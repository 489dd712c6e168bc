// Bilateral normal integration (after Cao and others, 2022): a pixel's normal speaks
// for the link on either side of it, and is believed on the side where the surface is more continuous.
// The unknown "height" is the logarithm of depth, in pixel widths, which makes perspective linear.
#include "reconstruct/surface/relief.h"

#include "core/image/depth_mesh.h"
#include "core/image/filter.h"
#include "core/solve/grid.h"
#include "reconstruct/surface/regions.h"

enum { MOST_LEVELS = 16, COARSEST_PIXELS = 200000 };

static const float least_facing = 0.13f; // keeps every slope under LK_STEEPEST_SLOPE
// Raising this opens steps more fully, and opens cracks where measured normals are wrong.
static const float sharpness = 3;

// A normal as the picture sees it: along a surface, facing * (height's change per pixel) = tilt. All three
// are 0 where unmeasured, so a block's mean is the normal of what it holds.
enum { TILT_X, TILT_Y, FACING, TILT_PLANES };

LK_KERNEL static void relief_tilt_row(const lk_image *tilts, const lk_image *normals_stage, lk_lens lens,
                                      int y) {
    const float reach_px = 8; // far enough that rounding does not show in the difference of two rays
    const float *nx = lk_image_row(normals_stage, 0, y), *ny = lk_image_row(normals_stage, 1, y);
    const float *nz = lk_image_row(normals_stage, 2, y);
    float *tilt_x = lk_image_row(tilts, TILT_X, y), *tilt_y = lk_image_row(tilts, TILT_Y, y);
    float *facing = lk_image_row(tilts, FACING, y);
    int width = tilts->width;
#pragma omp simd
    for (int x = 0; x < width; x++) {
        lk_vec3 normal = {nx[x], ny[x], nz[x]}, ray = lk_lens_ray(&lens, (float)x, (float)y);
        lk_vec3 right = lk_sub(lk_lens_ray(&lens, (float)x + reach_px, (float)y), ray);
        lk_vec3 down = lk_sub(lk_lens_ray(&lens, (float)x, (float)y + reach_px), ray);
        tilt_x[x] = lk_dot(normal, right) * (lens.fx / reach_px);
        tilt_y[x] = lk_dot(normal, down) * (lens.fx / reach_px);
        facing[x] = lk_dot(normal, normal) > 0 ? lk_max(-lk_dot(normal, ray), least_facing) : 0;
    }
}

// How far a pixel believes its normal toward one side, given the rise to that side and to the other, where
// the neighbour's facing is `behind`. It is a sigmoid that never quite lets go, so that no piece drifts off.
LK_INLINE float belief(float rise, float other_rise, float facing, float behind) {
    float lead = behind > 0 ? sharpness * facing * facing * (other_rise * other_rise - rise * rise) : 0;
    return lk_max(0.5f + 0.5f * lead / sqrtf(1 + lead * lead), 1e-6f);
}

// `count` links, each from pixel b to pixel c on a line of pixels a, b, c, d. The offsets lead from b to
// the others, and are 0 for a pixel beyond the picture.
typedef struct {
    float *step, *weight;
    const float *height, *tilt, *facing;
    ptrdiff_t a, c, d;
} link_run;

LK_KERNEL static void relief_weigh_links(link_run run, int count) {
    const float *z = run.height, *facing = run.facing, has_a = run.a ? 1 : 0, has_d = run.d ? 1 : 0;
#pragma omp simd
    for (ptrdiff_t b = 0; b < count; b++) {
        ptrdiff_t a = b + run.a, c = b + run.c, d = b + run.d;
        float rise = z[c] - z[b];
        float from_b = facing[b] * belief(rise, z[b] - z[a], facing[b], has_a * facing[a]);
        float from_c = facing[c] * belief(rise, z[d] - z[c], facing[c], has_d * facing[d]);
        float weight = from_b * facing[b] + from_c * facing[c];
        run.step[b] = (from_b * run.tilt[b] + from_c * run.tilt[c]) / (weight + FLT_MIN);
        run.weight[b] = facing[b] * facing[c] > 0 ? weight : 0;
    }
}

// One level's problem.
typedef struct {
    const lk_image *tilts, *height;
    lk_image step, link_weight, anchor_weight;
} level;

static link_run links_from(const level *l, int axis, int x, int y) {
    size_t at = lk_image_index(l->height, x, y);
    int place = axis ? y : x, length = axis ? l->height->height : l->height->width;
    ptrdiff_t stride = axis ? l->height->width : 1;
    return (link_run){.step = lk_image_plane(&l->step, axis) + at,
                      .weight = lk_image_plane(&l->link_weight, axis) + at,
                      .height = l->height->pixels + at,
                      .tilt = lk_image_plane(l->tilts, TILT_X + axis) + at,
                      .facing = lk_image_plane(l->tilts, FACING) + at,
                      .a = place > 0 ? -stride : 0,
                      .c = stride,
                      .d = place + 2 < length ? 2 * stride : 0};
}

static void weigh_row(const level *l, int y, float anchor_weight) {
    int width = l->height->width;
    if (y + 1 < l->height->height) relief_weigh_links(links_from(l, 1, 0, y), width);
    if (width > 1) relief_weigh_links(links_from(l, 0, 0, y), 1);
    if (width > 2) relief_weigh_links(links_from(l, 0, width - 2, y), 1);
    if (width > 3) relief_weigh_links(links_from(l, 0, 1, y), width - 3);
    const float *facing = lk_image_row(l->tilts, FACING, y);
    float *anchor = lk_image_row(&l->anchor_weight, 0, y);
    for (int x = 0; x < width; x++) anchor[x] = facing[x] > 0 ? anchor_weight : 0;
}

typedef struct {
    int rounds, iterations;
    float anchor_weight; // holds each round near the one before
} effort;

static lk_status settle(const lk_image *height, const lk_image *tilts, effort work, const lk_job *job,
                        lk_error *err) {
    level l = {.tilts = tilts, .height = height};
    lk_grid_problem problem = {height, &l.anchor_weight, &l.step, &l.link_weight};
    lk_status status;
    LK_TRY(lk_image_create(&l.step, height->width, height->height, 2, err));
    LK_TRY(lk_image_create(&l.link_weight, height->width, height->height, 2, err));
    LK_TRY(lk_image_create(&l.anchor_weight, height->width, height->height, 1, err));
    for (int round = 0; round < work.rounds; round++) {
#pragma omp parallel for num_threads(lk_job_threads(job))
        for (int y = 0; y < height->height; y++) weigh_row(&l, y, work.anchor_weight);
        LK_TRY(lk_grid_solve(height, &problem, 1e-3f, work.iterations, job, err));
    }
done:
    lk_image_free(&l.step);
    lk_image_free(&l.link_weight);
    lk_image_free(&l.anchor_weight);
    return status;
}

// Replaces `height` with the same surface on the next finer grid, whose size is that of `finer`.
static lk_status expand(lk_image *height, const lk_image *tilts, const lk_image *finer, const lk_job *job,
                        lk_error *err) {
    lk_image known = {0}, expanded = {0};
    lk_status status;
    LK_TRY(lk_image_create(&known, height->width, height->height, 1, err));
    const float *facing = lk_image_plane(tilts, FACING);
    for (size_t i = 0; i < lk_image_area(height); i++)
        known.pixels[i] = facing[i] > 0 ? 1 : 0, height->pixels[i] *= 2;
    LK_TRY(lk_image_fill(height, &known, job, err));
    LK_TRY(lk_image_create(&expanded, finer->width, finer->height, 1, err));
    lk_image_expand(&expanded, height, 2, job);
    lk_image_free(height);
    *height = expanded;
done:
    lk_image_free(&known);
    return status;
}

// Steps need many rounds to open, which only a small grid can afford; the finer ones sharpen them.
static lk_status integrate(lk_image *height, const lk_image *tilts, const lk_job *job, lk_error *err) {
    lk_image pyramid[MOST_LEVELS] = {*tilts};
    lk_status status;
    int top = 0;
    for (; lk_image_area(&pyramid[top]) > COARSEST_PIXELS; top++)
        LK_TRY(lk_image_bin(&pyramid[top + 1], &pyramid[top], 2, job, err));
    LK_TRY(lk_image_create(height, pyramid[top].width, pyramid[top].height, 1, err));
    LK_TRY(settle(height, &pyramid[top], (effort){.rounds = 60, .iterations = 5, .anchor_weight = 1e-7f}, job,
                  err));
    for (int i = top - 1; i >= 0; i--) {
        effort work = {.rounds = 3 + 4 * i, .iterations = 3, .anchor_weight = 1e-4f};
        LK_TRY(expand(height, &pyramid[i + 1], &pyramid[i], job, err));
        LK_TRY(settle(height, &pyramid[i], work, job, err));
    }
done:
    for (int i = 1; i < MOST_LEVELS; i++) lk_image_free(&pyramid[i]);
    return status;
}

static void depth_from_height(const lk_image *height, const float *facing, lk_lens lens, const lk_job *job) {
    size_t area = lk_image_area(height), count = 0;
    double sum = 0;
    for (size_t i = 0; i < area; i++)
        if (facing[i] > 0) sum += height->pixels[i], count++;
    float mean = count ? (float)(sum / (double)count) : 0, origin_mm = lk_lens_origin_depth_mm(&lens);
    if (!(origin_mm >= 1)) origin_mm = 1000; // a camera that stands at the origin, or looks away from it
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (size_t i = 0; i < area; i++)
        height->pixels[i] = facing[i] > 0 ? origin_mm * expf((height->pixels[i] - mean) / lens.fx) : 0;
}

lk_status lk_relief_integrate(lk_image *depth_mm, const lk_camera *camera, const lk_image *normals_stage,
                              const lk_job *job, lk_error *err) {
    lk_lens lens = lk_camera_lens(camera);
    lk_image tilts = {0};
    lk_status status;
    *depth_mm = (lk_image){0};
    LK_TRY(lk_image_create(&tilts, camera->width, camera->height, TILT_PLANES, err));
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < camera->height; y++) relief_tilt_row(&tilts, normals_stage, lens, y);
    LK_TRY(integrate(depth_mm, &tilts, job, err));
    depth_from_height(depth_mm, lk_image_plane(&tilts, FACING), lens, job);
    status = lk_depth_drop_scraps(depth_mm, NULL, LK_STEEPEST_SLOPE / lens.fx, 0, err);
done:
    if (status) lk_image_free(depth_mm);
    lk_image_free(&tilts);
    return status;
}
