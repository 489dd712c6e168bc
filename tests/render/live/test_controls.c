// The comparisons with the path tracer take their eyes and lamp from the controls, so these are checked here.
#include "render/live/board.h"
#include "render/live/controls.h"
#include "render/live/figure.h"
#include "tests/support/puppet.h"
#include "tests/support/support.h"

enum { WIDTH = 400, HEIGHT = 300 };

static const lk_vec2 size = {WIDTH, HEIGHT};

// Seen from +Z, at 1 mm a pixel.
static const lk_show show = {
    .model = {.radius_mm = 200, .texel_mm = 0.1f},
    .home = {.rotation.axis.x = 1, .distance_mm = 1000, .field_mm = {200, 300}, .lamp_distance_mm = 1000},
    .lighting_count = 2};

static lk_vec2 seen(const lk_controls *controls, int eye, lk_vec3 point_mm) {
    const lk_live_view view = lk_controls_view(controls, WIDTH, HEIGHT);
    const lk_vec3 p = lk_unplace_point(&view.eyes[eye].pose, point_mm);
    const lk_frustum *f = &view.eyes[eye].frustum;
    return (lk_vec2){f->focal_px[0] * p.x / p.z + f->centre_px[0] + 0.5f,
                     f->focal_px[1] * p.y / p.z + f->centre_px[1] + 0.5f};
}

static void the_scan_and_the_lamp_follow_the_pointer(void **state) {
    (void)state;
    const lk_vec3 mole = {30, 20, 0}, nose = {0, 0, 100};
    lk_controls c;
    lk_controls_start(&c, &show, false);
    lk_controls_zoom(&c, 1.5f, (lk_vec2){230, 130}, size);
    lk_controls_drag(&c, LK_DRAG_PAN, (lk_vec2){12, -7}, size);
    assert_near(seen(&c, 0, mole).x, 242, 0.01), assert_near(seen(&c, 0, mole).y, 123, 0.01);
    lk_controls_reset(&c);
    lk_controls_drag(&c, LK_DRAG_ORBIT, (lk_vec2){20, 20}, size);
    assert_between(seen(&c, 0, nose).x, 215, 225), assert_between(seen(&c, 0, nose).y, 165, 175);
    lk_controls_drag(&c, LK_DRAG_LIGHT, (lk_vec2){180, -60}, size);
    const lk_live_view view = lk_controls_view(&c, WIDTH, HEIGHT);
    assert_near(view.lamp_mm.x, 866, 0.1), assert_near(view.lamp_mm.y, 500, 0.1);
    assert_near(view.sky_turn_rad, LK_PI / 2, 1e-5);
}

static void parallax_is_zero_at_the_convergence_and_survives_zooming(void **state) {
    (void)state;
    const lk_vec3 middle = {0}, near = {0, 0, 200};
    lk_controls c;
    lk_controls_start(&c, &show, true);
    assert_true(lk_controls_press(&c, "V"));
    assert_int_equal(lk_controls_view(&c, WIDTH, HEIGHT).stereo, LK_LIVE_QUAD_BUFFER);
    c.knobs[LK_KNOB_SEPARATION].value = 40;
    for (int zoomed = 0; zoomed < 2; zoomed++) {
        assert_near(seen(&c, 1, middle).x - seen(&c, 0, middle).x, 0, 1e-3);
        assert_near(seen(&c, 1, near).x - seen(&c, 0, near).x, 1000 * 40 * (1 / 1000.0 - 1 / 800.0), 1e-3);
        assert_near(seen(&c, 1, near).y - seen(&c, 0, near).y, 0, 1e-3);
        lk_controls_zoom(&c, 2, (lk_vec2){200, 150}, size);
    }
}

static void no_run_of_keys_leaves_a_knobs_range(void **state) {
    (void)state;
    test_random random = {3};
    lk_controls c;
    lk_controls_start(&c, &show, false);
    for (int round = 0; round < 2000; round++) {
        const lk_knob *knob = &c.knobs[random_below(&random, LK_KNOB_COUNT)];
        const char *key = knob->keys[random_below(&random, 2)];
        for (int presses = random_below(&random, 40); presses--;) assert_true(lk_controls_press(&c, key));
        assert_between(knob->value, knob->least, knob->most - (knob->choices != NULL));
        assert_int_not_equal(lk_controls_view(&c, 1, 1).stereo, LK_LIVE_QUAD_BUFFER);
        assert_true(c.knobs[LK_KNOB_CONVERGENCE].value > 0 && c.knobs[LK_KNOB_SEPARATION].value >= 0);
    }
    assert_false(lk_controls_press(&c, "?"));
}

static lk_vec2 on_row(int row, float share_of_track) {
    return (lk_vec2){LK_BOARD_TRACK_LEFT + share_of_track * LK_BOARD_TRACK_WIDTH,
                     (float)(row * LK_BOARD_ROW + 5)};
}

