// render/comp/op.h: what an operation declares, and what it is given to work on.
//
// Every picture is four planes of premultiplied linear RGBA. An operation keeps its settings in a struct of
// its own, and lists that struct's fields as parameters. Reading, checking, keyframes, eyes, masks and motion
// blur are done for it.
#pragma once
#include "core/formats/track2d.h"
#include "core/job.h"
#include "render/comp/pool.h"

typedef enum {
    LK_PARAM_NUMBERS, // floats, which may be keyed or differ between the eyes
    LK_PARAM_FIXED,   // floats that may not
    LK_PARAM_SHUTTER, // two floats: when it opens and closes
    LK_PARAM_WHOLE,   // ints
    LK_PARAM_CHOICE,  // an int
    LK_PARAM_FLAG,    // a bool
    LK_PARAM_TEXT,    // a string, or NULL
    LK_PARAM_FILE,    // likewise, found from the graph's folder
    LK_PARAM_TRACK,   // a pointer to this eye's lk_track2d, or NULL
    LK_PARAM_OUTLINE, // an lk_outline_points
} lk_param_kind;

// A list of these ends with a zeroed one.
typedef struct {
    const char *name;
    size_t offset, bytes;
    lk_param_kind kind;
    float initial, least, most; // an initial value beyond the range, or NaN, tells that none was given
    const char *const *choices;
    bool required;
} lk_param;

// A field of the file's `settings` type, as in {LK_PARAM(gain, NUMBERS), LK_RANGE(1, 0, 100)}.
#define LK_PARAM_OF(type, field, what)                                                                       \
#field, offsetof(type, field), sizeof(((type *)0)->field), LK_PARAM_##what
#define LK_PARAM(field, what) LK_PARAM_OF(settings, field, what)
#define LK_RANGE(start, low, high) .initial = (start), .least = (low), .most = (high)

#define LK_FAR_PX 1e6f
#define LK_BRIGHTEST 65504.0f

// A point of a closed Bezier outline. Its handles are offsets from it.
typedef struct {
    lk_vec2 at, in, out;
    float feather; // times the shape's
} lk_outline_point;

typedef struct {
    int count;
    lk_outline_point *points;
} lk_outline_points;

enum { LK_OP_INPUTS = 3, LK_MASK_INPUT = LK_OP_INPUTS, LK_STEP_SCRATCH = 6 };

typedef struct {
    const char *name;
    bool optional;
    bool any_size; // else it must be as large as the result
    enum { LK_FOR_PIXELS, LK_FOR_MEASURING, LK_FOR_FORMAT } use;
} lk_op_input;

#define LK_INPUT_LIKE                                                                                        \
    { .name = "like", .optional = true, .any_size = true, .use = LK_FOR_FORMAT }

// What is known of a node's result before any pixel is.
typedef struct {
    int width, height;
    float pixel_aspect;
    bool stereo, varies;         // between the eyes, and over time
    int first_frame, last_frame; // of the footage that it comes from; the last is -1 if that has no range
    double rate;                 // 0 if not known
} lk_node_facts;

typedef struct {
    void *settings;
    const lk_image *in[LK_OP_INPUTS + 1]; // NULL where there is none
    lk_image out;
    int frame, eye;
    double time; // within the shutter
    float pixel_aspect;
    const lk_job *job;
    lk_pool *pool;
    lk_image scratch[LK_STEP_SCRATCH];
    int scratch_count;
} lk_step;

typedef struct {
    const char *name;
    lk_op_input inputs[LK_OP_INPUTS];
    const lk_param *params;
    size_t settings_bytes;
    bool in_place; // `out` starts as the first input, which may then be that very picture
    bool masked;   // it takes `mask` and `mix`, which fade the result back to the first input
    bool moves;    // it takes `shutter`, and is then run at several times

    // Each is optional. `facts` starts as the first input's, and `inputs` has NULL for those that are absent.
    lk_status (*prepare)(lk_node_facts *facts, void *settings, const lk_node_facts *const *inputs,
                         lk_error *err);
    lk_status (*check_frame)(const void *settings, int frame, lk_error *err);
    // Looks at the left eye's inputs, once or in each frame, and notes in the settings what it finds. `out`
    // is empty.
    lk_status (*measure)(lk_step *step, lk_error *err);
    // The work: on the whole picture; else on a row; else in place on a run of colours that are not
    // premultiplied.
    lk_status (*run)(lk_step *step, lk_error *err);
    void (*row)(const lk_step *step, int y);
    void (*color)(const void *settings, float *r, float *g, float *b, int count);
    void (*release)(void *settings);
} lk_op;

#define LK_OP_SETTINGS(list) .params = (list), .settings_bytes = sizeof(settings)

// Planes that last until the step ends, as large as `like`. The pixels are whatever they were.
LK_MUST_CHECK lk_status lk_step_scratch(lk_image *out, lk_step *step, const lk_image *like, int channels,
                                        lk_error *err);

// The same, holding a copy of `count` planes from `first` on.
LK_MUST_CHECK lk_status lk_step_copy(lk_image *out, lk_step *step, const lk_image *image, int first,
                                     int count, lk_error *err);

// Runs the operation's work on all of step->out.
LK_MUST_CHECK lk_status lk_step_work(lk_step *step, const lk_op *op, lk_error *err);

// Gives back the scratch.
void lk_step_end(lk_step *step);

// Sets a generator's size from its `size` parameter, unless that is 0 and an input has given it one.
LK_MUST_CHECK lk_status lk_facts_set_size(lk_node_facts *facts, const int size[2], lk_error *err);

// How far the track has moved at the step's time; nowhere, if it is NULL.
LK_MUST_CHECK lk_status lk_step_motion(lk_homography *out, const lk_step *step, const lk_track2d *track,
                                       lk_error *err);

// A picture's four rows at one height.
typedef struct {
    float *r, *g, *b, *a;
} lk_rgba_row;

LK_INLINE lk_rgba_row lk_rgba_at(const lk_image *image, int y) {
    return (lk_rgba_row){lk_image_row(image, 0, y), lk_image_row(image, 1, y), lk_image_row(image, 2, y),
                         lk_image_row(image, 3, y)};
}

// Shares the loop that follows among the threads of the local `step`.
#define LK_EACH_ROW _Pragma("omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(step->job))")
