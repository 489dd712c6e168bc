#include "core/geometry/limit.h"
#include "core/image/filter.h"
#include "core/memory.h"
#include "reconstruct/actor/bake/baker.h"
#include "reconstruct/actor/bake/canvas.h"
#include "reconstruct/actor/bake/fill.h"
#include "reconstruct/actor/bake/grain.h"
#include "reconstruct/actor/bake/occlusion.h"
#include "render/asset/displaced.h"
#include "render/asset/gather.h"

enum { BATCH = 256, GROUND_SIZE = 64 };

typedef struct {
    lk_bake_subject subject;
    lk_limit_heights *limit;
    ptrdiff_t grain_vertex;
    float *open_sky;
    // Of the present pass:
    lk_lanes *broad; // at each vertex
    lk_grain grain;
    // Of the present tile:
    lk_image ground; // a small, smooth picture for what lies between the islands
    lk_texture relief_mm;
} neutral_bake;

LK_INLINE float limit_at(const neutral_bake *n, lk_uv_texel spot) {
    return lk_limit_height_mm(&n->limit[spot.triangle], spot.u, spot.v);
}

LK_INLINE void smooth_at(lk_lanes *out, const neutral_bake *n, lk_uv_texel spot) {
    lk_lanes_at(out, n->broad, &n->subject.actor->head.polygons.mesh, spot);
    (*out)[LK_LANE_HEIGHT] += limit_at(n, spot);
}

// Turns the smooth `values` into the map's.
LK_INLINE void blend(lk_lanes *values, const lk_skin_sample *sample, const neutral_bake *n,
                     lk_uv_texel spot) {
    const lk_template *head = &n->subject.actor->head;
    if (sample->sure < 0.999f) {
        const uint32_t *c = head->polygons.mesh.triangles[spot.triangle].corner;
        const float skin = (head->regions[c[0]] ? 0 : 1 - spot.u - spot.v) +
                           (head->regions[c[1]] ? 0 : spot.u) + (head->regions[c[2]] ? 0 : spot.v);
        if (skin > 0) lk_grain_add(values, &n->grain, &n->subject, spot, skin);
    }
    lk_lanes trust;
    lk_sample_trust(&trust, sample);
    *values += (sample->values - *values) * trust;
    const lk_vec3 first = lk_lanes_get3(values, LK_LANE_FIRST),
                  positive = {lk_max(first.x, 0), lk_max(first.y, 0), lk_max(first.z, 0)};
    lk_lanes_set3(values, LK_LANE_FIRST,
                  lk_baked_is_normal(n->subject.pass.maps[0]) ? lk_unit(first) : positive);
    lk_lanes_set3(values, LK_LANE_SECOND, lk_unit(lk_lanes_get3(values, LK_LANE_SECOND)));
    (*values)[LK_LANE_SINGLE] = lk_max((*values)[LK_LANE_SINGLE], 0);
}

LK_KERNEL static void bake_neutral_texels(const lk_band *band, const neutral_bake *n, size_t first,
                                          size_t end) {
    lk_uv_texel spots[BATCH];
    lk_lanes values[BATCH];
    lk_skin_sample samples[BATCH];
    size_t places[BATCH];
    int count = 0;
    for (size_t i = first; i < end; i++)
        if (band->texels[i].triangle != LK_NO_TRIANGLE) {
            smooth_at(&values[count], n, band->texels[i]);
            spots[count] = band->texels[i], places[count++] = i;
        }
    if (!count) return;
    lk_bake_measure(samples, spots, values, count, &n->subject);
    for (int i = 0; i < count; i++) {
        blend(&values[i], &samples[i], n, spots[i]);
        lk_band_set(band, places[i], &values[i]);
    }
}

