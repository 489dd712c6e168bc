// cli/calibrate/target.c: likeness calibrate target [--board BOARD] [--square MM] [--paper PAPER] [-o FILE]
#include "calib/targets/board_print.h"
#include "cli/calibrate/steps.h"

enum { OPTION_BOARD = 0x100, OPTION_SQUARE, OPTION_PAPER };

typedef struct {
    const char *path, *board_text, *paper_text;
    double square_mm;
    lk_board board;
    lk_paper paper;
} request;

static error_t parse(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
    lk_error err;
    if (key == 'o')
        asked->path = text;
    else if (key == OPTION_BOARD)
        asked->board_text = text;
    else if (key == OPTION_PAPER)
        asked->paper_text = text;
    else if (key == OPTION_SQUARE)
        asked->square_mm = lk_command_number(state, "--square", text, 0.5, 1000);
    else if (key != ARGP_KEY_END)
        return ARGP_ERR_UNKNOWN;
    else if (lk_board_parse(&asked->board, asked->board_text, asked->square_mm, &err) ||
             lk_paper_parse(&asked->paper, asked->paper_text, &err))
        argp_error(state, "%s", err.message);
    return 0;
}

static const struct argp_option options[] = {
    {"board", OPTION_BOARD, "BOARD", 0,
     "A grid of AprilTags such as tags:6x4 (the default), or a chessboard's inner corners such as 9x6", 0},
    {"square", OPTION_SQUARE, "MM", 0, "The side of a tag or a square (default: the largest that fits)", 0},
    {"paper", OPTION_PAPER, "PAPER", 0,
     "a5 to a0, letter, legal, tabloid, or millimetres such as 300x400 (default: a4)", 0},
    {"output", 'o', "FILE", 0, "The PDF or SVG file to write, which must be new (default: target.pdf)", 0},
    {0}};

static const struct argp parser = {.options = options,
                                   .parser = parse,
                                   .doc = "Write a target to print, for 'likeness calibrate cameras'."
                                          "\vTags may be partly hidden or out of the picture, which suits "
                                          "several cameras. A chessboard must be "
                                          "seen whole, but can be smaller in the picture and more blurred."};

lk_status lk_calibrate_target(lk_command *command, int argc, char **argv, lk_error *err) {
    request asked = {.path = "target.pdf", .board_text = "tags:6x4", .paper_text = "a4"};
    lk_command_parse(command, &parser, argc, argv, &asked);
    lk_board *board = &asked.board;
    if (asked.square_mm == 0) board->square_mm = lk_board_largest_square_mm(board, asked.paper);
    lk_status status = lk_board_print(asked.path, board, asked.paper, err);
    if (status) return status;
    char name[32];
    lk_board_name(name, board);
    const double length_mm = lk_board_length_mm(board);
    if (command->json)
        return lk_command_print_result(command, asked.path,
                                       json_pack("{ss so so}", "board", name, "square_mm",
                                                 lk_json_from_float((float)board->square_mm), "length_mm",
                                                 lk_json_from_float((float)length_mm)),
                                       err);
    printf("Wrote %s: %s, with a side of %g mm.\n", asked.path, name, board->square_mm);
    printf("Print it at 100%%, and measure between the ticks, which should be %.2f mm apart. Then run\n",
           length_mm);
    printf("  likeness calibrate cameras --board %s --length MM ...\n", name);
    if (lk_board_turns(board) > 1)
        printf(
            "This board looks the same upside down. One with an even and an odd side, like 9x6, does not.\n");
    return LK_OK;
}
