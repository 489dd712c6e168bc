#include "calib/lights/probe/bracket.h"

#include "calib/lights/probe/ladder.h"
#include "calib/lights/probe/rim.h"
#include "core/formats/json_text.h"
#include "core/memory.h"

#include <string.h>

enum { MOST_CELLS = 1024, LEAST_RADIUS_PX = 8, PER_CHANNEL = LK_RUNG_LEVELS / 3, SURVEY_SIDE = 200 };

#define FADE_FROM 0.65f // a brighter value gives way to the next exposure's
#define FADE_TO 0.92f

typedef struct {
    int index; // among the paths
    lk_image crop;
    float stated_stops, brightness, gain;
} exposure;

typedef struct {
    const lk_bracket_order *order;
    json_t *warnings;
    lk_photo first; // the others are brought to its scale
    lk_circle circle;
    lk_cutout window;
    exposure exposures[LK_MAX_BRACKETS]; // from the shortest
    lk_rung rungs[LK_MAX_BRACKETS];
    lk_tone_curve curve;
} merging;

#define WARN(m, ...)                                                                                         \
    do {                                                                                                     \
        lk_error line;                                                                                       \
        lk_error_set(&line, __VA_ARGS__);                                                                    \
        (void)json_array_append_new((m)->warnings, lk_json_from_text(line.message));                         \
    } while (0)

static lk_status read_photo(lk_photo *out, const merging *m, int index, lk_error *err) {
    const char *path = m->order->paths[index];
    const lk_photo *first = &m->first;
    const lk_status status = lk_photo_read(out, path, NULL, err);
    if (status) return status;
    if (out->width != first->width || out->height != first->height || out->facts.srgb != first->facts.srgb ||
        lk_photo_is_raw(out) != lk_photo_is_raw(first))
        return lk_fail(err, LK_BAD_INPUT, "%s: is %s of %dx%d pixels, but %s is %s of %dx%d", path,
                       out->facts.format, out->width, out->height, m->order->paths[0], first->facts.format,
                       first->width, first->height);
    lk_photo_match_scale(out, first);
    return LK_OK;
}

static lk_status find_ball(merging *m, const lk_job *job, lk_error *err) {
    lk_photo photo = {0};
    lk_stack stack = {0};
    int count;
    lk_status status;
    for (int i = 0; i < m->order->count; i++) {
        LK_TRY(lk_job_step(job, "Finding the ball", 0.4 * i / m->order->count, err));
        LK_TRY(read_photo(&photo, m, i, err));
        LK_TRY(lk_stack_add(&stack, &photo, err));
        lk_photo_free(&photo);
    }
    LK_TRY(lk_mirror_ball_find(&m->circle, &count, &stack, m->first.width, m->first.height, err));
    if (!count)
        LK_TRY(lk_fail(err, LK_BAD_INPUT,
                       "%s: no mirror ball was found; give its circle to 'likeness probe --circle'",
                       m->order->paths[0]));
    if (count > 1)
        WARN(m, "%s: shows %d round things; the one at %.0f,%.0f was taken for the mirror ball",
             m->order->paths[0], count, m->circle.centre.x, m->circle.centre.y);
done:
    lk_photo_free(&photo);
    lk_image_free(&stack.planes);
    return status;
}

static lk_status check_circle(const merging *m, lk_error *err) {
    const lk_circle c = m->circle;
    const float room = lk_min(lk_min(c.centre.x, (float)m->first.width - 1 - c.centre.x),
                              lk_min(c.centre.y, (float)m->first.height - 1 - c.centre.y));
    if (c.radius >= LEAST_RADIUS_PX && room + 1 >= 0.99f * c.radius) return LK_OK;
    return lk_fail(err, LK_BAD_INPUT,
                   "%s: a ball at %.0f,%.0f with a radius of %.0f is not wholly within its %dx%d pixels, or "
                   "is under %d across",
                   m->order->paths[0], c.centre.x, c.centre.y, c.radius, m->first.width, m->first.height,
                   2 * LEAST_RADIUS_PX);
}

// `x` and `y` run from -1 to 1 across the ball.
static lk_vec2 cell_of(const merging *m, float x, float y) {
    return lk_cutout_cell(m->window, (lk_vec2){m->circle.centre.x + x * m->circle.radius,
                                               m->circle.centre.y + y * m->circle.radius});
}

