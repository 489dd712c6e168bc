#include "render/live/painter.h"

#include "core/memory.h"
#include "render/live/figure.h"
#include "render/live/shader.h"

#include <epoxy/gl.h>
#include <string.h>

enum { SHADOW_PASS, BACKDROP_PASS, SKIN_PASS, PANEL_PASS, SKY_PASS, PASS_COUNT }; // the last is an actor's
enum { SHADOW_UNIT = LK_MAP_SETS, SKY_UNIT, PANEL_UNIT, SKY_DEPTHS_UNIT, POSED_UNIT, UNIT_COUNT };
enum { SAMPLES = 4 };

static const char *const pass_names[PASS_COUNT] = {"SHADOW", "BACKDROP", "SKIN", "PANEL", "SKY"};
static const char *const sampler_names[UNIT_COUNT] = {
    "fine_maps",  "soft_maps", "fine_changes", "soft_changes", "pictures",
    "shadow_map", "sky",       "panel",        "sky_depths",   "posed"};

// OpenGL's objects go with their context.
struct lk_painter {
    const lk_show *show;
    GLuint programs[PASS_COUNT], shadow_target, sky_target;
    const lk_live_sky *sky; // the one in its texture
    lk_vec3 shadow_from_mm; // where the lamp was for the shadow map
    lk_actor_pose pose;
    lk_stance stance; // without its vertices; a scan has only the ball
    bool sky_is_stale;
};

lk_status lk_painter_check(lk_error *err) {
    const GLenum fault = glGetError();
    if (fault == GL_OUT_OF_MEMORY) return lk_fail(err, LK_NO_MEMORY, "the graphics card is out of memory");
    return fault ? lk_fail(err, LK_IO_FAILED, "OpenGL error 0x%x on %s", fault, glGetString(GL_RENDERER))
                 : LK_OK;
}

