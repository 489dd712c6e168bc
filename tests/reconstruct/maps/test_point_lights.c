#include "reconstruct/maps/point_lights.h"

#include "core/image/write.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

enum { WIDTH = 75, HEIGHT = 67, MOST_LIGHTS = 400, DEPTH_BIN = 2 }; // the size leaves part tiles and blocks

static const float radius_mm = 100, eye_mm = 1000;
static const lk_vec3 bright_paint = {0.6f, 0.35f, 0.2f};

// A ball at the origin, whose lower right is painted a tenth as bright.
typedef struct {
    int lights;
    float cone_deg; // the lights spread this far from +Z
    float light_mm;
    float reflectance, roughness, noise;
    float exposure;     // 0 means 1
    float blocked;      // the share of the lights that cast a shadow across the ball's left half
    float pores_rad;    // tilts that gloss shows and diffuse light, which spreads under skin, does not
    bool grey, pairs;   // `pairs`: a cross and a parallel frame for each light
    bool png;           // which clips, as EXR does not
    bool close_up;      // the ball fills the picture, and the dark paint is speckled all over it
    bool without_depth; // the solver is not told where the ball is
} scene;

typedef struct {
    lk_rig_camera camera;
    lk_light lights[MOST_LIGHTS];
    lk_frame frames[2 * MOST_LIGHTS];
    lk_take take;
    lk_image depth_mm;
    lk_frames photographs;
} sitting;

static lk_error err;

static bool hit_ball(lk_vec3 *point_mm, const lk_camera *camera, int x, int y) {
    lk_lens lens = lk_camera_lens(camera);
    lk_vec3 ray = lk_unit(lk_lens_ray(&lens, (float)x, (float)y));
    float along = -lk_dot(lens.eye_mm, ray);
    lk_vec3 nearest = lk_add_scaled(lens.eye_mm, ray, along);
    float square = radius_mm * radius_mm - lk_dot(nearest, nearest);
    *point_mm = lk_add_scaled(nearest, ray, -sqrtf(lk_max(square, 0)));
    return square > 0;
}

static lk_vec3 paint_at(const scene *s, lk_vec3 point_mm) {
    lk_vec3 paint = s->grey ? (lk_vec3){bright_paint.y, bright_paint.y, bright_paint.y} : bright_paint;
    bool dark = s->close_up ? sinf(point_mm.x * point_mm.y) > 0 : point_mm.x > 20 && point_mm.y < -20;
    return lk_scale(paint, dark ? 0.1f : 1);
}

// Cook and Torrance's form, with the exact Fresnel term of a dielectric, times the light's cosine.
static double gloss_radiance(const scene *s, lk_vec3 normal, lk_vec3 to_eye, lk_vec3 to_light) {
    lk_vec3 half = lk_unit(lk_add(to_eye, to_light));
    double nl = lk_dot(normal, to_light), nv = lk_dot(normal, to_eye), nh = lk_dot(normal, half);
    if (s->reflectance == 0 || nl <= 0 || nv <= 0) return 0;
    double a2 = pow(s->roughness, 2), root = sqrt((double)s->reflectance), index = (1 + root) / (1 - root);
    double c = lk_dot(half, to_light), g = sqrt(index * index - 1 + c * c);
    double fresnel = pow((g - c) / (g + c), 2) * (1 + pow((c * (g + c) - 1) / (c * (g - c) + 1), 2)) / 2;
    double facets = a2 / (M_PI * pow(nh, 4) * pow(a2 + 1 / (nh * nh) - 1, 2));
    double masking = 4 / (1 + sqrt(1 + a2 * (1 / (nl * nl) - 1))) / (1 + sqrt(1 + a2 * (1 / (nv * nv) - 1)));
    return fresnel * facets * masking / (4 * nv);
}

static lk_vec3 surface_normal(const scene *s, lk_vec3 point_mm) {
    return lk_unit(
        lk_add_scaled(lk_unit(point_mm), (lk_vec3){sinf(point_mm.x), sinf(point_mm.y), 0}, s->pores_rad));
}

