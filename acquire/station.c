#include "acquire/station.h"

#include "acquire/devices/compile.h"
#include "acquire/devices/controller.h"
#include "acquire/devices/dmx.h"
#include "acquire/devices/gphoto.h"
#include "acquire/devices/window.h"
#include "core/clock.h"

#include <string.h>

#define KEEP_ALIVE_S 0.02

// The controller, where it does not drive the lights as well.
static lk_lights *other_lights(const lk_devices *devices) {
    lk_lights *own = devices->controller ? lk_controller_lights(devices->controller) : NULL;
    return own == devices->lights ? NULL : own;
}

static lk_status open_virtual(lk_station *station, const char *subject, const lk_job *job, lk_error *err) {
    if (station->studio && (!subject || !strcmp(subject, station->subject))) return LK_OK;
    lk_station_close(station);
    (void)snprintf(station->subject, sizeof station->subject, "%s", subject ? subject : "face");
    const lk_status status = lk_studio_open(&station->studio, station->stage, station->subject,
                                            station->sitter, station->shot, job, err);
    return status ? status : lk_studio_devices(&station->devices, station->studio, err);
}

void lk_station_direct(lk_station *station, const lk_listed_shot *shot) {
    if (station->studio && shot != station->shot) lk_station_close(station);
    station->shot = shot;
}

lk_status lk_station_open_projector(lk_station *station, lk_error *err) {
    if (station->stage->projector.kind != LK_PROJECTOR_WINDOW || station->devices.projector) return LK_OK;
    return lk_window_open(&station->devices.projector, station->stage, err);
}

static lk_status open_real(lk_station *station, bool with_cameras, lk_error *err) {
    const lk_stage *stage = station->stage;
    lk_devices *devices = &station->devices;
    lk_status status = LK_OK;
    if (stage->dmx.port[0] && !devices->lights) LK_TRY(lk_dmx_open(&devices->lights, stage, err));
    if (stage->controller.port[0] && !devices->controller)
        LK_TRY(lk_controller_open(&devices->controller, stage, err));
    if (!devices->lights) devices->lights = lk_controller_lights(devices->controller);
    if (!with_cameras || station->has_cameras) return LK_OK;
    LK_TRY(lk_station_open_projector(station, err));
    LK_TRY(lk_gphoto_open(devices->cameras, stage, err));
    station->has_cameras = true;
done:
    return status;
}

lk_status lk_station_open(lk_station *station, const char *subject, const lk_job *job, lk_error *err) {
    lk_status status = lk_job_step(job, "Opening the stage", 0, err);
    if (!status)
        status = station->stage->is_virtual ? open_virtual(station, subject, job, err)
                                            : open_real(station, subject != NULL, err);
    if (status) lk_station_close(station);
    return status;
}

void lk_station_close_lights(lk_station *station) {
    lk_devices *devices = &station->devices;
    lk_lights *other = other_lights(devices);
    if (devices->lights) devices->lights->close(devices->lights);
    if (other) other->close(other);
    if (devices->projector) devices->projector->close(devices->projector);
    devices->lights = NULL, devices->controller = NULL, devices->projector = NULL;
}

void lk_station_close(lk_station *station) {
    const lk_devices *devices = &station->devices;
    lk_station_close_lights(station);
    for (int i = 0; i < LK_STAGE_MAX_CAMERAS; i++)
        if (devices->cameras[i]) devices->cameras[i]->close(devices->cameras[i]);
    lk_studio_close(station->studio);
    *station = (lk_station){.stage = station->stage, .sitter = station->sitter, .shot = station->shot};
}

static int picture_of(const lk_step *step) { return step ? step->picture : LK_PICTURE_BLACK; }

static lk_status project(const lk_station *station, const lk_program *program, int number, lk_error *err) {
    lk_image picture = {0};
    lk_projector *projector = station->devices.projector;
    lk_status status = number == LK_PICTURE_BLACK
                           ? LK_OK
                           : lk_program_picture(&picture, program, number, station->stage, err);
    if (!status) status = projector->show(projector, picture.pixels ? &picture : NULL, err);
    lk_image_free(&picture);
    return status;
}

lk_status lk_station_show(lk_station *station, double *settling_s, const lk_program *program,
                          const lk_step *step, const lk_step *before, bool playing, lk_error *err) {
    const lk_stage *stage = station->stage;
    const lk_light_state shown = step ? lk_step_state(step) : (lk_light_state){0};
    const lk_light_state *state = step ? &shown : NULL;
    const bool new_picture = picture_of(step) != picture_of(before);
    lk_lights *lights = station->devices.lights, *other = other_lights(&station->devices);
    float settling_ms = stage->dmx.port[0] ? stage->dmx.delay_ms : 0;
    if (new_picture && (!playing || station->devices.projector))
        settling_ms = lk_max(settling_ms, stage->projector.delay_ms);
    if (!playing && (!before || shown.parallel != before->parallel))
        settling_ms = lk_max(settling_ms, stage->polarizers.switch_ms);
    *settling_s = station->studio ? 0 : settling_ms / 1000;
    lk_status status = LK_OK;
    if (!playing || other) LK_TRY(lights->show(lights, state, err));
    if (!playing && other) LK_TRY(other->show(other, state, err));
    if (new_picture && station->devices.projector) LK_TRY(project(station, program, picture_of(step), err));
done:
    return status;
}

lk_status lk_station_wait(lk_station *station, double seconds, const lk_job *job, lk_error *err) {
    lk_lights *lights = station->devices.lights, *other = other_lights(&station->devices);
    const double end_s = lk_clock_s() + seconds;
    lk_status status;
    do {
        LK_TRY(lk_job_check(job, err));
        LK_TRY(lights->keep_alive(lights, err));
        if (other) LK_TRY(other->keep_alive(other, err));
        lk_clock_sleep(fmin(end_s - lk_clock_s(), KEEP_ALIVE_S));
    } while (lk_clock_s() < end_s);
done:
    return status;
}
