#include "calib/targets/board_print.h"

#include "core/file.h"
#include "core/words.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { MOST_CUTS = LK_BOARD_MAX_SIDE / 2 * (LK_TAG_CELLS + 1) + 2, LINE_LENGTH = 160 };

static const struct {
    const char *name;
    lk_paper paper;
} papers[] = {{"a5", {210, 148}},         {"a4", {297, 210}},        {"a3", {420, 297}},
              {"a2", {594, 420}},         {"a1", {841, 594}},        {"a0", {1189, 841}},
              {"letter", {279.4, 215.9}}, {"legal", {355.6, 215.9}}, {"tabloid", {431.8, 279.4}}};

// PDF readers need show no more than 200 inches.
static const double least_paper_mm = 100, most_paper_mm = 5000, least_square_mm = 0.5;
static const double points_per_mm = 72 / 25.4;
// What printers leave blank, and the room for the marked length and the words.
static const double unprinted_mm = 7, caption_mm = 17, letter_mm = 2.8;

// Fontconfig holds on to the fonts that cairo asks for by offsets, which LeakSanitizer cannot follow.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) { return "leak:libfontconfig.so"; }
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

lk_status lk_paper_parse(lk_paper *out, const char *text, lk_error *err) {
    for (size_t i = 0; i < sizeof papers / sizeof *papers; i++)
        if (!strcasecmp(text, papers[i].name)) {
            *out = papers[i].paper;
            return LK_OK;
        }
    char *end;
    const double first = strtod(text, &end), second = *end == 'x' || *end == 'X' ? strtod(end + 1, &end) : 0;
    *out = (lk_paper){fmax(first, second), fmin(first, second)};
    if (!*end && first >= least_paper_mm && second >= least_paper_mm && out->long_mm <= most_paper_mm)
        return LK_OK;
    return lk_fail(
        err, LK_BAD_INPUT,
        "paper '%.60s': expected a5 to a0, letter, legal, tabloid, or sides of %g to %g mm like 300x400",
        text, least_paper_mm, most_paper_mm);
}

static double ink_mm(const lk_board *board, int lines) {
    return lk_board_line_mm(board, lines) - lk_board_line_mm(board, -1);
}

// The white that is kept round the ink.
static double margin_mm(const lk_board *board) {
    return -lk_board_line_mm(board, -1) * (board->kind == LK_BOARD_TAGS ? 1 : 0.5);
}

static double fitting_square_mm(const lk_board *board, double width_mm, double height_mm) {
    lk_board unit = *board;
    unit.square_mm = 1;
    const double across = ink_mm(&unit, lk_board_across(board)), down = ink_mm(&unit, lk_board_down(board)),
                 margin = margin_mm(&unit);
    // The margin may lie in what is not printed anyway, but not over the caption.
    const double above_caption_mm = height_mm - caption_mm - unprinted_mm;
    return fmin(
        fmin(width_mm / (across + 2 * margin), (width_mm - 2 * unprinted_mm) / across),
        fmin(above_caption_mm / (down + 2 * margin), (above_caption_mm - unprinted_mm) / (down + margin)));
}

static double most_square_mm(const lk_board *board, lk_paper paper) {
    return fmax(fitting_square_mm(board, paper.long_mm, paper.short_mm),
                fitting_square_mm(board, paper.short_mm, paper.long_mm));
}

double lk_board_largest_square_mm(const lk_board *board, lk_paper paper) {
    const double most_mm = most_square_mm(board, paper);
    return most_mm >= 10 ? floor(most_mm) : floor(10 * most_mm) / 10;
}

// The places along one axis at which the ink can change. Gives how many.
static int list_cuts(double cuts_mm[MOST_CUTS], const lk_board *board, int lines) {
    int count = 0;
    for (int line = -1; line <= lines; line++) {
        const int cells = board->kind == LK_BOARD_TAGS && line % 2 == 0 && line < lines ? LK_TAG_CELLS : 1;
        for (int i = 0; i < cells; i++)
            cuts_mm[count++] = lk_board_line_mm(board, line) + i * board->square_mm / cells;
    }
    return count;
}

// One path, so that no seam shows between its rectangles.
static void draw_ink(cairo_t *page, const lk_board *board) {
    lk_board_ink ink;
    lk_board_ink_make(&ink, board);
    double x_mm[MOST_CUTS], y_mm[MOST_CUTS];
    const int across = list_cuts(x_mm, board, lk_board_across(board)),
              down = list_cuts(y_mm, board, lk_board_down(board));
    for (int j = 0; j + 1 < down; j++)
        for (int i = 0; i + 1 < across; i++) {
            const int first = i;
            while (i + 1 < across &&
                   lk_board_is_black(&ink, (x_mm[i] + x_mm[i + 1]) / 2, (y_mm[j] + y_mm[j + 1]) / 2))
                i++;
            if (i > first)
                cairo_rectangle(page, x_mm[first], y_mm[j], x_mm[i] - x_mm[first], y_mm[j + 1] - y_mm[j]);
        }
    cairo_fill(page);
}

// A line between two ticks, which stand under the first and last columns of points.
static void draw_length(cairo_t *page, double length_mm, double top_mm) {
    cairo_set_line_width(page, 0.15);
    for (int end = 0; end < 2; end++) {
        cairo_move_to(page, end * length_mm, top_mm);
        cairo_rel_line_to(page, 0, 4);
    }
    cairo_move_to(page, 0, top_mm + 2);
    cairo_rel_line_to(page, length_mm, 0);
    cairo_stroke(page);
}

