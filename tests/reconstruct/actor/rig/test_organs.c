// Eyeballs, lids and teeth.
#include "acquire/virtual/bust/asymmetry.h"
#include "acquire/virtual/bust/loops.h"
#include "acquire/virtual/bust/swatches.h"
#include "core/arkit.h"
#include "core/file.h"
#include "core/formats/obj.h"
#include "core/formats/ply.h"
#include "core/geometry/nearest.h"
#include "core/image/photo.h"
#include "reconstruct/actor/rig/anatomy.h"
#include "reconstruct/actor/rig/cast.h"
#include "tests/support/performer.h"
#include "tests/support/rigged.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

static const char *const sides[] = {"Left", "Right"};

// Random weights of `blink`, with random gazes by shapes and by the joint in turn. `base` stays on.
static void check_lids(const lk_actor *actor, int eye, const char *base, const char *blink) {
    const int trials = getenv("LIKENESS_TEST_FULL") ? 200 : 12;
    const float open_mm2 = rigged_eye(actor, eye, rigged_pose(actor, "%s", base), true).shown_mm2;
    test_random random = {11};
    eye_sight worst = {0};
    assert_between(open_mm2, 110, 260);
    for (int trial = 0; trial < trials; trial++) {
        const float weight = trial % 6 < 2 ? 1 : random_between(&random, 0, 1);
        lk_actor_pose pose = rigged_pose(actor, "%s %s=%f", base, blink, weight);
        for (int axis = 0; axis < 2; axis++) {
            const lk_gaze_shape *gaze = &lk_gaze_shapes[eye][2 * axis + random_below(&random, 2)];
            const float share = lk_min(random_between(&random, 0, 1.3f), 1);
            lk_vec3 *turn_deg = &pose.turns_deg[LK_JOINT_LEFT_EYE + eye];
            if (trial % 2)
                *turn_deg = lk_add_scaled(*turn_deg, gaze->turn_deg, share);
            else
                pose.weights[lk_actor_find_shape(actor, gaze->name)] = share;
        }
        const eye_sight sight = rigged_eye(actor, eye, pose, trial % 12 < 3);
        worst.cut_mm = lk_max(worst.cut_mm, sight.cut_mm),
        worst.gaps_mm2 = lk_max(worst.gaps_mm2, sight.gaps_mm2);
        if (weight == 1) worst.shown_mm2 = lk_max(worst.shown_mm2, sight.shown_mm2);
    }
    // A scanned shape stays as it is, with any slit or cut of its own.
    const eye_sight scanned = lk_actor_find_shape(actor, blink) < actor->expression_count
                                  ? rigged_eye(actor, eye, rigged_pose(actor, "%s %s", base, blink), true)
                                  : (eye_sight){0};
    print_message("%s: cut by %.3f mm (%.3f as scanned), gaps of %.2f mm2, and %.2f of %.0f mm2 show when "
                  "shut (%.2f as scanned)\n",
                  blink, worst.cut_mm, scanned.cut_mm, worst.gaps_mm2, worst.shown_mm2, open_mm2,
                  scanned.shown_mm2);
    assert_between(worst.cut_mm, 0, scanned.cut_mm + 0.05);
    assert_near(worst.gaps_mm2, 0, 1);
    assert_between(worst.shown_mm2, 0, 1.6 * scanned.shown_mm2 + 0.5);
}

static float upper_lid_rises_mm(const lk_actor *actor, const char *controls) {
    lk_vec3 *posed = rigged_vertices(actor, rigged_pose(actor, "%s", controls));
    const float rise_mm = posed[actor->head.landmarks[43]].y - lk_mark_mm(&actor->head, 43).y;
    free(posed);
    return rise_mm;
}

static void derived_lids_follow_the_gaze_and_shut(void **state) {
    (void)state;
    lk_actor actor = performer_actor("neutral");
    json_decref(rigged(&actor, NULL, (lk_rigging_options){0}));
    check_lids(&actor, 1, "", "eyeBlinkRight");
    assert_between(upper_lid_rises_mm(&actor, "eyeLookUpLeft"), 1.5, 4);
    assert_between(upper_lid_rises_mm(&actor, "eyeLookDownLeft"), -6, -3);
    assert_near(upper_lid_rises_mm(&actor, "eye_left.x_deg=15"),
                upper_lid_rises_mm(&actor, "eyeLookDownLeft=0.5"), 1e-3);
    assert_near(upper_lid_rises_mm(&actor, "eye_right.x_deg=15"), 0, 0);
    assert_near(upper_lid_rises_mm(&actor, "eyeBlinkLeft eyeSquintLeft eyeWideLeft"),
                upper_lid_rises_mm(&actor, "eyeBlinkLeft"), 0.01);
    // A gaze shape and the joint turn the ball alike.
    lk_vec3 *shaped = rigged_vertices(&actor, rigged_pose(&actor, "eyeLookOutLeft")),
            *turned = rigged_vertices(&actor, rigged_pose(&actor, "eye_left.y_deg=30"));
    for (size_t v = 0; v < actor.head.polygons.mesh.vertex_count; v++)
        assert_true(lk_length(lk_sub(shaped[v], turned[v])) < 1e-3f);
    free(shaped), free(turned);
    lk_actor_free(&actor);
}

