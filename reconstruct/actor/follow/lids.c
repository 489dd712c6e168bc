#include "reconstruct/actor/follow/lids.h"

#include "core/image/statistics.h"

enum {
    UPPER,
    LOWER,
    FIRST_LANDMARK = 36,
    COLUMNS = 13,
    ROWS = 96,
    MIDDLE_ROW = 44,
    SKIN_SAMPLES = 2 * COLUMNS
};
static const float row_mm = 0.25f, bulge_mm = 5, lid_radius_mm = 14.5f;
static const float least_change_mm = 1, shut_mm = 1.5f, rim_weight = 3, doubtful_mm = 2.5f;

// Walks along edges to `goal`, keeping near the straight line to it.
static void walk(lk_lids *lids, int lid, const lk_links *links, const lk_vec3 *p, uint32_t goal) {
    uint32_t *rim = lids->rims[lid];
    for (int *count = &lids->counts[lid]; rim[*count - 1] != goal && *count < LK_MAX_RIM_VERTICES; ++*count) {
        const uint32_t from = rim[*count - 1];
        const float left_mm = lk_length(lk_sub(p[goal], p[from]));
        float best = 0;
        rim[*count] = goal;
        for (uint32_t at = links->starts[from]; at < links->starts[from + 1]; at++) {
            const uint32_t to = links->neighbours[at];
            const float gain =
                (left_mm - lk_length(lk_sub(p[goal], p[to]))) / (lk_length(lk_sub(p[to], p[from])) + 1e-6f);
            if (gain > best) best = gain, rim[*count] = to;
        }
    }
}

typedef struct {
    lk_vec3 first_mm, last_mm;
} corners;

static corners corners_of(const lk_lids *lids, const lk_vec3 *positions_mm) {
    return (corners){positions_mm[lids->rims[UPPER][0]],
                     positions_mm[lids->rims[UPPER][lids->counts[UPPER] - 1]]};
}

static float arch(float along) { return lk_max(4 * along * (1 - along), 0); }
static float column_along(int column) { return 0.14f + 0.72f * (float)column / (COLUMNS - 1); }

static float along_of(const corners *c, lk_vec3 point_mm) {
    return lk_clamp((point_mm.x - c->first_mm.x) / lk_max(c->last_mm.x - c->first_mm.x, 1), 0, 1);
}

// The logarithms of brightness and of blue over red, on a grid over the eye. False if no view faces it.
static bool look_at_eye(lk_vec2 colors[COLUMNS][ROWS], const corners *c, const lk_skin_sight *sight,
                        const lk_pose *scan_from_neutral) {
    const lk_skin_frame frame = {lk_pose_point(scan_from_neutral, lk_lerp(c->first_mm, c->last_mm, 0.5f)),
                                 lk_pose_direction(scan_from_neutral, (lk_vec3){1, 0, 0}),
                                 lk_pose_direction(scan_from_neutral, (lk_vec3){0, 1, 0})};
    const lk_skin_view *view = lk_skin_sight_best(sight, &frame, INFINITY);
    if (!view || lk_dot(view->lens.forward, lk_skin_normal(&frame)) > -0.8f) return false;
    for (int x = 0; x < COLUMNS; x++)
        for (int y = 0; y < ROWS; y++) {
            const lk_vec3 offset_mm = {0, (float)(y - MIDDLE_ROW) * row_mm, bulge_mm * arch(column_along(x))};
            const lk_vec3 point_mm = lk_add(lk_lerp(c->first_mm, c->last_mm, column_along(x)), offset_mm);
            const lk_vec3 at = lk_lens_project(&view->lens, lk_pose_point(scan_from_neutral, point_mm));
            float rgb[3];
            for (int k = 0; k < 3; k++)
                rgb[k] = lk_max(lk_image_sample(&view->albedo, k, at.x, at.y), 0) + 2e-3f;
            colors[x][y] = (lk_vec2){logf(rgb[0] + rgb[1] + rgb[2]), logf(rgb[2] / rgb[0])};
        }
    return true;
}

