#include "reconstruct/actor/rig/bite.h"

#include "reconstruct/actor/rig/teeth.h"
#include "reconstruct/actor/rig/views.h"

// A scan's mesh does not keep the teeth, but its cameras' pictures do.

#define STEP_MM 0.25f
#define LIP_MM 11.0f     // from the front of the upper lip back to the teeth
#define MOST_OFF_MM 7.0f // from where the lips suggest

enum { HALF_COLUMNS = 56, MOST_ROWS = 56, MOST_SCANS = 3 };

typedef struct {
    lk_face_views cameras;
    lk_vec3 bite_mm;
    float top_mm; // of the rows, under the upper lip
    int rows;
    bool open[MOST_ROWS][2 * HALF_COLUMNS + 1]; // between the lips
} window;

static lk_vec3 bite_of_lips(const lk_anatomy *a) {
    const lk_vec3 lip = lk_anatomy_mark(a, LK_MARK_UPPER_LIP_BOTTOM);
    return (lk_vec3){
        lk_opening_middle(a, LK_MOUTH).x, lip.y - 1.5f * a->size,
        lk_min(lk_anatomy_mark(a, LK_MARK_UPPER_LIP_TOP).z - LIP_MM * a->size, lip.z - 5.5f * a->size)};
}

// The neutral is -1, and LK_MAX_EXPRESSIONS means that none will do.
static int choose_expression(const lk_anatomy *a, const lk_rigging_scan *scans, const bool *tried) {
    const uint32_t lip = a->actor->head.landmarks[LK_MARK_UPPER_LIP_BOTTOM];
    int best = LK_MAX_EXPRESSIONS;
    float best_mm = -INFINITY;
    for (int e = -1; e < a->actor->expression_count; e++) {
        const lk_vec3 *offsets_mm = e < 0 ? NULL : a->actor->shapes[e].offsets_mm;
        const float gap_mm = lk_opening_gap_mm(a, LK_MOUTH, offsets_mm);
        const float bared_mm =
            lk_min(lk_anatomy_point(a, offsets_mm, lip).y - lk_anatomy_point(a, NULL, lip).y, 5) +
            0.4f * lk_min(gap_mm, 12);
        if (scans[e + 1].path && !tried[e + 1] && gap_mm > 4 && bared_mm > best_mm)
            best = e, best_mm = bared_mm;
    }
    return best;
}

static void frame_window(window *w, const lk_anatomy *a, const lk_vec3 *offsets_mm) {
    const lk_margin *lips = a->edges[LK_MOUTH];
    w->top_mm = lk_edge_at(a, &lips[LK_UPPER], offsets_mm, w->bite_mm.x).y - 0.7f;
    w->rows =
        lk_clamp_int((int)((lk_opening_gap_mm(a, LK_MOUTH, offsets_mm) - 1.4f) / STEP_MM), 0, MOST_ROWS);
    for (int c = 0; c <= 2 * HALF_COLUMNS; c++) {
        const float x_mm = w->bite_mm.x + (float)(c - HALF_COLUMNS) * STEP_MM;
        const float top_mm = lk_edge_at(a, &lips[LK_UPPER], offsets_mm, x_mm).y,
                    bottom_mm = lk_edge_at(a, &lips[LK_LOWER], offsets_mm, x_mm).y;
        for (int r = 0; r < w->rows; r++)
            w->open[r][c] = w->top_mm - (float)r * STEP_MM < top_mm - 0.5f &&
                            w->top_mm - (float)r * STEP_MM > bottom_mm + 0.5f;
    }
}

// How bright a point of the arch is, if it is as pale as a tooth. Lips, gums and tongue are far redder.
static float paleness(const window *w, int view, int row, int column, float front_mm) {
    const float x_mm = (float)(column - HALF_COLUMNS) * STEP_MM;
    const lk_vec3 color = lk_face_views_color(
        &w->cameras, view,
        (lk_vec3){w->bite_mm.x + x_mm, w->top_mm - (float)row * STEP_MM, front_mm - lk_teeth_sweep_mm(x_mm)});
    return color.y * lk_smoothstep(0.6f, 0.75f, color.y / (color.x + 0.02f));
}

