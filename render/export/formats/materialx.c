#include "render/export/formats/materialx.h"

#include "core/file.h"
#include "core/look.h"
#include "core/memory.h"
#include "render/export/formats/nodes.h"
#include "render/export/maps/film.h"

#include <string.h>

#define INPUTS(...) ((const lk_node_input[]){__VA_ARGS__, {0}})
#define NODE(g, category, definition, type, ...)                                                             \
    lk_node_write(&(g)->writer, category, definition, type, NULL, INPUTS(__VA_ARGS__))

typedef struct {
    lk_node_writer writer;
    const lk_level *level;
    lk_node *shares; // of each expression's maps
} graph;

// The two ways to draw the skin.
typedef struct {
    lk_node hybrid, scattering, displacement, subdivided;
} shaders;

static const char *color_space(const lk_level *level) {
    return level->options->acescg ? "acescg" : "lin_rec709";
}

// `second` has the type of `first`, or is a float.
static lk_node combine(graph *g, const char *operation, lk_node first, lk_node_input second) {
    const bool scalar = (second.from ? second.from->type : second.type) != first.type;
    const lk_export_name definition = lk_export_name_format(
        "_%s%s", first.type == LK_BSDF ? "bsdf" : lk_node_type_name(first.type), scalar ? "FA" : "");
    second.name = "in2";
    return NODE(g, operation, definition.text, first.type, {"in1", .from = &first}, second);
}

static lk_node add(graph *g, lk_node a, lk_node b) {
    return combine(g, "add", a, (lk_node_input){.from = &b});
}
static lk_node times(graph *g, lk_node a, lk_node b) {
    return combine(g, "multiply", a, (lk_node_input){.from = &b});
}
static lk_node scaled(graph *g, lk_node a, lk_vec3 by) {
    return combine(g, "multiply", a, (lk_node_input){.type = a.type, .value = by});
}

static void find_shares(graph *g) {
    const lk_actor *actor = g->level->head->actor;
    for (int s = 0; s < actor->shape_count; s++) {
        const lk_blendshape *shape = &actor->shapes[s];
        if (shape->expression < 0) continue;
        const lk_export_name name = lk_export_name_format("weight_%s", lk_word_identifier(shape->name).text),
                             primvar = lk_usd_share_primvar(shape);
        lk_node share = lk_node_write(&g->writer, "constant", "_float", LK_FLOAT, name.text,
                                      INPUTS({"value", LK_FLOAT, .animated = g->level, .shape = s}));
        if (shape->map_shares)
            share = times(
                g, share,
                NODE(g, "geompropvalue", "_float", LK_FLOAT, {"geomprop", LK_STRING, .text = primvar.text}));
        lk_node *sum = &g->shares[shape->expression];
        *sum = sum->name[0] ? add(g, *sum, share) : share;
    }
}

static lk_node image(graph *g, int expression, const char *map, lk_node_type type) {
    const lk_export_name file =
        lk_level_map_name(g->level, lk_film_stem(g->level, expression, map).text, LK_EVERY_TILE,
                          type == LK_VECTOR3 && expression < 0 ? "png" : "exr");
    return NODE(g, "image", lk_export_name_format("_%s", lk_node_type_name(type)).text, type,
                {"file", LK_FILENAME, .text = file.text,
                 .color_space = type == LK_COLOR3 ? color_space(g->level) : NULL});
}

// What the expressions add to a map. It is nameless if there are none.
static lk_node changes(graph *g, const char *map, lk_node_type type) {
    lk_node sum = {0};
    for (int e = 0; e < g->level->head->actor->expression_count; e++) {
        if (!g->shares[e].name[0]) continue;
        const lk_node change = times(g, image(g, e, map, type), g->shares[e]);
        sum = sum.name[0] ? add(g, sum, change) : change;
    }
    return sum;
}

static lk_node posed(graph *g, const char *map, lk_node_type type) {
    const lk_node neutral = image(g, -1, map, type), change = changes(g, map, type);
    return change.name[0] ? add(g, neutral, change) : neutral;
}

static lk_node normal(graph *g, const char *map, lk_node change, float share) {
    lk_node coded = image(g, -1, map, LK_VECTOR3);
    if (change.name[0]) coded = add(g, coded, scaled(g, change, (lk_vec3){share / 2, share / 2, share / 2}));
    if (g->level->options->normal_down)
        coded = combine(g, "add", scaled(g, coded, (lk_vec3){1, -1, 1}),
                        (lk_node_input){.type = LK_VECTOR3, .value = {0, 1, 0}});
    return NODE(g, "normalmap", "_float", LK_VECTOR3, {"in", .from = &coded});
}

