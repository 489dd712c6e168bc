#include "render/tracker/quad.h"

#include "core/geometry/homography.h"
#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/solve/symmetric.h"

#include <string.h>

enum { UNKNOWNS = 8, MOST_CELLS = 256, LEAST_CELLS = 14, MOST_STEPS = 12, MOST_REACH_CELLS = 48 };

#define SOFTEN_CELLS 0.7f
#define SETTLED_CELLS 0.005
#define CHANGED 0.85f // a correlation with the key below which a new look is taken,
#define GRADUAL 0.95f // if that with the last frame is above this

static const lk_quad_place square = {{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}};

static float side_px(lk_quad_place p, int from) {
    const lk_vec2 a = p.corners[from], b = p.corners[(from + 1) % 4], c = p.corners[(from + 2) % 4],
                  d = p.corners[(from + 3) % 4];
    return (hypotf(a.x - b.x, a.y - b.y) + hypotf(c.x - d.x, c.y - d.y)) / 2;
}

static bool map_of(lk_homography *out, lk_quad_place place) {
    return lk_homography_between(out, square.corners, place.corners, 4);
}

bool lk_quad_is_convex(lk_quad_place place) {
    lk_homography map;
    return map_of(&map, place);
}

// Square roots of the colours, in which grain is about even, and then a plane that is 0 off the frame. `out`
// has `margin` more cells all round than the quadrilateral.
static lk_status straighten(const lk_image *out, int margin, const lk_reel *reel, lk_quad_place place,
                            const lk_job *job, lk_error *err) {
    const float columns = (float)(out->width - 2 * margin), rows = (float)(out->height - 2 * margin);
    const float cell_px = lk_max(side_px(place, 0) / columns, side_px(place, 1) / rows);
    const int level = (int)lk_clamp(log2f(cell_px) + 0.4f, 0, LK_REEL_LEVELS - 1);
    const float scale = 1 / (float)(1 << level), right = (float)reel->facts.width - 1,
                bottom = (float)reel->facts.height - 1;
    lk_homography map;
    const bool sound = map_of(&map, place);
#pragma omp parallel for num_threads(lk_job_threads(job)) if (out->height > 64)
    for (int y = 0; y < out->height; y++)
        for (int x = 0; x < out->width; x++) {
            const lk_vec2 own = {(2 * (float)(x - margin) + 1) / columns - 1,
                                 (2 * (float)(y - margin) + 1) / rows - 1};
            const lk_vec2 at = sound ? lk_homography_apply(&map, own) : (lk_vec2){-1, -1};
            for (int c = 0; c < 3; c++)
                lk_image_row(out, c, y)[x] =
                    sqrtf(lk_clamp(lk_image_sample(&reel->levels[level], c, (at.x + 0.5f) * scale - 0.5f,
                                                   (at.y + 0.5f) * scale - 0.5f),
                                   1e-5f, 1e4f));
            lk_image_row(out, 3, y)[x] = at.x >= 0 && at.y >= 0 && at.x <= right && at.y <= bottom;
        }
    return lk_image_blur(out, SOFTEN_CELLS, job, err);
}

static lk_status take_key(lk_quad_follower *f, const lk_reel *reel, lk_quad_place place, const lk_job *job,
                          lk_error *err) {
    lk_status status = LK_OK;
    for (int level = 0; !status && level < f->level_count; level++)
        status = straighten(&f->key[level], 0, reel, place, job, err);
    return status;
}

lk_status lk_quad_follower_create(lk_quad_follower *out, const lk_reel *reel, lk_quad_place place,
                                  bool planar, const lk_job *job, lk_error *err) {
    *out = (lk_quad_follower){.planar = planar, .usual_misfit = 0.3f};
    const float across_px = side_px(place, 0), down_px = side_px(place, 1);
    const float cell_px = lk_max(sqrtf(across_px * down_px) / MOST_CELLS, 1);
    int width = (int)lk_clamp(roundf(across_px / cell_px), LEAST_CELLS / 2.0f, 4 * MOST_CELLS);
    int height = (int)lk_clamp(roundf(down_px / cell_px), LEAST_CELLS / 2.0f, 4 * MOST_CELLS);
    lk_status status;
    do {
        LK_TRY(lk_image_create(&out->key[out->level_count++], width, height, 4, err));
        width /= 2, height /= 2;
    } while (out->level_count < LK_QUAD_LEVELS && lk_min_int(width, height) >= LEAST_CELLS);
    LK_TRY(take_key(out, reel, place, job, err));
    const lk_image known = lk_image_channels(&out->key[out->level_count - 1], 3, 1);
    LK_TRY(lk_image_copy(&out->belief, &known, err));
    status = lk_image_copy(&out->recent, &out->key[0], err);
done:
    return status;
}

