#include "acquire/import/import.h"

#include "acquire/keepers.h"
#include "acquire/roll.h"
#include "acquire/triggered.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/nesting.h"
#include "core/whole_file.h"
#include "core/words.h"

#include <ctype.h>
#include <string.h>

static lk_status read_card(lk_import *import, int camera, const char *folder, const lk_job *job,
                           lk_error *err) {
    const lk_import_request *request = import->request;
    const char *name = import->setting.stage.cameras[camera].name;
    if (lk_path_lies_within(request->session, folder))
        return lk_fail(err, LK_BAD_INPUT, "%s: lies within the card %s, which is only read", request->session,
                       folder);
    lk_card *card = &import->cards[import->card_count];
    import->cameras[import->card_count++] = camera;
    const lk_status status = lk_card_read(card, name, folder, request->skips, request->skip_count, job, err);
    for (const lk_card *other = import->cards; !status && other < card; other++)
        if (lk_files_are_same(other->photos[0].path, card->photos[0].path) &&
            lk_files_are_same(other->photos[other->photo_count - 1].path,
                              card->photos[card->photo_count - 1].path))
            return lk_fail(err, LK_BAD_INPUT,
                           "%s: holds the same photographs for camera \"%s\" as for \"%s\"", folder, name,
                           other->camera);
    return status;
}

static lk_status choose_folders(const char *folders[LK_STAGE_MAX_CAMERAS], const lk_import *import,
                                lk_error *err) {
    const lk_stage *stage = &import->setting.stage;
    for (int i = 0; i < import->request->card_count; i++) {
        const char *name = import->request->cameras[i];
        int c = 0;
        while (c < stage->camera_count && strcasecmp(stage->cameras[c].name, name) != 0) c++;
        if (c == stage->camera_count)
            return lk_fail(err, LK_BAD_INPUT, "%s: has no camera \"%s\"; its first is \"%s\"", stage->path,
                           name, stage->cameras[0].name);
        if (folders[c])
            return lk_fail(err, LK_BAD_INPUT, "camera \"%s\": is given two cards; put both in one folder",
                           name);
        folders[c] = import->request->folders[i];
    }
    return LK_OK;
}

static lk_status read_cards(lk_import *import, const lk_job *job, lk_error *err) {
    const lk_import_request *request = import->request;
    const lk_stage *stage = &import->setting.stage;
    const char *folders[LK_STAGE_MAX_CAMERAS] = {0};
    char inside[PATH_MAX], found[PATH_MAX];
    lk_status status;
    LK_TRY(choose_folders(folders, import, err));
    LK_TRY(lk_job_step(job, "Reading the cards", 0, err));
    for (int c = 0; c < stage->camera_count; c++) {
        if (!folders[c] && request->cards) {
            LK_TRY(lk_path_format(inside, err, "%s/", request->cards));
            if (lk_path_resolve(found, inside, stage->cameras[c].name, err))
                return lk_fail(err, LK_BAD_INPUT,
                               "%s: has no folder for camera \"%s\"; name each folder after its camera, or "
                               "pass --card CAMERA=DIR for each",
                               request->cards, stage->cameras[c].name);
            folders[c] = found;
        }
        if (folders[c]) LK_TRY(read_card(import, c, folders[c], job, err));
    }
    for (int i = 0; i < request->skip_count; i++)
        if (!request->skips[i].used)
            return lk_fail(err, LK_BAD_INPUT, "--skip %s: names no photograph on the cards",
                           request->skips[i].pattern);
done:
    return status;
}

static lk_run_rules make_rules(const lk_import *import) {
    const lk_import_request *request = import->request;
    const lk_program *program = &import->setting.program;
    const lk_stage *stage = &import->setting.stage;
    const double wait_s =
        (program->repeat > 1 ? program->interval_s : program->period_s) +
        (stage->polarizers.switch_ms + stage->projector.delay_ms + stage->dmx.delay_ms) / 1000;
    return (lk_run_rules){.frames = lk_program_frames(program),
                          .cycle = program->repeat > 1 && !request->exact_repeat ? program->step_count : 0,
                          .gap_s = request->gap_s > 0 ? request->gap_s : wait_s + LK_ROLL_SLACK_S,
                          .usual_s = request->gap_s > 0                       ? request->gap_s
                                     : lk_setting_has_stage(&import->setting) ? wait_s
                                                                              : 0,
                          .by_count = request->by_count,
                          .unnumbered = request->unnumbered};
}

static lk_status check_burst(lk_import_burst *burst, const lk_import *import, const lk_run_rules *rules,
                             lk_error *err) {
    const lk_status status =
        lk_pair_check(burst->pair, &import->pairing, import->cards, import->card_count, rules, err);
    if (status) return status;
    const lk_run *shortest = burst->pair->runs;
    for (int c = 1; c < import->card_count; c++)
        if (burst->pair->runs[c].count < shortest->count) shortest = &burst->pair->runs[c];
    burst->frames = shortest->count - shortest->count % import->setting.program.step_count;
    if (import->setting.lit_by == LK_LIT_BY_LIKENESS && shortest->count > rules->frames)
        return lk_run_fail(shortest, err,
                           "%d frames, but the sequence has %d; pass the --repeat that capture was given",
                           shortest->count, rules->frames);
    if (burst->frames > rules->frames &&
        lk_setting_check_repeat(&import->setting, import->request->sequence,
                                burst->frames / import->setting.program.step_count, err))
        return lk_run_fail(shortest, err, "%s; import a part at a time", err->message);
    return LK_OK;
}

