#include "reconstruct/check/survey.h"

#include "core/frames/frames.h"
#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/memory.h"
#include "reconstruct/check/sharpness.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// At this length an iris is some eight pixels across.
enum { LONGEST_PX = 208, DETAIL_GRID = 8, DETAIL_WIDTH = 32, DETAIL_HEIGHT = 4 };

static int bin_of(const lk_camera *camera) {
    return lk_min_int(lk_camera_bin_to_length(camera, LONGEST_PX), LK_TILE_WIDTH);
}

static lk_status shrink(lk_image *out, const lk_frames *one, int bin, lk_error *err) {
    lk_image colors;
    lk_status status;
    LK_TRY(lk_frames_binned(&colors, one, 0, bin, &lk_one_thread, err));
    LK_TRY(lk_image_create(out, colors.width, colors.height, 2, err));
    // Green, unless the light has next to none, as from a red projector.
    const lk_image red = lk_image_channels(&colors, 0, 1), green = lk_image_channels(&colors, 1, 1),
                   blue = lk_image_channels(&colors, 2, 1);
    const float levels[3] = {lk_image_quantile(&red, NULL, 0.95f), 8 * lk_image_quantile(&green, NULL, 0.95f),
                             lk_image_quantile(&blue, NULL, 0.95f)};
    const int color = levels[1] >= lk_max(levels[0], levels[2]) ? 1 : levels[0] > levels[2] ? 0 : 2;
    for (int c = 0; c < 2; c++)
        memcpy(lk_image_plane(out, c), lk_image_plane(&colors, c ? 3 : color),
               lk_image_area(out) * sizeof(float));
done:
    lk_image_free(&colors);
    return status;
}

// A row for each tile, with its pixels summed in pairs of rows.
static lk_status sample_detail(lk_image *out, const lk_photo *photo, float gain, lk_error *err) {
    const int width = lk_min_int(DETAIL_WIDTH, photo->width);
    const int height = lk_min_int(DETAIL_HEIGHT, photo->height);
    const lk_status status =
        lk_image_create(out, width * DETAIL_HEIGHT / 2, DETAIL_GRID * DETAIL_GRID, 1, err);
    for (int i = 0; !status && i < out->height; i++) {
        _Alignas(64) lk_tile tile;
        const int left = (photo->width - width) * (i % DETAIL_GRID + 1) / (DETAIL_GRID + 1);
        const int top = (photo->height - height) * (i / DETAIL_GRID + 1) / (DETAIL_GRID + 1);
        lk_photo_linearize(&tile, photo, (lk_rect){left, top, width, height});
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                lk_image_row(out, 0, i)[y / 2 * width + x] += gain * tile.rgb[1][y][x];
    }
    return status;
}

// A frame as a take of its own, so that no other photograph is read with it and nothing is subtracted.
typedef struct {
    lk_frame frame;
    lk_take take;
    lk_frames read;
} lone_frame;

static lk_status read_alone(lone_frame *out, const lk_take *take, const lk_frame *frame, lk_error *err) {
    out->frame = *frame;
    out->frame.light = LK_LIGHT_FULL, out->frame.exposure = 1;
    out->take = (lk_take){.path = take->path, .rig = take->rig, .frame_count = 1, .frames = &out->frame};
    return lk_frames_read(&out->read, &out->take, (const lk_frame *[]){&out->frame}, 1, &lk_one_thread, err);
}

static lk_status reduce(lk_shot *shot, const lk_frames *one, lk_error *err) {
    const int bin = bin_of(&one->camera->camera);
    const float gain = 1 / shot->frame->exposure;
    lk_status status;
    LK_TRY(shrink(&shot->picture, one, bin, err));
    LK_TRY(sample_detail(&shot->detail, one->photos, gain, err));
    shot->raw = lk_photo_is_raw(one->photos);
    shot->unbounded =
        !shot->raw && (!strcmp(one->photos->facts.format, "EXR") || one->photos->facts.bits > 16);
    if (shot->frame->light < LK_LIGHT_FRINGE)
        shot->blur_px = lk_edge_blur_px(one->photos, &shot->picture, bin);
    for (size_t i = 0; i < lk_image_area(&shot->picture); i++) shot->picture.pixels[i] *= gain;
done:
    return status;
}

