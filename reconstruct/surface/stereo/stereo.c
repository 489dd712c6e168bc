#include "reconstruct/surface/stereo/stereo.h"

#include "core/image/statistics.h"
#include "core/memory.h"
#include "reconstruct/surface/fit.h"
#include "reconstruct/surface/regions.h"
#include "reconstruct/surface/stereo/partners.h"
#include "reconstruct/surface/stereo/refine.h"
#include "reconstruct/surface/stereo/search.h"

// Matches are sought in this many of the best partners.
enum { SEARCHED_PARTNERS = 2, MOST_PARTNERS = 4 };

static const double rough_pixels = 0.2e6;

typedef struct {
    const lk_take *take;
    const lk_patterns *patterns;
    lk_range_map *maps;
    lk_signatures signatures[LK_MAX_CAMERAS];
    lk_stereo_partner partners[LK_MAX_CAMERAS][MOST_PARTNERS];
    int partner_count[LK_MAX_CAMERAS];
} stereo;

static lk_status read_signatures(stereo *s, lk_stereo_purpose purpose, const lk_job *job, lk_error *err) {
    const lk_rig *rig = &s->take->rig;
    const lk_frame *listed[LK_SIGNATURE_MAX_LENGTH];
    lk_signature_colors colors = {0};
    lk_frames frames = {0};
    lk_status status = LK_OK;
    for (int c = 0; c < rig->camera_count; c++) {
        if (!s->patterns->has_camera[c] || s->signatures[c].values) continue;
        for (int p = 0; p < s->patterns->count; p++)
            listed[p] = lk_patterns_frame(s->take, c, s->patterns->examples[p]);
        LK_TRY(lk_frames_read(&frames, s->take, listed, s->patterns->count, job, err));
        const bool start_again = frames.channels == 1 && !colors.grey;
        if (start_again) { // a grey camera can only be compared with grey
            colors = (lk_signature_colors){.grey = true};
            for (int earlier = 0; earlier < c; earlier++) lk_signatures_free(&s->signatures[earlier]);
        }
        const lk_camera *camera = &rig->cameras[c].camera;
        const int bin = purpose == LK_STEREO_ROUGH
                            ? lk_camera_bin_within(camera, rough_pixels)
                            : lk_range_map_bin(camera, purpose == LK_STEREO_FOR_EMBOSSING);
        LK_TRY(lk_signatures_create(&s->signatures[c], &frames, bin, &colors, job, err));
        lk_frames_free(&frames);
        if (start_again) c = -1;
    }
done:
    lk_frames_free(&frames);
    return status;
}

static void choose_partners(stereo *s, int camera) {
    int chosen[MOST_PARTNERS];
    s->partner_count[camera] =
        lk_stereo_choose_partners(chosen, MOST_PARTNERS, s->signatures, s->take->rig.camera_count, camera);
    for (int p = 0; p < s->partner_count[camera]; p++)
        s->partners[camera][p] = (lk_stereo_partner){&s->signatures[chosen[p]], &s->maps[chosen[p]]};
}

static lk_status search_camera(stereo *s, int camera, const lk_job *job, lk_error *err) {
    const lk_signatures *own = &s->signatures[camera];
    lk_range_map *map = &s->maps[camera];
    *map = (lk_range_map){.camera = own->camera, .bin = own->bin, .from_texture = !s->patterns->projected};
    lk_status status;
    choose_partners(s, camera);
    if (!s->partner_count[camera]) return LK_OK;
    LK_TRY(lk_image_create(&map->depth_mm, own->camera.width, own->camera.height, 1, err));
    LK_TRY(lk_image_create(&map->measured_mm, own->camera.width, own->camera.height, 1, err));
    LK_TRY(lk_image_create(&map->weight, own->camera.width, own->camera.height, 1, err));
    for (int p = 0; p < lk_min_int(s->partner_count[camera], SEARCHED_PARTNERS); p++)
        LK_TRY(
            lk_stereo_search(&map->depth_mm, &map->weight, own, s->partners[camera][p].signatures, job, err));
    const lk_vec3 baseline = lk_sub(lk_camera_lens(&s->partners[camera][0].signatures->camera).eye_mm,
                                    lk_camera_lens(&own->camera).eye_mm);
    map->disparity_slope = lk_image_quantile(&map->depth_mm, NULL, 0.5f) / lk_length(baseline);
    LK_TRY(lk_depth_median(&map->depth_mm, job, err));
done:
    return status;
}

// Keeps the measurements that a partner bore out as the new surface, tidied.
static lk_status adopt_measurements(const lk_range_map *map, const lk_job *job, lk_error *err) {
    const float step_limit = lk_range_map_step_limit(map);
    for (size_t i = 0; i < lk_image_area(&map->depth_mm); i++)
        map->depth_mm.pixels[i] = map->weight.pixels[i] > 0 ? map->measured_mm.pixels[i] : 0;
    lk_status status;
    LK_TRY(lk_depth_median(&map->depth_mm, job, err));
    LK_TRY(
        lk_depth_drop_scraps(&map->depth_mm, &map->weight, step_limit, (float)map->camera.focal_px[0], err));
    LK_TRY(lk_depth_fill_holes(&map->depth_mm, step_limit, job, err));
done:
    return status;
}

