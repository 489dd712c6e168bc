// tests/support/score.h: shoots on the virtual stage, reconstructs, and measures a scan against the truth.
// Everything here runs on one thread, in the scratch folder, and fails the test if a step fails.
#pragma once
#include "acquire/virtual/stage.h"
#include "core/formats/lighting.h"
#include "tests/support/support.h"

// A test may edit `take` (relabel frames, change the rig) before reconstructing it.
typedef struct {
    lk_virtual_truth truth;
    lk_take take;
} test_session;

// "The region" is what the chosen camera sees within 60 degrees of head on, and another camera too if the
// stage has one. A figure is NaN if the scan lacks its map, or if there is nothing to take it over.
typedef struct {
    double coverage; // the share of the region where the mesh lies within 2 mm of the truth
    double stray;    // the share of the mesh's pixels on the background, or over 2 mm in front of the truth
    // Where the region is covered: distance along the true normal, and the angle of the mesh's own normals.
    double surface_mm, surface_p99_mm, mesh_normal_deg;
    // Means over the region. An unmeasured pixel counts as wrong by 90 degrees, or by all of its value.
    double normal_deg, diffuse_normal_deg; // normal_specular.exr and normal_green.exr
    double albedo_scale, specular_scale;   // the median of the map over the truth
    double albedo_error, specular_error;   // relative, after dividing by that scale
} scan_score;

// The stage's defaults at 200 by 300 pixels, which is 1 mm a pixel, with no point light.
lk_virtual_options small_stage(void);

// `name` is a folder of the scratch folder. The caller releases the session with session_free.
test_session shoot_session(const char *name, const lk_asset *asset, const lk_virtual_options *options);
void session_free(test_session *session);

// A fresh copy of the session's take, with the frames that `keep` accepts, or all if that is NULL. The caller
// releases it with lk_take_free.
lk_take take_with(const test_session *session, bool (*keep)(const lk_frame *frame));

// Reconstructs with the default settings into the scratch folder `name`, and gives its path.
test_path reconstruct_take(const char *name, const lk_take *take);

// The caller releases it with lk_mesh_free.
lk_mesh read_scan_mesh(const char *scan_path);

// `camera` counts the stage's cameras, whatever has since been done to the take.
scan_score score_scan(const char *scan_path, const lk_virtual_truth *truth, int camera);

// All three steps.
scan_score shoot_and_score(const lk_asset *asset, const lk_virtual_options *options, int camera);

void print_score(const char *title, scan_score score);
