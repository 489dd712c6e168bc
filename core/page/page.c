#include "core/page/page.h"

#include "core/file.h"
#include "core/memory.h"
#include "core/whole_file.h"

#include <assert.h>
#include <stdint.h>
#include <string.h>
#include <turbojpeg.h>

enum { JPEG_QUALITY = 90 };

// Only a "<" can begin a closing tag or a comment, and in JSON it occurs only within strings.
static int write_escaped(const char *text, size_t size, void *file) {
    for (const char *bracket; (bracket = memchr(text, '<', size));) {
        (void)fwrite(text, 1, (size_t)(bracket - text), file);
        (void)fputs("\\u003c", file);
        size -= (size_t)(bracket + 1 - text), text = bracket + 1;
    }
    (void)fwrite(text, 1, size, file);
    return 0;
}

// Writes up to the mark, and gives what follows it.
static const char *write_until(FILE *file, const char *text, const char *mark) {
    const char *at = strstr(text, mark);
    assert(at);
    (void)fwrite(text, 1, (size_t)(at - text), file);
    return at + strlen(mark);
}

lk_status lk_page_write(const char *path, const char *page, const char *script, json_t *data, lk_error *err) {
    if (!data) return lk_fail(err, LK_NO_MEMORY, "%s: out of memory", path);
    FILE *file;
    lk_status status;
    LK_TRY(lk_file_create(&file, path, err));
    page = write_until(file, page, "@DATA@");
    const int failed = json_dump_callback(data, write_escaped, file, JSON_COMPACT);
    page = write_until(file, page, "@SCRIPT@");
    (void)fputs(script, file);
    (void)fputs(page, file);
    LK_TRY(lk_file_finish(file, path, err));
    if (failed) status = lk_fail(err, LK_NO_MEMORY, "%s: out of memory", path);
done:
    json_decref(data);
    return status;
}

json_t *lk_page_base64(const void *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *in = bytes;
    char *text = malloc(size / 3 * 4 + 4), *out = text;
    if (!text) return NULL;
    for (size_t at = 0; at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t k = 0; k < 3; k++) bits = bits << 8 | (at + k < size ? in[at + k] : 0);
        for (size_t k = 0; k < 4; k++)
            *out++ = (char)(at + k <= size ? digits[bits >> (18 - 6 * k) & 63] : '=');
    }
    json_t *value = json_stringn_nocheck(text, (size_t)(out - text));
    free(text);
    return value;
}

json_t *lk_page_jpeg(const lk_image *picture) {
    const size_t area = lk_image_area(picture), channels = (size_t)picture->channels;
    uint8_t *codes = malloc(area * channels), *jpeg = NULL;
    tjhandle encoder = tjInitCompress();
    unsigned long size = 0;
    json_t *value = NULL;
    for (size_t c = 0; codes && c < channels; c++)
        for (size_t i = 0; i < area; i++)
            codes[i * channels + c] = (uint8_t)lrintf(255 * lk_clamp(picture->pixels[c * area + i], 0, 1));
    if (codes && encoder &&
        !tjCompress2(encoder, codes, picture->width, 0, picture->height, channels == 1 ? TJPF_GRAY : TJPF_RGB,
                     &jpeg, &size, channels == 1 ? TJSAMP_GRAY : TJSAMP_444, JPEG_QUALITY, 0))
        value = lk_page_base64(jpeg, size);
    tjFree(jpeg);
    if (encoder) tjDestroy(encoder);
    free(codes);
    return value;
}

lk_status lk_page_file(json_t **out, const char *path, lk_error *err) {
    size_t size;
    char *bytes;
    const lk_status status = lk_file_read(&bytes, &size, path, SIZE_MAX - 1, err);
    *out = status ? NULL : lk_page_base64(bytes, size);
    free(bytes);
    return status;
}
