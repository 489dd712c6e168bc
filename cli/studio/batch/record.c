#include "cli/studio/batch/record.h"

#include "cli/studio/farm/local.h"
#include "core/data.h"
#include "core/file.h"
#include "core/formats/json_text.h"
#include "core/formats/take.h"
#include "core/tree.h"

#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#define FORMAT "likeness-step"
#define CUT_SHORT "it did not finish: it was stopped, or ran out of memory or time"

enum { VERSION = 1, HEX_BYTES = 17 };

static void stamp_text(uint64_t *stamp, const char *text) {
    *stamp = XXH3_64bits_withSeed(text ? text : "", text ? strlen(text) + 1 : 0, *stamp);
}

// For small files, which programs save again unchanged.
static void stamp_contents(uint64_t *stamp, const char *path) {
    char block[1 << 14];
    FILE *file;
    size_t size;
    lk_error ignored; // the work reports it
    stamp_text(stamp, "");
    if (!path || lk_file_open(&file, &size, path, &ignored)) return;
    do {
        size = fread(block, 1, sizeof block, file);
        *stamp = XXH3_64bits_withSeed(block, size, *stamp);
    } while (size == sizeof block);
    (void)fclose(file);
}

static void stamp_own_rig(uint64_t *stamp, const char *manifest) {
    char rig[PATH_MAX];
    lk_json root = {0};
    lk_error ignored;
    if (!lk_json_load(&root, manifest, LK_TAKE_FORMAT, INT_MAX, &ignored) &&
        !lk_path_resolve(rig, manifest, lk_json_text_of(root.value, "rig"), &ignored))
        stamp_contents(stamp, rig);
    lk_json_free(&root);
}

static void stamp_take(uint64_t *stamp, const lk_agenda *agenda, const lk_chore *scan) {
    const lk_batch_order *order = agenda->order;
    const float settings[] = {order->settings.detail, order->settings.draft, order->settings.remove_dots};
    char folder[PATH_MAX], manifest[PATH_MAX];
    lk_take take = {0};
    lk_error ignored;
    *stamp = XXH3_64bits_withSeed(settings, sizeof settings, *stamp);
    if (lk_chore_take_folder(folder, agenda, scan, &ignored) ||
        lk_path_manifest(manifest, folder, LK_TAKE_MANIFEST, &ignored))
        return;
    stamp_contents(stamp, manifest);
    if (order->rig)
        stamp_contents(stamp, order->rig);
    else
        stamp_own_rig(stamp, manifest);
    if (!lk_take_read_listing(&take, manifest, order->rig, &ignored))
        for (int i = 0; i < take.frame_count; i++) lk_tree_stamp(stamp, take.frames[i].path);
    lk_take_free(&take);
}

static void stamp_actor(uint64_t *stamp, const lk_actor_order *order, const lk_chore *actor) {
    char path[PATH_MAX];
    lk_error ignored;
    *stamp = XXH3_64bits_withSeed(&order->map_size, sizeof order->map_size, *stamp);
    stamp_contents(stamp, order->template_path), stamp_contents(stamp, order->template_landmarks);
    if (!lk_data_find(path, "rigs", order->rigging.table ? order->rigging.table : "facs", &ignored))
        stamp_contents(stamp, path);
    for (int i = 0; i < 2; i++)
        if (order->rigging.teeth[i]) lk_tree_stamp(stamp, order->rigging.teeth[i]);
    if (!lk_path_join(path, actor->output, LK_ACTOR_CORRECTIONS, &ignored)) lk_tree_stamp(stamp, path);
}

// Each is written anew whenever its folder is.
static void stamp_source(uint64_t *stamp, const lk_chore *source) {
    char path[PATH_MAX];
    lk_error ignored;
    if (source->shot) stamp_text(stamp, source->shot->name);
    if (!lk_path_join(path, source->output,
                      source->kind == LK_CHORE_ACTOR ? LK_ACTOR_MANIFEST : LK_SCAN_MANIFEST, &ignored))
        lk_tree_stamp(stamp, path);
}

