#include "tests/support/puppet.h"

#include "core/formats/actor.h"
#include "core/image/write.h"
#include "core/memory.h"
#include "tests/support/support.h"

#include <string.h>

#define WIDTH_MM 160.0f
#define HEIGHT_MM 200.0f

lk_template puppet_sheet(int side, lk_vec3 middle_mm, lk_vec2 size_mm) {
    const size_t vertices = (size_t)side * (size_t)side, faces = (size_t)(side - 1) * (size_t)(side - 1);
    lk_polygons p;
    lk_template out;
    lk_error err;
    assert_ok(lk_polygons_create(&p, vertices, vertices, faces, 4 * faces, &err), &err);
    for (int v = 0, f = 0; v < side * side; v++) {
        const int row = v / side, column = v % side;
        const lk_vec2 uv = p.uvs[v] =
            (lk_vec2){(float)column / (float)(side - 1), (float)row / (float)(side - 1)};
        p.mesh.positions_mm[v] =
            lk_add(middle_mm, (lk_vec3){(uv.x - 0.5f) * size_mm.x, (uv.y - 0.5f) * size_mm.y, 0});
        if (row == side - 1 || column == side - 1) continue;
        const int corners[4] = {v, v + 1, v + side + 1, v + side};
        for (int k = 0; k < 4; k++)
            p.corners[4 * f + k] = (lk_face_corner){(uint32_t)corners[k], (uint32_t)corners[k]};
        p.face_starts[f] = 4 * (uint32_t)f, f++;
    }
    lk_polygons_split(&p);
    assert_ok(lk_template_create(&out, &p, &err), &err);
    return out;
}

static lk_blendshape *add_shape(lk_actor *actor, const char *name) {
    lk_blendshape *shape = NULL;
    lk_error err;
    assert_ok(lk_actor_add_shape(&shape, actor, name, &err), &err);
    return shape;
}

static void add_shapes(lk_actor *actor) {
    const lk_mesh *mesh = &actor->head.polygons.mesh;
    lk_blendshape *smile = add_shape(actor, "smile"), *half = add_shape(actor, "mouthSmileLeft");
    lk_blendshape *jaw = add_shape(actor, "jawOpen"), *between = add_shape(actor, "jawOpen_50");
    lk_blendshape *both = add_shape(actor, "smile_jawOpen");
    lk_error err;
    actor->expression_count = 1, smile->expression = half->expression = 0;
    assert_ok(LK_ALLOCATE(half->map_shares, mesh->vertex_count, &err), &err);
    for (size_t v = 0; v < actor->template_vertex_count; v++) {
        const lk_vec3 p = mesh->positions_mm[v];
        smile->offsets_mm[v].z = lk_max(-p.y, 0) * 20 / HEIGHT_MM;
        half->map_shares[v] = p.x > 0;
        half->offsets_mm[v] = lk_scale(smile->offsets_mm[v], half->map_shares[v]);
        jaw->offsets_mm[v].y = v < PUPPET_SIDE ? -20 : 0;
    }
    between->drive = LK_DRIVE_BETWEEN, between->driver_count = 1, between->drivers[0] = 2;
    between->span[1] = 0.5f, between->span[2] = 1;
    both->drive = LK_DRIVE_CORRECTIVE, both->driver_count = 2, both->drivers[1] = 2;
    between->offsets_mm[0].x = both->offsets_mm[0].x = 1;
}

