#include "render/comp/graph.h"

#include "core/formats/known_keys.h"
#include "core/formats/timing.h"
#include "core/memory.h"
#include "render/comp/changes.h"
#include "render/comp/ops/table.h"
#include "render/footage/footage.h"

#include <string.h>

enum { PARAM_LISTS = 4, MAX_KEYS = 40 };

#define COMMON(field, what) LK_PARAM_OF(lk_node_common, field, what)

static const char *const mask_channels[] = {"r", "g", "b", "a", "luminance", NULL};
static const lk_param mask_params[] = {{COMMON(mix, NUMBERS), LK_RANGE(1, 0, 1)},
                                       {COMMON(mask_channel, CHOICE), .initial = 3, .choices = mask_channels},
                                       {COMMON(mask_invert, FLAG), .initial = 0},
                                       {0}};
static const lk_param shutter_params[] = {
    {COMMON(shutter, SHUTTER), .initial = 0}, {COMMON(samples, WHOLE), LK_RANGE(16, 1, 256)}, {0}};
static const lk_param measure_params[] = {
    {COMMON(measure_frame, WHOLE), LK_RANGE(-1, 0, LK_FOOTAGE_MAX_FRAME)},
    {COMMON(each_frame, FLAG), .initial = 0},
    {0}};

const lk_op_input *lk_node_input(const lk_node *node, int index) {
    static const lk_op_input mask = {.name = "mask", .optional = true}, none = {0};
    return index < LK_OP_INPUTS ? &node->op->inputs[index] : node->op->masked ? &mask : &none;
}

lk_status lk_node_blame(const lk_node *node, lk_status status, lk_error *err) {
    if (status && status != LK_CANCELLED) lk_json_set_error(node->source, err, "%s", err->message);
    return status;
}

static lk_status read_op(lk_node *node, lk_error *err) {
    const char *names[LK_OP_COUNT];
    for (int i = 0; i < LK_OP_COUNT; i++) names[i] = lk_ops[i]->name;
    int index;
    lk_status status = lk_json_object(node->source, NULL, err);
    if (!status) status = lk_json_choice(&index, lk_json_key(node->source, "op"), names, LK_OP_COUNT, err);
    if (!status) node->op = lk_ops[index];
    return status;
}

static lk_status read_inputs(lk_node *node, const lk_graph *graph, lk_error *err) {
    for (int i = 0; i <= LK_MASK_INPUT; i++) {
        const lk_op_input *input = lk_node_input(node, i);
        if (!input->name) continue;
        const lk_json field = lk_json_key(node->source, input->name);
        if (!field.value && input->optional) continue;
        if (!json_is_string(field.value))
            return lk_json_fail(node->source, err, "needs \"%s\", the name of another node", input->name);
        const char *name = json_string_value(field.value);
        for (int k = 0; k < graph->count; k++)
            if (!strcmp(graph->nodes[k].name, name)) node->inputs[i] = &graph->nodes[k];
        if (!node->inputs[i]) return lk_json_fail(field, err, "there is no node \"%.200s\"", name);
        if (node->inputs[i]->op == &lk_op_write)
            return lk_json_fail(field, err, "\"%s\" writes a file, and gives no picture", name);
    }
    return LK_OK;
}

static lk_status read_node(lk_node *node, const lk_graph *graph, lk_error *err) {
    const lk_op *op = node->op;
    const lk_param *lists[PARAM_LISTS] = {op->params, op->masked ? mask_params : NULL,
                                          op->moves ? shutter_params : NULL,
                                          op->measure ? measure_params : NULL};
    const char *known[MAX_KEYS] = {"op"};
    int count = 1;
    for (int i = 0; i <= LK_MASK_INPUT; i++)
        if (lk_node_input(node, i)->name) known[count++] = lk_node_input(node, i)->name;
    for (int i = 0; i < PARAM_LISTS; i++)
        for (const lk_param *param = lists[i]; param && param->name; param++) known[count++] = param->name;
    lk_status status;
    LK_TRY(lk_json_known_keys(node->source, known, err));
    LK_TRY(read_inputs(node, graph, err));
    LK_TRY(LK_ALLOCATE(node->values, count, err));
    node->settings = lk_allocate(op->settings_bytes, 1, err);
    if (!node->settings) return LK_NO_MEMORY;
    for (int i = 0; i < PARAM_LISTS; i++)
        for (const lk_param *param = lists[i]; param && param->name; param++)
            LK_TRY(lk_param_read(&node->values[node->value_count++], param,
                                 i ? &node->common : node->settings, node->source, err));
done:
    return status;
}

