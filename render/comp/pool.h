// render/comp/pool.h: pictures that nodes borrow and give back, so that after the first frame none is
// allocated.
#pragma once
#include "core/image/image.h"

// Zeroed, it is empty and safe to free.
typedef struct {
    struct lk_pool_buffer *buffers;
    size_t bytes;
} lk_pool;

// The pixels are whatever they were.
LK_MUST_CHECK lk_status lk_pool_take(lk_image *out, lk_pool *pool, int width, int height, int channels,
                                     lk_error *err);

// Empties `image`, which may be empty already.
void lk_pool_give(lk_pool *pool, lk_image *image);
void lk_pool_free(lk_pool *pool);
