#include "reconstruct/preview.h"

#include "core/image/filter.h"
#include "core/image/srgb.h"
#include "core/image/statistics.h"
#include "core/image/write.h"
#include "reconstruct/preview/clay.h"
#include "reconstruct/preview/sheet.h"

#include <stdio.h>
#include <stdlib.h>

// How much of a photograph is kept until the crop is known.
#define UNCROPPED_PIXELS 1.5e6f

enum { METER_SPOTS = 4096, CURVE_STEPS = 1024 };

// Each panel is exposed so that `share` of its subject is darker than `level`.
static const struct {
    const char *label;
    float share, level;
} styles[LK_PANEL_COUNT] = {
    [LK_PANEL_PHOTOGRAPH] = {"PHOTOGRAPH", 0.98f, 0.7f},
    [LK_PANEL_DIFFUSE] = {"DIFFUSE", 0.98f, 0.7f},
    [LK_PANEL_SPECULAR] = {"SPECULAR", 0.8f, 0.25f},
    [LK_PANEL_NORMALS] = {"NORMALS", 0, 0},
    [LK_PANEL_MESH] = {"MESH", 0.95f, 0.6f},
    [LK_PANEL_CLOSE_UP] = {"CLOSE-UP", 0.9f, 0.42f},
};

void lk_preview_expose(const lk_image *image, lk_panel panel) {
    float spots[METER_SPOTS];
    size_t area = lk_image_area(image), count = 0;
    for (size_t spot = 0; spot < METER_SPOTS; spot++) {
        // A prime stride scatters the spots, where an even one could follow a column.
        size_t pixel = spot * 1000003 % area;
        float brightest = 0;
        for (int c = 0; c < image->channels; c++)
            brightest = lk_max(lk_image_plane(image, c)[pixel], brightest);
        if (brightest > 0) spots[count++] = brightest;
    }
    if (!count) return;
    float gain = styles[panel].level / lk_select(spots, (int)count, styles[panel].share);
    for (size_t i = 0; i < area * (size_t)image->channels; i++) image->pixels[i] *= gain;
}

// The usual colours, whose codes are (1 + normal) / 2. A short normal lies on an outline, and fades.
static void color_normals(const lk_image *image) {
    float linear[CURVE_STEPS + 1];
    for (int i = 0; i <= CURVE_STEPS; i++) linear[i] = lk_linear_from_srgb((float)i / CURVE_STEPS);
    for (size_t i = 0; i < lk_image_area(image); i++) {
        float covered = lk_min(lk_length(lk_image_get3(image, i)), 1);
        for (int c = 0; c < 3; c++) {
            float *value = &lk_image_plane(image, c)[i];
            *value = linear[(int)(lk_clamp((covered + *value) / 2, 0, 1) * CURVE_STEPS)];
        }
    }
}

static lk_status crop_panel(lk_image *out, lk_panel panel, const lk_image *image, lk_window crop,
                            const lk_job *job, lk_error *err) {
    lk_status status = lk_window_resample(out, image, crop, job, err);
    if (status) return status;
    if (panel == LK_PANEL_NORMALS)
        color_normals(out);
    else
        lk_preview_expose(out, panel);
    return LK_OK;
}

static void choose_crop(lk_preview *preview, const lk_image *image) {
    if (!preview->crop.panel_width) preview->crop = lk_window_around(image);
    if (!preview->crop.panel_width) preview->crop = lk_window_whole(image);
}

lk_status lk_preview_set_image(lk_preview *preview, lk_panel panel, const lk_image *image, const lk_job *job,
                               lk_error *err) {
    lk_image *kept = &preview->panels[panel];
    lk_image_free(kept);
    if (panel == LK_PANEL_PHOTOGRAPH) {
        preview->photograph_uncropped = !preview->crop.panel_width;
        int bin = (int)ceilf(sqrtf((float)lk_image_area(image) / UNCROPPED_PIXELS));
        if (preview->photograph_uncropped) return lk_image_bin(kept, image, bin, job, err);
    }
    choose_crop(preview, image);
    return crop_panel(kept, panel, image, preview->crop, job, err);
}

lk_status lk_preview_set_surface(lk_preview *preview, const lk_fusion *surface, const lk_job *job,
                                 lk_error *err) {
    const lk_orientation orientation = lk_orientation_from_exif(preview->orientation);
    lk_image *mesh = &preview->panels[LK_PANEL_MESH], *close_up = &preview->panels[LK_PANEL_CLOSE_UP];
    lk_image_free(mesh);
    lk_image_free(close_up);
    choose_crop(preview, &surface->depth_mm);
    lk_status status;
    LK_TRY(lk_clay_draw(mesh, surface, surface->camera, preview->crop, orientation, job, err));
    lk_preview_expose(mesh, LK_PANEL_MESH);
    LK_TRY(lk_clay_draw_close_up(close_up, preview->close_up_mm, surface->camera, &surface->depth_mm,
                                 preview->crop, orientation, job, err));
    lk_preview_expose(close_up, LK_PANEL_CLOSE_UP);
done:
    return status;
}

static int list_panels(lk_sheet_entry *entries, const lk_preview *preview, lk_orientation orientation) {
    int count = 0;
    for (int panel = 0; panel < LK_PANEL_COUNT; panel++) {
        if (!preview->panels[panel].pixels) continue;
        lk_sheet_entry *entry = &entries[count++];
        entry->image = &preview->panels[panel];
        float across_mm = panel == LK_PANEL_CLOSE_UP ? preview->close_up_mm[orientation.swap] : 0;
        if (across_mm >= 1)
            (void)snprintf(entry->label, sizeof entry->label, "%s, %.0f MM WIDE", styles[panel].label,
                           across_mm);
        else
            (void)snprintf(entry->label, sizeof entry->label, "%s", styles[panel].label);
    }
    return count;
}

lk_status lk_preview_write(const char *path, const lk_preview *preview, const lk_job *job, lk_error *err) {
    const lk_orientation orientation = lk_orientation_from_exif(preview->orientation);
    lk_sheet_entry entries[LK_PANEL_COUNT];
    int count = list_panels(entries, preview, orientation);
    if (!count) return lk_fail(err, LK_BAD_INPUT, "%s: there is nothing to show", path);
    lk_image cropped = {0}, sheet = {0};
    lk_status status;
    if (preview->photograph_uncropped) {
        const lk_image *whole = &preview->panels[LK_PANEL_PHOTOGRAPH];
        lk_window crop = preview->crop.panel_width ? preview->crop : lk_window_whole(whole);
        LK_TRY(crop_panel(&cropped, LK_PANEL_PHOTOGRAPH, whole, crop, job, err));
        entries[0].image = &cropped;
    }
    LK_TRY(lk_sheet_draw(&sheet, entries, count, orientation, err));
    LK_TRY(lk_image_write_png(path, &sheet, err));
done:
    lk_image_free(&cropped);
    lk_image_free(&sheet);
    return status;
}

void lk_preview_free(lk_preview *preview) {
    for (int panel = 0; panel < LK_PANEL_COUNT; panel++) lk_image_free(&preview->panels[panel]);
    *preview = (lk_preview){0};
}
