#include "reconstruct/surface/parts.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"

// Parts are drawn on a grid at most this long, and their outlines smoothed over a few of its pixels.
enum { SURVEY_PX = 520 };
static const float outline_px = 2.5f, rim_px = 1.5f, spur_px = 6;

// A part is handed on only to a view that is this much sharper, which keeps joins few and off the middle
// of a face. To earn a part at all, a view must be sharper still over some share of all that it sees.
static const float handing_advantage = 1.4f, earning_advantage = 2;

// That share is larger beside a view that has a part, since a neighbour adds only a rim.
static const float neighbour_gain = 0.08f, neighbour_cosine = 0.93f, distant_gain = 0.01f,
                   distant_cosine = 0.8f;

typedef struct {
    lk_lens lens;
    int bin;
    float tolerance;      // the share of its depth within which a point is on this surface
    lk_image depth_mm;    // empty for a view that can have no part
    lk_image sharpness;   // the camera's pixels per millimetre, down the slope; it fades toward an outline
    lk_image rival;       // the best sharpness among the views chosen so far
    lk_image handed_on;   // over a half where a later view is to take over
    float nearest_cosine; // between its axis and theirs
    const lk_range_map *range;
    bool chosen;
} survey;

static void measure_sharpness(const survey *s, float focal_px, float step_limit, int y) {
    const float *z = lk_image_row(&s->depth_mm, 0, y);
    const int width = s->depth_mm.width;
    for (int x = 1; x < width - 1; x++) {
        if (!lk_depths_joined(z[x - 1], z[x + 1], 2 * step_limit) ||
            !lk_depths_joined(z[x - width], z[x + width], 2 * step_limit) || z[x] == 0)
            continue;
        const float rise2 = lk_square(z[x + 1] - z[x - 1]) + lk_square(z[x + width] - z[x - width]);
        lk_image_row(&s->sharpness, 0, y)[x] =
            focal_px / sqrtf(z[x] * z[x] + rise2 * lk_square(s->lens.fx / 2));
    }
}

static lk_status survey_view(survey *s, const lk_normal_view *view, const lk_job *job, lk_error *err) {
    const lk_range_map *range = view->range;
    s->bin = (lk_max_int(range->camera.width, range->camera.height) + SURVEY_PX - 1) / SURVEY_PX;
    const lk_camera camera = lk_camera_binned(&range->camera, s->bin);
    const float step_limit = lk_range_map_step_limit(range) * (float)s->bin;
    s->range = range, s->lens = lk_camera_lens(&camera), s->tolerance = 0.35f * step_limit;
    lk_status status;
    LK_TRY(lk_image_create(&s->depth_mm, camera.width, camera.height, 1, err));
    LK_TRY(lk_image_create(&s->sharpness, camera.width, camera.height, 1, err));
    LK_TRY(lk_image_create(&s->rival, camera.width, camera.height, 1, err));
#pragma omp parallel num_threads(lk_job_threads(job))
    {
#pragma omp for
        for (int y = 0; y < camera.height; y++)
            for (int x = 0; x < camera.width; x++)
                lk_image_row(&s->depth_mm, 0, y)[x] =
                    lk_depth_of_block(&range->depth_mm, x, y, s->bin, step_limit);
#pragma omp for
        for (int y = 1; y < camera.height - 1; y++)
            measure_sharpness(s, (float)view->camera->focal_px[0], step_limit, y);
    }
    LK_TRY(lk_image_blur(&s->sharpness, rim_px, job, err));
done:
    return status;
}

// Raises `most`, on the grid of `s`, to the value that `plane` has wherever `other` sees the same point.
static void gather_most(const lk_image *most, const survey *s, const survey *other, const lk_image *plane,
                        const lk_job *job) {
#pragma omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(job))
    for (int y = 0; y < most->height; y++) {
        const float *z = lk_image_row(&s->depth_mm, 0, y);
        float *out = lk_image_row(most, 0, y);
        for (int x = 0; x < most->width; x++) {
            if (z[x] == 0) continue;
            const lk_vec3 at =
                lk_lens_project(&other->lens, lk_lens_point(&s->lens, (float)x, (float)y, z[x]));
            if (lk_depth_support(&other->depth_mm, at, other->tolerance) > 0.5f)
                out[x] = lk_max(out[x], lk_image_sample(plane, 0, at.x, at.y));
        }
    }
}

