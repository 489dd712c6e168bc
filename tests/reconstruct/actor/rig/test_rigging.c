// The controls, joints and solver, on the bust's true shapes for the whole shot list.
#include "core/arkit.h"
#include "core/formats/actor.h"
#include "core/landmarks.h"
#include "reconstruct/actor/rig/table.h"
#include "reconstruct/actor/rig/weights.h"
#include "tests/support/performer.h"
#include "tests/support/rigged.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

static lk_actor full;

static int set_up(void **state) {
    (void)performer_begin(state);
    full = performer_actor("neutral");
    for (const lk_listed_shot *shot = performer_shots()->shots + 1; !shot->merges_into; shot++)
        performer_add(&full, shot->name, shot->name);
    json_decref(rigged(&full, NULL, (lk_rigging_options){0}));
    return 0;
}

static int tear_down(void **state) {
    lk_actor_free(&full);
    return performer_end(state);
}

static size_t vertex_count(const lk_actor *actor) { return actor->head.polygons.mesh.vertex_count; }

// The most that two poses differ by, at a vertex.
static float apart_mm(const lk_actor *actor, const char *one, const char *other) {
    lk_vec3 *a = rigged_vertices(actor, rigged_pose(actor, "%s", one)),
            *b = rigged_vertices(actor, rigged_pose(actor, "%s", other));
    float most_mm = 0;
    for (size_t v = 0; v < vertex_count(actor); v++) most_mm = lk_max(most_mm, lk_length(lk_sub(a[v], b[v])));
    free(a), free(b);
    return most_mm;
}

static lk_vec3 mark_moves_mm(const lk_actor *actor, const char *controls, int mark) {
    lk_vec3 *posed = rigged_vertices(actor, rigged_pose(actor, "%s", controls));
    const lk_vec3 moved_mm = lk_sub(posed[actor->head.landmarks[mark]], lk_mark_mm(&actor->head, mark));
    free(posed);
    return moved_mm;
}

// The controls give back the expression's shape, and its maps and no others.
static void assert_gives(const lk_actor *actor, const char *controls, const char *expression) {
    assert_near(apart_mm(actor, controls, expression), 0, 1e-3);
    const lk_actor_pose pose = rigged_pose(actor, "%s", controls);
    float weights[LK_MAX_BLENDSHAPES], *shares = calloc(vertex_count(actor), sizeof *shares), worst = 0;
    lk_actor_weights(weights, actor, &pose);
    for (int e = 0; e < actor->expression_count; e++) {
        const float expected = e == lk_actor_find_shape(actor, expression);
        (void)lk_actor_map_shares(shares, actor, weights, e);
        for (size_t v = 0; v < actor->template_vertex_count; v++)
            worst = lk_max(worst, fabsf(shares[v] - expected));
    }
    assert_near(worst, 0, 1e-4);
    free(shares);
}

static void the_shot_list_gives_all_of_arkit_but_the_tongue(void **state) {
    (void)state;
    assert_int_equal(full.expression_count, 33);
    for (const char *const *name = lk_arkit_names; *name; name++) {
        const bool sideways = strstr(*name, "LookIn") || strstr(*name, "LookOut"),
                   tongue = !strcmp(*name, "tongueOut");
        assert_int_equal(lk_actor_shape_origin(&full, *name), tongue     ? LK_ORIGIN_MISSING
                                                              : sideways ? LK_ORIGIN_DERIVED
                                                                         : LK_ORIGIN_SCANNED);
        if (tongue) continue;
        assert_false(full.shapes[lk_actor_find_shape(&full, *name)].redundant);
        assert_between(apart_mm(&full, *name, ""), 0.5, 60);
    }
    for (int e = 0; e < full.expression_count; e++) assert_true(full.shapes[e].redundant);
    assert_int_equal(lk_actor_find_shape(&full, "au12l"), lk_actor_find_shape(&full, "mouthSmileLeft"));
    assert_near(apart_mm(&full, "AU2", "browOuterUpLeft browOuterUpRight"), 0, 1e-3);
}

