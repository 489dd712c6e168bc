// Tiny sketches of the face in a few poses are correlated with the frame at every size. The best places are
// then aligned, which tells a face from what only looks like one when tiny.
#include "reconstruct/track/find.h"

#include "core/image/filter.h"
#include "core/memory.h"

#include <string.h>

enum { YAWS = 5, ROLLS = 3, POSES = YAWS * ROLLS, CANDIDATES = 8, MOST_TAPS = 2048, FAR_PX = 1000 };

#define CELL_MM 6.0f
#define FACE_MM 140.0f
#define YAW_STEP_DEG 22.0f
#define ROLL_STEP_DEG 18.0f
#define SIZE_STEP 1.13f
#define CERTAIN 0.75f // no other place need be tried

typedef struct {
    lk_rotation rotation;
    int count;
    struct {
        int x, y; // in cells from the face's middle
        float value;
    } taps[MOST_TAPS];
} pattern;

typedef struct {
    float score, mm_per_px;
    lk_vec2 pixel;
    int pose;
} place;

// The brightness's detail at the size of an eye, over its local contrast, into the first channel. `known` may
// be NULL.
static lk_status keep_features(const lk_image *image, const lk_image *known, const lk_job *job,
                               lk_error *err) {
    const lk_image fine = lk_image_channels(image, 0, 1), broad = lk_image_channels(image, 1, 1);
    const size_t area = lk_image_area(image);
    lk_status status;
    for (size_t i = 0; i < area; i++)
        fine.pixels[i] = broad.pixels[i] = logf(lk_luminance(lk_image_get3(image, i)) + 1e-5f);
    LK_TRY(known ? lk_image_blur_weighted(&fine, known, 0.6f, job, err)
                 : lk_image_blur(&fine, 0.6f, job, err));
    LK_TRY(known ? lk_image_blur_weighted(&broad, known, 1.6f, job, err)
                 : lk_image_blur(&broad, 1.6f, job, err));
    for (size_t i = 0; i < area; i++)
        fine.pixels[i] -= broad.pixels[i], broad.pixels[i] = lk_square(fine.pixels[i]);
    LK_TRY(known ? lk_image_blur_weighted(&broad, known, 3, job, err) : lk_image_blur(&broad, 3, job, err));
    for (size_t i = 0; i < area; i++) fine.pixels[i] /= sqrtf(broad.pixels[i] + 2e-4f);
done:
    return status;
}

static lk_status make_pattern(pattern *out, lk_face_aligner *a, int pose, const lk_job *job, lk_error *err) {
    const int yaw = pose % YAWS - YAWS / 2, roll = pose / YAWS - ROLLS / 2;
    lk_face_model *model = &a->model;
    lk_face_state state = lk_face_state_at(model, model->centre_px, 1, FAR_PX);
    lk_sketch sketch = {0};
    lk_status status;
    state.rotation = out->rotation =
        lk_rotation_compose(lk_rotation_from_degrees((lk_vec3){.z = ROLL_STEP_DEG * (float)roll}),
                            lk_rotation_from_degrees((lk_vec3){.y = YAW_STEP_DEG * (float)yaw}));
    LK_TRY(lk_face_model_set(model, &state, job, err));
    if (pose == POSES / 2) LK_TRY(lk_face_light_cast(&a->light, model, job, err));
    const int reach = (int)(FACE_MM / CELL_MM);
    const lk_vec2 cell_px = {CELL_MM / model->pixel_aspect, CELL_MM};
    const lk_vec2 corner_px = {model->centre_px.x - ((float)reach + 0.5f) * cell_px.x,
                               model->centre_px.y - ((float)reach + 0.5f) * cell_px.y};
    LK_TRY(lk_sketch_create(&sketch, (lk_plate_window){corner_px, cell_px, 2 * reach + 1, 2 * reach + 1}, 3,
                            err));
    lk_face_light_shade(&a->light, model, job);
    lk_sketch_draw(&sketch, model, &a->light, job);
    LK_TRY(keep_features(&sketch.color, &sketch.trust, job, err));
    float energy = FLT_MIN;
    for (int i = 0; i < (int)lk_image_area(&sketch.trust) && out->count < MOST_TAPS; i++) {
        if (sketch.trust.pixels[i] < 0.5f) continue;
        out->taps[out->count].x = i % sketch.window.width - reach,
        out->taps[out->count].y = i / sketch.window.width - reach;
        energy += lk_square(out->taps[out->count++].value = sketch.color.pixels[i]);
    }
    for (int i = 0; i < out->count; i++) out->taps[i].value /= sqrtf(energy * (float)out->count);
done:
    lk_sketch_free(&sketch);
    return status;
}

LK_KERNEL static void add_tap(float *restrict sums, const float *restrict row, float value, int count) {
#pragma omp simd
    for (int x = 0; x < count; x++) sums[x] += value * row[x];
}

static void score_row(float *scores, const lk_image *features, const pattern *p, int y) {
    memset(scores, 0, (size_t)features->width * sizeof *scores);
    for (int i = 0; i < p->count; i++) {
        const int row = y + p->taps[i].y, shift = p->taps[i].x, first = lk_max_int(-shift, 0);
        if (row >= 0 && row < features->height && abs(shift) < features->width)
            add_tap(scores + first, lk_image_row(features, 0, row) + first + shift, p->taps[i].value,
                    features->width - abs(shift));
    }
}

