#include "reconstruct/check/check.h"

#include "core/memory.h"
#include "reconstruct/check/checks.h"

#include <string.h>

static const float least_pair_cosine = 0.6f; // of the angle between cameras that are compared

static bool of_one_set(const lk_frame *a, const lk_frame *b) {
    if (lk_frame_is_projected(a)) return b->light == LK_LIGHT_FRINGE;
    return a->levels && b->levels && b->light != LK_LIGHT_FULL && a->polarization == b->polarization &&
           lk_frame_is_broad(a) == lk_frame_is_broad(b);
}

// Whether a camera shot the set that another's `frame` belongs to, but not that frame.
static bool lacks(const lk_survey *survey, const lk_frame *frame) {
    bool has_set = false;
    for (const lk_shot *shot = survey->shots; shot < survey->shots + survey->count; shot++) {
        if (lk_frames_lit_alike(shot->frame, frame, &survey->take->rig) &&
            (lk_frame_is_projected(frame) || shot->frame->polarization == frame->polarization))
            return false;
        has_set |= of_one_set(frame, shot->frame);
    }
    return has_set;
}

static bool has_fringes(const lk_survey *survey) {
    for (int i = 0; i < survey->count; i++)
        if (survey->shots[i].frame->light == LK_LIGHT_FRINGE) return true;
    return false;
}

// Stereo needs the same patterns from every camera. Other sets may differ, so long as each is enough.
static void check_missing(lk_survey *survey, const lk_survey *other) {
    for (const lk_shot *shot = other->shots; shot < other->shots + other->count; shot++) {
        const lk_frame *frame = shot->frame;
        if (!lacks(survey, frame) || (lk_frame_is_projected(frame) && !has_fringes(other))) continue;
        const lk_finding finding = {LK_FINDING_MISSING, .fault = lk_frame_is_projected(frame)};
        if (frame->light == LK_LIGHT_FRINGE)
            lk_survey_report(survey, NULL, finding, "lacks fringe pattern %d, which \"%s\" has",
                             frame->pattern, other->source->name);
        else
            lk_survey_report(survey, NULL, finding, "lacks the \"%s\" frame that \"%s\" has in %s",
                             lk_lighting_name(frame->light), other->source->name, frame->path);
    }
}

static lk_status check_camera(lk_survey *survey, lk_error *err) {
    static lk_camera_check *const basic[] = {lk_check_darks, lk_check_exposure};
    static lk_camera_check *const relations[] = {lk_check_repeats,     lk_check_motion,    lk_check_banding,
                                                 lk_check_sums,        lk_check_gradients, lk_measure_shine,
                                                 lk_check_point_lights};
    lk_status status = LK_OK;
    for (size_t i = 0; i < sizeof basic / sizeof *basic && !survey->faulty; i++)
        LK_TRY(basic[i](survey, err));
    if (survey->faulty || survey->level == 0) return LK_OK; // nothing else could be measured soundly
    for (size_t i = 0; i < sizeof relations / sizeof *relations; i++) LK_TRY(relations[i](survey, err));
    if (survey->take->rig.state != LK_RIG_TIED)
        lk_image_free(&survey->normals); // they are not in the cameras' frame
done:
    return status;
}

// Two cameras never record the very same picture.
static void check_copies(lk_survey *survey, const lk_survey *other) {
    for (lk_shot *shot = survey->shots; shot < survey->shots + survey->count; shot++)
        for (const lk_shot *twin = other->shots; twin < other->shots + other->count; twin++) {
            const size_t area = lk_image_area(&shot->detail);
            if (!area || shot->blamed || area != lk_image_area(&twin->detail) ||
                memcmp(shot->detail.pixels, twin->detail.pixels, area * sizeof(float)) != 0)
                continue;
            if (lk_image_quantile(&shot->detail, NULL, 0.9f) > lk_image_quantile(&shot->detail, NULL, 0.1f))
                lk_survey_report(survey, shot, (lk_finding){LK_FINDING_REPEATED, .fault = true},
                                 "is a copy of %s, from camera \"%s\"", twin->frame->path,
                                 other->source->name);
        }
}

