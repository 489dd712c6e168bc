// cli/export.c: likeness export SCAN_OR_ACTOR -o FILE
#include "render/export/export.h"
#include "cli/command.h"
#include "cli/show_options.h"
#include "cli/values.h"
#include "core/formats/texture.h"
#include "render/export/page.h"

#include <string.h>

enum {
    OPTION_MEGABYTES = 0x100,
    OPTION_FOR,
    OPTION_TRIANGLES,
    OPTION_LEVELS,
    OPTION_MAP_SIZE,
    OPTION_COLOR_SPACE,
    OPTION_NORMAL_Y,
    OPTION_UNITS,
};

typedef struct {
    lk_show_options show;
    lk_export_options model;
    const char *path;
    size_t most_bytes;
    bool for_model; // an option was given that a page has no use for
} arguments;

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0, "What to write: .glb, .usda, .usd, .usdz, .obj, .ply, .stl or .html", 0},
    {0, 0, 0, 0, "For a model:", 1},
    {"for", OPTION_FOR, "USE", 0, "film, or games (the default for .glb and .usdz)", 1},
    {"triangles", OPTION_TRIANGLES, "N", 0, "The most that it may have, or all", 1},
    {"levels", OPTION_LEVELS, "N", 0, "Levels of detail, each with a quarter of the triangles (default: 1)",
     1},
    {"map-size", OPTION_MAP_SIZE, "TEXELS", 0,
     "Along a side, at most: a power of two, or 1K to 8K (default: as baked; 4K for games)", 1},
    {"color-space", OPTION_COLOR_SPACE, "SPACE", 0,
     "Of film's colour maps: linear-srgb (the default) or acescg", 1},
    {"normal-y", OPTION_NORMAL_Y, "WAY", 0, "up (the default), or down as in Unreal", 1},
    {"units", OPTION_UNITS, "UNIT", 0, "mm, cm or m (default: cm in USD and OBJ, mm in PLY and STL)", 1},
    {0, 0, 0, 0, "For a page:", 2},
    {"megabytes", OPTION_MEGABYTES, "MB", 0, "The most that it may take up (default: 14.8)", 2},
    {0}};

static bool parse_model(lk_export_options *model, int key, char *text, const struct argp_state *state) {
    switch (key) {
    case OPTION_FOR:
        model->use = 1 + lk_command_choice(state, "--for", text, lk_export_use_names + 1, "");
        return true;
    case OPTION_TRIANGLES:
        model->triangles =
            !strcasecmp(text, "all")
                ? INT_MAX
                : (size_t)lk_command_count(state, "--triangles", text, LK_LEAST_EXPORT_TRIANGLES, INT_MAX);
        return true;
    case OPTION_LEVELS:
        model->levels = lk_command_count(state, "--levels", text, 1, LK_MAX_EXPORT_LEVELS);
        return true;
    case OPTION_MAP_SIZE:
        model->map_size = lk_command_map_size(state, text, LK_LEAST_EXPORT_MAP, LK_TEXTURE_MAX_SIZE);
        return true;
    case OPTION_COLOR_SPACE:
        model->acescg =
            lk_command_choice(state, "--color-space", text, LK_NAMES("linear-srgb", "acescg"), "");
        return true;
    case OPTION_NORMAL_Y:
        model->normal_down = lk_command_choice(state, "--normal-y", text, LK_NAMES("up", "down"), "");
        return true;
    case OPTION_UNITS:
        model->unit = 1 + lk_command_choice(state, "--units", text, lk_export_unit_names + 1, "");
        return true;
    default:
        return false;
    }
}

static bool is_page(const char *path) {
    return lk_has_extension(path, ".html") || lk_has_extension(path, ".htm");
}

static bool shows_anything(const lk_show_options *show) {
    return show->probe_count || show->shading || show->display.exposure_stops != 0 || show->display.curve ||
           show->stereo || show->separation_mm != 0 || show->convergence_mm != 0 || show->weight_count;
}

