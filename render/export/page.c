#include "render/export/page.h"

#include "core/file.h"
#include "core/formats/json_text.h"
#include "core/memory.h"
#include "core/page/page.h"
#include "render/export/pack.h"
#include "render/export/pack_actor.h"
#include "render/live/controls.h"
#include "render/live/shader.h"
#include "render/output/seal.h"

#include <string.h>
#include <sys/stat.h>

LK_EMBED_TEXT(lk_export_markup, "render/export/page.html");
LK_EMBED_TEXT(lk_export_script, "render/export/page.js");
LK_EMBED_TEXT(lk_export_actor_script, "render/export/actor.js");
LK_EMBED_TEXT(lk_export_knobs_script, "render/export/knobs.js");
LK_EMBED_TEXT(lk_export_painter_script, "render/export/painter.js");

// Each after those that it imports.
static const char *const scripts[] = {lk_export_actor_script, lk_export_knobs_script,
                                      lk_export_painter_script, lk_export_script, NULL};

static size_t script_bytes(void) {
    size_t size = 0;
    for (int i = 0; scripts[i]; i++) size += strlen(scripts[i]);
    return size;
}

// What a telephone can hold: 150 MB of textures.
static const lk_atlas_limits limits = {4096, 9e6};

enum { SLACK_BYTES = 8192 }; // for what escaping adds, and for the JSON round the maps

static json_t *describe_knob(const lk_knob *knob) {
    json_t *choices = knob->choices ? json_array() : json_null();
    for (int i = (int)knob->least; knob->choices && i < (int)knob->most; i++)
        choices = lk_json_append(choices, lk_json_from_text(knob->choices[i]));
    return json_pack("{ss s[ss] sf sf sf sf sb sb ss? so}", "name", knob->name, "keys", knob->keys[0],
                     knob->keys[1], "step", knob->step, "least", knob->least, "most", knob->most, "first",
                     knob->first, "wraps", knob->wraps, "fine", knob->fine, "unit", knob->unit, "choices",
                     choices);
}

static json_t *describe_knobs(const lk_show *show) {
    lk_controls controls;
    lk_controls_start(&controls, show, false);
    json_t *knobs = json_array();
    for (int id = 0; id < LK_KNOB_COUNT; id++)
        knobs = lk_json_append(knobs, describe_knob(&controls.knobs[id]));
    return knobs;
}

static json_t *from_vector(lk_vec3 v) { return lk_json_from_floats((float[]){v.x, v.y, v.z}, 3); }

static json_t *describe_home(const lk_show_home *home) {
    return json_pack("{so s[ooo] sf s[ff] sf sf}", "pivot", from_vector(home->pivot_mm), "axes",
                     from_vector(lk_rotate(home->rotation, (lk_vec3){1, 0, 0})),
                     from_vector(lk_rotate(home->rotation, (lk_vec3){0, 1, 0})),
                     from_vector(lk_rotate(home->rotation, (lk_vec3){0, 0, 1})), "distance",
                     home->distance_mm, "field", home->field_mm.x, home->field_mm.y, "lampDistance",
                     home->lamp_distance_mm, "lampPower", home->lamp_power);
}

static json_t *describe_lightings(const lk_show *show) {
    json_t *list = json_array();
    for (const lk_show_lighting *l = show->lightings; l < show->lightings + show->lighting_count; l++)
        list = lk_json_append(
            list, json_pack("{sb so}", "lamp", l->lamp, "sky", l->sky ? lk_pack_sky(l->sky) : json_null()));
    return list;
}

// All but the maps. The seal comes first, since it is looked for near the start of a file.
static json_t *describe(const lk_show *show, const char *shader) {
    const lk_model *model = &show->model;
    json_t *(*const pack)(const void *, size_t, size_t) = model->is_actor ? lk_pack_deflated : lk_pack_words;
    char seal[LK_SEAL_BYTES];
    lk_seal_comment(seal, 0);
    json_t *data =
        json_pack("{ss so ss sb si}", "seal", seal, "name", lk_json_from_text(show->name), "shader", shader,
                  "shoulder", show->options.display.curve == LK_DISPLAY_SOFT, "firstMap", LK_SHADING_ALBEDO);
    data = lk_json_set(data, "knobs", describe_knobs(show));
    data = lk_json_set(data, "home", describe_home(&show->home));
    data = lk_json_set(
        data, "ball",
        json_pack("[ffff]", model->middle_mm.x, model->middle_mm.y, model->middle_mm.z, model->radius_mm));
    data =
        lk_json_set(data, "mapRanges", json_pack("[ff]", model->maps.most_albedo, model->maps.most_specular));
    data = lk_json_set(data, "lift", json_real(model->lift_mm));
    data = lk_json_set(data, "shadowSide", json_integer(LK_SHADOW_SIDE));
    data = lk_json_set(data, "skySize", json_pack("[iii]", LK_SKY_WIDTH, LK_SKY_HEIGHT, LK_SKY_LAYERS));
    data = lk_json_set(data, "skyStepsPerStop", json_integer(LK_SKY_STEPS_PER_STOP));
    data = lk_json_set(data, "lightings", describe_lightings(show));
    data = lk_json_set(
        data, "vertices",
        pack(model->vertices, model->vertex_count * LK_MODEL_VERTEX_WORDS, LK_MODEL_VERTEX_WORDS));
    return lk_json_set(data, "indices", pack(model->triangles, 3 * model->triangle_count, 1));
}

