#include "tests/support/subject.h"

#include "core/image/filter.h"
#include "core/memory.h"
#include "tests/support/support.h"

enum { MAP_WIDTH = 1024, MAP_HEIGHT = 512, PORES = 4000, PORE_REACH = 6 };

static lk_vec3 globe_point(lk_vec2 uv) {
    float longitude_rad = 2 * LK_PI * (uv.x - 0.5f), latitude_rad = LK_PI * (uv.y - 0.5f);
    return (lk_vec3){sinf(longitude_rad) * cosf(latitude_rad), sinf(latitude_rad),
                     cosf(longitude_rad) * cosf(latitude_rad)};
}

lk_asset ball_subject(lk_vec3 centre_mm, float radius_mm, int rings) {
    const int around = 2 * rings, corners[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    const size_t cells = (size_t)around * (size_t)rings;
    lk_asset asset = {0};
    lk_error err;
    assert_ok(lk_mesh_create(&asset.mesh, cells + (size_t)around, 2 * cells, &err), &err);
    assert_ok(LK_ALLOCATE(asset.uvs, 6 * cells, &err), &err);
    for (size_t i = 0; asset.uvs && i < 6 * cells; i++) {
        int cell = (int)(i / 6), x = cell % around + corners[i % 6][0], y = cell / around + corners[i % 6][1];
        uint32_t vertex = (uint32_t)(y * around + (y % rings ? x % around : 0)); // one at each pole
        asset.uvs[i] = (lk_vec2){(float)x / (float)around, (float)y / (float)rings};
        asset.mesh.triangles[i / 3].corner[i % 3] = vertex;
        asset.mesh.positions_mm[vertex] = lk_add_scaled(centre_mm, globe_point(asset.uvs[i]), radius_mm);
    }
    return asset;
}

// Smooth blotches: each channel is its mean times 1 plus up to `contrast`.
static lk_image blotches(int channels, const float *means, float contrast, int bin, test_random *random) {
    lk_image coarse, map;
    lk_error err;
    assert_ok(lk_image_create(&coarse, MAP_WIDTH / bin, MAP_HEIGHT / bin, channels, &err), &err);
    assert_ok(lk_image_create(&map, MAP_WIDTH, MAP_HEIGHT, channels, &err), &err);
    for (size_t i = 0; i < lk_image_area(&coarse); i++) {
        float shade = random_between(random, -0.7f, 0.7f);
        for (int c = 0; c < channels; c++)
            lk_image_plane(&coarse, c)[i] =
                means[c] * (1 + contrast * (shade + random_between(random, -0.3f, 0.3f)));
    }
    lk_image_expand(&map, &coarse, bin, &(lk_job){.threads = 1});
    lk_image_free(&coarse);
    return map;
}

static lk_image pores(test_random *random) {
    lk_image map;
    lk_error err;
    assert_ok(lk_image_create(&map, MAP_WIDTH, MAP_HEIGHT, 1, &err), &err);
    for (int pore = 0; pore < PORES; pore++) {
        int x = PORE_REACH + random_below(random, MAP_WIDTH - 2 * PORE_REACH);
        int y = MAP_HEIGHT / 8 + random_below(random, MAP_HEIGHT * 3 / 4);
        for (int dy = -PORE_REACH; dy <= PORE_REACH; dy++)
            for (int dx = -PORE_REACH; dx <= PORE_REACH; dx++)
                lk_image_row(&map, 0, y + dy)[x + dx] -= 0.2f * expf(-(float)(dx * dx + dy * dy) / 7);
    }
    return map;
}

lk_asset head_subject(uint32_t seed) {
    lk_asset asset = ball_subject((lk_vec3){0}, 1, 160);
    for (size_t v = 0; v < asset.mesh.vertex_count; v++) {
        lk_vec3 *p = &asset.mesh.positions_mm[v];
        *p = (lk_vec3){75 * p->x, 105 * p->y, 85 * p->z};
        if (p->z > 0) p->z += 28 * expf(-lk_square(p->x / 14) - lk_square((p->y + 10) / 22));
    }
    test_random random = {seed};
    asset.albedo = blotches(3, (float[]){0.5f, 0.3f, 0.22f}, 0.3f, 16, &random);
    asset.specular = blotches(1, (float[]){0.028f}, 0.3f, 32, &random);
    asset.displacement_mm = pores(&random);
    return asset;
}

// A crown on a ridge of gum. The back teeth are broad, with a fissure each way between four cusps.
static float arch_height_mm(float x_mm, float y_mm) {
    float crown_mm = 0, gum = 0;
    for (int tooth = 0; tooth < 12; tooth++) {
        float place = ((float)tooth - 5.5f) / 5.5f, angle_rad = 1.45f * place, back = fabsf(place);
        float dx = x_mm - 18 * sinf(angle_rad), dy = y_mm + 12 - 28 * cosf(angle_rad);
        lk_vec3 along = lk_unit((lk_vec3){18 * cosf(angle_rad), -28 * sinf(angle_rad), 0});
        float u = (dx * along.x + dy * along.y) / (2.6f + 1.3f * back);
        float v = (dy * along.x - dx * along.y) / (2.2f + 2.2f * back);
        float fissures = back * (expf(-12 * u * u) + expf(-12 * v * v));
        float outline = lk_smoothstep(1.25f, 0.45f, sqrtf(sqrtf(u * u * u * u + v * v * v * v)));
        crown_mm = lk_max(crown_mm, outline * (3.5f - 0.6f * fissures));
        gum += expf(-(dx * dx + dy * dy) / 30);
    }
    return crown_mm + 1.5f * gum;
}

lk_asset cast_subject(uint32_t seed) {
    lk_asset asset = ball_subject((lk_vec3){0}, 1, 220);
    for (size_t v = 0; v < asset.mesh.vertex_count; v++) {
        lk_vec3 *p = &asset.mesh.positions_mm[v];
        float front = lk_smoothstep(0, 0.25f, p->z);
        *p = (lk_vec3){27 * p->x, 23 * p->y, 3 * p->z - 5};
        if (front > 0) p->z += front * arch_height_mm(p->x, p->y);
    }
    test_random random = {seed};
    asset.albedo = blotches(3, (float[]){0.72f, 0.7f, 0.62f}, 0.04f, 16, &random);
    asset.roughness = blotches(1, (float[]){0.5f}, 0.1f, 32, &random);
    asset.displacement_mm = pores(&random);
    for (size_t i = 0; i < lk_image_area(&asset.displacement_mm); i++)
        asset.displacement_mm.pixels[i] *= 0.1f;
    return asset;
}
