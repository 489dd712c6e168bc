#include "render/export/pack.h"

#include "core/actor.h"
#include "core/json.h"
#include "core/page/page.h"

#include <libdeflate.h>
#include <string.h>
#include <turbojpeg.h>

enum { DEFLATE_LEVEL = 6, MOST_WORD_BYTES = 5, LEAST_QUALITY = 10, MOST_QUALITY = 97 };

#define DARKEST 0x1p-14f // the least half float of full precision

static json_t *deflated_base64(const void *bytes, size_t size) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    const size_t room = libdeflate_zlib_compress_bound(NULL, size);
    uint8_t *shrunk = compressor ? malloc(room) : NULL;
    json_t *value =
        shrunk ? lk_page_base64(shrunk, libdeflate_zlib_compress(compressor, bytes, size, shrunk, room))
               : NULL;
    free(shrunk);
    libdeflate_free_compressor(compressor);
    return value;
}

static json_t *pack(const void *words, size_t count, size_t stride,
                    json_t *(*as_text)(const void *, size_t)) {
    const uint32_t *in = words;
    uint8_t *bytes = malloc(MOST_WORD_BYTES * count + 1), *next = bytes;
    if (!bytes) return NULL;
    for (size_t i = 0; i < count; i++) {
        const uint32_t change = in[i] - (i < stride ? 0 : in[i - stride]);
        uint32_t bits = change << 1 ^ (change >> 31 ? UINT32_MAX : 0);
        for (; bits >= 128; bits >>= 7) *next++ = (uint8_t)(bits | 128);
        *next++ = (uint8_t)bits;
    }
    json_t *value = json_pack("{sI sI so}", "count", (json_int_t)count, "stride", (json_int_t)stride, "bytes",
                              as_text(bytes, (size_t)(next - bytes)));
    free(bytes);
    return value;
}

json_t *lk_pack_words(const void *words, size_t count, size_t stride) {
    return pack(words, count, stride, lk_page_base64);
}

json_t *lk_pack_deflated(const void *words, size_t count, size_t stride) {
    return pack(words, count, stride, deflated_base64);
}

json_t *lk_pack_sky(const lk_live_sky *sky) {
    const size_t count = sizeof sky->radiance / sizeof(float);
    int32_t *words = malloc(count * sizeof *words);
    if (!words) return NULL;
    for (size_t i = 0; i < count; i++) {
        float radiance;
        memcpy(&radiance, (const char *)sky->radiance + i * sizeof radiance, sizeof radiance);
        words[i] = (int32_t)lrintf(LK_SKY_STEPS_PER_STOP * log2f(lk_clamp(radiance, DARKEST, 1 / DARKEST)));
    }
    json_t *value = lk_pack_words(words, count, 3);
    free(words);
    return value;
}

// How much coarser a layer's steps may be than the specular normal's, in which the pores show. The lobe turns
// an error in that into three times what a diffuse normal's gives, and only clay and Lambert use the mesh's.
static float coarseness(const lk_live_maps *maps, const lk_layers *set, int layer) {
    if (set == &maps->pictures) return 0.5f;
    if (set == &maps->fine_changes || set == &maps->soft_changes) return 1.2f;
    if (set == &maps->soft) return layer <= LK_SOFT_BLUE ? 0.6f : 1.2f;
    return layer >= LK_FINE_MESH_NORMAL ? 2.5f : layer >= LK_FINE_GREEN_NORMAL ? 1.5f : layer ? 1 : 0.7f;
}

// Undoes and redoes the IJG's rule from quality to the size of a step.
static int quality_of_layer(int quality, float coarser) {
    const float step = coarser * (float)(quality < 50 ? 5000 / quality : 200 - 2 * quality);
    return lk_clamp_int((int)lrintf(step > 100 ? 5000 / step : 100 - step / 2), 1, 100);
}

// Progressive, since only then does TurboJPEG fit its codes to the picture.
static json_t *pack_layer(const lk_layers *set, size_t index, int quality) {
    tjhandle encoder = tjInitCompress();
    uint8_t *jpeg = NULL;
    unsigned long size = 0;
    json_t *value = NULL;
    if (encoder && !tjCompress2(encoder, set->codes + index * (size_t)set->width * (size_t)set->height,
                                set->width, 0, set->height, TJPF_GRAY, &jpeg, &size, TJSAMP_GRAY, quality,
                                TJFLAG_PROGRESSIVE | TJFLAG_ACCURATEDCT))
        value = lk_page_base64(jpeg, size);
    tjFree(jpeg);
    if (encoder) tjDestroy(encoder);
    return value;
}

static json_t *pack_set(size_t *bytes, const lk_live_maps *maps, const lk_layers *set, int quality,
                        const lk_job *job) {
    json_t *layers[LK_SOFT_CHANGE_LAYERS * LK_MAX_EXPRESSIONS], *list = json_array();
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(job))
    for (int layer = 0; layer < set->count; layer++)
        layers[layer] =
            pack_layer(set, (size_t)layer, quality_of_layer(quality, coarseness(maps, set, layer)));
    for (int layer = 0; layer < set->count; layer++) {
        *bytes += json_string_length(layers[layer]) + strlen("\"\",");
        list = lk_json_append(list, layers[layer]);
    }
    return json_pack("{si si si so}", "width", set->width, "height", set->height, "reductions",
                     set->reductions, "layers", list);
}

static json_t *pack_all(size_t *bytes, const lk_model *model, int quality, const lk_job *job) {
    json_t *sets = json_array();
    *bytes = 0;
    for (int set = 0; set < LK_MAP_SETS; set++)
        sets = lk_json_append(sets, pack_set(bytes, &model->maps, &model->maps.sets[set], quality, job));
    return sets;
}

// Each try steps down by what usually makes up the excess, since bytes go nearly as a step's root.
json_t *lk_pack_maps(int *quality, const lk_model *model, size_t most_bytes, const lk_job *job) {
    for (*quality = MOST_QUALITY; *quality >= LEAST_QUALITY;) {
        size_t bytes;
        json_t *sets = pack_all(&bytes, model, *quality, job);
        if (!sets || bytes <= most_bytes) return sets;
        json_decref(sets);
        const double excess = (double)bytes / ((double)most_bytes + 1);
        const int lower = (int)(100 - (100 - *quality) * pow(fmin(excess, 10), 1.2));
        *quality = *quality == LEAST_QUALITY ? 0 : lk_clamp_int(lower, LEAST_QUALITY, *quality - 1);
    }
    return NULL;
}
