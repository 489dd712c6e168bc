// The solver is given the true depth, so that these figures are its own and not stereo's.
#include "reconstruct/maps/gradient/gradients.h"

#include "core/optics/scatter.h"
#include "reconstruct/maps/gradient/subsurface.h"
#include "reconstruct/maps/tilt.h"
#include "tests/support/score.h"
#include "tests/support/subject.h"

#include <stdlib.h>
#include <string.h>

static lk_asset head;

typedef struct {
    lk_maps maps; // `normal` is the tilt and its weight
    lk_gradient_findings found;
    const lk_view_passes *truth;
    lk_lens lens;
} solution;

static lk_status collect(void *context, const lk_maps *rows, int top, lk_error *err) {
    solution *s = context;
    const lk_image *const from[] = {&rows->albedo, &rows->specular, &rows->roughness, &rows->single_scatter,
                                    &rows->confidence};
    lk_image *const to[] = {&s->maps.albedo, &s->maps.specular, &s->maps.roughness, &s->maps.single_scatter,
                            &s->maps.confidence};
    for (size_t m = 0; m < sizeof from / sizeof(const lk_image *); m++) {
        if (!from[m]->pixels) continue;
        if (!top)
            assert_ok(
                lk_image_create(to[m], from[m]->width, s->truth->depth_mm.height, from[m]->channels, err),
                err);
        for (int c = 0; c < from[m]->channels; c++)
            memcpy(lk_image_row(to[m], c, top), lk_image_plane(from[m], c),
                   lk_image_area(from[m]) * sizeof(float));
    }
    return LK_OK;
}

static solution solve_with(const test_session *session, int camera, bool remove_dots, int threads) {
    const lk_job job = {.threads = threads};
    solution s = {.truth = &session->truth.views[camera],
                  .lens = lk_camera_lens(&session->truth.cameras[camera])};
    const lk_gradient_options options = {&s.truth->depth_mm, 1, .views = 1, .remove_dots = remove_dots};
    lk_conditions conditions;
    lk_frames frames;
    lk_error err;
    assert_ok(lk_conditions_choose(&conditions, &session->take, camera, &err), &err);
    assert_ok(lk_frames_read(&frames, &session->take, conditions.frames, conditions.frame_count, &job, &err),
              &err);
    assert_ok(lk_gradient_maps(&(lk_maps_sink){collect, &s}, &s.maps.normal, &s.found, &frames, &conditions,
                               &session->take.rig, &options, &job, &err),
              &err);
    lk_frames_free(&frames);
    return s;
}

static solution solve(const test_session *session, int camera) {
    return solve_with(session, camera, false, 1);
}

static lk_virtual_options one_camera(void) {
    lk_virtual_options options = small_stage();
    options.camera_count = 1, options.fringes = LK_FRINGES_NONE, options.point_lights = 1;
    return options;
}

static float facing(const solution *s, size_t i) {
    return -lk_dot(lk_image_get3(&s->truth->normal, i), s->lens.forward);
}

// The region is what faces the camera within 60 degrees, and lies within `where` if that is not NULL.
static bool counts(const solution *s, const lk_image *where, size_t i) {
    return facing(s, i) > 0.5f && (!where || where->pixels[i] > 0.5f);
}

static double mean_of(const solution *s, const lk_image *map, int channel, const lk_image *where) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < lk_image_area(map); i++)
        if (counts(s, where, i)) sum += lk_image_plane(map, channel)[i], count++;
    return sum / count;
}

// Of the first channel, against the truth's mean, and with no scale taken out.
static double error_of(const solution *s, const lk_image *map, const lk_image *truth, const lk_image *where) {
    double error = 0, total = 0;
    for (size_t i = 0; i < lk_image_area(map); i++)
        if (counts(s, where, i)) error += fabsf(map->pixels[i] - truth->pixels[i]), total += truth->pixels[i];
    return error / total;
}

static double albedo_error(const solution *s, const lk_image *where) {
    return error_of(s, &s->maps.albedo, &s->truth->albedo, where);
}
static double specular_error(const solution *s) {
    return error_of(s, &s->maps.specular, &s->truth->reflectance, NULL);
}