static void eyes_that_were_scanned_shut_can_open(void **state) {
    (void)state;
    lk_actor actor = performer_actor("eyes_closed");
    json_decref(rigged(&actor, NULL, (lk_rigging_options){0}));
    assert_near(rigged_eye(&actor, 0, rigged_pose(&actor, "eyeLookUpLeft eyeWideLeft eyeBlinkLeft=0.5"), true)
                    .shown_mm2,
                0, 2);
    check_lids(&actor, 0, "eyeOpenLeft", "eyeBlinkLeft");
    lk_actor_free(&actor);
}

static lk_vec3 vector_of(const json_t *notes, const char *object, const char *key) {
    double x, y, z;
    assert_int_equal(json_unpack((json_t *)notes, "{s{s[FFF]}}", object, key, &x, &y, &z), 0);
    return (lk_vec3){(float)x, (float)y, (float)z};
}

// The first eye's texture, this share of the way from its middle to its left edge.
static lk_vec3 texture_color(const lk_actor *actor, float share) {
    char path[PATH_MAX];
    lk_photo photo;
    lk_image image;
    lk_error err;
    assert_ok(lk_path_join(path, actor->folder, actor->head.parts[1].texture, &err), &err);
    assert_ok(lk_photo_read(&photo, path, NULL, &err), &err);
    assert_ok(lk_photo_to_image(&image, &photo, &err), &err);
    const lk_vec3 color = lk_image_get3(
        &image, lk_image_index(&image, (int)((1 - share) * (float)image.width / 2), image.height / 2));
    lk_image_free(&image);
    lk_photo_free(&photo);
    return color;
}

static bool is_tooth(const lk_asset *bust, size_t triangle) {
    const lk_vec2 low = lk_swatch_uv(bust, LK_SWATCH_TOOTH, 0, 0),
                  high = lk_swatch_uv(bust, LK_SWATCH_TOOTH, 1, 1), uv = bust->uvs[3 * triangle];
    return uv.x > low.x - 1e-4f && uv.x < high.x + 1e-4f && uv.y < low.y + 1e-4f;
}

// A blue iris that looks 8 degrees to the left. The bust's eyes begin at vertex `first`.
static void write_eye_scan(size_t first) {
    lk_asset bust = performer_pose("neutral");
    const lk_mesh *mesh = &bust.mesh;
    for (size_t i = 0; i < lk_image_area(&bust.albedo); i++) {
        const lk_vec3 color = lk_image_get3(&bust.albedo, i);
        if (color.x < 0.3f && color.y > 0.02f) lk_image_set3(&bust.albedo, i, (lk_vec3){0.05f, 0.1f, 0.25f});
    }
    for (size_t v = first; v < mesh->vertex_count && mesh->positions_mm[v].y > 10; v++) {
        const lk_vec3 centre = lk_bust_lopside(
            lk_times(lk_eye_centre_mm, (lk_vec3){copysignf(1, mesh->positions_mm[v].x), 1, 1}));
        mesh->positions_mm[v] = lk_add(centre, lk_rotate(lk_rotation_from_degrees((lk_vec3){0, 8, 0}),
                                                         lk_sub(mesh->positions_mm[v], centre)));
    }
    performer_scan(scratch_path("neutral").text, &bust);
    lk_asset_free(&bust);
}

// The teeth lie 2 mm lower and farther back than the lips suggest. Gives their front edge.
static lk_vec3 write_mouth_scan(const char *shot, size_t first) {
    lk_asset bust = performer_pose(shot);
    const lk_mesh *mesh = &bust.mesh;
    lk_vec3 bite_mm = {0, INFINITY, -INFINITY};
    for (size_t v = first; v < mesh->vertex_count; v++)
        if (mesh->positions_mm[v].y < 10)
            mesh->positions_mm[v] = lk_add(mesh->positions_mm[v], (lk_vec3){0, -2, -2});
    // The upper teeth come first.
    for (size_t t = 0, count = 0; !count || is_tooth(&bust, t); count += is_tooth(&bust, t++)) {
        const lk_vec3 p = mesh->positions_mm[mesh->triangles[t].corner[0]];
        if (is_tooth(&bust, t) && fabsf(p.x) < 8)
            bite_mm.y = lk_min(bite_mm.y, p.y), bite_mm.z = lk_max(bite_mm.z, p.z);
    }
    performer_scan(scratch_path("%s", shot).text, &bust);
    lk_asset_free(&bust);
    return bite_mm;
}

