// JPEG through libjpeg-turbo.
#include "core/image/codec.h"

#include <string.h>
#include <turbojpeg.h>

enum { MARKER_EXIF = 0xe1, MARKER_SCAN = 0xda };

// TurboJPEG passes over metadata. Each segment is 0xff, a marker, and a length that counts itself.
static void read_exif(lk_photo *photo, const lk_photo_file *file) {
    static const char signature[] = "Exif\0";
    const uint8_t *bytes = file->bytes;
    for (size_t at = 2, end; at + 4 <= file->size && bytes[at] == 0xff && bytes[at + 1] != MARKER_SCAN;
         at = end) {
        size_t body = at + 4 + sizeof signature;
        end = at + 2 + (size_t)(bytes[at + 2] << 8 | bytes[at + 3]);
        if (bytes[at + 1] == MARKER_EXIF && body <= end && end <= file->size &&
            memcmp(bytes + at + 4, signature, sizeof signature) == 0) {
            lk_tiff_tags_describe(photo, bytes + body, end - body);
            return;
        }
    }
}

static lk_status refuse(tjhandle decoder, const lk_photo_file *file, lk_error *err) {
    return lk_fail(err, LK_BAD_INPUT, "%s: damaged, cut-off or unsupported JPEG: %s", file->path,
                   tjGetErrorStr2(decoder));
}

static lk_status read_pixels(lk_photo *photo, tjhandle decoder, const lk_photo_file *file, lk_error *err) {
    int width = 0, height = 0, subsampling, colours = TJCS_RGB;
    if (tjDecompressHeader3(decoder, file->bytes, file->size, &width, &height, &subsampling, &colours))
        return refuse(decoder, file, err);
    if (!width) return lk_fail(err, LK_BAD_INPUT, "%s: the JPEG is cut off before its picture", file->path);
    bool grey = colours == TJCS_GRAY;
    lk_status status = lk_store_create(photo, LK_STORE_UINT8, width, height, grey ? 1 : 3, file->path, err);
    if (status) return status;
    // Left to itself, the library only warns of missing data, and fills it in with grey.
    if (tjDecompress2(decoder, file->bytes, file->size, photo->store->samples, width, 0, height,
                      grey ? TJPF_GRAY : TJPF_RGB,
                      TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS))
        return refuse(decoder, file, err);
    return LK_OK;
}

lk_status lk_codec_read_jpeg(lk_photo *photo, const lk_photo_file *file, lk_error *err) {
    photo->facts = (lk_photo_facts){.format = "JPEG", .bits = 8, .srgb = true};
    read_exif(photo, file);
    tjhandle decoder = tjInitDecompress();
    if (!decoder) return lk_fail(err, LK_NO_MEMORY, "%s: out of memory", file->path);
    lk_status status = read_pixels(photo, decoder, file, err);
    tjDestroy(decoder);
    return status;
}