// The nodes that the search is within, the innermost first.
typedef struct trail {
    const lk_node *node;
    const struct trail *outer;
} trail;

static lk_status refuse_cycle(const lk_node *node, const trail *within, lk_error *err) {
    char names[2048] = "";
    for (; within && within->node != node; within = within->outer)
        (void)snprintf(names + strlen(names), sizeof names - strlen(names), " -> %s", within->node->name);
    return lk_json_fail(node->source, err, "feeds itself, in the cycle %s%s -> %s", node->name, names,
                        node->name);
}

static lk_status place(lk_node ***next, lk_node *node, const trail *within, lk_error *err) {
    if (!node || node->sorting == LK_NODE_PLACED) return LK_OK;
    if (node->sorting == LK_NODE_OPEN) return refuse_cycle(node, within, err);
    node->sorting = LK_NODE_OPEN;
    lk_status status = LK_OK;
    for (int i = 0; !status && i <= LK_MASK_INPUT; i++)
        status = place(next, node->inputs[i], &(trail){node, within}, err);
    node->sorting = LK_NODE_PLACED;
    *(*next)++ = node;
    return status;
}

static lk_status read_nodes(lk_graph *graph, lk_json nodes, lk_error *err) {
    lk_status status;
    LK_TRY(LK_ALLOCATE(graph->nodes, json_object_size(nodes.value), err));
    LK_TRY(LK_ALLOCATE(graph->order, json_object_size(nodes.value), err));
    for (void *at = json_object_iter(nodes.value); at; at = json_object_iter_next(nodes.value, at)) {
        lk_node *node = &graph->nodes[graph->count++];
        node->name = json_object_iter_key(at), node->source = lk_json_key(nodes, node->name);
        if (!*node->name || strlen(node->name) > LK_NODE_MAX_NAME)
            return lk_json_fail(node->source, err, "a node's name has 1 to %d bytes", LK_NODE_MAX_NAME);
        LK_TRY(read_op(node, err));
    }
    for (int i = 0; i < graph->count; i++) LK_TRY(read_node(&graph->nodes[i], graph, err));
    // From the results back, so that each branch is finished, and its pictures given back, before the next is
    // begun.
    lk_node **next = graph->order;
    for (int i = 0; i < graph->count; i++)
        if (graph->nodes[i].op == &lk_op_write) LK_TRY(place(&next, &graph->nodes[i], NULL, err));
    for (int i = 0; i < graph->count; i++) LK_TRY(place(&next, &graph->nodes[i], NULL, err));
done:
    return status;
}

lk_status lk_graph_read(lk_graph *out, const char *path, const lk_comp_order *order, lk_error *err) {
    *out = (lk_graph){.frames = {-1, -1}};
    lk_status status;
    LK_TRY(lk_json_load(&out->root, path, LK_GRAPH_FORMAT, 1, err));
    const lk_json nodes = lk_json_key(out->root, "nodes");
    LK_TRY(lk_json_known_keys(out->root, LK_NAMES("format", "version", "frames", "nodes"), err));
    LK_TRY(lk_timing_read_frames(&out->frames[0], &out->frames[1], &out->rate,
                                 lk_json_key(out->root, "frames"), err));
    LK_TRY(lk_json_object(nodes, NULL, err));
    if (!json_object_size(nodes.value) || json_object_size(nodes.value) > LK_GRAPH_MAX_NODES)
        return lk_json_fail(nodes, err, "there are %zu, expected 1 to %d", json_object_size(nodes.value),
                            LK_GRAPH_MAX_NODES);
    LK_TRY(lk_changes_apply(nodes, order, err));
    status = read_nodes(out, nodes, err);
done:
    return status;
}

void lk_graph_free(lk_graph *graph) {
    for (int i = 0; i < graph->count; i++) {
        lk_node *node = &graph->nodes[i];
        if (node->settings && node->op->release) node->op->release(node->settings);
        for (int k = 0; k < node->value_count; k++) lk_param_free(&node->values[k]);
        free(node->values);
        free(node->settings);
    }
    free(graph->nodes);
    free((void *)graph->order);
    lk_pool_free(&graph->pool);
    lk_json_free(&graph->root);
    *graph = (lk_graph){0};
}
