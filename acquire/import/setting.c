#include "acquire/import/setting.h"

#include "acquire/label.h"
#include "acquire/triggered.h"
#include "core/file.h"
#include "core/memory.h"

#include <string.h>

enum { USUAL_PROJECTOR_WIDTH = 1920 };

bool lk_setting_has_stage(const lk_setting *setting) {
    return json_object_size(setting->stage.document.value) > 0;
}

static lk_status check_rig(const lk_rig *rig, const char *path, const lk_sequence *sequence, lk_error *err) {
    if (rig->camera_count > LK_STAGE_MAX_CAMERAS || rig->light_count > LK_STAGE_MAX_LIGHTS)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: has %d cameras and %d lights, but up to %d and %d are imported", path,
                       rig->camera_count, rig->light_count, LK_STAGE_MAX_CAMERAS, LK_STAGE_MAX_LIGHTS);
    for (int i = 0; rig->lights_assumed && i < sequence->item_count; i++) {
        const lk_sequence_item *item = &sequence->items[i];
        if (item->half || item->light == LK_LIGHT_POINT || item->light == LK_LIGHT_CUSTOM)
            return lk_fail(err, LK_BAD_INPUT,
                           "%s: frames[%d]: needs the lights' positions, but %s has no \"lights\"; add them, "
                           "or pass --stage",
                           sequence->path, i, path);
    }
    return LK_OK;
}

// A stage that can do all that a sequence may ask, at about a frame a second.
static lk_status imagine_stage(lk_setting *out, const char *rig_path, const lk_sequence *sequence,
                               lk_error *err) {
    lk_stage *stage = &out->stage;
    lk_status status;
    LK_TRY(lk_rig_read(&out->rig, rig_path, err));
    LK_TRY(check_rig(&out->rig, rig_path, sequence, err));
    LK_TRY(lk_text_copy(&stage->path, rig_path, err));
    stage->document.value = json_object();
    stage->light_count = out->rig.light_count, stage->camera_count = out->rig.camera_count;
    for (int c = 0; c < stage->camera_count; c++)
        memcpy(stage->cameras[c].name, out->rig.cameras[c].name, LK_NAME_BYTES);
    stage->polarizers.switching = LK_SWITCH_BANKS;
    stage->projector.kind = LK_PROJECTOR_WINDOW, stage->projector.width = USUAL_PROJECTOR_WIDTH;
    stage->shooting.frames_per_s = 1;
done:
    return status;
}

// In the sequence's own order, with no corrections and no limits.
static lk_status program_as_written(lk_program *out, const lk_setting *setting, const lk_sequence *sequence,
                                    lk_error *err) {
    lk_sequence written = *sequence;
    lk_stage unbound = setting->stage;
    written.corrected = false;
    unbound.limits.brightness = unbound.limits.duty = 1;
    unbound.limits.most = unbound.limits.total = unbound.limits.burst_s = INFINITY;
    unbound.dmx.port[0] = 0;
    if (unbound.polarizers.switching == LK_SWITCH_ROTATOR) unbound.polarizers.switching = LK_SWITCH_SHUTTER;
    return lk_program_make(out, &written, &unbound, &setting->rig, false, err);
}

lk_status lk_setting_check_repeat(const lk_setting *setting, const lk_sequence *sequence, int repeat,
                                  lk_error *err) {
    lk_sequence longer = *sequence;
    lk_program program;
    longer.repeat = repeat;
    const lk_status status = program_as_written(&program, setting, &longer, err);
    lk_program_free(&program);
    return status;
}

static lk_status choose_program(lk_setting *out, const lk_sequence *sequence, lk_lit_by lit_by,
                                lk_error *err) {
    out->lit_by = lit_by == LK_LIT_BY_LIKENESS ? lit_by : LK_LIT_BY_OTHER;
    if (lit_by == LK_LIT_BY_LIKENESS)
        return lk_program_make(&out->program, sequence, &out->stage, &out->rig, false, err);
    lk_status status = program_as_written(&out->program, out, sequence, err);
    lk_program own;
    lk_error cannot; // what likeness cannot shoot, it did not
    if (status || lit_by || !lk_setting_has_stage(out) ||
        lk_program_make(&own, sequence, &out->stage, &out->rig, false, &cannot))
        return status;
    if (!lk_programs_label_alike(&own, &out->program, &out->rig))
        status =
            lk_fail(err, LK_BAD_INPUT,
                    "%s: 'likeness capture' would not light %s quite as it is written, so say what drove "
                    "the lights: --lit-by likeness, or --lit-by other",
                    out->stage.path, sequence->path);
    lk_program_free(&own);
    return status;
}

static bool find_in_session(char out[PATH_MAX], const char *session, const char *name) {
    char inside[PATH_MAX];
    lk_error ignored;
    return !lk_path_format(inside, &ignored, "%s/", session) && !lk_path_resolve(out, inside, name, &ignored);
}

lk_status lk_setting_make(lk_setting *out, const char *session, const char *stage,
                          const lk_sequence *sequence, lk_lit_by lit_by, lk_error *err) {
    *out = (lk_setting){0};
    char path[PATH_MAX];
    lk_status status;
    if (stage || find_in_session(path, session, "stage.json")) {
        lk_sequence lit = *sequence;
        lit.corrected &= lit_by != LK_LIT_BY_OTHER;
        LK_TRY(lk_stage_read(&out->stage, stage ? stage : path, err));
        LK_TRY(lk_label_rig(&out->rig, session, &out->stage, &lit, err));
        if (lit_by != LK_LIT_BY_OTHER) LK_TRY(lk_triggered_check(session, &out->stage, sequence, err));
    } else if (lit_by == LK_LIT_BY_LIKENESS) {
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: has no stage.json; pass the --stage that capture was given",
                       session));
    } else if (find_in_session(path, session, "rig.json")) {
        LK_TRY(imagine_stage(out, path, sequence, err));
    } else {
        LK_TRY(lk_fail(err, LK_BAD_INPUT,
                       "%s: has neither a rig.json nor a stage.json; put one there, or pass --stage",
                       session));
    }
    LK_TRY(choose_program(out, sequence, lit_by, err));
done:
    if (status) lk_setting_free(out);
    return status;
}

void lk_setting_free(lk_setting *setting) {
    lk_program_free(&setting->program);
    lk_rig_free(&setting->rig);
    lk_stage_free(&setting->stage);
    *setting = (lk_setting){0};
}
