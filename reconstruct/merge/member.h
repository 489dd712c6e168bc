// reconstruct/merge/member.h: one of the scans that are being merged.
#pragma once
#include "core/geometry/pose.h"
#include "reconstruct/merge/sheet.h"
#include "reconstruct/merge/spread.h"

#include <limits.h>

// Samples cover a scan's surface evenly, and so do those whose rank is below any share.
typedef struct {
    lk_vec3 position_mm, normal;
    float facing, rank; // both from 0 to 1
    float shade;        // the logarithm of its luminance, or 0
    int sheet;
    size_t cell;
} lk_sample;

// What a view of a placed member must undergo, beside the move of its camera.
typedef struct {
    int bin;           // the view's pixels along one of these
    lk_image depth_mm; // of the scan's own mesh
    lk_image fate; // the bend there, and then over a half where the skin is kept; empty if it is as it was
} lk_outline;

// All of it is in its own frame until it is placed, and then in the first scan's. A zeroed member is safe to
// free.
typedef struct {
    const char *path; // as the user gave it; borrowed
    char folder[PATH_MAX];
    lk_scan scan;
    lk_outline outlines[LK_MAX_CAMERAS];
    int sheet_count, sample_count;
    lk_skin_sheet sheets[LK_MAX_CAMERAS];
    lk_sample *samples;
    float spacing_mm; // between samples
    float cell_mm;    // the width of its first sheet's cells
    bool placed, bent;
    lk_pose first_from_own;
    lk_scan_source report;
} lk_member;

// Reads the scan's manifest alone, and refuses a relief.
LK_MUST_CHECK lk_status lk_member_read(lk_member *member, const char *path, lk_error *err);

// Reads its mesh and skin. A `spacing_mm` of 0 chooses one that suits its size.
LK_MUST_CHECK lk_status lk_member_open(lk_member *member, float spacing_mm, const lk_job *job, lk_error *err);

void lk_member_free(lk_member *member);

// Where a point's line of sight meets a surface.
typedef struct {
    const lk_member *member;
    const lk_skin_sheet *sheet; // NULL if there is no surface within reach
    lk_vec3 at;                 // the point's cell and depth
    float behind_mm;            // how far the surface lies beyond the point, in depth
    float facing;
} lk_meeting_place;

// Members that are placed already. Borrows them.
typedef struct {
    int count;
    const lk_member *members[LK_MAX_CAMERAS];
} lk_placed;

// In the sheet that faces its camera best, of those that pass within about `reach_mm` of the point.
lk_meeting_place lk_placed_meet(const lk_placed *placed, lk_vec3 point_mm, float reach_mm);

// How far along `normal` from the point the surface lies; NaN if none was met, or it faces another way.
float lk_meeting_gap_mm(const lk_meeting_place *met, lk_vec3 point_mm, lk_vec3 normal);
