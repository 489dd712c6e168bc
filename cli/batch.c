// cli/batch.c: likeness batch SESSION -o DIR
#include "cli/batch_options.h"
#include "cli/countdown.h"
#include "cli/studio/batch/record.h"
#include "cli/studio/batch/run.h"
#include "cli/studio/batch/steps.h"
#include "cli/studio/batch/summary.h"
#include "cli/studio/batch/work.h"
#include "core/words.h"

#include <string.h>

#define SPARE "is faulty, but its shot has a keeper"

typedef struct {
    lk_command *command;
    const lk_batch_request *asked;
    int failed, count; // steps, at the last summary
} reporter;

static bool is(const json_t *step, const char *key, const char *text) {
    return !strcmp(lk_json_text_of(step, key), text);
}

// A take's name may hold anything.
#define PRINT_ITEM(line, ...) (lk_error_set(line, __VA_ARGS__), printf("  %s\n", (line)->message))

static void print_steps(const json_t *steps) {
    int scans = 0, takes = 0;
    const json_t *step, *warning;
    const char *shot;
    size_t index, nth;
    lk_error line;
    json_array_foreach(steps, index, step) {
        takes += is(step, "kind", "scan");
        scans += is(step, "kind", "scan") && is(step, "state", "done");
    }
    printf("%d of %d take%s reconstructed\n", scans, takes, lk_plural(takes));
    json_array_foreach(steps, index, step) {
        const char *name = lk_json_text_of(step, "name");
        if (!is(step, "state", "done"))
            PRINT_ITEM(&line, "%s %s: %s", name,
                       is(step, "state", "failed") ? "FAILED"
                       : is(step, "kind", "scan")  ? SPARE
                                                   : "skipped",
                       lk_json_text_of(step, "error"));
        else if (!is(step, "kind", "scan"))
            PRINT_ITEM(&line, "%s is in %s", name, lk_json_text_of(step, "output"));
        json_object_foreach(json_object_get(step, "left_out"), shot, warning)
            PRINT_ITEM(&line, "%s LEFT OUT %s: %s", name, shot, json_string_value(warning));
        json_array_foreach(json_object_get(step, "warnings"), nth, warning)
            PRINT_ITEM(&line, "%s warns: %s", name, json_string_value(warning));
    }
}

// `worked` is below 0 where the steps ran elsewhere.
static void print_summary(void *context, json_t *summary, int worked) {
    reporter *r = context;
    const json_t *steps = json_object_get(summary, "steps"), *note;
    const double elapsed_s = lk_command_end_progress(r->command);
    size_t index;
    r->failed = (int)lk_json_number_of(summary, "failed"), r->count = (int)json_array_size(steps);
    if (r->command->json) {
        lk_error ignored; // it fails only on NULL
        json_t *result = json_copy(summary);
        if (worked >= 0) result = lk_json_set(result, "ran", json_integer(worked));
        if (lk_command_print_result(r->command, r->asked->order.folder, result, &ignored)) r->failed++;
    } else {
        if (worked >= 0 && !r->asked->watch)
            printf("Ran %d of %d steps in %.1f s: ", worked, r->count, elapsed_s);
        print_steps(steps);
        json_array_foreach(json_object_get(summary, "notes"), index, note)
            printf("  %s\n", json_string_value(note));
        printf("Open %s\n", lk_json_text_of(summary, "contact_sheet"));
    }
    (void)fflush(stdout); // main() sees any error
    if (r->asked->watch && !r->command->quiet) (void)fprintf(stderr, "Watching for takes; Ctrl-C ends it\n");
}

static void print_failure(void *context, const char *name, const char *cause) {
    const reporter *r = context;
    lk_error line;
    if (!cause || r->command->quiet) return;
    (void)lk_command_end_progress(r->command);
    lk_error_set(&line, "%s failed: %s", name, cause);
    (void)fprintf(stderr, "%s\n", line.message);
}