static lk_vec3 times(lk_vec3 a, lk_vec3 b) { return (lk_vec3){a.x * b.x, a.y * b.y, a.z * b.z}; }

static lk_vec3 irradiance(const lk_light *light, lk_vec3 point_mm, lk_vec3 normal) {
    lk_vec3 offset = lk_sub(light->position_mm, point_mm);
    lk_vec3 intensity = {light->intensity[0], light->intensity[1], light->intensity[2]};
    return lk_scale(intensity, lk_max(lk_dot(normal, lk_unit(offset)), 0) / lk_dot(offset, offset));
}

static lk_vec3 whole_rig(const lk_rig *rig, lk_vec3 point_mm, lk_vec3 normal) {
    lk_vec3 sum = {0};
    for (int i = 0; i < rig->light_count; i++)
        sum = lk_add(sum, irradiance(&rig->lights[i], point_mm, normal));
    return sum;
}

// Makes the whole rig give 1 to a surface that faces +Z at the origin.
static lk_vec3 rig_gain(const lk_rig *rig) {
    lk_vec3 unit = whole_rig(rig, (lk_vec3){0}, (lk_vec3){0, 0, 1});
    return (lk_vec3){1 / unit.x, 1 / unit.y, 1 / unit.z};
}

static lk_vec3 ball_colour(const scene *s, const lk_light *light, lk_polarization filter, lk_vec3 point_mm) {
    lk_vec3 normal = lk_unit(point_mm), to_light = lk_unit(lk_sub(light->position_mm, point_mm));
    lk_vec3 to_eye = lk_unit(lk_sub((lk_vec3){0, 0, eye_mm}, point_mm));
    double passed = filter == LK_PARALLEL ? 2 : filter == LK_UNPOLARIZED;
    float gloss = (float)(passed * M_PI * gloss_radiance(s, surface_normal(s, point_mm), to_eye, to_light));
    return lk_add(times(irradiance(light, point_mm, normal), paint_at(s, point_mm)),
                  lk_scale(irradiance(light, point_mm, to_light), gloss));
}

static void photograph(const lk_frame *frame, const sitting *t, const scene *s, test_random *random) {
    lk_image image;
    assert_ok(lk_image_create(&image, WIDTH, HEIGHT, s->grey ? 1 : 3, &err), &err);
    lk_vec3 gain = lk_scale(rig_gain(&t->take.rig), frame->exposure * frame->levels[frame->led]), point_mm;
    bool blocked = fmod(frame->led * 0.4142136, 1) > 1 - s->blocked;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            lk_vec3 colour = {0};
            if (hit_ball(&point_mm, &t->camera.camera, x, y) && !(blocked && point_mm.x < 0))
                colour = times(gain, ball_colour(s, &t->lights[frame->led], frame->polarization, point_mm));
            const float rgb[3] = {colour.x, colour.y, colour.z};
            for (int c = 0; c < (s->grey ? 1 : 3); c++)
                lk_image_row(&image, c, y)[x] = rgb[c] + s->noise * random_normal(random);
        }
    assert_ok(s->png ? lk_image_write_png(frame->path, &image, &err)
                     : lk_image_write_exr(frame->path, &image, &err),
              &err);
    lk_image_free(&image);
}

static void place_lights(sitting *t, const scene *s, test_random *random) {
    for (int i = 0; i < s->lights; i++) {
        float z = lk_mix(1, cosf(s->cone_deg * LK_PI / 180), ((float)i + 0.5f) / (float)s->lights);
        float turn = 2.39996f * (float)i, across = sqrtf(1 - z * z);
        lk_light *light = &t->lights[i];
        light->position_mm = lk_scale((lk_vec3){across * cosf(turn), across * sinf(turn), z},
                                      s->light_mm * random_between(random, 0.9f, 1.1f));
        for (int c = 0; c < 3; c++)
            light->intensity[c] = s->grey && c ? light->intensity[0] : random_between(random, 0.7f, 1.3f);
    }
}

