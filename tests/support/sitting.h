// tests/support/sitting.h: the ICT head and its six expressions, given a skin and scanned on the virtual
// stage. Its files are in ../shared, and the test is skipped without them.
#pragma once
#include "core/asset.h"
#include "core/geometry/placement.h"
#include "core/job.h"

// Take 0 is "neutral", and the others are named after their OBJ files.
enum { ICT_TAKE_COUNT = 7, ICT_SKIN_VERTICES = 11248 }; // sockets, teeth and eyes follow the skin
extern const char *const ict_take_names[ICT_TAKE_COUNT];

// What the pictures' height spans, so that 1040 pixels are 0.25 mm each.
#define ICT_FIELD_MM 260.0f

// The head as it is photographed, in millimetres, with head motion left out. It is the OBJ's, in its vertex
// order, but reshaped by some millimetres and 4% larger, so that a fit has work to do. The caller releases
// it.
lk_mesh ict_true_mesh(int take);

// Where the take puts that mesh: a degree or two and a few millimetres away. The neutral is unmoved.
lk_placement ict_head_motion(int take);

// The neutral with a seeded skin, fine enough for pictures of `height_px`. The caller releases it.
lk_asset ict_sitter(int height_px, const lk_job *job);

// Poses `sitter` for the take, photographs it with three cameras and writes its scan to the folder `scan`.
void ict_scan(const char *scan, const lk_asset *sitter, int take, int height_px, const lk_job *job);

// The same for any head, as it stands.
void scan_head(const char *scan, const lk_asset *head, int height_px, const lk_job *job);

// Only the photographs, as a session with the one take LK_VIRTUAL_TAKE. `seed` sets their noise.
void shoot_head(const char *session, const lk_asset *head, int height_px, const char *seed,
                const lk_job *job);
