#include "reconstruct/maps/tilt.h"
#include "reconstruct/surface/fusion.h"
#include "tests/support/score.h"
#include "tests/support/subject.h"

#include <stdlib.h>

// Exact views of a rippled ball, except that each one's depths are off by a little, as calibration leaves
// them.
typedef struct {
    float radius_mm;
    int count;
    lk_camera cameras[LK_MAX_CAMERAS];
    lk_range_map ranges[LK_MAX_CAMERAS];
    lk_normal_view views[LK_MAX_CAMERAS];
} ball;

static const float ripple = 0.006f, waves = 20;

static float height_mm(const ball *b, lk_vec3 point_mm) {
    const lk_vec3 d = lk_scale(lk_unit(point_mm), waves);
    return lk_length(point_mm) - b->radius_mm * (1 + ripple * (sinf(d.x) + sinf(d.y) + sinf(d.z)) / 2);
}

static lk_vec3 true_normal(lk_vec3 point_mm) {
    const lk_vec3 d = lk_unit(point_mm), slope = {cosf(waves * d.x), cosf(waves * d.y), cosf(waves * d.z)};
    return lk_unit(lk_add_scaled(d, lk_add_scaled(slope, d, -lk_dot(slope, d)), -ripple * waves / 2));
}

// 0 beyond 72 degrees from head on.
static float true_depth_mm(const ball *b, const lk_lens *lens, int x, int y) {
    const lk_vec3 ray = lk_lens_ray(lens, (float)x, (float)y);
    const float nearest = -lk_dot(lens->eye_mm, ray) / lk_dot(ray, ray);
    const float inside2 =
        lk_square(b->radius_mm) - lk_square(lk_length(lk_add_scaled(lens->eye_mm, ray, nearest)));
    if (inside2 < lk_square(0.3f * b->radius_mm)) return 0;
    float depth_mm = nearest - sqrtf(inside2) / lk_length(ray);
    for (int i = 0; i < 4; i++) {
        const lk_vec3 point_mm = lk_add_scaled(lens->eye_mm, ray, depth_mm);
        depth_mm -= height_mm(b, point_mm) / lk_dot(true_normal(point_mm), ray);
    }
    return depth_mm;
}

static lk_image blank(const lk_camera *camera, int channels) {
    lk_image image;
    lk_error err;
    assert_ok(lk_image_create(&image, camera->width, camera->height, channels, &err), &err);
    return image;
}

static void add_view(ball *b, lk_vec3 direction, int side_px, int bin, float roll_rad) {
    const int v = b->count++;
    lk_camera *camera = &b->cameras[v];
    *camera = lk_camera_look_at(lk_scale(direction, 12 * b->radius_mm), (lk_vec3){0}, side_px, side_px + 7,
                                5.6 * side_px);
    camera->distortion[0] = -0.15;
    for (int axis = 0; axis < 3; axis++) {
        const double right = camera->rotation[0][axis], down = camera->rotation[1][axis];
        camera->rotation[0][axis] = right * cosf(roll_rad) + down * sinf(roll_rad);
        camera->rotation[1][axis] = down * cosf(roll_rad) - right * sinf(roll_rad);
    }
    const lk_camera binned = lk_camera_binned(camera, bin);
    const lk_lens lens = lk_camera_lens(camera), binned_lens = lk_camera_lens(&binned);
    const lk_range_map *range = &b->ranges[v];
    b->ranges[v] =
        (lk_range_map){binned, bin, 4, blank(&binned, 1), blank(&binned, 1), blank(&binned, 1), false};
    b->views[v] = (lk_normal_view){.camera = camera, .range = range, .tilt = blank(camera, 3)};
    for (int i = 0; i < binned.width * binned.height; i++) {
        const float depth_mm = true_depth_mm(b, &binned_lens, i % binned.width, i / binned.width);
        if (depth_mm == 0) continue;
        range->depth_mm.pixels[i] = range->measured_mm.pixels[i] =
            depth_mm + (v % 2 ? 0.002f : -0.002f) * b->radius_mm;
        range->weight.pixels[i] = lk_square(binned_lens.fx / (0.3f * depth_mm));
    }
    for (int y = 0; y < camera->height; y++)
        for (int x = 0; x < camera->width; x++) {
            const float depth_mm = true_depth_mm(b, &lens, x, y);
            if (depth_mm == 0) continue;
            const lk_vec2 tilt =
                lk_tilt_from_normal(&lens, true_normal(lk_lens_point(&lens, (float)x, (float)y, depth_mm)));
            lk_image_set3(&b->views[v].tilt, lk_image_index(&b->views[v].tilt, x, y),
                          (lk_vec3){tilt.x, tilt.y, 1});
        }
}

