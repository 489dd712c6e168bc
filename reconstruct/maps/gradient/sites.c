#include "reconstruct/maps/gradient/sites.h"

#include "core/image/depth_mesh.h"
#include "core/image/filter.h"
#include "core/image/statistics.h"

enum { SITES_ALONG = 240, LONGEST_BRIDGE = SITES_ALONG / 4 }; // the picture's longer side

// The point at fractional site (x, y), if stereo knows all four depths around it and they are one surface.
static bool point_at(lk_vec3 *point_mm, const lk_lens *lens, const lk_image *depth_mm, float scale, float x,
                     float y) {
    const float u = (x + 0.5f) * scale - 0.5f, v = (y + 0.5f) * scale - 0.5f;
    const int left = lk_clamp_int((int)u, 0, depth_mm->width - 1),
              top = lk_clamp_int((int)v, 0, depth_mm->height - 1);
    float least = FLT_MAX, most = 0;
    for (int k = 0; k < 4; k++) {
        float depth = lk_image_row(
            depth_mm, 0,
            lk_min_int(top + k / 2, depth_mm->height - 1))[lk_min_int(left + k % 2, depth_mm->width - 1)];
        least = lk_min(least, depth), most = lk_max(most, depth);
    }
    *point_mm = lk_lens_point(lens, x, y, lk_image_sample(depth_mm, 0, u, v));
    return most - least < least * LK_STEEPEST_SLOPE / (lens->fx * scale);
}

// A site's normal is that of the chords across it, so it is the mean of the normals within.
static void measure_site(const lk_sites *s, const lk_lens *lens, const lk_image *depth_mm, float scale, int x,
                         int y) {
    static const lk_vec2 offsets[5] = {{0, 0}, {-0.5f, 0}, {0.5f, 0}, {0, -0.5f}, {0, 0.5f}};
    lk_vec3 p[5];
    for (int k = 0; k < 5; k++)
        if (!point_at(&p[k], lens, depth_mm, scale, (float)x + offsets[k].x, (float)y + offsets[k].y)) return;
    const size_t index = lk_image_index(&s->known, x, y);
    const lk_vec3 normal = lk_unit(lk_cross(lk_sub(p[4], p[3]), lk_sub(p[2], p[1])));
    s->depth_mm.pixels[index] = lk_lens_project(lens, p[0]).z;
    if (-lk_dot(normal, lk_unit(lk_sub(p[0], lens->eye_mm))) < 0.15f) return; // a step, not a slope
    s->known.pixels[index] = s->subject.pixels[index] = 1;
    lk_image_set3(&s->normal, index, normal);
}

// Joins known depths linearly across short gaps in the subject, along one row or column.
static void bridge_line(float *depth_mm, const float *subject, int count, ptrdiff_t stride) {
    for (int i = 0, last = -1; i < count; i++) {
        if (subject[i * stride] == 0) last = -1;
        if (depth_mm[i * stride] == 0) continue;
        for (int k = last + 1; last >= 0 && i - last <= LONGEST_BRIDGE && k < i; k++)
            depth_mm[k * stride] =
                lk_mix(depth_mm[last * stride], depth_mm[i * stride], (float)(k - last) / (float)(i - last));
        last = i;
    }
}

// Only gaps with known depths on all four sides are closed. One that opens sideways is the subject's rim,
// and a bridge along that would be a wall outside it.
static lk_status bridge_gaps(lk_image *out_mm, const lk_image *depth_mm, const lk_image *subject,
                             lk_error *err) {
    lk_image across_mm = {0};
    lk_status status;
    LK_TRY(lk_image_copy(out_mm, depth_mm, err));
    LK_TRY(lk_image_copy(&across_mm, depth_mm, err));
    for (int x = 0; x < subject->width; x++)
        bridge_line(out_mm->pixels + x, subject->pixels + x, subject->height, subject->width);
    for (int y = 0; y < subject->height; y++)
        bridge_line(lk_image_row(&across_mm, 0, y), lk_image_row(subject, 0, y), subject->width, 1);
    for (size_t i = 0; i < lk_image_area(subject); i++)
        out_mm->pixels[i] = lk_min(out_mm->pixels[i], across_mm.pixels[i]) > 0
                                ? lk_max(out_mm->pixels[i], across_mm.pixels[i])
                                : 0;
done:
    lk_image_free(&across_mm);
    return status;
}

static lk_status find_shape(lk_sites *s, const lk_image *depth_mm, int depth_bin, const lk_job *job,
                            lk_error *err) {
    lk_image closed_mm = {0};
    lk_status status = LK_OK;
    if (depth_mm) {
#pragma omp parallel for num_threads(lk_job_threads(job))
        for (int y = 0; y < s->known.height; y++)
            for (int x = 0; x < s->known.width; x++)
                measure_site(s, &s->lens, depth_mm, (float)s->bin / (float)depth_bin, x, y);
    }
    if (lk_image_quantile(&s->known, NULL, 1) == 0) {
        for (size_t i = 0; i < lk_image_area(&s->depth_mm); i++)
            s->depth_mm.pixels[i] = lk_lens_origin_depth_mm(&s->lens);
        return LK_OK;
    }
    // What the cameras do not see, behind a step or in a gap, is more likely solid than open.
    LK_TRY(bridge_gaps(&closed_mm, &s->depth_mm, &s->subject, err));
    LK_TRY(lk_mesh_from_depth(&s->mesh, &s->camera, &closed_mm, &(lk_depth_mesh_options){.steepest = 100},
                              job, err));
    if (s->mesh.triangle_count) LK_TRY(lk_ray_scene_create(&s->scene, &s->mesh, job, err));
    for (size_t i = 0; i < lk_image_area(&closed_mm); i++)
        if (closed_mm.pixels[i] > 0) s->placed.pixels[i] = 1, s->depth_mm.pixels[i] = closed_mm.pixels[i];
    LK_TRY(lk_image_fill(&s->depth_mm, &s->placed, job, err));
done:
    lk_image_free(&closed_mm);
    return status;
}

