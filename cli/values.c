#include "cli/values.h"

#include "cli/command.h"
#include "core/formats/timing.h"

#include <stdlib.h>
#include <string.h>

void lk_command_argument(const char **place, const struct argp_state *state, const char *what,
                         const char *text) {
    if (*place) argp_error(state, "one %s at a time: \"%s\" is a second", what, text);
    *place = text;
}

void lk_command_require(const struct argp_state *state, const char *value, const char *what) {
    if (!value || !*value) argp_error(state, "name %s", what);
}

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

float lk_command_rate(const struct argp_state *state, const char *text) {
    return (float)lk_command_number(state, "--rate", text, LK_LEAST_FRAMES_PER_S, LK_MOST_FRAMES_PER_S);
}

int lk_command_map_size(const struct argp_state *state, const char *text, int least, int most) {
    char *end;
    const double number = strtod(text, &end), size = !*end                   ? number
                                                     : !strcasecmp(end, "k") ? 1024 * number
                                                                             : 0;
    for (int texels = least; texels <= most; texels *= 2)
        if (size == texels) return texels;
    argp_error(state, "--map-size is \"%s\", expected a power of two from %d to %d, such as 2048 or 2K", text,
               least, most);
    return 0;
}

void lk_command_shutter(float *open, float *close, const struct argp_state *state, char *text) {
    const char *closing = lk_command_split(text, ",");
    if (closing) {
        const double most = LK_MAX_SHUTTER_FRAMES;
        const double opening = lk_command_number(state, "the opening of --shutter", text, -most, most);
        *open = (float)opening;
        *close = (float)lk_command_number(state, "the closing of --shutter", closing, opening, most);
        return;
    }
    const double angle_deg = lk_command_number(state, "--shutter", text, 0, 360);
    if (angle_deg > 0 && angle_deg < 2) // more likely a share of the frame than an angle
        argp_error(state, "--shutter is %s, expected degrees such as 180, or frames such as 0,0.5", text);
    *close = (float)(angle_deg / 720), *open = 0 - *close;
}

float lk_command_probe_turn(const struct argp_state *state, const char *text) {
    return (float)lk_command_number(state, "--probe-turn", text, -360, 360);
}

void lk_command_weight(lk_given_weight weights[LK_MAX_GIVEN_WEIGHTS], int *count,
                       const struct argp_state *state, char *text) {
    char *value = strrchr(text, '=');
    if (!value)
        argp_error(state, "--weight is \"%s\", expected a name and a value such as jawOpen=0.5", text);
    if (*count == LK_MAX_GIVEN_WEIGHTS) argp_error(state, "more than %d of --weight", LK_MAX_GIVEN_WEIGHTS);
    if (value) *value++ = 0;
    weights[(*count)++] = (lk_given_weight){text, (float)lk_command_number(state, text, value, -1e6, 1e6)};
}