typedef struct {
    lk_node reflectance, alpha;
} gloss;

static lk_node under_gloss(graph *g, const char *name, lk_node base, const gloss *coat, lk_node facing) {
    const lk_node top =
        NODE(g, "generalized_schlick_bsdf", "", LK_BSDF, {"color0", .from = &coat->reflectance},
             {"roughness", .from = &coat->alpha}, {"normal", .from = &facing});
    const lk_node both = NODE(g, "layer", "_bsdf", LK_BSDF, {"top", .from = &top}, {"base", .from = &base});
    return lk_node_write(&g->writer, "surface", "", LK_SURFACE_SHADER, name, INPUTS({"bsdf", .from = &both}));
}

// Each channel of the albedo is lit through its own normal, which stands for the scattering.
static lk_node hybrid_surface(graph *g, lk_node albedo, const gloss *coat) {
    const char *specular = lk_baked_names[LK_BAKED_NORMAL_SPECULAR];
    const lk_node wrinkles = changes(g, specular, LK_VECTOR3);
    lk_node sum = {0};
    for (int c = 0; c < 3; c++) {
        const lk_node color = scaled(g, albedo, (lk_vec3){c == 0, c == 1, c == 2});
        const lk_node facing =
            normal(g, lk_baked_names[LK_BAKED_NORMAL_RED + c], wrinkles, lk_wrinkle_shares[c]);
        const lk_node lobe = NODE(g, "oren_nayar_diffuse_bsdf", "", LK_BSDF, {"color", .from = &color},
                                  {"normal", .from = &facing});
        sum = c ? add(g, sum, lobe) : lobe;
    }
    return under_gloss(g, "hybrid_surface", sum, coat, normal(g, specular, wrinkles, 1));
}

static lk_node displacement(graph *g, const char *map) {
    const lk_node height_mm = posed(g, map, LK_FLOAT);
    return lk_node_write(
        &g->writer, "displacement", "_float", LK_DISPLACEMENT_SHADER,
        lk_export_name_format("%s_shader", map).text,
        INPUTS({"displacement", .from = &height_mm}, {"scale", LK_FLOAT, .value.x = 1 / g->level->unit_mm}));
}

static shaders write_nodes(graph *g) {
    const lk_level *level = g->level;
    const float *radius_mm = level->head->actor->scatter_radius_mm;
    memset(g->shares, 0, LK_MAX_EXPRESSIONS * sizeof *g->shares);
    find_shares(g);
    const lk_node albedo = posed(g, lk_baked_names[LK_BAKED_ALBEDO], LK_COLOR3);
    const lk_node specular = posed(g, lk_baked_names[LK_BAKED_SPECULAR], LK_FLOAT);
    const lk_node roughness = image(g, -1, lk_baked_names[LK_BAKED_ROUGHNESS], LK_FLOAT),
                  alpha = times(g, roughness, roughness);
    gloss coat;
    coat.reflectance = NODE(g, "convert", "_float_color3", LK_COLOR3, {"in", .from = &specular});
    coat.alpha = NODE(g, "convert", "_float_vector2", LK_VECTOR2, {"in", .from = &alpha});
    shaders out = {.hybrid = hybrid_surface(g, albedo, &coat)};
    const lk_node facing =
        normal(g, LK_FILM_NORMAL_DISPLACED, changes(g, LK_FILM_NORMAL_DISPLACED, LK_VECTOR3), 1);
    const lk_node under =
        NODE(g, "subsurface_bsdf", "", LK_BSDF, {"color", .from = &albedo}, {"normal", .from = &facing},
             {"radius", LK_COLOR3,
              .value = lk_scale((lk_vec3){radius_mm[0], radius_mm[1], radius_mm[2]}, 1 / level->unit_mm)});
    out.scattering = under_gloss(g, "scattering_surface", under, &coat, facing);
    out.displacement = displacement(g, lk_baked_names[LK_BAKED_DISPLACEMENT]);
    if (lk_film_subdivides(level)) out.subdivided = displacement(g, LK_FILM_DISPLACEMENT_SUBDIVIDED);
    return out;
}

static void write_xml_material(FILE *file, const char *name, const lk_node *surface, const lk_node *height) {
    (void)fprintf(file,
                  "  <surfacematerial name=\"%s\" type=\"material\">\n"
                  "    <input name=\"surfaceshader\" type=\"surfaceshader\" nodename=\"%s\" />\n",
                  name, surface->name);
    if (height)
        (void)fprintf(
            file, "    <input name=\"displacementshader\" type=\"displacementshader\" nodename=\"%s\" />\n",
            height->name);
    (void)fputs("  </surfacematerial>\n", file);
}

