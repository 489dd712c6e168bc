// render/footage/transfer.h: between the values that files store and premultiplied linear light, a row at a
// time.
#pragma once
#include "core/image/photo.h"

typedef enum {
    LK_TRANSFER_AUTO, // whatever the file says, or is usual for its kind
    LK_TRANSFER_LINEAR,
    LK_TRANSFER_SRGB,
    LK_TRANSFER_REC709, // the camera's curve
    LK_TRANSFER_GAMMA22,
    LK_TRANSFER_GAMMA24, // a BT.1886 display's
    LK_TRANSFER_COUNT,
} lk_transfer;

// As graphs spell them. Ends with NULL.
extern const char *const lk_transfer_names[LK_TRANSFER_COUNT + 1];

enum { LK_TRANSFER_STEPS = 4096 };

typedef struct {
    lk_transfer transfer;
    float decoded[LK_TRANSFER_STEPS + 2], encoded[LK_TRANSFER_STEPS + 2];
} lk_transfer_tables;

void lk_transfer_tabulate(lk_transfer_tables *out, lk_transfer transfer);

// Row `y` of four planes as stored, whose alpha is of the kind given, to premultiplied light. Video's values
// beyond black and white are kept.
void lk_transfer_decode(const lk_image *image, int y, const lk_transfer_tables *tables, lk_alpha_kind alpha);

// Row `y` of `light` to values from 0 to 1: over black if `out` has three planes, and with straight alpha if
// four.
void lk_transfer_encode(const lk_image *out, const lk_image *light, int y, const lk_transfer_tables *tables);

// Of a row of one colour. Dividing leaves it as it is where alpha is 0.
void lk_alpha_multiply(float *color, const float *alpha, int count);
void lk_alpha_divide(float *color, const float *alpha, int count);

// The colours of row `y`, times a matrix whose rows follow one another.
void lk_colors_transform(const lk_image *image, int y, const float matrix[9]);