static bool holds_frame(const char *session, const char *take, const lk_run *run, int index) {
    char path[PATH_MAX];
    lk_error ignored;
    const lk_card_photo *photo = run->frames[index];
    if (lk_path_format(path, &ignored, "%s/takes/%s/%s/%03d%s", session, take, run->card->camera, index,
                       strrchr(photo->name, '.')))
        return false;
    for (char *c = strrchr(path, '.'); *c; c++) *c = (char)tolower((unsigned char)*c);
    return lk_files_are_same(path, photo->path);
}

// By the photographs themselves, so that neither renaming them nor capture's having downloaded them matters.
static void find_in_session(lk_import_burst *burst, const lk_import *import, const json_t *takes) {
    for (size_t i = 0; !burst->fate && i < json_array_size(takes); i++) {
        const json_t *take = json_array_get(takes, i);
        const char *name = json_string_value(json_object_get(take, "name")),
                   *session = import->request->session;
        bool held = true;
        for (const lk_run *run = burst->pair->runs; held && run < burst->pair->runs + import->card_count;
             run++)
            held = holds_frame(session, name, run, 0) && holds_frame(session, name, run, burst->frames - 1);
        if (!held) continue;
        burst->fate = LK_BURST_PRESENT;
        (void)snprintf(burst->take, sizeof burst->take, "%s", name);
    }
}

static lk_status make_setting(lk_setting *out, const lk_import_request *request, lk_error *err) {
    if (!request->triggered)
        return lk_setting_make(out, request->session, request->stage, request->sequence, request->lit_by,
                               err);
    char record[PATH_MAX];
    const lk_status status =
        lk_triggered_find(record, request->session, request->triggered, request->sequence, err);
    return status ? status : lk_setting_make(out, record, NULL, request->sequence, LK_LIT_BY_LIKENESS, err);
}

lk_status lk_import_plan(lk_import *out, const lk_import_request *request, const lk_job *job, lk_error *err) {
    *out = (lk_import){.request = request};
    json_t *takes = NULL;
    lk_status status;
    for (int i = 0; i < request->name_count; i++) LK_TRY(lk_session_check_name(request->names[i], err));
    LK_TRY(make_setting(&out->setting, request, err));
    LK_TRY(read_cards(out, job, err));
    const lk_run_rules rules = make_rules(out);
    LK_TRY(lk_pairing_make(&out->pairing, out->cards, out->card_count, &rules, err));
    LK_TRY(lk_session_list(&takes, request->session, err));
    LK_TRY(LK_ALLOCATE(out->bursts, out->pairing.count + 1, err));
    for (int i = 0; i < out->pairing.count; i++) {
        lk_import_burst *burst = &out->bursts[i];
        burst->pair = &out->pairing.pairs[i];
        if (check_burst(burst, out, &rules, &burst->cause)) burst->fate = LK_BURST_REFUSED;
        find_in_session(burst, out, takes);
        LK_TRY(lk_job_check(job, err));
    }
done:
    json_decref(takes);
    if (status) lk_import_free(out);
    return status;
}

static void name_after_file(lk_import_burst *burst) {
    const lk_card_photo *photo = lk_pair_first_run(burst->pair)->frames[0];
    lk_error ignored;
    (void)snprintf(burst->shot, sizeof burst->shot, "%.*s", (int)(strrchr(photo->label, '.') - photo->label),
                   photo->label);
    for (char *slash; (slash = strchr(burst->shot, '/'));) *slash = '-';
    if (lk_session_check_name(burst->shot, &ignored)) (void)snprintf(burst->shot, sizeof burst->shot, "take");
}

// A refused burst uses up a name, so that the same names serve once it has been rescued.
lk_status lk_import_name(lk_import *import, lk_error *err) {
    const lk_import_request *request = import->request;
    const int count = import->pairing.count, names = request->name_count;
    int fresh = 0, refused = 0;
    for (int i = 0; i < count; i++)
        fresh += import->bursts[i].fate != LK_BURST_PRESENT,
            refused += import->bursts[i].fate == LK_BURST_REFUSED;
    if (!count)
        return lk_fail(
            err, LK_BAD_INPUT,
            "the cards hold no burst of %d frames; if the frames of a take lie over %.2g s apart, pass --gap",
            lk_program_frames(&import->setting.program), make_rules(import).gap_s);
    // Who is to say whether a burst that went wrong was shot again?
    const bool for_all = names == count || (request->spare_names && names > count && !refused);
    if (names && !for_all && (names != fresh || request->spare_names))
        return lk_fail(
            err, LK_BAD_INPUT,
            "%d name%s for %d burst%s, so nothing was imported; give each burst a name, in order: a "
            "retake the same again, and one that is not wanted \"" LK_NAME_PASS "\"",
            names, lk_plural(names), count, lk_plural(count));
    for (int i = 0, next = 0; i < count; i++) {
        lk_import_burst *burst = &import->bursts[i];
        if (!names)
            name_after_file(burst);
        else if (for_all || burst->fate != LK_BURST_PRESENT)
            (void)snprintf(burst->shot, sizeof burst->shot, "%s", request->names[next++]);
        if (!strcmp(burst->shot, LK_NAME_PASS) && burst->fate != LK_BURST_PRESENT)
            burst->fate = LK_BURST_PASSED;
    }
    return LK_OK;
}

void lk_import_free(lk_import *import) {
    free(import->bursts);
    lk_pairing_free(&import->pairing);
    for (int c = 0; c < import->card_count; c++) lk_card_free(&import->cards[c]);
    lk_setting_free(&import->setting);
    *import = (lk_import){0};
}
