#include "reconstruct/maps/gradient/makeup.h"

#include "core/image/filter.h"
#include "core/image/marks.h"
#include "core/image/statistics.h"
#include "core/memory.h"

#include <stdbool.h>

enum { FEWEST_PIXELS = 5, FEWEST_ALIKE = 5, RING_SAMPLES = 16 };

// A pixel stands out if a colour differs by this share from the skin's. Paint is opaque, so a dot's
// core differs far more.
static const float least_contrast = 0.25f, least_core = 0.5f;

typedef struct {
    const lk_image *picture;
    lk_image skin; // the picture without what stands out
    lk_image contrast;
    float black; // added to every colour, so that noise in the dark does not stand out
    float widest_px;
} search;

static lk_vec3 over_skin(const search *s, size_t index) {
    const lk_vec3 seen = lk_image_get3(s->picture, index), skin = lk_image_get3(&s->skin, index);
    return (lk_vec3){(seen.x + s->black) / (lk_max(skin.x, 0) + s->black),
                     (seen.y + s->black) / (lk_max(skin.y, 0) + s->black),
                     (seen.z + s->black) / (lk_max(skin.z, 0) + s->black)};
}

// Blue is the noisiest colour, and no makeup differs from skin in that alone.
static float contrast_of(lk_vec3 ratio) { return lk_max(fabsf(ratio.x - 1), fabsf(ratio.y - 1)); }

// The second round leaves out of the skin's colour what stood out in the first.
static lk_status measure_contrast(search *s, float usual, const lk_job *job, lk_error *err) {
    lk_status status = lk_image_create(&s->contrast, s->picture->width, s->picture->height, 1, err);
    float *contrast = s->contrast.pixels;
    for (int round = 0; !status && round < 2; round++) {
        for (size_t i = 0; i < lk_image_area(s->picture); i++)
            contrast[i] = s->picture->pixels[i] < 0.1f * usual ? 0.001f
                          : contrast[i] < least_contrast       ? 1
                                                               : 0.05f;
        lk_image_free(&s->skin);
        LK_TRY(lk_image_copy(&s->skin, s->picture, err));
        LK_TRY(lk_image_blur_weighted(&s->skin, &s->contrast, 0.4f * s->widest_px, job, err));
#pragma omp parallel for num_threads(lk_job_threads(job))
        for (size_t i = 0; i < lk_image_area(s->picture); i++) contrast[i] = contrast_of(over_skin(s, i));
    }
done:
    return status;
}

// The mean of the pixels' contrasts, leaning on the strongest.
static float core_contrast(const search *s, lk_patch patch) {
    float sum = 0, total = 0;
    for (int k = 0; k < patch.count; k++) {
        const float contrast = s->contrast.pixels[patch.cells[k]],
                    weight = lk_square(contrast - least_contrast) + 1e-6f;
        sum += weight * contrast, total += weight;
    }
    return sum / total;
}

static lk_spot describe(const search *s, lk_patch patch) {
    const int width = s->picture->width;
    const float share = 1 / (float)patch.count;
    lk_spot spot = {.shape = {1.0f / 12, 0, 1.0f / 12}}; // a pixel's own
    for (int k = 0; k < patch.count; k++) {
        const div_t at = div(patch.cells[k], width);
        spot.centre.x += share * (float)at.rem, spot.centre.y += share * (float)at.quot;
    }
    for (int k = 0; k < patch.count; k++) {
        const div_t at = div(patch.cells[k], width);
        const float x = (float)at.rem - spot.centre.x, y = (float)at.quot - spot.centre.y;
        spot.shape = lk_add_scaled(spot.shape, (lk_vec3){x * x, x * y, y * y}, share);
    }
    return spot;
}

// A slope shortens one axis only, so the longer is the dot's own.
static float longer_radius(const lk_spot *spot) {
    const lk_vec3 m = spot->shape;
    return 2 * sqrtf(0.5f * (m.x + m.z) + sqrtf(lk_square(0.5f * (m.x - m.z)) + m.y * m.y));
}

static bool is_round(const lk_spot *spot, int pixels, float widest_px) {
    const float radius = longer_radius(spot),
                area = 4 * LK_PI * sqrtf(spot->shape.x * spot->shape.z - lk_square(spot->shape.y));
    return 2 * radius < widest_px && (float)pixels > 0.8f * area && area > 0.35f * LK_PI * radius * radius;
}

