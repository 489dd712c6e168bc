// cli/import.c: likeness import SESSION [NAME...]
#include "acquire/import/filing.h"
#include "acquire/plan/shots.h"
#include "cli/command.h"
#include "cli/stage_options.h"
#include "cli/studio/judge.h"
#include "cli/take_options.h"
#include "cli/values.h"

#include <string.h>

enum {
    OPTION_CARDS = 0x100,
    OPTION_CARD,
    OPTION_SHOTS,
    OPTION_FIRST,
    OPTION_SEQUENCE,
    OPTION_REPEAT,
    OPTION_LIT_BY,
    OPTION_TRIGGERED,
    OPTION_LINEAR,
    OPTION_SKIP,
    OPTION_GAP,
    OPTION_BY_COUNT,
    OPTION_UNNUMBERED,
    OPTION_NO_CHECK,
    MOST_SKIPS = 256
};

typedef struct {
    const char *sequence, *shots, *first;
    int repeat;
    bool dry, unchecked;
    lk_skip skips[MOST_SKIPS];
    const char *listed[LK_MAX_SHOTS];
    lk_import_request request;
} arguments;

static void parse_card(lk_import_request *request, char *text, const struct argp_state *state) {
    char *sign = strchr(text, '=');
    if (!sign || sign == text || !sign[1] || request->card_count == LK_STAGE_MAX_CAMERAS) {
        argp_error(state, "--card is \"%s\", expected CAMERA=DIR, up to %d times", text,
                   LK_STAGE_MAX_CAMERAS);
        return;
    }
    *sign = 0;
    request->cameras[request->card_count] = text, request->folders[request->card_count++] = sign + 1;
}

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *a = state->input;
    lk_import_request *request = &a->request;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = (void *)&request->stage;
        return 0;
    case OPTION_CARDS:
        request->cards = text;
        return 0;
    case OPTION_CARD:
        parse_card(request, text, state);
        return 0;
    case OPTION_SHOTS:
        a->shots = text;
        return 0;
    case OPTION_FIRST:
        a->first = text;
        return 0;
    case OPTION_SEQUENCE:
        a->sequence = text;
        return 0;
    case OPTION_REPEAT:
        a->repeat = lk_command_count(state, "--repeat", text, 1, LK_MAX_FRAMES);
        return 0;
    case OPTION_LIT_BY:
        request->lit_by = lk_command_choice(state, "--lit-by", text, LK_NAMES("likeness", "other"), "")
                              ? LK_LIT_BY_OTHER
                              : LK_LIT_BY_LIKENESS;
        return 0;
    case OPTION_TRIGGERED:
        request->triggered = text;
        return 0;
    case OPTION_LINEAR:
        request->linear = true;
        return 0;
    case OPTION_SKIP:
        if (request->skip_count == MOST_SKIPS)
            argp_error(state, "--skip may be given at most %d times", MOST_SKIPS);
        a->skips[request->skip_count++].pattern = text;
        return 0;
    case OPTION_GAP:
        request->gap_s = lk_command_number(state, "--gap", text, 0.01, 86400);
        return 0;
    case OPTION_BY_COUNT:
        request->by_count = true;
        return 0;
    case OPTION_UNNUMBERED:
        request->unnumbered = true;
        return 0;
    case 'n':
        a->dry = true;
        return 0;
    case OPTION_NO_CHECK:
        a->unchecked = true;
        return 0;
    case ARGP_KEY_ARGS:
        request->session = state->argv[state->next];
        request->names = (const char *const *)state->argv + state->next + 1;
        request->name_count = state->argc - state->next - 1;
        return 0;
    case ARGP_KEY_END:
        lk_command_require(state, request->session, "the session's folder");
        if (request->name_count && (a->shots || a->first))
            argp_error(state, "give either names or a shot list");
        if (request->triggered && (request->stage || request->lit_by == LK_LIT_BY_OTHER))
            argp_error(state,
                       "--triggered says what the stage was and what lit it; give no --stage or --lit-by");
        if (request->cards ? !*request->cards : !request->card_count)
            argp_error(state, "say where the photographs are, with --cards DIR or --card CAMERA=DIR");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"cards", OPTION_CARDS, "DIR", 0, "Holds a folder for each camera, by its name", 0},
    {"card", OPTION_CARD, "CAMERA=DIR", 0, "One camera's card, or a copy of it; give one for each", 0},
    {"shots", OPTION_SHOTS, "LIST", 0, "Take the names from a shot list, such as " LK_SHOTS_DEFAULT, 0},
    {"first", OPTION_FIRST, "SHOT", 0, "Begin at this shot of the list (default list: the session's)", 0},
    {"sequence", OPTION_SEQUENCE, "SEQUENCE", 0,
     "What was shot: a sequence file, or the name of one that comes with likeness (default: face)", 0},
    {"repeat", OPTION_REPEAT, "N", 0, "The sequence was shot exactly N times over", 0},
    {"lit-by", OPTION_LIT_BY, "WHAT", 0,
     "What drove the lights: likeness or other; asked for only if it matters", 0},
    {"triggered", OPTION_TRIGGERED, "NAME", 0,
     "Use the stage and rig as they were when capture triggered NAME", 0},
    {"linear", OPTION_LINEAR, NULL, 0, "PNG and TIFF files hold linear values, not sRGB", 0},
    {"skip", OPTION_SKIP, "[CAMERA/]FILE", 0, "Leave out a file, a pattern of them, or FIRST..LAST", 0},
    {"gap", OPTION_GAP, "SECONDS", 0, "A longer pause ends a burst (default: 3 s more than a frame takes)",
     0},
    {"by-count", OPTION_BY_COUNT, NULL, 0, "Cut a burst that is a whole number of takes long into them", 0},
    {"ignore-numbers", OPTION_UNNUMBERED, NULL, 0, "The numbers in the files' names are not a counter", 0},
    {"dry-run", 'n', NULL, 0, "Show what would be imported, and write nothing", 0},
    {"no-check", OPTION_NO_CHECK, NULL, 0, "Do not check the takes", 0},
    {0}};

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &lk_stage_parser}, {0}},
    .args_doc = "SESSION [NAME...]",
    .doc =
        "Make a take in SESSION of each burst on the cameras' cards, which are only read. The bursts get the "
        "NAMEs in order; \"-\" passes one over. Without a stage.json, the session's rig.json is enough."};

