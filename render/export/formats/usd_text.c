#include "render/export/formats/usd_text.h"

#include <string.h>

void lk_usd_begin_layer(FILE *file, const lk_level *level, const char *comment, const char *sublayer) {
    (void)fprintf(
        file, "#usda 1.0\n# %s\n(\n    defaultPrim = \"%s\"\n    metersPerUnit = %g\n    upAxis = \"Y\"\n",
        comment, &LK_USD_ROOT[1], level->unit_mm / 1000);
    if (level->clip->count)
        (void)fprintf(file,
                      "    startTimeCode = 0\n    endTimeCode = %.10g\n    timeCodesPerSecond = %.10g\n    "
                      "framesPerSecond = %.10g\n",
                      lk_usd_time_code(level, level->clip->count - 1), level->options->frames_per_s,
                      level->options->frames_per_s);
    if (sublayer) {
        (void)fputs("    subLayers = [@@@", file);
        for (const char *at = sublayer; *at; at++) {
            const bool closing = !strncmp(at, "@@@", 3);
            (void)fprintf(file, closing ? "\\@@@" : "%c", *at);
            if (closing) at += 2;
        }
        (void)fputs("@@@]\n", file);
    }
    (void)fputs(")\n\n", file);
}

void lk_usd_vectors(FILE *file, const char *declaration, const lk_vec3 *vectors, size_t count,
                    const bool *chosen, float scale) {
    (void)fprintf(file, "%s = [", declaration);
    for (size_t i = 0, written = 0; i < count; i++) {
        const lk_vec3 v = lk_scale(vectors[i], scale);
        if (!chosen || chosen[i])
            (void)fprintf(file, "%s(%.7g, %.7g, %.7g)", lk_usd_comma(written++), v.x, v.y, v.z);
    }
    (void)fputs("]", file);
}

lk_export_name lk_usd_share_primvar(const lk_blendshape *shape) {
    return lk_export_name_format("share_%s", lk_word_identifier(shape->name).text);
}
