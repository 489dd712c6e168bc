// reconstruct/check/survey.h: one camera's photographs, reduced to the little that the checks need.
#pragma once
#include "core/formats/lighting.h"
#include "core/image/statistics.h"
#include "core/job.h"
#include "reconstruct/check/verdict.h"

typedef struct {
    const lk_frame *frame;
    lk_image picture;    // green at exposure 1, less the dark level; and the share that is clipped
    lk_image detail;     // green, from small tiles at full resolution, which show the finest fringes
    float blur_px;       // the Gaussian sigma of its sharpest edges, in the photograph's pixels; 0 if none
    bool raw, unbounded; // unbounded: floating point, so its level says nothing of its exposure
    bool blamed;         // it has a fault, so later checks leave it out
} lk_shot;

// A zeroed survey is empty and safe to free.
typedef struct {
    const lk_take *take;
    lk_verdict *verdict;
    const lk_rig_camera *source;
    lk_camera camera; // of the small pictures
    int count;
    lk_shot *shots;
    bool faulty;
    float shine_percent; // how much more light its parallel frames have than its cross ones; NaN if unknown
    lk_image even;       // the mean of the most evenly lit kind of frame
    float level;         // the subject's usual value there
    lk_image subject;    // 1 on the subject, else 0; and a blurred copy, which is 1 only well inside
    lk_image normals;    // from the gradients, in the stage frame, about unit long; empty without them
} lk_survey;

// Reads every photograph of the camera, which has at least one. Those that cannot be read become faults,
// and leave the survey faulty and without a subject. Borrows `take` and `verdict`.
LK_MUST_CHECK lk_status lk_survey_read(lk_survey *out, lk_verdict *verdict, const lk_take *take, int camera,
                                       const lk_job *job, lk_error *err);
void lk_check_survey_free(lk_survey *survey);

// Sets `even`, `level` and `subject` from the pictures as they now are.
LK_MUST_CHECK lk_status lk_survey_find_subject(lk_survey *survey, lk_error *err);

// Adds a finding about a shot, or about the camera if that is NULL. The text follows its name.
__attribute__((format(printf, 4, 5))) void lk_survey_report(lk_survey *survey, lk_shot *shot,
                                                            lk_finding finding, const char *format, ...);

// The first shot with this label and polarisation that is not blamed, or NULL.
lk_shot *lk_survey_find(const lk_survey *survey, lk_lighting light, lk_polarization polarization);

// The dark shot that was taken off this frame's picture, or NULL.
const lk_shot *lk_survey_dark(const lk_survey *survey, const lk_frame *frame);

LK_INLINE bool lk_shot_clipped(const lk_shot *shot, size_t at) {
    return lk_image_plane(&shot->picture, 1)[at] > 0.02f;
}

// Whether a pixel shows the subject, clear of its outline.
LK_INLINE bool lk_survey_inside(const lk_survey *survey, size_t at) {
    return survey->subject.pixels[at] > 0 && lk_image_plane(&survey->subject, 1)[at] > 0.8f;
}
