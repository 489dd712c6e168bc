#include "reconstruct/actor/bake/views.h"

#include "core/image/filter.h"
#include "core/memory.h"
#include "core/optics/lobe.h"
#include "render/asset/map.h"
#include "render/asset/unseen.h"

#include <string.h>

enum { BAND_ROWS = 128, COLOR = LK_LANE_SINGLE / 3 + 1, FILES };

static lk_status draw_cover(lk_bake_view *view, const lk_camera *camera, const lk_mesh *cover,
                            const lk_job *job, lk_error *err) {
    const lk_camera cells = lk_camera_binned(camera, view->sight.bin);
    lk_status status;
    LK_TRY(lk_image_create(&view->cover_mm, cells.width, cells.height, 1, err));
    LK_TRY(lk_sight_draw_depth(&view->cover_mm, &cells, cover, job, err));
    for (int y = 0; y < cells.height - 1; y++) {
        float *row = lk_image_row(&view->cover_mm, 0, y), *below = row + cells.width;
        for (int x = 0; x < cells.width - 1; x++)
            row[x] = lk_max(lk_max(row[x], row[x + 1]), lk_max(below[x], below[x + 1]));
    }
done:
    return status;
}

lk_status lk_bake_views_open(lk_bake_views *out, lk_actor_source *source, const lk_mesh *cover,
                             const lk_job *job, lk_error *err) {
    *out = (lk_bake_views){.source = source, .pixel_mm = FLT_MAX};
    lk_status status = LK_OK;
    for (int i = 0; i < source->scan->view_count; i++) {
        const lk_scan_view *shown = &source->scan->views[i];
        if (!shown->has_map[lk_view_color_map(shown)] || shown->camera.width < 2 || shown->camera.height < 2)
            continue;
        lk_bake_view *view = &out->views[out->count++];
        view->index = i;
        LK_TRY(lk_job_check(job, err));
        LK_TRY(lk_actor_source_depth(&view->depth_mm, source, i, job, err));
        LK_TRY(lk_sight_from_depth(&view->sight, source->folder, shown, view->depth_mm, job, err));
        LK_TRY(draw_cover(view, &shown->camera, cover, job, err));
        LK_TRY(lk_image_create(&view->rim, view->cover_mm.width, view->cover_mm.height, 1, err));
        LK_TRY(LK_ALLOCATE(view->pixels, lk_image_area(view->depth_mm), err));
        const lk_lens *lens = &view->sight.lens;
        out->pixel_mm =
            lk_min(lk_length(lk_sub(cover->positions_mm[0], lens->eye_mm)) / lens->fx, out->pixel_mm);
    }
    if (!out->count)
        status = lk_fail(err, LK_BAD_INPUT, "%s: no view has an albedo or a flat-lit photograph to bake",
                         source->folder);
done:
    return status;
}

void lk_bake_views_free(lk_bake_views *views) {
    for (lk_bake_view *view = views->views; view < views->views + views->count; view++) {
        lk_sight_free(&view->sight);
        lk_image_free(&view->rim);
        lk_image_free(&view->cover_mm);
        free(view->pixels);
    }
    *views = (lk_bake_views){0};
}

// The view's map that serves for `baked`, or LK_MAP_COUNT.
static lk_map map_for(const lk_scan_view *view, lk_baked baked) {
    static const lk_map own[LK_BAKED_COUNT + 1] = {[LK_BAKED_ALBEDO] = LK_MAP_ALBEDO,
                                                   [LK_BAKED_SPECULAR] = LK_MAP_SPECULAR,
                                                   [LK_BAKED_NORMAL_SPECULAR] = LK_MAP_NORMAL_SPECULAR,
                                                   [LK_BAKED_NORMAL_RED] = LK_MAP_NORMAL_RED,
                                                   [LK_BAKED_NORMAL_GREEN] = LK_MAP_NORMAL_GREEN,
                                                   [LK_BAKED_NORMAL_BLUE] = LK_MAP_NORMAL_BLUE,
                                                   [LK_BAKED_FLAT] = LK_MAP_FLAT,
                                                   [LK_BAKED_ROUGHNESS] = LK_MAP_ROUGHNESS,
                                                   [LK_BAKED_COUNT] = LK_MAP_COUNT};
    const lk_map map = own[baked];
    if (map == LK_MAP_COUNT || view->has_map[map]) return map;
    if (map == LK_MAP_ALBEDO || map == LK_MAP_FLAT) return lk_view_color_map(view);
    return lk_baked_is_normal(baked) && view->has_map[LK_MAP_NORMAL_SPECULAR] ? LK_MAP_NORMAL_SPECULAR
                                                                              : LK_MAP_COUNT;
}

static lk_vec3 normal_from_depth(const lk_bake_view *view, int x, int y) {
    const lk_image *depth = view->depth_mm;
    const lk_vec3 here = lk_lens_point(&view->sight.lens, (float)x, (float)y, lk_image_row(depth, 0, y)[x]);
    lk_vec3 near[4];
    for (int k = 0; k < 4; k++) {
        const int column = lk_clamp_int(x + (k == 0) - (k == 1), 0, depth->width - 1);
        const int row = lk_clamp_int(y + (k == 2) - (k == 3), 0, depth->height - 1);
        const float depth_mm = lk_image_row(depth, 0, row)[column];
        near[k] = depth_mm > 0 ? lk_lens_point(&view->sight.lens, (float)column, (float)row, depth_mm) : here;
    }
    return lk_unit(lk_cross(lk_sub(near[2], near[3]), lk_sub(near[0], near[1])));
}

