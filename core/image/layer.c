#include "core/image/layer.h"

#include "core/file.h"
#include "core/image/exr_setup.h"
#include "core/image/store.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CHUNK_BYTES = 1 << 30, MAX_OFFSET_PX = 1 << 24 };

#define LARGEST_HALF 65504.0f

typedef struct {
    const char *path;
    exr_context_t exr;
    const exr_attr_chlist_t *list;
    const char *view; // NULL in a file with none
    bool first_view;  // whose channels may leave its name out
    bool tiled;
    int chosen[4]; // the file's channel for each plane, or -1
    lk_rect data;  // within the display window
    int first_row; // of the data, as the file counts
    lk_layer_facts facts;
} opened;

static int find_named(const opened *file, const char *layer, const char *view, const char *last) {
    char name[600];
    (void)snprintf(name, sizeof name, "%s%s%s%s%s", layer, *layer ? "." : "", view, *view ? "." : "", last);
    for (int i = 0; i < file->list->num_channels; i++)
        if (!strcmp(file->list->entries[i].name.str, name)) return i;
    return -1;
}

static int find(const opened *file, const char *layer, const char *last) {
    const int found = file->view ? find_named(file, layer, file->view, last) : -1;
    return found < 0 && file->first_view ? find_named(file, layer, "", last) : found;
}

static bool find_set(opened *file, const char *layer, const char *letters) {
    for (size_t c = 0; c < 4; c++)
        file->chosen[c] = c < strlen(letters) ? find(file, layer, (char[]){letters[c], 0}) : -1;
    return file->chosen[0] >= 0 && file->chosen[1] >= 0;
}

static lk_status choose_channels(opened *file, const char *layer, lk_error *err) {
    int *chosen = file->chosen;
    if (find_set(file, layer, "RGBA")) {
        if (chosen[3] < 0) chosen[3] = find(file, "", "A");
        return LK_OK;
    }
    if (find_set(file, layer, "XYZW") || find_set(file, layer, "uv")) return LK_OK;
    int grey = find(file, layer, "Y");
    if (grey < 0) grey = find(file, "", strcmp(layer, "depth") ? layer : "Z");
    if (grey < 0 && !*layer && file->list->num_channels == 1) grey = 0;
    chosen[0] = chosen[1] = chosen[2] = grey, chosen[3] = find(file, layer, "A");
    if (grey >= 0) return LK_OK;
    char names[1024] = "";
    for (int i = 0; i < file->list->num_channels; i++)
        (void)snprintf(names + strlen(names), sizeof names - strlen(names), " %s",
                       file->list->entries[i].name.str);
    return lk_fail(err, LK_BAD_INPUT, "%s: has no layer \"%s\"; its channels are%s", file->path,
                   *layer ? layer : "RGB", names);
}

static void choose_view(opened *file, int eye) {
    const exr_attribute_t *views;
    file->first_view = true;
    if (exr_get_attribute_by_name(file->exr, 0, "multiView", &views) || views->type != EXR_ATTR_STRING_VECTOR)
        return;
    int places[2] = {-1, -1};
    for (int i = 0; i < views->stringvector->n_strings; i++)
        for (int side = 0; side < 2; side++)
            if (!strcmp(views->stringvector->strings[i].str, side ? "right" : "left")) places[side] = i;
    file->facts.stereo = places[0] >= 0 && places[1] >= 0;
    if (file->facts.stereo) file->view = eye ? "right" : "left", file->first_view = places[eye] == 0;
}

static lk_status read_windows(opened *file, lk_error *err) {
    exr_attr_box2i_t boxes[2];
    lk_status status;
    LK_TRY(lk_exr_check(exr_get_display_window(file->exr, 0, &boxes[0]), file->path, err));
    LK_TRY(lk_exr_check(exr_get_data_window(file->exr, 0, &boxes[1]), file->path, err));
    lk_rect rects[2];
    for (int i = 0; i < 2; i++) {
        const int64_t width = (int64_t)boxes[i].max.x - boxes[i].min.x + 1,
                      height = (int64_t)boxes[i].max.y - boxes[i].min.y + 1;
        LK_TRY(lk_store_check_size(file->path, width, height, err));
        if (llabs(boxes[i].min.x) > MAX_OFFSET_PX || llabs(boxes[i].min.y) > MAX_OFFSET_PX)
            return lk_exr_check(EXR_ERR_INVALID_ATTR, file->path, err);
        rects[i] = (lk_rect){boxes[i].min.x - boxes[0].min.x, boxes[i].min.y - boxes[0].min.y, (int)width,
                             (int)height};
    }
    file->facts.width = rects[0].width, file->facts.height = rects[0].height;
    file->data = rects[1], file->first_row = boxes[1].min.y;
    status =
        lk_exr_check(exr_get_pixel_aspect_ratio(file->exr, 0, &file->facts.pixel_aspect), file->path, err);
done:
    return status;
}

