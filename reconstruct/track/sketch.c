#include "reconstruct/track/sketch.h"

#include "core/image/raster.h"
#include "core/memory.h"

#include <string.h>

#define MOST_SIDE_MM 400.0f

lk_plate_window lk_plate_window_round(const lk_face_model *model, float cell_mm, float margin_mm) {
    lk_vec2 low = {FLT_MAX, FLT_MAX}, high = {-FLT_MAX, -FLT_MAX};
    for (size_t i = 0; i < model->face_count; i++) {
        const lk_vec3 p = model->pixels[model->face[i]];
        low = (lk_vec2){lk_min(low.x, p.x), lk_min(low.y, p.y)},
        high = (lk_vec2){lk_max(high.x, p.x), lk_max(high.y, p.y)};
    }
    // Cells of whole pixels, where they are that large, keep the footage sharp.
    const float mm_per_px = lk_face_mm_per_px(&model->state), exact_px = cell_mm / mm_per_px;
    const float side_px = exact_px > 0.75f ? roundf(exact_px) : exact_px, margin_px = margin_mm / mm_per_px;
    const lk_vec2 cell_px = {side_px / model->pixel_aspect, side_px};
    const float most = MOST_SIDE_MM / cell_mm;
    return (lk_plate_window){{floorf(low.x - margin_px) - 0.5f, floorf(low.y - margin_px) - 0.5f},
                             cell_px,
                             (int)lk_clamp((high.x - low.x + 2 * margin_px) / cell_px.x + 2, 4, most),
                             (int)lk_clamp((high.y - low.y + 2 * margin_px) / cell_px.y + 2, 4, most)};
}

void lk_plate_window_take(const lk_image *out, const lk_plate_window *window, const lk_image *footage,
                          const lk_job *job) {
    const int across = (int)ceilf(window->cell_px.x - 0.01f) + (window->cell_px.x < 0.01f);
    const int down = (int)ceilf(window->cell_px.y - 0.01f) + (window->cell_px.y < 0.01f);
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int row = 0; row < out->height * out->channels; row++) {
        const int channel = row / out->height, y = row % out->height;
        for (int x = 0; x < out->width; x++) {
            float sum = 0;
            for (int j = 0; j < down; j++)
                for (int i = 0; i < across; i++)
                    sum += lk_image_sample(
                        footage, channel,
                        window->corner_px.x +
                            window->cell_px.x * ((float)x + ((float)i + 0.5f) / (float)across),
                        window->corner_px.y +
                            window->cell_px.y * ((float)y + ((float)j + 0.5f) / (float)down));
            lk_image_row(out, channel, y)[x] =
                lk_clamp(sum / (float)(across * down), 0, 1e6f); // NaN becomes 0
        }
    }
}

lk_status lk_sketch_create(lk_sketch *out, lk_plate_window window, int samples, lk_error *err) {
    *out = (lk_sketch){.window = window, .samples = samples};
    lk_status status;
    LK_TRY(lk_image_create(&out->color, window.width, window.height, 3, err));
    LK_TRY(lk_image_create(&out->albedo, window.width, window.height, 3, err));
    LK_TRY(lk_image_create(&out->trust, window.width, window.height, 1, err));
    LK_TRY(LK_ALLOCATE(out->spots, lk_image_area(&out->trust), err));
    LK_TRY(LK_ALLOCATE(out->cells, lk_image_area(&out->trust) * (size_t)(samples * samples), err));
done:
    return status;
}

void lk_sketch_free(lk_sketch *sketch) {
    lk_image_free(&sketch->color);
    lk_image_free(&sketch->albedo);
    lk_image_free(&sketch->trust);
    free(sketch->spots);
    free((void *)sketch->cells);
    *sketch = (lk_sketch){0};
}

// On the grid of samples.
static void place_corners(lk_vec3 out[3], const lk_sketch *sketch, const lk_face_model *model,
                          size_t triangle) {
    const lk_plate_window *w = &sketch->window;
    const float across = (float)sketch->samples / w->cell_px.x, down = (float)sketch->samples / w->cell_px.y;
    for (int k = 0; k < 3; k++) {
        const lk_vec3 p = model->pixels[model->posed.triangles[triangle].corner[k]];
        out[k] = (lk_vec3){(p.x - w->corner_px.x) * across - 0.5f, (p.y - w->corner_px.y) * down - 0.5f, p.z};
    }
}

typedef struct {
    lk_vec3 color, albedo;
    float trust;
    lk_sketch_spot spot;
} sample;

