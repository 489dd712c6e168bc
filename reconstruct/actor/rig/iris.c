#include "reconstruct/actor/rig/iris.h"

#include "core/memory.h"

enum { SIDE = 256, TRUST = 3, SPOKES = 48 };
#define TEXEL_MM 0.11f
#define RING_MM 0.15f
#define PLAIN_IRIS_MM 5.9f

static lk_vec2 place_of(const lk_eye_portrait *p, int x, int y) {
    return (lk_vec2){p->middle_mm.x + ((float)x - SIDE / 2.0f) * TEXEL_MM,
                     p->middle_mm.y + ((float)y - SIDE / 2.0f) * TEXEL_MM};
}

static float sample(const lk_eye_portrait *p, int channel, float x_mm, float y_mm) {
    return lk_image_sample(&p->picture, channel, (x_mm - p->middle_mm.x) / TEXEL_MM + SIDE / 2.0f,
                           (y_mm - p->middle_mm.y) / TEXEL_MM + SIDE / 2.0f);
}

static lk_vec3 sample_color(const lk_eye_portrait *p, float x_mm, float y_mm) {
    return (lk_vec3){sample(p, 0, x_mm, y_mm), sample(p, 1, x_mm, y_mm), sample(p, 2, x_mm, y_mm)};
}

static lk_vec3 on_ball(const lk_eyeball *ball, lk_vec2 at) {
    const float aside = lk_square(at.x - ball->centre_mm.x) + lk_square(at.y - ball->centre_mm.y);
    return (lk_vec3){at.x, at.y, ball->centre_mm.z + sqrtf(lk_max(lk_square(ball->radius_mm) - aside, 0))};
}

// How much brighter it is just outside this circle than just inside, on its left and on its right.
static float edge_strength(const lk_eye_portrait *p, lk_vec3 circle) {
    float steps[2] = {0}, trusts[2] = {2, 2};
    for (int i = 0; i < SPOKES; i++) {
        const float turn = 2 * LK_PI * ((float)i + 0.5f) / SPOKES, c = cosf(turn), s = sinf(turn);
        const float inner = circle.z - 0.3f, outer = circle.z + 0.3f;
        const float trust = lk_min(sample(p, TRUST, circle.x + c * inner, circle.y + s * inner),
                                   sample(p, TRUST, circle.x + c * outer, circle.y + s * outer));
        if (trust <= 0) continue;
        steps[c > 0] += trust * (sample(p, 1, circle.x + c * outer, circle.y + s * outer) -
                                 sample(p, 1, circle.x + c * inner, circle.y + s * inner));
        trusts[c > 0] += trust;
    }
    return sqrtf(lk_max(steps[0] / trusts[0], 0) * lk_max(steps[1] / trusts[1], 0));
}

// A circle is its middle and its radius.
static float search_circles(lk_vec3 *best, const lk_eye_portrait *p, float step_mm, int across, int radii) {
    const lk_vec3 start = *best;
    float strongest = 0;
    for (int r = -radii; r <= radii; r++)
        for (int y = -across / 2 - 1; y <= across / 2 + 1; y++)
            for (int x = -across; x <= across; x++) {
                const lk_vec3 circle = lk_add_scaled(start, (lk_vec3){(float)x, (float)y, (float)r}, step_mm);
                const float strength = edge_strength(p, circle);
                if (strength > strongest) strongest = strength, *best = circle;
            }
    return strongest;
}

static lk_vec3 plain_color(float radius_mm, float iris_radius_mm) {
    const lk_vec3 pupil = {0.004f, 0.004f, 0.004f}, inner = {0.11f, 0.05f, 0.018f},
                  outer = {0.06f, 0.035f, 0.018f};
    const lk_vec3 limbus = {0.025f, 0.022f, 0.022f}, white = {0.68f, 0.63f, 0.58f};
    const float out = radius_mm / iris_radius_mm;
    lk_vec3 color = lk_lerp(pupil, lk_lerp(inner, outer, lk_smoothstep(0.45f, 0.8f, out)),
                            lk_smoothstep(0.3f, 0.35f, out));
    color = lk_lerp(color, limbus, lk_smoothstep(0.82f, 0.95f, out));
    return lk_lerp(color, white, lk_smoothstep(0.96f, 1.08f, out));
}

