#include "reconstruct/surface/views.h"

#include "core/image/depth_mesh.h"
#include "core/image/filter.h"
#include "reconstruct/maps/tilt.h"

#include <string.h>

enum { CHUNK = 256 };

// A stretch of one row of a camera's pixels, and the surface that they see.
typedef struct {
    int x, y, count;
    const float *depth_mm;
    float ray_x[CHUNK], ray_y[CHUNK], ray_z[CHUNK];
} stretch;

// One view's tilts along a stretch, with their weights in `seen`.
typedef struct {
    float x[CHUNK], y[CHUNK], seen[CHUNK];
} samples;

LK_INLINE lk_vec3 ray_of(const stretch *s, int i) { return (lk_vec3){s->ray_x[i], s->ray_y[i], s->ray_z[i]}; }

// False if the stretch shows no surface.
LK_KERNEL static bool begin_stretch(stretch *restrict s, lk_lens lens, const float *depth_mm, int x, int y,
                                    int width) {
    const int count = lk_min_int(CHUNK, width - x);
    int known = 0;
    for (int i = 0; i < count; i++) known += depth_mm[i] > 0;
    if (!known) return false;
    s->x = x, s->y = y, s->count = count, s->depth_mm = depth_mm;
    for (int i = 0; i < CHUNK; i++) {
        const lk_vec3 ray = lk_lens_ray(&lens, (float)(x + i), (float)y);
        s->ray_x[i] = ray.x, s->ray_y[i] = ray.y, s->ray_z[i] = ray.z;
    }
    return true;
}

// Looks the stretch's points up in another view, which sees those that agree with its `depth_mm`, binned by
// `bin`.
LK_KERNEL static void sample_view(samples *restrict out, const stretch *s, lk_vec3 eye_mm,
                                  const lk_normal_view *view, const lk_image *depth_mm, int bin) {
    const lk_lens lens = lk_camera_lens(view->camera);
    const lk_vec3 apart_mm = lk_sub(eye_mm, lens.eye_mm);
    const int width = view->tilt.width, count = s->count;
    const float right = (float)width - 1.001f, bottom = (float)view->tilt.height - 1.001f,
                per_bin = 1 / (float)bin;
    const float tolerance = lk_range_map_step_limit(view->range);
    int index[CHUNK], binned_index[CHUNK];
    float across[CHUNK], down[CHUNK], z_mm[CHUNK];
    for (int i = 0; i < count; i++) {
        const lk_vec3 at =
            lk_lens_project_offset(&lens, lk_add_scaled(apart_mm, ray_of(s, i), s->depth_mm[i]));
        const float x = lk_clamp(at.x, 0, right), y = lk_clamp(at.y, 0, bottom);
        const int left = lk_min_int((int)x, width - 2), top = lk_min_int((int)y, view->tilt.height - 2);
        index[i] = top * width + left, across[i] = x - (float)left, down[i] = y - (float)top;
        binned_index[i] = (int)((y + 0.5f) * per_bin) * depth_mm->width + (int)((x + 0.5f) * per_bin);
        z_mm[i] = ((x == at.x) & (y == at.y) & (s->depth_mm[i] > 0)) ? at.z : 0;
    }
    for (int c = 0; c < 2; c++) {
        const float *restrict above = lk_image_plane(&view->tilt, c), *restrict below = above + width;
        float *restrict sampled = c ? out->y : out->x;
#pragma omp simd
        for (int i = 0; i < count; i++)
            sampled[i] = lk_mix(lk_mix(above[index[i]], above[index[i] + 1], across[i]),
                                lk_mix(below[index[i]], below[index[i] + 1], across[i]), down[i]);
    }
    const float *restrict weight = lk_image_plane(&view->tilt, 2);
    const float *restrict seen_mm = depth_mm->pixels;
#pragma omp simd
    for (int i = 0; i < count; i++)
        out->seen[i] = lk_depths_joined(seen_mm[binned_index[i]], z_mm[i], tolerance)
                           ? lk_min(weight[index[i]], weight[index[i] + width + 1])
                           : 0;
}

static void copy_view(samples *out, const stretch *s, const lk_normal_view *view) {
    float *const outs[3] = {out->x, out->y, out->seen};
    for (int c = 0; c < 3; c++)
        memcpy(outs[c], lk_image_row(&view->tilt, c, s->y) + s->x, (size_t)s->count * sizeof(float));
}

