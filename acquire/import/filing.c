#include "acquire/import/filing.h"

#include "acquire/label.h"
#include "core/file.h"
#include "core/whole_file.h"

#include <string.h>
#include <unistd.h>

static lk_status stored_path(char out[PATH_MAX], const char *folder, const lk_run *run, const lk_roll *roll,
                             int index, lk_error *err) {
    return lk_path_format(out, err, "%s/%s/%s", folder, run->card->camera, roll->files[index].stored);
}

static lk_status copy_run(lk_roll *roll, const char *folder, const lk_run *run, int frames, const lk_job *job,
                          lk_error *err) {
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(lk_path_join(path, folder, run->card->camera, err));
    LK_TRY(lk_folder_make(path, err));
    for (int i = 0; i < frames; i++) {
        LK_TRY(lk_job_check(job, err));
        LK_TRY(lk_roll_add(roll, run->frames[i]->name, 0, err));
        LK_TRY(stored_path(path, folder, run, roll, i, err));
        LK_TRY(lk_file_copy(path, run->frames[i]->path, err));
    }
done:
    return status;
}

// Each card is read in order, and all of them at once.
static lk_status copy_runs(lk_roll *rolls, const char *folder, const lk_import_burst *burst,
                           const lk_import *import, const lk_job *job, lk_error *err) {
    lk_status status = LK_OK;
    int failed = import->card_count;
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(job))
    for (int c = 0; c < import->card_count; c++) {
        lk_error own;
        const lk_status copied =
            copy_run(&rolls[import->cameras[c]], folder, &burst->pair->runs[c], burst->frames, job, &own);
#pragma omp critical
        if (copied && c < failed) failed = c, status = copied, *err = own;
    }
    return status;
}

static float ratio(float value, float reference) {
    return value > 0 && reference > 0 ? value / reference : 1;
}

// Other software has no way to brighten a frame but the camera, or else the lights: where the camera's
// settings differ from the first frame's, they take the place of what the sequence says.
static float exposure_of(const lk_setting *setting, const lk_run *run, int index) {
    const lk_step *steps = setting->program.steps;
    const lk_stamp *own = &run->frames[index]->stamp, *first = &run->frames[0]->stamp;
    const float aperture = ratio(first->f_number, own->f_number);
    const float factor =
        ratio(own->shutter_s, first->shutter_s) * ratio(own->iso, first->iso) * aperture * aperture;
    const bool replaces = setting->lit_by == LK_LIT_BY_OTHER && factor != 1;
    return lk_clamp(factor * steps[replaces ? 0 : index % setting->program.step_count].frame.exposure, 1e-5f,
                    1e5f);
}

// Labels are the same for all cameras, but each has its own settings. Lights that are only assumed have no
// levels.
static lk_status amend_frames(const char *folder, const lk_import_burst *burst, const lk_import *import,
                              lk_error *err) {
    char path[PATH_MAX];
    lk_json take;
    lk_status status = lk_path_join(path, folder, LK_TAKE_MANIFEST, err);
    if (!status) status = lk_json_load(&take, path, LK_TAKE_FORMAT, 1, err);
    if (status) return status;
    const json_t *frames = json_object_get(take.value, "frames");
    for (int i = 0; i < import->card_count * burst->frames; i++) {
        json_t *frame = json_array_get(frames, (size_t)i);
        const float exposure =
            exposure_of(&import->setting, &burst->pair->runs[i / burst->frames], i % burst->frames);
        if (import->setting.rig.lights_assumed) (void)json_object_del(frame, "levels");
        if (exposure == 1)
            (void)json_object_del(frame, "exposure");
        else if (json_object_set_new(frame, "exposure", lk_json_from_float(exposure)))
            status = lk_fail(err, LK_NO_MEMORY, "%s: out of memory", path);
    }
    if (status) lk_json_free(&take);
    return status ? status : lk_json_replace(path, take.value, err);
}

static lk_status label(const char *folder, lk_roll *rolls, const lk_import_burst *burst, lk_import *import,
                       lk_error *err) {
    lk_setting *setting = &import->setting;
    const lk_sequence *sequence = import->request->sequence;
    lk_program program = setting->program;
    program.repeat = burst->frames / program.step_count;
    for (int i = 0; i < program.step_count; i++) program.steps[i].frame.linear = import->request->linear;
    const lk_labels labels = {.stage = &setting->stage,
                              .program = &program,
                              .rig = &setting->rig,
                              .rolls = rolls,
                              .shot = burst->shot,
                              .record = json_pack("{ss ss sb ss}", "sequence", lk_sequence_name(sequence),
                                                  "subject", sequence->subject, "imported", true, "lit_by",
                                                  setting->lit_by == LK_LIT_BY_OTHER ? "other" : "likeness")};
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(lk_label_take(folder, &labels, err));
    LK_TRY(amend_frames(folder, burst, import, err));
    LK_TRY(lk_path_join(path, folder, "stage.json", err));
    if (!lk_setting_has_stage(setting)) (void)unlink(path);
done:
    json_decref(labels.record);
    return status;
}

// The cards still have them, and the disk may be full.
static void remove_copies(const char *folder, const lk_roll *rolls, const lk_import_burst *burst,
                          const lk_import *import) {
    char path[PATH_MAX];
    lk_error ignored;
    for (int c = 0; c < import->card_count; c++)
        for (int i = 0; i < rolls[import->cameras[c]].count; i++)
            if (!stored_path(path, folder, &burst->pair->runs[c], &rolls[import->cameras[c]], i, &ignored))
                (void)unlink(path);
}

lk_status lk_import_file(char folder[PATH_MAX], lk_import_burst *burst, lk_import *import,
                         const lk_session *session, const lk_job *job, lk_error *err) {
    lk_roll rolls[LK_STAGE_MAX_CAMERAS] = {0};
    lk_status status = lk_session_gather(folder, session, burst->shot, err);
    if (status) return status;
    LK_TRY(copy_runs(rolls, folder, burst, import, job, err));
    LK_TRY(label(folder, rolls, burst, import, err));
    LK_TRY(lk_session_file(folder, session, "takes", burst->shot, err));
    (void)snprintf(burst->take, sizeof burst->take, "%s", strrchr(folder, '/') + 1);
done:
    if (status) {
        remove_copies(folder, rolls, burst, import);
        status = lk_session_refuse(folder, session, burst->shot, status, err);
    }
    for (int c = 0; c < LK_STAGE_MAX_CAMERAS; c++) lk_roll_free(&rolls[c]);
    if (status != LK_BAD_INPUT) return status;
    burst->fate = LK_BURST_REFUSED;
    (void)lk_run_fail(lk_pair_first_run(burst->pair), &burst->cause, "%s", err->message);
    return LK_OK;
}
