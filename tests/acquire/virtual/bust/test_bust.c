#include "acquire/virtual/bust/bust.h"
#include "core/geometry/rays.h"
#include "tests/support/support.h"

#include <string.h>

static lk_asset bust;
static lk_ray_scene *rays;

static const lk_bust_options tiny = {.subdivisions = 0, .map_size = 100, .seed = 1, .skin_tone = 0.3f};

// Maps much smaller than these show no pores.
static int create_bust(void **state) {
    (void)state;
    lk_bust_options options = lk_bust_defaults();
    options.subdivisions = 1, options.map_size = 1024;
    lk_error err;
    return lk_bust_create(&bust, &options, &(lk_job){0}, &err) ||
           lk_ray_scene_create(&rays, &bust.mesh, &(lk_job){0}, &err);
}

static int free_bust(void **state) {
    (void)state;
    lk_ray_scene_free(rays);
    lk_asset_free(&bust);
    return 0;
}

// How far the skin reaches from `through` along `axis`, as a calliper would find it.
static float reach_mm(lk_vec3 through, lk_vec3 axis) {
    lk_hit hit;
    assert_true(lk_ray_cast(&hit, rays, lk_add_scaled(through, axis, 400), lk_scale(axis, -1)));
    return 400 - hit.distance;
}

static float front_mm(float x, float y) { return reach_mm((lk_vec3){x, y, 0}, (lk_vec3){0, 0, 1}); }

static float span_mm(lk_vec3 through, lk_vec3 axis) {
    return reach_mm(through, axis) + reach_mm(through, lk_scale(axis, -1));
}

// The height between `low` and `high` at which the profile is furthest forward (`sign` 1) or back (-1).
static float turning_height_mm(int low, int high, float sign) {
    float best = (float)low;
    for (int step = 4 * low; step <= 4 * high; step++)
        if (sign * front_mm(0, (float)step / 4) > sign * front_mm(0, best)) best = (float)step / 4;
    return best;
}

// The ranges are those of adult men.
static void has_adult_proportions(void **state) {
    (void)state;
    const lk_vec3 across = {1, 0, 0}, up = {0, 1, 0}, forward = {0, 0, 1};
    float tip = turning_height_mm(-20, 30, 1), nasion = turning_height_mm(25, 55, -1);
    float stomion = turning_height_mm(-39, -27, -1),
          menton = -reach_mm((lk_vec3){0, 0, 55}, lk_scale(up, -1));
    assert_near(tip, 0, 2);
    assert_near(front_mm(0, tip), 95, 1);
    assert_between(span_mm((lk_vec3){0, 58, 0}, forward), 185, 205);  // head length
    assert_between(span_mm((lk_vec3){0, 70, -30}, across), 143, 162); // head breadth
    assert_between(span_mm((lk_vec3){0, 18, 5}, across), 130, 148);   // across the cheekbones
    assert_between(span_mm((lk_vec3){0, -3, 73}, across), 31, 40);    // nose width
    assert_between(reach_mm((lk_vec3){0, 0, -25}, up) - menton, 215, 242);
    assert_between(nasion - menton, 112, 132);
    assert_between(nasion - stomion, 69, 83);
    assert_between(front_mm(0, nasion) - front_mm(32, 34), 6, 16); // the eyes are set back
}

static lk_vec2 texel_at(float x, float y) {
    lk_hit hit;
    assert_true(lk_ray_cast(&hit, rays, (lk_vec3){x, y, 400}, (lk_vec3){0, 0, -1}));
    const lk_vec2 *uv = bust.uvs + 3 * (size_t)hit.triangle;
    float first = 1 - hit.u - hit.v;
    return lk_asset_texel(&bust.albedo, (lk_vec2){first * uv[0].x + hit.u * uv[1].x + hit.v * uv[2].x,
                                                  first * uv[0].y + hit.u * uv[1].y + hit.v * uv[2].y});
}

typedef struct {
    double mean;
    double grain; // the root mean square difference between neighbouring texels
} patch;