// A view counts by the pixels that it spends on a patch of skin.
LK_KERNEL static void add_view(float sum[restrict 3][CHUNK], const samples *restrict tilts,
                               const stretch *restrict s, lk_vec3 eye_mm, lk_lens lens) {
    const lk_vec3 apart_mm = lk_sub(eye_mm, lens.eye_mm);
    for (int i = 0; i < s->count; i++) {
        const lk_vec3 normal = lk_normal_from_tilt(&lens, (lk_vec2){tilts->x[i], tilts->y[i]});
        const lk_vec3 offset_mm = lk_add_scaled(apart_mm, ray_of(s, i), s->depth_mm[i]);
        const float per_mm2 = 1 / (lk_dot(offset_mm, offset_mm) + 1e-6f);
        const float facing = lk_max(-lk_dot(normal, offset_mm) * sqrtf(per_mm2) - 0.15f, 0.01f);
        const float weight = tilts->seen[i] * facing * lens.fx * lens.fy * per_mm2;
        sum[0][i] += weight * normal.x, sum[1][i] += weight * normal.y, sum[2][i] += weight * normal.z;
    }
}

LK_KERNEL static void write_slopes(const lk_image *slopes, float sum[restrict 3][CHUNK],
                                   const stretch *restrict s, lk_lens lens) {
    float *x = lk_image_row(slopes, 0, s->y) + s->x, *y = lk_image_row(slopes, 1, s->y) + s->x,
          *trust = lk_image_row(slopes, 2, s->y) + s->x;
    const int count = s->count;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const lk_vec3 normal = lk_unit((lk_vec3){sum[0][i], sum[1][i], sum[2][i]}), ray = ray_of(s, i);
        const lk_vec3 at = lk_lens_camera_from_stage(&lens, ray),
                      n = lk_lens_camera_from_stage(&lens, normal);
        const lk_vec2 turn = lk_lens_per_pixel(&lens, (lk_vec2){at.x, at.y}, (lk_vec2){n.x, n.y});
        const float facing = -lk_dot(normal, ray);
        // An error in the normal grows into one in the slope as the surface turns away.
        trust[i] = s->depth_mm[i] > 0 ? lk_min(lk_square(lk_max(facing, 0)) * 2, 1) : 0;
        const float scale = trust[i] * s->depth_mm[i] / lk_max(facing, 0.15f);
        x[i] = scale * turn.x, y[i] = scale * turn.y;
    }
}

void lk_views_fuse(const lk_image *slopes, const lk_image *depth_mm, const lk_normal_view *views, int count,
                   int reference, const lk_job *job) {
    const lk_lens lens = lk_camera_lens(views[reference].camera);
#pragma omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(job))
    for (int y = 0; y < slopes->height; y++)
        for (int x = 0; x < slopes->width; x += CHUNK) {
            stretch s;
            if (!begin_stretch(&s, lens, lk_image_row(depth_mm, 0, y) + x, x, y, slopes->width)) continue;
            float sum[3][CHUNK] = {{0}};
            for (const lk_normal_view *view = views; view < views + count; view++) {
                samples tilts;
                if (!view->tilt.pixels) continue;
                if (view == &views[reference])
                    copy_view(&tilts, &s, view);
                else
                    sample_view(&tilts, &s, lens.eye_mm, view, &view->range->depth_mm, view->range->bin);
                add_view(sum, &tilts, &s, lens.eye_mm, lk_camera_lens(view->camera));
            }
            write_slopes(slopes, sum, &s, lens);
        }
}

// The change of depth per pixel, from whichever neighbours are on the same surface; NaN if neither is.
LK_INLINE float slope_between(float before, float middle, float after, float limit) {
    const float behind = lk_depths_joined(before, middle, limit) ? 1 : 0,
                ahead = lk_depths_joined(after, middle, limit) ? 1 : 0;
    return (behind * (middle - before) + ahead * (after - middle)) / (behind + ahead);
}

// The stretch is clear of the picture's edge.
LK_KERNEL static void adopt_stretch(const lk_normal_view *view, const stretch *restrict s, lk_lens lens) {
    float *x = lk_image_row(&view->tilt, 0, s->y) + s->x, *y = lk_image_row(&view->tilt, 1, s->y) + s->x;
    float *measured = lk_image_row(&view->tilt, 2, s->y) + s->x;
    const float *z = s->depth_mm, limit = LK_STEEPEST_SLOPE / lens.fx;
    const int count = s->count, width = view->tilt.width;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const lk_vec2 slope = {slope_between(z[i - 1], z[i], z[i + 1], limit),
                               slope_between(z[i - width], z[i], z[i + width], limit)};
        const lk_vec3 at = lk_lens_camera_from_stage(&lens, ray_of(s, i));
        const lk_vec2 across = lk_lens_per_unit(&lens, (lk_vec2){at.x, at.y}, slope);
        const lk_vec3 normal =
            lk_unit((lk_vec3){across.x, across.y, -z[i] - across.x * at.x - across.y * at.y});
        const lk_vec2 tilt = lk_tilt_from_normal(&lens, lk_lens_stage_from_camera(&lens, normal));
        const bool found = !isnan(slope.x + slope.y);
        x[i] = found ? tilt.x : x[i], y[i] = found ? tilt.y : y[i], measured[i] = found ? 1 : measured[i];
    }
}

