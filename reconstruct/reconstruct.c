#include "reconstruct/reconstruct.h"

#include "core/memory.h"
#include "reconstruct/builder.h"
#include "reconstruct/check/check.h"
#include "reconstruct/draft.h"
#include "reconstruct/maps/gradient/gradients.h"
#include "reconstruct/maps/point_lights.h"
#include "reconstruct/masks/masks.h"
#include "reconstruct/motion/steady.h"
#include "reconstruct/plan.h"

#include <stdio.h>

// Only one camera's photographs are in memory at a time. Its range map and tilt outlive them.
typedef struct {
    lk_steady_take steady;
    const lk_take *take; // the steady one
    const lk_job *job;
    lk_scan *scan;
    lk_plan plan;
    lk_builder builder;
    lk_view_builder *listed[LK_MAX_CAMERAS]; // NULL for a camera that is not in the take
    lk_draft_view drafts[LK_MAX_CAMERAS];
    lk_maps_sink sinks[LK_MAX_CAMERAS];
    lk_history *history; // its ranges are the rough surface
    lk_range_map ranges[LK_MAX_CAMERAS];
    lk_normal_view views[LK_MAX_CAMERAS];
    lk_fusion surface;
    lk_masks masks;
} work;

lk_scan_settings lk_reconstruct_defaults(void) { return (lk_scan_settings){.detail = 1}; }

static void list_views(work *w, const lk_take *original) {
    for (int c = 0; c < w->take->rig.camera_count; c++) {
        const lk_rig_camera camera = lk_steady_take_camera(&w->steady, original, c);
        w->views[c] = (lk_normal_view){.camera = &w->take->rig.cameras[c].camera, .range = &w->ranges[c]};
        if (!w->plan.cameras[c].in_take) continue;
        w->listed[c] = lk_builder_add_view(&w->builder, &camera, c == w->plan.reference);
        w->listed[c]->view->motion_px = w->steady.motion_px[c];
        w->listed[c]->view->epipolar_error_px = w->steady.epipolar_error_px[c];
        w->drafts[c] = (lk_draft_view){lk_view_builder_sink(w->listed[c]), &w->listed[c]->view->camera,
                                       w->steady.bin[c], w->job};
        w->sinks[c] = w->scan->settings.draft ? lk_draft_sink(&w->drafts[c]) : w->drafts[c].target;
        w->sinks[c] = lk_evidence_sink(&w->masks.evidence[c], w->views[c].camera, w->sinks[c]);
    }
}

static lk_status match_cameras(work *w, lk_error *err) {
    const int cameras = w->take->rig.camera_count;
    lk_history *history = w->history;
    for (int c = 0; c < cameras && history->scans; c++) {
        w->take->rig.cameras[c].camera = history->cameras[c];
        w->steady.epipolar_error_px[c] = history->epipolar_error_px[c];
    }
    lk_status status;
    LK_TRY(lk_job_step(w->job, "Aligning the frames", 0.05, err));
    LK_TRY(lk_steady_take_align(&w->steady, history->ranges, &w->plan.patterns, w->job, err));
    if (!w->plan.stereo) return LK_OK;
    LK_TRY(lk_job_step(w->job, "Matching the cameras", 0.25, err));
    if (lk_first_with_depth(history->ranges, cameras) >= 0)
        LK_TRY(lk_stereo(w->ranges, w->take, &w->plan.patterns,
                         w->plan.normal_views ? LK_STEREO_FOR_EMBOSSING : LK_STEREO_ALONE, w->job, err));
    LK_TRY(lk_steady_take_settle(&w->steady, w->ranges, w->job, err));
    w->plan.reference = lk_first_with_depth(w->ranges, cameras);
    if (w->plan.reference < 0) LK_TRY(lk_plan_without_stereo(&w->plan, w->take, err));
done:
    return status;
}

// After a failed first scan the history is emptied again, so that the next corrects the calibration.
static void hand_on(work *w, bool succeeded) {
    lk_history *history = w->history;
    if (!succeeded) {
        if (!history->scans) lk_history_free(history);
        return;
    }
    history->scans++;
    for (int c = 0; c < w->take->rig.camera_count; c++) {
        history->cameras[c] = w->take->rig.cameras[c].camera;
        history->epipolar_error_px[c] = w->steady.epipolar_error_px[c];
        lk_range_map_free(&history->ranges[c]);
        history->ranges[c] = w->ranges[c], w->ranges[c] = (lk_range_map){0};
    }
}

// The most natural picture that a camera took: evenly lit, with its highlights.
static int most_natural(const lk_frame *const *frames, int count) {
    int best = 0;
    float best_score = -1;
    for (int f = 0; f < count; f++) {
        const bool even = frames[f]->light == LK_LIGHT_FULL || frames[f]->light == LK_LIGHT_PROJECTOR;
        const float score = (even ? 4.0f : 0) + (frames[f]->polarization != LK_CROSS ? 2.0f : 0) -
                            fabsf((float)f / (float)count - 0.5f);
        if (score > best_score) best = f, best_score = score;
    }
    return best;
}