LK_INLINE bool is_measured(lk_vec3 value) {
    const float size = fabsf(value.x) + fabsf(value.y) + fabsf(value.z);
    return size > 0 && size <= FLT_MAX;
}

LK_INLINE lk_vec3 value_at(const float *const row[3], int x) {
    return row[0] ? (lk_vec3){row[0][x], row[1][x], row[2][x]} : (lk_vec3){0};
}

// `usual` stands in for the single lane.
LK_KERNEL static void bake_pack_row(const lk_bake_view *view, const lk_bake_pass *pass,
                                    const float *rows[FILES][3], int y, float usual) {
    typedef int whole_lanes __attribute__((vector_size(sizeof(lk_lanes))));
    const float *depth_mm = lk_image_row(view->depth_mm, 0, y), most = (float)INT16_MAX / LK_PIXEL_ONE;
    lk_bake_pixel *out = view->pixels + lk_image_index(view->depth_mm, 0, y);
    for (int x = 0; x < view->sight.width; x++) {
        const lk_vec3 color = value_at(rows[COLOR], x);
        if (!(depth_mm[x] > 0) || !is_measured(color)) continue;
        lk_vec3 v[2];
        for (int i = 0; i < 2; i++) {
            v[i] = value_at(rows[i], x);
            if (!is_measured(v[i]))
                v[i] = lk_baked_is_normal(pass->maps[i]) ? normal_from_depth(view, x, y) : color;
        }
        const float single = value_at(rows[2], x).x;
        lk_lanes values = {v[0].x, v[0].y, v[0].z, v[1].x, v[1].y, v[1].z, single > 0 ? single : usual, 1};
#pragma omp simd
        for (int k = 0; k < LK_LANES; k++) values[k] = lk_clamp(values[k], -most, most);
        // Raised above 0, so that the cast rounds.
        const whole_lanes codes =
            __builtin_convertvector(values * LK_PIXEL_ONE + 32768.5f, whole_lanes) - 32768;
        out[x] = __builtin_convertvector(codes, lk_bake_pixel);
    }
}

static lk_status load_band(const lk_bake_view *view, const lk_actor_source *source, const lk_bake_pass *pass,
                           int top, lk_error *err) {
    const lk_scan_view *shown = &source->scan->views[view->index];
    const lk_map maps[FILES] = {map_for(shown, pass->maps[0]), map_for(shown, pass->maps[1]),
                                map_for(shown, pass->maps[2]), lk_view_color_map(shown)};
    const float roughness = shown->roughness > 0 ? shown->roughness : LK_USUAL_ROUGHNESS;
    const int count = maps[COLOR] == maps[0] ? COLOR : FILES;
    lk_exr_rows *files[FILES] = {0};
    lk_status status = LK_OK;
    for (int i = 0; i < count; i++)
        if (maps[i] != LK_MAP_COUNT) LK_TRY(lk_view_map_open(&files[i], source->folder, shown, maps[i], err));
    for (int y = top; y < lk_min_int(top + BAND_ROWS, shown->camera.height); y++) {
        const float *rows[FILES][3] = {0};
        for (int i = 0; i < count; i++)
            if (files[i]) LK_TRY(lk_exr_rows_read(rows[i], files[i], y, err));
        if (count == COLOR) memcpy(rows[COLOR], rows[0], sizeof rows[0]);
        bake_pack_row(view, pass, rows, y,
                      pass->maps[2] == LK_BAKED_SPECULAR ? LK_SKIN_REFLECTANCE : roughness);
    }
done:
    for (int i = 0; i < count; i++) lk_exr_rows_free(files[i]);
    return status;
}

static lk_status find_rim(const lk_bake_view *view, const lk_job *job, lk_error *err) {
    const lk_image *rim = &view->rim;
    const int bin = view->sight.bin;
    for (int y = 0; y < rim->height; y++)
        for (int x = 0; x < rim->width; x++)
            lk_image_row(rim, 0, y)[x] = x && y && x < rim->width - 1 && y < rim->height - 1 &&
                                         view->pixels[lk_image_index(view->depth_mm, x * bin + bin / 2,
                                                                     y * bin + bin / 2)][LK_LANE_HEIGHT];
    const lk_status status = lk_image_blur(rim, 1, job, err);
    for (size_t i = 0; i < lk_image_area(rim); i++)
        rim->pixels[i] = lk_smoothstep(0.5f, 0.95f, rim->pixels[i]);
    return status;
}

lk_status lk_bake_views_load(const lk_bake_views *views, const lk_bake_pass *pass, const lk_job *job,
                             lk_error *err) {
    lk_status status = LK_OK;
    for (const lk_bake_view *view = views->views; !status && view < views->views + views->count; view++) {
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(job))
        for (int top = 0; top < view->sight.height; top += BAND_ROWS) {
            lk_error own;
            lk_keep_failure(&status, err, load_band(view, views->source, pass, top, &own), &own);
        }
        if (!status) status = find_rim(view, job, err);
    }
    return status;
}
