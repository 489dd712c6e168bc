#include "tests/fuzz/spoil.h"
#include "tests/fuzz/targets.h"

#include <stdlib.h>
#include <string.h>

enum { ROOM_BYTES = 1024 };

static lk_error err;

typedef struct {
    const fuzz_target *target;
    json_t *words;
    int seed_count, outcomes[2];
} pass;

static void accept(void *context, const void *bytes, size_t size) {
    pass *p = context;
    if (fuzz_try(p->target, bytes, size, &err)) fail_msg("%s: %s", p->target->name, err.message);
    p->seed_count++;
}

static void damage(void *context, const void *seed, size_t size) {
    pass *p = context;
    char *bytes = malloc(size + ROOM_BYTES);
    const int rounds = p->target->quick_rounds * (getenv("LIKENESS_TEST_FULL") ? 10 : 1) / p->seed_count;
    for (int i = 0; i < rounds; i++) {
        test_random random = {(uint64_t)p->outcomes[0] + (uint64_t)p->outcomes[1]};
        memcpy(bytes, seed, size);
        const size_t spoilt = p->words && i % 4
                                  ? fuzz_spoil_json(bytes, size, size + ROOM_BYTES, p->words, &random)
                                  : mutate_bytes(bytes, size, size + ROOM_BYTES, &random);
        p->outcomes[!fuzz_try(p->target, bytes, spoilt, &err)]++;
    }
    free(bytes);
}

static void seeds_are_accepted_and_damage_is_survived(void **state) {
    (void)state;
    fuzz_lay_out();
    for (const fuzz_target *target = fuzz_targets; target->name; target++) {
        pass p = {.target = target, .words = target->sources ? fuzz_words(target->sources) : NULL};
        fuzz_visit_seeds(target, accept, &p);
        fuzz_visit_seeds(target, damage, &p);
        if (target->quick_rounds && !(p.outcomes[0] && p.outcomes[1]))
            fail_msg("%s: %d refused and %d accepted", target->name, p.outcomes[0], p.outcomes[1]);
        json_decref(p.words);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(seeds_are_accepted_and_damage_is_survived)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
