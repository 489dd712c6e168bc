// tests/fuzz/readers.h: each reads a file, and uses what was accepted as the program would.
#pragma once
#include "tests/support/documents.h"

// Files of likeness's own.
file_reader fuzz_rig, fuzz_take, fuzz_scan, fuzz_actor, fuzz_scene, fuzz_graph, fuzz_track, fuzz_pins,
    fuzz_marks, fuzz_rig_table, fuzz_stage, fuzz_sequence, fuzz_shot_list, fuzz_request;

// Those that other programs write.
file_reader fuzz_animation, fuzz_chart, fuzz_ply, fuzz_obj, fuzz_mtl, fuzz_bvh, fuzz_colmap, fuzz_opencv,
    fuzz_exif, fuzz_photo, fuzz_exr, fuzz_wire;