// The caller finishes file->exr even after a failure.
static lk_status open_layer(opened *file, const char *layer, int eye, lk_error *err) {
    exr_context_initializer_t setup = lk_exr_quiet_setup();
    setup.flags = EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
    exr_storage_t storage;
    exr_compression_t compression;
    FILE *stream;
    size_t size;
    lk_status status;
    LK_TRY(lk_file_open(&stream, &size, file->path, err));
    (void)fclose(stream);
    LK_TRY(lk_exr_check(exr_start_read(&file->exr, file->path, &setup), file->path, err));
    LK_TRY(lk_exr_check(exr_get_storage(file->exr, 0, &storage), file->path, err));
    LK_TRY(lk_exr_check(exr_get_compression(file->exr, 0, &compression), file->path, err));
    LK_TRY(lk_exr_check(exr_get_channels(file->exr, 0, &file->list), file->path, err));
    const char *feature = lk_exr_unsupported(storage, compression, file->list);
    if (feature)
        return lk_fail(err, LK_BAD_INPUT, "%s: an EXR with %s cannot be read; save it flat, with ZIP or PIZ",
                       file->path, feature);
    file->tiled = storage == EXR_STORAGE_TILED;
    LK_TRY(read_windows(file, err));
    choose_view(file, eye);
    status = choose_channels(file, layer ? layer : "", err);
done:
    return status;
}

lk_status lk_layer_describe(lk_layer_facts *out, const char *path, const char *layer, lk_error *err) {
    opened file = {.path = path};
    const lk_status status = open_layer(&file, layer, 0, err);
    exr_finish(&file.exr);
    *out = file.facts;
    return status;
}

typedef uint16_t loose_half __attribute__((aligned(1), may_alias));
typedef uint32_t loose_word __attribute__((aligned(1), may_alias));

LK_INLINE float float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// In place of the library's own, which is scalar.
LK_KERNEL static void floats_from_samples(float *restrict out, const uint8_t *restrict samples,
                                          exr_pixel_type_t type, int count) {
    const loose_half *halves = (const loose_half *)samples;
    const loose_word *words = (const loose_word *)samples;
    if (type == EXR_PIXEL_HALF) {
#pragma omp simd
        for (int i = 0; i < count; i++) {
            const int32_t half = le16toh(halves[i]), bits = half & 0x7fff;
            // The exponent's bias rises from 15 to 127. The smallest halves count in 2^-24.
            const float size =
                bits < 0x400 ? (float)bits * 0x1p-24f : float_of((uint32_t)(bits + (112 << 10)) << 13);
            const float finite = bits > 0x7c00 ? 0 : lk_min(size, LARGEST_HALF);
            out[i] = half & 0x8000 ? -finite : finite;
        }
    } else if (type == EXR_PIXEL_FLOAT) {
#pragma omp simd
        for (int i = 0; i < count; i++) {
            const float value = float_of(le32toh(words[i]));
            out[i] = fabsf(value) <= FLT_MAX ? value
                     : value > 0             ? LARGEST_HALF
                     : value < 0             ? -LARGEST_HALF
                                             : 0;
        }
    } else {
        for (int i = 0; i < count; i++) out[i] = (float)le32toh(words[i]);
    }
}

