// render/export/page.h: a scan or an actor as one offline page, drawn by the window's own shader.
#pragma once
#include "render/live/show.h"

enum { LK_PAGE_MOST_BYTES = 14800000 };

typedef struct {
    size_t bytes, triangle_count;
    int width, height; // of the maps
    int quality;       // of their JPEGs
    float texel_mm;
} lk_page_facts;

// `path` ends in .html or .htm. The page is at most `most_bytes` long. It appears whole or not at all, and
// replaces only a file that likeness wrote.
LK_MUST_CHECK lk_status lk_export_page(lk_page_facts *out, const char *path, const lk_show_options *options,
                                       size_t most_bytes, const lk_job *job, lk_error *err);
