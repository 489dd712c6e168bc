// core/formats/scan.h: scan.json, which says what a scan's folder holds and how it was made.
#pragma once
#include "core/formats/rig.h"
#include "core/json.h"

#include <stddef.h>

#define LK_SCAN_MANIFEST "scan.json"
#define LK_SCAN_FORMAT "likeness-scan"
#define LK_SCAN_MESH "mesh.ply"
#define LK_SCAN_PREVIEW "preview.png"
#define LK_MAX_DETAIL 4.0

typedef enum {
    LK_MAP_ALBEDO,
    LK_MAP_FLAT,
    LK_MAP_SPECULAR,
    LK_MAP_NORMAL_SPECULAR,
    LK_MAP_NORMAL_RED,
    LK_MAP_NORMAL_GREEN,
    LK_MAP_NORMAL_BLUE,
    LK_MAP_ROUGHNESS,
    LK_MAP_SINGLE_SCATTER,
    LK_MAP_CONFIDENCE,
    LK_MAP_COUNT,
} lk_map;

// The map's file is views/CAMERA/NAME.exr.
const char *lk_map_name(lk_map map);

typedef enum {
    LK_SURFACE_STEREO,   // triangulated from fringes
    LK_SURFACE_EMBOSSED, // triangulated, with detail from the normals
    LK_SURFACE_RELIEF,   // integrated from the normals alone
} lk_surface_kind;

const char *lk_surface_kind_name(lk_surface_kind kind);

typedef struct {
    char name[LK_NAME_BYTES];
    lk_camera camera;
    int orientation; // the photographs' EXIF orientation
    bool has_map[LK_MAP_COUNT];
    // What the view's maps were solved with, if it has a specular map.
    float polarizer_leak, single_scatter, roughness;
    float scatter_radius_mm[3]; // how far red, green and blue light spread under the skin; 0 if unmeasured
    float motion_px;            // how far the subject moved between this view's frames
    float epipolar_error_px;    // how far the rig's calibration of this camera was out
    bool mask_supplied;         // by the user; otherwise its mask was found from the take
} lk_scan_view;

// What a user may choose; the defaults suit every take.
typedef struct {
    float detail;      // scales the fine relief that is embossed: 1 as measured, 0 none
    bool draft;        // a quick look, at a lower resolution
    bool remove_dots;  // paints makeup dots out of the maps and the mesh
    const char *masks; // a folder of repainted masks, or NULL; borrowed, and not stored
} lk_scan_settings;

// One of the scans that a merged scan was made from. The first has no turn, overlap or residual.
typedef struct {
    char name[LK_NAME_BYTES];
    float turn_deg;    // from the first
    float overlap;     // the share of its surface that lies on the scans placed before it
    float residual_mm; // the median distance between the two there
    float bend_mm;     // the most that it had to be bent, but for a hundredth
    float left_out;    // the share of its surface that did not move with the head
    float color_gain[3], specular_gain;
} lk_scan_source;

typedef struct {
    lk_scan_settings settings;
    lk_surface_kind surface;
    size_t vertex_count, triangle_count;
    int view_count;
    lk_scan_view views[LK_MAX_CAMERAS];
    int source_count; // 0 unless it was merged; stored for people and scripts, and not read back
    lk_scan_source sources[LK_MAX_CAMERAS];
} lk_scan;

// What scan.json holds. The caller releases it; NULL if a number is not finite.
json_t *lk_scan_to_json(const lk_scan *scan);

LK_MUST_CHECK lk_status lk_scan_write(const char *path, const lk_scan *scan, lk_error *err);

// `path` is a scan.json, or its folder.
LK_MUST_CHECK lk_status lk_scan_read(lk_scan *out, const char *path, lk_error *err);