static void what_was_scanned_is_left_alone_and_is_stored(void **state) {
    (void)state;
    lk_actor plain = performer_actor("neutral"), read;
    const size_t bytes = plain.template_vertex_count * sizeof(lk_vec3);
    assert_memory_equal(plain.head.polygons.mesh.positions_mm, full.head.polygons.mesh.positions_mm, bytes);
    for (const char *const *name = LK_NAMES("eyes_closed", "eyes_down", "eyes_shut_tight", "jaw_open"); *name;
         name++) {
        performer_add(&plain, *name, *name);
        assert_memory_equal(plain.shapes[plain.shape_count - 1].offsets_mm,
                            full.shapes[lk_actor_find_shape(&full, *name)].offsets_mm, bytes);
    }
    json_decref(rigged(&plain, NULL, (lk_rigging_options){0}));
    lk_output output;
    lk_error err;
    assert_ok(lk_output_begin(&output, scratch_path("stored").text, LK_ACTOR_MANIFEST, LK_ACTOR_FORMAT, &err),
              &err);
    assert_ok(lk_actor_write(&output, &plain, NULL, &err), &err);
    assert_ok(lk_actor_read(&read, output.staging, &err), &err);
    assert_near(apart_mm(&read, "AU43L", "eyeBlinkLeft") + apart_mm(&read, "AU26", "jaw_open"), 0, 0);
    lk_output_discard(&output);
    lk_actor_free(&plain), lk_actor_free(&read);
}

static void halves_add_up_and_keep_to_their_sides(void **state) {
    (void)state;
    assert_gives(&full, "mouthSmileLeft mouthSmileRight", "smile");
    assert_gives(&full, "noseSneerLeft noseSneerRight", "nose_wrinkle");
    assert_near(apart_mm(&full, "eyeBlinkLeft eyeBlinkRight", "eyes_closed"), 0,
                0.4); // lifted off the eyeballs
    assert_near(apart_mm(&full, "browInnerUp browOuterUpLeft browOuterUpRight", "brows_up"), 0, 0.05);
    assert_near(apart_mm(&full, "mouthRollUpper mouthRollLower", "lips_suck"), 0, 0.05);
    assert_true(mark_moves_mm(&full, "mouthSmileLeft", LK_MARK_MOUTH_LEFT).y > 4);
    assert_near(lk_length(mark_moves_mm(&full, "mouthSmileLeft", LK_MARK_MOUTH_RIGHT)), 0, 0.05);
    assert_near(lk_length(mark_moves_mm(&full, "eyeBlinkLeft", 38)), 0, 1e-3);
    // The lips touch, and yet each has a control to itself.
    assert_true(lk_length(mark_moves_mm(&full, "mouthRollLower", LK_MARK_LOWER_LIP_TOP)) > 2);
    assert_near(lk_length(mark_moves_mm(&full, "mouthRollLower", LK_MARK_UPPER_LIP_BOTTOM)), 0, 0.05);
}

static void combinations_give_back_their_scans(void **state) {
    (void)state;
    assert_gives(&full, "AU12L AU12R AU6L AU6R AU10L AU10R", "smile_open");
    assert_gives(&full, "AU43L AU43R AU7L AU7R AU6L AU6R AU4L AU4R", "eyes_shut_tight");
    assert_gives(&full, "jawOpen", "jaw_open_wide");
    const int jaw = lk_actor_find_shape(&full, "jawOpen");
    float between = 0;
    for (const lk_blendshape *s = full.shapes; s < full.shapes + full.shape_count; s++)
        if (s->drive == LK_DRIVE_BETWEEN && s->drivers[0] == jaw) between = s->span[1];
    assert_near(between,
                mark_moves_mm(&full, "jaw_open", LK_MARK_CHIN).y /
                    mark_moves_mm(&full, "jawOpen", LK_MARK_CHIN).y,
                0.05);
    char controls[64];
    (void)snprintf(controls, sizeof controls, "jawOpen=%.2f", between);
    assert_gives(&full, controls, "jaw_open");
    float least_mm = INFINITY;
    for (int percent = 30; percent < 60; percent++) {
        (void)snprintf(controls, sizeof controls, "jawOpen=0.%d mouthClose=0.%d", percent, percent);
        least_mm = lk_min(least_mm, apart_mm(&full, controls, "jaw_open_lips_closed"));
    }
    assert_near(least_mm, 0, 1e-3);
}

