#include "render/live/pen.h"

#include "core/formats/json_text.h"
#include "core/memory.h"

enum { LETTER_PX = 13 };

// Takes over the surface.
static cairo_t *take_pen(cairo_surface_t *surface, float scale) {
    cairo_t *pen = cairo_create(surface);
    cairo_surface_destroy(surface);
    cairo_scale(pen, scale, scale);
    cairo_select_font_face(pen, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(pen, LETTER_PX);
    return pen;
}

lk_status lk_pen_start(cairo_t **pen, lk_panel *panel, double width, double height, float scale,
                       lk_error *err) {
    panel->width = (int)ceil(scale * width), panel->height = (int)ceil(scale * height);
    if (LK_ALLOCATE(panel->pixels, (size_t)panel->width * (size_t)panel->height, err)) return LK_NO_MEMORY;
    *pen = take_pen(cairo_image_surface_create_for_data((unsigned char *)panel->pixels, CAIRO_FORMAT_ARGB32,
                                                        panel->width, panel->height, 4 * panel->width),
                    scale);
    cairo_set_source_rgba(*pen, 0.07, 0.075, 0.085, 0.85);
    cairo_paint(*pen);
    return LK_OK;
}

cairo_t *lk_pen_for_measuring(float scale) {
    return take_pen(cairo_image_surface_create(CAIRO_FORMAT_ARGB32, 1, 1), scale);
}

void lk_pen_dip(cairo_t *pen, lk_ink ink) {
    static const lk_vec3 inks[] = {
        {0.94f, 0.75f, 0.35f}, {0.64f, 0.66f, 0.69f}, {0.91f, 0.92f, 0.93f}, {0.23f, 0.25f, 0.27f}};
    cairo_set_source_rgb(pen, inks[ink].x, inks[ink].y, inks[ink].z);
}

// Cairo draws nothing more once it has been given text that is not UTF-8, and a file's name may be anything.
double lk_pen_measure(cairo_t *pen, const char *text) {
    json_t *valid = lk_json_from_text(text);
    cairo_text_extents_t extents;
    cairo_text_extents(pen, json_string_value(valid), &extents);
    json_decref(valid);
    return extents.x_advance;
}

void lk_pen_write(cairo_t *pen, lk_ink ink, double left, double baseline, const char *text) {
    json_t *valid = lk_json_from_text(text);
    lk_pen_dip(pen, ink);
    cairo_move_to(pen, round(left), baseline);
    cairo_show_text(pen, json_string_value(valid));
    cairo_new_path(pen);
    json_decref(valid);
}
