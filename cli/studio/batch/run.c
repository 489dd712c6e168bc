#include "cli/studio/batch/run.h"

#include "cli/studio/batch/record.h"
#include "cli/studio/batch/steps.h"
#include "cli/studio/batch/summary.h"
#include "cli/studio/farm/local.h"
#include "core/clock.h"
#include "core/file.h"

#define LEAST_PAUSE_S 1.0
#define PAUSE_PER_LOOK 20 // so that watching takes at most a twentieth of a core
#define NAP_S 0.1
#define WATCHING_SHARE 0.5 // of the free memory, since capture holds a burst there

typedef struct {
    const lk_batch_options *options;
    bool watching;
    json_t *summary; // the last that was written
    lk_agenda agenda;
    int worked;
} running;

lk_status lk_batch_check(const lk_agenda *agenda, bool may_be_empty, lk_error *err) {
    const lk_batch_order *order = agenda->order;
    if (!may_be_empty && (!agenda->count || agenda->chores[0].kind != LK_CHORE_SCAN))
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: has no takes of a face; a session has them in takes/NAME/take.json",
                       order->session);
    lk_rig rig = {0};
    lk_status status = order->rig ? lk_rig_read(&rig, order->rig, err) : LK_OK;
    lk_rig_free(&rig);
    if (status || order->scans_only) return status;
    const char *const paths[] = {order->actor.template_path, order->actor.template_landmarks};
    for (int i = 0; i < 2; i++) {
        FILE *file;
        size_t size;
        if (!paths[i]) continue;
        LK_TRY(lk_file_open(&file, &size, paths[i], err));
        (void)fclose(file);
    }
    status = lk_rigging_check(&order->actor.rigging, err);
done:
    return status;
}

// A step that crashed could not record why.
static void step_ended(void *context, int step, const char *mishap) {
    running *r = context;
    lk_chore *chore = &r->agenda.chores[step];
    lk_error ignored; // it then counts as not run
    if (mishap) lk_agenda_forget(&r->agenda);
    const lk_chore_state state = mishap ? lk_chore_examine(&r->agenda, chore) : LK_CHORE_DONE;
    const bool said = state == LK_CHORE_FAILED && !lk_chore_was_cut_short(chore);
    if (!said && (state == LK_CHORE_FAILED || state == LK_CHORE_DUE) &&
        lk_chore_record(&r->agenda, chore, mishap, json_object(), &ignored))
        mishap = ignored.message;
    r->worked++;
    r->options->ended(r->options->context, chore->name, said ? lk_chore_cause(chore) : mishap);
}

static bool has_every_keeper(const lk_agenda *agenda) {
    int count = 0;
    for (size_t i = 0; i < json_array_size(agenda->takes); i++) {
        const json_t *take = json_array_get(agenda->takes, i);
        count += json_is_true(json_object_get(take, "keeper")) &&
                 lk_shot_list_find(&agenda->list, lk_json_text_of(take, "shot"));
    }
    return count == agenda->list.count;
}

static lk_status sum_up(running *r, const lk_job *job, lk_error *err) {
    json_t *summary = lk_batch_summary(&r->agenda);
    lk_status status = LK_OK;
    if (r->worked || !json_equal(summary, r->summary)) {
        status = lk_batch_summary_write(&r->agenda, summary, job, err);
        if (!status) r->options->summed_up(r->options->context, summary, r->worked);
    }
    json_decref(r->summary);
    r->summary = summary;
    return status;
}

static lk_status run_once(running *r, const lk_job *job, lk_error *err) {
    const lk_batch_options *options = r->options;
    lk_batch_order order = *options->order;
    lk_farm_plan plan = {0};
    lk_status status;
    r->worked = 0;
    LK_TRY(lk_agenda_read(&r->agenda, &order, err));
    if (!r->summary) LK_TRY(lk_batch_check(&r->agenda, r->watching, err));
    if (r->watching && !order.scans_only && !has_every_keeper(&r->agenda)) {
        lk_agenda_free(&r->agenda);
        order.scans_only = true;
        LK_TRY(lk_agenda_read(&r->agenda, &order, err));
        (void)json_array_append_new(r->agenda.notes,
                                    json_string("the actor waits until every shot has a keeper"));
    }
    LK_TRY(lk_agenda_claim(&r->agenda, err));
    LK_TRY(lk_agenda_plan(&plan, &r->agenda, options->command, !r->summary, err));
    lk_room room = lk_room_find(lk_job_threads(job), "");
    if (r->watching && !job->threads && room.cores > 1) room.cores--;
    if (r->watching) room.memory_bytes *= WATCHING_SHARE;
    if (options->memory_bytes > 0) room.memory_bytes = options->memory_bytes;
    const lk_local_options local = {room, r->watching, r->agenda.logs, options->seconds_left, step_ended, r};
    LK_TRY(lk_farm_plan_run(&plan, &local, job, err));
    status = sum_up(r, job, err);
done:
    if (status == LK_CANCELLED) lk_error_set(err, "interrupted; the same command goes on from there");
    lk_farm_plan_free(&plan);
    lk_agenda_free(&r->agenda);
    return status;
}

lk_status lk_batch_run(const lk_batch_options *options, const lk_job *job, lk_error *err) {
    running r = {.options = options};
    const lk_status status = run_once(&r, job, err);
    json_decref(r.summary);
    return status;
}

lk_status lk_batch_watch(const lk_batch_options *options, const lk_job *job, lk_error *err) {
    running r = {.options = options, .watching = true};
    lk_status status = LK_OK;
    while (!status && !lk_job_check(job, err)) {
        const double before_s = lk_cost_so_far().cpu_s;
        status = run_once(&r, job, err);
        const double pause_s =
            r.worked ? LEAST_PAUSE_S
                     : fmax(LEAST_PAUSE_S, PAUSE_PER_LOOK * (lk_cost_so_far().cpu_s - before_s));
        for (const double until_s = lk_clock_s() + pause_s;
             !status && lk_clock_s() < until_s && !lk_job_check(job, err);)
            lk_clock_sleep(NAP_S);
    }
    json_decref(r.summary);
    return status;
}
