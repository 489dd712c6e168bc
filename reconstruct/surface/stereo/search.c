#include "reconstruct/surface/stereo/search.h"

#include "core/memory.h"

#include <omp.h>
#include <string.h>

enum {
    SPAN = 64,               // pixels whose costs are found together
    REACH = 2,               // a match is judged over this many pixels either side
    KEPT = SPAN - 2 * REACH, // the pixels of a span whose window is whole
    GROUP = 4,               // entries whose costs are added together
    SAME_MATCH_PX = 6,       // minima closer than this are one match, roughened by noise
    // A few rows are searched from end to end, to learn the range of disparities. Guide rows are then
    // searched over that range, and the rest only near what the guides either side found.
    SURVEY_ROWS = 32,
    GUIDE_EVERY = 8,
};

// A match must cost less than this share of the pixel's contrast, and of its best rival's cost.
static const float worst_mismatch = 0.5f, clearest_rival = 0.7f;

// Two undistorted cameras, one at each eye, in whose pictures epipolar lines are the same rows.
typedef struct {
    const lk_signatures *signatures[2];
    lk_lens lens[2], level[2]; // as shot, and rectified
    int width[2], height;
    int stacked_rows, entries;
    float baseline_mm;
} rectified;

// A thread's copy of one row of each picture, an entry to a line, with SPAN of padding either side.
typedef struct {
    lk_image lines[2];
    lk_image limit; // the highest cost that each of the first picture's pixels accepts; 0 if it is unlit
} workspace;

typedef struct {
    int low, high; // the other picture's column less this one's
} offsets;

typedef struct {
    float cost[SPAN], offset[SPAN], rival_cost[SPAN];
} minima;

// The rectified picture's bounds about its principal point: left, top, right, bottom.
static bool bound(float bounds[4], const lk_lens *level, const lk_lens *lens, const lk_camera *camera) {
    bounds[0] = bounds[1] = FLT_MAX, bounds[2] = bounds[3] = -FLT_MAX;
    for (int row = 0; row <= 2; row++)
        for (int column = 0; column <= 2; column++) {
            lk_vec3 ray = lk_lens_ray(lens, 0.5f * (float)(column * camera->width),
                                      0.5f * (float)(row * camera->height));
            lk_vec3 at = lk_lens_project_offset(level, lk_unit(ray));
            if (!(at.z > 0.4f)) return false;
            bounds[0] = lk_min(bounds[0], at.x), bounds[2] = lk_max(bounds[2], at.x);
            bounds[1] = lk_min(bounds[1], at.y), bounds[3] = lk_max(bounds[3], at.y);
        }
    return true;
}

static bool rectify(rectified *pair, const lk_signatures *own, const lk_signatures *other) {
    *pair = (rectified){.signatures = {own, other},
                        .lens = {lk_camera_lens(&own->camera), lk_camera_lens(&other->camera)}};
    const lk_vec3 baseline = lk_sub(pair->lens[1].eye_mm, pair->lens[0].eye_mm), right = lk_unit(baseline);
    const lk_vec3 down = lk_unit(lk_cross(lk_add(pair->lens[0].forward, pair->lens[1].forward), right));
    float bounds[2][4];
    for (int side = 0; side < 2; side++) {
        pair->level[side] = (lk_lens){right,
                                      down,
                                      lk_cross(right, down),
                                      pair->lens[side].eye_mm,
                                      .fx = pair->lens[0].fx,
                                      .fy = pair->lens[0].fx};
        if (!bound(bounds[side], &pair->level[side], &pair->lens[side], &pair->signatures[side]->camera))
            return false;
    }
    const float top = lk_max(bounds[0][1], bounds[1][1]), bottom = lk_min(bounds[0][3], bounds[1][3]);
    const float longest = 16 * (float)lk_max_int(own->camera.width, own->camera.height);
    for (int side = 0; side < 2; side++) {
        if (!(bounds[side][2] - bounds[side][0] < longest && bottom - top < longest)) return false;
        pair->level[side].cx = -bounds[side][0], pair->level[side].cy = -top;
        pair->width[side] = 1 + (int)(bounds[side][2] - bounds[side][0]);
    }
    pair->height = 1 + (int)floorf(bottom - top);
    pair->baseline_mm = lk_length(baseline);
    pair->stacked_rows = own->rows;
    pair->entries = (pair->stacked_rows * own->length + GROUP - 1) / GROUP * GROUP;
    return pair->height > 0;
}

