#include "render/export/formats/usd_rig.h"

#include "core/memory.h"

#include <string.h>

#define SKELETON LK_USD_ROOT "/Skeleton"

static bool is_between_of(const lk_blendshape *shape, int driver) {
    return shape->drive == LK_DRIVE_BETWEEN && shape->drivers[0] == driver;
}

static int count_peaks(const lk_actor *actor, int driver, float weight) {
    int count = weight == 0 || weight == 1;
    for (const lk_blendshape *s = actor->shapes; s < actor->shapes + actor->shape_count; s++)
        count += is_between_of(s, driver) && s->span[1] == weight;
    return count;
}

// USD goes linearly from one in-between to the next. Those of a control that rise or fall anywhere else stay
// shapes of their own.
static bool is_nested(const lk_actor *actor, int shape) {
    if (actor->shapes[shape].drive != LK_DRIVE_BETWEEN) return false;
    const int driver = actor->shapes[shape].drivers[0];
    for (const lk_blendshape *s = actor->shapes; s < actor->shapes + actor->shape_count; s++)
        for (int k = 0; is_between_of(s, driver) && k < 3; k++)
            if (count_peaks(actor, driver, s->span[k]) != 1 || s->span[k] < 0 || s->span[k] > 1) return false;
    return true;
}

// The shapes that are prims. Gives their count.
static int list_prims(int shapes[LK_MAX_BLENDSHAPES], const lk_actor *actor) {
    int count = 0;
    for (int s = 0; s < actor->shape_count; s++)
        if (!is_nested(actor, s)) shapes[count++] = s;
    return count;
}

static void write_names(FILE *file, const char *declaration, const lk_actor *actor, const int *shapes,
                        int count) {
    (void)fprintf(file, "%s = [", declaration);
    for (int i = 0; i < count; i++)
        (void)fputs(lk_usd_comma((size_t)i), file), lk_word_quote(file, actor->shapes[shapes[i]].name);
    (void)fputs("]\n", file);
}

static void write_joint_shares(FILE *file, const lk_export_head *head, bool weights) {
    (void)fprintf(file, "        %s = [",
                  weights ? "float[] primvars:skel:jointWeights" : "int[] primvars:skel:jointIndices");
    for (size_t v = 0; v < head->actor->head.polygons.mesh.vertex_count; v++) {
        const lk_holders holders = lk_vertex_holders(head->actor, v);
        for (size_t k = 0; k < LK_HOLDER_COUNT; k++)
            (void)fprintf(file, "%s%.7g", lk_usd_comma(v + k),
                          weights ? holders.weights[k] : (float)holders.joints[k]);
    }
    (void)fprintf(file,
                  "] (\n            elementSize = %d\n            interpolation = \"vertex\"\n        )\n",
                  LK_HOLDER_COUNT);
}

void lk_usd_write_binding(FILE *file, const lk_level *level) {
    const lk_actor *actor = level->head->actor;
    int shapes[LK_MAX_BLENDSHAPES];
    const int count = list_prims(shapes, actor);
    (void)fputs("        rel skel:skeleton = <" SKELETON ">\n"
                "        matrix4d primvars:skel:geomBindTransform = ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, "
                "0), (0, 0, 0, 1))\n",
                file);
    write_joint_shares(file, level->head, false);
    write_joint_shares(file, level->head, true);
    if (!count) return;
    write_names(file, "        uniform token[] skel:blendShapes", actor, shapes, count);
    (void)fputs("        rel skel:blendShapeTargets = [", file);
    for (int i = 0; i < count; i++)
        (void)fprintf(file, "%s<" LK_USD_ROOT "/Shapes/%s>", lk_usd_comma((size_t)i),
                      lk_word_identifier(actor->shapes[shapes[i]].name).text);
    (void)fputs("]\n", file);
    for (const lk_blendshape *shape = actor->shapes; shape < actor->shapes + actor->shape_count; shape++) {
        if (level->options->use != LK_FOR_FILM || shape->expression < 0 || !shape->map_shares) continue;
        (void)fprintf(file, "        float[] primvars:%s = [", lk_usd_share_primvar(shape).text);
        for (size_t v = 0; v < actor->head.polygons.mesh.vertex_count; v++)
            (void)fprintf(file, "%s%.4g", lk_usd_comma(v), shape->map_shares[v]);
        (void)fputs("] (interpolation = \"vertex\")\n", file);
    }
}

