// The operations, against oiiotool and against closed forms.
#include "tests/support/graphs.h"

#include <stdio.h>
#include <stdlib.h>

#define A "'a': {'op': 'read', 'file': 'a.exr'}, "
#define B "'b': {'op': 'read', 'file': 'b.exr'}, "
#define PICTURE "'p': {'op': 'read', 'file': 'p.exr'}, "
#define SQUARE                                                                                               \
    "[[9.5, 9.5, 0, 0, 0, 0], [29.5, 9.5, 0, 0, 0, 0], [29.5, 29.5, 0, 0, 0, 0], [9.5, 29.5, 0, 0, 0, 0]]"
#define SQUARE_NODE "'square': {'op': 'roto', 'size': [53, 41], 'points': " SQUARE "}, "

enum { WIDTH = 53, HEIGHT = 41 };

static int make_pictures(void **state) {
    (void)state;
    save_picture("a.exr", 1, random_picture(WIDTH, HEIGHT, 1));
    save_picture("b.exr", 1, random_picture(WIDTH, HEIGHT, 2));
    write_json("slide.json", "{'format': 'likeness-track', 'version': 1, 'frames': [{'frame': 1, 'points': "
                             "[[5, 5]]}, {'frame': 3, 'points': [[13, 9]]}]}");
    return 0;
}

// These free the picture.
static float value_at(lk_image picture, int channel, int x, int y) {
    const float value = lk_image_row(&picture, channel, y)[x];
    lk_image_free(&picture);
    return value;
}

static double sum_of(lk_image picture, int channel) {
    double sum = 0;
    for (size_t i = 0; i < lk_image_area(&picture); i++) sum += lk_image_plane(&picture, channel)[i];
    lk_image_free(&picture);
    return sum;
}

static void merges_premultiplication_and_resizing_agree_with_oiiotool(void **state) {
    (void)state;
    run_tool("oiiotool", "--threads", "1", "a.exr", "b.exr", "--over", "-o", "0.exr", "b.exr", "a.exr",
             "--over", "-o", "1.exr", "a.exr", "b.exr", "--add", "-o", "2.exr", "a.exr", "b.exr", "--mul",
             "-o", "3.exr", "b.exr", "a.exr", "--ch", "R=A,G=A,B=A,A=A", "--mul", "-o", "4.exr", "b.exr",
             "4.exr", "--sub", "-o", "5.exr", "2.exr", "3.exr", "--sub", "-o", "6.exr", "a.exr", "--premult",
             "-o", "7.exr", "a.exr", "--unpremult", "-o", "8.exr", "a.exr", "--resize", "20x17", "-o",
             "9.exr", "a.exr", "--resize", "120x77", "-o", "10.exr", "a.exr", "--resize:filter=mitchell",
             "31x25", "-o", "11.exr", "a.exr", "--resize:filter=catmull-rom", "70x13", "-o", "12.exr",
             "a.exr", "--resize:filter=triangle", "25x19", "-o", "13.exr", "a.exr", "--resize:filter=box",
             "9x7", "-o", "14.exr");
#define MERGE(op) "'op': '" op "', 'a': 'a', 'b': 'b'"
#define RESIZE(keys) "'op': 'reformat', 'input': 'a', 'fit': 'stretch', 'size': " keys
    static const char *const nodes[] = {MERGE("over"),
                                        MERGE("under"),
                                        MERGE("plus"),
                                        MERGE("multiply"),
                                        MERGE("mask"),
                                        MERGE("stencil"),
                                        MERGE("screen"),
                                        "'op': 'premultiply', 'input': 'a'",
                                        "'op': 'unpremultiply', 'input': 'a'",
                                        RESIZE("[20, 17]"),
                                        RESIZE("[120, 77]"),
                                        RESIZE("[31, 25], 'filter': 'mitchell'"),
                                        RESIZE("[70, 13], 'filter': 'cubic'"),
                                        RESIZE("[25, 19], 'filter': 'triangle'"),
                                        RESIZE("[9, 7], 'filter': 'box'")};
    for (int i = 0; i < (int)(sizeof nodes / sizeof *nodes); i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "%d.exr", i);
        const float gap =
            picture_gap(composite(1, A B "'n': {%s}", nodes[i]), load_picture(name, 1, 0, NULL));

        assert_near(gap, 0, i < 9 ? 2e-7 : 1e-5); // oiiotool places a resize's samples in floats
    }
}

