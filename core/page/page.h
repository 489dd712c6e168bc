// core/page/page.h: one offline HTML file, from a static page, its script and one escaped block of JSON.
#pragma once
#include "core/image/image.h"

#include <jansson.h>

// Declares the string `name`, which holds the file at `path` from the repository's root. The Makefile
// rebuilds FOLDER/NAME.c when FOLDER/NAME.html or FOLDER/NAME.js changes.
#define LK_EMBED_TEXT(name, path)                                                                            \
    __asm__(".pushsection .rodata\n.global " #name "\n.hidden " #name "\n" #name ": .incbin \"" path         \
            "\"\n.byte 0\n.popsection");                                                                     \
    extern const char(name)[]

// Writes `page` with `data` in place of its mark @DATA@ and, after that, `script` in place of @SCRIPT@. No
// text in `data` can end the script element that holds it. Releases `data`; NULL, from a failed json_pack, is
// an error.
LK_MUST_CHECK lk_status lk_page_write(const char *path, const char *page, const char *script, json_t *data,
                                      lk_error *err);

// Values for `data`, which are NULL if memory runs out.
json_t *lk_page_base64(const void *bytes, size_t size);
json_t *lk_page_jpeg(const lk_image *picture); // in base 64, of one or three planes as displayed, from 0 to 1

// A whole file in base 64.
LK_MUST_CHECK lk_status lk_page_file(json_t **out, const char *path, lk_error *err);
