// Hue, saturation and contrast: of every colour, or of those near one hue. And a new colour for part of a
// picture.
#include "render/comp/ops/table.h"

#define MID_GREY 0.18f
#define ROOT_3 1.7320508f

typedef struct {
    float saturation, contrast, shift, gain[3];
    float hue, width;
    float color[3], from[3];
} settings;

#define SHARED                                                                                               \
    {LK_PARAM(saturation, NUMBERS), LK_RANGE(1, 0, 10)},                                                     \
        {LK_PARAM(shift, NUMBERS), LK_RANGE(0, -3600, 3600)}, {                                              \
        LK_PARAM(gain, NUMBERS), LK_RANGE(1, 0, 1000)                                                        \
    }

static const lk_param color_params[] = {SHARED, {LK_PARAM(contrast, NUMBERS), LK_RANGE(1, 0.1f, 4)}, {0}};
static const lk_param hue_params[] = {{LK_PARAM(hue, NUMBERS), LK_RANGE(0, -360, 360), .required = true},
                                      {LK_PARAM(width, NUMBERS), LK_RANGE(60, 1, 180)},
                                      SHARED,
                                      {0}};
static const lk_param recolor_params[] = {
    {LK_PARAM(color, NUMBERS), LK_RANGE(0, 0, LK_BRIGHTEST), .required = true},
    {LK_PARAM(from, NUMBERS), LK_RANGE(NAN, 1e-4f, LK_BRIGHTEST)},
    {0}};

// `turn` is the cosine and sine of the shift, which is about the axis of greys. It and the saturation keep
// the luminance.
LK_INLINE lk_vec3 correct(lk_vec3 color, lk_vec2 turn, const settings *s) {
    const lk_vec3 white = {1, 1, 1};
    lk_vec3 chroma = lk_add_scaled(lk_scale(color, turn.x), lk_cross(white, color), turn.y / ROOT_3);
    chroma = lk_add_scaled(chroma, white, -lk_luminance(chroma));
    const lk_vec3 out = lk_add_scaled(lk_scale(white, lk_luminance(color)), chroma, s->saturation);
    return (lk_vec3){out.x * s->gain[0], out.y * s->gain[1], out.z * s->gain[2]};
}

static lk_vec2 direction_of(float degrees) {
    return (lk_vec2){cosf(degrees * LK_PI / 180), sinf(degrees * LK_PI / 180)};
}

// Unless `limit` is below -1, only hues whose cosine with the chosen one is above it change, and pale colours
// less.
LK_KERNEL static void correct_colors(float *restrict r, float *restrict g, float *restrict b, settings s,
                                     float limit, int count) {
    const lk_vec2 turn = direction_of(s.shift), chosen = direction_of(s.hue);
    for (int i = 0; i < count; i++) {
        const lk_vec3 color = {r[i], g[i], b[i]};
        const float x = 2 * r[i] - g[i] - b[i], y = ROOT_3 * (g[i] - b[i]),
                    chroma = sqrtf(x * x + y * y) + 1e-20f;
        const float vivid = lk_smoothstep(0, 0.3f, chroma / (fabsf(r[i] + g[i] + b[i]) + 1e-10f));
        const float share =
            limit < -1 ? 1 : vivid * lk_smoothstep(limit, 1, (x * chosen.x + y * chosen.y) / chroma);
        const lk_vec3 out = lk_lerp(color, correct(color, turn, &s), share);
        r[i] = out.x, g[i] = out.y, b[i] = out.z;
    }
}

static void correct_all(const void *own, float *r, float *g, float *b, int count) {
    const settings *s = own;
    correct_colors(r, g, b, *s, -2, count);
    for (int c = 0; s->contrast != 1 && c < 3; c++)
        for (float *value = (float *[]){r, g, b}[c], *end = value + count; value < end; value++)
            if (*value > 0) *value = MID_GREY * powf(*value / MID_GREY, s->contrast);
}

static void correct_hue(const void *own, float *r, float *g, float *b, int count) {
    const settings *s = own;
    correct_colors(r, g, b, *s, lk_max(direction_of(s->width).x, -1), count);
}

// The matte is the part's own coverage, so where the picture is translucent the part's share of it is the
// matte over alpha. The change is linear, and so the same on premultiplied colours.
static void recolor_row(const lk_step *step, int y) {
    const settings *s = step->settings;
    const lk_image *out = &step->out;
    const lk_vec3 wanted = {s->color[0], s->color[1], s->color[2]},
                  tint = lk_scale(wanted, 1 / (lk_luminance(wanted) + 1e-20f));
    for (size_t i = lk_image_index(out, 0, y); i < lk_image_index(out, 0, y + 1); i++) {
        const lk_vec3 old = lk_image_get3(out, i);
        const lk_vec3 fresh = isnan(s->from[0])
                                  ? lk_scale(tint, lk_luminance(old))
                                  : (lk_vec3){old.x * wanted.x / s->from[0], old.y * wanted.y / s->from[1],
                                              old.z * wanted.z / s->from[2]};
        const float share =
            step->in[1] ? lk_image_plane(step->in[1], 3)[i] / lk_max(lk_image_plane(out, 3)[i], 1e-6f) : 1;
        lk_image_set3(out, i, lk_lerp(old, fresh, lk_clamp(share, 0, 1)));
    }
}

const lk_op lk_op_color = {.name = "color",
                           .inputs = {{.name = "input"}},
                           LK_OP_SETTINGS(color_params),
                           .in_place = true,
                           .masked = true,
                           .color = correct_all};
const lk_op lk_op_hue = {.name = "hue",
                         .inputs = {{.name = "input"}},
                         LK_OP_SETTINGS(hue_params),
                         .in_place = true,
                         .masked = true,
                         .color = correct_hue};
const lk_op lk_op_recolor = {.name = "recolor",
                             .inputs = {{.name = "input"}, {.name = "matte", .optional = true}},
                             LK_OP_SETTINGS(recolor_params),
                             .in_place = true,
                             .masked = true,
                             .row = recolor_row};
