// Exports, read back here. test_programs.c gives them to other programs.
#include "render/export/export.h"

#include "core/file.h"
#include "core/formats/actor.h"
#include "core/formats/obj.h"
#include "core/formats/ply.h"
#include "core/geometry/uv.h"
#include "core/image/srgb.h"
#include "render/asset/open.h"
#include "render/export/clip.h"
#include "render/export/head/head.h"
#include "tests/support/dome.h"
#include "tests/support/live.h"
#include "tests/support/pictures.h"
#include "tests/support/puppet.h"

#include <string.h>
#include <unistd.h>

static test_path puppet, dome, scan;
static lk_actor actor; // the puppet

static int set_up(void **state) {
    (void)state;
    puppet_write((puppet = scratch_path("puppet")).text);
    dome_write((dome = scratch_path("dome")).text);
    scan = write_head_scan("scan");
    puppet_make(&actor);
    return 0;
}

static int tear_down(void **state) { return (void)state, lk_actor_free(&actor), 0; }

// A file's own values, with no curve undone.
static lk_vec3 texel_of(const char *name, int x, int y) {
    lk_image image = read_image(scratch_path("%s", name).text, &(lk_photo_options){.linear = true});
    const size_t at = lk_image_index(&image, x, y);
    const lk_vec3 value = image.channels == 3 ? lk_image_get3(&image, at) : (lk_vec3){.x = image.pixels[at]};
    lk_image_free(&image);
    return value;
}

static bool file_holds(const char *name, const char *part) {
    size_t size;
    char *bytes = read_bytes(scratch_path("%s", name).text, &size);
    const bool found = memmem(bytes, size, part, strlen(part));
    free(bytes);
    return found;
}

static json_t *read_manifest(const char *folder) {
    json_t *root = json_load_file(scratch_path("%s/manifest.json", folder).text, 0, NULL);
    assert_non_null(root);
    return root;
}

// The bump is steepest 12 mm above its middle, where its slope is 4 / 12 / sqrt(e).
enum { MIDDLE = PUPPET_MAP_SIZE / 2, ABOVE = MIDDLE - 4 };
#define ABOVE_Y 0.196f

static void green_is_up_unless_asked_and_only_colours_are_srgb(void **state) {
    (void)state;
    export_to("up.usda", puppet.text, (lk_export_options){0});
    export_to("down.usda", puppet.text, (lk_export_options){.normal_down = true});
    assert_near(texel_of("up_usda/film/normal_specular.png", MIDDLE, ABOVE).y, 0.5f + ABOVE_Y / 2, 0.002);
    assert_near(texel_of("up_usda/film/normal_red.png", MIDDLE, ABOVE).y, 0.5f + ABOVE_Y / 2, 0.002);
    assert_near(texel_of("down_usda/film/normal_specular.png", MIDDLE, ABOVE).y, 0.5f - ABOVE_Y / 2, 0.002);
    assert_near(texel_of("down_usda/maps/normal_down.png", MIDDLE, ABOVE).y, 0.5f - ABOVE_Y / 2, 0.004);
    assert_near(texel_of("down_usda/maps/normal.png", MIDDLE, ABOVE).y, 0.5f + ABOVE_Y / 2, 0.004);
    assert_near(texel_of("up_usda/film/normal_displaced.png", MIDDLE, ABOVE).y, 0.5f, 0.01); // counted once
    assert_near(texel_of("up_usda/maps/color.png", 0, 0).x, lk_srgb_from_linear(0.6f), 0.003);
    const lk_vec3 packed = texel_of("up_usda/maps/packed.png", 0, 0);
    assert_near(lk_length(lk_sub(packed, (lk_vec3){1, sqrtf(0.3f), 0.35f})), 0, 0.004);
    assert_true(file_holds("up_usda/maps/color.png", "sRGB"));
    assert_false(file_holds("up_usda/maps/packed.png", "sRGB") ||
                 file_holds("up_usda/maps/normal.png", "gAMA"));
}

