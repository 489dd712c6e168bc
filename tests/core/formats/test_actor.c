#include "core/formats/actor.h"
#include "core/formats/animation.h"
#include "core/formats/obj.h"
#include "core/formats/ply.h"
#include "tests/support/puppet.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

enum { SMILE, SMILE_LEFT, JAW_OPEN, VERTICES = PUPPET_SIDE * PUPPET_SIDE + 4 };

static lk_error err;

static void an_actor_comes_back_as_it_was_written(void **state) {
    (void)state;
    lk_actor made, read;
    puppet_make(&made);
    puppet_write(scratch_path("whole").text);
    assert_true(lk_is_actor(scratch_path("whole").text) && !lk_is_actor(scratch_path("whole/maps").text));
    assert_ok(lk_actor_read(&read, scratch_path("whole/actor.json").text, &err), &err);
    lk_actor_pose pose = lk_actor_at_rest;
    pose.weights[SMILE] = 0.5f, pose.weights[JAW_OPEN] = 0.25f;
    lk_vec3 expected[VERTICES], found[VERTICES];
    lk_actor_deform(found, &read, &pose);
    // The in-between is half on, and the corrective an eighth.
    assert_near(found[0].x, -80 + 0.5 + 0.125, 1e-4);
    assert_near(found[0].y, -105, 1e-4);
    assert_near(found[0].z, 5, 1e-4);
    pose.turns_deg[LK_JOINT_NECK].y = 20, pose.turns_deg[LK_JOINT_LEFT_EYE].x = 10;
    lk_actor_deform(expected, &made, &pose);
    lk_actor_deform(found, &read, &pose);
    assert_memory_equal(expected, found, sizeof found);
    assert_memory_equal(made.shapes[SMILE_LEFT].map_shares, read.shapes[SMILE_LEFT].map_shares,
                        VERTICES * sizeof(float));
    assert_memory_equal(made.head.regions, read.head.regions, VERTICES);
    assert_string_equal(read.head.parts[1].name, "eye");
    assert_near(read.head.parts[1].color.z, 0.8, 1e-7);
    lk_actor_free(&made);
    lk_actor_free(&read);
}

static void the_meshes_are_the_templates_alone(void **state) {
    (void)state;
    lk_actor made;
    lk_obj obj;
    lk_polygons polygons;
    lk_mesh smile;
    puppet_make(&made);
    puppet_write(scratch_path("meshes").text);
    assert_ok(lk_obj_read_polygons(&obj, &polygons, scratch_path("meshes/neutral.obj").text, &err), &err);
    assert_ok(lk_ply_read(&smile, scratch_path("meshes/shapes/smile.ply").text, &err), &err);
    assert_int_equal(polygons.face_count, made.template_face_count);
    assert_memory_equal(polygons.corners, made.head.polygons.corners,
                        4 * polygons.face_count * sizeof(lk_face_corner));
    assert_memory_equal(polygons.uvs, made.head.polygons.uvs, made.template_uv_count * sizeof(lk_vec2));
    assert_int_equal(smile.vertex_count, VERTICES - 4);
    assert_memory_equal(smile.triangles, polygons.mesh.triangles, smile.triangle_count * sizeof(lk_triangle));
    assert_near(smile.positions_mm[0].z, 10, 1e-5);
    lk_obj_free(&obj);
    lk_polygons_free(&polygons);
    lk_mesh_free(&smile);
    lk_actor_free(&made);
}

// Each damaged copy is refused by name, or else can be used.
static void fuzz(const char *path, void (*use)(void)) {
    size_t size;
    char *whole = read_bytes(path, &size), *bytes = malloc(size + 64);
    test_random random = {7};
    for (int round = 0; round < 200; round++) {
        memcpy(bytes, whole, size);
        write_bytes(path, bytes, mutate_bytes(bytes, size, size + 64, &random));
        use();
    }
    write_bytes(path, whole, size);
    free(whole);
    free(bytes);
}

static int refusals;

static void use_actor(void) {
    lk_actor actor;
    lk_vec3 positions[VERTICES];
    if (lk_actor_read(&actor, scratch_path("damaged").text, &err)) {
        assert_contains(err.message, "damaged/actor.");
        refusals++;
        return;
    }
    lk_actor_deform(positions, &actor, &lk_actor_at_rest);
    lk_mesh_normals(positions, &actor.head.polygons.mesh);
    lk_actor_free(&actor);
}

static void a_damaged_actor_is_refused(void **state) {
    (void)state;
    puppet_write(scratch_path("damaged").text);
    refusals = 0;
    fuzz(scratch_path("damaged/actor.json").text, use_actor);
    fuzz(scratch_path("damaged/actor.bin").text, use_actor);
    assert_between(refusals, 200, 399);
}

static lk_status read_sheet(lk_actor_pose *pose, const char *text, double time_s) {
    lk_actor actor;
    lk_animation animation;
    puppet_make(&actor);
    if (text) write_text(scratch_path("weights.csv").text, text);
    const lk_status status =
        lk_animation_read(&animation, scratch_path("weights.csv").text, &actor, 25, &err);
    lk_animation_at(pose, &animation, time_s);
    lk_animation_free(&animation);
    lk_actor_free(&actor);
    return status;
}