// Resamples rectified row `y` into lines `first_line` on. `limit` may be NULL.
LK_KERNEL static void resample_row(const lk_image *lines, int first_line, float *limit, const rectified *pair,
                                   int side, int y) {
    const lk_lens level = pair->level[side], lens = pair->lens[side];
    const lk_signatures *signatures = pair->signatures[side];
    const float window = (float)((2 * REACH + 1) * pair->stacked_rows);
    for (int from = 0; from < pair->width[side]; from += SPAN) {
        float x_px[SPAN], y_px[SPAN], samples[SPAN][LK_SIGNATURE_LANES];
        for (int i = 0; i < SPAN; i++) {
            lk_vec3 ray = {(float)(from + i) - level.cx, (float)y - level.cy, level.fx};
            lk_vec3 at = lk_lens_project_offset(&lens, lk_lens_stage_from_camera(&level, ray));
            x_px[i] = at.x, y_px[i] = at.y;
        }
        for (int first = 0; first < signatures->length; first += LK_SIGNATURE_LANES) {
            for (int i = 0; i < SPAN; i++) {
                if (lk_signatures_cover(signatures, x_px[i], y_px[i]))
                    lk_signatures_sample(samples[i], signatures, first, x_px[i], y_px[i]);
                else
                    memset(samples[i], 0, sizeof samples[i]);
            }
            for (int k = 0; k < lk_min_int(LK_SIGNATURE_LANES, signatures->length - first); k++) {
                float *line = lk_image_row(lines, 0, first_line + first + k) + SPAN + from;
                for (int i = 0; i < SPAN; i++) line[i] = samples[i][k];
            }
        }
        for (int i = 0; limit && i < SPAN; i++) {
            limit[from + i] = 0;
            if (!lk_signatures_cover(signatures, x_px[i], y_px[i])) continue;
            size_t index = lk_image_index(&signatures->light, (int)lrintf(x_px[i]), (int)lrintf(y_px[i]));
            if (lk_signature_lit(signatures, index))
                limit[from + i] = worst_mismatch * window * signatures->contrast.pixels[index];
        }
    }
}

// The best and second best local minimum of the cost, for KEPT pixels from `from` on.
LK_KERNEL static void sweep(minima *restrict best, const workspace *work, int from, offsets range) {
    const ptrdiff_t own_width = work->lines[0].width, other_width = work->lines[1].width;
    float costs[3][SPAN];
    for (int i = 0; i < SPAN; i++) {
        best->cost[i] = best->rival_cost[i] = FLT_MAX, best->offset[i] = -1e9f;
        costs[0][i] = costs[1][i] = costs[2][i] = 0;
    }
    for (int offset = range.low, step = 0; offset <= range.high; offset++, step++) {
        float own_cost[SPAN + 2 * REACH] = {0};
        for (int k = 0; k < work->lines[0].height; k += GROUP) {
            const float *a = lk_image_row(&work->lines[0], 0, k) + SPAN + from - REACH;
            const float *b = lk_image_row(&work->lines[1], 0, k) + SPAN + from - REACH + offset;
            for (ptrdiff_t i = 0; i < SPAN; i++)
                for (int g = 0; g < GROUP; g++)
                    own_cost[i] += lk_square(a[g * own_width + i] - b[g * other_width + i]);
        }
        const float *restrict before = costs[(step + 1) % 3], *restrict middle = costs[(step + 2) % 3];
        float *restrict after = costs[step % 3];
#pragma omp simd
        for (int i = 0; i < SPAN; i++) {
            after[i] = own_cost[i] + own_cost[i + 1] + own_cost[i + 2] + own_cost[i + 3] + own_cost[i + 4];
            float fall = before[i] - middle[i], rise = after[i] - middle[i];
            float cost = ((fall > 0) & (rise >= 0)) ? middle[i] : FLT_MAX, held = best->cost[i],
                  held_offset = best->offset[i];
            float at = (float)(offset - 1) + 0.5f * (fall - rise) / lk_max(fall + rise, FLT_MIN);
            float loser = at - held_offset > SAME_MATCH_PX ? lk_max(cost, held) : FLT_MAX;
            best->rival_cost[i] = lk_min(best->rival_cost[i], loser);
            best->offset[i] = cost < held ? at : held_offset;
            best->cost[i] = lk_min(cost, held);
        }
    }
}

