// Scanline EXR through OpenEXRCore. A scan's maps are uncompressed, since every codec takes several times as
// long as the writing that it saves. Layers, which are kept by the thousand, have PIZ, the quickest good one.
#include "core/image/write.h"

#include "core/file.h"
#include "core/image/exr_runs.h"
#include "core/image/exr_setup.h"
#include "core/image/exr_zip.h"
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

// Gives where the next row goes.
static uint8_t *store_row(uint8_t *out, const float *values, int count, bool wide) {
    if (!wide) halves_from_floats((uint16_t *)out, values, count);
    for (int x = 0; wide && x < count; x++)
        memcpy(out + (size_t)x * sizeof(float), &(uint32_t){htole32(bits_of(values[x]))}, sizeof(float));
    return out + (size_t)count * (wide ? sizeof(float) : sizeof(uint16_t));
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

static exr_result_t write_header(exr_context_t exr, const lk_image *image, lk_exr_form form) {
    static const char *const colours[] = {"R", "G", "B"};
    int part;
    exr_result_t result = exr_add_part(exr, NULL, EXR_STORAGE_SCANLINE, &part);
    if (!result)
        result = exr_initialize_required_attr_simple(exr, part, image->width, image->height,
                                                     form == LK_EXR_HALVES ? EXR_COMPRESSION_NONE
                                                                           : EXR_COMPRESSION_RLE);
    for (int c = 0; !result && c < (image->channels == 1 ? 1 : 3); c++)
        result = exr_add_channel(exr, part, image->channels == 1 ? "Y" : colours[c],
                                 form == LK_EXR_PACKED_FLOATS ? EXR_PIXEL_FLOAT : EXR_PIXEL_HALF,
                                 EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    return result ? result : exr_write_header(exr);
}

struct lk_exr_writer {
    char path[PATH_MAX], buffer[BUFFER_BYTES];
    lk_image shape; // no pixels
    exr_sink sink;
    exr_context_t exr;
    lk_exr_form form;
    size_t row_bytes;
    uint8_t *row; // and after it, room to pack it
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

// Leaves the header to be written. The caller frees `out` even after a failure.
static lk_status start(lk_exr_writer **out, const char *path, lk_error *err) {
    lk_status status = LK_ALLOCATE(*out, 1, err);
    if (status) return status;
    lk_exr_writer *writer = *out;
    (void)snprintf(writer->path, sizeof writer->path, "%s", path);
    status = lk_file_create(&writer->sink.stream, path, err);
    if (status) return status;
    (void)setvbuf(writer->sink.stream, writer->buffer, _IOFBF, BUFFER_BYTES);
    exr_context_initializer_t setup = lk_exr_quiet_setup();
    setup.user_data = &writer->sink, setup.write_fn = on_write;
    const exr_result_t result = exr_start_write(&writer->exr, path, EXR_WRITE_FILE_DIRECTLY, &setup);
    return result ? finish(writer, result, err) : LK_OK;
}

lk_status lk_exr_writer_open(lk_exr_writer **out, const char *path, int width, int height, int channels,
                             lk_error *err) {
    return lk_exr_writer_open_as(out, path, &(lk_image){width, height, channels, NULL}, LK_EXR_HALVES, err);
}

lk_status lk_exr_writer_open_as(lk_exr_writer **out, const char *path, const lk_image *shape,
                                lk_exr_form form, lk_error *err) {
    assert(shape->channels == 1 || shape->channels == 3);
    lk_exr_writer *writer;
    lk_status status;
    LK_TRY(start(&writer, path, err));
    writer->shape = *shape, writer->form = form;
    writer->row_bytes =
        (size_t)shape->width * (size_t)shape->channels * (form == LK_EXR_PACKED_FLOATS ? 4 : 2);
    LK_TRY(LK_ALLOCATE(writer->row, writer->row_bytes + lk_exr_runs_room(writer->row_bytes), err));
    const exr_result_t result = write_header(writer->exr, &writer->shape, form);
    if (result) status = finish(writer, result, err);
done:
    if (status) lk_exr_writer_free(writer);
    *out = status ? NULL : writer;
    return status;
}

lk_status lk_exr_writer_append(lk_exr_writer *writer, const lk_image *rows, lk_error *err) {
    assert(rows->width == writer->shape.width && rows->channels == writer->shape.channels &&
           writer->next_row + rows->height <= writer->shape.height);
    exr_result_t result = EXR_ERR_SUCCESS;
    for (int y = 0; !result && y < rows->height; y++) {
        uint8_t *row = writer->row, *end = row;
        for (int c = rows->channels - 1; c >= 0; c--) // stored in the order of their names
            end = store_row(end, lk_image_row(rows, c, y), rows->width, writer->form == LK_EXR_PACKED_FLOATS);
        size_t size = writer->row_bytes;
        const size_t packed = writer->form == LK_EXR_HALVES ? size : lk_exr_pack_runs(end, row, size);
        if (packed < size) row = end, size = packed; // a reader knows a plain row by its size
        result = exr_write_scanline_chunk(writer->exr, 0, writer->next_row++, row, size);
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

static exr_result_t write_layers_header(exr_context_t exr, const lk_exr_layers *layers) {
    static const exr_attr_chromaticities_t srgb = {0.64f, 0.33f, 0.3f, 0.6f, 0.15f, 0.06f, 0.3127f, 0.329f};
    static const exr_attr_chromaticities_t ap1 = {0.713f, 0.293f, 0.165f,   0.83f,
                                                  0.128f, 0.044f, 0.32168f, 0.33767f};
    static const exr_compression_t codecs[] = {EXR_COMPRESSION_PIZ, EXR_COMPRESSION_ZIP,
                                               EXR_COMPRESSION_NONE};
    int part;
    exr_result_t result = exr_add_part(exr, NULL, EXR_STORAGE_SCANLINE, &part);
    if (!result)
        result = exr_initialize_required_attr_simple(exr, part, layers->width, layers->height,
                                                     codecs[layers->compression]);
    if (!result && layers->pixel_aspect > 0)
        result = exr_set_pixel_aspect_ratio(exr, part, layers->pixel_aspect);
    for (const lk_exr_channel *c = layers->channels; !result && c < layers->channels + layers->channel_count;
         c++)
        result = exr_add_channel(exr, part, c->name, c->wide ? EXR_PIXEL_FLOAT : EXR_PIXEL_HALF,
                                 EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    if (!result)
        result = exr_attr_set_chromaticities(exr, part, "chromaticities", layers->acescg ? &ap1 : &srgb);
    if (!result) result = exr_attr_set_string(exr, part, "comments", layers->comment);
    if (!result && layers->stereo)
        result = exr_attr_set_string_vector(exr, part, "multiView", 2, (const char *[]){"left", "right"});
    return result ? result : exr_write_header(exr);
}

// In place of the library's own, which is scalar and lets infinities and NaN into halves.
static exr_result_t pack_chunk(exr_encode_pipeline_t *encoder) {
    uint8_t *out = encoder->packed_buffer;
    const int width = encoder->chunk.width;
    for (int y = 0; y < encoder->chunk.height; y++)
        for (int c = 0; c < encoder->channel_count; c++) {
            const exr_coding_channel_info_t *channel = &encoder->channels[c];
            const float *row = (const float *)channel->encode_from_ptr + (size_t)y * (size_t)width;
            out = store_row(out, row, width, channel->data_type == EXR_PIXEL_FLOAT);
        }
    encoder->packed_bytes = (uint64_t)(out - (uint8_t *)encoder->packed_buffer);
    return EXR_ERR_SUCCESS;
}

static exr_result_t leave_to_caller(exr_encode_pipeline_t *encoder) { return (void)encoder, EXR_ERR_SUCCESS; }

static exr_result_t compress_chunk(exr_encode_pipeline_t *encoder, exr_context_t exr,
                                   const lk_exr_layers *layers, int top) {
    exr_chunk_info_t chunk;
    exr_result_t result = exr_write_scanline_chunk_info(exr, 0, top, &chunk);
    if (!result) result = exr_encoding_initialize(exr, 0, &chunk, encoder);
    if (result) return result;
    for (int c = 0; c < encoder->channel_count; c++) { // in the order of their names
        exr_coding_channel_info_t *channel = &encoder->channels[c];
        const lk_exr_channel *source = layers->channels;
        while (strcmp(source->name, channel->channel_name) != 0) source++;
        channel->encode_from_ptr = (const uint8_t *)(source->plane + (size_t)top * (size_t)layers->width);
    }
    result = exr_encoding_choose_default_routines(exr, 0, encoder);
    encoder->convert_and_pack_fn = pack_chunk;
    if (layers->compression == LK_EXR_ZIP) encoder->compress_fn = lk_exr_zip;
    encoder->yield_until_ready_fn = encoder->write_fn = leave_to_caller; // chunks must be written in order
    return result ? result : exr_encoding_run(exr, 0, encoder);
}

static exr_result_t write_chunks(exr_context_t exr, const lk_exr_layers *layers, const lk_job *job) {
    int rows;
    exr_result_t result = exr_get_scanlines_per_chunk(exr, 0, &rows);
    if (result) return result;
#pragma omp parallel for ordered schedule(dynamic) num_threads(lk_job_threads(job))
    for (int top = 0; top < layers->height; top += rows) {
        exr_encode_pipeline_t encoder = {0};
        const exr_result_t compressed = compress_chunk(&encoder, exr, layers, top);
#pragma omp ordered
        if (!result)
            result = compressed ? compressed
                                : exr_write_scanline_chunk(exr, 0, top, encoder.compressed_buffer,
                                                           encoder.compressed_bytes);
        if (encoder.channels) exr_encoding_destroy(exr, &encoder);
    }
    return result;
}

lk_status lk_exr_write_layers(const char *path, const lk_exr_layers *layers, const lk_job *job,
                              lk_error *err) {
    lk_exr_writer *writer;
    lk_status status = start(&writer, path, err);
    if (!status) {
        const exr_result_t result = write_layers_header(writer->exr, layers);
        status = finish(writer, result ? result : write_chunks(writer->exr, layers, job), err);
    }
    lk_exr_writer_free(writer);
    return status;
}