static lk_status check_polarizations(lk_survey *surveys, int count, lk_error *err) {
    const lk_survey *shiniest = NULL;
    lk_status status = LK_OK;
    for (const lk_survey *s = surveys; s < surveys + count; s++)
        if (!isnan(s->shine_percent) &&
            (!shiniest || fabsf(s->shine_percent) > fabsf(shiniest->shine_percent)))
            shiniest = s;
    for (lk_survey *s = surveys; shiniest && !status && s < surveys + count; s++)
        if (!isnan(s->shine_percent)) status = lk_check_polarizations(s, shiniest, err);
    return status;
}

static int nearest_camera(const lk_survey *surveys, int count, int own) {
    const lk_lens lens = lk_camera_lens(&surveys[own].camera);
    float least_mm = FLT_MAX;
    int nearest = -1;
    for (int c = 0; c < count; c++) {
        const lk_lens other = lk_camera_lens(&surveys[c].camera);
        const float apart_mm = lk_length(lk_sub(lens.eye_mm, other.eye_mm));
        if (c != own && apart_mm < least_mm && lk_dot(lens.forward, other.forward) > least_pair_cosine)
            nearest = c, least_mm = apart_mm;
    }
    return nearest;
}

static lk_status compare_cameras(lk_survey *surveys, int count, lk_error *err) {
    lk_status status = LK_OK;
    for (int c = 0; c < count; c++) {
        for (int earlier = 0; earlier < c; earlier++) check_copies(&surveys[c], &surveys[earlier]);
        if (count > 1) check_missing(&surveys[c], &surveys[(c + 1) % count]);
    }
    for (int c = 0; c < count && surveys->take->rig.state != LK_RIG_UNCALIBRATED; c++) {
        const int other = nearest_camera(surveys, count, c);
        if (other < 0 || (other < c && nearest_camera(surveys, count, other) == c)) continue;
        lk_survey *a = &surveys[c], *b = &surveys[other];
        if (!a->faulty && !b->faulty && a->level > 0 && b->level > 0) LK_TRY(lk_check_pair(a, b, err));
    }
done:
    return status;
}

// Said once, however many cycles are checked.
static void check_rig(lk_verdict *verdict, const lk_take *take) {
    for (int i = 0; i < verdict->finding_count; i++)
        if (verdict->findings[i].kind == LK_FINDING_CALIBRATION) return;
    if (take->rig.state == LK_RIG_TIED) return;
    lk_verdict_add(verdict, (lk_finding){.kind = LK_FINDING_CALIBRATION},
                   "%s: %s. Until then the gradients' axes%s go unchecked", take->path,
                   lk_rig_state_advice(take->rig.state),
                   take->rig.state == LK_RIG_UNTIED ? "" : " and the cameras' places");
}

lk_status lk_check_take(lk_verdict *verdict, const lk_take *take, const lk_job *job, lk_error *err) {
    bool in_take[LK_MAX_CAMERAS] = {0};
    for (int f = 0; f < take->frame_count; f++) in_take[take->frames[f].camera] = true;
    lk_survey *surveys = NULL;
    int count = 0;
    lk_status status;
    LK_TRY(lk_job_step(job, "Checking the take", 0, err));
    check_rig(verdict, take);
    LK_TRY(LK_ALLOCATE(surveys, take->rig.camera_count, err));
    for (int c = 0; c < take->rig.camera_count; c++) {
        if (!in_take[c]) continue;
        lk_survey *survey = &surveys[count++];
        LK_TRY(lk_survey_read(survey, verdict, take, c, job, err));
        LK_TRY(check_camera(survey, err));
        for (int i = 0; i < survey->count; i++) // there may be hundreds, and cameras are not compared by them
            if (survey->shots[i].frame->light == LK_LIGHT_POINT) lk_image_free(&survey->shots[i].picture);
    }
    LK_TRY(check_polarizations(surveys, count, err));
    LK_TRY(compare_cameras(surveys, count, err));
    if (verdict->out_of_memory) status = lk_verdict_refuse(verdict, err);
done:
    while (count) lk_check_survey_free(&surveys[--count]);
    free(surveys);
    return status;
}