static void reformat_keeps_the_shape_as_shown(void **state) {
    (void)state;
    save_picture("p.exr", 1, flat_picture(20, 20, (lk_vec3){1, 1, 1}, 1));
#define SQUEEZED                                                                                             \
    "'p': {'op': 'read', 'file': 'p.exr', 'pixel_aspect': 2}, 'n': {'op': 'reformat', 'input': 'p', "        \
    "'pixel_aspect': 1"
    assert_near(picture_gap(composite(1, SQUEEZED "}"), flat_picture(40, 20, (lk_vec3){1, 1, 1}, 1)), 0,
                1e-6);
    assert_near(sum_of(composite(1, SQUEEZED ", 'size': [60, 60]}"), 3), 60 * 30, 1e-3);
    assert_near(sum_of(composite(1, SQUEEZED ", 'size': [60, 60], 'fit': 'fill'}"), 3), 60 * 60, 1e-3);
    assert_near(sum_of(composite(1, SQUEEZED ", 'size': [30, 60], 'fit': 'centre'}"), 3), 30 * 20, 1e-3);
    assert_near(picture_gap(composite(1, A "'n': {'op': 'reformat', 'input': 'a'}"),
                            random_picture(WIDTH, HEIGHT, 1)),
                0, 0);
}

static void transforms_and_pins_put_pixels_where_they_say(void **state) {
    (void)state;
    const float source = value_at(random_picture(WIDTH, HEIGHT, 1), 1, 30, 20);
    assert_true(source > 0);
    assert_near(
        value_at(composite(1, A "'n': {'op': 'transform', 'input': 'a', 'rotate': 90, 'translate': [2, 0]}"),
                 1, 28, 16),
        source, 1e-6);
    assert_near(
        value_at(composite(2, A "'n': {'op': 'transform', 'input': 'a', 'track': 'slide.json'}"), 1, 34, 22),
        source, 1e-6);
    assert_near(
        value_at(
            composite(3, A "'n': {'op': 'transform', 'input': 'a', 'track': 'slide.json', 'invert': true}"),
            1, 22, 16),
        source, 1e-6);
    assert_near(picture_gap(composite(1, A "'n': {'op': 'corner_pin', 'input': 'a'}"),
                            random_picture(WIDTH, HEIGHT, 1)),
                0, 1e-6);
    // Shrunk, squares of one pixel turn to an even grey.
    assert_near(value_at(composite(1, "'c': {'op': 'checkerboard', 'size': [99, 99], 'square': 1}, 'n': "
                                      "{'op': 'transform', 'input': 'c', 'scale': 0.25}"),
                         0, 51, 50),
                0.3, 0.003);
    write_json("plane.json", "{'format': 'likeness-track', 'version': 1, 'planar': true, 'frames': "
                             "[{'frame': 1, 'points': [[5, 5], [15, 5], [15, 15], [5, 15]]},"
                             "{'frame': 2, 'points': [[10, 5], [40, 10], [40, 30], [10, 35]]}]}");
#define PINNED                                                                                               \
    A "'w': {'op': 'constant', 'size': [64, 64], 'color': 1}, 'n': {'op': 'corner_pin', 'input': 'w', "      \
      "'like': 'a', 'track': 'plane.json', 'clamp': false}"
    assert_near(sum_of(composite(2, PINNED), 3), 30 * 25, 3);
    assert_near(value_at(composite(2, PINNED), 3, 40, 20), 0.5, 0.05);
    // The square's left side sweeps over 4 pixels.
    assert_near(
        value_at(composite(2, SQUARE_NODE
                           "'n': {'op': 'transform', 'input': 'square', 'track': "
                           "'slide.json', 'shutter': {'open': -0.5, 'close': 0.5}, 'filter': 'triangle'}"),
                 3, 13, 22),
        0.375, 0.01);
}

