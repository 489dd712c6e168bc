// Both pictures are compared as square roots, in which grain is about even, after taking out their smooth
// difference. What is left is the skin's own pattern, whatever the light and the grade.
#include "reconstruct/track/compare.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/memory.h"

#include <string.h>

enum { DRAWN = 0, DIFFERENCE = 3, SLOPES = 6, SHARED = 7, MISFIT = 8, COVER = 9, MEAN = 10, PLANES = 13 };
enum { MOST_LIGHT_SAMPLES = 1500, MOST_SKETCH_SAMPLES = 3 };

#define SAMPLE_MM 1.0f // the sketch's samples are no farther apart
#define SOFTEN_CELLS 0.8f
#define NEAR_CELLS 2.0f // a cell is judged with its neighbours
#define BLACK 0.02f
#define LEAST_NOISE 0.003f
// Neighbours share their errors, and the sketch's own faults repeat, so this many cells tell as much as one
// measurement.
#define CELLS_TO_A_MEASURE 30.0f

typedef struct {
    float smooth_cells;     // differences that are smoother than this are the light's
    float edge_doubt_cells; // however strong an edge is, the sketch places it no better
} leaning;

// Broad shapes and strong edges pull from afar. Once the pictures lie together the fine pattern is surer,
// since the sketch's shading is only roughly right.
static const leaning from_afar = {3, 0.25f}, from_near = {1.4f, 0.45f};

static lk_image planes(const lk_face_comparison *c, int first, int count) {
    return lk_image_channels(&c->work, first, count);
}

static void find_open(const lk_face_comparison *c, const lk_plate *plate, const lk_job *job) {
    const lk_plate_window *w = &c->sketch.window;
    if (plate->holdout.pixels) lk_plate_window_take(&c->open, w, &plate->holdout, job);
    for (int y = 0; y < w->height; y++)
        for (int x = 0; x < w->width; x++) {
            const lk_vec2 at = {w->corner_px.x + ((float)x + 0.5f) * w->cell_px.x,
                                w->corner_px.y + ((float)y + 0.5f) * w->cell_px.y};
            const bool inside = at.x >= 0 && at.y >= 0 && at.x <= (float)plate->color.width - 1 &&
                                at.y <= (float)plate->color.height - 1;
            float *open = lk_image_row(&c->open, 0, y) + x;
            *open = inside && *open < 0.02f;
        }
}

static float root(const lk_face_comparison *c, float linear) { return sqrtf(linear * c->scale + BLACK); }

lk_status lk_face_comparison_create(lk_face_comparison *out, const lk_face_model *model,
                                    const lk_plate *plate, float cell_mm, float margin_mm, const lk_job *job,
                                    lk_error *err) {
    *out = (lk_face_comparison){0};
    const lk_plate_window window = lk_plate_window_round(model, cell_mm, margin_mm);
    const int samples = lk_clamp_int((int)(cell_mm / SAMPLE_MM + 0.5f), 1, MOST_SKETCH_SAMPLES);
    lk_status status;
    LK_TRY(lk_sketch_create(&out->sketch, window, samples, err));
    LK_TRY(lk_image_create(&out->linear, window.width, window.height, 3, err));
    LK_TRY(lk_image_create(&out->plate, window.width, window.height, 3, err));
    LK_TRY(lk_image_create(&out->open, window.width, window.height, 1, err));
    LK_TRY(lk_image_create(&out->work, window.width, window.height, PLANES, err));
    lk_plate_window_take(&out->linear, &window, &plate->color, job);
    find_open(out, plate, job);
    LK_TRY(lk_image_copy(&out->belief, &out->open, err));
    float sum = 1e-9f;
    for (size_t i = 0; i < model->face_count; i++) {
        const lk_vec3 p = model->pixels[model->face[i]];
        sum += lk_image_sample(&out->linear, 1, (p.x - window.corner_px.x) / window.cell_px.x,
                               (p.y - window.corner_px.y) / window.cell_px.y);
    }
    out->scale = (float)model->face_count / sum;
    for (size_t i = 0; i < 3 * lk_image_area(&out->plate); i++)
        out->plate.pixels[i] = root(out, out->linear.pixels[i]);
    status = lk_image_blur(&out->plate, SOFTEN_CELLS, job, err);
done:
    return status;
}