static json_t *describe_run(const lk_run *run) {
    return json_pack("{ss ss ss si}", "camera", run->card->camera, "first", run->frames[0]->path, "last",
                     run->frames[run->count - 1]->path, "frames", run->count);
}

static json_t *describe_burst(const lk_import_burst *burst, const lk_verdict *verdict) {
    static const char *const fates[] = {"sound", "present", "passed", "refused"};
    json_t *runs = json_array();
    for (const lk_run *run = burst->pair->runs; run < burst->pair->runs + LK_STAGE_MAX_CAMERAS; run++)
        if (run->count) runs = lk_json_append(runs, describe_run(run));
    const bool imported = burst->fate == LK_BURST_SOUND && burst->take[0];
    return json_pack("{ss ss? ss? si so ss? so?}", "state", imported ? "imported" : fates[burst->fate],
                     "shot", burst->shot[0] ? burst->shot : NULL, "name", burst->take[0] ? burst->take : NULL,
                     "frames", burst->frames, "cameras", runs, "error",
                     burst->fate == LK_BURST_REFUSED ? burst->cause.message : NULL, "check",
                     verdict ? lk_verdict_to_json(verdict) : NULL);
}

static void print_run(const lk_run *run) {
    printf("  %s: %s", run->card->camera, run->frames[0]->label);
    if (run->count > 1) printf(" to %s, %d frames", run->frames[run->count - 1]->label, run->count);
    printf("%s\n", run->card->timed ? "" : " (no capture times)");
}

static void print_burst(const lk_import_burst *burst, int index, const lk_verdict *verdict) {
    printf("%d. %s%s", index + 1, burst->shot, burst->shot[0] ? ": " : "");
    if (burst->fate == LK_BURST_REFUSED)
        printf("refused: %s\n", burst->cause.message);
    else if (burst->take[0])
        printf("%s as takes/%s\n", burst->fate == LK_BURST_PRESENT ? "already there" : "imported",
               burst->take);
    else
        printf("%s\n", burst->fate == LK_BURST_PASSED ? "passed over" : "sound");
    for (const lk_run *run = burst->pair->runs; run < burst->pair->runs + LK_STAGE_MAX_CAMERAS; run++) {
        if (run->count) print_run(run);
        if (burst->fate == LK_BURST_SOUND && run->count > burst->frames)
            printf("    the last %d are of no whole cycle, and are left out\n", run->count - burst->frames);
    }
    if (verdict) lk_verdict_print(stdout, verdict);
}

typedef struct {
    lk_command *command;
    const arguments *arguments;
    lk_import import;
    lk_session session; // open only if takes are being made
    json_t *report;
    int refused, faulty;
} progress;

