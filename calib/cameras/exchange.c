#include "calib/cameras/exchange.h"

#include "calib/cameras/install.h"
#include "core/formats/camera_json.h"
#include "core/geometry/pose.h"

#include <string.h>

// The rig's own reader is the judge, and it also mends a rotation that was rounded.
static lk_status check_camera(lk_exchange *exchange, int index, const char *source, lk_error *err) {
    lk_rig_camera *camera = &exchange->cameras[index];
    lk_error label;
    lk_error_set(&label, "%s: camera %s", source, camera->name);
    lk_json list = {json_pack("[o]", lk_camera_to_json(&camera->camera, camera->name)), label.message, ""};
    if (!list.value) return lk_fail(err, LK_BAD_INPUT, "%s: has a number that is not finite", label.message);
    const lk_status status = lk_camera_from_json(&camera->camera, camera->name, list, 0, err);
    lk_json_free(&list);
    return status;
}

lk_status lk_exchange_add(lk_exchange *exchange, const char *name, const lk_camera *camera,
                          const char *source, lk_error *err) {
    if (exchange->count == LK_MAX_CAMERAS)
        return lk_fail(err, LK_BAD_INPUT, "%s: has more than %d cameras", source, LK_MAX_CAMERAS);
    exchange->cameras[exchange->count] = (lk_rig_camera){.camera = *camera};
    lk_status status = lk_install_name(exchange->cameras, exchange->count, name, source, err);
    if (!status) status = check_camera(exchange, exchange->count, source, err);
    if (!status) exchange->count++;
    return status;
}

double lk_exchange_baseline(const lk_exchange *exchange) {
    const lk_pose between = lk_pose_compose(lk_pose_of_camera(&exchange->cameras[1].camera),
                                            lk_pose_inverse(lk_pose_of_camera(&exchange->cameras[0].camera)));
    return sqrt(lk_dot3(between.translation_mm, between.translation_mm));
}

lk_status lk_exchange_scale(lk_exchange *exchange, double mm_per_unit, const char *source, lk_error *err) {
    lk_status status = LK_OK;
    for (int c = 0; !status && c < exchange->count; c++) {
        for (int i = 0; i < 3; i++) exchange->cameras[c].camera.translation_mm[i] *= mm_per_unit;
        status = check_camera(exchange, c, source, err);
    }
    return status;
}
