#include "acquire/virtual/studio.h"

#include "acquire/virtual/random.h"
#include "acquire/virtual/studio_state.h"
#include "core/memory.h"

lk_status lk_studio_open(lk_studio **out, const lk_stage *stage, const char *subject, const lk_asset *sitter,
                         const lk_listed_shot *shot, const lk_job *job, lk_error *err) {
    lk_status status = LK_ALLOCATE(*out, 1, err);
    if (status) return status;
    lk_studio *studio = *out;
    const lk_build *build = &studio->build;
    studio->stage = stage;
    studio->job = lk_job_quiet(job);
    LK_TRY(lk_build_create(&studio->build, stage, err));
    studio->set = (lk_set){.rig = &build->rig,
                           .projector = stage->projector.kind ? &build->projector : NULL,
                           .aim_mm = build->options.aim_mm,
                           .field_mm = build->options.field_mm,
                           .seed = build->options.seed,
                           .sitter = sitter,
                           .shot = shot,
                           .job = &studio->job};
    LK_TRY(lk_prop_open(&studio->prop, &studio->set, subject, lk_json_key(stage->document, "virtual"), err));
    // Takes of different subjects or shots, which later steps compare with one another, share no noise.
    uint32_t key = lk_random_of_text(~build->options.seed, subject);
    if (shot) key = lk_random_of_text(key, shot->name);
    for (int i = 0; i < stage->camera_count; i++) {
        studio->cameras[i] =
            (lk_studio_camera){.stage = stage, .build = build, .prop = studio->prop, .index = i};
        studio->noise_keys[i] = lk_random_bits(key, (uint32_t)i);
    }
done:
    if (status) lk_studio_close(studio), *out = NULL;
    return status;
}

void lk_studio_close(lk_studio *studio) {
    if (!studio) return;
    for (lk_sent_picture *picture = studio->pictures, *next; picture; picture = next) {
        next = picture->next;
        lk_image_free(&picture->image);
        free(picture);
    }
    for (int i = 0; i < LK_STAGE_MAX_CAMERAS; i++) lk_image_free(&studio->cameras[i].room);
    if (studio->prop) studio->prop->close(studio->prop);
    lk_build_free(&studio->build);
    free(studio);
}

uint32_t lk_studio_next_key(lk_studio *studio, int camera) {
    return studio->noise_keys[camera] = lk_random_bits(studio->noise_keys[camera], UINT32_MAX - 1);
}

lk_status lk_studio_photograph(lk_studio *studio, const char *path, int camera, const lk_light_state *lights,
                               const lk_image *picture, int cycle, lk_error *err) {
    const lk_shot shot = {*lights, picture, cycle, lk_studio_next_key(studio, camera)};
    return lk_shot_write(path, &studio->cameras[camera], &shot, &studio->job, err);
}

const lk_rig *lk_studio_true_rig(const lk_studio *studio) { return &studio->build.rig; }

bool lk_studio_is_exact(const lk_studio *studio) { return studio->build.exact; }

void lk_studio_set_cycle(lk_studio *studio, int cycle) { studio->shown.cycle = cycle; }

lk_status lk_studio_truth(lk_virtual_truth *out, lk_studio *studio, lk_error *err) {
    const lk_rig *rig = &studio->build.rig;
    *out = (lk_virtual_truth){.view_count = studio->prop->surface ? rig->camera_count : 0};
    lk_status status;
    lk_virtual_truth_cameras(out, rig);
    LK_TRY(LK_ALLOCATE(out->views, rig->camera_count, err));
    for (int i = 0; i < out->view_count; i++)
        LK_TRY(lk_virtual_trace_maps(&out->views[i], studio->prop->surface, &out->cameras[i], &studio->job,
                                     err));
done:
    if (status) lk_virtual_truth_free(out);
    return status;
}
