// render/output/seal.h: the comment by which likeness knows a picture as its own, unchanged, and what it was
// made from. A comment alone would not do, since programs that retouch a picture keep its comments.
#pragma once
#include "core/error.h"

#include <stdint.h>

enum { LK_SEAL_BYTES = 64 };

// The comment to write into a file. `fingerprint` is 0 if it is not known.
void lk_seal_comment(char out[LK_SEAL_BYTES], uint64_t fingerprint);

// Once the file is written: fills in its comment's checksum of all that follows.
LK_MUST_CHECK lk_status lk_seal_close(const char *path, lk_error *err);

// The same for the hidden file that stands in for `path`, if it was `written`. A failure's message then names
// `path`, so as not to send the user looking for the hidden file.
LK_MUST_CHECK lk_status lk_seal_finish(const char *partial, const char *path, lk_status written,
                                       lk_error *err);

// Gives 0 if there is no such file. Fails if there is one that must not be replaced.
LK_MUST_CHECK lk_status lk_seal_read(uint64_t *fingerprint, const char *path, lk_error *err);