static void measure_depth(sitting *t) {
    lk_camera binned = lk_camera_binned(&t->camera.camera, DEPTH_BIN);
    assert_ok(lk_image_create(&t->depth_mm, binned.width, binned.height, 1, &err), &err);
    lk_vec3 point_mm;
    for (int y = 0; y < binned.height; y++)
        for (int x = 0; x < binned.width; x++)
            if (hit_ball(&point_mm, &binned, x, y)) lk_image_row(&t->depth_mm, 0, y)[x] = eye_mm - point_mm.z;
}

static void read_frames(lk_frames *out, const lk_take *take) {
    const lk_frame *list[2 * MOST_LIGHTS];
    for (int i = 0; i < take->frame_count; i++) list[i] = &take->frames[i];
    assert_ok(lk_frames_read(out, take, list, take->frame_count, &(lk_job){0}, &err), &err);
}

// Each frame is exposed so that white paint facing a light would read about `exposure`.
static sitting *shoot(const scene *s) {
    sitting *t = calloc(1, sizeof *t);
    assert_non_null(t);
    test_random random = {7};
    t->camera = (lk_rig_camera){.name = "left",
                                .camera = lk_camera_look_at((lk_vec3){0, 0, eye_mm}, (lk_vec3){0}, WIDTH,
                                                            HEIGHT, s->close_up ? 800 : 300)};
    t->take = (lk_take){
        .rig = {.camera_count = 1, .cameras = &t->camera, .light_count = s->lights, .lights = t->lights},
        .frame_count = s->lights * (s->pairs ? 2 : 1),
        .frames = t->frames};
    place_lights(t, s, &random);
    float exposure = (s->exposure > 0 ? s->exposure : 1) * lk_square(s->light_mm) / rig_gain(&t->take.rig).y;
    for (int i = 0; i < t->take.frame_count; i++) {
        lk_frame *frame = &t->frames[i];
        *frame = (lk_frame){.path = strdup(scratch_path("%d.%s", i, s->png ? "png" : "exr").text),
                            .light = LK_LIGHT_POINT,
                            .polarization = !s->pairs       ? LK_UNPOLARIZED
                                            : i < s->lights ? LK_CROSS
                                                            : LK_PARALLEL,
                            .led = i % s->lights,
                            .exposure = exposure * random_between(&random, 0.8f, 1.2f),
                            .levels = calloc((size_t)s->lights, sizeof(float))};
        assert_non_null(frame->levels);
        frame->levels[frame->led] = random_between(&random, 0.6f, 1);
        photograph(frame, t, s, &random);
    }
    measure_depth(t);
    read_frames(&t->photographs, &t->take);
    return t;
}

static void free_sitting(sitting *t) {
    lk_frames_free(&t->photographs);
    for (int i = 0; i < t->take.frame_count; i++) free(t->frames[i].path), free(t->frames[i].levels);
    lk_image_free(&t->depth_mm);
    free(t);
}

static lk_status solve(lk_maps *out, const sitting *t, const scene *s, int threads) {
    return lk_point_light_maps(out, &t->photographs, &t->take.rig, s->without_depth ? NULL : &t->depth_mm,
                               DEPTH_BIN, &(lk_job){.threads = threads}, &err);
}

static double angle_deg(lk_vec3 a, lk_vec3 b) {
    return lk_length(a) > 0 ? atan2f(lk_length(lk_cross(a, b)), lk_dot(a, b)) * 180 / LK_PI : 90;
}

static double relative_error(lk_vec3 value, lk_vec3 truth) {
    return lk_length(lk_sub(value, truth)) / lk_length(truth);
}

// Means over the part of the ball within 60 degrees of +Z.
typedef struct {
    double normal_deg, colour_normal_deg, albedo, flat;
    double specular, glossy_share; // the error where a reflectance is given, and the share where it is
    int unmeasured, background;    // counts: of that part, and of measured pixels off the ball
    bool has_specular;
} errors;

