#include "reconstruct/track/model.h"

#include "core/face_region.h"
#include "core/memory.h"

#include <string.h>

#define RIM_MM 10.0f
#define INNER_TRUST 0.3f // teeth and linings are guessed, and lie in shadow
#define NEAREST_MM 20.0f

static void weigh_vertices(lk_face_model *model) {
    const lk_actor *actor = &model->look->actor;
    lk_face_region(model->trust, actor, RIM_MM);
    for (size_t v = 0; v < model->posed.vertex_count; v++) {
        const lk_region region = actor->head.regions[v];
        const bool eye = region == LK_REGION_LEFT_EYE || region == LK_REGION_RIGHT_EYE;
        model->trust[v] *= eye                        ? 1
                           : region == LK_REGION_SKIN ? lk_max(actor->seen[v], INNER_TRUST)
                                                      : INNER_TRUST;
    }
}

static lk_status list_face(lk_face_model *model, lk_error *err) {
    bool *chosen;
    if (LK_ALLOCATE(chosen, model->posed.vertex_count, err)) return LK_NO_MEMORY;
    for (size_t t = 0; t < model->posed.triangle_count; t++) {
        const uint32_t *corner = model->posed.triangles[t].corner;
        if (model->trust[corner[0]] + model->trust[corner[1]] + model->trust[corner[2]] > 0)
            chosen[corner[0]] = chosen[corner[1]] = chosen[corner[2]] = true;
    }
    for (size_t v = 0; v < model->posed.vertex_count; v++)
        if (chosen[v]) model->face[model->face_count++] = (uint32_t)v;
    free(chosen);
    return model->face_count
               ? LK_OK
               : lk_fail(err, LK_BAD_INPUT, "%s: its landmarks outline no face", model->look->actor.folder);
}

static lk_lid_part lid_part_of(const char *name) {
    if (!strncasecmp(name, "eyeBlink", strlen("eyeBlink"))) return LK_LID_BLINKS;
    return !strncasecmp(name, "eyeLookDown", strlen("eyeLookDown")) ? LK_LID_LOOKS_DOWN : LK_LID_STAYS;
}

lk_status lk_face_model_create(lk_face_model *out, lk_look *look, int width, int height, float pixel_aspect,
                               const lk_job *job, lk_error *err) {
    const lk_actor *actor = &look->actor;
    const lk_mesh *mesh = &actor->head.polygons.mesh;
    *out = (lk_face_model){.look = look,
                           .middle_mm = lk_face_middle_mm(actor),
                           .pixel_aspect = pixel_aspect,
                           .centre_px = {(float)(width - 1) / 2, (float)(height - 1) / 2}};
    for (int s = 0; s < actor->shape_count; s++) {
        if (actor->shapes[s].drive != LK_DRIVE_CONTROL || actor->shapes[s].redundant) continue;
        if (out->control_count == LK_MAX_TRACKED_CONTROLS)
            return lk_fail(err, LK_BAD_INPUT, "%s: has more than the %d controls that can be tracked",
                           actor->folder, LK_MAX_TRACKED_CONTROLS);
        out->lids[out->control_count] = lid_part_of(actor->shapes[s].name);
        out->controls[out->control_count++] = s;
    }
    lk_status status;
    LK_TRY(lk_guise_create(&out->guise, look, &lk_actor_at_rest, job, err));
    LK_TRY(lk_mesh_create(&out->posed, mesh->vertex_count, look->drawn_count, err));
    for (size_t t = 0; t < look->drawn_count; t++) out->posed.triangles[t] = mesh->triangles[look->drawn[t]];
    LK_TRY(LK_ALLOCATE(out->trust, mesh->vertex_count, err));
    LK_TRY(LK_ALLOCATE(out->face, mesh->vertex_count, err));
    LK_TRY(LK_ALLOCATE(out->normals, mesh->vertex_count, err));
    LK_TRY(LK_ALLOCATE(out->pixels, mesh->vertex_count, err));
    weigh_vertices(out);
    status = list_face(out, err);
done:
    return status;
}

void lk_face_model_free(lk_face_model *model) {
    lk_guise_free(&model->guise);
    lk_mesh_free(&model->posed);
    free(model->trust);
    free(model->face);
    free(model->normals);
    free(model->pixels);
    *model = (lk_face_model){0};
}

void lk_face_pose(lk_actor_pose *out, const lk_face_model *model, const lk_face_state *state,
                  lk_vec3 camera_mm) {
    *out = lk_actor_at_rest;
    out->placement.rotation = state->rotation;
    out->placement.translation_mm =
        lk_sub(lk_add(state->middle_mm, camera_mm), lk_rotate(state->rotation, model->middle_mm));
    for (int c = 0; c < model->control_count; c++) out->weights[model->controls[c]] = state->weights[c];
}

