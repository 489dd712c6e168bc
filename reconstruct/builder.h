// reconstruct/builder.h: assembles a scan's folder as its parts become ready.
#pragma once
#include "core/formats/scan.h"
#include "core/frames/frames.h"
#include "core/image/write.h"
#include "core/output.h"
#include "reconstruct/check/verdict.h"
#include "reconstruct/maps/maps.h"
#include "reconstruct/preview.h"
#include "reconstruct/surface/fusion.h"

typedef struct lk_builder lk_builder;

// One camera's folder, filled through lk_view_builder_sink.
typedef struct {
    lk_builder *builder;
    lk_scan_view *view; // its entry in the scan
    bool previewed;
    lk_exr_writer *writers[LK_MAP_COUNT];
    lk_image thumbnails[LK_MAP_COUNT]; // small copies of the maps that are previewed
} lk_view_builder;

// A zeroed builder is safe to discard. It must not move once begun.
struct lk_builder {
    lk_scan *scan;
    const lk_job *job;
    lk_output output;
    lk_preview preview;
    lk_view_builder views[LK_MAX_CAMERAS];
};

// Borrows `scan`, which the builder fills in, and `job`.
LK_MUST_CHECK lk_status lk_builder_begin(lk_builder *out, const char *scan_path, lk_scan *scan,
                                         const lk_job *job, lk_error *err);

// The one view that is `previewed` supplies the preview's pictures.
lk_view_builder *lk_builder_add_view(lk_builder *builder, const lk_rig_camera *camera, bool previewed);

lk_maps_sink lk_view_builder_sink(lk_view_builder *view);

// Notes the photographs' orientation, and shows frame `index` in the preview.
LK_MUST_CHECK lk_status lk_view_builder_photograph(lk_view_builder *view, const lk_frames *frames, int index,
                                                   lk_error *err);

// Writes the surface's mesh. It may turn out empty; the scan has its counts.
LK_MUST_CHECK lk_status lk_scan_write_mesh(lk_scan *scan, const lk_output *output, const lk_fusion *surface,
                                           const lk_job *job, lk_error *err);

// Adds the report and scan.json to a folder that has all else, and puts it in place. A merged scan has no
// `verdict`.
LK_MUST_CHECK lk_status lk_scan_finish(lk_output *output, const lk_scan *scan, const lk_fusion *surface,
                                       const lk_verdict *verdict, const lk_job *job, lk_error *err);

// Draws the preview and the report with the same surface, and puts the whole scan in place.
LK_MUST_CHECK lk_status lk_builder_finish(lk_builder *builder, const lk_fusion *surface,
                                          const lk_verdict *verdict, lk_error *err);

// Releases the builder, and removes the scan unless it was finished.
void lk_builder_discard(lk_builder *builder);
