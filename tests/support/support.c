#include "tests/support/support.h"

#include <dirent.h>
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static test_path scratch_root;

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch(void) { (void)nftw(scratch_root.text, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

__attribute__((format(printf, 2, 0))) static test_path path_within(const char *folder, const char *format,
                                                                   va_list arguments) {
    test_path path;
    size_t used = (size_t)snprintf(path.text, sizeof path.text, "%s/", folder);
    assert_true(used < sizeof path.text);
    used += (size_t)vsnprintf(path.text + used, sizeof path.text - used, format, arguments);
    assert_true(used < sizeof path.text);
    return path;
}

test_path scratch_path(const char *format, ...) {
    if (!scratch_root.text[0]) {
        const char *parent = getenv("TMPDIR");
        (void)snprintf(scratch_root.text, PATH_MAX, "%s/likeness-test-XXXXXX", parent ? parent : "/tmp");
        assert_non_null(mkdtemp(scratch_root.text));
        assert_int_equal(atexit(remove_scratch), 0);
    }
    va_list arguments;
    va_start(arguments, format);
    test_path path = path_within(scratch_root.text, format, arguments);
    va_end(arguments);
    for (char *slash = path.text + strlen(scratch_root.text); (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        (void)mkdir(path.text, 0777);
        *slash = '/';
    }
    return path;
}

test_path shared_path(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    test_path path = path_within("../shared", format, arguments);
    va_end(arguments);
    if (!path_exists(path.text)) {
        print_message("skipped: %s is absent\n", path.text);
        skip();
    }
    return path;
}

void write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file) fail_msg("cannot write %s", path);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void write_text(const char *path, const char *text) { write_bytes(path, text, strlen(text)); }

char *read_bytes(const char *path, size_t *size) {
    struct stat facts;
    if (stat(path, &facts)) fail_msg("cannot find %s", path);
    FILE *file = fopen(path, "rb");
    char *bytes = calloc((size_t)facts.st_size + 1, 1);
    assert_true(file && bytes);
    assert_int_equal(fread(bytes, 1, (size_t)facts.st_size, file), facts.st_size);
    assert_int_equal(fclose(file), 0);
    if (size) *size = (size_t)facts.st_size;
    return bytes;
}

bool path_exists(const char *path) { return access(path, F_OK) == 0; }

int count_entries(const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, NULL);
    if (count < 0) fail_msg("cannot list %s", folder);
    for (int i = 0; i < count; i++) free(entries[i]);
    free(entries);
    return count - 2; // "." and ".."
}

// SplitMix64, which is sound from any seed.
uint32_t random_bits(test_random *random) {
    uint64_t z = random->state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return (uint32_t)((z ^ z >> 31) >> 32);
}

int random_below(test_random *random, int limit) { return (int)(random_bits(random) % (uint32_t)limit); }

float random_between(test_random *random, float low, float high) {
    return low + (high - low) * (float)(random_bits(random) >> 8) * 0x1p-24f;
}

float random_normal(test_random *random) {
    float radius = sqrtf(-2 * logf(1 - random_between(random, 0, 1)));
    return radius * cosf(random_between(random, 0, 2 * (float)M_PI));
}

// Puts `text` in the place of up to `removed` bytes at `at`, if there is room.
static size_t splice(char *bytes, size_t size, size_t capacity, size_t at, size_t removed, const char *text,
                     size_t added) {
    if (removed > size - at) removed = size - at;
    if (size - removed + added > capacity) return size;
    memmove(bytes + at + added, bytes + at + removed, size - at - removed);
    memcpy(bytes + at, text, added);
    return size - removed + added;
}

size_t mutate_bytes(void *bytes, size_t size, size_t capacity, test_random *random) {
    static const char *const words[] = {"-",          "0",           "-1",   "1e308",       "1e-320",
                                        "2147483648", "99999999999", "null", "\"\"",        "[]",
                                        "{}",         "\n",          "../",  "\xff\xff\xff"};
    for (int edits = 1 + random_below(random, 2); edits > 0 && size > 0; edits--) {
        size_t at = random_bits(random) % size, length = (size_t)random_below(random, 6);
        const char *word = words[random_below(random, sizeof words / sizeof *words)];
        char byte = (char)random_bits(random), digit = (char)('0' + random_below(random, 10));
        int kind = random_below(random, 16);
        if (kind == 0)
            size = at;
        else if (kind < 4)
            size = splice(bytes, size, capacity, at, 1, &byte, 1);
        else if (kind < 9)
            size = splice(bytes, size, capacity, at, 1, &digit, 1);
        else if (kind < 11)
            size = splice(bytes, size, capacity, at, length, "", 0);
        else
            size = splice(bytes, size, capacity, at, length, word, strlen(word));
    }
    return size;
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (strstr(text, part)) return;
    print_error("\"%s\" is not in: %s\n", part, text);
    _fail(file, line);
}

void check_status(lk_status status, lk_status expected, const lk_error *err, const char *const *parts,
                  const char *file, int line) {
    if (status != expected) {
        print_error("status %d, expected %d: %s\n", status, expected, status ? err->message : "no failure");
        _fail(file, line);
    }
    for (; *parts; parts++) check_contains(err->message, *parts, file, line);
}

void check_between(double value, double low, double high, const char *name, const char *file, int line) {
    if (value >= low && value <= high) return;
    print_error("%s is %.9g, expected %.9g to %.9g\n", name, value, low, high);
    _fail(file, line);
}

void check_near(double value, double expected, double tolerance, const char *name, const char *file,
                int line) {
    check_between(value, expected - tolerance, expected + tolerance, name, file, line);
}
