#include "render/output/prepare.h"

#include "core/file.h"

#include <string.h>
#include <unistd.h>

lk_status lk_file_prepare(const char *path, lk_error *err) {
    const char *slash = strrchr(path, '/');
    char folder[PATH_MAX], partial[PATH_MAX];
    lk_status status;
    LK_TRY(lk_path_format(folder, err, "%.*s", slash ? (int)(slash - path) : 0, path));
    LK_TRY(lk_folder_make(folder, err));
    LK_TRY(lk_file_partial(partial, path, err));
    (void)unlink(partial);
done:
    return status;
}
