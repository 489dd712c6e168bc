#include "reconstruct/actor/source/source.h"

#include "core/file.h"
#include "core/formats/ply.h"
#include "core/memory.h"

#include <libgen.h>

lk_status lk_actor_source_open(lk_actor_source *out, const char *path, const lk_job *job, lk_error *err) {
    *out = (lk_actor_source){0};
    char manifest[PATH_MAX], mesh[PATH_MAX];
    lk_status status;
    LK_TRY(lk_job_check(job, err));
    LK_TRY(LK_ALLOCATE(out->scan, 1, err));
    LK_TRY(lk_path_manifest(manifest, path, LK_SCAN_MANIFEST, err));
    LK_TRY(lk_scan_read(out->scan, manifest, err));
    LK_TRY(lk_path_resolve(mesh, manifest, LK_SCAN_MESH, err));
    LK_TRY(lk_ply_read(&out->mesh, mesh, err));
    LK_TRY(lk_path_format(out->folder, err, "%s", dirname(manifest)));
done:
    if (status) lk_actor_source_free(out);
    return status;
}

void lk_actor_source_free(lk_actor_source *source) {
    free(source->scan);
    lk_mesh_free(&source->mesh);
    *source = (lk_actor_source){0};
}
