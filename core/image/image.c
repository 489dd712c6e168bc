#include "core/image/image.h"

#include "core/memory.h"

#include <string.h>

lk_status lk_image_create(lk_image *out, int width, int height, int channels, lk_error *err) {
    lk_image image = {width, height, channels, NULL};
    lk_status status = LK_ALLOCATE(image.pixels, lk_image_area(&image) * (size_t)channels, err);
    *out = status ? (lk_image){0} : image;
    return status;
}

lk_status lk_image_copy(lk_image *out, const lk_image *image, lk_error *err) {
    lk_status status = lk_image_create(out, image->width, image->height, image->channels, err);
    if (!status)
        memcpy(out->pixels, image->pixels, lk_image_area(image) * (size_t)image->channels * sizeof(float));
    return status;
}

void lk_image_free(lk_image *image) {
    free(image->pixels);
    *image = (lk_image){0};
}
