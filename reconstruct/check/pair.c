// Two cameras see the same share of each lighting at a point, so a coarse stereo match needs only the small
// pictures. Swapped cameras either match better the other way round or, if they are mirror images of one
// another, give a hollow face whose depths run against its normals.
#include "core/memory.h"
#include "reconstruct/check/checks.h"

enum { MOST_FEATURES = 32, GRID = 22, TAPS = 5, TAP_PX = 2, FEWEST_MATCHES = 40 };

static const float least_agreement = -0.3f, most_fringe_ratio = 2;
// Without normals the cost of matching is the only evidence of a swap, so less of it must do.
static const float most_cost_ratio = 2.5f, most_cost_ratio_alone = 1.25f;
static const float most_mean_difference = 0.3f; // between two cameras' fringes, as a share of white

// For each pixel, each shared frame over the even one: `count` values side by side. 0 off the subject.
typedef struct {
    const lk_survey *survey;
    int count;
    lk_shot *shots[MOST_FEATURES];
    float *values;
} features;

typedef struct {
    bool found;
    int x, y;
    lk_vec2 other_px;
    lk_vec3 point_mm;
    float cost;
} match;

static lk_shot *counterpart(const lk_survey *survey, const lk_frame *frame) {
    lk_shot *best = NULL;
    for (lk_shot *shot = survey->shots; shot < survey->shots + survey->count; shot++)
        if (lk_frames_lit_alike(shot->frame, frame, &survey->take->rig) &&
            (!best || shot->frame->polarization == LK_CROSS))
            best = shot;
    return best;
}

static lk_status measure_features(features *f, const lk_shot *whole, lk_error *err) {
    const lk_survey *survey = f->survey;
    const size_t area = lk_image_area(&survey->even);
    const float floor = 0.1f * lk_image_quantile(&whole->picture, &survey->subject, 0.75f) + FLT_MIN;
    if (LK_ALLOCATE(f->values, area * (size_t)f->count, err)) return LK_NO_MEMORY;
    for (size_t i = 0; i < area; i++)
        for (int k = 0; k < f->count; k++)
            f->values[i * (size_t)f->count + (size_t)k] =
                lk_clamp(f->shots[k]->picture.pixels[i] / lk_max(whole->picture.pixels[i], floor), 0, 1.5f);
    return LK_OK;
}

// From the gradients if `whole` is LK_LIGHT_FULL, or from the fringes if it is LK_LIGHT_PROJECTOR.
static lk_status share_features(features f[2], const lk_survey *a, const lk_survey *b, lk_lighting whole,
                                lk_error *err) {
    const lk_shot *wholes[2] = {0};
    f[0] = (features){.survey = a}, f[1] = (features){.survey = b};
    int count = 0;
    for (lk_shot *shot = a->shots; shot < a->shots + a->count; shot++) {
        const lk_frame *frame = shot->frame;
        if (whole == LK_LIGHT_FULL ? !lk_frame_is_broad(frame) : !lk_frame_is_projected(frame)) continue;
        lk_shot *other = counterpart(b, frame);
        if (!other || counterpart(a, frame) != shot) continue;
        if (frame->light == whole)
            wholes[0] = shot, wholes[1] = other;
        else if (count < MOST_FEATURES)
            f[0].shots[count] = shot, f[1].shots[count++] = other;
    }
    if (!wholes[0] || count < 2) return LK_OK;
    f[0].count = f[1].count = count;
    const lk_status status = measure_features(&f[0], wholes[0], err);
    return status ? status : measure_features(&f[1], wholes[1], err);
}

static const float *features_at(const features *f, lk_vec2 at_px) {
    const lk_image *grid = &f->survey->even;
    const int x = (int)lk_clamp(at_px.x + 0.5f, 0, (float)grid->width - 1);
    const int y = (int)lk_clamp(at_px.y + 0.5f, 0, (float)grid->height - 1);
    return f->values + lk_image_index(grid, x, y) * (size_t)f->count;
}

