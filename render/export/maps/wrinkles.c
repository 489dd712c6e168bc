#include "render/export/maps/wrinkles.h"

#include "core/image/filter.h"
#include "core/memory.h"
#include "render/export/head/bands.h"
#include "render/export/head/rebase.h"

#include <string.h>

enum { MAP_COUNT = 3, MASK_SIZE = 256, MASKS_PER_FILE = 3 };
#define MASK_BLUR 0.01f // of a tile's side: more than lies between two wrinkles

_Static_assert(LK_TEXTURE_MAX_SIZE / MASK_SIZE <= LK_TEXTURE_BLOCK, "a mask's texel lies within one band");

static const lk_baked kinds[] = {LK_BAKED_NORMAL_SPECULAR, LK_BAKED_ALBEDO};

// Pictures are of the masks' size, with a channel for each tile.
typedef struct {
    const lk_level *level;
    int count, size;
    int maps[LK_MAX_EXPRESSIONS];          // which wrinkle map has each expression
    lk_image energies[LK_MAX_EXPRESSIONS]; // how much it changes the skin
    lk_image shares[LK_MAX_EXPRESSIONS];   // how much of it its map has
} plan;

static size_t value_count(const lk_image *image) { return lk_image_area(image) * (size_t)image->channels; }

static void add_energy(const lk_band *band, const void *context) {
    const lk_image *energy = context;
    const int bin = band->pixels.width / energy->width;
    for (int c = 0; c < band->pixels.channels; c++)
        for (int y = 0; y < band->pixels.height; y++) {
            const float *row = lk_image_row(&band->pixels, c, y);
            float *sums = lk_image_row(energy, band->tile, (band->top + y) / bin);
            for (int x = 0; x < energy->width; x++)
                for (int i = 0; i < bin; i++) sums[x] += lk_square(row[x * bin + i]);
        }
}

static lk_status measure(plan *p, int expression, lk_error *err) {
    const lk_level *level = p->level;
    lk_image *energy = &p->energies[expression];
    lk_texture map = {0};
    lk_status status;
    LK_TRY(lk_image_create(energy, p->size, p->size, level->head->actor->tile_count, err));
    LK_TRY(lk_image_create(&p->shares[expression], p->size, p->size, energy->channels, err));
    for (int k = 0; k < 2; k++) {
        LK_TRY(lk_export_head_map(&map, level->head, expression, kinds[k], level->job, err));
        LK_TRY(lk_bands_read(&map, add_energy, energy, level->job, err));
        lk_texture_free(&map);
    }
    status = lk_image_blur(energy, MASK_BLUR * (float)p->size, level->job, err);
done:
    lk_texture_free(&map);
    return status;
}

static double overlap(const lk_image *a, const lk_image *b) {
    double sum = 0;
    for (size_t i = 0; i < value_count(a); i++) sum += (double)a->pixels[i] * b->pixels[i];
    return sum;
}

// The strongest expression first, each to the map whose wrinkles lie least where its own do.
static void assign_maps(plan *p) {
    double strengths[LK_MAX_EXPRESSIONS];
    for (int e = 0; e < p->count; e++)
        strengths[e] = overlap(&p->energies[e], &p->energies[e]), p->maps[e] = -1;
    for (int turn = 0; turn < p->count; turn++) {
        int next = -1, best = 0;
        for (int e = 0; e < p->count; e++)
            if (p->maps[e] < 0 && (next < 0 || strengths[e] > strengths[next])) next = e;
        double clashes[MAP_COUNT] = {0};
        for (int e = 0; e < p->count; e++)
            if (p->maps[e] >= 0)
                clashes[p->maps[e]] += DBL_MIN + overlap(&p->energies[next], &p->energies[e]);
        for (int m = 1; m < MAP_COUNT; m++)
            if (clashes[m] < clashes[best]) best = m;
        p->maps[next] = best;
    }
}