static lk_status link_pass(GLuint *program, const char *pass, const char *source, lk_error *err) {
    char log[1024] = "";
    GLint linked;
    *program = glCreateProgram();
    for (int pixel = 0; pixel < 2; pixel++) {
        const GLuint stage = glCreateShader(pixel ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        const char *parts[] = {
            "#version 330 core\n#define ", pixel ? "PIXEL" : "VERTEX", "\n#define PASS_", pass, "\n", source};
        glShaderSource(stage, sizeof parts / sizeof *parts, parts, NULL);
        glCompileShader(stage);
        if (!*log) glGetShaderInfoLog(stage, sizeof log, NULL, log);
        glAttachShader(*program, stage);
    }
    glLinkProgram(*program);
    glGetProgramiv(*program, GL_LINK_STATUS, &linked);
    if (!linked && !*log) glGetProgramInfoLog(*program, sizeof log, NULL, log);
    if (!linked)
        return lk_fail(err, LK_IO_FAILED, "%s refuses the shader: %s", glGetString(GL_RENDERER), log);
    glUseProgram(*program);
    for (int unit = 0; unit < UNIT_COUNT; unit++)
        glUniform1i(glGetUniformLocation(*program, sampler_names[unit]), unit);
    return LK_OK;
}

// It stays bound to its unit.
static GLuint create_texture(int unit, GLenum kind) {
    GLuint texture;
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    glBindTexture(kind, texture);
    glTexParameteri(kind, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(kind, GL_TEXTURE_WRAP_S, unit == SKY_UNIT ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    glTexParameteri(kind, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexParameteri(kind, GL_TEXTURE_WRAP_R, GL_CLAMP_TO_EDGE);
    return texture;
}

static lk_status upload_layers(int unit, const lk_layers *layers, lk_error *err) {
    const GLenum kind = GL_TEXTURE_2D_ARRAY;
    GLint most;
    glGetIntegerv(GL_MAX_ARRAY_TEXTURE_LAYERS, &most);
    if (layers->count > most)
        return lk_fail(err, LK_BAD_INPUT, "the actor's maps need %d layers, and %s has %d", layers->count,
                       glGetString(GL_RENDERER), most);
    (void)create_texture(unit, kind);
    glTexParameteri(kind, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(kind, GL_TEXTURE_MAX_LEVEL, layers->reductions);
    glTexImage3D(kind, 0, GL_R8, layers->width, layers->height, layers->count, 0, GL_RED, GL_UNSIGNED_BYTE,
                 layers->codes);
    glGenerateMipmap(kind);
    return LK_OK;
}

static void upload_mesh(const lk_model *model) {
    GLuint array, buffers[2];
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    glGenBuffers(2, buffers);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(model->vertex_count * sizeof *model->vertices),
                 model->vertices, GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(model->triangle_count * sizeof *model->triangles),
                 model->triangles, GL_STATIC_DRAW);
    for (GLuint i = 0; i < LK_MODEL_VERTEX_WORDS / 4; i++) {
        glEnableVertexAttribArray(i);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer
        glVertexAttribIPointer(i, 4, GL_INT, sizeof *model->vertices, (const void *)(i * sizeof(int32_t[4])));
    }
}

// Gives its framebuffer.
static GLuint create_depth_map(int unit) {
    const GLuint texture = create_texture(unit, GL_TEXTURE_2D);
    GLuint target;
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, LK_SHADOW_SIDE, LK_SHADOW_SIDE, 0,
                 GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, NULL);
    glGenFramebuffers(1, &target);
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, texture, 0);
    glDrawBuffer(GL_NONE), glReadBuffer(GL_NONE);
    return target;
}

lk_status lk_painter_create(lk_painter **out, const lk_show *show, lk_error *err) {
    const lk_model *model = &show->model;
    char *source = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(*out, 1, err));
    **out = (lk_painter){show, .shadow_from_mm.x = NAN,
                         .stance = {.middle_mm = model->middle_mm, .radius_mm = model->radius_mm}};
    LK_TRY(lk_shader_source(&source, model->is_actor, err));
    for (int pass = 0; pass < (model->is_actor ? PASS_COUNT : SKY_PASS); pass++)
        LK_TRY(link_pass(&(*out)->programs[pass], pass_names[pass], source, err));
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1), glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glDisable(GL_DITHER);
    upload_mesh(model);
    for (int set = 0; set < LK_MAP_SETS; set++)
        if (model->maps.sets[set].count) LK_TRY(upload_layers(set, &model->maps.sets[set], err));
    (void)create_texture(SKY_UNIT, GL_TEXTURE_3D), (void)create_texture(PANEL_UNIT, GL_TEXTURE_2D);
    (*out)->shadow_target = create_depth_map(SHADOW_UNIT);
    if (model->is_actor) {
        (*out)->sky_target = create_depth_map(SKY_DEPTHS_UNIT);
        (void)create_texture(POSED_UNIT, GL_TEXTURE_2D);
    }
    status = lk_painter_check(err);
done:
    free(source);
    return status;
}

void lk_painter_free(lk_painter *painter) { free(painter); }

lk_status lk_painter_pose(lk_painter *painter, const lk_actor_pose *pose, lk_error *err) {
    lk_stance *stance = &painter->stance;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): a zero's other sign costs only time
    if (!painter->show->actor || !memcmp(pose, &painter->pose, sizeof *pose)) return LK_OK;
    const lk_status status = lk_stance_create(stance, painter->show->actor, pose, err);
    if (status) return status;
    glActiveTexture(GL_TEXTURE0 + POSED_UNIT);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, LK_POSED_ROW * LK_POSED_TEXELS, stance->rows, 0, GL_RGBA,
                 GL_FLOAT, stance->vertices);
    free(stance->vertices), stance->vertices = NULL;
    painter->pose = *pose, painter->shadow_from_mm.x = NAN, painter->sky_is_stale = true;
    return LK_OK;
}

