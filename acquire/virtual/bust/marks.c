#include "acquire/virtual/bust/marks.h"

#include "acquire/virtual/bust/features.h"
#include "acquire/virtual/bust/muscles.h"
#include "acquire/virtual/bust/wrinkles.h"

#include <stddef.h>

// Draws the left side of the face, or its mirror image with other random numbers.
typedef struct {
    const lk_canvas *canvas;
    float side; // the sign of x
    lk_dice dice;
    bool parts;          // the lids and lips do, so the line between them is not drawn
    float brows, lashes; // 1, or 0 to leave them out without moving the marks drawn after them
} pen;

static float between(pen *p, float low, float high) { return lk_dice_between(&p->dice, low, high); }
static float about(pen *p, float mean, float deviation) { return lk_dice_about(&p->dice, mean, deviation); }

static void line(const pen *p, lk_brush brush, lk_vec2 from, lk_vec2 to) {
    lk_canvas_line(p->canvas, brush, (lk_vec2){p->side * from.x, from.y}, (lk_vec2){p->side * to.x, to.y});
}

// Fades in, and more slowly out.
static void stroke(pen *p, lk_brush brush, lk_arc a) {
    int pieces = 5 + (int)a.length_mm;
    float piece_mm = a.length_mm / (float)pieces;
    for (int i = 0; i < pieces; i++) {
        float t = ((float)i + 0.5f) / (float)pieces;
        float angle_rad = about(p, a.angle_deg + t * a.turn_deg, a.wander_deg) * LK_PI / 180;
        lk_vec2 next = {a.start.x + piece_mm * cosf(angle_rad), a.start.y + piece_mm * sinf(angle_rad)};
        lk_brush faded = brush;
        faded.amount *= lk_smoothstep(-0.1f, 0.25f, t) * lk_smoothstep(1.1f, 0.5f, t);
        line(p, faded, a.start, next);
        a.start = next;
    }
}

// Along `path` raised by `lift_mm`, from x = `from_mm` to `to_mm`, fading at the ends that are off the
// midline.
static void follow(const pen *p, lk_brush brush, const lk_curve *path, float lift_mm, float from_mm,
                   float to_mm) {
    const float fade_mm = 3;
    int pieces = (int)(2 * (to_mm - from_mm));
    for (int i = 0; i < pieces; i++) {
        float x = lk_mix(from_mm, to_mm, (float)i / (float)pieces),
              next = x + (to_mm - from_mm) / (float)pieces;
        lk_brush faded = brush;
        faded.amount *=
            (from_mm > 0 ? lk_smoothstep(0, fade_mm, x - from_mm) : 1) * lk_smoothstep(0, fade_mm, to_mm - x);
        line(p, faded, (lk_vec2){x, lk_curve_at(path, x) + lift_mm},
             (lk_vec2){next, lk_curve_at(path, next) + lift_mm});
    }
}

static const lk_curve brow_middle = {{{8, 48.8f}, {18, 50}, {30, 51.6f}, {41, 52}, {50, 49.8f}, {58, 46}}};

// Hairs stand up at the brow's head, then lie outward, those above and below leaning toward its middle.
float lk_marks_brow_hair(lk_arc *out, lk_dice *dice) {
    static const lk_curve half_height = {{{8, 3.4f}, {16, 4.6f}, {30, 4.4f}, {44, 4}, {56, 2.8f}}};
    static const lk_curve angle_deg = {{{7, 92}, {13, 62}, {20, 30}, {32, 13}, {43, -6}, {55, -28}}};
    static const lk_curve density = {{{4, 0.02f}, {9, 0.2f}, {15, 0.9f}, {32, 1}, {44, 0.75f}, {54, 0.15f}}};
    static const lk_curve size = {{{5, 0.5f}, {16, 1}, {38, 1}, {55, 0.6f}}};
    float x = lk_dice_between(dice, 3, 55), across = lk_dice_about(dice, 0, 0.52f);
    if (lk_dice_between(dice, 0, 1) > lk_curve_at(&density, x)) return 0;
    *out =
        (lk_arc){.start = {x, lk_curve_at(&brow_middle, x) + across * lk_curve_at(&half_height, x) - 0.8f}};
    out->angle_deg = lk_dice_about(dice, lk_curve_at(&angle_deg, x) + 8 - 17 * across, 11);
    out->turn_deg = lk_dice_about(dice, -20, 12);
    out->length_mm = lk_dice_between(dice, 3, 7.5f) * lk_curve_at(&size, x);
    return lk_curve_at(&size, x);
}