// Over 4 mm square of the front view.
static patch measure(const lk_image *map, int channel, float x, float y) {
    enum { SIDE = 16, COUNT = SIDE * SIDE };
    double sum = 0, squares = 0;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++) {
            lk_vec2 at = texel_at(x - 2 + (float)column / 4, y - 2 + (float)row / 4);
            float value = lk_image_sample(map, channel, at.x, at.y);
            sum += value;
            squares += lk_square(value - lk_image_sample(map, channel, at.x + 1, at.y));
        }
    return (patch){sum / COUNT, sqrt(squares / COUNT)};
}

static double redness(float x, float y) {
    return measure(&bust.albedo, 0, x, y).mean / measure(&bust.albedo, 1, x, y).mean;
}

static void maps_lie_on_their_features(void **state) {
    (void)state;
    double forehead = measure(&bust.albedo, 1, 15, 82).mean;
    for (int side = -1; side <= 1; side += 2) {
        assert_between(measure(&bust.albedo, 1, 25 * (float)side, 52).mean, 0, 0.65 * forehead);    // brow
        assert_between(measure(&bust.albedo, 1, 33 * (float)side, 27.5f).mean, 0, 0.75 * forehead); // lashes
    }
    assert_true(redness(0, -38) > 1.1 * redness(15, 82));
    assert_true(redness(0, 0) > 1.05 * redness(15, 82));
    assert_true(measure(&bust.specular, 0, 0, 5).mean > 1.1 * measure(&bust.specular, 0, 45, -40).mean);
    assert_true(measure(&bust.roughness, 0, 0, 5).mean < 0.9 * measure(&bust.roughness, 0, 45, -40).mean);
    assert_between(measure(&bust.displacement_mm, 0, 26, 4).grain, 0.005, 0.05); // pores
}

static void assert_all_between(const lk_image *map, float low, float high) {
    size_t outside = 0;
    for (size_t i = 0; i < lk_image_area(map) * (size_t)map->channels; i++)
        outside += !(map->pixels[i] >= low && map->pixels[i] <= high);
    assert_int_equal(outside, 0);
}

static void every_texel_is_physical(void **state) {
    (void)state;
    assert_all_between(&bust.albedo, 0.001f, 0.8f);
    assert_all_between(&bust.specular, 0.0001f, 0.04f);
    assert_all_between(&bust.roughness, 0.15f, 0.6f);
    assert_all_between(&bust.displacement_mm, -0.8f, 0.4f);
}

static lk_asset create(lk_bust_options options, int threads) {
    lk_asset asset;
    lk_error err;
    assert_ok(lk_bust_create(&asset, &options, &(lk_job){.threads = threads}, &err), &err);
    return asset;
}

static bool same_map(const lk_image *a, const lk_image *b) {
    return !memcmp(a->pixels, b->pixels, lk_image_area(a) * (size_t)a->channels * sizeof(float));
}

static void only_its_options_change_it(void **state) {
    (void)state;
    lk_bust_options other = tiny;
    other.seed++, other.skin_tone = 1;
    lk_asset one = create(tiny, 1), many = create(tiny, 3), dark = create(other, 1);
    size_t bytes = one.mesh.vertex_count * sizeof(lk_vec3);
    assert_memory_equal(one.mesh.positions_mm, many.mesh.positions_mm, bytes);
    assert_true(same_map(&one.albedo, &many.albedo) && same_map(&one.displacement_mm, &many.displacement_mm));
    assert_true(same_map(&one.specular, &many.specular) && same_map(&one.roughness, &many.roughness));

    assert_memory_equal(one.mesh.positions_mm, dark.mesh.positions_mm, bytes);
    assert_false(same_map(&one.displacement_mm, &dark.displacement_mm));
    assert_between(lk_image_sample(&dark.albedo, 1, 50, 40) / lk_image_sample(&one.albedo, 1, 50, 40), 0.03,
                   0.3);
    lk_asset_free(&dark);
    lk_asset_free(&many);
    lk_asset_free(&one);
}

