// cli/check.c: likeness check TAKE
#include "cli/command.h"
#include "cli/studio/judge.h"
#include "cli/take_options.h"

static error_t parse(int key, char *text, struct argp_state *state) {
    (void)text;
    if (key != ARGP_KEY_INIT) return ARGP_ERR_UNKNOWN;
    state->child_inputs[0] = state->input;
    return 0;
}

static const struct argp parser = {
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &lk_take_parser}, {0}},
    .args_doc = "TAKE",
    .doc = "Say whether to keep a take (exit status 0) or shoot it again (1): frames that are missing, "
           "repeated or wrongly lit, swapped cameras or polarisations, exposure, focus, banding, blinks and "
           "motion. TAKE is a take.json, or the folder that holds it."};

static lk_status print_result(lk_command *command, const lk_verdict *verdict, const lk_take *take,
                              lk_error *err) {
    (void)lk_command_end_progress(command);
    if (command->json) return lk_command_print_result(command, NULL, lk_verdict_to_json(verdict), err);
    lk_verdict_print(stdout, verdict);
    if (!verdict->faults)
        printf("Keep it: %d frames, no faults, %d warning%s\n", take->frame_count, verdict->warnings,
               lk_plural(verdict->warnings));
    return LK_OK;
}

lk_status lk_command_check(lk_command *command, int argc, char **argv, lk_error *err) {
    lk_take_options chosen = {0};
    lk_command_parse(command, &parser, argc, argv, &chosen);
    lk_take take;
    lk_verdict verdict = {0};
    lk_status status;
    LK_TRY(lk_take_options_read(&take, &verdict, &chosen, err));
    LK_TRY(lk_judge_take(&verdict, &take, &command->job, err));
    LK_TRY(print_result(command, &verdict, &take, err));
    LK_TRY(lk_verdict_conclude(&verdict, take.path, err));
done:
    lk_verdict_free(&verdict);
    lk_take_free(&take);
    return status;
}