static void draw_brow(pen *p) {
    for (int i = 0; i < LK_BROW_TRIES; i++) {
        lk_arc hair;
        const float size = lk_marks_brow_hair(&hair, &p->dice);
        if (size > 0)
            stroke(p, (lk_brush){LK_INK_HAIR, p->brows * between(p, 0.8f, 2.4f) * size, 0.08f}, hair);
    }
    follow(p, (lk_brush){LK_INK_MELANIN, 0.22f, 7}, &brow_middle, 0, 10, 54);
}

// Lashes on lids that open, foreshortened as from the front.
static void draw_lash_roots(pen *p) {
    follow(p, (lk_brush){LK_INK_HAIR, 1.3f, 1.5f}, &lk_lash_line, 1, 20, 48);
    for (int i = 0; i < 150; i++) {
        const bool upper = i % 3;
        const float x = between(p, 20, 45.5f), away = upper ? 1 : -1;
        lk_arc lash = {.start = {x, lk_curve_at(&lk_lash_line, x) + away * between(p, 0.5f, 1)}};
        lash.angle_deg = away * about(p, 90 - 2.4f * (x - 26), 10);
        lash.length_mm = between(p, 1, 2.4f) * (upper ? 1.5f : 1);
        stroke(p, (lk_brush){LK_INK_HAIR, upper ? 2 : 1.3f, 0.09f}, lash);
    }
}

// The upper lashes of a closed eye lie down and outward over the lower lid, in clumps.
static void draw_lashes(pen *p) {
    static const lk_curve angle_deg = {{{18, -98}, {30, -80}, {40, -60}, {47, -38}}};
    static const lk_curve length_mm = {{{18, 1.2f}, {25, 2.8f}, {37, 3.7f}, {46, 2.8f}}};
    for (int clump = 0; clump < 60; clump++) {
        float clump_x = between(p, 19, 45.5f), lean_deg = about(p, 0, 8);
        for (int i = 0; i < 4; i++) {
            float aside = about(p, 0, 0.4f), x = clump_x + aside;
            lk_arc lash = {.start = {x, lk_curve_at(&lk_lash_line, x) + between(p, 0.1f, 0.8f)},
                           .turn_deg = 18};
            lash.angle_deg = lk_curve_at(&angle_deg, x) + lean_deg - 9 - 12 * aside;
            lash.length_mm = lk_curve_at(&length_mm, x) * between(p, 0.55f, 1.1f);
            stroke(p, (lk_brush){LK_INK_HAIR, 1.8f * p->lashes, 0.08f}, lash);
        }
    }
    follow(p, (lk_brush){LK_INK_HAIR, 1.6f, 0.8f}, &lk_lash_line, p->parts ? 0.55f : 0, 15, 48);
    if (p->parts) draw_lash_roots(p);
    follow(p, (lk_brush){LK_INK_BLOOD, 0.7f, 2.6f}, &lk_lash_line, 0, 13, 49);
    follow(p, (lk_brush){LK_INK_BLOOD, 1.3f, 1.5f}, &lk_lash_line, 0, 13, 20); // the inner corner
    follow(p, (lk_brush){LK_INK_GROOVE_MM, 0.12f, 0.5f}, &lk_lash_line, -0.1f, 14, 49);
}

// Short creases that run beside `path`, between two heights above it.
static void draw_creases_beside(pen *p, const lk_curve *path, float low_mm, float high_mm, int count) {
    for (int i = 0; i < count; i++) {
        float from = between(p, 15, 42), to = lk_min(from + between(p, 6, 15), 51);
        float depth_mm = between(p, 0.02f, 0.06f), lift_mm = between(p, low_mm, high_mm);
        follow(p, (lk_brush){LK_INK_GROOVE_MM, depth_mm, 0.33f}, path, lift_mm, from, to);
    }
}

static void draw_lids(pen *p) {
    follow(p, (lk_brush){LK_INK_GROOVE_MM, 0.1f, 0.55f}, &lk_lid_crease, 0, 17, 49);
    follow(p, (lk_brush){LK_INK_MELANIN, 0.4f, 1.4f}, &lk_lid_crease, 0, 17, 49);
    draw_creases_beside(p, &lk_lid_crease, -5, 2, 22);
    draw_creases_beside(p, &lk_lash_line, -9, -2, 30);
}

