// An open eye is what the masks say that it is. A shut eye or a mouth is the deepest, darkest furrow near
// where it is expected, and ends where that fades.
#include "reconstruct/actor/fit/outline.h"

#include "core/image/statistics.h"
#include "core/memory.h"
#include "core/solve/symmetric.h"

enum { PER_MM = 4, COLUMNS = 90 * PER_MM, ROWS = 30 * PER_MM, STEEPEST = 2, ARC_TERMS = 5 };
#define SLOPE_COST 0.05f
#define CORNER_DOUBT_MM 5.0f
#define MOST_BEND_RAD 1.5f
#define MOST_DARKNESS 0.7f

// Part of a portrait, whose middle row follows the expected line.
typedef struct {
    const lk_portrait *portrait;
    int left, width, corners[2]; // the last are columns, first as expected and then as found
    float reach_mm;              // how far off the line may be
    float middles[COLUMNS];
    float best[COLUMNS][ROWS];
    signed char steps[COLUMNS][ROWS];
    float lows[COLUMNS], highs[COLUMNS]; // rows of the edges
} strip;

static float row_y(const strip *s, int column, float row) { return s->middles[column] + row - ROWS / 2.0f; }

static float look(const strip *s, int plane, int column, int row) {
    return lk_portrait_at(s->portrait, plane, (float)(s->left + column), row_y(s, column, (float)row));
}

static void lay_out(strip *s, const lk_template *head, lk_gap gap) {
    const int first = lk_gap_first_mark[gap], count = lk_gap_mark_count[gap];
    const lk_vec2 from =
        lk_portrait_pixel(s->portrait, lk_mark_mm(head, gap == LK_MOUTH ? LK_MARK_MOUTH_RIGHT : first));
    const lk_vec2 to = lk_portrait_pixel(
        s->portrait, lk_mark_mm(head, gap == LK_MOUTH ? LK_MARK_MOUTH_LEFT : first + count / 2));
    // Lids shut where the lower one is.
    const float lower = lk_portrait_pixel(s->portrait, lk_lerp(lk_mark_mm(head, first + count / 2 + 1),
                                                               lk_mark_mm(head, first + count - 1), 0.5f))
                            .y;
    const int spare = (gap == LK_MOUTH ? 10 : 7) * PER_MM,
              span = (int)lk_clamp(to.x - from.x, 8 * PER_MM, (float)(COLUMNS - 2 * spare - 1));
    s->left = (int)lk_clamp(from.x, -1e4f, 1e4f) - spare, s->width = span + 2 * spare + 1;
    s->corners[0] = spare, s->corners[1] = spare + span;
    s->reach_mm = gap == LK_MOUTH ? 11 : 8;
    for (int c = 0; c < s->width; c++) {
        const float t = lk_clamp((float)(c - spare) / (float)span, 0, 1);
        s->middles[c] = roundf(lk_mix(from.y, to.y, t) + (lower - (from.y + to.y) / 2) * 4 * t * (1 - t));
    }
}

static float mean_light(const strip *s, int column, int from, int to) {
    float sum = 0;
    for (int row = from; row <= to; row++) sum += look(s, LK_PORTRAIT_LIGHT, column, row);
    return sum / (float)(to - from + 1);
}

static float bend_rad(const strip *s, int column, int row) {
    const float z_mm = look(s, LK_PORTRAIT_Z, column, row);
    float sum = 0;
    for (int reach = 2; reach <= 6; reach += 2) {
        const float above_mm = look(s, LK_PORTRAIT_Z, column, row + reach),
                    below_mm = look(s, LK_PORTRAIT_Z, column, row - reach);
        if (lk_min(above_mm, below_mm) > LK_PORTRAIT_EMPTY_MM)
            sum += atanf((above_mm - z_mm) * PER_MM / (float)reach) +
                   atanf((below_mm - z_mm) * PER_MM / (float)reach);
    }
    return look(s, LK_PORTRAIT_OPEN, column, row) > 0 ? MOST_BEND_RAD : lk_clamp(sum / 3, 0, MOST_BEND_RAD);
}

static float darkness(const strip *s, int column, int row) {
    const float around =
        lk_min(mean_light(s, column, row + 4, row + 9), mean_light(s, column, row - 9, row - 4));
    return look(s, LK_PORTRAIT_OPEN, column, row) > 0
               ? MOST_DARKNESS
               : lk_clamp(around - mean_light(s, column, row - 1, row + 1), 0, MOST_DARKNESS);
}