void lk_quad_follower_free(lk_quad_follower *follower) {
    for (int level = 0; level < LK_QUAD_LEVELS; level++) lk_image_free(&follower->key[level]);
    lk_image_free(&follower->recent);
    lk_image_free(&follower->belief);
}

typedef struct {
    lk_vec3 key_mean, seen_mean;
    float gain, correlation; // the first takes what is seen to the key's contrast
} likeness;

// Of `key` with the part of `seen` from (left, top) on, under `belief`.
static likeness correlate(const lk_image *key, const lk_image *seen, int left, int top,
                          const lk_image *belief) {
    lk_vec3 a_sum = {0}, b_sum = {0};
    double total = DBL_MIN, aa = 0, bb = 0, ab = 0;
    const lk_vec3 a_first = lk_image_get3(key, 0),
                  b_first = lk_image_get3(seen, lk_image_index(seen, left, top));
    for (int y = 0; y < key->height; y++)
        for (int x = 0; x < key->width; x++) {
            const size_t at = lk_image_index(key, x, y);
            const lk_vec3 a = lk_sub(lk_image_get3(key, at), a_first),
                          b = lk_sub(lk_image_get3(seen, lk_image_index(seen, left + x, top + y)), b_first);
            const float w = belief->pixels[at];
            a_sum = lk_add_scaled(a_sum, a, w), b_sum = lk_add_scaled(b_sum, b, w), total += w;
            aa += w * lk_dot(a, a), bb += w * lk_dot(b, b), ab += w * lk_dot(a, b);
        }
    const float inverse = (float)(1 / fmax(total, 1e-6));
    const lk_vec3 a_mean = lk_scale(a_sum, inverse), b_mean = lk_scale(b_sum, inverse);
    aa = fmax(aa - lk_dot(a_mean, a_sum), 1e-9), bb = fmax(bb - lk_dot(b_mean, b_sum), 1e-9),
    ab -= lk_dot(a_mean, b_sum);
    return (likeness){lk_add(a_mean, a_first), lk_add(b_mean, b_first),
                      lk_clamp((float)sqrt(aa / bb), 0.3f, 3), (float)(ab / sqrt(aa * bb))};
}

// `change` moves the corners of the square.
static void move(lk_quad_place *place, const lk_homography *change) {
    lk_homography map;
    if (!map_of(&map, *place)) return;
    for (int k = 0; k < 4; k++)
        place->corners[k] = lk_homography_apply(&map, lk_homography_apply(change, square.corners[k]));
}

static lk_status search(lk_quad_place *place, const lk_quad_follower *f, const lk_reel *reel, float reach_px,
                        const lk_job *job, lk_error *err) {
    const lk_image *key = &f->key[f->level_count - 1];
    const int reach =
                  (int)lk_clamp(reach_px * (float)key->width / side_px(*place, 0) + 1, 2, MOST_REACH_CELLS),
              side = 2 * reach + 1;
    lk_image wide = {0}, scores = {0};
    lk_status status;
    LK_TRY(lk_image_create(&wide, key->width + 2 * reach, key->height + 2 * reach, 4, err));
    LK_TRY(lk_image_create(&scores, side, side, 1, err));
    LK_TRY(straighten(&wide, reach, reel, *place, job, err));
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) // of places that are alike, as markers are, the nearest wins
            lk_image_row(&scores, 0, y)[x] =
                correlate(key, &wide, x, y, &f->belief).correlation -
                0.2f * hypotf((float)(x - reach), (float)(y - reach)) / (float)reach;
    int best = 0;
    for (int i = 0; i < side * side; i++)
        if (scores.pixels[i] > scores.pixels[best]) best = i;
    const int x = best % side - reach, y = best / side - reach;
    const lk_homography shift = lk_homography_shift(2.0 * x / key->width, 2.0 * y / key->height);
    move(place, &shift);
done:
    lk_image_free(&wide);
    lk_image_free(&scores);
    return status;
}

// One level's pictures.
typedef struct {
    const lk_image *key;
    lk_image seen, belief, misfit; // the misfit's second plane is the key's squared slope
    float usual;                   // misfit
} level_work;

LK_INLINE lk_vec3 slope(const lk_image *image, size_t at, size_t step) {
    return lk_scale(lk_sub(lk_image_get3(image, at + step), lk_image_get3(image, at - step)), 0.5f);
}

LK_INLINE lk_vec3 difference(const level_work *w, likeness fit, size_t at) {
    return lk_sub(lk_scale(lk_sub(lk_image_get3(&w->seen, at), fit.seen_mean), fit.gain),
                  lk_sub(lk_image_get3(w->key, at), fit.key_mean));
}

