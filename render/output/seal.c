#include "render/output/seal.h"

#include "core/file.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>
#include <zlib.h>

#define OPENING "likeness render "
#define PNG_LEAD "tEXtComment" // and a zero, then the comment, and then the CRC of all that

enum {
    DIGITS = 16,
    FINGERPRINT_AT = sizeof OPENING - 1,
    CHECKSUM_AT = FINGERPRINT_AT + DIGITS + 1,
    LENGTH = CHECKSUM_AT + DIGITS,
    HEAD_BYTES = 8192, // holds the longest list of an EXR's channels, which comes before its comment
    BLOCK_BYTES = 1 << 16,
};

typedef struct {
    char head[HEAD_BYTES + 1];
    char *comment;             // within `head`; NULL if there is none
    char checksum[DIGITS + 1]; // as it should be
} seal;

void lk_seal_comment(char out[LK_SEAL_BYTES], uint64_t fingerprint) {
    (void)snprintf(out, LK_SEAL_BYTES, OPENING "%016" PRIx64 " %016d", fingerprint, 0);
}

static lk_status examine(seal *out, FILE *file, const char *path, lk_error *err) {
    const size_t size = fread(out->head, 1, HEAD_BYTES, file), reach = LENGTH + sizeof(uint32_t);
    out->comment = memmem(out->head, size, OPENING, FINGERPRINT_AT);
    if (out->comment && (size_t)(out->comment - out->head) + reach > size) out->comment = NULL;
    if (out->comment) {
        char block[BLOCK_BYTES];
        uint64_t sum = XXH3_64bits(out->comment + reach, size - reach - (size_t)(out->comment - out->head));
        for (size_t count; (count = fread(block, 1, sizeof block, file));)
            sum = XXH3_64bits_withSeed(block, count, sum);
        (void)snprintf(out->checksum, sizeof out->checksum, "%016" PRIx64, sum);
    }
    return ferror(file) ? lk_fail(err, LK_IO_FAILED, "%s: cannot be read: %s", path, strerror(errno)) : LK_OK;
}

static void fill_in(seal *found, FILE *file) {
    memcpy(found->comment + CHECKSUM_AT, found->checksum, DIGITS);
    if (!memcmp(found->head, "\x89PNG", 4)) {
        const uint8_t *chunk = (const uint8_t *)found->comment - sizeof PNG_LEAD;
        const uint32_t crc = htobe32((uint32_t)crc32(0, chunk, sizeof PNG_LEAD + LENGTH));
        memcpy(found->comment + LENGTH, &crc, sizeof crc);
    }
    rewind(file);
    (void)fwrite(found->head, 1, (size_t)(found->comment - found->head) + LENGTH + sizeof(uint32_t), file);
}

lk_status lk_seal_close(const char *path, lk_error *err) {
    FILE *file = fopen(path, "r+be");
    if (!file) return lk_fail(err, LK_IO_FAILED, "%s: cannot be read back: %s", path, strerror(errno));
    seal found = {0};
    lk_status status = examine(&found, file, path, err);
    if (!status && found.comment) {
        fill_in(&found, file);
        return lk_file_finish(file, path, err);
    }
    (void)fclose(file);
    return status ? status : lk_fail(err, LK_IO_FAILED, "%s: changed while it was being written", path);
}

lk_status lk_seal_finish(const char *partial, const char *path, lk_status written, lk_error *err) {
    const lk_status status = written ? written : lk_seal_close(partial, err);
    if (!status) return status;
    const lk_error found = *err;
    if (!strncmp(found.message, partial, strlen(partial)))
        lk_error_set(err, "%s%s", path, found.message + strlen(partial));
    return status;
}

lk_status lk_seal_read(uint64_t *fingerprint, const char *path, lk_error *err) {
    *fingerprint = 0;
    struct stat facts;
    if (lstat(path, &facts) && errno == ENOENT) return LK_OK;
    FILE *file;
    size_t size;
    lk_status status = lk_file_open(&file, &size, path, err);
    if (status) return status;
    seal found = {0};
    status = examine(&found, file, path, err);
    (void)fclose(file);
    if (status || !size) return status; // an empty file, as mktemp makes, holds nothing to lose
    if (!found.comment)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: is there already, and likeness did not render it; move it or choose another name",
                       path);
    if (memcmp(found.comment + CHECKSUM_AT, found.checksum, DIGITS) != 0)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: has been changed since likeness wrote it; move it or choose another name", path);
    *fingerprint = strtoull(found.comment + FINGERPRINT_AT, NULL, 16);
    return LK_OK;
}