static lk_status run_here(reporter *r, lk_error *err) {
    double seconds_left = 0;
    lk_countdown clock = {.command = r->command, .seconds_left = &seconds_left};
    const lk_job job = lk_countdown_job(&clock);
    const lk_batch_options options = {&r->asked->order,
                                      &r->asked->again,
                                      r->asked->memory_bytes,
                                      &seconds_left,
                                      print_failure,
                                      print_summary,
                                      r};
    return (r->asked->watch ? lk_batch_watch : lk_batch_run)(&options, &job, err);
}

static lk_status sum_up(reporter *r, lk_agenda *agenda, lk_error *err) {
    json_t *summary = lk_batch_summary(agenda);
    const lk_status status = lk_batch_summary_write(agenda, summary, &r->command->job, err);
    if (!status) print_summary(r, summary, -1);
    json_decref(summary);
    return status;
}

static lk_status do_step(reporter *r, lk_agenda *agenda, lk_error *err) {
    const char *name = r->asked->step;
    const bool last = !strcmp(name, LK_SUMMARY_STEP);
    lk_chore *chore = agenda->chores;
    while (chore < agenda->chores + agenda->count && strcmp(chore->name, name) != 0) chore++;
    if (!last && chore == agenda->chores + agenda->count)
        return lk_fail(err, LK_BAD_INPUT, "%s: has no step \"%s\"; --list gives them", agenda->order->session,
                       name);
    bool worked;
    lk_status status;
    LK_TRY(lk_agenda_claim(agenda, err));
    if (last) return sum_up(r, agenda, err);
    status = lk_chore_do(&worked, agenda, chore, &r->command->job, err);
    const bool excused = status && status != LK_CANCELLED && worked && chore->spare;
    if (status && !excused) return status;
    const double elapsed_s = lk_command_end_progress(r->command);
    const bool idle = excused || chore->state == LK_CHORE_IDLE;
    if (r->command->json)
        return lk_command_print_result(
            r->command, chore->output,
            json_pack("{ss ss sb}", "name", name, "state", idle ? "skipped" : "done", "ran", worked), err);
    if (idle)
        printf("Skipped %s: %s\n", name, excused ? err->message : lk_chore_cause(chore));
    else
        printf(worked ? "Wrote %s in %.1f s\n" : "%s is up to date\n", chore->output, elapsed_s);
    status = LK_OK;
done:
    return status;
}

static lk_status hand_over(reporter *r, lk_agenda *agenda, lk_error *err) {
    const lk_batch_request *asked = r->asked;
    lk_farm_plan plan = {0};
    bool succeeded; // the records say more
    lk_status status;
    LK_TRY(lk_batch_check(agenda, false, err));
    if (asked->farm.slurm) LK_TRY(lk_agenda_claim(agenda, err));
    LK_TRY(lk_agenda_plan(&plan, agenda, &asked->again, true, err));
    LK_TRY(lk_agenda_plan_summary(&plan, &asked->again, err));
    LK_TRY(lk_farm_hand_over(&succeeded, r->command, &asked->farm, &plan, agenda->logs, err));
    if (asked->farm.wait) status = sum_up(r, agenda, err);
done:
    lk_farm_plan_free(&plan);
    return status;
}

lk_status lk_command_batch(lk_command *command, int argc, char **argv, lk_error *err) {
    lk_batch_request asked;
    lk_batch_request_parse(&asked, command, argc, argv);
    reporter r = {.command = command, .asked = &asked};
    lk_agenda agenda = {0};
    lk_status status;
    if (asked.step || asked.farm.list || asked.farm.slurm) {
        LK_TRY(lk_agenda_read(&agenda, &asked.order, err));
        LK_TRY((asked.step ? do_step : hand_over)(&r, &agenda, err));
    } else {
        LK_TRY(run_here(&r, err));
    }
    if (r.failed)
        status =
            lk_fail(err, LK_BAD_INPUT, "%s: %d of %d steps failed", asked.order.session, r.failed, r.count);
done:
    lk_agenda_free(&agenda);
    lk_batch_request_free(&asked);
    return status;
}