static void surround(ball *b, int count) {
    for (int v = 0; v < count; v++)
        add_view(b, lk_sphere_point(v, count), (int[]){150, 230, 110}[v % 3], 1 + (v % 3 == 1),
                 1.1f * (float)v);
}

static void ball_free(ball *b) {
    for (int v = 0; v < b->count; v++) {
        lk_range_map_free(&b->ranges[v]);
        lk_image_free(&b->views[v].tilt);
    }
}

static lk_mesh fuse(int *piece_count, ball *b, lk_surface_kind kind, float detail, int threads) {
    const lk_job job = {.threads = threads};
    lk_fusion_options options = {kind, b->count, .detail = detail};
    for (int v = 0; v < b->count; v++) options.gives_normals[v] = kind == LK_SURFACE_EMBOSSED;
    lk_fusion surface;
    lk_mesh mesh;
    lk_error err;
    assert_ok(lk_fusion_build(&surface, b->views, &options, &job, &err), &err);
    assert_ok(lk_fusion_mesh(&mesh, &surface, 1, &job, &err), &err);
    if (piece_count) *piece_count = surface.piece_count;
    lk_fusion_free(&surface);
    return mesh;
}

typedef struct {
    int open, repeated; // edges in one triangle, and edges that two run along the same way
    int euler;          // 2 for a closed ball, 1 for a disc, and one less for each hole
} topology;

static int compare_edges(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static topology topology_of(const lk_mesh *mesh) {
    const size_t count = 3 * mesh->triangle_count;
    uint64_t *edges = calloc(count, sizeof *edges);
    for (size_t i = 0; i < count; i++)
        edges[i] =
            (uint64_t)mesh->triangles[i / 3].corner[i % 3] << 32 | mesh->triangles[i / 3].corner[(i + 1) % 3];
    qsort(edges, count, sizeof *edges, compare_edges);
    topology t = {0};
    for (size_t i = 0; i < count; i++) {
        const uint64_t back = edges[i] << 32 | edges[i] >> 32;
        t.open += !bsearch(&back, edges, count, sizeof *edges, compare_edges);
        t.repeated += i && edges[i] == edges[i - 1];
    }
    t.euler = (int)(mesh->vertex_count + mesh->triangle_count) - ((int)count + t.open) / 2;
    free(edges);
    return t;
}

static double angle_deg(lk_vec3 a, lk_vec3 b) {
    return atan2f(lk_length(lk_cross(a, b)), lk_dot(a, b)) * 180 / LK_PI;
}

// One closed layer that faces outward, with no crease at a join. Gives its mean error over the radius.
static double check_closed_ball(const ball *b, const lk_mesh *mesh, double worst_deg) {
    const topology t = topology_of(mesh);
    assert_int_equal(t.open, 0);
    assert_int_equal(t.repeated, 0);
    assert_int_equal(t.euler, 2);
    const lk_vec3 *p = mesh->positions_mm;
    double solid_angle = 0, error_mm = 0, worst = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *k = mesh->triangles[i].corner;
        const lk_vec3 area = lk_cross(lk_sub(p[k[1]], p[k[0]]), lk_sub(p[k[2]], p[k[0]]));
        solid_angle += fabsf(lk_dot(area, lk_unit(p[k[0]]))) / (2 * lk_dot(p[k[0]], p[k[0]]));
    }
    assert_near(solid_angle / (4 * LK_PI), 1, 0.001);
    lk_vec3 *normals = calloc(mesh->vertex_count, sizeof *normals);
    lk_mesh_normals(normals, mesh);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        error_mm += fabsf(height_mm(b, p[v])) / (double)mesh->vertex_count;
        worst = fmax(worst, angle_deg(normals[v], true_normal(p[v])));
    }
    free(normals);
    assert_between(worst, 0, worst_deg);
    return error_mm / b->radius_mm;
}

