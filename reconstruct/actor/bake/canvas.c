#include "reconstruct/actor/bake/canvas.h"

#include "core/formats/actor.h"
#include "core/formats/texture.h"
#include "core/memory.h"
#include "render/asset/displaced.h"

#include <omp.h>

lk_status lk_canvas_path(char out[PATH_MAX], const lk_actor *actor, int expression, lk_baked map, int tile,
                         lk_error *err) {
    char stem[PATH_MAX];
    const lk_status status = lk_actor_map_stem(stem, actor, expression, map, err);
    return status ? status : lk_texture_path(out, stem, actor->tiles, actor->tile_count, tile, err);
}

static int channels_of(int place) { return lk_pass_lanes[place + 1] - lk_pass_lanes[place]; }

static lk_status open_files(lk_exr_writer *out[LK_PASS_MAPS], const lk_canvas *canvas, int tile,
                            lk_error *err) {
    lk_status status = LK_OK;
    for (int i = 0; i < LK_PASS_MAPS; i++) {
        const lk_baked map = canvas->pass->maps[i];
        char path[PATH_MAX];
        if (map == LK_BAKED_COUNT) continue;
        LK_TRY(lk_canvas_path(path, canvas->actor, canvas->expression, map, tile, err));
        LK_TRY(lk_texture_writer_open(&out[i], path, canvas->actor->map_size, channels_of(i),
                                      map == LK_BAKED_DISPLACEMENT && canvas->expression < 0, err));
    }
done:
    return status;
}

static lk_status append(lk_exr_writer *files[LK_PASS_MAPS], const lk_band *band, lk_error *err) {
    lk_status status = LK_OK;
    for (int i = 0; !status && i < LK_PASS_MAPS; i++) {
        const lk_image rows = lk_image_channels(&band->values, lk_pass_lanes[i], channels_of(i));
        if (files[i]) status = lk_exr_writer_append(files[i], &rows, err);
    }
    return status;
}

lk_status lk_canvas_paint(const lk_canvas *canvas, int tile, const lk_job *job, lk_error *err) {
    const lk_actor *actor = canvas->actor;
    const int threads = lk_job_threads(job);
    lk_exr_writer *files[LK_PASS_MAPS] = {0};
    lk_band *bands = NULL;
    lk_uv_chart chart;
    lk_status status;
    LK_TRY(lk_baked_chart(&chart, &actor->head, actor->tiles[tile], actor->map_size, err));
    LK_TRY(open_files(files, canvas, tile, err));
    LK_TRY(LK_ALLOCATE(bands, threads, err));
    const int rows = lk_uv_band_rows(&chart);
    for (int i = 0; i < threads; i++) {
        LK_TRY(LK_ALLOCATE(bands[i].texels, chart.size * rows, err));
        LK_TRY(lk_image_create(&bands[i].values, chart.size, rows, LK_LANES, err));
    }
#pragma omp parallel for ordered schedule(dynamic) num_threads(threads)
    for (int i = 0; i < chart.band_count; i++) {
        lk_band *band = &bands[omp_get_thread_num()];
        lk_error own;
        lk_status outcome = lk_job_check(job, &own);
        band->tile = tile, band->top = i * rows;
        lk_uv_draw(band->texels, &chart, i);
        if (!outcome) outcome = canvas->paint(band, canvas->context, &own);
#pragma omp ordered
        if (!status) lk_keep_failure(&status, err, outcome ? outcome : append(files, band, &own), &own);
    }
done:
    for (int i = 0; bands && i < threads; i++) free(bands[i].texels), lk_image_free(&bands[i].values);
    for (int i = 0; i < LK_PASS_MAPS; i++) lk_exr_writer_free(files[i]);
    free(bands);
    lk_uv_chart_free(&chart);
    return status;
}
