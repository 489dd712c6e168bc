#include "reconstruct/masks/mask.h"

#include "core/file.h"
#include "core/image/photo.h"
#include "core/memory.h"

#include <png.h>
#include <zlib.h>

// Corners of the colour cube, so that a blend of two is always nearest to one of those two.
static const png_color palette[LK_CLASS_COUNT] = {
    [LK_CLASS_BACKGROUND] = {0, 0, 0}, [LK_CLASS_SKIN] = {255, 255, 255}, [LK_CLASS_HAIR] = {255, 0, 255},
    [LK_CLASS_EYE] = {0, 0, 255},      [LK_CLASS_MOUTH] = {255, 0, 0},    [LK_CLASS_CLOTH] = {0, 255, 0}};

lk_status lk_mask_create(lk_mask *out, const lk_camera *camera, int bin, lk_error *err) {
    const lk_camera binned = lk_camera_binned(camera, bin);
    *out = (lk_mask){binned.width, binned.height, bin, NULL};
    return LK_ALLOCATE(out->classes, (size_t)out->width * (size_t)out->height, err);
}

void lk_mask_free(lk_mask *mask) {
    free(mask->classes);
    *mask = (lk_mask){0};
}

// libpng's simple interface would take several times as long as finding the mask does.
static void write_rows(png_structp png, png_infop info, const lk_mask *mask, const lk_camera *camera,
                       png_bytep row) {
    png_set_IHDR(png, info, (png_uint_32)camera->width, (png_uint_32)camera->height, 4,
                 PNG_COLOR_TYPE_PALETTE, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_set_PLTE(png, info, palette, LK_CLASS_COUNT);
    png_set_check_for_invalid_index(png, 0);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    for (int y = 0; y < camera->height; y++) {
        for (int x = 0; y % mask->bin == 0 && x < camera->width; x += 2)
            row[x / 2] = (png_byte)(lk_mask_at(mask, x, y) << 4 | lk_mask_at(mask, x + 1, y));
        png_write_row(png, row);
    }
    png_write_end(png, NULL);
}

static void stop_writing(png_structp png, const char *message) {
    (void)message;
    png_longjmp(png, 1);
}

static bool encode(FILE *file, png_structp png, png_infop info, const lk_mask *mask, const lk_camera *camera,
                   png_bytep row) {
    if (setjmp(png_jmpbuf(png))) return false;
    png_init_io(png, file);
    write_rows(png, info, mask, camera, row);
    return true;
}

lk_status lk_mask_write(const char *path, const lk_mask *mask, const lk_camera *camera, lk_error *err) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, stop_writing, NULL);
    png_infop info = png_create_info_struct(png);
    png_bytep row;
    FILE *file;
    lk_status status;
    LK_TRY(LK_ALLOCATE(row, (camera->width + 1) / 2, err));
    LK_TRY(lk_file_create(&file, path, err));
    const bool encoded = info && encode(file, png, info, mask, camera, row);
    LK_TRY(lk_file_finish(file, path, err));
    if (!encoded) status = lk_fail(err, LK_NO_MEMORY, "%s: out of memory", path);
done:
    png_destroy_write_struct(&png, &info);
    free(row);
    return status;
}

LK_KERNEL static void match_palette(uint8_t *restrict classes, const lk_tile *restrict tile, int row,
                                    int count) {
    for (int i = 0; i < count; i++) {
        const lk_vec3 seen =
            lk_scale((lk_vec3){tile->rgb[0][row][i], tile->rgb[1][row][i], tile->rgb[2][row][i]}, 255);
        float least = INFINITY;
        int nearest = 0;
#pragma GCC unroll 6
        for (int c = 0; c < LK_CLASS_COUNT; c++) {
            const lk_vec3 apart = lk_sub(seen, (lk_vec3){palette[c].red, palette[c].green, palette[c].blue});
            nearest = lk_dot(apart, apart) < least ? c : nearest;
            least = lk_min(lk_dot(apart, apart), least);
        }
        classes[i] = (uint8_t)nearest;
    }
}

lk_status lk_mask_read(lk_mask *out, const char *path, const lk_camera *camera, const lk_job *job,
                       lk_error *err) {
    *out = (lk_mask){0};
    lk_photo photo;
    lk_status status;
    LK_TRY(lk_photo_read(&photo, path, &(lk_photo_options){.linear = true}, err)); // the codes as stored
    if (photo.width != camera->width || photo.height != camera->height)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: %dx%d pixels, expected %dx%d as in its camera's maps", path,
                       photo.width, photo.height, camera->width, camera->height));
    LK_TRY(lk_mask_create(out, camera, 1, err));
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < photo.height; y += LK_TILE_HEIGHT)
        for (int x = 0; x < photo.width; x += LK_TILE_WIDTH) {
            const lk_rect rect = lk_tile_rect(x, y, photo.width, photo.height);
            lk_tile tile;
            lk_photo_linearize(&tile, &photo, rect);
            for (int row = 0; row < rect.height; row++)
                match_palette(out->classes + (size_t)(y + row) * (size_t)photo.width + x, &tile, row,
                              rect.width);
        }
done:
    lk_photo_free(&photo);
    return status;
}
