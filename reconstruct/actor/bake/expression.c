#include "core/image/exr_rows.h"
#include "core/memory.h"
#include "reconstruct/actor/bake/canvas.h"
#include "reconstruct/actor/bake/change.h"

#include <string.h>

enum { BATCH = 256 };

typedef struct {
    lk_bake_subject subject;
    lk_change change;
    bool *changed; // for each triangle
} expression_bake;

// The neutral's maps, read back from their files so that they need not stay in memory.
typedef struct {
    lk_exr_rows *files[LK_PASS_MAPS];
    const float *rows[LK_LANES + 2]; // a file gives three, whatever it has
} stored_neutral;

static lk_status read_row(stored_neutral *neutral, const lk_actor *actor, int tile, int y, lk_error *err) {
    lk_status status = LK_OK;
    for (int i = 0; i < LK_PASS_MAPS; i++) {
        if (!neutral->files[i]) {
            char path[PATH_MAX];
            lk_image shape;
            LK_TRY(lk_canvas_path(path, actor, -1, lk_main_pass.maps[i], tile, err));
            LK_TRY(lk_exr_rows_open(&neutral->files[i], &shape, path, err));
            if (shape.width != actor->map_size || shape.height != actor->map_size)
                return lk_fail(err, LK_BAD_INPUT, "%s: %dx%d texels, expected %d a side", path, shape.width,
                               shape.height, actor->map_size);
        }
        LK_TRY(lk_exr_rows_read(neutral->rows + lk_pass_lanes[i], neutral->files[i], y, err));
    }
done:
    return status;
}

LK_KERNEL static void bake_changed_texels(const lk_band *band, const expression_bake *e,
                                          const stored_neutral *neutral, size_t row_start, const int *columns,
                                          int count) {
    if (count < 1) return;
    lk_uv_texel spots[BATCH];
    lk_lanes before[BATCH];
    lk_skin_sample samples[BATCH];
    for (int i = 0; i < count; i++) {
        spots[i] = band->texels[row_start + (size_t)columns[i]];
        for (int k = 0; k < LK_LANES; k++) before[i][k] = neutral->rows[k][columns[i]];
    }
    lk_bake_measure(samples, spots, before, count, &e->subject);
    for (int i = 0; i < count; i++) {
        lk_lanes gate, trust;
        lk_lanes_at(&gate, e->change.gates, &e->subject.actor->head.polygons.mesh, spots[i]);
#pragma omp simd
        for (int k = 0; k < LK_LANES; k++) gate[k] = lk_smoothstep(0, 1, gate[k]);
        lk_sample_trust(&trust, &samples[i]);
        const lk_lanes difference = (samples[i].values * e->change.gain - before[i]) * trust * gate;
        lk_band_set(band, row_start + (size_t)columns[i], &difference);
    }
}

static lk_status paint(const lk_band *band, const void *context, lk_error *err) {
    const expression_bake *e = context;
    const int size = band->values.width;
    stored_neutral neutral = {0};
    int *columns = NULL;
    lk_status status;
    memset(band->values.pixels, 0, lk_image_area(&band->values) * LK_LANES * sizeof(float));
    LK_TRY(LK_ALLOCATE(columns, size, err));
    for (int y = 0; y < band->values.height; y++) {
        const size_t start = lk_image_index(&band->values, 0, y);
        int count = 0;
        for (int x = 0; x < size; x++) {
            const uint32_t triangle = band->texels[start + (size_t)x].triangle;
            if (triangle != LK_NO_TRIANGLE && e->changed[triangle]) columns[count++] = x;
        }
        if (count) LK_TRY(read_row(&neutral, e->subject.actor, band->tile, band->top + y, err));
        for (int i = 0; i < count; i += BATCH)
            bake_changed_texels(band, e, &neutral, start, columns + i, lk_min_int(BATCH, count - i));
    }
done:
    for (int i = 0; i < LK_PASS_MAPS; i++) lk_exr_rows_free(neutral.files[i]);
    free(columns);
    return status;
}

lk_status lk_bake_expression(const lk_baker *baker, int expression, const lk_followed *followed,
                             lk_actor_source *source, const lk_job *job, lk_error *err) {
    const lk_actor *actor = baker->actor;
    const lk_mesh *mesh = &actor->head.polygons.mesh;
    expression_bake e = {0};
    lk_status status;
    LK_TRY(lk_bake_subject_open(&e.subject, actor, followed, source, job, err));
    LK_TRY(lk_bake_subject_load(&e.subject, &lk_main_pass, job, err));
    LK_TRY(lk_change_find(&e.change, baker, &e.subject, followed->positions_mm, job, err));
    LK_TRY(LK_ALLOCATE(e.changed, mesh->triangle_count, err));
    for (size_t t = 0; t < mesh->triangle_count; t++)
        for (int k = 0; k < 3 * LK_LANES; k++)
            e.changed[t] |= e.change.gates[mesh->triangles[t].corner[k % 3]][k / 3] > 0;
    for (int tile = 0; tile < actor->tile_count; tile++)
        LK_TRY(lk_canvas_paint(&(lk_canvas){actor, expression, &lk_main_pass, paint, &e}, tile, job, err));
done:
    lk_bake_subject_free(&e.subject);
    lk_change_free(&e.change);
    free(e.changed);
    return status;
}
