#include "cli/studio/demo_shot/shot.h"

#include "acquire/virtual/bust/template.h"
#include "acquire/virtual/stage.h"
#include "cli/studio/demo.h"
#include "cli/studio/demo_shot/plate.h"
#include "cli/studio/replace/replace.h"
#include "core/file.h"
#include "core/formats/actor.h"
#include "core/tree.h"
#include "reconstruct/actor/build.h"
#include "reconstruct/merge/merge.h"
#include "reconstruct/reconstruct.h"

#include <errno.h>
#include <string.h>

// The first few are merged into the neutral.
static const char *const takes[] = {"neutral",  "neutral_turn_left", "neutral_turn_right", "smile",
                                    "jaw_open", "brows_up",          "eyes_closed",        "lips_pucker"};

enum { TAKES = sizeof takes / sizeof *takes, MERGED = 3, PHOTOGRAPH_HEIGHT_PX = 720, MAP_SIZE = 1024 };

// Where on the progress bar each step ends.
#define SCANS_DONE 0.25
#define ACTOR_DONE 0.35
#define PLATE_DONE 0.7
#define REPLACE_DONE 0.99

// The photographs and the scan go into the workshop, which is not kept.
static lk_status scan_take(char scan[PATH_MAX], const lk_output *output, const lk_listed_shot *shot,
                           const lk_job *job, lk_error *err) {
    const lk_scan_settings settings = lk_reconstruct_defaults();
    char session[PATH_MAX], path[PATH_MAX];
    lk_take take = {0};
    lk_scan made;
    lk_status status;
    LK_TRY(lk_path_join(session, output->workshop, LK_DEMO_SESSION, err));
    LK_TRY(lk_demo_photograph(session, shot, PHOTOGRAPH_HEIGHT_PX, job, err));
    LK_TRY(lk_path_join(path, session, LK_VIRTUAL_TAKE, err));
    LK_TRY(lk_take_read(&take, path, NULL, err));
    LK_TRY(lk_path_join(scan, output->workshop, shot->name, err));
    status = lk_reconstruct(&made, scan, &take, &settings, job, err);
done:
    lk_take_free(&take);
    return status;
}

static lk_status make_actor(const char *actor, const lk_output *output, const char *version,
                            const lk_job *job, lk_error *err) {
    lk_job_stretch building = {job, SCANS_DONE, ACTOR_DONE};
    const lk_job quiet = lk_job_quiet(job), build_job = lk_job_within(&building);
    char scans[TAKES][PATH_MAX], head[PATH_MAX], step[64];
    const char *names[TAKES];
    lk_shot_list shots;
    lk_scan merged;
    lk_template built_in;
    json_t *report = NULL;
    lk_status status;
    LK_TRY(lk_shot_list_read(&shots, LK_SHOTS_DEFAULT, NULL, err));
    for (int i = 0; i < TAKES; i++) {
        const lk_listed_shot *shot = lk_shot_list_find(&shots, takes[i]);
        if (!shot) LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: has no shot \"%s\"", shots.path, takes[i]));
        (void)snprintf(step, sizeof step, "Photographing and reconstructing %s", takes[i]);
        LK_TRY(lk_job_step(job, step, SCANS_DONE * i / TAKES, err));
        LK_TRY(scan_take(scans[i], output, shot, &quiet, err));
        names[i] = scans[i];
    }
    LK_TRY(lk_job_step(job, "Merging the front and the sides", SCANS_DONE, err));
    LK_TRY(lk_path_join(head, output->workshop, "head", err));
    LK_TRY(lk_merge(&merged, head, names, MERGED, &quiet, err));
    names[MERGED - 1] = head;
    LK_TRY(lk_bust_template(&built_in, &quiet, err));
    const lk_actor_order order = {.scan_count = TAKES - MERGED + 1,
                                  .scans = names + MERGED - 1,
                                  .map_size = MAP_SIZE,
                                  .version = version};
    status = lk_actor_build(&report, actor, &built_in, &order, &build_job, err);
done:
    json_decref(report);
    lk_shot_list_free(&shots);
    return status;
}

static lk_status copy_actor(const char *to, const char *from, lk_error *err) {
    char real[PATH_MAX];
    lk_actor actor;
    lk_status status = lk_actor_read(&actor, from, err);
    if (status) return status;
    status = realpath(actor.folder, real) ? lk_tree_share(to, real, err)
                                          : lk_fail(err, LK_IO_FAILED, "%s: %s", from, strerror(errno));
    lk_actor_free(&actor);
    return status;
}

