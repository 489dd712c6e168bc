// Scanline EXR through OpenEXRCore. Uncompressed, since every codec takes several times as long as the
// writing that it saves.
#include "core/image/write.h"

#include "core/file.h"
#include "core/image/exr_setup.h"
#include "core/memory.h"

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <math.h>
#include <omp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
    BAND_ROWS = 16,
    // The library writes a row at a time. Large aligned writes let the kernel cache the file in large
    // pages, which is several times faster.
    BUFFER_BYTES = 1 << 19,
};

typedef struct {
    FILE *stream;
    uint64_t position;
    int error; // errno, after a failure
} exr_sink;

LK_INLINE uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// Rounds to nearest, ties to even.
LK_KERNEL static void halves_from_floats(uint16_t *restrict out, const float *restrict values, int count) {
#pragma omp simd
    for (int i = 0; i < count; i++) {
        float size = lk_min(lk_max(fabsf(values[i]), 0), 65504); // NaN becomes 0
        uint32_t bits = bits_of(size), sign = size > 0 ? bits_of(values[i]) >> 16 & 0x8000 : 0;
        // The exponent's bias falls from 127 to 15, and 13 bits are rounded away.
        uint32_t normal = (bits - (112u << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
        // Beside 0.5 a float's last place is 2^-24, as is that of the smallest halves.
        uint32_t tiny = bits_of(size + 0.5f) - bits_of(0.5f);
        out[i] = htole16((uint16_t)(sign | (size < 0x1p-14f ? tiny : normal)));
    }
}

static bool move_to(exr_sink *sink, uint64_t offset) {
    if (offset == sink->position) return true;
    if (offset < sink->position) return !fseeko(sink->stream, (off_t)offset, SEEK_SET);
    // The table of rows is filled in last. Seeking over it would put every later write out of line.
    for (; sink->position < offset; sink->position++)
        if (putc(0, sink->stream) == EOF) return false;
    return true;
}

static int64_t on_write(exr_const_context_t exr, void *handle, const void *bytes, uint64_t count,
                        uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)exr, (void)report;
    exr_sink *sink = handle;
    if (!move_to(sink, offset) || fwrite(bytes, 1, count, sink->stream) != count) {
        sink->error = errno;
        return -1;
    }
    sink->position = offset + count;
    return (int64_t)count;
}

static exr_result_t write_header(exr_context_t exr, const lk_image *image) {
    static const char *const colours[] = {"R", "G", "B"};
    int part;
    exr_result_t result = exr_add_part(exr, NULL, EXR_STORAGE_SCANLINE, &part);
    if (!result)
        result =
            exr_initialize_required_attr_simple(exr, part, image->width, image->height, EXR_COMPRESSION_NONE);
    for (int c = 0; !result && c < image->channels; c++)
        result = exr_add_channel(exr, part, image->channels == 1 ? "Y" : colours[c], EXR_PIXEL_HALF,
                                 EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    return result ? result : exr_write_header(exr);
}

// Threads convert bands of rows side by side, and write them in turn.
static exr_result_t write_rows(exr_context_t exr, const lk_image *image, uint16_t *bands, int threads) {
    size_t width = (size_t)image->width, row_length = width * (size_t)image->channels;
    exr_result_t result = EXR_ERR_SUCCESS;
#pragma omp parallel for ordered schedule(dynamic) num_threads(threads)
    for (int top = 0; top < image->height; top += BAND_ROWS) {
        uint16_t *band = bands + (size_t)omp_get_thread_num() * BAND_ROWS * row_length, *at = band;
        int bottom = lk_min_int(top + BAND_ROWS, image->height);
        for (int y = top; y < bottom; y++)
            for (int c = image->channels - 1; c >= 0; c--, at += width) // in the order of their names
                halves_from_floats(at, lk_image_row(image, c, y), image->width);
#pragma omp ordered
        for (int y = top; !result && y < bottom; y++, band += row_length)
            result = exr_write_scanline_chunk(exr, 0, y, band, row_length * sizeof *band);
    }
    return result;
}

static exr_result_t write_file(exr_sink *sink, const char *path, const lk_image *image, uint16_t *bands,
                               int threads) {
    exr_context_initializer_t setup = lk_exr_quiet_setup();
    setup.user_data = sink, setup.write_fn = on_write;
    exr_context_t exr = NULL;
    exr_result_t result = exr_start_write(&exr, path, EXR_WRITE_FILE_DIRECTLY, &setup);
    if (!result) result = write_header(exr, image);
    if (!result) result = write_rows(exr, image, bands, threads);
    exr_result_t finished = exr_finish(&exr);
    return result ? result : finished;
}

lk_status lk_image_write_exr(const char *path, const lk_image *image, const lk_job *job, lk_error *err) {
    assert(image->channels == 1 || image->channels == 3);
    int threads = lk_min_int(lk_job_threads(job), 2); // one converts as fast as the other can write
    uint16_t *bands = NULL;
    char *buffer = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(bands, threads * BAND_ROWS * image->width * image->channels, err));
    LK_TRY(LK_ALLOCATE(buffer, BUFFER_BYTES, err));
    exr_sink sink = {0};
    LK_TRY(lk_file_create(&sink.stream, path, err));
    (void)setvbuf(sink.stream, buffer, _IOFBF, BUFFER_BYTES);
    exr_result_t result = write_file(&sink, path, image, bands, threads);
    errno = sink.error; // it may have been met on another thread
    LK_TRY(lk_file_finish(sink.stream, path, err));
    if (result)
        status = lk_fail(err, LK_IO_FAILED, "%s: cannot be written: %s", path,
                         exr_get_default_error_message(result));
done:
    free(buffer);
    free(bands);
    return status;
}
