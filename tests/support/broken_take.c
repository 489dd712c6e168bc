#include "tests/support/broken_take.h"

#include "acquire/virtual/stage.h"
#include "core/image/photo.h"
#include "tests/support/dng.h"

#include <stdlib.h>
#include <string.h>

lk_virtual_options thumbnail_stage(void) {
    lk_virtual_options options = lk_virtual_defaults();
    options.width = 128, options.height = 192, options.point_lights = 0;
    return options;
}

test_path shoot_small_take(const char *name, lk_asset subject, const lk_virtual_options *options) {
    lk_error err;
    assert_ok(lk_virtual_shoot(NULL, scratch_path("%s", name).text, &subject, options,
                               &(lk_job){.threads = 1}, &err),
              &err);
    lk_asset_free(&subject);
    return scratch_path("%s/" LK_VIRTUAL_TAKE, name);
}

lk_frame *frame_of(const lk_take *take, int camera, lk_lighting light, lk_polarization polarization,
                   int pattern) {
    for (lk_frame *frame = take->frames; frame < take->frames + take->frame_count; frame++)
        if (frame->camera == camera && frame->light == light && frame->polarization == polarization &&
            (light != LK_LIGHT_FRINGE || frame->pattern == pattern))
            return frame;
    fail_msg("camera %d has no \"%s\" frame", camera, lk_lighting_name(light));
    abort();
}

void swap_files(lk_frame *a, lk_frame *b) {
    char *held = a->path;
    a->path = b->path, b->path = held;
}

void reshoot(lk_frame *frame, const lk_frame *source, retouching *retouch, float amount) {
    static uint64_t serial;
    test_random random = {++serial};
    lk_photo photo;
    lk_image picture;
    lk_error err;
    assert_ok(lk_photo_read(&photo, source->path, NULL, &err), &err);
    assert_ok(lk_photo_to_image(&picture, &photo, &err), &err);
    if (retouch) retouch(&picture, amount);
    for (size_t i = 0; i < 3 * lk_image_area(&picture); i++)
        picture.pixels[i] = lk_min(picture.pixels[i] + random_between(&random, -2e-4f, 2e-4f), 1);
    const float black = photo.facts.black;
    const test_dng dng = {photo.width, photo.height, "RGGB", .black = {black, black, black, black},
                          (uint32_t)photo.facts.white};
    const test_path path = scratch_path("reshot/%d.dng", (int)serial);
    write_dng_of(path.text, &dng, &picture, photo.facts.white - black);
    free(frame->path);
    frame->path = strdup(path.text);
    lk_image_free(&picture);
    lk_photo_free(&photo);
}
