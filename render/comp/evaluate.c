#include "render/comp/evaluate.h"

#include "render/comp/ops/table.h"

#include <string.h>

enum { RUN = 256 };

bool lk_node_reads(const lk_node *node, int input) {
    const int use = lk_node_input(node, input)->use;
    return node->inputs[input] &&
           (use == LK_FOR_PIXELS || (use == LK_FOR_MEASURING && node->common.each_frame));
}

static void want(lk_node *node) { node->wanted = !node->pictures[0].pixels, node->readers++; }

static void want_nothing(lk_graph *graph) {
    for (int i = 0; i < graph->count; i++) graph->nodes[i].wanted = false, graph->nodes[i].readers = 0;
}

static void want_inputs(lk_graph *graph) {
    for (int i = graph->count - 1; i >= 0; i--)
        for (int k = 0; graph->order[i]->wanted && k <= LK_MASK_INPUT; k++)
            if (lk_node_reads(graph->order[i], k)) want(graph->order[i]->inputs[k]);
}

static void let_go(lk_graph *graph, lk_node *node) {
    if (--node->readers || node->kept) return;
    for (int eye = 0; eye < 2; eye++) lk_pool_give(&graph->pool, &node->pictures[eye]);
}

static lk_image *picture_of(lk_node *node, int eye) { return &node->pictures[node->facts.stereo ? eye : 0]; }

static void set_time(lk_step *step, const lk_node *node, double time) {
    step->time = time;
    for (int i = 0; i < node->value_count; i++) lk_param_set_time(&node->values[i], time, step->eye);
}

static lk_step begin_step(lk_graph *graph, const lk_node *node, int frame, int eye, const lk_job *job) {
    lk_step step = {.settings = node->settings,
                    .frame = frame,
                    .eye = eye,
                    .pixel_aspect = node->facts.pixel_aspect,
                    .job = job,
                    .pool = &graph->pool};
    for (int i = 0; i <= LK_MASK_INPUT; i++)
        if (node->inputs[i] && picture_of(node->inputs[i], eye)->pixels)
            step.in[i] = picture_of(node->inputs[i], eye);
    set_time(&step, node, frame);
    return step;
}

static lk_status measure(lk_graph *graph, const lk_node *node, int frame, const lk_job *job, lk_error *err) {
    lk_step step = begin_step(graph, node, frame, 0, job);
    const lk_status status = node->op->measure(&step, err);
    lk_step_end(&step);
    return status;
}

// At 0 it is exactly the one, and at 1 the other.
LK_KERNEL static void fade_run(float *restrict out, const float *restrict other, const float *restrict shares,
                               int count) {
    for (int i = 0; i < count; i++) out[i] = out[i] * shares[i] + other[i] * (1 - shares[i]);
}

static void fade_row(const lk_step *step, const lk_node_common *common, int y) {
    const lk_image *mask = step->in[LK_MASK_INPUT];
    for (int left = 0; left < step->out.width; left += RUN) {
        const int count = lk_min_int(RUN, step->out.width - left);
        float shares[RUN];
        for (int i = 0; i < count; i++) {
            const size_t at = lk_image_index(&step->out, left + i, y);
            const float value = !mask                      ? 1
                                : common->mask_channel < 4 ? lk_image_plane(mask, common->mask_channel)[at]
                                                           : lk_luminance(lk_image_get3(mask, at));
            shares[i] = common->mix * lk_clamp(mask && common->mask_invert ? 1 - value : value, 0, 1);
        }
        for (int c = 0; c < 4; c++)
            fade_run(lk_image_row(&step->out, c, y) + left, lk_image_row(step->in[0], c, y) + left, shares,
                     count);
    }
}

LK_KERNEL static void add_to_mean(float *restrict mean, const float *restrict sample, float share,
                                  int count) {
    for (int i = 0; i < count; i++) mean[i] = lk_mix(mean[i], sample[i], share);
}

static lk_status work_over_shutter(lk_step *step, const lk_node *node, lk_error *err) {
    const lk_node_common *common = &node->common;
    const int samples = common->shutter[0] == common->shutter[1] ? 1 : common->samples;
    const lk_image mean = step->out;
    lk_image sample = {0};
    lk_status status =
        samples > 1 ? lk_pool_take(&sample, step->pool, mean.width, mean.height, 4, err) : LK_OK;
    for (int i = 0; !status && i < samples; i++) {
        set_time(step, node,
                 step->frame + (double)lk_mix(common->shutter[0], common->shutter[1],
                                              ((float)i + 0.5f) / (float)samples));
        if (i) step->out = sample;
        status = lk_step_work(step, node->op, err);
        if (status || !i) continue;
        LK_EACH_ROW
        for (int y = 0; y < 4 * mean.height; y++)
            add_to_mean(lk_image_row(&mean, 0, y), lk_image_row(&sample, 0, y), 1 / (float)(i + 1),
                        mean.width);
    }
    step->out = mean;
    set_time(step, node, step->frame);
    lk_pool_give(step->pool, &sample);
    return status;
}

