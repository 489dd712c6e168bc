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

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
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
    for (int c = 0; !result && c < (image->channels == 1 ? 1 : 3); c++)
        result = exr_add_channel(exr, part, image->channels == 1 ? "Y" : colours[c], EXR_PIXEL_HALF,
                                 EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    return result ? result : exr_write_header(exr);
}

struct lk_exr_writer {
    char path[PATH_MAX], buffer[BUFFER_BYTES];
    lk_image shape; // no pixels
    exr_sink sink;
    exr_context_t exr;
    uint16_t *row;
    int next_row;
};

// Closes the file, and reports `result` or any failed write.
static lk_status finish(lk_exr_writer *writer, exr_result_t result, lk_error *err) {
    const exr_result_t finished = exr_finish(&writer->exr);
    errno = writer->sink.error;
    const lk_status status = lk_file_finish(writer->sink.stream, writer->path, err);
    writer->sink.stream = NULL;
    if (status || !(result || finished)) return status;
    return lk_fail(err, LK_IO_FAILED, "%s: cannot be written: %s", writer->path,
                   exr_get_default_error_message(result ? result : finished));
}

lk_status lk_exr_writer_open(lk_exr_writer **out, const char *path, int width, int height, int channels,
                             lk_error *err) {
    assert(channels == 1 || channels == 3);
    lk_exr_writer *writer;
    lk_status status;
    LK_TRY(LK_ALLOCATE(writer, 1, err));
    (void)snprintf(writer->path, sizeof writer->path, "%s", path);
    writer->shape = (lk_image){width, height, channels, NULL};
    LK_TRY(LK_ALLOCATE(writer->row, width * channels, err));
    LK_TRY(lk_file_create(&writer->sink.stream, path, err));
    (void)setvbuf(writer->sink.stream, writer->buffer, _IOFBF, BUFFER_BYTES);
    exr_context_initializer_t setup = lk_exr_quiet_setup();
    setup.user_data = &writer->sink, setup.write_fn = on_write;
    exr_result_t result = exr_start_write(&writer->exr, path, EXR_WRITE_FILE_DIRECTLY, &setup);
    if (!result) result = write_header(writer->exr, &writer->shape);
    if (result) status = finish(writer, result, err);
done:
    if (status) lk_exr_writer_free(writer);
    *out = status ? NULL : writer;
    return status;
}

lk_status lk_exr_writer_append(lk_exr_writer *writer, const lk_image *rows, lk_error *err) {
    assert(rows->width == writer->shape.width && rows->channels == writer->shape.channels &&
           writer->next_row + rows->height <= writer->shape.height);
    const size_t width = (size_t)rows->width,
                 row_bytes = width * (size_t)rows->channels * sizeof *writer->row;
    exr_result_t result = EXR_ERR_SUCCESS;
    for (int y = 0; !result && y < rows->height; y++) {
        for (int c = 0; c < rows->channels; c++) // stored in the order of their names
            halves_from_floats(writer->row + (size_t)c * width, lk_image_row(rows, rows->channels - 1 - c, y),
                               rows->width);
        result = exr_write_scanline_chunk(writer->exr, 0, writer->next_row++, writer->row, row_bytes);
    }
    return result || writer->next_row == writer->shape.height ? finish(writer, result, err) : LK_OK;
}

void lk_exr_writer_free(lk_exr_writer *writer) {
    if (!writer) return;
    lk_error ignored;
    if (writer->sink.stream) (void)finish(writer, EXR_ERR_SUCCESS, &ignored);
    free(writer->row);
    free(writer);
}

lk_status lk_image_write_exr(const char *path, const lk_image *image, lk_error *err) {
    lk_exr_writer *writer;
    lk_status status = lk_exr_writer_open(&writer, path, image->width, image->height, image->channels, err);
    if (!status) status = lk_exr_writer_append(writer, image, err);
    lk_exr_writer_free(writer);
    return status;
}