// The chunk's corner lies at (left, top) of `out`.
static void place_chunk(const lk_image *out, const opened *file, const exr_decode_pipeline_t *decoder,
                        int left, int top) {
    const int from = lk_max_int(left, 0), count = lk_min_int(left + decoder->chunk.width, out->width) - from;
    const uint8_t *samples = decoder->unpacked_buffer;
    for (int y = top; count > 0 && y < lk_min_int(top + decoder->chunk.height, out->height); y++) {
        for (int i = 0; i < decoder->channel_count; i++) {
            const exr_coding_channel_info_t *channel = &decoder->channels[i];
            for (int c = 0; c < 4 && y >= 0; c++)
                if (file->chosen[c] == i)
                    floats_from_samples(lk_image_row(out, c, y) + from,
                                        samples + (from - left) * channel->bytes_per_element,
                                        channel->data_type, count);
            samples += decoder->chunk.width * channel->bytes_per_element;
        }
        for (int c = 2; c < 4 && y >= 0; c++) {
            float *row = lk_image_row(out, c, y) + from;
            for (int x = 0; file->chosen[c] < 0 && x < count; x++) row[x] = c == 3 ? 1 : 0;
        }
    }
}

static exr_result_t leave_packed(exr_decode_pipeline_t *decoder) { return (void)decoder, EXR_ERR_SUCCESS; }

static exr_result_t read_chunk(const lk_image *out, const opened *file, exr_decode_pipeline_t *decoder,
                               lk_rect at) {
    exr_chunk_info_t chunk;
    exr_result_t result =
        file->tiled ? exr_read_tile_chunk_info(file->exr, 0, at.x / at.width, at.y / at.height, 0, 0, &chunk)
                    : exr_read_scanline_chunk_info(file->exr, 0, file->first_row + at.y, &chunk);
    if (result) return result;
    if (chunk.unpacked_size > MAX_CHUNK_BYTES || !chunk.packed_size ||
        (chunk.compression == EXR_COMPRESSION_NONE && chunk.packed_size != chunk.unpacked_size))
        return EXR_ERR_BAD_CHUNK_LEADER;
    result = decoder->channels ? exr_decoding_update(file->exr, 0, &chunk, decoder)
                               : exr_decoding_initialize(file->exr, 0, &chunk, decoder);
    if (!result) result = lk_exr_choose_routines(decoder, file->exr);
    decoder->unpack_and_convert_fn = leave_packed;
    if (!result) result = exr_decoding_run(file->exr, 0, decoder);
    if (!result) place_chunk(out, file, decoder, file->data.x + at.x, file->data.y + at.y);
    return result;
}

static exr_result_t read_chunks(const lk_image *out, const opened *file, const lk_job *job) {
    int width = file->data.width, height;
    const exr_result_t sized = file->tiled ? exr_get_tile_sizes(file->exr, 0, 0, 0, &width, &height)
                                           : exr_get_scanlines_per_chunk(file->exr, 0, &height);
    if (sized || width < 1 || height < 1) return EXR_ERR_INVALID_ATTR;
    exr_result_t result = EXR_ERR_SUCCESS;
#pragma omp parallel num_threads(lk_job_threads(job)) reduction(max : result)
    {
        exr_decode_pipeline_t decoder = {0};
        result = EXR_ERR_SUCCESS;
#pragma omp for schedule(dynamic)
        for (int y = 0; y < file->data.height; y += height)
            for (int x = 0; !result && x < file->data.width; x += width)
                result = read_chunk(out, file, &decoder, (lk_rect){x, y, width, height});
        if (decoder.channels) exr_decoding_destroy(file->exr, &decoder);
    }
    return result;
}

lk_status lk_layer_read(const lk_image *out, const char *path, const char *layer, int eye, const lk_job *job,
                        lk_error *err) {
    opened file = {.path = path};
    lk_status status;
    LK_TRY(open_layer(&file, layer, eye, err));
    if (file.facts.width != out->width || file.facts.height != out->height)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: is %dx%d pixels, expected %dx%d", path, file.facts.width,
                       file.facts.height, out->width, out->height));
    if (memcmp(&file.data, &(lk_rect){0, 0, out->width, out->height}, sizeof file.data) != 0)
        memset(out->pixels, 0, 4 * lk_image_area(out) * sizeof *out->pixels);
    status = lk_exr_check(read_chunks(out, &file, job), file.path, err);
done:
    exr_finish(&file.exr);
    return status;
}
