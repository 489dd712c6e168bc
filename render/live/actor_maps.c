#include "render/live/actor_maps.h"

#include "core/formats/actor.h"
#include "core/geometry/uv.h"
#include "render/live/codes.h"

enum { SIDE_STEP = 16, CHANGE_TEXELS = 4, MOST_PICTURE_SIDE = 1024, MOST_PICTURE_TEXELS = 4 << 20 };

#define MOST_SPECULAR 0.25f

static int side_within(double texels, int most) {
    return lk_max_int((int)fmin(sqrt(texels), most) / SIDE_STEP * SIDE_STEP, SIDE_STEP);
}

lk_tile_grid lk_tile_grid_fit(const lk_actor *actor, lk_atlas_limits limits) {
    lk_tile_grid best = {0};
    for (int columns = 1; columns <= lk_max_int(actor->tile_count, 1); columns++) {
        const int rows = (lk_max_int(actor->tile_count, 1) - 1) / columns + 1;
        const double texels = limits.texels / (columns * rows);
        const int side =
            side_within(texels, lk_min_int(actor->map_size, limits.side / lk_max_int(columns, rows)));
        if (side > best.side || (side == best.side && columns * rows < best.columns * best.rows))
            best = (lk_tile_grid){
                columns, rows, side,
                side_within(CHANGE_TEXELS * texels / lk_max_int(actor->expression_count, 1), side)};
    }
    return best;
}

// Up to an eighth smaller will do, and otherwise it is the next power of two.
int lk_tile_read_size(int side) {
    int size = SIDE_STEP;
    while (size + size / 8 < side) size *= 2;
    return size;
}

lk_vec2 lk_tile_grid_place(const lk_tile_grid *grid, const lk_actor *actor, lk_vec2 uv, lk_vec2 inside) {
    int tile = 0;
    while (tile + 1 < actor->tile_count && actor->tiles[tile] != lk_uv_tile(inside)) tile++;
    const int column = tile % grid->columns, row = tile / grid->columns;
    const lk_vec2 at = lk_uv_texel_position(uv, actor->tiles[tile], 1);
    const float reach = actor->tile_count > 1 ? 0.5f - 0.5f / (float)grid->change_side : 0.5f;
    return (lk_vec2){((float)column + 0.5f + lk_clamp(at.x, -reach, reach)) / (float)grid->columns,
                     ((float)row + 0.5f + lk_clamp(at.y, -reach, reach)) / (float)grid->rows};
}

static bool has_picture(const lk_head_part *part) { return part->texture[0] && !part->baked && !part->clear; }

static int pictures_before(const lk_actor *actor, int part) {
    int count = 0;
    for (int p = 0; p < part; p++) count += has_picture(&actor->head.parts[p]);
    return count;
}

int lk_part_picture(const lk_actor *actor, int part) {
    return has_picture(&actor->head.parts[part]) ? pictures_before(actor, part) : -1;
}

typedef struct {
    const lk_actor *actor;
    const lk_tile_grid *grid;
    const lk_live_maps *maps;
    const lk_texture *textures; // by lk_baked
    bool is_change;
    lk_layers fine, soft; // to fill; borrowed
} sheet;

static void code_neutral(float *fine, float *soft, const sheet *s, lk_vec2 uv) {
    lk_skin_texel skin = {lk_texture_sample(&s->textures[LK_BAKED_ALBEDO], uv),
                          lk_texture_sample(&s->textures[LK_BAKED_SPECULAR], uv).x,
                          .roughness = lk_texture_sample(&s->textures[LK_BAKED_ROUGHNESS], uv).x};
    for (int n = 0; n < 4; n++)
        skin.normals[n] = lk_texture_sample(&s->textures[LK_BAKED_NORMAL_SPECULAR + n], uv);
    lk_code_skin(fine, soft, s->maps, &skin);
}

static void code_change(float *fine, float *soft, const sheet *s, lk_vec2 uv) {
    const lk_vec3 albedo = lk_texture_sample(&s->textures[LK_BAKED_ALBEDO], uv);
    const lk_vec3 normal = lk_texture_sample(&s->textures[LK_BAKED_NORMAL_SPECULAR], uv);
    const float specular = lk_texture_sample(&s->textures[LK_BAKED_SPECULAR], uv).x;
    const float mean = (albedo.x + albedo.y + albedo.z) / 3;
    lk_code_vector(fine, (lk_vec3){normal.x, normal.y, mean / LK_CHANGE_MOST_ALBEDO});
    lk_code_vector(soft, (lk_vec3){(albedo.x - mean) / LK_CHANGE_MOST_TINT,
                                   (albedo.z - mean) / LK_CHANGE_MOST_TINT, normal.z});
    soft[3] = lk_code_signed(specular / LK_CHANGE_MOST_SPECULAR);
}

// One row of a tile's soft layers, and the fine ones' that it spans.
static void fill_row(const sheet *s, int tile, int top, int bin) {
    const int side = s->fine.width / s->grid->columns, number = s->actor->tiles[tile] - LK_FIRST_UV_TILE;
    const int origin_x = tile % s->grid->columns * side, origin_y = tile / s->grid->columns * side;
    const int u = number % 10, v = number / 10;
    for (int left = 0; left < side; left += bin) {
        float fine[LK_FINE_LAYERS] = {0}, soft[LK_SOFT_LAYERS] = {0}, sums[LK_SOFT_LAYERS] = {0};
        for (int y = top; y < top + bin; y++)
            for (int x = left; x < left + bin; x++) {
                const lk_vec2 uv = {(float)u + ((float)x + 0.5f) / (float)side,
                                    (float)v + 1 - ((float)y + 0.5f) / (float)side};
                (s->is_change ? code_change : code_neutral)(fine, soft, s, uv);
                lk_layers_store(&s->fine, origin_x + x, origin_y + y, fine, 1);
                for (int layer = 0; layer < LK_SOFT_LAYERS; layer++) sums[layer] += soft[layer];
            }
        lk_layers_store(&s->soft, (origin_x + left) / bin, (origin_y + top) / bin, sums,
                        1 / (float)(bin * bin));
    }
}

