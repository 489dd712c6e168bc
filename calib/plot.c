#include "calib/plot.h"

#include "core/file.h"
#include "core/image/write.h"

#include <libgen.h>
#include <stdarg.h>
#include <unistd.h>

lk_vec3 lk_plot_heat(float badness) {
    const float t = 2 * lk_clamp(badness, 0, 1);
    return t < 1 ? lk_lerp(lk_plot_good, lk_plot_doubtful, t) : lk_lerp(lk_plot_doubtful, lk_plot_bad, t - 1);
}

lk_status lk_plot_create(lk_image *out, int width, int height, lk_error *err) {
    const lk_status status = lk_image_create(out, width, height, 3, err);
    if (!status) lk_image_paint(out, (lk_rect){0, 0, width, height}, lk_paper);
    return status;
}

static bool is_plot(const char *path) {
    const float code = 4e-4f; // one step of 8-bit sRGB is twice this, near the paper's level
    lk_photo photo;
    lk_image image = {0};
    lk_error ignored;
    bool blank = !lk_photo_read(&photo, path, NULL, &ignored) && photo.channels == 3 &&
                 !lk_photo_to_image(&image, &photo, &ignored);
    for (int x = 0; blank && x < image.width; x++)
        blank = lk_length(lk_sub(lk_image_get3(&image, (size_t)x), lk_paper)) < 2 * code;
    lk_image_free(&image);
    lk_photo_free(&photo);
    return blank;
}

lk_status lk_plot_write(const char *path, const lk_image *picture, lk_error *err) {
    if (!access(path, F_OK) && !is_plot(path))
        return lk_fail(err, LK_BAD_INPUT, "%s: is not a picture that likeness drew, so it is not replaced",
                       path);
    lk_image_paint(picture, (lk_rect){0, 0, picture->width, 1}, lk_paper);
    char folder[PATH_MAX], partial[PATH_MAX];
    lk_status status;
    LK_TRY(lk_path_format(folder, err, "%s", path));
    LK_TRY(lk_folder_make(dirname(folder), err));
    LK_TRY(lk_file_partial(partial, path, err));
    status = lk_file_put_in_place(partial, path, lk_image_write_png(partial, picture, err), err);
done:
    return status;
}

lk_panel lk_plot_page(const lk_image *picture) {
    return (lk_panel){picture, {0, 0, picture->width, picture->height}, {1, 1}, {0, 0}};
}

lk_panel lk_plot_panel(const lk_image *picture, lk_rect rect, lk_vec2 top_left, lk_vec2 bottom_right) {
    const lk_vec2 scale = {rect.width / (bottom_right.x - top_left.x),
                           rect.height / (bottom_right.y - top_left.y)};
    const lk_vec2 offset = {rect.x - 0.5f - top_left.x * scale.x, rect.y - 0.5f - top_left.y * scale.y};
    return (lk_panel){picture, rect, scale, offset};
}

lk_panel lk_plot_frame(const lk_image *picture, lk_rect room, int width, int height) {
    const float scale = lk_min((float)room.width / width, (float)room.height / height);
    room.width = lk_max_int((int)lrintf(width * scale), 1);
    room.height = lk_max_int((int)lrintf(height * scale), 1);
    return lk_plot_panel(picture, room, (lk_vec2){-0.5f, -0.5f}, (lk_vec2){width - 0.5f, height - 0.5f});
}

static lk_vec2 to_picture(const lk_panel *panel, lk_vec2 at) {
    return (lk_vec2){at.x * panel->scale.x + panel->offset.x, at.y * panel->scale.y + panel->offset.y};
}

static lk_vec2 from_picture(const lk_panel *panel, float x, float y) {
    return (lk_vec2){(x - panel->offset.x) / panel->scale.x, (y - panel->offset.y) / panel->scale.y};
}

// The pixels that may be drawn on, within `margin` of the box between two points of the picture.
static lk_rect reach(const lk_panel *panel, lk_vec2 a, lk_vec2 b, float margin) {
    if (!isfinite(a.x + a.y + b.x + b.y + margin)) return (lk_rect){0};
    const lk_rect *rect = &panel->rect;
    const float left = lk_max_int(rect->x, 0), top = lk_max_int(rect->y, 0);
    const float right = lk_min_int(rect->x + rect->width, panel->picture->width);
    const float bottom = lk_min_int(rect->y + rect->height, panel->picture->height);
    const int x = (int)lk_clamp(lk_min(a.x, b.x) - margin, left, right);
    const int y = (int)lk_clamp(lk_min(a.y, b.y) - margin, top, bottom);
    return (lk_rect){x, y, (int)lk_clamp(lk_max(a.x, b.x) + margin + 2, left, right) - x,
                     (int)lk_clamp(lk_max(a.y, b.y) + margin + 2, top, bottom) - y};
}

