// cli/console.c: likeness console SESSION
#include "cli/studio/console/console.h"

#include "cli/command.h"
#include "cli/stage_options.h"
#include "cli/values.h"

#include <errno.h>
#include <string.h>

enum { OPTION_SHOTS = 0x100, OPTION_PORT, OPTION_SLOW, FIRST_PORT = 1024, LAST_PORT = 65535 };

typedef struct {
    const char *stage, *shots;
    lk_console_options console;
} arguments;

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *a = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = (void *)&a->stage;
        return 0;
    case OPTION_SHOTS:
        a->shots = text;
        return 0;
    case OPTION_PORT:
        a->console.port = lk_command_count(state, "--port", text, FIRST_PORT, LAST_PORT);
        return 0;
    case OPTION_SLOW:
        a->console.slow = true;
        return 0;
    case ARGP_KEY_ARG:
        lk_command_argument(&a->console.session, state, "session", text);
        return 0;
    case ARGP_KEY_END:
        lk_command_require(state, a->console.session, "the session's folder");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"shots", OPTION_SHOTS, "LIST", 0, LK_SHOTS_HELP, 0},
    {"port", OPTION_PORT, "N", 0, "Listen at this port of 127.0.0.1 (default: any that is free)", 0},
    {"slow", OPTION_SLOW, NULL, 0, "Begin in slow mode: a frame a second, so that nothing flashes", 0},
    {0}};

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &lk_stage_parser}, {0}},
    .args_doc = "SESSION",
    .doc = "Serve the operator's page for a sitting, to this computer alone, until Ctrl-C. The address that "
           "is printed holds a secret: whoever has it can drive the stage and see the takes."};

static lk_status announce(void *context, const char *address, lk_error *err) {
    const lk_command *command = context;
    lk_status status = LK_OK;
    if (command->json)
        status = lk_command_print_json(json_pack("{ss}", "address", address), err);
    else
        printf("Open %s\nCtrl-C ends the console and puts the lights out.\n", address);
    if (!status && fflush(stdout))
        status = lk_fail(err, LK_IO_FAILED, "standard output: %s", strerror(errno));
    return status;
}

static void log_line(const char *line) { (void)fprintf(stderr, "%s\n", line); }

lk_status lk_command_console(lk_command *command, int argc, char **argv, lk_error *err) {
    lk_stage stage;
    lk_shot_list shots = {0};
    arguments a = {.console = {.stage = &stage, .shots = &shots, .announce = announce, .context = command}};
    lk_command_parse(command, &parser, argc, argv, &a);
    a.console.log = command->quiet ? NULL : log_line;
    lk_status status;
    LK_TRY(lk_stage_choose(&stage, a.stage, a.console.session, err));
    LK_TRY(lk_shot_list_read(&shots, a.shots, a.console.session, err));
    LK_TRY(lk_console_run(&a.console, &command->job, err));
done:
    lk_shot_list_free(&shots);
    lk_stage_free(&stage);
    return status;
}