// Within a map the strongest expression takes nearly all. With shares s and energies E, and patterns that
// have nothing in common, the map gives expression i back best at a strength of s_i E_i / sum(s^2 E), which
// replaces E_i.
static void divide_maps(const plan *p) {
    for (size_t i = 0; i < value_count(&p->energies[0]); i++) {
        double squares[MAP_COUNT] = {0}, held[MAP_COUNT] = {0};
        for (int e = 0; e < p->count; e++) squares[p->maps[e]] += pow(p->energies[e].pixels[i], 2);
        for (int e = 0; e < p->count; e++) {
            const double energy = p->energies[e].pixels[i],
                         share = energy * energy / (squares[p->maps[e]] + DBL_MIN);
            p->shares[e].pixels[i] = (float)share;
            held[p->maps[e]] += share * share * energy;
        }
        for (int e = 0; e < p->count; e++) {
            float *energy = &p->energies[e].pixels[i];
            *energy = held[p->maps[e]] > 0
                          ? (float)fmin(1, (double)p->shares[e].pixels[i] * *energy / held[p->maps[e]])
                          : 0;
        }
    }
}

typedef struct {
    const lk_texture *change;
    const lk_image *shares;
} layer;

static void add_layer(const lk_band *band, const void *context) {
    const layer *added = context;
    const lk_image change = lk_band_fetch(band, added->change);
    float *shares = lk_image_plane(&change, change.channels); // the spare memory goes on
    for (int y = 0; y < change.height; y++) {
        lk_image_expand_row(shares, added->shares, band->tile, change.width / added->shares->width, 0,
                            band->top + y, change.width);
        for (int c = 0; c < change.channels; c++) {
            float *row = lk_image_row(&band->pixels, c, y);
            const float *more = lk_image_row(&change, c, y);
            for (int x = 0; x < change.width; x++) row[x] += shares[x] * more[x];
        }
    }
}

static lk_export_name map_stem(lk_baked kind, int map) {
    return lk_export_name_format("maps/wrinkle_%s_%d", kind == LK_BAKED_ALBEDO ? "color" : "normal", map + 1);
}

static lk_status write_maps(lk_png_queue *queue, const plan *p, lk_baked kind, lk_error *err) {
    const lk_level *level = p->level;
    const bool color = kind == LK_BAKED_ALBEDO;
    lk_texture neutral, sum = {0}, change = {0};
    lk_status status;
    LK_TRY(lk_export_head_map(&neutral, level->head, -1, kind, level->job, err));
    for (int m = 0; m < MAP_COUNT; m++) {
        LK_TRY(lk_texture_add(&sum, &neutral, &neutral, 0, level->job, err));
        for (int e = 0; e < p->count; e++) {
            if (p->maps[e] != m) continue;
            LK_TRY(lk_export_head_map(&change, level->head, e, kind, level->job, err));
            LK_TRY(lk_bands_edit(&sum, add_layer, &(layer){&change, &p->shares[e]}, level->job, err));
            lk_texture_free(&change);
        }
        LK_TRY(lk_png_queue_add(
            queue, map_stem(kind, m).text, &sum, color ? LK_CODING_SRGB : lk_normal_coding(level), 8,
            (lk_file_facts){.holds = color ? "wrinkled albedo" : "wrinkled specular normal"}, err));
        lk_texture_free(&sum);
    }
done:
    lk_texture_free(&neutral), lk_texture_free(&sum), lk_texture_free(&change);
    return status;
}

typedef struct {
    const plan *plan;
    const lk_blendshape *shapes[MASKS_PER_FILE]; // NULL past the last
    float gains[MASKS_PER_FILE];
    lk_uv_chart charts[LK_TEXTURE_MAX_TILES];
} mask_painter;

static float share_at(const lk_blendshape *shape, const lk_mesh *mesh, lk_uv_texel texel) {
    if (!shape->map_shares) return 1;
    if (texel.triangle == LK_NO_TRIANGLE) return 0;
    const uint32_t *corner = mesh->triangles[texel.triangle].corner;
    const float *shares = shape->map_shares;
    return lk_dot((lk_vec3){shares[corner[0]], shares[corner[1]], shares[corner[2]]},
                  (lk_vec3){1 - texel.u - texel.v, texel.u, texel.v});
}

