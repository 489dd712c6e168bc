// render/export/formats/gltf_mesh.h: a head as a glTF mesh.
#pragma once
#include "render/export/formats/glb_file.h"
#include "render/export/level.h"

// Adds mesh 0, with a primitive for each patch, whose material has the patch's number.
LK_MUST_CHECK lk_status lk_gltf_add_mesh(lk_glb *glb, const lk_level *level, lk_error *err);
