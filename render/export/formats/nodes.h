// render/export/formats/nodes.h: a graph of MaterialX nodes, written either as XML or as UsdShade prims.
#pragma once
#include "render/export/formats/usd_text.h"

typedef enum {
    LK_FLOAT,
    LK_VECTOR2,
    LK_VECTOR3,
    LK_COLOR3,
    LK_BSDF,
    LK_SURFACE_SHADER,
    LK_DISPLACEMENT_SHADER,
    LK_STRING,
    LK_FILENAME
} lk_node_type;

typedef struct {
    FILE *file;
    bool usd; // the nodes are then children of LK_USD_SKIN
    int count;
} lk_node_writer;

typedef struct {
    char name[224];
    lk_node_type type;
} lk_node;

// One of `from`, `text` and `value` counts.
typedef struct {
    const char *name;
    lk_node_type type; // unless it comes from a node
    const lk_node *from;
    const char *text, *color_space; // a string or a file's path, which needs no escaping but for <UDIM>
    lk_vec3 value;
    const lk_level *animated; // in USD, it is this level's weight of `shape` over time
    int shape;
} lk_node_input;

// `definition` is the node's in the standard library, less "ND_" and the category: "_color3FA", or "". `name`
// is an identifier, or NULL for a numbered one. `inputs` ends with a zeroed one.
lk_node lk_node_write(lk_node_writer *writer, const char *category, const char *definition, lk_node_type type,
                      const char *name, const lk_node_input *inputs);

const char *lk_node_type_name(lk_node_type type);
