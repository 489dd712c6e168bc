#include "reconstruct/merge/carry.h"

#include "core/file.h"
#include "core/frames/adjustments.h"
#include "core/image/write.h"
#include "reconstruct/masks/mask.h"
#include "reconstruct/masks/supplied.h"
#include "reconstruct/merge/warp.h"
#include "render/asset/map.h"

#include <string.h>
#include <unistd.h>

enum { BAND_ROWS = 16 };

typedef struct {
    const lk_output *output;
    const char *name;
    const lk_member *member;
    const lk_scan_view *view;
    const lk_outline *outline;
    lk_image shift_px; // empty unless the member is bent
} carrier;

static bool is_normal(lk_map map) { return map >= LK_MAP_NORMAL_SPECULAR && map <= LK_MAP_NORMAL_BLUE; }
static bool is_colour(lk_map map) {
    return map == LK_MAP_ALBEDO || map == LK_MAP_FLAT || map == LK_MAP_SINGLE_SCATTER;
}

// Resampling shortens normals, so they are made whole again.
LK_KERNEL static void turn_normals(const lk_image *rows, lk_vec3 to_x, lk_vec3 to_y, lk_vec3 to_z) {
    float *restrict x = lk_image_plane(rows, 0), *restrict y = lk_image_plane(rows, 1),
                    *restrict z = lk_image_plane(rows, 2);
    const size_t count = lk_image_area(rows);
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const lk_vec3 turned =
            lk_unit(lk_add_scaled(lk_add_scaled(lk_scale(to_x, x[i]), to_y, y[i]), to_z, z[i]));
        x[i] = turned.x, y[i] = turned.y, z[i] = turned.z;
    }
}

// A cubic overshoots, beyond what the map can hold.
LK_KERNEL static void scale_values(float *restrict values, size_t count, float gain, float most) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) values[i] = lk_clamp(values[i] * gain, 0, most);
}

static void correct(const lk_image *rows, lk_map map, const lk_member *member) {
    const lk_pose *pose = &member->first_from_own;
    if (is_normal(map)) {
        turn_normals(rows, lk_pose_direction(pose, (lk_vec3){1, 0, 0}),
                     lk_pose_direction(pose, (lk_vec3){0, 1, 0}),
                     lk_pose_direction(pose, (lk_vec3){0, 0, 1}));
        return;
    }
    for (int c = 0; c < rows->channels; c++) {
        const float gain = is_colour(map)           ? member->report.color_gain[c]
                           : map == LK_MAP_SPECULAR ? member->report.specular_gain
                                                    : 1;
        scale_values(lk_image_plane(rows, c), lk_image_area(rows), gain, is_colour(map) ? FLT_MAX : 1);
    }
}

static lk_status read_rows(const lk_image *out, int top, lk_exr_rows *reader, const lk_outline *outline,
                           lk_error *err) {
    for (int y = 0; y < out->height; y++) {
        const float *row[3];
        const lk_status status = lk_exr_rows_read(row, reader, top + y, err);
        if (status) return status;
        for (int c = 0; c < out->channels; c++)
            memcpy(lk_image_row(out, c, y), row[c], (size_t)out->width * sizeof(float));
    }
    lk_clear_dropped(out, top, outline, 1);
    return LK_OK;
}