static double normal_deg(const solution *s, const lk_image *where) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < lk_image_area(&s->maps.normal); i++) {
        const lk_vec3 t = lk_image_get3(&s->maps.normal, i),
                      normal = lk_normal_from_tilt(&s->lens, (lk_vec2){t.x, t.y});
        if (counts(s, where, i))
            sum += acosf(lk_min(lk_dot(normal, lk_image_get3(&s->truth->normal, i)), 1)), count++;
    }
    return sum / count / LK_RADIANS_PER_DEGREE;
}

static void finish(test_session *session, solution *s) {
    lk_maps_free(&s->maps);
    session_free(session);
}

static lk_image mask_like(const lk_image *image) {
    lk_image mask;
    lk_error err;
    assert_ok(lk_image_create(&mask, image->width, image->height, 1, &err), &err);
    return mask;
}

// The upper half of the head is twice as rough as the lower.
static void roughness_and_single_scatter_are_measured(void **state) {
    (void)state;
    lk_asset asset = head;
    asset.roughness = (lk_image){1, 8, 1, (float[]){0.36f, 0.36f, 0.36f, 0.36f, 0.18f, 0.18f, 0.18f, 0.18f}};
    lk_virtual_options options = one_camera();
    options.point_lights = 3, options.single_scatter = 0.02f;
    test_session session = shoot_session("rough", &asset, &options);
    solution s = solve(&session, 0);
    assert_between(error_of(&s, &s.maps.roughness, &s.truth->roughness, NULL), 0, 0.09);
    for (int c = 0; c < 3; c++)
        assert_near(mean_of(&s, &s.maps.single_scatter, c, NULL) / mean_of(&s, &s.truth->albedo, c, NULL),
                    0.02, 0.004);
    assert_between(specular_error(&s), 0, 0.08);
    lk_maps_free(&s.maps);

    // The single lights come last, and without them the gradients serve.
    session.take.frame_count -= 6;
    s = solve(&session, 0);
    session.take.frame_count += 6;
    assert_between(error_of(&s, &s.maps.roughness, &s.truth->roughness, NULL), 0, 0.14);
    finish(&session, &s);
}

// The radius whose profile keeps as much of a 2 mm wave as the stage's skin does.
static float true_radius_mm(int color, float reach) {
    const float wave_number = LK_PI;
    float kept = 1, radius_mm = 0;
    for (int k = 0; k < LK_SKIN_SCATTER_TERMS; k++) {
        const lk_scatter_term term = lk_skin_scatter(k);
        kept -= term.share[color] * (1 - expf(-0.5f * lk_square(wave_number * reach * term.sigma_mm)));
    }
    while (lk_subsurface_transfer(radius_mm * wave_number) > kept) radius_mm += 0.001f;
    return radius_mm;
}

static void the_scattering_radius_follows_the_skin(void **state) {
    (void)state;
    lk_virtual_options options = one_camera();
    options.field_mm = 100, options.noise = 0.3f, options.point_lights = 0,
    options.aim_mm = (lk_vec3){0, 45, 70};
    for (int reach = 1; reach <= 2; reach++) {
        options.subsurface = (float)reach;
        test_session session = shoot_session("close", &head, &options);
        solution s = solve(&session, 0);
        // The two profiles have different shapes, so they agree only roughly, and least in blue, of which
        // the stage leaves most unscattered.
        for (int c = 0; c < 3; c++)
            assert_near(s.found.scatter_radius_mm[c] / true_radius_mm(c, (float)reach), 1,
                        c < 2 ? 0.25 : 0.6);
        finish(&session, &s);
    }
}

