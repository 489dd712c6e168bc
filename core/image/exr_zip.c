// A chunk that deflating does not shrink is stored as it is.
#include "core/image/exr_zip.h"

#include "core/image/exr_bytes.h"

#include <libdeflate.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// Photographs have few repeats, so searching harder gains little.
enum { LEVEL = 1 };

exr_result_t lk_exr_zip(exr_encode_pipeline_t *encoder) {
    const size_t size = encoder->packed_bytes;
    uint8_t *work = malloc(2 * size);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    const bool ready = work && compressor;
    if (ready) {
        lk_exr_difference_bytes(work, encoder->packed_buffer, size / 2);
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
    if (!result) lk_exr_sum_bytes(decoder->unpacked_buffer, work, size / 2);
    libdeflate_free_decompressor(decompressor);
    free(work);
    return result;
}
