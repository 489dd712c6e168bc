// Scenes whose radiance is known in closed form.
#include "core/memory.h"
#include "core/optics/scatter.h"
#include "render/trace/trace.h"
#include "tests/support/subject.h"
#include "tests/support/support.h"

enum { SIDE = 129, MIDDLE = SIDE / 2 };

static const lk_job job = {.threads = 2};
static const lk_illumination first_light = {.levels = (const float[]){1, 0}};
static const double matte = 0.5 / M_PI; // an asset without maps, under unit irradiance

typedef struct {
    lk_traced_view view;
    lk_radiance light;
} picture;

// Looks down -Z at the plane z = 0.
static lk_camera overhead(double pixel_mm) {
    return lk_camera_look_at((lk_vec3){0, 0, 1000}, (lk_vec3){0}, SIDE, SIDE, 1000 / pixel_mm);
}

static picture render(const lk_scene *scene, lk_camera camera, lk_illumination illumination,
                      const lk_job *with) {
    picture p;
    lk_error err;
    assert_ok(lk_trace_view(&p.view, scene, &camera, with, &err), &err);
    assert_ok(lk_trace_light(&p.light, &p.view, &illumination, with, &err), &err);
    return p;
}

static void release(picture *p) {
    lk_traced_view_free(&p->view);
    lk_radiance_free(&p->light);
}

static float at(const lk_image *image, int channel, int x, int y) {
    return lk_image_row(image, channel, y)[x];
}

// The plane z = 0 out to `reach_mm` each way, with a map laid over it once. With `wall_mm`, a wall of that
// height stands along x = 0.
static lk_asset floor_subject(float reach_mm, float wall_mm) {
    const lk_vec2 square[4] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    const lk_triangle triangles[4] = {{{0, 1, 2}}, {{0, 2, 3}}, {{4, 5, 6}}, {{4, 6, 7}}};
    lk_asset asset = {0};
    lk_error err;
    assert_ok(lk_mesh_create(&asset.mesh, 8, 4, &err), &err);
    assert_ok(LK_ALLOCATE(asset.uvs, 12, &err), &err);
    for (int i = 0; i < 4; i++) {
        float x = reach_mm * (2 * square[i].x - 1), y = reach_mm * (2 * square[i].y - 1);
        asset.mesh.positions_mm[i] = (lk_vec3){x, y, 0};
        asset.mesh.positions_mm[4 + i] = (lk_vec3){0, y, wall_mm * square[i].x};
        asset.mesh.triangles[i] = triangles[i];
    }
    for (int i = 0; asset.uvs && i < 12; i++) asset.uvs[i] = square[triangles[i / 3].corner[i % 3] % 4];
    if (wall_mm == 0) asset.mesh.triangle_count = 2;
    return asset;
}

static void near_lights_add_by_the_cosine_over_distance_squared(void **state) {
    (void)state;
    lk_asset floor = floor_subject(100, 0);
    const lk_light lights[2] = {{{30, -20, 80}, {1, 2, 3}}, {{-200, 50, 300}, {4, 1, 0.5f}}};
    const float levels[2] = {0.25f, 2};
    picture p = render(&(lk_scene){&floor, lights, 2, .shadows = true, .bounce = true}, overhead(1),
                       (lk_illumination){.levels = levels}, &job);
    for (int y = 0; y < SIDE; y += 7)
        for (int x = 0; x < SIDE; x++)
            for (int c = 0; c < 3; c++) {
                double irradiance = 0;
                for (int l = 0; l < 2; l++) {
                    lk_vec3 offset =
                        lk_sub(lights[l].position_mm, (lk_vec3){(float)(x - MIDDLE), (float)(MIDDLE - y), 0});
                    irradiance +=
                        1e6 * levels[l] * lights[l].intensity[c] * offset.z / pow(lk_length(offset), 3);
                }
                assert_near(at(&p.light.diffuse, c, x, y) / (matte * irradiance), 1, 1e-4);
                assert_near(at(&p.view.passes.depth_mm, 0, x, y), 1000, 1e-3);
                assert_near(at(&p.view.passes.roughness, 0, x, y), 0.3, 1e-6);
            }
    release(&p);
    lk_asset_free(&floor);
}

