#include "render/export/bundle.h"

#include "core/file.h"
#include "render/output/seal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static lk_status check_replaceable(const lk_loose_file *file, lk_error *err) {
    uint64_t fingerprint;
    return file->path[0] ? lk_seal_read(&fingerprint, file->path, err) : LK_OK;
}

lk_status lk_bundle_begin(lk_bundle *out, const char *path, bool with_library, lk_error *err) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    const int kept = (int)(name - path);
    char stem[PATH_MAX];
    lk_status status;
    *out = (lk_bundle){.name = name};
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at < ' ')
            return lk_fail(err, LK_BAD_INPUT, "%s: the name has a line break or another control character",
                           path);
    LK_TRY(lk_path_format(stem, err, "%.*s", (int)(dot - name), name));
    out->stem = lk_word_file(stem);
    (void)snprintf(out->folder_name, sizeof out->folder_name, "%s_%.4s", out->stem.text, dot + 1);
    LK_TRY(lk_path_format(out->folder_path, err, "%.*s%s", kept, path, out->folder_name));
    LK_TRY(lk_path_format(out->model.path, err, "%s", path));
    if (with_library)
        LK_TRY(lk_path_format(out->library.path, err, "%.*s%s.mtl", kept, path, out->stem.text));
    LK_TRY(check_replaceable(&out->model, err));
    LK_TRY(check_replaceable(&out->library, err));
    LK_TRY(lk_output_begin(&out->folder, out->folder_path, LK_EXPORT_MANIFEST, LK_EXPORT_FORMAT, err));
    LK_TRY(lk_file_partial(out->model.partial, path, err));
    if (with_library) status = lk_file_partial(out->library.partial, out->library.path, err);
done:
    return status;
}

// Ahead of the folder's exchange, so that nothing slow or likely to fail lies between that and the renames.
static lk_status force_to_disk(const lk_loose_file *file, lk_error *err) {
    const int descriptor = open(file->partial, O_WRONLY | O_CLOEXEC);
    const int cause = descriptor < 0 || fsync(descriptor) ? errno : 0;
    if (descriptor >= 0) (void)close(descriptor);
    return cause ? lk_fail(err, LK_IO_FAILED, "%s: cannot be written: %s", file->path, strerror(cause))
                 : LK_OK;
}

lk_status lk_bundle_commit(lk_bundle *bundle, lk_error *err) {
    lk_loose_file *const files[] = {&bundle->model, &bundle->library};
    const int count = bundle->library.path[0] ? 2 : 1;
    lk_status status;
    for (int i = 0; i < count; i++) {
        LK_TRY(lk_seal_close(files[i]->partial, err));
        LK_TRY(force_to_disk(files[i], err));
        LK_TRY(check_replaceable(files[i], err)); // again, as a file may have been put there meanwhile
    }
    LK_TRY(lk_output_commit(&bundle->folder, err));
    for (int i = count; i--;) LK_TRY(lk_file_put_in_place(files[i]->partial, files[i]->path, LK_OK, err));
done:
    return status;
}

void lk_bundle_discard(lk_bundle *bundle) {
    if (bundle->model.partial[0]) (void)unlink(bundle->model.partial);
    if (bundle->library.partial[0]) (void)unlink(bundle->library.partial);
    lk_output_discard(&bundle->folder);
}
