#include "calib/cameras/install.h"

#include "core/file.h"
#include "core/formats/camera_json.h"
#include "core/geometry/pose.h"
#include "core/memory.h"

#include <libgen.h>
#include <string.h>
#include <unistd.h>

enum { FRAME_POINTS = 4 };

static const lk_rig_camera *find_named(const lk_rig_camera *cameras, int count, const char *name) {
    for (int i = 0; i < count; i++)
        if (!strcasecmp(cameras[i].name, name)) return &cameras[i];
    return NULL;
}

lk_status lk_install_name(lk_rig_camera *cameras, int index, const char *name, const char *source,
                          lk_error *err) {
    if (find_named(cameras, index, name))
        return lk_fail(err, LK_BAD_INPUT, "%s: would be a second camera named \"%s\"", source, name);
    lk_json list = {json_pack("[{ss}]", "name", name), source, "camera"};
    if (!list.value)
        return lk_fail(err, LK_BAD_INPUT, "%s: cannot name a camera, as it is not UTF-8", source);
    const lk_status status = lk_camera_name_from_json(cameras[index].name, list, 0, err);
    lk_json_free(&list);
    return status;
}

static bool has_stage_frame(const lk_rig *rig) {
    return rig->state == LK_RIG_TIED || (rig->state == LK_RIG_UNTIED && !rig->lights_assumed);
}

lk_status lk_install_open(lk_rig *out, const char *path, const lk_rig_camera *cameras, int count,
                          lk_error *err) {
    *out = (lk_rig){.state = LK_RIG_UNCALIBRATED, .lights_assumed = true};
    if (access(path, F_OK)) return LK_OK;
    lk_status status = lk_rig_read(out, path, err);
    for (int i = 0; !status && i < out->camera_count; i++) {
        const lk_rig_camera *old = &out->cameras[i];
        const bool precious = has_stage_frame(out) || old->has_color_matrix || old->has_polarizer_leak ||
                              old->flat.radius_px > 0;
        if (precious && !find_named(cameras, count, old->name))
            status =
                lk_fail(err, LK_BAD_INPUT,
                        "%s: also has camera %s, whose calibration would be lost. Give all of its cameras "
                        "together, take that one out of the file, or write to another file",
                        path, old->name);
    }
    if (status) lk_rig_free(out);
    return status;
}

// The earlier self of a camera, if its pixels are still the same ones.
static const lk_rig_camera *find_earlier(const lk_rig *rig, const lk_rig_camera *camera) {
    const lk_rig_camera *old = find_named(rig->cameras, rig->camera_count, camera->name);
    return old && old->camera.width == camera->camera.width && old->camera.height == camera->camera.height
               ? old
               : NULL;
}

// The camera's centre, and what three corners of its picture show at this depth. Unlike a pose, these do not
// change when a long lens trades its principal point for a turn.
static void frame_points(double out_mm[FRAME_POINTS][3], const lk_camera *camera, float depth_mm) {
    const lk_lens lens = lk_camera_lens(camera);
    for (int i = 0; i < FRAME_POINTS; i++) {
        const lk_vec3 at =
            lk_lens_point(&lens, (i & 1) * camera->width, (i >> 1) * camera->height, i ? depth_mm : 0);
        out_mm[i][0] = at.x, out_mm[i][1] = at.y, out_mm[i][2] = at.z;
    }
}

static void align(lk_install_result *result, lk_rig_camera *cameras, int count, const lk_rig *rig) {
    double before[LK_MAX_CAMERAS][FRAME_POINTS][3], after[LK_MAX_CAMERAS][FRAME_POINTS][3];
    int pairs = 0;
    for (int c = 0; c < count; c++) {
        const lk_rig_camera *old = find_earlier(rig, &cameras[c]);
        if (!old) continue;
        const float depth_mm = lk_max((float)old->camera.translation_mm[2], 100);
        frame_points(before[pairs], &old->camera, depth_mm);
        frame_points(after[pairs++], &cameras[c].camera, depth_mm);
    }
    if (!pairs) return;
    const lk_pose old_from_new = lk_pose_align(before[0][0], after[0][0], pairs * FRAME_POINTS);
    for (int c = 0; c < count; c++)
        lk_pose_set_camera(&cameras[c].camera, lk_pose_compose(lk_pose_of_camera(&cameras[c].camera),
                                                               lk_pose_inverse(old_from_new)));
    result->aligned = true;
    for (int pair = 0; pair < pairs; pair++)
        for (int i = 1; i < FRAME_POINTS; i++) {
            double gap[3];
            lk_pose_apply(gap, &old_from_new, after[pair][i]);
            for (int axis = 0; axis < 3; axis++) gap[axis] -= before[pair][i][axis];
            result->moved_mm = fmax(result->moved_mm, sqrt(lk_dot3(gap, gap)));
        }
}

static lk_rig_camera merge(const lk_rig_camera *old, const lk_rig_camera *camera, bool measured) {
    if (!old) return *camera;
    lk_rig_camera out = *old;
    memcpy(out.name, camera->name, sizeof out.name);
    out.camera = camera->camera;
    if (!measured) return out;
    out.has_raw_origin = camera->has_raw_origin;
    memcpy(out.raw_origin, camera->raw_origin, sizeof out.raw_origin);
    memcpy(out.lateral_color, camera->lateral_color, sizeof out.lateral_color);
    return out;
}

lk_status lk_install_cameras(lk_install_result *result, lk_rig *rig, const char *path,
                             const lk_rig_camera *cameras, int count, bool measured, lk_error *err) {
    *result = (lk_install_result){0};
    lk_rig_camera *merged;
    if (LK_ALLOCATE(merged, count, err)) return LK_NO_MEMORY;
    for (int c = 0; c < count; c++) merged[c] = merge(find_earlier(rig, &cameras[c]), &cameras[c], measured);
    for (int c = 0; c < rig->camera_count; c++)
        result->dropped += !find_named(cameras, count, rig->cameras[c].name);
    if (has_stage_frame(rig)) align(result, merged, count, rig);
    free(rig->cameras);
    rig->cameras = merged, rig->camera_count = count, rig->state = LK_RIG_UNTIED;
    char folder[PATH_MAX];
    lk_status status = lk_path_format(folder, err, "%s", path);
    if (!status) status = lk_folder_make(dirname(folder), err);
    return status ? status : lk_rig_update(path, rig, err);
}
