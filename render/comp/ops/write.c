// A graph's result. It takes both eyes at once, so the graph calls its delivery directly.
#include "render/comp/ops/table.h"

typedef struct {
    const char *file;
    int packing, alpha, bits, quality, compression, transfer;
    lk_delivery *delivery;
} settings;

static const lk_param params[] = {{LK_PARAM(file, FILE), .required = true},
                                  {LK_PARAM(packing, CHOICE), .initial = -1, .choices = lk_packing_names},
                                  {LK_PARAM(alpha, CHOICE), .choices = LK_NAMES("auto", "none", "keep")},
                                  {LK_PARAM(bits, WHOLE), LK_RANGE(0, 8, 32)},
                                  {LK_PARAM(quality, WHOLE), LK_RANGE(0, 1, 100)},
                                  {LK_PARAM(compression, CHOICE), .choices = LK_NAMES("piz", "zip", "none")},
                                  {LK_PARAM(transfer, CHOICE), .choices = lk_transfer_names},
                                  {0}};

lk_delivery *lk_write_delivery(const void *write_settings) {
    return ((const settings *)write_settings)->delivery;
}
const char *lk_write_name(const void *write_settings) { return ((const settings *)write_settings)->file; }

static lk_status prepare(lk_node_facts *facts, void *own, const lk_node_facts *const *inputs, lk_error *err) {
    (void)inputs;
    settings *s = own;
    lk_delivery_options options = lk_delivery_defaults(facts->width, facts->height);
    options.pixel_aspect = facts->pixel_aspect, options.stereo = facts->stereo;
    options.packing = s->packing, options.alpha = s->alpha - 1, options.bits = s->bits;
    options.compression = s->compression, options.transfer = s->transfer;
    if (facts->rate > 0) options.rate = facts->rate;
    if (s->quality) options.quality = s->quality;
    facts->varies = true; // so that a picture that does not is kept for it
    return lk_delivery_open(&s->delivery, s->file, &options, err);
}

static void release(void *own) { lk_delivery_close(((settings *)own)->delivery); }

const lk_op lk_op_write = {.name = "write",
                           .inputs = {{.name = "input"}},
                           LK_OP_SETTINGS(params),
                           .prepare = prepare,
                           .release = release};
