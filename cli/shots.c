// cli/shots.c: likeness shots SESSION
#include "cli/command.h"
#include "cli/studio/console/progress.h"
#include "cli/values.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { OPTION_SHOTS = 0x100, OPTION_KEEP, OPTION_CHECK, NAME_COLUMNS = 26 };

typedef struct {
    const char *session, *list, *keeper;
    bool check;
} arguments;

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *a = state->input;
    switch (key) {
    case OPTION_SHOTS:
        a->list = text;
        return 0;
    case OPTION_KEEP:
        if (a->keeper) argp_error(state, "--keep takes one take at a time");
        a->keeper = text;
        return 0;
    case OPTION_CHECK:
        a->check = true;
        return 0;
    case ARGP_KEY_ARG:
        lk_command_argument(&a->session, state, "session", text);
        return 0;
    case ARGP_KEY_END:
        lk_command_require(state, a->session, "the session's folder");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"shots", OPTION_SHOTS, "LIST", 0, LK_SHOTS_HELP, 0},
    {"keep", OPTION_KEEP, "TAKE", 0, "Make the take of this name the keeper of its shot", 0},
    {"check", OPTION_CHECK, NULL, 0,
     "Check the listed shots' takes that have no verdict, and keep the verdicts", 0},
    {0}};

static const struct argp parser = {.options = options,
                                   .parser = parse,
                                   .args_doc = "SESSION",
                                   .doc = "Show a session's shot list: the takes of each shot, their "
                                          "verdicts, the keepers (*) and what to shoot next."};

// A file's text cannot steer the terminal.
static void print_text(const char *text, int columns) {
    lk_error line;
    lk_error_set(&line, "%s", text);
    printf("%-*s", columns, line.message);
}

// So that it can be pasted into a shell.
static void print_argument(const char *text) {
    const bool plain =
        !text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./")];
    (void)fputs(plain ? " " : " '", stdout);
    for (; *text; text++) (void)(*text == '\'' ? fputs("'\\''", stdout) : putchar(*text));
    if (!plain) (void)putchar('\'');
}

static void print_take(const json_t *take) {
    const json_t *verdict = json_object_get(take, "verdict"), *finding;
    const bool faulty = json_is_false(json_object_get(verdict, "keep"));
    const char *cause = NULL;
    size_t index;
    json_array_foreach(json_object_get(verdict, "findings"), index, finding) {
        const char *severity = lk_json_text_or_null(finding, "severity");
        if (!cause && severity && !strcmp(severity, faulty ? "fault" : "warning"))
            cause = lk_json_text_or_null(finding, "check");
    }
    (void)fputs(json_is_true(json_object_get(take, "keeper")) ? "*" : "", stdout);
    print_text(lk_json_text_or_null(take, "name"), 0);
    printf(" (%s%s",
           !json_is_object(verdict) ? "not checked"
           : faulty                 ? "fault"
           : cause                  ? "warning"
                                    : "good",
           cause ? ": " : "");
    print_text(cause ? cause : "", 0);
    (void)putchar(')');
}

static void print_takes(const json_t *takes) {
    for (size_t i = 0; i < json_array_size(takes); i++) {
        (void)fputs(i ? ", " : " ", stdout);
        print_take(json_array_get(takes, i));
    }
    (void)putchar('\n');
}

static void print_next(const lk_listed_shot *shot, const char *session) {
    printf("Next: %s, eyes %s. ", shot->name, shot->eyes_closed ? "closed" : "open");
    print_text(shot->prompt, 0);
    (void)fputs("\n  likeness capture", stdout);
    if (shot->sequence) print_argument("--sequence"), print_argument(shot->sequence);
    if (*session == '-' || *shot->name == '-') print_argument("--");
    print_argument(session), print_argument(shot->name);
    (void)putchar('\n');
}

static void print_progress(const json_t *progress, const lk_shot_list *list, const char *session) {
    const json_t *shot, *others = json_object_get(progress, "other_takes");
    size_t index;
    json_array_foreach(json_object_get(progress, "shots"), index, shot) {
        const json_t *takes = json_object_get(shot, "takes");
        printf("[%c] ", lk_json_text_or_null(shot, "keeper") ? 'x' : json_array_size(takes) ? '!' : ' ');
        print_text(lk_json_text_or_null(shot, "name"), json_array_size(takes) ? NAME_COLUMNS : 0);
        print_takes(takes);
    }
    if (json_array_size(others)) printf("Not in the list:"), print_takes(others);
    printf("%d of %d shots have a keeper.\n", (int)json_integer_value(json_object_get(progress, "done")),
           list->count);
    const char *next = lk_json_text_or_null(progress, "next");
    if (next) print_next(lk_shot_list_find(list, next), session);
}

lk_status lk_command_shots(lk_command *command, int argc, char **argv, lk_error *err) {
    arguments a = {0};
    lk_command_parse(command, &parser, argc, argv, &a);
    if (access(a.session, F_OK))
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: %s; a session begins with its first take, or as an empty folder", a.session,
                       strerror(errno));
    lk_shot_list list;
    json_t *progress = NULL;
    lk_status status;
    LK_TRY(lk_shot_list_read(&list, a.list, a.session, err));
    if (a.keeper) LK_TRY(lk_progress_keep(a.session, a.keeper, err));
    if (a.check) LK_TRY(lk_progress_check(&list, a.session, &command->job, err));
    (void)lk_command_end_progress(command);
    LK_TRY(lk_progress_read(&progress, &list, a.session, err));
    if (command->json)
        status = lk_command_print_result(command, NULL, json_incref(progress), err);
    else
        print_progress(progress, &list, a.session);
done:
    json_decref(progress);
    lk_shot_list_free(&list);
    return status;
}