// A ring of the white that the lids hide all round is like the one inside it.
static void average_rings(lk_eye_portrait *p) {
    for (int r = 0; r < LK_IRIS_RINGS; r++) {
        const float radius_mm = (float)r * RING_MM;
        const bool white = radius_mm > p->iris_radius_mm + 1;
        float total = white ? 20 : 0.05f;
        lk_vec3 sum = lk_scale(white ? p->rings[r - 1] : plain_color(radius_mm, p->iris_radius_mm), total);
        for (int i = 0; i < 2 * SPOKES; i++) {
            const float x = p->iris_mm.x + radius_mm * cosf(LK_PI * (float)i / SPOKES),
                        y = p->iris_mm.y + radius_mm * sinf(LK_PI * (float)i / SPOKES);
            const float trust = lk_square(sample(p, TRUST, x, y));
            sum = lk_add_scaled(sum, sample_color(p, x, y), trust), total += trust;
        }
        p->rings[r] = lk_scale(sum, 1 / total);
    }
}

lk_status lk_eye_portrait_take(lk_eye_portrait *portrait, const lk_face_views *cameras, int eye,
                               const lk_vec3 *offsets_mm, const lk_eyeball *ball, lk_error *err) {
    const lk_anatomy *a = cameras->anatomy;
    lk_eye_portrait *p = portrait;
    if (!p->picture.pixels && lk_image_create(&p->picture, SIDE, SIDE, 4, err)) return LK_NO_MEMORY;
    p->middle_mm = (lk_vec2){ball->centre_mm.x, ball->centre_mm.y};
    for (int x = 0; x < SIDE; x++) {
        const float top_mm = lk_edge_at(a, &a->edges[eye][LK_UPPER], offsets_mm, place_of(p, x, 0).x).y;
        const float bottom_mm = lk_edge_at(a, &a->edges[eye][LK_LOWER], offsets_mm, place_of(p, x, 0).x).y;
        for (int y = 0; y < SIDE; y++) {
            const lk_vec2 at = place_of(p, x, y);
            const float aside = hypotf(at.x - p->middle_mm.x, at.y - p->middle_mm.y) / ball->radius_mm;
            // Lashes and their shadow hang over the top.
            const float trust = lk_smoothstep(0.8f, 2, top_mm - at.y) *
                                lk_smoothstep(0.6f, 1.5f, at.y - bottom_mm) *
                                lk_smoothstep(0.9f, 0.75f, aside);
            const size_t index = lk_image_index(&p->picture, x, y);
            const lk_vec3 color =
                trust > 0 ? lk_face_views_color(cameras, 0, on_ball(ball, at)) : (lk_vec3){0};
            lk_image_set3(&p->picture, index, color);
            lk_image_plane(&p->picture, TRUST)[index] = lk_luminance(color) > 0 ? trust : 0;
        }
    }
    lk_vec3 circle = {p->middle_mm.x, p->middle_mm.y, PLAIN_IRIS_MM};
    if (p->found)
        circle = (lk_vec3){p->iris_mm.x, p->iris_mm.y, p->iris_radius_mm};
    else
        (void)search_circles(&circle, p, 0.4f, 10, 3);
    p->found = search_circles(&circle, p, 0.1f, 4, 3) > 0.04f;
    p->iris_mm = (lk_vec2){circle.x, circle.y}, p->iris_radius_mm = circle.z;
    average_rings(p);
    return LK_OK;
}

