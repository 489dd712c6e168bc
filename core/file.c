#include "core/file.h"

#include "core/words.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool lk_name_suits_folder(const char *name) {
    size_t length = strlen(name);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)name[i] < ' ' || strchr("/\\:*?\"<>|\x7f", name[i])) return false;
    return !strchr(". ", name[0]) && !strchr(". ", name[length - 1]);
}

lk_status lk_file_open(FILE **out, size_t *size_bytes, const char *path, lk_error *err) {
    *out = NULL;
    struct stat facts;
    if (stat(path, &facts)) return lk_fail(err, LK_BAD_INPUT, "%s: %s", path, strerror(errno));
    if (!S_ISREG(facts.st_mode)) return lk_fail(err, LK_BAD_INPUT, "%s: not a regular file", path);
    *size_bytes = (size_t)facts.st_size;
    *out = fopen(path, "rbe");
    return *out ? LK_OK : lk_fail(err, LK_BAD_INPUT, "%s: %s", path, strerror(errno));
}

static lk_status fail_to_write(const char *path, lk_error *err) {
    return lk_fail(err, LK_IO_FAILED, "%s: cannot be written: %s", path, strerror(errno));
}

lk_status lk_file_create(FILE **out, const char *path, lk_error *err) {
    *out = fopen(path, "wbe");
    return *out ? LK_OK : fail_to_write(path, err);
}

lk_status lk_file_finish(FILE *file, const char *path, lk_error *err) {
    lk_status status = ferror(file) ? fail_to_write(path, err) : LK_OK;
    return fclose(file) ? fail_to_write(path, err) : status;
}

lk_status lk_file_partial(char partial[PATH_MAX], const char *path, lk_error *err) {
    const char *name = lk_file_name(path);
    const lk_status status = lk_path_format(partial, err, "%.*s.%.200s" LK_PARTIAL_MARK "%d",
                                            (int)(name - path), path, name, gettid());
    if (status) return status;
    const int file = open(partial, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    return file < 0 || close(file) ? fail_to_write(path, err) : LK_OK;
}

lk_status lk_file_put_in_place(const char *partial, const char *path, lk_status written, lk_error *err) {
    const int file = written ? -1 : open(partial, O_WRONLY | O_CLOEXEC);
    if (!written && (file < 0 || fsync(file) || rename(partial, path))) written = fail_to_write(path, err);
    if (file >= 0) (void)close(file);
    if (written) (void)unlink(partial);
    return written;
}

lk_status lk_folder_make(const char *path, lk_error *err) {
    char parts[PATH_MAX];
    const lk_status status = lk_path_format(parts, err, "%s/", path);
    for (char *slash = parts; !status && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        if (mkdir(parts, 0777) && errno != EEXIST)
            return lk_fail(err, LK_IO_FAILED, "%s: cannot be made: %s", parts, strerror(errno));
    }
    return status;
}

lk_status lk_path_format(char out[PATH_MAX], lk_error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length < PATH_MAX) return LK_OK;
    return lk_fail(err, LK_BAD_INPUT, "%.80s...: the path is longer than %d bytes", out, PATH_MAX - 1);
}

lk_status lk_path_join(char out[PATH_MAX], const char *folder, const char *name, lk_error *err) {
    size_t length = strlen(folder);
    return lk_path_format(out, err, "%s%s%s", folder, length && folder[length - 1] != '/' ? "/" : "", name);
}

// Respells `name`, the last part of `path`, as its folder does. Gives the number of entries that match.
static int match_case(char *path, char *name) {
    char first = *name;
    *name = 0;
    DIR *folder = opendir(*path ? path : ".");
    *name = first;
    if (!folder) return 0;
    int matches = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcasecmp(entry->d_name, name) != 0) continue;
        memcpy(name, entry->d_name, strlen(name));
        matches++;
    }
    (void)closedir(folder);
    return matches;
}

// Respells each part of `path` from `part` on that does not exist as it stands.
static lk_status respell(char *path, char *part, lk_error *err) {
    for (bool more = true; more;) {
        size_t length = strcspn(part, "/\\");
        more = part[length] != 0;
        part[length] = 0;
        if (length && access(path, F_OK) && match_case(path, part) > 1)
            return lk_fail(err, LK_BAD_INPUT, "%s: several names there differ only in letter case", path);
        if (more) part[length] = '/';
        part += length + 1;
    }
    return LK_OK;
}

lk_status lk_path_from(char out[PATH_MAX], const char *folder, const char *target, lk_error *err) {
    char real[PATH_MAX], up[PATH_MAX] = "";
    if (!realpath(target, real)) return lk_fail(err, LK_BAD_INPUT, "%s: %s", target, strerror(errno));
    size_t shared = 0, length = 0;
    for (size_t i = 0; real[i] && (real[i] == folder[i] || !folder[i]); i++) {
        if (real[i] == '/') shared = i;
        if (!folder[i]) break;
    }
    for (const char *c = folder + shared; *c && length + 4 < sizeof up; c++)
        if (*c == '/') memcpy(up + length, "../", 4), length += 3;
    return lk_path_format(out, err, "%s%s", up, real + shared + 1);
}

lk_status lk_path_resolve(char out[PATH_MAX], const char *referrer, const char *name, lk_error *err) {
    const char *slash = strrchr(referrer, '/');
    int kept = slash && name[0] != '/' ? (int)(slash + 1 - referrer) : 0;
    lk_status status = lk_path_format(out, err, "%.*s%s", kept, referrer, name);
    if (status || !access(out, F_OK)) return status;
    status = respell(out, out + kept, err);
    if (status || !access(out, F_OK)) return status;
    return lk_fail(err, LK_BAD_INPUT, "%s: %s", out, strerror(errno));
}

lk_status lk_path_manifest(char out[PATH_MAX], const char *path, const char *manifest, lk_error *err) {
    struct stat facts;
    if (stat(path, &facts) || !S_ISDIR(facts.st_mode)) return lk_path_format(out, err, "%s", path);
    char exact[PATH_MAX];
    lk_status status = lk_path_join(exact, path, manifest, err);
    return status ? status : lk_path_resolve(out, exact, manifest, err);
}

bool lk_files_are_same(const char *path, const char *other_path) {
    FILE *files[2] = {0};
    size_t sizes[2];
    lk_error ignored;
    bool same = !lk_file_open(&files[0], &sizes[0], path, &ignored) &&
                !lk_file_open(&files[1], &sizes[1], other_path, &ignored) && sizes[0] == sizes[1];
    for (size_t left = same ? sizes[0] : 0, count; same && left; left -= count) {
        char bytes[2][16384];
        count = left < sizeof *bytes ? left : sizeof *bytes;
        same = fread(bytes[0], count, 1, files[0]) && fread(bytes[1], count, 1, files[1]) &&
               !memcmp(bytes[0], bytes[1], count);
    }
    for (int i = 0; i < 2; i++)
        if (files[i]) (void)fclose(files[i]);
    return same;
}
