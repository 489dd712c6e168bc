#include "acquire/diagnose.h"

#include "acquire/devices/controller.h"
#include "acquire/devices/dmx.h"
#include "acquire/devices/gphoto.h"
#include "acquire/devices/window.h"
#include "core/formats/json_text.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void lk_diagnosis_add(json_t *report, bool fault, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_t *message = json_vsprintf(format, arguments);
    va_end(arguments);
    if (!message) message = json_string("a message cannot be shown, as a name in it is not UTF-8");
    (void)json_array_append_new(json_object_get(report, "problems"),
                                json_pack("{sb so}", "fault", fault, "message", message));
}

int lk_diagnosis_faults(const json_t *report) {
    const json_t *problems = json_object_get(report, "problems");
    int faults = 0;
    for (size_t i = 0; i < json_array_size(problems); i++)
        faults += json_is_true(json_object_get(json_array_get(problems, i), "fault"));
    return faults;
}

// By the names that stay the same from one plugging to the next.
static json_t *list_ports(void) {
    json_t *ports = json_array();
    glob_t found = {0};
    if (glob("/dev/serial/by-id/*", 0, NULL, &found)) (void)glob("/dev/tty[AU][CS][MB]*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        (void)json_array_append_new(ports, json_pack("{ss sb}", "port", found.gl_pathv[i], "permitted",
                                                     !access(found.gl_pathv[i], R_OK | W_OK)));
    globfree(&found);
    return ports;
}

static void try_controller(json_t *report, const lk_stage *stage) {
    enum { QUESTIONS = 50 };
    lk_controller *controller;
    lk_controller_news news = {0};
    lk_error err;
    lk_status status = lk_controller_open(&controller, stage, &err);
    for (int i = 0; !status && i < QUESTIONS; i++) status = lk_controller_poll(controller, &news, &err);
    if (controller) lk_controller_lights(controller)->close(lk_controller_lights(controller));
    (void)json_object_set_new(report, "controller",
                              json_pack("{ss sb}", "port", stage->controller.port, "answers", !status));
    if (status) lk_diagnosis_add(report, true, "%s", err.message);
    if (!status && news.repeats > QUESTIONS / 10)
        lk_diagnosis_add(report, false,
                         "controller on %s: %d of %d requests had to be repeated; try a shorter cable, away "
                         "from the LEDs' wiring",
                         stage->controller.port, news.repeats, QUESTIONS);
    for (const lk_stage_camera *camera = stage->cameras;
         !status && camera < stage->cameras + stage->camera_count; camera++)
        if (camera->sync && news.closed >> camera->line & 1)
            lk_diagnosis_add(report, true,
                             "camera \"%s\": sync line %d is closed while it is not shooting; look for a "
                             "short in its cable",
                             camera->name, camera->line);
}

static void try_dmx(json_t *report, const lk_stage *stage) {
    lk_lights *lights;
    lk_error err;
    if (lk_dmx_open(&lights, stage, &err)) lk_diagnosis_add(report, true, "%s", err.message);
    (void)json_object_set_new(report, "dmx",
                              json_pack("{ss sb}", "port", stage->dmx.port, "answers", lights != NULL));
    if (lights) lights->close(lights);
}

// A camera that is not the stage's spoils nothing.
static void gather_problems(json_t *report, json_t *camera, const lk_stage *stage) {
    const json_t *problems = json_object_get(camera, "problems");
    const char *name = lk_json_text_or_null(camera, "name");
    for (size_t i = 0; i < json_array_size(problems); i++) {
        const json_t *problem = json_array_get(problems, i);
        const bool fault = json_is_true(json_object_get(problem, "fault")) && (name || !stage);
        if (name)
            lk_diagnosis_add(report, fault, "camera \"%s\": %s", name,
                             lk_json_text_or_null(problem, "message"));
        else
            lk_diagnosis_add(report, fault, "%s on %s: %s", lk_json_text_or_null(camera, "model"),
                             lk_json_text_or_null(camera, "port"), lk_json_text_or_null(problem, "message"));
    }
    (void)json_object_del(camera, "problems");
}

static void try_cameras(json_t *report, const lk_stage *stage) {
    json_t *cameras;
    lk_error err;
    if (lk_gphoto_survey(&cameras, stage, &err)) lk_diagnosis_add(report, true, "%s", err.message);
    (void)json_object_set_new(report, "cameras", cameras);
    for (size_t i = 0; i < json_array_size(cameras); i++)
        gather_problems(report, json_array_get(cameras, i), stage);
    for (int c = 0; stage && c < stage->camera_count; c++) {
        int found = 0;
        for (size_t i = 0; i < json_array_size(cameras); i++) {
            const char *name = lk_json_text_or_null(json_array_get(cameras, i), "name");
            found += name && !strcmp(name, stage->cameras[c].name);
        }
        if (found != 1 && !stage->cameras[c].external)
            lk_diagnosis_add(report, true, "camera \"%s\": %s serial number %s", stage->cameras[c].name,
                             found ? "several have" : "none that is attached and switched on has",
                             stage->cameras[c].serial);
    }
}

static void try_projector(json_t *report, const lk_stage *stage) {
    json_t *monitors;
    lk_error err;
    lk_status status = lk_window_monitors(&monitors, &err);
    (void)json_object_set_new(report, "monitors", monitors);
    if (!stage || stage->projector.kind != LK_PROJECTOR_WINDOW) return;
    lk_projector *projector = NULL;
    if (!status) status = lk_window_open(&projector, stage, &err);
    if (status) {
        lk_diagnosis_add(report, true, "%s", err.message);
        return;
    }
    if (projector->width != stage->projector.width || projector->height != stage->projector.height)
        lk_diagnosis_add(
            report, false,
            "projector: has %dx%d pixels, but the stage says %dx%d, so its stripes are resampled",
            projector->width, projector->height, stage->projector.width, stage->projector.height);
    projector->close(projector);
}

lk_status lk_diagnose(json_t **out, const lk_stage *stage, lk_error *err) {
    *out = json_pack("{so s[]}", "ports", list_ports(), "problems");
    if (!*out) return lk_fail(err, LK_NO_MEMORY, "out of memory");
    if (stage && stage->is_virtual) return LK_OK;
    if (stage && stage->controller.port[0]) try_controller(*out, stage);
    if (stage && stage->dmx.port[0]) try_dmx(*out, stage);
    try_cameras(*out, stage);
    try_projector(*out, stage);
    return LK_OK;
}
