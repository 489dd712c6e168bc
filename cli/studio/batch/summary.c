#include "cli/studio/batch/summary.h"

#include "cli/studio/batch/contact.h"
#include "cli/studio/batch/record.h"
#include "core/file.h"
#include "core/formats/json_text.h"
#include "core/output.h"

#include <string.h>

#define FOLDER "summary"
#define MANIFEST "batch.json"
#define SHEET "contact.png"
#define FORMAT "likeness-batch"

enum { VERSION = 1 };

static const char *state_name(const lk_chore *chore) {
    if (chore->state == LK_CHORE_DONE) return "done";
    return chore->state == LK_CHORE_IDLE || (chore->state == LK_CHORE_FAILED && chore->spare) ? "skipped"
                                                                                              : "failed";
}

static json_t *describe(lk_agenda *agenda, lk_chore *chore) {
    const lk_chore_state state = lk_chore_examine(agenda, chore);
    json_t *step = json_pack("{ss ss ss so}", "name", chore->name, "kind", lk_chore_kind_name(chore->kind),
                             "state", state_name(chore), "output", lk_json_from_text(chore->output));
    if (state != LK_CHORE_DONE) return lk_json_set(step, "error", json_string(lk_chore_cause(chore)));
    lk_sources sources;
    lk_chore_sources(&sources, agenda, chore);
    json_t *from = json_array();
    for (int i = 0; i < sources.count; i++) from = lk_json_append(from, json_string(sources.chores[i]->name));
    step = lk_json_set(step, "from", from);
    if (json_object_get(chore->record, "error")) return lk_json_set(step, "rescued", json_true());
    for (const char *const *key = LK_NAMES("warnings", "left_out", "seconds", "cpu_s", "peak_mb"); *key;
         key++)
        (void)json_object_set(step, *key, json_object_get(chore->record, *key));
    return step;
}

static void note_once(json_t *notes, const char *line) {
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (!strcmp(json_string_value(json_array_get(notes, i)), line)) return;
    (void)json_array_append_new(notes, lk_json_from_text(line));
}

static bool has_shot(const lk_sources *sources, const lk_listed_shot *shot) {
    for (int i = 0; i < sources->count; i++)
        if (sources->chores[i]->shot == shot) return true;
    return false;
}

// What the user might take to be in a merged scan or the actor, and is not.
static void note_substitutes(json_t *notes, lk_agenda *agenda, const lk_chore *made) {
    lk_sources sources;
    lk_chore_sources(&sources, agenda, made);
    for (const lk_chore *c = agenda->chores; c < made; c++) {
        bool used = false;
        for (int i = 0; i < sources.count; i++) used |= sources.chores[i] == c;
        if (!lk_chore_needs(made, c) || c->spare || used) continue;
        lk_error line;
        if (!has_shot(&sources, c->shot))
            lk_error_set(&line, "%s lacks the shot %s: %s", made->name, c->shot->name,
                         c->state == LK_CHORE_DONE ? "it is a performance, or lacks stereo or maps"
                                                   : "it has no scan");
        else if (c->state != LK_CHORE_DONE)
            lk_error_set(&line, "%s has %s in place of %s", made->name,
                         c->kind == LK_CHORE_MERGE ? "the frontal scan" : "an earlier take", c->name);
        else
            continue;
        if (c->kind == LK_CHORE_SCAN || has_shot(&sources, c->shot)) note_once(notes, line.message);
    }
}

json_t *lk_batch_summary(lk_agenda *agenda) {
    char sheet[PATH_MAX];
    lk_error ignored; // writing it fails too
    if (lk_path_join(sheet, agenda->assets, FOLDER "/" SHEET, &ignored)) *sheet = 0;
    json_t *steps = json_array(), *notes = json_copy(agenda->notes);
    int failed = 0;
    lk_agenda_forget(agenda);
    for (lk_chore *c = agenda->chores; c < agenda->chores + agenda->count; c++) {
        steps = lk_json_append(steps, describe(agenda, c));
        failed += !strcmp(state_name(c), "failed") || lk_chore_refusal(c, NULL);
        if (c->state == LK_CHORE_DONE) note_substitutes(notes, agenda, c);
    }
    return json_pack("{ss si so si so so so}", "format", FORMAT, "version", VERSION, "session",
                     lk_json_from_text(agenda->order->session), "failed", failed, "contact_sheet",
                     lk_json_from_text(sheet), "notes", notes, "steps", steps);
}

lk_status lk_batch_summary_write(const lk_agenda *agenda, json_t *summary, const lk_job *job, lk_error *err) {
    char path[PATH_MAX];
    lk_output output = {0};
    lk_status status;
    LK_TRY(lk_path_join(path, agenda->assets, FOLDER, err));
    LK_TRY(lk_output_begin(&output, path, MANIFEST, FORMAT, err));
    LK_TRY(lk_output_path(path, &output, err, MANIFEST));
    LK_TRY(lk_json_save(path, json_incref(summary), err));
    LK_TRY(lk_output_path(path, &output, err, SHEET));
    LK_TRY(lk_contact_sheet_write(path, agenda, job, err));
    status = lk_output_commit(&output, err);
done:
    lk_output_discard(&output);
    return status;
}