static void draw_lips(pen *p) {
    follow(p, (lk_brush){LK_INK_HAIR, p->parts ? 0 : 1, 0.55f}, &lk_lip_seam, 0, 0, 28);
    follow(p, (lk_brush){LK_INK_BLOOD, 1.1f, 2.4f}, &lk_lip_seam, 0, 0, 27);
    follow(p, (lk_brush){LK_INK_GROOVE_MM, p->parts ? 0 : 0.15f, 0.5f}, &lk_lip_seam, 0, 0, 28);
    for (int i = 0; i < 110; i++) {
        float x = between(p, 0, 22), seam = lk_curve_at(&lk_lip_seam, x), skip = between(p, 0, 0.45f);
        float height = lk_curve_at(i % 2 ? &lk_upper_lip_border : &lk_lower_lip_border, x) - seam;
        lk_arc furrow = {.start = {x, seam + skip * height}, .wander_deg = 7};
        furrow.angle_deg = copysignf(about(p, 90 - 1.1f * x, 6), height);
        furrow.length_mm = fabsf(height) * (1 - skip) * between(p, 0.5f, 1.05f);
        float boldness = lk_square(between(p, 0.4f, 1));
        pen again = *p;
        stroke(p, (lk_brush){LK_INK_GROOVE_MM, 0.1f * boldness, 0.2f + 0.2f * boldness}, furrow);
        stroke(&again, (lk_brush){LK_INK_BLOOD, 0.4f * boldness, 0.35f}, furrow);
    }
}

// A wrinkle is a narrow crease in a wide, shallow valley.
static void draw_wrinkle(pen *p, lk_arc path, float depth_mm) {
    const lk_brush brushes[] = {{LK_INK_GROOVE_MM, 0.5f * depth_mm, 0.45f},
                                {LK_INK_GROOVE_MM, 2 * depth_mm, 1 + 22 * depth_mm},
                                {LK_INK_BLOOD, 1.6f * depth_mm, 0.9f}};
    pen start = *p;
    for (size_t i = 0; i < sizeof brushes / sizeof *brushes; i++) {
        *p = start;
        stroke(p, brushes[i], path);
    }
}

static void draw_wrinkles(pen *p) {
    static const struct {
        lk_arc path;
        float depth_mm;
    } wrinkles[] = {
        // Across the forehead
        {{{-8, 68}, 9, -17, 56, 7}, 0.07f},
        {{{-8, 77.5f}, 7, -16, 60, 7}, 0.09f},
        {{{-6, 87}, 6, -15, 50, 7}, 0.06f},
        {{{5, 96}, 2, -12, 32, 7}, 0.03f},
        // Between the brows
        {{{4.5f, 47}, 94, -16, 16, 6}, 0.06f},
        // Crow's feet
        {{{48, 33.5f}, 14, 18, 11, 7}, 0.045f},
        {{{47, 30.8f}, -8, -10, 14, 7}, 0.07f},
        {{{47, 29}, -24, -22, 15, 7}, 0.055f},
        {{{44, 25.5f}, -22, -30, 14, 7}, 0.04f},
        // Under the eye
        {{{19, 27.5f}, -32, 55, 28, 4}, 0.07f},
        // In the nasolabial fold, and down from the corner of the mouth
        {{{20.5f, -5.5f}, -50, -32, 32, 4}, 0.06f},
        {{{26, -34.4f}, -35, -40, 7, 4}, 0.07f},
    };
    for (size_t i = 0; i < sizeof wrinkles / sizeof *wrinkles; i++) {
        lk_arc path = wrinkles[i].path;
        path.start.y += between(p, -0.6f, 0.6f);
        draw_wrinkle(p, path, wrinkles[i].depth_mm * between(p, 0.75f, 1.15f));
    }
    for (int i = 0; i < 130; i++) {
        lk_arc fine = {.start.x = between(p, -4, 48), .turn_deg = -5, .wander_deg = 9};
        fine.start.y = between(p, 60, 102);
        fine.angle_deg = about(p, 4 - 0.25f * fine.start.x, 6);
        fine.length_mm = between(p, 4, 14);
        stroke(p, (lk_brush){LK_INK_GROOVE_MM, between(p, 0.01f, 0.03f), 0.35f}, fine);
    }
}