static void sixteen_mixed_views_close_a_ball_of_any_size(void **state) {
    (void)state;
    double errors[2];
    for (int i = 0; i < 2; i++) {
        ball b = {.radius_mm = i ? 4 : 100};
        surround(&b, 16);
        lk_mesh mesh = fuse(NULL, &b, LK_SURFACE_EMBOSSED, 1, 1);
        errors[i] = check_closed_ball(&b, &mesh, 6);
        lk_mesh_free(&mesh);
        ball_free(&b);
    }
    assert_between(errors[0], 0, 0.002); // the views' own offsets
    assert_near(errors[1] / errors[0], 1, 0.1);
}

static void stereo_alone_and_scaled_detail_close_it_too(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++) {
        ball b = {.radius_mm = 100};
        surround(&b, 9);
        lk_mesh mesh = fuse(NULL, &b, i ? LK_SURFACE_EMBOSSED : LK_SURFACE_STEREO, 0.5f, 1);
        assert_between(check_closed_ball(&b, &mesh, 8), 0, 0.002);
        lk_mesh_free(&mesh);
        ball_free(&b);
    }
}

static void the_thread_count_changes_nothing(void **state) {
    (void)state;
    lk_mesh meshes[2];
    for (int i = 0; i < 2; i++) {
        ball b = {.radius_mm = 100};
        surround(&b, 5);
        meshes[i] = fuse(NULL, &b, LK_SURFACE_EMBOSSED, 1, i ? 3 : 1);
        ball_free(&b);
    }
    assert_int_equal(meshes[0].triangle_count, meshes[1].triangle_count);
    assert_memory_equal(meshes[0].triangles, meshes[1].triangles,
                        meshes[0].triangle_count * sizeof(lk_triangle));
    assert_memory_equal(meshes[0].positions_mm, meshes[1].positions_mm,
                        meshes[0].vertex_count * sizeof(lk_vec3));
    for (int i = 0; i < 2; i++) lk_mesh_free(&meshes[i]);
}

static void a_neighbour_gets_a_piece_only_if_it_is_much_finer(void **state) {
    (void)state;
    for (int finer = 0; finer < 2; finer++) {
        ball b = {.radius_mm = 100};
        add_view(&b, (lk_vec3){0, 0, 1}, 120, 1, 0);
        add_view(&b, lk_unit((lk_vec3){0.15f, 0, 1}), finer ? 300 : 120, 1, 2);
        int piece_count;
        lk_mesh mesh = fuse(&piece_count, &b, LK_SURFACE_EMBOSSED, 1, 1);
        assert_int_equal(piece_count, finer ? 2 : 0);
        assert_between(mesh.vertex_count / lk_square(finer ? 300 : 120), 0.55, 0.7); // the disc's pixels
        assert_int_equal(topology_of(&mesh).euler, 1);
        lk_mesh_free(&mesh);
        ball_free(&b);
    }
}

