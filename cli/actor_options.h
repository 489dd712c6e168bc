// cli/actor_options.h: how an actor is to be made, for `actor` and `batch`.
#pragma once
#include <argp.h>

// A child parser for the template, the maps' size and the rig. Its input is an lk_actor_order, which it gives
// its defaults.
extern const struct argp lk_actor_parser;