static void confidence_falls_where_grazing_or_clipped(void **state) {
    (void)state;
    lk_virtual_options options = one_camera();
    options.exposure = 3.4f;
    test_session session = shoot_session("bright", &head, &options);
    solution s = solve(&session, 0);
    double sums[3] = {0}, pixels[3] = {0}; // grazing, then the darker and the brighter skin
    for (size_t i = 0; i < lk_image_area(&s.maps.confidence); i++) {
        const float confidence = s.maps.confidence.pixels[i], red = s.truth->albedo.pixels[i];
        assert_between(confidence, 0, 1.0001);
        assert_true((confidence > 0) == (lk_image_plane(&s.maps.normal, 2)[i] > 0));
        if (s.truth->coverage.pixels[i] < 1) continue;
        const int kind = facing(&s, i) < 0.25f  ? 0
                         : facing(&s, i) < 0.7f ? -1
                         : red < 0.46f          ? 1
                         : red > 0.55f          ? 2
                                                : -1;
        if (kind >= 0) sums[kind] += confidence, pixels[kind]++;
    }
    assert_true(s.maps.confidence.pixels[0] == 0);
    assert_between(sums[0] / pixels[0], 0, 0.3);
    assert_between(sums[1] / pixels[1], 0.9, 1);
    assert_between(sums[2] / pixels[2], 0, 0.8); // one clipped frame of eight leaves 0.77
    finish(&session, &s);
}

static void the_filters_leak_is_measured(void **state) {
    (void)state;
    lk_virtual_options options = one_camera();
    options.leak = 0.12f, options.noise = 0.3f;
    test_session session = shoot_session("leaky", &head, &options);
    solution s = solve(&session, 0);
    assert_near(s.found.leak, 0.12, 0.04);
    assert_between(specular_error(&s), 0, 0.1); // 0.21 at the usual leak
    finish(&session, &s);
}

// The lights' filters are tuned for the first camera.
static void linear_polarisers_are_allowed_for(void **state) {
    (void)state;
    lk_virtual_options options = one_camera();
    options.camera_count = 2, options.traced_polarizers = true, options.mounts[1].azimuth_deg = 17;
    test_session session = shoot_session("traced", &head, &options);
    for (int camera = 0; camera < 2; camera++) {
        solution s = solve(&session, camera);
        const double leak = mean_of(&s, &session.truth.leak[camera], 0, NULL);
        assert_near(s.found.leak, leak, 0.03);
        assert_between(specular_error(&s), 0, camera ? 0.16 : 0.08);
        assert_between(albedo_error(&s, NULL), 0, 0.012);
        lk_maps_free(&s.maps);
    }
    session_free(&session);
}

static void a_view_out_of_focus_counts_for_less(void **state) {
    (void)state;
    lk_virtual_options options = one_camera();
    options.camera_count = 2, options.point_lights = 0;
    options.cameras[1].f_number = 4, options.cameras[1].focus_mm = 1250;
    test_session session = shoot_session("soft", &head, &options);
    solution sharp = solve(&session, 0), soft = solve(&session, 1);
    assert_between(mean_of(&soft, &soft.maps.normal, 2, NULL) / mean_of(&sharp, &sharp.maps.normal, 2, NULL),
                   0.01, 0.3);
    lk_maps_free(&soft.maps);
    finish(&session, &sharp);
}

static void any_stage_of_lights_serves(void **state) {
    (void)state;
    const struct {
        int lights;
        bool half_spheres;
        double normal_deg, specular;
    } stages[] = {
        {20, false, 4, 0.09}, {40, true, 3.5, 0.075}, {156, true, 3.3, 0.05}, {400, false, 2.7, 0.05}};
    for (size_t k = 0; k < sizeof stages / sizeof *stages; k++) {
        lk_virtual_options options = one_camera();
        options.light_count = stages[k].lights, options.half_spheres = stages[k].half_spheres;
        test_session session = shoot_session("stage", &head, &options);
        solution s = solve(&session, 0);
        assert_between(normal_deg(&s, NULL), 0, stages[k].normal_deg);
        assert_between(specular_error(&s), 0, stages[k].specular);
        assert_between(albedo_error(&s, NULL), 0, 0.012);
        finish(&session, &s);
    }
}