void lk_view_adopt_surface(const lk_normal_view *reference, const lk_image *depth_mm, const lk_job *job) {
    const lk_lens lens = lk_camera_lens(reference->camera);
#pragma omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(job))
    for (int y = 1; y < depth_mm->height - 1; y++)
        for (int x = 1; x < depth_mm->width - 1; x += CHUNK) {
            stretch s;
            if (begin_stretch(&s, lens, lk_image_row(depth_mm, 0, y) + x, x, y, depth_mm->width - 1))
                adopt_stretch(reference, &s, lens);
        }
}

LK_KERNEL static void adopt_samples(const lk_normal_view *view, const samples *restrict tilts,
                                    const stretch *restrict s, lk_lens lens, lk_lens reference) {
    float *x = lk_image_row(&view->tilt, 0, s->y) + s->x, *y = lk_image_row(&view->tilt, 1, s->y) + s->x;
    const int count = s->count;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const lk_vec3 normal = lk_normal_from_tilt(&reference, (lk_vec2){tilts->x[i], tilts->y[i]});
        const lk_vec2 tilt = lk_tilt_from_normal(&lens, normal);
        // Where the reference sees the skin much more obliquely, this view's own normals are the sharper.
        const float obliquity =
            lk_dot(normal, reference.forward) / lk_min(lk_dot(normal, lens.forward), -0.01f);
        const float share = tilts->seen[i] * lk_smoothstep(0.4f, 0.7f, obliquity);
        x[i] = lk_mix(x[i], tilt.x, share), y[i] = lk_mix(y[i], tilt.y, share);
    }
}

void lk_view_adopt_reference(const lk_normal_view *view, const lk_normal_view *reference,
                             const lk_image *depth_mm, const lk_job *job) {
    const lk_lens lens = lk_camera_lens(view->camera), reference_lens = lk_camera_lens(reference->camera);
#pragma omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(job))
    for (int y = 0; y < view->tilt.height; y++)
        for (int x = 0; x < view->tilt.width; x += CHUNK) {
            // A depth interpolated across a step agrees with no surface, so it needs no care here.
            float own_mm[CHUNK];
            lk_image_expand_row(own_mm, &view->range->depth_mm, 0, view->range->bin, x, y,
                                lk_min_int(CHUNK, view->tilt.width - x));
            stretch s;
            samples tilts;
            if (!begin_stretch(&s, lens, own_mm, x, y, view->tilt.width)) continue;
            sample_view(&tilts, &s, lens.eye_mm, reference, depth_mm, 1);
            adopt_samples(view, &tilts, &s, lens, reference_lens);
        }
}

LK_KERNEL static void convert_row(const lk_image *normals, const lk_normal_view *view, bool to_normals,
                                  int y) {
    const lk_lens lens = lk_camera_lens(view->camera);
    float *nx = lk_image_row(normals, 0, y), *ny = lk_image_row(normals, 1, y),
          *nz = lk_image_row(normals, 2, y);
    float *tx = lk_image_row(&view->tilt, 0, y), *ty = lk_image_row(&view->tilt, 1, y),
          *measured = lk_image_row(&view->tilt, 2, y);
    const int count = normals->width;
    if (to_normals) {
#pragma omp simd
        for (int i = 0; i < count; i++) {
            const lk_vec3 normal =
                lk_scale(lk_normal_from_tilt(&lens, (lk_vec2){tx[i], ty[i]}), measured[i] > 0 ? 1 : 0);
            nx[i] = normal.x, ny[i] = normal.y, nz[i] = normal.z;
        }
    } else {
#pragma omp simd
        for (int i = 0; i < count; i++) {
            const lk_vec3 normal = {nx[i], ny[i], nz[i]};
            const lk_vec2 tilt = lk_tilt_from_normal(&lens, normal);
            tx[i] = tilt.x, ty[i] = tilt.y, measured[i] = lk_dot(normal, normal) > 0 ? 1 : 0;
        }
    }
}

static void convert(const lk_image *normals, const lk_normal_view *view, bool to_normals, const lk_job *job) {
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < normals->height; y++) convert_row(normals, view, to_normals, y);
}

void lk_view_get_normals(const lk_image *normals, const lk_normal_view *view, const lk_job *job) {
    convert(normals, view, true, job);
}

void lk_view_set_normals(const lk_normal_view *view, const lk_image *normals, const lk_job *job) {
    convert(normals, view, false, job);
}