static lk_status read_shot(lk_shot *shot, const lk_take *take, const lk_frames *first, lk_error *err) {
    lone_frame one;
    lk_status status = read_alone(&one, take, shot->frame, err);
    if (!status && first->count) lk_photo_match_scale(one.read.photos, first->photos);
    if (!status) status = reduce(shot, &one.read, err);
    lk_frames_free(&one.read);
    return status;
}

typedef struct {
    lk_status status;
    char *message;
} outcome;

static outcome outcome_of(lk_status status, const lk_error *err) {
    return (outcome){status, status ? strdup(err->message) : NULL};
}

// The first photograph stays in memory, since it sets the scale of the others.
static void read_shots(outcome *outcomes, const lk_survey *survey, const lk_job *job) {
    lone_frame first;
    lk_error err;
    lk_status status = read_alone(&first, survey->take, survey->shots->frame, &err);
    outcomes[0] = outcome_of(status ? status : reduce(survey->shots, &first.read, &err), &err);
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(job))
    for (int i = 1; i < survey->count; i++) {
        lk_error own;
        const lk_status stop = lk_job_check(job, &own);
        outcomes[i] =
            outcome_of(stop ? stop : read_shot(&survey->shots[i], survey->take, &first.read, &own), &own);
    }
    lk_frames_free(&first.read);
}

static lk_status report_unreadable(lk_survey *survey, const outcome *outcomes, lk_error *err) {
    for (int i = 0; i < survey->count; i++) {
        const lk_status status = outcomes[i].status;
        lk_shot *shot = &survey->shots[i];
        lk_finding finding = {LK_FINDING_UNREADABLE, true, survey->source->name, .file = shot->frame->path};
        if (!status && !outcomes[0].status && shot->raw != survey->shots->raw)
            lk_survey_report(survey, shot, finding,
                             "is %sraw, unlike %s; a camera's frames are all raw, or none is",
                             shot->raw ? "" : "not ", survey->shots->frame->path);
        if (!status) continue;
        if (!outcomes[i].message) return lk_fail(err, LK_NO_MEMORY, "%s: out of memory", finding.file);
        if (status == LK_NO_MEMORY || status == LK_CANCELLED)
            return lk_fail(err, status, "%s", outcomes[i].message);
        lk_verdict_add(survey->verdict, finding, "%s", outcomes[i].message);
        survey->faulty = true;
    }
    return LK_OK;
}

const lk_shot *lk_survey_dark(const lk_survey *survey, const lk_frame *frame) {
    const lk_shot *best = NULL;
    for (const lk_shot *shot = survey->shots; shot < survey->shots + survey->count; shot++)
        if (shot->frame->light == LK_LIGHT_DARK &&
            (!best || lk_dark_suitability(shot->frame, frame) > lk_dark_suitability(best->frame, frame)))
            best = shot;
    return best;
}

static void subtract_dark(const lk_survey *survey, const lk_shot *shot) {
    const lk_shot *dark = lk_survey_dark(survey, shot->frame);
    for (size_t i = 0; dark && i < lk_image_area(&shot->picture); i++)
        shot->picture.pixels[i] -= dark->picture.pixels[i];
}

