#include "reconstruct/merge/member.h"

#include "core/file.h"
#include "core/formats/ply.h"
#include "core/image/statistics.h"
#include "core/memory.h"
#include "reconstruct/surface/range.h"

#include <libgen.h>
#include <string.h>

// The first scan has this many samples, which puts them 2 mm apart on a head and shoulders.
enum { SAMPLES = 16000, MOST_SAMPLES = 8 * SAMPLES, FEWEST_SAMPLES = 200, NORMAL_REACH = 3 };
static const double most_outline_pixels = 12000;
static const float least_facing = 0.25f;

lk_status lk_member_read(lk_member *member, const char *path, lk_error *err) {
    char manifest[PATH_MAX], whole[PATH_MAX];
    lk_status status;
    member->path = path, member->first_from_own = lk_pose_identity;
    LK_TRY(lk_path_manifest(manifest, path, LK_SCAN_MANIFEST, err));
    LK_TRY(lk_scan_read(&member->scan, manifest, err));
    LK_TRY(lk_path_format(member->folder, err, "%s", dirname(manifest)));
    const char *named = realpath(member->folder, whole) ? basename(whole) : "scan";
    // Only a plain name is sure to be valid text, and to suit a folder anywhere.
    for (size_t i = 0; named[i] && i < LK_NAME_BYTES / 4; i++) {
        const bool plain = (unsigned char)named[i] < 0x7f && lk_name_suits_folder((char[]){named[i], 0});
        member->report.name[i] = (char)(plain ? named[i] : '_');
    }
    for (int c = 0; c < 3; c++) member->report.color_gain[c] = 1;
    member->report.specular_gain = 1;
    if (member->scan.surface == LK_SURFACE_RELIEF)
        status = lk_fail(err, LK_BAD_INPUT,
                         "%s: is a relief, whose depth was not measured; only scans from two or more cameras "
                         "can be merged",
                         path);
done:
    return status;
}

static lk_status open_sheets(lk_member *member, const lk_mesh *mesh, const lk_job *job, lk_error *err) {
    int bins[LK_MAX_CAMERAS], found = 0;
#pragma omp parallel for reduction(+ : found) num_threads(lk_job_threads(job))
    for (int v = 0; v < member->scan.view_count; v++)
        found += bins[v] = lk_skin_sheet_find_grid(&member->scan.views[v].camera, mesh);
    lk_status status = LK_OK;
    for (int v = 0; v < member->scan.view_count; v++) {
        const lk_camera *camera = &member->scan.views[v].camera;
        lk_outline *outline = &member->outlines[v];
        outline->bin = lk_camera_bin_within(camera, most_outline_pixels);
        const lk_camera coarse = lk_camera_binned(camera, outline->bin);
        LK_TRY(lk_job_check(job, err));
        LK_TRY(lk_depth_of_mesh(&outline->depth_mm, &coarse, mesh, job, err));
        if (bins[v] || !found) // a mesh that was edited lies on no grid
            LK_TRY(lk_skin_sheet_open(&member->sheets[member->sheet_count++], member->folder, &member->scan,
                                      v, lk_max_int(bins[v], 1), mesh, job, err));
    }
done:
    return status;
}

// 0 if the cell is seen too obliquely, or an earlier sheet has it.
static float cell_area_mm2(const lk_member *member, int index, int x, int y) {
    const lk_skin_sheet *sheet = &member->sheets[index];
    const float facing = lk_image_row(&sheet->facing, 0, y)[x], z = lk_image_row(&sheet->cell_mm, 0, y)[x];
    if (facing < least_facing) return 0;
    for (const lk_skin_sheet *other = member->sheets; other < sheet; other++) {
        const lk_vec3 at = lk_lens_project(&other->lens, lk_lens_point(&sheet->lens, (float)x, (float)y, z));
        if (lk_depth_agrees(&other->cell_mm, at, 4 / other->lens.fx) &&
            lk_image_sample(&other->facing, 0, at.x, at.y) >= least_facing)
            return 0;
    }
    return lk_square(z / sheet->lens.fx) / facing;
}

static float measure_area_mm2(const lk_member *member) {
    const int step = 4;
    double area_mm2 = 0;
    for (int s = 0; s < member->sheet_count; s++)
        for (int y = 0; y < member->sheets[s].cells.height; y += step)
            for (int x = 0; x < member->sheets[s].cells.width; x += step)
                area_mm2 += cell_area_mm2(member, s, x, y);
    return (float)area_mm2 * (float)(step * step);
}

