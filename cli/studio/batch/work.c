#include "cli/studio/batch/work.h"

#include "acquire/virtual/bust/template.h"
#include "cli/studio/batch/record.h"
#include "cli/studio/farm/local.h"
#include "core/clock.h"
#include "core/formats/json_text.h"
#include "reconstruct/merge/merge.h"
#include "reconstruct/performance.h"
#include "render/export/export.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define NAP_S 0.2

static lk_status make_performance(const lk_agenda *agenda, const lk_chore *chore, const lk_take *take,
                                  const lk_job *job, lk_error *err) {
    json_t *manifest;
    lk_status status =
        lk_reconstruct_performance(&manifest, chore->output, take, &agenda->order->settings, job, err);
    if (status) return status;
    const json_t *cycles = json_object_get(manifest, "cycles"), *first = NULL;
    int lost = 0;
    for (size_t i = json_array_size(cycles); i--;)
        if (json_object_get(json_array_get(cycles, i), "error")) lost++, first = json_array_get(cycles, i);
    if (lost)
        status = lk_fail(err, LK_BAD_INPUT, "%d of %zu cycles gave no scan; cycle %.0f: %s", lost,
                         json_array_size(cycles), lk_json_number_of(first, "cycle"),
                         lk_json_text_of(first, "error"));
    json_decref(manifest);
    return status;
}

static lk_status make_scan(json_t *warnings, const lk_agenda *agenda, const lk_chore *chore,
                           const lk_job *job, lk_error *err) {
    char folder[PATH_MAX];
    lk_take take = {0};
    lk_scan scan;
    lk_verdict verdict = {0};
    lk_history history = {0};
    lk_status status;
    LK_TRY(lk_chore_take_folder(folder, agenda, chore, err));
    if (!strcasecmp(chore->subject, LK_BATCH_ASSETS))
        return lk_fail(err, LK_BAD_INPUT, "%s: a batch keeps that name for itself; rename the take", folder);
    LK_TRY(lk_take_read_listing(&take, folder, agenda->order->rig, err));
    LK_TRY(lk_take_cycle_count(&take) > 1 ? make_performance(agenda, chore, &take, job, err)
                                          : lk_reconstruct_next(&scan, &verdict, &history, chore->output,
                                                                &take, &agenda->order->settings, job, err));
    for (int i = 0; i < verdict.finding_count; i++)
        (void)json_array_append_new(warnings, lk_json_from_text(verdict.findings[i].message));
done:
    lk_history_free(&history);
    lk_verdict_free(&verdict);
    lk_take_free(&take);
    return status;
}

static lk_status make_actor(json_t *facts, const lk_agenda *agenda, const lk_chore *chore,
                            const lk_sources *sources, const char *const *paths, const lk_job *job,
                            lk_error *err) {
    const char *names[LK_MAX_SHOTS];
    for (int i = 0; i < sources->count; i++) names[i] = sources->chores[i]->shot->name;
    lk_actor_order order = agenda->order->actor;
    order.scan_count = sources->count, order.scans = paths, order.names = names;
    order.leave_out_refused = true;
    lk_template built_in;
    json_t *report;
    lk_status status;
    LK_TRY(lk_bust_template(&built_in, job, err));
    LK_TRY(lk_actor_build(&report, chore->output, &built_in, &order, job, err));
    for (const char *const *key = LK_NAMES("warnings", "left_out"); *key; key++)
        (void)json_object_set(facts, *key, json_object_get(report, *key));
    json_decref(report);
done:
    return status;
}

static lk_status make(json_t *facts, lk_agenda *agenda, const lk_chore *chore, const lk_job *job,
                      lk_error *err) {
    if (chore->kind == LK_CHORE_SCAN)
        return make_scan(json_object_get(facts, "warnings"), agenda, chore, job, err);
    lk_sources sources;
    const char *paths[LK_MAX_SHOTS] = {0};
    lk_chore_sources(&sources, agenda, chore);
    for (int i = 0; i < sources.count; i++) paths[i] = sources.chores[i]->output;
    if (chore->kind == LK_CHORE_ACTOR) return make_actor(facts, agenda, chore, &sources, paths, job, err);
    if (chore->kind == LK_CHORE_MERGE)
        return lk_merge(&(lk_scan){0}, chore->output, paths, sources.count, job, err);
    json_t *summary;
    const lk_status status =
        lk_export(&summary, chore->output, &(lk_export_options){.input = paths[0]}, job, err);
    json_decref(summary);
    return status;
}

static lk_status take_lock(int *lock, const lk_agenda *agenda, const lk_chore *chore, const lk_job *job,
                           lk_error *err) {
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(lk_step_file(path, agenda->records, chore->name, "lock", err));
    *lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (*lock < 0) return lk_fail(err, LK_IO_FAILED, "%s: cannot be written: %s", path, strerror(errno));
    // Some clusters' file systems have no locks. Outputs are whole there too; work may only be done twice.
    while (flock(*lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
        LK_TRY(lk_job_step(job, "Waiting for another run of this step", 0, err));
        lk_clock_sleep(NAP_S);
    }
done:
    return status;
}

static json_t *to_tenths(double number) { return lk_json_from_float(roundf(10 * (float)number) / 10); }

lk_status lk_chore_do(bool *worked, lk_agenda *agenda, lk_chore *chore, const lk_job *job, lk_error *err) {
    int lock = -1;
    lk_status status;
    lk_error unrecorded;
    *worked = false;
    LK_TRY(take_lock(&lock, agenda, chore, job, err));
    const lk_chore_state state = lk_chore_examine(agenda, chore);
    if (state == LK_CHORE_DONE || state == LK_CHORE_IDLE) goto done;
    LK_TRY(lk_chore_record_start(agenda, chore, err));
    *worked = true;
    const double start_s = lk_clock_s();
    json_t *facts = json_pack("{s[]}", "warnings");
    status = make(facts, agenda, chore, job, err);
    const lk_cost used = lk_cost_so_far();
    (void)json_object_update_new(facts, json_pack("{so so si}", "seconds", to_tenths(lk_clock_s() - start_s),
                                                  "cpu_s", to_tenths(used.cpu_s), "peak_mb",
                                                  (int)(used.memory_bytes / 1e6)));
    if (status == LK_CANCELLED)
        json_decref(facts);
    else
        lk_keep_failure(&status, err,
                        lk_chore_record(agenda, chore, status ? err->message : NULL, facts, &unrecorded),
                        &unrecorded);
done:
    if (lock >= 0) (void)close(lock);
    return status;
}
