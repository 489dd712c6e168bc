// Clipping, underexposure and soft focus.
#include "reconstruct/check/checks.h"

// In percent of the subject. Stereo and single lights cope with far more clipping than gradients do.
static const float clipped_warning = 2, clipped_fault = 25, other_clipped_warning = 25;
// Stops from the subject's brighter parts up to clipping.
static const float dim_warning_stops = 5, dim_fault_stops = 8;

static float clipped_percent(const lk_survey *survey, const lk_shot *shot) {
    float clipped = 0, area = FLT_MIN;
    for (size_t i = 0; i < lk_image_area(&survey->subject); i++) {
        clipped += survey->subject.pixels[i] * lk_image_plane(&shot->picture, 1)[i];
        area += survey->subject.pixels[i];
    }
    return 100 * clipped / area;
}

// Frames that are solved together.
static bool of_one_kind(const lk_frame *a, const lk_frame *b) {
    return a->light != LK_LIGHT_DARK && b->light != LK_LIGHT_DARK && a->polarization == b->polarization &&
           lk_frame_is_broad(a) == lk_frame_is_broad(b) &&
           lk_frame_is_projected(a) == lk_frame_is_projected(b);
}

// The share of the subject where frames of this kind leave too few unclipped to solve.
static float unmeasured_percent(const lk_survey *survey, const lk_frame *kind) {
    const int needed = lk_frame_is_broad(kind) ? 3 : 1;
    float lost = 0, area = FLT_MIN;
    for (size_t i = 0; i < lk_image_area(&survey->subject); i++) {
        int frames = 0, sound = 0;
        for (const lk_shot *shot = survey->shots; shot < survey->shots + survey->count && sound < needed;
             shot++)
            if (of_one_kind(shot->frame, kind))
                frames++, sound += lk_image_plane(&shot->picture, 1)[i] < 0.5f;
        lost += sound < lk_min_int(frames, needed) ? survey->subject.pixels[i] : 0;
        area += survey->subject.pixels[i];
    }
    return 100 * lost / area;
}

// Reports the worst of the stage's frames, or of the projector's. A single light beside gradients is not
// needed.
static void check_clipping(lk_survey *survey, bool projected) {
    bool has_broad = false;
    for (int i = 0; i < survey->count; i++)
        has_broad |= !projected && lk_frame_is_broad(survey->shots[i].frame);
    const float limit = has_broad ? clipped_warning : other_clipped_warning;
    lk_shot *worst = NULL;
    float most = limit;
    for (lk_shot *shot = survey->shots; shot < survey->shots + survey->count; shot++) {
        if (lk_frame_is_projected(shot->frame) != projected || lk_frame_is_broad(shot->frame) != has_broad)
            continue;
        const float percent = clipped_percent(survey, shot);
        if (percent > most) worst = shot, most = percent;
    }
    if (!worst) return;
    const float lost = unmeasured_percent(survey, worst->frame);
    if (lost > clipped_fault)
        lk_survey_report(survey, worst,
                         (lk_finding){LK_FINDING_CLIPPING, true, .measured = lost, clipped_fault},
                         "%.0f%% of the subject is clipped in too many frames to be measured (limit %g%%)",
                         lost, clipped_fault);
    else
        lk_survey_report(survey, worst, (lk_finding){LK_FINDING_CLIPPING, .measured = most, limit},
                         "%.0f%% of the subject is clipped (limit %g%%)", most, limit);
}

// The stage's lights and the projector are judged apart, each by its brightest frame.
static void check_level(lk_survey *survey, bool projected) {
    lk_shot *brightest = NULL;
    float level = -1;
    for (lk_shot *shot = survey->shots; shot < survey->shots + survey->count; shot++) {
        if (shot->frame->light == LK_LIGHT_DARK || lk_frame_is_projected(shot->frame) != projected) continue;
        const float own = lk_image_quantile(&shot->picture, &survey->subject, 0.9f) * shot->frame->exposure;
        if (own > level) brightest = shot, level = own;
    }
    if (!brightest || (brightest->unbounded && level > 0)) return;
    const float stops = -log2f(lk_max(level, 0x1p-16f));
    const bool fault = stops > dim_fault_stops;
    const float limit = fault ? dim_fault_stops : dim_warning_stops;
    if (stops > limit)
        lk_survey_report(survey, NULL,
                         (lk_finding){LK_FINDING_UNDEREXPOSURE, fault, .measured = stops, limit},
                         "is %s: its brightest %s frame, %s, is %.1f stops short of clipping (limit %g)",
                         fault ? "all but black" : "underexposed", projected ? "projector" : "lit",
                         brightest->frame->path, stops, limit);
}

static void report_blur(lk_survey *survey, lk_shot *shot, float blur_px) {
    const lk_camera *camera = &survey->source->camera;
    // A thousandth of the picture is 0.3 mm on a head, the size of a pore.
    const float warning_px = lk_max(2.2f, 0.001f * (float)lk_max_int(camera->width, camera->height));
    const bool fault = blur_px > 1.8f * warning_px;
    const float limit_px = fault ? 1.8f * warning_px : warning_px;
    if (blur_px > limit_px)
        lk_survey_report(survey, shot, (lk_finding){LK_FINDING_FOCUS, fault, .measured = blur_px, limit_px},
                         "is soft: its sharpest edges are blurred by %.1f pixels (limit %.1f)", blur_px,
                         limit_px);
}

// A shadow's edge may be soft in a sharp picture, so a frame is blamed alone only if the light was even.
static void check_focus(lk_survey *survey) {
    float sharpest_px = FLT_MAX;
    for (const lk_shot *shot = survey->shots; shot < survey->shots + survey->count; shot++)
        if (shot->blur_px > 0) sharpest_px = lk_min(sharpest_px, shot->blur_px);
    if (sharpest_px < FLT_MAX) report_blur(survey, NULL, sharpest_px);
    for (lk_shot *shot = survey->shots; shot < survey->shots + survey->count; shot++) {
        const lk_lighting light = shot->frame->light;
        if (light < LK_LIGHT_POINT && shot->blur_px / 2.5f > sharpest_px)
            report_blur(survey, shot, shot->blur_px);
    }
}

lk_status lk_check_exposure(lk_survey *survey, lk_error *err) {
    (void)err;
    check_level(survey, false);
    check_level(survey, true);
    if (survey->faulty) return LK_OK;
    check_clipping(survey, false);
    check_clipping(survey, true);
    check_focus(survey);
    return LK_OK;
}
