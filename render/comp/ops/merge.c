// Picture `a` combined with picture `b`, the same way in all four planes. A mask fades the result back to
// `b`.
#include "render/comp/ops/table.h"

typedef enum { OVER, UNDER, MASK, STENCIL, SCREEN, PLUS, MULTIPLY } way;

// Above 1 the usual formula would turn back toward black.
LK_INLINE float screen(float a, float b) { return a > 1 || b > 1 ? lk_max(a, b) : a + b - a * b; }

// `b` may be `b_alpha`.
LK_KERNEL static void merge_plane(float *b, const float *restrict a, const float *restrict a_alpha,
                                  const float *b_alpha, way how, int count) {
#define EACH(formula) _Pragma("omp simd") for (int i = 0; i < count; i++) b[i] = (formula)
    if (how == OVER) {
        EACH(a[i] + b[i] * (1 - lk_clamp(a_alpha[i], 0, 1)));
    }
    if (how == UNDER) {
        EACH(b[i] + a[i] * (1 - lk_clamp(b_alpha[i], 0, 1)));
    }
    if (how == MASK) {
        EACH(b[i] * lk_clamp(a_alpha[i], 0, 1));
    }
    if (how == STENCIL) {
        EACH(b[i] * (1 - lk_clamp(a_alpha[i], 0, 1)));
    }
    if (how == SCREEN) {
        EACH(screen(a[i], b[i]));
    }
    if (how == PLUS) {
        EACH(a[i] + b[i]);
    }
    if (how == MULTIPLY) {
        EACH(a[i] * b[i]);
    }
#undef EACH
}

static void merge_row(const lk_step *step, int y, way how) {
    for (int c = 0; c < 4; c++) // alpha last
        merge_plane(lk_image_row(&step->out, c, y), lk_image_row(step->in[1], c, y),
                    lk_image_row(step->in[1], 3, y), lk_image_row(&step->out, 3, y), how, step->out.width);
}

#define MERGE(word, how)                                                                                     \
    static void word##_row(const lk_step *step, int y) { merge_row(step, y, how); }                          \
    const lk_op lk_op_##word = {.name = #word,                                                               \
                                .inputs = {{.name = "b"}, {.name = "a"}},                                    \
                                .in_place = true,                                                            \
                                .masked = true,                                                              \
                                .row = word##_row};

MERGE(over, OVER)
MERGE(under, UNDER)
MERGE(mask, MASK)
MERGE(stencil, STENCIL)
MERGE(screen, SCREEN)
MERGE(plus, PLUS)
MERGE(multiply, MULTIPLY)