static void roto_covers_its_area_and_follows(void **state) {
    (void)state;
#define ROTO "'n': {'op': 'roto', 'size': [53, 41], "
    assert_near(sum_of(composite(1, ROTO "'points': " SQUARE "}"), 3), 400, 1e-3);
    // A circle of radius 15, from handles 0.5523 radii long.
    assert_near(
        sum_of(composite(1, ROTO "'points': [[40.3, 20, 0, -8.28, 0, 8.28], [25.3, 35, 8.28, 0, -8.28, 0], "
                                 "[10.3, 20, 0, 8.28, 0, -8.28], [25.3, 5, -8.28, 0, 8.28, 0]]}"),
               3),
        LK_PI * 225, 2);
    assert_near(value_at(composite(1, ROTO "'points': " SQUARE ", 'feather': 10}"), 3, 12, 20),
                lk_smoothstep(4.5f, 14.5f, 12), 1e-5);
    assert_near(value_at(composite(3, ROTO "'points': " SQUARE ", 'track': 'slide.json', 'opacity': 0.5}"), 0,
                         37, 33),
                0.5, 1e-6);
    assert_near(
        value_at(
            composite(
                2, ROTO
                "'points': {'keys': [[1, [[0, 0], [10, 20], [0, 40]]], [3, [[0, 0], [30, 20], [0, 40]]]]}}"),
            3, 20, 20),
        0.5, 0.02);
    assert_near(sum_of(composite(3, SQUARE_NODE "'n': {'op': 'roto', 'input': 'square', 'mode': 'subtract', "
                                                "'track': 'slide.json', 'points': " SQUARE "}"),
                       3),
                400 - 12 * 16, 1e-3);
    assert_near(sum_of(composite(1, SQUARE_NODE
                                 "'n': {'op': 'holdout', 'input': 'square', 'matte': 'square', 'grow': -2}"),
                       0),
                400 - 16 * 16, 1e-3);
}

static void clone_paints_from_elsewhere_and_heals(void **state) {
    (void)state;
    assert_near(
        value_at(composite(1, A SQUARE_NODE
                           "'n': {'op': 'clone', 'input': 'a', 'matte': 'square', 'offset': [10, 0]}"),
                 1, 20, 20),
        value_at(random_picture(WIDTH, HEIGHT, 1), 1, 30, 20), 1e-6);
    const lk_image ramp = flat_picture(WIDTH, HEIGHT, (lk_vec3){0}, 1);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        ramp.pixels[i] = i == 20 * WIDTH + 12 ? 9 : 0.01f * (float)(i % WIDTH);
    save_picture("p.exr", 1, ramp);
    assert_near(
        value_at(
            composite(
                1, PICTURE SQUARE_NODE
                "'n': {'op': 'clone', 'input': 'p', 'matte': 'square', 'offset': [12, 0], 'heal': true}"),
            0, 12, 20),
        0.12, 0.005);
}

