// core/image/exr_runs.h: EXR's run-length coding of a row. Private to core/image/.
#pragma once
#include <openexr.h>
#include <stddef.h>
#include <stdint.h>

static inline size_t lk_exr_runs_room(size_t size) { return 3 * size + 64; }

// Codes an even number of bytes into `out`, which has that much room, and gives the size. Unlike the
// library's coder it looks for long runs alone, which is about ten times as fast for 6% more bytes.
size_t lk_exr_pack_runs(uint8_t *out, const uint8_t *row, size_t size);

// Stands in for the stage of the library's pipeline, which sums the differences a byte at a time.
exr_result_t lk_exr_unpack_runs(exr_decode_pipeline_t *decoder);