static void other_names_are_known_and_unknown_ones_are_halved(void **state) {
    (void)state;
    lk_actor actor = performer_actor("neutral");
    const char *const names[][2] = {{"smile", "MOUTHSMILE"},
                                    {"jaw_open", "JawOpen"},
                                    {"frown", "glum"},
                                    {"mouth_left", "Mouth_Left"},
                                    {"brows_inner_up", "browInnerUp_l"},
                                    {"dimple", "mouthDimple_R"},
                                    {"cheeks_puff", "smirk_L"}};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) performer_add(&actor, names[i][0], names[i][1]);
    json_decref(rigged(&actor, NULL, (lk_rigging_options){0}));
    assert_gives(&actor, "mouthSmileLeft mouthSmileRight", "MOUTHSMILE");
    assert_gives(&actor, "glum_L glum_R", "glum");
    assert_gives(&actor, "mouthDimpleRight", "mouthDimple_R");
    assert_int_equal(lk_actor_find_shape(&actor, "jawOpen"), 1);
    assert_false(actor.shapes[1].redundant);
    assert_true(actor.shapes[2].redundant);
    assert_int_equal(lk_actor_find_shape(&actor, "smirk_L_L"), -1);
    assert_int_equal(lk_actor_shape_origin(&actor, "browInnerUp"), LK_ORIGIN_SCANNED);
    assert_int_equal(lk_actor_shape_origin(&actor, "jawLeft"), LK_ORIGIN_DERIVED);
    assert_true(mark_moves_mm(&actor, "jawLeft", LK_MARK_CHIN).x > 4);
    assert_int_equal(lk_actor_shape_origin(&actor, "cheekPuff"), LK_ORIGIN_MISSING);
    // The mirror image is near the shape that was not scanned, on a face that is lopsided by a millimetre.
    assert_int_equal(lk_actor_shape_origin(&actor, "mouthRight"), LK_ORIGIN_DERIVED);
    for (int mark = 48; mark < LK_LANDMARK_COUNT; mark++) {
        const lk_vec3 true_mm =
            full.shapes[lk_actor_find_shape(&full, "mouth_right")].offsets_mm[full.head.landmarks[mark]];
        assert_near(lk_length(lk_sub(mark_moves_mm(&actor, "mouthRight", mark), true_mm)), 0,
                    0.2 * lk_length(true_mm));
    }
    lk_actor_free(&actor);
}

static void joints_share_every_vertex_smoothly(void **state) {
    (void)state;
    const lk_mesh *mesh = &full.head.polygons.mesh;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        float sum = 0, least = 0;
        int used = 0;
        for (const float *s = full.joint_shares[v].share; s < full.joint_shares[v].share + LK_JOINT_COUNT;
             s++)
            sum += *s, least = lk_min(least, *s), used += *s != 0;
        assert_true(fabsf(sum - 1) < 1e-5f && least == 0 && used <= 4);
    }
    for (const lk_triangle *t = mesh->triangles; t < mesh->triangles + mesh->triangle_count; t++) {
        const float length_mm =
            lk_length(lk_sub(mesh->positions_mm[t->corner[0]], mesh->positions_mm[t->corner[1]]));
        for (int j = 0; j < LK_JOINT_COUNT && full.head.regions[t->corner[0]] == LK_REGION_SKIN; j++)
            assert_true(fabsf(full.joint_shares[t->corner[0]].share[j] -
                              full.joint_shares[t->corner[1]].share[j]) < 0.05f + 0.15f * length_mm);
    }
    assert_near(full.joint_shares[full.head.landmarks[LK_MARK_NOSE_TIP]].share[LK_JOINT_HEAD], 1, 1e-3);
    assert_true(mark_moves_mm(&full, "jaw.x_deg=10", LK_MARK_LOWER_LIP_TOP).y < -12);
    assert_near(lk_length(mark_moves_mm(&full, "jaw.x_deg=10", LK_MARK_UPPER_LIP_BOTTOM)), 0, 1.5);
    lk_vec3 *turned = rigged_vertices(&full, rigged_pose(&full, "neck.y_deg=20 head.y_deg=20"));
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (mesh->positions_mm[v].y < -160)
            assert_near(lk_length(lk_sub(turned[v], mesh->positions_mm[v])), 0, 0.5);
    free(turned);
}