// The lender is smaller and on its side, and the rig has its gain and its colour wrong.
static void a_parallel_camera_borrows_its_cross_frames(void **state) {
    (void)state;
    lk_virtual_options options = one_camera();
    options.camera_count = 2, options.noise = 0.5f, options.mounts[1].roll_deg = 90;
    options.cameras[0].filter = LK_FILTER_PARALLEL;
    options.cameras[1] = (lk_virtual_camera){.width = 270, .height = 180, .filter = LK_FILTER_CROSS};
    test_session session = shoot_session("fixed", &head, &options);
    for (int k = 0; k < 9; k++)
        session.take.rig.cameras[1].color_matrix[k / 3][k % 3] *= 1.25f - 0.04f * (float)(k % 3);
    solution s = solve(&session, 0), threaded = solve_with(&session, 0, false, 3);
    assert_between(specular_error(&s), 0, 0.12);
    assert_between(albedo_error(&s, NULL), 0, 0.02);
    assert_between(normal_deg(&s, NULL), 0, 2.5);
    assert_memory_equal(s.maps.normal.pixels, threaded.maps.normal.pixels,
                        3 * lk_image_area(&s.maps.normal) * sizeof(float));
    lk_maps_free(&threaded.maps);
    finish(&session, &s);
}

// Brown moles, alike and about as large as the dots.
static lk_asset head_with_moles(void) {
    lk_asset asset = head_subject(1);
    const float kept[3] = {0.55f, 0.4f, 0.33f};
    for (int mole = 0; mole < 8; mole++)
        for (int y = -3; y <= 3; y++)
            for (int x = -4; x <= 4; x++)
                for (int c = 0; c < 3 && hypotf((float)x / 4.2f, (float)y / 3.2f) < 1; c++)
                    lk_image_row(&asset.albedo, c, 185 + 37 * (mole / 4) + y)[440 + 47 * (mole % 4) + x] *=
                        kept[c];
    return asset;
}

static void dots_are_painted_out_on_request_and_moles_stay(void **state) {
    (void)state;
    lk_asset asset = head_with_moles();
    lk_virtual_options options = one_camera();
    options.dot_spacing_mm = 22, options.dot_diameter_mm = 4.5f, options.point_lights = 0;
    test_session session = shoot_session("dotted", &asset, &options);
    const lk_image *dots = &session.truth.dots[0];
    solution kept = solve(&session, 0), s = solve_with(&session, 0, true, 1);
    assert_between(albedo_error(&kept, dots), 0.6, 1);
    assert_between(albedo_error(&s, dots), 0, 0.1);
    assert_between(normal_deg(&s, dots), 0, 4);
    assert_between(mean_of(&s, &s.maps.confidence, 0, dots), 0, 0.2);

    lk_image moles = mask_like(dots);
    for (size_t i = 0; i < lk_image_area(dots); i++)
        moles.pixels[i] = lk_image_plane(&s.truth->albedo, 1)[i] < 0.17f && dots->pixels[i] == 0 ? 1 : 0;
    assert_near(mean_of(&s, &s.maps.albedo, 1, &moles) / mean_of(&kept, &kept.maps.albedo, 1, &moles), 1,
                0.15); // over 2 if painted
    lk_image_free(&moles);
    lk_maps_free(&kept.maps);
    finish(&session, &s);

    options.dot_spacing_mm = 0;
    session = shoot_session("bare", &asset, &options);
    kept = solve(&session, 0), s = solve_with(&session, 0, true, 1);
    assert_memory_equal(s.maps.albedo.pixels, kept.maps.albedo.pixels,
                        3 * lk_image_area(&s.maps.albedo) * sizeof(float));
    lk_maps_free(&kept.maps);
    finish(&session, &s);
    lk_asset_free(&asset);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(roughness_and_single_scatter_are_measured),
        cmocka_unit_test(the_scattering_radius_follows_the_skin),
        cmocka_unit_test(confidence_falls_where_grazing_or_clipped),
        cmocka_unit_test(the_filters_leak_is_measured),
        cmocka_unit_test(linear_polarisers_are_allowed_for),
        cmocka_unit_test(a_view_out_of_focus_counts_for_less),
        cmocka_unit_test(any_stage_of_lights_serves),
        cmocka_unit_test(a_parallel_camera_borrows_its_cross_frames),
        cmocka_unit_test(dots_are_painted_out_on_request_and_moles_stay),
    };
    head = head_subject(1);
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    lk_asset_free(&head);
    return failed;
}
