// reconstruct/preview.h: one labelled picture of a scan, built up as its parts become ready.
#pragma once
#include "core/image/image.h"
#include "core/job.h"
#include "reconstruct/preview/window.h"
#include "reconstruct/surface/fusion.h"

#include <stdbool.h>

typedef enum {
    LK_PANEL_PHOTOGRAPH, // linear sRGB, at any exposure
    LK_PANEL_DIFFUSE,    // linear sRGB albedo
    LK_PANEL_SPECULAR,   // one channel, at any scale
    LK_PANEL_NORMALS,    // unit vectors in the stage frame
    LK_PANEL_MESH,
    LK_PANEL_CLOSE_UP,
    LK_PANEL_COUNT,
} lk_panel;

// A zeroed preview is empty. It keeps only small copies of what it is given. The first map or surface
// that it gets decides the crop, so a small subject's photograph is sharpest if it is set after that.
typedef struct {
    lk_image panels[LK_PANEL_COUNT];
    int orientation; // the photographs' EXIF orientation; 0 means upright. Set it before the surface.
    lk_window crop;  // the part of the frame that the panels show
    bool photograph_uncropped;
    float close_up_mm[2]; // its width and height
} lk_preview;

// Sets one of the first four panels from an image of any size, on the first camera's grid.
LK_MUST_CHECK lk_status lk_preview_set_image(lk_preview *preview, lk_panel panel, const lk_image *image,
                                             const lk_job *job, lk_error *err);

// Scales a picture, in place, to the brightness at which that panel is shown.
void lk_preview_expose(const lk_image *image, lk_panel panel);

// Draws the mesh and its close-up in grey, as the first camera sees them.
LK_MUST_CHECK lk_status lk_preview_set_surface(lk_preview *preview, const lk_fusion *surface,
                                               const lk_job *job, lk_error *err);

// Writes the panels that were set as one PNG.
LK_MUST_CHECK lk_status lk_preview_write(const char *path, const lk_preview *preview, const lk_job *job,
                                         lk_error *err);
void lk_preview_free(lk_preview *preview);
