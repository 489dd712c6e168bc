// render/export/maps/basic.h: the 8-bit maps that a model's own material uses, which are also those for
// games.
#pragma once
#include "render/export/maps/files.h"

// Stems.
#define LK_BASIC_COLOR "maps/color"
#define LK_BASIC_NORMAL "maps/normal" // +Y whatever the options say, as glTF and UsdPreviewSurface ask
#define LK_BASIC_NORMAL_DOWN "maps/normal_down"
#define LK_BASIC_PACKED "maps/packed"       // occlusion, roughness and specular
#define LK_BASIC_SPECULAR "maps/specular"   // for glTF and MTL, which take it as a colour
#define LK_BASIC_ROUGHNESS "maps/roughness" // for MTL, which cannot unpack

// The reflectance that the greatest specular code stands for, as in Unreal and Blender.
#define LK_BASIC_MOST_SPECULAR 0.08f

// The picture of a part that has its own.
lk_export_name lk_basic_part_picture(int part);

LK_MUST_CHECK lk_status lk_basic_maps_write(lk_png_queue *queue, lk_error *err);