// Belief falls where the misfit is above the usual one, and above what a shift of `slack_cells` would
// explain.
static lk_status weigh(level_work *w, float slack_cells, const lk_job *job, lk_error *err) {
    const likeness fit = correlate(w->key, &w->seen, 0, 0, &w->belief);
    const size_t area = lk_image_area(w->key), row = (size_t)w->key->width;
    const lk_image known = lk_image_channels(&w->seen, 3, 1);
    for (size_t i = row + 1; i + row + 1 < area; i++) {
        const lk_vec3 apart = difference(w, fit, i), across = slope(w->key, i, 1),
                      down = slope(w->key, i, row);
        const bool inner = i % row && i % row < row - 1;
        w->misfit.pixels[i] = lk_dot(apart, apart),
        w->misfit.pixels[area + i] = inner ? lk_dot(across, across) + lk_dot(down, down) : 0;
    }
    const lk_status status = lk_image_blur(&w->misfit, 1.5f, job, err);
    w->usual = lk_max(lk_image_quantile(&w->misfit, &known, 0.3f), 1e-6f);
    for (size_t i = 0; i < area; i++) {
        const float allowed = 8 * w->usual + lk_square(slack_cells) * w->misfit.pixels[area + i];
        const bool inside = known.pixels[i] * lk_image_plane(w->key, 3)[i] > 0.95f;
        w->belief.pixels[i] = inside ? 1 / lk_square(1 + lk_square(w->misfit.pixels[i] / allowed)) : 0;
    }
    return status;
}

// One step of Gauss-Newton on the mean of both pictures' slopes. Gives how far it moved, in cells.
static double step_once(lk_quad_place *place, const level_work *w, bool planar) {
    const lk_image *key = w->key;
    const likeness fit = correlate(key, &w->seen, 0, 0, &w->belief);
    double matrix[UNKNOWNS * UNKNOWNS] = {0}, right[UNKNOWNS] = {0};
    for (int y = 1; y < key->height - 1; y++)
        for (int x = 1; x < key->width - 1; x++) {
            const size_t at = lk_image_index(key, x, y), row = (size_t)key->width;
            const float belief = w->belief.pixels[at];
            if (belief < 1e-3f) continue;
            const lk_vec3 across = lk_scale(
                lk_add_scaled(slope(key, at, 1), slope(&w->seen, at, 1), fit.gain), (float)key->width / 4);
            const lk_vec3 down =
                lk_scale(lk_add_scaled(slope(key, at, row), slope(&w->seen, at, row), fit.gain),
                         (float)key->height / 4);
            const lk_vec3 apart = difference(w, fit, at);
            const float u = (2 * (float)x + 1) / (float)key->width - 1,
                        v = (2 * (float)y + 1) / (float)key->height - 1;
            const float du[UNKNOWNS] = {1, 0, u, v, 0, 0, -u * u, -u * v},
                        dv[UNKNOWNS] = {0, 1, 0, 0, u, v, -u * v, -v * v};
            const float uu = belief * lk_dot(across, across), uv = belief * lk_dot(across, down),
                        vv = belief * lk_dot(down, down);
            for (int i = 0; i < UNKNOWNS; i++) {
                right[i] -= belief * (du[i] * lk_dot(across, apart) + dv[i] * lk_dot(down, apart));
                for (int j = 0; j < UNKNOWNS; j++)
                    matrix[i * UNKNOWNS + j] +=
                        (du[i] * uu + dv[i] * uv) * du[j] + (du[i] * uv + dv[i] * vv) * dv[j];
            }
        }
    // What the picture leaves open, as along an edge or round a dot, stays as it was guessed.
    const double strength = matrix[0] + matrix[UNKNOWNS + 1];
    for (int i = 0; i < UNKNOWNS; i++)
        matrix[i * UNKNOWNS + i] += 1e-9 +
                                    strength * (i < 2    ? 1e-4
                                                : planar ? 1e-4
                                                : i < 6  ? 0.03
                                                         : 1e6) +
                                    w->usual * (i < 2 ? 10 : 3000);
    if (!lk_symmetric_solve(right, matrix, UNKNOWNS)) return 0;
    const double *s = right;
    double moved = 0;
    for (int i = 0; i < UNKNOWNS; i++) moved += fabs(s[i]);
    if (moved < 1)
        move(place, &(lk_homography){{{1 + s[2], s[3], s[0]}, {s[4], 1 + s[5], s[1]}, {s[6], s[7], 1}}});
    return moved < 1 ? moved * lk_max_int(key->width, key->height) / 2 : 0;
}

static void free_work(level_work *w) {
    lk_image_free(&w->seen);
    lk_image_free(&w->belief);
    lk_image_free(&w->misfit);
}

