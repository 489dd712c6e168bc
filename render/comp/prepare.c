#include "render/comp/prepare.h"

#include "render/comp/evaluate.h"
#include "render/comp/ops/table.h"

#include <string.h>

static void widen_range(lk_node_facts *facts, const lk_node_facts *other) {
    if (other->last_frame < 0) return;
    facts->first_frame =
        facts->last_frame < 0 ? other->first_frame : lk_min_int(facts->first_frame, other->first_frame);
    facts->last_frame = lk_max_int(facts->last_frame, other->last_frame);
}

static void inherit(lk_node *node, const lk_graph *graph) {
    lk_node_facts *facts = &node->facts;
    *facts = (lk_node_facts){.pixel_aspect = 1, .last_frame = -1, .rate = graph->rate};
    node->first_whole_frame = graph->frames[0];
    for (int i = 0; i <= LK_MASK_INPUT; i++) {
        if (!node->inputs[i]) continue;
        const lk_node_facts *input = &node->inputs[i]->facts;
        if (!facts->width || lk_node_input(node, i)->use == LK_FOR_FORMAT)
            facts->width = input->width, facts->height = input->height,
            facts->pixel_aspect = input->pixel_aspect;
        if (facts->rate <= 0) facts->rate = input->rate;
        node->first_whole_frame = lk_max_int(node->first_whole_frame, node->inputs[i]->first_whole_frame);
        if (lk_node_input(node, i)->use == LK_FOR_FORMAT || lk_node_reads(node, i)) widen_range(facts, input);
        if (lk_node_reads(node, i)) facts->stereo |= input->stereo, facts->varies |= input->varies;
    }
    for (int i = 0; i < node->value_count; i++) {
        facts->stereo |= node->values[i].per_eye, facts->varies |= lk_param_varies(&node->values[i]);
        lk_param_set_time(&node->values[i], 0, 0);
    }
}

// A track from a proxy, or from other footage, would put everything in the wrong place.
static lk_status check_tracks(const lk_node *node, lk_error *err) {
    const lk_node_facts *own = &node->facts, *input = node->inputs[0] ? &node->inputs[0]->facts : own;
    for (int i = 0; i < 2 * node->value_count; i++) {
        const lk_track2d *track = &node->values[i / 2].tracks[i % 2];
        if (track->width && (track->width != own->width || track->height != own->height) &&
            (track->width != input->width || track->height != input->height))
            return lk_fail(err, LK_BAD_INPUT, "is %dx%d pixels, but its track was made on %dx%d", own->width,
                           own->height, track->width, track->height);
    }
    return LK_OK;
}

static lk_status prepare_node(lk_node *node, const lk_graph *graph, lk_error *err) {
    const lk_node_facts *inputs[LK_OP_INPUTS + 1], *own = &node->facts;
    for (int i = 0; i <= LK_MASK_INPUT; i++) inputs[i] = node->inputs[i] ? &node->inputs[i]->facts : NULL;
    inherit(node, graph);
    const lk_status status =
        node->op->prepare ? node->op->prepare(&node->facts, node->settings, inputs, err) : LK_OK;
    if (status) return status;
    if (own->last_frame >= 0) node->first_whole_frame = lk_max_int(node->first_whole_frame, own->first_frame);
    for (int i = 0; i <= LK_MASK_INPUT; i++) {
        if (!inputs[i]) continue;
        if (!lk_node_input(node, i)->any_size &&
            (inputs[i]->width != own->width || inputs[i]->height != own->height))
            return lk_fail(err, LK_BAD_INPUT,
                           "is %dx%d pixels, but its %s, \"%s\", is %dx%d; reformat one of them", own->width,
                           own->height, lk_node_input(node, i)->name, node->inputs[i]->name, inputs[i]->width,
                           inputs[i]->height);
        node->inputs[i]->kept |= lk_node_reads(node, i) && own->varies && !inputs[i]->varies;
    }
    return check_tracks(node, err);
}