static void eyes_and_teeth_are_found_in_the_scans(void **state) {
    (void)state;
    lk_actor actor = performer_actor("neutral");
    write_eye_scan(actor.template_vertex_count);
    (void)write_mouth_scan("smile_open", actor.template_vertex_count);
    const lk_vec3 bite_mm = write_mouth_scan("jaw_open", actor.template_vertex_count);
    for (const char *const *name = LK_NAMES("smile_open", "jaw_open", "eyes_closed", "eyes_up", "eyes_down");
         *name; name++)
        performer_add(&actor, *name, *name);
    json_t *notes = rigged(&actor,
                           (const char *[]){scratch_path("neutral").text, scratch_path("smile_open").text,
                                            scratch_path("jaw_open").text, NULL, NULL, NULL},
                           (lk_rigging_options){0});
    const lk_vec3 off_mm = lk_sub(actor.joints_mm[LK_JOINT_LEFT_EYE], lk_bust_lopside(lk_eye_centre_mm)),
                  gaze = vector_of(notes, "eye_left", "gaze");
    const double radius_mm = lk_json_number_of(json_object_get(notes, "eye_left"), "radius_mm");
    const lk_vec3 teeth_off_mm = lk_sub(vector_of(notes, "bite", "at_mm"), bite_mm);
    print_message("the eye is %.2f mm off, its radius %.2f mm and its gaze %.1f degrees; the teeth are off "
                  "by %.2f mm up and %.2f mm ahead\n",
                  lk_length(off_mm), radius_mm, asinf(gaze.x) * 180 / LK_PI, teeth_off_mm.y, teeth_off_mm.z);
    assert_near(lk_length(off_mm), 0, 0.7);
    assert_near(radius_mm, LK_EYE_RADIUS_MM, 0.6);
    assert_near(asinf(gaze.x) * 180 / LK_PI, 8, 2);
    assert_near(teeth_off_mm.y, 0, 0.7);
    assert_near(teeth_off_mm.z, 0, 1);
    const lk_vec3 iris = texture_color(&actor, 0.24f), white = texture_color(&actor, 0.6f);
    assert_near(iris.z, 0.25, 0.06);
    assert_true(iris.x < 0.1f && white.y > 0.35f);
    assert_int_equal(json_array_size(json_object_get(notes, "warnings")), 0);
    check_lids(&actor, 0, "", "eyeBlinkLeft");
    check_lids(&actor, 1, "", "eyes_closed");
    json_decref(notes);
    lk_actor_free(&actor);
}

// The bust's teeth, upper or lower or both (2), which are not the plain ones.
static lk_mesh bust_teeth(int jaw) {
    lk_asset bust = performer_pose("neutral");
    lk_mesh teeth = bust.mesh;
    teeth.triangle_count = 0;
    for (size_t t = 0, run = 0; t < bust.mesh.triangle_count; t++) {
        run += t && is_tooth(&bust, t - 1) && !is_tooth(&bust, t);
        if (is_tooth(&bust, t) && (jaw == 2 || run == (size_t)jaw))
            teeth.triangles[teeth.triangle_count++] = teeth.triangles[t];
    }
    bust.mesh = (lk_mesh){0};
    lk_asset_free(&bust);
    return teeth;
}

static test_path write_cast(const lk_mesh *teeth, float unit_mm, test_random *random) {
    const test_path path = scratch_path("cast %u.PLY", random_bits(random));
    const lk_vec3 turn_deg = {random_between(random, -90, 90), random_between(random, 0, 360),
                              random_between(random, 0, 360)};
    lk_mesh moved = *teeth;
    moved.positions_mm = calloc(teeth->vertex_count, sizeof(lk_vec3));
    for (size_t v = 0; v < teeth->vertex_count; v++)
        moved.positions_mm[v] =
            lk_scale(lk_add(lk_rotate(lk_rotation_from_degrees(turn_deg), teeth->positions_mm[v]), turn_deg),
                     1 / unit_mm);
    lk_error err;
    assert_ok(lk_ply_write(path.text, &moved, &err), &err);
    free(moved.positions_mm);
    return path;
}

