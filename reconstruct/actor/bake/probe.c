#include "reconstruct/actor/bake/probe.h"

#include "core/image/depth_mesh.h"

#include <string.h>

enum { LINES = LK_PROBE_LINES, MOST_STEPS = 6 };

#define LONGEST_STEP_MM 1.5f
#define SETTLED_MM 0.01f // the error that is left after such a step is far smaller

// How far behind its own nearest surface a point of the template still counts as in sight.
#define COVER_MARGIN_MM 0.25f

// The lines in one view. Over a few millimetres each is straight in x, y and depth.
typedef struct {
    float x[LINES], y[LINES], z[LINES];    // at the guess
    float dx[LINES], dy[LINES], dz[LINES]; // for each millimetre
    float facing[LINES];                   // the cosine between the normal and the way to the eye
    float past_mm[LINES];                  // of the crossing, from the guess
    float trust[LINES];
} sighting;

// False if none is in the picture and faces it.
LK_INLINE bool project(sighting *restrict s, const lk_probe_lines *restrict lines, const lk_sight *sight) {
    const lk_lens lens = sight->lens;
    const float width = (float)sight->width, height = (float)sight->height;
    int any = 0;
#pragma omp simd reduction(| : any)
    for (int i = 0; i < lines->count; i++) {
        const lk_vec3 normal = {lines->nx[i], lines->ny[i], lines->nz[i]};
        const lk_vec3 offset =
            lk_add_scaled(lk_sub((lk_vec3){lines->x[i], lines->y[i], lines->z[i]}, lens.eye_mm), normal,
                          lines->guess_mm[i]);
        const lk_vec3 at = lk_lens_project_offset(&lens, offset),
                      next = lk_lens_project_offset(&lens, lk_add(offset, normal));
        s->x[i] = at.x, s->y[i] = at.y, s->z[i] = at.z;
        s->dx[i] = next.x - at.x, s->dy[i] = next.y - at.y, s->dz[i] = next.z - at.z;
        s->facing[i] = -lk_dot(lk_unit(offset), normal);
        s->past_mm[i] = 0;
        any |= (s->facing[i] > 0) & (at.x > 0) & (at.y > 0) & (at.x < width) & (at.y < height);
    }
    return any;
}

// One of Newton's steps toward the crossing. False once all that might be trusted have settled.
LK_INLINE bool step(sighting *restrict s, const lk_probe_lines *restrict lines, const lk_bake_view *view) {
    const float *restrict depth = view->depth_mm->pixels;
    const int width = view->sight.width;
    const float right = (float)width - 1.01f, bottom = (float)view->sight.height - 1.01f,
                focal = view->sight.lens.fx;
    int moving = 0;
#pragma omp simd reduction(| : moving)
    for (int i = 0; i < lines->count; i++) {
        const float t = s->past_mm[i], z = s->z[i] + t * s->dz[i];
        const float x = lk_clamp(s->x[i] + t * s->dx[i], 0, right),
                    y = lk_clamp(s->y[i] + t * s->dy[i], 0, bottom);
        const int at = (int)y * width + (int)x;
        const float u = x - (float)(int)x, v = y - (float)(int)y;
        const float a = depth[at] - z, b = depth[at + 1] - z, c = depth[at + width] - z,
                    d = depth[at + width + 1] - z;
        const float above = lk_mix(a, b, u), below = lk_mix(c, d, u), gx = lk_mix(b - a, d - c, v),
                    gy = below - above;
        const float rate = gx * s->dx[i] + gy * s->dy[i] - s->dz[i], gap = lk_mix(above, below, v);
        const float move = lk_clamp(-gap / lk_max(rate, 0.5f), -LONGEST_STEP_MM, LONGEST_STEP_MM);
        const float slope2 = (gx * gx + gy * gy) * lk_square(focal / z);
        const bool near = (fabsf(gap) < 20) & (s->facing[i] > 0),
                   smooth = slope2 < lk_square(1.5f * LK_STEEPEST_SLOPE);
        // The cosine between the scan's normal and the line, which tells the two sides of a fold apart.
        const float agreement = rate / sqrtf(1 + slope2), reach = lines->reach_mm[i];
        const float trust = lk_smoothstep(0.05f, 0.3f, agreement) * lk_smoothstep(0.2f, 0.05f, fabsf(move)) *
                            lk_smoothstep(1, 0.75f, fabsf(lines->guess_mm[i] + t + move) / reach) *
                            lk_smoothstep(0, 0.08f, s->facing[i]);
        s->past_mm[i] = t + move;
        s->trust[i] = (near & smooth) ? trust : 0;
        moving |= near & (fabsf(move) > SETTLED_MM);
    }
    return moving;
}