static lk_status map_point_lights(work *w, int camera, const lk_frames *frames, const lk_image *depth_mm,
                                  lk_error *err) {
    lk_normal_view *view = &w->views[camera];
    const lk_maps_sink sink = w->sinks[camera];
    lk_maps maps = {0};
    lk_status status;
    LK_TRY(lk_point_light_maps(&maps, frames, &w->take->rig, depth_mm, view->range->bin, w->job, err));
    view->tilt = maps.normal, maps.normal = (lk_image){0};
    lk_view_set_normals(view, &view->tilt, w->job);
    LK_TRY(sink.put(sink.context, &maps, 0, err));
done:
    lk_maps_free(&maps);
    return status;
}

static lk_status map_gradients(work *w, int camera, const lk_frames *frames, const lk_image *depth_mm,
                               lk_error *err) {
    const lk_maps_sink sink = w->sinks[camera];
    const lk_gradient_options options = {depth_mm,
                                         w->ranges[camera].bin,
                                         .views = w->plan.stereo ? lk_max_int(w->plan.normal_views, 1) : 1,
                                         .draft = w->scan->settings.draft,
                                         .remove_dots = w->scan->settings.remove_dots,
                                         .resampled = w->plan.stereo && camera != w->plan.reference};
    lk_gradient_findings found = {0};
    const lk_status status =
        lk_gradient_maps(&sink, &w->views[camera].tilt, &found, frames, &w->plan.cameras[camera].conditions,
                         &w->take->rig, &options, w->job, err);
    lk_scan_view *view = w->listed[camera]->view;
    view->polarizer_leak = found.leak, view->single_scatter = found.single_scatter,
    view->roughness = found.roughness;
    for (int c = 0; c < 3; c++) view->scatter_radius_mm[c] = found.scatter_radius_mm[c];
    return status;
}

// A camera with no maps still gives its orientation, and perhaps the preview's photograph.
static int list_frames(const lk_frame **listed, const work *w, int camera) {
    int count = lk_plan_map_frames(listed, &w->plan, w->take, camera);
    if (count) return count;
    for (int f = 0; f < w->take->frame_count; f++)
        if (w->take->frames[f].camera == camera && w->take->frames[f].light != LK_LIGHT_DARK)
            listed[count++] = &w->take->frames[f];
    listed[0] = listed[most_natural(listed, count)];
    return 1;
}

static lk_status measure_view(work *w, int camera, lk_error *err) {
    const lk_map_method method = w->plan.cameras[camera].method;
    lk_range_map *range = &w->ranges[camera];
    const lk_frame **listed = NULL;
    lk_frames frames = {0};
    lk_status status;
    LK_TRY(LK_ALLOCATE(listed, w->take->frame_count, err));
    LK_TRY(lk_frames_read(&frames, w->take, listed, list_frames(listed, w, camera), w->job, err));
    LK_TRY(lk_view_builder_photograph(w->listed[camera], &frames, most_natural(frames.frames, frames.count),
                                      err));
    if (method != LK_MAPS_NONE && w->plan.stereo && !range->depth_mm.pixels)
        LK_TRY(lk_range_map_transfer(range, w->views[camera].camera, &w->ranges[w->plan.reference], w->job,
                                     err));
    const lk_image *depth_mm = w->plan.stereo ? &range->depth_mm : NULL;
    if (method == LK_MAPS_GRADIENTS) LK_TRY(map_gradients(w, camera, &frames, depth_mm, err));
    if (method == LK_MAPS_POINT_LIGHTS) LK_TRY(map_point_lights(w, camera, &frames, depth_mm, err));
done:
    free(listed);
    lk_frames_free(&frames);
    return status;
}

static lk_status build_surface(work *w, lk_error *err) {
    w->scan->surface = !w->plan.stereo        ? LK_SURFACE_RELIEF
                       : w->plan.normal_views ? LK_SURFACE_EMBOSSED
                                              : LK_SURFACE_STEREO;
    lk_fusion_options options = {w->scan->surface, w->take->rig.camera_count, w->plan.reference,
                                 .detail = w->scan->settings.detail,
                                 .albedo = &w->listed[w->plan.reference]->thumbnails[LK_MAP_ALBEDO]};
    for (int c = 0; c < options.view_count; c++) options.gives_normals[c] = w->plan.cameras[c].gives_normals;
    return lk_fusion_build(&w->surface, w->views, &options, w->job, err);
}

