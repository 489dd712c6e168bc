#include "acquire/plan/stage.h"

#include "acquire/plan/stage_lights.h"
#include "core/data.h"
#include "core/formats/camera_json.h"
#include "core/memory.h"

#include <string.h>

enum { VERSION = 1, LINES = 8 };

static lk_status read_text(char out[LK_STAGE_TEXT_BYTES], lk_json field, lk_error *err) {
    const char *text;
    const lk_status status = lk_json_text(&text, field, err);
    if (status) return status;
    if (snprintf(out, LK_STAGE_TEXT_BYTES, "%s", text) < LK_STAGE_TEXT_BYTES) return LK_OK;
    return lk_json_fail(field, err, "is longer than %d bytes", LK_STAGE_TEXT_BYTES - 1);
}

static lk_status read_polarizers(lk_stage *stage, lk_json object, lk_error *err) {
    if (!object.value) return LK_OK;
    const lk_json servo = lk_json_key(object, "servo_us");
    int switching, pattern = LK_PATTERN_SINGLE_VIEW, count;
    lk_status status;
    LK_TRY(lk_json_object(object, LK_NAMES("pattern", "switch_ms", "servo_us"), err));
    LK_TRY(lk_json_choice(&switching, lk_json_key(object, "switch"),
                          LK_NAMES("none", "fixed", "banks", "rotator", "shutter"), 5, err));
    LK_TRY(lk_json_optional_choice(&pattern, object, "pattern", LK_NAMES("single-view", "lat-long"), err));
    stage->polarizers.switching = (lk_switching)switching;
    stage->polarizers.pattern = (lk_polarizer_pattern)pattern;
    if (switching < LK_SWITCH_ROTATOR) return LK_OK;
    stage->polarizers.switch_ms = switching == LK_SWITCH_ROTATOR ? 300 : 20;
    LK_TRY(lk_json_optional_float(&stage->polarizers.switch_ms, object, "switch_ms", 0, 10000, err));
    if (switching != LK_SWITCH_ROTATOR) return LK_OK;
    LK_TRY(lk_json_list(&count, servo, 2, 2, err));
    for (int i = 0; i < count; i++)
        LK_TRY(lk_json_int(&stage->polarizers.servo_us[i], lk_json_item(servo, i), 500, 2500, err));
done:
    return status;
}

static lk_status read_ports(lk_stage *stage, lk_json controller, lk_json dmx, lk_error *err) {
    lk_status status = LK_OK;
    stage->controller.watchdog_ms = 500;
    stage->dmx.bits = 8, stage->dmx.repeat = 1, stage->dmx.delay_ms = 100;
    if (controller.value) {
        LK_TRY(lk_json_object(controller, LK_NAMES("watchdog_ms"), err));
        LK_TRY(read_text(stage->controller.port, lk_json_key(controller, "port"), err));
        LK_TRY(
            lk_json_optional_int(&stage->controller.watchdog_ms, controller, "watchdog_ms", 200, 2000, err));
    }
    if (dmx.value) {
        LK_TRY(lk_json_object(dmx, LK_NAMES("bits", "repeat", "delay_ms"), err));
        LK_TRY(read_text(stage->dmx.port, lk_json_key(dmx, "port"), err));
        LK_TRY(lk_json_optional_int(&stage->dmx.bits, dmx, "bits", 8, 16, err));
        if (stage->dmx.bits % 8)
            return lk_json_fail(lk_json_key(dmx, "bits"), err, "is %d, expected 8 or 16", stage->dmx.bits);
        LK_TRY(lk_json_optional_int(&stage->dmx.repeat, dmx, "repeat", 1, 8, err));
        LK_TRY(lk_json_optional_float(&stage->dmx.delay_ms, dmx, "delay_ms", 25, 10000, err));
    }
done:
    return status;
}

// Photographers write "1/60".
static lk_status read_shutter(float *out, lk_json field, lk_error *err) {
    const char *text = json_string_value(field.value);
    if (!text) return lk_json_float(out, field, 1e-5, 30, err);
    char *end = NULL;
    const double parts = strncmp(text, "1/", 2) == 0 ? strtod(text + 2, &end) : 0;
    if (!(parts >= 1 && parts <= 1e5) || *end)
        return lk_json_fail(field, err,
                            "is \"%s\", expected a fraction such as \"1/60\", or seconds as a number", text);
    *out = (float)(1 / parts);
    return LK_OK;
}

