#include "acquire/virtual/stage.h"

#include "acquire/virtual/fringes.h"
#include "acquire/virtual/random.h"
#include "acquire/virtual/rig.h"
#include "acquire/virtual/sensor.h"
#include "acquire/virtual/sequence.h"
#include "core/json.h"
#include "core/output.h"

#define MANIFEST "virtual.json"
#define FORMAT "likeness-virtual-session"

typedef struct {
    const lk_virtual_options *options;
    lk_output output;
    lk_take take;
    lk_scene scene;
    lk_image pattern;
    float full_irradiance[3];
} stage;

// A window above and to one side, and a glow from the walls behind the subject.
static lk_status light_room(lk_image *out, const stage *s, const lk_traced_view *view, const lk_job *job,
                            lk_error *err) {
    const lk_vec3 window = lk_unit((lk_vec3){0.6f, 0.6f, 0.5f});
    const float tint[3] = {1.1f, 1, 0.7f};
    float levels[LK_VIRTUAL_LIGHTS];
    for (int i = 0; i < LK_VIRTUAL_LIGHTS; i++)
        levels[i] = 2 * lk_max(lk_dot(lk_unit(s->scene.lights[i].position_mm), window), 0);
    lk_radiance radiance;
    lk_status status = lk_trace_light(&radiance, view, &(lk_illumination){.levels = levels}, job, err);
    if (status) return status;
    const lk_image *coverage = &view->passes.coverage;
    for (int c = 0; c < 3; c++) {
        float *light = lk_image_plane(&radiance.diffuse, c), walls = 0.2f * s->full_irradiance[c] / LK_PI;
        const float *specular = lk_image_plane(&radiance.specular, c);
        for (size_t i = 0; i < lk_image_area(coverage); i++)
            light[i] = s->options->room_light * tint[c] *
                       (light[i] + specular[i] + walls * (1 - coverage->pixels[i]));
    }
    *out = radiance.diffuse;
    lk_image_free(&radiance.specular);
    return LK_OK;
}

static lk_status light_frame(lk_radiance *out, const stage *s, const lk_traced_view *view,
                             const lk_frame *frame, const lk_job *job, lk_error *err) {
    lk_illumination illumination = {.levels = frame->levels};
    if (frame->light == LK_LIGHT_PROJECTOR || frame->light == LK_LIGHT_FRINGE) {
        // From beyond the dome, this comes to about 0.8 of the `full` frame.
        lk_fringe_draw(&s->pattern, s->options->fringes, frame->pattern, s->options->projector_gamma,
                       s->full_irradiance[1]);
        illumination.pattern = &s->pattern;
    }
    return lk_trace_light(out, view, &illumination, job, err);
}

static lk_status shoot_camera(lk_view_passes *truth, const stage *s, int camera, const lk_job *job,
                              lk_error *err) {
    const lk_virtual_options *options = s->options;
    const int count = s->take.frame_count / options->camera_count, first = camera * count;
    lk_traced_view view = {0};
    lk_radiance radiance = {0};
    lk_image room = {0};
    lk_status status;
    LK_TRY(lk_job_step(job, "Photographing", (double)first / s->take.frame_count, err));
    LK_TRY(lk_trace_view(&view, &s->scene, &s->take.rig.cameras[camera].camera, job, err));
    if (options->room_light > 0) LK_TRY(light_room(&room, s, &view, job, err));
    for (int i = first; i < first + count; i++) {
        const lk_frame *frame = &s->take.frames[i];
        LK_TRY(lk_job_step(job, "Photographing", (double)i / s->take.frame_count, err));
        if (frame->polarization != LK_PARALLEL) { // which shares the light of the cross frame before it
            lk_radiance_free(&radiance);
            LK_TRY(light_frame(&radiance, s, &view, frame, job, err));
        }
        const lk_sensor_settings settings = {frame->polarization, options->leak,
                                             frame->exposure * lk_virtual_sensitivity(&s->take.rig, options),
                                             options->noise, lk_random_bits(~options->seed, (uint32_t)i)};
        char path[PATH_MAX];
        LK_TRY(lk_output_path(path, &s->output, err, LK_VIRTUAL_TAKE "/%s", frame->path));
        LK_TRY(lk_sensor_capture(path, &radiance, &room, &settings, job, err));
    }
    if (truth) *truth = view.passes, view.passes = (lk_view_passes){0};
done:
    lk_image_free(&room);
    lk_radiance_free(&radiance);
    lk_traced_view_free(&view);
    return status;
}

static lk_status write_lists(const stage *s, lk_error *err) {
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(lk_output_path(path, &s->output, err, "rig.json"));
    LK_TRY(lk_rig_write(path, &s->take.rig, err));
    LK_TRY(lk_output_path(path, &s->output, err, LK_VIRTUAL_TAKE "/take.json"));
    LK_TRY(lk_take_write(path, &s->take, "../../rig.json", err));
    LK_TRY(lk_output_path(path, &s->output, err, MANIFEST));
    LK_TRY(lk_json_save(
        path, json_pack("{ss si sI}", "format", FORMAT, "version", 1, "seed", (json_int_t)s->options->seed),
        err));
done:
    return status;
}

lk_status lk_virtual_shoot(lk_virtual_truth *truth, const char *session_path, const lk_asset *asset,
                           const lk_virtual_options *options, const lk_job *job, lk_error *err) {
    if (truth) *truth = (lk_virtual_truth){0};
    lk_status status = lk_virtual_check(options, err);
    if (status) return status;
    const lk_camera projector = lk_virtual_projector(options);
    stage s = {.options = options};
    LK_TRY(lk_output_begin(&s.output, session_path, MANIFEST, FORMAT, err));
    LK_TRY(lk_virtual_rig(&s.take.rig, options, err));
    LK_TRY(lk_virtual_list_frames(&s.take, options, err));
    LK_TRY(lk_image_create(&s.pattern, projector.width, projector.height, 3, err));
    lk_virtual_full_irradiance(s.full_irradiance, &s.take.rig);
    s.scene = (lk_scene){.asset = asset,
                         .lights = s.take.rig.lights,
                         .light_count = s.take.rig.light_count,
                         .projector = &projector,
                         .shadows = true,
                         .bounce = true,
                         .subsurface = true};
    for (int camera = 0; camera < options->camera_count; camera++) {
        if (truth) truth->cameras[camera] = s.take.rig.cameras[camera].camera;
        LK_TRY(shoot_camera(truth ? &truth->views[camera] : NULL, &s, camera, job, err));
    }
    LK_TRY(write_lists(&s, err));
    LK_TRY(lk_output_commit(&s.output, err));
done:
    lk_output_discard(&s.output);
    lk_image_free(&s.pattern);
    lk_take_free(&s.take);
    if (status && truth) lk_virtual_truth_free(truth);
    return status;
}

void lk_virtual_truth_free(lk_virtual_truth *truth) {
    for (int camera = 0; camera < LK_VIRTUAL_MAX_CAMERAS; camera++)
        lk_view_passes_free(&truth->views[camera]);
}