// Whatever the operation, a translucent pixel must be the opaque one times its alpha, and a clear one stay
// clear.
static void colour_operations_make_no_fringe(void **state) {
    (void)state;
    const lk_vec3 color = {0.6f, 0.2f, 0.1f};
    const float grey = lk_luminance(color);
    const struct {
        const char *keys;
        float green;
    } cases[] = {{"'grade', 'black_point': 0.1, 'white_point': 0.6, 'lift': 0.05, 'gain': 2.05, 'offset': "
                  "0.04, 'gamma': 2",
                  0.7f},
                 {"'grade', 'exposure': 1", 0.4f},
                 {"'color', 'saturation': 0", grey},
                 {"'color', 'contrast': 2", 0.2f * 0.2f / 0.18f},
                 {"'color', 'shift': 120", 0.6f + grey - lk_luminance((lk_vec3){0.1f, 0.6f, 0.2f})},
                 {"'hue', 'hue': 10.9, 'saturation': 0", grey},
                 {"'hue', 'hue': 120, 'saturation': 0", 0.2f},
                 {"'recolor', 'color': [0, 0.5, 0], 'matte': 'p'", grey / 0.7152f},
                 {"'recolor', 'color': 0.3, 'from': [0.6, 0.2, 0.1], 'matte': 'p'", 0.3f},
                 {"'despill', 'balance': 0", 0.1f}};
    const lk_image picture = flat_picture(3, 1, (lk_vec3){0}, 0);
    for (int x = 0; x < 3; x++)
        lk_image_set3(&picture, (size_t)x,
                      lk_scale(color, lk_image_plane(&picture, 3)[x] = (float)(x * x) / 4));
    save_picture("p.exr", 1, picture);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lk_image out = composite(1, PICTURE "'n': {'input': 'p', 'op': %s}", cases[i].keys);
        for (int x = 0; x < 3; x++)
            assert_near(lk_image_plane(&out, 1)[x], cases[i].green * (float)(x * x) / 4, 1e-5);
        lk_image_free(&out);
    }
    assert_near(
        value_at(composite(1, PICTURE
                           "'n': {'op': 'shuffle', 'input': 'p', 'other': 'p', 'b': 'other.luminance'}"),
                 2, 2, 0),
        grey, 1e-6);
}

static void match_undoes_a_grade_whatever_is_clear(void **state) {
    (void)state;
#define SPOILT A "'g': {'op': 'grade', 'input': 'a', 'lift': [0.1, 0, 0.2], 'gain': [2, 0.5, 1]}, "
    assert_near(picture_gap(composite(1, SPOILT "'n': {'op': 'match', 'input': 'g', 'reference': 'a'}"),
                            random_picture(WIDTH, HEIGHT, 1)),
                0, 1e-5);
    assert_near(picture_gap(composite(1, SPOILT SQUARE_NODE
                                      "'cut': {'op': 'mask', 'a': 'square', 'b': 'g'}, 'n': {'op': 'match', "
                                      "'input': 'cut', 'reference': 'a', 'overlap': true}"),
                            composite(1, A SQUARE_NODE "'n': {'op': 'mask', 'a': 'square', 'b': 'a'}")),
                0, 1e-5);
}

static void blurs_spread_light_as_a_gaussian_does(void **state) {
    (void)state;
    const double tail = 0.5 * erfc(1.5 / 2 / M_SQRT2); // of a blur of 2, 1.5 pixels from an edge
    assert_near(
        value_at(composite(1, SQUARE_NODE "'n': {'op': 'blur', 'input': 'square', 'size': 2}"), 3, 8, 20),
        tail, 0.005);
    assert_near(value_at(composite(1, SQUARE_NODE
                                   "'n': {'op': 'glow', 'input': 'square', 'size': 2, 'threshold': 0.75}"),
                         0, 8, 20),
                tail / 4, 0.002);
    assert_near(sum_of(composite(1, SQUARE_NODE "'n': {'op': 'glow', 'input': 'square'}"), 3), 400, 1e-3);
#define WRAP                                                                                                 \
    SQUARE_NODE "'red': {'op': 'constant', 'like': 'square', 'color': [2, 0, 0]}, 'n': {'op': "              \
                "'light_wrap', 'input': 'square', 'background': 'red', 'size': 2}"
    assert_near(value_at(composite(1, WRAP), 0, 11, 20), 1 + tail, 0.005);
    assert_near(value_at(composite(1, WRAP), 0, 8, 20), 0, 0);
#define EDGE                                                                                                 \
    SQUARE_NODE "'c': {'op': 'checkerboard', 'like': 'square', 'square': 1, 'alpha': 0.5}, 'cut': {'op': "   \
                "'mask', 'a': 'square', 'b': 'c'}, 'n': {'op': 'edge_blur', 'input': 'cut', 'size': 2"
    assert_near(value_at(composite(1, EDGE ", 'matte': 'square'}"), 3, 8, 20), tail / 2, 0.005);
    assert_near(value_at(composite(1, EDGE "}"), 0, 20, 20), 0.05, 1e-6);
}

