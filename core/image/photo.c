#include "core/image/photo.h"

#include "core/image/codec.h"
#include "core/image/srgb.h"
#include "core/memory.h"
#include "core/whole_file.h"

#include <string.h>

// Room for the largest picture as four floats a pixel.
static const uint64_t max_file_bytes = (uint64_t)4 << 30;

static lk_status load(lk_photo_file *file, lk_error *err) {
    char *bytes;
    const lk_status status = lk_file_read(&bytes, &file->size, file->path, max_file_bytes, err);
    file->bytes = (void *)bytes;
    return status || file->size ? status : lk_fail(err, LK_BAD_INPUT, "%s: the file is empty", file->path);
}

size_t lk_photo_file_copy(void *out, const lk_photo_file *file, uint64_t offset, size_t count) {
    if (offset >= file->size) return 0;
    if (count > file->size - offset) count = file->size - offset;
    memcpy(out, file->bytes + offset, count);
    return count;
}

static bool starts_with(const lk_photo_file *file, const char *magic, size_t length) {
    return file->size >= length && memcmp(file->bytes, magic, length) == 0;
}

// Most raw formats are TIFF files whose first picture is a thumbnail.
static lk_status decode_tiff(lk_photo *photo, lk_photo_file *file, lk_error *err) {
    if (file->tags.raw || lk_codec_raw_pixels(file) > file->tags.first_pixels)
        return lk_codec_read_raw(photo, file, err);
    lk_tiff_tags_describe(photo, file->bytes, file->size);
    return lk_codec_read_tiff(photo, file, err);
}

static lk_status decode(lk_photo *photo, lk_photo_file *file, lk_error *err) {
    if (starts_with(file, "\x89PNG", 4)) return lk_codec_read_png(photo, file, err);
    if (starts_with(file, "\xff\xd8\xff", 3)) return lk_codec_read_jpeg(photo, file, err);
    if (starts_with(file, "v/1\x01", 4)) return lk_codec_read_exr(photo, file, err);
    file->tags = lk_tiff_tags_read(file->bytes, file->size);
    if (file->tags.cut_off) return lk_fail(err, LK_BAD_INPUT, "%s: the file is cut off", file->path);
    if (starts_with(file, "II*\0", 4) || starts_with(file, "MM\0*", 4)) return decode_tiff(photo, file, err);
    bool big_tiff = starts_with(file, "II+\0", 4) || starts_with(file, "MM\0+", 4);
    return big_tiff ? lk_codec_read_tiff(photo, file, err) : lk_codec_read_raw(photo, file, err);
}

static lk_status tabulate_codes(lk_photo_store *store, bool srgb, lk_error *err) {
    unsigned count = store->kind == LK_STORE_UINT8 ? UINT8_MAX + 1 : UINT16_MAX + 1;
    lk_status status = LK_ALLOCATE(store->linear_from_code, count, err);
    for (unsigned code = 0; !status && code < count; code++) {
        float value = (float)code / (float)(count - 1);
        store->linear_from_code[code] = srgb ? lk_linear_from_srgb(value) : value;
    }
    return status;
}

lk_status lk_photo_read(lk_photo *out, const char *path, const lk_photo_options *options, lk_error *err) {
    lk_photo_file file = {.path = path, .options = options ? *options : (lk_photo_options){0}};
    *out = (lk_photo){.orientation = 1, .srgb_from_camera = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    lk_status status;
    LK_TRY(load(&file, err));
    LK_TRY(LK_ALLOCATE(out->store, 1, err));
    LK_TRY(decode(out, &file, err));
    if (out->store->kind == LK_STORE_UINT8 || out->store->kind == LK_STORE_UINT16)
        LK_TRY(tabulate_codes(out->store, out->facts.srgb && !file.options.codes, err));
done:
    free(file.bytes);
    if (status) lk_photo_free(out);
    return status;
}

void lk_photo_free(lk_photo *photo) {
    if (photo->store) {
        free(photo->store->memory);
        free(photo->store->linear_from_code);
    }
    free(photo->store);
    *photo = (lk_photo){0};
}

void lk_photo_match_scale(lk_photo *photo, const lk_photo *reference) {
    if (!lk_photo_is_raw(photo) || !lk_photo_is_raw(reference)) return;
    memcpy(photo->facts.balance, reference->facts.balance, sizeof photo->facts.balance);
    // White levels wander by a fifth or so from shot to shot. Further apart, the bit depths differ,
    // and so the counts do.
    float ratio = photo->store->scale / reference->store->scale;
    if (ratio > 1 / 1.5f && ratio < 1.5f) photo->store->scale = reference->store->scale;
}

size_t lk_photo_bytes(const lk_photo *photo) {
    const lk_photo_store *store = photo->store;
    const size_t planes = store->channel_stride > store->row_stride ? (size_t)photo->channels : 1;
    return planes * store->row_stride * (size_t)photo->height * lk_store_sample_bytes(store);
}