static const lk_vec2 taps[TAPS] = {{0, 0}, {TAP_PX, 0}, {-TAP_PX, 0}, {0, TAP_PX}, {0, -TAP_PX}};

// Walks a pixel's ray, from a quarter of the way to the stage's centre to four times as far.
static void find_match(match *m, const features f[2], const lk_lens lenses[2]) {
    const lk_camera *other = &f[1].survey->camera;
    const float centre_mm = lk_length(lenses[0].eye_mm);
    const float *own[TAPS];
    lk_vec3 rays[TAPS];
    for (int t = 0; t < TAPS; t++) {
        const lk_vec2 at = {(float)m->x + taps[t].x, (float)m->y + taps[t].y};
        own[t] = features_at(&f[0], at), rays[t] = lk_lens_ray(&lenses[0], at.x, at.y);
    }
    // In inverse depth, a step of about a pixel.
    const float baseline_mm = lk_length(lk_sub(lenses[0].eye_mm, lenses[1].eye_mm));
    const float range = 3.75f / centre_mm,
                step = lk_max(0.8f / (baseline_mm * lenses[1].fx + 1), range / 8000);
    m->cost = FLT_MAX;
    for (int d = 0; (float)d * step < range; d++) {
        const float depth_mm = 1 / (0.25f / centre_mm + (float)d * step);
        const lk_vec3 point = lk_add_scaled(lenses[0].eye_mm, rays[0], depth_mm);
        const lk_vec3 local = lk_lens_camera_from_stage(&lenses[1], lk_sub(point, lenses[1].eye_mm));
        if (fabsf(local.x) * lenses[1].fx > local.z * (float)other->width ||
            fabsf(local.y) * lenses[1].fy > local.z * (float)other->height)
            continue;
        float cost = 0;
        lk_vec2 centre_px = {0};
        for (int t = 0; t < TAPS && cost < m->cost; t++) {
            const lk_vec3 at =
                lk_lens_project(&lenses[1], lk_add_scaled(lenses[0].eye_mm, rays[t], depth_mm));
            const float *seen = features_at(&f[1], (lk_vec2){at.x, at.y});
            for (int k = 0; k < f->count; k++) cost += lk_min(fabsf(own[t][k] - seen[k]), 0.3f);
            if (!t) centre_px = (lk_vec2){at.x, at.y};
            if (!(at.x > 0 && at.y > 0 && at.x < (float)other->width && at.y < (float)other->height))
                cost = FLT_MAX;
        }
        if (cost < m->cost) m->found = true, m->cost = cost, m->point_mm = point, m->other_px = centre_px;
    }
}

// Gives the median cost, or 0 if there is too little to match.
static float match_grid(match matches[GRID * GRID], const features f[2], const lk_lens lenses[2]) {
    const lk_survey *survey = f[0].survey;
    float costs[GRID * GRID];
    int count = 0;
    for (int i = 0; i < GRID * GRID; i++) {
        match *m = &matches[i];
        *m = (match){.x = survey->camera.width * (i % GRID + 1) / (GRID + 1),
                     .y = survey->camera.height * (i / GRID + 1) / (GRID + 1)};
        if (!lk_survey_inside(survey, lk_image_index(&survey->even, m->x, m->y))) continue;
        find_match(m, f, lenses);
        costs[count++] = lk_min(m->cost / (float)(TAPS * f->count), 0.3f);
    }
    return count < FEWEST_MATCHES ? 0 : lk_select(costs, count, 0.5f) + 0.002f;
}