// The deviation of the difference between two pictures within a stripe of 64 columns, and its correlation
// with the next pixel.
static lk_vec2 noise_in(const lk_image *noisy, const lk_image *clean, int channel, int stripe) {
    double sums[2] = {0};
    for (int y = 4; y < noisy->height - 4; y++)
        for (int x = 64 * stripe + 4; x < 64 * stripe + 60; x++)
            for (int lag = 0; lag < 2; lag++)
                sums[lag] +=
                    (lk_image_row(noisy, channel, y)[x] - lk_image_row(clean, channel, y)[x]) *
                    (lk_image_row(noisy, channel, y)[x + lag] - lk_image_row(clean, channel, y)[x + lag]);
    return (lk_vec2){(float)sqrt(sums[0] / (56 * (noisy->height - 8))), (float)(sums[1] / sums[0])};
}

// The plate's noise is made here, and not as the model has it: red is white, green is blurred by [1 2 1], and
// blue's strength is the same at every brightness. One stripe is textured.
static void grain_matches_a_plate_and_degrain_removes_it(void **state) {
    (void)state;
    enum { SIDE = 256 };
    static float white[3][SIDE + 2][SIDE + 2];
    test_random random = {5};
    for (size_t i = 0; i < sizeof white / sizeof(float); i++)
        white[i % 3][i / 3 / (SIDE + 2)][i / 3 % (SIDE + 2)] = random_normal(&random);
    lk_image clean = flat_picture(SIDE, SIDE, (lk_vec3){0}, 1),
             plate = flat_picture(SIDE, SIDE, (lk_vec3){0}, 1);
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int x = i % SIDE, y = i / SIDE;
        const float level =
            x < 192 ? (float[]){0.03f, 0.125f, 0.5f}[x / 64] : 0.25f + 0.1f * (float)((x / 6 + y / 6) % 2);
        float soft = 0;
        for (int k = 0; k < 9; k++)
            soft += white[1][y + k / 3][x + k % 3] * (float)((1 + k % 3 % 2) * (1 + k / 3 % 2)) / 6;
        lk_image_set3(&clean, (size_t)i, (lk_vec3){level, level, level});
        lk_image_set3(&plate, (size_t)i,
                      (lk_vec3){level + 0.01f * sqrtf(level) * white[0][y][x], level + 0.02f * level * soft,
                                level + 0.004f * white[2][y][x]});
    }
    lk_image copies[2];
    lk_error err;
    assert_ok(lk_image_copy(&copies[0], &clean, &err) || lk_image_copy(&copies[1], &plate, &err), &err);
    save_picture("p.exr", 1, copies[0]), save_picture("plate.exr", 1, copies[1]);
#define GRAINY PICTURE "'plate': {'op': 'read', 'file': 'plate.exr'}, "
    lk_image matched = composite(1, GRAINY "'n': {'op': 'grain', 'input': 'p', 'plate': 'plate'}"),
             smooth = composite(1, GRAINY "'n': {'op': 'degrain', 'input': 'plate'}");
    for (int i = 0; i < 12; i++) {
        const int c = i % 3, stripe = i / 3;
        const lk_vec2 wanted = noise_in(&plate, &clean, c, stripe),
                      found = noise_in(&matched, &clean, c, stripe);
        const float left = noise_in(&smooth, &clean, c, stripe).x / wanted.x;
        print_message("stripe %d, channel %d: grain %.3f of the plate's, correlation %.2f for %.2f, %.2f "
                      "left by degrain\n",
                      stripe, c, found.x / wanted.x, found.y, wanted.y, left);
        assert_near(found.x / wanted.x, 1, c == 1 ? 0.12 : 0.05); // green's blur is no Gaussian
        assert_near(found.y, wanted.y, 0.1);
        assert_between(left, 0, stripe < 3 ? 0.5 : 1.05);
    }
    assert_true(
        picture_gap(matched, composite(2, GRAINY "'n': {'op': 'grain', 'input': 'p', 'plate': 'plate'}")) >
        0.01f);
    lk_image_free(&smooth), lk_image_free(&clean), lk_image_free(&plate);
}

