// cli/choose.c: picks a command, or a step of one, by the first argument.
#include "cli/command.h"

#include <stdlib.h>
#include <string.h>

enum { HELP_BYTES = 4096 };

typedef struct {
    const lk_command_entry *entries, *entry;
    int first_argument;
} choice;

static error_t parse_choice(int key, char *text, struct argp_state *state) {
    choice *chosen = state->input;
    if (key == ARGP_KEY_NO_ARGS)
        argp_state_help(state, stderr,
                        ARGP_HELP_SHORT_USAGE | ARGP_HELP_LONG | ARGP_HELP_DOC | ARGP_HELP_EXIT_ERR);
    if (key != ARGP_KEY_ARG) return ARGP_ERR_UNKNOWN;
    for (const lk_command_entry *entry = chosen->entries; entry->name; entry++)
        if (entry->run && !strcmp(text, entry->name)) chosen->entry = entry;
    if (!chosen->entry) argp_error(state, "unknown command \"%s\"", text);
    chosen->first_argument = state->next - 1;
    state->next = state->argc; // the rest is the command's
    return 0;
}

// argp would sort a list of options by name, so the commands go into the text before them.
static void list_entries(char out[HELP_BYTES], const lk_command_entry *entries, const char *doc) {
    const size_t opening = strcspn(doc, "\v");
    (void)snprintf(out, HELP_BYTES, "%.*s%s", (int)opening, doc, entries->run ? "\n\nCommands:" : "");
    for (const lk_command_entry *entry = entries; entry->name; entry++) {
        const size_t used = strlen(out);
        if (entry->run)
            (void)snprintf(out + used, HELP_BYTES - used, "\n  %-11s  %s", entry->name, entry->summary);
        else
            (void)snprintf(out + used, HELP_BYTES - used, "\n\n%s:", entry->name);
    }
    (void)snprintf(out + strlen(out), HELP_BYTES - strlen(out), "%s", doc + opening);
}

lk_status lk_command_choose(lk_command *command, const lk_command_entry *entries, const char *doc, int argc,
                            char **argv, lk_error *err) {
    char help[HELP_BYTES];
    list_entries(help, entries, doc);
    const struct argp parser = {.parser = parse_choice, .args_doc = "COMMAND [ARGUMENT...]", .doc = help};
    choice chosen = {.entries = entries};
    if (argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &chosen) || !chosen.entry)
        exit(argp_err_exit_status);
    char name[64], **rest = argv + chosen.first_argument, *const word = rest[0];
    (void)snprintf(name, sizeof name, "%s %s", argv[0], chosen.entry->name);
    rest[0] = name;
    const lk_status status = chosen.entry->run(command, argc - chosen.first_argument, rest, err);
    rest[0] = word;
    return status;
}
