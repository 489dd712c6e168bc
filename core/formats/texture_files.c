#include "core/formats/texture.h"

#include "core/file.h"
#include "core/geometry/uv.h"
#include "core/image/exr_rows.h"

#include <libgen.h>
#include <string.h>

lk_status lk_texture_path(char out[PATH_MAX], const char *stem, const int *tiles, int tile_count, int tile,
                          lk_error *err) {
    return tile_count == 1 && tiles[0] == LK_FIRST_UV_TILE
               ? lk_path_format(out, err, "%s.exr", stem)
               : lk_path_format(out, err, "%s.%d.exr", stem, tiles[tile]);
}

LK_KERNEL static void texture_add_binned(float *restrict out, const float *restrict row, int count, int bin) {
    const float share = 1 / (float)(bin * bin);
    if (bin == 1)
        memcpy(out, row, (size_t)count * sizeof *out);
    else
        for (int k = 0; k < bin; k++)
            for (int x = 0; x < count; x++) out[x] += row[x * bin + k] * share;
}

static lk_status read_band(const lk_texture *out, int tile, int top, const lk_image *band, lk_exr_rows *rows,
                           int bin, lk_error *err) {
    memset(band->pixels, 0, lk_image_area(band) * (size_t)band->channels * sizeof(float));
    for (int y = 0; y < band->height * bin; y++) {
        const float *row[3];
        const lk_status status = lk_exr_rows_read(row, rows, top * bin + y, err);
        if (status) return status;
        for (int c = 0; c < band->channels; c++)
            texture_add_binned(lk_image_row(band, c, y / bin), row[c], band->width, bin);
    }
    return lk_texture_store(out, tile, 0, top, band, err);
}

// Every `stride`th band from `first` on, of a file that must be `size` texels a side.
static lk_status read_bands(const lk_texture *out, int tile, const char *path, int size, int first,
                            int stride, lk_error *err) {
    lk_exr_rows *rows;
    lk_image shape, band = {0};
    lk_status status;
    LK_TRY(lk_exr_rows_open(&rows, &shape, path, err));
    if (shape.width != size || shape.height != size || shape.channels != out->channels)
        LK_TRY(lk_fail(err, LK_BAD_INPUT,
                       "%s: %dx%d texels of %d channels, expected %dx%d of %d as in the first tile", path,
                       shape.width, shape.height, shape.channels, size, size, out->channels));
    LK_TRY(lk_image_create(&band, out->size, lk_min_int(LK_TEXTURE_BLOCK, out->size), out->channels, err));
    for (int i = first; i < out->blocks_across; i += stride)
        LK_TRY(read_band(out, tile, i * LK_TEXTURE_BLOCK, &band, rows, size / out->size, err));
done:
    lk_image_free(&band);
    lk_exr_rows_free(rows);
    return status;
}

static lk_status read_shape(lk_image *shape, const char *path, lk_error *err) {
    lk_exr_rows *rows;
    const lk_status status = lk_exr_rows_open(&rows, shape, path, err);
    lk_exr_rows_free(rows);
    if (status) return status;
    if (shape->width == shape->height && shape->width <= LK_TEXTURE_MAX_SIZE &&
        !(shape->width & (shape->width - 1)))
        return LK_OK;
    return lk_fail(err, LK_BAD_INPUT,
                   "%s: %dx%d texels, expected a square whose side is a power of two, up to %d", path,
                   shape->width, shape->height, LK_TEXTURE_MAX_SIZE);
}

lk_status lk_texture_read(lk_texture *out, const char *stem, const int *tiles, int tile_count, int most_size,
                          const lk_job *job, lk_error *err) {
    *out = (lk_texture){0};
    if (!tile_count) return LK_OK;
    const int threads = lk_job_threads(job);
    char path[PATH_MAX];
    lk_image shape;
    lk_status status;
    LK_TRY(lk_texture_path(path, stem, tiles, tile_count, 0, err));
    LK_TRY(read_shape(&shape, path, err));
    int size = shape.width;
    while (most_size > 0 && size > most_size) size /= 2;
    LK_TRY(lk_texture_create(out, size, shape.channels, tiles, tile_count, err));
    for (int tile = 0; !status && tile < tile_count; tile++) {
        LK_TRY(lk_job_check(job, err));
        LK_TRY(lk_texture_path(path, stem, tiles, tile_count, tile, err));
#pragma omp parallel for num_threads(threads)
        for (int i = 0; i < threads; i++) {
            lk_error own;
            const lk_status outcome = read_bands(out, tile, path, shape.width, i, threads, &own);
            lk_keep_failure(&status, err, outcome, &own);
        }
    }
done:
    if (status) lk_texture_free(out);
    return status;
}

lk_status lk_texture_writer_open(lk_exr_writer **out, const char *path, int size, int channels, bool wide,
                                 lk_error *err) {
    char folder[PATH_MAX];
    lk_status status;
    *out = NULL;
    LK_TRY(lk_path_format(folder, err, "%s", path));
    LK_TRY(lk_folder_make(dirname(folder), err));
    status = lk_exr_writer_open_as(out, path, &(lk_image){size, size, channels, NULL},
                                   wide ? LK_EXR_PACKED_FLOATS : LK_EXR_PACKED_HALVES, err);
done:
    return status;
}

lk_status lk_texture_write(const char *stem, const lk_texture *texture, bool wide, const lk_job *job,
                           lk_error *err) {
    char path[PATH_MAX];
    lk_exr_writer *writer = NULL;
    lk_image row;
    lk_status status;
    LK_TRY(lk_image_create(&row, texture->size, 1, texture->channels, err));
    for (int tile = 0; tile < texture->tile_count; tile++) {
        LK_TRY(lk_job_check(job, err));
        LK_TRY(lk_texture_path(path, stem, texture->tiles, texture->tile_count, tile, err));
        lk_exr_writer_free(writer);
        LK_TRY(lk_texture_writer_open(&writer, path, texture->size, texture->channels, wide, err));
        for (int y = 0; y < texture->size; y++) {
            lk_texture_fetch(&row, texture, tile, 0, y);
            LK_TRY(lk_exr_writer_append(writer, &row, err));
        }
    }
done:
    lk_exr_writer_free(writer);
    lk_image_free(&row);
    return status;
}
