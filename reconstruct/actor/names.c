#include "reconstruct/actor/names.h"

#include "core/file.h"
#include "core/formats/actor.h"
#include "core/formats/json_text.h"
#include "core/formats/scan.h"
#include "core/tree.h"

#include <dirent.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

lk_status lk_expression_name(char out[LK_ACTOR_NAME_BYTES], const char *given, const char *path,
                             lk_error *err) {
    char manifest[PATH_MAX], real[PATH_MAX];
    const lk_status status = lk_path_manifest(manifest, path, LK_SCAN_MANIFEST, err);
    if (status) return status;
    char *folder = dirname(manifest);
    const char *name = given ? given : basename(folder);
    if (!given && (!strcmp(name, ".") || !strcmp(name, "..")) && realpath(folder, real))
        name = basename(real);
    json_t *as_utf8 = json_string(name);
    const bool suits = as_utf8 && *name && lk_name_suits_folder(name) && strlen(name) < LK_ACTOR_NAME_BYTES;
    json_decref(as_utf8);
    if (!suits)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: its shape's name, \"%s\", must be UTF-8 of up to %d bytes "
                       "without " LK_NOT_IN_NAMES,
                       path, name, LK_ACTOR_NAME_BYTES - 1);
    memcpy(out, name, strlen(name) + 1);
    return LK_OK;
}

static int is_correction(const struct dirent *entry) {
    const char *dot = strrchr(entry->d_name, '.');
    return dot && entry->d_name[0] != '.' &&
           (!strcasecmp(dot, ".json") || !strcasecmp(dot, ".png") || !strcasecmp(dot, ".obj"));
}

static bool corrects(const char *file, const char *name) {
    const size_t length = strlen(name);
    return !strncasecmp(file, name, length) && file + length == strrchr(file, '.');
}

void lk_corrections_stamp(uint64_t *stamp, const char *folder, const char *name) {
    struct dirent **files = NULL;
    const int count = scandir(folder, &files, is_correction, alphasort);
    for (int i = 0; i < count; free(files[i++])) {
        char path[PATH_MAX];
        lk_error ignored; // the reader of the file reports it
        if (corrects(files[i]->d_name, name) && !lk_path_join(path, folder, files[i]->d_name, &ignored))
            lk_tree_stamp(stamp, path);
    }
    free((void *)files);
}

void lk_corrections_check(json_t *warnings, const char *folder, const lk_actor *actor) {
    struct dirent **files = NULL;
    const int count = scandir(folder, &files, is_correction, alphasort);
    for (int i = 0; i < count; free(files[i++])) {
        const char *file = files[i]->d_name;
        bool used = !strcasecmp(file, LK_ACTOR_NEUTRAL ".json");
        for (int e = 0; e < actor->expression_count; e++) used |= corrects(file, actor->shapes[e].name);
        if (used) continue;
        lk_error line;
        lk_error_set(&line,
                     LK_ACTOR_CORRECTIONS "/%s was not used: it is neither " LK_ACTOR_NEUTRAL
                                          ".json nor named after an expression",
                     file);
        (void)json_array_append_new(warnings, lk_json_from_text(line.message));
    }
    free((void *)files);
}
