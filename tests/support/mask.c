#include "tests/support/mask.h"

#include "core/formats/actor.h"
#include "core/image/filter.h"
#include "core/image/write.h"
#include "core/landmarks.h"
#include "tests/support/pictures.h"
#include "tests/support/puppet.h"

enum { SIDE = 33, MAP_SIZE = 128 };

static const lk_vec2 size_mm = {140, 200};

static float blob(lk_vec3 at, float x, float y, float width, float height) {
    return expf(-lk_square((at.x - x) / width) - lk_square((at.y - y) / height));
}

static uint32_t vertex_near(float x_mm, float y_mm) {
    return (uint32_t)(roundf((y_mm / size_mm.y + 0.5f) * (SIDE - 1)) * SIDE +
                      roundf((x_mm / size_mm.x + 0.5f) * (SIDE - 1)));
}

static void mark(lk_template *head) {
    for (int i = 0; i < LK_LANDMARK_COUNT; i++) {
        const float angle_rad = (float)(i - LK_MARK_CHIN) * LK_PI / 16;
        head->landmarks[i] = i <= LK_MARK_LEFT_TEMPLE
                                 ? vertex_near(70 * sinf(angle_rad), 20 - 105 * cosf(angle_rad))
                                 : vertex_near(0, -5);
    }
    head->landmarks[LK_MARK_RIGHT_BROW] = vertex_near(-32, 45),
    head->landmarks[LK_MARK_LEFT_BROW] = vertex_near(32, 45);
    head->landmarks[LK_MARK_RIGHT_EYE_OUTER] = vertex_near(-44, 25);
    head->landmarks[LK_MARK_LEFT_EYE_OUTER] = vertex_near(44, 25);
}

static void add_controls(lk_actor *actor) {
    const struct {
        const char *name;
        float x, y, width, height;
        lk_vec3 move_mm;
    } controls[] = {{"jawOpen", 0, -70, 50, 28, {0, -14, -4}},
                    {"mouthSmileLeft", 28, -38, 22, 22, {8, 9, -3}},
                    {"browInnerUp", 0, 50, 40, 20, {0, 9, 0}},
                    {"cheekPuff", -40, -20, 20, 20, {-7, 0, 5}}};
    for (size_t i = 0; i < sizeof controls / sizeof *controls; i++) {
        lk_blendshape *shape;
        lk_error err;
        assert_ok(lk_actor_add_shape(&shape, actor, controls[i].name, &err), &err);
        for (int v = 0; v < SIDE * SIDE; v++)
            shape->offsets_mm[v] =
                lk_scale(controls[i].move_mm, blob(actor->head.polygons.mesh.positions_mm[v], controls[i].x,
                                                   controls[i].y, controls[i].width, controls[i].height));
    }
}

static void paint(const lk_image *albedo) {
    lk_image freckles = noise_image(MAP_SIZE, MAP_SIZE, 1, -0.4f, 2.4f, &(test_random){3});
    lk_error err;
    assert_ok(lk_image_blur(&freckles, 1.3f, &lk_one_thread, &err), &err);
    for (int y = 0; y < MAP_SIZE; y++)
        for (int x = 0; x < MAP_SIZE; x++) {
            const lk_vec3 at = {fabsf((float)x / MAP_SIZE - 0.5f) * size_mm.x,
                                (0.5f - (float)y / MAP_SIZE) * size_mm.y, 0};
            const float dark = blob(at, 32, 25, 11, 5) + blob(at, 32, 45, 18, 3) + blob(at, 0, -40, 24, 4) +
                               blob(at, 9, -16, 4, 3);
            lk_image_set3(albedo, lk_image_index(albedo, x, y),
                          lk_scale((lk_vec3){0.5f, 0.32f, 0.24f},
                                   lk_image_row(&freckles, 0, y)[x] * (1 - 0.85f * dark)));
        }
    lk_image_free(&freckles);
}

static void write_maps(const lk_output *output) {
    const float levels[LK_BAKED_COUNT] = {
        [LK_BAKED_SPECULAR] = 0.028f, [LK_BAKED_ROUGHNESS] = 0.35f, [LK_BAKED_OCCLUSION] = 1};
    for (int map = 0; map < LK_BAKED_COUNT; map++) {
        const bool three =
            map == LK_BAKED_ALBEDO || (map >= LK_BAKED_NORMAL_SPECULAR && map <= LK_BAKED_FLAT);
        lk_image image = ramp_image(MAP_SIZE, MAP_SIZE, (float[]){levels[map], 0, 1}, 0);
        char path[PATH_MAX];
        lk_error err;
        image.channels = three ? 3 : 1;
        if (map == LK_BAKED_ALBEDO) paint(&image);
        assert_ok(lk_output_path(path, output, &err, "maps/%s.exr", lk_baked_names[map]), &err);
        assert_ok(lk_image_write_exr(path, &image, &err), &err);
        lk_image_free(&image);
    }
}

lk_actor mask_write(const char *folder) {
    lk_template head = puppet_sheet(SIDE, (lk_vec3){0}, size_mm);
    lk_actor actor;
    lk_output output;
    lk_error err;
    for (lk_vec3 *p = head.polygons.mesh.positions_mm;
         p < head.polygons.mesh.positions_mm + (size_t)SIDE * SIDE; p++)
        p->z = 70 * sqrtf(1.02f - lk_square(p->x / 70)) - p->y * p->y / 600 + 22 * blob(*p, 0, -5, 11, 18);
    mark(&head);
    assert_ok(lk_actor_create(&actor, &head, &err), &err);
    actor.map_size = MAP_SIZE, actor.tile_count = 1, actor.tiles[0] = 1001;
    for (int v = 0; v < SIDE * SIDE; v++) actor.seen[v] = 1;
    add_controls(&actor);
    assert_ok(lk_output_begin(&output, folder, LK_ACTOR_MANIFEST, LK_ACTOR_FORMAT, &err), &err);
    write_maps(&output);
    assert_ok(lk_actor_write(&output, &actor, NULL, &err), &err);
    assert_ok(lk_output_commit(&output, &err), &err);
    return actor;
}
