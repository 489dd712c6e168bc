#include "core/image/album.h"

#include "core/entries.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/words.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <string.h>

static const char developed_extensions[] = ".jpg.jpeg.jpe.png.tif.tiff.exr.";
static const char raw_extensions[] =
    ".dng.cr2.cr3.crw.nef.nrw.arw.sr2.srf.raf.orf.rw2.rwl.raw.pef.srw.3fr.fff.iiq."
    "mos.mef.mrw.erf.kdc.dcr.x3f.gpr.";

static bool has_extension(const char *name, const char *list) {
    char wanted[8];
    return *lk_extension(name) &&
           snprintf(wanted, sizeof wanted, "%s.", lk_extension(name)) < (int)sizeof wanted &&
           strcasestr(list, wanted);
}

lk_album_kind lk_album_kind_of(const char *name) {
    if (name[0] == '.') return LK_ALBUM_OTHER;
    if (has_extension(name, raw_extensions)) return LK_ALBUM_RAW;
    return has_extension(name, developed_extensions) ? LK_ALBUM_DEVELOPED : LK_ALBUM_OTHER;
}

static int is_photograph(const struct dirent *entry) {
    return entry->d_type != DT_DIR && lk_album_kind_of(entry->d_name);
}

// Compares and passes the numbers at which both names stand.
static int compare_numbers(const char **a, const char **b) {
    *a += strspn(*a, "0"), *b += strspn(*b, "0");
    const size_t length = strspn(*a, "0123456789"), other = strspn(*b, "0123456789");
    const int order = length != other ? (length > other) - (length < other) : strncmp(*a, *b, length);
    *a += length, *b += other;
    return order;
}

static int compare_stems(const char *a, const char *b) {
    const char *a_end = lk_extension(a), *b_end = lk_extension(b);
    int order = 0;
    while (!order && a < a_end && b < b_end) {
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b))
            order = compare_numbers(&a, &b);
        else
            order = tolower((unsigned char)*a++) - tolower((unsigned char)*b++);
    }
    return order ? order : (a < a_end) - (b < b_end);
}

// A raw file comes just before the pictures developed from it.
static int compare_entries(const struct dirent **first, const struct dirent **second) {
    const char *a = (*first)->d_name, *b = (*second)->d_name;
    int order = compare_stems(a, b);
    if (!order) order = has_extension(b, raw_extensions) - has_extension(a, raw_extensions);
    return order ? order : strcmp(a, b);
}

static lk_status keep_entries(lk_album *out, const char *folder, struct dirent **entries, int count,
                              lk_error *err) {
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->paths, count, err));
    const char *raw = NULL;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (has_extension(name, raw_extensions))
            raw = name;
        else if (raw && !compare_stems(raw, name))
            continue;
        char path[PATH_MAX];
        LK_TRY(lk_path_join(path, folder, name, err));
        LK_TRY(LK_ALLOCATE(out->paths[out->count], strlen(path) + 1, err));
        memcpy(out->paths[out->count++], path, strlen(path));
    }
done:
    return status;
}

lk_status lk_album_list(lk_album *out, const char *folder, lk_error *err) {
    *out = (lk_album){0};
    struct dirent **entries;
    const int count = scandir(folder, &entries, is_photograph, compare_entries);
    if (count < 0) return lk_fail(err, LK_BAD_INPUT, "%s: cannot be listed: %s", folder, strerror(errno));
    const lk_status status =
        count ? keep_entries(out, folder, entries, count, err)
              : lk_fail(err, LK_BAD_INPUT, "%s: holds no photographs (raw, JPEG, PNG, TIFF or EXR)", folder);
    lk_entries_free(entries, count);
    if (status) lk_album_free(out);
    return status;
}

void lk_album_free(lk_album *album) {
    for (int i = 0; i < album->count; i++) free(album->paths[i]);
    free(album->paths);
    *album = (lk_album){0};
}
