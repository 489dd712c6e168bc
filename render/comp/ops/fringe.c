#include "render/comp/ops/fringe.h"

#include "core/image/filter.h"

enum { RUN = 256 };

// A colour darker than this has little say.
#define DARK 0.01f

// Coarse planes: the solid subject's colour, carried outward; and how close the screen is, and that solid
// part.
enum { BY_SCREEN = 3, BY_SOLID, PLANES };

static lk_status survey(lk_image *out, const lk_image *keyed, int bin, const lk_job *job, lk_error *err) {
    lk_image cells;
    lk_status status;
    LK_TRY(lk_image_bin(&cells, keyed, bin, job, err));
    LK_TRY(lk_image_create(out, cells.width, cells.height, PLANES, err));
    const lk_image colors = lk_image_channels(out, 0, 3), screen = lk_image_channels(out, BY_SCREEN, 1),
                   solid = lk_image_channels(out, BY_SOLID, 1);
    const size_t area = lk_image_area(out);
    for (size_t i = 0; i < area; i++) {
        // Brightness is divided out, or a lamp would lend its colour to everything near it.
        const lk_vec3 color = lk_image_get3(&cells, i);
        lk_image_set3(out, i, lk_scale(color, 1 / (fabsf(lk_luminance(color)) + DARK)));
        screen.pixels[i] = 1 - lk_image_plane(&cells, 3)[i];
    }
    LK_TRY(lk_image_blur(&screen, 2.5f, &lk_one_thread, err));
    for (size_t i = 0; i < area; i++)
        screen.pixels[i] = lk_smoothstep(0, 0.05f, screen.pixels[i]), solid.pixels[i] = 1 - screen.pixels[i];
    LK_TRY(lk_image_blur_weighted(&colors, &solid, 3, &lk_one_thread, err));

    // That blur reaches the edge. Filling, which draws on things far away, is only for beyond.
    LK_TRY(lk_image_blur(&solid, 3, &lk_one_thread, err));
    for (size_t i = 0; i < area; i++) solid.pixels[i] = lk_smoothstep(0, 0.002f, solid.pixels[i]);
    LK_TRY(lk_image_fill(&colors, &solid, &lk_one_thread, err));
    LK_TRY(lk_image_blur(&screen, 4, &lk_one_thread, err));
    for (size_t i = 0; i < area; i++) screen.pixels[i] = lk_min(4 * screen.pixels[i], 1);
    LK_TRY(lk_image_blur(&solid, 4, &lk_one_thread, err));
done:
    lk_image_free(&cells);
    return status;
}

// In the rows and in `near` the screen's channel comes first. `weights` are of the luminance, in that order.
LK_KERNEL static void clean_fringe(lk_rgba_row row, const float near[PLANES][RUN], lk_vec3 weights,
                                   float despill, float edge_color, int count) {
#pragma omp simd
    for (int x = 0; x < count; x++) {
        // Well inside, the channel may be as high as the greater of the others. Toward the screen it may
        // stand no further from the lesser than the subject's does, less a little for the spill in that,
        // which leaves greys alone.
        const float low = lk_min(near[1][x], near[2][x]), span = fabsf(near[1][x] - near[2][x]),
                    doubt = 0.05f * low + 1e-6f;
        const float usual = lk_clamp((near[0][x] - low + 0.5f * doubt) / (span + doubt) - 0.1f, 0.2f, 1),
                    balance = lk_mix(1, usual, near[BY_SCREEN][x]);
        const float own =
            row.r[x] - despill * lk_max(lk_backing_excess(row.r[x], row.g[x], row.b[x], balance), 0);
        // What is mostly screen keeps its luminance, and takes the subject's hue.
        const float light = weights.x * own + weights.y * row.g[x] + weights.z * row.b[x];
        const float near_light = weights.x * near[0][x] + weights.y * near[1][x] + weights.z * near[2][x],
                    scale = light / lk_max(near_light, 1e-4f);
        const float share = edge_color * lk_smoothstep(1, 0.5f, row.a[x]) *
                            lk_smoothstep(0, 0.3f, near[BY_SOLID][x]) * lk_smoothstep(0, 0.3f, near_light);
        row.r[x] = lk_mix(own, scale * near[0][x], share);
        row.g[x] = lk_mix(row.g[x], scale * near[1][x], share),
        row.b[x] = lk_mix(row.b[x], scale * near[2][x], share);
    }
}

lk_status lk_fringe_remove(lk_step *step, const lk_backing *backing, float despill, float edge_color,
                           lk_error *err) {
    const int bin = lk_backing_bin(&step->out), k = backing->channel;
    const lk_vec3 weights = {lk_channel_luminance(k), lk_channel_luminance((k + 1) % 3),
                             lk_channel_luminance((k + 2) % 3)};
    lk_image coarse = {0};
    lk_status status;
    LK_TRY(survey(&coarse, &step->out, bin, step->job, err));
    LK_EACH_ROW
    for (int y = 0; y < step->out.height; y++)
        for (int x = 0; x < step->out.width; x += RUN) {
            const int count = lk_min_int(RUN, step->out.width - x);
            const lk_rgba_row row = lk_backing_rows(&step->out, k, y);
            float near[PLANES][RUN];
            for (int c = 0; c < PLANES; c++)
                lk_image_expand_row(near[c], &coarse, c < 3 ? (k + c) % 3 : c, bin, x, y, count);
            clean_fringe((lk_rgba_row){row.r + x, row.g + x, row.b + x, row.a + x}, near, weights, despill,
                         edge_color, count);
        }
done:
    lk_image_free(&coarse);
    return status;
}