// A mask holds no sign, and a corrective may take an expression's maps away.
static float greatest_share(const lk_blendshape *shape, const lk_mesh *mesh) {
    float greatest = 0;
    for (size_t v = 0; shape->map_shares && v < mesh->vertex_count; v++)
        if (fabsf(shape->map_shares[v]) > fabsf(greatest)) greatest = shape->map_shares[v];
    return greatest == 0 ? 1 : greatest;
}

static void paint_masks(const lk_band *band, const void *context) {
    const mask_painter *painter = context;
    const lk_uv_chart *chart = &painter->charts[band->tile];
    lk_uv_texel *texels = band->spare;
    lk_uv_draw(texels, chart, band->top / LK_UV_BAND_ROWS);
    for (int c = 0; c < MASKS_PER_FILE; c++) {
        const lk_blendshape *shape = painter->shapes[c];
        const float *strengths =
            shape ? lk_image_row(&painter->plan->energies[shape->expression], band->tile, band->top) : NULL;
        float *out = lk_image_plane(&band->pixels, c);
        for (size_t i = 0; i < lk_image_area(&band->pixels); i++)
            out[i] =
                shape ? strengths[i] * share_at(shape, &chart->polygons->mesh, texels[i]) / painter->gains[c]
                      : 0;
    }
}

static lk_status write_masks(json_t **rows, lk_png_queue *queue, const plan *p, lk_error *err) {
    const lk_level *level = p->level;
    const lk_actor *actor = level->head->actor;
    mask_painter painter = {.plan = p};
    lk_texture masks;
    lk_status status;
    LK_TRY(lk_texture_create(&masks, p->size, MASKS_PER_FILE, actor->tiles, actor->tile_count, err));
    LK_TRY(lk_charts_create(painter.charts, &actor->head, &masks, err));
    for (int s = 0, file = 1;; file++) {
        const lk_export_name stem = lk_export_name_format("maps/wrinkle_masks_%d", file);
        memset(painter.shapes, 0, sizeof painter.shapes);
        for (int c = 0; c < MASKS_PER_FILE && s < actor->shape_count; s++) {
            const lk_blendshape *shape = &actor->shapes[s];
            if (shape->expression < 0) continue;
            painter.gains[c] = greatest_share(shape, &actor->head.polygons.mesh);
            *rows = lk_json_append(
                *rows,
                json_pack("{ss si ss ss# so}", "shape", shape->name, "map", p->maps[shape->expression] + 1,
                          "mask", lk_level_map_name(level, stem.text, LK_EVERY_TILE, "png").text, "channel",
                          &"RGB"[c], 1, "gain", lk_json_from_float(painter.gains[c])));
            painter.shapes[c++] = shape;
        }
        if (!painter.shapes[0]) break;
        LK_TRY(lk_bands_edit(&masks, paint_masks, &painter, level->job, err));
        LK_TRY(lk_png_queue_add(queue, stem.text, &masks, LK_CODING_PLAIN, 8,
                                (lk_file_facts){.holds = "wrinkle masks"}, err));
    }
done:
    lk_charts_free(painter.charts);
    lk_texture_free(&masks);
    return status;
}

lk_status lk_wrinkles_write(json_t **table, lk_png_queue *queue, lk_error *err) {
    const lk_level *level = queue->level;
    plan p = {.level = level,
              .count = level->head->actor->expression_count,
              .size = lk_min_int(MASK_SIZE, level->head->map_size)};
    lk_status status;
    *table = json_array();
    for (int e = 0; e < p.count; e++) LK_TRY(measure(&p, e, err));
    assign_maps(&p);
    divide_maps(&p);
    for (int k = 0; k < 2; k++) LK_TRY(write_maps(queue, &p, kinds[k], err));
    status = write_masks(table, queue, &p, err);
done:
    for (int e = 0; e < p.count; e++) lk_image_free(&p.energies[e]), lk_image_free(&p.shares[e]);
    return status;
}