// The mean distance from the front teeth of a jaw to the true ones, once those are moved back by `bite_mm`.
static float cast_miss_mm(const lk_mesh *found, const lk_mesh *truth, lk_vec3 bite_mm) {
    lk_nearest_scene *scene;
    lk_nearest near;
    lk_error err;
    float sum_mm = 0, count = 0;
    assert_ok(lk_nearest_scene_create(&scene, truth, &lk_one_thread, &err), &err);
    for (size_t v = 0; v < found->vertex_count; v += 5)
        if (found->positions_mm[v].z > -20 &&
            lk_nearest_find(&near, scene, lk_add(found->positions_mm[v], bite_mm), INFINITY))
            sum_mm += near.distance_mm, count++;
    lk_nearest_scene_free(scene);
    return sum_mm / count;
}

// `teeth` has the upper, the lower and both.
static void check_casts(lk_mesh teeth[3], lk_vec3 bite_mm, int trials) {
    test_random random = {2};
    float worst_mm = 0;
    lk_error err;
    for (int trial = 0; trial < trials; trial++) {
        const int form = trial % 3; // both in one file, one file each, or the upper alone
        const test_path first = write_cast(&teeth[form ? LK_UPPER : 2], form ? 1 : 1000, &random),
                        second = write_cast(&teeth[LK_LOWER], 10, &random);
        lk_polygons jaws[2];
        assert_ok(lk_casts_read(jaws, (const char *[]){first.text, form == 1 ? second.text : NULL},
                                &lk_one_thread, &err),
                  &err);
        assert_int_equal(jaws[LK_LOWER].face_count > 0, form < 2);
        for (int jaw = 0; jaw < 1 + (form < 2); jaw++)
            worst_mm = lk_max(worst_mm, cast_miss_mm(&jaws[jaw].mesh, &teeth[jaw], bite_mm));
        lk_polygons_free(&jaws[0]), lk_polygons_free(&jaws[1]);
    }
    print_message("casts lie within %.2f mm of their places\n", worst_mm);
    assert_near(worst_mm, 0, 1);
}

static void a_cast_in_any_pose_is_put_in_the_mouth(void **state) {
    (void)state;
    lk_mesh teeth[3] = {bust_teeth(LK_UPPER), bust_teeth(LK_LOWER), bust_teeth(2)};
    check_casts(teeth, (lk_vec3){0, -35.4f, 69.4f}, getenv("LIKENESS_TEST_FULL") ? 12 : 1);
    test_random random = {4};
    lk_actor actor = performer_actor("neutral");
    json_t *notes = rigged(
        &actor, NULL, (lk_rigging_options){.teeth = {write_cast(&teeth[LK_UPPER], 25.4f, &random).text}});
    assert_string_equal(lk_json_text_of(notes, "teeth_upper"), "cast");
    assert_string_equal(lk_json_text_of(notes, "teeth_lower"), "plain");
    lk_error err;
    lk_mesh face = lk_actor_template_mesh(&actor, actor.head.polygons.mesh.positions_mm);
    face.triangle_count = 8000;
    assert_fails(
        lk_rigging_check(&(lk_rigging_options){.teeth = {write_cast(&face, 3.5f, &random).text}}, &err),
        LK_BAD_INPUT, &err, ".PLY", "upper teeth");
    assert_fails(
        lk_rigging_check(&(lk_rigging_options){.teeth = {write_cast(&teeth[0], 0.1f, &random).text}}, &err),
        LK_BAD_INPUT, &err, ".PLY", "size of a jaw");
    json_decref(notes);
    lk_actor_free(&actor);
    for (int i = 0; i < 3; i++) lk_mesh_free(&teeth[i]);
}

