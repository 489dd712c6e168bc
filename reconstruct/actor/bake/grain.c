#include "reconstruct/actor/bake/grain.h"

#include "core/image/filter.h"
#include "reconstruct/actor/bake/probe.h"

// The patch is wider than what repeats, so that its far sides can fade into the near ones.
enum { SIDE = LK_GRAIN_SIDE, OVERLAP = 16, PATCH = SIDE + OVERLAP, CANDIDATES = 600 };

#define PITCH_MM 0.14f
#define PATCH_RADIUS_MM (0.7f * PATCH * PITCH_MM)
#define BROADEST_MM 0.8f // a Gaussian's sigma: anything broader would be seen to repeat

// Lower is plainer; FLT_MAX if it will not do.
static float blemish_round(const lk_bake_subject *neutral, const lk_vertex_sums *sums, size_t centre) {
    const lk_vec3 *p = neutral->positions_mm, *normals = neutral->space.normals;
    lk_vertex_sums all = {0};
    float bend = 0, count = 0;
    for (size_t v = 0; v < neutral->actor->head.polygons.mesh.vertex_count; v++) {
        const lk_vec3 apart = lk_sub(p[v], p[centre]);
        if (lk_dot(apart, apart) > lk_square(PATCH_RADIUS_MM) || !(sums[v].area_mm2 > 0)) continue;
        bend = lk_max(1 - lk_dot(normals[v], normals[centre]), bend);
        if (lk_sums_seen(&sums[v]) < 0.95f || bend > 0.25f) return FLT_MAX;
        lk_sums_add(&all, &sums[v], 1);
        count++;
    }
    const float mottle =
        sqrtf(lk_sums_variance(&all, LK_LANE_FIRST + 1)) / (lk_sums_mean(&all, LK_LANE_FIRST + 1) + 0.01f);
    // A template is densest on the face, whose skin has the fewest creases and was photographed best. Pores
    // have steep slopes for their height.
    const float creases_mm = sqrtf(lk_sums_variance(&all, LK_LANE_HEIGHT)),
                spacing_mm = sqrtf(all.area_mm2 / count);
    const float slopes =
        sqrtf(lk_sums_variance(&all, LK_LANE_SECOND) + lk_sums_variance(&all, LK_LANE_SECOND + 1));
    return (mottle + 0.05f) * (creases_mm + 0.02f) / (slopes + 0.01f) * spacing_mm * (1 + 4 * bend) /
           sqrtf(all.weight / all.trust[0]);
}

ptrdiff_t lk_grain_choose(const lk_bake_subject *neutral, const lk_vertex_sums *sums) {
    const lk_template *head = &neutral->actor->head;
    const size_t count = head->polygons.mesh.vertex_count;
    ptrdiff_t best = -1;
    float least = FLT_MAX;
    for (size_t v = 0; v < count; v += 1 + count / CANDIDATES) {
        if (head->regions[v] != LK_REGION_SKIN || lk_sums_seen(&sums[v]) < 0.95f) continue;
        const float blemish = blemish_round(neutral, sums, v);
        if (blemish < least) least = blemish, best = (ptrdiff_t)v;
    }
    return best;
}

// `patch` has a plane for each lane, and then the trust.
static void photograph(const lk_image *patch, const lk_bake_subject *neutral, ptrdiff_t vertex) {
    const lk_vec3 normal = neutral->space.normals[vertex];
    lk_vec3 across, down;
    lk_tangents(&across, &down, normal);
    for (int i = 0; i < PATCH * PATCH; i++) {
        const int column = i % PATCH - PATCH / 2, row = i / PATCH - PATCH / 2;
        // From a little in front, where the template hides nothing.
        const lk_vec3 middle = lk_add_scaled(neutral->positions_mm[vertex], normal, 2);
        lk_probe_lines line;
        lk_skin_sample sample;
        line.count = 0;
        lk_probe_add(&line,
                     lk_add_scaled(lk_add_scaled(middle, across, (float)column * PITCH_MM), down,
                                   (float)row * PITCH_MM),
                     normal, -2, 12);
        lk_probe(&sample, &line, &neutral->views);
        for (int k = 0; k < 2; k++) {
            const lk_vec3 value = lk_lanes_get3(&sample.values, lk_pass_lanes[k]);
            if (lk_baked_is_normal(neutral->pass.maps[k]))
                lk_lanes_set3(&sample.values, lk_pass_lanes[k],
                              (lk_vec3){lk_dot(value, across), lk_dot(value, down), 0});
        }
        for (int k = 0; k < LK_LANES; k++) lk_image_plane(patch, k)[i] = sample.values[k];
        lk_image_plane(patch, LK_LANES)[i] = sample.sure;
    }
}