static void set_eye(GLuint program, const lk_viewpoint *eye, lk_rect place) {
    const lk_rotation rotation = eye->pose.rotation;
    const lk_vec3 axes[3] = {lk_rotate(rotation, (lk_vec3){1, 0, 0}), lk_rotate(rotation, (lk_vec3){0, 1, 0}),
                             lk_rotate(rotation, (lk_vec3){0, 0, 1})};
    const float *focal = eye->frustum.focal_px, *centre = eye->frustum.centre_px;
    const float width = (float)place.width, height = (float)place.height;
    glUniform3fv(glGetUniformLocation(program, "eye_mm"), 1, &eye->pose.translation_mm.x);
    glUniformMatrix3fv(glGetUniformLocation(program, "eye_axes"), 1, GL_FALSE, &axes[0].x);
    glUniform4f(glGetUniformLocation(program, "frustum"), 2 * focal[0] / width, -2 * focal[1] / height,
                (2 * centre[0] + 1) / width - 1, 1 - (2 * centre[1] + 1) / height);
}

static void draw_pass(const lk_painter *painter, int pass, const lk_live_view *view, int eye) {
    const GLuint program = painter->programs[pass];
    const lk_model *model = &painter->show->model;
    const lk_stance *stance = &painter->stance;
    glUseProgram(program);
    set_eye(program, &view->eyes[eye], view->places[eye]);
    glUniform4f(glGetUniformLocation(program, "ball"), stance->middle_mm.x, stance->middle_mm.y,
                stance->middle_mm.z, stance->radius_mm);
    glUniform1i(glGetUniformLocation(program, "shown_count"), stance->shown_count);
    glUniform1iv(glGetUniformLocation(program, "shown"), LK_SHOWN_EXPRESSIONS, stance->shown);
    glUniform2f(glGetUniformLocation(program, "map_ranges"), model->maps.most_albedo,
                model->maps.most_specular);
    glUniform1f(glGetUniformLocation(program, "lift_mm"), model->lift_mm);
    glUniform3fv(glGetUniformLocation(program, "lamp_mm"), 1, &view->lamp_mm.x);
    glUniform1f(glGetUniformLocation(program, "lamp_power"),
                view->lighting->lamp ? painter->show->home.lamp_power : 0);
    glUniform1f(glGetUniformLocation(program, "sky_turn"), view->sky_turn_rad);
    glUniform1f(glGetUniformLocation(program, "sky_gain"), view->lighting->sky ? 1 : 0);
    glUniform1i(glGetUniformLocation(program, "shading"), (GLint)view->shading);
    glUniform1f(glGetUniformLocation(program, "exposure"), exp2f(view->display.exposure_stops));
    glUniform1i(glGetUniformLocation(program, "shoulder"), view->display.curve == LK_DISPLAY_SOFT);
    glUniform1i(glGetUniformLocation(program, "anaglyph_red"), view->stereo == LK_LIVE_ANAGLYPH && !eye);
    if (pass == BACKDROP_PASS) {
        glDisable(GL_DEPTH_TEST);
        glDrawArrays(GL_TRIANGLES, 0, 3);
    } else {
        glEnable(GL_DEPTH_TEST);
        glClear(GL_DEPTH_BUFFER_BIT);
        glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)(3 * model->triangle_count), GL_UNSIGNED_INT, NULL,
                                pass == SKY_PASS ? LK_SKY_MAPS_ACROSS * LK_SKY_MAPS_ACROSS : 1);
    }
}

static void update_light(lk_painter *painter, const lk_live_view *view) {
    if (view->lighting->sky && view->lighting->sky != painter->sky) {
        painter->sky = view->lighting->sky;
        glActiveTexture(GL_TEXTURE0 + SKY_UNIT);
        glTexImage3D(GL_TEXTURE_3D, 0, GL_RGB16F, LK_SKY_WIDTH, LK_SKY_HEIGHT, LK_SKY_LAYERS, 0, GL_RGB,
                     GL_FLOAT, painter->sky->radiance);
    }
    glViewport(0, 0, LK_SHADOW_SIDE, LK_SHADOW_SIDE);
    if (view->lighting->sky && painter->sky_is_stale) {
        painter->sky_is_stale = false;
        glBindFramebuffer(GL_FRAMEBUFFER, painter->sky_target);
        draw_pass(painter, SKY_PASS, view, 0);
    }
    if (!view->lighting->lamp || lk_length(lk_sub(view->lamp_mm, painter->shadow_from_mm)) == 0) return;
    painter->shadow_from_mm = view->lamp_mm;
    glBindFramebuffer(GL_FRAMEBUFFER, painter->shadow_target);
    draw_pass(painter, SHADOW_PASS, view, 0);
}