// The offsets at which every `every`th row of `area` holds runs of matches, which chance does not make,
// with a margin for what lies between those rows.
static offsets offsets_found(const lk_image *disparity_px, const rectified *pair, lk_rect area, int every,
                             int shortest_run) {
    float least = FLT_MAX, most = 0;
    for (int y = area.y; y < lk_min_int(area.y + area.height, pair->height); y += every) {
        const float *row = lk_image_row(disparity_px, 0, y);
        for (int x = lk_max_int(area.x, 1), run = 0; x < lk_min_int(area.x + area.width, pair->width[0]);
             x++) {
            run = row[x] > 0 && fabsf(row[x] - row[x - 1]) < 1.5f ? run + 1 : 0;
            if (run >= shortest_run) least = lk_min(least, row[x]), most = lk_max(most, row[x]);
        }
    }
    if (most == 0) return (offsets){0, -1};
    const float margin = 0.1f * (most - least) + GUIDE_EVERY,
                at_infinity = pair->level[1].cx - pair->level[0].cx;
    return (offsets){(int)(at_infinity - most - margin), (int)(at_infinity - least + margin)};
}

// Fills row `y` of `disparity_px` and of its second channel, the fit, with 0 where there is no clear match.
// With no `range`, the guides give it.
static void match_row(const lk_image *disparity_px, const workspace *work, const rectified *pair, int y,
                      const offsets *range) {
    for (int side = 0; side < 2; side++)
        for (int k = 0; k < pair->stacked_rows; k++) {
            int dy = k - pair->stacked_rows / 2;
            resample_row(&work->lines[side], k * pair->signatures[0]->length,
                         side == 0 && dy == 0 ? work->limit.pixels : NULL, pair, side, y + dy);
        }
    const float *limit = work->limit.pixels, at_infinity = pair->level[1].cx - pair->level[0].cx;
    float *out = lk_image_row(disparity_px, 0, y), *fit = lk_image_row(disparity_px, 1, y);
    memset(out, 0, (size_t)pair->width[0] * sizeof *out);
    for (int from = 0; from < pair->width[0]; from += KEPT) {
        while (from < pair->width[0] && limit[from] == 0) from++;
        if (from == pair->width[0]) break;
        const lk_rect guides = {from - GUIDE_EVERY, y - y % GUIDE_EVERY, KEPT + 2 * GUIDE_EVERY,
                                GUIDE_EVERY + 1};
        const offsets near = range ? *range : offsets_found(disparity_px, pair, guides, GUIDE_EVERY, 3);
        minima best;
        sweep(&best, work, from,
              (offsets){lk_max_int(near.low, -from - KEPT), lk_min_int(near.high, pair->width[1] - from)});
        for (int i = 0; i < lk_min_int(KEPT, pair->width[0] - from); i++)
            if (best.cost[i] < lk_min(limit[from + i], clearest_rival * best.rival_cost[i]))
                out[from + i] = lk_max(at_infinity - best.offset[i], 0),
                           fit[from + i] = 1 - best.cost[i] / limit[from + i];
    }
}