static bool is_relative(const lk_bake_pass *pass, int lane) {
    return lane == LK_LANE_SINGLE || (lane < LK_LANE_SECOND && !lk_baked_is_normal(pass->maps[0]));
}

// Legendre's polynomials across the patch, with a mean square of 1.
static float legendre(int degree, int at) {
    const float x = (2 * (float)at + 1) / PATCH - 1, x2 = x * x;
    const float values[] = {1, x, (3 * x2 - 1) / 2, (5 * x2 - 3) * x / 2, ((35 * x2 - 30) * x2 + 3) / 8};
    return values[degree] * sqrtf(2 * (float)degree + 1);
}

// Takes out the head's curvature, which a blur would leave as a ridge along the patch's edge.
static void flatten(float *plane, const float *trust) {
    enum { DEGREES = 5 };
    float curves[DEGREES][PATCH];
    for (int i = 0; i < DEGREES * PATCH; i++) curves[i / PATCH][i % PATCH] = legendre(i / PATCH, i % PATCH);
    for (int across = 0; across < DEGREES; across++)
        for (int down = !across; across + down < DEGREES; down++) {
            double sum = 0;
            for (int i = 0; i < PATCH * PATCH; i++)
                sum += plane[i] * trust[i] * curves[across][i % PATCH] * curves[down][i / PATCH];
            for (int i = 0; i < PATCH * PATCH; i++)
                plane[i] -=
                    (float)(sum / (PATCH * PATCH)) * curves[across][i % PATCH] * curves[down][i / PATCH];
        }
}

// Twice, since once leaves much of what is only a little too broad.
static lk_status keep_detail(const lk_image *patch, const lk_bake_pass *pass, lk_error *err) {
    const lk_image values = lk_image_channels(patch, 0, LK_LANES),
                   trust = lk_image_channels(patch, LK_LANES, 1);
    lk_image broad = {0};
    lk_status status = LK_OK;
    for (int k = 0; k < LK_LANES; k++)
        if (!is_relative(pass, k)) flatten(lk_image_plane(&values, k), trust.pixels);
    for (int round = 0; round < 2; round++) {
        lk_image_free(&broad);
        LK_TRY(lk_image_copy(&broad, &values, err));
        LK_TRY(lk_image_blur_weighted(&broad, &trust, BROADEST_MM / PITCH_MM, &lk_one_thread, err));
        for (int k = 0; k < LK_LANES; k++)
            for (int i = 0; i < PATCH * PATCH; i++) {
                float *value = lk_image_plane(&values, k) + i;
                const float mean = lk_image_plane(&broad, k)[i];
                *value = (*value - mean) * trust.pixels[i] /
                         (!round && is_relative(pass, k) ? lk_max(mean, 1e-3f) : 1);
            }
    }
done:
    lk_image_free(&broad);
    return status;
}

// The squares of the two that overlap add up to 1, which keeps the contrast.
static float fade(int at) {
    return sqrtf(lk_min(((float)lk_min_int(at, PATCH - 1 - at) + 0.5f) / OVERLAP, 1));
}

lk_status lk_grain_take(lk_grain *out, const lk_bake_subject *neutral, ptrdiff_t vertex, lk_error *err) {
    lk_image patch = {0};
    lk_status status = LK_OK;
    *out = (lk_grain){0};
    if (vertex < 0) goto done;
    LK_TRY(lk_image_create(&patch, PATCH, PATCH, LK_LANES + 1, err));
    photograph(&patch, neutral, vertex);
    LK_TRY(keep_detail(&patch, &neutral->pass, err));
    out->pitch_mm = PITCH_MM;
    for (int k = 0; k < LK_LANES; k++)
        for (int y = 0; y < PATCH; y++)
            for (int x = 0; x < PATCH; x++)
                out->values[y % SIDE][x % SIDE][k] += lk_image_row(&patch, k, y)[x] * fade(x) * fade(y);
done:
    lk_image_free(&patch);
    return status;
}