// How clear of the rest of the template the line's start is.
LK_INLINE float uncovered(const lk_bake_view *view, const sighting *s, int i, float guess_mm) {
    const lk_vec2 cell =
        lk_sight_cell(&view->sight, s->x[i] - guess_mm * s->dx[i], s->y[i] - guess_mm * s->dy[i]);
    const lk_image *cover = &view->cover_mm;
    const float *row = lk_image_row(cover, 0, (int)lk_clamp(cell.y, 0, (float)cover->height - 1));
    const float behind_mm =
        s->z[i] - guess_mm * s->dz[i] - row[(int)lk_clamp(cell.x, 0, (float)cover->width - 1)];
    return lk_smoothstep(2 * COVER_MARGIN_MM, COVER_MARGIN_MM, behind_mm);
}

LK_INLINE void add_view(lk_skin_sample *out, const lk_bake_view *view, const sighting *s, int i,
                        float guess_mm) {
    typedef int whole_lanes __attribute__((vector_size(sizeof(lk_lanes))));
    const int width = view->sight.width;
    const float t = s->past_mm[i], x = lk_clamp(s->x[i] + t * s->dx[i], 0, (float)width - 1.01f);
    const float y = lk_clamp(s->y[i] + t * s->dy[i], 0, (float)view->sight.height - 1.01f);
    const lk_vec2 cell = lk_sight_cell(&view->sight, x, y);
    const float trust =
        s->trust[i] * uncovered(view, s, i, guess_mm) * lk_image_sample(&view->rim, 0, cell.x, cell.y);
    if (!(trust > 0)) return;
    const lk_bake_pixel *pixel = view->pixels + lk_image_index(view->depth_mm, (int)x, (int)y);
    const float u = x - (float)(int)x, v = y - (float)(int)y;
    lk_lanes near[4];
    for (int k = 0; k < 4; k++)
        near[k] = __builtin_convertvector(__builtin_convertvector(pixel[k / 2 * width + k % 2], whole_lanes),
                                          lk_lanes);
    const lk_lanes above = near[0] + (near[1] - near[0]) * u, below = near[2] + (near[3] - near[2]) * u;
    const lk_lanes sum = above + (below - above) * v;
    if (sum[LK_LANE_HEIGHT] < 0.1f * LK_PIXEL_ONE) return;
    const float weight = trust * lk_image_sample(&view->sight.weight, 0, cell.x, cell.y);
    const float inverse = weight / sum[LK_LANE_HEIGHT];
    out->values += sum * (lk_lanes){inverse, inverse, inverse, inverse,
                                    inverse, inverse, inverse, inverse * (guess_mm + t)};
    out->weight += weight;
    out->found = lk_max(trust, out->found);
    out->sure = lk_max(trust * lk_smoothstep(0.1f, 0.3f, s->facing[i]), out->sure);
}

LK_KERNEL static void bake_probe_views(lk_skin_sample *out, const lk_probe_lines *lines,
                                       const lk_bake_views *views) {
    memset(out, 0, (size_t)lines->count * sizeof *out);
    for (const lk_bake_view *view = views->views; view < views->views + views->count; view++) {
        sighting s;
        if (!project(&s, lines, &view->sight)) continue;
        for (int k = 0; step(&s, lines, view) && k < MOST_STEPS - 1;) k++;
        for (int i = 0; i < lines->count; i++)
            if (s.trust[i] > 0) add_view(out + i, view, &s, i, lines->guess_mm[i]);
    }
    for (int i = 0; i < lines->count; i++)
        if (out[i].weight > 1e-20f)
            out[i].values *= 1 / out[i].weight;
        else
            out[i] = (lk_skin_sample){0};
}

void lk_probe(lk_skin_sample *out, const lk_probe_lines *lines, const lk_bake_views *views) {
    bake_probe_views(out, lines, views);
}
