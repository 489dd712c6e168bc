// cli/render.c: likeness render SCAN_OR_MESH_OR_SCENE -o FILE
#include "cli/countdown.h"
#include "cli/render_farm.h"
#include "core/json.h"
#include "core/nesting.h"
#include "core/words.h"

#include <string.h>

static void resize(lk_scene_settings *settings, int width, int height) {
    if (width < 0 && height < 0) return;
    const bool shaped = settings->width && settings->height; // if not, 0 takes the camera's shape
    const float aspect = shaped ? (float)settings->width / (float)settings->height : 1;
    const int across = lk_clamp_int((int)lrintf((float)height * aspect), 1, LK_MAX_PICTURE_SIDE);
    const int down = lk_clamp_int((int)lrintf((float)width / aspect), 1, LK_MAX_PICTURE_SIDE);
    settings->width = width > 0 ? width : shaped * across;
    settings->height = height > 0 ? height : shaped * down;
}

static void change_scene(lk_scene_settings *settings, const lk_render_request *asked) {
    resize(settings, asked->width, asked->height);
    if (asked->first_frame >= 0)
        settings->first_frame = asked->first_frame, settings->last_frame = asked->last_frame;
    if (asked->shutter_given)
        settings->shutter.open = asked->shutter[0], settings->shutter.close = asked->shutter[1];
    settings->shutter.instant |= asked->instant;
    if (asked->stereo >= 0) settings->stereo.on = asked->stereo;
    settings->stereo.toe_in |= asked->toe_in;
    if (asked->separation_mm > 0) settings->stereo.separation_mm = asked->separation_mm;
    if (asked->zero_parallax_mm > 0) settings->stereo.zero_parallax_mm = asked->zero_parallax_mm;
}

static void change_drawing(lk_render_settings *render, const lk_render_request *asked) {
    if (asked->shading >= 0) render->shading = asked->shading;
    if (asked->filter >= 0) render->filter = asked->filter;
    if (asked->least_samples >= 0) render->least_samples = asked->least_samples;
    if (asked->most_samples >= 0) render->most_samples = asked->most_samples;
    render->least_samples = lk_min_int(render->least_samples, render->most_samples);
    if (asked->noise >= 0) render->noise = asked->noise;
    if (asked->time_samples >= 0) render->time_samples = asked->time_samples;
    if (asked->bounces >= 0) render->bounces = asked->bounces;
    if (asked->seed >= 0) render->seed = (uint32_t)asked->seed;
    if (asked->show_probe >= 0) render->background = asked->show_probe;
    render->shadows &= !asked->no_shadows, render->caustics &= !asked->no_caustics;
}

// What the order's defaults take from the scene.
static void complete_order(lk_render_request *asked, const lk_staging *staging) {
    lk_frame_options *output = &asked->order.options;
    for (int pass = 0; asked->all_passes && pass < LK_PASS_COUNT; pass++)
        output->passes[pass] |= pass != LK_PASS_DISPARITY || staging->settings.stereo.on;
    if (staging->settings.shutter.instant && output->kind == LK_FILE_EXR)
        output->passes[LK_PASS_FORWARD] = output->passes[LK_PASS_BACKWARD] = true;
    if (!asked->display_given && staging->render.shading >= LK_SHADING_ALBEDO)
        output->display.curve = LK_DISPLAY_SRGB;
}

static json_t *result_to_json(const lk_render_outcome *outcome) {
    json_t *files = json_array();
    for (int i = 0; i < outcome->files.count; i++)
        files = lk_json_append(files, json_string(outcome->files.paths[i]));
    json_t *result = json_pack("{so si si si si si so}", "files", files, "width", outcome->width, "height",
                               outcome->height, "frames", outcome->frame_count, "rendered",
                               outcome->rendered_count, "kept", outcome->kept_count, "mean_samples",
                               lk_json_from_float((float)outcome->mean_samples));
    if (outcome->separation_mm <= 0) return result;
    result = lk_json_set(result, "separation_mm", lk_json_from_float(outcome->separation_mm));
    return lk_json_set(result, "zero_parallax_mm", lk_json_from_float(outcome->zero_parallax_mm));
}

static void print_result(const lk_render_outcome *outcome, const lk_render_request *asked, double elapsed_s) {
    printf("Wrote ");
    if (asked->numbered)
        printf("%d of %d frame%s of %s", outcome->rendered_count, outcome->frame_count,
               lk_plural(outcome->frame_count), asked->order.name);
    for (int i = 0; !asked->numbered && i < outcome->files.count; i++)
        printf("%s%s", i ? ", " : "", outcome->files.paths[i]);
    printf(" in %.1f s: %dx%d%s", elapsed_s, outcome->width, outcome->height,
           outcome->separation_mm > 0 ? " for each eye" : "");
    if (outcome->rendered_count) printf(", %.1f samples a pixel", outcome->mean_samples);
    printf("\n");
    if (outcome->kept_count)
        printf("Kept %d that %s finished already\n", outcome->kept_count,
               outcome->kept_count == 1 ? "was" : "were");
    if (outcome->separation_mm > 0)
        printf("The eyes are %.3g mm apart, with zero parallax at %.0f mm%s\n", outcome->separation_mm,
               outcome->zero_parallax_mm, outcome->frame_count > 1 ? ", in the last frame" : "");
}

lk_status lk_command_render(lk_command *command, int argc, char **argv, lk_error *err) {
    lk_render_request asked;
    lk_render_request_parse(&asked, command, argc, argv);
    lk_render_outcome outcome = {0};
    lk_staging staging = {0};
    lk_job job = command->job;
    lk_status status;
    job.progress = NULL;
    LK_TRY(lk_input_spare(asked.staging.probe, asked.order.name, err));
    LK_TRY(lk_job_step(&command->job, "Loading", 0, err));
    LK_TRY(lk_staging_open(&staging, &asked.staging, &job, err));
    change_scene(&staging.settings, &asked), change_drawing(&staging.render, &asked);
    complete_order(&asked, &staging);
    if (asked.farm.list || asked.farm.slurm) {
        status = lk_render_on_farm(command, &asked, &staging, err);
        goto done;
    }
    lk_countdown clock = {.command = command, .seconds_left = &outcome.seconds_left};
    job = lk_countdown_job(&clock);
    status = lk_render_frames(&outcome, &staging, &asked.order, &job, err);
    if (status == LK_CANCELLED && asked.numbered)
        lk_error_set(err, "interrupted with %d of %d frames finished; the same command goes on from there",
                     outcome.rendered_count + outcome.kept_count, outcome.frame_count);
    if (status) goto done;
    const double elapsed_s = lk_command_end_progress(command);
    if (!asked.numbered && staging.settings.last_frame > staging.settings.first_frame)
        lk_command_warn(command, "that is frame %d alone; a name such as shot.####.exr takes all, up to %d",
                        staging.settings.first_frame, staging.settings.last_frame);
    if (command->json)
        status = lk_command_print_result(command, asked.order.name, result_to_json(&outcome), err);
    else
        print_result(&outcome, &asked, elapsed_s);
done:
    lk_staging_free(&staging);
    lk_words_free(&asked.again), lk_words_free(&asked.farm.sbatch);
    return status;
}