static void check_usage(const arguments *a, const struct argp_state *state) {
    if (!a->path)
        argp_error(state, "name the file with -o FILE, such as head.glb or head.html");
    else if (is_page(a->path) && a->for_model)
        argp_error(state, "%s is a page, which takes none of a model's options", a->path);
    else if (!is_page(a->path) && (a->most_bytes || shows_anything(&a->show)))
        argp_error(state, "%s is not a page, so it takes none of a page's options", a->path);
}

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *a = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &a->show;
    else if (key == 'o')
        a->path = text;
    else if (key == OPTION_MEGABYTES)
        a->most_bytes = (size_t)(1e6 * lk_command_number(state, "--megabytes", text, 0.1, 200));
    else if (key == ARGP_KEY_END)
        check_usage(a, state);
    else if (parse_model(&a->model, key, text, state))
        a->for_model = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &lk_show_parser, .group = 2}, {0}},
    .args_doc = "SCAN_OR_ACTOR -o FILE",
    .doc = "Write a scan or an actor for another program, in the format that the extension names. A model's "
           "maps and "
           "its manifest go in a folder beside it. A page needs no network, and can be turned, relit and "
           "seen in stereo."};

static lk_status export_page(lk_command *command, const arguments *a, lk_error *err) {
    lk_page_facts page;
    const lk_status status = lk_export_page(
        &page, a->path, &a->show, a->most_bytes ? a->most_bytes : LK_PAGE_MOST_BYTES, &command->job, err);
    if (status) return status;
    if (command->json)
        return lk_command_print_result(command, a->path,
                                       json_pack("{sI sI s[ii] so si}", "bytes", (json_int_t)page.bytes,
                                                 "triangles", (json_int_t)page.triangle_count, "maps",
                                                 page.width, page.height, "texel_mm",
                                                 lk_json_from_float(page.texel_mm), "quality", page.quality),
                                       err);
    lk_command_print_wrote(command, a->path);
    printf(": %.1f MB, with %zu triangles and maps at %.2f mm\n", (double)page.bytes / 1e6,
           page.triangle_count, page.texel_mm);
    return LK_OK;
}

static void print_summary(lk_command *command, const json_t *summary, const char *path) {
    const json_t *levels = json_object_get(summary, "levels"), *arkit = json_object_get(summary, "arkit");
    lk_command_print_wrote(command, path);
    printf(": in %s with Y up, and with the folder %s\n", lk_json_text_of(summary, "units"),
           lk_json_text_of(summary, "folder"));
    for (size_t i = 0; i < json_array_size(levels); i++) {
        const json_t *level = json_array_get(levels, i);
        printf("  level %zu: %.0f triangles", i, lk_json_number_of(level, "triangles"));
        if (json_object_get(level, "map_size"))
            printf(", and maps of %.0f texels for %s", lk_json_number_of(level, "map_size"),
                   lk_json_text_of(summary, "for"));
        printf("\n");
    }
    if (arkit)
        printf("  the actor has %zu shapes; of ARKit's, %zu were scanned, %zu derived and %zu are missing\n",
               json_array_size(json_object_get(summary, "shapes")),
               json_array_size(json_object_get(arkit, "scanned")),
               json_array_size(json_object_get(arkit, "derived")),
               json_array_size(json_object_get(arkit, "missing")));
}

lk_status lk_command_export(lk_command *command, int argc, char **argv, lk_error *err) {
    arguments a = {0};
    lk_command_parse(command, &parser, argc, argv, &a);
    if (is_page(a.path)) return export_page(command, &a, err);
    json_t *summary;
    a.model.input = a.show.scan;
    a.model.animation = a.show.animation, a.model.frames_per_s = a.show.frames_per_s;
    const lk_status status = lk_export(&summary, a.path, &a.model, &command->job, err);
    if (status) return status;
    if (command->json) return lk_command_print_result(command, a.path, summary, err);
    print_summary(command, summary, a.path);
    json_decref(summary);
    return LK_OK;
}
