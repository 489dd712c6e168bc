#include "reconstruct/masks/supplied.h"

#include "core/contents.h"
#include "core/file.h"
#include "core/formats/scan.h"

#include <errno.h>
#include <string.h>

lk_status lk_supplied_mask_find(char path[PATH_MAX], const char *folder, const char *camera, lk_error *err) {
    char inside[PATH_MAX], names[2][LK_NAME_BYTES + sizeof LK_MASK_IN_SCAN];
    (void)snprintf(names[0], sizeof names[0], "%s.png", camera);
    (void)snprintf(names[1], sizeof names[1], LK_MASK_IN_SCAN, camera);
    for (int i = 0; folder && i < 2; i++) {
        lk_status status = lk_path_join(inside, folder, "", err);
        if (status) return status;
        status = lk_path_resolve(path, inside, names[i], err);
        // Only absence is passed over: a mask that is there and cannot be had must not go unnoticed.
        if (!status || !strstr(err->message, strerror(ENOENT))) return status;
    }
    path[0] = 0;
    return LK_OK;
}

static lk_status check_any_found(const char *folder, const lk_rig *rig, lk_error *err) {
    char path[PATH_MAX];
    for (int c = 0; c < rig->camera_count; c++) {
        const lk_status status = lk_supplied_mask_find(path, folder, rig->cameras[c].name, err);
        if (status || path[0]) return status;
    }
    return lk_fail(err, LK_BAD_INPUT,
                   "%s: no masks there: expected a file such as %s.png or " LK_MASK_IN_SCAN, folder,
                   rig->cameras[0].name, rig->cameras[0].name);
}

// A scan's copy of a supplied mask may be the only one left.
static lk_status check_none_lost(const char *folder, const char *scan_path, lk_error *err) {
    lk_scan earlier;
    lk_error reason;
    char path[PATH_MAX];
    if (lk_scan_read(&earlier, scan_path, &reason)) return LK_OK;
    if (lk_contents_check(scan_path, NULL, &reason) && strstr(reason.message, "/mask.png has changed"))
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: not replaced, as %s; to use it, give --masks %s and name another folder with -o",
                       scan_path, reason.message, scan_path);
    for (const lk_scan_view *view = earlier.views; view < earlier.views + earlier.view_count; view++) {
        if (!view->mask_supplied) continue;
        const lk_status status = lk_supplied_mask_find(path, folder, view->name, err);
        if (status) return status;
        if (!path[0])
            return lk_fail(err, LK_BAD_INPUT,
                           "%s: not replaced, as its " LK_MASK_IN_SCAN
                           " came from --masks and would be lost; give --masks %s, or name another folder",
                           scan_path, view->name, scan_path);
    }
    return LK_OK;
}

lk_status lk_supplied_masks_check(const char *folder, const lk_rig *rig, const char *scan_path,
                                  lk_error *err) {
    const lk_status status = folder ? check_any_found(folder, rig, err) : LK_OK;
    return status ? status : check_none_lost(folder, scan_path, err);
}