static void a_faded_layer_takes_the_plates_shadow_and_keeps_its_grain_even(void **state) {
    (void)state;
#define FADED                                                                                                \
    "'lit': {'op': 'constant', 'size': [64, 128], 'color': 0.3}, 'shade': {'op': 'roto', 'like': 'lit', "    \
    "'feather': 40, 'points': [[-99, -99, 0, 0, 0, 0], [199, -99, 0, 0, 0, 0], [199, 64, 0, 0, 0, 0], "      \
    "[-99, 64, 0, 0, 0, 0]]}, 'plate': {'op': 'grade', 'input': 'lit', 'gain': [0.4, 0.5, 0.6], 'mask': "    \
    "'shade'}, 'layer': {'op': 'constant', 'like': 'lit', 'color': 0.18, 'alpha': 0.5}, 'relit': {'op': "    \
    "'relight', 'input': 'layer', 'reference': 'plate', 'size': 2}, "
#define LAID FADED "'n': {'op': 'over', 'a': 'relit', 'b': 'plate'}"
    assert_near(
        picture_gap(composite(1, LAID), composite(1, FADED "'n': {'op': 'shuffle', 'input': 'plate'}")), 0,
        0.004);
    lk_image clean = composite(1, LAID), grainy[2];
    for (int i = 0; i < 2; i++)
        grainy[i] = composite(
            1,
            FADED
            "'old': {'op': 'grain', 'input': 'plate', 'strength': 0.01, 'seed': 1}, 'new': {'op': 'grain', "
            "'input': 'relit', 'strength': 0.01, 'fill': %s}, 'n': {'op': 'over', 'a': 'new', 'b': 'old'}",
            i ? "true" : "false");
    // The halves' variances add up to a half, and then to the whole.
    assert_near(noise_in(&grainy[1], &clean, 1, 0).x / noise_in(&grainy[0], &clean, 1, 0).x, M_SQRT2, 0.03);
    lk_image_free(&clean), lk_image_free(&grainy[0]), lk_image_free(&grainy[1]);
}

// A grey subject with a soft edge and a yellow patch, a faint marker and a reflection, before a screen that
// darkens to one side.
static lk_image stage_subject(bool blue) {
    const lk_image truth = flat_picture(320, 160, (lk_vec3){0}, 0),
                   plate = flat_picture(320, 160, (lk_vec3){0}, 1);
    test_random random = {3};
    for (int i = 0; i < 320 * 160; i++) {
        const int x = i % 320, y = i / 320;
        const float alpha = lk_clamp((50 - hypotf((float)x - 160, (float)y - 80)) / 12, 0, 1),
                    light = (0.7f + (float)x / 600) * (1 + 0.005f * random_normal(&random));
        const float marker = abs(x - 40) < 4 && abs(y - 40) < 4 ? 0.4f : 0,
                    shine = abs(x - 270) < 8 && abs(y - 80) < 8 ? 0.15f : 0;
        const lk_vec3 own = abs(x - 160) < 6 && abs(y - 80) < 6
                                ? (lk_vec3){0.6f, 0.55f, 0.02f}
                                : lk_scale((lk_vec3){1, 1, 1}, 0.3f * alpha + shine);
        lk_image_set3(&truth, (size_t)i, own), lk_image_plane(&truth, 3)[i] = alpha;
        lk_image_set3(&plate, (size_t)i,
                      lk_add_scaled(own, blue ? (lk_vec3){0.04f, 0.12f, 0.5f} : (lk_vec3){0.04f, 0.5f, 0.12f},
                                    light * (1 - alpha - marker)));
    }
    save_picture("p.exr", 1, plate);
    return truth;
}

