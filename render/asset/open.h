// render/asset/open.h: scans, mesh files and plain shapes as things to draw.
#pragma once
#include "core/asset.h"
#include "core/job.h"

// A picture that the mesh's UVs address. The map is (value - `middle`) x `scale`.
typedef struct {
    const char *path; // or NULL; borrowed
    float scale, middle;
} lk_map_file;

// For a mesh file. A scan has its own units and maps, and refuses these.
typedef struct {
    float unit_mm;      // the length of one of the file's units
    lk_map_file albedo; // sRGB unless the file holds floats; it replaces an OBJ's materials
    // Data, 0 to 1 in a file of integers. A colour picture gives the mean of its channels.
    lk_map_file specular, roughness, displacement_mm;
} lk_asset_options;

// No maps, every scale 1, and the displacement's middle at 0.5.
lk_asset_options lk_asset_defaults(void);

// `path` is a scan or an actor (the folder or its JSON file), a PLY or an OBJ. A scan has its small holes
// closed. `options` may be NULL. The caller releases `out` with lk_asset_free; after a failure it is empty.
LK_MUST_CHECK lk_status lk_asset_open(lk_asset *out, const char *path, const lk_asset_options *options,
                                      const lk_job *job, lk_error *err);

// The vertices and triangles alone, in the same order, for the later shapes of a moving mesh.
LK_MUST_CHECK lk_status lk_asset_open_mesh(lk_mesh *out, const char *path, float unit_mm, lk_error *err);

// Each is centred on the origin. A plane lies in X and Z and faces +Y. It and a box are to be drawn `flat`.
typedef enum { LK_SHAPE_PLANE, LK_SHAPE_BOX, LK_SHAPE_SPHERE, LK_SHAPE_COUNT } lk_shape;

extern const char *const lk_shape_names[LK_SHAPE_COUNT + 1]; // ends with NULL

// `size_mm` is its whole extent along each axis. It has UVs, so `options` may name maps, or be NULL.
LK_MUST_CHECK lk_status lk_asset_shape(lk_asset *out, lk_shape shape, lk_vec3 size_mm,
                                       const lk_asset_options *options, lk_error *err);