// The share of a view's surface that it would improve, leaving out slivers.
static lk_status measure_gain(float *gain, const survey *s, const lk_job *job, lk_error *err) {
    lk_image better;
    size_t known = 0, gained = 0;
    lk_status status;
    LK_TRY(lk_image_create(&better, s->depth_mm.width, s->depth_mm.height, 1, err));
    for (size_t i = 0; i < lk_image_area(&better); i++)
        better.pixels[i] =
            s->depth_mm.pixels[i] > 0 && s->sharpness.pixels[i] > earning_advantage * s->rival.pixels[i] ? 1
                                                                                                         : 0;
    LK_TRY(lk_image_blur(&better, outline_px, job, err));
    for (size_t i = 0; i < lk_image_area(&better); i++)
        known += s->depth_mm.pixels[i] > 0, gained += better.pixels[i] > 0.8f;
    *gain = (float)gained / (float)(known + 1);
done:
    lk_image_free(&better);
    return status;
}

// Adds the view that gains most, again and again, until none is worth a part.
static lk_status choose_views(lk_part *parts, int *part_count, survey *surveys, int view_count, int reference,
                              const lk_job *job, lk_error *err) {
    lk_status status = LK_OK;
    for (int next = reference; next >= 0;) {
        survey *latest = &surveys[next];
        parts[(*part_count)++] = (lk_part){next, .bin = latest->bin};
        latest->chosen = true, next = -1;
        float most = 1, gain;
        for (survey *s = surveys; s < surveys + view_count; s++) {
            if (s->chosen || !s->depth_mm.pixels) continue;
            gather_most(&s->rival, s, latest, &latest->sharpness, job);
            s->nearest_cosine = lk_max(s->nearest_cosine, lk_dot(s->lens.forward, latest->lens.forward));
            LK_TRY(measure_gain(&gain, s, job, err));
            gain /= lk_mix(distant_gain, neighbour_gain,
                           lk_smoothstep(distant_cosine, neighbour_cosine, s->nearest_cosine));
            if (gain > most) most = gain, next = (int)(s - surveys);
        }
    }
done:
    return status;
}

// A smoothed vote. What no later view sees votes loudly, since to hand that on would leave a hole.
static lk_status hand_on(survey *s, const survey *surveys, const lk_part *later, int later_count,
                         const lk_job *job, lk_error *err) {
    lk_image votes = {0};
    lk_status status;
    LK_TRY(lk_image_create(&s->handed_on, s->depth_mm.width, s->depth_mm.height, 1, err));
    LK_TRY(lk_image_create(&votes, s->depth_mm.width, s->depth_mm.height, 1, err));
    for (int p = 0; p < later_count; p++)
        gather_most(&votes, s, &surveys[later[p].view], &surveys[later[p].view].sharpness, job);
    for (size_t i = 0; i < lk_image_area(&votes); i++) {
        const float own = s->depth_mm.pixels[i] > 0 ? s->sharpness.pixels[i] : 0, best = votes.pixels[i];
        s->handed_on.pixels[i] = best > handing_advantage * own ? 1 : 0;
        votes.pixels[i] = best > 0 ? lk_max(own, best) : 6 * own;
    }
    LK_TRY(lk_image_blur_weighted(&s->handed_on, &votes, outline_px, job, err));
done:
    lk_image_free(&votes);
    return status;
}

