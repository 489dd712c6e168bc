#include "cli/stage_options.h"

#include "core/file.h"

#include <string.h>
#include <unistd.h>

enum { OPTION_STAGE = 0x400 };

static error_t parse(int key, char *text, struct argp_state *state) {
    if (key != OPTION_STAGE) return ARGP_ERR_UNKNOWN;
    *(const char **)state->input = text;
    return 0;
}

const struct argp lk_stage_parser = {
    .options = (const struct argp_option[]){{"stage", OPTION_STAGE, "STAGE", 0,
                                             "A stage.json, or the name of a stage that comes with likeness, "
                                             "such as \"virtual\" (default: the session's stage.json)",
                                             0},
                                            {0}},
    .parser = parse};

lk_status lk_stage_choose(lk_stage *out, const char *name, const char *session, lk_error *err) {
    *out = (lk_stage){0};
    if (name) return lk_stage_read(out, name, err);
    char own[PATH_MAX], found[PATH_MAX];
    if (lk_path_join(own, session ? session : ".", "stage.json", err)) return LK_BAD_INPUT;
    if (!lk_path_resolve(found, own, "stage.json", err)) return lk_stage_read(out, found, err);
    return lk_fail(
        err, LK_BAD_INPUT,
        "%s: not found; write one ('likeness stage new' starts it), or pass --stage, such as --stage virtual",
        own);
}

bool lk_confirm_flashing(float hertz) {
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO)) return false;
    (void)fprintf(stderr,
                  "The lights will flash %.3g times a second, which can trigger a seizure. Ask the sitter "
                  "and everyone\n"
                  "present whether they have ever had one, or are sensitive to flashing light. If in doubt, "
                  "use --slow.\n"
                  "Type \"yes\" to allow flashing for this sitting: ",
                  hertz);
    char answer[16];
    return fgets(answer, sizeof answer, stdin) && !strcasecmp(answer, "yes\n");
}
