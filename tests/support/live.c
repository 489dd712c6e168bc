#include "tests/support/live.h"

#include "core/formats/ply.h"
#include "core/image/srgb.h"
#include "core/image/write.h"
#include "core/look.h"
#include "core/memory.h"
#include "render/asset/open.h"
#include "render/scene/portrait.h"
#include "render/stereo/anaglyph.h"
#include "tests/support/mummer.h"
#include "tests/support/pictures.h"
#include "tests/support/subject.h"

#include <stdio.h>

enum { VIEW_WIDTH = 150, VIEW_HEIGHT = 200, SAMPLES = 4 };

static lk_vec3 ripple(lk_vec3 at_mm, float length_mm) {
    const lk_vec3 p = lk_scale(at_mm, 2 * LK_PI / length_mm);
    return (lk_vec3){sinf(p.x + 0.7f * p.y), sinf(p.y - 0.6f * p.x), sinf(p.z + 0.3f * p.y)};
}

static lk_vec3 map_value(lk_map map, lk_vec3 at_mm, lk_vec3 normal) {
    const lk_vec3 blotch = ripple(at_mm, 47);
    if (map == LK_MAP_ALBEDO) return lk_add_scaled((lk_vec3){0.55f, 0.33f, 0.22f}, blotch, 0.08f);
    if (map == LK_MAP_SPECULAR) return (lk_vec3){0.05f + 0.02f * blotch.x, 0, 0};
    if (map == LK_MAP_ROUGHNESS) return (lk_vec3){0.28f + 0.06f * blotch.y, 0, 0};
    if (map == LK_MAP_CONFIDENCE) return (lk_vec3){1, 0, 0};
    return lk_unit(
        lk_add_scaled(normal, ripple(at_mm, 21 + 6 * (float)(map - LK_MAP_NORMAL_SPECULAR)), 0.15f));
}

static void write_view(const char *name, lk_scan_view *view, const lk_mesh *mesh, const lk_vec3 *normals,
                       const lk_ray_scene *rays) {
    const lk_lens lens = lk_camera_lens(&view->camera);
    lk_image maps[LK_MAP_COUNT];
    lk_error err;
    for (lk_map map = 0; map < LK_MAP_COUNT; map++)
        maps[map] = ramp_image(VIEW_WIDTH, VIEW_HEIGHT, (float[]){0, 0, 0}, 0);
    for (int y = 0; y < VIEW_HEIGHT; y++)
        for (int x = 0; x < VIEW_WIDTH; x++) {
            const lk_vec3 ray = lk_lens_ray(&lens, (float)x, (float)y);
            lk_hit hit;
            if (!lk_ray_cast(&hit, rays, lens.eye_mm, ray)) continue;
            const lk_vec3 normal = normals[mesh->triangles[hit.triangle].corner[0]];
            for (lk_map map = 0; map < LK_MAP_COUNT; map++)
                lk_image_set3(&maps[map], lk_image_index(&maps[map], x, y),
                              map_value(map, lk_add_scaled(lens.eye_mm, ray, hit.distance), normal));
        }
    for (lk_map map = 0; map < LK_MAP_COUNT; map++) {
        if (map == LK_MAP_SPECULAR || map == LK_MAP_ROUGHNESS || map == LK_MAP_CONFIDENCE)
            maps[map].channels = 1;
        view->has_map[map] = map != LK_MAP_FLAT && map != LK_MAP_SINGLE_SCATTER;
        if (view->has_map[map])
            assert_ok(lk_image_write_exr(
                          scratch_path("%s/views/%s/%s.exr", name, view->name, lk_map_name(map)).text,
                          &maps[map], &err),
                      &err);
        lk_image_free(&maps[map]);
    }
}

test_path write_head_scan(const char *name) {
    static lk_scan scan;
    lk_asset head = head_subject(1);
    lk_ray_scene *rays;
    lk_vec3 *normals;
    lk_error err;
    scan = (lk_scan){.view_count = 2, .views = {{"left", .roughness = 0.2f}, {"right", .roughness = 0.2f}}};
    assert_ok(LK_ALLOCATE(normals, head.mesh.vertex_count, &err), &err);
    lk_mesh_normals(normals, &head.mesh);
    assert_ok(lk_ray_scene_create(&rays, &head.mesh, &lk_one_thread, &err), &err);
    for (int v = 0; v < 2; v++) {
        scan.views[v].camera =
            lk_camera_look_at((lk_vec3){v ? 420 : -420, 0, 900}, (lk_vec3){0}, VIEW_WIDTH, VIEW_HEIGHT, 820);
        scan.views[v].camera.distortion[0] = -0.3;
        write_view(name, &scan.views[v], &head.mesh, normals, rays);
    }
    assert_ok(lk_ply_write(scratch_path("%s/mesh.ply", name).text, &head.mesh, &err), &err);
    assert_ok(lk_scan_write(scratch_path("%s/scan.json", name).text, &scan, &err), &err);
    lk_ray_scene_free(rays);
    free(normals);
    lk_asset_free(&head);
    return scratch_path("%s", name);
}