void puppet_make(lk_actor *out) {
    lk_template sheet = puppet_sheet(PUPPET_SIDE, (lk_vec3){0}, (lk_vec2){WIDTH_MM, HEIGHT_MM});
    lk_template eye = puppet_sheet(2, (lk_vec3){30, 40, 5}, (lk_vec2){10, 10});
    lk_error err;
    for (uint32_t i = 0; i < LK_LANDMARK_COUNT; i++) sheet.landmarks[i] = 4 * i;
    eye.parts[0] = (lk_head_part){.name = "eye", .color = {0.1f, 0.2f, 0.8f}, .roughness = 0.1f};
    memset(eye.regions, LK_REGION_LEFT_EYE, 4);
    assert_ok(lk_actor_create(out, &sheet, &err), &err);
    assert_ok(lk_actor_add_prop(out, &eye, &err), &err);
    lk_template_free(&eye);
    out->map_size = PUPPET_MAP_SIZE, out->tile_count = 1, out->tiles[0] = 1001;
    const lk_vec3 joints_mm[LK_JOINT_COUNT] = {{0, -100, -40}, {0, -80, -40}, {0, -40, -40},
                                               {0, -10, -30},  {30, 40, -7},  {-30, 40, -7}};
    memcpy(out->joints_mm, joints_mm, sizeof joints_mm);
    for (size_t v = 0; v < out->head.polygons.mesh.vertex_count; v++) {
        out->seen[v] = 1, out->joint_shares[v] = (lk_joint_shares){0};
        out->joint_shares[v].share[v < PUPPET_SIDE                  ? LK_JOINT_ROOT
                                   : v < out->template_vertex_count ? LK_JOINT_HEAD
                                                                    : LK_JOINT_LEFT_EYE] = 1;
    }
    add_shapes(out);
}

static lk_vec3 texel_value(lk_baked map, lk_vec2 at_mm) {
    const float sigma_mm = 12,
                height_mm = 4 * expf(-(at_mm.x * at_mm.x + at_mm.y * at_mm.y) / (2 * sigma_mm * sigma_mm));
    const float steepness = height_mm / (sigma_mm * sigma_mm);
    if (map == LK_BAKED_ALBEDO || map == LK_BAKED_FLAT) return (lk_vec3){0.6f, 0.4f, 0.3f};
    if (map >= LK_BAKED_NORMAL_SPECULAR && map <= LK_BAKED_NORMAL_BLUE)
        return lk_unit((lk_vec3){at_mm.x * steepness, at_mm.y * steepness, 1});
    return (lk_vec3){.x = map == LK_BAKED_DISPLACEMENT ? height_mm
                          : map == LK_BAKED_SPECULAR   ? 0.028f
                          : map == LK_BAKED_ROUGHNESS  ? 0.3f
                                                       : 1};
}

static void write_map(const lk_output *output, int expression, lk_baked map) {
    const int side = PUPPET_MAP_SIZE;
    const bool three = map == LK_BAKED_ALBEDO || (map >= LK_BAKED_NORMAL_SPECULAR && map <= LK_BAKED_FLAT);
    char path[PATH_MAX];
    lk_image image;
    lk_error err;
    assert_ok(lk_image_create(&image, side, side, 3, &err), &err);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            const lk_vec2 at_mm = {(((float)x + 0.5f) / (float)side - 0.5f) * WIDTH_MM,
                                   (0.5f - ((float)y + 0.5f) / (float)side) * HEIGHT_MM};
            const lk_vec3 change = {.x = map == LK_BAKED_ALBEDO ? 0.2f : 0};
            lk_image_set3(&image, lk_image_index(&image, x, y),
                          expression < 0 ? texel_value(map, at_mm) : change);
        }
    const lk_image used = lk_image_channels(&image, 0, three ? 3 : 1);
    assert_ok(lk_output_path(path, output, &err, "maps/%s%s.exr", expression < 0 ? "" : "smile/",
                             lk_baked_names[map]),
              &err);
    assert_ok(lk_image_write_exr(path, &used, &err), &err);
    lk_image_free(&image);
}

void puppet_write(const char *folder) {
    lk_actor actor;
    lk_output output;
    lk_error err;
    puppet_make(&actor);
    assert_ok(lk_output_begin(&output, folder, LK_ACTOR_MANIFEST, LK_ACTOR_FORMAT, &err), &err);
    for (int map = 0; map < LK_BAKED_COUNT; map++) write_map(&output, -1, (lk_baked)map);
    for (int map = 0; map < LK_BAKED_PER_EXPRESSION; map++) write_map(&output, 0, (lk_baked)map);
    assert_ok(lk_actor_write(&output, &actor, NULL, &err), &err);
    assert_ok(lk_output_commit(&output, &err), &err);
    lk_actor_free(&actor);
}
