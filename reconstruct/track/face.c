#include "reconstruct/track/face.h"

#include "core/image/statistics.h"
#include "reconstruct/track/find.h"
#include "reconstruct/track/results.h"

enum { FOCAL_FRAMES = 3, LONGEST_GAP = 4, SEARCH_EVERY = 12 };

#define LEAST_LIKENESS 0.4f // below it, the face is lost
#define LEAST_IN_VIEW 0.2f
#define DOUBTFUL 0.85f     // of the last frame's likeness: a search may then do better
#define WEAK_LIKENESS 0.6f // it may be a false match, so the search is repeated now and then
#define MOMENTUM 0.7f
#define FARTHEST_MISS_MM 10.0f
#define WIDEST 0.3f // focal lengths that can be solved, in picture widths
#define LONGEST 12.0f

typedef struct {
    lk_face_shot shot;
    const lk_job *job;
    lk_job quiet;
    bool solve_focal;
    int start; // the frame that the points are in, or -1
} tracking;

static bool holds_face(const lk_face_aligner *a) {
    return a->likeness >= LEAST_LIKENESS && a->in_view >= LEAST_IN_VIEW;
}

// Aligns from `state`, and keeps the result if the frame has no better one.
static lk_status try_from(tracking *t, int index, lk_face_state state, bool fresh, lk_error *err) {
    lk_face_aligner *a = t->shot.aligner;
    lk_face_frame *frame = &t->shot.frames[index];
    lk_status status = LK_OK;
    if (fresh)
        status =
            lk_face_align(&state, a, &t->shot.plate, (lk_face_align_options){.fresh = true}, &t->quiet, err);
    if (!status)
        status = lk_face_align(&state, a, &t->shot.plate,
                               (lk_face_align_options){.solve_focal = t->solve_focal}, &t->quiet, err);
    if (status || !holds_face(a) || frame->likeness >= a->likeness) return status;
    lk_face_light_remember(&a->light);
    return lk_face_frame_keep(frame, &state, a, err);
}

static lk_status try_points(tracking *t, int index, lk_error *err) {
    const lk_face_order *order = t->shot.order;
    lk_face_point points[LK_LANDMARK_COUNT];
    lk_face_state state;
    float miss_px;
    for (int i = 0; i < order->point_count; i++)
        points[i] = (lk_face_point){t->shot.look->actor.head.landmarks[order->points[i].landmark],
                                    order->points[i].pixel};
    const lk_status status = lk_face_align_points(&state, &miss_px, t->shot.aligner, points,
                                                  order->point_count, t->shot.focal_px, &t->quiet, err);
    if (status) return status;
    if (miss_px * lk_face_mm_per_px(&state) > FARTHEST_MISS_MM)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: no pose puts the actor's landmarks within %.0f pixels of the points; left and "
                       "right are the performer's own",
                       order->clip.name, miss_px);
    return try_from(t, index, state, true, err);
}

static lk_status try_search(tracking *t, int index, lk_error *err) {
    lk_face_aligner *a = t->shot.aligner;
    const lk_face_light light = a->light;
    const float before = t->shot.frames[index].likeness;
    lk_face_state state;
    float likeness;
    lk_status status = lk_face_find(&state, &likeness, a, &t->shot.plate, t->shot.focal_px, &t->quiet, err);
    if (!status && likeness >= 0.7f * LEAST_LIKENESS) status = try_from(t, index, state, true, err);
    if (t->shot.frames[index].likeness == before) a->light = light;
    return status;
}

// The state that follows frame `from`, going in `direction`.
static lk_face_state predict(const lk_face_shot *shot, int from, int direction) {
    const int second = from - direction;
    lk_face_state state = shot->frames[from].state;
    if (second < 0 || second >= shot->frame_count || !shot->frames[second].evidence) return state;
    const lk_face_state *before = &shot->frames[second].state;
    const lk_vec3 shift_mm =
        lk_sub(state.middle_mm, lk_scale(before->middle_mm, state.middle_mm.z / before->middle_mm.z));
    state.rotation = lk_rotation_mix(before->rotation, state.rotation, 1 + MOMENTUM);
    state.middle_mm = lk_add_scaled(state.middle_mm, shift_mm, MOMENTUM);
    return state;
}

static lk_status track_frame(tracking *t, int index, lk_error *err) {
    lk_face_shot *shot = &t->shot;
    const lk_face_frame *frames = shot->frames;
    int last = index - 1;
    lk_status status;
    LK_TRY(lk_face_shot_load(shot, index, index, &t->quiet, err));
    if (index == t->start) return try_points(t, index, err);
    while (last >= 0 && !frames[last].evidence) last = index - last > LONGEST_GAP ? -1 : last - 1;
    if (last >= 0) LK_TRY(try_from(t, index, predict(shot, last, 1), false, err));
    if (last < 0 || frames[index].likeness < DOUBTFUL * frames[last].likeness || !frames[index].evidence ||
        (frames[index].likeness < WEAK_LIKENESS && index % SEARCH_EVERY == 0))
        status = try_search(t, index, err);
done:
    return status;
}

