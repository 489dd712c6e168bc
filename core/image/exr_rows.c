#include "core/image/exr_rows.h"

#include "core/file.h"
#include "core/image/exr_setup.h"
#include "core/image/photo.h"
#include "core/memory.h"

#include <string.h>

enum { MAX_CHANNELS = 4 };

struct lk_exr_rows {
    char path[PATH_MAX];
    exr_context_t exr;
    exr_decode_pipeline_t decoder;
    lk_image chunk; // a plane for each of the file's channels
    int chosen[3];  // which are red, green and blue
    int first_row;  // of the file's data window
    int chunk_top;  // the row that `chunk` starts at, or -1
};

// Gives how many, or 0 if the file is no map.
static int choose_channels(int chosen[3], const exr_attr_chlist_t *list) {
    unsigned found = 0;
    for (int i = 0; i < list->num_channels; i++) {
        const exr_attr_chlist_entry_t *channel = &list->entries[i];
        if (channel->x_sampling != 1 || channel->y_sampling != 1) return 0;
        for (int c = 0; c < 3; c++)
            if (!strcmp(channel->name.str, (const char *[]){"R", "G", "B"}[c]))
                chosen[c] = i, found |= 1u << c;
    }
    if (found == 7) return list->num_channels <= MAX_CHANNELS ? 3 : 0;
    return list->num_channels == 1;
}

static lk_status read_header(lk_exr_rows *rows, lk_image *shape, lk_error *err) {
    exr_storage_t storage;
    exr_compression_t compression;
    exr_attr_box2i_t window;
    const exr_attr_chlist_t *list;
    int chunk_height;
    lk_status status;
    LK_TRY(lk_exr_check(exr_get_storage(rows->exr, 0, &storage), rows->path, err));
    LK_TRY(lk_exr_check(exr_get_compression(rows->exr, 0, &compression), rows->path, err));
    LK_TRY(lk_exr_check(exr_get_data_window(rows->exr, 0, &window), rows->path, err));
    LK_TRY(lk_exr_check(exr_get_channels(rows->exr, 0, &list), rows->path, err));
    const int64_t width = (int64_t)window.max.x - window.min.x + 1;
    const int64_t height = (int64_t)window.max.y - window.min.y + 1;
    const int channels = choose_channels(rows->chosen, list);
    if (storage != EXR_STORAGE_SCANLINE || compression >= EXR_COMPRESSION_B44 || !channels || width < 1 ||
        height < 1 || width > LK_PHOTO_MAX_SIDE || height > LK_PHOTO_MAX_SIDE)
        return lk_fail(
            err, LK_BAD_INPUT,
            "%s: expected scanlines of RGB or one channel, plain, ZIP or PIZ, up to %d pixels a side",
            rows->path, LK_PHOTO_MAX_SIDE);
    LK_TRY(lk_exr_check(exr_get_scanlines_per_chunk(rows->exr, 0, &chunk_height), rows->path, err));
    *shape = (lk_image){(int)width, (int)height, channels, NULL};
    rows->first_row = window.min.y, rows->chunk_top = -1;
    status = lk_image_create(&rows->chunk, shape->width, chunk_height, list->num_channels, err);
done:
    return status;
}

lk_status lk_exr_rows_open(lk_exr_rows **out, lk_image *shape, const char *path, lk_error *err) {
    exr_context_initializer_t setup = lk_exr_quiet_setup();
    setup.flags = EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
    lk_exr_rows *rows = NULL;
    FILE *file;
    size_t size_bytes;
    lk_status status;
    LK_TRY(lk_file_open(&file, &size_bytes, path, err)); // for its message, and so as not to wait on a pipe
    (void)fclose(file);
    LK_TRY(LK_ALLOCATE(rows, 1, err));
    (void)snprintf(rows->path, sizeof rows->path, "%s", path);
    LK_TRY(lk_exr_check(exr_start_read(&rows->exr, path, &setup), rows->path, err));
    status = read_header(rows, shape, err);
done:
    if (status) lk_exr_rows_free(rows);
    *out = status ? NULL : rows;
    return status;
}

void lk_exr_rows_free(lk_exr_rows *rows) {
    if (!rows) return;
    if (rows->decoder.channels) exr_decoding_destroy(rows->exr, &rows->decoder);
    exr_finish(&rows->exr);
    lk_image_free(&rows->chunk);
    free(rows);
}

lk_status lk_exr_rows_read(const float *out[3], lk_exr_rows *rows, int y, lk_error *err) {
    const int top = y - y % rows->chunk.height;
    if (top != rows->chunk_top) {
        exr_chunk_info_t chunk;
        exr_result_t result = exr_read_scanline_chunk_info(rows->exr, 0, rows->first_row + top, &chunk);
        if (!result) result = lk_exr_decode(&rows->chunk, &rows->decoder, rows->exr, &chunk);
        rows->chunk_top = result ? -1 : top;
        if (result) return lk_exr_check(result, rows->path, err);
    }
    for (int c = 0; c < 3; c++) out[c] = lk_image_row(&rows->chunk, rows->chosen[c], y - top);
    return LK_OK;
}
