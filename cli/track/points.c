// cli/track/points.c: likeness track points|plane FOOTAGE -o FILE.json
#include "cli/clip_options.h"
#include "cli/track/kinds.h"
#include "cli/values.h"
#include "render/tracker/quad.h"
#include "render/tracker/tracker.h"

enum { OPTION_POINT = 0x100, OPTION_PATCH, OPTION_REACH, OPTION_AFRESH };

typedef struct {
    lk_tracker_order order;
    const char *path;
} request;

static const struct argp_option options[] = {
    {"output", 'o', "FILE.json", 0, "The track. If it is there, its corrected keys are kept", 0},
    {"point", OPTION_POINT, "X,Y", 0,
     "A pixel to follow, up to four; or each of a plane's corners, clockwise from its top left", 0},
    {"patch", OPTION_PATCH, "PIXELS", 0, "The side of the square that is matched round a point (default: 31)",
     0},
    {"reach", OPTION_REACH, "PIXELS", 0, "How far to search in each frame (default: 48)", 0},
    {"afresh", OPTION_AFRESH, 0, 0, "Drop the keys of the track that is there", 0},
    {0}};

static void read_point(lk_tracker_order *order, char *text, const struct argp_state *state) {
    const char *y = lk_command_split(text, ",");
    if (!y) argp_error(state, "--point is \"%s\", expected a pixel such as 960,540", text);
    if (order->point_count == LK_TRACK2D_MAX_POINTS) argp_error(state, "a track has at most four points");
    const double most = LK_FOOTAGE_MAX_SIDE;
    order->points[order->point_count++] =
        (lk_vec2){(float)lk_command_number(state, "--point's x", text, -most, 2 * most),
                  (float)lk_command_number(state, "--point's y", y, -most, 2 * most)};
}

static error_t parse(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
    lk_tracker_order *order = &asked->order;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &order->clip;
        return 0;
    case 'o':
        asked->path = text;
        return 0;
    case OPTION_POINT:
        read_point(order, text, state);
        return 0;
    case OPTION_PATCH:
        order->patch_px = lk_command_count(state, "--patch", text, 7, 1024);
        return 0;
    case OPTION_REACH:
        order->reach_px = lk_command_count(state, "--reach", text, 1, 1024);
        return 0;
    case OPTION_AFRESH:
        order->afresh = true;
        return 0;
    case ARGP_KEY_END:
        lk_command_require(state, order->clip.name, "the footage");
        lk_command_require(state, asked->path, "the track with -o FILE.json");
        if (!lk_has_extension(asked->path, ".json"))
            argp_error(state,
                       "a track's name ends in .json; 'likeness track export' makes other files of it");
        if (order->planar && order->point_count % 4)
            argp_error(state, "give --point for each of the plane's four corners");
        if (order->clip.point_frame >= 0 && !order->point_count)
            argp_error(state, "--points-at needs --point");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &lk_clip_parser}, {0}},
    .args_doc = "FOOTAGE --point X,Y... -o FILE.json",
    .doc = "Follow points, or a plane, through a video or a sequence such as plate.####.exr, for 'likeness "
           "comp'."
           "\vTo correct a frame, run it again with that frame's points and --points-at."};

static lk_status print_result(lk_command *command, const lk_track2d *track, const char *path, lk_error *err) {
    json_t *lost = json_array();
    int keys = 0;
    for (int i = 0; i < track->points.count; i++) {
        keys += track->corrected[i];
        if (track->confidence[i] < LK_LEAST_CONFIDENCE)
            lost = lk_json_append(lost, json_integer((json_int_t)track->points.times[i]));
    }
    if (command->json)
        return lk_command_print_result(
            command, path, json_pack("{si si so}", "frames", track->points.count, "keys", keys, "lost", lost),
            err);
    lk_command_print_wrote(command, path);
    printf(": %d frame%s from %d key%s\n", track->points.count, lk_plural((size_t)track->points.count), keys,
           lk_plural((size_t)keys));
    if (json_array_size(lost))
        printf("Something was hidden or lost in %zu frame%s, from frame %d; its place there is a guess\n",
               json_array_size(lost), lk_plural(json_array_size(lost)),
               (int)json_integer_value(json_array_get(lost, 0)));
    json_decref(lost);
    return LK_OK;
}

static lk_status run(lk_command *command, bool planar, int argc, char **argv, lk_error *err) {
    request asked = {
        .order = {.planar = planar, .patch_px = LK_USUAL_PATCH_PX, .reach_px = LK_USUAL_REACH_PX}};
    lk_track2d track;
    lk_command_parse(command, &parser, argc, argv, &asked);
    lk_status status = lk_tracker_run(&track, asked.path, &asked.order, &command->job, err);
    if (!status) status = print_result(command, &track, asked.path, err);
    lk_track2d_free(&track);
    return status;
}

lk_status lk_track_points(lk_command *command, int argc, char **argv, lk_error *err) {
    return run(command, false, argc, argv, err);
}

lk_status lk_track_plane(lk_command *command, int argc, char **argv, lk_error *err) {
    return run(command, true, argc, argv, err);
}
