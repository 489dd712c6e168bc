#include "render/comp/comp.h"

#include "core/formats/timing.h"
#include "render/comp/evaluate.h"
#include "render/comp/ops/table.h"
#include "render/comp/prepare.h"

static void describe(lk_comp_outcome *out, const lk_graph *graph, const lk_comp_order *order, int step) {
    out->first_frame = order->frame_step ? order->first_frame : graph->frames[0];
    out->frame_count =
        ((order->frame_step ? order->last_frame : graph->frames[1]) - out->first_frame) / step + 1;
    out->last_frame = out->first_frame + (out->frame_count - 1) * step;
    for (const lk_node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
        if (node->op != &lk_op_write) continue;
        out->output_count++, out->width = node->facts.width, out->height = node->facts.height,
                             out->stereo = node->facts.stereo;
        (void)snprintf(out->name, sizeof out->name, "%s",
                       order->output ? order->output : lk_write_name(node->settings));
    }
}

static lk_status run_frames(lk_graph *graph, const lk_comp_outcome *range, int step, const lk_job *job,
                            lk_error *err) {
    lk_status status = LK_OK;
    for (int i = 0; i < graph->count; i++) {
        lk_node *node = graph->order[i];
        if (node->facts.width && node->op->measure && !node->common.each_frame)
            LK_TRY(lk_graph_measure(graph, node, job, err));
    }
    for (int i = 0; i < range->frame_count; i++) {
        LK_TRY(lk_job_step(job, "Compositing", (double)i / range->frame_count, err));
        LK_TRY(lk_graph_write_frame(graph, range->first_frame + i * step, job, err));
    }
    for (const lk_node *node = graph->nodes; node < graph->nodes + graph->count; node++)
        if (node->op == &lk_op_write)
            LK_TRY(lk_node_blame(node, lk_delivery_finish(lk_write_delivery(node->settings), err), err));
done:
    return status;
}

lk_status lk_comp_run(lk_comp_outcome *out, const char *graph_path, const lk_comp_order *order,
                      const lk_job *job, lk_error *err) {
    *out = (lk_comp_outcome){0};
    const int step = lk_max_int(order->frame_step, 1);
    lk_graph graph;
    lk_status status;
    LK_TRY(lk_graph_read(&graph, graph_path, order, err));
    LK_TRY(lk_graph_prepare(&graph, err));
    describe(out, &graph, order, step);
    for (int i = 0; i < out->frame_count; i++) {
        LK_TRY(lk_job_check(job, err));
        LK_TRY(lk_graph_check_frame(&graph, out->first_frame + i * step, i == 0, err));
    }
    if (!order->check_only) status = run_frames(&graph, out, step, job, err);
    out->buffer_bytes = graph.pool.bytes;
done:
    lk_graph_free(&graph);
    return status;
}

lk_status lk_comp_graph_write(const char *path, json_t *nodes, int first_frame, int last_frame,
                              double frames_per_s, lk_error *err) {
    return lk_json_save(path,
                        json_pack("{ss si so sO}", "format", LK_GRAPH_FORMAT, "version", 1, "frames",
                                  lk_timing_frames_to_json(first_frame, last_frame, frames_per_s), "nodes",
                                  nodes),
                        err);
}