static void film_has_signed_displacement_and_either_colour_space(void **state) {
    (void)state;
    export_to("aces.obj", puppet.text, (lk_export_options){.acescg = true});
    assert_near(texel_of("aces_obj/film/displacement.exr", 0, 0).x, 0, 1e-6);
    assert_near(texel_of("aces_obj/film/displacement.exr", MIDDLE, MIDDLE).x, 3.945, 0.01);
    // sRGB's red in ACEScg is (0.613, 0.070, 0.021), and both have white at 1.
    const lk_vec3 change = texel_of("aces_obj/film/expressions/smile/albedo.exr", 0, 0);
    assert_near(lk_length(lk_sub(change, (lk_vec3){0.1226f, 0.014f, 0.0042f})), 0, 5e-4);
    assert_near(texel_of("aces_obj/film/albedo.exr", 0, 0).x, 0.5179, 1e-3);
    assert_true(file_holds("aces_obj/skin.mtlx", "colorspace=\"acescg\""));
}

static int count_files(const char *folder) {
    json_t *list = json_load_file(scratch_path("%s/.likeness-contents.json", folder).text, 0, NULL), *size;
    const char *name;
    int count = 0;
    json_object_foreach(json_object_get(list, "sizes"), name, size) count += json_integer_value(size) >= 0;
    json_decref(list);
    return count;
}

static void the_manifest_lists_every_file_and_arkits_shapes(void **state) {
    (void)state;
    for (int format = 0; format < LK_FORMAT_COUNT; format++) {
        char name[32], folder[32];
        (void)snprintf(name, sizeof name, "all.%s", lk_export_format_names[format]);
        (void)snprintf(folder, sizeof folder, "all_%s", lk_export_format_names[format]);
        export_to(name, puppet.text, (lk_export_options){.levels = 2});
        json_t *root = read_manifest(folder), *file, *arkit = json_object_get(root, "arkit");
        size_t i;
        int inside = 1; // the manifest itself
        json_array_foreach(json_object_get(root, "files"), i, file) {
            const char *path = lk_json_text_of(file, "file");
            assert_true(path_exists(scratch_path("%s/%s", folder, path).text));
            if (strstr(path, ".png") || strstr(path, ".exr"))
                assert_true(lk_json_text_of(file, "color_space")[0]);
            inside += path[0] != '.';
        }
        assert_int_equal(inside, count_files(folder));
        assert_string_equal(lk_json_text_of(root, "units"), format == LK_FORMAT_GLB  ? "m"
                                                            : format < LK_FORMAT_PLY ? "cm"
                                                                                     : "mm");
        assert_string_equal(json_string_value(json_array_get(json_object_get(arkit, "scanned"), 0)),
                            "mouthSmileLeft");
        assert_string_equal(json_string_value(json_array_get(json_object_get(arkit, "derived"), 0)),
                            "jawOpen");
        assert_int_equal(json_array_size(json_object_get(arkit, "missing")), 50);
        assert_between(lk_json_number_of(json_array_get(json_object_get(root, "levels"), 1), "triangles"),
                       100, 514 / 4.0);
        json_decref(root);
    }
}

static void assert_shaped(const lk_mesh *mesh, int shape, float unit_mm) {
    const lk_mesh *rest = &actor.head.polygons.mesh;
    assert_int_equal(mesh->vertex_count, rest->vertex_count);
    assert_int_equal(mesh->triangle_count, rest->triangle_count);
    for (size_t v = 0; v < rest->vertex_count; v++) {
        const lk_vec3 expected_mm =
            lk_add(rest->positions_mm[v], shape < 0 ? (lk_vec3){0} : actor.shapes[shape].offsets_mm[v]);
        assert_near(lk_length(lk_sub(lk_scale(mesh->positions_mm[v], unit_mm), expected_mm)), 0, 1e-4);
    }
}

