#include "tests/support/mummer.h"

#include "core/formats/actor.h"
#include "core/formats/texture.h"
#include "tests/support/pictures.h"
#include "tests/support/puppet.h"
#include "tests/support/support.h"

#include <stdio.h>

static void raise_mound(const lk_actor *actor, const char *name, lk_vec2 middle_mm) {
    lk_vec3 *offsets_mm = actor->shapes[lk_actor_find_shape(actor, name)].offsets_mm;
    for (size_t v = 0; v < actor->head.polygons.mesh.vertex_count; v++) {
        const lk_vec3 p = actor->head.polygons.mesh.positions_mm[v];
        offsets_mm[v].z = 45 * expf(-(lk_square(p.x - middle_mm.x) + lk_square(p.y - middle_mm.y)) / 1500);
    }
}

static void reshape(lk_actor *actor) {
    const lk_polygons *polygons = &actor->head.polygons;
    lk_blendshape *shape;
    lk_error err;
    for (size_t v = 0; v < polygons->mesh.vertex_count; v++) {
        lk_vec3 *p = &polygons->mesh.positions_mm[v];
        lk_vec2 *uv = &polygons->uvs[v];
        if (v < actor->template_vertex_count)
            p->z = -(p->x * p->x + p->y * p->y) / 500, *uv = (lk_vec2){fabsf(2 * uv->x - 1), 2 * uv->y};
        else
            *p = (lk_vec3){5 + 50 * uv->x, 15 + 50 * uv->y, 25};
    }
    actor->tile_count = 2, actor->tiles[1] = 1011;
    (void)snprintf(actor->head.parts[1].texture, LK_ACTOR_NAME_BYTES, "textures/eye.exr");
    assert_ok(lk_actor_add_shape(&shape, actor, "eyeLookOutLeft", &err), &err);
    assert_ok(lk_actor_add_shape(&shape, actor, MUMMER_ODD_NAME, &err), &err);
    raise_mound(actor, "jawOpen_50", (lk_vec2){-35, -45});
    raise_mound(actor, "smile_jawOpen", (lk_vec2){35, -45});
    raise_mound(actor, "eyeLookOutLeft", (lk_vec2){-25, 45});
}

static lk_vec3 map_value(int expression, lk_baked map, lk_vec2 uv) {
    const float rate = (float)(5 + map + 4 * expression), a = sinf(rate * uv.x + 2 * uv.y),
                b = sinf(2 * rate * uv.y - 3 * uv.x);
    if (expression >= 0)
        return map == LK_BAKED_ALBEDO     ? (lk_vec3){0.15f * a, -0.1f, 0.08f * b}
               : map == LK_BAKED_SPECULAR ? (lk_vec3){.x = 0.03f}
                                          : (lk_vec3){0.3f * a, 0.3f * b, -0.05f};
    if (map == LK_BAKED_ALBEDO) return (lk_vec3){0.55f + 0.1f * a, 0.33f + 0.05f * uv.y, 0.22f + 0.08f * b};
    if (map == LK_BAKED_SPECULAR) return (lk_vec3){.x = 0.04f + 0.01f * a};
    if (map == LK_BAKED_ROUGHNESS) return (lk_vec3){.x = 0.3f + 0.05f * b};
    return lk_unit((lk_vec3){0.2f * a, 0.2f * b, 1});
}

static void write_map(const lk_output *output, const lk_actor *actor, int expression, lk_baked map) {
    const int side = actor->map_size;
    char stem[PATH_MAX], path[PATH_MAX];
    lk_image image = ramp_image(side, side, (float[]){0, 0, 0}, 0);
    const lk_image used =
        lk_image_channels(&image, 0, map == LK_BAKED_SPECULAR || map == LK_BAKED_ROUGHNESS ? 1 : 3);
    lk_error err;
    assert_ok(
        lk_output_path(stem, output, &err, "maps/%s%s", expression < 0 ? "" : "smile/", lk_baked_names[map]),
        &err);
    for (int tile = 0; tile < actor->tile_count; tile++) {
        for (int y = 0; y < side; y++)
            for (int x = 0; x < side; x++) {
                const lk_vec2 uv = {((float)x + 0.5f) / (float)side,
                                    (float)tile + 1 - ((float)y + 0.5f) / (float)side};
                lk_image_set3(&image, lk_image_index(&image, x, y), map_value(expression, map, uv));
            }
        assert_ok(lk_texture_path(path, stem, actor->tiles, actor->tile_count, tile, &err), &err);
        assert_ok(lk_image_write_exr(path, &used, &err), &err);
    }
    lk_image_free(&image);
}

static void write_eye(const lk_output *output) {
    char path[PATH_MAX];
    lk_image image = ramp_image(24, 24, (float[]){0, 0, 0}, 0);
    lk_error err;
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++)
            lk_image_set3(&image, lk_image_index(&image, x, y),
                          (lk_vec3){0.05f + (float)x / 40, 0.05f + (float)y / 40, 0.6f});
    assert_ok(lk_output_path(path, output, &err, "textures/eye.exr"), &err);
    assert_ok(lk_image_write_exr(path, &image, &err), &err);
    lk_image_free(&image);
}

void mummer_write(const char *folder) {
    lk_actor actor;
    lk_output output;
    lk_error err;
    puppet_make(&actor);
    reshape(&actor);
    assert_ok(lk_output_begin(&output, folder, LK_ACTOR_MANIFEST, LK_ACTOR_FORMAT, &err), &err);
    for (lk_baked map = LK_BAKED_ALBEDO; map <= LK_BAKED_ROUGHNESS; map++) {
        if (map != LK_BAKED_FLAT) write_map(&output, &actor, -1, map);
        if (map < LK_BAKED_PER_EXPRESSION) write_map(&output, &actor, 0, map);
    }
    write_eye(&output);
    assert_ok(lk_actor_write(&output, &actor, NULL, &err), &err);
    assert_ok(lk_output_commit(&output, &err), &err);
    lk_actor_free(&actor);
}