static bool read_surface(lk_surface_kind *out, const char *folder) {
    lk_scan scan;
    lk_error ignored;
    if (lk_scan_read(&scan, folder, &ignored)) return false;
    *out = scan.surface;
    return true;
}

bool lk_chore_is_whole_face(const lk_chore *chore) {
    lk_surface_kind surface;
    return read_surface(&surface, chore->output) && surface == LK_SURFACE_EMBOSSED;
}

// The shot's merged scan if that may be used and is there, or else its latest that is.
static lk_chore *best_of(lk_agenda *agenda, const lk_chore *user, const lk_listed_shot *shot) {
    for (int i = agenda->count; i--;) {
        lk_chore *c = &agenda->chores[i];
        if (c->shot == shot && lk_chore_needs(user, c) && lk_chore_examine(agenda, c) == LK_CHORE_DONE &&
            lk_chore_is_whole_face(c))
            return c;
    }
    return NULL;
}

void lk_chore_sources(lk_sources *out, lk_agenda *agenda, const lk_chore *chore) {
    const lk_shot_list *list = &agenda->list;
    out->count = 0;
    if (chore->kind == LK_CHORE_EXPORT)
        for (lk_chore *c = agenda->chores; c < chore; c++)
            if (lk_chore_needs(chore, c) && lk_chore_examine(agenda, c) == LK_CHORE_DONE)
                out->chores[out->count++] = c;
    if (chore->kind != LK_CHORE_MERGE && chore->kind != LK_CHORE_ACTOR) return;
    const lk_listed_shot *first = chore->shot ? chore->shot : lk_shot_list_find(list, LK_ACTOR_NEUTRAL);
    out->chores[0] = best_of(agenda, chore, first);
    if (!out->chores[0]) return;
    out->count = 1;
    for (const lk_listed_shot *shot = list->shots; shot < list->shots + list->count; shot++) {
        lk_chore *best = shot == first ? NULL : best_of(agenda, chore, shot);
        if (best) out->chores[out->count++] = best;
    }
    if (chore->kind == LK_CHORE_MERGE && out->count == 1) out->count = 0;
}

static lk_status count_file(void *count, const char *path, const char *name, const struct stat *facts,
                            lk_error *err) {
    (void)path, (void)err;
    *(int *)count += S_ISREG(facts->st_mode) && *name != '.' && !strstr(name, "/.") &&
                     strncmp(name, LK_ACTOR_CORRECTIONS "/", sizeof LK_ACTOR_CORRECTIONS) != 0;
    return LK_OK;
}

static int count_within(const char *path) {
    char real[PATH_MAX];
    int count = 0;
    lk_error ignored;
    return !realpath(path, real) || lk_tree_walk(real, count_file, &count, &ignored) ? 0 : count;
}

// An export has its maps beside it: actor_glb for actor.glb.
static int count_files(const lk_chore *chore) {
    char beside[PATH_MAX];
    if (chore->kind != LK_CHORE_EXPORT) return count_within(chore->output);
    (void)snprintf(beside, sizeof beside, "%s", chore->output);
    beside[strlen(beside) - strlen(chore->subject) - 1] = '_';
    return count_within(chore->output) + count_within(beside);
}

static const char *to_hex(char out[HEX_BYTES], uint64_t number) {
    (void)snprintf(out, HEX_BYTES, "%016llx", (unsigned long long)number);
    return out;
}

static uint64_t stamp_of_scan(const lk_chore *chore) {
    char path[PATH_MAX];
    uint64_t stamp = 0;
    lk_error ignored;
    if (!lk_path_join(path, chore->output, LK_SCAN_MANIFEST, &ignored)) stamp_contents(&stamp, path);
    return stamp;
}

static bool record_has(const lk_chore *chore, const char *key, uint64_t stamp) {
    char hex[HEX_BYTES];
    return !strcmp(lk_json_text_of(chore->record, key), to_hex(hex, stamp));
}