lk_status lk_survey_read(lk_survey *out, lk_verdict *verdict, const lk_take *take, int camera,
                         const lk_job *job, lk_error *err) {
    *out = (lk_survey){take, verdict, .source = &take->rig.cameras[camera], .shine_percent = NAN};
    out->camera = lk_camera_binned(&out->source->camera, bin_of(&out->source->camera));
    outcome *outcomes = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(outcomes, take->frame_count, err));
    LK_TRY(LK_ALLOCATE(out->shots, take->frame_count, err));
    for (int f = 0; f < take->frame_count; f++)
        if (take->frames[f].camera == camera) out->shots[out->count++].frame = &take->frames[f];
    read_shots(outcomes, out, job);
    LK_TRY(report_unreadable(out, outcomes, err));
    if (out->faulty) goto done;
    for (int i = 0; i < out->count; i++)
        if (out->shots[i].frame->light != LK_LIGHT_DARK) subtract_dark(out, &out->shots[i]);
    LK_TRY(lk_image_create(&out->even, out->camera.width, out->camera.height, 1, err));
    LK_TRY(lk_image_create(&out->subject, out->camera.width, out->camera.height, 2, err));
    LK_TRY(lk_survey_find_subject(out, err));
done:
    for (int i = 0; outcomes && i < out->count; i++) free(outcomes[i].message);
    free(outcomes);
    return status;
}

void lk_check_survey_free(lk_survey *survey) {
    for (int i = 0; i < survey->count; i++) {
        lk_image_free(&survey->shots[i].picture);
        lk_image_free(&survey->shots[i].detail);
    }
    free(survey->shots);
    lk_image_free(&survey->even);
    lk_image_free(&survey->subject);
    lk_image_free(&survey->normals);
    *survey = (lk_survey){0};
}

static int evenness(const lk_frame *frame) {
    return lk_frame_is_broad(frame) ? 3 : lk_frame_is_projected(frame) ? 2 : frame->levels != NULL;
}

lk_status lk_survey_find_subject(lk_survey *survey, lk_error *err) {
    const size_t area = lk_image_area(&survey->even);
    const lk_image blurred = lk_image_channels(&survey->subject, 1, 1);
    float *even = survey->even.pixels, *subject = survey->subject.pixels, count = 0;
    int best = 1;
    for (int s = 0; s < survey->count; s++) best = lk_max_int(best, evenness(survey->shots[s].frame));
    memset(even, 0, area * sizeof *even);
    for (const lk_shot *shot = survey->shots; shot < survey->shots + survey->count; shot++) {
        if (evenness(shot->frame) != best) continue;
        for (size_t i = 0; i < area; i++) even[i] += shot->picture.pixels[i];
        count++;
    }
    for (size_t i = 0; i < area; i++) even[i] /= lk_max(count, 1);
    const float least = 0.1f * lk_image_quantile(&survey->even, NULL, 0.97f);
    for (size_t i = 0; i < area; i++) subject[i] = blurred.pixels[i] = even[i] > least;
    survey->level = lk_image_quantile(&survey->even, &survey->subject, 0.5f);
    return lk_image_blur(&blurred, 2, &lk_one_thread, err);
}

void lk_survey_report(lk_survey *survey, lk_shot *shot, lk_finding finding, const char *format, ...) {
    lk_error text;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text.message, sizeof text.message, format, arguments);
    va_end(arguments);
    finding.camera = survey->source->name, finding.file = shot ? shot->frame->path : NULL;
    // A wrong label may first show as a patch, so a blink does not stop the checks that could name it.
    const bool spoilt = finding.fault && finding.kind != LK_FINDING_BLINK;
    survey->faulty |= spoilt;
    if (shot) {
        shot->blamed |= spoilt;
        lk_verdict_add(survey->verdict, finding, "%s: %s", finding.file, text.message);
    } else {
        lk_verdict_add(survey->verdict, finding, "%s: camera \"%s\" %s", survey->take->path, finding.camera,
                       text.message);
    }
}

lk_shot *lk_survey_find(const lk_survey *survey, lk_lighting light, lk_polarization polarization) {
    for (lk_shot *shot = survey->shots; shot < survey->shots + survey->count; shot++)
        if (shot->frame->light == light && shot->frame->polarization == polarization && !shot->blamed)
            return shot;
    return NULL;
}
