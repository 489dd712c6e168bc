// A closed Bezier shape as a white matte, feathered evenly about its outline, alone or combined with an
// earlier matte.
#include "core/geometry/vector2.h"
#include "core/memory.h"
#include "render/comp/ops/table.h"

enum { ADD, SUBTRACT, INTERSECT, MAX_PIECES = 64 };

#define FLATNESS_PX 0.03f

typedef struct {
    lk_outline_points points;
    int size[2], mode;
    float feather, opacity;
    bool invert;
    const lk_track2d *track;
} settings;

static const lk_param params[] = {
    {LK_PARAM(points, OUTLINE), .required = true},
    {LK_PARAM(size, WHOLE), LK_RANGE(0, 1, LK_FOOTAGE_MAX_SIDE)},
    {LK_PARAM(feather, NUMBERS), LK_RANGE(0, 0, 2000)},
    {LK_PARAM(opacity, NUMBERS), LK_RANGE(1, 0, 1)},
    {LK_PARAM(invert, FLAG), .initial = 0},
    {LK_PARAM(mode, CHOICE), .choices = LK_NAMES("add", "subtract", "intersect")},
    {LK_PARAM(track, TRACK), .required = false},
    {0}};

typedef struct {
    lk_vec2 at;
    float reach; // half the feather, but no less than half a pixel
} corner;

// Its last corner is its first again.
typedef struct {
    corner *corners;
    int count;
} polygon;

static float bend_of(lk_vec2 a, lk_vec2 b, lk_vec2 c) {
    return hypotf(a.x - 2 * b.x + c.x, a.y - 2 * b.y + c.y);
}

static void flatten_span(polygon *out, const settings *s, const lk_outline_point *from,
                         const lk_outline_point *to, const lk_homography *motion) {
    const lk_vec2 p[4] = {from->at, lk_add2(from->at, from->out), lk_add2(to->at, to->in), to->at};
    // A cubic strays from n chords by at most 3/4 of its control points' second difference, over n squared.
    const float bend = lk_max(bend_of(p[0], p[1], p[2]), bend_of(p[1], p[2], p[3]));
    const int pieces = (int)lk_clamp(ceilf(sqrtf(0.75f * bend / FLATNESS_PX)), 1, MAX_PIECES);
    for (int i = 0; i < pieces; i++) {
        const float t = (float)i / (float)pieces, u = 1 - t,
                    weights[4] = {u * u * u, 3 * u * u * t, 3 * u * t * t, t * t * t};
        lk_vec2 at = {0};
        for (int k = 0; k < 4; k++) at = lk_add2(at, (lk_vec2){weights[k] * p[k].x, weights[k] * p[k].y});
        at = lk_homography_apply(motion, at);
        at = (lk_vec2){lk_clamp(at.x, -LK_FAR_PX, LK_FAR_PX), lk_clamp(at.y, -LK_FAR_PX, LK_FAR_PX)};
        out->corners[out->count++] =
            (corner){at, lk_max(0.5f * s->feather * lk_mix(from->feather, to->feather, t), 0.5f)};
    }
}

// Lowers each pixel's distance from the outline, in reaches, to that from this side; and notes the reach
// there.
LK_KERNEL static void approach_side(float *restrict nearest, float *restrict reaches, corner a, corner b,
                                    float y, int from, int to) {
    const float dx = b.at.x - a.at.x, dy = b.at.y - a.at.y, inverse = 1 / (dx * dx + dy * dy + 1e-12f),
                down = y - a.at.y;
#pragma omp simd
    for (int x = from; x < to; x++) {
        const float across = (float)x - a.at.x, t = lk_clamp((across * dx + down * dy) * inverse, 0, 1),
                    reach = lk_mix(a.reach, b.reach, t);
        const float distance = sqrtf(lk_square(across - t * dx) + lk_square(down - t * dy)) / reach;
        reaches[x] = distance < nearest[x] ? reach : reaches[x];
        nearest[x] = lk_min(distance, nearest[x]);
    }
}