// From -1 on skin to 1 on what is far paler, bluer or darker. Each column is summed from the bottom.
static void sum_strangeness(float sums[COLUMNS][ROWS], lk_vec2 colors[COLUMNS][ROWS]) {
    float brightness[SKIN_SAMPLES], hue[SKIN_SAMPLES];
    for (int i = 0; i < SKIN_SAMPLES; i++) {
        const lk_vec2 color = colors[i / 2][i % 2 ? ROWS - 1 : 0];
        brightness[i] = color.x, hue[i] = color.y;
    }
    const lk_vec2 skin = {lk_select(brightness, SKIN_SAMPLES, 0.5f), lk_select(hue, SKIN_SAMPLES, 0.5f)};
    for (int x = 0; x < COLUMNS; x++)
        for (int y = 0; y < ROWS; y++) {
            const float brighter = colors[x][y].x - skin.x, bluer = colors[x][y].y - skin.y;
            const float strange = lk_max(lk_max(bluer / 0.35f, brighter / 0.6f), brighter / -0.8f);
            sums[x][y] = (y ? sums[x][y - 1] : 0) + 2 * lk_smoothstep(0.6f, 1.4f, strange) - 1;
        }
}

// The two arches from corner to corner that enclose the most that is not skin. Where there is none they meet
// at the lower height that `heights_mm` comes in with.
static bool measure_opening(float heights_mm[2], const corners *c, const lk_skin_sight *sight,
                            const lk_pose *scan_from_neutral) {
    lk_vec2 colors[COLUMNS][ROWS];
    float sums[COLUMNS][ROWS], below[ROWS] = {0}, best = -FLT_MAX;
    if (!look_at_eye(colors, c, sight, scan_from_neutral)) return false;
    sum_strangeness(sums, colors);
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            below[y] += lk_image_sample(&(lk_image){ROWS, 1, 1, sums[x]}, 0,
                                        MIDDLE_ROW + (float)(y - MIDDLE_ROW) * arch(column_along(x)), 0);
    const float expected_mm = heights_mm[LOWER];
    for (int lower = 0; lower < ROWS; lower++)
        for (int upper = lower; upper < ROWS; upper++) {
            const float lower_mm = (float)(lower - MIDDLE_ROW) * row_mm;
            const float score = below[upper] - below[lower] - 4 * fabsf(lower_mm - expected_mm);
            if (score <= best) continue;
            best = score;
            heights_mm[UPPER] = (float)(upper - MIDDLE_ROW) * row_mm, heights_mm[LOWER] = lower_mm;
        }
    return true;
}

// Of the arch that best fits a rim.
static float rim_height_mm(const lk_lids *lids, int lid, const lk_vec3 *positions_mm) {
    const corners c = corners_of(lids, positions_mm);
    float sum = 0, total = 1e-6f;
    for (int i = 0; i < lids->counts[lid]; i++) {
        const lk_vec3 p = positions_mm[lids->rims[lid][i]];
        const float along = along_of(&c, p);
        sum += arch(along) * (p.y - lk_mix(c.first_mm.y, c.last_mm.y, along)),
            total += lk_square(arch(along));
    }
    return sum / total;
}

void lk_lids_measure(lk_lids *out, int eye, const lk_template *head, const lk_links *links,
                     const lk_skin_sight *neutral) {
    const uint32_t *marks = head->landmarks + FIRST_LANDMARK + (size_t)6 * (size_t)eye;
    const lk_vec3 *rest_mm = head->polygons.mesh.positions_mm;
    *out = (lk_lids){.counts = {1, 1}, .rims = {{marks[0]}, {marks[0]}}};
    for (int k = 1; k <= 3; k++)
        walk(out, UPPER, links, rest_mm, marks[k]), walk(out, LOWER, links, rest_mm, marks[6 - k]);
    const corners c = corners_of(out, rest_mm);
    out->heights_mm[LOWER] = rim_height_mm(out, LOWER, rest_mm);
    if (c.last_mm.x - c.first_mm.x < 10 || !measure_opening(out->heights_mm, &c, neutral, &lk_pose_identity))
        out->counts[UPPER] = out->counts[LOWER] = 0;
}

