// The format deflates a chunk's even bytes and then its odd ones, each as 128 more than its difference from
// the one before. A chunk that this does not shrink is stored as it is.
#include "core/image/exr_zip.h"

#include "core/kernel.h"

#include <libdeflate.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// Photographs have few repeats, so searching harder gains little.
enum { LEVEL = 1 };

LK_KERNEL static void difference_bytes(uint8_t *restrict out, const uint8_t *restrict bytes, size_t pairs) {
    for (size_t i = 1; i < pairs; i++) {
        out[i] = (uint8_t)(bytes[2 * i] - bytes[2 * i - 2] + 128);
        out[pairs + i] = (uint8_t)(bytes[2 * i + 1] - bytes[2 * i - 1] + 128);
    }
    out[0] = bytes[0], out[pairs] = (uint8_t)(bytes[1] - bytes[2 * pairs - 2] + 128);
}

LK_KERNEL static void sum_bytes(uint8_t *restrict out, uint8_t *restrict differences, size_t pairs) {
    uint8_t sum = 128;
    for (size_t i = 0; i < 2 * pairs; i++) differences[i] = sum += differences[i] ^ 128;
    for (size_t i = 0; i < pairs; i++) out[2 * i] = differences[i], out[2 * i + 1] = differences[pairs + i];
}

exr_result_t lk_exr_zip(exr_encode_pipeline_t *encoder) {
    const size_t size = encoder->packed_bytes;
    uint8_t *work = malloc(2 * size);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    const bool ready = work && compressor;
    if (ready) {
        difference_bytes(work, encoder->packed_buffer, size / 2);
        const size_t shrunk = libdeflate_zlib_compress(compressor, work, size, work + size, size - 1);
        memcpy(encoder->packed_buffer, work + size, shrunk);
        encoder->compressed_buffer = encoder->packed_buffer,
        encoder->compressed_bytes = shrunk ? shrunk : size;
    }
    libdeflate_free_compressor(compressor);
    free(work);
    return ready ? EXR_ERR_SUCCESS : EXR_ERR_OUT_OF_MEMORY;
}

exr_result_t lk_exr_unzip(exr_decode_pipeline_t *decoder) {
    const size_t size = decoder->chunk.unpacked_size;
    if (decoder->chunk.packed_size == size)
        return memmove(decoder->unpacked_buffer, decoder->packed_buffer, size), EXR_ERR_SUCCESS;
    uint8_t *work = malloc(size);
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    exr_result_t result = work && decompressor ? EXR_ERR_SUCCESS : EXR_ERR_OUT_OF_MEMORY;
    if (!result && libdeflate_zlib_decompress(decompressor, decoder->packed_buffer,
                                              decoder->chunk.packed_size, work, size, NULL))
        result = EXR_ERR_CORRUPT_CHUNK;
    if (!result) sum_bytes(decoder->unpacked_buffer, work, size / 2);
    libdeflate_free_decompressor(decompressor);
    free(work);
    return result;
}