static void blend(const lk_panel *panel, int x, int y, lk_vec3 color, float cover) {
    if (cover <= 0) return;
    const size_t index = lk_image_index(panel->picture, x, y);
    lk_image_set3(panel->picture, index,
                  lk_lerp(lk_image_get3(panel->picture, index), color, lk_min(cover, 1)));
}

void lk_plot_image(const lk_panel *panel, const lk_image *image, int bin, float gain) {
    const lk_vec2 end = {(float)image->width * bin, (float)image->height * bin};
    const lk_rect area = reach(panel, to_picture(panel, (lk_vec2){0, 0}), to_picture(panel, end), 0);
    // Several samples to a pixel where the image is finer than the picture.
    const int side = (int)lk_clamp(ceilf(1 / fabsf(panel->scale.x * bin)), 1, 8);
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++) {
            float sum[3] = {0};
            for (int i = 0; i < side * side; i++) {
                const int row = i / side, column = i % side;
                const lk_vec2 at =
                    from_picture(panel, x + (column + 0.5f) / side - 0.5f, y + (row + 0.5f) / side - 0.5f);
                for (int c = 0; c < 3; c++)
                    sum[c] += lk_image_sample(image, c % image->channels, (at.x + 0.5f) / bin - 0.5f,
                                              (at.y + 0.5f) / bin - 0.5f);
            }
            blend(panel, x, y, lk_scale((lk_vec3){sum[0], sum[1], sum[2]}, gain / (side * side)), 1);
        }
}

// The share of a pixel that a stroke covers, whose middle is `distance_px` away.
static float stroke_cover(float distance_px, float width_px) {
    return lk_min(width_px / 2 + 0.5f - distance_px, width_px);
}

static void draw_segment(const lk_panel *panel, lk_vec2 a, lk_vec2 b, float width_px, lk_vec3 color) {
    const lk_rect area = reach(panel, a, b, width_px / 2 + 1);
    const float dx = b.x - a.x, dy = b.y - a.y, inverse = 1 / (dx * dx + dy * dy + FLT_MIN);
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++) {
            const float along = lk_clamp(((x - a.x) * dx + (y - a.y) * dy) * inverse, 0, 1);
            const float distance = sqrtf(lk_square(x - a.x - along * dx) + lk_square(y - a.y - along * dy));
            blend(panel, x, y, color, stroke_cover(distance, width_px));
        }
}

void lk_plot_line(const lk_panel *panel, lk_vec2 from, lk_vec2 to, float width_px, lk_vec3 color) {
    draw_segment(panel, to_picture(panel, from), to_picture(panel, to), width_px, color);
}

void lk_plot_dot(const lk_panel *panel, lk_vec2 centre, float radius_px, lk_vec3 color) {
    lk_plot_line(panel, centre, centre, 2 * radius_px, color);
}

void lk_plot_circle(const lk_panel *panel, lk_vec2 centre, float radius, float width_px, lk_vec3 color) {
    const lk_vec2 at = to_picture(panel, centre);
    const float radius_px = fabsf(radius * panel->scale.x);
    const lk_rect area = reach(panel, at, at, radius_px + width_px / 2 + 1);
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            blend(panel, x, y, color, stroke_cover(fabsf(hypotf(x - at.x, y - at.y) - radius_px), width_px));
}

// The share of the pixel at `at` that lies between `a` and `b`, along one axis.
static float overlap(int at, float a, float b) {
    return lk_max(lk_min(at + 0.5f, lk_max(a, b)) - lk_max(at - 0.5f, lk_min(a, b)), 0);
}

void lk_plot_rectangle(const lk_panel *panel, lk_vec2 corner, lk_vec2 opposite, float width_px,
                       lk_vec3 color) {
    const lk_vec2 a = to_picture(panel, corner), b = to_picture(panel, opposite);
    if (width_px > 0) {
        const lk_vec2 around[4] = {a, {b.x, a.y}, b, {a.x, b.y}};
        for (int i = 0; i < 4; i++) draw_segment(panel, around[i], around[(i + 1) % 4], width_px, color);
        return;
    }
    const lk_rect area = reach(panel, a, b, 1);
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            blend(panel, x, y, color, overlap(x, a.x, b.x) * overlap(y, a.y, b.y));
}

void lk_plot_text(const lk_panel *panel, lk_vec2 at, lk_plot_align align, int zoom, lk_vec3 color,
                  const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const lk_vec2 anchor = to_picture(panel, at);
    if (!(fabsf(anchor.x) + fabsf(anchor.y) < 1e6f)) return;
    const int half_capital = 4 * zoom,
              left = (int)lrintf(anchor.x) - lk_text_width(text, zoom) * (int)align / 2;
    lk_text_draw(panel->picture, left, (int)lrintf(anchor.y) - half_capital, zoom, color, text);
}
