#include "render/footage/still.h"

#include "core/file.h"

#include <stb/stb_image.h>
#include <string.h>

// By its content. Gives the size of a PNG or a JPEG, and leaves that of others.
static lk_status sniff(bool *is_exr, int *width, int *height, const char *path, const char *layer,
                       lk_error *err) {
    FILE *file;
    size_t size;
    const lk_status status = lk_file_open(&file, &size, path, err);
    if (status) return status;
    char magic[4] = "";
    *is_exr = fread(magic, sizeof magic, 1, file) && !memcmp(magic, "v/1\x01", 4);
    rewind(file);
    int across, down, channels;
    if ((!memcmp(magic, "\x89PNG", 4) || !memcmp(magic, "\xff\xd8\xff", 3)) &&
        stbi_info_from_file(file, &across, &down, &channels))
        *width = across, *height = down;
    (void)fclose(file);
    if (!size) return lk_fail(err, LK_BAD_INPUT, "%s: the file is empty", path);
    return layer && !*is_exr
               ? lk_fail(err, LK_BAD_INPUT, "%s: has no layer \"%s\"; only an EXR has layers", path, layer)
               : LK_OK;
}

lk_status lk_still_describe(lk_layer_facts *out, const char *path, const char *layer, bool quickly,
                            lk_error *err) {
    bool is_exr;
    lk_status status = sniff(&is_exr, &out->width, &out->height, path, layer, err);
    if (!status && is_exr) return lk_layer_describe(out, path, layer, err);
    if (status || quickly || out->width) return status;
    lk_photo photo;
    status = lk_photo_read(&photo, path, NULL, err);
    out->width = photo.width, out->height = photo.height;
    lk_photo_free(&photo);
    return status;
}

static void read_band(const lk_image *out, const lk_photo *photo, int top) {
    lk_tile tile;
    for (int left = 0; left < out->width; left += LK_TILE_WIDTH) {
        const lk_rect rect = lk_tile_rect(left, top, out->width, out->height);
        lk_photo_linearize(&tile, photo, rect);
        for (int i = 0; i < 3 * rect.height; i++)
            memcpy(lk_image_row(out, i % 3, top + i / 3) + left, tile.rgb[i % 3][i / 3],
                   (size_t)rect.width * sizeof(float));
    }
    float matrix[9];
    memcpy(matrix, photo->srgb_from_camera, sizeof matrix);
    for (int y = top; y < lk_min_int(top + LK_TILE_HEIGHT, out->height); y++) {
        if (lk_photo_is_raw(photo)) lk_colors_transform(out, y, matrix);
        if (photo->facts.alpha) lk_photo_read_alpha(lk_image_row(out, 3, y), photo, y);
    }
}

lk_status lk_still_read(const lk_image *out, lk_stored *stored, const char *path, const char *layer, int eye,
                        const lk_job *job, lk_error *err) {
    *stored = (lk_stored){LK_TRANSFER_LINEAR, LK_ALPHA_PREMULTIPLIED};
    lk_photo photo = {0};
    bool is_exr;
    int width, height;
    lk_status status;
    LK_TRY(sniff(&is_exr, &width, &height, path, layer, err));
    if (is_exr) return lk_layer_read(out, path, layer, eye, job, err);
    LK_TRY(lk_photo_read(&photo, path, &(lk_photo_options){.codes = true, .alpha = true}, err));
    if (photo.width != out->width || photo.height != out->height)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: is %dx%d pixels, expected %dx%d", path, photo.width,
                       photo.height, out->width, out->height));
    *stored = (lk_stored){photo.facts.srgb ? LK_TRANSFER_SRGB : LK_TRANSFER_LINEAR, photo.facts.alpha};
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int top = 0; top < out->height; top += LK_TILE_HEIGHT) read_band(out, &photo, top);
done:
    lk_photo_free(&photo);
    return status;
}
