#include "reconstruct/preview/clay.h"

#include "core/image/depth_mesh.h"
#include "core/image/filter.h"
#include "render/trace/trace.h"

// Indexing triangles is most of a panel's cost.
#define MOST_MESH_CELLS 130000.0f
#define MOST_CLOSE_UP_CELLS 80000.0f

#define OUTLINE_PX 2.5f

// Room for a hundred pores across, and small enough to lie on a cheek.
#define CLOSE_UP_MM 28.0f

// A cheek bends this much. Flatter is no better, or a wall behind the subject would be chosen.
#define SMOOTH_BEND 0.018f

enum { LAMPS = 2, PLACES = 48, SPOTS = 9 };

// Directions are right, down and away from the surface, in the picture as shown.
typedef struct {
    lk_vec3 direction;
    float strength;
} lamp;

static const lamp portrait_lamps[LAMPS] = {{{-0.55f, -0.55f, 0.65f}, 1}, {{0.6f, 0.15f, 0.8f}, 0.16f}};
static const lamp raking_lamps[LAMPS] = {{{-0.72f, -0.62f, 0.28f}, 1}, {{0, 0, 1}, 0.04f}};

static lk_camera panel_camera(const lk_camera *camera, lk_window window) {
    lk_camera panel = *camera;
    panel.width = window.panel_width, panel.height = window.panel_height;
    const double start_px[2] = {(double)window.x * camera->width, (double)window.y * camera->height};
    const double zoom[2] = {panel.width / ((double)window.width * camera->width),
                            panel.height / ((double)window.height * camera->height)};
    for (int axis = 0; axis < 2; axis++) {
        panel.focal_px[axis] *= zoom[axis];
        panel.centre_px[axis] = (camera->centre_px[axis] + 0.5 - start_px[axis]) * zoom[axis] - 0.5;
    }
    return panel;
}

// Lamps stand far off, so that they light a subject of any size evenly.
static lk_light place_lamp(lamp shown, const lk_lens *lens, lk_vec3 facing, lk_orientation orientation) {
    const float distance_mm = 1000 * LK_LIGHT_REFERENCE_MM, intensity = shown.strength * 1e6f;
    float x = orientation.swap ? shown.direction.y : shown.direction.x;
    float y = orientation.swap ? shown.direction.x : shown.direction.y;
    lk_vec3 right = lk_unit(lk_cross(facing, lens->down)), down = lk_cross(right, facing);
    lk_vec3 direction =
        lk_add_scaled(lk_scale(facing, shown.direction.z), right, orientation.reverse_x ? -x : x);
    direction = lk_add_scaled(direction, down, orientation.reverse_y ? -y : y);
    return (lk_light){lk_add_scaled(lens->eye_mm, lk_unit(direction), distance_mm),
                      {intensity, intensity, intensity}};
}

typedef struct {
    lk_window window;
    bool thinned;
    const lamp *lamps;
    lk_vec3 facing; // the surface's main direction
    lk_orientation orientation;
} shot;

// Thinning makes steps of an outline and widens the hairline at an occluding edge, so the picture is
// continued into both and then cut to a smooth outline. That overwrites `drawn`.
static lk_status smooth_outline(const lk_image *picture, const lk_image *drawn, const lk_job *job,
                                lk_error *err) {
    lk_status status;
    for (size_t i = 0; i < lk_image_area(picture); i++) picture->pixels[i] /= lk_max(drawn->pixels[i], 1e-3f);
    LK_TRY(lk_image_fill(picture, drawn, job, err));
    LK_TRY(lk_image_blur(drawn, OUTLINE_PX, job, err));
    for (size_t i = 0; i < lk_image_area(picture); i++)
        picture->pixels[i] *= lk_smoothstep(0.2f, 0.42f, drawn->pixels[i]);
done:
    return status;
}

static lk_status draw(lk_image *out, const lk_camera *camera, const lk_mesh *mesh, const shot *s,
                      const lk_job *job, lk_error *err) {
    const lk_lens lens = lk_camera_lens(camera);
    const lk_camera panel = panel_camera(camera, s->window);
    lk_light lights[LAMPS];
    for (int i = 0; i < LAMPS; i++) lights[i] = place_lamp(s->lamps[i], &lens, s->facing, s->orientation);
    *out = (lk_image){0};
    const lk_asset asset = {.mesh = *mesh};
    const lk_scene scene = {.asset = &asset, .lights = lights, .light_count = LAMPS};
    lk_traced_view view = {0};
    lk_radiance radiance = {0};
    lk_status status;
    LK_TRY(lk_trace_view(&view, &scene, &panel, job, err));
    LK_TRY(lk_trace_light(&radiance, &view, &(lk_illumination){.levels = (float[LAMPS]){1, 1}}, job, err));
    LK_TRY(lk_image_create(out, panel.width, panel.height, 1, err));
    // Twice skin's gloss, which shows fine relief better.
    for (size_t i = 0; i < lk_image_area(out); i++)
        out->pixels[i] = radiance.diffuse.pixels[i] + 2 * radiance.specular.pixels[i];
    if (s->thinned) LK_TRY(smooth_outline(out, &view.passes.coverage, job, err));
done:
    if (status) lk_image_free(out);
    lk_radiance_free(&radiance);
    lk_traced_view_free(&view);
    return status;
}