static void draw_into(GLuint target, lk_painter *painter, const lk_live_view *view) {
    const bool anaglyph = view->stereo == LK_LIVE_ANAGLYPH || view->stereo == LK_LIVE_ANAGLYPH_PLAIN;
    update_light(painter, view);
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    glClear(GL_COLOR_BUFFER_BIT);
    for (int eye = 0; eye < view->eye_count; eye++) {
        const lk_rect place = view->places[eye];
        if (view->stereo == LK_LIVE_QUAD_BUFFER) glDrawBuffer(eye ? GL_BACK_RIGHT : GL_BACK_LEFT);
        if (anaglyph) glColorMask(!eye, eye > 0, eye > 0, GL_TRUE);
        glViewport(place.x, place.y, place.width, place.height);
        draw_pass(painter, BACKDROP_PASS, view, eye);
        draw_pass(painter, SKIN_PASS, view, eye);
    }
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    if (view->stereo == LK_LIVE_QUAD_BUFFER) glDrawBuffer(GL_BACK);
}

void lk_painter_draw(lk_painter *painter, const lk_live_view *view) { draw_into(0, painter, view); }

void lk_painter_overlay(const lk_painter *painter, const lk_panel *panel, int left, int window_height) {
    glActiveTexture(GL_TEXTURE0 + PANEL_UNIT);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, panel->width, panel->height, 0, GL_BGRA,
                 GL_UNSIGNED_INT_8_8_8_8_REV, panel->pixels);
    glViewport(left, window_height - panel->height, panel->width, panel->height);
    glUseProgram(painter->programs[PANEL_PASS]);
    glDisable(GL_DEPTH_TEST), glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDisable(GL_BLEND);
}

static void attach(GLuint buffer, GLenum point, GLenum format, int samples, const lk_codes *size) {
    glBindRenderbuffer(GL_RENDERBUFFER, buffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, size->width, size->height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, buffer);
}

lk_status lk_painter_capture(lk_codes *out, lk_painter *painter, const lk_live_view *view, lk_error *err) {
    const lk_rect last = view->places[view->eye_count - 1];
    *out = (lk_codes){.width = last.x + last.width, .height = last.height, .channels = 3, .bits = 8};
    const size_t row_bytes = 3 * (size_t)out->width;
    if (LK_ALLOCATE(out->bytes, row_bytes * (size_t)out->height, err)) return LK_NO_MEMORY;
    GLuint targets[2], buffers[3];
    glGenFramebuffers(2, targets), glGenRenderbuffers(3, buffers);
    glBindFramebuffer(GL_FRAMEBUFFER, targets[1]);
    attach(buffers[2], GL_COLOR_ATTACHMENT0, GL_RGBA8, 0, out);
    glBindFramebuffer(GL_FRAMEBUFFER, targets[0]);
    attach(buffers[0], GL_COLOR_ATTACHMENT0, GL_RGBA8, SAMPLES, out);
    attach(buffers[1], GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24, SAMPLES, out);
    draw_into(targets[0], painter, view);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, targets[1]);
    glBlitFramebuffer(0, 0, out->width, out->height, 0, 0, out->width, out->height, GL_COLOR_BUFFER_BIT,
                      GL_NEAREST);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, targets[1]);
    for (int y = 0; y < out->height; y++) // OpenGL's first row is the bottom one
        glReadPixels(0, out->height - 1 - y, out->width, 1, GL_RGB, GL_UNSIGNED_BYTE,
                     out->bytes + (size_t)y * row_bytes);
    glDeleteFramebuffers(2, targets), glDeleteRenderbuffers(3, buffers);
    return lk_painter_check(err);
}
