#include "tests/support/rigged.h"

#include "core/formats/actor.h"
#include "core/formats/animation.h"
#include "core/geometry/rays.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

json_t *rigged(lk_actor *actor, const char *const *scans, lk_rigging_options options) {
    lk_rigging_scan listed[LK_MAX_EXPRESSIONS + 1];
    for (int i = 0; i <= actor->expression_count; i++)
        listed[i] = (lk_rigging_scan){scans ? scans[i] : NULL, lk_pose_identity};
    static int runs;
    char path[PATH_MAX];
    lk_output output;
    json_t *notes;
    lk_error err;
    strcpy(actor->folder, scratch_path("rigged/%d", runs++).text); // NOLINT: they are of one size
    assert_ok(lk_output_begin(&output, actor->folder, LK_ACTOR_MANIFEST, LK_ACTOR_FORMAT, &err), &err);
    assert_ok(lk_actor_rig(&notes, actor, listed, &output, &options, &lk_one_thread, &err), &err);
    assert_ok(lk_output_path(path, &output, &err, "notes.json"), &err);
    assert_ok(lk_json_save(path, json_incref(notes), &err), &err);
    assert_ok(lk_output_commit(&output, &err), &err);
    return notes;
}

lk_actor_pose rigged_pose(const lk_actor *actor, const char *format, ...) {
    char text[1024], *rest;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    lk_actor_pose pose = lk_actor_at_rest;
    for (char *name = strtok_r(text, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
        char *value = strchr(name, '=');
        int channel;
        lk_error err;
        if (value) *value++ = 0;
        assert_ok(lk_animation_channel(&channel, actor, name, &err), &err);
        lk_animation_add(&pose, channel, value ? strtof(value, NULL) : 1);
    }
    return pose;
}

lk_vec3 *rigged_vertices(const lk_actor *actor, lk_actor_pose pose) {
    lk_vec3 *positions_mm = calloc(actor->head.polygons.mesh.vertex_count + 1, sizeof *positions_mm);
    lk_actor_deform(positions_mm, actor, &pose);
    return positions_mm;
}

// The drawn triangles round an eye, or those of its ball alone.
static lk_ray_scene *gather(lk_mesh *mesh, const lk_actor *actor, int eye, bool ball_only) {
    const lk_template *head = &actor->head;
    const lk_mesh *rest = &head->polygons.mesh;
    mesh->triangles = calloc(rest->triangle_count, sizeof *mesh->triangles);
    for (size_t t = 0; t < rest->triangle_count; t++) {
        const uint32_t v = rest->triangles[t].corner[0];
        if (ball_only
                ? head->regions[v] == LK_REGION_LEFT_EYE + eye
                : lk_length(lk_sub(rest->positions_mm[v], actor->joints_mm[LK_JOINT_LEFT_EYE + eye])) < 34 &&
                      !head->parts[head->polygons.face_parts[head->polygons.triangle_faces[t]]].clear)
            mesh->triangles[mesh->triangle_count++] = rest->triangles[t];
    }
    lk_ray_scene *scene;
    lk_error err;
    assert_ok(lk_ray_scene_create(&scene, mesh, &lk_one_thread, &err), &err);
    return scene;
}

static void look_at(eye_sight *sight, const lk_actor *actor, int eye, lk_vec3 *positions_mm) {
    const float step_mm = 0.25f;
    lk_mesh mesh = {.vertex_count = actor->head.polygons.mesh.vertex_count, .positions_mm = positions_mm};
    lk_ray_scene *scene = gather(&mesh, actor, eye, false);
    const lk_vec3 front = lk_add(actor->joints_mm[LK_JOINT_LEFT_EYE + eye], (lk_vec3){0, 0, 9});
    for (int side = -1; side <= 1; side++)
        for (int y = -32; y < 32; y++)
            for (int x = -64 + 14 * abs(side); x < 64 - 14 * abs(side); x++) {
                const lk_vec3 way = lk_unit((lk_vec3){0.3f * (float)side, 0, -1});
                lk_hit hit;
                const bool met = lk_ray_cast(
                    &hit, scene,
                    lk_add_scaled(
                        lk_add_scaled(front, (lk_vec3){(float)x + 0.3f, (float)y + 0.3f, 0}, step_mm), way,
                        -60),
                    way);
                const uint32_t *k = mesh.triangles[met ? hit.triangle : 0].corner;
                const lk_vec3 normal = lk_cross(lk_sub(positions_mm[k[1]], positions_mm[k[0]]),
                                                lk_sub(positions_mm[k[2]], positions_mm[k[0]]));
                if (!met || lk_dot(lk_unit(normal), way) > 0.05f) sight->gaps_mm2 += step_mm * step_mm;
                if (met && !side && actor->head.regions[k[0]] == LK_REGION_LEFT_EYE + eye)
                    sight->shown_mm2 += step_mm * step_mm;
            }
    lk_ray_scene_free(scene);
    free(mesh.triangles);
}

// How far a point lies outside the ball, along the line to its centre.
static float clearance_mm(const lk_ray_scene *ball, lk_vec3 centre_mm, lk_vec3 point_mm) {
    const lk_vec3 way = lk_unit(lk_sub(centre_mm, point_mm));
    lk_hit hit;
    return lk_ray_cast(&hit, ball, lk_add_scaled(point_mm, way, -5), way) ? hit.distance - 5 : INFINITY;
}

eye_sight rigged_eye(const lk_actor *actor, int eye, lk_actor_pose pose, bool look) {
    const lk_mesh *neutral = &actor->head.polygons.mesh;
    const lk_vec3 centre_mm = actor->joints_mm[LK_JOINT_LEFT_EYE + eye];
    lk_mesh posed = {.vertex_count = neutral->vertex_count, .positions_mm = rigged_vertices(actor, pose)};
    lk_mesh rest = {.vertex_count = neutral->vertex_count, .positions_mm = neutral->positions_mm};
    lk_ray_scene *ball = gather(&posed, actor, eye, true), *resting = NULL;
    eye_sight sight = {0};
    for (size_t v = 0; v < actor->template_vertex_count; v++) {
        if (actor->head.regions[v] != LK_REGION_SKIN ||
            lk_length(lk_sub(posed.positions_mm[v], centre_mm)) > 18)
            continue;
        const float cut_mm = -clearance_mm(ball, centre_mm, posed.positions_mm[v]);
        if (cut_mm <= sight.cut_mm) continue;
        if (!resting) resting = gather(&rest, actor, eye, true);
        if (clearance_mm(resting, centre_mm, rest.positions_mm[v]) > 0.3f) sight.cut_mm = cut_mm;
    }
    if (look) look_at(&sight, actor, eye, posed.positions_mm);
    lk_ray_scene_free(ball), lk_ray_scene_free(resting);
    free(posed.positions_mm), free(posed.triangles), free(rest.triangles);
    return sight;
}