// The lower rim's height at `x_mm`.
static float lower_rim_at(const lk_lids *lids, const lk_vec3 *positions_mm, float x_mm) {
    const uint32_t *rim = lids->rims[LOWER];
    int i = 1;
    while (i + 1 < lids->counts[LOWER] && positions_mm[rim[i]].x < x_mm) i++;
    const lk_vec3 a = positions_mm[rim[i - 1]], b = positions_mm[rim[i]];
    return lk_mix(a.y, b.y, lk_clamp((x_mm - a.x) / lk_max(b.x - a.x, 1e-3f), 0, 1));
}

// `point_mm` raised to the height `y_mm`, round the eyeball.
static lk_vec3 rolled(lk_vec3 point_mm, float y_mm, const corners *c) {
    const float along = along_of(c, point_mm), level_mm = lk_mix(c->first_mm.y, c->last_mm.y, along) + 1.5f;
    const float forward_mm =
        (lk_square(point_mm.y - level_mm) - lk_square(y_mm - level_mm)) / (2 * lid_radius_mm);
    return (lk_vec3){point_mm.x, y_mm, point_mm.z + forward_mm};
}

static void doubt_matches(const lk_matches *matches, lk_vec3 rim_mm) {
    for (size_t i = 0; i < matches->sites->count; i++)
        if (lk_length(lk_sub(matches->sites->sites[i].frame.centre_mm, rim_mm)) < doubtful_mm)
            matches->found[i].score = 0, matches->ignored[i] = true;
}

size_t lk_lids_pull(lk_pull *out, const lk_matches *matches, const lk_lids *lids, const lk_vec3 *rest_mm,
                    const lk_vec3 *moved_mm, const lk_pose *scan_from_neutral) {
    if (!lids->counts[UPPER]) return 0;
    const corners c = corners_of(lids, moved_mm);
    float expected_mm[2], seen_mm[2];
    for (int lid = 0; lid < 2; lid++)
        seen_mm[lid] = expected_mm[lid] =
            lids->heights_mm[lid] + rim_height_mm(lids, lid, moved_mm) - rim_height_mm(lids, lid, rest_mm);
    if (!measure_opening(seen_mm, &c, matches->sight, scan_from_neutral)) return 0;
    const bool shut = seen_mm[UPPER] - seen_mm[LOWER] < shut_mm;
    if (shut && lids->heights_mm[UPPER] - lids->heights_mm[LOWER] < shut_mm) return 0;
    size_t count = 0;
    const bool upper_moves = fabsf(seen_mm[UPPER] - expected_mm[UPPER]) > least_change_mm;
    for (int lid = 0; lid < 2; lid++) {
        const float change_mm = seen_mm[lid] - expected_mm[lid];
        const bool moves = fabsf(change_mm) > least_change_mm && !(shut && lid == LOWER);
        // A lower lid that has few matches must not be dragged along by the upper.
        for (int i = 0; (moves || upper_moves) && i < lids->counts[lid]; i++) {
            const uint32_t v = lids->rims[lid][i];
            const lk_vec3 p = moved_mm[v];
            const float y_mm = !moves ? p.y
                               : shut ? lower_rim_at(lids, moved_mm, p.x)
                                      : p.y + change_mm * arch(along_of(&c, p));
            out[count++] = lk_pull_vertex(v, rolled(p, y_mm, &c), rim_weight);
            if (fabsf(y_mm - p.y) > least_change_mm) doubt_matches(matches, rest_mm[v]);
        }
    }
    return count;
}
