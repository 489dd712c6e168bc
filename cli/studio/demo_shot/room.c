#include "cli/studio/demo_shot/room.h"

#include "core/image/probe.h"

// In degrees: to the right of +Z as seen from there, and up. Each is painted over those before it.
static const struct {
    lk_vec2 middle, half;
    float soft;
    lk_vec3 color;
} patches[] = {
    {{0, -60}, {999, 42}, 3, {0.16f, 0.11f, 0.07f}},     // the floor
    {{0, 70}, {999, 35}, 6, {0.55f, 0.53f, 0.5f}},       // the ceiling
    {{-62, 20}, {20, 19}, 3, {7, 7.6f, 8.6f}},           // the window
    {{35, 8}, {16, 22}, 8, {1.3f, 1.15f, 0.95f}},        // a sunlit wall
    {{105, 25}, {6, 6}, 3, {24, 15, 7}},                 // the lamp
    {{172, 3}, {3.5f, 4.5f}, 1, {0.04f, 0.03f, 0.02f}},  // a picture's frame
    {{172, 3}, {2.6f, 3.6f}, 1, {0.12f, 0.2f, 0.24f}},   // the picture
    {{147, -4}, {4, 14}, 1, {0.1f, 0.045f, 0.025f}},     // a door
    {{144.5f, -3}, {0.2f, 0.2f}, 1, {1.6f, 1.2f, 0.5f}}, // its handle
};

static lk_vec3 radiance(lk_vec3 direction) {
    const lk_vec2 at = {atan2f(direction.x, direction.z) * 180 / LK_PI,
                        asinf(lk_clamp(direction.y, -1, 1)) * 180 / LK_PI};
    const float panel = lk_smoothstep(-0.5f, 0.5f, sinf(at.x * LK_PI / 3));
    lk_vec3 color = lk_scale((lk_vec3){0.17f, 0.19f, 0.18f}, 1 + 0.2f * panel + 0.6f * direction.y);
    for (size_t i = 0; i < sizeof patches / sizeof *patches; i++) {
        const float across = patches[i].half.x - fabsf(remainderf(at.x - patches[i].middle.x, 360)),
                    up = patches[i].half.y - fabsf(at.y - patches[i].middle.y), edge = patches[i].soft / 2;
        color = lk_lerp(color, patches[i].color,
                        lk_smoothstep(-edge, edge, across) * lk_smoothstep(-edge, edge, up));
    }
    return color;
}

lk_status lk_room_probe(lk_image *out, int height, lk_error *err) {
    const lk_status status = lk_image_create(out, 2 * height, height, 3, err);
    for (int y = 0; !status && y < height; y++)
        for (int x = 0; x < out->width; x++)
            lk_image_set3(out, lk_image_index(out, x, y),
                          radiance(lk_probe_direction(out, (float)x, (float)y)));
    return status;
}