// The second view loses a band of its stereo, at the rim of the first one's. Where its normals are missing
// too, as an open mouth's are, nothing may be made up.
static void normals_carry_the_surface_past_stereo_but_not_past_themselves(void **state) {
    (void)state;
    for (int measured = 0; measured < 2; measured++) {
        ball b = {.radius_mm = 100};
        add_view(&b, (lk_vec3){0, 0, 1}, 200, 1, 0);
        add_view(&b, (lk_vec3){1, 0, 0}, 200, 1, 0);
        for (int y = 80; y < 120; y++)
            for (int x = 115; x < 123; x++) {
                lk_image_row(&b.ranges[1].depth_mm, 0, y)[x] = 0;
                lk_image_row(&b.views[1].tilt, 2, y)[x] = (float)measured;
            }
        lk_mesh mesh = fuse(NULL, &b, LK_SURFACE_EMBOSSED, 1, 1);
        assert_int_equal(topology_of(&mesh).euler, measured);
        for (size_t v = 0; v < mesh.vertex_count; v++)
            assert_near(height_mm(&b, mesh.positions_mm[v]), 0, 0.8); // under a pixel
        lk_mesh_free(&mesh);
        ball_free(&b);
    }
}

static void check_every_view(const char *name, const lk_asset *asset, const lk_virtual_options *options,
                             double coverage) {
    const double pixel_mm = options->field_mm / (float)options->height;
    test_session session = shoot_session("session", asset, options);
    const test_path scan = reconstruct_take(name, &session.take);
    for (int camera = 0; camera < options->camera_count; camera++) {
        const scan_score score = score_scan(scan.text, &session.truth, camera);
        print_score(name, score);
        assert_between(score.coverage, coverage, 1);
        assert_between(score.stray, 0, 0.002);
        assert_between(score.surface_mm / pixel_mm, 0, 0.25);
        assert_between(score.normal_deg, 0, 4);
    }
    lk_mesh mesh = read_scan_mesh(scan.text);
    const topology t = topology_of(&mesh);
    assert_int_equal(t.repeated, 0);
    assert_between(t.euler, -4, 1); // one sheet, with a few holes in the projector's shadows at most
    lk_mesh_free(&mesh);
    session_free(&session);
}

static lk_virtual_options three_mixed_cameras(float apart_deg) {
    lk_virtual_options options = small_stage();
    options.camera_count = 3;
    options.mounts[0] = (lk_virtual_mount){0};
    options.mounts[1] = (lk_virtual_mount){-apart_deg, 8, 90};
    options.mounts[2] = (lk_virtual_mount){apart_deg, -8, -30};
    options.cameras[1].width = 360, options.cameras[1].height = 270;
    options.cameras[2].width = options.cameras[2].height = 260;
    return options;
}

static void side_cameras_cover_a_head_s_sides(void **state) {
    (void)state;
    lk_asset head = head_subject(3);
    const lk_virtual_options options = three_mixed_cameras(35);
    check_every_view("head", &head, &options, 0.995);
    lk_asset_free(&head);
}

static void a_cast_of_teeth_has_errors_in_proportion(void **state) {
    (void)state;
    lk_asset cast = cast_subject(3);
    lk_virtual_options options = three_mixed_cameras(25);
    options.field_mm = 60, options.scale = 0.2f, options.subsurface = 0, options.aim_mm = (lk_vec3){0};
    check_every_view("cast", &cast, &options, 0.99);
    lk_asset_free(&cast);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sixteen_mixed_views_close_a_ball_of_any_size),
        cmocka_unit_test(stereo_alone_and_scaled_detail_close_it_too),
        cmocka_unit_test(the_thread_count_changes_nothing),
        cmocka_unit_test(a_neighbour_gets_a_piece_only_if_it_is_much_finer),
        cmocka_unit_test(normals_carry_the_surface_past_stereo_but_not_past_themselves),
        cmocka_unit_test(side_cameras_cover_a_head_s_sides),
        cmocka_unit_test(a_cast_of_teeth_has_errors_in_proportion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
