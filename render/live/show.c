#include "render/live/show.h"

#include "core/file.h"
#include "core/formats/actor.h"
#include "core/memory.h"
#include "render/asset/open.h"
#include "render/live/figure.h"
#include "render/scene/portrait.h"

#include <libgen.h>
#include <string.h>

const char *const lk_live_stereo_names[LK_LIVE_STEREO_COUNT + 1] = {
    "off", "side-by-side", "anaglyph", "anaglyph-plain", "quad-buffer", NULL};

// As shares of the light that exposes the subject well.
#define LAMP_SHARE 0.95f
#define FILL_SHARE 0.17f

#define USUAL_FRAMES_PER_S 24

static float exposing_gain(const lk_framing *framing, const lk_image *probe) {
    return lk_portrait_probe_gain(framing, probe, lk_unmoved.rotation);
}

static lk_status add_lighting(lk_show *show, const char *name, bool lamp, const lk_image *probe, float gain,
                              const lk_job *job, lk_error *err) {
    lk_show_lighting *lighting = &show->lightings[show->lighting_count++];
    (void)snprintf(lighting->name, sizeof lighting->name, "%s", name);
    lighting->lamp = lamp;
    if (!probe) return LK_OK;
    if (LK_ALLOCATE(lighting->sky, 1, err)) return LK_NO_MEMORY;
    return lk_live_sky_filter(lighting->sky, probe, gain, job, err);
}

static lk_status add_probe(lk_show *show, int index, const lk_framing *framing, const lk_job *job,
                           lk_error *err) {
    const char *path = show->options.probes[index], *slash = strrchr(path, '/');
    char name[LK_NAME_BYTES];
    (void)snprintf(name, sizeof name, "%s", slash ? slash + 1 : path);
    char *dot = strrchr(name, '.');
    if (dot && dot > name) *dot = 0;
    lk_image probe = {0};
    lk_status status = lk_probe_read_as(&probe, path, show->options.layouts[index], err);
    if (!status) status = add_lighting(show, name, false, &probe, exposing_gain(framing, &probe), job, err);
    lk_image_free(&probe);
    return status;
}

static lk_status add_lamp(lk_show *show, const lk_framing *framing, const lk_job *job, lk_error *err) {
    static const lk_vec3 overcast[3] = {{0.7f, 0.62f, 0.56f}, {1, 1, 1}, {1.05f, 1.1f, 1.2f}};
    lk_image fill;
    lk_status status = lk_sky_draw(&fill, overcast, err);
    if (status) return status;
    const float gain = exposing_gain(framing, &fill);
    lk_show_home *home = &show->home;
    home->lamp_yaw_deg = -35, home->lamp_pitch_deg = 25;
    // Well outside the ball that the shadow map covers.
    home->lamp_distance_mm = lk_max(home->distance_mm, 4 * show->model.radius_mm);
    home->lamp_power = LAMP_SHARE * gain * LK_PI * lk_square(home->lamp_distance_mm / 1000);
    status = add_lighting(show, "lamp and fill", true, &fill, FILL_SHARE * gain, job, err);
    lk_image_free(&fill);
    return status ? status : add_lighting(show, "lamp alone", true, NULL, 0, job, err);
}

static void name_by_folder(char name[LK_NAME_BYTES], const char *folder) {
    char whole[PATH_MAX];
    const char *slash = strrchr(realpath(folder, whole) ? whole : "", '/');
    (void)snprintf(name, LK_NAME_BYTES, "%s", slash && slash[1] ? slash + 1 : "head");
}

static lk_status read_scan(lk_scan *scan, char name[LK_NAME_BYTES], const char *path, lk_error *err) {
    char manifest[PATH_MAX], whole[PATH_MAX];
    const char *dot = strrchr(path, '.');
    if (dot && (!strcasecmp(dot, ".ply") || !strcasecmp(dot, ".obj")))
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: is a mesh; expected a scan's folder, whose views give the skin", path);
    lk_status status = lk_path_manifest(manifest, path, LK_SCAN_MANIFEST, err);
    if (!status) status = lk_scan_read(scan, manifest, err);
    if (status) return status;
    name_by_folder(name, dirname(memcpy(whole, manifest, sizeof whole)));
    return scan->view_count ? LK_OK
                            : lk_fail(err, LK_BAD_INPUT, "%s: has no views to take the skin from", manifest);
}