static lk_status finish_surface(const lk_range_map *map, const lk_job *job, lk_error *err) {
    const float step_limit = lk_range_map_step_limit(map);
    lk_status status;
    LK_TRY(lk_surface_fit(map, NULL, job, err));
    LK_TRY(lk_depth_trim(&map->depth_mm, step_limit, job, err));
    LK_TRY(
        lk_depth_drop_scraps(&map->depth_mm, &map->weight, step_limit, (float)map->camera.focal_px[0], err));
done:
    return status;
}

// Every camera is refined before any surface changes, so that none depends on their order.
static lk_status refine_cameras(stereo *s, const lk_job *job, lk_error *err) {
    lk_status status = LK_OK;
    for (int c = 0; c < s->take->rig.camera_count && !status; c++)
        if (s->partner_count[c])
            status = lk_stereo_refine(&s->maps[c], &s->signatures[c], s->partners[c], s->partner_count[c],
                                      job, err);
    return status;
}

static lk_status report_unmatched(const stereo *s, int camera, const char *cause, lk_error *err) {
    return lk_fail(err, LK_BAD_INPUT, "%s: camera \"%s\" matches no other: %s", s->take->path,
                   s->take->rig.cameras[camera].name, cause);
}

// The share of what a camera sees lit that a partner bore out, or -1 if nothing is lit.
static float matched_share(const stereo *s, int camera) {
    size_t lit = 0, matched = 0;
    for (size_t i = 0; i < lk_image_area(&s->maps[camera].weight); i++) {
        lit += lk_signature_lit(&s->signatures[camera], i);
        matched += s->maps[camera].weight.pixels[i] > 0;
    }
    return lit ? (float)matched / (float)lit : -1;
}

// A camera that should match and does not would bring wrong normals to the others' surface. One far to the
// side may share little with any other, but some camera shares much, unless a frame or the rig is wrong.
static lk_status check_matched(stereo *s, lk_error *err) {
    static const char *const advice =
        "check that the rig is this take's, that no cameras or frames are swapped, and that the "
        "stripes run across the line between the cameras and include a coarse pattern";
    const bool projected = s->patterns->projected;
    int best = -1;
    float best_share = -1;
    for (int c = 0; c < s->take->rig.camera_count; c++) {
        if (best < 0 && s->signatures[c].values) best = c;
        if (!s->partner_count[c]) continue;
        const float share = matched_share(s, c);
        if (share > best_share) best = c, best_share = share;
        if (projected && share < 0.05f)
            return report_unmatched(s, c, share < 0 ? "no pattern shows in its fringe frames" : advice, err);
        if (!projected && share < 0.25f) lk_range_map_free(&s->maps[c]), s->partner_count[c] = 0;
    }
    if (!projected || best_share > 0.35f) return LK_OK;
    return report_unmatched(
        s, best, best_share < 0 ? "no other camera stands beside it, within 75 degrees" : advice, err);
}

lk_status lk_stereo(lk_range_map *maps, const lk_take *take, const lk_patterns *patterns,
                    lk_stereo_purpose purpose, const lk_job *job, lk_error *err) {
    const int cameras = take->rig.camera_count;
    stereo *s = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(s, 1, err));
    s->take = take, s->patterns = patterns, s->maps = maps;

    LK_TRY(read_signatures(s, purpose, job, err));
    LK_TRY(lk_job_check(job, err));
    for (int c = 0; c < cameras; c++)
        if (s->signatures[c].values) LK_TRY(search_camera(s, c, job, err));
    LK_TRY(lk_job_check(job, err));
    LK_TRY(refine_cameras(s, job, err));
    for (int c = 0; c < cameras; c++)
        if (s->partner_count[c]) LK_TRY(adopt_measurements(&maps[c], job, err));
    LK_TRY(check_matched(s, err));
    if (purpose == LK_STEREO_ROUGH) goto done;
    // Texture matches within a narrower reach than fringes do, so it is measured again from a smooth surface.
    for (int round = 0; round < (patterns->projected ? 1 : 2); round++) {
        LK_TRY(refine_cameras(s, job, err));
        for (int c = 0; c < cameras; c++)
            if (s->partner_count[c]) LK_TRY(finish_surface(&maps[c], job, err));
    }
done:
    for (int c = 0; s && c < cameras; c++) lk_signatures_free(&s->signatures[c]);
    free(s);
    return status;
}

int lk_first_with_depth(const lk_range_map *maps, int count) {
    for (int c = 0; c < count; c++)
        if (maps[c].depth_mm.pixels) return c;
    return -1;
}