static errors score(const lk_maps *maps, const sitting *t, const scene *s) {
    errors e = {.has_specular = maps->specular.pixels != NULL};
    int count = 0;
    for (size_t at = 0; at < lk_image_area(&maps->normal); at++) {
        lk_vec3 point_mm, found = lk_image_get3(&maps->normal, at);
        if (!hit_ball(&point_mm, &t->camera.camera, (int)(at % WIDTH), (int)(at / WIDTH)))
            e.background += lk_length(found) > 0 || lk_length(lk_image_get3(&maps->albedo, at)) > 0;
        if (point_mm.z < radius_mm / 2) continue;
        lk_vec3 normal = lk_unit(point_mm), paint = paint_at(s, point_mm);
        lk_vec3 lit = times(whole_rig(&t->take.rig, point_mm, normal), rig_gain(&t->take.rig));
        count++, e.unmeasured += lk_length(found) == 0;
        e.normal_deg += angle_deg(found, surface_normal(s, point_mm));
        for (int c = 0; c < 3; c++)
            e.colour_normal_deg += angle_deg(lk_image_get3(&maps->diffuse_normal[c], at), normal) / 3;
        e.albedo += relative_error(lk_image_get3(&maps->albedo, at), paint);
        e.flat += relative_error(lk_image_get3(&maps->flat, at), times(paint, lit));
        float reflectance = e.has_specular ? maps->specular.pixels[at] : 0;
        if (reflectance > 0) e.specular += fabsf(reflectance - s->reflectance), e.glossy_share++;
    }
    e.normal_deg /= count, e.colour_normal_deg /= count, e.albedo /= count, e.flat /= count,
        e.specular /= fmax(e.glossy_share, 1);
    e.glossy_share /= count;
    return e;
}

static errors scan(scene s) {
    sitting *t = shoot(&s);
    lk_maps maps;
    assert_ok(solve(&maps, t, &s, 0), &err);
    errors e = score(&maps, t, &s);
    lk_maps_free(&maps);
    free_sitting(t);
    return e;
}

static void read_scanned_normals(lk_image *out, const char *path) {
    lk_photo photo;
    assert_ok(lk_photo_read(&photo, path, &(lk_photo_options){0}, &err), &err);
    assert_ok(lk_photo_to_image(out, &photo, &err), &err);
    lk_photo_free(&photo);
}

static double mean_angle_deg(const lk_image *found, const lk_image *truth) {
    double sum = 0, count = 0;
    for (size_t at = 0; at < lk_image_area(truth); at++)
        if (lk_length(lk_image_get3(truth, at)) > 0.5f)
            sum += angle_deg(lk_image_get3(found, at), lk_image_get3(truth, at)), count++;
    return sum / count;
}

static void three_near_lights_fix_a_matte_ball(void **state) {
    (void)state;
    errors e = scan((scene){.lights = 3, .cone_deg = 25, .light_mm = 600});
    assert_between(e.normal_deg, 0, 0.3); // what half floats and a binned depth allow
    assert_between(e.colour_normal_deg, 0, 0.3);
    assert_between(e.albedo, 0, 0.01);
    assert_between(e.flat, 0, 0.01);
    assert_false(e.has_specular);
    assert_int_equal(e.unmeasured + e.background, 0);
}

static void speckled_paint_is_not_taken_for_noise(void **state) {
    (void)state;
    errors e = scan((scene){.lights = 3, .cone_deg = 35, .light_mm = 600, .noise = 0.001f, .close_up = true});
    assert_int_equal(e.unmeasured, 0);
}

static void depth_places_pixels_among_near_lights(void **state) {
    (void)state;
    scene near = {.lights = 6, .cone_deg = 40, .light_mm = 400};
    assert_between(scan(near).albedo, 0, 0.01);
    near.without_depth = true; // the ball's front is then taken to be 100 mm further from the lights
    assert_between(scan(near).albedo, 0.2, 1);
}