// The path from side to side with the most furrow in it, by dynamic programming.
static void trace(strip *s) {
    for (int c = 0; c < s->width; c++)
        for (int row = 0; row < ROWS; row++) {
            const float off = ((float)row - ROWS / 2.0f) / (s->reach_mm * PER_MM);
            // A crease or a blemish near a corner must not draw the line away before it ends.
            const float worth = lk_mix(
                1, 0.12f,
                lk_smoothstep(0.55f, 1.05f,
                              fabsf((float)(2 * c - s->width) / (float)(s->corners[1] - s->corners[0]))));
            float before = c ? -INFINITY : 0;
            for (int step = -STEEPEST; c && step <= STEEPEST; step++) {
                if (row - step < 0 || row - step >= ROWS) continue;
                const float climb = (float)step + s->middles[c] - s->middles[c - 1];
                const float value =
                    s->best[c - 1][row - step] - lk_max(worth, 0.4f) * SLOPE_COST * climb * climb;
                if (value > before) before = value, s->steps[c][row] = (signed char)step;
            }
            const float furrow = fabsf(off) < 1.3f ? bend_rad(s, c, row) + darkness(s, c, row) : 0;
            s->best[c][row] = before + worth * furrow * expf(-off * off);
        }
    int row = 0;
    for (int r = 0; r < ROWS; r++)
        if (s->best[s->width - 1][r] > s->best[s->width - 1][row]) row = r;
    for (int c = s->width - 1; c >= 0; row -= s->steps[c--][row]) s->lows[c] = s->highs[c] = (float)row;
}

// Fills `along` with a measure of the line, as shares of its usual value, which is given back.
static float measure_line(float *along, const strip *s, float (*measure)(const strip *, int, int),
                          float most) {
    float within[COLUMNS];
    int count = 0;
    for (int c = 0; c < s->width; c++) {
        along[c] = measure(s, c, (int)s->lows[c]);
        if (c >= s->corners[0] && c <= s->corners[1]) within[count++] = along[c];
    }
    const float usual = lk_min(lk_select(within, count, 0.5f), most);
    for (int c = 0; c < s->width; c++) along[c] = lk_min(along[c] / (usual + 1e-6f), 1);
    return usual;
}

// False if there is no furrow to speak of.
static bool find_corners(strip *s, lk_gap gap) {
    float bends[COLUMNS], darks[COLUMNS];
    const float usual_rad = measure_line(bends, s, bend_rad, 0.9f),
                usual_dark = measure_line(darks, s, darkness, 0.4f);
    if (usual_rad + usual_dark < 0.08f) return false;
    // A groove may run on into the cheek, but the dark line between the lips does not.
    const float trust = lk_smoothstep(0.05f, 0.2f, usual_dark) * (gap == LK_MOUTH ? 0.75f : 0.4f);
    for (int side = 0; side < 2; side++) {
        const int expected = s->corners[side];
        float sum_mm = 0, best = -INFINITY;
        for (int c = s->width / 2; c >= 0 && c < s->width; c += side ? 1 : -1) {
            sum_mm += (lk_mix(bends[c], darks[c], trust) - 0.45f) / PER_MM;
            const float value = sum_mm - lk_square((float)(c - expected) / PER_MM / CORNER_DOUBT_MM) / 2;
            if (value > best) best = value, s->corners[side] = c;
        }
    }
    return s->corners[1] - s->corners[0] > 8 * PER_MM;
}

// Parts the edges wherever the line runs through something open.
static void part(strip *s) {
    for (int c = 0; c < s->width; c++) {
        int low = (int)s->lows[c], high = low;
        if (look(s, LK_PORTRAIT_OPEN, c, low) == 0) continue;
        while (low > 0 && look(s, LK_PORTRAIT_OPEN, c, low) > 0) low--;
        while (high < ROWS - 1 && look(s, LK_PORTRAIT_OPEN, c, high) > 0) high++;
        s->lows[c] = (float)low, s->highs[c] = (float)high;
    }
}

// The longest run of columns in which something is open, each with its line through that.
static void find_opening(int ends[2], strip *s) {
    ends[0] = ends[1] = 0;
    for (int c = 0, first = 0; c < s->width; c++) {
        int tallest = 0;
        for (int row = 0, run = 0; row < ROWS; row++) {
            run = look(s, LK_PORTRAIT_OPEN, c, row) > 0 ? run + 1 : 0;
            if (run > tallest) tallest = run, s->highs[c] = s->lows[c] = (float)(row - (run >> 1));
        }
        if (!tallest)
            first = c + 1;
        else if (c - first > ends[1] - ends[0])
            ends[0] = first, ends[1] = c;
    }
}

// The sharpest change of colour near a row, since a mask is only good to a millimetre or two.
static float sharpest_row(const strip *s, int column, int row) {
    int best = row;
    float most = 0.05f;
    for (int r = row - 2 * PER_MM; r <= row + 2 * PER_MM; r++) {
        const float change = fabsf(mean_light(s, column, r + 1, r + 3) - mean_light(s, column, r - 3, r - 1));
        const float value = change * expf(-lk_square((float)(r - row) / (2 * PER_MM)));
        if (value > most) most = value, best = r;
    }
    return (float)best;
}

