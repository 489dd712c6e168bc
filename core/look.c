#include "core/look.h"

#include "core/file.h"
#include "core/formats/actor.h"
#include "core/formats/texture_spot.h"
#include "core/image/photo.h"
#include "core/memory.h"
#include "core/tree.h"

#define FAINT 0.002f // so small a share of an expression changes no 8-bit picture
static lk_status read_map(lk_texture *out, const lk_look *look, int expression, lk_baked map,
                          const lk_job *job, lk_error *err) {
    char stem[PATH_MAX];
    const lk_actor *actor = &look->actor;
    const lk_status status = lk_actor_map_stem(stem, actor, expression, map, err);
    return status ? status
                  : lk_texture_read(out, stem, actor->tiles, actor->tile_count, look->most_size, job, err);
}

static lk_status read_picture(lk_image *out, const lk_actor *actor, const lk_head_part *part, lk_error *err) {
    char path[PATH_MAX];
    lk_photo photo = {0};
    lk_status status = lk_path_join(path, actor->folder, part->texture, err);
    if (!status) status = lk_photo_read(&photo, path, NULL, err);
    if (!status) status = lk_photo_to_image(out, &photo, err);
    lk_photo_free(&photo);
    return status;
}

static const lk_head_part *part_of(const lk_actor *actor, size_t triangle) {
    const lk_polygons *polygons = &actor->head.polygons;
    return &actor->head.parts[polygons->face_parts[polygons->triangle_faces[triangle]]];
}

lk_status lk_look_open(lk_look **out, const char *path, int most_size, const lk_job *job, lk_error *err) {
    lk_look *look;
    lk_status status;
    LK_TRY(LK_ALLOCATE(look, 1, err));
    const lk_actor *actor = &look->actor;
    look->most_size = most_size;
    LK_TRY(lk_actor_read(&look->actor, path, err));
    lk_tree_stamp(&look->stamp, actor->folder);
    LK_TRY(LK_ALLOCATE(look->drawn, actor->head.polygons.mesh.triangle_count, err));
    for (size_t t = 0; t < actor->head.polygons.mesh.triangle_count; t++)
        if (!part_of(actor, t)->clear) look->drawn[look->drawn_count++] = (uint32_t)t;
    if (!look->drawn_count) LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: all its parts are clear", path));
    LK_TRY(LK_ALLOCATE(look->changes, actor->expression_count, err));
    for (lk_baked map = 0; map < LK_BAKED_COUNT; map++)
        if (map != LK_BAKED_DISPLACEMENT && map != LK_BAKED_FLAT && map != LK_BAKED_OCCLUSION)
            LK_TRY(read_map(&look->neutral[map], look, -1, map, job, err));
    for (int p = 0; p < actor->head.part_count; p++)
        if (actor->head.parts[p].texture[0])
            LK_TRY(read_picture(&look->pictures[p], actor, &actor->head.parts[p], err));
done:
    if (status) lk_look_free(look);
    *out = status ? NULL : look;
    return status;
}

void lk_look_free(lk_look *look) {
    if (!look) return;
    for (int map = 0; map < LK_BAKED_COUNT; map++) lk_texture_free(&look->neutral[map]);
    for (int e = 0; look->changes && e < look->actor.expression_count; e++)
        for (int map = 0; map < LK_BAKED_PER_EXPRESSION; map++) lk_texture_free(&look->changes[e][map]);
    for (int p = 0; p < LK_MAX_PARTS; p++) lk_image_free(&look->pictures[p]);
    free(look->changes);
    free(look->drawn);
    lk_actor_free(&look->actor);
    free(look);
}

lk_status lk_guise_show_maps(lk_guise *guise, lk_look *look, const lk_actor_pose *pose, const lk_job *job,
                             lk_error *err) {
    const lk_actor *actor = &look->actor;
    const size_t vertices = actor->head.polygons.mesh.vertex_count;
    float weights[LK_MAX_BLENDSHAPES];
    lk_status status = LK_OK;
    lk_actor_weights(weights, actor, pose);
    guise->layer_count = 0;
    for (int e = 0; e < actor->expression_count; e++) {
        if (!lk_actor_map_shares(guise->shares + (size_t)guise->layer_count * vertices, actor, weights, e))
            continue;
        guise->expressions[guise->layer_count++] = e;
        for (int map = LK_BAKED_ALBEDO; map < LK_BAKED_PER_EXPRESSION; map++)
            if (!look->changes[e][map].size)
                LK_TRY(read_map(&look->changes[e][map], look, e, (lk_baked)map, job, err));
    }
done:
    return status;
}

