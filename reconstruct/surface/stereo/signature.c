#include "reconstruct/surface/stereo/signature.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/memory.h"

#include <string.h>

// With more frames than this, colour adds little but cost.
enum { MAX_COLOR_FRAMES = 16, CHUNK = 64 };
// Signatures shorter than this are matched together with the rows above and below, as skin's texture is.
enum { ENOUGH_ENTRIES = 8, TEXTURE_ROWS = 5 };

// Added before the square root, as a share of the bright level: near black, read noise outweighs photons.
static const float noise_floor = 0.002f;
// A clipped value only says "at least this bright": enough to find a match, but not to place it.
static const float clipped_trust = 0.05f;
// Without a projector: the surroundings' width, the contrast that texture stands for, and the least light,
// as a multiple of the floor, that is not background.
static const float surroundings_px = 1.6f, texture_contrast = 0.006f, least_light = 20;

typedef struct {
    lk_image levels;       // each colour's frames together
    lk_image clipped;      // positive where any frame is
    lk_image surroundings; // without a projector, each colour's sum over the frames, blurred
    int colors, frames;
    float shares[3], floor;
} stack;

static void keep_frame(const stack *s, const lk_image *frame, int index, const lk_job *job) {
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < frame->height; y++) {
        const float *red = lk_image_row(frame, 0, y), *green = lk_image_row(frame, 1, y);
        const float *blue = lk_image_row(frame, 2, y), *clipped = lk_image_row(frame, 3, y);
        float *any_clipped = lk_image_row(&s->clipped, 0, y), *grey = lk_image_row(&s->levels, index, y);
        for (int x = 0; x < frame->width; x++) any_clipped[x] += clipped[x];
        if (s->colors == 1)
            for (int x = 0; x < frame->width; x++) grey[x] = 0.25f * (red[x] + blue[x]) + 0.5f * green[x];
        else
            for (int c = 0; c < 3; c++)
                memcpy(lk_image_row(&s->levels, c * s->frames + index, y), lk_image_row(frame, c, y),
                       (size_t)frame->width * sizeof(float));
    }
}

// The bright level of each colour, from a few frames spread through the stack.
static void bright_levels(float bright[3], const stack *s) {
    for (int c = 0; c < s->colors; c++)
        for (int f = 0; f < s->frames; f += 1 + s->frames / 3) {
            lk_image plane = lk_image_channels(&s->levels, c * s->frames + f, 1);
            bright[c] = lk_max(bright[c], lk_image_quantile(&plane, NULL, 0.95f));
        }
}

LK_KERNEL static void sign_pixels(const lk_signatures *out, const stack *s, size_t first, int count) {
    float entries[LK_SIGNATURE_MAX_LENGTH][CHUNK], light[CHUNK] = {0}, contrast[CHUNK] = {0};
    const float floor = s->floor, per_frame = 1 / (float)s->frames;
    for (int c = 0; c < s->colors; c++) {
        float power[CHUNK] = {0}, sum[CHUNK] = {0};
        const float share = s->shares[c];
        for (int k = c * s->frames; k < (c + 1) * s->frames; k++) {
            const float *level = lk_image_plane(&s->levels, k) + first;
            for (int i = 0; i < count; i++) {
                float value = lk_max(level[i], 0) + floor;
                entries[k][i] = sqrtf(value);
                power[i] += value, sum[i] += entries[k][i];
            }
        }
        for (int i = 0; i < count; i++) {
            light[i] += power[i];
            contrast[i] += share * (1 - sum[i] * sum[i] * per_frame / power[i]);
        }
        const float *around = s->surroundings.pixels ? lk_image_plane(&s->surroundings, c) + first : power;
        for (int i = 0; i < count; i++) power[i] = sqrtf(share / lk_max(around[i], floor));
        for (int k = c * s->frames; k < (c + 1) * s->frames; k++)
            for (int i = 0; i < count; i++) entries[k][i] *= power[i];
    }
    for (int i = 0; s->surroundings.pixels && i < count; i++)
        contrast[i] = light[i] > least_light * floor * (float)out->length ? texture_contrast : 0;
    for (int i = 0; i < count; i++) {
        float *values = out->values + (first + (size_t)i) * (size_t)out->stride;
        for (int c = 0; c < s->colors; c++)
            for (int k = c * s->frames; k < (c + 1) * s->frames; k++) values[k] = entries[k][i];
        out->light.pixels[first + (size_t)i] =
            light[i] * (s->clipped.pixels[first + (size_t)i] > 0 ? clipped_trust : 1);
        out->contrast.pixels[first + (size_t)i] = contrast[i];
    }
}

