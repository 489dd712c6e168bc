// cli/track/points.c: likeness track points|plane FOOTAGE -o FILE.json
#include "cli/track/kinds.h"
#include "cli/values.h"
#include "core/formats/json_text.h"
#include "render/tracker/quad.h"
#include "render/tracker/tracker.h"

enum {
    OPTION_POINT = 0x100,
    OPTION_POINTS_AT,
    OPTION_FRAMES,
    OPTION_TRANSFER,
    OPTION_PATCH,
    OPTION_REACH,
    OPTION_AFRESH
};

typedef struct {
    lk_tracker_order order;
    const char *path;
} request;

static const struct argp_option options[] = {
    {"output", 'o', "FILE.json", 0, "The track. If it is there, its corrected keys are kept", 0},
    {"point", OPTION_POINT, "X,Y", 0,
     "A pixel to follow, up to four; or each of a plane's corners, in order round it", 0},
    {"points-at", OPTION_POINTS_AT, "FRAME", 0, "The frame that they are in (default: the first)", 0},
    {"frames", OPTION_FRAMES, "A-B", 0, "The range to track (default: all)", 0},
    {"transfer", OPTION_TRANSFER, "CURVE", 0,
     "The footage's, if its files do not say: linear, srgb, rec709 and others", 0},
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
    int step = 1;
    switch (key) {
    case 'o':
        asked->path = text;
        return 0;
    case OPTION_POINT:
        read_point(order, text, state);
        return 0;
    case OPTION_POINTS_AT:
        order->key_frame = lk_command_count(state, "--points-at", text, 0, LK_FOOTAGE_MAX_FRAME);
        return 0;
    case OPTION_FRAMES:
        lk_command_frames(&order->first_frame, &order->last_frame, &step, state, text, LK_FOOTAGE_MAX_FRAME);
        if (step != 1) argp_error(state, "--frames: every frame of the range is tracked");
        order->has_range = true;
        return 0;
    case OPTION_TRANSFER:
        order->footage_options.transfer =
            (lk_transfer)lk_command_choice(state, "--transfer", text, lk_transfer_names, "");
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
    case ARGP_KEY_ARG:
        if (order->footage)
            argp_error(state, "\"%s\" is one too many: name a sequence once, as in plate.####.exr", text);
        order->footage = text;
        return 0;
    case ARGP_KEY_END:
        if (!order->footage) argp_error(state, "name the footage");
        if (!asked->path || !*asked->path) argp_error(state, "name the track with -o FILE.json");
        if (order->planar && order->point_count % 4)
            argp_error(state, "give --point for each of the plane's four corners");
        if (order->key_frame >= 0 && !order->point_count) argp_error(state, "--points-at needs --point");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "FOOTAGE --point X,Y... -o FILE.json",
    .doc = "Follow points, or a plane, through a video or a sequence such as plate.####.exr, for 'likeness "
           "comp'."
           "\vTo correct a frame, run it again with that frame's points and --points-at."};

static lk_status print_result(lk_command *command, const lk_track2d *track, const char *path, lk_error *err) {
    const double elapsed_s = lk_command_end_progress(command);
    json_t *lost = json_array();
    int keys = 0;
    for (int i = 0; i < track->points.count; i++) {
        keys += track->corrected[i];
        if (track->confidence[i] < LK_LEAST_CONFIDENCE)
            lost = lk_json_append(lost, json_integer((json_int_t)track->points.times[i]));
    }
    if (command->json)
        return lk_command_print_json(json_pack("{so si si so so}", "file", lk_json_from_text(path), "frames",
                                               track->points.count, "keys", keys, "lost", lost, "seconds",
                                               lk_json_from_float((float)elapsed_s)),
                                     err);
    printf("Wrote %s in %.1f s: %d frames from %d key%s\n", path, elapsed_s, track->points.count, keys,
           keys == 1 ? "" : "s");
    if (json_array_size(lost))
        printf("Something was hidden or lost in %zu, from frame %d; its place there is a guess\n",
               json_array_size(lost), (int)json_integer_value(json_array_get(lost, 0)));
    json_decref(lost);
    return LK_OK;
}

static lk_status run(lk_command *command, bool planar, int argc, char **argv, lk_error *err) {
    request asked = {
        .order = {
            .planar = planar, .key_frame = -1, .patch_px = LK_USUAL_PATCH_PX, .reach_px = LK_USUAL_REACH_PX}};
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
