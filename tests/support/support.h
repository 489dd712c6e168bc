// tests/support/support.h: what every test program shares. Tests run from the repository's root.
#pragma once
#include "core/error.h"

#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h> // needs the headers above

// A path held by value, so that `scratch_path("a.png").text` can be passed straight to a call.
typedef struct {
    char text[PATH_MAX];
} test_path;

// A path inside this program's scratch folder, which is removed when the program ends. The folders above
// the path are made.
__attribute__((format(printf, 1, 2))) test_path scratch_path(const char *format, ...);

// A path inside ../shared. If there is no such file the test is skipped, saying so: call this before
// allocating anything.
__attribute__((format(printf, 1, 2))) test_path shared_path(const char *format, ...);

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);

// The whole file and a closing zero, released with free(). `size` may be NULL.
char *read_bytes(const char *path, size_t *size);

bool path_exists(const char *path);

// How many entries a folder holds, hidden ones too.
int count_entries(const char *folder);

// Seeded random numbers: `test_random random = {seed};`
typedef struct {
    uint64_t state;
} test_random;

uint32_t random_bits(test_random *random);
int random_below(test_random *random, int limit);
float random_between(test_random *random, float low, float high);
float random_normal(test_random *random); // mean 0, deviation 1

// Damages a file's bytes in a few places, for fuzzing. Gives the new size, which is at most `capacity`.
size_t mutate_bytes(void *bytes, size_t size, size_t capacity, test_random *random);

// `call` succeeds; if it does not, the message in `err` (an lk_error *) is shown.
#define assert_ok(call, err) check_status(call, LK_OK, err, (const char *[]){NULL}, __FILE__, __LINE__)

// `call` fails with `status`, and its message holds each of the strings that follow.
#define assert_fails(call, status, err, ...)                                                                 \
    check_status(call, status, err, (const char *[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

// These fail on NaN too.
#define assert_near(value, expected, tolerance)                                                              \
    check_near(value, expected, tolerance, #value, __FILE__, __LINE__)
#define assert_between(value, low, high) check_between(value, low, high, #value, __FILE__, __LINE__)

void check_status(lk_status status, lk_status expected, const lk_error *err, const char *const *parts,
                  const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);
void check_near(double value, double expected, double tolerance, const char *name, const char *file,
                int line);
void check_between(double value, double low, double high, const char *name, const char *file, int line);
