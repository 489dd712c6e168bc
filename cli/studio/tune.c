#include "cli/studio/tune.h"

#include "cli/studio/balls.h"
#include "core/file.h"
#include "core/output.h"

enum { MOST_TRIES = 6 };

#define FIRST_EXPOSURE 0.1f
#define AIMED_PEAK 0.4f
// What good sheet polarisers leak, for a camera whose own has not been measured.
#define USUAL_LEAK 0.02f

lk_status lk_tuning_open(lk_tuning *out, const lk_stage *stage, const char *session, const char *rig_path,
                         int light, lk_ball_diameters diameters, lk_error *err) {
    *out = (lk_tuning){.station.stage = stage,
                       .session = session,
                       .diameters = diameters,
                       .light = light,
                       .exposure = FIRST_EXPOSURE};
    lk_design_of_stage(&out->design, stage);
    if (!out->design.switches) return lk_fail(err, LK_BAD_INPUT, "%s: " LK_CANNOT_SWITCH, stage->path);
    if (light >= stage->light_count)
        return lk_fail(err, LK_BAD_INPUT, "%s: has no light %d; its %d are counted from 0", stage->path,
                       light, stage->light_count);
    const lk_status status = lk_rig_read(&out->rig, rig_path, err);
    if (status) return status;
    if (out->rig.state != LK_RIG_TIED || out->rig.lights_assumed ||
        out->rig.light_count != stage->light_count)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: does not have this stage's lights; run 'likeness calibrate lights' first",
                       rig_path);
    if (out->rig.lights[light].intensity[1] == 0 ||
        (out->rig.drives && out->rig.drives[light].parallel_gain == 0))
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: has light %d as dead; once it is mended, run 'likeness calibrate lights' again",
                       rig_path, light);
    return LK_OK;
}

static void expect_filters(lk_tuning *tuning) {
    tuning->filters =
        (lk_filters){.pairs = &tuning->pairs, .design = &tuning->design, .finish = LK_FINISH_RESIN};
    for (int v = 0; v < tuning->pairs.set.count; v++) {
        const lk_rig_camera *camera = &tuning->pairs.set.views[v].calibration;
        tuning->filters.cameras[v].leak[1] =
            camera->has_polarizer_leak ? camera->polarizer_leak[1] : USUAL_LEAK;
    }
}

// The first take has bright frames as well, in which the balls are found.
static lk_status shoot(lk_tuning *tuning, const lk_job *job, lk_error *err) {
    lk_sequence_item items[] = {{.light = LK_LIGHT_POINT,
                                 .polarization = LK_CROSS,
                                 .both = true,
                                 .led = tuning->light,
                                 .exposure = tuning->exposure},
                                {.light = LK_LIGHT_POINT,
                                 .polarization = LK_CROSS,
                                 .led = LK_LED_FRONT,
                                 .exposure = 1 / tuning->design.brightness},
                                {.light = LK_LIGHT_POINT,
                                 .polarization = LK_CROSS,
                                 .led = tuning->light,
                                 .exposure = 1 / tuning->design.brightness}};
    const bool first = !tuning->pairs.pairs;
    const lk_sequence sequence = {.path = tuning->station.stage->path,
                                  .subject = "black-ball",
                                  .repeat = 1,
                                  .item_count = first ? 3 : 1,
                                  .items = items};
    char folder[PATH_MAX];
    lk_output scratch = {0};
    lk_status status;
    LK_TRY(lk_path_join(folder, tuning->session, "tuning", err));
    LK_TRY(lk_output_begin(&scratch, folder, LK_TAKE_MANIFEST, LK_TAKE_FORMAT, err));
    lk_take_free(&tuning->take);
    LK_TRY(lk_capture_aside(&tuning->take, scratch.staging, &tuning->station, tuning->session, &sequence, job,
                            err));
    LK_TRY(first ? lk_pairs_open(&tuning->pairs, &tuning->take, &tuning->rig, tuning->diameters, job, err)
                 : lk_ball_views_retake(&tuning->pairs.set, &tuning->take, err));
    LK_TRY(lk_pairs_read(&tuning->pairs, job, err));
    expect_filters(tuning);
done:
    lk_output_discard(&scratch);
    return status;
}

// The factor that would bring the brightest highlight to its aim; 0 if no camera sees one.
static float exposure_change(const lk_tuning *tuning) {
    float peak = 0;
    for (int v = 0; v < tuning->pairs.set.count; v++) {
        const lk_pair *pair = lk_pair_of(&tuning->pairs, tuning->light, v);
        if (lk_pair_clips(pair)) return 0.2f;
        if (pair->strength > 0)
            peak = lk_max(peak, lk_max(lk_max(pair->cross.peak, pair->parallel.peak), AIMED_PEAK / 8));
    }
    return peak > 0 ? AIMED_PEAK / peak : 0;
}

lk_status lk_tuning_read(lk_filter_verdict *out, lk_tuning *tuning, const lk_job *job, lk_error *err) {
    const lk_job silent = lk_job_quiet(job);
    for (int attempt = 0; attempt < MOST_TRIES; attempt++) {
        const lk_status status = shoot(tuning, &silent, err);
        if (status) return status;
        const float change = exposure_change(tuning);
        if (change == 0)
            return lk_fail(err, LK_BAD_INPUT,
                           "%s: the black ball does not mirror light %d into any camera; the light is behind "
                           "it, or another ball is in the way",
                           tuning->session, tuning->light);
        const float before = tuning->exposure;
        tuning->exposure = lk_min(before * change, 1 / tuning->design.brightness);
        *out = lk_filters_judge(&tuning->filters, tuning->light);
        if (out->measured && fabsf(logf(tuning->exposure / before)) < 1.2f) return LK_OK;
    }
    return lk_fail(err, LK_BAD_INPUT,
                   "%s: light %d makes no highlight that can be measured; check that it lights, and that the "
                   "balls have not moved",
                   tuning->session, tuning->light);
}

void lk_tuning_close(lk_tuning *tuning) {
    lk_station_close(&tuning->station);
    lk_pairs_free(&tuning->pairs);
    lk_take_free(&tuning->take);
    lk_rig_free(&tuning->rig);
}
