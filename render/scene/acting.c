#include "render/scene/acting.h"

#include "core/face_region.h"
#include "core/memory.h"
#include "render/scene/values.h"

#include <string.h>

#define CLOSE_MM 0.05f // how far the steps may be from the skin's true path
#define MOST_VALUE 1e6

enum { MOST_STEPS = 9 };

static lk_status read_controls(lk_acting *acting, const lk_actor *actor, lk_json weights, lk_error *err) {
    if (!weights.value) return LK_OK;
    const char *name;
    json_t *value;
    lk_status status;
    LK_TRY(lk_json_object(weights, LK_NAMES("description"), err));
    LK_TRY(LK_ALLOCATE(acting->controls, json_object_size(weights.value), err));
    json_object_foreach(weights.value, name, value) {
        if (!strcmp(name, "description")) continue;
        lk_keyed_control *control = &acting->controls[acting->control_count++];
        LK_TRY(lk_scene_blame(lk_animation_channel(&control->channel, actor, name, err), weights, err));
        LK_TRY(lk_keys_from_json(&control->keys, lk_json_key(weights, name),
                                 (lk_keys_form){1, -MOST_VALUE, MOST_VALUE, false}, err));
    }
done:
    return status;
}

static lk_status read_face_fade(lk_acting *acting, const lk_actor *actor, lk_json field, lk_error *err) {
    if (!field.value) return LK_OK;
    float fade_mm;
    lk_status status = lk_json_float(&fade_mm, field, 0.1, 100, err);
    if (!status) status = LK_ALLOCATE(acting->coverage, actor->head.polygons.mesh.vertex_count, err);
    if (!status) lk_face_region(acting->coverage, actor, fade_mm);
    return status;
}

lk_status lk_acting_read(lk_acting *out, const lk_actor *actor, lk_json object, int first_frame,
                         double frames_per_s, lk_error *err) {
    *out = (lk_acting){.first_frame = first_frame, .frames_per_s = frames_per_s};
    const lk_json file = lk_json_key(object, "animation");
    char *path = NULL;
    lk_status status = read_controls(out, actor, lk_json_key(object, "weights"), err);
    if (!status) status = read_face_fade(out, actor, lk_json_key(object, "face_fade_mm"), err);
    if (status || !file.value) return status;
    status = lk_scene_path(&path, file, err);
    if (!status)
        status =
            lk_scene_blame(lk_animation_read(&out->animation, path, actor, frames_per_s, err), file, err);
    free(path);
    return status;
}

void lk_acting_free(lk_acting *acting) {
    lk_animation_free(&acting->animation);
    for (int i = 0; i < acting->control_count; i++) lk_keys_free(&acting->controls[i].keys);
    free(acting->controls);
    free(acting->coverage);
    lk_guise_free(&acting->guise);
    free(acting->positions_mm);
    *acting = (lk_acting){0};
}

int lk_acting_last_frame(const lk_acting *acting) {
    const lk_keys *keys = &acting->animation.keys;
    const double frames = keys->count ? keys->times[keys->count - 1] * acting->frames_per_s : 0;
    return (int)fmin(round(acting->first_frame + frames), LK_MAX_FRAME);
}

void lk_acting_pose(lk_actor_pose *out, const lk_acting *acting, double frame) {
    const lk_keys *keys = &acting->animation.keys;
    lk_animation_at(out, &acting->animation,
                    keys->count ? (frame - acting->first_frame) / acting->frames_per_s : 0);
    for (int i = 0; i < acting->control_count; i++) {
        float value;
        lk_keys_at(&value, &acting->controls[i].keys, frame);
        lk_animation_add(out, acting->controls[i].channel, value);
    }
}

static const lk_vec3 *shape_at(lk_vec3 *out, const lk_acting *acting, const lk_actor *actor, double frame) {
    lk_actor_pose pose;
    lk_acting_pose(&pose, acting, frame);
    lk_actor_deform(out, actor, &pose);
    return out;
}

// Whether the shapes, of which every `stride`th is kept, lie on straight lines between those.
static bool is_close(const lk_vec3 *const *shapes, int count, int stride, size_t vertices) {
    for (int i = 0; i < count; i++) {
        const int from = i / stride * stride, to = lk_min_int(from + stride, count - 1);
        const float share = to > from ? (float)(i - from) / (float)stride : 0;
        for (size_t v = 0; i > from && v < vertices; v++)
            if (lk_length(lk_sub(lk_lerp(shapes[from][v], shapes[to][v], share), shapes[i][v])) > CLOSE_MM)
                return false;
    }
    return true;
}

// Each step costs the tracer a tree of its own.
static void drop_needless_steps(lk_object *object) {
    const size_t vertices = object->asset->mesh.vertex_count;
    int stride = object->shape_count;
    while (stride > 1 && !is_close(object->shapes, object->shape_count, stride, vertices))
        stride = stride == MOST_STEPS ? stride - 1 : stride / 2;
    if (stride == object->shape_count) object->shapes[0] = object->guise->positions_mm;
    object->shape_count = (object->shape_count - 1) / stride + 1;
    for (int i = 1; i < object->shape_count; i++) object->shapes[i] = object->shapes[i * stride];
}

lk_status lk_acting_apply(lk_object *object, lk_acting *acting, const lk_exposure *exposure,
                          const lk_job *job, lk_error *err) {
    lk_look *look = object->asset->look;
    const size_t stride = object->asset->mesh.vertex_count + 1;
    const double middle = lk_exposure_middle(exposure);
    const int count = exposure->close <= exposure->open ? 1 : exposure->steps ? exposure->steps : MOST_STEPS;
    lk_actor_pose pose;
    lk_status status;
    lk_acting_pose(&pose, acting, middle);
    lk_guise_free(&acting->guise);
    free(acting->positions_mm);
    LK_TRY(LK_ALLOCATE(acting->positions_mm, (size_t)(count + 2) * stride, err));
    LK_TRY(lk_guise_create(&acting->guise, look, &pose, job, err));
    object->guise = &acting->guise, object->coverage = acting->coverage, object->shape_count = count;
    object->shape_before = shape_at(acting->positions_mm, acting, &look->actor, middle - 1);
    object->shape_after = shape_at(acting->positions_mm + stride, acting, &look->actor, middle + 1);
    for (int i = 0; i < count; i++)
        object->shapes[i] =
            shape_at(acting->positions_mm + (size_t)(i + 2) * stride, acting, &look->actor,
                     count > 1 ? lk_exposure_time(exposure, (double)i / (count - 1)) : middle);
    if (count > 1 && !exposure->steps) drop_needless_steps(object);
done:
    return status;
}
