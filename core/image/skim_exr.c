#include "core/image/skim_exr.h"

#include "core/image/exr_setup.h"

static exr_result_t decode_row(const lk_image *row, exr_decode_pipeline_t *decoder, exr_context_t exr,
                               int y) {
    exr_chunk_info_t chunk;
    exr_result_t result = exr_read_scanline_chunk_info(exr, 0, y, &chunk);
    if (result) return result;
    if (chunk.width != row->width || chunk.height != 1) return EXR_ERR_BAD_CHUNK_LEADER;
    result = decoder->channels ? exr_decoding_update(exr, 0, &chunk, decoder)
                               : exr_decoding_initialize(exr, 0, &chunk, decoder);
    if (result) return result;
    for (int c = 0; c < row->channels; c++) {
        exr_coding_channel_info_t *channel = &decoder->channels[row->channels - 1 - c]; // stored as B, G, R
        channel->decode_to_ptr = (uint8_t *)lk_image_plane(row, c);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = channel->user_pixel_stride = sizeof(float);
        channel->user_line_stride = row->width * (int)sizeof(float);
    }
    result = exr_decoding_choose_default_routines(exr, 0, decoder);
    return result ? result : exr_decoding_run(exr, 0, decoder);
}

static void shrink_row(const lk_image *out, int y, const lk_image *row, int bin) {
    for (int c = 0; c < row->channels; c++)
        for (int x = 0, from = 0; x < out->width; x++, from += bin) {
            const int count = lk_min_int(bin, row->width - from);
            const float *run = lk_image_plane(row, c) + from;
            float sum = 0;
            for (int i = 0; i < count; i++) sum += run[i];
            lk_image_row(out, c, y)[x] = sum / (float)count;
        }
}

static lk_status check(exr_result_t result, const char *path, lk_error *err) {
    return result ? lk_fail(err, LK_IO_FAILED, "%s: cannot be read back: %s", path,
                            exr_get_default_error_message(result))
                  : LK_OK;
}

lk_status lk_exr_skim(lk_image *out, const char *path, int bin, lk_error *err) {
    const exr_context_initializer_t setup = lk_exr_quiet_setup();
    exr_context_t exr = NULL;
    exr_decode_pipeline_t decoder = {0};
    exr_attr_box2i_t window;
    const exr_attr_chlist_t *list;
    lk_image row = {0};
    lk_status status;
    *out = (lk_image){0};
    LK_TRY(check(exr_start_read(&exr, path, &setup), path, err));
    LK_TRY(check(exr_get_data_window(exr, 0, &window), path, err));
    LK_TRY(check(exr_get_channels(exr, 0, &list), path, err));
    const int width = window.max.x + 1, height = window.max.y + 1;
    LK_TRY(lk_image_create(&row, width, 1, list->num_channels, err));
    LK_TRY(lk_image_create(out, (width + bin - 1) / bin, (height + bin - 1) / bin, row.channels, err));
    for (int y = 0; y < out->height; y++) {
        LK_TRY(check(decode_row(&row, &decoder, exr, lk_min_int(y * bin + bin / 2, height - 1)), path, err));
        shrink_row(out, y, &row, bin);
    }
done:
    if (decoder.channels) exr_decoding_destroy(exr, &decoder);
    exr_finish(&exr);
    lk_image_free(&row);
    if (status) lk_image_free(out);
    return status;
}