lk_status lk_clay_draw(lk_image *out, const lk_fusion *surface, const lk_camera *camera, lk_window window,
                       lk_orientation orientation, const lk_job *job, lk_error *err) {
    const lk_rect area = lk_window_pixels(window, &surface->depth_mm);
    const int stride = (int)ceilf(sqrtf((float)area.width * (float)area.height / MOST_MESH_CELLS));
    const shot s = {window, stride > 1, portrait_lamps, lk_scale(lk_camera_lens(camera).forward, -1),
                    orientation};
    lk_mesh mesh;
    lk_status status = lk_fusion_mesh(&mesh, surface, stride, job, err);
    if (!status) status = draw(out, camera, &mesh, &s, job, err);
    lk_mesh_free(&mesh);
    return status;
}

// The plane through a grid of spots in a window.
typedef struct {
    float covered;  // the share of spots with a depth
    float depth_mm; // their mean
    float bend;     // their root mean square distance from the plane, over the window's width
    lk_vec3 facing;
} patch;

static patch fit_patch(const lk_lens *lens, const lk_image *depth_mm, lk_rect area) {
    lk_vec3 points[SPOTS * SPOTS], mean = {0}, across = {0}, down = {0};
    patch p = {.facing = lk_scale(lens->forward, -1)};
    int count = 0;
    for (int row = 0; row < SPOTS; row++)
        for (int column = 0; column < SPOTS; column++) {
            int x = area.x + column * (area.width - 1) / (SPOTS - 1);
            int y = area.y + row * (area.height - 1) / (SPOTS - 1);
            float depth = lk_image_row(depth_mm, 0, y)[x];
            if (!(depth > 0)) continue;
            lk_vec3 point = points[count++] = lk_lens_point(lens, (float)x, (float)y, depth);
            mean = lk_add(mean, point), p.depth_mm += depth;
            across = lk_add_scaled(across, point, (float)(2 * column - SPOTS + 1));
            down = lk_add_scaled(down, point, (float)(2 * row - SPOTS + 1));
        }
    if (!count) return p;
    p.covered = (float)count / (SPOTS * SPOTS), p.depth_mm /= (float)count;
    if (count < SPOTS * SPOTS) return p; // the sums above give directions only over the whole grid
    p.facing = lk_unit(lk_cross(down, across)), mean = lk_scale(mean, 1 / (float)count);
    for (int i = 0; i < count; i++) p.bend += lk_square(lk_dot(lk_sub(points[i], mean), p.facing));
    p.bend = sqrtf(p.bend / (float)count) / (p.depth_mm * (float)area.width / lens->fx);
    return p;
}

// Lower is better. Any gap is worse than any shape; then come flatness, which passes over eyes, nose and
// mouth, facing the camera, and lying near the middle, which prefers a face to a chest.
static float patch_cost(patch p, const lk_lens *lens, lk_vec2 off_centre) {
    float gaps = p.covered < 1 ? 100 * (2 - p.covered) : 0;
    return gaps + 50 * lk_max(p.bend, SMOOTH_BEND) + 3 * (1 + lk_dot(p.facing, lens->forward)) +
           5 * (lk_square(off_centre.x) + lk_square(off_centre.y));
}

// The best placed window that is `share` of the width and height of `within`.
static lk_window choose_patch(patch *best, const lk_lens *lens, const lk_image *depth_mm, lk_window within,
                              float share) {
    lk_window chosen = within, window = within;
    window.width *= share, window.height *= share;
    float lowest = INFINITY;
    for (int row = 0; row <= PLACES; row++)
        for (int column = 0; column <= PLACES; column++) {
            lk_vec2 at = {(float)column / PLACES, (float)row / PLACES};
            window.x = within.x + at.x * (within.width - window.width);
            window.y = within.y + at.y * (within.height - window.height);
            if (window.x < 0 || window.y < 0 || window.x + window.width > 1 || window.y + window.height > 1)
                continue;
            patch p = fit_patch(lens, depth_mm, lk_window_pixels(window, depth_mm));
            float cost = patch_cost(p, lens, (lk_vec2){at.x - 0.5f, at.y - 0.5f});
            if (cost < lowest) lowest = cost, chosen = window, *best = p;
        }
    return chosen;
}

lk_status lk_clay_draw_close_up(lk_image *out, float size_mm[2], const lk_camera *camera,
                                const lk_image *depth_mm, lk_window window, lk_orientation orientation,
                                const lk_job *job, lk_error *err) {
    const lk_lens lens = lk_camera_lens(camera);
    const lk_rect area = lk_window_pixels(window, depth_mm);
    patch p = fit_patch(&lens, depth_mm, area);
    // As a side of a square: no fewer pixels than make a picture, nor so many that it is no close-up.
    float whole_px = sqrtf(window.width * (float)camera->width * window.height * (float)camera->height);
    float side_px = lk_clamp(CLOSE_UP_MM * lens.fx / lk_max(p.depth_mm, 1), 160, sqrtf(MOST_CLOSE_UP_CELLS));
    float inside = lk_min(1, 1 / lk_max(window.width, window.height));
    float share = lk_min(side_px / whole_px, inside / 4);
    window = choose_patch(&p, &lens, depth_mm, window, share);
    size_mm[0] = window.width * (float)camera->width * p.depth_mm / lens.fx;
    size_mm[1] = window.height * (float)camera->height * p.depth_mm / lens.fy;
    const lk_depth_mesh_options options = {.area = lk_window_pixels(window, depth_mm)};
    lk_mesh mesh;
    lk_status status = lk_mesh_from_depth(&mesh, camera, depth_mm, &options, job, err);
    if (!status)
        status =
            draw(out, camera, &mesh, &(shot){window, false, raking_lamps, p.facing, orientation}, job, err);
    lk_mesh_free(&mesh);
    return status;
}
