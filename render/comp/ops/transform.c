// Scale, turn and shift about a centre, and then a track's motion; or four corners pinned to four places.
#include "render/comp/ops/table.h"
#include "render/comp/ops/warp.h"

typedef struct {
    float translate[2], rotate, scale[2], centre[2];
    float top_left[2], top_right[2], bottom_right[2], bottom_left[2];
    const lk_track2d *track;
    bool invert;
    lk_warp_options warp;
} settings;

#define PLACE(field, start)                                                                                  \
    { LK_PARAM(field, NUMBERS), LK_RANGE(start, -LK_FAR_PX, LK_FAR_PX) }
#define SHARED                                                                                               \
    {LK_PARAM(track, TRACK), .required = false}, {LK_PARAM(invert, FLAG), .initial = 0}, LK_WARP_PARAMS

static const lk_param transform_params[] = {
    PLACE(translate, 0), PLACE(rotate, 0), {LK_PARAM(scale, NUMBERS), LK_RANGE(1, -1000, 1000)},
    PLACE(centre, NAN),  SHARED,           {0}};
static const lk_param pin_params[] = {PLACE(top_left, NAN),
                                      PLACE(top_right, NAN),
                                      PLACE(bottom_right, NAN),
                                      PLACE(bottom_left, NAN),
                                      SHARED,
                                      {0}};

static void draw(const lk_step *step, lk_homography map) {
    const settings *s = step->settings;
    if (s->invert && !lk_homography_invert(&map, map)) map = (lk_homography){0};
    lk_picture_warp(step, step->in[0], map, &s->warp);
}

static lk_status transform(lk_step *step, lk_error *err) {
    const settings *s = step->settings;
    const double x = isnan(s->centre[0]) ? 0.5 * (step->in[0]->width - 1) : s->centre[0];
    const double y = isnan(s->centre[0]) ? 0.5 * (step->in[0]->height - 1) : s->centre[1];
    // Anticlockwise as it is shown, whatever the pixels' shape.
    const double cosine = cos(s->rotate * M_PI / 180), sine = sin(s->rotate * M_PI / 180),
                 aspect = step->pixel_aspect;
    const lk_homography turn = {{{cosine * s->scale[0], sine * s->scale[1] / aspect, x + s->translate[0]},
                                 {-sine * s->scale[0] * aspect, cosine * s->scale[1], y + s->translate[1]},
                                 {0, 0, 1}}};
    lk_homography motion;
    const lk_status status = lk_step_motion(&motion, step, s->track, err);
    if (!status)
        draw(step, lk_homography_compose(motion, lk_homography_compose(turn, lk_homography_shift(-x, -y))));
    return status;
}

// The outer corners of the corner pixels.
static void find_corners(lk_vec2 out[4], const lk_image *image) {
    for (int i = 0; i < 4; i++)
        out[i] = (lk_vec2){(i == 1 || i == 2 ? (float)image->width : 0) - 0.5f,
                           (i >= 2 ? (float)image->height : 0) - 0.5f};
}

// A corner that is not given is the track's own point, or else the frame's corner.
static lk_status pin(lk_homography *out, const settings *s, const lk_image *flat, const lk_image *frame,
                     double time, lk_error *err) {
    const float *given[4] = {s->top_left, s->top_right, s->bottom_right, s->bottom_left};
    lk_vec2 from[4], to[4];
    find_corners(from, flat), find_corners(to, frame);
    if (s->track && lk_track2d_point_count(s->track) == 4)
        lk_track2d_points(to, s->track, s->track->reference);
    for (int i = 0; i < 4; i++)
        if (!isnan(given[i][0])) to[i] = (lk_vec2){given[i][0], given[i][1]};
    if (lk_homography_between(out, from, to, 4)) return LK_OK;
    return lk_fail(err, LK_BAD_INPUT, "the corners do not make a convex shape at frame %g", time);
}

static lk_status corner_pin(lk_step *step, lk_error *err) {
    const settings *s = step->settings;
    lk_homography pinned, motion;
    lk_status status = pin(&pinned, s, s->invert ? &step->out : step->in[0],
                           s->invert ? step->in[0] : &step->out, step->time, err);
    if (!status) status = lk_step_motion(&motion, step, s->track, err);
    if (!status) draw(step, lk_homography_compose(motion, pinned));
    return status;
}

// The frame's size is not known here, so corners that are left to it are checked when they are drawn.
static lk_status check_corners(const void *own, int frame, lk_error *err) {
    const settings *s = own;
    const lk_image any = {.width = 1, .height = 1};
    lk_homography pinned;
    return isnan(s->top_left[0] + s->top_right[0] + s->bottom_right[0] + s->bottom_left[0])
               ? LK_OK
               : pin(&pinned, s, &any, &any, frame, err);
}

const lk_op lk_op_transform = {.name = "transform",
                               .inputs = {{.name = "input", .any_size = true}, LK_INPUT_LIKE},
                               LK_OP_SETTINGS(transform_params),
                               .moves = true,
                               .run = transform};
const lk_op lk_op_corner_pin = {.name = "corner_pin",
                                .inputs = {{.name = "input", .any_size = true}, LK_INPUT_LIKE},
                                LK_OP_SETTINGS(pin_params),
                                .moves = true,
                                .check_frame = check_corners,
                                .run = corner_pin};