// A later view supplies what was handed on to it, and what else the earlier parts lack unless that is a
// sliver. Its share then grows, to be sure of reaching them.
static lk_status take_over(const lk_image *share, const survey *s, const survey *surveys,
                           const lk_part *earlier, int earlier_count, const lk_job *job, lk_error *err) {
    lk_image planes;
    lk_status status;
    LK_TRY(lk_image_create(&planes, share->width, share->height, 2, err));
    const lk_image taken = lk_image_channels(&planes, 0, 1), owed = lk_image_channels(&planes, 1, 1);
    for (int p = 0; p < earlier_count; p++) {
        const survey *other = &surveys[earlier[p].view];
        gather_most(&taken, s, other, &earlier[p].share, job);
        gather_most(&owed, s, other, &other->handed_on, job);
    }
    for (size_t i = 0; i < lk_image_area(share); i++) {
        const bool lacking = s->depth_mm.pixels[i] > 0 && taken.pixels[i] < 0.5f;
        share->pixels[i] = lacking ? 1 : 0;
        if (!lacking) owed.pixels[i] = 0;
    }
    LK_TRY(lk_image_blur(share, rim_px, job, err));
    for (size_t i = 0; i < lk_image_area(share); i++)
        share->pixels[i] =
            (share->pixels[i] > 0.6f || owed.pixels[i] > 0.5f) && s->handed_on.pixels[i] < 0.6f ? 1 : 0;
    LK_TRY(lk_image_blur(share, outline_px, job, err));
    for (size_t i = 0; i < lk_image_area(share); i++) share->pixels[i] *= 8;
done:
    lk_image_free(&planes);
    return status;
}

// Where stereo gives out, on a surface that its partner or the projector only grazes, it leaves a fringe of
// spurs. A narrow feature that is well measured, such as an ear, is spared.
static lk_status trim_spurs(const lk_image *share, const survey *s, const lk_job *job, lk_error *err) {
    const float usual_weight = lk_image_quantile(&s->range->weight, NULL, 0.5f) + 1e-20f;
    lk_image support;
    lk_status status;
    LK_TRY(lk_image_bin(&support, &s->range->weight, s->bin, job, err));
    for (size_t i = 0; i < lk_image_area(share); i++)
        support.pixels[i] =
            s->depth_mm.pixels[i] > 0 ? 0.7f + lk_min(3 * support.pixels[i] / usual_weight, 1) : 0;
    LK_TRY(lk_image_blur(&support, spur_px, job, err));
    for (size_t i = 0; i < lk_image_area(share); i++)
        share->pixels[i] = lk_min(share->pixels[i], support.pixels[i]);
done:
    lk_image_free(&support);
    return status;
}

static lk_status draw_part(lk_part *parts, int index, int count, survey *surveys, const lk_job *job,
                           lk_error *err) {
    survey *s = &surveys[parts[index].view];
    lk_image *share = &parts[index].share;
    lk_status status;
    LK_TRY(hand_on(s, surveys, parts + index + 1, count - index - 1, job, err));
    LK_TRY(lk_image_create(share, s->depth_mm.width, s->depth_mm.height, 1, err));
    if (index) LK_TRY(take_over(share, s, surveys, parts, index, job, err));
    for (size_t i = 0; i < lk_image_area(share); i++)
        share->pixels[i] = lk_min(index ? share->pixels[i] : 1, 1 - s->handed_on.pixels[i]);
    LK_TRY(trim_spurs(share, s, job, err));
done:
    return status;
}

static void free_surveys(survey *surveys) {
    for (survey *s = surveys; s < surveys + LK_MAX_CAMERAS; s++) {
        lk_image_free(&s->depth_mm);
        lk_image_free(&s->sharpness);
        lk_image_free(&s->rival);
        lk_image_free(&s->handed_on);
    }
}

lk_status lk_parts_choose(lk_part *parts, int *part_count, const lk_normal_view *views, int view_count,
                          int reference, const lk_job *job, lk_error *err) {
    survey surveys[LK_MAX_CAMERAS] = {0};
    lk_status status;
    *part_count = 0;
    for (int v = 0; v < view_count; v++)
        if (v == reference || views[v].range->measured_mm.pixels)
            LK_TRY(survey_view(&surveys[v], &views[v], job, err));
    LK_TRY(choose_views(parts, part_count, surveys, view_count, reference, job, err));
done:
    free_surveys(surveys);
    return status;
}

lk_status lk_parts_draw(lk_part *parts, int part_count, const lk_normal_view *views, const lk_job *job,
                        lk_error *err) {
    survey surveys[LK_MAX_CAMERAS] = {0};
    lk_status status = LK_OK;
    for (int p = 0; p < part_count; p++)
        LK_TRY(survey_view(&surveys[parts[p].view], &views[parts[p].view], job, err));
    for (int p = 0; p < part_count; p++) LK_TRY(draw_part(parts, p, part_count, surveys, job, err));
done:
    free_surveys(surveys);
    return status;
}