static void find_subject(lk_sites *s, const lk_conditions *conditions) {
    float *level = s->subject.pixels;
    for (size_t i = 0; i < lk_image_area(&s->subject); i++) {
        for (int f = 0; f < conditions->count; f++)
            level[i] +=
                conditions->flat_share[f] * lk_dot(lk_image_get3(&s->frames[f], i), (lk_vec3){1, 1, 1});
        level[i] = lk_max(level[i], FLT_MIN);
    }
    // Well above the darkest parts, which are the backdrop if any shows, and well below the bright ones.
    const float bright = lk_image_quantile(&s->subject, NULL, 0.98f);
    s->background = lk_clamp(3 * lk_image_quantile(&s->subject, NULL, 0.05f), 0.02f * bright, 0.15f * bright);
    for (size_t i = 0; i < lk_image_area(&s->subject); i++)
        level[i] = level[i] > s->background ? level[i] : 0;
    s->usual_level = lk_image_quantile(&s->subject, NULL, 0.5f) + FLT_MIN;
    for (size_t i = 0; i < lk_image_area(&s->subject); i++) level[i] = level[i] > 0 ? 1 : 0;
}

lk_status lk_sites_create(lk_sites *out, const lk_frames *frames, const lk_conditions *conditions,
                          const lk_image *depth_mm, int depth_bin, bool sparse, const lk_job *job,
                          lk_error *err) {
    const lk_camera *camera = &frames->camera->camera;
    // An even bin holds whole cells of a colour mosaic.
    const int bin =
        (sparse ? 4 : 2) *
        lk_max_int(1, (lk_max_int(camera->width, camera->height) + SITES_ALONG) / (2 * SITES_ALONG));
    *out = (lk_sites){.bin = bin, .camera = lk_camera_binned(camera, bin)};
    out->lens = lk_camera_lens(&out->camera);
    const int width = out->camera.width, height = out->camera.height;
    lk_status status;
    for (int f = 0; f < conditions->frame_count; f++)
        LK_TRY(lk_frames_binned(&out->frames[f], frames, f, bin, job, err));
    LK_TRY(lk_image_create(&out->subject, width, height, 1, err));
    LK_TRY(lk_image_create(&out->known, width, height, 1, err));
    LK_TRY(lk_image_create(&out->placed, width, height, 1, err));
    LK_TRY(lk_image_create(&out->depth_mm, width, height, 1, err));
    LK_TRY(lk_image_create(&out->normal, width, height, 3, err));
    find_subject(out, conditions);
    LK_TRY(find_shape(out, depth_mm, depth_bin, job, err));
done:
    if (status) lk_sites_free(out);
    return status;
}

void lk_sites_free(lk_sites *sites) {
    for (int f = 0; f < LK_MAX_CONDITION_FRAMES; f++) lk_image_free(&sites->frames[f]);
    lk_image_free(&sites->subject);
    lk_image_free(&sites->known);
    lk_image_free(&sites->placed);
    lk_image_free(&sites->depth_mm);
    lk_image_free(&sites->normal);
    lk_ray_scene_free(sites->scene);
    lk_mesh_free(&sites->mesh);
    *sites = (lk_sites){0};
}

lk_site lk_site_at(const lk_sites *sites, int x, int y) {
    lk_site s = {.index = lk_image_index(&sites->known, x, y)};
    const float depth_mm = sites->depth_mm.pixels[s.index];
    s.point_mm = lk_lens_point(&sites->lens, (float)x, (float)y, depth_mm);
    s.normal = s.to_eye = lk_unit(lk_sub(sites->lens.eye_mm, s.point_mm));
    s.known = sites->known.pixels[s.index] > 0;
    if (s.known) s.normal = lk_image_get3(&sites->normal, s.index);
    if (sites->placed.pixels[s.index] > 0) {
        s.scene = sites->scene;
        // Clear of the coarse mesh's own facets, along the one line that is sure to be in the open.
        const float lift_sites = s.known ? 0.25f / lk_max(lk_dot(s.normal, s.to_eye), 0.2f) : 2;
        s.point_mm = lk_add_scaled(s.point_mm, s.to_eye, lift_sites * depth_mm / sites->lens.fx);
    }
    return s;
}

bool lk_site_shows_lobe(const lk_sites *sites, const lk_conditions *conditions, lk_site site) {
    for (int f = 0; f < conditions->broad_count; f++)
        if (lk_sites_clipped_share(sites, f, site.index) > 0.5f) return false;
    return site.known && lk_dot(site.normal, site.to_eye) >= 0.5f;
}