static lk_status keep_relief(const lk_band *band, const neutral_bake *n, lk_error *err) {
    const lk_image heights = lk_image_channels(&band->values, LK_LANE_HEIGHT, 1);
    lk_image relief;
    lk_status status = lk_image_copy(&relief, &heights, err);
    if (status) return status;
    for (size_t i = 0; i < lk_image_area(&relief); i++)
        relief.pixels[i] =
            band->texels[i].triangle == LK_NO_TRIANGLE ? 0 : relief.pixels[i] - limit_at(n, band->texels[i]);
    status = lk_texture_store(&n->relief_mm, 0, 0, band->top, &relief, err);
    lk_image_free(&relief);
    return status;
}

static lk_status paint(const lk_band *band, const void *context, lk_error *err) {
    const neutral_bake *n = context;
    const size_t size = (size_t)band->values.width;
    for (int y = 0; y < band->values.height; y++) {
        // In steps, which pack into long runs.
        const int bin = band->values.width / n->ground.width;
        for (int k = 0; k < LK_LANES; k++) {
            const float *ground = lk_image_row(&n->ground, k, (band->top + y) / bin);
            float *row = lk_image_row(&band->values, k, y);
            for (int cell = 0; cell < n->ground.width; cell++)
                for (int x = 0; x < bin; x++) *row++ = ground[cell];
        }
        for (size_t x = 0; x < size; x += BATCH)
            bake_neutral_texels(band, n, (size_t)y * size + x,
                                (size_t)y * size + (x + BATCH < size ? x + BATCH : size));
    }
    return n->relief_mm.size ? keep_relief(band, n, err) : LK_OK;
}

static lk_status paint_ground(neutral_bake *n, int number, lk_error *err) {
    const lk_actor *actor = n->subject.actor;
    const int size = lk_min_int(GROUND_SIZE, actor->map_size);
    lk_uv_texel texels[GROUND_SIZE * GROUND_SIZE] = {0};
    lk_image covered = {0};
    lk_uv_chart chart;
    lk_status status;
    lk_image_free(&n->ground);
    LK_TRY(lk_baked_chart(&chart, &actor->head, number, size, err));
    LK_TRY(lk_image_create(&n->ground, size, size, LK_LANES, err));
    LK_TRY(lk_image_create(&covered, size, size, 1, err));
    for (int band = 0; band < chart.band_count; band++)
        lk_uv_draw(texels + (ptrdiff_t)band * LK_UV_BAND_ROWS * size, &chart, band);
    for (int i = 0; i < size * size; i++) {
        if (texels[i].triangle == LK_NO_TRIANGLE) continue;
        const lk_lanes *values = &n->broad[actor->head.polygons.mesh.triangles[texels[i].triangle].corner[0]];
        for (int k = 0; k < LK_LANE_HEIGHT; k++) lk_image_plane(&n->ground, k)[i] = (*values)[k];
        covered.pixels[i] = 1;
    }
    status = lk_image_fill(&n->ground, &covered, &lk_one_thread, err);
done:
    lk_uv_chart_free(&chart);
    lk_image_free(&covered);
    return status;
}

// Surveys the present pass for its broad values and grain. The main one is also kept in the baker.
static lk_status prepare(neutral_bake *n, lk_baker *baker, bool is_main, const lk_job *job, lk_error *err) {
    const lk_survey *survey = &baker->survey;
    const lk_template *head = &baker->actor->head;
    lk_skin_sample *samples = NULL;
    lk_vertex_sums *sums = NULL;
    lk_status status;
    for (size_t i = 0; is_main && i < survey->count; i++)
        baker->baked[i][LK_LANE_HEIGHT] = limit_at(n, survey->spots[i]);
    LK_TRY(lk_survey_measure(&samples, survey, baker->baked, &n->subject, job, err));
    for (size_t i = 0; i < survey->count; i++)
        samples[i].values[LK_LANE_HEIGHT] -= limit_at(n, survey->spots[i]);
    LK_TRY(lk_survey_sum(&sums, survey, samples, &head->polygons.mesh, err));
    free(n->broad);
    lk_lanes *broad;
    status = lk_fill_vertices(&broad, head, sums, &n->subject.pass, err);
    n->broad = broad;
    if (status) goto done;
    if (is_main) n->grain_vertex = lk_grain_choose(&n->subject, sums);
    LK_TRY(lk_grain_take(&n->grain, &n->subject, n->grain_vertex, err));
    for (size_t i = 0; is_main && i < survey->count; i++) {
        samples[i].values[LK_LANE_HEIGHT] += limit_at(n, survey->spots[i]);
        smooth_at(&baker->baked[i], n, survey->spots[i]);
        blend(&baker->baked[i], &samples[i], n, survey->spots[i]);
        baker->sure[i] = samples[i].sure;
    }
    if (is_main) baker->sums = sums, sums = NULL;
done:
    free(samples);
    free(sums);
    return status;
}

