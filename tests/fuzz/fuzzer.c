// libFuzzer's entry points, for the target that FUZZ_TARGET names. The last argument is the folder of inputs,
// which is given the seeds. Without FUZZ_TARGET, it lists the targets.
#include "tests/fuzz/spoil.h"
#include "tests/fuzz/targets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);
int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
const char *__asan_default_options(void);

static const fuzz_target *target = fuzz_targets;
static json_t *words;

// A large allocation fails. That tries the paths that clear up, and shows where a file's own word for its
// size was trusted.
const char *__asan_default_options(void) { return "max_allocation_size_mb=32:allocator_may_return_null=1"; }

static void save_seed(void *folder, const void *bytes, size_t size) {
    static int count;
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/seed-%d", (const char *)folder, count++);
    write_bytes(path, bytes, size);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    const char *name = getenv("FUZZ_TARGET");
    for (; target->name && (!name || strcmp(target->name, name) != 0); target++)
        if (!name) (void)puts(target->name);
    if (name && !target->name) (void)fprintf(stderr, "there is no target %s\n", name);
    if (!target->name) exit(name != NULL);
    (void)setenv("CMOCKA_TEST_ABORT", "1", 1); // or a failed assertion would end the program in silence
    fuzz_lay_out();
    if (target->sources) words = fuzz_words(target->sources);
    char *last = (*argv)[*argc - 1], within[PATH_MAX];
    (void)snprintf(within, sizeof within, "%s/.", last);
    if (path_exists(within))
        fuzz_visit_seeds(target, save_seed, last); // else it is one input, to be replayed
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
    test_random random = {seed};
    const size_t spoilt =
        words && random_below(&random, 8) ? fuzz_spoil_json(bytes, size, capacity, words, &random) : 0;
    if (spoilt) return spoilt;
    return random_below(&random, 4) ? LLVMFuzzerMutate(bytes, size, capacity)
                                    : mutate_bytes(bytes, size, capacity, &random);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    lk_error err;
    (void)fuzz_try(target, bytes, size, &err);
    return 0;
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