// The rows that the upper front teeth fill. `end` is the first below them, or the window's count.
static bool find_rows(int *end, const window *w) {
    float brightest = 0;
    int first = -1;
    for (*end = 0; *end < w->rows; ++*end) {
        float mean = 0;
        for (int c = HALF_COLUMNS / 2; c < HALF_COLUMNS * 3 / 2; c++)
            mean += paleness(w, 0, *end, c, w->bite_mm.z) / HALF_COLUMNS;
        if (first >= 0 && mean < 0.55f * brightest) break;
        if (first < 0 && mean > 0.15f) first = *end;
        if (first >= 0) brightest = lk_max(brightest, mean);
    }
    return first >= 0 && *end - first >= 3 && w->top_mm - (float)first * STEP_MM > w->bite_mm.y - 4;
}

// The correlation between the cameras of what changes along the rows: the gaps between the teeth.
static float agreement(const window *w, int rows, float front_mm) {
    float products = 0, squares[2] = {1e-6f, 1e-6f};
    for (int view = 1; view < w->cameras.view_count; view++)
        for (int r = 0; r < rows; r++) {
            float values[2][2 * HALF_COLUMNS + 1];
            for (int c = 0; c <= 2 * HALF_COLUMNS; c++) {
                values[0][c] = paleness(w, 0, r, c, front_mm),
                values[1][c] = paleness(w, view, r, c, front_mm);
                if (c < 4 || !w->open[r][c] || !w->open[r][c - 4]) continue;
                const float one = values[0][c] - values[0][c - 4], other = values[1][c] - values[1][c - 4];
                products += one * other, squares[0] += one * one, squares[1] += other * other;
            }
        }
    return products / sqrtf(squares[0] * squares[1]);
}

static bool find_depth(window *w, int rows) {
    const float expected_mm = w->bite_mm.z, least = 0.3f;
    float best = least;
    for (int step = -(int)(MOST_OFF_MM / STEP_MM); step <= (int)(MOST_OFF_MM / STEP_MM / 2); step++) {
        const float front_mm = expected_mm + (float)step * STEP_MM, agreed = agreement(w, rows, front_mm);
        if (agreed > best) best = agreed, w->bite_mm.z = front_mm;
    }
    return best > least;
}

// The names of the expressions that showed each, or NULL.
typedef struct {
    const char *height, *depth;
} findings;

static void examine(findings *found, window *w, const lk_anatomy *a, int expression) {
    const char *name = expression < 0 ? "neutral" : a->actor->shapes[expression].name;
    int end;
    frame_window(w, a, expression < 0 ? NULL : a->actor->shapes[expression].offsets_mm);
    if (!w->cameras.view_count || !find_rows(&end, w)) return;
    if (!found->depth && find_depth(w, lk_min_int(end + 2, w->rows))) found->depth = name;
    // Teeth that are together, or that the lower lip covers, show no edge.
    if (found->height || !find_rows(&end, w) || end >= w->rows - 2) return;
    const float edge_mm = w->top_mm - ((float)end - 0.5f) * STEP_MM;
    if (fabsf(edge_mm - w->bite_mm.y) < MOST_OFF_MM) w->bite_mm.y = edge_mm, found->height = name;
}

lk_status lk_bite_find(lk_vec3 *out_mm, const lk_anatomy *anatomy, const lk_rigging_scan *scans,
                       const lk_job *job, lk_error *err) {
    window w = {.bite_mm = bite_of_lips(anatomy)};
    bool tried[LK_MAX_EXPRESSIONS + 1] = {0};
    findings found = {0};
    lk_status status = LK_OK;
    for (int i = 0; i < MOST_SCANS && !status && !(found.height && found.depth); i++) {
        const int expression = choose_expression(anatomy, scans, tried);
        if (expression == LK_MAX_EXPRESSIONS) break;
        tried[expression + 1] = true;
        status = lk_face_views_open(&w.cameras, anatomy, &scans[expression + 1], LK_FACE_VIEWS, job, err);
        if (!status) examine(&found, &w, anatomy, expression);
        lk_face_views_free(&w.cameras);
    }
    const lk_vec3 stage_mm = lk_place_point(&anatomy->stage_from_face, w.bite_mm);
    (void)json_object_set_new(anatomy->notes, "bite",
                              json_pack("{so ss? ss?}", "at_mm", lk_json_from_floats(&stage_mm.x, 3),
                                        "height_from", found.height, "depth_from", found.depth));
    *out_mm = w.bite_mm;
    return status;
}