// ICT's head with its own eyes and teeth, by the ranges of vertices that its authors publish.
static lk_actor read_ict(void) {
    const test_path paths[] = {shared_path("data/ict-facekit/generic_neutral_mesh.obj"),
                               shared_path("data/ict-facekit/eyeBlink_L.obj"),
                               shared_path("data/ict-facekit/jawOpen.obj")};
    char *marks = read_bytes(shared_path("data/ict-facekit/landmarks68.txt").text, NULL), *at = marks;
    const size_t ends[LK_REGION_COUNT] = {11248, 13294, 14062, 21451, 0, 23021, 24591, 26719};
    lk_obj objs[3];
    lk_polygons polygons;
    lk_template head;
    lk_actor actor;
    lk_error err;
    assert_ok(lk_obj_read_polygons(&objs[0], &polygons, paths[0].text, &err), &err);
    assert_ok(lk_template_create(&head, &polygons, &err), &err);
    for (head.part_count = 0; head.part_count < objs[0].material_count; head.part_count++)
        head.parts[head.part_count] =
            (lk_head_part){.name = "part", .baked = head.part_count < 2, .clear = head.part_count >= 8};
    for (int i = 0; i < LK_LANDMARK_COUNT; i++) head.landmarks[i] = (uint32_t)strtol(at, &at, 10);
    assert_ok(lk_actor_create(&actor, &head, &err), &err);
    for (int e = 0; e < 2; e++) {
        lk_blendshape *shape;
        assert_ok(lk_obj_read(&objs[e + 1], paths[e + 1].text, &err), &err);
        assert_ok(lk_actor_add_shape(&shape, &actor, e ? "jawOpen" : "eyeBlink_L", &err), &err);
        shape->expression = actor.expression_count++;
        for (size_t v = 0; v < actor.template_vertex_count; v++)
            shape->offsets_mm[v] =
                lk_scale(lk_sub(objs[e + 1].mesh.positions_mm[v], objs[0].mesh.positions_mm[v]), 10);
    }
    for (size_t v = 0, region = 0; v < actor.template_vertex_count; v++) {
        while (v >= ends[region]) region++;
        actor.head.regions[v] = (uint8_t)(region + (region == LK_REGION_UPPER_JAW &&
                                                    lk_length(actor.shapes[1].offsets_mm[v]) > 1));
        actor.head.polygons.mesh.positions_mm[v] = lk_scale(objs[0].mesh.positions_mm[v], 10);
    }
    for (int i = 0; i < 3; i++) lk_obj_free(&objs[i]);
    free(marks);
    return actor;
}

// Its teeth, with their roots, and its gums and tongue.
static lk_mesh ict_teeth(const lk_actor *actor, int jaw) {
    const lk_mesh *mesh = &actor->head.polygons.mesh;
    lk_mesh teeth = {mesh->vertex_count, 0, mesh->positions_mm,
                     calloc(mesh->triangle_count, sizeof(lk_triangle))};
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const int region = actor->head.regions[mesh->triangles[t].corner[0]] - LK_REGION_UPPER_JAW;
        if (region >= 0 && region < 2 && (jaw == 2 || region == jaw))
            teeth.triangles[teeth.triangle_count++] = mesh->triangles[t];
    }
    return teeth;
}

static void a_template_keeps_its_own_eyes_and_teeth(void **state) {
    (void)state;
    lk_actor actor = read_ict();
    json_decref(rigged(&actor, NULL, (lk_rigging_options){0}));
    assert_int_equal(actor.head.polygons.mesh.vertex_count, actor.template_vertex_count);
    assert_near(actor.joints_mm[LK_JOINT_LEFT_EYE].x - actor.joints_mm[LK_JOINT_RIGHT_EYE].x, 63.9, 2);
    for (int eye = 0; eye < 2; eye++) {
        char blink[32];
        (void)snprintf(blink, sizeof blink, "eyeBlink%s", sides[eye]);
        assert_int_equal(lk_actor_shape_origin(&actor, blink), eye ? LK_ORIGIN_DERIVED : LK_ORIGIN_SCANNED);
        check_lids(&actor, eye, "", blink);
    }
    lk_mesh teeth[3] = {ict_teeth(&actor, LK_UPPER), ict_teeth(&actor, LK_LOWER), ict_teeth(&actor, 2)};
    lk_vec3 bite_mm = {0, INFINITY, -INFINITY};
    for (size_t v = 17039; v < 21451; v++) {
        const lk_vec3 p = actor.head.polygons.mesh.positions_mm[v];
        if (actor.head.regions[v] == LK_REGION_UPPER_JAW && fabsf(p.x) < 8)
            bite_mm.y = lk_min(bite_mm.y, p.y), bite_mm.z = lk_max(bite_mm.z, p.z);
    }
    if (getenv("LIKENESS_TEST_FULL")) check_casts(teeth, bite_mm, 6);
    for (int i = 0; i < 3; i++) free(teeth[i].triangles);
    lk_actor_free(&actor);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(derived_lids_follow_the_gaze_and_shut),
                                       cmocka_unit_test(eyes_that_were_scanned_shut_can_open),
                                       cmocka_unit_test(eyes_and_teeth_are_found_in_the_scans),
                                       cmocka_unit_test(a_cast_in_any_pose_is_put_in_the_mouth),
                                       cmocka_unit_test(a_template_keeps_its_own_eyes_and_teeth)};
    return cmocka_run_group_tests(tests, performer_begin, performer_end);
}
