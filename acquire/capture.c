#include "acquire/capture.h"

#include "acquire/burst.h"
#include "acquire/devices/compile.h"
#include "acquire/label.h"
#include "acquire/memo.h"
#include "acquire/triggered.h"
#include "core/clock.h"
#include "core/file.h"

#include <string.h>
#include <unistd.h>

// One take in the making. A zeroed one is safe to free.
typedef struct {
    lk_capture_result *result;
    lk_station *station;
    const lk_capture_request *request;
    const lk_job *job;
    lk_session session;
    lk_rig rig;
    lk_program program;
    lk_take darks;
    char darks_folder[PATH_MAX];
} capture;

static void capture_free(capture *c) {
    lk_take_free(&c->darks);
    lk_program_free(&c->program);
    lk_rig_free(&c->rig);
    lk_session_close(&c->session);
}

static lk_status plan(capture *c, const lk_stage *stage, lk_error *err) {
    const lk_capture_request *request = c->request;
    lk_program_free(&c->program);
    lk_rig_free(&c->rig);
    for (int i = 0; stage->shooting.fired_by_usb && i < stage->camera_count; i++)
        if (stage->cameras[i].external)
            return lk_fail(
                err, LK_BAD_INPUT,
                "%s: camera \"%s\" is external, so only a cable can fire it, but shooting.fire is \"usb\"",
                stage->path, stage->cameras[i].name);
    lk_script script;
    lk_status status;
    LK_TRY(lk_label_rig(&c->rig, request->session, stage, request->sequence, err));
    LK_TRY(lk_program_make(&c->program, request->sequence, stage, &c->rig, request->slow, err));
    if (stage->controller.port[0] && !stage->shooting.fired_by_usb)
        LK_TRY(lk_compile_program(&script, &c->program, stage, err));
done:
    return status;
}

lk_status lk_capture_flashing(float *hertz, const lk_stage *stage, const lk_capture_request *request,
                              lk_error *err) {
    capture c = {.request = request};
    bool allowed = false;
    *hertz = 0;
    lk_status status;
    LK_TRY(lk_session_check_name(request->shot, err));
    LK_TRY(plan(&c, stage, err));
    LK_TRY(lk_memo_flashing_allowed(&allowed, request->session, err));
    if (lk_program_flashes(&c.program) && !allowed && !request->flashing_allowed)
        *hertz = 1 / c.program.period_s;
done:
    capture_free(&c);
    return status;
}

static int count_files(const lk_burst *burst) {
    int count = 0;
    for (int i = 0; i < LK_STAGE_MAX_CAMERAS; i++) count += burst->rolls[i].count;
    return count;
}

static bool has_tethered_camera(const lk_stage *stage) {
    for (int i = 0; i < stage->camera_count; i++)
        if (!stage->cameras[i].external) return true;
    return false;
}

// What is waiting in a camera may be nowhere else, so it is downloaded rather than skipped.
static lk_status make_ready(capture *c, const lk_program *program, lk_error *err) {
    const lk_stage *stage = c->station->stage;
    const double cooling_s = lk_memo_cooling_s(&c->session, program, stage);
    const double spacing_s = has_tethered_camera(stage) ? lk_memo_spacing_s(&c->session, program) : 0;
    char folder[PATH_MAX], step[64] = "Clearing the cameras' queues";
    if (cooling_s > spacing_s)
        (void)snprintf(step, sizeof step, "Letting the lights cool for %.0f s", ceil(cooling_s));
    lk_status status = lk_job_step(c->job, step, 0, err);
    if (!status) status = lk_session_gather(folder, &c->session, "strays", err);
    if (status) return status;
    lk_burst strays;
    status = lk_burst_drain(&strays, c->station, fmax(cooling_s, spacing_s), folder, c->job, err);
    c->result->strays += count_files(&strays);
    if (!status && count_files(&strays))
        status = lk_session_file(folder, &c->session, "strays", c->request->shot, err);
    else if (!status)
        (void)rmdir(folder);
    lk_burst_free(&strays);
    return status ? lk_session_refuse(folder, &c->session, "strays", status, err) : LK_OK;
}

static lk_status shoot_noted(capture *c, lk_burst *burst, const lk_program *program, const char *folder,
                             lk_error *err) {
    if (c->station->studio) return lk_burst_shoot(burst, c->station, program, folder, c->job, err);
    lk_memo_burst_begins(&c->session, program, c->station->stage);
    lk_status status = lk_session_save(&c->session, err);
    if (status) return status;
    status = lk_burst_shoot(burst, c->station, program, folder, c->job, err);
    lk_memo_burst_ended(&c->session, burst->ended_s > 0 ? lk_clock_s() - burst->ended_s : 0);
    lk_error later;
    const lk_status saved = lk_session_save(&c->session, status ? &later : err);
    return status ? status : saved;
}

// Shoots `program`, and files it on `shelf`. `folder` is then where it lies, or empty if no camera is
// tethered.
static lk_status shoot(capture *c, char folder[PATH_MAX], const lk_program *program, const char *shelf,
                       const char *shot, lk_error *err) {
    const lk_stage *stage = c->station->stage;
    lk_status status = c->station->studio ? LK_OK : make_ready(c, program, err);
    if (!status) status = lk_session_gather(folder, &c->session, shot, err);
    if (status) return status;
    lk_burst burst = {0};
    lk_labels labels = {.stage = stage,
                        .program = program,
                        .rig = &c->rig,
                        .rolls = burst.rolls,
                        .shot = shot,
                        .darks = c->darks.frame_count ? &c->darks : NULL,
                        .darks_folder = c->darks_folder};
    status = shoot_noted(c, &burst, program, folder, err);
    c->result->frames = burst.frames_shot, c->result->frames_in_pace = burst.frames_in_pace,
    c->result->lit_s = burst.lit_s;
    if (status) goto done;
    if (!has_tethered_camera(stage)) {
        (void)rmdir(folder);
        *folder = 0;
        goto done;
    }
    labels.record = json_pack("{sb ss ss sf}", "corrected", c->request->sequence->corrected, "sequence",
                              lk_sequence_name(c->request->sequence), "subject",
                              c->request->sequence->subject, "lit_s", round(burst.lit_s * 1000) / 1000);
    LK_TRY(lk_label_take(folder, &labels, err));
    LK_TRY(lk_session_file(folder, &c->session, shelf, shot, err));
done:
    json_decref(labels.record);
    lk_burst_free(&burst);
    return status ? lk_session_refuse(folder, &c->session, shot, status, err) : LK_OK;
}

