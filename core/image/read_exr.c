// The data window of an EXR's first part, at its top level, through OpenEXRCore.
#include "core/image/codec.h"
#include "core/image/exr_setup.h"

#include <string.h>

// A chunk's samples, over all channels. Scanline chunks of 64 channels at the greatest width fit.
enum { MAX_CHUNK_SAMPLES = 1 << 28 };

typedef struct {
    const lk_photo_file *file;
    lk_photo *photo;
    exr_context_t exr;
    int chosen[3]; // the file's channel for each of the photo's
    exr_decode_pipeline_t decoder;
    lk_image chunk; // a plane for each of the file's channels
} exr_reader;

static int64_t on_read(exr_const_context_t exr, void *handle, void *out, uint64_t count, uint64_t offset,
                       exr_stream_error_func_ptr_t report) {
    (void)exr, (void)report;
    return (int64_t)lk_photo_file_copy(out, ((exr_reader *)handle)->file, offset, count);
}

static int64_t on_size(exr_const_context_t exr, void *handle) {
    return (void)exr, (int64_t)((exr_reader *)handle)->file->size;
}

// The channel whose name is the first `layer_length` bytes of `layer` and then `name`, or -1.
static int find_channel(const exr_attr_chlist_t *list, const char *layer, size_t layer_length,
                        const char *name) {
    for (int i = 0; i < list->num_channels; i++) {
        const char *full = list->entries[i].name.str;
        if (strncmp(full, layer, layer_length) == 0 && strcmp(full + layer_length, name) == 0) return i;
    }
    return -1;
}

static bool find_rgb(int out[3], const exr_attr_chlist_t *list, const char *layer, size_t layer_length) {
    static const char *const names[] = {"R", "G", "B"};
    for (int c = 0; c < 3; c++) out[c] = find_channel(list, layer, layer_length, names[c]);
    return out[0] >= 0 && out[1] >= 0 && out[2] >= 0;
}

// R, G and B; else Y; else the only channel; else the first layer with R, G and B. Gives how many.
static int choose_channels(int out[3], const exr_attr_chlist_t *list) {
    if (find_rgb(out, list, "", 0)) return 3;
    out[0] = list->num_channels == 1 ? 0 : find_channel(list, "", 0, "Y");
    if (out[0] >= 0) return 1;
    for (int i = 0; i < list->num_channels; i++) {
        const char *name = list->entries[i].name.str, *dot = strrchr(name, '.');
        if (dot && find_rgb(out, list, name, (size_t)(dot + 1 - name))) return 3;
    }
    return 0;
}

static void place_chunk(const exr_reader *reader, const exr_chunk_info_t *chunk, int left, int top) {
    const lk_photo *photo = reader->photo;
    lk_image all = {photo->width, photo->height, photo->channels, photo->store->samples};
    for (int c = 0; c < all.channels; c++)
        for (int y = 0; y < lk_min_int(chunk->height, all.height - top); y++)
            memcpy(lk_image_row(&all, c, top + y) + left, lk_image_row(&reader->chunk, reader->chosen[c], y),
                   (size_t)lk_min_int(chunk->width, all.width - left) * sizeof(float));
}

static exr_result_t read_chunks(exr_reader *reader, bool tiled, int first_row) {
    exr_result_t result = EXR_ERR_SUCCESS;
    exr_chunk_info_t chunk;
    int width = reader->chunk.width, height = reader->chunk.height;
    for (int y = 0; !result && y < reader->photo->height; y += height)
        for (int x = 0; !result && x < reader->photo->width; x += width) {
            result = tiled ? exr_read_tile_chunk_info(reader->exr, 0, x / width, y / height, 0, 0, &chunk)
                           : exr_read_scanline_chunk_info(reader->exr, 0, first_row + y, &chunk);
            if (!result) result = lk_exr_decode(&reader->chunk, &reader->decoder, reader->exr, &chunk);
            if (!result) place_chunk(reader, &chunk, x, y);
        }
    if (result || !tiled) return result;
    // The smallest level comes last, so finding it shows that the file is whole.
    int levels_x, levels_y;
    result = exr_get_tile_levels(reader->exr, 0, &levels_x, &levels_y);
    return result ? result
                  : exr_read_tile_chunk_info(reader->exr, 0, 0, 0, levels_x - 1, levels_y - 1, &chunk);
}

