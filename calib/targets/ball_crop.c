#include "calib/targets/ball_crop.h"

#include "core/memory.h"

enum { WHOLE_CELLS = 1200000, HIGHEST = 3 };

static lk_cutout fit_window(lk_rect rect, int bin) {
    bin = lk_clamp_int(bin, 1, lk_min_int(rect.width, rect.height));
    rect.width -= rect.width % bin, rect.height -= rect.height % bin;
    return (lk_cutout){rect, bin};
}

// The whole of a photograph, in about a million cells at most.
static lk_cutout whole_cutout(int width, int height) {
    return fit_window((lk_rect){0, 0, width, height}, (int)ceil(sqrt((double)width * height / WHOLE_CELLS)));
}

lk_cutout lk_cutout_around(lk_vec2 centre_px, float reach_px, int cells, int width, int height) {
    const int left = (int)lk_clamp(centre_px.x - reach_px, 0, (float)width - 1);
    const int top = (int)lk_clamp(centre_px.y - reach_px, 0, (float)height - 1);
    const int right = (int)lk_clamp(centre_px.x + reach_px + 2, (float)left + 1, (float)width);
    const int bottom = (int)lk_clamp(centre_px.y + reach_px + 2, (float)top + 1, (float)height);
    return fit_window((lk_rect){left, top, right - left, bottom - top},
                      (int)ceilf(2 * reach_px / (float)cells));
}

// `first` is how far into the window's row the pixels begin.
static void add_row(float *restrict cells, const float *restrict pixels, int first, int count, int bin) {
    const float share = 1 / (float)(bin * bin);
    if (bin == 1) {
        for (int x = 0; x < count; x++) cells[first + x] = pixels[x];
        return;
    }
    for (int x = 0, cell = first / bin; x < count; cell++) {
        float sum = 0;
        for (const int end = lk_min_int(count, (cell + 1) * bin - first); x < end; x++) sum += pixels[x];
        cells[cell] += sum * share;
    }
}

lk_status lk_cutout_crop(lk_image *out, const lk_photo *photo, lk_cutout window, lk_error *err) {
    const lk_rect all = window.rect;
    lk_tile *tile = NULL;
    lk_status status;
    LK_TRY(lk_image_create(out, all.width / window.bin, all.height / window.bin, LK_CROP_PLANES, err));
    LK_TRY(LK_ALLOCATE(tile, 1, err));
    for (int top = 0; top < all.height; top += LK_TILE_HEIGHT)
        for (int left = 0; left < all.width; left += LK_TILE_WIDTH) {
            const lk_rect part = lk_tile_rect(left, top, all.width, all.height);
            lk_photo_linearize(tile, photo, (lk_rect){all.x + left, all.y + top, part.width, part.height});
            for (int y = 0; y < part.height; y++) {
                const int row = (top + y) / window.bin;
                for (int c = 0; c < 3; c++)
                    add_row(lk_image_row(out, c, row), tile->rgb[c][y], left, part.width, window.bin);
                add_row(lk_image_row(out, LK_CROP_CLIPPED, row), tile->clipped[y], left, part.width,
                        window.bin);
            }
        }
    float *grey = lk_image_plane(out, LK_CROP_GREY);
    for (size_t i = 0; i < lk_image_area(out); i++)
        grey[i] = lk_dot(lk_image_get3(out, i), (lk_vec3){0.25f, 0.5f, 0.25f});
done:
    free(tile);
    return status;
}

void lk_crop_subtract(const lk_image *crop, const lk_image *other) {
    const size_t count = LK_CROP_CLIPPED * lk_image_area(crop);
    for (size_t i = 0; i < count; i++) crop->pixels[i] -= other->pixels[i];
    float *grey = lk_image_plane(crop, LK_CROP_GREY);
    for (size_t i = 0; i < lk_image_area(crop); i++)
        grey[i] -= 0.15f * lk_max(lk_image_plane(other, LK_CROP_GREY)[i], 0);
}

lk_rect lk_square_about(lk_vec2 at, float reach, const lk_image *image) {
    const int left = lk_max_int((int)ceilf(at.x - reach), 0), top = lk_max_int((int)ceilf(at.y - reach), 0);
    return (lk_rect){left, top, lk_min_int((int)(at.x + reach) + 1, image->width) - left,
                     lk_min_int((int)(at.y + reach) + 1, image->height) - top};
}

float lk_brightest_within(lk_vec2 *at, const lk_image *image, lk_vec2 centre, float radius) {
    const lk_rect rect = lk_square_about(centre, radius, image);
    float best = -FLT_MAX;
    for (int y = rect.y; y < rect.y + rect.height; y++) {
        const float *row = lk_image_row(image, 0, y);
        for (int x = rect.x; x < rect.x + rect.width; x++)
            if (row[x] > best &&
                lk_square((float)x - centre.x) + lk_square((float)y - centre.y) < radius * radius)
                best = row[x], *at = (lk_vec2){(float)x, (float)y};
    }
    return best;
}

lk_status lk_stack_add(lk_stack *stack, const lk_photo *photo, lk_error *err) {
    lk_image crop = {0};
    lk_status status;
    if (!stack->count) stack->window = whole_cutout(photo->width, photo->height);
    LK_TRY(lk_cutout_crop(&crop, photo, stack->window, err));
    if (!stack->count) LK_TRY(lk_image_create(&stack->planes, crop.width, crop.height, 1 + HIGHEST, err));
    float *grey = lk_image_plane(&crop, LK_CROP_GREY);
    const size_t area = lk_image_area(&crop);
    for (size_t i = 0; i < area; i++) stack->planes.pixels[i] += lk_max(grey[i], 0);
    for (int rank = 1; rank <= HIGHEST; rank++) {
        float *high = lk_image_plane(&stack->planes, rank);
        for (size_t i = 0; i < area; i++) {
            const float lower = lk_min(high[i], grey[i]);
            high[i] = lk_max(high[i], grey[i]), grey[i] = lower;
        }
    }
    stack->count++;
done:
    lk_image_free(&crop);
    return status;
}

lk_status lk_stack_steady(lk_image *out, const lk_stack *stack, lk_error *err) {
    const lk_image sum = lk_image_channels(&stack->planes, 0, 1);
    const lk_status status = lk_image_copy(out, &sum, err);
    const int dropped = lk_min_int(HIGHEST, stack->count / 3);
    for (size_t i = 0; !status && i < lk_image_area(out); i++) {
        for (int rank = 1; rank <= dropped; rank++) out->pixels[i] -= lk_image_plane(&stack->planes, rank)[i];
        out->pixels[i] /= (float)(stack->count - dropped);
    }
    return status;
}