static void match_rows(const lk_image *disparity_px, const workspace *work, const rectified *pair, int every,
                       const offsets *range, const lk_job *job) {
#pragma omp parallel for schedule(dynamic, 2) num_threads(lk_job_threads(job))
    for (int y = 0; y < pair->height; y += every)
        if (range || y % GUIDE_EVERY) match_row(disparity_px, &work[omp_get_thread_num()], pair, y, range);
}

LK_KERNEL static void unrectify_row(float *depth_mm, float *fit, const lk_image *disparity_px,
                                    const rectified *pair, int y) {
    const lk_lens level = pair->level[0], lens = pair->lens[0];
    const lk_signatures *own = pair->signatures[0];
    for (int from = 0; from < own->camera.width; from += SPAN) {
        int column[SPAN], row[SPAN];
        float level_depth[SPAN];
        for (int i = 0; i < SPAN; i++) {
            lk_vec3 at = lk_lens_project_offset(&level, lk_lens_ray(&lens, (float)(from + i), (float)y));
            column[i] = (int)lk_clamp(at.x + 0.5f, 0, (float)disparity_px->width - 1);
            row[i] = (int)lk_clamp(at.y + 1.5f, 0, (float)disparity_px->height + 1) - 1,
            level_depth[i] = at.z;
        }
        for (int i = 0; i < lk_min_int(SPAN, own->camera.width - from); i++) {
            if (row[i] < 0 || row[i] >= disparity_px->height) continue;
            const float disparity = lk_image_row(disparity_px, 0, row[i])[column[i]],
                        found = lk_image_row(disparity_px, 1, row[i])[column[i]];
            if (disparity == 0 || found <= fit[from + i] ||
                !lk_signature_lit(own, lk_image_index(&own->light, from + i, y)))
                continue;
            depth_mm[from + i] = level.fx * pair->baseline_mm / (disparity * level_depth[i]),
                            fit[from + i] = found;
        }
    }
}

lk_status lk_stereo_search(const lk_image *depth_mm, const lk_image *fit, const lk_signatures *own,
                           const lk_signatures *other, const lk_job *job, lk_error *err) {
    rectified pair;
    if (!rectify(&pair, own, other)) return LK_OK;
    const int threads = lk_job_threads(job), every = 1 + pair.height / SURVEY_ROWS;
    lk_image disparity_px = {0};
    workspace *work = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(work, threads, err));
    LK_TRY(lk_image_create(&disparity_px, pair.width[0], pair.height, 2, err));
    for (int t = 0; t < threads; t++) {
        LK_TRY(lk_image_create(&work[t].limit, pair.width[0] + SPAN, 1, 1, err));
        for (int side = 0; side < 2; side++)
            LK_TRY(lk_image_create(&work[t].lines[side], pair.width[side] + 2 * SPAN, pair.entries, 1, err));
    }
    match_rows(&disparity_px, work, &pair, every, &(offsets){-pair.width[0], pair.width[1]}, job);
    const offsets range = offsets_found(&disparity_px, &pair, (lk_rect){0, 0, pair.width[0], pair.height},
                                        every, lk_max_int(6, pair.width[0] / 64));
    match_rows(&disparity_px, work, &pair, GUIDE_EVERY, &range, job);
    match_rows(&disparity_px, work, &pair, 1, NULL, job);
#pragma omp parallel for num_threads(threads)
    for (int y = 0; y < depth_mm->height; y++)
        unrectify_row(lk_image_row(depth_mm, 0, y), lk_image_row(fit, 0, y), &disparity_px, &pair, y);
done:
    for (int t = 0; work && t < threads; t++) {
        lk_image_free(&work[t].limit);
        for (int side = 0; side < 2; side++) lk_image_free(&work[t].lines[side]);
    }
    free(work);
    lk_image_free(&disparity_px);
    return status;
}
