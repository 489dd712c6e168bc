#include "tests/support/sitting.h"

#include "acquire/virtual/bust/bake.h"
#include "acquire/virtual/bust/curve.h"
#include "acquire/virtual/bust/swatches.h"
#include "acquire/virtual/stage.h"
#include "core/formats/obj.h"
#include "reconstruct/reconstruct.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

// The first vertex of each part, as the kit's authors give them.
enum {
    EYE_SOCKETS = 13294,
    GUMS = 14062,
    TEETH = 17039,
    LEFT_EYE = 21451,
    RIGHT_EYE = 23021,
    TRANSPARENT = 24591,
    SCLERA_VERTICES = 770,
};

const char *const ict_take_names[ICT_TAKE_COUNT] = {
    "neutral", "jawOpen", "mouthSmile_L", "mouthSmile_R", "mouthPucker", "eyeBlink_L", "browInnerUp_L"};

// In millimetres, with the nose where the bust has its own.
static lk_obj read_take(int take) {
    const test_path path =
        shared_path("data/ict-facekit/%s.obj", take ? ict_take_names[take] : "generic_neutral_mesh");
    lk_obj obj;
    lk_error err;
    assert_ok(lk_obj_read(&obj, path.text, &err), &err);
    for (size_t v = 0; v < obj.mesh.vertex_count; v++)
        obj.mesh.positions_mm[v] = lk_add_scaled((lk_vec3){0, 0, -36}, obj.mesh.positions_mm[v], 10);
    return obj;
}

static lk_vec3 reshape(lk_vec3 p) {
    static const struct {
        lk_oval reach;
        lk_vec3 shift_mm;
    } changes[] = {
        {{{0, 5, 95}, {38, 42, 45}}, {1, -1.5f, 4}},    // a longer nose
        {{{0, -75, 70}, {70, 55, 70}}, {-1, -4, 3}},    // a heavier chin
        {{{60, 0, 35}, {55, 60, 60}}, {4, 0, 2}},       // wider cheeks, one more than the other
        {{{-60, -8, 35}, {55, 60, 60}}, {-2.5f, 0, 2}}, //
        {{{0, 95, 60}, {100, 60, 70}}, {0, 1, -5}},     // a sloping forehead
        {{{-34, 40, 60}, {50, 45, 60}}, {-1, 1.5f, 0}}, // one eye higher
    };
    lk_vec3 moved = lk_times(p, (lk_vec3){1.03f, 1.05f, 1.04f});
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        moved = lk_add_scaled(moved, changes[i].shift_mm, lk_oval_weight(&changes[i].reach, p));
    return moved;
}

lk_mesh ict_true_mesh(int take) {
    lk_obj obj = read_take(take);
    const lk_mesh mesh = obj.mesh;
    obj.mesh = (lk_mesh){0};
    lk_obj_free(&obj);
    for (size_t v = 0; v < mesh.vertex_count; v++) mesh.positions_mm[v] = reshape(mesh.positions_mm[v]);
    return mesh;
}

lk_placement ict_head_motion(int take) {
    lk_placement motion = lk_unmoved;
    if (!take) return motion;
    test_random random = {(uint64_t)take};
    float draws[6];
    for (int i = 0; i < 6; i++) draws[i] = random_normal(&random);
    motion.rotation = lk_rotation_about(lk_unit((lk_vec3){draws[0], draws[1], draws[2]}),
                                        random_between(&random, 1, 2.5f) * LK_RADIANS_PER_DEGREE);
    motion.translation_mm = lk_scale((lk_vec3){draws[3], draws[4], draws[5]}, 1.5f);
    return motion;
}

// How many triangles, which are in the order of the parts, lie before the part that starts at `vertex`.
static size_t triangles_before(const lk_mesh *mesh, uint32_t vertex) {
    size_t count = 0;
    while (count < mesh->triangle_count && mesh->triangles[count].corner[0] < vertex) count++;
    return count;
}

// The bust's painter draws brows and lips at fixed heights, so the head's own are brought to those.
static void align_with_bust(const lk_mesh *mesh) {
    static const struct {
        uint32_t vertex;
        float height_mm;
    } levels[] = {{5518, -43}, {5533, -33.6f}, {0, -26.9f}, {1147, -10}, {3725, 28.6f}, {4114, 55}};
    enum { COUNT = sizeof levels / sizeof *levels };
    lk_curve lift_mm = {0};
    for (int i = 0; i < COUNT; i++) {
        const float y = mesh->positions_mm[levels[i].vertex].y;
        lift_mm.knots[i] = (lk_vec2){y, levels[i].height_mm - y};
    }
    for (size_t v = 0; v < mesh->vertex_count; v++)
        mesh->positions_mm[v].y += lk_curve_at(&lift_mm, mesh->positions_mm[v].y);
}