// Leaves the shape's cover in the alpha row, having used the other three to work in.
static void cover_row(lk_rgba_row row, int width, float y, const polygon *shape) {
    float *nearest = row.r, *reaches = row.g, *turns = row.b;
    for (int x = 0; x < width; x++) nearest[x] = 1, reaches[x] = 0.5f, turns[x] = 0;
    for (const corner *a = shape->corners, *b = a + 1; b < shape->corners + shape->count; a++, b++) {
        const float reach = lk_max(a->reach, b->reach);
        if (y < lk_min(a->at.y, b->at.y) - reach || y > lk_max(a->at.y, b->at.y) + reach) continue;
        approach_side(nearest, reaches, *a, *b, y,
                      (int)lk_clamp(lk_min(a->at.x, b->at.x) - reach, 0, (float)width),
                      (int)lk_clamp(lk_max(a->at.x, b->at.x) + reach + 1, 0, (float)width));
        if ((a->at.y <= y) == (b->at.y <= y)) continue;
        const float crossing = ceilf(lk_mix(a->at.x, b->at.x, (y - a->at.y) / (b->at.y - a->at.y)));
        if (crossing < (float)width) turns[(int)lk_max(crossing, 0)] += a->at.y < b->at.y ? 1 : -1;
    }
    float winding = 0;
    for (int x = 0; x < width; x++) {
        winding += turns[x];
        // A hard edge is a pixel's box filter, and a wider one eases in and out.
        const float ramp = 0.5f + (winding != 0 ? 0.5f : -0.5f) * nearest[x];
        row.a[x] = lk_mix(ramp, lk_smoothstep(0, 1, ramp), lk_min(reaches[x] - 0.5f, 1));
    }
}

static void draw_row(const lk_step *step, const polygon *shape, int y) {
    const settings *s = step->settings;
    const lk_rgba_row row = lk_rgba_at(&step->out, y);
    const int width = step->out.width;
    cover_row(row, width, (float)y, shape);
    for (int x = 0; x < width; x++) row.a[x] = s->opacity * (s->invert ? 1 - row.a[x] : row.a[x]);
    for (int c = 0; c < 4; c++) {
        float *out = lk_image_row(&step->out, c, y);
        const float *under = step->in[0] ? lk_image_row(step->in[0], c, y) : NULL;
        for (int x = 0; x < width; x++) {
            const float cover = row.a[x];
            out[x] = !under           ? cover
                     : s->mode == ADD ? cover + under[x] * (1 - cover)
                                      : under[x] * (s->mode == SUBTRACT ? 1 - cover : cover);
        }
    }
}

static lk_status run(lk_step *step, lk_error *err) {
    const settings *s = step->settings;
    const lk_outline_point *points = s->points.points;
    polygon shape = {0};
    lk_homography motion;
    lk_status status;
    LK_TRY(lk_step_motion(&motion, step, s->track, err));
    LK_TRY(LK_ALLOCATE(shape.corners, s->points.count * MAX_PIECES + 1, err));
    for (int i = 0; i < s->points.count; i++)
        flatten_span(&shape, s, &points[i], &points[(i + 1) % s->points.count], &motion);
    shape.corners[shape.count++] = shape.corners[0];
    LK_EACH_ROW
    for (int y = 0; y < step->out.height; y++) draw_row(step, &shape, y);
done:
    free(shape.corners);
    return status;
}

static lk_status prepare(lk_node_facts *facts, void *own, const lk_node_facts *const *inputs, lk_error *err) {
    const settings *s = own;
    if (s->mode != ADD && !inputs[0])
        return lk_fail(err, LK_BAD_INPUT, "that mode needs an \"input\" to work on");
    return lk_facts_set_size(facts, s->size, err);
}

const lk_op lk_op_roto = {.name = "roto",
                          .inputs = {{.name = "input", .optional = true}, LK_INPUT_LIKE},
                          LK_OP_SETTINGS(params),
                          .moves = true,
                          .prepare = prepare,
                          .run = run};