static void the_keyer_recovers_a_known_subject(void **state) {
    (void)state;
    for (int blue = 0; blue < 2; blue++) {
        const lk_image truth = stage_subject(blue);
        assert_near(
            picture_gap(
                composite(1, PICTURE "'n': {'op': 'key', 'input': 'p', 'clip_black': 0.03, 'clip_white': 1}"),
                truth),
            0, 0.06); // the clip, and the noise at its worst
    }
#define KEY PICTURE "'all': {'op': 'constant', 'like': 'p'}, 'n': {'op': 'key', 'input': 'p', "
    const double plain = sum_of(composite(1, KEY "'gain': 1}"), 3);
    assert_near(value_at(composite(1, KEY "'reflections': 0}"), 0, 270, 80), 0, 0);
    assert_near(value_at(composite(1, KEY "'markers': 0}"), 3, 40, 40), (0.4 - 0.06) / 0.79, 0.03);
    assert_near(value_at(composite(1, KEY "'markers': 0, 'despot': 7}"), 3, 40, 40), 0, 0);
    assert_true(value_at(composite(1, KEY "'even': false}"), 3, 2, 2) > 0.2f);
    assert_near(sum_of(composite(1, KEY "'grow': 2}"), 3) - plain, 2 * 2 * LK_PI * 45,
                70); // an octagon is a little larger than its circle
    assert_true(sum_of(composite(1, KEY "'gain': 1.5}"), 3) < plain - 300);
    assert_near(sum_of(composite(1, KEY "'garbage': 'all'}"), 0), 0, 0);
    assert_near(sum_of(composite(1, KEY "'core': 'all'}"), 3), 320 * 160, 0);
}

static float mean_alpha(const lk_image *picture, lk_rect area) {
    double sum = 0;
    for (int i = 0; i < area.width * area.height; i++)
        sum += lk_image_row(picture, 3, area.y + i / area.width)[area.x + i % area.width];
    return (float)(sum / (area.width * area.height));
}

// They have no true matte, so this holds only what is plain to the eye.
static void the_real_stills_key_cleanly(void **state) {
    (void)state;
    static const struct {
        const char *name;
        lk_rect screens[2], solid, sheer;
    } stills[] = {
        {"presenter", {{0, 0, 350, 500}, {750, 0, 290, 702}}, {520, 100, 80, 560}, {458, 225, 14, 30}},
        {"scientists", {{280, 0, 400, 510}, {1530, 0, 390, 840}}, {850, 200, 400, 450}, {795, 570, 30, 40}}};
    for (int i = 0; i < 2; i++) {
        lk_image key = composite(
            1, "'p': {'op': 'read', 'file': '%s'}, 'n': {'op': 'key', 'input': 'p'}",
            realpath(shared_path("data/greenscreen/%s.png", stills[i].name).text, (char[PATH_MAX]){0}));
        for (int k = 0; k < 2; k++) assert_between(mean_alpha(&key, stills[i].screens[k]), 0, 1e-5);
        assert_between(mean_alpha(&key, stills[i].solid), 0.999, 1);
        assert_between(mean_alpha(&key, stills[i].sheer), 0.05, 0.8); // loose hair, and a lens
        for (size_t at = 0; at < lk_image_area(&key); at++) {
            const lk_vec3 color = lk_image_get3(&key, at);
            if (!(color.y <= lk_max(color.x, color.z) + 0.02f))
                fail_msg("%s: pixel %zu is green", stills[i].name, at);
        }
        lk_image_free(&key);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merges_premultiplication_and_resizing_agree_with_oiiotool),
        cmocka_unit_test(reformat_keeps_the_shape_as_shown),
        cmocka_unit_test(transforms_and_pins_put_pixels_where_they_say),
        cmocka_unit_test(roto_covers_its_area_and_follows),
        cmocka_unit_test(clone_paints_from_elsewhere_and_heals),
        cmocka_unit_test(colour_operations_make_no_fringe),
        cmocka_unit_test(match_undoes_a_grade_whatever_is_clear),
        cmocka_unit_test(blurs_spread_light_as_a_gaussian_does),
        cmocka_unit_test(grain_matches_a_plate_and_degrain_removes_it),
        cmocka_unit_test(a_faded_layer_takes_the_plates_shadow_and_keeps_its_grain_even),
        cmocka_unit_test(the_keyer_recovers_a_known_subject),
        cmocka_unit_test(the_real_stills_key_cleanly)};
    return cmocka_run_group_tests(tests, make_pictures, NULL);
}