static lk_status read_shooting(lk_stage_shooting *out, lk_json object, lk_error *err) {
    *out = (lk_stage_shooting){.frames_per_s = 5, .lag_ms = 80, .curtain_ms = 5, .patience_s = 10};
    const lk_json format = lk_json_key(object, "format");
    int step = 1, fire = 0;
    lk_status status;
    LK_TRY(lk_json_object(object,
                          LK_NAMES("format", "frames_per_s", "lag_ms", "least_lag_ms", "curtain_ms",
                                   "patience_s", "step", "fire"),
                          err));
    LK_TRY(lk_json_float(&out->iso, lk_json_key(object, "iso"), 6, 1e6, err));
    LK_TRY(read_shutter(&out->shutter_s, lk_json_key(object, "shutter"), err));
    LK_TRY(lk_json_float(&out->f_number, lk_json_key(object, "f_number"), 0.7, 128, err));
    if (format.value) LK_TRY(read_text(out->format, format, err));
    LK_TRY(lk_json_optional_float(&out->frames_per_s, object, "frames_per_s", 0.02, 240, err));
    LK_TRY(lk_json_optional_float(&out->lag_ms, object, "lag_ms", 0, 5000, err));
    LK_TRY(lk_json_optional_float(&out->least_lag_ms, object, "least_lag_ms", 0, out->lag_ms, err));
    LK_TRY(lk_json_optional_float(&out->curtain_ms, object, "curtain_ms", 0, 500, err));
    LK_TRY(lk_json_optional_float(&out->patience_s, object, "patience_s", 0.1, 600, err));
    LK_TRY(lk_json_optional_choice(&step, object, "step", LK_NAMES("clock", "sync"), err));
    LK_TRY(lk_json_optional_choice(&fire, object, "fire", LK_NAMES("cable", "usb"), err));
    out->steps_on_sync = step, out->fired_by_usb = fire;
done:
    return status;
}

static lk_status read_camera(lk_stage *stage, lk_json list, int index, lk_error *err) {
    const lk_json item = lk_json_item(list, index), serial = lk_json_key(item, "serial");
    lk_stage_camera *camera = &stage->cameras[index];
    int filter = 0;
    camera->line = index % LINES;
    lk_status status;
    LK_TRY(lk_json_object(item, LK_NAMES("serial", "line", "sync", "external", "filter"), err));
    LK_TRY(lk_camera_name_from_json(camera->name, list, index, err));
    LK_TRY(lk_json_optional_bool(&camera->external, item, "external", err));
    camera->sync = !camera->external && index < LINES;
    LK_TRY(lk_json_optional_bool(&camera->sync, item, "sync", err));
    LK_TRY(lk_json_optional_int(&camera->line, item, "line", 0, LINES - 1, err));
    LK_TRY(lk_json_optional_choice(&filter, item, "filter", LK_NAMES("cross", "parallel"), err));
    camera->filter = filter ? LK_PARALLEL : LK_CROSS;
    if (filter && stage->polarizers.switching != LK_SWITCH_FIXED)
        return lk_json_fail(lk_json_key(item, "filter"), err,
                            "needs \"polarizers\": {\"switch\": \"fixed\"}");
    if (serial.value || !(camera->external || stage->is_virtual))
        LK_TRY(read_text(camera->serial, serial, err));
    for (const lk_stage_camera *other = stage->cameras; other < camera; other++) {
        if (camera->serial[0] && !strcasecmp(camera->serial, other->serial))
            return lk_json_fail(serial, err, "is also that of camera \"%s\"", other->name);
        if (camera->sync && other->sync && camera->line == other->line)
            return lk_json_fail(item, err,
                                "shares line %d with camera \"%s\"; give one of them \"sync\": false",
                                camera->line, other->name);
    }
done:
    return status;
}