lk_status lk_guise_create(lk_guise *out, lk_look *look, const lk_actor_pose *pose, const lk_job *job,
                          lk_error *err) {
    const lk_actor *actor = &look->actor;
    const size_t vertices = actor->head.polygons.mesh.vertex_count;
    lk_status status;
    *out = (lk_guise){0};
    LK_TRY(LK_ALLOCATE(out->positions_mm, vertices + 1, err));
    LK_TRY(LK_ALLOCATE(out->shares, vertices * (size_t)actor->expression_count, err));
    lk_actor_deform(out->positions_mm, actor, pose);
    LK_TRY(lk_tangent_space_create(&out->space, &actor->head.polygons, out->positions_mm, err));
    status = lk_guise_show_maps(out, look, pose, job, err);
done:
    if (status) lk_guise_free(out);
    return status;
}

void lk_guise_free(lk_guise *guise) {
    free(guise->positions_mm);
    free(guise->shares);
    lk_tangent_space_free(&guise->space);
    *guise = (lk_guise){0};
}

static lk_look_point plain_point(const lk_head_part *part, const lk_image *picture, lk_vec2 uv) {
    const lk_vec3 up = {0, 0, 1};
    lk_look_point point = {false, part->color, LK_PART_REFLECTANCE, part->roughness, up, {up, up, up}};
    if (!picture->pixels) return point;
    const float x = (uv.x - floorf(uv.x)) * (float)picture->width - 0.5f;
    const float y = (ceilf(uv.y) - uv.y) * (float)picture->height - 0.5f;
    const int last = picture->channels - 1;
    point.albedo = (lk_vec3){lk_image_sample(picture, 0, x, y), lk_image_sample(picture, last / 2, x, y),
                             lk_image_sample(picture, last, x, y)};
    return point;
}

lk_look_point lk_look_at(const lk_look *look, const lk_guise *guise, size_t triangle, float u, float v,
                         lk_look_need need) {
    const lk_polygons *polygons = &look->actor.head.polygons;
    const lk_head_part *part = part_of(&look->actor, triangle);
    const lk_vec2 a = lk_polygons_uv(polygons, triangle, 0), b = lk_polygons_uv(polygons, triangle, 1),
                  c = lk_polygons_uv(polygons, triangle, 2);
    const float w = 1 - u - v;
    const lk_vec2 uv = {w * a.x + u * b.x + v * c.x, w * a.y + u * b.y + v * c.y};
    if (!part->baked) return plain_point(part, &look->pictures[part - look->actor.head.parts], uv);
    const uint32_t *corner = polygons->mesh.triangles[triangle].corner;
    const lk_texture_spot spot = lk_texture_locate(&look->neutral[LK_BAKED_NORMAL_SPECULAR], uv);
    lk_vec3 change[LK_BAKED_PER_EXPRESSION] = {0};
    for (int layer = 0; layer < guise->layer_count; layer++) {
        const float *shares = guise->shares + (size_t)layer * polygons->mesh.vertex_count;
        const float share = w * shares[corner[0]] + u * shares[corner[1]] + v * shares[corner[2]];
        for (int map = LK_BAKED_ALBEDO; fabsf(share) > FAINT && map < LK_BAKED_PER_EXPRESSION; map++)
            if (need != LK_LOOK_NORMAL || map == LK_BAKED_NORMAL_SPECULAR)
                change[map] = lk_add_scaled(
                    change[map], lk_texture_at(&look->changes[guise->expressions[layer]][map], &spot), share);
    }
    const lk_texture *maps = look->neutral;
    const lk_vec3 wrinkle = change[LK_BAKED_NORMAL_SPECULAR],
                  normal = lk_add(lk_texture_at(&maps[LK_BAKED_NORMAL_SPECULAR], &spot), wrinkle);
    if (need == LK_LOOK_NORMAL) return (lk_look_point){.is_skin = true, .normal = normal};
    const lk_vec3 albedo = lk_add(lk_texture_at(&maps[LK_BAKED_ALBEDO], &spot), change[LK_BAKED_ALBEDO]);
    lk_look_point point = {
        .is_skin = true,
        .albedo = {lk_clamp(albedo.x, 0, 1), lk_clamp(albedo.y, 0, 1), lk_clamp(albedo.z, 0, 1)},
        .reflectance =
            lk_clamp(lk_texture_at(&maps[LK_BAKED_SPECULAR], &spot).x + change[LK_BAKED_SPECULAR].x, 0, 1),
        .roughness = lk_texture_at(&maps[LK_BAKED_ROUGHNESS], &spot).x,
        .normal = normal};
    for (int k = 0; k < 3; k++)
        point.diffuse[k] = need == LK_LOOK_HYBRID
                               ? lk_add_scaled(lk_texture_at(&maps[LK_BAKED_NORMAL_RED + k], &spot), wrinkle,
                                               lk_wrinkle_shares[k])
                               : point.normal;
    return point;
}
