// cli/check.c: likeness check TAKE
#include "reconstruct/check/check.h"

#include "cli/command.h"
#include "cli/sitting.h"
#include "core/memory.h"
#include "reconstruct/performance.h"
#include "reconstruct/plan.h"

static error_t parse(int key, char *text, struct argp_state *state) {
    (void)text;
    if (key != ARGP_KEY_INIT) return ARGP_ERR_UNKNOWN;
    state->child_inputs[0] = state->input;
    return 0;
}

static const struct argp parser = {
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &lk_sitting_parser}, {0}},
    .args_doc = "TAKE",
    .doc = "Say whether to keep a take (exit status 0) or shoot it again (1): frames that are missing, "
           "repeated or wrongly lit, swapped cameras or polarisations, exposure, focus, banding, blinks and "
           "motion. TAKE is a take.json, or the folder that holds it."};

static lk_status check_plan(lk_verdict *verdict, const lk_take *take, lk_error *err) {
    lk_plan *plan;
    if (LK_ALLOCATE(plan, 1, err)) return LK_NO_MEMORY;
    const lk_status status = lk_plan_take(plan, take, err);
    free(plan);
    if (status != LK_BAD_INPUT) return status;
    lk_verdict_add(verdict, (lk_finding){LK_FINDING_MISSING, .fault = true}, "%s", err->message);
    return LK_OK;
}

static lk_status check_cycle(lk_verdict *verdict, const lk_take *take, int cycle, const lk_job *job,
                             lk_error *err) {
    const int earlier_faults = verdict->faults;
    lk_take part;
    lk_status status;
    LK_TRY(lk_take_cycle(&part, take, cycle, err));
    if (!part.frame_count) goto done;
    LK_TRY(lk_check_take(verdict, &part, job, err));
    if (verdict->faults == earlier_faults) LK_TRY(check_plan(verdict, &part, err));
done:
    free(part.frames);
    return status;
}

static lk_status print_result(lk_command *command, const lk_verdict *verdict, const lk_take *take,
                              lk_error *err) {
    (void)lk_command_end_progress(command);
    if (command->json) return lk_command_print_json(lk_verdict_to_json(verdict), err);
    lk_sitting_print(stdout, verdict);
    if (!verdict->faults)
        printf("Keep it: %d frames, no faults, %d warning%s\n", take->frame_count, verdict->warnings,
               verdict->warnings == 1 ? "" : "s");
    return LK_OK;
}

lk_status lk_command_check(lk_command *command, int argc, char **argv, lk_error *err) {
    lk_sitting sitting = {0};
    lk_command_parse(command, &parser, argc, argv, &sitting);
    lk_take take;
    lk_verdict verdict = {0};
    lk_status status;
    LK_TRY(lk_sitting_read(&take, &verdict, &sitting, err));
    for (int cycle = 0, cycles = lk_take_cycle_count(&take); cycle < cycles; cycle++)
        LK_TRY(check_cycle(&verdict, &take, cycle, &command->job, err));
    LK_TRY(print_result(command, &verdict, &take, err));
    (void)fflush(stdout); // so that the findings come before the last word; main() sees any error
    if (verdict.faults)
        status = lk_fail(err, LK_BAD_INPUT, "%s: shoot again: %d fault%s", take.path, verdict.faults,
                         verdict.faults == 1 ? "" : "s");
done:
    lk_verdict_free(&verdict);
    lk_take_free(&take);
    return status;
}
