// calib/targets/ball_crop.h: the parts of photographs in which balls are looked for.
#pragma once
#include "core/image/photo.h"

// A rectangle of a photograph, with each block of `bin` by `bin` pixels averaged.
typedef struct {
    lk_rect rect; // its sides are multiples of `bin`
    int bin;
} lk_cutout;

// The part within `reach_px` of `centre_px`, in no more than about `cells` each way.
lk_cutout lk_cutout_around(lk_vec2 centre_px, float reach_px, int cells, int width, int height);

LK_INLINE lk_vec2 lk_cutout_pixel(lk_cutout window, lk_vec2 cell) {
    const float bin = (float)window.bin, middle = (bin - 1) / 2;
    return (lk_vec2){(float)window.rect.x + cell.x * bin + middle,
                     (float)window.rect.y + cell.y * bin + middle};
}

LK_INLINE lk_vec2 lk_cutout_cell(lk_cutout window, lk_vec2 pixel) {
    const lk_vec2 first = lk_cutout_pixel(window, (lk_vec2){0, 0});
    return (lk_vec2){(pixel.x - first.x) / (float)window.bin, (pixel.y - first.y) / (float)window.bin};
}

// The planes of a crop, after red, green and blue. Grey leans on green, of which a mosaic has most.
enum { LK_CROP_GREY = 3, LK_CROP_CLIPPED, LK_CROP_PLANES };

// The caller releases `out` with lk_image_free. Safe to call from several threads.
LK_MUST_CHECK lk_status lk_cutout_crop(lk_image *out, const lk_photo *photo, lk_cutout window, lk_error *err);

// Takes `other`, a crop of the same size, from all but the plane of clipping. From the grey it takes a little
// more, so that neither noise nor flicker in a room lamp's highlight is left to pass for one.
void lk_crop_subtract(const lk_image *crop, const lk_image *other);

// The cells of `image` that lie within `reach` of a point each way.
lk_rect lk_square_about(lk_vec2 at, float reach, const lk_image *image);

// The first plane's highest value in a disc, and in `at` its cell.
float lk_brightest_within(lk_vec2 *at, const lk_image *image, lk_vec2 centre, float radius);

// What photographs under different lights have in common. A zeroed stack is empty and safe to free.
typedef struct {
    lk_cutout window;
    int count;
    lk_image planes; // the sum, then the highest values in order
} lk_stack;

enum { LK_STACK_PHOTOS = 24 }; // more add little

// Every photograph is of the first one's size.
LK_MUST_CHECK lk_status lk_stack_add(lk_stack *stack, const lk_photo *photo, lk_error *err);

// Each cell's mean without its highest values, so without highlights. The caller releases it.
LK_MUST_CHECK lk_status lk_stack_steady(lk_image *out, const lk_stack *stack, lk_error *err);

// Each cell's highest value, borrowed.
LK_INLINE lk_image lk_stack_brightest(const lk_stack *stack) {
    return lk_image_channels(&stack->planes, 1, 1);
}
