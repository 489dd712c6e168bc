// reconstruct/check/drop.h: rescues a take that cannot be shot again, by leaving frames out.
#pragma once
#include "reconstruct/check/verdict.h"

// Removes the frames whose files are named, and those that are of no use without them, and adds each to the
// verdict's losses with what the scan will lack. A name is a path, or enough of the end of one to tell it
// from the others; the file need not exist. Fails if it names no frame or several, or if no frame is left.
LK_MUST_CHECK lk_status lk_take_drop(lk_take *take, lk_verdict *verdict, const char *const *names, int count,
                                     lk_error *err);
