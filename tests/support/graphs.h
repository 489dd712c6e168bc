// tests/support/graphs.h: pictures and compositing graphs in the scratch folder. JSON is written with ' for
// ".
#pragma once
#include "render/comp/comp.h"
#include "render/footage/footage.h"
#include "tests/support/support.h"

// Four planes. The first has one premultiplied colour; the second random ones, under random alpha that is
// often 0 or 1.
lk_image flat_picture(int width, int height, lk_vec3 color, float alpha);
lk_image random_picture(int width, int height, uint64_t seed);

// Saves it as a frame of that name, in floats if that is an EXR's, and frees it.
void save_picture(const char *name, int frame, lk_image picture);
lk_image load_picture(const char *name, int frame, int eye, const lk_footage_options *options);

// The largest difference in any plane. Frees both.
float picture_gap(lk_image a, lk_image b);

void write_json(const char *name, const char *text);

// Runs graph.json, made of these `nodes`, on one thread. `order` and `outcome` may be NULL.
lk_status run_nodes(lk_comp_outcome *outcome, const char *nodes, const lk_comp_order *order, lk_error *err);

// What the last of these nodes gives at that frame, for the left eye. It stays in result.exr.
__attribute__((format(printf, 2, 3))) lk_image composite(int frame, const char *nodes_format, ...);

// Runs a program from the PATH in the scratch folder, and fails the test if it fails. Its output is kept in
// output.txt.
#define run_tool(...) run_in_scratch((const char *[]){__VA_ARGS__, NULL})
void run_in_scratch(const char *const *arguments);
