#include "cli/studio/batch/contact.h"

#include "cli/studio/batch/record.h"
#include "core/file.h"
#include "core/image/skim_exr.h"
#include "core/image/text.h"
#include "core/image/write.h"
#include "reconstruct/performance.h"
#include "reconstruct/preview.h"
#include "reconstruct/preview/sheet.h"
#include "render/asset/map.h"

#include <string.h>

enum { CELL_WIDTH = 240, CELL_HEIGHT = 320, GUTTER_PX = 14, LABEL_PX = 44, MARGIN_PX = 10 };
enum { ROOMY_CELLS = 100, LINE_BYTES = 128 };

static const lk_vec3 alarm_ink = {1, 0.25f, 0.2f}, alarm_paper = {0.09f, 0.006f, 0.005f},
                     caution_ink = {0.8f, 0.5f, 0.06f}, faint_ink = {0.25f, 0.26f, 0.29f};

// As much of `text` as fits in `width`, broken after a space if it can be. Gives the rest.
static const char *take_line(char line[LINE_BYTES], const char *text, int width, int zoom) {
    size_t length = strnlen(text, LINE_BYTES - 1);
    memcpy(line, text, length), line[length] = 0;
    while (length > 1 && lk_text_width(line, zoom) > width) line[--length] = 0;
    char *space = text[length] && text[length] != ' ' ? strrchr(line, ' ') : NULL;
    if (space) *space = 0, length = (size_t)(space - line);
    return text + length + (text[length] == ' ');
}

// Large if it all fits so.
static void draw_text(const lk_image *sheet, lk_rect box, lk_vec3 color, const char *text) {
    char line[LINE_BYTES];
    const char *rest = text;
    for (int y = 2 * LK_TEXT_LINE_PX; y <= box.height; y += 2 * LK_TEXT_LINE_PX)
        rest = take_line(line, rest, box.width, 2);
    const int zoom = *rest ? 1 : 2, pitch = zoom * LK_TEXT_LINE_PX;
    for (int y = box.y; *text && y + pitch <= box.y + box.height; y += pitch) {
        text = take_line(line, text, box.width, zoom);
        lk_text_draw(sheet, box.x, y, zoom, color, line);
    }
}

// A performance is shown by its first cycle.
static lk_status find_scan(char folder[PATH_MAX], const char *output, lk_error *err) {
    lk_json root = {0};
    const char *within = "";
    if (!lk_path_join(folder, output, LK_PERFORMANCE_MANIFEST, err) &&
        !lk_json_load(&root, folder, LK_PERFORMANCE_FORMAT, LK_PERFORMANCE_VERSION, err))
        within = lk_json_text_of(json_array_get(json_object_get(root.value, "cycles"), 0), "scan");
    const lk_status status = lk_path_join(folder, output, within, err);
    lk_json_free(&root);
    return status;
}

// The subject, whole and in the middle of a panel of this size.
static lk_window frame_subject(const lk_image *image, int width, int height) {
    lk_window around = lk_window_around(image);
    if (!around.panel_width) around = lk_window_whole(image);
    const float across = (float)width / (float)image->width, down = (float)height / (float)image->height;
    const float scale = lk_max(around.width / across, around.height / down);
    return (lk_window){around.x + (around.width - scale * across) / 2,
                       around.y + (around.height - scale * down) / 2,
                       scale * across,
                       scale * down,
                       width,
                       height};
}

static lk_status draw_face(const lk_image *sheet, lk_rect cell, const lk_chore *chore, lk_error *err) {
    char folder[PATH_MAX], path[PATH_MAX];
    lk_scan scan;
    lk_image small = {0}, panel = {0};
    lk_status status;
    LK_TRY(find_scan(folder, chore->output, err));
    LK_TRY(lk_scan_read(&scan, folder, err));
    // The front of a merged scan has a cell already.
    const lk_scan_view *view = &scan.views[chore->kind == LK_CHORE_MERGE ? scan.view_count - 1 : 0];
    const lk_map map = lk_view_color_map(view);
    if (!view->has_map[map]) return lk_fail(err, LK_BAD_INPUT, "A mesh with no maps");
    const lk_orientation turn = lk_orientation_from_exif(view->orientation);
    LK_TRY(lk_path_format(path, err, "%s/views/%s/%s.exr", folder, view->name, lk_map_name(map)));
    LK_TRY(lk_exr_skim(&small, path, lk_camera_bin_to_length(&view->camera, 2 * cell.height), err));
    LK_TRY(lk_window_resample(
        &panel, &small,
        frame_subject(&small, turn.swap ? cell.height : cell.width, turn.swap ? cell.width : cell.height),
        &lk_one_thread, err));
    lk_preview_expose(&panel, LK_PANEL_DIFFUSE);
    lk_sheet_place(sheet, cell, &panel, turn);
done:
    lk_image_free(&small), lk_image_free(&panel);
    return status;
}