static test_path write_probe(void) {
    const test_path path = scratch_path("window.exr");
    const lk_vec3 window = lk_unit((lk_vec3){0.8f, 0.4f, 0.5f});
    lk_image probe = ramp_image(96, 48, (float[]){0, 0, 0}, 0);
    lk_error err;
    for (int y = 0; y < probe.height; y++)
        for (int x = 0; x < probe.width; x++) {
            const lk_vec3 toward = lk_probe_direction(&probe, (float)x, (float)y);
            const float glow = 8 * lk_smoothstep(0.85f, 0.95f, lk_dot(toward, window));
            lk_image_set3(&probe, lk_image_index(&probe, x, y),
                          (lk_vec3){0.2f + glow, 0.25f + glow, 0.4f + 0.2f * toward.y + 0.7f * glow});
        }
    assert_ok(lk_image_write_exr(path.text, &probe, &err), &err);
    lk_image_free(&probe);
    return path;
}

static bool named_by(test_path *out, const char *variable) {
    const char *path = getenv(variable);
    if (path) assert_non_null(realpath(path, out->text));
    return path;
}

static float probe_gain(const live_twin *twin) {
    static lk_scan scan;
    lk_framing framing;
    lk_error err;
    const lk_scan *views = twin->asset.look ? NULL : &scan;
    if (views) assert_ok(lk_scan_read(&scan, twin->scan.text, &err), &err);
    assert_ok(lk_framing_find(&framing, &twin->asset, views, &lk_unmoved, lk_framing_front(views), &err),
              &err);
    return lk_portrait_probe_gain(&framing, &twin->sky, lk_unmoved.rotation);
}

static void open_subject(live_twin *twin, const lk_show_options *options) {
    lk_error err;
    assert_ok(lk_show_open(&twin->show, options, (lk_atlas_limits){8192, 24e6}, &lk_one_thread, &err), &err);
    lk_controls_start(&twin->controls, &twin->show, false);
    lk_sliders_start(&twin->sliders, &twin->show);
    assert_ok(lk_asset_open(&twin->asset, twin->scan.text, NULL, &lk_one_thread, &err), &err);
    twin->sky_gain = probe_gain(twin);
    assert_ok(lk_renderer_create(&twin->renderer, &lk_one_thread, &err), &err);
}

static void close_subject(live_twin *twin) {
    lk_renderer_free(twin->renderer);
    lk_asset_free(&twin->asset);
    lk_show_free(&twin->show);
}

int live_twin_open(void **state) {
    static live_twin twin;
    lk_error err;
    const bool real = named_by(&twin.scan, "LIKENESS_TEST_SCAN");
    if (!real) twin.scan = write_head_scan("a <head>");
    if (!named_by(&twin.probe, "LIKENESS_TEST_PROBE")) twin.probe = write_probe();
    const bool large = real || getenv("LIKENESS_TEST_ACTOR");
    twin.width = large ? 400 : 220, twin.height = large ? 440 : 200;
    assert_ok(lk_probe_read(&twin.sky, twin.probe.text, &err), &err);
    open_subject(&twin, &(lk_show_options){twin.scan.text, 1, .probes = {twin.probe.text}});
    *state = &twin;
    return 0;
}

int live_twin_close(void **state) {
    live_twin *twin = *state;
    close_subject(twin);
    lk_image_free(&twin->sky);
    return 0;
}

void live_twin_act(live_twin *twin) {
    close_subject(twin);
    if (!named_by(&twin->scan, "LIKENESS_TEST_ACTOR"))
        mummer_write((twin->scan = scratch_path("an <actor>")).text);
    twin->animation = scratch_path("acting.csv");
    write_text(twin->animation.text,
               "time_s,smile,jawOpen,head.x_deg,head.y_deg,head.z_deg,eye_left.y_deg,pose.x_mm,pose.z_deg\n"
               "0,0,0,0,0,0,0,0,0\n0.5,0.2,0.9,0,0,0,0,0,0\n2,1,0.3,-12,-18,9,36,12,-15\n");
    open_subject(twin, &(lk_show_options){twin->scan.text, 1, .probes = {twin->probe.text},
                                          .animation = twin->animation.text, .weight_count = 1,
                                          .weights = {{"mouthSmileLeft", 0.3f}}});
}

void live_twin_type(live_twin *twin, const char *keys) {
    for (; *keys; keys++)
        if (*keys == 'r')
            lk_controls_reset(&twin->controls), lk_sliders_reset(&twin->sliders);
        else if (!lk_sliders_press(&twin->sliders, (const char[]){*keys, 0}))
            assert_true(lk_controls_press(&twin->controls, (const char[]){*keys, 0}));
}

lk_image read_screen_codes(const char *path) {
    lk_image picture = read_image(path, NULL);
    for (size_t i = 0; i < 3 * lk_image_area(&picture); i++)
        picture.pixels[i] = roundf(255 * lk_srgb_from_linear(picture.pixels[i]));
    return picture;
}