static void a_dome_sees_past_gloss_and_cast_shadows(void **state) {
    (void)state;
    errors e = scan((scene){.lights = 156,
                            .cone_deg = 180,
                            .light_mm = 1000,
                            .reflectance = 0.028f,
                            .roughness = 0.35f,
                            .noise = 0.005f,
                            .blocked = 0.4f});
    assert_between(e.normal_deg, 0, 0.8);
    assert_between(e.colour_normal_deg, 0, 1.4);
    assert_between(e.albedo, 0, 0.035);
    assert_between(e.flat, 0.15, 0.25); // it keeps the shadows: two fifths of the light on half of the ball
    assert_between(e.specular, 0, 0.005);
    assert_between(e.glossy_share, 0.9, 1);
    assert_int_equal(e.unmeasured + e.background, 0);
}

static void hundreds_of_lights_average_out_noise(void **state) {
    (void)state;
    errors e = scan((scene){.lights = MOST_LIGHTS,
                            .cone_deg = 180,
                            .light_mm = 500,
                            .reflectance = 0.04f,
                            .roughness = 0.12f,
                            .noise = 0.01f,
                            .grey = true});
    assert_between(e.normal_deg, 0, 0.8);
    assert_between(e.albedo, 0, 0.03);
    assert_int_equal(e.background, 0);
}

// The bright paint clips in red under any light within about 45 degrees of its normal.
static void clipped_readings_are_left_out(void **state) {
    (void)state;
    errors e = scan((scene){.lights = 60,
                            .cone_deg = 90,
                            .light_mm = 1e5f,
                            .reflectance = 0.05f,
                            .roughness = 0.08f,
                            .noise = 0.002f,
                            .exposure = 3,
                            .png = true});
    assert_between(e.normal_deg, 0, 0.5);
    assert_between(e.albedo, 0, 0.015);
    assert_int_equal(e.unmeasured + e.background, 0);
}

static void polarised_pairs_show_the_pores(void **state) {
    (void)state;
    errors e = scan((scene){.lights = 80,
                            .cone_deg = 180,
                            .light_mm = 1000,
                            .reflectance = 0.028f,
                            .roughness = 0.3f,
                            .noise = 0.003f,
                            .pores_rad = 0.12f,
                            .pairs = true});
    assert_between(e.normal_deg, 0, 1.2); // the pores tilt it by 6 degrees
    assert_between(e.colour_normal_deg, 0, 1);
    assert_between(e.albedo, 0, 0.015);
    assert_between(e.specular, 0, 0.005);
    assert_between(e.glossy_share, 0.95, 1);
}

static void the_colour_matrix_gives_srgb_and_leaves_gloss_white(void **state) {
    (void)state;
    scene s = {.lights = 30, .cone_deg = 90, .light_mm = 1000, .reflectance = 0.04f, .roughness = 0.25f};
    sitting *t = shoot(&s);
    lk_maps plain, mixed;
    assert_ok(solve(&plain, t, &s, 0), &err);
    const float doubled_and_rotated[3][3] = {{0, 2, 0}, {0, 0, 2}, {2, 0, 0}};
    memcpy(t->photographs.srgb_from_camera, doubled_and_rotated, sizeof doubled_and_rotated);
    assert_ok(solve(&mixed, t, &s, 0), &err);
    size_t middle = lk_image_index(&mixed.albedo, WIDTH / 2, HEIGHT / 2);
    lk_vec3 expected = lk_scale((lk_vec3){bright_paint.y, bright_paint.z, bright_paint.x}, 2);
    assert_between(relative_error(lk_image_get3(&mixed.albedo, middle), expected), 0, 0.02);
    assert_near(plain.specular.pixels[middle], s.reflectance, 0.004);
    assert_near(mixed.specular.pixels[middle], 2 * s.reflectance, 0.008);
    lk_maps_free(&plain);
    lk_maps_free(&mixed);
    free_sitting(t);
}

static void assert_same_image(const lk_image *a, const lk_image *b) {
    assert_memory_equal(a->pixels, b->pixels, lk_image_area(a) * (size_t)a->channels * sizeof(float));
}