static lk_status handle_burst(progress *p, int index, lk_error *err) {
    lk_import_burst *burst = &p->import.bursts[index];
    const lk_job *job = &p->command->job;
    char folder[PATH_MAX], step[LK_NAME_BYTES + 16];
    lk_verdict verdict = {0};
    lk_status status = LK_OK;
    bool checked = false;
    if (p->session.state && burst->fate == LK_BURST_SOUND) {
        (void)snprintf(step, sizeof step, "Importing %s", burst->shot);
        LK_TRY(lk_job_step(job, step, (double)index / p->import.pairing.count, err));
        LK_TRY(lk_import_file(folder, burst, &p->import, &p->session, job, err));
        checked =
            burst->take[0] && !p->arguments->unchecked && lk_sequence_is_of_face(p->import.request->sequence);
    }
    lk_error cause;
    const lk_job quiet = lk_job_quiet(job);
    if (checked) status = lk_judge_new_take(&verdict, folder, &quiet, &cause);
    if (status) LK_TRY(lk_fail(err, status, "%s: is whole, but was not checked: %s", folder, cause.message));
    p->refused += burst->fate == LK_BURST_REFUSED, p->faulty += verdict.faults > 0;
    (void)lk_command_end_progress(p->command);
    if (p->command->json)
        p->report = lk_json_append(p->report, describe_burst(burst, checked ? &verdict : NULL));
    else
        print_burst(burst, index, checked ? &verdict : NULL);
done:
    lk_verdict_free(&verdict);
    return status;
}

static lk_status print_ending(const progress *p, lk_error *err) {
    const lk_pairing *pairing = &p->import.pairing;
    (void)lk_command_end_progress(p->command);
    if (!p->command->json) {
        if (pairing->stray_count) printf("Passed over, as test shots:\n");
        for (int i = 0; i < pairing->stray_count; i++) print_run(&pairing->strays[i]);
        return LK_OK;
    }
    json_t *strays = json_array();
    for (int i = 0; i < pairing->stray_count; i++)
        strays = lk_json_append(strays, describe_run(&pairing->strays[i]));
    return lk_command_print_result(p->command, NULL,
                                   json_pack("{sO so}", "bursts", p->report, "test_shots", strays), err);
}

// The bursts are listed even if the names do not fit them, since that list is what the user then needs.
static lk_status run_import(progress *p, lk_error *err) {
    lk_error misfit;
    const lk_status named = lk_import_name(&p->import, &misfit);
    lk_status status = LK_OK;
    if (named) lk_session_close(&p->session);
    for (int i = 0; i < p->import.pairing.count; i++) LK_TRY(handle_burst(p, i, err));
    LK_TRY(print_ending(p, err));
    (void)fflush(stdout); // so that the list comes before the last word; main() sees any error
    if (named) return lk_fail(err, named, "%s", misfit.message);
    if (p->refused || p->faulty)
        return lk_fail(err, LK_BAD_INPUT, "of %d burst%s, %d refused and %d imported with faults",
                       p->import.pairing.count, lk_plural(p->import.pairing.count), p->refused, p->faulty);
done:
    return status;
}

static lk_status name_from_list(arguments *a, lk_shot_list *list, lk_error *err) {
    const lk_status status = lk_shot_list_read(list, a->shots, a->request.session, err);
    if (status) return status;
    const lk_listed_shot *shot = a->first ? lk_shot_list_find(list, a->first) : list->shots;
    if (!shot) return lk_fail(err, LK_BAD_INPUT, "%s: has no shot \"%s\"", list->path, a->first);
    while (shot < list->shots + list->count) a->listed[a->request.name_count++] = shot++->name;
    a->request.names = a->listed, a->request.spare_names = true;
    return LK_OK;
}

lk_status lk_command_import(lk_command *command, int argc, char **argv, lk_error *err) {
    arguments a = {.sequence = "face"};
    lk_command_parse(command, &parser, argc, argv, &a);
    lk_sequence sequence;
    lk_shot_list list = {0};
    progress p = {.command = command, .arguments = &a, .report = json_array()};
    lk_status status;
    LK_TRY(lk_sequence_read(&sequence, a.sequence, err));
    if (a.repeat) sequence.repeat = a.repeat;
    a.request.sequence = &sequence, a.request.exact_repeat = a.repeat, a.request.skips = a.skips;
    if (a.shots || a.first) LK_TRY(name_from_list(&a, &list, err));
    LK_TRY(lk_import_plan(&p.import, &a.request, &command->job, err));
    if (!a.dry) LK_TRY(lk_session_open(&p.session, a.request.session, err));
    LK_TRY(run_import(&p, err));
done:
    json_decref(p.report);
    lk_session_close(&p.session);
    lk_import_free(&p.import);
    lk_shot_list_free(&list);
    lk_sequence_free(&sequence);
    return status;
}