static void weights_are_read_as_people_save_them(void **state) {
    (void)state;
    const char *const sheets[] = {
        "time_s,smile,head.y_deg\n0,0,0\n0.08,1,20\n",
        "\xef\xbb\xbf"
        "Frame;SMILE;Head.Y_deg;\r\n101;0,0;0;\r\n;;;\r\n103;1,0;20\r\n\r\n",
        "\"smile\"\thead.y_deg\ttongueOut\n0\t0\t1\n 0.5 \t10\t1\n1\t20\t1",
        "Timecode,BlendShapeCount,Smile,HeadYaw,LeftEyeYaw\n23:59:59:24.000,61,0,0,1\n"
        "23:59:59:24.000,61,0,0,1\n00:00:00:01.000,61,1,-0.349066,1\n"};
    for (size_t i = 0; i < sizeof sheets / sizeof *sheets; i++) {
        lk_actor_pose pose;
        assert_ok(read_sheet(&pose, sheets[i], 0.02), &err);
        assert_near(pose.weights[SMILE], 0.25, 1e-5);
        assert_near(pose.turns_deg[LK_JOINT_HEAD].y, 5, 1e-4);
        assert_near(pose.turns_deg[LK_JOINT_LEFT_EYE].y, 0, 0);
    }
}

static void use_sheet(void) {
    lk_actor_pose pose;
    if (read_sheet(&pose, NULL, 0.01)) assert_contains(err.message, "weights.csv");
    assert_between(pose.weights[SMILE], -10, 10);
}

static void faulty_weights_are_refused(void **state) {
    (void)state;
    lk_actor_pose pose;
    assert_fails(read_sheet(&pose, "frame,smiel\n1,0\n", 0), LK_BAD_INPUT, &err, "weights.csv: column 2",
                 "smiel");
    assert_fails(read_sheet(&pose, "jawOpen_50\n1\n", 0), LK_BAD_INPUT, &err, "follows other shapes");
    assert_fails(read_sheet(&pose, "smile,Smile\n1,0\n", 0), LK_BAD_INPUT, &err, "two columns");
    assert_fails(read_sheet(&pose, "smile\n0\n85\n", 0), LK_BAD_INPUT, &err, "row 3", "85");
    assert_fails(read_sheet(&pose, "frame,smile\n1,0,5\n", 0), LK_BAD_INPUT, &err, "more fields");
    assert_fails(read_sheet(&pose, "frame,smile\n2,0\n1,0\n", 0), LK_BAD_INPUT, &err, "row 3", "not after");
    assert_fails(read_sheet(&pose, "tongueOut\n1\n", 0), LK_BAD_INPUT, &err, "no column");
    assert_fails(read_sheet(&pose, "smile\n", 0), LK_BAD_INPUT, &err, "0 rows");
    write_text(scratch_path("weights.csv").text,
               "Timecode,smile,\"jawOpen\"\r\n10:00:00:59.5,0.1,0\r\n10:00:01:00.5,1,0.25\r\n");
    fuzz(scratch_path("weights.csv").text, use_sheet);
}

static void an_animation_comes_back_and_turns_the_short_way(void **state) {
    (void)state;
    lk_actor actor;
    lk_animation animation;
    lk_actor_pose pose = lk_actor_at_rest;
    puppet_make(&actor);
    assert_ok(lk_animation_create(&animation, &actor, 2, &err), &err);
    for (int key = 0; key < 2; key++) {
        pose.placement.rotation = lk_rotation_from_degrees((lk_vec3){20, key ? -170 : 170, -30});
        pose.placement.translation_mm.z = (float)(8 * key), pose.weights[JAW_OPEN] = (float)key;
        lk_animation_set(&animation, key, key, &pose);
    }
    assert_ok(lk_animation_write(scratch_path("weights.csv").text, &animation, &actor, &err), &err);
    assert_ok(read_sheet(&pose, NULL, 0.25), &err);
    const lk_vec3 angles_deg = lk_rotation_degrees(pose.placement.rotation);
    assert_near(lk_length(lk_sub(angles_deg, (lk_vec3){20, 175, -30})), 0, 1e-3);
    assert_near(pose.placement.translation_mm.z, 2, 1e-5);
    assert_near(pose.weights[JAW_OPEN], 0.25, 1e-5);
    lk_animation_free(&animation);
    lk_actor_free(&actor);
}

static void no_name_is_a_formula(void **state) {
    (void)state;
    lk_actor actor;
    lk_animation made, read;
    lk_actor_pose pose = lk_actor_at_rest;
    const test_path path = scratch_path("formula.csv");
    puppet_make(&actor);
    (void)snprintf(actor.shapes[SMILE].name, LK_ACTOR_NAME_BYTES, "=SUM(1,2)");
    pose.weights[SMILE] = 0.5f;
    assert_ok(lk_animation_create(&made, &actor, 1, &err), &err);
    lk_animation_set(&made, 0, 0, &pose);
    assert_ok(lk_animation_write(path.text, &made, &actor, &err), &err);
    char *text = read_bytes(path.text, NULL);
    assert_contains(text, ",\"'=SUM(1,2)\"");
    assert_ok(lk_animation_read(&read, path.text, &actor, 25, &err), &err);
    lk_animation_at(&pose, &read, 0);
    assert_near(pose.weights[SMILE], 0.5, 0);
    free(text), lk_animation_free(&made), lk_animation_free(&read), lk_actor_free(&actor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_actor_comes_back_as_it_was_written),
        cmocka_unit_test(the_meshes_are_the_templates_alone),
        cmocka_unit_test(a_damaged_actor_is_refused),
        cmocka_unit_test(weights_are_read_as_people_save_them),
        cmocka_unit_test(faulty_weights_are_refused),
        cmocka_unit_test(no_name_is_a_formula),
        cmocka_unit_test(an_animation_comes_back_and_turns_the_short_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