static void threads_do_not_change_the_maps(void **state) {
    (void)state;
    scene s = {.lights = 14,
               .cone_deg = 100,
               .light_mm = 700,
               .reflectance = 0.04f,
               .roughness = 0.2f,
               .noise = 0.004f,
               .pairs = true};
    sitting *t = shoot(&s);
    lk_maps one, many;
    assert_ok(solve(&one, t, &s, 1), &err);
    assert_ok(solve(&many, t, &s, 5), &err);
    assert_same_image(&one.normal, &many.normal);
    assert_same_image(&one.albedo, &many.albedo);
    assert_same_image(&one.flat, &many.flat);
    assert_same_image(&one.specular, &many.specular);
    lk_maps_free(&one);
    lk_maps_free(&many);
    free_sitting(t);
}

static void frames_of_noise_measure_next_to_nothing(void **state) {
    (void)state;
    scene s = {.lights = 12, .cone_deg = 60, .light_mm = 700, .noise = 0.01f, .exposure = 1e-6f, .png = true};
    sitting *t = shoot(&s);
    lk_maps maps;
    assert_ok(solve(&maps, t, &s, 0), &err);
    int measured = 0;
    for (size_t at = 0; at < lk_image_area(&maps.normal); at++)
        measured += lk_length(lk_image_get3(&maps.normal, at)) > 0;
    assert_between(measured, 0, 5); // noise that a file cuts off at black passes for light in a pixel or two
    lk_maps_free(&maps);
    free_sitting(t);
}

static void lights_that_fix_no_normal_are_refused(void **state) {
    (void)state;
    scene s = {.lights = 4, .cone_deg = 60, .light_mm = 700};
    sitting *t = shoot(&s);
    lk_maps maps;
    t->lights[0].intensity[0] = t->lights[1].intensity[1] = t->lights[2].intensity[2] = 0;
    assert_fails(solve(&maps, t, &s, 0), LK_BAD_INPUT, &err, "0.exr", "a colour that every light emits");
    for (int i = 0; i < s.lights; i++) t->lights[i].position_mm.y = 0;
    assert_fails(solve(&maps, t, &s, 0), LK_BAD_INPUT, &err, "0.exr", "left", "one plane");
    t->take.rig.lights_assumed = true;
    assert_fails(solve(&maps, t, &s, 0), LK_BAD_INPUT, &err, "the rig lists none");
    assert_null(maps.normal.pixels);
    free_sitting(t);
}

static double real_error_deg(const char *set) {
    test_path folder = shared_path("data/%s/takes/main", set),
              scanned = shared_path("data/%s/truth/normal.exr", set);
    lk_take take;
    lk_frames frames;
    lk_maps maps;
    lk_image truth;
    assert_ok(lk_take_read(&take, folder.text, NULL, &err), &err);
    read_frames(&frames, &take);
    assert_ok(lk_point_light_maps(&maps, &frames, &take.rig, NULL, 1, &(lk_job){0}, &err), &err);
    read_scanned_normals(&truth, scanned.text);
    double error_deg = mean_angle_deg(&maps.normal, &truth);
    lk_image_free(&truth);
    lk_maps_free(&maps);
    lk_frames_free(&frames);
    lk_take_free(&take);
    return error_deg;
}

static void real_objects_match_their_scanned_normals(void **state) {
    (void)state;
    assert_between(real_error_deg("olat-diligent-cat"), 0, 4.8);
    assert_between(real_error_deg("olat-diligent-reading"), 0, 12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_near_lights_fix_a_matte_ball),
        cmocka_unit_test(speckled_paint_is_not_taken_for_noise),
        cmocka_unit_test(depth_places_pixels_among_near_lights),
        cmocka_unit_test(a_dome_sees_past_gloss_and_cast_shadows),
        cmocka_unit_test(hundreds_of_lights_average_out_noise),
        cmocka_unit_test(clipped_readings_are_left_out),
        cmocka_unit_test(polarised_pairs_show_the_pores),
        cmocka_unit_test(the_colour_matrix_gives_srgb_and_leaves_gloss_white),
        cmocka_unit_test(threads_do_not_change_the_maps),
        cmocka_unit_test(frames_of_noise_measure_next_to_nothing),
        cmocka_unit_test(lights_that_fix_no_normal_are_refused),
        cmocka_unit_test(real_objects_match_their_scanned_normals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
