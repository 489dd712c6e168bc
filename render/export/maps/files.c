#include "render/export/maps/files.h"

#include "core/image/srgb.h"
#include "core/memory.h"
#include "render/export/head/bands.h"

#include <endian.h>
#include <string.h>

enum { CURVE_STEPS = 16384, MOST_WAITING_BYTES = 1 << 30 };

typedef struct {
    lk_coding coding;
    lk_codes codes;
    float curve[CURVE_STEPS + 1];
} coder;

LK_KERNEL static void code_exported_normals(float *restrict x, float *restrict y, float *restrict z, float up,
                                            size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        // The nudge makes a texel with no normal flat.
        const lk_vec3 n = lk_unit((lk_vec3){x[i], up * y[i], z[i] + 1e-9f});
        x[i] = 0.5f + 0.5f * n.x, y[i] = 0.5f + 0.5f * n.y, z[i] = 0.5f + 0.5f * n.z;
    }
}

// With `channels` a constant, the interleaving becomes shuffles.
LK_INLINE void quantise(uint8_t *restrict out, const float *restrict planes, size_t area, size_t channels,
                        bool wide) {
    if (wide)
        for (size_t i = 0; i < area; i++)
            for (size_t c = 0; c < channels; c++) {
                const int code = (int)(lk_clamp(planes[c * area + i], 0, 1) * 65535 + 0.5f);
                ((uint16_t *)out)[i * channels + c] = htobe16((uint16_t)code);
            }
    else
        for (size_t i = 0; i < area; i++)
            for (size_t c = 0; c < channels; c++)
                out[i * channels + c] = (uint8_t)(int)(lk_clamp(planes[c * area + i], 0, 1) * 255 + 0.5f);
}

LK_KERNEL static void quantise_exported_band(uint8_t *out, const lk_image *pixels, bool wide) {
    if (pixels->channels == 1)
        quantise(out, pixels->pixels, lk_image_area(pixels), 1, wide);
    else
        quantise(out, pixels->pixels, lk_image_area(pixels), 3, wide);
}

static void code_band(const lk_band *band, const void *context) {
    const coder *c = context;
    const lk_image *pixels = &band->pixels;
    const size_t area = lk_image_area(pixels), bytes = (size_t)c->codes.bits / 8,
                 step = bytes * (size_t)pixels->channels;
    if (c->coding >= LK_CODING_NORMAL_UP)
        code_exported_normals(lk_image_plane(pixels, 0), lk_image_plane(pixels, 1), lk_image_plane(pixels, 2),
                              c->coding == LK_CODING_NORMAL_UP ? 1 : -1, area);
    for (size_t i = 0; c->coding == LK_CODING_SRGB && i < area * (size_t)pixels->channels; i++)
        pixels->pixels[i] = c->curve[(int)(lk_clamp(pixels->pixels[i], 0, 1) * CURVE_STEPS + 0.5f)];
    uint8_t *rows = c->codes.bytes + (size_t)band->top * (size_t)pixels->width * step;
    quantise_exported_band(rows, pixels, bytes == 2);
}

lk_status lk_png_queue_finish(lk_png_queue *queue, lk_status status, lk_error *err) {
    const int count = status ? 0 : queue->count;
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(queue->level->job))
    for (int i = 0; i < count; i++) {
        lk_error cause;
        const lk_status written =
            lk_codes_write_png(queue->waiting[i].path, &queue->waiting[i].codes, &cause);
        lk_keep_failure(&status, err, written, &cause);
    }
    for (int i = 0; i < queue->count; i++) free(queue->waiting[i].path), free(queue->waiting[i].codes.bytes);
    *queue = (lk_png_queue){.level = queue->level};
    return status;
}

// One tile of `texture`, borrowed.
static lk_texture tile_alone(const lk_texture *texture, int tile) {
    return (lk_texture){texture->size,
                        texture->channels,
                        1,
                        {texture->tiles[tile]},
                        texture->blocks_across,
                        texture->blocks +
                            (size_t)tile * (size_t)texture->blocks_across * (size_t)texture->blocks_across};
}

lk_status lk_png_queue_add(lk_png_queue *queue, const char *stem, const lk_texture *texture, lk_coding coding,
                           int bits, lk_file_facts facts, lk_error *err) {
    const lk_level *level = queue->level;
    const size_t bytes =
        (size_t)texture->size * (size_t)texture->size * (size_t)(texture->channels * bits / 8);
    coder c = {
        .coding = coding,
        .codes = {texture->size, texture->size, texture->channels, bits, .data = coding != LK_CODING_SRGB}};
    char path[PATH_MAX];
    lk_status status = LK_OK;
    for (int i = 0; coding == LK_CODING_SRGB && i <= CURVE_STEPS; i++)
        c.curve[i] = lk_srgb_from_linear((float)i / CURVE_STEPS);
    facts.color_space = coding == LK_CODING_SRGB ? "sRGB" : "raw";
    if (coding >= LK_CODING_NORMAL_UP)
        facts.units = coding == LK_CODING_NORMAL_UP ? "MikkTSpace, +Y" : "MikkTSpace, -Y";
    for (int tile = 0; tile < texture->tile_count; tile++) {
        const lk_texture one = tile_alone(texture, tile);
        const int place = queue->count++;
        LK_TRY(lk_level_add(path, level, lk_level_map_name(level, stem, tile, "png").text, facts, err));
        LK_TRY(lk_text_copy(&queue->waiting[place].path, path, err));
        LK_TRY(LK_ALLOCATE(c.codes.bytes, bytes, err));
        queue->waiting[place].codes = c.codes, queue->bytes += bytes;
        LK_TRY(lk_bands_read(&one, code_band, &c, level->job, err));
        // Twice as many as there are threads, since a small picture should not leave one idle.
        if (queue->count == lk_min_int(2 * lk_job_threads(level->job), LK_MOST_WAITING_PNGS) ||
            queue->bytes > MOST_WAITING_BYTES)
            LK_TRY(lk_png_queue_finish(queue, LK_OK, err));
    }
done:
    return status;
}

// Only a file of layers states its primaries.
static lk_status write_acescg(const char *path, const lk_texture *texture, int tile, const lk_job *job,
                              lk_error *err) {
    lk_image image;
    lk_status status = lk_texture_tile(&image, texture, tile, err);
    if (status) return status;
    const lk_exr_channel channels[] = {{"R", lk_image_plane(&image, 0), false},
                                       {"G", lk_image_plane(&image, 1), false},
                                       {"B", lk_image_plane(&image, 2), false}};
    status = lk_exr_write_layers(
        path, &(lk_exr_layers){image.width, image.height, 3, channels, .acescg = true, .comment = "ACEScg"},
        job, err);
    lk_image_free(&image);
    return status;
}

lk_status lk_level_write_exr(const lk_level *level, const char *stem, const lk_texture *texture, bool wide,
                             lk_file_facts facts, lk_error *err) {
    const bool acescg = !strcmp(facts.color_space, "ACEScg");
    char path[PATH_MAX];
    lk_status status;
    for (int tile = 0; tile < texture->tile_count; tile++) {
        LK_TRY(lk_level_add(path, level, lk_level_map_name(level, stem, tile, "exr").text, facts, err));
        if (acescg) LK_TRY(write_acescg(path, texture, tile, level->job, err));
    }
    LK_TRY(lk_output_path(path, &level->bundle->folder, err, "%s%s", level->home, stem));
    if (!acescg) status = lk_texture_write(path, texture, wide, level->job, err);
done:
    return status;
}
