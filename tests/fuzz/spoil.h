// tests/fuzz/spoil.h: damage that leaves JSON valid, and so reaches past the syntax to the checks.
#pragma once
#include "tests/support/support.h"

#include <jansson.h>

// A list of the short texts in the source files that match `pattern`. The caller releases it.
json_t *fuzz_words(const char *pattern);

// Changes, adds or removes a value or two. Gives the new size; or 0, leaving the bytes, if they are not JSON
// or the result would not fit.
size_t fuzz_spoil_json(void *bytes, size_t size, size_t capacity, const json_t *words, test_random *random);
