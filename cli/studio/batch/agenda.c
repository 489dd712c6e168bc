#include "cli/studio/batch/agenda.h"

#include "acquire/keepers.h"
#include "core/file.h"
#include "core/formats/json_text.h"
#include "core/formats/take.h"
#include "core/memory.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECORDS ".steps"
#define LOGS "logs"

enum { MAX_TAKES = 2000 };

const char *lk_chore_kind_name(lk_chore_kind kind) {
    return LK_NAMES("scan", "merge", "actor", "export")[kind];
}

lk_status lk_chore_take_folder(char out[PATH_MAX], const lk_agenda *agenda, const lk_chore *scan,
                               lk_error *err) {
    return lk_path_format(out, err, "%s/takes/%s", agenda->order->session, scan->subject);
}

static void note(lk_agenda *agenda, const char *subject, const char *remark) {
    lk_error line;
    lk_error_set(&line, "%s %s", subject, remark);
    (void)json_array_append_new(agenda->notes, lk_json_from_text(line.message));
}

static lk_status add_chore(lk_agenda *agenda, lk_chore chore, const char *output, lk_error *err) {
    char name[PATH_MAX];
    lk_chore *added = &agenda->chores[agenda->count++];
    lk_status status;
    *added = chore;
    LK_TRY(lk_path_format(name, err, "%s%s%s", lk_chore_kind_name(chore.kind), chore.subject ? ":" : "",
                          chore.subject ? chore.subject : ""));
    LK_TRY(lk_text_copy(&added->name, name, err));
    status = lk_text_copy(&added->output, output, err);
done:
    return status;
}

static bool is_true(const json_t *take, const char *key) { return json_is_true(json_object_get(take, key)); }

// Of the take's shot, or NULL.
static const json_t *keeper_for(const lk_agenda *agenda, const json_t *take) {
    for (size_t i = 0; i < json_array_size(agenda->takes); i++) {
        const json_t *other = json_array_get(agenda->takes, i);
        if (is_true(other, "keeper") &&
            !strcasecmp(lk_json_text_of(other, "shot"), lk_json_text_of(take, "shot")))
            return other;
    }
    return NULL;
}

// A keeper that nobody chose is the latest without a fault, so if it proves to have one, an earlier stands
// in. With no keeper, a faulty take may yet be rescued.
static bool may_stand(const json_t *take, const json_t *keeper) {
    if (!keeper || keeper == take) return true;
    return !is_true(keeper, "chosen") &&
           !json_is_false(json_object_get(json_object_get(take, "verdict"), "keep"));
}

static lk_status add_scan(lk_agenda *agenda, const json_t *take, lk_error *err) {
    const lk_batch_order *order = agenda->order;
    const char *name = lk_json_text_of(take, "name"), *subject = lk_json_text_of(take, "subject");
    const lk_listed_shot *shot = lk_shot_list_find(&agenda->list, lk_json_text_of(take, "shot"));
    if (*subject && strcasecmp(subject, "face") != 0) {
        note(agenda, name, "is passed over: it shows a calibration target");
        return LK_OK;
    }
    if (order->keepers_only && !is_true(take, "keeper")) return LK_OK;
    if (shot && shot->turn_deg != 0 && !shot->merges_into) {
        if (!order->scans_only)
            note(agenda, name, "is not for the actor: it is turned, but merges into nothing");
        shot = NULL;
    } else if (!shot && !order->scans_only) {
        note(agenda, name, "is not for the actor: its shot is not in the list");
    }
    char output[PATH_MAX];
    const lk_status status = lk_path_join(output, order->folder, name, err);
    const json_t *keeper = keeper_for(agenda, take);
    const lk_chore scan = {LK_CHORE_SCAN, .subject = name, .take = take,
                           .shot = may_stand(take, keeper) ? shot : NULL, .spare = keeper && keeper != take};
    return status ? status : add_chore(agenda, scan, output, err);
}

static bool has_scan(const lk_agenda *agenda, const lk_listed_shot *shot, bool from_the_side) {
    for (const lk_chore *c = agenda->chores; c < agenda->chores + agenda->count; c++)
        if (c->kind == LK_CHORE_SCAN && c->shot && (from_the_side ? c->shot->merges_into : c->shot) == shot)
            return true;
    return false;
}

static lk_status add_assets(lk_agenda *agenda, lk_error *err) {
    const lk_shot_list *list = &agenda->list;
    char output[PATH_MAX];
    lk_status status;
    for (const lk_listed_shot *shot = list->shots; shot < list->shots + list->count; shot++) {
        if (!has_scan(agenda, shot, true)) continue;
        LK_TRY(lk_path_format(output, err, "%s/merged/%s", agenda->assets, shot->name));
        LK_TRY(
            add_chore(agenda, (lk_chore){LK_CHORE_MERGE, .subject = shot->name, .shot = shot}, output, err));
    }
    const lk_listed_shot *neutral = lk_shot_list_find(list, LK_ACTOR_NEUTRAL);
    if (!neutral || !has_scan(agenda, neutral, false)) {
        note(agenda, "there is no actor:",
             neutral ? "the shot " LK_ACTOR_NEUTRAL " has no take"
                     : "the shot list has no " LK_ACTOR_NEUTRAL);
        return LK_OK;
    }
    LK_TRY(lk_path_join(output, agenda->assets, "actor", err));
    LK_TRY(add_chore(agenda, (lk_chore){.kind = LK_CHORE_ACTOR}, output, err));
    for (int format = 0; format < LK_FORMAT_COUNT; format++) {
        const char *extension = lk_export_format_names[format];
        if (!agenda->order->exports[format]) continue;
        LK_TRY(lk_path_format(output, err, "%s/export/actor.%s", agenda->assets, extension));
        LK_TRY(add_chore(agenda, (lk_chore){LK_CHORE_EXPORT, .subject = extension}, output, err));
    }
done:
    return status;
}