static lk_status read_projector(lk_stage *stage, lk_json object, lk_error *err) {
    if (!object.value) return LK_OK;
    bool triggered = false;
    stage->projector.width = 1920, stage->projector.height = 1080, stage->projector.delay_ms = 80;
    lk_status status;
    LK_TRY(lk_json_object(
        object, LK_NAMES("monitor", "width", "height", "on_its_side", "delay_ms", "triggered"), err));
    LK_TRY(lk_json_optional_int(&stage->projector.monitor, object, "monitor", 1, 64, err));
    LK_TRY(lk_json_optional_int(&stage->projector.width, object, "width", 32, 8192, err));
    LK_TRY(lk_json_optional_int(&stage->projector.height, object, "height", 32, 8192, err));
    LK_TRY(lk_json_optional_bool(&stage->projector.on_its_side, object, "on_its_side", err));
    LK_TRY(lk_json_optional_float(&stage->projector.delay_ms, object, "delay_ms", 0, 5000, err));
    LK_TRY(lk_json_optional_bool(&triggered, object, "triggered", err));
    stage->projector.kind = triggered ? LK_PROJECTOR_TRIGGER : LK_PROJECTOR_WINDOW;
done:
    return status;
}

static lk_status read_limits(lk_stage *stage, lk_json object, lk_error *err) {
    stage->limits.most = 1, stage->limits.duty = 0.1f, stage->limits.burst_s = 3;
    lk_status status;
    LK_TRY(lk_json_object(object, LK_NAMES("most", "duty", "burst_s"), err));
    LK_TRY(lk_json_optional_float(&stage->limits.most, object, "most", 0.01, 1, err));
    LK_TRY(lk_json_float(&stage->limits.brightness, lk_json_key(object, "brightness"), 0.001,
                         stage->limits.most, err));
    LK_TRY(lk_json_float(&stage->limits.total, lk_json_key(object, "total"), 0.01, 2 * LK_STAGE_MAX_LIGHTS,
                         err));
    LK_TRY(lk_json_optional_float(&stage->limits.duty, object, "duty", 0.001, 1, err));
    LK_TRY(lk_json_optional_float(&stage->limits.burst_s, object, "burst_s", 0.01, 3600, err));
done:
    return status;
}

// Whatever needs one of the controller's lines.
static const char *need_for_controller(const lk_stage *stage) {
    if (!stage->dmx.port[0]) return "to drive the lights, unless there is a \"dmx\"";
    if (!stage->shooting.fired_by_usb) return "to fire by cable; without one, set shooting.fire to \"usb\"";
    if (stage->polarizers.switching >= LK_SWITCH_ROTATOR) return "to switch the polarisers";
    return stage->projector.kind == LK_PROJECTOR_TRIGGER ? "to trigger the projector" : NULL;
}

static lk_status check_whole(const lk_stage *stage, lk_json root, lk_error *err) {
    const char *need = stage->is_virtual || stage->controller.port[0] ? NULL : need_for_controller(stage);
    if (need) return lk_json_fail(lk_json_key(root, "controller"), err, "is missing, but is needed %s", need);
    return LK_OK;
}

lk_status lk_stage_read(lk_stage *out, const char *name, lk_error *err) {
    *out = (lk_stage){0};
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->path, PATH_MAX, err));
    LK_TRY(lk_data_find(out->path, "stages", name, err));
    LK_TRY(lk_json_load(&out->document, out->path, LK_STAGE_FORMAT, VERSION, err));
    const lk_json root = out->document, cameras = lk_json_key(root, "cameras");
    LK_TRY(lk_json_object(root, LK_NAMES("polarizers", "controller", "dmx", "projector", "virtual"), err));
    LK_TRY(read_ports(out, lk_json_key(root, "controller"), lk_json_key(root, "dmx"), err));
    out->is_virtual = lk_json_key(root, "virtual").value && !out->controller.port[0] && !out->dmx.port[0];
    LK_TRY(read_polarizers(out, lk_json_key(root, "polarizers"), err));
    LK_TRY(lk_stage_read_lights(out, lk_json_key(root, "lights"), err));
    LK_TRY(read_shooting(&out->shooting, lk_json_key(root, "shooting"), err));
    LK_TRY(lk_json_list(&out->camera_count, cameras, 1, LK_STAGE_MAX_CAMERAS, err));
    for (int i = 0; i < out->camera_count; i++) LK_TRY(read_camera(out, cameras, i, err));
    LK_TRY(read_projector(out, lk_json_key(root, "projector"), err));
    LK_TRY(read_limits(out, lk_json_key(root, "limits"), err));
    LK_TRY(check_whole(out, root, err));
done:
    if (status) lk_stage_free(out);
    return status;
}

void lk_stage_free(lk_stage *stage) {
    lk_json_free(&stage->document);
    free(stage->lights);
    free(stage->path);
    *stage = (lk_stage){0};
}