static lk_vertex_light light_within(const lk_face_light *light, const uint32_t corner[3], float u, float v) {
    const lk_vertex_light *a = &light->vertices[corner[0]], *b = &light->vertices[corner[1]],
                          *c = &light->vertices[corner[2]];
    return (lk_vertex_light){lk_within(a->diffuse, b->diffuse, c->diffuse, u, v),
                             lk_within(a->gloss, b->gloss, c->gloss, u, v),
                             lk_within(a->slope, b->slope, c->slope, u, v)};
}

static sample shade(const lk_sketch *sketch, const lk_face_model *model, const lk_face_light *light,
                    uint32_t triangle, int x, int y) {
    if (triangle >= model->posed.triangle_count) return (sample){0};
    const uint32_t *corner = model->posed.triangles[triangle].corner;
    const lk_vec3 trusts = {model->trust[corner[0]], model->trust[corner[1]], model->trust[corner[2]]};
    if (trusts.x + trusts.y + trusts.z == 0) return (sample){0};
    lk_vec3 corners[3];
    place_corners(corners, sketch, model, triangle);
    const lk_vec3 shares = lk_raster_shares(corners, (float)x, (float)y);
    const float u = lk_clamp(shares.y, 0, 1), v = lk_clamp(shares.z, 0, 1 - u);
    const uint32_t own = model->look->drawn[triangle];
    const lk_look_point point = lk_look_at(model->look, &model->guise, own, u, v, LK_LOOK_PLAIN);
    const lk_tangent_frame frame =
        lk_tangent_frame_at(&model->guise.space, &model->look->actor.head.polygons, own, u, v);
    const lk_vec3 relief = lk_sub(lk_tangent_decode(frame, point.normal), lk_unit(frame.normal));
    const lk_vertex_light lit = light_within(light, corner, u, v);
    const lk_vec3 normal =
        lk_within(model->normals[corner[0]], model->normals[corner[1]], model->normals[corner[2]], u, v);
    const float tilted = lk_max(1 + lk_dot(relief, lit.slope), 0.2f);
    const lk_vec3 diffuse = lk_scale(lk_times(point.albedo, lit.diffuse), tilted);
    const float facing = -lk_dot(lk_unit(normal), lk_unit(model->posed.positions_mm[corner[0]]));
    return (sample){lk_add_scaled(diffuse, lit.gloss, point.is_skin ? point.reflectance : 0),
                    point.albedo,
                    lk_dot(trusts, (lk_vec3){1 - u - v, u, v}) *
                        lk_mix(0.05f, 1, lk_smoothstep(0.1f, 0.4f, facing)),
                    {triangle, u, v}};
}

static void draw_cell(const lk_sketch *sketch, const lk_raster *raster, const lk_face_model *model,
                      const lk_face_light *light, int x, int y) {
    const int n = sketch->samples;
    const size_t at = lk_image_index(&sketch->trust, x, y);
    const float share = 1 / (float)(n * n);
    sample sum = {0};
    bool whole = true;
    for (int i = 0; i < n * n; i++) {
        const int fine_x = n * x + i % n, fine_y = n * y + i / n;
        const sample one =
            shade(sketch, model, light, lk_raster_triangle(raster, fine_x, fine_y), fine_x, fine_y);
        sum.color = lk_add_scaled(sum.color, one.color, share),
        sum.albedo = lk_add_scaled(sum.albedo, one.albedo, share);
        sum.trust += one.trust * share, whole &= one.trust > 0;
        if (i == n / 2 * (n + 1)) sketch->spots[at] = one.spot;
    }
    lk_image_set3(&sketch->color, at, whole ? sum.color : (lk_vec3){0});
    lk_image_set3(&sketch->albedo, at, whole ? sum.albedo : (lk_vec3){0});
    sketch->trust.pixels[at] = whole ? sum.trust : 0;
}

void lk_sketch_draw(const lk_sketch *sketch, const lk_face_model *model, const lk_face_light *light,
                    const lk_job *job) {
    const lk_raster raster = {
        {0, 0, sketch->window.width * sketch->samples, sketch->window.height * sketch->samples},
        sketch->cells};
    memset((void *)sketch->cells, 0,
           (size_t)raster.rect.width * (size_t)raster.rect.height * sizeof *sketch->cells);
#pragma omp parallel num_threads(lk_job_threads(job))
    {
#pragma omp for schedule(dynamic, 1024)
        for (size_t t = 0; t < model->posed.triangle_count; t++) {
            lk_vec3 c[3];
            place_corners(c, sketch, model, t);
            if ((c[1].x - c[0].x) * (c[2].y - c[0].y) < (c[1].y - c[0].y) * (c[2].x - c[0].x))
                lk_raster_draw(&raster, c, (uint32_t)t);
        }
#pragma omp for schedule(dynamic, 4)
        for (int y = 0; y < sketch->window.height; y++)
            for (int x = 0; x < sketch->window.width; x++) draw_cell(sketch, &raster, model, light, x, y);
    }
}
