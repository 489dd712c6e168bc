#include "render/comp/pool.h"

#include "core/memory.h"

#include <stdbool.h>

typedef struct lk_pool_buffer {
    struct lk_pool_buffer *next;
    float *pixels;
    size_t count;
    bool lent;
} buffer;

lk_status lk_pool_take(lk_image *out, lk_pool *pool, int width, int height, int channels, lk_error *err) {
    *out = (lk_image){width, height, channels, NULL};
    const size_t count = lk_image_area(out) * (size_t)channels;
    buffer *found = pool->buffers;
    while (found && (found->lent || found->count != count)) found = found->next;
    if (!found) {
        lk_status status = LK_ALLOCATE(found, 1, err);
        if (!status) status = LK_ALLOCATE(found->pixels, count, err);
        if (status) return free(found), status;
        found->next = pool->buffers, found->count = count;
        pool->buffers = found, pool->bytes += count * sizeof(float);
    }
    found->lent = true;
    out->pixels = found->pixels;
    return LK_OK;
}

void lk_pool_give(lk_pool *pool, lk_image *image) {
    for (buffer *at = pool->buffers; at; at = at->next)
        if (at->pixels == image->pixels) at->lent = false;
    *image = (lk_image){0};
}

void lk_pool_free(lk_pool *pool) {
    for (buffer *at = pool->buffers, *next; at; at = next) {
        next = at->next;
        free(at->pixels);
        free(at);
    }
    *pool = (lk_pool){0};
}
