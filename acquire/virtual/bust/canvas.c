#include "acquire/virtual/bust/canvas.h"

#define HALF_WIDTH_MM 72.0f
#define TOP_MM 110.0f
#define BOTTOM_MM (-80.0f)

lk_status lk_canvas_create(lk_canvas *out, float pixel_mm, lk_error *err) {
    out->pixel_mm = pixel_mm;
    return lk_image_create(&out->image, (int)(2 * HALF_WIDTH_MM / pixel_mm),
                           (int)((TOP_MM - BOTTOM_MM) / pixel_mm), LK_INK_COUNT, err);
}

static lk_vec2 pixel_at(const lk_canvas *canvas, float x_mm, float y_mm) {
    return (lk_vec2){(x_mm + HALF_WIDTH_MM) / canvas->pixel_mm, (TOP_MM - y_mm) / canvas->pixel_mm};
}

// A dab is (1 - r^2 / radius^2)^2, which falls to a half at 0.54 of its radius.
static float radius_mm(lk_brush brush) { return brush.width_mm / 1.08f; }
static float drawn_radius_mm(const lk_canvas *canvas, lk_brush brush) {
    return lk_max(radius_mm(brush), 1.4f * canvas->pixel_mm);
}

void lk_canvas_dab(const lk_canvas *canvas, lk_brush brush, lk_vec2 at) {
    const lk_image *image = &canvas->image;
    float drawn_mm = drawn_radius_mm(canvas, brush), radius_px = drawn_mm / canvas->pixel_mm;
    float amount = brush.amount * lk_square(radius_mm(brush) / drawn_mm);
    lk_vec2 centre = pixel_at(canvas, at.x, at.y);
    int left = lk_max_int((int)(centre.x - radius_px), 0), top = lk_max_int((int)(centre.y - radius_px), 0);
    int right = lk_min_int((int)(centre.x + radius_px), image->width - 1);
    int bottom = lk_min_int((int)(centre.y + radius_px), image->height - 1);
    for (int y = top; y <= bottom; y++) {
        float *row = lk_image_row(image, brush.ink, y);
        for (int x = left; x <= right; x++) {
            float squared = lk_square((float)x - centre.x) + lk_square((float)y - centre.y);
            row[x] += amount * lk_square(lk_max(1 - squared / lk_square(radius_px), 0));
        }
    }
}

void lk_canvas_line(const lk_canvas *canvas, lk_brush brush, lk_vec2 from, lk_vec2 to) {
    float length_mm = hypotf(to.x - from.x, to.y - from.y);
    int dabs = 1 + (int)(3 * length_mm / drawn_radius_mm(canvas, brush));
    brush.amount *= length_mm / ((float)dabs * radius_mm(brush) * 16 / 15); // the area under a dab's diameter
    for (int i = 0; i < dabs; i++) {
        float t = ((float)i + 0.5f) / (float)dabs;
        lk_canvas_dab(canvas, brush, (lk_vec2){lk_mix(from.x, to.x, t), lk_mix(from.y, to.y, t)});
    }
}

void lk_canvas_read(float *inks, const lk_canvas *canvas, lk_vec3 p) {
    float share = lk_smoothstep(15, 35, p.z);
    lk_vec2 at = pixel_at(canvas, p.x, p.y);
    for (int ink = 0; ink < LK_INK_COUNT; ink++)
        inks[ink] = share > 0 ? share * lk_image_sample(&canvas->image, ink, at.x, at.y) : 0;
}