// The thresholds are Roberts' R2 sequence, which leaves even gaps at every density.
static void sample_sheet(lk_member *member, int index) {
    const lk_skin_sheet *sheet = &member->sheets[index];
    const float each_mm2 = lk_square(member->spacing_mm);
    for (int y = 0; y < sheet->cells.height; y++)
        for (int x = 0; x < sheet->cells.width && member->sample_count < MOST_SAMPLES; x++) {
            const size_t cell = lk_image_index(&sheet->facing, x, y);
            const float z = sheet->cell_mm.pixels[cell], facing = sheet->facing.pixels[cell];
            const float threshold = (float)((uint32_t)x * 3242174889u + (uint32_t)y * 2447445414u) * 0x1p-32f;
            const float rank = threshold * each_mm2 * facing * lk_square(sheet->lens.fx);
            if (!(rank < z * z) || cell_area_mm2(member, index, x, y) == 0) continue;
            const lk_vec3 position_mm = lk_lens_point(&sheet->lens, (float)x, (float)y, z);
            const float luminance = lk_luminance(lk_skin_sheet_look(sheet, &sheet->colour, position_mm));
            member->samples[member->sample_count++] =
                (lk_sample){position_mm,
                            lk_skin_sheet_normal(sheet, x, y, NORMAL_REACH),
                            facing,
                            rank / (z * z),
                            luminance > 0 ? logf(luminance) : 0,
                            index,
                            cell};
        }
}

lk_status lk_member_open(lk_member *member, float spacing_mm, const lk_job *job, lk_error *err) {
    char path[PATH_MAX];
    lk_mesh mesh = {0};
    lk_status status;
    LK_TRY(lk_path_join(path, member->folder, LK_SCAN_MESH, err));
    LK_TRY(lk_ply_read(&mesh, path, err));
    if (!mesh.triangle_count) LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: has no faces", path));
    LK_TRY(open_sheets(member, &mesh, job, err));
    member->cell_mm = lk_image_quantile(&member->sheets[0].cell_mm, NULL, 0.5f) / member->sheets[0].lens.fx;
    member->spacing_mm = spacing_mm > 0
                             ? spacing_mm
                             : lk_max(sqrtf(measure_area_mm2(member) / SAMPLES), 1.5f * member->cell_mm);
    LK_TRY(LK_ALLOCATE(member->samples, MOST_SAMPLES, err));
    for (int s = 0; s < member->sheet_count; s++) sample_sheet(member, s);
    if (member->sample_count < FEWEST_SAMPLES)
        status = lk_fail(err, LK_BAD_INPUT, "%s: its cameras see too little of its mesh to align it",
                         member->path);
done:
    lk_mesh_free(&mesh);
    return status;
}

void lk_member_free(lk_member *member) {
    for (int v = 0; v < LK_MAX_CAMERAS; v++) {
        lk_skin_sheet_free(&member->sheets[v]);
        lk_image_free(&member->outlines[v].depth_mm);
        lk_image_free(&member->outlines[v].fate);
    }
    free(member->samples);
    member->samples = NULL;
}

lk_meeting_place lk_placed_meet(const lk_placed *placed, lk_vec3 point_mm, float reach_mm) {
    lk_meeting_place best = {.facing = least_facing};
    for (int m = 0; m < placed->count; m++) {
        const lk_member *member = placed->members[m];
        for (const lk_skin_sheet *sheet = member->sheets; sheet < member->sheets + member->sheet_count;
             sheet++) {
            const lk_vec3 at = lk_lens_project(&sheet->lens, point_mm);
            if (!(at.z > 0 && at.x > 0 && at.y > 0 && at.x < (float)sheet->cells.width - 1 &&
                  at.y < (float)sheet->cells.height - 1))
                continue;
            // A cell that faces the camera has a surface all round it.
            const float facing = lk_image_row(&sheet->facing, 0, (int)(at.y + 0.5f))[(int)(at.x + 0.5f)];
            if (facing <= best.facing) continue;
            const float behind_mm = lk_image_sample(&sheet->cell_mm, 0, at.x, at.y) - at.z;
            if (fabsf(behind_mm) * facing < reach_mm)
                best = (lk_meeting_place){member, sheet, at, behind_mm, facing};
        }
    }
    return best;
}

float lk_meeting_gap_mm(const lk_meeting_place *met, lk_vec3 point_mm, lk_vec3 normal) {
    if (!met->sheet) return NAN;
    const float along = lk_dot(normal, lk_sub(point_mm, met->sheet->lens.eye_mm)) / met->at.z;
    return fabsf(along + met->facing) < 0.35f && along < -0.1f ? met->behind_mm * along : NAN;
}
