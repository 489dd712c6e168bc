#include "reconstruct/masks/fill.h"

#include "core/image/filter.h"
#include "core/image/marks.h"
#include "core/image/statistics.h"

#include <string.h>

// Hair is smoothed more than an eye or cloth, whose stereo is sound.
static const float hair_smoothing_mm = 1.5f, smoothing_mm = 0.8f;
static const float feather_mm = 1;        // from the skin's edge to where the fill takes over
static const float widest_hole_mm = 8;    // in hair or an eye, that is closed
static const float tallest_strand_mm = 4; // a depth further than this from the fill lies at a real step

// The hollow of a mouth is about as deep as the teeth lie, with walls gentle enough to be meshed.
static const float hollow_mm = 9, hollow_wall_mm = 4;

// The fill passes for a measurement, this faint beside the usual one, so that it cannot pull on the skin.
static const float fill_weight_share = 0.02f;

// Beside what is filled, shadows and bounced light bend the skin's normals, so stereo has more say there.
static const float border_mm = 4.5f, border_weight_gain = 3;

// On the grid of cells: three surfaces, two distances, where no depth is near, and scratch.
enum { SMOOTH_MM, HAIR_MM, MOUTH_MM, FROM_SKIN, FROM_FILLED, OPEN, WORK, PLANES };

enum { CHUNK = 256 };

typedef struct {
    const lk_mask *mask;
    const float *depth_mm; // the evidence's
    float cell_mm;
    lk_image planes[PLANES]; // borrowed
    const lk_job *job;
} filler;

static bool is_filled(lk_class name) { return name != LK_CLASS_BACKGROUND && name != LK_CLASS_SKIN; }

static size_t cell_count(const filler *f) { return (size_t)f->mask->width * (size_t)f->mask->height; }

// Sinks the mouth's cells behind the skin that SMOOTH_MM stretches over the lips.
static lk_status hollow_mouth(const filler *f, lk_error *err) {
    const lk_image *mouth_mm = &f->planes[MOUTH_MM];
    if (!memchr(f->mask->classes, LK_CLASS_MOUTH, cell_count(f))) return LK_OK;
    for (size_t i = 0; i < cell_count(f); i++) mouth_mm->pixels[i] = f->mask->classes[i] != LK_CLASS_MOUTH;
    lk_marks_to_distance(mouth_mm);
    for (size_t i = 0; i < cell_count(f); i++)
        mouth_mm->pixels[i] = f->planes[SMOOTH_MM].pixels[i] +
                              hollow_mm * lk_smoothstep(0, hollow_wall_mm, mouth_mm->pixels[i] * f->cell_mm);
    return lk_image_blur(mouth_mm, smoothing_mm / f->cell_mm, f->job, err);
}

static lk_status shape_surfaces(const filler *f, lk_error *err) {
    const lk_image *smooth_mm = &f->planes[SMOOTH_MM], *known = &f->planes[WORK];
    lk_status status;
    for (size_t i = 0; i < cell_count(f); i++) {
        smooth_mm->pixels[i] = f->depth_mm[i];
        known->pixels[i] = f->depth_mm[i] > 0 && f->mask->classes[i] != LK_CLASS_MOUTH;
    }
    LK_TRY(lk_image_fill(smooth_mm, known, f->job, err));
    LK_TRY(hollow_mouth(f, err));
    memcpy(f->planes[HAIR_MM].pixels, smooth_mm->pixels, cell_count(f) * sizeof(float));
    LK_TRY(lk_image_blur(&f->planes[HAIR_MM], hair_smoothing_mm / f->cell_mm, f->job, err));
    LK_TRY(lk_image_blur(smooth_mm, smoothing_mm / f->cell_mm, f->job, err));
done:
    return status;
}

