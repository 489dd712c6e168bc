#include "acquire/virtual/stage.h"

#include "acquire/virtual/motion.h"
#include "acquire/virtual/rig.h"
#include "core/json.h"

#define MANIFEST "virtual.json"
#define FORMAT "likeness-virtual-session"

// Shoots the frames of `count` moments from `moment` on, a camera at a time.
static lk_status shoot_moments(const lk_output *session, int *shot, const lk_sitting *s, int moment,
                               int count, const lk_job *job, lk_error *err) {
    const lk_frame *frames = s->take.frames;
    const int *moments = s->moments.of_frame;
    lk_status status = LK_OK;
    for (int first = 0, end; !status && first < s->take.frame_count; first = end) {
        end = first + 1;
        if (moments[first] < moment || moments[first] >= moment + count) continue;
        while (end < s->take.frame_count && frames[end].camera == frames[first].camera &&
               moments[end] < moment + count)
            end++;
        status = lk_virtual_photograph(session, shot, s, first, end, job, err);
    }
    return status;
}

static lk_status shoot_take(const lk_output *session, lk_virtual_truth *truth, lk_sitting *s,
                            const lk_job *job, lk_error *err) {
    const int per_cycle = s->moments.per_cycle, per_pose = lk_virtual_moves(s->options) ? 1 : per_cycle;
    int shot = 0;
    lk_status status = LK_OK;
    for (int moment = 0; moment < per_cycle * s->options->cycles; moment += per_pose) {
        LK_TRY(lk_sitting_pose(s, moment, job, err));
        if (truth && moment % per_cycle == 0)
            LK_TRY(lk_virtual_truth_record(truth, s, moment / per_cycle, job, err));
        LK_TRY(shoot_moments(session, &shot, s, moment, per_pose, job, err));
    }
done:
    return status;
}

static lk_status write_lists(const lk_output *session, const lk_take *take, uint32_t seed, lk_error *err) {
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(lk_output_path(path, session, err, "rig.json"));
    LK_TRY(lk_rig_write(path, &take->rig, err));
    LK_TRY(lk_output_path(path, session, err, LK_VIRTUAL_TAKE "/take.json"));
    LK_TRY(lk_take_write(path, take, "../../rig.json", err));
    LK_TRY(lk_output_path(path, session, err, MANIFEST));
    LK_TRY(lk_json_save(
        path, json_pack("{ss si sI}", "format", FORMAT, "version", 1, "seed", (json_int_t)seed), err));
done:
    return status;
}

lk_status lk_virtual_shoot(lk_virtual_truth *truth, const char *session_path, const lk_asset *asset,
                           const lk_virtual_options *options, const lk_job *job, lk_error *err) {
    if (truth) *truth = (lk_virtual_truth){0};
    lk_status status = lk_virtual_check(options, err);
    if (status) return status;
    lk_output session;
    lk_sitting sitting = {0};
    LK_TRY(lk_output_begin(&session, session_path, MANIFEST, FORMAT, err));
    LK_TRY(lk_sitting_create(&sitting, asset, options, job, err));
    if (truth) LK_TRY(lk_virtual_truth_begin(truth, &sitting, err));
    LK_TRY(shoot_take(&session, truth, &sitting, job, err));
    for (int i = 0; i < options->camera_count; i++)
        lk_virtual_knock(&sitting.take.rig.cameras[i].camera, &options->cameras[i]);
    LK_TRY(write_lists(&session, &sitting.take, options->seed, err));
    LK_TRY(lk_output_commit(&session, err));
done:
    lk_output_discard(&session);
    lk_sitting_free(&sitting);
    if (status && truth) lk_virtual_truth_free(truth);
    return status;
}