// The bust's own lower teeth say where the bone went.
static void the_lower_teeth_go_with_the_bone(void **state) {
    (void)state;
    const size_t count = vertex_count(&full);
    const lk_vec3 *rest = full.head.polygons.mesh.positions_mm;
    lk_vec3 *moved = calloc(count, sizeof *moved);
    float *lower = calloc(count, sizeof *lower), worst_mm = 0;
    size_t incisor = 0;
    for (size_t v = 0; v < count; v++)
        if ((lower[v] = full.head.regions[v] == LK_REGION_LOWER_JAW) > 0 &&
            (!incisor || rest[v].z + rest[v].y > rest[incisor].z + rest[incisor].y))
            incisor = v;
    for (const lk_blendshape *s = full.shapes; s < full.shapes + full.shape_count; s++) {
        // mouthClose is a difference, which means something only beside jawOpen.
        if (s->drive != LK_DRIVE_CONTROL || !strcmp(s->name, "mouthClose") ||
            lk_length(s->offsets_mm[incisor]) == 0)
            continue;
        for (size_t v = 0; v < count; v++) moved[v] = lk_add(rest[v], s->offsets_mm[v]);
        const lk_pose bone = lk_pose_fit(NULL, moved, rest, lower, count);
        for (size_t v = 0; v < count; v++) {
            if (lower[v] > 0)
                worst_mm = lk_max(worst_mm, lk_length(lk_sub(lk_pose_point(&bone, rest[v]), moved[v])));
            if (full.head.regions[v] == LK_REGION_UPPER_JAW) assert_true(lk_length(s->offsets_mm[v]) == 0);
        }
    }
    assert_near(worst_mm, 0, 0.1);
    lk_asset neutral = performer_pose("neutral");
    size_t tooth = full.template_vertex_count;
    for (const char *const *name =
             LK_NAMES("jaw_open_wide", "jaw_open", "jaw_left", "jaw_forward", "chin_up", "lower_lip_down");
         *name; name++) {
        lk_asset bust = performer_pose(*name);
        const lk_vec3 *from = neutral.mesh.positions_mm, *to = bust.mesh.positions_mm,
                      below = lk_add(rest[incisor], (lk_vec3){0, -3, 0});
        for (size_t v = tooth; !strcmp(*name, "jaw_open_wide") && v < bust.mesh.vertex_count; v++)
            if (from[v].y - to[v].y > 25 &&
                lk_length(lk_sub(from[v], below)) < lk_length(lk_sub(from[tooth], below)))
                tooth = v;
        const lk_vec3 true_mm = lk_sub(to[tooth], from[tooth]),
                      found_mm = full.shapes[lk_actor_find_shape(&full, *name)].offsets_mm[incisor];
        print_message("%s: the teeth move by %.1f mm, with an error of %.1f mm\n", *name, lk_length(true_mm),
                      lk_length(lk_sub(found_mm, true_mm)));
        assert_near(lk_length(lk_sub(found_mm, true_mm)), 0, 2.5);
        lk_asset_free(&bust);
    }
    lk_asset_free(&neutral);
    free(moved), free(lower);
}

// Gives the largest error of a weight. A twentieth of the vertices are wrong by far more than the noise.
static float solve(lk_actor_pose *found, int *stray, const lk_actor_pose *pose, const lk_actor_pose *before,
                   test_random *random) {
    lk_vec3 *positions_mm = rigged_vertices(&full, *pose);
    float *trusts = calloc(full.template_vertex_count, sizeof *trusts), residual_mm, worst = 0;
    for (size_t v = 0; v < full.template_vertex_count; v++) {
        const lk_vec3 noise = {random_normal(random), random_normal(random), random_normal(random)};
        trusts[v] = positions_mm[v].z > 10;
        positions_mm[v] = lk_add_scaled(lk_place_point(&pose->placement, positions_mm[v]), noise,
                                        random_below(random, 20) ? 0.1f : 3);
    }
    lk_error err;
    assert_ok(lk_weights_solve(found, &residual_mm, &full, &(lk_weights_target){positions_mm, trusts, before},
                               &lk_one_thread, &err),
              &err);
    assert_between(residual_mm, 0.3, 0.5); // the noise's own is 0.39
    assert_near(lk_length(lk_sub(found->placement.translation_mm, pose->placement.translation_mm)), 0, 0.1);
    assert_near(lk_length(lk_sub(lk_rotation_degrees(found->placement.rotation),
                                 lk_rotation_degrees(pose->placement.rotation))),
                0, 0.1);
    for (int s = 0; s < full.shape_count; s++) {
        assert_between(found->weights[s], 0, 1);
        worst = lk_max(worst, fabsf(found->weights[s] - pose->weights[s]));
        *stray += found->weights[s] > 0 && pose->weights[s] == 0;
    }
    free(positions_mm), free(trusts);
    return worst;
}

static void weights_and_pose_come_back_from_noisy_vertices(void **state) {
    (void)state;
    const char *const frames[] = {
        "pose.y_deg=40 pose.x_mm=30",
        "jawOpen=0.7 mouthSmileLeft=0.6 browInnerUp=0.3 pose.x_deg=-8 pose.z_mm=12",
        "eyeBlinkLeft eyeBlinkRight=0.5 AU12L AU12R=0.8 AU6L=0.9 AU10L=0.7 jawOpen=0.2 mouthClose=0.2"};
    test_random random = {3};
    lk_actor_pose found, before;
    int stray = 0;
    float worst = 0;
    for (int f = 0; f < 3; f++, before = found) {
        const lk_actor_pose pose = rigged_pose(&full, "%s", frames[f]);
        worst = lk_max(worst, solve(&found, &stray, &pose, f ? &before : NULL, &random));
    }
    print_message("weights are within %.3f, and %d are not 0 that should be\n", worst, stray);
    assert_near(worst, 0, 0.05);
    assert_between(stray, 0, 6);
}

