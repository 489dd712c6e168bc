#include "render/export/level.h"

#include "core/file.h"
#include "core/formats/json_text.h"
#include "core/geometry/uv.h"

#include <stdarg.h>
#include <string.h>

lk_export_name lk_export_name_format(const char *format, ...) {
    lk_export_name name;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(name.text, sizeof name.text, format, arguments);
    va_end(arguments);
    return name;
}

lk_export_name lk_level_map_name(const lk_level *level, const char *stem, int tile, const char *extension) {
    const lk_actor *actor = level->head->actor;
    if (actor->tile_count == 1 && actor->tiles[0] == LK_FIRST_UV_TILE)
        return lk_export_name_format("%s.%s", stem, extension);
    return tile == LK_EVERY_TILE ? lk_export_name_format("%s.<UDIM>.%s", stem, extension)
                                 : lk_export_name_format("%s.%d.%s", stem, actor->tiles[tile], extension);
}

lk_status lk_level_list(const lk_level *level, const char *file, lk_file_facts facts, lk_error *err) {
    json_t *entry = json_pack("{so si ss ss? ss?}", "file", lk_json_from_text(file), "level", level->number,
                              "holds", facts.holds, "color_space", facts.color_space, "units", facts.units);
    return json_array_append_new(level->files, entry) ? lk_fail(err, LK_NO_MEMORY, "%s: out of memory", file)
                                                      : LK_OK;
}

lk_status lk_level_add(char path[PATH_MAX], const lk_level *level, const char *name, lk_file_facts facts,
                       lk_error *err) {
    const lk_export_name file = lk_export_name_format("%s%s", level->home, name);
    const lk_status status = lk_level_list(level, file.text, facts, err);
    return status ? status : lk_output_path(path, &level->bundle->folder, err, "%s", file.text);
}

lk_status lk_level_create(FILE **out, char path[PATH_MAX], const lk_level *level, const char *name,
                          lk_file_facts facts, lk_error *err) {
    *out = NULL;
    const lk_status status = lk_level_add(path, level, name, facts, err);
    return status ? status : lk_file_create(out, path, err);
}

lk_status lk_level_copy(FILE *out, const lk_level *level, const char *name, lk_error *err) {
    char path[PATH_MAX], block[1 << 16];
    FILE *file;
    size_t left;
    lk_status status;
    LK_TRY(lk_output_path(path, &level->bundle->folder, err, "%s%s", level->home, name));
    LK_TRY(lk_file_open(&file, &left, path, err));
    for (size_t count; (count = fread(block, 1, sizeof block, file)); left -= count)
        (void)fwrite(block, 1, count, out);
    (void)fclose(file);
    if (left) status = lk_fail(err, LK_IO_FAILED, "%s: cannot be read back", path);
done:
    return status;
}

lk_export_name lk_level_part_name(const lk_level *level, lk_export_patch patch) {
    const lk_actor *actor = level->head->actor;
    const lk_head_part *parts = actor->head.parts;
    int earlier = 0, tiles = 0;
    for (int p = 0; p < patch.part; p++) earlier += !strcmp(parts[p].name, parts[patch.part].name);
    for (int i = 0; i < level->head->patch_count; i++) tiles += level->head->patches[i].part == patch.part;
    lk_export_name name = lk_export_name_format(earlier ? "%s.%d" : "%s", parts[patch.part].name, earlier);
    return patch.tile >= 0 && tiles > 1 ? lk_export_name_format("%s_%d", name.text, actor->tiles[patch.tile])
                                        : name;
}

lk_status lk_level_add_shape(char path[PATH_MAX], const lk_level *level, int shape, lk_error *err) {
    const char *name = level->head->actor->shapes[shape].name;
    return lk_level_add(
        path, level, lk_export_name_format("shapes/%s.%s", name, lk_export_format_names[level->format]).text,
        (lk_file_facts){lk_export_name_format("the shape %s", name).text, NULL,
                        lk_export_unit_names[level->options->unit]},
        err);
}