static void obj_and_ply_keep_the_quads_and_one_numbering(void **state) {
    (void)state;
    const test_path path = export_to("Quads.OBJ", puppet.text, (lk_export_options){.use = LK_FOR_GAMES});
    export_to("quads.Ply", puppet.text, (lk_export_options){0});
    for (int s = -1; s < actor.shape_count; s++) {
        lk_obj obj;
        lk_polygons polygons;
        lk_mesh mesh;
        lk_error err;
        const char *name = actor.shapes[lk_max_int(s, 0)].name;
        assert_ok(lk_obj_read_polygons(&obj, &polygons,
                                       (s < 0 ? path : scratch_path("Quads_OBJ/shapes/%s.obj", name)).text,
                                       &err),
                  &err);
        assert_shaped(&polygons.mesh, s, 10);
        assert_memory_equal(polygons.corners, actor.head.polygons.corners,
                            lk_polygons_corner_count(&polygons) * sizeof(lk_face_corner));
        if (s < 0) assert_ok(lk_obj_read_materials(&obj, path.text, &err), &err);
        if (s < 0) assert_contains(obj.materials[0].map, "Quads_OBJ/maps/color.png");
        assert_ok(
            lk_ply_read(
                &mesh,
                (s < 0 ? scratch_path("quads.Ply") : scratch_path("quads_Ply/shapes/%s.ply", name)).text,
                &err),
            &err);
        assert_shaped(&mesh, s, 1);
        lk_obj_free(&obj), lk_polygons_free(&polygons), lk_mesh_free(&mesh);
    }
    assert_true(file_holds("quads.Ply", "element face 257\n"));
}

static void usd_states_what_importers_would_guess_wrongly(void **state) {
    (void)state;
    export_to("stated.usd", scan.text, (lk_export_options){.use = LK_FOR_GAMES});
    const char *const parts[] = {"metersPerUnit = 0.01\n",       "upAxis = \"Y\"",
                                 "subdivisionScheme = \"none\"", "primvars:tangents",
                                 "sourceColorSpace = \"raw\"",   "bias = (-1, -1, -1, 0)"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) assert_true(file_holds("stated.usd", parts[i]));
    export_to("odd.usda", dome.text, (lk_export_options){.use = LK_FOR_GAMES});
    assert_true(file_holds("odd.usda", "\"" DOME_ODD_NAME "\"]") &&
                file_holds("odd.usda", "color.1002.png@"));
}

static void a_scan_is_whole_in_ply_and_stl(void **state) {
    (void)state;
    lk_mesh whole, read;
    lk_error err;
    size_t size;
    assert_ok(lk_asset_open_mesh(&whole, scan.text, 1, &err), &err);
    assert_ok(lk_ply_read(&read, export_to("scan.ply", scan.text, (lk_export_options){0}).text, &err), &err);
    assert_int_equal(read.vertex_count, whole.vertex_count);
    assert_memory_equal(read.positions_mm, whole.positions_mm, whole.vertex_count * sizeof(lk_vec3));
    assert_memory_equal(read.triangles, whole.triangles, whole.triangle_count * sizeof(lk_triangle));
    assert_true(file_holds("scan.ply", "property uchar red"));
    char *bytes = read_bytes(export_to("scan.stl", scan.text, (lk_export_options){0}).text, &size);
    assert_int_equal(size, 84 + 50 * whole.triangle_count);
    assert_memory_equal(bytes + 84 + 12, &whole.positions_mm[whole.triangles->corner[0]], sizeof(lk_vec3));
    free(bytes);
    free(read_bytes(export_to("scan.stl", scan.text, (lk_export_options){.triangles = 500}).text, &size));
    assert_between((double)size, 84 + 50 * 400, 84 + 50 * 500);
    lk_mesh_free(&whole), lk_mesh_free(&read);
}

typedef struct {
    lk_vec3 point_mm, normal, plain_point_mm, plain_normal;
} surface_point;

// What a head shows at the middle of a triangle, with its maps and without.
static surface_point shown_at(const lk_export_head *head, const lk_texture maps[2], size_t triangle) {
    const lk_polygons *polygons = &head->actor->head.polygons;
    const lk_tangent_frame frame = lk_tangent_frame_at(&head->space, polygons, triangle, 1.0f / 3, 1.0f / 3);
    surface_point out = {.plain_normal = lk_unit(frame.normal)};
    lk_vec2 uv = {0};
    for (int k = 0; k < 3; k++) {
        uv.x += lk_polygons_uv(polygons, triangle, k).x / 3,
            uv.y += lk_polygons_uv(polygons, triangle, k).y / 3;
        out.plain_point_mm = lk_add_scaled(
            out.plain_point_mm, polygons->mesh.positions_mm[polygons->mesh.triangles[triangle].corner[k]],
            1.0f / 3);
    }
    out.point_mm = lk_add_scaled(out.plain_point_mm, out.plain_normal, lk_texture_sample(&maps[0], uv).x);
    out.normal = lk_tangent_decode(frame, lk_texture_sample(&maps[1], uv));
    return out;
}

