#include "reconstruct/preview/window.h"

#include <omp.h>
#include <string.h>

#define PANEL_PIXELS 240000.0f
#define LONGEST_ASPECT 1.8f
#define MARGIN 0.05f
#define SMALLEST_PX 16.0f

enum { SCAN_STEPS = 400 }; // along the longer side, in looking for the subject

// Where a span of `length` about `centre` starts, once moved as far inside 0..limit as it can be.
static float place(float centre, float length, float limit) {
    return length >= limit ? (limit - length) / 2 : lk_clamp(centre - length / 2, 0, limit - length);
}

static lk_window window_about(const lk_image *image, lk_vec2 centre_px, float width_px, float height_px) {
    const float frame_width = (float)image->width, frame_height = (float)image->height;
    width_px = lk_clamp(width_px, SMALLEST_PX, frame_width);
    height_px = lk_clamp(height_px, SMALLEST_PX, frame_height);
    width_px = lk_max(width_px, height_px / LONGEST_ASPECT);
    height_px = lk_max(height_px, width_px / LONGEST_ASPECT);
    float zoom = sqrtf(PANEL_PIXELS / (width_px * height_px));
    return (lk_window){place(centre_px.x, width_px, frame_width) / frame_width,
                       place(centre_px.y, height_px, frame_height) / frame_height,
                       width_px / frame_width,
                       height_px / frame_height,
                       (int)lroundf(width_px * zoom),
                       (int)lroundf(height_px * zoom)};
}

lk_window lk_window_whole(const lk_image *image) {
    return window_about(image, (lk_vec2){0}, (float)image->width, (float)image->height);
}

lk_window lk_window_around(const lk_image *image) {
    int step = lk_max_int(image->width, image->height) / SCAN_STEPS + 1;
    int left = image->width, right = -1, top = image->height, bottom = -1;
    for (int c = 0; c < image->channels; c++)
        for (int y = 0; y < image->height; y += step) {
            const float *row = lk_image_row(image, c, y);
            for (int x = 0; x < image->width; x += step) {
                if (row[x] == 0) continue;
                left = lk_min_int(left, x), right = lk_max_int(right, x);
                top = lk_min_int(top, y), bottom = lk_max_int(bottom, y);
            }
        }
    if (right < 0) return (lk_window){0};
    float width_px = (float)(right - left + 2 * step), height_px = (float)(bottom - top + 2 * step);
    float margins_px = 2 * MARGIN * lk_max(width_px, height_px);
    return window_about(image, (lk_vec2){(float)(left + right + 1) / 2, (float)(top + bottom + 1) / 2},
                        width_px + margins_px, height_px + margins_px);
}

lk_rect lk_window_pixels(lk_window window, const lk_image *image) {
    int left = lk_clamp_int((int)(window.x * (float)image->width) - 1, 0, image->width - 1);
    int top = lk_clamp_int((int)(window.y * (float)image->height) - 1, 0, image->height - 1);
    int right = lk_min_int((int)((window.x + window.width) * (float)image->width) + 2, image->width);
    int bottom = lk_min_int((int)((window.y + window.height) * (float)image->height) + 2, image->height);
    return (lk_rect){left, top, right - left, bottom - top};
}

// What one panel pixel covers along an axis: at least one source pixel, which makes enlarging bilinear.
typedef struct {
    float from, to, inverse_length;
    int first, end;
} span;

LK_INLINE span span_of(int index, float start, float step, int limit) {
    float centre = start + ((float)index + 0.5f) * step, reach = lk_max(step, 1) / 2;
    return (span){centre - reach, centre + reach, 0.5f / reach, (int)lk_max(centre - reach, 0),
                  (int)lk_clamp(centre + reach + 1, 0, (float)limit)};
}

LK_INLINE float share_of(span s, int pixel) {
    return lk_max(lk_min(s.to, (float)pixel + 1) - lk_max(s.from, (float)pixel), 0) * s.inverse_length;
}

LK_KERNEL static void add_weighted_row(float *restrict sums, const float *restrict row, float weight,
                                       int count) {
#pragma omp simd
    for (int i = 0; i < count; i++) sums[i] += weight * row[i];
}

lk_status lk_window_resample(lk_image *out, const lk_image *image, lk_window window, const lk_job *job,
                             lk_error *err) {
    const lk_rect area = lk_window_pixels(window, image);
    const float left = window.x * (float)image->width - (float)area.x, top = window.y * (float)image->height;
    const float step_x = window.width * (float)image->width / (float)window.panel_width;
    const float step_y = window.height * (float)image->height / (float)window.panel_height;
    lk_image lines = {0};
    lk_status status;
    LK_TRY(lk_image_create(out, window.panel_width, window.panel_height, image->channels, err));
    LK_TRY(lk_image_create(&lines, area.width, lk_job_threads(job), 1, err));
#pragma omp parallel for collapse(2) num_threads(lines.height)
    for (int c = 0; c < image->channels; c++)
        for (int y = 0; y < out->height; y++) {
            float *line = lk_image_row(&lines, 0, omp_get_thread_num()), *row = lk_image_row(out, c, y);
            memset(line, 0, (size_t)area.width * sizeof *line);
            span down = span_of(y, top, step_y, image->height);
            for (int k = down.first; k < down.end; k++)
                add_weighted_row(line, lk_image_row(image, c, k) + area.x, share_of(down, k), area.width);
            for (int x = 0; x < out->width; x++) {
                span across = span_of(x, left, step_x, area.width);
                float sum = 0;
                for (int k = across.first; k < across.end; k++) sum += share_of(across, k) * line[k];
                row[x] = sum;
            }
        }
done:
    lk_image_free(&lines);
    if (status) lk_image_free(out);
    return status;
}