static void draw_words(cairo_t *page, const lk_board *board, double top_mm, double room_mm) {
    char name[32], lines[3][LINE_LENGTH];
    lk_board_name(name, board);
    (void)snprintf(lines[0], LINE_LENGTH,
                   "%s, with %s of %g mm. Print at 100%% on matt paper, and glue to something flat.", name,
                   board->kind == LK_BOARD_TAGS ? "tags" : "squares", board->square_mm);
    (void)snprintf(
        lines[1], LINE_LENGTH,
        "The ticks should be %.2f mm apart, but printers stretch. Measure them, and give that as MM:",
        lk_board_length_mm(board));
    (void)snprintf(lines[2], LINE_LENGTH, "likeness calibrate cameras --board %s --length MM ...", name);
    cairo_select_font_face(page, "monospace", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(page, letter_mm);
    cairo_text_extents_t size;
    double widest_mm = room_mm;
    for (int i = 0; i < 3; i++)
        cairo_text_extents(page, lines[i], &size), widest_mm = fmax(widest_mm, size.x_advance);
    cairo_set_font_size(page, letter_mm * room_mm / widest_mm);
    for (int i = 0; i < 3; i++) {
        cairo_text_extents(page, lines[i], &size);
        cairo_move_to(page, (lk_board_length_mm(board) - size.x_advance) / 2,
                      top_mm + (1 + 1.4 * i) * letter_mm);
        cairo_show_text(page, lines[i]);
    }
}

static void draw_sheet(cairo_t *page, const lk_board *board, double width_mm, double height_mm) {
    const double down_mm = ink_mm(board, lk_board_down(board)),
                 used_mm = down_mm + margin_mm(board) + caption_mm;
    const double top_mm =
        fmin(fmax((height_mm - used_mm) / 2, margin_mm(board)), height_mm - unprinted_mm - used_mm);
    cairo_set_source_rgb(page, 1, 1, 1);
    cairo_paint(page);
    cairo_set_source_rgb(page, 0, 0, 0);
    cairo_scale(page, points_per_mm, points_per_mm);
    cairo_translate(page, (width_mm - lk_board_length_mm(board)) / 2, top_mm - lk_board_line_mm(board, -1));
    draw_ink(page, board);
    const double caption_top_mm = lk_board_line_mm(board, lk_board_down(board)) + margin_mm(board);
    draw_length(page, lk_board_length_mm(board), caption_top_mm);
    draw_words(page, board, caption_top_mm + 5, width_mm - 2 * unprinted_mm);
}

// lk_file_finish reports a failed write, with its cause.
static cairo_status_t write_out(void *file, const unsigned char *bytes, unsigned count) {
    (void)fwrite(bytes, 1, count, file);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_status_t write_sheet(FILE *file, bool svg, const lk_board *board, lk_paper paper) {
    const bool wide = fitting_square_mm(board, paper.long_mm, paper.short_mm) >
                      fitting_square_mm(board, paper.short_mm, paper.long_mm);
    const double width_mm = wide ? paper.long_mm : paper.short_mm,
                 height_mm = wide ? paper.short_mm : paper.long_mm;
    cairo_surface_t *surface =
        (svg ? cairo_svg_surface_create_for_stream : cairo_pdf_surface_create_for_stream)(
            write_out, file, width_mm * points_per_mm, height_mm * points_per_mm);
    if (svg) cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PT);
    cairo_t *page = cairo_create(surface);
    draw_sheet(page, board, width_mm, height_mm);
    cairo_status_t status = cairo_status(page);
    cairo_destroy(page);
    cairo_surface_finish(surface);
    if (!status) status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    return status;
}

static lk_status check_request(const char *path, const lk_board *board, lk_paper paper, lk_error *err) {
    struct stat found;
    if (!lstat(path, &found))
        return lk_fail(err, LK_BAD_INPUT, "%s: already exists; remove it, or choose another name", path);
    if (board->square_mm > most_square_mm(board, paper))
        return lk_fail(err, LK_BAD_INPUT, "%s: squares of %g mm do not fit on paper of %gx%g mm; %g mm do",
                       path, board->square_mm, paper.long_mm, paper.short_mm,
                       lk_board_largest_square_mm(board, paper));
    if (!(board->square_mm >= least_square_mm))
        return lk_fail(err, LK_BAD_INPUT, "%s: squares of %g mm are too small to print; the least is %g mm",
                       path, board->square_mm, least_square_mm);
    return LK_OK;
}

lk_status lk_board_print(const char *path, const lk_board *board, lk_paper paper, lk_error *err) {
    const char *ending = lk_extension(path);
    if (!lk_has_extension(path, ".pdf") && !lk_has_extension(path, ".svg"))
        return lk_fail(err, LK_BAD_INPUT, "%s: expected a name that ends in .pdf or .svg", path);
    char partial[PATH_MAX];
    lk_status status = check_request(path, board, paper, err);
    if (!status) status = lk_file_partial(partial, path, err);
    if (status) return status;
    FILE *file;
    LK_TRY(lk_file_create(&file, partial, err));
    const cairo_status_t drawn = write_sheet(file, !strcasecmp(ending, ".svg"), board, paper);
    LK_TRY(lk_file_finish(file, path, err));
    if (drawn) status = lk_fail(err, LK_IO_FAILED, "%s: %s", path, cairo_status_to_string(drawn));
done:
    return lk_file_put_in_place(partial, path, status, err);
}