// It is told nothing of the lens, the camera's motion, or the probe's turn and strength.
static lk_status replace_face(lk_demo_shot_figures *out, const char *folder, const char *version,
                              const lk_job *job, lk_error *err) {
    char actor[PATH_MAX], plate[PATH_MAX], probe[PATH_MAX], roto[PATH_MAX], shot[PATH_MAX], result[PATH_MAX];
    const lk_replace_order order = {.face = {.actor = actor, .clip.name = plate},
                                    .probe_count = 1,
                                    .probes = {probe},
                                    .probe_turn_deg = NAN,
                                    .shutter = LK_DEMO_SHUTTER,
                                    .most_samples = LK_DEMO_SAMPLES,
                                    .roto = roto,
                                    .delivery = result,
                                    .version = version};
    lk_replace_outcome outcome = {0};
    lk_status status;
    LK_TRY(lk_path_join(actor, folder, LK_DEMO_ACTOR, err));
    LK_TRY(lk_path_join(plate, folder, LK_DEMO_PLATE, err));
    LK_TRY(lk_path_join(probe, folder, LK_DEMO_PROBE, err));
    LK_TRY(lk_path_join(roto, folder, LK_DEMO_ROTO, err));
    LK_TRY(lk_path_join(shot, folder, LK_DEMO_SHOT, err));
    LK_TRY(lk_path_join(result, folder, LK_DEMO_RESULT, err));
    LK_TRY(lk_replace(&outcome, shot, &order, job, err));
    out->focal_mm = outcome.focal_mm, out->probe_turn_deg = outcome.probe_turn_deg;
done:
    json_decref(outcome.warnings);
    return status;
}

static lk_status score_shot(lk_demo_shot_figures *out, const char *folder, const lk_actor *actor,
                            int frame_count, const lk_job *job, lk_error *err) {
    char truth[PATH_MAX], tracked[PATH_MAX], picture[PATH_MAX];
    lk_shot_pictures pictures;
    lk_status status;
    LK_TRY(lk_path_join(truth, folder, LK_DEMO_TRUE_TRACK, err));
    LK_TRY(lk_path_join(tracked, folder, LK_DEMO_SHOT "/" LK_FACE_TRACK_ANIMATION, err));
    LK_TRY(lk_track_score(&out->track, actor, truth, tracked, frame_count, LK_DEMO_RATE, err));
    LK_TRY(lk_path_join(pictures.names[LK_SHOWN_PLATE], folder, LK_DEMO_PLATE, err));
    LK_TRY(lk_path_join(pictures.names[LK_SHOWN_RESULT], folder, LK_DEMO_RESULT, err));
    LK_TRY(lk_path_join(pictures.names[LK_SHOWN_CLEAN], folder, LK_DEMO_CLEAN_PLATE, err));
    LK_TRY(lk_path_join(pictures.names[LK_SHOWN_LAYER], folder, LK_DEMO_SHOT "/" LK_SHOT_FACE, err));
    LK_TRY(lk_path_join(pictures.names[LK_SHOWN_FRONT], folder, LK_DEMO_FRONT, err));
    LK_TRY(lk_path_join(picture, folder, LK_DEMO_COMPARISON, err));
    status = lk_layer_score(&out->layer, picture, &pictures, frame_count, job, err);
done:
    return status;
}

lk_status lk_demo_shot(lk_demo_shot_figures *out, const char *folder, const lk_demo_shot_order *order,
                       const lk_job *job, lk_error *err) {
    const double start = order->actor ? 0 : ACTOR_DONE;
    lk_job_stretch filming = {job, start, PLATE_DONE}, replacing = {job, PLATE_DONE, REPLACE_DONE};
    const lk_job plate_job = lk_job_within(&filming), replace_job = lk_job_within(&replacing),
                 quiet = lk_job_quiet(job);
    char path[PATH_MAX];
    lk_output output;
    lk_actor actor = {0};
    lk_status status;
    *out = (lk_demo_shot_figures){.true_focal_mm = LK_DEMO_FOCAL_MM,
                                  .true_probe_turn_deg = LK_DEMO_PROBE_TURN_DEG};
    LK_TRY(lk_output_begin(&output, folder, LK_DEMO_MANIFEST, LK_DEMO_FORMAT, err));
    LK_TRY(lk_output_path(path, &output, err, LK_DEMO_ACTOR));
    LK_TRY(order->actor ? copy_actor(path, order->actor, err)
                        : make_actor(path, &output, order->version, job, err));
    LK_TRY(lk_actor_read(&actor, path, err));
    LK_TRY(
        lk_demo_film(&output, &actor, order->height_px, order->frame_count, order->version, &plate_job, err));
    LK_TRY(replace_face(out, output.staging, order->version, &replace_job, err));
    LK_TRY(lk_job_step(job, "Comparing with the truth", REPLACE_DONE, err));
    LK_TRY(score_shot(out, output.staging, &actor, order->frame_count, &quiet, err));
    status = lk_demo_commit(&output, err);
done:
    lk_actor_free(&actor);
    lk_output_discard(&output);
    return status;
}