// A valley whose sides bulge, since the skin has nowhere else to go. Blood gathers in it and leaves them.
static void draw_expression(pen *p, const lk_action_units *units, int side) {
    for (int i = 0; i < lk_wrinkle_count; i++) {
        const lk_wrinkle *w = &lk_wrinkles[i];
        pen start = *p;
        start.dice.key = lk_random_bits(p->dice.key, (uint32_t)i);
        lk_arc path = w->path;
        if (path.start.x > 0) path.start.y += between(&start, -0.7f, 0.7f); // the others meet at the midline
        const float depth_mm =
            w->depth_mm * lk_muscles_strength(units, side, w->unit) * between(&start, 0.8f, 1.15f);
        const lk_brush brushes[] = {{LK_INK_GROOVE_MM, 0.2f * depth_mm, 0.25f * w->width_mm},
                                    {LK_INK_GROOVE_MM, 1.3f * depth_mm, w->width_mm},
                                    {LK_INK_GROOVE_MM, -0.7f * depth_mm, 2.2f * w->width_mm},
                                    {LK_INK_BLOOD, 0.75f * depth_mm, 0.7f * w->width_mm},
                                    {LK_INK_MELANIN, 0.25f * depth_mm, 0.4f * w->width_mm},
                                    {LK_INK_BLOOD, -0.15f * depth_mm, 2.2f * w->width_mm}};
        for (size_t k = 0; depth_mm > 0 && k < sizeof brushes / sizeof *brushes; k++) {
            pen again = start;
            stroke(&again, brushes[k], path);
        }
    }
}

// Thread veins beside the nose and on the cheek, and small blemishes anywhere.
static void draw_flaws(pen *p) {
    for (int i = 0; i < 45; i++) {
        lk_arc vein = {.start.x = i % 3 ? about(p, 38, 9) : about(p, 17, 2.5f), .wander_deg = 35};
        vein.start.y = about(p, 1, 6);
        vein.angle_deg = between(p, 0, 360);
        vein.length_mm = between(p, 1.5f, 5);
        stroke(p, (lk_brush){LK_INK_BLOOD, between(p, 0.3f, 0.8f), 0.2f}, vein);
    }
    for (int i = 0; i < 40; i++) {
        lk_vec2 at = {.x = p->side * between(p, 2, 56)};
        at.y = between(p, -72, 102);
        float size = lk_square(between(p, 0.45f, 1));
        lk_canvas_dab(p->canvas, (lk_brush){LK_INK_BLOOD, 0.6f * size, 2.4f * size}, at);
        lk_canvas_dab(p->canvas, (lk_brush){LK_INK_GROOVE_MM, -0.07f * size, 1.6f * size}, at);
    }
}

static void draw_moles(const lk_canvas *canvas) {
    static const struct {
        lk_vec2 at;
        float width_mm, melanin;
    } moles[] = {
        {{41, -9}, 1.9f, 2.2f}, {{-33, 73}, 1.4f, 1.3f}, {{-47, 11}, 1.1f, 1.6f}, {{-22, -58}, 1, 1.2f}};
    for (size_t i = 0; i < sizeof moles / sizeof *moles; i++) {
        float width_mm = moles[i].width_mm;
        lk_canvas_dab(canvas, (lk_brush){LK_INK_MELANIN, moles[i].melanin, width_mm}, moles[i].at);
        lk_canvas_dab(canvas, (lk_brush){LK_INK_GROOVE_MM, -0.08f * width_mm, width_mm}, moles[i].at);
    }
}

void lk_marks_draw(const lk_canvas *canvas, const lk_bust_options *options) {
    for (uint32_t side = 0; side < 2; side++) {
        pen p = {canvas,
                 side ? -1 : 1,
                 {lk_random_bits(~options->seed, side), 0},
                 options->action_units != NULL,
                 options->strands ? 0 : 1,
                 options->strands || options->open_eyes || options->action_units ? 0 : 1};
        draw_brow(&p);
        draw_lashes(&p);
        draw_lids(&p);
        draw_lips(&p);
        draw_wrinkles(&p);
        draw_flaws(&p);
        if (options->action_units) draw_expression(&p, options->action_units, (int)side);
    }
    draw_moles(canvas);
}