// Replaces an edge with a smooth arc through its part between `ends`, which runs straight on beyond them.
static void fit_arc(float *rows, const strip *s, const int ends[2]) {
    const float middle = (float)(ends[0] + ends[1]) / 2, half = (float)(ends[1] - ends[0]) / 2;
    float ys[COLUMNS], arc[COLUMNS];
    for (int c = ends[0]; c <= ends[1]; c++) arc[c] = ys[c] = row_y(s, c, sharpest_row(s, c, (int)rows[c]));
    for (int round = 0; round < 4; round++) {
        double matrix[ARC_TERMS][ARC_TERMS] = {{0}}, terms[ARC_TERMS] = {0};
        for (int c = ends[0]; c <= ends[1]; c++) {
            const double t = ((float)c - middle) / half, weight = 1 / (1 + lk_square((arc[c] - ys[c]) / 2));
            for (int j = 0; j < ARC_TERMS; j++) {
                terms[j] += weight * pow(t, j) * ys[c];
                for (int k = 0; k < ARC_TERMS; k++) matrix[j][k] += weight * pow(t, j + k);
            }
        }
        for (int j = 3; j < ARC_TERMS; j++) matrix[j][j] += 0.5; // a lid is nearly a parabola
        if (!lk_symmetric_solve(terms, matrix[0], ARC_TERMS)) return;
        for (int c = 0; c < s->width; c++) {
            const double t = ((float)c - middle) / half, within = lk_clamp((float)t, -1, 1);
            double y = terms[0];
            for (int j = 1; j < ARC_TERMS; j++)
                y += terms[j] * pow(within, j - 1) * (within + j * (t - within));
            arc[c] = (float)y, rows[c] = arc[c] - row_y(s, c, 0);
        }
    }
}

// False unless a good length of the eye is open.
static bool find_open_eye(strip *s, lk_gap gap) {
    int ends[2];
    find_opening(ends, s);
    if (ends[1] - ends[0] < 14 * PER_MM) return false;
    part(s);
    const int within[2] = {ends[0] + PER_MM, ends[1] - PER_MM};
    fit_arc(s->highs, s, within), fit_arc(s->lows, s, within);
    // The white stops short of the corners, which lie where the arcs meet, or a little farther if expected
    // there.
    for (int side = 0; side < 2; side++) {
        const bool inner = side == (gap == LK_GAP_RIGHT_EYE); // where the caruncle lies
        const int way = side ? 1 : -1,
                  last = lk_clamp_int(ends[side] + way * (inner ? 3 : 1) * PER_MM, 0, s->width - 1);
        int c = ends[side];
        while (c != last && (s->highs[c] > s->lows[c] || (s->corners[side] - c) * way > abs(c - ends[side])))
            c += way;
        s->corners[side] = c;
        // Bends both arcs into the corner.
        const float half_gap = (s->highs[c] - s->lows[c]) / 2;
        for (int at = 0; at < s->width; at++) {
            const float share = lk_square(lk_max(1 + (float)((at - c) * way) / (6 * PER_MM), 0));
            s->highs[at] -= half_gap * share, s->lows[at] += half_gap * share;
        }
    }
    for (int c = 0; c < s->width; c++)
        if (s->highs[c] < s->lows[c]) s->highs[c] = s->lows[c] = (s->highs[c] + s->lows[c]) / 2;
    return true;
}

// The mean of a millimetre or so either side of a column.
static float smooth_y(const strip *s, const float *rows, float column) {
    float sum = 0, weights = 0;
    for (int c = lk_max_int((int)column - 8, 0); c <= lk_min_int((int)column + 8, s->width - 1); c++) {
        const float weight = expf(-lk_square(((float)c - column) / 4));
        sum += weight * row_y(s, c, rows[c]), weights += weight;
    }
    return sum / weights;
}

// The depth of the skin at an edge: the nearest that is neither open nor a hole, going away from the gap.
static float edge_z_mm(const strip *s, float x, float y, float away) {
    for (int step = 0; step < 3 * PER_MM; step++) {
        const float row = y + away * (float)step, z_mm = lk_portrait_at(s->portrait, LK_PORTRAIT_Z, x, row);
        if (z_mm > LK_PORTRAIT_EMPTY_MM && lk_portrait_at(s->portrait, LK_PORTRAIT_OPEN, x, row) == 0)
            return z_mm;
    }
    return NAN;
}