static lk_vec2 eyeball_uv(const lk_asset *head, uint32_t vertex) {
    const lk_vec3 *p = head->mesh.positions_mm, *sclera = p + (vertex < RIGHT_EYE ? LEFT_EYE : RIGHT_EYE);
    lk_vec3 front = sclera[0];
    for (int i = 0; i < SCLERA_VERTICES; i++) front = sclera[i].z > front.z ? sclera[i] : front;
    const lk_vec3 d = lk_unit(lk_sub(p[vertex], lk_add(front, (lk_vec3){0, 0, -14.5f})));
    const float out_deg = acosf(lk_clamp(d.z, -1, 1)) / LK_RADIANS_PER_DEGREE;
    return lk_swatch_uv(head, LK_SWATCH_EYEBALL, fabsf(atan2f(d.x, d.y)) / LK_PI,
                        lk_min(out_deg / LK_EYEBALL_REACH_DEG, 1));
}

static void color_parts(const lk_asset *head) {
    for (size_t i = 0; i < 3 * head->mesh.triangle_count; i++) {
        const uint32_t *corner = head->mesh.triangles[i / 3].corner;
        const uint32_t part =
            (uint32_t)lk_min_int((int)corner[0], lk_min_int((int)corner[1], (int)corner[2]));
        if (part < ICT_SKIN_VERTICES) continue;
        const lk_swatch swatch = part >= TEETH                        ? LK_SWATCH_TOOTH
                                 : part >= EYE_SOCKETS && part < GUMS ? LK_SWATCH_LID_LINING
                                                                      : LK_SWATCH_MOUTH_LINING;
        head->uvs[i] =
            part >= LEFT_EYE ? eyeball_uv(head, corner[i % 3]) : lk_swatch_uv(head, swatch, 0.5f, 0.1f);
    }
}

lk_asset ict_sitter(int height_px, const lk_job *job) {
    lk_obj obj = read_take(0);
    lk_asset head = {.mesh = obj.mesh, .uvs = obj.uvs};
    obj.mesh = (lk_mesh){0}, obj.uvs = NULL;
    lk_obj_free(&obj);
    const size_t opaque = triangles_before(&head.mesh, TRANSPARENT);
    head.mesh.triangle_count = triangles_before(&head.mesh, GUMS);
    // The face's tile and the next one, for the rest of the skin, share one map.
    for (size_t i = 0; i < 3 * head.mesh.triangle_count; i++) {
        const lk_vec2 uv = head.uvs[i];
        head.uvs[i] =
            uv.x < 1 ? (lk_vec2){0.75f * uv.x, 0.75f * uv.y} : (lk_vec2){0.25f * (uv.x + 2), 0.75f * uv.y};
    }
    lk_bust_options options = lk_bust_defaults();
    options.map_size = 3 * height_px, options.seed = 7, options.skin_tone = 0.3f, options.open_eyes = true;
    lk_error err;
    align_with_bust(&head.mesh);
    assert_ok(lk_bust_bake(&head, &options, job, &err), &err);
    assert_ok(lk_swatches_add(&head, &err), &err);
    head.mesh.triangle_count = opaque;
    lk_mesh neutral = ict_true_mesh(0);
    memcpy(head.mesh.positions_mm, neutral.positions_mm, neutral.vertex_count * sizeof(lk_vec3));
    lk_mesh_free(&neutral);
    color_parts(&head);
    return head;
}

void shoot_head(const char *session, const lk_asset *head, int height_px, const char *seed,
                const lk_job *job) {
    lk_virtual_options options = lk_virtual_defaults();
    options.width = height_px * 3 / 4, options.height = height_px, options.camera_count = 3;
    for (int i = 0; i < 3; i++)
        options.mounts[i] = (lk_virtual_mount[]){{0, 0, 0}, {-24, 0, 0}, {24, 0, 0}}[i];
    options.aim_mm = (lk_vec3){0, -4, 25}, options.field_mm = ICT_FIELD_MM;
    // Takes that shared their noise would match each other too well.
    for (const char *letter = seed; letter && *letter; letter++)
        options.seed = 31 * options.seed + (unsigned char)*letter;
    lk_error err;
    assert_ok(lk_virtual_shoot(NULL, session, head, &options, job, &err), &err);
}

void scan_head(const char *scan, const lk_asset *head, int height_px, const lk_job *job) {
    const lk_scan_settings settings = lk_reconstruct_defaults();
    lk_scan *facts = calloc(1, sizeof *facts);
    lk_take take;
    lk_error err;
    shoot_head(scratch_path("sitting").text, head, height_px, strrchr(scan, '/'), job);
    assert_ok(lk_take_read(&take, scratch_path("sitting/" LK_VIRTUAL_TAKE).text, NULL, &err), &err);
    assert_ok(lk_reconstruct(facts, scan, &take, &settings, job, &err), &err);
    lk_take_free(&take);
    free(facts);
}

void ict_scan(const char *scan, const lk_asset *sitter, int take, int height_px, const lk_job *job) {
    const lk_placement motion = ict_head_motion(take);
    lk_mesh truth = ict_true_mesh(take);
    for (size_t v = 0; v < truth.vertex_count; v++)
        sitter->mesh.positions_mm[v] = lk_place_point(&motion, truth.positions_mm[v]);
    lk_mesh_free(&truth);
    scan_head(scan, sitter, height_px, job);
}
