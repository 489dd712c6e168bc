#include "render/output/names.h"

#include "core/file.h"
#include "core/words.h"

#include <string.h>

#define EYE "%V"

bool lk_name_is_numbered(const char *name) { return strchr(lk_file_name(name), '#') != NULL; }
bool lk_name_has_eye(const char *name) { return strstr(name, EYE) != NULL; }

lk_status lk_name_read(lk_name_facts *out, const char *name, lk_error *err) {
    static const struct {
        const char *extension;
        lk_file_kind kind;
    } kinds[] = {
        {".exr", LK_FILE_EXR}, {".png", LK_FILE_PNG}, {".jpg", LK_FILE_JPEG}, {".jpeg", LK_FILE_JPEG}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (!lk_has_extension(name, kinds[i].extension)) continue;
        *out = (lk_name_facts){kinds[i].kind, lk_name_is_numbered(name), lk_name_has_eye(name)};
        return LK_OK;
    }
    return lk_fail(err, LK_BAD_INPUT, "%s: the name must end in .exr, .png or .jpg", name);
}

static lk_status replace_eyes(char path[PATH_MAX], const char *word, lk_error *err) {
    lk_status status = LK_OK;
    char before[PATH_MAX];
    for (const char *eye; !status && (eye = strstr(path, EYE));) {
        memcpy(before, path, strlen(path) + 1);
        const int at = (int)(eye - path);
        status = lk_path_format(path, err, "%.*s%s%s", at, before, word, before + at + strlen(EYE));
    }
    return status;
}

// `word` and `extension` may be NULL.
static lk_status spell(char out[PATH_MAX], const char *name, int frame, const char *word,
                       const char *extension, lk_error *err) {
    const char *start = lk_file_name(name), *dot = strrchr(start, '.'), *last = strrchr(start, '#');
    const char *end = last ? last + 1 : dot, *number = end;
    while (number > start && number[-1] == '#') number--;
    char digits[PATH_MAX] = "", inserted[16] = "";
    if (last) (void)snprintf(digits, sizeof digits, "%0*d", (int)(end - number), frame);
    // The word takes up the mark that parts the number from the rest, or brings a dot.
    const bool parted = last && (number == start || strchr("._-", number[-1]));
    if (word && !strstr(name, EYE))
        (void)snprintf(inserted, sizeof inserted, "%s%s%.*s", parted ? "" : ".", word, last != NULL,
                       parted && number > start ? number - 1 : ".");
    const lk_status status = lk_path_format(out, err, "%.*s%s%s%.*s%s", (int)(number - name), name, inserted,
                                            digits, (int)(dot - end), end, extension ? extension : dot);
    return status || !word ? status : replace_eyes(out, word, err);
}

lk_status lk_name_spell(char out[PATH_MAX], const char *name, int frame, const char *eye, lk_error *err) {
    const char *dot = strrchr(lk_file_name(name), '.');
    if (dot && !strchr(dot, '#')) return spell(out, name, frame, eye, NULL, err);
    return lk_fail(err, LK_BAD_INPUT, "%s: the name must end in an extension, such as .exr", name);
}

lk_status lk_name_files(lk_frame_files *out, const char *name, int frame, const lk_frame_options *options,
                        lk_error *err) {
    const bool apart = options->stereo && options->packing == LK_PACK_FILES;
    lk_status status;
    out->count = 0;
    LK_TRY(spell(out->paths[out->count++], name, frame, apart ? "left" : NULL, NULL, err));
    if (apart) LK_TRY(spell(out->paths[out->count++], name, frame, "right", NULL, err));
    if (options->density) LK_TRY(spell(out->paths[out->count++], name, frame, "density", ".png", err));
done:
    return status;
}