void lk_face_comparison_free(lk_face_comparison *comparison) {
    lk_sketch_free(&comparison->sketch);
    lk_image_free(&comparison->linear);
    lk_image_free(&comparison->plate);
    lk_image_free(&comparison->open);
    lk_image_free(&comparison->belief);
    lk_image_free(&comparison->work);
}

lk_status lk_face_comparison_fit_light(const lk_face_comparison *c, lk_face_light *light,
                                       const lk_face_model *model, const lk_job *job, lk_error *err) {
    const lk_sketch *sketch = &c->sketch;
    const size_t area = lk_image_area(&c->belief);
    lk_light_sample samples[MOST_LIGHT_SAMPLES];
    size_t usable = 0;
    int count = 0;
    for (size_t i = 0; i < area; i++) usable += sketch->trust.pixels[i] * c->belief.pixels[i] > 0;
    for (size_t i = 0, met = 0; i < area; i++) {
        const float weight = sketch->trust.pixels[i] * c->belief.pixels[i];
        if (weight <= 0 || ++met * MOST_LIGHT_SAMPLES < (size_t)(count + 1) * usable) continue;
        const lk_sketch_spot spot = sketch->spots[i];
        const int nearest = spot.u > 0.4f ? 1 : spot.v > 0.4f ? 2 : 0;
        samples[count++] = (lk_light_sample){model->posed.triangles[spot.triangle].corner[nearest], weight,
                                             lk_image_get3(&sketch->albedo, i), lk_image_get3(&c->linear, i)};
    }
    return count ? lk_face_light_fit(light, model, samples, count, job, err) : LK_OK;
}

typedef struct {
    lk_vec3 across, down;
} slope;

// Not at the window's edge.
LK_INLINE slope slope_at(const lk_image *image, size_t at) {
    const size_t row = (size_t)image->width;
    return (slope){lk_scale(lk_sub(lk_image_get3(image, at + 1), lk_image_get3(image, at - 1)), 0.5f),
                   lk_scale(lk_sub(lk_image_get3(image, at + row), lk_image_get3(image, at - row)), 0.5f)};
}

LK_INLINE float slope_dot(slope a, slope b) { return lk_dot(a.across, b.across) + lk_dot(a.down, b.down); }

// Off the face the sketch goes on as the footage does, and cells beside the outline are not believed.
static lk_status prepare(const lk_face_comparison *c, lk_smear smear, const lk_job *job, lk_error *err) {
    const lk_image drawn = planes(c, DRAWN, 3), cover = planes(c, COVER, 1), spare = planes(c, MEAN, 3);
    const size_t area = lk_image_area(&cover);
    for (int k = 0; k < 3; k++)
        for (size_t i = 0; i < area; i++)
            lk_image_plane(&drawn, k)[i] =
                lk_image_plane(c->sketch.trust.pixels[i] > 0 ? &c->sketch.color : &c->linear, k)[i];
    lk_smear_apply(&drawn, &spare, smear, c->sketch.window.cell_px);
    for (size_t i = 0; i < 3 * area; i++) drawn.pixels[i] = root(c, drawn.pixels[i]);
    for (size_t i = 0; i < area; i++) cover.pixels[i] = c->sketch.trust.pixels[i] > 0 ? c->open.pixels[i] : 0;
    lk_status status = lk_image_blur(&drawn, SOFTEN_CELLS, job, err);
    if (!status) status = lk_image_blur(&cover, 1.5f * SOFTEN_CELLS, job, err);
    for (int y = 0; y < cover.height; y++)
        for (int x = 0; x < cover.width; x++) {
            const size_t i = lk_image_index(&cover, x, y);
            const bool inner = x && y && x < cover.width - 1 && y < cover.height - 1;
            cover.pixels[i] =
                inner ? c->sketch.trust.pixels[i] * lk_smoothstep(0.85f, 0.98f, cover.pixels[i]) : 0;
        }
    return status;
}

