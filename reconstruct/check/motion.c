// How far the subject moved, from the shift that best lines up each frame's edges with the first one's.
#include "core/image/filter.h"
#include "reconstruct/check/checks.h"

#include <string.h>

// In percent of the picture's length.
static const float motion_warning = 1.2f, motion_fault = 2;
enum { REACH = 15, SPAN = 2 * REACH + 1, LANES = 32, MOST_MARKS = 400 };

// The reference frame's strongest edges.
typedef struct {
    int count;
    struct {
        int x, y;
        float value;
    } at[MOST_MARKS];
} marks;

// Local contrast, which the outline and the skin's colour give alike under any broad light. It has a blank
// margin, so that a search never leaves it.
static lk_status find_edges(const lk_image *out, const lk_image *picture, const lk_image *subject,
                            lk_error *err) {
    const lk_image green = lk_image_channels(picture, 0, 1);
    const float floor = 0.15f * lk_image_quantile(&green, subject, 0.75f) + FLT_MIN;
    lk_image around;
    lk_status status;
    LK_TRY(lk_image_copy(&around, &green, err));
    LK_TRY(lk_image_blur(&around, 2, &lk_one_thread, err));
    for (int y = 0; y < green.height; y++) {
        const float *own = lk_image_row(&green, 0, y), *mean = lk_image_row(&around, 0, y);
        float *edges = lk_image_row(out, 0, y + REACH) + REACH;
        for (int x = 0; x < green.width; x++)
            edges[x] = lk_clamp((own[x] - mean[x]) / (fabsf(mean[x]) + floor), -0.25f, 0.25f);
    }
done:
    lk_image_free(&around);
    return status;
}

// The strongest edge in each cell of a grid, so that the face counts as well as the outline.
static void choose_marks(marks *out, const lk_image *edges) {
    const int cells = 20, width = edges->width - LANES, height = edges->height - LANES;
    out->count = 0;
    for (int cell = 0; cell < cells * cells; cell++) {
        const int column = cell % cells, row = cell / cells;
        float best = 0.03f;
        for (int y = row * height / cells; y < (row + 1) * height / cells; y++)
            for (int x = column * width / cells; x < (column + 1) * width / cells; x++) {
                const float value = lk_image_row(edges, 0, y + REACH)[x + REACH];
                if (fabsf(value) <= best) continue;
                best = fabsf(value);
                out->at[out->count].x = x, out->at[out->count].y = y, out->at[out->count].value = value;
            }
        out->count += best > 0.03f;
    }
}

LK_KERNEL static void correlate_marks(float scores[SPAN][LANES], const marks *m, const lk_image *edges) {
    float power = FLT_MIN;
    for (int i = 0; i < m->count; i++) power += lk_square(m->at[i].value);
    for (int dy = 0; dy < SPAN; dy++) {
        float products[LANES] = {0}, squares[LANES] = {0};
        for (int i = 0; i < m->count; i++) {
            const float *row = lk_image_row(edges, 0, m->at[i].y + dy) + m->at[i].x, value = m->at[i].value;
#pragma omp simd
            for (int dx = 0; dx < LANES; dx++)
                products[dx] += value * row[dx], squares[dx] += row[dx] * row[dx];
        }
        for (int dx = 0; dx < LANES; dx++)
            scores[dy][dx] = products[dx] / sqrtf(power * (squares[dx] + 0.05f * power) + FLT_MIN);
    }
}

static float peak_offset(float before, float at, float after) {
    return lk_clamp(0.5f * (after - before) / lk_max(2 * at - before - after, 1e-6f), -0.5f, 0.5f);
}

// A change of light moves shadows too, so a long shift is believed only if it fits well, and far better
// than any short one.
static bool find_shift(lk_vec2 *out, const marks *m, const lk_image *edges, float least_score) {
    float scores[SPAN][LANES], nearby = 0;
    correlate_marks(scores, m, edges);
    int x = REACH, y = REACH;
    for (int dy = 1; dy < SPAN - 1; dy++)
        for (int dx = 1; dx < SPAN - 1; dx++) {
            if (scores[dy][dx] > scores[y][x]) x = dx, y = dy;
            if (abs(dx - REACH) <= 1 && abs(dy - REACH) <= 1) nearby = lk_max(nearby, scores[dy][dx]);
        }
    const float best = scores[y][x];
    *out = (lk_vec2){(float)(x - REACH) + peak_offset(scores[y][x - 1], best, scores[y][x + 1]),
                     (float)(y - REACH) + peak_offset(scores[y - 1][x], best, scores[y + 1][x])};
    const bool far = abs(x - REACH) > 2 || abs(y - REACH) > 2;
    return best > least_score && (!far || best > nearby + 0.2f);
}