lk_status lk_eye_portrait_measure(lk_eye_evidence *evidence, const lk_eye_portrait *portrait,
                                  const lk_face_views *cameras, const lk_image *depths_mm,
                                  const lk_eyeball *ball, lk_error *err) {
    enum { STRIDE = 4, FEWEST = 20 };
    lk_vec3 *white_mm;
    if (LK_ALLOCATE(white_mm, SIDE / STRIDE * SIDE / STRIDE, err)) return LK_NO_MEMORY;
    *evidence = (lk_eye_evidence){0, white_mm, on_ball(ball, portrait->iris_mm), portrait->iris_radius_mm};
    // Stereo looks through the cornea, so only the white lies where it seems to.
    for (int y = 0; y < SIDE; y += STRIDE)
        for (int x = 0; x < SIDE; x += STRIDE) {
            const lk_vec2 at = place_of(portrait, x, y);
            lk_vec3 point_mm = on_ball(ball, at);
            if (lk_image_row(&portrait->picture, TRUST, y)[x] > 0.7f &&
                hypotf(at.x - portrait->iris_mm.x, at.y - portrait->iris_mm.y) >
                    portrait->iris_radius_mm + 0.8f &&
                lk_face_views_surface(&point_mm, cameras, depths_mm))
                white_mm[evidence->count++] = point_mm;
        }
    if (evidence->count < FEWEST) evidence->count = 0;
    return LK_OK;
}

// Streaks along the radius, about 1 on average.
static float fibres(lk_vec2 at_mm, float radius_mm) {
    const float turn = atan2f(at_mm.y, at_mm.x);
    return 1 + 0.16f * sinf(23 * turn + 2 * sinf(7 * turn)) * sinf(11 * turn + 1.3f * radius_mm) +
           0.12f * sinf(61 * turn + 3 * sinf(17 * turn + radius_mm));
}

lk_vec3 lk_eye_portrait_color(const lk_eye_portrait *portrait, lk_vec2 at_mm) {
    const float radius_mm = hypotf(at_mm.x, at_mm.y),
                iris_mm = portrait->found ? portrait->iris_radius_mm : PLAIN_IRIS_MM;
    const float ring = lk_min(radius_mm / RING_MM, LK_IRIS_RINGS - 1.001f);
    lk_vec3 color = portrait->found ? lk_lerp(portrait->rings[(int)ring], portrait->rings[(int)ring + 1],
                                              ring - floorf(ring))
                                    : plain_color(radius_mm, iris_mm);
    if (radius_mm < iris_mm)
        color = lk_scale(color,
                         lk_mix(fibres(at_mm, radius_mm), 1, lk_smoothstep(iris_mm - 1, iris_mm, radius_mm)));
    color = lk_times(color, lk_lerp((lk_vec3){1, 1, 1}, (lk_vec3){0.92f, 0.7f, 0.66f},
                                    lk_smoothstep(9.5f, 15, radius_mm))); // blood vessels
    if (!portrait->found) return color;
    const float expected = lk_luminance(color);
    // The top of the iris is most like its bottom.
    for (int way = radius_mm < iris_mm - 0.8f ? -1 : 1; way <= 1; way += 2) {
        const float x = portrait->iris_mm.x + at_mm.x, y = portrait->iris_mm.y + (float)way * at_mm.y;
        const float trust = lk_square(sample(portrait, TRUST, x, y)) *
                            (way < 0 ? lk_smoothstep(iris_mm - 0.8f, iris_mm - 1.6f, radius_mm) : 1);
        if (trust <= 0) continue;
        const lk_vec3 seen = sample_color(portrait, x, y);
        // What is dark on the white is the tear duct or a lash, which must not turn with the eye.
        const float clean = lk_max(lk_smoothstep(0.75f, 0.92f, lk_luminance(seen) / expected),
                                   lk_smoothstep(iris_mm + 1.5f, iris_mm + 0.7f, radius_mm));
        color = lk_lerp(color, seen, trust * clean);
    }
    return color;
}