static lk_chore_state judge_record(const lk_chore *chore) {
    lk_surface_kind surface;
    if (!record_has(chore, "inputs", chore->inputs)) return LK_CHORE_DUE;
    // Another scan than the step left there was made by hand, as to rescue the take.
    if (!record_has(chore, "scan", stamp_of_scan(chore)) && read_surface(&surface, chore->output))
        return LK_CHORE_DONE;
    if (json_object_get(chore->record, "error")) return LK_CHORE_FAILED;
    return count_files(chore) >= lk_json_number_of(chore->record, "files") ? LK_CHORE_DONE : LK_CHORE_DUE;
}

lk_chore_state lk_chore_examine(lk_agenda *agenda, lk_chore *chore) {
    if (chore->state) return chore->state;
    lk_sources sources;
    lk_chore_sources(&sources, agenda, chore);
    if (chore->kind != LK_CHORE_SCAN && !sources.count) return chore->state = LK_CHORE_IDLE;
    chore->inputs = 0;
    stamp_text(&chore->inputs, agenda->order->actor.version);
    if (chore->kind == LK_CHORE_SCAN) stamp_take(&chore->inputs, agenda, chore);
    if (chore->kind == LK_CHORE_ACTOR) stamp_actor(&chore->inputs, &agenda->order->actor, chore);
    for (int i = 0; i < sources.count; i++) stamp_source(&chore->inputs, sources.chores[i]);
    char path[PATH_MAX];
    lk_json root = {0};
    lk_error ignored; // a record that cannot be read is as good as none
    if (!lk_step_file(path, agenda->records, chore->name, "json", &ignored) &&
        !lk_json_load(&root, path, FORMAT, VERSION, &ignored))
        chore->record = root.value;
    return chore->state = judge_record(chore);
}

void lk_agenda_forget(lk_agenda *agenda) {
    for (lk_chore *c = agenda->chores; c < agenda->chores + agenda->count; c++)
        json_decref(c->record), c->record = NULL, c->state = LK_CHORE_UNKNOWN;
}

const char *lk_chore_cause(const lk_chore *chore) {
    if (chore->state == LK_CHORE_FAILED) return lk_json_text_of(chore->record, "error");
    if (chore->state == LK_CHORE_DUE) return "it has not been run on its present inputs";
    return chore->kind == LK_CHORE_MERGE   ? "it needs a frontal scan and a side scan, with stereo and maps"
           : chore->kind == LK_CHORE_ACTOR ? "it needs a scan of the " LK_ACTOR_NEUTRAL
                                             ", with stereo and maps"
                                           : "there is no actor";
}

const char *lk_chore_refusal(const lk_chore *actor, const lk_listed_shot *shot) {
    json_t *causes = actor->state == LK_CHORE_DONE ? json_object_get(actor->record, "left_out") : NULL;
    return json_string_value(shot ? json_object_get(causes, shot->name)
                                  : json_object_iter_value(json_object_iter(causes)));
}

lk_status lk_chore_record(const lk_agenda *agenda, const lk_chore *chore, const char *cause, json_t *facts,
                          lk_error *err) {
    char path[PATH_MAX], hex[HEX_BYTES];
    const lk_status status = lk_step_file(path, agenda->records, chore->name, "json", err);
    if (status) return json_decref(facts), status;
    json_t *record =
        json_pack("{ss si ss}", "format", FORMAT, "version", VERSION, "inputs", to_hex(hex, chore->inputs));
    record = lk_json_set(record, "scan", json_string(to_hex(hex, stamp_of_scan(chore))));
    record = cause ? lk_json_set(record, "error", lk_json_from_text(cause))
                   : lk_json_set(record, "files", json_integer(count_files(chore)));
    (void)json_object_update_new(record, facts);
    return lk_json_replace(path, record, err);
}

lk_status lk_chore_record_start(const lk_agenda *agenda, const lk_chore *chore, lk_error *err) {
    return lk_chore_record(agenda, chore, CUT_SHORT, json_object(), err);
}

bool lk_chore_was_cut_short(const lk_chore *chore) { return !strcmp(lk_chore_cause(chore), CUT_SHORT); }
