// acquire/diagnose_burst.c: the test burst. Its lighting never changes, so nothing flashes.
#include "acquire/capture.h"
#include "acquire/diagnose.h"
#include "acquire/steadiness.h"

enum { SHORT_FRAMES = 4 }; // which any camera's buffer holds

// As `check` has them for banding: one percent tips a normal by about a degree.
#define WARNING_SHARE 0.01f
#define FAULT_SHARE 0.025f
#define MOST_WANDER_PX 1.0f

static lk_status shoot(lk_capture_result *out, lk_station *station, const char *session, int frames,
                       const lk_job *job, lk_error *err) {
    const lk_sequence sequence = {
        .path = "test burst",
        .subject = "face",
        .corrected = true,
        .repeat = frames,
        .item_count = 1,
        .items = &(lk_sequence_item){.light = LK_LIGHT_FULL, .polarization = LK_CROSS, .exposure = 1}};
    return lk_capture(
        out, station,
        &(lk_capture_request){.session = session, .shot = "burst", .sequence = &sequence, .is_test = true},
        job, err);
}

static void judge_camera(json_t *report, const char *name, lk_steadiness s) {
    if (s.level < 1.0f / 32 || s.level > 0.95f)
        lk_diagnosis_add(report, false,
                         "camera \"%s\": the picture's bright parts are at %.2g of clipping; with a pale "
                         "subject they should be near 0.5",
                         name, s.level);
    if (s.banding > WARNING_SHARE)
        lk_diagnosis_add(report, s.banding > FAULT_SHARE,
                         "camera \"%s\": bands of %.1f%% cross the picture; use the mechanical shutter and a "
                         "longer exposure, or the face-half-spheres sequence at full brightness",
                         name, 100 * s.banding);
    if (s.flicker > WARNING_SHARE)
        lk_diagnosis_add(report, s.flicker > FAULT_SHARE,
                         "camera \"%s\": its frames differ by %.1f%% in brightness; darken the room, and "
                         "look for an aperture that does not close alike each time",
                         name, 100 * s.flicker);
    if (s.wander_px > MOST_WANDER_PX)
        lk_diagnosis_add(report, true,
                         "camera \"%s\": the picture moves by %.1f pixels between frames; switch "
                         "stabilisation off, and make its mount and the subject firm",
                         name, s.wander_px);
}

static lk_status measure(json_t *report, json_t *burst, const char *path, const lk_job *job, lk_error *err) {
    lk_take take;
    lk_status status = lk_take_read(&take, path, NULL, err);
    for (int c = 0; !status && c < take.rig.camera_count; c++) {
        lk_steadiness s;
        status = lk_steadiness_measure(&s, &take, c, job, err);
        if (status) break;
        (void)json_array_append_new(
            json_object_get(burst, "cameras"),
            json_pack("{ss so so so so}", "name", take.rig.cameras[c].name, "level",
                      lk_json_from_float(s.level), "banding", lk_json_from_float(s.banding), "flicker",
                      lk_json_from_float(s.flicker), "wander_px", lk_json_from_float(s.wander_px)));
        judge_camera(report, take.rig.cameras[c].name, s);
    }
    lk_take_free(&take);
    return status;
}

lk_status lk_diagnose_burst(json_t *report, const lk_stage *stage, const char *session, int frames,
                            const lk_job *job, lk_error *err) {
    lk_station station = {.stage = stage};
    lk_capture_result shot;
    json_t *burst = json_pack("{si si si s[]}", "asked", frames, "frames", 0, "frames_in_pace", 0, "cameras");
    if (json_object_set_new(report, "burst", burst)) return lk_fail(err, LK_NO_MEMORY, "out of memory");
    // The pictures are measured on a short burst, since the long one may end badly.
    lk_status status = shoot(&shot, &station, session, lk_min_int(frames, SHORT_FRAMES), job, err);
    if (!status && shot.path[0]) status = measure(report, burst, shot.path, job, err);
    if (!status && frames > SHORT_FRAMES) status = shoot(&shot, &station, session, frames, job, err);
    lk_station_close(&station);
    if (status == LK_CANCELLED) return status;
    (void)json_object_update_new(
        burst, json_pack("{si si}", "frames", shot.frames, "frames_in_pace", shot.frames_in_pace));
    if (status)
        lk_diagnosis_add(report, true, "%s", err->message);
    else if (shot.frames_in_pace < frames)
        lk_diagnosis_add(report, false,
                         "the cameras keep to %g frames a second for %d frames, and then slow down; a faster "
                         "card may help",
                         stage->shooting.frames_per_s, shot.frames_in_pace);
    return LK_OK;
}
