// tests/bench/compositing.h: the compositor beside oiiotool, on the same sequences.
#pragma once
#include "tests/bench/run.h"

// Gives figures by name, or NULL if a run failed.
json_t *race_oiiotool(bench *b);