// The cell has no room for the way to the take.
static const char *short_cause(const lk_agenda *agenda, const lk_chore *chore) {
    char folder[PATH_MAX];
    lk_error ignored;
    const char *cause = lk_chore_cause(chore);
    if (!chore->take || lk_chore_take_folder(folder, agenda, chore, &ignored)) return cause;
    const size_t length = strlen(folder);
    return !strncmp(cause, folder, length) && cause[length] == '/' ? cause + length + 1 : cause;
}

static bool was_left_out(const lk_agenda *agenda, const lk_chore *chore) {
    for (int i = 0; i < agenda->count && chore->shot && !chore->spare; i++)
        if (lk_chore_refusal(&agenda->chores[i], chore->shot)) return true;
    return false;
}

static void draw_cell(const lk_image *sheet, lk_rect cell, const lk_agenda *agenda, const lk_chore *chore) {
    const lk_rect inside = {cell.x + MARGIN_PX, cell.y + MARGIN_PX, cell.width - 2 * MARGIN_PX,
                            cell.height - 2 * MARGIN_PX};
    const bool done = chore->state == LK_CHORE_DONE;
    const bool alarming = done ? was_left_out(agenda, chore) : !chore->spare;
    const int warnings = (int)json_array_size(json_object_get(chore->record, "warnings"));
    lk_error words;
    lk_image_paint(sheet, cell, !done && alarming ? alarm_paper : (lk_vec3){0});
    if (!done)
        draw_text(sheet, inside, (lk_vec3){0.9f, 0.8f, 0.8f}, short_cause(agenda, chore));
    else if (draw_face(sheet, cell, chore, &words))
        draw_text(sheet, inside, lk_ink, words.message);
    lk_rect label = {cell.x, cell.y + cell.height + 5, cell.width, 2 * LK_TEXT_LINE_PX};
    draw_text(sheet, label, alarming ? alarm_ink : lk_ink, chore->take ? chore->subject : chore->name);
    const bool keeper = json_is_true(json_object_get(chore->take, "keeper"));
    lk_error_set(&words,
                 alarming   ? done ? "LEFT OUT OF THE ACTOR" : "FAILED"
                 : !done    ? "faulty, and %s"
                 : warnings ? "%s, with warnings"
                            : "%s",
                 !chore->take ? "merged"
                 : keeper     ? "keeper"
                              : "not the keeper");
    label.y += label.height, label.height = LK_TEXT_LINE_PX;
    draw_text(sheet, label, alarming ? alarm_ink : warnings ? caution_ink : faint_ink, words.message);
}

static bool has_cell(const lk_chore *chore) {
    return chore->state == LK_CHORE_DONE ? chore->kind <= LK_CHORE_MERGE : chore->state != LK_CHORE_IDLE;
}

lk_status lk_contact_sheet_write(const char *path, const lk_agenda *agenda, const lk_job *job,
                                 lk_error *err) {
    int count = 0;
    for (int i = 0; i < agenda->count; i++) count += has_cell(&agenda->chores[i]);
    const int shrink = count > ROOMY_CELLS ? 2 : 1, width = CELL_WIDTH / shrink,
              height = CELL_HEIGHT / shrink;
    const int rows = lk_max_int((int)lrint(sqrt(count / 2.2)), 1),
              columns = lk_max_int((count + rows - 1) / rows, 1);
    const int across = width + GUTTER_PX, down = height + LABEL_PX + GUTTER_PX / 2;
    lk_image sheet = {0};
    lk_status status;
    LK_TRY(lk_image_create(&sheet, GUTTER_PX + columns * across, GUTTER_PX + rows * down, 3, err));
    lk_image_paint(&sheet, (lk_rect){0, 0, sheet.width, sheet.height}, lk_paper);
    for (int i = 0, place = 0; i < agenda->count; i++) {
        LK_TRY(lk_job_check(job, err));
        if (!has_cell(&agenda->chores[i])) continue;
        draw_cell(&sheet,
                  (lk_rect){GUTTER_PX + place % columns * across, GUTTER_PX + place / columns * down, width,
                            height},
                  agenda, &agenda->chores[i]);
        place++;
    }
    status = lk_image_write_png(path, &sheet, err);
done:
    lk_image_free(&sheet);
    return status;
}
