#include "acquire/virtual/options.h"

#include <stddef.h>
#include <stdio.h>

lk_virtual_options lk_virtual_defaults(void) {
    return (lk_virtual_options){.camera_count = 2,
                                .mounts = {{-8, 0, 0}, {8, 0, 0}},
                                .width = 1296,
                                .height = 1944,
                                .field_mm = 300,
                                .scale = 1,
                                .light_count = LK_VIRTUAL_LIGHTS,
                                .polarized = true,
                                .gradients = true,
                                .point_lights = 1,
                                .fringes = LK_FRINGES_COLOR,
                                .cycles = 1,
                                .dot_diameter_mm = 3,
                                .subsurface = 1,
                                .projector_gamma = 2.2f,
                                .exposure = 1,
                                .leak = 0.02f,
                                .noise = 1,
                                .seed = 1};
}

typedef struct {
    const char *name;
    double value, low, high;
} range;

static lk_status check_ranges(const char *owner, const range *ranges, size_t count, lk_error *err) {
    for (const range *r = ranges; r < ranges + count; r++)
        if (!(r->value >= r->low && r->value <= r->high))
            return lk_fail(err, LK_BAD_INPUT, "virtual stage: %s%s is %g, expected %g to %g", owner, r->name,
                           r->value, r->low, r->high);
    return LK_OK;
}

static lk_status check_camera(const lk_virtual_camera *camera, int index, lk_error *err) {
    const int least_px = camera->width || camera->height ? LK_VIRTUAL_MIN_SIDE_PX : 0;
    const range ranges[] = {
        {"width", camera->width, least_px, LK_VIRTUAL_MAX_SIDE_PX},
        {"height", camera->height, least_px, LK_VIRTUAL_MAX_SIDE_PX},
        {"filter", camera->filter, LK_FILTER_TURNS, LK_FILTER_PARALLEL},
        {"filter_error_deg", camera->filter_error_deg, -90, 90},
        {"filter_shift_px", hypotf(camera->filter_shift_px.x, camera->filter_shift_px.y), 0, 100},
        {"f_number", camera->f_number, camera->f_number != 0, 128},
        {"focus_mm", camera->focus_mm, camera->focus_mm != 0 ? 10 : 0, 1e5},
        {"knock_px", hypotf(camera->knock_px.x, camera->knock_px.y), 0, 100},
        {"centre_error_px", hypotf(camera->centre_error_px.x, camera->centre_error_px.y), 0, 100},
    };
    char owner[32];
    (void)snprintf(owner, sizeof owner, "cameras[%d].", index);
    return check_ranges(owner, ranges, sizeof ranges / sizeof *ranges, err);
}

lk_status lk_virtual_check(const lk_virtual_options *options, lk_error *err) {
    // Each dot stays within a square of its own, and the squares are few enough to list.
    const bool dotted = options->dot_spacing_mm != 0;
    const range ranges[] = {
        {"camera_count", options->camera_count, 1, LK_VIRTUAL_MAX_CAMERAS},
        {"width", options->width, LK_VIRTUAL_MIN_SIDE_PX, LK_VIRTUAL_MAX_SIDE_PX},
        {"height", options->height, LK_VIRTUAL_MIN_SIDE_PX, LK_VIRTUAL_MAX_SIDE_PX},
        {"field_mm", options->field_mm, 1, 1000},
        {"scale", options->scale, 0.02, 10},
        {"light_count", options->light_count, LK_VIRTUAL_MIN_LIGHTS, LK_VIRTUAL_MAX_LIGHTS},
        {"point_lights", options->point_lights, 0, options->light_count},
        {"cycles", options->cycles, 1, LK_VIRTUAL_MAX_CYCLES},
        {"drift_mm", options->drift_mm, 0, 100},
        {"turn_deg", options->turn_deg, 0, 30},
        {"expression_mm", options->expression_mm, 0, 20},
        {"dot_spacing_mm", options->dot_spacing_mm, dotted ? options->field_mm / 500 : 0, 1000},
        {"dot_diameter_mm", options->dot_diameter_mm, 0.01, dotted ? 0.75 * options->dot_spacing_mm : 1000},
        {"subsurface", options->subsurface, 0, 10},
        {"single_scatter", options->single_scatter, 0, 1},
        {"pwm_banding", options->pwm_banding, 0, 1},
        {"projector_gamma", options->projector_gamma, 0.2, 5},
        {"room_light", options->room_light, 0, 10},
        {"exposure", options->exposure, 0.001, 1000},
        {"leak", options->leak, 0, 0.5},
        {"noise", options->noise, 0, 1000},
    };
    lk_status status = check_ranges("", ranges, sizeof ranges / sizeof *ranges, err);
    for (int i = 0; !status && i < options->camera_count; i++)
        status = check_camera(&options->cameras[i], i, err);
    if (status) return status;
    if (!options->gradients && !options->point_lights && options->fringes == LK_FRINGES_NONE)
        return lk_fail(err, LK_BAD_INPUT, "virtual stage: no gradients, point lights or fringes to shoot");
    return LK_OK;
}
