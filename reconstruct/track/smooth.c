#include "reconstruct/track/smooth.h"

#include "core/image/statistics.h"
#include "core/memory.h"
#include "core/solve/bounded.h"

enum { SWEEPS = 24 };

// Accelerations that are usual, at 24 frames a second. Turns and shifts include a hand-held camera's.
#define TURN_RAD 0.004
#define SHIFT_MM 4.0
#define WEIGHT 0.1
#define BLINK 0.7 // a lid falls within two frames
#define MOST_ZOOM 0.25
#define SPEED_SHARE                                                                                          \
    0.02 // of that stiffness also resists speed, so that nothing runs away past the last good frame

lk_status lk_face_frame_keep(lk_face_frame *frame, const lk_face_state *state, const lk_face_aligner *aligner,
                             lk_error *err) {
    const lk_face_equations *e = &aligner->equations;
    free(frame->evidence);
    *frame = (lk_face_frame){.state = *state, .likeness = aligner->likeness, .in_view = aligner->in_view};
    if (LK_ALLOCATE(frame->evidence, e->count * (e->count + 3) / 2, err)) return LK_NO_MEMORY;
    float *next = frame->evidence;
    for (int u = 0; u < e->count; u++) *next++ = (float)e->right[u];
    for (int u = 0; u < e->count; u++)
        for (int w = 0; w <= u; w++) *next++ = (float)e->matrix[u * e->count + w];
    return LK_OK;
}

typedef struct {
    const lk_face_frame *frames;
    int count, n;
    double *steps; // from each frame's own state, frame by frame
    double stiffness[LK_FACE_MOST_UNKNOWNS];
    double zoom[2]; // the least and the most
} curves;

// How far frame `to` lies from the state of frame `from`, in the units of a step.
static void find_offset(double *out, const curves *c, int from, int to) {
    const lk_face_state *a = &c->frames[from].state, *b = &c->frames[to].state;
    const lk_rotation turn = lk_rotation_compose(b->rotation, lk_rotation_inverse(a->rotation));
    const lk_vec3 turn_rad =
        lk_scale(lk_unit(turn.axis), copysignf(2 * atan2f(lk_length(turn.axis), fabsf(turn.w)), turn.w));
    const lk_vec3 shift_mm = lk_sub(b->middle_mm, a->middle_mm);
    const double rigid[LK_FACE_WEIGHTS] = {turn_rad.x, turn_rad.y, turn_rad.z, shift_mm.x,
                                           shift_mm.y, shift_mm.z, 0};
    for (int u = 0; u < c->n; u++)
        out[u] = c->steps[(size_t)to * (size_t)c->n + (size_t)u] +
                 (u < LK_FACE_WEIGHTS ? rigid[u]
                                      : b->weights[u - LK_FACE_WEIGHTS] - a->weights[u - LK_FACE_WEIGHTS]);
}

// Adds every difference of one order in which frame `at` takes part. `taps` has `length` entries.
static void add_differences(double *matrix, double *right, const curves *c, int at, const double *taps,
                            int length, double share) {
    double offset[LK_FACE_MOST_UNKNOWNS];
    const double *own = c->steps + (size_t)at * (size_t)c->n;
    for (int first = lk_max_int(at - length + 1, 0); first <= at && first + length <= c->count; first++) {
        double others[LK_FACE_MOST_UNKNOWNS] = {0};
        for (int k = 0; k < length; k++) {
            if (first + k == at) continue;
            find_offset(offset, c, at, first + k);
            for (int u = 0; u < c->n; u++) others[u] += taps[k] * offset[u];
        }
        const double tap = taps[at - first];
        for (int u = 0; u < c->n; u++) {
            // A blink or a jerk is far more sudden than usual, and must not be held back.
            const double sudden =
                pow(others[u] + tap * own[u], 2) * c->stiffness[u] / (u < LK_FACE_WEIGHTS ? 4 : 1);
            const double stiffness = share * c->stiffness[u] / (1 + sudden);
            matrix[u * c->n + u] += stiffness * tap * tap, right[u] -= stiffness * tap * others[u];
        }
    }
}