static void write_joint_path(FILE *file, int joint) {
    if (joint) write_joint_path(file, lk_joint_parents[joint]), (void)fputc('/', file);
    (void)fputs(lk_joint_names[joint], file);
}

static void write_joint_paths(FILE *file, const char *indent) {
    (void)fprintf(file, "%suniform token[] joints = [", indent);
    for (int j = 0; j < LK_JOINT_COUNT; j++)
        (void)fputs(j ? "\", \"" : "\"", file), write_joint_path(file, j);
    (void)fputs("\"]\n", file);
}

static void write_transforms(FILE *file, const lk_level *level, bool bind) {
    const lk_actor *actor = level->head->actor;
    (void)fprintf(file, "        uniform matrix4d[] %s = [", bind ? "bindTransforms" : "restTransforms");
    for (int j = 0; j < LK_JOINT_COUNT; j++) {
        const lk_vec3 at =
            lk_scale(bind ? actor->joints_mm[j] : lk_joint_offset_mm(actor, j), 1 / level->unit_mm);
        (void)fprintf(file, "%s((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (%.7g, %.7g, %.7g, 1))",
                      lk_usd_comma((size_t)j), at.x, at.y, at.z);
    }
    (void)fputs("]\n", file);
}

enum { TRANSLATIONS, ROTATIONS, WEIGHTS, CHANNEL_COUNT };

// At rest if `key` is -1.
static void write_sample(FILE *file, const lk_level *level, int channel, int key, const int *shapes,
                         int count) {
    const lk_actor *actor = level->head->actor;
    const lk_clip *clip = level->clip;
    (void)fputc('[', file);
    for (int i = 0; i < (channel == WEIGHTS ? count : LK_JOINT_COUNT); i++) {
        (void)fputs(lk_usd_comma((size_t)i), file);
        if (channel == WEIGHTS) {
            (void)fprintf(
                file, "%.6g",
                key < 0 ? 0 : clip->weights[(size_t)key * (size_t)actor->shape_count + (size_t)shapes[i]]);
        } else if (channel == ROTATIONS) {
            const lk_rotation turn = key < 0 ? lk_unmoved.rotation : clip->joints[key].turns[i];
            (void)fprintf(file, "(%.7g, %.7g, %.7g, %.7g)", turn.w, turn.axis.x, turn.axis.y, turn.axis.z);
        } else {
            const lk_vec3 at = lk_scale(
                i || key < 0 ? lk_joint_offset_mm(actor, i) : clip->joints[key].root_mm, 1 / level->unit_mm);
            (void)fprintf(file, "(%.7g, %.7g, %.7g)", at.x, at.y, at.z);
        }
    }
    (void)fputc(']', file);
}

static void write_skeleton(FILE *file, const lk_level *level, const int *shapes, int count) {
    static const char *const channels[] = {"float3[] translations", "quatf[] rotations",
                                           "float[] blendShapeWeights"};
    (void)fputs("\n    def Skeleton \"Skeleton\" (prepend apiSchemas = [\"SkelBindingAPI\"])\n    {\n", file);
    write_joint_paths(file, "        ");
    write_transforms(file, level, true);
    write_transforms(file, level, false);
    (void)fputs("        rel skel:animationSource = <" SKELETON
                "/Performance>\n\n        def SkelAnimation \"Performance\"\n        {\n",
                file);
    write_joint_paths(file, "            ");
    write_names(file, "            uniform token[] blendShapes", level->head->actor, shapes, count);
    (void)fputs("            half3[] scales = [", file);
    for (size_t j = 0; j < LK_JOINT_COUNT; j++) (void)fprintf(file, "%s(1, 1, 1)", lk_usd_comma(j));
    (void)fputs("]\n", file);
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        (void)fprintf(file, "            %s = ", channels[channel]);
        write_sample(file, level, channel, -1, shapes, count);
        if (level->clip->count) (void)fprintf(file, "\n            %s.timeSamples = {", channels[channel]);
        for (int key = 0; key < level->clip->count; key++) {
            (void)fprintf(file, "\n                %.10g: ", lk_usd_time_code(level, key));
            write_sample(file, level, channel, key, shapes, count);
            (void)fputc(',', file);
        }
        (void)fputs(level->clip->count ? "\n            }\n" : "\n", file);
    }
    (void)fputs("        }\n    }\n", file);
}

