#include "reconstruct/actor/fit/pins.h"

#include "core/geometry/rays.h"
#include "core/landmarks.h"

typedef struct {
    const lk_template *head;
    size_t vertex_count;
    const lk_actor_source *source;
    const lk_job *job;
    lk_ray_scene *scene; // made for the first pixel
} reader;

static lk_status read_vertex(uint32_t *out, const reader *r, lk_json item, lk_error *err) {
    const lk_json mark = lk_json_key(item, "landmark"), vertex = lk_json_key(item, "vertex");
    int number = 0;
    lk_status status = LK_OK;
    if (!mark.value == !vertex.value)
        return lk_json_fail(item, err, "needs either \"landmark\" or \"vertex\"");
    if (vertex.value) {
        LK_TRY(lk_json_int(&number, vertex, 0, (int)r->vertex_count - 1, err));
    } else if (json_is_string(mark.value)) {
        number = lk_landmark_find(json_string_value(mark.value));
        if (number < 0)
            return lk_json_fail(mark, err,
                                "is \"%.40s\", expected a number from 0 to 67 or a name such as nose_tip",
                                json_string_value(mark.value));
    } else {
        LK_TRY(lk_json_int(&number, mark, 0, LK_LANDMARK_COUNT - 1, err));
    }
    *out = vertex.value ? (uint32_t)number : r->head->landmarks[number];
    if (r->head->regions[*out] > LK_REGION_SOCKET)
        status = lk_json_fail(item, err, "vertex %u is not part of the skin", *out);
done:
    return status;
}

static lk_status read_pixel(lk_vec3 *out, reader *r, lk_json item, lk_error *err) {
    const lk_scan *scan = r->source->scan;
    const lk_json field = lk_json_key(item, "pixel");
    const char *names[LK_MAX_CAMERAS];
    int view;
    float pixel[2];
    lk_hit hit;
    lk_status status;
    for (int i = 0; i < scan->view_count; i++) names[i] = scan->views[i].name;
    LK_TRY(lk_json_choice(&view, lk_json_key(item, "view"), names, scan->view_count, err));
    const lk_camera *camera = &scan->views[view].camera;
    LK_TRY(lk_json_floats(pixel, 2, field, 0, lk_max_int(camera->width, camera->height), err));
    if (pixel[0] > (float)camera->width || pixel[1] > (float)camera->height)
        return lk_json_fail(field, err, "lies outside the %dx%d pixels of view %s", camera->width,
                            camera->height, names[view]);
    if (!r->scene) LK_TRY(lk_ray_scene_create(&r->scene, &r->source->mesh, r->job, err));
    const lk_lens lens = lk_camera_lens(camera);
    if (!lk_ray_cast(&hit, r->scene, lens.eye_mm, lk_lens_ray(&lens, pixel[0], pixel[1])))
        return lk_json_fail(field, err, "the scan has no surface at this pixel of view %s", names[view]);
    *out = lk_lens_point(&lens, pixel[0], pixel[1], hit.distance);
done:
    return status;
}

static lk_status read_pin(lk_pin *out, reader *r, lk_json item, lk_error *err) {
    const lk_json point = lk_json_key(item, "point_mm");
    float xyz[3];
    lk_status status;
    LK_TRY(lk_json_object(item, LK_NAMES("landmark", "vertex", "view", "pixel", "point_mm"), err));
    LK_TRY(read_vertex(&out->vertex, r, item, err));
    if (!point.value == !lk_json_key(item, "pixel").value)
        return lk_json_fail(item, err, "needs either \"view\" and \"pixel\", or \"point_mm\"");
    if (!point.value) return read_pixel(&out->target_mm, r, item, err);
    LK_TRY(lk_json_floats(xyz, 3, point, -1e4, 1e4, err));
    out->target_mm = (lk_vec3){xyz[0], xyz[1], xyz[2]};
done:
    return status;
}

lk_status lk_pins_read(lk_pins *out, const char *path, const lk_template *head, size_t vertex_count,
                       const lk_actor_source *source, const lk_job *job, lk_error *err) {
    reader r = {head, vertex_count, source, job, NULL};
    lk_json root = {0};
    lk_status status;
    LK_TRY(lk_json_load(&root, path, LK_PINS_FORMAT, 1, err));
    const lk_json list = lk_json_key(root, "landmarks");
    LK_TRY(lk_json_list(&out->count, list, 0, LK_MAX_PINS, err));
    for (int i = 0; i < out->count; i++) {
        LK_TRY(read_pin(&out->pins[i], &r, lk_json_item(list, i), err));
        for (int j = 0; j < i; j++)
            if (out->pins[j].vertex == out->pins[i].vertex)
                LK_TRY(
                    lk_json_fail(lk_json_item(list, i), err, "places the same vertex as landmarks[%d]", j));
    }
done:
    lk_json_free(&root), lk_ray_scene_free(r.scene);
    if (status) out->count = 0;
    return status;
}
