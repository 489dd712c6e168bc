// cli/capture.c: likeness capture SESSION NAME
#include "acquire/capture.h"

#include "acquire/memo.h"
#include "acquire/plan/shots.h"
#include "cli/command.h"
#include "cli/stage_options.h"
#include "cli/studio/judge.h"
#include "cli/take_options.h"
#include "cli/values.h"

enum {
    OPTION_SEQUENCE = 0x100,
    OPTION_REPEAT,
    OPTION_SLOW,
    OPTION_FLASHING,
    OPTION_NEW_SITTING,
    OPTION_NO_CHECK
};

typedef struct {
    const char *stage, *sequence;
    int repeat;
    bool unchecked, new_sitting;
    lk_capture_request request;
} arguments;

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *a = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = (void *)&a->stage;
        return 0;
    case OPTION_SEQUENCE:
        a->sequence = text;
        return 0;
    case OPTION_REPEAT:
        a->repeat = lk_command_count(state, "--repeat", text, 1, LK_MAX_FRAMES);
        return 0;
    case OPTION_SLOW:
        a->request.slow = true;
        return 0;
    case OPTION_FLASHING:
        a->request.flashing_allowed = true;
        return 0;
    case OPTION_NEW_SITTING:
        a->new_sitting = true;
        return 0;
    case OPTION_NO_CHECK:
        a->unchecked = true;
        return 0;
    case ARGP_KEY_ARG:
        lk_command_argument(a->request.session ? &a->request.shot : &a->request.session, state, "take", text);
        return 0;
    case ARGP_KEY_END:
        if (!a->request.shot || !*a->request.session)
            argp_error(state, "name the session's folder, and then the take");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"sequence", OPTION_SEQUENCE, "SEQUENCE", 0,
     "A sequence file, or the name of one that comes with likeness (default: the shot list's for NAME, or "
     "face)",
     0},
    {"repeat", OPTION_REPEAT, "N", 0, "Shoot the sequence N times over, in place of its own count", 0},
    {"slow", OPTION_SLOW, NULL, 0, "Shoot a frame a second, so that nothing flashes", 0},
    {"allow-flashing", OPTION_FLASHING, NULL, 0,
     "Confirm, for this sitting, that nobody present is sensitive to flashing light", 0},
    {"new-sitting", OPTION_NEW_SITTING, NULL, 0, "Forget the last sitting's confirmation and dark frames", 0},
    {"no-check", OPTION_NO_CHECK, NULL, 0, "Do not check the take", 0},
    {0}};

static const struct argp parser = {.options = options,
                                   .parser = parse,
                                   .children = (const struct argp_child[]){{.argp = &lk_stage_parser}, {0}},
                                   .args_doc = "SESSION NAME",
                                   .doc = "Shoot the take SESSION/takes/NAME, and check it. A retake becomes "
                                          "NAME-2, and so on: nothing is overwritten."};

static lk_status print_result(lk_command *command, const lk_capture_result *result, const lk_verdict *verdict,
                              lk_error *err) {
    (void)lk_command_end_progress(command);
    const bool filed = result->path[0];
    if (command->json)
        return lk_command_print_result(command, filed ? result->path : NULL,
                                       json_pack("{ss? si sf si so?}", "name", filed ? result->name : NULL,
                                                 "frames", result->frames, "lit_s", result->lit_s, "strays",
                                                 result->strays, "check",
                                                 verdict ? lk_verdict_to_json(verdict) : NULL),
                                       err);
    if (result->strays)
        printf("%d file%s from before had been waiting in the cameras; see the session's strays/\n",
               result->strays, lk_plural(result->strays));
    if (verdict) lk_verdict_print(stdout, verdict);
    if (filed)
        printf("Shot %d frames from each camera in %.2f s: %s\n", result->frames, result->lit_s,
               result->path);
    else
        printf("Triggered %d frames in %.2f s. 'likeness import' makes a take of them.\n", result->frames,
               result->lit_s);
    return LK_OK;
}

lk_status lk_command_capture(lk_command *command, int argc, char **argv, lk_error *err) {
    arguments a = {0};
    lk_command_parse(command, &parser, argc, argv, &a);
    lk_stage stage = {0};
    lk_shot_list shots = {0};
    lk_sequence sequence = {0};
    lk_station station = {.stage = &stage};
    lk_capture_result result;
    lk_verdict verdict = {0};

    lk_status status;
    // First, so that a new sitter who declines, or whose take fails, is not left with the last one's consent.
    if (a.new_sitting) LK_TRY(lk_memo_end_sitting(a.request.session, err));
    LK_TRY(lk_stage_choose(&stage, a.stage, a.request.session, err));
    if (!a.sequence || stage.is_virtual) LK_TRY(lk_shot_list_read(&shots, NULL, a.request.session, err));
    a.request.listed = lk_shot_list_find(&shots, a.request.shot);
    LK_TRY(lk_sequence_read(&sequence, a.sequence ? a.sequence : lk_shot_sequence(a.request.listed), err));
    if (a.repeat) sequence.repeat = a.repeat;
    a.request.sequence = &sequence;
    a.request.confirm_flashing = lk_confirm_flashing;
    LK_TRY(lk_capture(&result, &station, &a.request, &command->job, err));
    lk_station_close(&station);
    const bool checked = result.path[0] && !a.unchecked && lk_sequence_is_of_face(&sequence);
    lk_error cause;
    if (checked) status = lk_judge_new_take(&verdict, result.path, &command->job, &cause);
    if (status)
        LK_TRY(lk_fail(err, status, "%s: is whole, but was not checked: %s", result.path, cause.message));
    LK_TRY(print_result(command, &result, checked ? &verdict : NULL, err));
    LK_TRY(lk_verdict_conclude(&verdict, result.path, err));
done:
    lk_verdict_free(&verdict);
    lk_station_close(&station);
    lk_sequence_free(&sequence);
    lk_shot_list_free(&shots);
    lk_stage_free(&stage);
    return status;
}