static lk_lamp lamp_of(const live_twin *twin, const lk_live_view *view) {
    const lk_vec3 white = {1, 1, 1};
    lk_placement pose = lk_unmoved;
    assert_true(view->lighting->lamp != (view->lighting->sky != NULL));
    if (view->lighting->lamp) {
        pose.translation_mm = view->lamp_mm;
        return (lk_lamp){LK_LAMP_POINT, lk_scale(white, twin->show.home.lamp_power),
                         .motion = lk_movement_still(pose)};
    }
    pose.rotation = lk_rotation_about((lk_vec3){0, 1, 0}, view->sky_turn_rad);
    return (lk_lamp){LK_LAMP_PROBE, lk_scale(white, twin->sky_gain), .motion = lk_movement_still(pose),
                     .probe = &twin->sky};
}

// Encoded colours from 0 to 1, and alpha.
static lk_image trace(const live_twin *twin, const lk_live_view *view, int index, bool shadows) {
    const lk_viewpoint *from = &view->eyes[index];
    const lk_eye eye = {view->places[index].width,
                        view->places[index].height,
                        lk_movement_still(from->pose),
                        .frustums = {from->frustum, from->frustum},
                        from->frustum,
                        from->frustum};
    const int samples = SAMPLES * (view->lighting->lamp ? 1 : 4) * (twin->width > 220 ? 2 : 1);
    const lk_render_settings settings = {view->shading, LK_PIXEL_BOX,      samples,
                                         samples,       .time_samples = 1, .shadows = shadows};
    lk_render_passes passes;
    lk_error err;
    assert_ok(lk_render(&passes, twin->renderer, &eye, &settings, &lk_one_thread, &err), &err);
    const lk_image picture = passes.color;
    passes.color = (lk_image){0};
    lk_render_passes_free(&passes);
    for (size_t i = 0; i < lk_image_area(&picture); i++) {
        const lk_vec3 c = lk_display_light(&view->display, lk_image_get3(&picture, i));
        lk_image_set3(
            &picture, i,
            (lk_vec3){lk_srgb_from_linear(c.x), lk_srgb_from_linear(c.y), lk_srgb_from_linear(c.z)});
    }
    return picture;
}

static void merge_anaglyph(const lk_image eyes[2], lk_live_stereo stereo) {
    for (size_t i = 0; i < lk_image_area(&eyes[0]); i++) {
        const lk_vec3 left = lk_image_get3(&eyes[0], i), right = lk_image_get3(&eyes[1], i);
        lk_image_set3(&eyes[0], i,
                      stereo == LK_LIVE_ANAGLYPH ? lk_anaglyph_optimized(left, right, LK_ANAGLYPH_GAMMA)
                                                 : lk_anaglyph_plain(left, right));
        lk_image_plane(&eyes[0], 3)[i] *= lk_image_plane(&eyes[1], 3)[i];
    }
}

static void pose_object(lk_object *object, lk_guise *guise, const live_twin *twin) {
    lk_actor_pose pose;
    lk_error err;
    lk_sliders_pose(&pose, &twin->sliders);
    assert_ok(lk_guise_create(guise, twin->asset.look, &pose, &lk_one_thread, &err), &err);
    object->motion = lk_movement_still(pose.placement), object->guise = guise;
    object->shape_count = 1, object->shapes[0] = guise->positions_mm;
}

double live_twin_error(live_twin *twin, const lk_image *live, bool shadows, const char *title) {
    static lk_object object;
    static lk_lamp lamp;
    static const lk_world world = {1, 1, &object, &lamp};
    const lk_live_view view = lk_controls_view(&twin->controls, live->width, live->height);
    const bool anaglyph = view.stereo == LK_LIVE_ANAGLYPH || view.stereo == LK_LIVE_ANAGLYPH_PLAIN;
    lk_image eyes[2] = {0};
    lk_error err;
    object = (lk_object){&twin->asset, lk_skin_material, .motion = lk_movement_still(lk_unmoved)};
    lk_guise guise = {0};
    if (twin->asset.look) pose_object(&object, &guise, twin);
    lamp = lamp_of(twin, &view);
    assert_ok(lk_renderer_set_world(twin->renderer, &world, &lk_one_thread, &err), &err);
    for (int e = 0; e < view.eye_count; e++) eyes[e] = trace(twin, &view, e, shadows);
    if (anaglyph) merge_anaglyph(eyes, view.stereo);
    double sum = 0;
    int count = 0;
    for (int e = 0; e < view.eye_count - anaglyph; e++)
        for (int y = 0; y < eyes[e].height; y++)
            for (int x = 0; x < eyes[e].width; x++)
                for (int c = 0; c < 3 && lk_image_row(&eyes[e], 3, y)[x] > 0.999f; c++, count++)
                    sum += fabsf(255 * lk_image_row(&eyes[e], c, y)[x] -
                                 lk_image_row(live, c, y)[view.places[e].x + x]);
    lk_guise_free(&guise);
    lk_image_free(&eyes[0]), lk_image_free(&eyes[1]);
    assert_true(count > 0.3 * (double)lk_image_area(live)); // a tenth of the picture
    printf("%-44s %5.2f of 255\n", title, sum / count);
    return sum / count;
}