// A lens and a mosaic smear a small spot's colours, but keep the total of each. So the totals give its hue,
// and its `core` how strong that is.
static lk_vec3 measure_loss(const search *s, const lk_spot *spot, float core) {
    const float radius = longer_radius(spot) + 1.5f;
    const lk_vec2 at = spot->centre;
    lk_vec3 sum = {0};
    for (int y = lk_max_int((int)(at.y - radius), 0);
         y <= lk_min_int((int)(at.y + radius), s->skin.height - 1); y++)
        for (int x = lk_max_int((int)(at.x - radius), 0);
             x <= lk_min_int((int)(at.x + radius), s->skin.width - 1); x++)
            if (hypotf((float)x - at.x, (float)y - at.y) < radius)
                sum = lk_add(sum, lk_sub((lk_vec3){1, 1, 1}, over_skin(s, lk_image_index(&s->skin, x, y))));
    return lk_scale(sum, core / lk_max(lk_max(fabsf(sum.x), fabsf(sum.y)), 1e-6f));
}

// Melanin and blood take more blue than red, add no light, and leave some red. `slack` allows for noise.
static bool is_unnatural(lk_vec3 loss, float slack) {
    return loss.x > (0.93f - slack) * loss.z || loss.y < -0.3f || loss.x > 0.7f - slack ||
           loss.y > 0.85f - slack;
}

// A pupil lies in a dark iris, and a gap between hairs among more of them.
static bool lies_on_skin(const search *s, const lk_spot *spot, float usual) {
    const float radius = 1.4f * longer_radius(spot) + 1;
    int clear = 0;
    for (int k = 0; k < RING_SAMPLES; k++) {
        const float angle = 2 * LK_PI * (float)k / RING_SAMPLES;
        const float x = spot->centre.x + radius * cosf(angle), y = spot->centre.y + radius * sinf(angle);
        clear += lk_image_sample(&s->contrast, 0, x, y) < least_contrast &&
                 lk_image_sample(s->picture, 0, x, y) > 0.3f * usual;
    }
    return clear >= RING_SAMPLES * 5 / 8;
}

static bool are_alike(const lk_spot *a, const lk_spot *b) {
    return fabsf(logf(longer_radius(a) / longer_radius(b))) < 0.3f &&
           hypotf(a->loss.x - b->loss.x, a->loss.y - b->loss.y) < 0.25f * hypotf(a->loss.x, a->loss.y);
}

// One spot's colour is noisy, so it is judged with those that are like it.
static int keep_makeup(lk_spot *spots, int count) {
    bool kept[LK_MAX_DOTS];
    for (int a = 0; a < count; a++) {
        lk_vec3 sum = {0};
        int alike = 0;
        for (int b = 0; b < count; b++)
            if (are_alike(&spots[a], &spots[b])) sum = lk_add(sum, spots[b].loss), alike++;
        kept[a] = alike >= FEWEST_ALIKE && is_unnatural(lk_scale(sum, 1 / (float)alike), 0) &&
                  is_unnatural(spots[a].loss, 0.15f);
    }
    int left = 0;
    for (int a = 0; a < count; a++)
        if (kept[a]) spots[left++] = spots[a];
    return left;
}

lk_status lk_makeup_find(lk_spot *spots, int *count, const lk_image *picture, const lk_job *job,
                         lk_error *err) {
    // The brighter part of a portrait is skin, even with a wide backdrop.
    const float usual = lk_image_quantile(picture, NULL, 0.85f);
    search s = {picture, .black = 0.02f * usual + 1e-9f,
                .widest_px = (float)lk_max_int(picture->width, picture->height) / 40};
    lk_image marks = {0};
    lk_patch_walk walk = {.marks = &marks};
    lk_status status;
    *count = 0;
    LK_TRY(LK_ALLOCATE(walk.queue, lk_image_area(picture), err));
    LK_TRY(measure_contrast(&s, usual, job, err));
    LK_TRY(lk_image_create(&marks, picture->width, picture->height, 1, err));
    for (size_t i = 0; i < lk_image_area(&marks); i++)
        marks.pixels[i] = s.contrast.pixels[i] > least_contrast;
    for (lk_patch patch; *count < LK_MAX_DOTS && lk_patch_next(&patch, &walk);) {
        const float core = core_contrast(&s, patch);
        if (patch.count < FEWEST_PIXELS || core < least_core) continue;
        lk_spot spot = describe(&s, patch);
        if (!is_round(&spot, patch.count, s.widest_px) || !lies_on_skin(&s, &spot, usual)) continue;
        spot.loss = measure_loss(&s, &spot, core);
        spots[(*count)++] = spot;
    }
    *count = keep_makeup(spots, *count);
done:
    free(walk.queue);
    lk_image_free(&marks);
    lk_image_free(&s.skin);
    lk_image_free(&s.contrast);
    return status;
}
