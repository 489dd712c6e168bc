#include "reconstruct/actor/follow/lids.h"

#include "core/image/statistics.h"

enum { COLUMNS = 13, ROWS = 96, MIDDLE_ROW = 44, SKIN_SAMPLES = 2 * COLUMNS };
static const float row_mm = 0.25f, bulge_mm = 5, least_change_mm = 1;

// The lashes of a shut eye pass for an opening almost this tall. The rims overlap a little, to leave no slit.
static const float shut_mm = 3, overlap_mm = 0.3f;

// A lid's rim has a stiff plate behind it, which slides over the eyeball as one.
static const float plate_mm = 0.9f, fold_mm = 9, lid_radius_mm = 14.5f;

static const lk_margin *rim_of(const lk_lids *lids, int lid) {
    return &lids->openings->margins.of[lids->eye][lid];
}

typedef struct {
    lk_vec3 first_mm, last_mm;
} corners;

static corners corners_of(const lk_lids *lids, const lk_vec3 *positions_mm) {
    const lk_margin *rim = rim_of(lids, LK_UPPER);
    return (corners){positions_mm[rim->vertices[0]], positions_mm[rim->vertices[rim->count - 1]]};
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
    const float expected_mm = heights_mm[LK_LOWER];
    for (int lower = 0; lower < ROWS; lower++)
        for (int upper = lower; upper < ROWS; upper++) {
            const float lower_mm = (float)(lower - MIDDLE_ROW) * row_mm;
            const float score = below[upper] - below[lower] - 4 * fabsf(lower_mm - expected_mm);
            if (score <= best) continue;
            best = score;
            heights_mm[LK_UPPER] = (float)(upper - MIDDLE_ROW) * row_mm, heights_mm[LK_LOWER] = lower_mm;
        }
    return true;
}

// Of the arch that best fits a rim.
static float rim_height_mm(const lk_lids *lids, int lid, const lk_vec3 *positions_mm) {
    const corners c = corners_of(lids, positions_mm);
    float sum = 0, total = 1e-6f;
    for (int i = 0; i < rim_of(lids, lid)->count; i++) {
        const lk_vec3 p = positions_mm[rim_of(lids, lid)->vertices[i]];
        const float along = along_of(&c, p);
        sum += arch(along) * (p.y - lk_mix(c.first_mm.y, c.last_mm.y, along)),
            total += lk_square(arch(along));
    }
    return sum / total;
}

lk_lids lk_lids_measure(const lk_openings *openings, lk_gap eye, const lk_vec3 *rest_mm,
                        const lk_skin_sight *neutral) {
    lk_lids lids = {openings, eye, {0}};
    if (rim_of(&lids, LK_UPPER)->count < 3 || rim_of(&lids, LK_LOWER)->count < 3) return (lk_lids){0};
    const corners c = corners_of(&lids, rest_mm);
    lids.heights_mm[LK_LOWER] = rim_height_mm(&lids, LK_LOWER, rest_mm);
    return measure_opening(lids.heights_mm, &c, neutral, &lk_pose_identity) ? lids : (lk_lids){0};
}

// How far a lid is to move, if it is.
typedef struct {
    corners corners;
    bool shut;
    float rises_mm[2]; // of each rim's arch, from the neutral
} lid_plan;

// How the plate moves from the neutral, at `x_mm` there.
static lk_vec3 plate_shift(const lk_shaper *s, const lk_lids *lids, const lid_plan *plan, int lid,
                           float x_mm) {
    const lk_vec3 *rest_mm = s->rest.positions_mm, *moved_mm = s->moved.positions_mm;
    const lk_vec3 rest = lk_rim_blend(rim_of(lids, lid), rest_mm, rest_mm, x_mm);
    const lk_vec3 from = lk_rim_blend(rim_of(lids, lid), moved_mm, rest_mm, x_mm);
    const float along = along_of(&plan->corners, from);
    // An arch has none of the notches that a few wrong matches leave.
    const corners before = corners_of(lids, rest_mm);
    const float carried_mm = lk_mix(plan->corners.first_mm.y - before.first_mm.y,
                                    plan->corners.last_mm.y - before.last_mm.y, along);
    lk_vec3 to = {from.x, rest.y + carried_mm + plan->rises_mm[lid] * arch(along), from.z};
    if (plan->shut && lid == LK_UPPER) {
        // One ring of muscle draws both lids toward the nose.
        const lk_margin *lower = rim_of(lids, LK_LOWER);
        to.x = lk_mix(to.x, lk_rim_blend(lower, moved_mm, rest_mm, x_mm).x, 0.5f);
        const lk_vec3 seat = lk_rim_blend(lower, moved_mm, moved_mm, to.x);
        return lk_sub((lk_vec3){to.x, seat.y - overlap_mm * arch(along), seat.z}, rest);
    }
    const float level_mm = lk_mix(plan->corners.first_mm.y, plan->corners.last_mm.y, along) + 1.5f;
    to.z += (lk_square(from.y - level_mm) - lk_square(to.y - level_mm)) / (2 * lid_radius_mm);
    return lk_sub(to, rest);
}

