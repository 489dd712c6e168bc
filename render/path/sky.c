// Pixels are listed along a Z curve, so that one stratified number gives directions that are stratified too.
// A run of them is a cell, and cells are chosen by their light times a cosine, from a table for each of many
// normals.
#include "render/path/sky.h"

#include "core/memory.h"
#include "render/path/sampler.h"

enum {
    HEIGHT = 256,
    WIDTH = 2 * HEIGHT,
    CELL_PIXELS = 16 * 16,
    CELLS = WIDTH * HEIGHT / CELL_PIXELS,
    BINS_ACROSS = 12
};

// The cosine is widened, since the normals that shade differ from that of their bin, and it never quite ends.
#define WIDENING 0.2f
#define LEAST_COSINE 0.02f

// Running shares, and the last of each 16 of them. Counting through these is quicker than halving.
enum { RUN = 16 };
typedef struct {
    float ends[CELLS / RUN], shares[CELLS];
} cell_table;

typedef struct {
    float ends[CELL_PIXELS / RUN], shares[CELL_PIXELS];
} pixel_table;

struct lk_sky {
    const lk_image *probe;
    float mean, row_edges[HEIGHT + 1]; // their y, from the top
    float per_power[CELLS];            // 1 over each cell's, or 0
    lk_vec3 radiance[CELLS * CELL_PIXELS];
    pixel_table pixels[CELLS];
    cell_table cells[BINS_ACROSS * BINS_ACROSS];
};

LK_INLINE uint32_t spread_bits(uint32_t x) {
    x = (x | x << 8) & 0x00ff00ffu, x = (x | x << 4) & 0x0f0f0f0fu, x = (x | x << 2) & 0x33333333u;
    return (x | x << 1) & 0x55555555u;
}

LK_INLINE int gather_bits(uint32_t x) {
    x &= 0x55555555u, x = (x | x >> 1) & 0x33333333u, x = (x | x >> 2) & 0x0f0f0f0fu,
                      x = (x | x >> 4) & 0x00ff00ffu;
    return (int)((x | x >> 8) & 0xffffu);
}

LK_INLINE int curve_index(int x, int y) {
    return (int)(spread_bits((uint32_t)x) | spread_bits((uint32_t)y) << 1);
}
LK_INLINE float solid_angle(const lk_sky *sky, int y) {
    return (sky->row_edges[y] - sky->row_edges[y + 1]) * (2 * LK_PI / WIDTH);
}

LK_INLINE lk_vec3 direction_of(const lk_sky *sky, int x, int y, lk_vec2 within) {
    const float up = lk_mix(sky->row_edges[y], sky->row_edges[y + 1], within.y),
                across = sqrtf(lk_max(1 - up * up, 0));
    const lk_vec2 turn = lk_circle_point(((float)x + within.x) / WIDTH); // from -Z, as in core/image/probe.h
    return (lk_vec3){turn.y * across, up, -turn.x * across};
}

// From 0 to 1 across the picture and down it.
LK_INLINE lk_vec2 place_of(lk_vec3 direction) {
    return (lk_vec2){0.5f + atan2f(-direction.x, direction.z) / (2 * LK_PI),
                     acosf(lk_clamp(direction.y, -1, 1)) / LK_PI};
}

static lk_vec3 bin_normal(int column, int row) {
    const float x = (2 * (float)column + 1) / BINS_ACROSS - 1, y = (2 * (float)row + 1) / BINS_ACROSS - 1,
                z = 1 - fabsf(x) - fabsf(y);
    return lk_unit(z >= 0 ? (lk_vec3){x, y, z}
                          : (lk_vec3){copysignf(1 - fabsf(y), x), copysignf(1 - fabsf(x), y), z});
}

