#include "render/export/formats/usd.h"

#include "core/file.h"
#include "render/export/formats/usd_rig.h"
#include "render/export/maps/basic.h"

static void write_topology(FILE *file, const lk_polygons *polygons) {
    const size_t corners = lk_polygons_corner_count(polygons);
    (void)fputs("        int[] faceVertexCounts = [", file);
    for (size_t f = 0; f < polygons->face_count; f++)
        (void)fprintf(file, "%s%u", lk_usd_comma(f), polygons->face_starts[f + 1] - polygons->face_starts[f]);
    (void)fputs("]\n        int[] faceVertexIndices = [", file);
    for (size_t c = 0; c < corners; c++)
        (void)fprintf(file, "%s%u", lk_usd_comma(c), polygons->corners[c].vertex);
    (void)fputs("]\n        texCoord2f[] primvars:st = [", file);
    for (size_t i = 0; i < polygons->uv_count; i++)
        (void)fprintf(file, "%s(%.8g, %.8g)", lk_usd_comma(i), polygons->uvs[i].x, polygons->uvs[i].y);
    (void)fputs("] (interpolation = \"faceVarying\")\n        int[] primvars:st:indices = [", file);
    for (size_t c = 0; c < corners; c++)
        (void)fprintf(file, "%s%u", lk_usd_comma(c), polygons->corners[c].uv);
    (void)fputs("]\n", file);
}

// With the bitangent's sign in w, as UsdPreviewSurface's specification has them.
static void write_tangents(FILE *file, const lk_export_head *head) {
    const lk_polygons *polygons = &head->actor->head.polygons;
    (void)fputs("        float4[] primvars:tangents = [", file);
    for (size_t i = 0, next = 0; i < 3 * polygons->mesh.triangle_count; i++) {
        if (polygons->triangle_corners[i] != next)
            continue; // a fan meets each corner for the first time in order
        const lk_tangent t = head->space.tangents[i];
        (void)fprintf(file, "%s(%.5f, %.5f, %.5f, %g)", lk_usd_comma(next++), t.direction.x, t.direction.y,
                      t.direction.z, t.sign);
    }
    (void)fputs("] (interpolation = \"faceVarying\")\n", file);
}

// Each tile has its own, since neither OpenUSD's checker nor viewers on telephones follow <UDIM> in a preview
// material.
static lk_export_name material_path(const lk_level *level, lk_export_patch patch) {
    if (patch.tile < 0)
        return lk_export_name_format(LK_USD_LOOKS "/Part_%s", lk_usd_subset_name(level, patch).text);
    return lk_export_name_format(patch.tile ? LK_USD_SKIN "_%d" : LK_USD_SKIN,
                                 level->head->actor->tiles[patch.tile]);
}

static void write_subset(FILE *file, const lk_level *level, int index) {
    const lk_export_head *head = level->head;
    (void)fprintf(
        file,
        "\n        def GeomSubset \"%s\" (prepend apiSchemas = [\"MaterialBindingAPI\"])\n        {\n"
        "            uniform token elementType = \"face\"\n            uniform token familyName = "
        "\"materialBind\"\n"
        "            rel material:binding = <%s>\n            int[] indices = [",
        lk_usd_subset_name(level, head->patches[index]).text,
        material_path(level, head->patches[index]).text);
    for (size_t f = 0, written = 0; f < head->actor->head.polygons.face_count; f++)
        if (head->face_patches[f] == index) (void)fprintf(file, "%s%zu", lk_usd_comma(written++), f);
    (void)fputs("]\n        }\n", file);
}

static void write_mesh(FILE *file, const lk_level *level) {
    const lk_template *head = &level->head->actor->head;
    const lk_mesh *mesh = &head->polygons.mesh;
    lk_vec3 box[2] = {mesh->positions_mm[0], mesh->positions_mm[0]};
    for (const lk_vec3 *p = mesh->positions_mm; p < mesh->positions_mm + mesh->vertex_count; p++) {
        box[0] = (lk_vec3){lk_min(box[0].x, p->x), lk_min(box[0].y, p->y), lk_min(box[0].z, p->z)};
        box[1] = (lk_vec3){lk_max(box[1].x, p->x), lk_max(box[1].y, p->y), lk_max(box[1].z, p->z)};
    }
    (void)fprintf(file,
                  "    def Mesh \"Face\" (prepend apiSchemas = [\"MaterialBindingAPI\"%s])\n    {\n"
                  "        uniform token subdivisionScheme = \"none\"\n        uniform token "
                  "faceVaryingLinearInterpolation = \"all\"\n"
                  "        uniform token subsetFamily:materialBind:familyType = \"partition\"\n        rel "
                  "material:binding = <" LK_USD_SKIN ">\n",
                  lk_level_has_rig(level) ? ", \"SkelBindingAPI\"" : "");
    lk_usd_vectors(file, "        float3[] extent", box, 2, NULL, 1 / level->unit_mm);
    lk_usd_vectors(file, "\n        point3f[] points", mesh->positions_mm, mesh->vertex_count, NULL,
                   1 / level->unit_mm);
    lk_usd_vectors(file, "\n        normal3f[] normals", level->head->space.normals, mesh->vertex_count, NULL,
                   1);
    (void)fputs(" (interpolation = \"vertex\")\n", file);
    write_topology(file, &head->polygons);
    write_tangents(file, level->head);
    if (lk_level_has_rig(level)) lk_usd_write_binding(file, level);
    for (int i = 0; i < level->head->patch_count; i++) write_subset(file, level, i);
    (void)fputs("    }\n", file);
}