static lk_status allocate_chunk(exr_reader *reader, bool tiled, int channels, lk_error *err) {
    reader->chunk.width = reader->photo->width;
    lk_status status = lk_exr_check(
        tiled ? exr_get_tile_sizes(reader->exr, 0, 0, 0, &reader->chunk.width, &reader->chunk.height)
              : exr_get_scanlines_per_chunk(reader->exr, 0, &reader->chunk.height),
        reader->file->path, err);
    if (status) return status;
    int64_t area = (int64_t)reader->chunk.width * reader->chunk.height;
    if (area < 1 || area > MAX_CHUNK_SAMPLES / channels)
        return lk_fail(err, LK_BAD_INPUT, "%s: %d channels in blocks of %dx%d pixels are too many to read",
                       reader->file->path, channels, reader->chunk.width, reader->chunk.height);
    return lk_image_create(&reader->chunk, reader->chunk.width, reader->chunk.height, channels, err);
}

static lk_status read_part(exr_reader *reader, lk_error *err) {
    exr_storage_t storage;
    exr_compression_t compression;
    exr_attr_box2i_t window;
    const exr_attr_chlist_t *list;
    lk_photo *photo = reader->photo;
    const char *path = reader->file->path;
    lk_status status;
    LK_TRY(lk_exr_check(exr_get_storage(reader->exr, 0, &storage), reader->file->path, err));
    LK_TRY(lk_exr_check(exr_get_compression(reader->exr, 0, &compression), reader->file->path, err));
    LK_TRY(lk_exr_check(exr_get_data_window(reader->exr, 0, &window), reader->file->path, err));
    LK_TRY(lk_exr_check(exr_get_channels(reader->exr, 0, &list), reader->file->path, err));
    const char *feature = lk_exr_unsupported(storage, compression, list);
    if (feature)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: an EXR with %s cannot be read; save it as plain RGB with ZIP or PIZ", path,
                       feature);
    int channels = choose_channels(reader->chosen, list);
    if (!channels)
        return lk_fail(err, LK_BAD_INPUT, "%s: the EXR has neither R, G and B channels nor Y", path);

    LK_TRY(lk_store_create(photo, LK_STORE_FLOAT, (int64_t)window.max.x - window.min.x + 1,
                           (int64_t)window.max.y - window.min.y + 1, channels, path, err));
    lk_store_make_planar(photo);
    photo->facts.bits = list->entries[reader->chosen[0]].pixel_type == EXR_PIXEL_HALF ? 16 : 32;
    LK_TRY(allocate_chunk(reader, storage == EXR_STORAGE_TILED, list->num_channels, err));
    LK_TRY(lk_exr_check(read_chunks(reader, storage == EXR_STORAGE_TILED, window.min.y), reader->file->path,
                        err));
done:
    return status;
}

lk_status lk_codec_read_exr(lk_photo *photo, const lk_photo_file *file, lk_error *err) {
    photo->facts.format = "EXR";
    exr_reader reader = {.file = file, .photo = photo};
    exr_context_initializer_t setup = lk_exr_quiet_setup();
    setup.user_data = &reader, setup.read_fn = on_read, setup.size_fn = on_size;
    setup.flags = EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
    lk_status status = lk_exr_check(exr_start_read(&reader.exr, file->path, &setup), reader.file->path, err);
    if (!status) status = read_part(&reader, err);
    if (reader.decoder.channels) exr_decoding_destroy(reader.exr, &reader.decoder);
    exr_finish(&reader.exr);
    lk_image_free(&reader.chunk);
    return status;
}