static void sliders_add_to_an_animation_that_loops(void **state) {
    (void)state;
    static lk_show acted;
    static lk_sliders sliders;
    lk_actor actor;
    lk_actor_pose pose = lk_actor_at_rest;
    lk_board board;
    lk_error err;
    puppet_make(&actor);
    acted = (lk_show){.options.frames_per_s = 10, .actor = &actor, .given[LK_CHANNEL_WEIGHTS + 1] = 1.5f};
    assert_ok(lk_animation_create(&acted.animation, &actor, 2, &err), &err);
    lk_animation_set(&acted.animation, 0, 0, &pose);
    pose.weights[2] = 1;
    lk_animation_set(&acted.animation, 1, 2, &pose);
    lk_sliders_start(&sliders, &acted);
    assert_int_equal(sliders.count, 3 + 3 * LK_JOINT_COUNT); // none for the in-between or the corrective
    assert_string_equal(sliders.sliders[1].name, "jawOpen");
    assert_string_equal(lk_slider_group_names[sliders.sliders[2].group], "Mouth");
    assert_near(sliders.sliders[2].most, 1.5, 0);

    lk_board_start(&board, &sliders, 10 * LK_BOARD_ROW); // the time, three groups of one, and the joints shut
    assert_true(lk_board_covers(&board, on_row(7, 0)) && !lk_board_covers(&board, on_row(8, 0)));
    lk_board_press(&board, on_row(0, -1)), lk_sliders_advance(&sliders, 2.5);
    assert_near(lk_slider_value(&sliders, 1), 0.25, 1e-6);
    assert_true(lk_sliders_press(&sliders, ">") && !sliders.playing);
    lk_board_press(&board, on_row(4, 0.5f)); // 0.2 more than the animation
    lk_board_press(&board, on_row(6, -1));   // on its name
    lk_board_press(&board, on_row(7, 0)), lk_board_scroll(&board, 100, 10 * LK_BOARD_ROW);
    lk_board_press(&board, on_row(9, 0.5f)), lk_board_drag(&board, on_row(0, -3));
    lk_sliders_seek(&sliders, 1), lk_sliders_pose(&pose, &sliders);
    assert_near(pose.weights[2], 0.7, 1e-6), assert_near(pose.weights[1], 0, 0);
    assert_near(pose.turns_deg[LK_JOINT_RIGHT_EYE].z, -45, 0);
    lk_sliders_reset(&sliders), lk_sliders_pose(&pose, &sliders);
    assert_near(pose.weights[2], 0, 0), assert_near(pose.weights[1], 1.5, 0);
    lk_animation_free(&acted.animation), lk_actor_free(&actor);
}

static void the_strongest_expressions_show_and_their_maps_fit_the_limits(void **state) {
    (void)state;
    lk_actor actor;
    lk_actor_pose pose = lk_actor_at_rest;
    lk_stance stance;
    lk_error err;
    puppet_make(&actor);
    for (int e = 1; e < 33; e++) {
        lk_blendshape *shape;
        assert_ok(lk_actor_add_shape(&shape, &actor,
                                     (const char[]){'e', (char)('0' + e / 10), (char)('0' + e % 10), 0},
                                     &err),
                  &err);
        shape->expression = actor.expression_count++, pose.weights[actor.shape_count - 1] = (float)e / 40;
    }
    assert_ok(lk_stance_create(&stance, &actor, &pose, &err), &err);
    assert_int_equal(stance.shown_count, LK_SHOWN_EXPRESSIONS);
    assert_int_equal(stance.shown[LK_SHOWN_EXPRESSIONS - 1], 33 - LK_SHOWN_EXPRESSIONS);
    assert_near(stance.vertices[7].shares[0], 0.8, 1e-6);
    actor.map_size = 8192;
    for (actor.tile_count = 1; actor.tile_count <= LK_MAX_UV_TILES; actor.tile_count++) {
        const lk_tile_grid g = lk_tile_grid_fit(&actor, (lk_atlas_limits){4096, 9e6});
        assert_true(g.columns * g.rows >= actor.tile_count && lk_max_int(g.columns, g.rows) * g.side <= 4096);
        assert_between(g.columns * g.rows * g.side * g.side, 6e6, 9e6);
        assert_between(33 * g.columns * g.rows * g.change_side * g.change_side, 20e6, 36e6);
    }
    free(stance.vertices), lk_actor_free(&actor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scan_and_the_lamp_follow_the_pointer),
        cmocka_unit_test(parallax_is_zero_at_the_convergence_and_survives_zooming),
        cmocka_unit_test(no_run_of_keys_leaves_a_knobs_range),
        cmocka_unit_test(sliders_add_to_an_animation_that_loops),
        cmocka_unit_test(the_strongest_expressions_show_and_their_maps_fit_the_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
