#include "cli/face_options.h"

#include "cli/clip_options.h"
#include "cli/command.h"
#include "cli/values.h"
#include "core/landmarks.h"

enum { OPTION_RATE = 0x300, OPTION_FOCAL, OPTION_SENSOR, OPTION_POINT, OPTION_HOLDOUT };

static const struct argp_option options[] = {
    {"rate", OPTION_RATE, "FPS", 0, "Frames a second (default: a video's own, or 24)", 0},
    {"focal", OPTION_FOCAL, "MM", 0, "The lens's focal length (default: solved)", 0},
    {"sensor", OPTION_SENSOR, "MM", 0, "The width of the picture on the sensor (default: 36)", 0},
    {"point", OPTION_POINT, "LANDMARK=X,Y", 0,
     "Where the face is, if it is not found: two or more, such as nose_tip=960,540", 0},
    {"holdout", OPTION_HOLDOUT, "FOOTAGE", 0, "A matte of what passes in front of the face", 0},
    {0}};

static void read_point(lk_face_order *order, char *text, const struct argp_state *state) {
    char *x = lk_command_split(text, "="), *y = x ? lk_command_split(x, ",") : NULL;
    if (!y) argp_error(state, "--point %s: expected a landmark and a pixel, such as nose_tip=960,540", text);
    const int landmark = lk_landmark_find(text);
    if (landmark < 0)
        argp_error(state, "--point: \"%s\" is neither a landmark's name nor a number from 0 to %d", text,
                   LK_LANDMARK_COUNT - 1);
    for (int i = 0; i < order->point_count; i++)
        if (order->points[i].landmark == landmark) argp_error(state, "--point: %s is given twice", text);
    order->points[order->point_count].landmark = landmark;
    order->points[order->point_count++].pixel =
        (lk_vec2){(float)lk_command_number(state, "--point's x", x, 0, LK_FOOTAGE_MAX_SIDE),
                  (float)lk_command_number(state, "--point's y", y, 0, LK_FOOTAGE_MAX_SIDE)};
}

static error_t parse(int key, char *text, struct argp_state *state) {
    lk_face_order *order = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &order->clip;
        return 0;
    case OPTION_RATE:
        order->frames_per_s = lk_command_rate(state, text);
        return 0;
    case OPTION_FOCAL:
        order->focal_mm = (float)lk_command_number(state, "--focal", text, 1, 5000);
        return 0;
    case OPTION_SENSOR:
        order->sensor_mm = (float)lk_command_number(state, "--sensor", text, 1, 300);
        return 0;
    case OPTION_POINT:
        read_point(order, text, state);
        return 0;
    case OPTION_HOLDOUT:
        order->holdout = text;
        return 0;
    case ARGP_KEY_ARG:
        if (order->actor) return ARGP_ERR_UNKNOWN;
        order->actor = text;
        return 0;
    case ARGP_KEY_END:
        lk_command_require(state, order->clip.name, "the actor, and then the footage");
        if (order->point_count == 1 || (order->clip.point_frame >= 0 && !order->point_count))
            argp_error(state, "give --point for two or more landmarks");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp lk_face_parser = {.options = options,
                                    .parser = parse,
                                    .children = (const struct argp_child[]){{.argp = &lk_clip_parser}, {0}}};