static bool is_listed(const lk_agenda *agenda, const char *name) {
    for (size_t i = 0; i < json_array_size(agenda->takes); i++)
        if (!strcmp(lk_json_text_of(json_array_get(agenda->takes, i), "name"), name)) return true;
    return false;
}

static lk_status note_other_folders(lk_agenda *agenda, lk_error *err) {
    char takes[PATH_MAX], path[PATH_MAX];
    struct dirent **entries = NULL;
    struct stat facts;
    lk_status status = lk_path_join(takes, agenda->order->session, "takes", err);
    if (status) return status;
    const int count = scandir(takes, &entries, NULL, versionsort);
    if (count > MAX_TAKES + 2)
        status = lk_fail(err, LK_BAD_INPUT, "%s: holds more than the %d takes allowed", takes, MAX_TAKES);
    if (!status) status = lk_session_list(&agenda->takes, agenda->order->session, err);
    for (int i = 0; i < count; free(entries[i++])) {
        const char *name = entries[i]->d_name;
        if (status || *name == '.' || is_listed(agenda, name)) continue;
        status = lk_path_join(path, takes, name, err);
        if (!status && (stat(path, &facts) || S_ISDIR(facts.st_mode)))
            note(agenda, name, "is passed over: it has no " LK_TAKE_MANIFEST ", or a name that is not UTF-8");
    }
    free((void *)entries);
    return status;
}

lk_status lk_agenda_read(lk_agenda *out, const lk_batch_order *order, lk_error *err) {
    *out = (lk_agenda){.order = order, .notes = json_array()};
    if (access(order->session, R_OK))
        return lk_fail(err, LK_BAD_INPUT, "%s: %s", order->session, strerror(errno));
    lk_status status;
    LK_TRY(lk_path_join(out->assets, order->folder, LK_BATCH_ASSETS, err));
    LK_TRY(lk_path_join(out->records, out->assets, RECORDS, err));
    LK_TRY(lk_path_join(out->logs, out->assets, LOGS, err));
    LK_TRY(lk_shot_list_read(&out->list, order->shots, order->session, err));
    LK_TRY(note_other_folders(out, err));
    LK_TRY(LK_ALLOCATE(out->chores,
                       json_array_size(out->takes) + (size_t)out->list.count + 1 + LK_FORMAT_COUNT, err));
    for (size_t i = 0; i < json_array_size(out->takes); i++)
        LK_TRY(add_scan(out, json_array_get(out->takes, i), err));
    if (!order->scans_only) status = add_assets(out, err);
done:
    return status;
}

void lk_agenda_free(lk_agenda *agenda) {
    for (lk_chore *c = agenda->chores; c < agenda->chores + agenda->count; c++)
        free(c->name), free(c->output), json_decref(c->record);
    free(agenda->chores);
    json_decref(agenda->takes), json_decref(agenda->notes);
    lk_shot_list_free(&agenda->list);
    *agenda = (lk_agenda){0};
}

static int is_foreign(const struct dirent *entry) {
    return entry->d_name[0] != '.' &&
           strcmp(entry->d_name, "actor") != 0; // which may hold corrections already
}

static bool is_same_folder(const char *path, const char *other_path) {
    struct stat a, b;
    return !stat(path, &a) && !stat(other_path, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

lk_status lk_agenda_claim(const lk_agenda *agenda, lk_error *err) {
    char takes[PATH_MAX];
    lk_status status = lk_path_join(takes, agenda->order->session, "takes", err);
    if (status) return status;
    if (is_same_folder(takes, agenda->order->folder))
        return lk_fail(err, LK_BAD_INPUT, "%s: holds the takes themselves; name another folder", takes);
    struct dirent **entries = NULL;
    const int count = scandir(agenda->assets, &entries, is_foreign, alphasort);
    if (count > 0 && access(agenda->records, F_OK)) // in this order, as other steps may be making both
        status = lk_fail(err, LK_BAD_INPUT, "%s: holds %s, and no batch made it; name another folder",
                         agenda->assets, entries[0]->d_name);
    for (int i = 0; i < count; i++) free(entries[i]);
    free((void *)entries);
    if (!status) status = lk_folder_make(agenda->records, err);
    return status ? status : lk_folder_make(agenda->logs, err);
}

bool lk_chore_needs(const lk_chore *later, const lk_chore *earlier) {
    switch (later->kind) {
    case LK_CHORE_MERGE:
        return earlier->kind == LK_CHORE_SCAN && earlier->shot &&
               (earlier->shot == later->shot || earlier->shot->merges_into == later->shot);
    case LK_CHORE_ACTOR:
        return earlier->shot && !earlier->shot->merges_into;
    case LK_CHORE_EXPORT:
        return earlier->kind == LK_CHORE_ACTOR;
    default:
        return false;
    }
}
