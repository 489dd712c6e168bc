#include "cli/values.h"

#include "cli/command.h"

#include <string.h>

int lk_command_choice(const struct argp_state *state, const char *option, const char *text,
                      const char *const *names, const char *also) {
    char known[512] = "";
    for (int i = 0; names[i]; i++) {
        if (!strcasecmp(text, names[i])) return i;
        (void)snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", i ? ", " : "", names[i]);
    }
    argp_error(state, "%s is \"%s\", expected one of %s%s", option, text, known, also);
    return 0;
}

void lk_command_size(int *width, int *height, const struct argp_state *state, char *text, int most) {
    char *mark = strpbrk(text, "xX");
    if (!mark) {
        argp_error(state, "--size is \"%s\", expected a width and a height such as 1920x1080", text);
        return;
    }
    *mark = 0;
    *width = lk_command_count(state, "the width of --size", text, 1, most);
    *height = lk_command_count(state, "the height of --size", mark + 1, 1, most);
}

char *lk_command_split(char *text, const char *marks) {
    char *mark = *text ? strpbrk(text + 1, marks) : NULL; // past a minus sign
    if (mark) *mark++ = 0;
    return mark;
}

void lk_command_frames(int *first, int *last, int *step, const struct argp_state *state, char *text,
                       int most) {
    char *end = lk_command_split(text, "-"), *stride = end ? lk_command_split(end, "x") : NULL;
    *first = lk_command_count(state, "the first of --frames", text, 0, most);
    *last = lk_command_count(state, "the last of --frames", end ? end : text, *first, most);
    *step = stride ? lk_command_count(state, "the step of --frames", stride, 1, most) : 1;
}