// From 1, where neighbouring matches step nearer or further as their normals say, to -1.
static float shape_agreement(const match matches[GRID * GRID], const lk_survey *survey, const lk_lens *lens) {
    float agreed = 0, total = FLT_MIN;
    int pairs = 0;
    for (int i = 0; i < GRID * GRID; i++)
        for (int way = 0; way < 2; way++) {
            if ((way ? i / GRID : i % GRID) >= GRID - 2) continue;
            const match *from = &matches[i], *to = &matches[i + (way ? 2 * GRID : 2)];
            if (!from->found || !to->found) continue;
            lk_vec3 normal = {0};
            for (int t = 0; t <= 4; t++)
                normal = lk_add(normal, lk_image_get3(&survey->normals,
                                                      lk_image_index(&survey->normals,
                                                                     from->x + (to->x - from->x) * t / 4,
                                                                     from->y + (to->y - from->y) * t / 4)));
            const float deeper = lk_dot(lk_unit(normal), way ? lens->down : lens->right);
            const float step_mm = lk_dot(lk_sub(to->point_mm, from->point_mm), lens->forward);
            agreed += step_mm > 0 ? deeper : step_mm < 0 ? -deeper : 0, total += fabsf(deeper), pairs++;
        }
    return pairs < FEWEST_MATCHES ? 0 : agreed / total;
}

// One camera's fringe at each of the better matches.
typedef struct {
    int count;
    float values[GRID * GRID], mean;
    float contrast, change; // mean differences: from the mean, and from a point a few pixels away
} samples;

static void sample_fringe(samples *out, const match matches[GRID * GRID], float most_cost,
                          const features f[2], int side, int fringe) {
    *out = (samples){0};
    for (const match *m = matches; m < matches + GRID * GRID; m++) {
        if (!m->found || m->cost > most_cost) continue;
        const lk_vec2 at = side ? m->other_px : (lk_vec2){(float)m->x, (float)m->y};
        const float value = out->values[out->count++] = features_at(&f[side], at)[fringe];
        out->mean += value;
        out->change += lk_max(fabsf(value - features_at(&f[side], (lk_vec2){at.x + 2, at.y + 1})[fringe]),
                              fabsf(value - features_at(&f[side], (lk_vec2){at.x - 1, at.y + 2})[fringe]));
    }
    const float count = (float)lk_max_int(out->count, 1);
    out->mean /= count, out->change /= count;
    for (int i = 0; i < out->count; i++) out->contrast += fabsf(out->values[i] - out->mean) / count;
}

static float samples_apart(const samples *a, const samples *b) {
    float sum = 0;
    for (int i = 0; i < a->count; i++) sum += fabsf(a->values[i] - b->values[i]);
    return sum / (float)lk_max_int(a->count, 1);
}

static int nearest(const samples *own, const samples *others, int count) {
    int best = 0;
    for (int k = 1; k < count; k++)
        if (samples_apart(own, &others[k]) < samples_apart(own, &others[best])) best = k;
    return best;
}

// Fine stripes differ at a coarse match even when all is well, so the limit grows with their fineness.
static void check_fringe(lk_survey *a, const features f[2], int fringe, const samples *own,
                         const samples *others) {
    const samples *twin = &others[fringe];
    const float claimed = samples_apart(own, twin);
    const int likest = nearest(own, others, f->count);
    const float best = samples_apart(own, &others[likest]), ratio = claimed / (best + 0.005f);
    const float limit = fabsf(own->mean - twin->mean) > most_mean_difference
                            ? most_mean_difference
                            : 0.06f + 1.5f * lk_max(own->change, twin->change);
    if (ratio > most_fringe_ratio && best < 0.6f * own->contrast && own->contrast > 0.08f)
        lk_survey_report(a, f[0].shots[fringe],
                         (lk_finding){LK_FINDING_LIGHTING, true, .measured = ratio, most_fringe_ratio},
                         "the cameras' fringes are out of step: this is %.1f times nearer to %s than to %s, "
                         "which claims its pattern (limit %g)",
                         ratio, f[1].shots[likest]->frame->path, f[1].shots[fringe]->frame->path,
                         most_fringe_ratio);
    else if (claimed > limit)
        lk_survey_report(
            a, f[0].shots[fringe],
            (lk_finding){LK_FINDING_LIGHTING, true, .measured = 100 * claimed, 100 * limit},
            "this and %s claim one pattern, but differ on the subject by %.0f%% of white (limit %.0f%%)",
            f[1].shots[fringe]->frame->path, 100 * claimed, 100 * limit);
}

