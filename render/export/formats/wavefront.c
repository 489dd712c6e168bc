#include "render/export/formats/wavefront.h"

#include "core/file.h"
#include "core/formats/obj.h"
#include "core/memory.h"
#include "render/export/maps/basic.h"

#define LOWER_LIBRARY "head.mtl" // of the levels after the first

static void write_skin(FILE *file, const lk_level *level, int tile) {
    // Blender's Ks is in the same units as the specular map.
    const char *const keys[] = {"map_Kd", "map_Ks", "map_Pr", "map_Bump -bm 1", "norm"};
    const char *const normal = level->options->normal_down ? LK_BASIC_NORMAL_DOWN : LK_BASIC_NORMAL;
    const char *const stems[] = {LK_BASIC_COLOR, LK_BASIC_SPECULAR, LK_BASIC_ROUGHNESS, normal, normal};
    (void)fputs("Kd 1 1 1\nKs 0.35 0.35 0.35\nNs 200\n", file);
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        (void)fprintf(file, "%s %s%s\n", keys[i], level->way_home.text,
                      lk_level_map_name(level, stems[i], tile, "png").text);
}

static void write_plain(FILE *file, const lk_level *level, int index) {
    const lk_head_part *part = &level->head->actor->head.parts[index];
    const lk_vec3 color = part->texture[0] ? (lk_vec3){1, 1, 1} : part->color;
    const float roughness = sqrtf(part->roughness);
    (void)fprintf(file, "Kd %g %g %g\nKs 0.5 0.5 0.5\nNs %g\nPr %g\nd %d\n", color.x, color.y, color.z,
                  1000 * lk_square(1 - roughness), roughness, !part->clear);
    if (part->texture[0])
        (void)fprintf(file, "map_Kd %s%s\n", level->way_home.text, lk_basic_part_picture(index).text);
}

static lk_status write_library(const lk_level *level, const char *name, const char *const *materials,
                               lk_error *err) {
    const lk_file_facts facts = {"materials", "linear sRGB", NULL};
    char path[PATH_MAX];
    FILE *file;
    lk_status status;
    LK_TRY(level->number ? lk_level_add(path, level, name, facts, err)
                         : lk_level_list(level, lk_export_name_format("../%s", name).text, facts, err));
    LK_TRY(lk_file_create(&file, level->number ? path : level->bundle->library.partial, err));
    (void)fprintf(file, "# %s\n# Normal maps are in MikkTSpace, with %cY.\n", level->comment,
                  level->options->normal_down ? '-' : '+');
    for (int i = 0; i < level->head->patch_count; i++) {
        const lk_export_patch patch = level->head->patches[i];
        (void)fprintf(file, "\nnewmtl %s\nillum 2\n", materials[i]);
        if (patch.tile < 0)
            write_plain(file, level, patch.part);
        else
            write_skin(file, level, patch.tile);
    }
    status = lk_file_finish(file, name, err);
done:
    return status;
}

// Each is the mesh with one shape at a weight of 1, and no other.
static lk_status write_shapes(const lk_level *level, lk_polygons polygons, const char *comment,
                              lk_error *err) {
    const lk_actor *actor = level->head->actor;
    const lk_vec3 *neutral_mm = polygons.mesh.positions_mm;
    const size_t count = polygons.mesh.vertex_count;
    char(*paths)[PATH_MAX];
    lk_status status;
    LK_TRY(LK_ALLOCATE(paths, actor->shape_count + 1, err));
    for (int s = 0; s < actor->shape_count; s++) LK_TRY(lk_level_add_shape(paths[s], level, s, err));
#pragma omp parallel for schedule(dynamic) firstprivate(polygons) num_threads(lk_job_threads(level->job))
    for (int s = 0; s < actor->shape_count; s++) {
        lk_error cause;
        lk_status written = LK_ALLOCATE(polygons.mesh.positions_mm, count, &cause);
        for (size_t v = 0; !written && v < count; v++)
            polygons.mesh.positions_mm[v] = lk_add(neutral_mm[v], actor->shapes[s].offsets_mm[v]);
        if (!written) written = lk_job_check(level->job, &cause);
        if (!written)
            written = lk_obj_write(paths[s], &polygons, level->unit_mm, &(lk_obj_extras){.comment = comment},
                                   &cause);
        free(polygons.mesh.positions_mm);
        lk_keep_failure(&status, err, written, &cause);
    }
done:
    free(paths);
    return status;
}

lk_status lk_wavefront_write(const lk_level *level, lk_error *err) {
    const lk_export_head *head = level->head;
    const lk_export_name library =
        lk_export_name_format(level->number ? LOWER_LIBRARY : "%s.mtl", level->bundle->stem.text);
    const lk_export_name units =
        lk_export_name_format("%s, Y up", lk_export_unit_names[level->options->unit]);
    const lk_export_name comment = lk_export_name_format("%s; in %s", level->comment, units.text);
    lk_word words[LK_MAX_PARTS];
    const char *materials[LK_MAX_PARTS] = {0};
    for (int i = 0; i < head->patch_count; i++)
        words[i] = lk_word_file(lk_level_part_name(level, head->patches[i]).text),
        materials[i] = words[i].text;
    lk_polygons polygons = head->actor->head.polygons;
    polygons.face_parts = head->face_patches;
    lk_status status;
    LK_TRY(write_library(level, library.text, materials, err));
    LK_TRY(lk_obj_write(level->model, &polygons, level->unit_mm,
                        &(lk_obj_extras){comment.text, library.text, materials, head->space.normals}, err));
    status = write_shapes(level, polygons, units.text, err);
done:
    return status;
}
