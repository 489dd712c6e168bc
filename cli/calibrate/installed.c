#include "cli/calibrate/installed.h"

#include "core/words.h"

void lk_installed_print(const lk_install_result *installed, const char *rig_path) {
    if (installed->dropped)
        printf("Dropped %d earlier camera%s that %s not given\n", installed->dropped,
               lk_plural(installed->dropped), installed->dropped == 1 ? "was" : "were");
    if (installed->aligned)
        printf("The cameras were put as near as they go to the earlier ones: their views differ by up to "
               "%.2f mm\n",
               installed->moved_mm);
    printf("Wrote %s, not yet tied to the stage: run 'likeness calibrate lights'%s\n", rig_path,
           installed->aligned ? " again" : "");
}

json_t *lk_installed_add(json_t *result, const lk_install_result *installed) {
    if (installed->aligned) result = lk_json_set(result, "moved_mm", json_real(installed->moved_mm));
    return lk_json_set(result, "dropped_cameras", json_integer(installed->dropped));
}