static lk_status find_surroundings(stack *s, const lk_job *job, lk_error *err) {
    const lk_status status =
        lk_image_create(&s->surroundings, s->levels.width, s->levels.height, s->colors, err);
    if (status) return status;
    for (int k = 0; k < s->levels.channels; k++) {
        float *sum = lk_image_plane(&s->surroundings, k / s->frames);
        const float *level = lk_image_plane(&s->levels, k);
        for (size_t i = 0; i < lk_image_area(&s->levels); i++) sum[i] += level[i] + s->floor;
    }
    return lk_image_blur(&s->surroundings, surroundings_px, job, err);
}

lk_status lk_signatures_create(lk_signatures *out, const lk_frames *frames, int bin,
                               lk_signature_colors *colors, const lk_job *job, lk_error *err) {
    const bool grey = colors->grey || frames->count > MAX_COLOR_FRAMES;
    stack s = {.colors = grey ? 1 : 3, .frames = frames->count};
    *out = (lk_signatures){
        .camera = lk_camera_binned(&frames->camera->camera, bin), .bin = bin, .length = s.colors * s.frames};
    out->stride = (out->length + LK_SIGNATURE_LANES - 1) / LK_SIGNATURE_LANES * LK_SIGNATURE_LANES;
    const int width = out->camera.width, height = out->camera.height;
    lk_image frame = {0};
    lk_status status;
    LK_TRY(lk_image_create(&s.levels, width, height, out->length, err));
    LK_TRY(lk_image_create(&s.clipped, width, height, 1, err));
    for (int f = 0; f < s.frames; f++) {
        LK_TRY(lk_frames_binned(&frame, frames, f, bin, job, err));
        keep_frame(&s, &frame, f, job);
        lk_image_free(&frame);
    }
    float bright[3] = {0};
    bright_levels(bright, &s);
    const float total = bright[0] + bright[1] + bright[2] + 1e-12f;
    s.floor = noise_floor * total / (float)s.colors;
    // Each colour counts by its photons.
    if (colors->shares[0] + colors->shares[1] + colors->shares[2] == 0)
        for (int c = 0; c < 3; c++) colors->shares[c] = bright[c] / total;
    memcpy(s.shares, colors->shares, sizeof s.shares);
    const bool projected = !frames->frames[0]->levels;
    out->rows = projected ? 1 + 2 * (ENOUGH_ENTRIES / (out->length + 1)) : TEXTURE_ROWS;
    if (!projected) LK_TRY(find_surroundings(&s, job, err));

    LK_TRY(LK_ALLOCATE(out->values, lk_image_area(&s.clipped) * (size_t)out->stride, err));
    LK_TRY(lk_image_create(&out->light, width, height, 1, err));
    LK_TRY(lk_image_create(&out->contrast, width, height, 1, err));
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x += CHUNK)
            sign_pixels(out, &s, lk_image_index(&s.clipped, x, y), lk_min_int(CHUNK, width - x));
done:
    lk_image_free(&s.levels);
    lk_image_free(&s.clipped);
    lk_image_free(&s.surroundings);
    if (status) lk_signatures_free(out);
    return status;
}

void lk_signatures_free(lk_signatures *signatures) {
    free(signatures->values);
    lk_image_free(&signatures->light);
    lk_image_free(&signatures->contrast);
    *signatures = (lk_signatures){0};
}
