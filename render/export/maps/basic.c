#include "render/export/maps/basic.h"

#include "core/file.h"
#include "core/image/photo.h"
#include "render/export/head/bands.h"

#include <string.h>

enum { OCCLUSION, ROUGHNESS, SPECULAR, PACKED_COUNT };

lk_export_name lk_basic_part_picture(int part) { return lk_export_name_format("maps/part_%d.png", part); }

static lk_status write_picture(const lk_level *level, int part, lk_error *err) {
    const lk_actor *actor = level->head->actor;
    char path[PATH_MAX];
    lk_photo photo = {0};
    lk_image image = {0};
    lk_status status;
    LK_TRY(lk_path_join(path, actor->folder, actor->head.parts[part].texture, err));
    LK_TRY(lk_photo_read(&photo, path, NULL, err));
    LK_TRY(lk_photo_to_image(&image, &photo, err));
    LK_TRY(lk_level_add(path, level, lk_basic_part_picture(part).text,
                        (lk_file_facts){actor->head.parts[part].name, "sRGB", NULL}, err));
    status = lk_image_write_png(path, &image, err);
done:
    lk_photo_free(&photo);
    lk_image_free(&image);
    return status;
}

static void pack_band(const lk_band *band, const void *context) {
    const lk_texture *maps = context;
    for (int c = 0; c < PACKED_COUNT; c++) {
        const float *in = maps[c].size ? lk_band_fetch(band, &maps[c]).pixels : NULL;
        float *out = lk_image_plane(&band->pixels, c);
        for (size_t i = 0; i < lk_image_area(&band->pixels); i++)
            out[i] = !in              ? 1
                     : c == ROUGHNESS ? sqrtf(lk_max(in[i], 0))
                     : c == SPECULAR  ? in[i] / LK_BASIC_MOST_SPECULAR
                                      : in[i];
    }
}

typedef struct {
    const lk_texture *packed;
    int channel;
} unpacker;

static void unpack_band(const lk_band *band, const void *context) {
    const unpacker *from = context;
    const lk_image packed = lk_band_fetch(band, from->packed);
    memcpy(band->pixels.pixels, lk_image_plane(&packed, from->channel),
           lk_image_area(&packed) * sizeof(float));
}

static lk_status write_packed(lk_png_queue *queue, lk_error *err) {
    static const lk_baked sources[PACKED_COUNT] = {LK_BAKED_OCCLUSION, LK_BAKED_ROUGHNESS, LK_BAKED_SPECULAR};
    const lk_level *level = queue->level;
    const lk_export_head *head = level->head;
    lk_texture maps[PACKED_COUNT] = {0}, packed = {0};
    lk_status status;
    for (int c = 0; c < PACKED_COUNT; c++)
        if (lk_export_head_has_map(head, sources[c]))
            LK_TRY(lk_export_head_map(&maps[c], head, -1, sources[c], level->job, err));
    LK_TRY(lk_texture_create(&packed, head->map_size, PACKED_COUNT, head->actor->tiles,
                             head->actor->tile_count, err));
    LK_TRY(lk_bands_edit(&packed, pack_band, maps, level->job, err));
    LK_TRY(
        lk_png_queue_add(queue, LK_BASIC_PACKED, &packed, LK_CODING_PLAIN, 8,
                         (lk_file_facts){"occlusion, roughness and specular",
                                         .units = "R: 0 to 1; G: root of GGX alpha; B: reflectance / 0.08"},
                         err));
    if (level->format == LK_FORMAT_GLB || level->format == LK_FORMAT_OBJ) {
        LK_TRY(lk_bands_edit(&maps[SPECULAR], unpack_band, &(unpacker){&packed, SPECULAR}, level->job, err));
        LK_TRY(lk_png_queue_add(queue, LK_BASIC_SPECULAR, &maps[SPECULAR],
                                level->format == LK_FORMAT_GLB ? LK_CODING_SRGB : LK_CODING_PLAIN, 8,
                                (lk_file_facts){"specular", .units = "reflectance / 0.08"}, err));
    }
    if (level->format == LK_FORMAT_OBJ) {
        LK_TRY(
            lk_bands_edit(&maps[ROUGHNESS], unpack_band, &(unpacker){&packed, ROUGHNESS}, level->job, err));
        LK_TRY(lk_png_queue_add(queue, LK_BASIC_ROUGHNESS, &maps[ROUGHNESS], LK_CODING_PLAIN, 8,
                                (lk_file_facts){"roughness", .units = "root of GGX alpha"}, err));
    }
done:
    for (int c = 0; c < PACKED_COUNT; c++) lk_texture_free(&maps[c]);
    lk_texture_free(&packed);
    return status;
}

lk_status lk_basic_maps_write(lk_png_queue *queue, lk_error *err) {
    const lk_level *level = queue->level;
    const lk_template *mesh = &level->head->actor->head;
    const lk_file_facts normal = {.holds = "specular normal"};
    lk_texture map = {0};
    lk_status status;
    LK_TRY(lk_export_head_map(&map, level->head, -1, LK_BAKED_ALBEDO, level->job, err));
    LK_TRY(lk_png_queue_add(queue, LK_BASIC_COLOR, &map, LK_CODING_SRGB, 8,
                            (lk_file_facts){.holds = "albedo"}, err));
    lk_texture_free(&map);
    LK_TRY(lk_export_head_map(&map, level->head, -1, LK_BAKED_NORMAL_SPECULAR, level->job, err));
    LK_TRY(lk_png_queue_add(queue, LK_BASIC_NORMAL, &map, LK_CODING_NORMAL_UP, 8, normal, err));
    if (level->options->normal_down)
        LK_TRY(lk_png_queue_add(queue, LK_BASIC_NORMAL_DOWN, &map, LK_CODING_NORMAL_DOWN, 8, normal, err));
    lk_texture_free(&map);
    LK_TRY(write_packed(queue, err));
    for (int p = 0; p < mesh->part_count; p++)
        if (!mesh->parts[p].baked && mesh->parts[p].texture[0]) LK_TRY(write_picture(level, p, err));
done:
    lk_texture_free(&map);
    return status;
}
