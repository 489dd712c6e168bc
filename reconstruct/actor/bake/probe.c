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
    float move_mm[LINES], rate[LINES],
        slope2[LINES]; // of the last step; the first two are 0 far from the scan
    float trust[LINES];
} sighting;

// False if none is in the picture and faces it.
LK_INLINE bool project(sighting *restrict s, const lk_probe_lines *restrict lines, const lk_sight *sight) {
    const lk_lens lens = sight->lens;
    const float width = (float)sight->width, height = (float)sight->height;
    int any = 0;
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

// Four neighbouring values of a picture, and a place among them, for each line. Finding, fetching and using
// them are loops of their own, since the fetch would keep the others scalar.
typedef struct {
    int at[LINES];
    float u[LINES], v[LINES];
} places;

typedef struct {
    float top_left[LINES], top_right[LINES], bottom_left[LINES], bottom_right[LINES];
} corners;

LK_INLINE void set_place(places *p, int i, int width, int height, float x, float y) {
    x = lk_clamp(x, 0, (float)width - 1.01f), y = lk_clamp(y, 0, (float)height - 1.01f);
    p->at[i] = (int)y * width + (int)x;
    p->u[i] = x - (float)(int)x, p->v[i] = y - (float)(int)y;
}

LK_INLINE void fetch(corners *restrict out, const lk_image *image, const places *restrict p, int count) {
    const float *restrict top = image->pixels, *restrict bottom = top + image->width;
    for (int i = 0; i < count; i++) {
        const int at = p->at[i];
        out->top_left[i] = top[at], out->top_right[i] = top[at + 1];
        out->bottom_left[i] = bottom[at], out->bottom_right[i] = bottom[at + 1];
    }
}

LK_INLINE float blend(const corners *c, const places *p, int i) {
    return lk_mix(lk_mix(c->top_left[i], c->top_right[i], p->u[i]),
                  lk_mix(c->bottom_left[i], c->bottom_right[i], p->u[i]), p->v[i]);
}

LK_INLINE void find_pixels(places *restrict out, const sighting *restrict s, const lk_sight *sight,
                           int count) {
    const int width = sight->width, height = sight->height;
    for (int i = 0; i < count; i++)
        set_place(out, i, width, height, s->x[i] + s->past_mm[i] * s->dx[i],
                  s->y[i] + s->past_mm[i] * s->dy[i]);
}

// One of Newton's steps toward the crossing. False once all that might be trusted have settled.
LK_INLINE bool step(sighting *restrict s, const lk_probe_lines *restrict lines, const lk_bake_view *view) {
    const float focal = view->sight.lens.fx;
    const int count = lines->count;
    places p;
    corners depth;
    find_pixels(&p, s, &view->sight, count);
    fetch(&depth, view->depth_mm, &p, count);
    for (int i = 0; i < count; i++) {
        const float t = s->past_mm[i], z = s->z[i] + t * s->dz[i], u = p.u[i], v = p.v[i];
        const float a = depth.top_left[i] - z, b = depth.top_right[i] - z, c = depth.bottom_left[i] - z,
                    d = depth.bottom_right[i] - z;
        const float above = lk_mix(a, b, u), below = lk_mix(c, d, u), gx = lk_mix(b - a, d - c, v),
                    gy = below - above;
        const float rate = gx * s->dx[i] + gy * s->dy[i] - s->dz[i], gap = lk_mix(above, below, v);
        const float move = lk_clamp(-gap / lk_max(rate, 0.5f), -LONGEST_STEP_MM, LONGEST_STEP_MM);
        const float slope2 = (gx * gx + gy * gy) * lk_square(focal / z);
        s->past_mm[i] = t + move, s->slope2[i] = slope2;
        s->move_mm[i] = fabsf(gap) < 20 ? fabsf(move) : 0, s->rate[i] = fabsf(gap) < 20 ? rate : 0;
    }
    int moving = 0;
    for (int i = 0; i < count; i++) moving |= (s->facing[i] > 0) & (s->move_mm[i] > SETTLED_MM);
    return moving;
}

// False if no crossing is trusted.
LK_INLINE bool judge(sighting *restrict s, const lk_probe_lines *restrict lines) {
    const int count = lines->count;
    int any = 0;
    for (int i = 0; i < count; i++) {
        // The cosine between the scan's normal and the line, which tells the two sides of a fold apart.
        const float agreement = s->rate[i] / sqrtf(1 + s->slope2[i]);
        s->trust[i] = lk_smoothstep(0.05f, 0.3f, agreement) * lk_smoothstep(0.2f, 0.05f, s->move_mm[i]);
    }
    for (int i = 0; i < count; i++)
        s->trust[i] *=
            lk_smoothstep(1, 0.75f, fabsf(lines->guess_mm[i] + s->past_mm[i]) / lines->reach_mm[i]) *
            lk_smoothstep(0, 0.08f, s->facing[i]);
    for (int i = 0; i < count; i++) {
        s->trust[i] = s->slope2[i] < lk_square(1.5f * LK_STEEPEST_SLOPE) ? s->trust[i] : 0;
        any |= s->trust[i] > 0;
    }
    return any;
}

// Lowers each line's trust where the rest of the template covers its start.
LK_INLINE void heed_cover(sighting *restrict s, const lk_probe_lines *restrict lines,
                          const lk_bake_view *view) {
    const lk_sight sight = {.bin = view->sight.bin};
    const lk_image cover = view->cover_mm;
    const int count = lines->count;
    int at[LINES];
    float cover_mm[LINES];
    for (int i = 0; i < count; i++) {
        const float guess_mm = lines->guess_mm[i];
        const lk_vec2 cell =
            lk_sight_cell(&sight, s->x[i] - guess_mm * s->dx[i], s->y[i] - guess_mm * s->dy[i]);
        at[i] = (int)lk_clamp(cell.y, 0, (float)cover.height - 1) * cover.width +
                (int)lk_clamp(cell.x, 0, (float)cover.width - 1);
    }
    for (int i = 0; i < count; i++) cover_mm[i] = cover.pixels[at[i]];
    for (int i = 0; i < count; i++)
        s->trust[i] *= lk_smoothstep(2 * COVER_MARGIN_MM, COVER_MARGIN_MM,
                                     s->z[i] - lines->guess_mm[i] * s->dz[i] - cover_mm[i]);
}

// Lowers it toward the scan's rim too, and gives the view's weight for each line.
LK_INLINE void weigh(float *restrict weights, sighting *restrict s, const lk_bake_view *view, int count) {
    const lk_sight sight = {.bin = view->sight.bin};
    const int width = view->rim.width, height = view->rim.height;
    places p;
    corners rim, weight;
    for (int i = 0; i < count; i++) {
        const lk_vec2 cell =
            lk_sight_cell(&sight, s->x[i] + s->past_mm[i] * s->dx[i], s->y[i] + s->past_mm[i] * s->dy[i]);
        set_place(&p, i, width, height, cell.x, cell.y);
    }
    fetch(&rim, &view->rim, &p, count);
    fetch(&weight, &view->sight.weight, &p, count);
    for (int i = 0; i < count; i++)
        s->trust[i] *= blend(&rim, &p, i), weights[i] = s->trust[i] * blend(&weight, &p, i);
}

LK_INLINE void add_view(lk_skin_sample *out, const lk_bake_view *view, sighting *s,
                        const lk_probe_lines *lines) {
    typedef int whole_lanes __attribute__((vector_size(sizeof(lk_lanes))));
    const int width = view->sight.width, count = lines->count;
    float weights[LINES], sure[LINES];
    places p;
    heed_cover(s, lines, view);
    weigh(weights, s, view, count);
    find_pixels(&p, s, &view->sight, count);
    for (int i = 0; i < count; i++) sure[i] = s->trust[i] * lk_smoothstep(0.1f, 0.3f, s->facing[i]);
    for (int i = 0; i < count; i++) {
        if (!(s->trust[i] > 0)) continue;
        const lk_bake_pixel *pixel = view->pixels + p.at[i];
        lk_lanes near[4];
        for (int k = 0; k < 4; k++)
            near[k] = __builtin_convertvector(
                __builtin_convertvector(pixel[k / 2 * width + k % 2], whole_lanes), lk_lanes);
        const lk_lanes above = near[0] + (near[1] - near[0]) * p.u[i],
                       below = near[2] + (near[3] - near[2]) * p.u[i];
        const lk_lanes sum = above + (below - above) * p.v[i];
        if (sum[LK_LANE_HEIGHT] < 0.1f * LK_PIXEL_ONE) continue;
        const float inverse = weights[i] / sum[LK_LANE_HEIGHT];
        out[i].values +=
            sum * (lk_lanes){inverse, inverse, inverse, inverse,
                             inverse, inverse, inverse, inverse * (lines->guess_mm[i] + s->past_mm[i])};
        out[i].weight += weights[i];
        out[i].found = lk_max(s->trust[i], out[i].found), out[i].sure = lk_max(sure[i], out[i].sure);
    }
}

LK_KERNEL static void bake_probe_views(lk_skin_sample *out, const lk_probe_lines *lines,
                                       const lk_bake_views *views) {
    memset(out, 0, (size_t)lines->count * sizeof *out);
    for (const lk_bake_view *view = views->views; view < views->views + views->count; view++) {
        sighting s;
        if (view->rim.width < 2 || view->rim.height < 2 || !project(&s, lines, &view->sight)) continue;
        for (int k = 0; step(&s, lines, view) && k < MOST_STEPS - 1;) k++;
        if (judge(&s, lines)) add_view(out, view, &s, lines);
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