// The mean of the probe's pixels over one of ours, by the area that they share.
static lk_vec3 shrink(const lk_image *probe, int x, int y) {
    if (!probe) return (lk_vec3){1, 1, 1};
    const double wide = (double)probe->width / WIDTH, high = (double)probe->height / HEIGHT;
    lk_vec3 sum = {0};
    for (int row = (int)(y * high); row < probe->height && row < (y + 1) * high; row++)
        for (int column = (int)(x * wide); column < probe->width && column < (x + 1) * wide; column++) {
            const double area = (fmin(column + 1, (x + 1) * wide) - fmax(column, x * wide)) *
                                (fmin(row + 1, (y + 1) * high) - fmax(row, y * high));
            sum = lk_add_scaled(sum, lk_image_get3(probe, lk_image_index(probe, column, row)),
                                (float)(area / (wide * high)));
        }
    return (lk_vec3){lk_max(sum.x, 0), lk_max(sum.y, 0), lk_max(sum.z, 0)};
}

// Turns weights into running shares, and gives their sum.
static float accumulate(float *ends, float *weights, int count) {
    double total = 0, sum = 0;
    for (int i = 0; i < count; i++) total += weights[i];
    for (int i = 0; i < count; i++) sum += weights[i], weights[i] = total > 0 ? (float)(sum / total) : 0;
    for (int i = 0; i < count / RUN; i++) ends[i] = weights[RUN * i + RUN - 1];
    return (float)total;
}

static void weigh_cells(cell_table *table, lk_vec3 normal, const lk_vec3 *centres, const float *powers) {
    for (int cell = 0; cell < CELLS; cell++)
        table->shares[cell] = powers[cell] * lk_max(lk_dot(normal, centres[cell]) + WIDENING, LEAST_COSINE);
    (void)accumulate(table->ends, table->shares, CELLS);
}

lk_status lk_sky_create(lk_sky **out, const lk_image *probe, lk_error *err) {
    if (LK_ALLOCATE(*out, 1, err)) return LK_NO_MEMORY;
    lk_sky *sky = *out;
    sky->probe = probe;
    for (int y = 0; y <= HEIGHT; y++) sky->row_edges[y] = (float)cos(M_PI * y / HEIGHT);
    lk_vec3 centres[CELLS] = {0};
    float powers[CELLS];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const int index = curve_index(x, y), cell = index / CELL_PIXELS;
            const lk_vec3 radiance = sky->radiance[index] = shrink(probe, x, y);
            const float power = sky->pixels[cell].shares[index % CELL_PIXELS] =
                lk_luminance(radiance) * solid_angle(sky, y);

            centres[cell] =
                lk_add_scaled(centres[cell], direction_of(sky, x, y, (lk_vec2){0.5f, 0.5f}), power);
        }
    for (int cell = 0; cell < CELLS; cell++) {
        powers[cell] = accumulate(sky->pixels[cell].ends, sky->pixels[cell].shares, CELL_PIXELS);
        centres[cell] = lk_scale(centres[cell], 1 / (powers[cell] + FLT_MIN));
        sky->per_power[cell] = powers[cell] > FLT_MIN ? 1 / powers[cell] : 0;
        sky->mean += powers[cell] / (4 * LK_PI);
    }
    for (int bin = 0; bin < BINS_ACROSS * BINS_ACROSS; bin++)
        weigh_cells(&sky->cells[bin], bin_normal(bin % BINS_ACROSS, bin / BINS_ACROSS), centres, powers);
    return LK_OK;
}

const lk_image *lk_sky_probe(const lk_sky *sky) { return sky->probe; }
float lk_sky_mean(const lk_sky *sky) { return sky->mean; }