// The triangle that a front view shows at (x, y).
static lk_hit front_hit(const lk_ray_scene *scene, float x, float y) {
    lk_hit hit;
    assert_true(lk_ray_cast(&hit, scene, (lk_vec3){x, y, 400}, (lk_vec3){0, 0, -1}));
    return hit;
}

static void parts_lie_in_their_places_and_leave_the_rest_alone(void **state) {
    (void)state;
    lk_asset whole = create((lk_bust_options){1, 128, 1, 0.35f, true, true, true, true, true, NULL}, 1);
    lk_ray_scene *scene;
    lk_error err;
    assert_ok(lk_ray_scene_create(&scene, &whole.mesh, &(lk_job){.threads = 1}, &err), &err);
    const struct {
        float x, y;
        lk_bust_part part;
        float behind_mm[2]; // the bare bust's surface
    } places[] = {
        {31, 33, LK_PART_EYE, {0.3f, 2}},      {-31, 33, LK_PART_EYE, {0.3f, 2}},
        {3, -32.5f, LK_PART_MOUTH, {4, 10}},   {3, -38, LK_PART_MOUTH, {20, 70}}, // a tooth, and the cavity
        {5, -140, LK_PART_CLOTH, {-8, -1}},    {15, 82, LK_PART_SKIN, {-1e-3f, 1e-3f}},
        {40, 8, LK_PART_SKIN, {-1e-3f, 1e-3f}}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const lk_hit hit = front_hit(scene, places[i].x, places[i].y);
        assert_int_equal(lk_bust_part_of(&whole, hit.triangle), places[i].part);
        assert_between(hit.distance - front_hit(rays, places[i].x, places[i].y).distance,
                       places[i].behind_mm[0], places[i].behind_mm[1]);
    }
    int brow = 0, beard = 0;
    for (int i = 0; i < 1000; i++) {
        brow += lk_bust_part_of(&whole, front_hit(scene, 18 + 0.02f * (float)i, 51).triangle) == LK_PART_HAIR;
        beard += lk_bust_part_of(&whole, front_hit(scene, -25 + 0.05f * (float)i, -66).triangle) ==
                 LK_PART_STUBBLE;
    }
    assert_between(brow, 400, 990);
    assert_between(beard, 1, 100);
    lk_ray_scene_free(scene);
    lk_asset_free(&whole);
}

static void bad_options_and_cancellation_leave_it_empty(void **state) {
    (void)state;
    const struct {
        lk_bust_options options;
        const char *cause;
    } cases[] = {{{.subdivisions = -1, .map_size = 64, .skin_tone = 0}, "-1 subdivisions"},
                 {{.subdivisions = 4, .map_size = 64, .skin_tone = 0}, "4 subdivisions"},
                 {{.subdivisions = 0, .map_size = 63, .skin_tone = 0}, "map size of 63"},
                 {{.subdivisions = 0, .map_size = 8193, .skin_tone = 0}, "map size of 8193"},
                 {{.subdivisions = 0, .map_size = 64, .skin_tone = 1.5f}, "tone of 1.5"},
                 {{.subdivisions = 0, .map_size = 64, .skin_tone = NAN}, "tone of nan"}};
    lk_asset asset;
    lk_error err;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_fails(lk_bust_create(&asset, &cases[i].options, &(lk_job){0}, &err), LK_BAD_INPUT, &err,
                     cases[i].cause);
        assert_null(asset.mesh.triangles);
    }
    const atomic_bool cancelled = true;
    assert_int_equal(lk_bust_create(&asset, &tiny, &(lk_job){.cancelled = &cancelled}, &err), LK_CANCELLED);
    assert_null(asset.mesh.triangles);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(has_adult_proportions),
        cmocka_unit_test(maps_lie_on_their_features),
        cmocka_unit_test(every_texel_is_physical),
        cmocka_unit_test(only_its_options_change_it),
        cmocka_unit_test(parts_lie_in_their_places_and_leave_the_rest_alone),
        cmocka_unit_test(bad_options_and_cancellation_leave_it_empty),
    };
    return cmocka_run_group_tests(tests, create_bust, free_bust);
}