typedef struct {
    lk_export_source source;
    lk_export_head head;
    lk_texture maps[2];
} reduced;

static void open_reduced(reduced *out, const char *path, size_t budget) {
    lk_error err;
    assert_ok(lk_export_source_open(&out->source, path, true, &lk_one_thread, &err), &err);
    assert_ok(lk_export_head_make(&out->head, &out->source, budget, 1024, &lk_one_thread, &err), &err);
    assert_between((double)out->head.actor->head.polygons.mesh.triangle_count, 0.8 * (double)budget,
                   (double)budget);
    for (int i = 0; i < 2; i++)
        assert_ok(lk_export_head_map(&out->maps[i], &out->head, -1,
                                     i ? LK_BAKED_NORMAL_SPECULAR : LK_BAKED_DISPLACEMENT, &lk_one_thread,
                                     &err),
                  &err);
}

static void close_reduced(reduced *r) {
    lk_texture_free(&r->maps[0]), lk_texture_free(&r->maps[1]);
    lk_export_head_free(&r->head), lk_export_source_free(&r->source);
}

static void add_dome_errors(float sums[2], lk_vec3 p, lk_vec3 normal) {
    const lk_vec3 truth = lk_unit(
        (lk_vec3){0.8f * sinf(p.x / 50) * cosf(p.y / 65), 40.0f / 65 * cosf(p.x / 50) * sinf(p.y / 65), 1});
    sums[0] += fabsf(40 * cosf(p.x / 50) * cosf(p.y / 65) - 40 - p.z),
        sums[1] += lk_length(lk_sub(normal, truth));
}

static void maps_give_back_what_a_budget_takes_from_an_actor(void **state) {
    (void)state;
    reduced r;
    float mapped[2] = {0}, plain[2] = {0};
    open_reduced(&r, dome.text, 100);
    const lk_polygons *polygons = &r.head.actor->head.polygons;
    for (size_t t = 0; t < polygons->face_count; t++) {
        if (polygons->face_parts[t]) continue;
        const surface_point at = shown_at(&r.head, r.maps, t);
        add_dome_errors(mapped, at.point_mm, at.normal),
            add_dome_errors(plain, at.plain_point_mm, at.plain_normal);
    }
    assert_between(mapped[0], 0, 0.4 * plain[0]); // the whole mesh has facets too
    assert_between(mapped[1], 0, 0.4 * plain[1]);
    for (size_t v = 0; v < polygons->mesh.vertex_count; v++)
        assert_near(r.head.actor->shapes[2].offsets_mm[v].y,
                    polygons->mesh.positions_mm[v].y == -100 ? -20 : 0, 0);
    close_reduced(&r);
}

static void a_scans_maps_show_its_own_normals(void **state) {
    (void)state;
    reduced r;
    float mapped = 0, plain = 0;
    open_reduced(&r, scan.text, 400);
    const lk_asset *asset = &r.source.asset;
    for (size_t t = 0; t < r.head.actor->head.polygons.face_count; t++) {
        const surface_point at = shown_at(&r.head, r.maps, t);
        if (at.plain_normal.z < 0.5f) continue; // the views did not see it
        size_t nearest = 0;
        for (size_t v = 0; v < asset->mesh.vertex_count; v++)
            if (lk_length(lk_sub(asset->mesh.positions_mm[v], at.point_mm)) <
                lk_length(lk_sub(asset->mesh.positions_mm[nearest], at.point_mm)))
                nearest = v;
        const int16_t *n = asset->skin[nearest].values + LK_SKIN_NORMALS;
        const lk_vec3 truth = lk_unit((lk_vec3){n[0], n[1], n[2]});
        mapped += lk_length(lk_sub(at.normal, truth)), plain += lk_length(lk_sub(at.plain_normal, truth));
    }
    assert_between(mapped, 0, 0.4 * plain);
    close_reduced(&r);
}