lk_status lk_graph_prepare(lk_graph *graph, lk_error *err) {
    // The order begins with what leads to the write nodes, and so that part ends with the last of them.
    int count = graph->count;
    while (count && graph->order[count - 1]->op != &lk_op_write) count--;
    if (!count)
        return lk_json_fail(graph->root, err,
                            "no node writes; add a \"write\" node, or name an output with -o");
    lk_node_facts all = {.first_frame = 1, .last_frame = -1};
    for (int i = 0; i < count; i++) {
        lk_node *node = graph->order[i];
        const lk_status status = lk_node_blame(node, prepare_node(node, graph, err), err);
        if (status) return status;
        if (node->op == &lk_op_write) widen_range(&all, &node->facts);
    }
    int *frames = graph->frames;
    if (frames[0] < 0) frames[0] = frames[1] < 0 ? all.first_frame : lk_min_int(all.first_frame, frames[1]);
    if (frames[1] < 0) frames[1] = lk_max_int(all.last_frame, frames[0]);
    for (int i = 0; i < count; i++)
        if (graph->order[i]->first_whole_frame < 0) graph->order[i]->first_whole_frame = graph->frames[0];
    return LK_OK;
}

static lk_status check_against(const lk_node *other, const char *path, int frame, lk_error *err) {
    if (other->op == &lk_op_read && lk_footage_holds(lk_read_footage(other->settings), path))
        return lk_fail(err, LK_BAD_INPUT, "%s: is footage that \"%s\" reads; choose another name", path,
                       other->name);
    lk_frame_files files;
    if (other->op != &lk_op_write || lk_delivery_name(&files, lk_write_delivery(other->settings), frame, err))
        return LK_OK;
    for (int i = 0; i < files.count; i++)
        if (!strcmp(files.paths[i], path))
            return lk_fail(err, LK_BAD_INPUT, "%s: is written by \"%s\" too", path, other->name);
    return LK_OK;
}

static lk_status check_output(const lk_graph *graph, const lk_node *node, int frame, bool is_first,
                              lk_error *err) {
    const lk_delivery *delivery = lk_write_delivery(node->settings);
    lk_frame_files files;
    lk_status status;
    if (!is_first && lk_delivery_is_video(delivery)) return LK_OK;
    LK_TRY(lk_delivery_name(&files, delivery, frame, err));
    if (!is_first && !lk_delivery_is_numbered(delivery))
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: holds one frame; choose that with --frames, or use a name such as shot.####.exr",
                       files.paths[0]);
    for (const lk_node *other = graph->nodes; other < graph->nodes + graph->count; other++)
        for (int i = 0; other != node && other->facts.width && i < files.count; i++)
            LK_TRY(check_against(other, files.paths[i], frame, err));
    status = lk_delivery_check(delivery, frame, err);
done:
    return status;
}

static lk_status check_node(const lk_graph *graph, const lk_node *node, int frame, bool is_first,
                            lk_error *err) {
    if (node->op == &lk_op_write) return check_output(graph, node, frame, is_first, err);
    lk_status status = LK_OK;
    if (!is_first && !node->facts.varies) return LK_OK;
    for (int i = 0; i < node->value_count; i++) LK_TRY(lk_param_check_frame(&node->values[i], frame, err));
    for (int eye = 0; node->op->check_frame && eye <= node->facts.stereo; eye++) {
        for (int i = 0; i < node->value_count; i++) lk_param_set_time(&node->values[i], frame, eye);
        LK_TRY(node->op->check_frame(node->settings, frame, err));
    }
done:
    return status;
}

lk_status lk_graph_check_frame(lk_graph *graph, int frame, bool is_first, lk_error *err) {
    lk_status status = LK_OK;
    lk_graph_want_outputs(graph);
    for (int i = 0; !status && i < graph->count; i++)
        if (graph->order[i]->wanted)
            status =
                lk_node_blame(graph->order[i], check_node(graph, graph->order[i], frame, is_first, err), err);
    return status;
}