static lk_status measure_slopes(lk_face_comparison *c, const lk_job *job, lk_error *err) {
    const lk_image drawn = planes(c, DRAWN, 3), difference = planes(c, DIFFERENCE, 3),
                   local = planes(c, SLOPES, 3);
    const float *cover = lk_image_plane(&c->work, COVER);
    double ours = DBL_MIN, theirs = DBL_MIN, shared = 0, face = DBL_MIN, open = 0;
    for (size_t i = 0; i < lk_image_area(&drawn); i++) {
        lk_vec3 values = {0}, apart = {0};
        face += c->sketch.trust.pixels[i], open += c->sketch.trust.pixels[i] * c->open.pixels[i];
        if (cover[i] > 0) {
            const slope a = slope_at(&drawn, i), b = slope_at(&c->plate, i);
            apart = lk_sub(lk_image_get3(&c->plate, i), lk_image_get3(&drawn, i));
            values = (lk_vec3){slope_dot(a, a), slope_dot(a, b), lk_dot(apart, apart)};
            // A few strong edges, such as a sleeve's, must not outweigh the face.
            const float weight = cover[i] / sqrtf(values.x + slope_dot(b, b) + 1e-4f);
            ours += weight * values.x, theirs += weight * slope_dot(b, b), shared += weight * values.y;
        }
        lk_image_set3(&local, i, values);
        lk_image_set3(&difference, i, apart);
    }
    c->likeness = (float)(shared / sqrt(ours) / sqrt(theirs)), c->in_view = (float)(open / face);
    return lk_image_blur(&local, NEAR_CELLS, job, err);
}

// Belief falls where the misfit is above the usual one, and above what a shift of `slack_cells` would
// explain. Gives the usual one.
static float doubt(const lk_face_comparison *c, float times_usual, float slack_cells) {
    const lk_image misfit = planes(c, MISFIT, 1), cover = planes(c, COVER, 1);
    const float *slopes = lk_image_plane(&c->work, SLOPES);
    const float usual = lk_max(lk_image_quantile(&misfit, &cover, 0.35f), 3 * lk_square(LEAST_NOISE));
    for (size_t i = 0; i < lk_image_area(&cover); i++)
        c->belief.pixels[i] /=
            1 + lk_square(misfit.pixels[i] / (times_usual * usual + lk_square(slack_cells) * slopes[i]));
    return usual;
}

static lk_status remove_smooth_difference(const lk_face_comparison *c, leaning lean, const lk_job *job,
                                          lk_error *err) {
    const lk_image difference = planes(c, DIFFERENCE, 3), mean = planes(c, MEAN, 3),
                   misfit = planes(c, MISFIT, 1);
    const float *cover = lk_image_plane(&c->work, COVER);
    memcpy(mean.pixels, difference.pixels, 3 * lk_image_area(&mean) * sizeof(float));
    const lk_status status = lk_image_blur_weighted(&mean, &c->belief, lean.smooth_cells, job, err);
    for (size_t i = 0; i < lk_image_area(&mean); i++) {
        const lk_vec3 left = lk_sub(lk_image_get3(&difference, i), lk_image_get3(&mean, i));
        lk_image_set3(&difference, i, left);
        misfit.pixels[i] = cover[i] > 0 ? lk_dot(left, left) : 0;
    }
    return status ? status : lk_image_blur(&misfit, NEAR_CELLS, job, err);
}

