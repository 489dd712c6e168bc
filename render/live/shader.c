#include "render/live/shader.h"

#include "core/image/text.h"
#include "core/optics/lobe.h"
#include "core/page/page.h"
#include "render/live/figure.h"
#include "render/live/sky.h"
#include "render/output/display.h"
#include "render/path/render.h"
#include "render/stereo/anaglyph.h"

#include <stdlib.h>

LK_EMBED_TEXT(lk_live_shader, "render/live/shader.glsl");

_Static_assert(1 << LK_MAP_REDUCTIONS <= LK_CHART_MARGIN, "the smallest maps would mix charts");

#define WHOLE(name) (void)fprintf(text, "const int " #name " = %d;\n", (int)LK_##name)
#define REAL(name) (void)fprintf(text, "const float " #name " = %.7e;\n", (double)LK_##name)

static void declare_constants(FILE *text) {
    WHOLE(FINE_BRIGHTNESS), WHOLE(FINE_SPECULAR_NORMAL), WHOLE(FINE_GREEN_NORMAL), WHOLE(FINE_MESH_NORMAL);
    WHOLE(SOFT_RED), WHOLE(SOFT_BLUE), WHOLE(SOFT_SPECULAR), WHOLE(SOFT_ROUGHNESS);
    WHOLE(SOFT_RED_NORMAL), WHOLE(SOFT_BLUE_NORMAL);
    WHOLE(SHADING_LAMBERT), WHOLE(SHADING_CLAY), WHOLE(SHADING_ALBEDO), WHOLE(SHADING_SPECULAR);
    WHOLE(SHADING_ROUGHNESS), WHOLE(SHADING_NORMAL_SPECULAR), WHOLE(SHADING_NORMAL_RED);
    REAL(CLAY_ALBEDO), REAL(SPECULAR_GAIN), REAL(SKIN_REFLECTANCE);
    REAL(STEPS_PER_MM), REAL(STEPS_PER_TEXEL), REAL(SHADOW_SIDE);
    WHOLE(SKY_DIRECTIONS), REAL(SKY_LAYERS), REAL(SKY_BLUR_RAD);
    REAL(SHOULDER_START), REAL(SHOULDER_BLEACH), REAL(ANAGLYPH_GREEN), REAL(ANAGLYPH_GAMMA);
    (void)fprintf(text, "const vec3 PAPER = vec3(%f, %f, %f);\n", lk_paper.x, lk_paper.y, lk_paper.z);
}

static void declare_actor(FILE *text) {
    (void)fputs("#define ACTOR\n", text);
    WHOLE(FINE_CHANGE_LAYERS), WHOLE(SOFT_CHANGE_LAYERS);
    REAL(CHANGE_MOST_ALBEDO), REAL(CHANGE_MOST_TINT), REAL(CHANGE_MOST_SPECULAR);
    WHOLE(KIND_MIRRORED_SKIN), WHOLE(KIND_PAINT), WHOLE(KIND_PICTURE);
    REAL(FIGURE_ONE), REAL(FIGURE_COARSE_ONE), REAL(PART_REFLECTANCE);
    WHOLE(SHOWN_EXPRESSIONS), WHOLE(POSED_TEXELS), WHOLE(POSED_ROW), WHOLE(SKY_MAPS_ACROSS);
    (void)fprintf(text, "const vec3 WRINKLE_SHARES = vec3(%f, %f, %f);\n", lk_wrinkle_shares[0],
                  lk_wrinkle_shares[1], lk_wrinkle_shares[2]);
}

lk_status lk_shader_source(char **out, bool for_actor, lk_error *err) {
    size_t size;
    *out = NULL;
    FILE *text = open_memstream(out, &size);
    if (text) {
        (void)fputs("precision highp float;\nprecision highp int;\n", text);
        declare_constants(text);
        if (for_actor) declare_actor(text);
        (void)fprintf(text, "#line 1\n%s", lk_live_shader);
        if (!fclose(text)) return LK_OK;
    }
    free(*out), *out = NULL;
    return lk_fail(err, LK_NO_MEMORY, "out of memory for the shader");
}
