#include "render/export/formats/nodes.h"

static const struct {
    const char *xml, *usd;
} types[] = {
    {"float", "float"},   {"vector2", "float2"},      {"vector3", "float3"},           {"color3", "color3f"},
    {"BSDF", "token"},    {"surfaceshader", "token"}, {"displacementshader", "token"}, {"string", "string"},
    {"filename", "asset"}};

#define INDENT "                "

const char *lk_node_type_name(lk_node_type type) { return types[type].xml; }

static lk_export_name numbers(const lk_node_input *input) {
    const lk_vec3 v = input->value;
    return lk_export_name_format(input->type == LK_FLOAT     ? "%g"
                                 : input->type == LK_VECTOR2 ? "%g, %g"
                                                             : "%g, %g, %g",
                                 v.x, v.y, v.z);
}

static void write_xml_input(FILE *file, const lk_node_input *input) {
    (void)fprintf(file, "    <input name=\"%s\" type=\"%s\" ", input->name,
                  types[input->from ? input->from->type : input->type].xml);
    if (input->from) {
        (void)fprintf(file, "nodename=\"%s", input->from->name);
    } else if (input->text) {
        (void)fputs("value=\"", file);
        for (const char *at = input->text; *at; at++)
            (void)fprintf(file, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "%c", *at);
    } else {
        (void)fprintf(file, "value=\"%s", numbers(input).text);
    }
    if (input->color_space) (void)fprintf(file, "\" colorspace=\"%s", input->color_space);
    (void)fputs("\" />\n", file);
}

static void write_time_samples(FILE *file, const lk_node_input *input) {
    const lk_level *level = input->animated;
    const size_t stride = (size_t)level->head->actor->shape_count;
    (void)fprintf(file, INDENT "float inputs:%s.timeSamples = {", input->name);
    for (int key = 0; key < level->clip->count; key++)
        (void)fprintf(file, "%s%.10g: %.6g", lk_usd_comma((size_t)key), lk_usd_time_code(level, key),
                      level->clip->weights[(size_t)key * stride + (size_t)input->shape]);
    (void)fputs("}\n", file);
}

static void write_usd_input(FILE *file, const lk_node_input *input) {
    (void)fprintf(file, INDENT "%s inputs:%s", types[input->from ? input->from->type : input->type].usd,
                  input->name);
    if (input->from)
        (void)fprintf(file, ".connect = <" LK_USD_SKIN "/%s.outputs:out>", input->from->name);
    else if (input->text)
        (void)fprintf(file, input->type == LK_FILENAME ? " = @./%s@" : " = \"%s\"", input->text);
    else
        (void)fprintf(file, input->type == LK_FLOAT ? " = %s" : " = (%s)", numbers(input).text);
    if (input->color_space) (void)fprintf(file, " (colorSpace = \"%s\")", input->color_space);
    (void)fputc('\n', file);
    if (input->animated && input->animated->clip->count) write_time_samples(file, input);
}

lk_node lk_node_write(lk_node_writer *writer, const char *category, const char *definition, lk_node_type type,
                      const char *name, const lk_node_input *inputs) {
    FILE *file = writer->file;
    lk_node node = {.type = type};
    (void)snprintf(node.name, sizeof node.name, name ? "%s" : "%s_%d", name ? name : category,
                   ++writer->count);
    if (writer->usd) {
        (void)fprintf(file,
                      "            def Shader \"%s\"\n            {\n" INDENT
                      "uniform token info:id = \"ND_%s%s\"\n",
                      node.name, category, definition);
        for (; inputs->name; inputs++) write_usd_input(file, inputs);
        (void)fprintf(file, INDENT "%s outputs:out\n            }\n", types[type].usd);
    } else {
        (void)fprintf(file, "  <%s name=\"%s\" type=\"%s\" nodedef=\"ND_%s%s\">\n", category, node.name,
                      types[type].xml, category, definition);
        for (; inputs->name; inputs++) write_xml_input(file, inputs);
        (void)fprintf(file, "  </%s>\n", category);
    }
    return node;
}
