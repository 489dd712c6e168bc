#include "render/comp/ops/table.h"

const lk_op *const lk_ops[] = {
    &lk_op_read,       &lk_op_write,      &lk_op_constant,    &lk_op_checkerboard,  &lk_op_over,
    &lk_op_under,      &lk_op_mask,       &lk_op_stencil,     &lk_op_screen,        &lk_op_plus,
    &lk_op_multiply,   &lk_op_shuffle,    &lk_op_premultiply, &lk_op_unpremultiply, &lk_op_reformat,
    &lk_op_transform,  &lk_op_corner_pin, &lk_op_clone,       &lk_op_key,           &lk_op_despill,
    &lk_op_roto,       &lk_op_holdout,    &lk_op_grade,       &lk_op_color,         &lk_op_hue,
    &lk_op_match,      &lk_op_recolor,    &lk_op_blur,        &lk_op_edge_blur,     &lk_op_glow,
    &lk_op_light_wrap, &lk_op_grain,      &lk_op_degrain,     &lk_op_relight};

_Static_assert(sizeof lk_ops / sizeof *lk_ops == LK_OP_COUNT, "LK_OP_COUNT counts the table");