static void resize_belief(const lk_image *out, const lk_image *belief) {
    for (int y = 0; y < out->height; y++)
        for (int x = 0; x < out->width; x++)
            lk_image_row(out, 0, y)[x] = lk_image_sample(
                belief, 0, ((float)x + 0.5f) * (float)belief->width / (float)out->width - 0.5f,
                ((float)y + 0.5f) * (float)belief->height / (float)out->height - 0.5f);
}

// `w` comes in as the coarser level's, or empty, and leaves as this one's.
static lk_status refine(lk_quad_place *place, level_work *w, const lk_quad_follower *f, int level,
                        const lk_reel *reel, const lk_job *job, lk_error *err) {
    level_work coarser = *w;
    const lk_image *key = &f->key[level];
    lk_status status;
    *w = (level_work){.key = key};
    LK_TRY(lk_image_create(&w->seen, key->width, key->height, 4, err));
    LK_TRY(lk_image_create(&w->belief, key->width, key->height, 1, err));
    LK_TRY(lk_image_create(&w->misfit, key->width, key->height, 2, err));
    resize_belief(&w->belief, coarser.key ? &coarser.belief : &f->belief);
    for (int step = 0; step < MOST_STEPS; step++) {
        LK_TRY(straighten(&w->seen, 0, reel, *place, job, err));
        LK_TRY(weigh(w, step < 2 ? 1.5f : 0.7f, job, err));
        if (step_once(place, w, f->planar) < SETTLED_CELLS * (level ? 10 : 1) && step >= 2) break;
    }
done:
    free_work(&coarser);
    return status;
}

static float mean_of(const lk_image *image) {
    double sum = 0;
    for (size_t i = 0; i < lk_image_area(image); i++) sum += image->pixels[i];
    return (float)(sum / (double)lk_image_area(image));
}

// The correlation of the slopes where they are believed, and how much of the key's detail lies there. Slopes
// tell a match from a mere likeness of shading.
static float judge(float *misfit, const level_work *w, float usual_misfit) {
    const size_t row = (size_t)w->key->width;
    double aa = 1e-12, bb = 1e-12, ab = 0, all = 1e-12;
    for (int y = 1; y < w->key->height - 1; y++)
        for (int x = 1; x < w->key->width - 1; x++)
            for (size_t step = 1, at = lk_image_index(w->key, x, y); step <= row; step += row - 1) {
                const lk_vec3 a = slope(w->key, at, step), b = slope(&w->seen, at, step);
                const float belief = w->belief.pixels[at];
                aa += belief * lk_dot(a, a), bb += belief * lk_dot(b, b), ab += belief * lk_dot(a, b),
                    all += lk_dot(a, a);
            }
    *misfit = 1 - (float)(ab / sqrt(aa * bb));
    // A search always finds something rather alike. A sudden fall tells that from a grainy view of the thing
    // itself.
    return lk_smoothstep(0.7f, 0.05f, *misfit) * lk_smoothstep(0.4f, 0.1f, *misfit - usual_misfit) *
           lk_smoothstep(0.1f, 0.6f, (float)(aa / all));
}

lk_status lk_quad_follow(lk_quad_place *place, float *confidence, lk_quad_follower *f, const lk_reel *reel,
                         float reach_px, const lk_job *job, lk_error *err) {
    lk_quad_place found = *place;
    level_work w = {0};
    lk_status status;
    LK_TRY(search(&found, f, reel, reach_px, job, err));
    for (int level = f->level_count - 1; level > 0; level--)
        LK_TRY(refine(&found, &w, f, level, reel, job, err));
    LK_TRY(refine(&found, &w, f, 0, reel, job, err));
    const float growth = side_px(found, 0) / side_px(*place, 0),
                stretch = side_px(found, 1) / side_px(*place, 1);
    float misfit = 1;
    *confidence =
        fabsf(logf(growth)) < 0.4f && fabsf(logf(stretch)) < 0.4f ? judge(&misfit, &w, f->usual_misfit) : 0;
    if (*confidence < LK_LEAST_CONFIDENCE) goto done;
    *place = found, f->usual_misfit = lk_mix(f->usual_misfit, misfit, 0.5f);
    if (mean_of(&w.belief) > 0.8f && correlate(w.key, &w.seen, 0, 0, &w.belief).correlation < CHANGED &&
        correlate(&f->recent, &w.seen, 0, 0, &w.belief).correlation > GRADUAL)
        LK_TRY(take_key(f, reel, found, job, err));
    memcpy(f->recent.pixels, w.seen.pixels, 4 * lk_image_area(&w.seen) * sizeof(float));
    resize_belief(&f->belief, &w.belief);
    for (size_t i = 0; i < lk_image_area(&f->belief); i++)
        f->belief.pixels[i] = lk_max(f->belief.pixels[i], 0.01f);
done:
    free_work(&w);
    return status;
}
