#include "core/image/statistics.h"

#include <stdint.h>
#include <string.h>

// A positive float's top bits rise with its value, so they index a histogram with no range to choose.
enum { DROPPED_BITS = 17, BUCKETS = 1 << (31 - DROPPED_BITS), ENOUGH_ROWS = 512 };

float lk_image_quantile(const lk_image *image, const lk_image *mask, float share) {
    uint32_t counts[BUCKETS] = {0}, bits;
    size_t total = 0;
    for (int y = 0; y < image->height; y += 1 + image->height / ENOUGH_ROWS) {
        const float *row = lk_image_row(image, 0, y), *wanted = mask ? lk_image_row(mask, 0, y) : row;
        for (int x = 0; x < image->width; x++) {
            if (!(row[x] > 0 && wanted[x] > 0)) continue;
            memcpy(&bits, &row[x], sizeof bits);
            counts[bits >> DROPPED_BITS]++, total++;
        }
    }
    if (!total) return 0;
    uint32_t bucket = 0;
    for (size_t seen = counts[0]; seen <= (size_t)((double)share * (double)(total - 1));)
        seen += counts[++bucket];
    bits = bucket << DROPPED_BITS | 1U << (DROPPED_BITS - 1);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Hoare's selection, which unlike a sort takes linear time.
float lk_select(float *values, int count, float share) {
    if (!count) return 0;
    const int wanted = lk_min_int((int)(share * (float)count), count - 1);
    for (int low = 0, high = count - 1; low < high;) {
        const float pivot = values[wanted];
        int up = low, down = high;
        while (up <= down) {
            while (values[up] < pivot) up++;
            while (pivot < values[down]) down--;
            if (up > down) break;
            const float held = values[up];
            values[up++] = values[down], values[down--] = held;
        }
        if (down < wanted) low = up;
        if (wanted < up) high = down;
    }
    return values[wanted];
}
