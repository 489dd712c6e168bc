// core/formats/obj.h: meshes as Wavefront OBJ files, and the colours of their materials.
#pragma once
#include "core/geometry/polygons.h"

#include <limits.h>
#include <stdbool.h>

enum { LK_OBJ_MAX_MATERIALS = 256, LK_OBJ_NAME_BYTES = 256 };

typedef struct {
    char name[LK_OBJ_NAME_BYTES];
    bool has_color;
    lk_vec3 color;      // Kd
    char map[PATH_MAX]; // map_Kd, found; or empty
} lk_obj_material;

// A zeroed one is empty and safe to free.
typedef struct {
    lk_mesh mesh;
    lk_vec2 *uvs;         // three for each triangle, or NULL if no face has any
    uint8_t *material_of; // for each triangle
    int material_count;   // those that faces use; a face before any `usemtl` has a nameless one
    lk_obj_material *materials;
    char library[PATH_MAX]; // what follows the first `mtllib`
} lk_obj;

// Vertices keep their order, and polygons become triangles. Normals, vertex colours, groups, lines and curves
// are skipped. Every number is finite and every corner is a vertex. The materials have only their names.
// After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_obj_read(lk_obj *out, const char *path, lk_error *err);

// Fills in the materials of the OBJ that was read from `path`. Meshes often travel without their MTL file, so
// its absence is no fault. That of a map which a face needs is.
LK_MUST_CHECK lk_status lk_obj_read_materials(const lk_obj *obj, const char *path, lk_error *err);

void lk_obj_free(lk_obj *obj);

// As lk_obj_read, and `polygons` gets the faces and UVs as they are written. A corner with no UV has the
// first, and if the file lists none there is one, at 0. After a failure both are empty.
LK_MUST_CHECK lk_status lk_obj_read_polygons(lk_obj *out, lk_polygons *polygons, const char *path,
                                             lk_error *err);

// What lk_obj_write adds to the polygons. Each may be NULL.
typedef struct {
    const char *comment;           // one line
    const char *library;           // the MTL file's name
    const char *const *part_names; // for `usemtl`; blanks and line ends in them become '_'
    const lk_vec3 *normals;        // for each vertex
} lk_obj_extras;

// Positions are written in units of `unit_mm`, with the digits that give each float back.
LK_MUST_CHECK lk_status lk_obj_write(const char *path, const lk_polygons *polygons, float unit_mm,
                                     const lk_obj_extras *extras, lk_error *err);