static lk_status read_darks(capture *c, const char *name, lk_error *err) {
    char path[PATH_MAX];
    lk_status status = lk_path_format(path, err, "%s/darks/%s", c->session.path, name);
    if (!status) status = lk_path_format(c->darks_folder, err, "../../darks/%s", name);
    return status ? status : lk_take_read(&c->darks, path, NULL, err);
}

// The projector's black lights every frame.
static lk_status find_darks(capture *c, lk_error *err) {
    const lk_stage *stage = c->station->stage;
    if (stage->projector.kind == LK_PROJECTOR_NONE || !has_tethered_camera(stage)) return LK_OK;
    const char *subject = c->request->sequence->subject;
    char folder[PATH_MAX];
    lk_program darks;
    lk_status status;
    LK_TRY(lk_program_darks(&darks, &c->program, err));
    const char *name = lk_memo_darks(&c->session, &darks, stage, subject);
    if (!darks.step_count || (name && !read_darks(c, name, err))) goto done;

    LK_TRY(shoot(c, folder, &darks, "darks", "dark", err));
    name = strrchr(folder, '/') + 1;
    lk_memo_set_darks(&c->session, &darks, stage, subject, name);
    LK_TRY(lk_session_save(&c->session, err));
    LK_TRY(read_darks(c, name, err));
done:
    lk_program_free(&darks);
    return status;
}

// A simulated stage that hides nothing needs no calibration.
static lk_status give_true_rig(const capture *c, lk_error *err) {
    char path[PATH_MAX];
    const lk_studio *studio = c->station->studio;
    if (!studio || !lk_studio_is_exact(studio)) return LK_OK;
    const lk_status status = lk_path_join(path, c->session.path, "rig.json", err);
    return status || !access(path, F_OK) ? status : lk_rig_update(path, lk_studio_true_rig(studio), err);
}

lk_status lk_capture(lk_capture_result *out, lk_station *station, const lk_capture_request *request,
                     const lk_job *job, lk_error *err) {
    *out = (lk_capture_result){0};
    capture c = {.result = out, .station = station, .request = request, .job = job};
    float hertz;
    lk_status status;
    LK_TRY(lk_capture_flashing(&hertz, station->stage, request, err));
    if (hertz > 0 && !(request->confirm_flashing && request->confirm_flashing(hertz)))
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: flashes %.3g times a second, which can trigger a seizure; ask everyone present, "
                       "then pass --allow-flashing, or shoot with --slow",
                       request->sequence->path, hertz);
    lk_station_direct(station, request->listed);
    LK_TRY(lk_station_open(station, request->sequence->subject, job, err));
    LK_TRY(lk_session_open(&c.session, request->session, err));
    LK_TRY(give_true_rig(&c, err));
    LK_TRY(plan(&c, station->stage, err));
    lk_memo_sit(&c.session, request->flashing_allowed || hertz > 0);
    LK_TRY(lk_session_save(&c.session, err));
    if (!request->is_test) {
        LK_TRY(find_darks(&c, err));
        LK_TRY(lk_triggered_record(&c.session, request->shot, station->stage, request->sequence, err));
    }
    LK_TRY(shoot(&c, out->path, &c.program, request->is_test ? "tests" : "takes", request->shot, err));
    if (out->path[0]) (void)snprintf(out->name, sizeof out->name, "%s", strrchr(out->path, '/') + 1);
done:
    capture_free(&c);
    return status;
}

lk_status lk_capture_aside(lk_take *out, const char *folder, lk_station *station, const char *session,
                           const lk_sequence *sequence, const lk_job *job, lk_error *err) {
    *out = (lk_take){0};
    capture c = {.request = &(lk_capture_request){.session = session, .sequence = sequence, .slow = true}};
    lk_burst burst = {0};
    char strays[PATH_MAX];
    lk_status status;
    LK_TRY(plan(&c, station->stage, err));
    LK_TRY(lk_station_open(station, sequence->subject, job, err));
    LK_TRY(lk_path_join(strays, folder, "strays", err));
    // With nothing remembered, the LEDs rest beforehand for all the heat that they are to take.
    const lk_stage *stage = station->stage;
    const double rest_s = lk_program_heat_s(&c.program, stage->light_count) / stage->limits.duty -
                          lk_program_duration_s(&c.program);
    if (!station->studio) LK_TRY(lk_burst_drain(&burst, station, rest_s, strays, job, err));
    lk_burst_free(&burst);
    LK_TRY(lk_burst_shoot(&burst, station, &c.program, folder, job, err));
    LK_TRY(lk_label_take(
        folder,
        &(lk_labels){
            .stage = stage, .program = &c.program, .rig = &c.rig, .rolls = burst.rolls, .shot = "aside"},
        err));
    LK_TRY(lk_take_read(out, folder, NULL, err));
done:
    lk_burst_free(&burst);
    capture_free(&c);
    return status;
}