static void fill(const sheet *s, const lk_job *job) {
    const int side = s->fine.width / s->grid->columns, bin = s->fine.width / s->soft.width;
#pragma omp parallel for collapse(2) schedule(dynamic, 8) num_threads(lk_job_threads(job))
    for (int tile = 0; tile < s->actor->tile_count; tile++)
        for (int top = 0; top < side; top += bin) fill_row(s, tile, top, bin);
}

// Member `index` of a set whose members have `count` layers each.
static lk_layers member(lk_layers set, int index, int count) {
    set.codes += (size_t)(index * count) * (size_t)set.width * (size_t)set.height;
    set.count = count;
    return set;
}

static lk_status add_change(sheet s, int expression, const lk_job *job, lk_error *err) {
    lk_texture textures[LK_BAKED_PER_EXPRESSION] = {0};
    char stem[PATH_MAX];
    lk_status status;
    LK_TRY(lk_job_step(job, "Reading the expressions' maps",
                       0.3 + 0.5 * expression / s.actor->expression_count, err));
    for (lk_baked map = LK_BAKED_ALBEDO; map < LK_BAKED_PER_EXPRESSION; map++) {
        LK_TRY(lk_actor_map_stem(stem, s.actor, expression, map, err));
        LK_TRY(lk_texture_read(&textures[map], stem, s.actor->tiles, s.actor->tile_count,
                               lk_tile_read_size(s.grid->change_side), job, err));
    }
    s.textures = textures, s.is_change = true;
    s.fine = member(s.maps->fine_changes, expression, LK_FINE_CHANGE_LAYERS);
    s.soft = member(s.maps->soft_changes, expression, LK_SOFT_CHANGE_LAYERS);
    fill(&s, job);
done:
    for (int map = 0; map < LK_BAKED_PER_EXPRESSION; map++) lk_texture_free(&textures[map]);
    return status;
}

// Each texel is the mean of enough samples to pass over none of the picture's.
static void fill_picture(lk_layers out, const lk_image *picture, const lk_job *job) {
    const int taps = (lk_max_int(picture->width, picture->height) - 1) / out.width + 1;
    const float across = (float)picture->width / (float)(taps * out.width);
    const float down = (float)picture->height / (float)(taps * out.height);
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < out.height; y++)
        for (int x = 0; x < out.width; x++) {
            float roots[3] = {0};
            for (int c = 0; c < 3; c++) {
                for (int j = taps * y; j < taps * (y + 1); j++)
                    for (int i = taps * x; i < taps * (x + 1); i++)
                        roots[c] += lk_image_sample(picture, c * (picture->channels - 1) / 2,
                                                    ((float)i + 0.5f) * across - 0.5f,
                                                    ((float)j + 0.5f) * down - 0.5f);
                roots[c] = lk_code_root(roots[c] / (float)(taps * taps));
            }
            lk_layers_store(&out, x, y, roots, 255);
        }
}

static lk_status add_pictures(lk_layers *out, const lk_look *look, const lk_job *job, lk_error *err) {
    const lk_actor *actor = &look->actor;
    const int count = pictures_before(actor, actor->head.part_count);
    int largest = 0;
    for (const lk_image *p = look->pictures; p < look->pictures + actor->head.part_count; p++)
        largest = lk_max_int(largest, lk_max_int(p->width, p->height));
    const int side = side_within((double)MOST_PICTURE_TEXELS / lk_max_int(count, 1),
                                 lk_min_int(largest, MOST_PICTURE_SIDE));
    const lk_status status = lk_layers_create(out, side, side, 1, 3 * count, err);
    for (int p = 0; !status && p < actor->head.part_count; p++)
        if (has_picture(&actor->head.parts[p]))
            fill_picture(member(*out, lk_part_picture(actor, p), 3), &look->pictures[p], job);
    return status;
}

lk_status lk_actor_maps_make(lk_live_maps *out, const lk_look *look, const lk_tile_grid *grid,
                             const lk_job *job, lk_error *err) {
    const int count = look->actor.expression_count;
    int width = grid->columns * grid->side, height = grid->rows * grid->side;
    lk_status status;
    *out = (lk_live_maps){.most_albedo = 1, .most_specular = MOST_SPECULAR};
    LK_TRY(lk_layers_create(&out->fine, width, height, 1, LK_FINE_MESH_NORMAL, err));
    LK_TRY(lk_layers_create(&out->soft, width, height, lk_soft_bin(width, height), LK_SOFT_LAYERS, err));
    const sheet neutral = {&look->actor, grid, out, look->neutral, false, out->fine, out->soft};
    fill(&neutral, job);
    width = grid->columns * grid->change_side, height = grid->rows * grid->change_side;
    LK_TRY(lk_layers_create(&out->fine_changes, width, height, 1, count * LK_FINE_CHANGE_LAYERS, err));
    LK_TRY(lk_layers_create(&out->soft_changes, width, height, 2, count * LK_SOFT_CHANGE_LAYERS, err));
    for (int expression = 0; expression < count; expression++)
        LK_TRY(add_change(neutral, expression, job, err));
    status = add_pictures(&out->pictures, look, job, err);
done:
    return status;
}
