#include "reconstruct/surface/relief.h"

#include "tests/support/support.h"

static const float origin_mm = 500;

// A camera that looks at the origin through a distorting lens, and what it sees.
typedef struct {
    lk_camera camera;
    lk_image normals, depth_mm;
} view;

// The depth at which `ray` meets a shape, or 0, and its normal there.
typedef float shape(lk_vec3 *normal, lk_vec3 eye_mm, lk_vec3 ray);

static lk_error err;

static float hit_ball(lk_vec3 *normal, lk_vec3 from_centre_mm, lk_vec3 ray, float radius_mm) {
    float along = -lk_dot(from_centre_mm, ray) / lk_dot(ray, ray);
    lk_vec3 nearest = lk_add_scaled(from_centre_mm, ray, along);
    float square = (radius_mm * radius_mm - lk_dot(nearest, nearest)) / lk_dot(ray, ray);
    if (square <= 0) return 0;
    *normal = lk_unit(lk_add_scaled(nearest, ray, -sqrtf(square)));
    return along - sqrtf(square);
}

static float ball(lk_vec3 *normal, lk_vec3 eye_mm, lk_vec3 ray) { return hit_ball(normal, eye_mm, ray, 100); }

// A wall, with a flap hinged along y = 0 whose sides stand up to 80 mm clear of it.
static float flap(lk_vec3 *normal, lk_vec3 eye_mm, lk_vec3 ray) {
    lk_vec3 on_wall_mm = lk_add_scaled(eye_mm, ray, -eye_mm.z / ray.z);
    bool on_flap = on_wall_mm.y < 0 && fabsf(on_wall_mm.x) < 50;
    *normal = on_flap ? (lk_vec3){0, 0.6f, 0.8f} : (lk_vec3){0, 0, 1};
    return -lk_dot(eye_mm, *normal) / lk_dot(ray, *normal);
}

static view look_at(shape *hit, int width, int height, lk_vec3 from) {
    view v = {.camera = lk_camera_look_at(lk_scale(lk_unit(from), origin_mm), (lk_vec3){0}, width, height,
                                          2.1 * height)};
    v.camera.distortion[0] = -0.3;
    v.camera.focal_px[0] *= 1.05;
    lk_lens lens = lk_camera_lens(&v.camera);
    assert_ok(lk_image_create(&v.normals, width, height, 3, &err), &err);
    assert_ok(lk_image_create(&v.depth_mm, width, height, 1, &err), &err);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            lk_vec3 normal = {0};
            size_t at = lk_image_index(&v.normals, x, y);
            v.depth_mm.pixels[at] = hit(&normal, lens.eye_mm, lk_lens_ray(&lens, (float)x, (float)y));
            lk_image_set3(&v.normals, at, normal);
        }
    return v;
}

static void free_view(view *v) {
    lk_image_free(&v->normals);
    lk_image_free(&v->depth_mm);
}

static lk_image integrate(const view *v, int threads) {
    lk_image depth_mm;
    assert_ok(lk_relief_integrate(&depth_mm, &v->camera, &v->normals, &(lk_job){.threads = threads}, &err),
              &err);
    return depth_mm;
}

typedef struct {
    double mean_mm, worst_mm; // after the one scale that normals cannot give
    double coverage, depth_mm;
} errors;

// Frees the view.
static errors score(view *v) {
    lk_image found = integrate(v, 0);
    const float *truth = v->depth_mm.pixels;
    double found_sum = 0, true_sum = 0, count = 0, possible = 0;
    for (size_t at = 0; at < lk_image_area(&found); at++) {
        possible += truth[at] > 0;
        if (truth[at] == 0) assert_near(found.pixels[at], 0, 0);
        if (found.pixels[at] != 0) found_sum += found.pixels[at], true_sum += truth[at], count++;
    }
    errors e = {.coverage = count / possible, .depth_mm = found_sum / count};
    for (size_t at = 0; at < lk_image_area(&found); at++) {
        double off_mm = found.pixels[at] != 0 ? fabs(found.pixels[at] * true_sum / found_sum - truth[at]) : 0;
        e.mean_mm += off_mm / count, e.worst_mm = fmax(e.worst_mm, off_mm);
    }
    lk_image_free(&found);
    free_view(v);
    return e;
}

static void a_ball_comes_out_round_at_the_origin_s_depth(void **state) {
    (void)state;
    view v = look_at(ball, 131, 120, (lk_vec3){1, 0.5f, 1});
    errors e = score(&v);
    assert_between(e.mean_mm, 0, 0.4); // a pixel is 2 mm wide
    assert_between(e.coverage, 0.99, 1);
    assert_near(e.depth_mm, origin_mm, 2);
}

static void steps_stay_open(void **state) {
    (void)state;
    view small = look_at(flap, 150, 140, (lk_vec3){0, 0, 1});
    assert_between(score(&small).mean_mm, 0, 2);              // closed steps would bend it by centimetres
    view large = look_at(flap, 481, 451, (lk_vec3){0, 0, 1}); // needs a finer level
    assert_between(score(&large).mean_mm, 0, 2);
}

static void wild_normals_raise_no_spikes_and_specks_are_dropped(void **state) {
    (void)state;
    view v = look_at(ball, 200, 200, (lk_vec3){0, 0, 1});
    test_random random = {3};
    for (size_t at = 0; at < lk_image_area(&v.normals); at++) {
        lk_vec3 wild = {random_normal(&random), random_normal(&random), random_normal(&random)};
        bool on_ball = v.depth_mm.pixels[at] > 0, in_corner = at % 200 < 20 && at / 200 < 20;
        if (on_ball ? random_below(&random, 50) == 0 : in_corner && random_below(&random, 4) == 0)
            lk_image_set3(&v.normals, at, lk_unit(wild));
    }
    errors e = score(&v);
    assert_between(e.mean_mm, 0, 0.5);
    assert_between(e.worst_mm, 0, 15); // at the outline, where one pixel spans 14 mm of depth
    assert_between(e.coverage, 0.98, 1);
}

static void threads_do_not_change_the_relief(void **state) {
    (void)state;
    view v = look_at(ball, 470, 431, (lk_vec3){0, 0, 1});
    lk_image one = integrate(&v, 1), many = integrate(&v, 3);
    assert_memory_equal(one.pixels, many.pixels, lk_image_area(&one) * sizeof(float));
    lk_image_free(&one);
    lk_image_free(&many);
    free_view(&v);
}

static void pictures_too_small_for_a_surface_give_none(void **state) {
    (void)state;
    for (int width = 1; width <= 4; width++)
        for (int height = 1; height <= 4; height++) {
            view v = look_at(flap, width, height, (lk_vec3){0, 0, 1});
            assert_near(score(&v).coverage, 0, 0);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_comes_out_round_at_the_origin_s_depth),
        cmocka_unit_test(steps_stay_open),
        cmocka_unit_test(wild_normals_raise_no_spikes_and_specks_are_dropped),
        cmocka_unit_test(threads_do_not_change_the_relief),
        cmocka_unit_test(pictures_too_small_for_a_surface_give_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
