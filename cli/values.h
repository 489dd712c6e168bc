// cli/values.h: options' values that are more than one number. Anything unexpected is wrong usage.
#pragma once
#include <argp.h>

// The index of `text` among `names`, in any letter case. They end with NULL. `also` ends the list that the
// complaint gives.
int lk_command_choice(const struct argp_state *state, const char *option, const char *text,
                      const char *const *names, const char *also);

// The value of --size, as WxH. It changes `text`.
void lk_command_size(int *width, int *height, const struct argp_state *state, char *text, int most);

// The value of --frames, as A, A-B or A-BxN. It changes `text`.
void lk_command_frames(int *first, int *last, int *step, const struct argp_state *state, char *text,
                       int most);

// Ends `text` at the first of `marks`, and gives what follows; or NULL.
char *lk_command_split(char *text, const char *marks);