// The share of a fringe frame's light that lies where the white frame, shifted, has too little.
static float spilt_share(const lk_image *fringe, const lk_image *white, int dx, int dy) {
    float spilt = 0, all = FLT_MIN;
    for (int y = lk_max_int(dy, 0); y < fringe->height + lk_min_int(dy, 0); y += 3) {
        const float *own = lk_image_row(fringe, 0, y), *whole = lk_image_row(white, 0, y - dy);
        for (int x = lk_max_int(dx, 0); x < fringe->width + lk_min_int(dx, 0); x++)
            spilt += lk_max(own[x] - 1.3f * lk_max(whole[x - dx], 0), 0), all += fabsf(own[x]);
    }
    return spilt / all;
}

// Stripes drown a face's edges. But a fringe frame's light lies within the white frame's, so the shortest
// shift that puts it back there is the least that the subject has moved.
static bool find_fringe_shift(lk_vec2 *out, const lk_image *fringe, const lk_image *white) {
    const float unshifted = spilt_share(fringe, white, 0, 0);
    float least = unshifted / 4;
    if (unshifted < 0.004f) return false;
    for (int dy = -REACH; dy <= REACH; dy++)
        for (int dx = -REACH; dx <= REACH; dx++) {
            const float cost =
                spilt_share(fringe, white, dx, dy) + 0.005f * unshifted * hypotf((float)dx, (float)dy);
            if (cost < least) least = cost, *out = (lk_vec2){(float)dx, (float)dy};
        }
    return least < unshifted / 4;
}

static bool measure_shift(lk_vec2 *out, const lk_survey *survey, const lk_shot *shot, const marks *m,
                          const lk_image *edges) {
    if (find_shift(out, m, edges, lk_frame_is_broad(shot->frame) ? 0.5f : 0.65f)) return true;
    const lk_shot *white = lk_survey_find(survey, LK_LIGHT_PROJECTOR, shot->frame->polarization);
    return shot->frame->light == LK_LIGHT_FRINGE && white &&
           find_fringe_shift(out, &shot->picture, &white->picture);
}

static lk_status undo_shift(lk_image *picture, lk_vec2 shift, lk_error *err) {
    lk_image moved;
    const lk_status status = lk_image_create(&moved, picture->width, picture->height, picture->channels, err);
    if (status) return status;
    for (int c = 0; c < moved.channels; c++)
        for (int y = 0; y < moved.height; y++)
            for (int x = 0; x < moved.width; x++)
                lk_image_row(&moved, c, y)[x] =
                    lk_image_sample(picture, c, (float)x + shift.x, (float)y + shift.y);
    lk_image_free(picture);
    *picture = moved;
    return LK_OK;
}

static const lk_shot *choose_reference(const lk_survey *survey) {
    for (const lk_shot *shot = survey->shots; shot < survey->shots + survey->count; shot++)
        if (shot->frame->light == LK_LIGHT_FULL) return shot;
    for (const lk_shot *shot = survey->shots; shot < survey->shots + survey->count; shot++)
        if (shot->frame->light == LK_LIGHT_PROJECTOR || lk_frame_is_broad(shot->frame)) return shot;
    return NULL;
}

lk_status lk_check_motion(lk_survey *survey, lk_error *err) {
    const lk_shot *reference = choose_reference(survey);
    const float length = (float)lk_max_int(survey->camera.width, survey->camera.height);
    lk_shot *worst = NULL;
    float most = motion_warning;
    int beyond = 0;
    marks m;
    lk_image edges;
    lk_status status;
    LK_TRY(lk_image_create(&edges, survey->camera.width + LANES, survey->camera.height + LANES, 1, err));
    LK_TRY(find_edges(&edges, reference ? &reference->picture : &survey->even, &survey->subject, err));
    choose_marks(&m, &edges);
    for (lk_shot *shot = survey->shots; shot < survey->shots + survey->count; shot++) {
        if (shot == reference || shot->frame->light == LK_LIGHT_DARK) continue;
        LK_TRY(find_edges(&edges, &shot->picture, &survey->subject, err));
        lk_vec2 shift;
        if (!measure_shift(&shift, survey, shot, &m, &edges)) continue;
        const float moved_px = hypotf(shift.x, shift.y), percent = 100 * moved_px / length;
        if (moved_px > 0.25f) LK_TRY(undo_shift(&shot->picture, shift, err));
        if (percent > most) worst = shot, most = percent;
        if (percent > motion_fault) shot->blamed = true, beyond++;
    }
    const float limit = beyond ? motion_fault : motion_warning;
    if (worst)
        lk_survey_report(survey, worst, (lk_finding){LK_FINDING_MOTION, beyond > 0, .measured = most, limit},
                         "the subject is %.1f%% of the picture's length from its place in %s (limit %g%%)%s",
                         most, reference ? reference->frame->path : "the other frames", limit,
                         beyond > 1 ? "; other frames are beyond the limit too" : "");
    LK_TRY(lk_survey_find_subject(survey, err));
done:
    lk_image_free(&edges);
    return status;
}