lk_vec3 lk_sky_seen(const lk_sky *sky, lk_vec3 direction) {
    const lk_image *probe = sky->probe;
    if (!probe) return (lk_vec3){1, 1, 1};
    const lk_vec2 place = place_of(direction);
    const float x = place.x * (float)probe->width - 0.5f, y = place.y * (float)probe->height - 0.5f,
                last = (float)probe->width - 1;
    const float past = x < 0 ? -x : lk_max(x - last, 0); // the picture's ends meet
    float rgb[3];
    for (int c = 0; c < 3; c++) {
        rgb[c] = lk_image_sample(probe, c, x, y);
        if (past > 0) rgb[c] = lk_mix(rgb[c], lk_image_sample(probe, c, x < 0 ? last : 0, y), past);
    }
    return (lk_vec3){rgb[0], rgb[1], rgb[2]};
}

LK_INLINE float share_of(const float *running, int index) {
    return running[index] - (index ? running[index - 1] : 0);
}

LK_INLINE lk_sky_ray ray_of(const lk_sky *sky, const float *cells, int index, lk_vec3 direction) {
    const int cell = index / CELL_PIXELS;
    const lk_vec3 radiance = sky->radiance[index];
    return (lk_sky_ray){direction, radiance,
                        share_of(cells, cell) * (lk_luminance(radiance) * sky->per_power[cell])};
}

LK_INLINE int count_up_to(const float *values, int count, float value) {
    int below = 0;
#pragma omp simd reduction(+ : below)
    for (int i = 0; i < count; i++) below += values[i] <= value;
    return lk_min_int(below, count - 1);
}

// Each step waits for the one before it, and often for memory, so all the samples take it together.
LK_KERNEL static void sky_draw(lk_sky_ray *out, const lk_sky *sky, const cell_table *table,
                               const lk_vec2 *samples, int count) {
    int cells[LK_SKY_BATCH], runs[LK_SKY_BATCH], indices[LK_SKY_BATCH];
    float rests[LK_SKY_BATCH];
    for (int k = 0; k < count; k++) runs[k] = RUN * count_up_to(table->ends, CELLS / RUN, samples[k].x);
    for (int k = 0; k < count; k++) {
        const int cell = cells[k] = runs[k] + count_up_to(table->shares + runs[k], RUN, samples[k].x);
        rests[k] =
            lk_clamp(1 - (table->shares[cell] - samples[k].x) / (share_of(table->shares, cell) + FLT_MIN), 0,
                     1 - 0x1p-24f);
    }
    for (int k = 0; k < count; k++) {
        runs[k] = RUN * count_up_to(sky->pixels[cells[k]].ends, CELL_PIXELS / RUN, rests[k]);
        for (int i = 0; i < RUN; i += 5)
            __builtin_prefetch(&sky->radiance[cells[k] * CELL_PIXELS + runs[k] + i]);
    }
    for (int k = 0; k < count; k++)
        indices[k] = cells[k] * CELL_PIXELS + runs[k] +
                     count_up_to(sky->pixels[cells[k]].shares + runs[k], RUN, rests[k]);
    for (int k = 0; k < count; k++) {
        const float rest = samples[k].y * 4096; // its lower bits place the ray along the pixel's second axis
        const uint32_t index = (uint32_t)indices[k];
        out[k] = ray_of(sky, table->shares, indices[k],
                        direction_of(sky, gather_bits(index), gather_bits(index >> 1),
                                     (lk_vec2){samples[k].y, rest - (float)(int)rest}));
    }
}

void lk_sky_sample(lk_sky_ray *out, const lk_sky *sky, lk_vec3 normal, const lk_vec2 *samples, int count) {
    sky_draw(out, sky, &sky->cells[lk_direction_bin(normal, BINS_ACROSS)], samples, count);
}

lk_sky_ray lk_sky_toward(const lk_sky *sky, lk_vec3 normal, lk_vec3 direction) {
    const lk_vec2 place = place_of(direction);
    const int index = curve_index(lk_clamp_int((int)(place.x * WIDTH), 0, WIDTH - 1),
                                  lk_clamp_int((int)(place.y * HEIGHT), 0, HEIGHT - 1));
    return ray_of(sky, sky->cells[lk_direction_bin(normal, BINS_ACROSS)].shares, index, direction);
}
