#include "core/image/store.h"

#include "core/memory.h"

#include <inttypes.h>

lk_status lk_store_check_size(const char *path, int64_t width, int64_t height, lk_error *err) {
    if (width > 0 && height > 0 && width <= LK_PHOTO_MAX_SIDE && height <= LK_PHOTO_MAX_SIDE &&
        width * height <= LK_PHOTO_MAX_PIXELS)
        return LK_OK;
    return lk_fail(err, LK_BAD_INPUT,
                   "%s: %" PRId64 "x%" PRId64 " pixels; the limits are 1 to %d a side and %d megapixels",
                   path, width, height, LK_PHOTO_MAX_SIDE, LK_PHOTO_MAX_PIXELS / 1000000);
}

size_t lk_store_sample_bytes(const lk_photo_store *store) {
    return store->kind == LK_STORE_UINT8 ? 1 : store->kind == LK_STORE_FLOAT ? 4 : 2;
}

lk_status lk_store_create(lk_photo *photo, lk_store_kind kind, int64_t width, int64_t height, int samples,
                          const char *path, lk_error *err) {
    lk_status status = lk_store_check_size(path, width, height, err);
    if (status) return status;
    photo->width = (int)width, photo->height = (int)height, photo->channels = samples < 3 ? 1 : 3;
    lk_photo_store *store = photo->store;
    store->kind = kind;
    store->pixel_stride = (size_t)samples;
    store->row_stride = (size_t)samples * (size_t)width;
    store->channel_stride = 1;
    store->memory = lk_allocate(store->row_stride * (size_t)height, lk_store_sample_bytes(store), err);
    store->samples = store->memory;
    return store->memory ? LK_OK : LK_NO_MEMORY;
}

void lk_store_make_planar(lk_photo *photo) {
    photo->store->pixel_stride = 1;
    photo->store->row_stride = (size_t)photo->width;
    photo->store->channel_stride = (size_t)photo->width * (size_t)photo->height;
}
