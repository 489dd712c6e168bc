#include "reconstruct/merge/picture.h"

#include "core/image/write.h"
#include "reconstruct/merge/map.h"
#include "reconstruct/merge/warp.h"
#include "reconstruct/preview.h"
#include "reconstruct/preview/clay.h"
#include "reconstruct/preview/sheet.h"
#include "render/asset/map.h"

#include <ctype.h>
#include <stdio.h>

enum { MOST_COLUMNS = 3, COLOUR_PX = 700 };

// From left to right, as the first scan's camera has them.
static int choose_members(const lk_member *chosen[MOST_COLUMNS], const lk_member *members, int count) {
    const lk_member *ends[2] = {members, members};
    for (const lk_member *m = members; m < members + count; m++) {
        if (m->sheets->lens.forward.x > ends[0]->sheets->lens.forward.x) ends[0] = m;
        if (m->sheets->lens.forward.x < ends[1]->sheets->lens.forward.x) ends[1] = m;
    }
    int columns = 0;
    if (ends[0] != members) chosen[columns++] = ends[0];
    chosen[columns++] = members;
    if (ends[1] != members) chosen[columns++] = ends[1];
    return columns;
}

// At its own value, so that the takes can be compared.
static lk_status draw_colour(lk_image *out, const lk_member *member, lk_window window, const lk_job *job,
                             lk_error *err) {
    const lk_scan_view *view = &member->scan.views[member->sheets->view];
    const int bin = lk_camera_bin_to_length(&view->camera, COLOUR_PX);
    lk_image small;
    lk_status status;
    LK_TRY(lk_map_read_binned(&small, member->folder, view, lk_view_color_map(view), bin, err));
    lk_clear_dropped(&small, 0, &member->outlines[member->sheets->view], bin);
    for (size_t i = 0; i < 3 * lk_image_area(&small); i++)
        small.pixels[i] *= member->report.color_gain[i / lk_image_area(&small)];
    LK_TRY(lk_window_resample(out, &small, window, job, err));
done:
    lk_image_free(&small);
    return status;
}

static lk_sheet_entry entry_of(const lk_image *image, const char *what, const lk_member *member) {
    lk_sheet_entry entry = {.image = image};
    (void)snprintf(entry.label, sizeof entry.label, "%s, %.18s", what, member->report.name);
    for (char *letter = entry.label; *letter; letter++) *letter = (char)toupper((unsigned char)*letter);
    return entry;
}

lk_status lk_merge_picture(const char *path, const lk_member *members, int count, const lk_fusion *surface,
                           const lk_job *job, lk_error *err) {
    const lk_member *chosen[MOST_COLUMNS];
    const lk_orientation orientation =
        lk_orientation_from_exif(members->scan.views[members->sheets->view].orientation);
    const lk_window window = lk_window_whole(&members->sheets->depth_mm);
    int columns = choose_members(chosen, members, count), panel_count = 0;
    bool coloured = true;
    for (int i = 0; i < columns; i++) coloured &= chosen[i]->sheets->colour.pixels != NULL;
    lk_image panels[2 * MOST_COLUMNS] = {0}, sheet = {0};
    lk_sheet_entry entries[2 * MOST_COLUMNS];
    lk_status status;
    for (int i = 0; coloured && i < columns; i++, panel_count++) {
        LK_TRY(draw_colour(&panels[panel_count], chosen[i], window, job, err));
        entries[panel_count] = entry_of(&panels[panel_count], "diffuse", chosen[i]);
    }
    for (int i = 0; i < columns; i++, panel_count++) {
        LK_TRY(lk_clay_draw(&panels[panel_count], surface, &chosen[i]->sheets->camera, window, orientation,
                            job, err));
        lk_preview_expose(&panels[panel_count], LK_PANEL_MESH);
        entries[panel_count] = entry_of(&panels[panel_count], "mesh", chosen[i]);
    }
    LK_TRY(lk_sheet_draw(&sheet, entries, panel_count, orientation, err));
    LK_TRY(lk_image_write_png(path, &sheet, err));
done:
    for (int i = 0; i < 2 * MOST_COLUMNS; i++) lk_image_free(&panels[i]);
    lk_image_free(&sheet);
    return status;
}