// Rises and falls between -1 and 1, once in each whole number.
LK_INLINE float wave(float x) {
    const float t = 2 * (x - floorf(x)) - 1;
    return 4 * t * (1 - fabsf(t));
}

// The plane is bent a little, so that the repeats do not stand in rows.
LK_INLINE void sample_plane(lk_lanes *out, const lk_grain *grain, float x_mm, float y_mm) {
    const float x = (x_mm + 2.5f * wave(y_mm * (1 / 47.0f))) * (1 / PITCH_MM),
                y = (y_mm + 2.5f * wave(x_mm * (1 / 61.0f))) * (1 / PITCH_MM);
    const float u = x - floorf(x), v = y - floorf(y);
    const int left = (int)floorf(x) & (SIDE - 1), top = (int)floorf(y) & (SIDE - 1),
              right = (left + 1) & (SIDE - 1);
    const lk_lanes *above = grain->values[top], *below = grain->values[(top + 1) & (SIDE - 1)];
    *out =
        (above[left] * (1 - u) + above[right] * u) * (1 - v) + (below[left] * (1 - u) + below[right] * u) * v;
}

// From the three planes of the axes, each as far as the surface faces it.
LK_KERNEL static void bake_add_grain(lk_lanes *values, const lk_grain *grain, const lk_bake_subject *neutral,
                                     lk_uv_texel spot, float share) {
    const lk_polygons *polygons = &neutral->actor->head.polygons;
    const lk_tangent_frame frame =
        lk_tangent_frame_at(&neutral->space, polygons, spot.triangle, spot.u, spot.v);
    const lk_vec3 point = lk_vectors_at(neutral->positions_mm, &polygons->mesh, spot), n = frame.normal,
                  t = frame.tangent, b = frame.bitangent;
    const lk_vec3 facing = lk_unit(
        (lk_vec3){lk_max(n.x * n.x - 0.25f, 0), lk_max(n.y * n.y - 0.25f, 0), lk_max(n.z * n.z - 0.25f, 0)});
    const float shares[3] = {facing.x, facing.y, facing.z},
                at[5] = {point.x, point.y, point.z, point.x, point.y};
    const float ts[5] = {t.x, t.y, t.z, t.x, t.y}, bs[5] = {b.x, b.y, b.z, b.x, b.y};
    const bool two_normals = lk_baked_is_normal(neutral->pass.maps[0]);
    const lk_lanes smooth = *values;
    const lk_lanes scale = {smooth[0], smooth[1], smooth[2], 0, 0, 0, smooth[LK_LANE_SINGLE], 1};
    for (int axis = 0; axis < 3; axis++) {
        if (!(shares[axis] > 0)) continue;
        lk_lanes g;
        sample_plane(&g, grain, at[axis + 1], at[axis + 2]);
        g *= shares[axis] * share;
        const float tx = ts[axis + 1], ty = ts[axis + 2], bx = bs[axis + 1], by = bs[axis + 2];
        lk_lanes change = g * scale + (lk_lanes){0, 0, 0, g[3] * tx + g[4] * ty, g[3] * bx + g[4] * by};
        if (two_normals) change += (lk_lanes){g[0] * tx + g[1] * ty, g[0] * bx + g[1] * by};
        *values += change;
    }
}

void lk_grain_add(lk_lanes *values, const lk_grain *grain, const lk_bake_subject *neutral, lk_uv_texel spot,
                  float share) {
    // A texel that is larger than a pore would have averaged it away.
    const lk_vec2 texel_mm = neutral->texel_mm[spot.triangle];
    if (grain->pitch_mm > 0)
        bake_add_grain(values, grain, neutral, spot,
                       share * lk_min(2 * grain->pitch_mm / lk_max(texel_mm.x, texel_mm.y), 1));
}