// Goes back from a frame through those that were lost or match much worse, for as long as that improves them.
static lk_status mend_before(tracking *t, int index, lk_error *err) {
    lk_face_shot *shot = &t->shot;
    const float poor = DOUBTFUL * shot->frames[index].likeness;
    lk_status status = LK_OK;
    int earliest = index;
    while (earliest && shot->frames[earliest - 1].likeness < poor) earliest--;
    if (earliest == index) return LK_OK;
    const lk_face_light light = shot->aligner->light;
    for (int i = index - 1, from = index; i >= earliest && from - i <= LONGEST_GAP + 1; i--) {
        const float before = shot->frames[i].likeness;
        LK_TRY(lk_job_check(t->job, err));
        LK_TRY(lk_face_shot_load(shot, i, earliest, &t->quiet, err));
        LK_TRY(try_from(t, i, predict(shot, from, -1), false, err));
        if (DOUBTFUL * shot->frames[i].likeness > before) from = i;
    }
    shot->aligner->light = light;
done:
    return status;
}

// Each of the first few frames that show the face solves it alone. Their median serves until all are
// smoothed. `found` is the first of them.
static lk_status solve_focal(int *found, tracking *t, lk_error *err) {
    lk_face_shot *shot = &t->shot;
    float widths[FOCAL_FRAMES];
    int count = 0, first = -1;
    lk_status status = LK_OK;
    t->solve_focal = true;
    for (int i = lk_max_int(t->start, 0); i < shot->frame_count && count < FOCAL_FRAMES; i++) {
        LK_TRY(lk_job_step(t->job, "Solving the focal length", 0, err));
        LK_TRY(track_frame(t, i, err));
        if (!shot->frames[i].evidence) continue;
        if (!count) first = i;
        widths[count++] = shot->frames[i].state.focal_px / lk_face_shot_width_px(shot);
    }
    t->solve_focal = false;
    *found = count ? first : shot->frame_count;
    if (!count) return LK_OK;
    shot->focal_px = lk_clamp(lk_select(widths, count, 0.5f), WIDEST, LONGEST) * lk_face_shot_width_px(shot);
    lk_face_state state = shot->frames[first].state;
    state.middle_mm.z *= shot->focal_px / state.focal_px, state.focal_px = shot->focal_px;
    for (int i = 0; i < shot->frame_count; i++)
        free(shot->frames[i].evidence), shot->frames[i] = (lk_face_frame){0};
    LK_TRY(lk_face_shot_load(shot, first, first, &t->quiet, err));
    status = try_from(t, first, state, false, err);
done:
    return status;
}

static lk_status track_frames(tracking *t, lk_error *err) {
    lk_face_shot *shot = &t->shot;
    const bool solving = !(shot->order->focal_mm > 0);
    int first = lk_max_int(t->start, 0), found = 0;
    lk_status status = solving ? solve_focal(&first, t, err) : LK_OK;

    for (int i = first; !status && i < shot->frame_count; i++) {
        char text[64];
        (void)snprintf(text, sizeof text, "Tracking frame %d", shot->first_frame + i);
        LK_TRY(lk_job_step(t->job, text, (double)(i - first) / (shot->frame_count - first), err));
        if (!shot->frames[i].evidence) LK_TRY(track_frame(t, i, err));
        found += shot->frames[i].evidence != NULL;
        status = mend_before(t, i, err);
    }
    if (!status && !found)
        status = lk_fail(err, LK_BAD_INPUT, "%s: the face of %s was not found%s", shot->order->clip.name,
                         shot->order->actor,
                         t->start < 0 ? "; mark a few landmarks with --point" : " at the points");
done:
    return status;
}

lk_status lk_face_track(json_t **report, const lk_output *output, const lk_face_order *order,
                        const lk_job *job, lk_error *err) {
    tracking t = {.job = job, .quiet = lk_job_quiet(job)};
    lk_face_shot *shot = &t.shot;

    lk_status status;
    *report = NULL;

    LK_TRY(lk_face_shot_open(shot, order, &t.quiet, err));
    t.start = order->point_count ? lk_max_int(order->clip.point_frame - shot->first_frame, 0) : -1;
    LK_TRY(track_frames(&t, err));
    LK_TRY(lk_face_frames_smooth(shot->frames, shot->frame_count, &shot->aligner->model, shot->frames_per_s,
                                 !(order->focal_mm > 0), &t.quiet, err));
    shot->focal_px = shot->frames->state.focal_px;
    status = lk_face_results_write(report, output, shot, &t.quiet, err);
done:
    if (status) json_decref(*report), *report = NULL;

    lk_face_shot_free(shot);
    return status;
}