static void a_ball_has_its_outline_normals_and_highlight(void **state) {
    (void)state;
    lk_asset ball = ball_subject((lk_vec3){0}, 50, 120);
    const lk_light light = {{0, 0, 1050}, {1, 1, 1}};
    const lk_camera camera = overhead(1);
    picture p = render(&(lk_scene){&ball, &light, 1, .shadows = true}, camera, first_light, &job);
    const lk_lens lens = lk_camera_lens(&camera);
    const double outline_px = 1000 * tan(asin(0.05));
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            // Eight rays a pixel. Without them the error would reach 0.5.
            float inside = (float)(outline_px - hypot(x - MIDDLE, y - MIDDLE));
            assert_near(at(&p.view.passes.coverage, 0, x, y), lk_clamp(inside + 0.5f, 0, 1), 0.2);
            if (inside < 1) continue;
            lk_vec3 point_mm = lk_lens_point(&lens, (float)x, (float)y, at(&p.view.passes.depth_mm, 0, x, y));
            lk_vec3 normal =
                lk_image_get3(&p.view.passes.normal, lk_image_index(&p.view.passes.normal, x, y));
            assert_near(lk_length(lk_sub(normal, lk_scale(point_mm, 1.0f / 50))), 0, 0.005);
            assert_true(at(&p.light.diffuse, 0, x, y) > 0); // it does not shadow itself
        }
    // GGX head on: reflectance / (4 pi alpha^2).
    assert_near(at(&p.light.specular, 1, MIDDLE, MIDDLE), 0.028 / (4 * M_PI * 0.09), 1e-5);
    release(&p);
    lk_asset_free(&ball);
}

static void a_shadow_ends_where_similar_triangles_say(void **state) {
    (void)state;
    lk_asset floor = floor_subject(100, 5);
    const lk_light light = {{-1000, 0, 1005}, {1, 1, 1}};
    // Pixels of 0.1 mm, so that most are left to the scouts. Rays start 0.1 mm up, which takes a pixel off
    // the shadow's 5 mm.
    picture p = render(&(lk_scene){&floor, &light, 1, .shadows = true}, overhead(0.1), first_light, &job);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            if (x != MIDDLE && x != MIDDLE + 49)
                assert_int_equal(at(&p.light.diffuse, 0, x, y) == 0, x > MIDDLE && x < MIDDLE + 49);
    release(&p);
    lk_asset_free(&floor);
}

static void a_wall_bounces_by_its_form_factor(void **state) {
    (void)state;
    // A far light on the horizon lights the long wall evenly, and leaves the floor dark.
    const float height_mm = 40;
    lk_asset floor = floor_subject(2000, height_mm);
    const lk_light light = {{1e6f, 0, 1}, {1e6f, 1e6f, 1e6f}};
    picture p = render(&(lk_scene){&floor, &light, 1, .shadows = true, .bounce = true}, overhead(1),
                       first_light, &job);
    for (int x_mm = 15; x_mm <= 55; x_mm += 10) {
        double form_factor = (1 - x_mm / hypot(x_mm, height_mm)) / 2, mean = 0;
        for (int y = 0; y < SIDE; y++) mean += at(&p.light.diffuse, 0, MIDDLE + x_mm, y) / SIDE;
        assert_near(mean / (matte * 0.5 * form_factor), 1, 0.04);
    }
    release(&p);
    lk_asset_free(&floor);
}