// Keeps the best of places that are alike.
static void offer(place best[CANDIDATES], place found) {
    int at = 0;
    for (int i = 0; i < CANDIDATES; i++) {
        const float apart_mm =
            hypotf(best[i].pixel.x - found.pixel.x, best[i].pixel.y - found.pixel.y) * found.mm_per_px;
        if (best[i].score > 0 && apart_mm < 3 * CELL_MM &&
            fabsf(logf(best[i].mm_per_px / found.mm_per_px)) < 0.2f) {
            at = i;
            break;
        }
        if (best[i].score < best[at].score) at = i;
    }
    if (found.score > best[at].score) best[at] = found;
}

static lk_status search_size(place best[CANDIDATES], const pattern *patterns, const lk_plate *small, int bin,
                             float pixel_aspect, float mm_per_px, const lk_job *job, lk_error *err) {
    const lk_image *binned = &small->color;
    const lk_vec2 cell = {CELL_MM / mm_per_px / (float)bin / pixel_aspect, CELL_MM / mm_per_px / (float)bin};
    const lk_plate_window window = {{-0.5f, -0.5f},
                                    cell,
                                    (int)((float)binned->width / cell.x) + 1,
                                    (int)((float)binned->height / cell.y) + 1};
    lk_image features = {0}, scores = {0}, open = {0};
    lk_status status;
    LK_TRY(lk_image_create(&features, window.width, window.height, 3, err));
    LK_TRY(lk_image_create(&scores, window.width, window.height, POSES, err));
    lk_plate_window_take(&features, &window, binned, job);
    if (small->holdout.pixels) {
        LK_TRY(lk_image_create(&open, window.width, window.height, 1, err));
        lk_plate_window_take(&open, &window, &small->holdout, job);
        for (size_t i = 0; i < lk_image_area(&open); i++) open.pixels[i] = open.pixels[i] < 0.05f;
    }
    LK_TRY(keep_features(&features, open.pixels ? &open : NULL, job, err));
    for (size_t i = 0; i < lk_image_area(&open); i++) features.pixels[i] *= open.pixels[i];
#pragma omp parallel for schedule(dynamic, 8) num_threads(lk_job_threads(job))
    for (int row = 0; row < POSES * window.height; row++)
        score_row(scores.pixels + (size_t)row * (size_t)window.width, &features,
                  &patterns[row / window.height], row % window.height);
    float worst = 0;
    for (int row = 0; row < POSES * window.height; row++)
        for (int x = 0; x < window.width; x++) {
            const float score = scores.pixels[(size_t)row * (size_t)window.width + (size_t)x];
            if (score <= worst) continue;
            const lk_vec2 at = {((float)x + 0.5f) * cell.x - 0.5f,
                                ((float)(row % window.height) + 0.5f) * cell.y - 0.5f};
            offer(best, (place){score, mm_per_px, lk_unbinned(at, bin), row / window.height});
            worst = FLT_MAX;
            for (int i = 0; i < CANDIDATES; i++) worst = lk_min(worst, best[i].score);
        }
done:
    lk_image_free(&features);
    lk_image_free(&scores);
    lk_image_free(&open);
    return status;
}

static int by_score(const void *a, const void *b) {
    const float first = ((const place *)a)->score, second = ((const place *)b)->score;
    return (first < second) - (first > second);
}

lk_status lk_face_find(lk_face_state *out, float *likeness, lk_face_aligner *a, const lk_plate *plate,
                       float focal_px, const lk_job *job, lk_error *err) {
    const lk_image color = lk_image_channels(&plate->color, 0, 3);
    const float least_px = lk_max(40, (float)color.height / 10), most_px = (float)color.height;
    const int bin = lk_max_int((int)(least_px * CELL_MM / FACE_MM / 2), 1);
    place best[CANDIDATES] = {0};
    pattern *patterns;
    lk_plate binned = {0};
    lk_status status;
    *likeness = -1;
    LK_TRY(LK_ALLOCATE(patterns, POSES, err));
    lk_face_light_reset(&a->light);
    // The pose that faces the camera comes first, since its shadows serve all.
    for (int i = 0; i < POSES; i++)
        LK_TRY(make_pattern(&patterns[(i + POSES / 2) % POSES], a, (i + POSES / 2) % POSES, job, err));
    LK_TRY(lk_image_bin(&binned.color, &color, bin, job, err));
    if (plate->holdout.pixels) LK_TRY(lk_image_bin(&binned.holdout, &plate->holdout, bin, job, err));
    for (int size = 0; size <= (int)floorf(logf(most_px / least_px) / logf(SIZE_STEP)); size++)
        LK_TRY(search_size(best, patterns, &binned, bin, a->model.pixel_aspect,
                           FACE_MM / least_px / powf(SIZE_STEP, (float)size), job, err));
    qsort(best, CANDIDATES, sizeof *best, by_score);
    for (const place *p = best; p < best + CANDIDATES && p->score > 0 && *likeness < CERTAIN; p++) {
        lk_face_state state = lk_face_state_at(&a->model, p->pixel, p->mm_per_px, focal_px);
        state.rotation = lk_rotation_compose(state.rotation, patterns[p->pose].rotation);
        LK_TRY(lk_job_check(job, err));
        LK_TRY(lk_face_align(&state, a, plate, (lk_face_align_options){.fresh = true, .coarse = true}, job,
                             err));
        const float found = a->likeness * lk_smoothstep(0.2f, 0.6f, a->in_view);
        if (found > *likeness) *likeness = found, *out = state;
    }
done:
    free(patterns);
    lk_image_free(&binned.color), lk_image_free(&binned.holdout);
    return status;
}
