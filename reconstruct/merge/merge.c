#include "reconstruct/merge/merge.h"

#include "core/file.h"
#include "core/memory.h"
#include "core/words.h"
#include "reconstruct/builder.h"
#include "reconstruct/merge/carry.h"
#include "reconstruct/merge/picture.h"
#include "reconstruct/merge/place.h"

#include <string.h>
#include <strings.h>

typedef struct {
    lk_scan *scan;
    const lk_job *job;
    int count;
    lk_member *members;
    lk_output output;
    lk_range_map ranges[LK_MAX_CAMERAS]; // borrowed from the sheets, with the depth for an even weight
    lk_normal_view views[LK_MAX_CAMERAS];
    lk_fusion surface;
} work;

static lk_status check_repeats(const work *w, const lk_member *member, lk_error *err) {
    char mesh[PATH_MAX], other_mesh[PATH_MAX];
    lk_status status = lk_path_join(mesh, member->folder, LK_SCAN_MESH, err);
    for (const lk_member *other = w->members; !status && other < member; other++) {
        status = lk_path_join(other_mesh, other->folder, LK_SCAN_MESH, err);
        if (!status && lk_files_are_same(mesh, other_mesh))
            status = lk_fail(err, LK_BAD_INPUT, "%s: is the same scan as %s; give each scan once",
                             member->path, other->path);
    }
    return status;
}

static lk_status read_members(work *w, const char *const *paths, lk_error *err) {
    lk_status status = LK_OK;
    int views = 0;
    for (int m = 0; m < w->count; m++) {
        LK_TRY(lk_member_read(&w->members[m], paths[m], err));
        LK_TRY(check_repeats(w, &w->members[m], err));
        if ((views += w->members[m].scan.view_count) > LK_MAX_CAMERAS)
            return lk_fail(err, LK_BAD_INPUT, "%s: brings the views to %d, over the %d that a scan can hold",
                           paths[m], views, LK_MAX_CAMERAS);
    }
done:
    return status;
}

static lk_status begin_output(work *w, const char *scan_path, lk_error *err) {
    const char *destination = w->output.destination;
    char input[PATH_MAX];
    lk_status status;
    LK_TRY(lk_output_begin(&w->output, scan_path, LK_SCAN_MANIFEST, LK_SCAN_FORMAT, err));
    for (const lk_member *m = w->members; m < w->members + w->count; m++)
        if (realpath(m->folder, input) && lk_path_is_within(destination, input))
            return lk_fail(err, LK_BAD_INPUT,
                           "%s: would change %s, which is being merged; name another folder", scan_path,
                           m->path);
done:
    return status;
}

static bool name_is_taken(const lk_scan *scan, const char *name) {
    for (int v = 0; v < scan->view_count; v++)
        if (!strcasecmp(scan->views[v].name, name)) return true;
    return false;
}

// The first scan's views keep their names, and the others' begin with their scan's.
static void list_view(lk_scan *scan, const lk_member *member, int index, bool first) {
    lk_scan_view view = member->scan.views[index];
    const char *own = member->scan.views[index].name;
    if (!first) view.camera = lk_member_camera(member, &view.camera);
    if (!first &&
        snprintf(view.name, sizeof view.name, "%s-%s", member->report.name, own) >= LK_NAME_BYTES - 4)
        (void)snprintf(view.name, sizeof view.name, "%.32s-%d", member->report.name, index + 1);
    const size_t length = strlen(view.name);
    for (int n = 2; !first && name_is_taken(scan, view.name); n++)
        (void)snprintf(view.name + length, sizeof view.name - length, "-%d", n);
    view.mask_supplied = false; // the copy that is worth guarding is still in the source
    scan->views[scan->view_count++] = view;
}

static lk_status carry_views(work *w, lk_error *err) {
    lk_scan *scan = w->scan;
    lk_status status = LK_OK;
    scan->settings = w->members->scan.settings;
    for (int m = 0; m < w->count; m++) {
        const lk_member *member = &w->members[m];
        LK_TRY(lk_job_step(w->job, "Writing the maps", 0.5 + 0.2 * m / w->count, err));
        scan->sources[scan->source_count++] = member->report;
        scan->settings.draft |= member->scan.settings.draft;
        if (member->scan.surface == LK_SURFACE_EMBOSSED) scan->surface = LK_SURFACE_EMBOSSED;
        for (int v = 0; v < member->scan.view_count; v++) {
            list_view(scan, member, v, m == 0);
            LK_TRY(lk_view_carry(&w->output, scan->views[scan->view_count - 1].name, member, v, w->job, err));
        }
    }
done:
    return status;
}

// The sheets are embossed already, so they are joined as they are, like those of a take that has only stereo.
static lk_status fuse_sheets(work *w, lk_error *err) {
    lk_fusion_options options = {LK_SURFACE_STEREO, .detail = 1};
    for (const lk_member *m = w->members; m < w->members + w->count; m++)
        for (const lk_skin_sheet *sheet = m->sheets; sheet < m->sheets + m->sheet_count; sheet++) {
            lk_range_map *range = &w->ranges[options.view_count];
            *range = (lk_range_map){sheet->camera, .bin = 1, .depth_mm = sheet->depth_mm,
                                    .measured_mm = sheet->depth_mm, .weight = sheet->depth_mm};
            w->views[options.view_count++] = (lk_normal_view){&sheet->camera, .range = range};
        }
    return lk_fusion_build(&w->surface, w->views, &options, w->job, err);
}

static lk_status run(work *w, const char *scan_path, const char *const *paths, lk_error *err) {
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(read_members(w, paths, err));
    LK_TRY(begin_output(w, scan_path, err));
    for (int m = 0; m < w->count; m++) {
        LK_TRY(lk_job_step(w->job, "Reading the scans", 0.2 * m / w->count, err));
        LK_TRY(lk_member_open(&w->members[m], w->members->spacing_mm, w->job, err));
    }
    LK_TRY(lk_members_place(w->members, w->count, w->job, err));
    LK_TRY(carry_views(w, err));
    LK_TRY(fuse_sheets(w, err));
    LK_TRY(lk_job_step(w->job, "Writing the mesh", 0.85, err));
    LK_TRY(lk_scan_write_mesh(w->scan, &w->output, &w->surface, w->job, err));
    LK_TRY(lk_job_step(w->job, "Drawing the preview", 0.9, err));
    LK_TRY(lk_output_path(path, &w->output, err, LK_SCAN_PREVIEW));
    LK_TRY(lk_merge_picture(path, w->members, w->count, &w->surface, w->job, err));
    LK_TRY(lk_scan_finish(&w->output, w->scan, &w->surface, NULL, w->job, err));
done:
    return status;
}

lk_status lk_merge(lk_scan *out, const char *scan_path, const char *const *paths, int count,
                   const lk_job *job, lk_error *err) {
    *out = (lk_scan){0};
    if (count < 2 || count > LK_MAX_CAMERAS)
        return lk_fail(err, LK_BAD_INPUT, "%s: a merge takes 2 to %d scans, not %d", scan_path,
                       LK_MAX_CAMERAS, count);
    work *w;
    if (LK_ALLOCATE(w, 1, err)) return LK_NO_MEMORY;
    w->scan = out, w->job = job, w->count = count;
    lk_status status = LK_ALLOCATE(w->members, count, err);
    if (!status) status = run(w, scan_path, paths, err);
    lk_output_discard(&w->output);
    lk_fusion_free(&w->surface);
    for (int m = 0; w->members && m < count; m++) lk_member_free(&w->members[m]);
    free(w->members);
    free(w);
    return status;
}
