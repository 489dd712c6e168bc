#include "cli/studio/replace/replace.h"

#include "cli/studio/render.h"
#include "cli/studio/replace/inputs.h"
#include "cli/studio/replace/setup.h"
#include "core/contents.h"
#include "core/file.h"
#include "core/json.h"
#include "render/comp/comp.h"
#include "render/footage/delivery.h"

#include <stdlib.h>
#include <string.h>

// Where on the progress bar each step ends.
#define SET_UP_DONE 0.15
#define RENDER_DONE 0.97

// Before the hours of rendering, and not after them.
static lk_status check_delivery(const lk_replace_order *order, const lk_footage *plate,
                                const lk_footage_facts *facts, lk_error *err) {
    lk_delivery_options options = lk_delivery_defaults(facts->width, facts->height);
    lk_delivery *delivery;
    lk_frame_files files;
    int first, last;
    lk_status status;
    options.rate = lk_face_order_rate(&order->face, facts);
    lk_clip_frames(&first, &last, &order->face.clip, facts);
    LK_TRY(lk_delivery_open(&delivery, order->delivery, &options, err));
    const bool numbered = lk_delivery_is_numbered(delivery);
    if (last > first && !numbered && !lk_delivery_is_video(delivery))
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: holds one frame of the %d; put #### in its name",
                       order->delivery, last - first + 1));
    for (int frame = first; frame <= (numbered ? last : first); frame++) {
        LK_TRY(lk_delivery_name(&files, delivery, frame, err));
        if (lk_footage_holds(plate, files.paths[0]))
            LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: is the footage itself", files.paths[0]));
        LK_TRY(lk_delivery_check(delivery, frame, err));
    }
done:
    lk_delivery_close(delivery);
    return status;
}

static lk_status set_up(lk_replace_outcome *out, const char *folder, const lk_replace_order *order,
                        const lk_job *job, lk_error *err) {
    char manifest[PATH_MAX], real[PATH_MAX], inputs[LK_SHOT_STAMP_BYTES];
    lk_footage *plate;
    lk_footage_facts facts;
    lk_json shot = {0};
    lk_error absent;
    lk_status status;
    LK_TRY(lk_footage_open(&plate, &facts, order->face.clip.name, &order->face.clip.options, err));
    if (facts.stereo)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: is a stereo pair; replace each eye in a shot of its own",
                       order->face.clip.name));
    if (order->delivery) LK_TRY(check_delivery(order, plate, &facts, err));
    LK_TRY(lk_path_join(manifest, folder, LK_SHOT_MANIFEST, err));
    if (realpath(folder, real) && !lk_json_load(&shot, manifest, LK_SHOT_FORMAT, 1, &absent)) {
        lk_error edit;
        LK_TRY(lk_shot_stamp(inputs, real, order, err));
        out->kept = !strcmp(lk_json_text_of(shot.value, "inputs"), inputs);
        if (!out->kept && lk_contents_check(real, LK_SHOT_FRAMES, &edit))
            LK_TRY(lk_fail(err, LK_BAD_INPUT,
                           "%s: was set up from other files or options, and has been edited since; give the "
                           "same again, or another folder",
                           folder));
    }
    if (!out->kept) {
        lk_json_free(&shot);
        LK_TRY(lk_shot_set_up(folder, order, &facts, job, err));
        LK_TRY(lk_json_load(&shot, manifest, LK_SHOT_FORMAT, 1, err));
    }
    out->lost_count = (int)lk_json_number_of(shot.value, "lost_frames");
    out->focal_mm = (float)lk_json_number_of(shot.value, "focal_mm");
    out->probe_turn_deg = (float)lk_json_number_of(shot.value, "probe_turn_deg");
    out->warnings = json_incref(json_object_get(shot.value, "warnings"));
done:
    lk_footage_close(plate);
    lk_json_free(&shot);
    return status;
}

static lk_status render_face(lk_replace_outcome *out, const char *folder, const char *version,
                             const lk_job *job, lk_error *err) {
    char scene[PATH_MAX], frames[PATH_MAX];
    lk_render_order order = {
        .name = frames, .options = lk_frame_defaults(), .frame_step = 1, .version = version};
    const lk_job quiet = lk_job_quiet(job);
    lk_render_outcome outcome = {0};
    lk_staging staging = {0};
    lk_status status;
    order.options.kind = LK_FILE_EXR;
    LK_TRY(lk_path_join(scene, folder, LK_FACE_TRACK_SCENE, err));
    LK_TRY(lk_path_join(frames, folder, LK_SHOT_FACE, err));
    LK_TRY(lk_staging_open(&staging, &(lk_staging_options){.scene = scene}, &quiet, err));
    status = lk_render_frames(&outcome, &staging, &order, job, err);
    out->rendered_count = outcome.rendered_count;
done:
    lk_staging_free(&staging);
    return status;
}

lk_status lk_replace(lk_replace_outcome *out, const char *folder, const lk_replace_order *order,
                     const lk_job *job, lk_error *err) {
    lk_job_stretch setting_up = {job, 0, SET_UP_DONE}, rendering = {job, SET_UP_DONE, RENDER_DONE},
                   compositing = {job, RENDER_DONE, 1};
    const lk_job set_up_job = lk_job_within(&setting_up), render_job = lk_job_within(&rendering),
                 comp_job = lk_job_within(&compositing);
    char graph[PATH_MAX];
    lk_comp_outcome composited;
    lk_status status;
    *out = (lk_replace_outcome){0};
    if (strpbrk(folder, "#%"))
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: a shot's folder may have no # or %% in its name, as those number frames", folder);
    LK_TRY(set_up(out, folder, order, &set_up_job, err));
    LK_TRY(render_face(out, folder, order->version, &render_job, err));
    LK_TRY(lk_path_join(graph, folder, LK_SHOT_GRAPH, err));
    LK_TRY(lk_comp_run(&composited, graph, &(lk_comp_order){.output = order->delivery}, &comp_job, err));
    out->frame_count = composited.frame_count;
    memcpy(out->result, composited.name, sizeof out->result);
done:
    return status;
}