// Leaves the surface shader open, for its inputs.
static void begin_material(FILE *file, const char *path) {
    (void)fprintf(file,
                  "        def Material \"%s\"\n        {\n            token outputs:surface.connect = "
                  "<%s/Preview.outputs:surface>\n"
                  "            def Shader \"UV\"\n            {\n                uniform token info:id = "
                  "\"UsdPrimvarReader_float2\"\n"
                  "                string inputs:varname = \"st\"\n                float2 outputs:result\n   "
                  "         }\n"
                  "            def Shader \"Preview\"\n            {\n                uniform token info:id "
                  "= \"UsdPreviewSurface\"\n"
                  "                token outputs:surface\n",
                  path + sizeof LK_USD_LOOKS, path);
}

typedef struct {
    const char *name, *color_space;
    const char *more; // properties
} texture_node;

// Closes the shader before it, and leaves itself open.
static void add_texture(FILE *file, const char *material, texture_node node, const char *reach,
                        const char *picture) {
    (void)fprintf(
        file,
        "            }\n            def Shader \"%s\"\n            {\n                uniform token info:id "
        "= \"UsdUVTexture\"\n"
        "                asset inputs:file = @./%s%s@\n                token inputs:sourceColorSpace = "
        "\"%s\"\n"
        "                token inputs:wrapS = \"repeat\"\n                token inputs:wrapT = \"repeat\"\n"
        "                float2 inputs:st.connect = <%s/UV.outputs:result>\n%s",
        node.name, reach, picture, node.color_space, material, node.more);
}

#define LINE(text) "                " text "\n"

static const texture_node color_node = {"Color", "sRGB", LINE("float3 outputs:rgb")};

static void write_skin_material(FILE *file, const lk_level *level, int tile, const char *reach) {
    static const texture_node normal_node = {"Normal", "raw",
                                             LINE("float4 inputs:scale = (2, 2, 2, 1)")
                                                 LINE("float4 inputs:bias = (-1, -1, -1, 0)")
                                                     LINE("float3 outputs:rgb")};
    // The index of refraction, along its tangent at skin's usual reflectance.
    static const texture_node packed_node = {
        "Packed", "raw",
        LINE("float4 inputs:scale = (1, 1, 0.69, 1)") LINE("float4 inputs:bias = (0, 0, 1.16, 0)")
            LINE("float outputs:r") LINE("float outputs:g") LINE("float outputs:b")};
    static const char *const wires[][2] = {{"color3f inputs:diffuseColor", "Color.outputs:rgb"},
                                           {"normal3f inputs:normal", "Normal.outputs:rgb"},
                                           {"float inputs:occlusion", "Packed.outputs:r"},
                                           {"float inputs:roughness", "Packed.outputs:g"},
                                           {"float inputs:ior", "Packed.outputs:b"}};
    const lk_export_name path = material_path(level, (lk_export_patch){.tile = tile});
    begin_material(file, path.text);
    for (size_t i = 0; i < sizeof wires / sizeof *wires; i++)
        (void)fprintf(file, LINE("%s.connect = <%s/%s>"), wires[i][0], path.text, wires[i][1]);
    add_texture(file, path.text, color_node, reach,
                lk_level_map_name(level, LK_BASIC_COLOR, tile, "png").text);
    add_texture(file, path.text, normal_node, reach,
                lk_level_map_name(level, LK_BASIC_NORMAL, tile, "png").text);
    add_texture(file, path.text, packed_node, reach,
                lk_level_map_name(level, LK_BASIC_PACKED, tile, "png").text);
    (void)fputs("            }\n        }\n", file);
}

static void write_plain_material(FILE *file, const lk_level *level, int index, const char *reach) {
    const lk_head_part *part = &level->head->actor->head.parts[index];
    const lk_export_name path = material_path(level, (lk_export_patch){index, -1});
    begin_material(file, path.text);
    (void)fprintf(file,
                  LINE("float inputs:roughness = %g") LINE("color3f inputs:diffuseColor = (%g, %g, %g)"),
                  sqrtf(part->roughness), part->color.x, part->color.y, part->color.z);
    if (part->clear)
        (void)fputs(LINE("float inputs:opacity = 0") LINE("float inputs:opacityThreshold = 0.5"), file);
    if (part->texture[0]) {
        (void)fprintf(file, LINE("color3f inputs:diffuseColor.connect = <%s/Color.outputs:rgb>"), path.text);
        add_texture(file, path.text, color_node, reach, lk_basic_part_picture(index).text);
    }
    (void)fputs("            }\n        }\n", file);
}

lk_status lk_usd_write(const char *path, const lk_level *level, const char *reach, const char *comment,
                       lk_error *err) {
    const lk_export_head *head = level->head;
    FILE *file;
    lk_status status = lk_file_create(&file, path, err);
    if (status) return status;
    lk_usd_begin_layer(file, level, comment, NULL);
    (void)fprintf(file, "def %s \"%s\" (kind = \"component\")\n{\n",
                  lk_level_has_rig(level) ? "SkelRoot" : "Xform", &LK_USD_ROOT[1]);
    write_mesh(file, level);
    if (lk_level_has_rig(level)) status = lk_usd_write_rig(file, level, err);
    (void)fputs("\n    def Scope \"Looks\"\n    {\n", file);
    for (int tile = 0; tile < head->actor->tile_count; tile++) write_skin_material(file, level, tile, reach);
    for (const lk_export_patch *patch = head->patches; patch < head->patches + head->patch_count; patch++)
        if (patch->tile < 0) write_plain_material(file, level, patch->part, reach);
    (void)fputs("    }\n}\n", file);
    if (!status) return lk_file_finish(file, path, err);
    (void)fclose(file);
    return status;
}
