#include "acquire/virtual/options.h"

#include <stddef.h>

lk_virtual_options lk_virtual_defaults(void) {
    return (lk_virtual_options){.camera_count = 2,
                                .mounts = {{-8, 0, 0}, {8, 0, 0}},
                                .width = 1296,
                                .height = 1944,
                                .field_mm = 300,
                                .polarized = true,
                                .gradients = true,
                                .point_lights = 1,
                                .fringes = LK_FRINGES_COLOR,
                                .projector_gamma = 2.2f,
                                .exposure = 1,
                                .leak = 0.02f,
                                .noise = 1,
                                .seed = 1};
}

lk_status lk_virtual_check(const lk_virtual_options *options, lk_error *err) {
    const struct {
        const char *name;
        double value, low, high;
    } ranges[] = {
        {"camera_count", options->camera_count, 1, LK_VIRTUAL_MAX_CAMERAS},
        {"width", options->width, LK_VIRTUAL_MIN_SIDE_PX, LK_VIRTUAL_MAX_SIDE_PX},
        {"height", options->height, LK_VIRTUAL_MIN_SIDE_PX, LK_VIRTUAL_MAX_SIDE_PX},
        {"field_mm", options->field_mm, 1, 1000},
        {"point_lights", options->point_lights, 0, LK_VIRTUAL_LIGHTS},
        {"projector_gamma", options->projector_gamma, 0.2, 5},
        {"room_light", options->room_light, 0, 10},
        {"exposure", options->exposure, 0.001, 1000},
        {"leak", options->leak, 0, 0.5},
        {"noise", options->noise, 0, 1000},
    };
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        if (!(ranges[i].value >= ranges[i].low && ranges[i].value <= ranges[i].high))
            return lk_fail(err, LK_BAD_INPUT, "virtual stage: %s is %g, expected %g to %g", ranges[i].name,
                           ranges[i].value, ranges[i].low, ranges[i].high);
    if (!options->gradients && !options->point_lights && options->fringes == LK_FRINGES_NONE)
        return lk_fail(err, LK_BAD_INPUT, "virtual stage: no gradients, point lights or fringes to shoot");
    return LK_OK;
}