static lk_status bake_pass(neutral_bake *n, lk_baker *baker, const lk_bake_pass *pass, const lk_job *job,
                           lk_error *err) {
    const lk_actor *actor = baker->actor;
    const bool is_main = pass == &lk_main_pass;
    lk_status status;
    LK_TRY(lk_bake_subject_load(&n->subject, pass, job, err));
    LK_TRY(prepare(n, baker, is_main, job, err));
    for (int tile = 0; tile < actor->tile_count; tile++) {
        if (is_main)
            LK_TRY(lk_texture_create(&n->relief_mm, actor->map_size, 1, &actor->tiles[tile], 1, err));
        LK_TRY(paint_ground(n, actor->tiles[tile], err));
        LK_TRY(lk_canvas_paint(&(lk_canvas){actor, -1, pass, paint, n}, tile, job, err));
        if (is_main) LK_TRY(lk_occlusion_bake(&n->subject, tile, n->open_sky, &n->relief_mm, job, err));
        lk_texture_free(&n->relief_mm);
    }
done:
    return status;
}

static void free_neutral(neutral_bake *n) {
    if (!n) return;
    lk_bake_subject_free(&n->subject);
    lk_image_free(&n->ground);
    lk_texture_free(&n->relief_mm);
    free(n->limit);
    free(n->open_sky);
    free(n->broad);
    free(n);
}

lk_status lk_baker_create(lk_baker **out, lk_actor *actor, lk_actor_source *neutral, const lk_job *job,
                          lk_error *err) {
    static const lk_bake_pass others[] = {
        {{LK_BAKED_FLAT, LK_BAKED_NORMAL_RED, LK_BAKED_ROUGHNESS, LK_BAKED_COUNT}},
        {{LK_BAKED_NORMAL_GREEN, LK_BAKED_NORMAL_BLUE, LK_BAKED_COUNT, LK_BAKED_COUNT}}};
    lk_baker *baker = NULL;
    neutral_bake *n = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(baker, 1, err));
    LK_TRY(LK_ALLOCATE(n, 1, err));
    baker->actor = actor;
    lk_scan_mean_scatter(actor->scatter_radius_mm, neutral->scan);
    LK_TRY(lk_bake_subject_open(&n->subject, actor, NULL, neutral, job, err));
    LK_TRY(lk_limit_heights_create(&n->limit, &actor->head.polygons, n->subject.positions_mm,
                                   n->subject.space.normals, err));
    LK_TRY(lk_occlusion_of_vertices(&n->open_sky, &n->subject, job, err));
    LK_TRY(lk_survey_create(&baker->survey, &n->subject, err));
    LK_TRY(LK_ALLOCATE(baker->baked, baker->survey.count, err));
    LK_TRY(LK_ALLOCATE(baker->sure, baker->survey.count, err));
    LK_TRY(bake_pass(n, baker, &lk_main_pass, job, err));
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        LK_TRY(bake_pass(n, baker, &others[i], job, err));
done:
    free_neutral(n);
    if (status) lk_baker_free(baker);
    *out = status ? NULL : baker;
    return status;
}

void lk_baker_free(lk_baker *baker) {
    if (!baker) return;
    lk_survey_free(&baker->survey);
    free(baker->baked);
    free(baker->sure);
    free(baker->sums);
    free(baker);
}
