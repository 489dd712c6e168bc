// tests/support/documents.h: a small valid rig, and the means to spoil a text file in one place or at random.
#pragma once
#include "tests/support/support.h"

// Cameras "left" and "right", 64 by 48 pixels, and four lights: on +X, +Y, +Z and -X.
extern const char sample_rig[];

// Writes `text` with ' turned to ", and the first `old` (which must be there) replaced by `new`.
void write_edited(const char *path, const char *text, const char *old, const char *new);

typedef struct {
    const char *old, *new;
    const char *place, *cause; // what the message must hold, beside the file's name
} spoiling;

// Reads a file, checks what must hold of anything that was accepted, and releases it.
typedef lk_status file_reader(const char *path, lk_error *err);

// `read` accepts `text`, and refuses each spoiling of it.
void assert_refusals(file_reader *read, const char *path, const char *text, const spoiling *spoilings,
                     size_t count);

// Damages the valid file at `path` many times. Each is accepted, or refused by name; both must happen.
void fuzz_file(file_reader *read, const char *path, int rounds);