static lk_status add_probes(lk_show *show, const lk_framing *framing, const lk_job *job, lk_error *err) {
    lk_status status = LK_OK;
    for (int i = 0; !status && i < show->options.probe_count; i++)
        status = add_probe(show, i, framing, job, err);
    return status;
}

static lk_status open_scan(lk_show *show, lk_framing *framing, lk_atlas_limits limits, const lk_job *job,
                           lk_error *err) {
    const lk_show_options *options = &show->options;
    lk_job quiet = *job;
    lk_asset asset = {0};
    lk_scan *scan;
    lk_status status;
    quiet.progress = NULL;
    LK_TRY(LK_ALLOCATE(scan, 1, err));
    LK_TRY(read_scan(scan, show->name, options->scan, err));
    if (options->animation || options->weight_count)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: is a scan, and only an actor has weights and animation",
                       options->scan));
    LK_TRY(lk_job_step(job, "Reading the scan", 0, err));
    LK_TRY(lk_asset_open(&asset, options->scan, NULL, &quiet, err));
    LK_TRY(lk_framing_find(framing, &asset, scan, &lk_unmoved, lk_framing_front(scan), err));
    LK_TRY(add_probes(show, framing, job, err));
    status = lk_model_make(&show->model, &asset, scan, limits, job, err);
done:
    lk_asset_free(&asset);
    free(scan);
    return status;
}

static lk_status read_acting(lk_show *show, lk_error *err) {
    lk_show_options *options = &show->options;
    if (options->frames_per_s == 0) options->frames_per_s = USUAL_FRAMES_PER_S;
    for (const lk_given_weight *w = options->weights; w < options->weights + options->weight_count; w++) {
        int channel;
        const lk_status status = lk_animation_channel(&channel, show->actor, w->name, err);
        if (status) return status;
        show->given[channel] = w->value;
    }
    return options->animation ? lk_animation_read(&show->animation, options->animation, show->actor,
                                                  options->frames_per_s, err)
                              : LK_OK;
}

// The actor is read ahead of its look, since its tiles decide how large the maps may be.
static lk_status open_actor(lk_show *show, lk_framing *framing, lk_atlas_limits limits, const lk_job *job,
                            lk_error *err) {
    lk_look *look = NULL;
    lk_status status;
    LK_TRY(lk_job_step(job, "Reading the actor", 0, err));
    LK_TRY(LK_ALLOCATE(show->actor, 1, err));
    LK_TRY(lk_actor_read(show->actor, show->options.scan, err));
    name_by_folder(show->name, show->actor->folder);
    LK_TRY(read_acting(show, err));
    const lk_tile_grid grid = lk_tile_grid_fit(show->actor, limits);
    LK_TRY(lk_look_open(&look, show->options.scan, lk_tile_read_size(grid.side), job, err));
    const lk_asset borrowed = {look->actor.head.polygons.mesh, .look = look};
    LK_TRY(lk_framing_find(framing, &borrowed, NULL, &lk_unmoved, lk_framing_front(NULL), err));
    LK_TRY(add_probes(show, framing, job, err));
    status = lk_figure_make(&show->model, look, &grid, job, err);
done:
    lk_look_free(look);
    return status;
}

lk_status lk_show_open(lk_show *out, const lk_show_options *options, lk_atlas_limits limits,
                       const lk_job *job, lk_error *err) {
    lk_framing framing;
    lk_status status;
    *out = (lk_show){.options = *options};
    LK_TRY((lk_is_actor(options->scan) ? open_actor : open_scan)(out, &framing, limits, job, err));
    out->home =
        (lk_show_home){.pivot_mm = framing.middle_mm,
                       .rotation = lk_framing_viewpoint(&framing, 1, 1, (lk_vec2){0, 0}, 1).pose.rotation,
                       .distance_mm = framing.distance_mm,
                       .field_mm = framing.window_mm};
    LK_TRY(add_lamp(out, &framing, job, err));
done:
    if (status) lk_show_free(out);
    return status;
}

void lk_show_free(lk_show *show) {
    lk_model_free(&show->model);
    if (show->actor) lk_actor_free(show->actor);
    free(show->actor);
    lk_animation_free(&show->animation);
    for (int i = 0; i < show->lighting_count; i++) free(show->lightings[i].sky);
    *show = (lk_show){0};
}
