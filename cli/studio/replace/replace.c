#include "cli/studio/replace/replace.h"

#include "cli/studio/render.h"
#include "cli/studio/replace/setup.h"
#include "core/file.h"
#include "core/json.h"
#include "core/tree.h"
#include "render/comp/comp.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

// Where on the progress bar each step ends.
#define SET_UP_DONE 0.15
#define RENDER_DONE 0.97

static void mix_path(uint64_t *hash, const char *path) {
    char real[PATH_MAX];
    const char *name = !path ? "" : realpath(path, real) ? real : path;
    *hash = XXH3_64bits_withSeed(name, strlen(name), *hash);
}

// All that the folder's files were worked out from. An actor may be remade, or its maps repainted, without
// tracking again.
static uint64_t stamp_inputs(const lk_replace_order *order, const lk_footage *plate,
                             const lk_footage_facts *facts) {
    const lk_face_order *face = &order->face;
    int first, last;
    lk_face_order_frames(&first, &last, face, facts);
    const double numbers[] = {first,
                              last,
                              face->frames_per_s,
                              face->focal_mm,
                              face->sensor_mm,
                              face->point_frame,
                              face->footage_options.transfer,
                              order->probe_layout,
                              isnan(order->probe_turn_deg) ? 1e3 : order->probe_turn_deg,
                              order->shutter};
    uint64_t hash = XXH3_64bits_withSeed(numbers, sizeof numbers, lk_footage_stamp(plate));
    hash = XXH3_64bits_withSeed(face->points, (size_t)face->point_count * sizeof *face->points, hash);
    mix_path(&hash, face->actor), mix_path(&hash, face->holdout);

    for (int i = 0; i < order->probe_count; i++) lk_tree_stamp(&hash, order->probes[i]);
    if (order->roto) lk_tree_stamp(&hash, order->roto);
    return hash;
}

static lk_status set_up(lk_replace_outcome *out, const char *folder, const lk_replace_order *order,
                        const lk_job *job, lk_error *err) {
    char manifest[PATH_MAX], inputs[17];
    lk_footage *plate;
    lk_footage_facts facts;
    lk_json shot = {0};
    lk_error absent;
    lk_status status;
    LK_TRY(lk_footage_open(&plate, &facts, order->face.footage, &order->face.footage_options, err));
    if (facts.stereo)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: is a stereo pair; replace each eye in a shot of its own",
                       order->face.footage));
    (void)snprintf(inputs, sizeof inputs, "%016" PRIx64, stamp_inputs(order, plate, &facts));
    LK_TRY(lk_path_join(manifest, folder, LK_SHOT_MANIFEST, err));
    out->kept = !lk_json_load(&shot, manifest, LK_SHOT_FORMAT, 1, &absent) &&
                !strcmp(lk_json_text_of(shot.value, "inputs"), inputs);
    if (!out->kept) {
        lk_json_free(&shot);
        LK_TRY(lk_shot_set_up(folder, order, &facts, inputs, job, err));
        LK_TRY(lk_json_load(&shot, manifest, LK_SHOT_FORMAT, 1, err));
    }
    out->lost_count = (int)lk_json_number_of(shot.value, "lost_frames");
    out->probe_turn_deg = (float)lk_json_number_of(shot.value, "probe_turn_deg");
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
