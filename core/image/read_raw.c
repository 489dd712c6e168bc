#include "core/image/codec.h"
#include <libraw/libraw.h>
#include <string.h>

lk_status lk_codec_read_raw(lk_photo *photo, lk_photo_file *file, lk_error *err) {
    libraw_data_t *raw = libraw_init(0);
    if (!raw) return lk_fail(err, LK_NO_MEMORY, "%s: out of memory", file->path);
    lk_status status = LK_OK;
    if (libraw_open_buffer(raw, file->bytes, file->size) || libraw_unpack(raw) || !raw->rawdata.raw_image ||
        raw->idata.filters < 1000)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: not a Bayer raw file that LibRaw can read", file->path));
    const libraw_image_sizes_t *sizes = &raw->sizes;
    const libraw_colordata_t *color = &raw->color;
    LK_TRY(lk_store_create(photo, LK_STORE_BAYER, sizes->width, sizes->height, 1, file->path, err));
    lk_photo_store *store = photo->store;
    photo->channels = 3;
    for (size_t y = 0; y < sizes->height; y++)
        memcpy((uint16_t *)store->samples + y * sizes->width,
               raw->rawdata.raw_image + (y + sizes->top_margin) * sizes->raw_pitch / 2 + sizes->left_margin,
               sizes->width * sizeof(uint16_t));
    for (int y = 0; y < 2; y++)
        for (int x = 0; x < 2; x++) {
            int colour = libraw_COLOR(raw, y, x);
            const unsigned *cblack = color->cblack;
            unsigned black = color->black + cblack[colour];
            if (cblack[4] && cblack[5]) black += cblack[6 + y % cblack[4] * cblack[5] + x % cblack[5]];
            store->colour[y][x] = colour == 3 ? 1 : colour;
            store->black[y][x] = (float)black;
        }
    photo->facts = (lk_photo_facts){.format = "raw", .black = store->black[0][0], .white = (float)color->maximum};
    store->scale = 1 / (photo->facts.white - photo->facts.black);
    store->clip = photo->facts.white;
    for (int c = 0; c < 3; c++) {
        photo->facts.balance[c] = color->cam_mul[c] > 0 ? color->cam_mul[c] / color->cam_mul[1] : 1;
        for (int row = 0; row < 3; row++)
            photo->srgb_from_camera[row][c] = color->rgb_cam[row][c] * photo->facts.balance[c];
    }
done:
    libraw_close(raw);
    return status;
}