// The node's picture for that eye: the first input's own if nothing else needs that, and otherwise one from
// the pool.
static lk_status find_room(lk_step *step, lk_node *node, bool fades, lk_error *err) {
    lk_image *own = &node->pictures[step->eye];
    lk_node *first = node->inputs[0];
    const bool last_eye = !node->facts.stereo || step->eye == 1;
    if (node->op->in_place && !fades && first->readers == 1 && !first->kept &&
        (first->facts.stereo || last_eye)) {
        *own = *picture_of(first, step->eye), *picture_of(first, step->eye) = (lk_image){0};
        step->in[0] = own, step->out = *own;
        return LK_OK;
    }
    const lk_status status = lk_pool_take(own, step->pool, node->facts.width, node->facts.height, 4, err);
    if (status) return status;
    step->out = *own;
    if (!node->op->in_place) return LK_OK;
    LK_EACH_ROW
    for (int y = 0; y < 4 * own->height; y++)
        memcpy(lk_image_row(own, 0, y), lk_image_row(step->in[0], 0, y), (size_t)own->width * sizeof(float));
    return LK_OK;
}

static lk_status run_eye(lk_graph *graph, lk_node *node, int frame, int eye, const lk_job *job,
                         lk_error *err) {
    lk_step own = begin_step(graph, node, frame, eye, job), *step = &own;
    const bool fades = node->op->masked && (node->inputs[LK_MASK_INPUT] || node->common.mix < 1);
    lk_status status = find_room(step, node, fades, err);
    if (!status) status = work_over_shutter(step, node, err);
    if (status || !fades) return status;
    LK_EACH_ROW
    for (int y = 0; y < step->out.height; y++) fade_row(step, &node->common, y);
    return LK_OK;
}

static lk_status run_node(lk_graph *graph, lk_node *node, int frame, const lk_job *job, lk_error *err) {
    if (node->op == &lk_op_write)
        return lk_delivery_write(lk_write_delivery(node->settings), node->inputs[0]->pictures, frame, job,
                                 err);
    lk_status status = node->common.each_frame ? measure(graph, node, frame, job, err) : LK_OK;
    for (int eye = 0; !status && eye <= node->facts.stereo; eye++)
        status = run_eye(graph, node, frame, eye, job, err);
    return status;
}

static lk_status run_wanted(lk_graph *graph, int frame, const lk_job *job, lk_error *err) {
    lk_status status = LK_OK;
    for (int i = 0; i < graph->count; i++) {
        lk_node *node = graph->order[i];
        if (!node->wanted) continue;
        LK_TRY(lk_job_check(job, err));
        LK_TRY(lk_node_blame(node, run_node(graph, node, frame, job, err), err));
        for (int k = 0; k <= LK_MASK_INPUT; k++)
            if (lk_node_reads(node, k)) let_go(graph, node->inputs[k]);
    }
done:
    return status;
}

lk_status lk_graph_measure(lk_graph *graph, lk_node *node, const lk_job *job, lk_error *err) {
    const int frame = node->common.measure_frame >= 0 ? node->common.measure_frame : node->first_whole_frame;
    want_nothing(graph);
    for (int k = 0; k < LK_OP_INPUTS; k++)
        if (node->inputs[k]) want(node->inputs[k]);
    want_inputs(graph);
    lk_status status = run_wanted(graph, frame, job, err);
    if (!status) status = lk_node_blame(node, measure(graph, node, frame, job, err), err);
    for (int k = 0; k < LK_OP_INPUTS; k++)
        if (node->inputs[k]) let_go(graph, node->inputs[k]);
    return status;
}

void lk_graph_want_outputs(lk_graph *graph) {
    want_nothing(graph);
    for (int i = 0; i < graph->count; i++) graph->nodes[i].wanted = graph->nodes[i].op == &lk_op_write;
    want_inputs(graph);
}

lk_status lk_graph_write_frame(lk_graph *graph, int frame, const lk_job *job, lk_error *err) {
    lk_graph_want_outputs(graph);
    return run_wanted(graph, frame, job, err);
}
