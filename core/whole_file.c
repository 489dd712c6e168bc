#include "core/whole_file.h"

#include "core/file.h"
#include "core/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 30 };

static lk_status refuse_size(const char *path, size_t most_bytes, lk_error *err) {
    const int shift = most_bytes >> 30 ? 30 : most_bytes >> 20 ? 20 : 10;
    return lk_fail(err, LK_BAD_INPUT, "%s: larger than the %zu %ciB allowed", path, most_bytes >> shift,
                   "KMG"[shift / 10 - 1]);
}

// Read, not mapped: a card pulled out halfway is then an error rather than a bus fault.
lk_status lk_file_read(char **out, size_t *size_bytes, const char *path, size_t most_bytes, lk_error *err) {
    *out = NULL;
    FILE *file;
    lk_status status = lk_file_open(&file, size_bytes, path, err);
    if (status) return status;
    if (*size_bytes > most_bytes) LK_TRY(refuse_size(path, most_bytes, err));
    LK_TRY(LK_ALLOCATE(*out, *size_bytes + 1, err));
    if (fread(*out, 1, *size_bytes, file) < *size_bytes)
        status = lk_fail(err, LK_IO_FAILED, "%s: %s", path,
                         ferror(file) ? strerror(errno) : "cut off while it was being read");
done:
    (void)fclose(file);
    if (status) free(*out), *out = NULL;
    return status;
}

lk_status lk_file_read_text(char **out, const char *path, size_t most_bytes, lk_error *err) {
    static const char mark[] = "\xef\xbb\xbf";
    size_t size;
    const lk_status status = lk_file_read(out, &size, path, most_bytes, err);
    if (status) return status;
    char *text = *out;
    while (size && !text[size - 1]) size--; // ZBrush ends its files with a zero
    if (strlen(text) < size) {
        free(text), *out = NULL;
        return lk_fail(err, LK_BAD_INPUT, "%s: is not plain text; save it as UTF-8", path);
    }
    if (!strncmp(text, mark, strlen(mark))) memmove(text, text + strlen(mark), size + 1 - strlen(mark));
    return LK_OK;
}

// Gives what the last call did: 0 at the end of the file, or -1. copy_file_range shares blocks where it can,
// but does not cross from one kind of file system to another.
static ssize_t pour(int to, int from) {
    ssize_t moved;
    do moved = copy_file_range(from, NULL, to, NULL, PIECE_BYTES, 0);
    while (moved > 0);
    while (moved) {
        moved = sendfile(to, from, NULL, PIECE_BYTES);
        if (moved < 0) break;
    }
    return moved;
}

static lk_status fill(const char *partial, FILE *source, size_t size, const char *from, lk_error *err) {
    FILE *copy;
    lk_status status = lk_file_create(&copy, partial, err);
    if (status) return status;
    struct stat facts;
    if (pour(fileno(copy), fileno(source)) || fstat(fileno(copy), &facts))
        status = lk_fail(err, errno == EIO ? LK_BAD_INPUT : LK_IO_FAILED, "%s: cannot be copied: %s", from,
                         strerror(errno));
    else if ((size_t)facts.st_size != size)
        status = lk_fail(err, LK_BAD_INPUT, "%s: has %zu bytes, but %lld could be read", from, size,
                         (long long)facts.st_size);
    lk_error later;
    const lk_status closed = lk_file_finish(copy, partial, status ? &later : err);
    return status ? status : closed;
}

lk_status lk_file_copy(const char *to, const char *from, lk_error *err) {
    char partial[PATH_MAX];
    FILE *source;
    size_t size;
    lk_status status = lk_file_open(&source, &size, from, err);
    if (status) return status;
    status = lk_file_partial(partial, to, err);
    if (!status) status = lk_file_put_in_place(partial, to, fill(partial, source, size, from, err), err);
    (void)fclose(source);
    return status;
}
