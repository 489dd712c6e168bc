// cli/calibrate/installed.h: says what became of a rig whose cameras were replaced.
#pragma once
#include "calib/cameras/install.h"
#include "core/json.h"

void lk_installed_print(const lk_install_result *installed, const char *rig_path);

// Takes over `result` and gives it back, as lk_json_set does.
json_t *lk_installed_add(json_t *result, const lk_install_result *installed);
