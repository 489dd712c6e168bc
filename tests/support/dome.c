#include "tests/support/dome.h"

#include "core/formats/actor.h"
#include "core/image/write.h"
#include "render/export/export.h"
#include "tests/support/puppet.h"

static lk_vec3 texel_value(int expression, lk_baked map, int tile, int x, int y) {
    if (expression >= 0) {
        const lk_vec2 middle = dome_wrinkle_texel(expression);
        const bool within = !tile && hypotf((float)x - middle.x, (float)y - middle.y) < 8;
        return (lk_vec3){.y = within && map == LK_BAKED_NORMAL_SPECULAR ? 0.3f : 0};
    }
    if (map == LK_BAKED_ALBEDO) return (lk_vec3){tile ? 0.1f : 0.8f, tile ? 0.8f : 0.1f, 0.1f};
    return (lk_vec3){map == LK_BAKED_ROUGHNESS ? 0.3f : map == LK_BAKED_OCCLUSION, 0, 1};
}

static void write_map(const lk_output *output, const lk_actor *actor, int expression, lk_baked map,
                      int tile) {
    const bool three = map == LK_BAKED_ALBEDO || (map >= LK_BAKED_NORMAL_SPECULAR && map <= LK_BAKED_FLAT);
    char path[PATH_MAX];
    lk_image image;
    lk_error err;
    assert_ok(lk_image_create(&image, PUPPET_MAP_SIZE, PUPPET_MAP_SIZE, 3, &err), &err);
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++)
            lk_image_set3(&image, lk_image_index(&image, x, y), texel_value(expression, map, tile, x, y));
    const lk_image used = lk_image_channels(&image, 0, three ? 3 : 1);
    assert_ok(lk_output_path(path, output, &err, "maps/%s/%s.%d.exr",
                             expression < 0 ? "." : actor->shapes[expression].name, lk_baked_names[map],
                             actor->tiles[tile]),
              &err);
    assert_ok(lk_image_write_exr(path, &used, &err), &err);
    lk_image_free(&image);
}

static void make_dome(lk_actor *actor) {
    puppet_make(actor);
    const lk_polygons *polygons = &actor->head.polygons;
    for (size_t v = 0; v < actor->template_vertex_count; v++) {
        lk_vec3 *p = &polygons->mesh.positions_mm[v];
        p->z = 40 * cosf(p->x / 50) * cosf(p->y / 65) - 40;
        polygons->uvs[v].x *= 2;
    }
    actor->tile_count = 2, actor->tiles[1] = 1002, actor->expression_count = DOME_EXPRESSIONS;
    for (int s = 0; s < DOME_EXPRESSIONS; s++) {
        lk_blendshape *shape = &actor->shapes[s];
        free(shape->map_shares);
        shape->map_shares = NULL, shape->expression = s, shape->drive = LK_DRIVE_CONTROL,
        shape->driver_count = 0;
    }
    (void)snprintf(actor->shapes[DOME_EXPRESSIONS - 1].name, LK_ACTOR_NAME_BYTES, DOME_ODD_NAME);
    (void)snprintf(actor->head.parts[1].name, LK_ACTOR_NAME_BYTES, "\"" DOME_ODD_NAME);
    (void)snprintf(actor->head.parts[1].texture, LK_ACTOR_NAME_BYTES, "eye.png");
}

void dome_write(const char *folder) {
    char path[PATH_MAX];
    lk_actor actor;
    lk_output output;
    lk_error err;
    make_dome(&actor);
    assert_ok(lk_output_begin(&output, folder, LK_ACTOR_MANIFEST, LK_ACTOR_FORMAT, &err), &err);
    for (int e = -1; e < DOME_EXPRESSIONS; e++)
        for (int i = 0; i < 2 * (e < 0 ? LK_BAKED_COUNT : LK_BAKED_PER_EXPRESSION); i++)
            write_map(&output, &actor, e, (lk_baked)(i / 2), i % 2);
    assert_ok(lk_output_path(path, &output, &err, "eye.png"), &err);
    assert_ok(lk_image_write_png(path, &(lk_image){1, 1, 3, (float[]){0, 0, 1}}, &err), &err);
    assert_ok(lk_actor_write(&output, &actor, NULL, &err), &err);
    assert_ok(lk_output_commit(&output, &err), &err);
    lk_actor_free(&actor);
}

test_path export_to(const char *name, const char *input, lk_export_options options) {
    const test_path path = scratch_path("%s", name);
    json_t *summary;
    lk_error err;
    options.input = input;
    assert_ok(lk_export(&summary, path.text, &options, &lk_one_thread, &err), &err);
    json_decref(summary);
    return path;
}