// The tilt along Y that a game draws at a texel of the first tile, with one shape at a weight of 1.
static float wrinkled_tilt(const json_t *row, lk_vec2 at) {
    char name[96];
    const char *mask = lk_json_text_of(row, "mask");
    (void)snprintf(name, sizeof name, "game_glb/%.*s1001.png", (int)strcspn(mask, "<"), mask);
    const lk_vec3 masks = texel_of(name, (int)at.x, (int)at.y);
    const char channel = lk_json_text_of(row, "channel")[0];
    (void)snprintf(name, sizeof name, "game_glb/maps/wrinkle_normal_%.0f.1001.png",
                   lk_json_number_of(row, "map"));
    return (channel == 'R'   ? masks.x
            : channel == 'G' ? masks.y
                             : masks.z) *
           (float)lk_json_number_of(row, "gain") * (2 * texel_of(name, (int)at.x, (int)at.y).y - 1);
}

static void three_wrinkle_maps_give_back_five_expressions(void **state) {
    (void)state;
    export_to("game.glb", dome.text, (lk_export_options){0});
    json_t *root = read_manifest("game_glb");
    const json_t *rows = json_object_get(json_array_get(json_object_get(root, "levels"), 0), "wrinkles");
    assert_int_equal(json_array_size(rows), DOME_EXPRESSIONS);
    for (int shape = 0; shape < DOME_EXPRESSIONS; shape++)
        for (int place = 0; place < DOME_EXPRESSIONS; place++)
            assert_near(wrinkled_tilt(json_array_get(rows, (size_t)shape), dome_wrinkle_texel(place)),
                        shape == place || shape + place == 1 ? 0.287 : 0, 0.01);
    json_decref(root);
}

static void gaze_shapes_take_over_an_eyes_turn(void **state) {
    (void)state;
    lk_actor gazer;
    lk_blendshape *shape;
    lk_clip clip;
    lk_error err;
    puppet_make(&gazer);
    assert_ok(lk_actor_add_shape(&shape, &gazer, "eyeLookOutLeft", &err), &err); // 30 degrees about Y
    write_text(scratch_path("gaze.csv").text, "time_s,eye_left.y_deg\n0,15\n1,40\n");
    assert_ok(lk_clip_read(&clip, scratch_path("gaze.csv").text, &gazer, 1, &err), &err);
    for (int key = 0; key < 2; key++) {
        assert_near(clip.weights[(key + 1) * gazer.shape_count - 1], key ? 1 : 0.5, 1e-6);
        assert_near(lk_rotation_degrees(clip.joints[key].turns[LK_JOINT_LEFT_EYE]).y, key ? 10 : 0, 1e-3);
    }
    lk_clip_free(&clip), lk_actor_free(&gazer);
}

static void the_thread_count_changes_no_byte(void **state) {
    (void)state;
    const lk_export_options options = {.input = dome.text, .triangles = 300};
    json_t *summary;
    lk_error err;
    const test_path one = export_to("one/a.glb", dome.text, options), many = scratch_path("many/a.glb");
    assert_ok(lk_export(&summary, many.text, &options, &(lk_job){.threads = 3}, &err), &err);
    json_decref(summary);
    assert_true(lk_files_are_same(one.text, many.text));
    assert_true(lk_files_are_same(scratch_path("one/a_glb/maps/wrinkle_normal_1.1001.png").text,
                                  scratch_path("many/a_glb/maps/wrinkle_normal_1.1001.png").text));
}

static void assert_refused(const char *name, const char *input, lk_export_options options,
                           const char *cause) {
    const int before = count_entries(scratch_path("guard").text);
    json_t *summary;
    lk_error err;
    options.input = input;
    assert_fails(lk_export(&summary, scratch_path("%s", name).text, &options, &lk_one_thread, &err),
                 LK_BAD_INPUT, &err, cause);
    assert_int_equal(count_entries(scratch_path("guard").text), before);
}

