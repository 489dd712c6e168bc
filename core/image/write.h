// core/image/write.h: images to files. Callers write inside an lk_output, which makes the result whole.
#pragma once
#include "core/image/image.h"
#include "core/job.h"

#include <stdbool.h>
#include <stdint.h>

// Half floats: channel Y for one plane, R G B for three. A value that half cannot hold is clamped, and
// NaN becomes 0.
LK_MUST_CHECK lk_status lk_image_write_exr(const char *path, const lk_image *image, lk_error *err);

// The same, a band of rows at a time, so that the whole image need never be in memory.
typedef struct lk_exr_writer lk_exr_writer;
LK_MUST_CHECK lk_status lk_exr_writer_open(lk_exr_writer **out, const char *path, int width, int height,
                                           int channels, lk_error *err);

// Packed rows have their long runs of one value compressed, which costs next to no time.
typedef enum { LK_EXR_HALVES, LK_EXR_PACKED_HALVES, LK_EXR_PACKED_FLOATS } lk_exr_form;

// The same in any form. The pixels of `shape` are unused.
LK_MUST_CHECK lk_status lk_exr_writer_open_as(lk_exr_writer **out, const char *path, const lk_image *shape,
                                              lk_exr_form form, lk_error *err);

// Appends `rows`. The file is complete, and closed, once its last row has been given.
LK_MUST_CHECK lk_status lk_exr_writer_append(lk_exr_writer *writer, const lk_image *rows, lk_error *err);
void lk_exr_writer_free(lk_exr_writer *writer); // NULL is fine

typedef struct {
    char name[32];
    const float *plane;
    bool wide; // kept as 32-bit floats, in place of halves
} lk_exr_channel;

typedef enum { LK_EXR_PIZ, LK_EXR_ZIP, LK_EXR_PLAIN } lk_exr_compression;

// Named planes of one size, in linear sRGB where they are colours.
typedef struct {
    int width, height, channel_count;
    const lk_exr_channel *channels;
    bool stereo; // it has the views "left" and "right"
    bool acescg; // its colours are ACEScg instead
    const char *comment;
    lk_exr_compression compression;
    float pixel_aspect; // 0 stands for 1
} lk_exr_layers;

// Compressed without loss.
LK_MUST_CHECK lk_status lk_exr_write_layers(const char *path, const lk_exr_layers *layers, const lk_job *job,
                                            lk_error *err);

// Interleaved sRGB codes: grey, RGB, or RGB and straight alpha. The files say that they are sRGB.
typedef struct {
    int width, height, channels;
    int bits; // 8, or 16 with the high byte first
    uint8_t *bytes;
    const char *comment; // optional, and short
    bool data;           // they are no colours, so a PNG names no colour space
} lk_codes;

LK_MUST_CHECK lk_status lk_codes_write_png(const char *path, const lk_codes *codes, lk_error *err);

// 8-bit RGB alone. Colour keeps its full resolution, which an anaglyph needs.
LK_MUST_CHECK lk_status lk_codes_write_jpeg(const char *path, const lk_codes *codes, int quality,
                                            lk_error *err);

// One or three linear planes, clamped to 0..1, as 8-bit sRGB.
LK_MUST_CHECK lk_status lk_image_write_png(const char *path, const lk_image *image, lk_error *err);