// Whether most of the lid's middle has been found by its own skin, which is surer than its colour.
static bool is_matched(const lk_lids *lids, int lid, const lk_matches *matches, const lk_vec3 *rest_mm) {
    const corners c = corners_of(lids, rest_mm);
    float votes = 0;
    for (size_t i = 0; i < matches->sites->count; i++) {
        const uint32_t v = matches->sites->sites[i].vertices[0];
        const lk_rim_way way = lids->openings->ways[v];
        if (way.gap == lids->eye && way.rim == lid && way.distance_mm < 2.5f * plate_mm)
            votes += arch(along_of(&c, rest_mm[v])) *
                     (matches->found[i].score > LK_MATCH_BEYOND_DOUBT ? 1.0f : -1.0f);
    }
    return votes > 0;
}

static bool plan_lids(lid_plan *plan, const lk_shaper *s, const lk_lids *lids, const lk_matches *matches,
                      const lk_pose *scan_from_neutral) {
    float expected_mm[2], seen_mm[2];
    plan->corners = corners_of(lids, s->moved.positions_mm);
    for (int lid = 0; lid < 2; lid++)
        seen_mm[lid] = expected_mm[lid] = lids->heights_mm[lid] +
                                          rim_height_mm(lids, lid, s->moved.positions_mm) -
                                          rim_height_mm(lids, lid, s->rest.positions_mm);
    if (!measure_opening(seen_mm, &plan->corners, matches->sight, scan_from_neutral)) return false;
    plan->shut = seen_mm[LK_UPPER] - seen_mm[LK_LOWER] < shut_mm;
    if (plan->shut && lids->heights_mm[LK_UPPER] - lids->heights_mm[LK_LOWER] < shut_mm) return false;
    bool needed = false;
    for (int lid = 0; lid < 2; lid++) {
        const bool matched = is_matched(lids, lid, matches, s->rest.positions_mm);
        const float change_mm = matched ? 0 : seen_mm[lid] - expected_mm[lid];
        if (matched && lid == LK_UPPER) plan->shut = false;
        const bool changed = fabsf(change_mm) > least_change_mm && !plan->shut;
        plan->rises_mm[lid] = (changed ? seen_mm[lid] : expected_mm[lid]) - lids->heights_mm[lid];
        needed |= changed || (!matched && lid == LK_UPPER);
    }
    return needed;
}

// A lid's creases are alike, so where its matches left it far short, one may have been taken for the next.
static void doubt_matches(const lk_matches *matches, uint32_t v, float distance_mm, float short_mm) {
    const lk_skin_site *site = lk_skin_sites_at(matches->sites, v, v);
    if (!site) return;
    const size_t index = (size_t)(site - matches->sites->sites);
    if (distance_mm < fold_mm && short_mm > 4 * least_change_mm) lk_matches_doubt(matches, index);
    if (distance_mm < plate_mm && short_mm > least_change_mm) matches->found[index].score = 0;
}

void lk_lids_pull(lk_shaper *shaper, const lk_matches *matches, const lk_lids *lids,
                  const lk_pose *scan_from_neutral) {
    lid_plan plan;
    if (!lids->openings || !plan_lids(&plan, shaper, lids, matches, scan_from_neutral)) return;
    const float *areas_mm2 = lk_deformer_areas(shaper->deformer);
    const lk_vec3 *all_rest_mm = shaper->rest.positions_mm;
    for (uint32_t v = 0; v < shaper->rest.vertex_count; v++) {
        const lk_rim_way way = lids->openings->ways[v];
        if (way.gap != lids->eye || isinf(way.distance_mm)) continue;
        const lk_vec3 rest_mm = all_rest_mm[v],
                      shift_mm = plate_shift(shaper, lids, &plan, way.rim, rest_mm.x);
        const lk_margin *rim = rim_of(lids, way.rim);
        const float so_far_mm = lk_rim_blend(rim, shaper->moved.positions_mm, all_rest_mm, rest_mm.x).y -
                                lk_rim_blend(rim, all_rest_mm, all_rest_mm, rest_mm.x).y;
        doubt_matches(matches, v, way.distance_mm, fabsf(shift_mm.y - so_far_mm));
        lk_pull *pull = &shaper->pulls[shaper->given_count];
        if (way.distance_mm <= plate_mm) {
            // Only an open lid's height was measured. The rest gives way to any match.
            *pull = lk_pull_vertex(v, lk_add(rest_mm, shift_mm), (plan.shut ? 0.5f : 0.05f) * areas_mm2[v]);
            pull->normal = (lk_vec3){0, 1, 0}, pull->plane_weight = areas_mm2[v];
            shaper->given_count++;
        } else if (way.distance_mm > 3 && shaper->head->regions[v] == LK_REGION_SOCKET) {
            *pull = lk_pull_vertex(v, rest_mm, 0.02f * areas_mm2[v]); // the lining stays in the socket
            shaper->given_count++;
        }
    }
}