static lk_status write_normals(work *w, int camera, lk_error *err) {
    lk_normal_view *view = &w->views[camera];
    lk_view_get_normals(&view->tilt, view, w->job);
    const lk_maps_sink sink = w->sinks[camera];
    const lk_status status = sink.put(sink.context, &(lk_maps){.normal = view->tilt}, 0, err);
    lk_image_free(&view->tilt);
    return status;
}

static lk_status write_surface(work *w, lk_error *err) {
    const lk_status status = lk_scan_write_mesh(w->scan, &w->builder.output, &w->surface, w->job, err);
    if (status || w->scan->triangle_count) return status;
    return lk_fail(
        err, LK_BAD_INPUT,
        "%s: camera \"%s\" shows no surface: its frames are black, clipped or tiny, or the rig is not theirs",
        w->take->path, w->take->rig.cameras[w->plan.reference].name);
}

static lk_status run(work *w, lk_verdict *verdict, const char *scan_path, const lk_take *take,
                     lk_error *err) {
    const int cameras = take->rig.camera_count;
    lk_status status;
    LK_TRY(lk_plan_admit_rig(take, err));
    LK_TRY(lk_plan_take(&w->plan, take, err));
    if (take->rig.state == LK_RIG_UNTIED) {
        LK_TRY(lk_plan_without_lights(&w->plan, take, err));
        lk_verdict_add_loss(verdict, NULL,
                            "every map, and the mesh's fine detail: with a rig that is not tied to the "
                            "stage, the scan is stereo's alone, in the cameras' own frame");
    }
    LK_TRY(lk_supplied_masks_check(w->scan->settings.masks, &take->rig, scan_path, err));
    LK_TRY(lk_builder_begin(&w->builder, scan_path, w->scan, w->job, err));
    LK_TRY(lk_check_take(verdict, take, w->job, err));
    LK_TRY(lk_verdict_refuse(verdict, err));
    LK_TRY(lk_steady_take_create(&w->steady, take, w->scan->settings.draft, w->job, err));
    LK_TRY(match_cameras(w, err));
    list_views(w, take);
    for (int c = 0; c < cameras; c++) {
        if (!w->listed[c]) continue;
        char step[LK_NAME_BYTES + 32];
        (void)snprintf(step, sizeof step, "Measuring view %s", w->take->rig.cameras[c].name);
        if (w->plan.cameras[c].method != LK_MAPS_NONE)
            LK_TRY(lk_job_step(w->job, step, 0.35 + 0.35 * c / cameras, err));
        LK_TRY(measure_view(w, c, err));
    }
    LK_TRY(lk_masks_apply(&w->masks, w->scan, &w->builder.output, w->views, &w->take->rig, w->plan.reference,
                          w->job, err));
    LK_TRY(build_surface(w, err));
    LK_TRY(lk_job_step(w->job, "Writing the scan", 0.85, err));
    for (int c = 0; c < cameras; c++)
        if (w->plan.cameras[c].method != LK_MAPS_NONE) LK_TRY(write_normals(w, c, err));
    LK_TRY(write_surface(w, err));
    LK_TRY(lk_job_step(w->job, "Drawing the preview", 0.95, err));
    LK_TRY(lk_builder_finish(&w->builder, &w->surface, verdict, err));
done:
    return status;
}

lk_status lk_reconstruct_next(lk_scan *out, lk_verdict *verdict, lk_history *history, const char *scan_path,
                              const lk_take *take, const lk_scan_settings *settings, const lk_job *job,
                              lk_error *err) {
    *out = (lk_scan){.settings = *settings};
    work *w;
    if (LK_ALLOCATE(w, 1, err)) return LK_NO_MEMORY;
    w->take = &w->steady.take, w->job = job, w->scan = out, w->history = history;
    const lk_status status = run(w, verdict, scan_path, take, err);
    hand_on(w, !status);
    lk_builder_discard(&w->builder);
    lk_masks_free(&w->masks);
    lk_fusion_free(&w->surface);
    for (int c = 0; c < take->rig.camera_count; c++) {
        lk_range_map_free(&w->ranges[c]);
        lk_image_free(&w->views[c].tilt);
    }
    lk_steady_take_free(&w->steady);
    free(w);
    return status;
}

void lk_history_free(lk_history *history) {
    for (int c = 0; c < LK_MAX_CAMERAS; c++) lk_range_map_free(&history->ranges[c]);
    history->scans = 0;
}

lk_status lk_reconstruct(lk_scan *out, const char *scan_path, const lk_take *take,
                         const lk_scan_settings *settings, const lk_job *job, lk_error *err) {
    lk_history history = {0};
    lk_verdict verdict = {0};
    const lk_status status =
        lk_reconstruct_next(out, &verdict, &history, scan_path, take, settings, job, err);
    lk_verdict_free(&verdict);
    lk_history_free(&history);
    return status;
}