static void measure_distances(const filler *f) {
    const lk_image *open = &f->planes[OPEN];
    for (size_t i = 0; i < cell_count(f); i++) {
        f->planes[FROM_SKIN].pixels[i] = f->mask->classes[i] == LK_CLASS_SKIN;
        f->planes[FROM_FILLED].pixels[i] = is_filled((lk_class)f->mask->classes[i]);
        open->pixels[i] = f->depth_mm[i] > 0 || f->mask->classes[i] == LK_CLASS_MOUTH;
    }
    lk_marks_to_distance(&f->planes[FROM_SKIN]);
    lk_marks_to_distance(&f->planes[FROM_FILLED]);
    // Grown and then shrunk, the known depths cover their holes and keep their outline.
    const float reach = widest_hole_mm / 2 / f->cell_mm;
    lk_marks_grow(open, reach);
    for (size_t i = 0; i < cell_count(f); i++) open->pixels[i] = 1 - open->pixels[i];
    lk_marks_grow(open, reach);
}

static float sample(const filler *f, int plane, lk_vec2 at) {
    return lk_image_sample(&f->planes[plane], 0, at.x, at.y);
}

// What becomes of a depth that lies at `at` on the grid of cells.
static float filled_depth_mm(const filler *f, lk_class name, lk_vec2 at, float depth_mm) {
    if (name == LK_CLASS_BACKGROUND) return 0;
    const float fill_mm = sample(f,
                                 name == LK_CLASS_MOUTH  ? MOUTH_MM
                                 : name == LK_CLASS_HAIR ? HAIR_MM
                                                         : SMOOTH_MM,
                                 at);
    if (depth_mm == 0) return name != LK_CLASS_CLOTH && sample(f, OPEN, at) == 0 ? fill_mm : 0;
    if (fabsf(fill_mm - depth_mm) > tallest_strand_mm) return name == LK_CLASS_MOUTH ? fill_mm : 0;
    return lk_mix(depth_mm, fill_mm, lk_smoothstep(0, feather_mm / f->cell_mm, sample(f, FROM_SKIN, at)));
}

static void fill_range_row(const filler *f, const lk_range_map *range, float fill_weight, int y) {
    const lk_mask *mask = f->mask;
    const float scale = (float)range->bin / (float)mask->bin, down = ((float)y + 0.5f) * scale;
    const int first = lk_min_int((int)down, mask->height - 1) * mask->width;
    for (int x = 0; x < range->depth_mm.width; x++) {
        const float across = ((float)x + 0.5f) * scale;
        const int cell = first + lk_min_int((int)across, mask->width - 1);
        const size_t i = lk_image_index(&range->depth_mm, x, y);
        if (mask->classes[cell] == LK_CLASS_SKIN) {
            const float away_mm = f->planes[FROM_FILLED].pixels[cell] * f->cell_mm;
            if (range->weight.pixels && away_mm < border_mm) range->weight.pixels[i] *= border_weight_gain;
            continue;
        }
        float *depth_mm = &range->depth_mm.pixels[i];
        if (mask->classes[cell] == LK_CLASS_BACKGROUND && *depth_mm == 0) continue;
        *depth_mm = filled_depth_mm(f, (lk_class)mask->classes[cell], (lk_vec2){across - 0.5f, down - 0.5f},
                                    *depth_mm);
        if (range->weight.pixels)
            range->measured_mm.pixels[i] = *depth_mm,
            range->weight.pixels[i] = *depth_mm > 0 ? fill_weight : 0;
    }
}

// `smooth` is a tilt binned by `bin`, its first two channels times its third. Where it has no normal there is
// no surface to emboss, and the measured one stays.
static void smooth_stretch(const lk_image *tilt, const lk_image *smooth, int bin, int from, int to, int y) {
    for (int x = from; x < to; x += CHUNK) {
        const int count = lk_min_int(CHUNK, to - x);
        float values[3][CHUNK];
        for (int c = 0; c < 3; c++) lk_image_expand_row(values[c], smooth, c, bin, x, y, count);
        for (int i = 0; i < count; i++)
            if (values[2][i] > 0.01f)
                lk_image_set3(tilt, lk_image_index(tilt, x + i, y),
                              (lk_vec3){values[0][i] / values[2][i], values[1][i] / values[2][i], 1});
    }
}