static void write_document(graph *g) {
    const lk_actor *actor = g->level->head->actor;
    FILE *file = g->writer.file;
    (void)fprintf(file,
                  "<?xml version=\"1.0\"?>\n<materialx version=\"1.39\" colorspace=\"%s\">\n"
                  "  <geominfo name=\"tiles\" geom=\"/\">\n    <geomprop name=\"udimset\" "
                  "type=\"stringarray\" value=\"",
                  color_space(g->level));
    for (int i = 0; i < actor->tile_count; i++)
        (void)fprintf(file, "%s%d", lk_usd_comma((size_t)i), actor->tiles[i]);
    (void)fputs("\" />\n  </geominfo>\n", file);
    const shaders made = write_nodes(g);
    write_xml_material(file, "skin_hybrid", &made.hybrid, NULL);
    write_xml_material(file, "skin_displaced", &made.scattering, &made.displacement);
    if (made.subdivided.name[0])
        write_xml_material(file, "skin_subdivided", &made.scattering, &made.subdivided);
    (void)fputs("</materialx>\n", file);
}

static void write_variant(FILE *file, const char *name, const lk_node *surface, const lk_node *height) {
    (void)fprintf(file,
                  "        \"%s\" {\n            over \"Looks\"\n            {\n                over "
                  "\"Skin\"\n                {\n"
                  "                    token outputs:mtlx:surface.connect = <" LK_USD_SKIN
                  "/%s.outputs:out>\n",
                  name, surface->name);
    if (height)
        (void)fprintf(file,
                      "                    token outputs:mtlx:displacement.connect = <" LK_USD_SKIN
                      "/%s.outputs:out>\n",
                      height->name);
    (void)fputs("                }\n            }\n        }\n", file);
}

// A layer of its own, since a build of USD without MaterialX takes these shaders for faults.
static void write_layer(graph *g) {
    const lk_level *level = g->level;
    FILE *file = g->writer.file;
    lk_usd_begin_layer(file, level, "likeness", level->way_to_model.text);
    (void)fprintf(file,
                  "over \"%s\" (\n    variants = {\n        string skin = \"hybrid\"\n    }\n    prepend "
                  "variantSets = \"skin\"\n)\n{\n"
                  "    over \"Looks\"\n    {\n        over \"Skin\" (prepend apiSchemas = "
                  "[\"MaterialXConfigAPI\"])\n        {\n"
                  "            string config:mtlx:version = \"1.39\"\n",
                  &LK_USD_ROOT[1]);
    const shaders made = write_nodes(g);
    (void)fputs("        }\n    }\n    over \"Face\"\n    {\n", file);
    for (const lk_export_patch *patch = level->head->patches;
         patch < level->head->patches + level->head->patch_count; patch++)
        if (patch->tile > 0)
            (void)fprintf(file,
                          "        over \"%s\"\n        {\n            rel material:binding = <" LK_USD_SKIN
                          ">\n        }\n",
                          lk_usd_subset_name(level, *patch).text);
    (void)fputs("    }\n    variantSet \"skin\" = {\n", file);
    write_variant(file, "hybrid", &made.hybrid, NULL);
    write_variant(file, "displaced", &made.scattering, &made.displacement);
    (void)fputs("    }\n}\n", file);
}

static lk_status write_file(graph *g, bool usd, lk_error *err) {
    const lk_level *level = g->level;
    const lk_file_facts facts = {usd ? "the model with the MaterialX skin" : "the MaterialX skin",
                                 level->options->acescg ? "ACEScg" : "linear sRGB",
                                 lk_export_unit_names[level->options->unit]};
    char path[PATH_MAX];
    g->writer = (lk_node_writer){.usd = usd};
    const lk_status status =
        lk_level_create(&g->writer.file, path, level, usd ? "materialx.usda" : "skin.mtlx", facts, err);
    if (status) return status;
    (usd ? write_layer : write_document)(g);
    return lk_file_finish(g->writer.file, path, err);
}

lk_status lk_materialx_write(const lk_level *level, lk_error *err) {
    graph g = {.level = level};
    lk_status status;
    LK_TRY(LK_ALLOCATE(g.shares, LK_MAX_EXPRESSIONS, err));
    LK_TRY(write_file(&g, false, err));
    if (lk_format_is_usd(level->format)) status = write_file(&g, true, err);
done:
    free(g.shares);
    return status;
}
