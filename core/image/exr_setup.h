// core/image/exr_setup.h: what reading and writing EXR share. Private to core/image/.
#pragma once
#include "core/image/exr_runs.h"
#include "core/image/exr_zip.h"
#include "core/image/image.h"

#include <openexr.h>

static inline void lk_exr_ignore_message(exr_const_context_t exr, exr_result_t code, const char *message) {
    (void)exr, (void)code, (void)message;
}

// The defaults, but for printing errors.
static inline exr_context_initializer_t lk_exr_quiet_setup(void) {
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = lk_exr_ignore_message;
    return setup;
}

static inline lk_status lk_exr_check(exr_result_t result, const char *path, lk_error *err) {
    if (result == EXR_ERR_SUCCESS) return LK_OK;
    return lk_fail(err, LK_BAD_INPUT, "%s: damaged or cut-off EXR: %s", path,
                   exr_get_default_error_message(result));
}

// What the file uses that we cannot read, or NULL.
static inline const char *lk_exr_unsupported(exr_storage_t storage, exr_compression_t compression,
                                             const exr_attr_chlist_t *list) {
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED) return "deep samples";
    if (compression > EXR_COMPRESSION_B44A) return "DWA compression";
    for (int i = 0; i < list->num_channels; i++) {
        const exr_attr_chlist_entry_t *channel = &list->entries[i];
        if (channel->x_sampling != 1 || channel->y_sampling != 1) return "subsampled colour";
        // OpenEXRCore 3.1 mixes these channels up.
        if (compression >= EXR_COMPRESSION_B44 && channel->pixel_type != EXR_PIXEL_HALF)
            return "32-bit channels under B44 compression";
    }
    return NULL;
}

// The library's routines for the decoder's chunk, or ours where they are quicker.
static inline exr_result_t lk_exr_choose_routines(exr_decode_pipeline_t *decoder, exr_const_context_t exr) {
    const exr_result_t result = exr_decoding_choose_default_routines(exr, 0, decoder);
    const uint8_t coding = decoder->chunk.compression;
    if (coding == EXR_COMPRESSION_ZIP || coding == EXR_COMPRESSION_ZIPS)
        decoder->decompress_fn = lk_exr_unzip;
    if (coding == EXR_COMPRESSION_RLE) decoder->decompress_fn = lk_exr_unpack_runs;
    return result;
}

// Decodes a chunk to the top left of `out`, which has a plane for each of the file's channels:
// OpenEXRCore 3.1 gets some interleaved layouts wrong in silence. `decoder` starts zeroed.
static inline exr_result_t lk_exr_decode(const lk_image *out, exr_decode_pipeline_t *decoder,
                                         exr_context_t exr, const exr_chunk_info_t *chunk) {
    if (chunk->width > out->width || chunk->height > out->height) return EXR_ERR_BAD_CHUNK_LEADER;
    if (chunk->compression == EXR_COMPRESSION_NONE && chunk->packed_size != chunk->unpacked_size)
        return EXR_ERR_BAD_CHUNK_LEADER;
    exr_result_t result = decoder->channels ? exr_decoding_update(exr, 0, chunk, decoder)
                                            : exr_decoding_initialize(exr, 0, chunk, decoder);
    if (result) return result;
    for (int i = 0; i < decoder->channel_count; i++) {
        exr_coding_channel_info_t *channel = &decoder->channels[i];
        channel->decode_to_ptr = (uint8_t *)lk_image_plane(out, i);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = channel->user_pixel_stride = sizeof(float);
        channel->user_line_stride = out->width * (int)sizeof(float);
    }
    result = lk_exr_choose_routines(decoder, exr);
    return result ? result : exr_decoding_run(exr, 0, decoder);
}
