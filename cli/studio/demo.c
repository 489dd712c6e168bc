#include "cli/studio/demo.h"

#include "acquire/virtual/bust/bust.h"
#include "acquire/virtual/performance.h"
#include "acquire/virtual/stage.h"
#include "cli/studio/render.h"
#include "core/file.h"
#include "core/json.h"
#include "core/output.h"
#include "reconstruct/reconstruct.h"
#include "render/export/page.h"

// Where on the progress bar each step ends.

#define SHOOT_DONE 0.5
#define SCAN_DONE 0.65
#define PORTRAIT_DONE 0.97
#define BUST_SHARE 0.12 // of the shooting

lk_status lk_demo_photograph(const char *session, const lk_listed_shot *shot, int height_px,
                             const lk_job *job, lk_error *err) {
    const lk_performance performance =
        shot ? lk_performance_of(shot, 1) : (lk_performance){.stage_from_sitter = lk_unmoved};
    lk_bust_options bust_options = lk_bust_for_pictures(height_px);
    bust_options.action_units = shot ? &performance.units : NULL;
    lk_virtual_options options = lk_virtual_defaults();
    options.width = height_px * 2 / 3, options.height = height_px;
    // A camera ahead and one to each side, for the temples, jaw and ears; raised a little, for the crown.
    options.camera_count = 3;
    for (int i = 0; i < 3; i++)
        options.mounts[i] = (lk_virtual_mount[]){{0, 5, 0}, {-24, 5, 0}, {24, 5, 0}}[i];
    options.aim_mm = (lk_vec3){0, 12, 5}, options.field_mm = 290;

    lk_job_stretch sculpting = {job, 0, BUST_SHARE}, shooting = {job, BUST_SHARE, 1};
    const lk_job bust_job = lk_job_within(&sculpting), stage_job = lk_job_within(&shooting);
    lk_asset bust;
    lk_status status;
    LK_TRY(lk_bust_create(&bust, &bust_options, &bust_job, err));
    for (size_t v = 0; v < bust.mesh.vertex_count; v++)
        bust.mesh.positions_mm[v] = lk_place_point(&performance.stage_from_sitter, bust.mesh.positions_mm[v]);
    LK_TRY(lk_virtual_shoot(NULL, session, &bust, &options, &stage_job, err));
done:
    lk_asset_free(&bust);
    return status;
}

static lk_status render_portrait(const char *path, const char *scan, int height_px, const lk_job *job,
                                 lk_error *err) {
    lk_render_order order = {.name = path, .options = lk_frame_defaults(), .frame_step = 1};
    order.options.packing = LK_PACK_SIDE_BY_SIDE;
    lk_job quiet = *job;
    quiet.progress = NULL;
    lk_render_outcome outcome;
    lk_staging staging;
    lk_status status = lk_staging_open(&staging, &(lk_staging_options){.subject = scan}, &quiet, err);
    if (status) return status;
    staging.settings.width = 0, staging.settings.height = height_px, staging.settings.stereo.on = true;
    // Subsurface scattering would take as long as all the rest of the demo.
    staging.render.shading = LK_SHADING_HYBRID, staging.render.bounces = 1;
    staging.render.least_samples = 8, staging.render.most_samples = 32;
    status = lk_render_frames(&outcome, &staging, &order, job, err);
    lk_staging_free(&staging);
    return status;
}

static lk_status show_scan(const lk_output *output, const char *scan, int height_px, const lk_job *job,
                           lk_error *err) {
    lk_job_stretch rendering = {job, SCAN_DONE, PORTRAIT_DONE}, exporting = {job, PORTRAIT_DONE, 1};
    const lk_job portrait_job = lk_job_within(&rendering), page_job = lk_job_within(&exporting);
    char path[PATH_MAX];
    lk_page_facts facts;
    lk_status status;
    LK_TRY(lk_output_path(path, output, err, LK_DEMO_PORTRAIT));
    LK_TRY(render_portrait(path, scan, height_px / 2, &portrait_job, err));
    LK_TRY(lk_output_path(path, output, err, LK_DEMO_PAGE));
    LK_TRY(
        lk_export_page(&facts, path, &(lk_show_options){.scan = scan}, LK_PAGE_MOST_BYTES, &page_job, err));
done:
    return status;
}

lk_status lk_demo_commit(lk_output *output, lk_error *err) {
    char path[PATH_MAX];
    lk_status status = lk_output_path(path, output, err, LK_DEMO_MANIFEST);
    if (!status)
        status = lk_json_save(path, json_pack("{ss si}", "format", LK_DEMO_FORMAT, "version", 1), err);
    return status ? status : lk_output_commit(output, err);
}

lk_status lk_demo(lk_scan *out, const char *folder, int height_px, const lk_job *job, lk_error *err) {
    lk_job_stretch shooting = {job, 0, SHOOT_DONE}, reconstructing = {job, SHOOT_DONE, SCAN_DONE};
    const lk_job shoot_job = lk_job_within(&shooting), scan_job = lk_job_within(&reconstructing);
    const lk_scan_settings settings = lk_reconstruct_defaults();
    char session[PATH_MAX], path[PATH_MAX];
    lk_output output;
    lk_take take = {0};
    lk_status status;
    LK_TRY(lk_output_begin(&output, folder, LK_DEMO_MANIFEST, LK_DEMO_FORMAT, err));
    LK_TRY(lk_output_path(session, &output, err, LK_DEMO_SESSION));
    LK_TRY(lk_demo_photograph(session, NULL, height_px, &shoot_job, err));
    LK_TRY(lk_path_join(path, session, LK_VIRTUAL_TAKE, err));
    LK_TRY(lk_take_read(&take, path, NULL, err));
    LK_TRY(lk_output_path(path, &output, err, LK_DEMO_SCAN));
    LK_TRY(lk_reconstruct(out, path, &take, &settings, &scan_job, err));
    LK_TRY(show_scan(&output, path, height_px, job, err));
    LK_TRY(lk_demo_commit(&output, err));
done:
    lk_take_free(&take);
    lk_output_discard(&output);
    return status;
}