static lk_status settle_frame(const curves *c, int at, double *matrix, lk_error *err) {
    const int n = c->n;
    const lk_face_frame *frame = &c->frames[at];
    const float *next = frame->evidence;
    double right[LK_FACE_MOST_UNKNOWNS], least[LK_FACE_MOST_UNKNOWNS], most[LK_FACE_MOST_UNKNOWNS];
    for (int u = 0; u < n; u++) right[u] = next ? *next++ : 0;
    for (int u = 0; u < n; u++) {
        for (int w = 0; w <= u; w++) matrix[u * n + w] = matrix[w * n + u] = next ? *next++ : 0;
        if (u >= LK_FACE_WEIGHTS)
            right[u] -= lk_weight_cost(matrix[u * n + u], frame->state.weights[u - LK_FACE_WEIGHTS] +
                                                              c->steps[(size_t)at * (size_t)n + (size_t)u]);
        matrix[u * n + u] = matrix[u * n + u] * (1 + 1e-4) + 1e-3 * c->stiffness[u];
        const bool weight = u >= LK_FACE_WEIGHTS;
        least[u] = weight ? -frame->state.weights[u - LK_FACE_WEIGHTS] : -INFINITY;
        most[u] = weight ? 1 + least[u] : INFINITY;
    }
    least[LK_FACE_ZOOM] = c->zoom[0], most[LK_FACE_ZOOM] = c->zoom[1];
    add_differences(matrix, right, c, at, (const double[]){1, -2, 1}, 3, 1);
    add_differences(matrix, right, c, at, (const double[]){1, -1}, 2, SPEED_SHARE);
    return lk_bounded_solve(c->steps + (size_t)at * (size_t)n,
                            &(lk_bounded_problem){n, matrix, right, least, most}, err);
}

// Each frame says what focal length it would like, and all are then held to the median.
static lk_status agree_on_zoom(curves *c, double *matrix, lk_error *err) {
    float *zooms;
    int count = 0;
    lk_status status;
    LK_TRY(LK_ALLOCATE(zooms, c->count, err));
    c->zoom[0] = -MOST_ZOOM, c->zoom[1] = MOST_ZOOM;
    for (int at = 0; at < c->count; at++) {
        if (!c->frames[at].evidence) continue;
        double *step = c->steps + (size_t)at * (size_t)c->n;
        LK_TRY(settle_frame(c, at, matrix, err));
        zooms[count++] = (float)step[LK_FACE_ZOOM], step[LK_FACE_ZOOM] = 0;
    }
    c->zoom[0] = c->zoom[1] = lk_select(zooms, count, 0.5f);
done:
    free(zooms);
    return status;
}

// Lost frames start on a straight line between their neighbours.
static void bridge_gaps(lk_face_frame *frames, int count, int control_count) {
    for (int at = 0, before = -1, after = -1; at < count; at++) {
        if (frames[at].evidence) before = at;
        while (after < at || (after < count && !frames[after].evidence)) after++;
        if (frames[at].evidence) continue;
        const lk_face_state *a = &frames[before < 0 ? after : before].state,
                            *b = &frames[after < count ? after : before].state;
        const float share = (float)(at - before) / (float)(after - before);
        lk_face_state *out = &frames[at].state;
        *out = (lk_face_state){lk_rotation_mix(a->rotation, b->rotation, share),
                               lk_lerp(a->middle_mm, b->middle_mm, share),
                               a->focal_px,
                               {0}};
        for (int k = 0; k < control_count; k++) out->weights[k] = lk_mix(a->weights[k], b->weights[k], share);
    }
}

static double usual_acceleration(const lk_face_model *model, int unknown) {
    if (unknown < LK_FACE_WEIGHTS) return unknown < LK_FACE_SHIFT ? TURN_RAD : SHIFT_MM;
    return model->lids[unknown - LK_FACE_WEIGHTS] == LK_LID_BLINKS ? BLINK : WEIGHT;
}

lk_status lk_face_frames_smooth(lk_face_frame *frames, int count, const lk_face_model *model,
                                double frames_per_s, bool solve_focal, const lk_job *job, lk_error *err) {
    bridge_gaps(frames, count, model->control_count);
    curves c = {.frames = frames, .count = count, .n = LK_FACE_WEIGHTS + model->control_count};
    double *matrix = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(c.steps, (size_t)count * (size_t)c.n, err));
    LK_TRY(LK_ALLOCATE(matrix, c.n * c.n, err));
    for (int u = 0; u < c.n; u++)
        c.stiffness[u] = pow(frames_per_s / 24, 3) / pow(usual_acceleration(model, u), 2);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        LK_TRY(lk_job_check(job, err));
        if (solve_focal && sweep == SWEEPS / 2) LK_TRY(agree_on_zoom(&c, matrix, err));
        for (int i = 0; i < count; i++) LK_TRY(settle_frame(&c, sweep % 2 ? count - 1 - i : i, matrix, err));
    }
    for (int at = 0; at < count; at++)
        lk_face_step(&frames[at].state, c.steps + (size_t)at * (size_t)c.n, c.n);
done:
    free(c.steps);
    free(matrix);
    return status;
}