static void fill_tilt(const filler *f, const lk_image *tilt, const lk_image *smooth, int smooth_bin) {
    const lk_mask *mask = f->mask;
#pragma omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(f->job))
    for (int y = 0; y < tilt->height; y++) {
        const uint8_t *classes = mask->classes + y / mask->bin * mask->width;
        for (int first = 0, end = 0; first < mask->width; first = end) {
            while (end < mask->width && classes[end] == classes[first]) end++;
            const int from = first * mask->bin, to = lk_min_int(end * mask->bin, tilt->width);
            if (classes[first] == LK_CLASS_BACKGROUND)
                memset(lk_image_row(tilt, 2, y) + from, 0, (size_t)(to - from) * sizeof(float));
            else if (classes[first] != LK_CLASS_SKIN)
                smooth_stretch(tilt, smooth, smooth_bin, from, to, y);
        }
    }
}

static lk_status fill_stereo(filler *f, const lk_normal_view *view, lk_error *err) {
    lk_image planes;
    lk_normal_view surface = {&view->range->camera, view->range, {0}};
    lk_status status;
    LK_TRY(lk_image_create(&planes, f->mask->width, f->mask->height, PLANES, err));
    for (int plane = 0; plane < PLANES; plane++) f->planes[plane] = lk_image_channels(&planes, plane, 1);
    LK_TRY(shape_surfaces(f, err));
    measure_distances(f);
    const float fill_weight = fill_weight_share * lk_image_quantile(&view->range->weight, NULL, 0.5f);
#pragma omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(f->job))
    for (int y = 0; y < view->range->depth_mm.height; y++) fill_range_row(f, view->range, fill_weight, y);
    if (!view->tilt.pixels) goto done;
    LK_TRY(lk_image_create(&surface.tilt, surface.camera->width, surface.camera->height, 3, err));
    lk_view_adopt_surface(&surface, &view->range->depth_mm, f->job);
    fill_tilt(f, &view->tilt, &surface.tilt, view->range->bin);
done:
    lk_image_free(&surface.tilt);
    lk_image_free(&planes);
    return status;
}

static lk_status fill_relief(const filler *f, const lk_image *tilt, lk_error *err) {
    lk_image smooth;
    lk_status status;
    LK_TRY(lk_image_bin(&smooth, tilt, f->mask->bin, f->job, err));
    const lk_image tilts = lk_image_channels(&smooth, 0, 2), weight = lk_image_channels(&smooth, 2, 1);
    // With no stereo the subject's distance may be a guess, so the reach is bounded in cells as well.
    LK_TRY(lk_image_blur_weighted(&tilts, &weight, lk_clamp(hair_smoothing_mm / f->cell_mm, 1, 16), f->job,
                                  err));
    for (size_t i = 0; i < cell_count(f); i++) weight.pixels[i] = 1;
    fill_tilt(f, tilt, &smooth, f->mask->bin);
done:
    lk_image_free(&smooth);
    return status;
}

lk_status lk_mask_fill(const lk_normal_view *view, const lk_mask *mask, const lk_evidence *evidence,
                       const lk_job *job, lk_error *err) {
    filler f = {mask, lk_image_plane(&evidence->cells, LK_EVIDENCE_DEPTH_MM), evidence->cell_mm, .job = job};
    const float *seen = lk_image_plane(&evidence->cells, LK_EVIDENCE_SEEN);
    bool needed = false;
    for (size_t i = 0; i < cell_count(&f); i++)
        needed |= mask->classes[i] == LK_CLASS_BACKGROUND ? seen[i] > 0 : mask->classes[i] != LK_CLASS_SKIN;
    if (!needed || !(view->range->depth_mm.pixels || view->tilt.pixels)) return LK_OK;
    return view->range->depth_mm.pixels ? fill_stereo(&f, view, err) : fill_relief(&f, &view->tilt, err);
}