typedef struct {
    lk_vec3 *offsets_mm, *positions_mm, *turns;
    bool *moved;
} shape_memory;

// All that the prim `shape` adds at the peak of its in-between `at`, or at a weight of 1 if that is the shape
// itself.
static void find_offsets(const shape_memory *m, const lk_export_head *head, int shape, int at) {
    const lk_actor *actor = head->actor;
    const size_t count = actor->head.polygons.mesh.vertex_count;
    lk_actor_pose pose = lk_actor_at_rest;
    float weights[LK_MAX_BLENDSHAPES] = {0};
    pose.weights[shape] = actor->shapes[at].span[1];
    if (at == shape)
        weights[shape] = 1;
    else
        lk_actor_weights(weights, actor, &pose);
    memset(m->offsets_mm, 0, count * sizeof(lk_vec3));
    for (int s = 0; s < actor->shape_count; s++)
        for (size_t v = 0; weights[s] != 0 && v < count; v++)
            m->offsets_mm[v] = lk_add_scaled(m->offsets_mm[v], actor->shapes[s].offsets_mm[v], weights[s]);
    lk_export_head_shift(m->positions_mm, m->turns, head, m->offsets_mm);
}

static void write_shape(FILE *file, const lk_level *level, int shape, const shape_memory *m) {
    const lk_actor *actor = level->head->actor;
    const size_t count = actor->head.polygons.mesh.vertex_count;
    int stops[LK_MAX_BLENDSHAPES] = {shape}, stop_count = 1;
    for (int s = 0; s < actor->shape_count; s++)
        if (is_between_of(&actor->shapes[s], shape) && is_nested(actor, s)) stops[stop_count++] = s;
    for (size_t v = 0; v < count; v++) m->moved[v] = !v; // an empty list would stand for every vertex
    for (int i = 0; i < stop_count; i++) {
        find_offsets(m, level->head, shape, stops[i]);
        for (size_t v = 0; v < count; v++)
            m->moved[v] |= lk_length(m->offsets_mm[v]) + lk_length(m->turns[v]) > 0;
    }
    (void)fprintf(file,
                  "        def BlendShape \"%s\"\n        {\n            uniform int[] pointIndices = [0",
                  lk_word_identifier(actor->shapes[shape].name).text);
    for (size_t v = 1; v < count; v++)
        if (m->moved[v]) (void)fprintf(file, ", %zu", v);
    (void)fputs("]", file);
    for (int i = 0; i < stop_count; i++) {
        const lk_word name = lk_word_identifier(actor->shapes[stops[i]].name);
        const char *const start = "\n            uniform vector3f[] ";
        if (stop_count > 1) find_offsets(m, level->head, shape, stops[i]);
        lk_usd_vectors(file,
                       lk_export_name_format(i ? "%sinbetweens:%s" : "%soffsets", start, name.text).text,
                       m->offsets_mm, count, m->moved, 1 / level->unit_mm);
        if (i) (void)fprintf(file, " (weight = %.7g)", actor->shapes[stops[i]].span[1]);
        lk_usd_vectors(
            file,
            lk_export_name_format(i ? "%sinbetweens:%s:normalOffsets" : "%snormalOffsets", start, name.text)
                .text,
            m->turns, count, m->moved, 1);
    }
    (void)fputs("\n        }\n", file);
}

lk_status lk_usd_write_rig(FILE *file, const lk_level *level, lk_error *err) {
    const size_t vertices = level->head->actor->head.polygons.mesh.vertex_count;
    int shapes[LK_MAX_BLENDSHAPES];
    const int count = list_prims(shapes, level->head->actor);
    shape_memory m = {0};
    lk_status status;
    LK_TRY(LK_ALLOCATE(m.offsets_mm, 3 * vertices, err));
    LK_TRY(LK_ALLOCATE(m.moved, vertices, err));
    m.positions_mm = m.offsets_mm + vertices, m.turns = m.positions_mm + vertices;
    write_skeleton(file, level, shapes, count);
    (void)fputs("\n    def Scope \"Shapes\"\n    {\n", file);
    for (int i = 0; i < count; i++) {
        LK_TRY(lk_job_check(level->job, err));
        write_shape(file, level, shapes[i], &m);
    }
    (void)fputs("    }\n", file);
done:
    free(m.offsets_mm), free(m.moved);
    return status;
}