// Fills `out` with each fringe in the first camera, then each in the second. Gives how well the matches
// explain them, whatever their labels: the sum of each one's difference from its nearest. FLT_MAX if they are
// too few.
static float sample_fringes(samples *out, const match matches[GRID * GRID], const features f[2]) {
    float costs[GRID * GRID], sum = 0;
    int count = 0;
    for (const match *m = matches; m < matches + GRID * GRID; m++)
        if (m->found) costs[count++] = m->cost;
    if (count < 2 * FEWEST_MATCHES) return FLT_MAX;
    const float most_cost = lk_select(costs, count, 0.6f);
    for (int k = 0; k < 2 * f->count; k++)
        sample_fringe(&out[k], matches, most_cost, f, k / f->count, k % f->count);
    const samples *others = out + f->count;
    for (int k = 0; k < f->count; k++)
        sum += samples_apart(&out[k], &others[nearest(&out[k], others, f->count)]);
    return sum;
}

// Matches made from the gradients are the better judge, since a wrong fringe cannot bend them, unless they
// are plainly the less exact: highlights can bias them.
static lk_status check_fringes(lk_survey *a, const match *by_fringes, const match *by_gradients,
                               const features f[2], lk_error *err) {
    samples *both;
    if (LK_ALLOCATE(both, 4 * f->count, err)) return LK_NO_MEMORY;
    samples *second = both + 2 * (size_t)f->count;
    const float fringe_fit = sample_fringes(both, by_fringes, f),
                gradient_fit = sample_fringes(second, by_gradients, f);
    const samples *chosen = fringe_fit < 0.4f * gradient_fit ? both : second;
    for (int k = 0; k < f->count && lk_min(fringe_fit, gradient_fit) < FLT_MAX; k++)
        check_fringe(a, f, k, &chosen[k], chosen + f->count);
    free(both);
    return LK_OK;
}

static void check_places(lk_survey *a, match matches[GRID * GRID], const features f[2]) {
    const lk_survey *b = f[1].survey;
    const lk_lens lenses[2] = {lk_camera_lens(&a->camera), lk_camera_lens(&b->camera)};
    const bool alike = a->camera.width == b->camera.width && a->camera.height == b->camera.height;
    const float swapped = alike ? match_grid(matches, f, (lk_lens[]){lenses[1], lenses[0]}) : 0;
    const float claimed = match_grid(matches, f, lenses), ratio = swapped > 0 ? claimed / swapped : 0;
    const float agreement = a->normals.pixels ? shape_agreement(matches, a, lenses) : 0;
    const float most = a->normals.pixels ? most_cost_ratio : most_cost_ratio_alone;
    if (ratio > most)
        lk_survey_report(
            a, NULL, (lk_finding){LK_FINDING_CAMERAS, true, .measured = ratio, most},
            "and camera \"%s\" are swapped: their pictures match %.2f times better the other way "
            "round (limit %g)",
            b->source->name, ratio, most);
    else if (agreement < least_agreement)
        lk_survey_report(
            a, NULL, (lk_finding){LK_FINDING_CAMERAS, true, .measured = agreement, least_agreement},
            "and camera \"%s\" see the subject inside out, as when cameras are swapped: depths and "
            "normals agree by %.2f (at least %g expected)",
            b->source->name, agreement, least_agreement);
}

lk_status lk_check_pair(lk_survey *a, const lk_survey *b, lk_error *err) {
    features gradients[2] = {0}, fringes[2] = {0};
    match by_gradients[GRID * GRID] = {0}, by_fringes[GRID * GRID] = {0};
    lk_status status;
    LK_TRY(share_features(gradients, a, b, LK_LIGHT_FULL, err));
    LK_TRY(share_features(fringes, a, b, LK_LIGHT_PROJECTOR, err));
    if (gradients->count) check_places(a, by_gradients, gradients);
    if (fringes->count && !a->faulty) check_places(a, by_fringes, fringes);
    if (fringes->count && !a->faulty) LK_TRY(check_fringes(a, by_fringes, by_gradients, fringes, err));
done:
    for (int i = 0; i < 2; i++) free(gradients[i].values), free(fringes[i].values);
    return status;
}