static void assert_table_refused(const char *rows, const char *place, const char *cause) {
    char text[1024];
    (void)snprintf(text, sizeof text, "{\"format\": \"likeness-rig-table\", \"version\": 1, %s}", rows);
    const test_path path = scratch_path("table.json");
    write_text(path.text, text);
    lk_error err;
    assert_fails(lk_rigging_check(&(lk_rigging_options){.table = path.text}, &err), LK_BAD_INPUT, &err,
                 "table.json", place, cause);
}

static void a_faulty_table_is_refused_by_its_key(void **state) {
    (void)state;
    assert_table_refused("\"controls\": [{\"name\": \"a\", \"from\": [[\"smile\", \"ear\"]]}]",
                         "controls[0].from[0][1]", "cheek");
    assert_table_refused("\"controls\": [{\"name\": \"a/b\"}]", "controls[0].name", "none of");
    assert_table_refused("\"controls\": [{\"name\": \"a\"}, {\"name\": \"A\"}]", "controls[1]", "twice");
    assert_table_refused("\"controls\": [{\"name\": \"a\", \"halve\": true}]", "halve", "halves");
    assert_table_refused("\"controls\": [{\"name\": \"a\", \"less\": \"b\"}, {\"name\": \"b\"}]", "less",
                         "above");
    assert_table_refused("\"controls\": [], \"in_betweens\": [{\"expression\": \"e\", \"of\": [\"jaw\"]}]",
                         "of[0]", "jaw is not");
    lk_error err;
    assert_fails(lk_rigging_check(&(lk_rigging_options){.table = "fax"}, &err), LK_BAD_INPUT, &err, "fax",
                 "facs");
    size_t size;
    char *good = read_bytes("data/rigs/facs.json", &size), *bytes = malloc(2 * size);
    test_random random = {5};
    for (int trial = 0; trial < 150; trial++) {
        const test_path path = scratch_path("damaged.json");
        lk_rig_table *table;
        memcpy(bytes, good, size);
        write_bytes(path.text, bytes, mutate_bytes(bytes, size, 2 * size, &random));
        if (lk_rig_table_read(&table, path.text, &err)) assert_contains(err.message, "damaged.json");
        lk_rig_table_free(table);
    }
    free(good), free(bytes);
}

static void a_table_of_ones_own_names_its_own_controls(void **state) {
    (void)state;
    const test_path path = scratch_path("own.json");
    write_text(
        path.text,
        "{\"format\": \"likeness-rig-table\", \"version\": 1, \"controls\": [{\"name\": \"gape\", "
        "\"halves\": true, \"from\": [\"wide\"]}], \"in_betweens\": [{\"expression\": \"ajar\", \"of\": "
        "[\"gape\"], \"weight\": 0.2}, {\"expression\": \"oh\", \"of\": [\"gape\"], \"weight\": 0.6}]}");
    lk_actor actor = performer_actor("neutral");
    performer_add(&actor, "jaw_open_wide", "wide"), performer_add(&actor, "jaw_open", "oh"),
        performer_add(&actor, "lips_funnel", "ajar");
    json_decref(rigged(&actor, NULL, (lk_rigging_options){.table = path.text}));
    assert_gives(&actor, "gapeLeft=0.2 gapeRight=0.2", "ajar");
    assert_gives(&actor, "gapeLeft=0.6 gapeRight=0.6", "oh");
    assert_gives(&actor, "gapeLeft gapeRight", "wide");
    lk_actor_free(&actor);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_shot_list_gives_all_of_arkit_but_the_tongue),
                                       cmocka_unit_test(what_was_scanned_is_left_alone_and_is_stored),
                                       cmocka_unit_test(halves_add_up_and_keep_to_their_sides),
                                       cmocka_unit_test(combinations_give_back_their_scans),
                                       cmocka_unit_test(other_names_are_known_and_unknown_ones_are_halved),
                                       cmocka_unit_test(joints_share_every_vertex_smoothly),
                                       cmocka_unit_test(the_lower_teeth_go_with_the_bone),
                                       cmocka_unit_test(weights_and_pose_come_back_from_noisy_vertices),
                                       cmocka_unit_test(a_faulty_table_is_refused_by_its_key),
                                       cmocka_unit_test(a_table_of_ones_own_names_its_own_controls)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