// Takes over `data`, and gives it back with the maps in the room that is left.
static lk_status add_maps(json_t **data, int *quality, const lk_model *model, size_t most_bytes,
                          const char *path, const lk_job *job, lk_error *err) {
    const size_t used =
        json_dumpb(*data, NULL, 0, JSON_COMPACT) + strlen(lk_export_markup) + script_bytes() + SLACK_BYTES;
    *quality = 0;
    *data = lk_json_set(*data, "maps",
                        used < most_bytes ? lk_pack_maps(quality, model, most_bytes - used, job) : NULL);
    if (*quality) return LK_OK;
    return lk_fail(err, LK_BAD_INPUT, "%s: %.1f MB is too little for this %s alone take %.1f MB", path,
                   (double)most_bytes / 1e6,
                   model->is_actor ? "actor; its shapes, animation and lights" : "scan; its mesh and lights",
                   (double)used / 1e6);
}

static lk_status check_name(const char *path, lk_error *err) {
    const char *slash = strrchr(path, '/'), *dot = strrchr(slash ? slash : path, '.');
    uint64_t fingerprint;
    if (!dot) return lk_fail(err, LK_BAD_INPUT, "%s: has no extension; expected .html", path);
    if (strcasecmp(dot, ".html") != 0 && strcasecmp(dot, ".htm") != 0)
        return lk_fail(err, LK_BAD_INPUT, "%s: likeness does not export %s files; expected .html", path, dot);
    return lk_seal_read(&fingerprint, path, err);
}

// The page has one script, so the modules are joined, less their imports, which have a line each.
static lk_status join_scripts(char **out, lk_error *err) {
    if (LK_ALLOCATE(*out, script_bytes() + 1, err)) return LK_NO_MEMORY;
    char *end = *out;
    for (int i = 0; scripts[i]; i++)
        for (const char *line = scripts[i], *next; (next = strchr(line, '\n')); line = next + 1)
            if (strncmp(line, "import ", strlen("import ")) != 0)
                end = mempcpy(end, line, (size_t)(next + 1 - line));
    return LK_OK;
}

static lk_status write_page(size_t *bytes, const char *partial, json_t *data, lk_error *err) {
    struct stat facts;
    char *script;
    lk_status status = join_scripts(&script, err);
    if (!status) status = lk_page_write(partial, lk_export_markup, script, json_incref(data), err);
    free(script);
    if (!status) status = lk_seal_close(partial, err);
    *bytes = status || stat(partial, &facts) ? 0 : (size_t)facts.st_size;
    return status;
}

lk_status lk_export_page(lk_page_facts *out, const char *path, const lk_show_options *options,
                         size_t most_bytes, const lk_job *job, lk_error *err) {
    char partial[PATH_MAX], *shader = NULL;
    lk_show show = {0};
    json_t *data = NULL;
    lk_status status = check_name(path, err);
    if (!status) status = lk_file_partial(partial, path, err); // now, so that a bad folder fails at once
    if (status) return status;
    LK_TRY(lk_show_open(&show, options, limits, job, err));
    LK_TRY(lk_job_step(job, "Compressing the textures", 0.8, err));
    LK_TRY(lk_shader_source(&shader, show.model.is_actor, err));
    const lk_model *model = &show.model;
    *out = (lk_page_facts){0, model->triangle_count, model->maps.fine.width, model->maps.fine.height,
                           0, model->texel_mm};
    json_t *actor = json_null();
    if (show.actor) LK_TRY(lk_pack_actor(&actor, &show, err));
    data = lk_json_set(describe(&show, shader), "actor", actor);
    LK_TRY(add_maps(&data, &out->quality, model, most_bytes, path, job, err));
    LK_TRY(write_page(&out->bytes, partial, data, err));
    LK_TRY(lk_job_check(job, err));
    LK_TRY(check_name(path, err));
done:
    json_decref(data);
    free(shader);
    lk_show_free(&show);
    return lk_file_put_in_place(partial, path, status, err);
}
