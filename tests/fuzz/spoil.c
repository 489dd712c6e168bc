#include "tests/fuzz/spoil.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzKR0123456789_-."
#define PICK(list, random) ((list)[random_below(random, sizeof(list) / sizeof *(list))])

enum { MOST_PLACES = 4096 };

json_t *fuzz_words(const char *pattern) {
    json_t *words = json_pack("[ssssss]", "", ".", "seeds/", "a,\"b\"\n", "%s%n####%V", "\xc3\xa9");
    glob_t found;
    assert_int_equal(glob(pattern, GLOB_BRACE, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *text = read_bytes(found.gl_pathv[i], NULL);
        for (const char *quote = text; (quote = strchr(quote, '"')); quote++) {
            const size_t length = strspn(quote + 1, LETTERS);
            if (length && quote[length + 1] == '"')
                (void)json_array_append_new(words, json_stringn(quote + 1, length));
        }
        free(text);
    }
    globfree(&found);
    return words;
}

typedef struct {
    int count;
    struct place {
        json_t *parent, *value;
        const char *key; // NULL in a list
        size_t index;
    } at[MOST_PLACES];
} places;

static void gather(places *all, json_t *parent) {
    void *member = json_object_iter(parent);
    for (size_t i = 0; (member || i < json_array_size(parent)) && all->count < MOST_PLACES; i++) {
        json_t *value = member ? json_object_iter_value(member) : json_array_get(parent, i);
        all->at[all->count++] = (struct place){parent, value, json_object_iter_key(member), i};
        gather(all, value);
        member = json_object_iter_next(parent, member);
    }
}

static json_t *any_number(test_random *random) {
    static const double numbers[] = {0,     1,   -1,   2,           3,    0.5,  0.01, 1e-6, 1e-30,
                                     33,    90,  180,  360,         1000, 1e4,  -1e4, 1e5,  16384,
                                     65536, 1e6, -1e6, 2147483647., 1e9,  1e38, 1e300};
    const double number = PICK(numbers, random);
    return number >= -1e6 && number < 1e10 && number == (double)(json_int_t)number
               ? json_integer((json_int_t)number)
               : json_real(number);
}

static json_t *any_word(const json_t *words, test_random *random) {
    return json_array_get(words, (size_t)random_below(random, (int)json_array_size(words)));
}

static json_t *any_value(const places *all, const json_t *words, test_random *random) {
    json_t *const values[] = {
        any_number(random),
        any_number(random),
        any_number(random),
        json_copy(any_word(words, random)),
        json_boolean(random_below(random, 2)),
        json_deep_copy(all->at[random_below(random, all->count)].value),
        json_pack("[oo]", any_number(random), any_number(random)),
        json_pack("[ooo]", any_number(random), any_number(random), any_number(random)),
        json_pack("{s[[io][io]]}", "keys", 1, any_number(random), 3, any_number(random)),
        random_below(random, 2) ? json_array() : json_object()};
    json_t *chosen = json_incref(PICK(values, random));
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) json_decref(values[i]);
    return chosen;
}

static void spoil_once(json_t *root, const json_t *words, test_random *random) {
    static places all;
    all.count = 0;
    gather(&all, root);
    if (!all.count) return;
    const struct place at = all.at[random_below(random, all.count)];
    const int kind = random_below(random, 8);
    if (kind == 0) {
        (void)(at.key ? json_object_del(at.parent, at.key) : json_array_remove(at.parent, at.index));
    } else if (kind < 4 && at.key) {
        (void)json_object_set_new(at.parent, json_string_value(any_word(words, random)),
                                  any_value(&all, words, random));
    } else if (kind == 1) {
        (void)json_array_insert_new(at.parent, at.index, json_deep_copy(at.value));
    } else {
        json_t *fresh = kind < 7 && json_is_number(at.value)   ? any_number(random)
                        : kind < 7 && json_is_string(at.value) ? json_copy(any_word(words, random))
                                                               : any_value(&all, words, random);
        (void)(at.key ? json_object_set_new(at.parent, at.key, fresh)
                      : json_array_set_new(at.parent, at.index, fresh));
    }
}

size_t fuzz_spoil_json(void *bytes, size_t size, size_t capacity, const json_t *words, test_random *random) {
    json_t *root = json_loadb(bytes, size, 0, NULL);
    for (int edits = 1 + !random_below(random, 3); root && edits > 0; edits--)
        spoil_once(root, words, random);
    char *text = json_dumps(root, JSON_COMPACT);
    size = text && strlen(text) <= capacity ? strlen(text) : 0;
    if (size) memcpy(bytes, text, size);
    free(text);
    json_decref(root);
    return size;
}
