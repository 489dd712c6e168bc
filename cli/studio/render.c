#include "cli/studio/render.h"

#include "cli/studio/farm/plan.h"
#include "core/clock.h"
#include "core/memory.h"
#include "render/output/fingerprint.h"
#include "render/output/frame.h"

#include <stdio.h>
#include <unistd.h>

// Before this, the pace is mostly that of getting started.
#define SETTLED_S 1.5
// For each pixel of an eye, beyond a trial's: the other eye's passes, and the files as they are put together.
#define WRITING_BYTES 160

typedef struct {
    lk_render_outcome *outcome;
    lk_staging *staging;
    lk_render_order order;
    const lk_job *job;
    lk_renderer *renderer;
    bool numbered;
    uint64_t *stored; // each frame's fingerprint, as its files had it at the start
    lk_hash_memory memory;
    // For progress:
    char step[64];
    int side;
    double frame_start_s, rendering_s; // the latter of the frames that are finished
} run;

static int frame_at(const run *shoot, int index) {
    return shoot->staging->settings.first_frame + index * shoot->order.frame_step;
}

static lk_status survey(run *shoot, lk_error *err) {
    lk_frame_files *files = &shoot->outcome->files;
    lk_status status;
    LK_TRY(LK_ALLOCATE(shoot->stored, shoot->outcome->frame_count, err));
    for (int i = 0; i < shoot->outcome->frame_count; i++) {
        LK_TRY(lk_job_check(shoot->job, err));
        LK_TRY(lk_name_files(files, shoot->order.name, frame_at(shoot, i), &shoot->order.options, err));
        LK_TRY(lk_frame_survey(&shoot->stored[i], files, err));
    }
done:
    return status;
}

static void report_eye(void *context, const char *step, double done) {
    (void)step;
    run *shoot = context;
    lk_render_outcome *outcome = shoot->outcome;
    const double within = (shoot->side + done) / (1 + shoot->order.options.stereo);
    const double rendered = outcome->rendered_count + within, passed = rendered + outcome->kept_count;
    const double spent_s = shoot->rendering_s + lk_clock_s() - shoot->frame_start_s;
    if (rendered > 0 && spent_s > SETTLED_S)
        outcome->seconds_left = spent_s / rendered * (outcome->frame_count - passed);
    shoot->job->progress(shoot->job->context, shoot->step, passed / outcome->frame_count);
}

static lk_status begin_eye(lk_job *out, run *shoot, int frame, int side, lk_error *err) {
    const char *eye = !shoot->order.options.stereo ? "" : side ? ", right eye" : ", left eye";
    if (shoot->numbered)
        (void)snprintf(shoot->step, sizeof shoot->step, "Rendering frame %d%s", frame, eye);
    else
        (void)snprintf(shoot->step, sizeof shoot->step, "Rendering%s", eye);
    shoot->side = side;
    *out = *shoot->job;
    if (out->progress) out->progress = report_eye, out->context = shoot;
    return lk_job_step(out, shoot->step, 0, err);
}

static double mean_of(const lk_image *image) {
    double sum = 0;
    for (size_t i = 0; i < lk_image_area(image); i++) sum += image->pixels[i];
    return sum / (double)lk_image_area(image);
}

static lk_status render_frame(run *shoot, const lk_staged_frame *staged, int frame, uint64_t fingerprint,
                              lk_error *err) {
    const lk_frame_options *options = &shoot->order.options;
    lk_render_outcome *outcome = shoot->outcome;
    lk_render_settings settings = shoot->staging->render;
    lk_rendered_frame made = {.least_samples = settings.least_samples,
                              .most_samples = settings.most_samples,
                              .fingerprint = fingerprint};
    double samples = 0;
    lk_status status;
    settings.geometry = lk_frame_needs_geometry(options);
    shoot->frame_start_s = lk_clock_s();
    for (int side = 0; side < staged->eye_count; side++) {
        lk_eye_view *view = &made.views[side];
        lk_job job;
        // Noise that is the same in each frame, or in both eyes, looks like dirt on the screen.
        settings.seed = shoot->staging->render.seed + 0x9e3779b9u * (uint32_t)(2 * frame + side);
        LK_TRY(begin_eye(&job, shoot, frame, side, err));
        LK_TRY(lk_render(&view->passes, shoot->renderer, &staged->eyes[side], &settings, &job, err));
        if (lk_frame_needs_disparity(options))
            LK_TRY(lk_disparity(&view->disparity, &view->passes.depth_mm, staged->eyes, side,
                                options->disparity_axis, &job, err));
        samples += mean_of(&view->passes.samples) / staged->eye_count;
    }
    LK_TRY(lk_frame_write(&outcome->files, &made, options, shoot->job, err));
    shoot->rendering_s += lk_clock_s() - shoot->frame_start_s;
    outcome->rendered_count++;
    outcome->mean_samples += (samples - outcome->mean_samples) / outcome->rendered_count;
done:
    lk_eye_view_free(&made.views[0]), lk_eye_view_free(&made.views[1]);
    return status;
}