static void a_projected_edge_spreads_by_the_skin_profile(void **state) {
    (void)state;
    lk_asset floor = floor_subject(100, 0);
    const double pixel_mm = 0.15, spread = 1.5;
    const lk_camera projector = overhead(pixel_mm);
    lk_image pattern;
    lk_error err;
    assert_ok(lk_image_create(&pattern, SIDE, SIDE, 3, &err), &err);
    for (size_t i = 0; i < 3 * lk_image_area(&pattern); i++) pattern.pixels[i] = i % SIDE > MIDDLE ? 2 : 0;
    picture p =
        render(&(lk_scene){&floor, .projector = &projector, .shadows = true, .subsurface = (float)spread},
               overhead(pixel_mm), (lk_illumination){.pattern = &pattern}, &job);
    for (int c = 0; c < 3; c++)
        for (int x = 0; x < SIDE; x++) {
            double step = x > MIDDLE, expected = step, beyond_mm = (x - MIDDLE - 0.5) * pixel_mm;
            for (int t = 0; t < LK_SKIN_SCATTER_TERMS; t++) {
                lk_scatter_term term = lk_skin_scatter(t);
                expected += term.share[c] * (erfc(-beyond_mm / spread / term.sigma_mm / M_SQRT2) / 2 - step);
            }
            assert_near(at(&p.light.diffuse, c, x, MIDDLE) / (2 * matte), expected, 0.005);
            assert_int_equal(at(&p.light.specular, c, x, MIDDLE) > 1e-3f, x > MIDDLE); // gloss stays sharp
        }
    release(&p);

    // Nothing is lit outside the projector's frame.
    p = render(&(lk_scene){&floor, .projector = &projector}, overhead(1.5),
               (lk_illumination){.pattern = &pattern}, &job);
    assert_true(at(&p.light.diffuse, 0, MIDDLE + 6, MIDDLE) > 0);
    assert_near(at(&p.light.diffuse, 0, MIDDLE + 7, MIDDLE), 0, 0);
    release(&p);
    lk_image_free(&pattern);
    lk_asset_free(&floor);
}

static void maps_are_upright_and_displacement_tilts_the_normal(void **state) {
    (void)state;
    lk_asset floor = floor_subject(100, 0);
    lk_error err;
    assert_ok(lk_image_create(&floor.displacement_mm, 200, 100, 1, &err), &err);
    assert_ok(lk_image_create(&floor.specular, 200, 100, 1, &err), &err);
    for (int y = 0; y < 100; y++)
        for (int x = 0; x < 200; x++) {
            float x_mm = (float)x - 99.5f, y_mm = 99 - 2 * (float)y;
            lk_image_row(&floor.displacement_mm, 0, y)[x] = 0.02f * x_mm - 0.01f * y_mm;
            lk_image_row(&floor.specular, 0, y)[x] = 0.03f + 1e-4f * y_mm;
        }
    picture p = render(&(lk_scene){.asset = &floor}, overhead(1), (lk_illumination){0}, &job);
    const lk_view_passes *passes = &p.view.passes;
    const int x = MIDDLE + 20, y = MIDDLE - 10; // 20 mm right and 10 mm up
    lk_vec3 normal = lk_image_get3(&passes->normal, lk_image_index(&passes->normal, x, y));
    assert_near(lk_length(lk_sub(normal, lk_unit((lk_vec3){-0.02f, 0.01f, 1}))), 0, 1e-4);
    assert_near(at(&passes->depth_mm, 0, x, y), 1000 - 0.3, 1e-3);
    assert_near(at(&passes->reflectance, 0, x, y), 0.031, 1e-6);
    release(&p);
    lk_asset_free(&floor);
}

static void threads_do_not_change_the_picture(void **state) {
    (void)state;
    lk_asset head = head_subject(1);
    const lk_light light = {{800, 300, 400}, {1, 1, 1}};
    const lk_scene scene = {&head, &light, 1, .shadows = true, .bounce = true, .subsurface = 1};
    picture one = render(&scene, overhead(1.7), first_light, &(lk_job){.threads = 1});
    picture three = render(&scene, overhead(1.7), first_light, &(lk_job){.threads = 3});
    assert_true(at(&one.light.diffuse, 0, MIDDLE + 20, MIDDLE) > 0);
    assert_memory_equal(one.light.diffuse.pixels, three.light.diffuse.pixels, sizeof(float[3][SIDE][SIDE]));
    assert_memory_equal(one.light.specular.pixels, three.light.specular.pixels, sizeof(float[3][SIDE][SIDE]));
    release(&one);
    release(&three);
    lk_asset_free(&head);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(near_lights_add_by_the_cosine_over_distance_squared),
        cmocka_unit_test(a_ball_has_its_outline_normals_and_highlight),
        cmocka_unit_test(a_shadow_ends_where_similar_triangles_say),
        cmocka_unit_test(a_wall_bounces_by_its_form_factor),
        cmocka_unit_test(a_projected_edge_spreads_by_the_skin_profile),
        cmocka_unit_test(maps_are_upright_and_displacement_tilts_the_normal),
        cmocka_unit_test(threads_do_not_change_the_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
