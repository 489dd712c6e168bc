// cli/values.h: arguments and options' values that several commands take. Anything unexpected is wrong usage.
#pragma once
#include "render/scene/staging.h"

#include <argp.h>

// Keeps the argument `text` in `place`, which holds the command's one `what`, such as "session".
void lk_command_argument(const char **place, const struct argp_state *state, const char *what,
                         const char *text);

// At the end: `value` must have been given, and not be empty. `what` follows "name", as in "the session's
// folder".
void lk_command_require(const struct argp_state *state, const char *value, const char *what);

// The index of `text` among `names`, in any letter case. They end with NULL. `also` ends the list that the
// complaint gives.
int lk_command_choice(const struct argp_state *state, const char *option, const char *text,
                      const char *const *names, const char *also);

// The value of --size, as WxH. It changes `text`.
void lk_command_size(int *width, int *height, const struct argp_state *state, char *text, int most);

// The value of --frames, as A, A-B or A-BxN. It changes `text`.
void lk_command_frames(int *first, int *last, int *step, const struct argp_state *state, char *text,
                       int most);

// The value of --rate, in frames a second.
float lk_command_rate(const struct argp_state *state, const char *text);

// The value of --map-size in texels: a power of two, or 1K, 2K and so on.
int lk_command_map_size(const struct argp_state *state, const char *text, int least, int most);

// The value of --shutter in frames: OPEN,CLOSE, or DEGREES about the frame's own time. It changes `text`.
void lk_command_shutter(float *open, float *close, const struct argp_state *state, char *text);

// The value of --probe-turn, in degrees.
float lk_command_probe_turn(const struct argp_state *state, const char *text);

// Adds the value of a --weight, as NAME=VALUE. It changes `text`, and borrows the name from it.
void lk_command_weight(lk_given_weight weights[LK_MAX_GIVEN_WEIGHTS], int *count,
                       const struct argp_state *state, char *text);

// Ends `text` at the first of `marks`, and gives what follows; or NULL.
char *lk_command_split(char *text, const char *marks);