// Takes the median of each three depths, since one may have fallen down a crack. False if most are unknown.
static bool mend_depths(lk_vec3 *edge_mm) {
    float mended[LK_OUTLINE_POINTS];
    for (int i = 0; i < LK_OUTLINE_POINTS; i++) {
        float near[LK_OUTLINE_POINTS];
        int count = 0;
        for (int reach = 0; reach < LK_OUTLINE_POINTS / 3 && (reach < 2 || !count); reach++)
            for (int j = i - reach; j <= i + reach; j += lk_max_int(2 * reach, 1)) {
                const float z_mm = edge_mm[lk_clamp_int(j, 0, LK_OUTLINE_POINTS - 1)].z;
                if (!isnan(z_mm)) near[count++] = z_mm;
            }
        if (!count) return false;
        mended[i] = lk_select(near, count, 0.5f);
    }
    for (int i = 0; i < LK_OUTLINE_POINTS; i++) edge_mm[i].z = mended[i];
    return true;
}

static bool lift(lk_outline *out, const strip *s) {
    for (int i = 0; i < LK_OUTLINE_POINTS; i++) {
        const float column =
            lk_mix((float)s->corners[0], (float)s->corners[1], (float)i / (LK_OUTLINE_POINTS - 1));
        const float x = (float)s->left + column, high = smooth_y(s, s->highs, column),
                    low = smooth_y(s, s->lows, column);
        const bool corner = i == 0 || i == LK_OUTLINE_POINTS - 1;
        for (int edge = 0; edge < 2; edge++) {
            const float y = corner ? (high + low) / 2 : edge ? low : high;
            out->edges_mm[edge][i] = lk_portrait_point(s->portrait, x, y);
            out->edges_mm[edge][i].z = edge_z_mm(s, x, y, edge && !corner ? -1 : 1);
        }
    }
    return mend_depths(out->edges_mm[0]) && mend_depths(out->edges_mm[1]);
}

lk_status lk_outline_find(lk_outline *out, const lk_portrait *portrait, const lk_template *head, lk_gap gap,
                          lk_error *err) {
    strip *s;
    *out = (lk_outline){0};
    if (LK_ALLOCATE(s, 1, err)) return LK_NO_MEMORY;
    s->portrait = portrait;
    lay_out(s, head, gap);
    out->found = gap != LK_MOUTH && find_open_eye(s, gap);
    if (!out->found) trace(s), out->found = find_corners(s, gap), part(s);
    out->found = out->found && lift(out, s);
    free(s);
    return LK_OK;
}

lk_vec3 lk_outline_at(const lk_outline *outline, int edge, float share) {
    const lk_vec3 *points = outline->edges_mm[edge];
    float along_mm[LK_OUTLINE_POINTS] = {0};
    for (int i = 1; i < LK_OUTLINE_POINTS; i++)
        along_mm[i] = along_mm[i - 1] + hypotf(points[i].x - points[i - 1].x, points[i].y - points[i - 1].y);
    const float wanted_mm = lk_clamp(share, 0, 1) * along_mm[LK_OUTLINE_POINTS - 1];
    int i = 1;
    while (i < LK_OUTLINE_POINTS - 1 && along_mm[i] < wanted_mm) i++;
    return lk_lerp(points[i - 1], points[i], (wanted_mm - along_mm[i - 1]) / (along_mm[i] - along_mm[i - 1]));
}

// The mean over the middle of a brow, from `from_mm` to `to_mm` above its landmarks.
static float brow_light(const lk_portrait *portrait, const lk_template *head, int first_mark, int from_mm,
                        int to_mm) {
    float sum = 0;
    for (int i = 0; i < 24; i++) {
        const int mark = first_mark + 1 + i / 12;
        const lk_vec2 at = lk_portrait_pixel(
            portrait, lk_lerp(lk_mark_mm(head, mark), lk_mark_mm(head, mark + 1), (float)(i % 12) / 11));
        for (int up = from_mm * PER_MM; up < to_mm * PER_MM; up++)
            sum += lk_portrait_at(portrait, LK_PORTRAIT_LIGHT, at.x, at.y + (float)up);
    }
    return sum / (float)(24 * (to_mm - from_mm) * PER_MM);
}

bool lk_brow_find(float *rise_mm, const lk_portrait *portrait, const lk_template *head, int first_mark) {
    float most = 0.15f;
    *rise_mm = NAN;
    for (int top = -12; top <= 10; top++) {
        const float around = lk_min(brow_light(portrait, head, first_mark, top + 2, top + 6),
                                    brow_light(portrait, head, first_mark, top - 11, top - 8));
        const float darker = (around - brow_light(portrait, head, first_mark, top - 6, top)) *
                             expf(-lk_square((float)top / 16));
        if (darker > most) most = darker, *rise_mm = (float)top;
    }
    return !isnan(*rise_mm);
}