static lk_status finish_frame(run *shoot, int index, lk_error *err) {
    lk_render_outcome *outcome = shoot->outcome;
    const int frame = frame_at(shoot, index);
    lk_staged_frame staged;
    lk_status status;
    const bool first_or_old = !index || shoot->stored[index];
    LK_TRY(first_or_old
               ? lk_job_step(shoot->job, shoot->stored[index] ? "Checking earlier frames" : "Preparing",
                             (double)index / outcome->frame_count, err)
               : lk_job_check(shoot->job, err));
    LK_TRY(lk_name_files(&outcome->files, shoot->order.name, frame, &shoot->order.options, err));
    lk_job quiet = *shoot->job;
    quiet.progress = NULL;
    LK_TRY(lk_staging_frame(&staged, shoot->staging, frame, shoot->renderer, &quiet, err));
    outcome->width = staged.eyes->width, outcome->height = staged.eyes->height;
    outcome->separation_mm = staged.separation_mm, outcome->zero_parallax_mm = staged.zero_parallax_mm;
    const uint64_t fingerprint =
        !shoot->numbered ? 0
                         : lk_fingerprint(&shoot->memory, staged.world, staged.eyes, &shoot->staging->render,
                                          &shoot->order.options, shoot->order.version);
    if (fingerprint && fingerprint == shoot->stored[index])
        outcome->kept_count++;
    else
        status = render_frame(shoot, &staged, frame, fingerprint, err);
done:
    return status;
}

static lk_status begin(run *shoot, lk_error *err) {
    const lk_scene_settings *settings = &shoot->staging->settings;
    lk_render_order *order = &shoot->order;
    lk_name_facts name;
    lk_status status;
    *shoot->outcome = (lk_render_outcome){0};
    LK_TRY(lk_name_read(&name, order->name, err));
    shoot->numbered = name.numbered;
    order->options.kind = name.kind, order->options.stereo = settings->stereo.on;
    shoot->outcome->frame_count =
        name.numbered ? (settings->last_frame - settings->first_frame) / order->frame_step + 1 : 1;
    status = lk_frame_options_check(&order->options, order->name, err);
done:
    return status;
}

lk_status lk_render_frames(lk_render_outcome *out, lk_staging *staging, const lk_render_order *order,
                           const lk_job *job, lk_error *err) {
    run shoot = {.outcome = out, .staging = staging, .order = *order, .job = job};
    lk_status status;
    LK_TRY(begin(&shoot, err));
    LK_TRY(survey(&shoot, err));
    LK_TRY(lk_frame_prepare(&out->files, err));
    LK_TRY(lk_renderer_create(&shoot.renderer, job, err));
    for (int i = 0; i < out->frame_count; i++) LK_TRY(finish_frame(&shoot, i, err));
done:
    lk_renderer_free(shoot.renderer);
    free(shoot.stored);
    return status;
}

lk_status lk_render_try(lk_render_trial *out, lk_staging *staging, const lk_render_order *order,
                        const lk_job *job, lk_error *err) {
    lk_render_outcome outcome;
    run shoot = {.outcome = &outcome, .staging = staging, .order = *order, .job = job};
    const lk_job quiet = lk_job_quiet(job);
    lk_render_settings settings = staging->render;
    lk_render_passes passes = {0};
    lk_staged_frame staged;
    lk_status status;
    LK_TRY(begin(&shoot, err));
    LK_TRY(survey(&shoot, err));
    LK_TRY(lk_job_step(job, "Trying a frame", 0, err));
    LK_TRY(lk_renderer_create(&shoot.renderer, &quiet, err));
    const double loaded_s = lk_cost_so_far().cpu_s;
    LK_TRY(lk_staging_frame(&staged, staging, frame_at(&shoot, outcome.frame_count / 2), shoot.renderer,
                            &quiet, err));
    const double staged_s = lk_cost_so_far().cpu_s;
    settings.least_samples = settings.most_samples = 1;
    settings.geometry = lk_frame_needs_geometry(&shoot.order.options);
    LK_TRY(lk_render(&passes, shoot.renderer, staged.eyes, &settings, &quiet, err));
    const lk_cost used = lk_cost_so_far();
    const double eyes = staged.eye_count, samples = eyes * staging->render.most_samples;
    *out = (lk_render_trial){
        outcome.frame_count, loaded_s, staged_s - loaded_s + samples * (used.cpu_s - staged_s),
        used.memory_bytes + WRITING_BYTES * eyes * staged.eyes->width * staged.eyes->height};
done:
    lk_render_passes_free(&passes);
    lk_renderer_free(shoot.renderer);
    free(shoot.stored);
    return status;
}

lk_status lk_render_count_missing(int *out, lk_staging *staging, const lk_render_order *order,
                                  const lk_job *job, lk_error *err) {
    lk_render_outcome outcome;
    run shoot = {.outcome = &outcome, .staging = staging, .order = *order, .job = job};
    lk_status status;
    *out = 0;
    LK_TRY(begin(&shoot, err));
    for (int i = 0; i < outcome.frame_count; i++) {
        bool whole = true;
        LK_TRY(lk_name_files(&outcome.files, order->name, frame_at(&shoot, i), &shoot.order.options, err));
        for (int k = 0; k < outcome.files.count; k++) whole &= !access(outcome.files.paths[k], F_OK);
        *out += !whole;
    }
done:
    return status;
}