static void only_an_unchanged_export_is_replaced(void **state) {
    (void)state;
    const lk_export_options games = {.use = LK_FOR_GAMES};
    export_to("guard/a.obj", puppet.text, (lk_export_options){.levels = 2});
    const test_path model = export_to("guard/a.obj", puppet.text, games),
                    notes = scratch_path("guard/a_obj/notes.txt");
    assert_int_equal(count_entries(scratch_path("guard").text), 3);
    assert_false(path_exists(scratch_path("guard/a_obj/lod1").text));
    write_text(notes.text, "mine");
    assert_refused("guard/a.obj", puppet.text, games, "notes.txt");
    assert_int_equal(unlink(notes.text), 0);
    write_text(scratch_path("guard/b.mtl").text, "newmtl mine");
    assert_refused("guard/b.obj", puppet.text, games, "b.mtl: is there already");
    size_t size;
    char *text = read_bytes(model.text, &size);
    write_bytes(model.text, text, size - 1);
    free(text);
    assert_refused("guard/a.obj", puppet.text, games, "has been changed");
    assert_refused("scan/mesh.ply", scan.text, (lk_export_options){0}, "is there already");
    assert_refused("puppet/neutral.obj", puppet.text, games, "is there already");
    for (int i = 0; i < 4; i++) export_to(i < 2 ? "guard/c.usdz" : "guard/c.glb", puppet.text, games);
    export_to("guard/a b.stl", puppet.text, (lk_export_options){0});
    export_to("guard/a_b.stl", puppet.text, (lk_export_options){0});
    assert_int_equal(count_entries(scratch_path("guard").text), 12);
}

static void what_cannot_be_done_leaves_nothing(void **state) {
    (void)state;
    const test_path broken = scratch_path("broken"), csv = scratch_path("long.csv");
    write_text(scratch_path("guard/keep").text, "");
    write_text(csv.text, "time_s,smile\n0,0\n50000,1\n");
    puppet_write(broken.text);
    write_text(scratch_path("broken/maps/smile/albedo.exr").text, "cut short");
    assert_refused("guard/x.usda", broken.text, (lk_export_options){0}, "smile/albedo.exr");
    assert_refused("guard/x\ny.usda", puppet.text, (lk_export_options){0}, "line break");
    assert_refused("guard/x.fbx", puppet.text, (lk_export_options){0}, "expected a name that ends in .glb");
    assert_refused("guard/x.glb", scratch_path("scan/mesh.ply").text, (lk_export_options){0}, "is a mesh");
    assert_refused("guard/x.glb", puppet.text, (lk_export_options){.unit = LK_UNIT_CM}, "always in metres");
    assert_refused("guard/x.stl", puppet.text, (lk_export_options){.map_size = 64}, "has no maps");
    assert_refused("guard/x.obj", puppet.text, (lk_export_options){.animation = csv.text}, "no animation");
    assert_refused("guard/x.glb", scan.text, (lk_export_options){.animation = csv.text}, "only an actor");
    assert_refused("guard/x.glb", puppet.text, (lk_export_options){.animation = csv.text}, "at most 250000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(green_is_up_unless_asked_and_only_colours_are_srgb),
        cmocka_unit_test(film_has_signed_displacement_and_either_colour_space),
        cmocka_unit_test(the_manifest_lists_every_file_and_arkits_shapes),
        cmocka_unit_test(obj_and_ply_keep_the_quads_and_one_numbering),
        cmocka_unit_test(usd_states_what_importers_would_guess_wrongly),
        cmocka_unit_test(a_scan_is_whole_in_ply_and_stl),
        cmocka_unit_test(maps_give_back_what_a_budget_takes_from_an_actor),
        cmocka_unit_test(a_scans_maps_show_its_own_normals),
        cmocka_unit_test(three_wrinkle_maps_give_back_five_expressions),
        cmocka_unit_test(gaze_shapes_take_over_an_eyes_turn),
        cmocka_unit_test(the_thread_count_changes_no_byte),
        cmocka_unit_test(only_an_unchanged_export_is_replaced),
        cmocka_unit_test(what_cannot_be_done_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
