#include "render/comp/ops/backing.h"

#include "core/image/filter.h"
#include "core/image/marks.h"
#include "core/image/statistics.h"

enum { SAMPLES = 1 << 16, PLATE_ROUNDS = 3 };

static float excess_at(const lk_image *image, size_t at, int channel, float balance) {
    return lk_backing_excess(lk_image_plane(image, channel)[at], lk_image_plane(image, (channel + 1) % 3)[at],
                             lk_image_plane(image, (channel + 2) % 3)[at], balance);
}

static bool is_plainly(const lk_image *picture, size_t at, int channel) {
    const float own = lk_image_plane(picture, channel)[at];
    return own > 0.01f && excess_at(picture, at, channel, 1) > 0.3f * own;
}

lk_status lk_backing_find(float color[3], const lk_image *picture, lk_step *step, lk_error *err) {
    const size_t area = lk_image_area(picture), stride = (area / SAMPLES + 1) | 1;
    int counts[3] = {0};
    for (size_t at = 0; at < area; at += stride)
        counts[0]++, counts[1] += is_plainly(picture, at, 1), counts[2] += is_plainly(picture, at, 2);
    const int channel = counts[2] > counts[1] ? 2 : 1;
    if (counts[channel] * 50 < counts[0])
        return lk_fail(err, LK_BAD_INPUT,
                       "finds no green or blue screen in frame %d; give its colour as \"screen\"",
                       step->frame);
    lk_image values;
    const lk_status status =
        lk_step_scratch(&values, step, &(lk_image){.width = counts[0], .height = 1}, 1, err);
    for (int c = 0; !status && c < 3; c++) {
        int count = 0;
        for (size_t at = 0; at < area; at += stride)
            if (is_plainly(picture, at, channel)) values.pixels[count++] = lk_image_plane(picture, c)[at];
        color[c] = lk_select(values.pixels, count, 0.5f);
    }
    return status;
}

static float largest_gap(const lk_image *a, const lk_image *b, size_t at) {
    const lk_vec3 gap = lk_sub(lk_image_get3(a, at), lk_image_get3(b, at));
    return lk_max(lk_max(fabsf(gap.x), fabsf(gap.y)), fabsf(gap.z));
}

// 1 where a cell shows bare screen: it is nearly as pure as that, agrees with any earlier `plate`, and so do
// its neighbours.
static void find_bare(const lk_image *bare, const lk_image *cells, const lk_image *plate,
                      const lk_backing *backing) {
    const int k = backing->channel;
    const float *color = backing->color, excess = lk_backing_excess(color[k], color[(k + 1) % 3],
                                                                    color[(k + 2) % 3], backing->balance);
    for (size_t i = 0; i < lk_image_area(cells); i++) {
        const float own = lk_image_plane(cells, k)[i];
        const bool pure = own > 0.25f * color[k] &&
                          excess_at(cells, i, k, backing->balance) * color[k] > 0.85f * excess * own;
        bare->pixels[i] = pure && (!plate || largest_gap(cells, plate, i) < 0.05f * own) ? 0 : 1;
    }
    lk_marks_grow(bare, 1.5f);
    for (size_t i = 0; i < lk_image_area(cells); i++) bare->pixels[i] = 1 - bare->pixels[i];
}

// Thin dark hair leaves the screen's purity alone, and so is told from it only by the smoother estimate of
// the round before.
lk_status lk_backing_clean_plate(lk_image *out, const lk_image *picture, const lk_backing *backing,
                                 const lk_job *job, lk_error *err) {
    const lk_image colors = lk_image_channels(picture, 0, 3);
    lk_image cells = {0}, bare = {0};

    lk_status status;
    LK_TRY(lk_image_bin(&cells, &colors, lk_backing_bin(picture), job, err));
    LK_TRY(lk_image_create(&bare, cells.width, cells.height, 1, err));
    LK_TRY(lk_image_create(out, cells.width, cells.height, 3, err));
    const size_t area = lk_image_area(&cells);
    for (size_t i = 0; i < 3 * area; i++) out->pixels[i] = backing->color[i / area];
    for (int round = 0; round < PLATE_ROUNDS; round++) {
        find_bare(&bare, &cells, round ? out : NULL, backing);
        float bare_count = 0;
        for (size_t i = 0; i < area; i++) bare_count += bare.pixels[i];
        if (bare_count < 1) break;
        for (size_t i = 0; i < 3 * area; i++) out->pixels[i] = cells.pixels[i];
        LK_TRY(lk_image_blur_weighted(out, &bare, round < PLATE_ROUNDS - 1 ? 4 : 2, &lk_one_thread, err));
        LK_TRY(lk_image_fill(out, &bare, &lk_one_thread, err));
    }
done:
    lk_image_free(&cells), lk_image_free(&bare);
    return status;
}
