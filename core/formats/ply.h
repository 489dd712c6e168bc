// core/formats/ply.h: meshes as PLY files.
#pragma once
#include "core/geometry/mesh.h"

// Binary little-endian: float x y z, then triangles.
LK_MUST_CHECK lk_status lk_ply_write(const char *path, const lk_mesh *mesh, lk_error *err);

// ASCII or binary, as any program writes it. Polygons become fans of triangles; other properties are
// skipped. Every position is finite and every corner is a vertex. After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_ply_read(lk_mesh *out, const char *path, lk_error *err);