static int by_value(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// The quantiles crowd toward the top, since short exposures show only the lamps.
static lk_status survey(lk_rung *rung, exposure *e, const merging *m, lk_error *err) {
    float *values;
    if (LK_ALLOCATE(values, SURVEY_SIDE * SURVEY_SIDE, err)) return LK_NO_MEMORY;
    e->brightness = 0;
    for (int c = 0; c < 3; c++) {
        int count = 0;
        for (int i = 0; i < SURVEY_SIDE * SURVEY_SIDE; i++) {
            const int column = i % SURVEY_SIDE, row = i / SURVEY_SIDE;
            const float x = 2 * (float)column / SURVEY_SIDE - 1, y = 2 * (float)row / SURVEY_SIDE - 1;
            if (x * x + y * y > 0.95f) continue;
            const lk_vec2 cell = cell_of(m, x, y);
            const int left = lk_clamp_int((int)(cell.x + 0.5f), 0, e->crop.width - 1),
                      top = lk_clamp_int((int)(cell.y + 0.5f), 0, e->crop.height - 1);
            const float value = lk_image_row(&e->crop, c, top)[left];
            values[count++] = lk_image_row(&e->crop, LK_CROP_CLIPPED, top)[left] > 0 ? FLT_MAX : value;
            e->brightness += lk_clamp(value, -1, 1);
        }
        qsort(values, (size_t)count, sizeof *values, by_value);
        for (int k = 0; k < PER_CHANNEL; k++)
            rung->levels[c * PER_CHANNEL + k] =
                values[(int)((float)count * (1 - powf(((float)k + 4) / (PER_CHANNEL + 4), 2.5f)))];
    }
    free(values);
    return LK_OK;
}

static int by_brightness(const void *a, const void *b) {
    return by_value(&((const exposure *)a)->brightness, &((const exposure *)b)->brightness);
}

static lk_status read_exposures(merging *m, const lk_job *job, lk_error *err) {
    const int count = m->order->count;
    lk_photo photo = {0};
    lk_status status = LK_OK;
    m->window =
        lk_cutout_around(m->circle.centre, m->circle.radius + 2, MOST_CELLS, m->first.width, m->first.height);
    for (int i = 0; i < count; i++) {
        exposure *e = &m->exposures[i];
        const lk_photo_facts *facts = &photo.facts;
        LK_TRY(lk_job_step(job, "Reading the exposures", 0.4 + 0.4 * i / count, err));
        LK_TRY(read_photo(&photo, m, i, err));
        LK_TRY(lk_cutout_crop(&e->crop, &photo, m->window, err));
        LK_TRY(survey(&m->rungs[i], e, m, err));
        e->index = i;
        e->stated_stops = facts->shutter_s > 0 ? log2f(facts->shutter_s * (facts->iso > 0 ? facts->iso : 1) /
                                                       lk_square(facts->f_number > 0 ? facts->f_number : 1))
                                               : NAN;
        lk_photo_free(&photo);
    }
    qsort(m->exposures, (size_t)count, sizeof *m->exposures, by_brightness);
    for (int i = 0; i < count; i++) LK_TRY(survey(&m->rungs[i], &m->exposures[i], m, err));
done:
    lk_photo_free(&photo);
    return status;
}

static lk_status find_gains(float *stops, merging *m, lk_error *err) {
    const lk_bracket_order *order = m->order;
    bool stated = order->count == 1;
    for (int i = 1; i < order->count; i++) {
        m->rungs[i].stated = order->step_stops > 0
                                 ? order->step_stops
                                 : m->exposures[i].stated_stops - m->exposures[i - 1].stated_stops;
        stated |= m->rungs[i].stated > 0;
    }
    // A program that develops raw files at several exposures copies one EXIF to them all.
    for (int i = 1; !stated && i < order->count; i++) m->rungs[i].stated = NAN;
    const lk_status status = lk_ladder_solve(&m->curve, m->rungs, order->count, m->first.facts.srgb, err);
    if (status) return status;
    if (!stated && m->first.facts.srgb)
        WARN(m,
             "%s: no exposures are recorded, so the contrast is taken to be about sRGB's; 'likeness probe "
             "--stops' settles it",
             order->paths[0]);
    float sum = 0;
    for (int i = 1; i < order->count; i++) {
        const lk_rung *rung = &m->rungs[i];
        const char *path = order->paths[m->exposures[i].index],
                   *before = order->paths[m->exposures[i - 1].index];
        if (isnan(rung->measured) && isnan(rung->stated))
            return lk_fail(
                err, LK_BAD_INPUT,
                "%s: records no exposure, and nothing is well exposed both in it and in %s; give the "
                "stops between them to 'likeness probe --stops'",
                path, before);
        const bool doubted = fabsf(rung->measured - rung->stated) > LK_STEP_DOUBT_STOPS;
        if (doubted)
            WARN(m, "%s: should be %.1f stops above %s, but is %.1f, which was used", path, rung->stated,
                 before, rung->measured);
        stops[m->exposures[i].index] = sum += isnan(rung->measured) ? rung->stated : rung->measured;
    }
    const float middle = stops[m->exposures[order->count / 2].index];
    for (int i = 0; i < order->count; i++)
        m->exposures[i].gain = exp2f(lk_clamp(stops[m->exposures[i].index] - middle, -40, 40));
    return LK_OK;
}

// In linear sRGB. A longer exposure has less noise, and counts as much more.
static lk_vec3 merge_cell(bool *clipped, const merging *m, size_t at) {
    lk_vec3 sum = {0}, rgb;
    float total = 0;
    for (const exposure *e = m->exposures; e < m->exposures + m->order->count; e++) {
        lk_vec3 value = lk_image_get3(&e->crop, at);
        const bool over = lk_image_plane(&e->crop, LK_CROP_CLIPPED)[at] > 0;
        float weight =
            over ? 0 : 1 - lk_smoothstep(FADE_FROM, FADE_TO, lk_max(value.x, lk_max(value.y, value.z)));
        if (e == m->exposures) *clipped = over, weight = lk_max(weight, 1e-6f);
        if (weight == 0) continue;
        for (int c = 0; m->first.facts.srgb && c < 3; c++)
            (&value.x)[c] = lk_tone_curve_undo(&m->curve, (&value.x)[c]);
        sum = lk_add_scaled(sum, value, weight * e->gain), total += weight * e->gain * e->gain;
    }
    for (int c = 0; c < 3; c++) {
        const float *row = m->first.srgb_from_camera[c];
        (&rgb.x)[c] = lk_max(lk_dot((lk_vec3){row[0], row[1], row[2]}, sum) / total, 0);
    }
    // White balance would turn a clipped lamp magenta.
    const float most = lk_max(rgb.x, lk_max(rgb.y, rgb.z));
    return *clipped && lk_photo_is_raw(&m->first) ? (lk_vec3){most, most, most} : rgb;
}

static lk_status merge_ball(lk_bracket *out, const merging *m, const lk_job *job, lk_error *err) {
    const int side = lk_max_int((int)roundf(2 * m->circle.radius / (float)m->window.bin), LEAST_RADIUS_PX);
    lk_image merged;
    lk_status status;
    LK_TRY(lk_image_create(&merged, m->exposures->crop.width, m->exposures->crop.height, 4, err));
    LK_TRY(lk_image_create(&out->ball, side, side, 3, err));
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (size_t at = 0; at < lk_image_area(&merged); at++) {
        bool clipped = false;
        const lk_vec3 color = merge_cell(&clipped, m, at);
        lk_image_set3(&merged, at, color);
        lk_image_plane(&merged, 3)[at] = clipped ? lk_luminance(color) : 0;
    }
    double all = DBL_MIN, clipped = 0;
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++) {
            const float x = (float)(2 * column + 1) / (float)side - 1,
                        y = (float)(2 * row + 1) / (float)side - 1;
            const lk_vec2 cell = cell_of(m, x, y);
            for (int c = 0; c < 3; c++)
                lk_image_row(&out->ball, c, row)[column] = lk_image_sample(&merged, c, cell.x, cell.y);
            if (x * x + y * y > 1) continue;
            all += lk_luminance(lk_image_get3(&out->ball, lk_image_index(&out->ball, column, row)));
            clipped += lk_image_sample(&merged, 3, cell.x, cell.y);
        }
    out->clipped_share = (float)(clipped / all);
    if (clipped > 0)
        WARN(m,
             "%s: the brightest light is clipped even in this, the shortest exposure, so the probe is too "
             "soft; "
             "what is clipped gives at least %.1f%% of its light",
             m->order->paths[m->exposures->index], 100 * out->clipped_share);
done:
    lk_image_free(&merged);
    return status;
}

lk_status lk_bracket_merge(lk_bracket *out, json_t *warnings, const lk_bracket_order *order,
                           const lk_job *job, lk_error *err) {
    *out = (lk_bracket){0};
    if (order->count > LK_MAX_BRACKETS)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: is one of %d photographs, but a probe is merged from at most %d", order->paths[0],
                       order->count, LK_MAX_BRACKETS);
    merging m = {.order = order, .warnings = warnings, .circle = order->circle};
    lk_status status;
    LK_TRY(lk_photo_read(&m.first, order->paths[0], NULL, err));
    if (m.circle.radius == 0) LK_TRY(find_ball(&m, job, err));
    LK_TRY(check_circle(&m, err));
    LK_TRY(read_exposures(&m, job, err));
    LK_TRY(find_gains(out->stops, &m, err));
    LK_TRY(lk_job_step(job, "Merging", 0.8, err));
    out->circle = m.circle, out->orientation = m.first.orientation;
    status = merge_ball(out, &m, job, err);
done:
    for (int i = 0; i < order->count; i++) lk_image_free(&m.exposures[i].crop);
    lk_photo_free(&m.first);
    return status;
}