// Only a map that is bent is ever whole in memory.
static lk_status carry_map(const carrier *c, lk_map map, lk_error *err) {
    const int width = c->view->camera.width, height = c->view->camera.height,
              channels = is_normal(map) || is_colour(map) ? 3 : 1;
    char path[PATH_MAX];
    lk_exr_rows *reader = NULL;
    lk_exr_writer *writer = NULL;
    lk_image whole = {0}, band = {0};
    lk_status status;
    LK_TRY(lk_view_map_open(&reader, c->member->folder, c->view, map, err));
    LK_TRY(lk_output_path(path, c->output, err, "views/%s/%s.exr", c->name, lk_map_name(map)));
    LK_TRY(lk_exr_writer_open(&writer, path, width, height, channels, err));
    LK_TRY(lk_image_create(&band, width, BAND_ROWS, channels, err));
    if (c->member->bent) LK_TRY(lk_image_create(&whole, width, height, channels, err));
    if (c->member->bent) LK_TRY(read_rows(&whole, 0, reader, c->outline, err));
    for (int top = 0; top < height; top += BAND_ROWS) {
        band.height = lk_min_int(BAND_ROWS, height - top);
        if (c->member->bent)
            lk_warp_rows(&band, top, &whole, &c->shift_px, 0);
        else
            LK_TRY(read_rows(&band, top, reader, c->outline, err));
        if (c->member->report.overlap > 0) correct(&band, map, c->member);
        LK_TRY(lk_exr_writer_append(writer, &band, err));
    }
done:
    lk_exr_rows_free(reader);
    lk_exr_writer_free(writer);
    lk_image_free(&whole);
    lk_image_free(&band);
    return status;
}

static void move_mask_row(const lk_mask *out, const lk_mask *own, const carrier *c, int y) {
    for (int x = 0; x < out->width; x++) {
        lk_vec2 from = {(float)x, (float)y};
        if (c->member->bent) {
            const lk_vec2 at = {(from.x + 0.5f) / LK_SHIFT_FIELD_BIN - 0.5f,
                                (from.y + 0.5f) / LK_SHIFT_FIELD_BIN - 0.5f};
            from.x += lk_image_sample(&c->shift_px, 0, at.x, at.y),
                from.y += lk_image_sample(&c->shift_px, 1, at.x, at.y);
        }
        if (lk_outline_fate(c->outline, LK_FATE_KEPT, from.x, from.y, 1) > 0.5f)
            out->classes[(size_t)y * (size_t)out->width + (size_t)x] =
                (uint8_t)lk_mask_at(own, (int)(from.x + 0.5f), (int)(from.y + 0.5f));
    }
}

static lk_status carry_mask(const carrier *c, lk_error *err) {
    const lk_camera *camera = &c->view->camera;
    char path[PATH_MAX];
    lk_mask own = {0}, moved = {0};
    lk_status status;
    LK_TRY(lk_path_format(path, err, "%s/" LK_MASK_IN_SCAN, c->member->folder, c->view->name));
    if (access(path, F_OK)) goto done;
    LK_TRY(lk_mask_read(&own, path, camera, &lk_one_thread, err));
    if (c->outline->fate.pixels) LK_TRY(lk_mask_create(&moved, camera, 1, err));
    for (int y = 0; y < moved.height; y++) move_mask_row(&moved, &own, c, y);
    LK_TRY(lk_output_path(path, c->output, err, LK_MASK_IN_SCAN, c->name));
    LK_TRY(lk_mask_write(path, moved.classes ? &moved : &own, camera, err));
done:
    lk_mask_free(&own);
    lk_mask_free(&moved);
    return status;
}

lk_status lk_view_carry(const lk_output *output, const char *name, const lk_member *member, int view,
                        const lk_job *job, lk_error *err) {
    carrier c = {output, name, member, &member->scan.views[view], .outline = &member->outlines[view]};
    lk_status status, statuses[LK_MAP_COUNT + 1] = {0};
    lk_error errors[LK_MAP_COUNT + 1];
    LK_TRY(lk_job_check(job, err));
    if (member->bent) LK_TRY(lk_bend_shifts(&c.shift_px, c.outline, &c.view->camera, 1, err));
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(job))
    for (int part = 0; part <= LK_MAP_COUNT; part++)
        statuses[part] = !part                       ? carry_mask(&c, &errors[part])
                         : c.view->has_map[part - 1] ? carry_map(&c, (lk_map)(part - 1), &errors[part])
                                                     : LK_OK;
    for (int part = 0; !status && part <= LK_MAP_COUNT; part++)
        if ((status = statuses[part])) *err = errors[part];
done:
    lk_image_free(&c.shift_px);
    return status;
}