// Smooth shading has been taken out of the difference, so it must not count as something that could move.
static lk_status remove_smooth_shading(const lk_face_comparison *c, leaning lean, const lk_job *job,
                                       lk_error *err) {
    const lk_image drawn = planes(c, DRAWN, 3), mean = planes(c, MEAN, 3);
    memcpy(mean.pixels, drawn.pixels, 3 * lk_image_area(&mean) * sizeof(float));
    const lk_status status = lk_image_blur_weighted(&mean, &c->sketch.trust, lean.smooth_cells, job, err);
    for (size_t i = 0; i < 3 * lk_image_area(&mean); i++) drawn.pixels[i] -= mean.pixels[i];
    return status;
}

static void gather_pulls(lk_pixel_pull *pulls, const lk_face_comparison *c, const lk_face_model *model,
                         leaning lean, float usual) {
    const lk_image drawn = planes(c, DRAWN, 3), difference = planes(c, DIFFERENCE, 3);
    const lk_vec2 cell_px = c->sketch.window.cell_px;
    memset(pulls, 0, model->posed.vertex_count * sizeof *pulls);
    for (size_t i = 0; i < lk_image_area(&drawn); i++) {
        if (c->belief.pixels[i] < 1e-3f) continue;
        const slope s = slope_at(&drawn, i);
        const lk_vec3 x = lk_scale(s.across, 1 / cell_px.x), y = lk_scale(s.down, 1 / cell_px.y),
                      apart = lk_image_get3(&difference, i);
        const lk_pixel_pull pull = {lk_dot(x, x), lk_dot(x, y), lk_dot(y, y), -lk_dot(x, apart),
                                    -lk_dot(y, apart)};
        const float information =
            3 / (CELLS_TO_A_MEASURE *
                 (usual + lk_square(lean.edge_doubt_cells) * lk_image_plane(&c->work, SLOPES)[i]));
        const lk_sketch_spot spot = c->sketch.spots[i];
        const float shares[3] = {1 - spot.u - spot.v, spot.u, spot.v};
        for (int k = 0; k < 3; k++) {
            lk_pixel_pull *sum = &pulls[model->posed.triangles[spot.triangle].corner[k]];
            const float weight = information * c->belief.pixels[i] * shares[k];
            sum->xx += weight * pull.xx, sum->xy += weight * pull.xy, sum->yy += weight * pull.yy;
            sum->x += weight * pull.x, sum->y += weight * pull.y;
        }
    }
}

lk_status lk_face_compare(lk_pixel_pull *pulls, lk_smear *smear, lk_face_comparison *c,
                          const lk_face_model *model, bool settled, const lk_job *job, lk_error *err) {
    const leaning lean = settled ? from_near : from_afar;
    const size_t area = lk_image_area(&c->belief);
    const float *slopes = lk_image_plane(&c->work, SLOPES), *shared = lk_image_plane(&c->work, SHARED);
    lk_status status;
    LK_TRY(prepare(c, *smear, job, err));
    LK_TRY(measure_slopes(c, job, err));
    memcpy(c->belief.pixels, lk_image_plane(&c->work, COVER), area * sizeof(float));
    (void)doubt(c, 20, settled ? 2 : 3);
    LK_TRY(remove_smooth_difference(c, lean, job, err));
    const float usual = doubt(c, 6, settled ? 1 : 2);
    for (size_t i = 0; settled && i < area; i++)
        c->belief.pixels[i] *= lk_smoothstep(0.05f, 0.4f, shared[i] / (slopes[i] + FLT_MIN));
    const lk_image drawn = planes(c, DRAWN, 3), difference = planes(c, DIFFERENCE, 3);
    if (settled) lk_smear_refine(smear, &drawn, &difference, &c->belief, c->sketch.window.cell_px);
    LK_TRY(remove_smooth_shading(c, lean, job, err));
    gather_pulls(pulls, c, model, lean, usual);
done:
    return status;
}
