#include "acquire/virtual/props/face.h"

#include "acquire/virtual/bust/bust.h"
#include "acquire/virtual/options.h"
#include "acquire/virtual/performance.h"
#include "core/memory.h"
#include "render/scene/objects.h"

// What the tracer's own lengths suit.
#define HEAD_FIELD_MM 300.0f

typedef struct {
    lk_prop table;
    const lk_set *set;
    float subsurface;
    lk_asset head; // empty if the set has a sitter
    lk_surface surface;
    lk_traced_view views[LK_VIRTUAL_MAX_CAMERAS];
} face;

static lk_status draw_face(lk_radiance *out, lk_prop *prop, int camera, const lk_illumination *lighting,
                           int cycle, lk_error *err) {
    (void)cycle;
    face *self = (face *)prop;
    const lk_set *set = self->set;
    const lk_scene scene = {.lights = set->rig->lights,
                            .light_count = set->rig->light_count,
                            .projector = set->projector,
                            .shadows = true,
                            .bounce = true,
                            .subsurface = self->subsurface};
    lk_traced_view *view = &self->views[camera];
    const lk_status status = view->paths ? LK_OK
                                         : lk_trace_surface(view, &self->surface, &scene,
                                                            &set->rig->cameras[camera].camera, set->job, err);
    return status ? status : lk_trace_light(out, view, lighting, set->job, err);
}

static void close_face(lk_prop *prop) {
    face *self = (face *)prop;
    for (int i = 0; i < LK_VIRTUAL_MAX_CAMERAS; i++) lk_traced_view_free(&self->views[i]);
    lk_surface_free(&self->surface);
    lk_asset_free(&self->head);
    free(self);
}

static lk_status sculpt(face *self, const lk_action_units *units, lk_error *err) {
    const lk_set *set = self->set;
    int side_px = 0;
    for (int i = 0; i < set->rig->camera_count; i++) {
        const lk_camera *camera = &set->rig->cameras[i].camera;
        side_px = lk_max_int(side_px, lk_max_int(camera->width, camera->height));
    }
    // A narrower field magnifies the bust.
    lk_bust_options options =
        lk_bust_for_pictures((int)((float)side_px * lk_max(HEAD_FIELD_MM / set->field_mm, 1)));
    options.action_units = units;
    const lk_status status = lk_json_optional_float(&options.skin_tone, set->options, "skin_tone", 0, 1, err);
    return status ? status : lk_bust_create(&self->head, &options, set->job, err);
}

// Its keys mean what they do in a scene.
static lk_status read_mesh(face *self, lk_json field, lk_error *err) {
    lk_scene_object object = {0};
    lk_vec3 position_mm = {0};
    lk_status status;
    LK_TRY(lk_json_known_keys(field, LK_NAMES("file", "unit_mm", "maps", "position_mm"), err));
    LK_TRY(lk_scene_point(&position_mm, lk_json_key(field, "position_mm"), err));
    LK_TRY(lk_scene_object_read(&object, field, NULL, err));
    const lk_asset_options options = {object.unit_mm, object.maps[0], object.maps[1], object.maps[2],
                                      object.maps[3]};
    LK_TRY(
        lk_scene_blame(lk_asset_open(&self->head, object.path, &options, self->set->job, err), field, err));
    if (self->head.skin || self->head.look)
        LK_TRY(lk_json_fail(field, err, "is a scan or an actor, expected an OBJ or a PLY"));
    for (size_t v = 0; v < self->head.mesh.vertex_count; v++)
        self->head.mesh.positions_mm[v] = lk_add(self->head.mesh.positions_mm[v], position_mm);
done:
    lk_scene_object_free(&object);
    return status;
}

static lk_status seat(face *self, lk_error *err) {
    const lk_set *set = self->set;
    const lk_json mesh = lk_json_key(set->options, "mesh");
    const lk_performance performance = set->shot ? lk_performance_of(set->shot, set->seed)
                                                 : (lk_performance){.stage_from_sitter = lk_unmoved};
    float turn_deg = 0;
    lk_status status;
    LK_TRY(lk_json_optional_float(&turn_deg, set->options, "turn_deg", -180, 180, err));
    LK_TRY(mesh.value ? read_mesh(self, mesh, err)
                      : sculpt(self, set->shot ? &performance.units : NULL, err));
    const lk_rotation turn = lk_chair_turn(turn_deg);
    for (lk_vec3 *p = self->head.mesh.positions_mm;
         p < self->head.mesh.positions_mm + self->head.mesh.vertex_count; p++)
        *p = lk_rotate(turn, lk_place_point(&performance.stage_from_sitter, *p));
done:
    return status;
}

lk_status lk_face_open(lk_prop **out, const lk_set *set, lk_error *err) {
    face *self;
    lk_status status;
    LK_TRY(LK_ALLOCATE(self, 1, err));
    *self = (face){.table = {draw_face, close_face, .surface = &self->surface}, .set = set, .subsurface = 1};
    *out = &self->table;
    if (set->options.value)
        LK_TRY(lk_json_object(set->options, LK_NAMES("skin_tone", "subsurface", "mesh", "turn_deg"), err));
    LK_TRY(lk_json_optional_float(&self->subsurface, set->options, "subsurface", 0, 10, err));
    if (!set->sitter) LK_TRY(seat(self, err));
    LK_TRY(lk_surface_create(&self->surface, set->sitter ? set->sitter : &self->head,
                             lk_min(set->field_mm / HEAD_FIELD_MM, 1), set->job, err));
done:
    return status;
}
