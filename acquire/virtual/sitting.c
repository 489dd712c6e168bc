#include "acquire/virtual/sitting.h"

#include "acquire/virtual/defocus.h"
#include "acquire/virtual/dots.h"
#include "acquire/virtual/motion.h"
#include "acquire/virtual/rig.h"
#include "core/memory.h"

lk_status lk_sitting_create(lk_sitting *out, const lk_asset *asset, const lk_virtual_options *options,
                            const lk_job *job, lk_error *err) {
    *out = (lk_sitting){
        .options = options, .bare = asset, .projector = lk_virtual_projector(options), .posed = *asset};
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->posed.mesh.positions_mm, asset->mesh.vertex_count + 1, err));
    LK_TRY(lk_virtual_rig(&out->take.rig, options, err));
    LK_TRY(lk_virtual_list_frames(&out->take, &out->moments, options, err));
    lk_virtual_tune_polarizers(out->polarizers, &out->take.rig, options);
    if (options->dot_spacing_mm > 0) {
        LK_TRY(lk_dots_paint(&out->dotted_albedo, &out->dot_mask, asset, options, job, err));
        out->posed.albedo = out->dotted_albedo;
    }
done:
    return status;
}

void lk_sitting_free(lk_sitting *sitting) {
    lk_surface_free(&sitting->surface);
    free(sitting->posed.mesh.positions_mm);
    lk_image_free(&sitting->dotted_albedo);
    lk_image_free(&sitting->dot_mask);
    free(sitting->moments.of_frame);
    lk_take_free(&sitting->take);
    *sitting = (lk_sitting){0};
}

lk_status lk_sitting_pose(lk_sitting *sitting, int moment, const lk_job *job, lk_error *err) {
    const lk_mesh *rest = &sitting->bare->mesh;
    lk_surface_free(&sitting->surface);
    lk_virtual_move(sitting->posed.mesh.positions_mm, rest->positions_mm, rest->vertex_count,
                    lk_virtual_time(&sitting->moments, moment), sitting->options);
    return lk_surface_create(&sitting->surface, &sitting->posed, sitting->options->scale, job, err);
}

lk_illumination lk_sitting_illumination(const lk_sitting *sitting, int camera, const float *levels) {
    const lk_virtual_options *options = sitting->options;
    return (lk_illumination){
        .levels = levels,
        .polarizers = options->polarized && options->traced_polarizers ? sitting->polarizers : NULL,
        .analyzer = lk_virtual_analyzer(&sitting->take.rig, camera, options),
        .single_scatter = options->single_scatter};
}

lk_status lk_sitting_defocus(lk_image *out, const lk_sitting *sitting, int camera, const lk_image *depth_mm,
                             const lk_job *job, lk_error *err) {
    const lk_virtual_camera *own = &sitting->options->cameras[camera];
    if (own->f_number == 0) return LK_OK;
    const lk_camera *calibration = &sitting->take.rig.cameras[camera].camera;
    const lk_lens lens = lk_camera_lens(calibration);
    float focus_mm = own->focus_mm > 0 ? own->focus_mm : lk_lens_project(&lens, sitting->options->aim_mm).z;
    return lk_defocus_map(out, depth_mm, calibration, own->f_number, focus_mm, job, err);
}