lk_status lk_face_model_set(lk_face_model *model, const lk_face_state *state, const lk_job *job,
                            lk_error *err) {
    lk_actor_pose pose;
    lk_vec3 *positions_mm = model->posed.positions_mm;
    model->state = *state;
    lk_face_pose(&pose, model, state, (lk_vec3){0});
    lk_actor_deform(positions_mm, &model->look->actor, &pose);
    for (size_t v = 0; v < model->posed.vertex_count; v++) {
        const lk_vec3 p = positions_mm[v] = lk_place_point(&pose.placement, positions_mm[v]);
        const float depth_mm = lk_max(-p.z, NEAREST_MM), scale = state->focal_px / depth_mm;
        model->pixels[v] = (lk_vec3){model->centre_px.x + p.x * scale / model->pixel_aspect,
                                     model->centre_px.y - p.y * scale, depth_mm};
    }
    lk_mesh_normals(model->normals, &model->posed);
    return lk_guise_show_maps(&model->guise, model->look, &pose, job, err);
}

lk_face_state lk_face_state_at(const lk_face_model *model, lk_vec2 pixel, float mm_per_px, float focal_px) {
    const lk_vec3 middle_mm = lk_scale((lk_vec3){(pixel.x - model->centre_px.x) * model->pixel_aspect,
                                                 model->centre_px.y - pixel.y, -focal_px},
                                       mm_per_px);
    const lk_vec3 z = lk_unit(lk_scale(middle_mm, -1)), x = lk_unit(lk_cross((lk_vec3){0, 1, 0}, z));
    return (lk_face_state){.rotation = lk_rotation_from_axes(x, lk_cross(z, x), z),
                           .middle_mm = middle_mm,
                           .focal_px = focal_px};
}

typedef struct {
    int count;
    const lk_vec3 *offsets_mm[LK_MAX_BLENDSHAPES];
    float rates[LK_MAX_BLENDSHAPES];
} shape_rates;

// A control moves its own shape, and the in-betweens and correctives that follow it.
static void find_rates(shape_rates *out, const lk_face_model *model, int control) {
    const lk_actor *actor = &model->look->actor;
    const float change = model->state.weights[control] > 0.99f ? -0.01f : 0.01f;
    float before[LK_MAX_BLENDSHAPES], after[LK_MAX_BLENDSHAPES];
    lk_actor_pose pose;
    lk_face_pose(&pose, model, &model->state, (lk_vec3){0});
    lk_actor_weights(before, actor, &pose);
    pose.weights[model->controls[control]] += change;
    lk_actor_weights(after, actor, &pose);
    for (int s = 0; s < actor->shape_count; s++)
        if (after[s] != before[s])
            out->offsets_mm[out->count] = actor->shapes[s].offsets_mm,
            out->rates[out->count++] = (after[s] - before[s]) / change;
}

void lk_face_motion(lk_vec2 *out, const lk_face_model *model, int unknown, const uint32_t *vertices,
                    size_t count) {
    const lk_face_state *state = &model->state;
    const lk_vec3 axis = {unknown % 3 == 0, unknown % 3 == 1, unknown % 3 == 2};
    shape_rates shapes;
    shapes.count = 0;
    if (unknown >= LK_FACE_WEIGHTS) find_rates(&shapes, model, unknown - LK_FACE_WEIGHTS);
    for (size_t i = 0; i < count; i++) {
        const lk_vec3 p = model->posed.positions_mm[vertices[i]];
        lk_vec3 move = {0};
        for (int s = 0; s < shapes.count; s++)
            move = lk_add_scaled(move, shapes.offsets_mm[s][vertices[i]], shapes.rates[s]);
        if (unknown < LK_FACE_SHIFT)
            move = lk_cross(axis, lk_sub(p, state->middle_mm));
        else if (unknown < LK_FACE_ZOOM)
            move = axis;
        else if (unknown == LK_FACE_ZOOM)
            move = (lk_vec3){p.x, p.y, state->middle_mm.z};
        else
            move = lk_rotate(state->rotation, move);
        const float inverse = 1 / model->pixels[vertices[i]].z, scale = state->focal_px * inverse;
        out[i] = (lk_vec2){scale * (move.x + p.x * inverse * move.z) / model->pixel_aspect,
                           -scale * (move.y + p.y * inverse * move.z)};
    }
}

void lk_face_step(lk_face_state *state, const double *step, int unknown_count) {
    const lk_vec3 turn_rad = {(float)step[0], (float)step[1], (float)step[2]};
    const lk_rotation turned =
        lk_rotation_compose(lk_rotation_about(lk_unit(turn_rad), lk_length(turn_rad)), state->rotation);
    state->rotation = lk_rotation_mix(turned, turned, 0); // of unit length again
    state->middle_mm = lk_add(state->middle_mm, (lk_vec3){(float)step[3], (float)step[4], (float)step[5]});
    // Perspective is linear in the inverse of the distance.
    const float zoom = 1 / (1 - (float)step[LK_FACE_ZOOM]);
    state->focal_px *= zoom, state->middle_mm.z = lk_min(state->middle_mm.z * zoom, -5 * NEAREST_MM);
    for (int u = LK_FACE_WEIGHTS; u < unknown_count; u++) {
        float *weight = &state->weights[u - LK_FACE_WEIGHTS];
        *weight = *weight + (float)step[u] < 1e-6f ? 0 : *weight + (float)step[u];
    }
}
