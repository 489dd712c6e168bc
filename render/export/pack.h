// render/export/pack.h: a model's arrays as JSON values that painter.js unpacks. Each is NULL if memory runs
// out.
#pragma once
#include "render/live/model.h"
#include "render/live/sky.h"

#include <jansson.h>

enum { LK_SKY_STEPS_PER_STOP = 128 };

// In base 64: each word less the one `stride` before it, with its sign as the lowest bit, in seven bits a
// byte.
json_t *lk_pack_words(const void *words, size_t count, size_t stride);

// The same with the bytes deflated, for words that are mostly alike.
json_t *lk_pack_deflated(const void *words, size_t count, size_t stride);

// As words with a stride of 3, which are the radiances' logarithms.
json_t *lk_pack_sky(const lk_live_sky *sky);

// Each set of layers, as {width, height, reductions, layers} with a grey JPEG for each layer.
// Their quality is the highest at which their text takes up no more than `most_bytes`, or 0 if there is none.
json_t *lk_pack_maps(int *quality, const lk_model *model, size_t most_bytes, const lk_job *job);
