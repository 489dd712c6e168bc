#include "core/geometry/rays.h"
#include "tests/support/subject.h"
#include "tests/support/support.h"

enum { RAYS = 301 }; // more than two streams, and a part of one

static const float radius_mm = 50;
static const lk_vec3 eye_mm = {0, 0, 200};
static const lk_job job = {.threads = 2};

static float miss_distance_mm(lk_vec3 direction) { return lk_length(lk_cross(eye_mm, lk_unit(direction))); }

static void rays_meet_a_ball_where_its_equation_says(void **state) {
    (void)state;
    lk_asset ball = ball_subject((lk_vec3){0}, radius_mm, 100);
    lk_ray_scene *scene;
    lk_error err;
    assert_ok(lk_ray_scene_create(&scene, &ball.mesh, &job, &err), &err);
    test_random random = {1};
    lk_vec3 directions[RAYS], targets_mm[RAYS];
    lk_hit hits[RAYS];
    float visible[RAYS];
    for (int i = 0; i < RAYS; i++) {
        directions[i] =
            (lk_vec3){random_between(&random, -0.7f, 0.7f), random_between(&random, -0.7f, 0.7f), -2};
        targets_mm[i] =
            lk_add_scaled(eye_mm, directions[i], i % 2 ? 200 : 50); // behind the ball, or before it
        visible[i] = i % 7 ? 0.5f : 0;
    }
    lk_ray_cast_many(hits, scene, eye_mm, directions, RAYS);
    lk_ray_visibility(visible, scene, eye_mm, targets_mm, RAYS);
    int hit_count = 0;
    for (int i = 0; i < RAYS; i++) {
        if (fabsf(miss_distance_mm(directions[i]) - radius_mm) < 0.1f) continue; // the facets decide
        bool meets = miss_distance_mm(directions[i]) < radius_mm;
        assert_int_equal(hits[i].distance < INFINITY, meets);
        assert_near(visible[i], i % 7 && !(meets && i % 2), 0);
        if (!meets) continue;
        hit_count++;
        lk_vec3 point_mm = lk_add_scaled(eye_mm, directions[i], hits[i].distance);
        assert_near(lk_length(point_mm), radius_mm, 0.02); // a facet sags by 0.012 mm
        const uint32_t *corner = ball.mesh.triangles[hits[i].triangle].corner;
        const lk_vec3 *p = ball.mesh.positions_mm;
        lk_vec3 blended_mm = lk_add_scaled(lk_lerp(p[corner[0]], p[corner[1]], hits[i].u),
                                           lk_sub(p[corner[2]], p[corner[0]]), hits[i].v);
        assert_near(lk_length(lk_sub(blended_mm, point_mm)), 0, 1e-3);
    }
    assert_between(hit_count, 0.25 * RAYS, 0.75 * RAYS);

    // From inside, and straight through a vertex.
    assert_true(lk_ray_cast(hits, scene, (lk_vec3){0}, (lk_vec3){0, 0, 1}));
    assert_near(hits[0].distance, radius_mm, 1e-3);
    lk_ray_scene_free(scene);
    lk_asset_free(&ball);
}

static void an_empty_mesh_stops_nothing(void **state) {
    (void)state;
    lk_ray_scene *scene;
    lk_error err;
    assert_ok(lk_ray_scene_create(&scene, &(lk_mesh){0}, &job, &err), &err);
    lk_hit hit;
    assert_false(lk_ray_cast(&hit, scene, eye_mm, (lk_vec3){0, 0, -1}));
    lk_ray_scene_free(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rays_meet_a_ball_where_its_equation_says),
                                       cmocka_unit_test(an_empty_mesh_stops_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
