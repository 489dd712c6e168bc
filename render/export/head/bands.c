#include "render/export/head/bands.h"

#include "core/memory.h"

#include <omp.h>

static lk_status run(const lk_texture *texture, bool keep, lk_band_function *visit, const void *context,
                     const lk_job *job, lk_error *err) {
    const int rows = lk_min_int(LK_TEXTURE_BLOCK, texture->size), bands = texture->size / rows;
    const size_t area = (size_t)rows * (size_t)texture->size,
                 floats = area * (3 + LK_BAND_SPARE_BYTES / sizeof(float));
    const int threads = lk_job_threads(job);
    float *memory;
    lk_status status = lk_job_check(job, err);
    if (status || (status = LK_ALLOCATE(memory, floats * (size_t)threads, err))) return status;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int i = 0; i < bands * texture->tile_count; i++) {
        float *own = memory + floats * (size_t)omp_get_thread_num();
        const lk_band band = {
            {texture->size, rows, texture->channels, own}, i / bands, i % bands * rows, own + 3 * area};
        lk_texture_fetch(&band.pixels, texture, band.tile, 0, band.top);
        visit(&band, context);
        lk_error cause;
        if (keep)
            lk_keep_failure(&status, err,
                            lk_texture_store(texture, band.tile, 0, band.top, &band.pixels, &cause), &cause);
    }
    free(memory);
    return status;
}

lk_status lk_bands_read(const lk_texture *texture, lk_band_function *visit, const void *context,
                        const lk_job *job, lk_error *err) {
    return run(texture, false, visit, context, job, err);
}

lk_status lk_bands_edit(const lk_texture *texture, lk_band_function *visit, const void *context,
                        const lk_job *job, lk_error *err) {
    return run(texture, true, visit, context, job, err);
}

lk_image lk_band_fetch(const lk_band *band, const lk_texture *other) {
    const lk_image rows = {band->pixels.width, band->pixels.height, other->channels, band->spare};
    lk_texture_fetch(&rows, other, band->tile, 0, band->top);
    return rows;
}
