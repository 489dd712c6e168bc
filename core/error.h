// core/error.h: how a call says that it failed, and why.
#pragma once

typedef enum { LK_OK, LK_BAD_INPUT, LK_IO_FAILED, LK_NO_MEMORY, LK_CANCELLED } lk_status;

// One line for the user: the file or device, what was found and what was expected.
typedef struct {
    char message[4608]; // room for the longest path and its cause
} lk_error;

#define LK_MUST_CHECK __attribute__((warn_unused_result))

// Control characters in the result become '?', so that a name from a file cannot break the line.
__attribute__((format(printf, 2, 3))) void lk_error_set(lk_error *err, const char *format, ...);

// Fills `err` and gives `status`. A macro, so that static analysis sees which status comes back.
#define lk_fail(err, status, ...) (lk_error_set(err, __VA_ARGS__), (lk_status)(status))

// For the threads of a parallel loop, which share `status` and `err`: they take the first failure.
void lk_keep_failure(lk_status *status, lk_error *err, lk_status outcome, const lk_error *cause);

// For functions with a local `status` and one clean-up path, labelled `done`.
#define LK_TRY(call)                                                                                         \
    do {                                                                                                     \
        status = (call);                                                                                     \
        if (status) goto done;                                                                               \
    } while (0)
