#include "render/live/viewer.h"

#include "core/clock.h"
#include "core/file.h"
#include "core/memory.h"
#include "render/live/board.h"
#include "render/live/painter.h"
#include "render/output/seal.h"

#include <epoxy/gl.h> // before GLFW, which would include the system's own

#include <GLFW/glfw3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define HEED_CANCELLING_S 0.2
#define WHEEL_DOUBLINGS 0.25f
#define MOST_TEXELS 24e6 // 400 MB on the graphics card
enum { MOST_SIDE = 8192, SAMPLES = 4, WHEEL_ROWS = 3 };

typedef struct {
    const lk_viewer_options *options;
    GLFWwindow *window;
    lk_controls controls;
    lk_sliders *sliders;
    lk_board board;
    lk_painter *painter;
    lk_vec2 pointer, size; // in the screen's own units, which are not always pixels
    float point;           // the board's unit, in those
    bool dragging, stale, panel_open;
    lk_drag drag;
    char note[96];
} viewer;

static void tell(viewer *v, const char *news) {
    (void)snprintf(v->note, sizeof v->note, "%.90s", news);
    if (v->options->tell) v->options->tell(v->options->context, news);
}

static lk_status take_pose(const viewer *v, lk_error *err) {
    lk_actor_pose pose;
    lk_sliders_pose(&pose, v->sliders);
    return lk_painter_pose(v->painter, &pose, err);
}

// A file cannot hold a quad buffer, so its two eyes go side by side, each at its full size.
static lk_status save(viewer *v, const char *path, int width, int height, lk_error *err) {
    lk_controls controls = v->controls;
    lk_knob *stereo = &controls.knobs[LK_KNOB_STEREO];
    if (stereo->value == LK_LIVE_QUAD_BUFFER) stereo->value = LK_LIVE_SIDE_BY_SIDE, width *= 2;
    const lk_live_view view = lk_controls_view(&controls, width, height);
    char partial[PATH_MAX], seal[LK_SEAL_BYTES];
    lk_codes codes = {0};
    lk_status status;
    LK_TRY(take_pose(v, err));
    LK_TRY(lk_painter_capture(&codes, v->painter, &view, err));
    lk_seal_comment(seal, 0);
    codes.comment = seal;
    LK_TRY(lk_file_partial(partial, path, err));
    status = lk_codes_write_png(partial, &codes, err);
    status = lk_file_put_in_place(partial, path, status ? status : lk_seal_close(partial, err), err);
done:
    free(codes.bytes);
    return status;
}

// Under the first name that is free, in the current folder. A failure does not end the viewing.
static void save_next(viewer *v) {
    char path[32], news[48];
    struct stat facts;
    lk_error err;
    int width, height, number = 0;
    do (void)snprintf(path, sizeof path, "view-%03d.png", ++number);
    while (!lstat(path, &facts));
    (void)snprintf(news, sizeof news, "Saved %s", path);
    glfwGetFramebufferSize(v->window, &width, &height);
    tell(v, save(v, path, width, height, &err) ? err.message : news);
}

static void press(viewer *v, const char *key) {
    v->note[0] = 0, v->stale = true;
    if (lk_controls_press(&v->controls, strcmp(key, "=") ? key : "+")) return;
    if (lk_sliders_press(v->sliders, key)) return;
    if (!strcmp(key, "r")) lk_controls_reset(&v->controls), lk_sliders_reset(v->sliders);
    if (!strcmp(key, "h")) v->panel_open = !v->panel_open;
    if (!strcmp(key, "o")) save_next(v);
    if (!strcmp(key, "q")) glfwSetWindowShouldClose(v->window, GLFW_TRUE);
}

// Letters come as text, so that they are the ones on the user's keyboard.
static void on_character(GLFWwindow *window, unsigned character) {
    if (character < 128) press(glfwGetWindowUserPointer(window), (const char[]){(char)character, 0});
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
    (void)scancode, (void)modifiers;
    const char *name = key == GLFW_KEY_LEFT     ? "ArrowLeft"
                       : key == GLFW_KEY_RIGHT  ? "ArrowRight"
                       : key == GLFW_KEY_UP     ? "ArrowUp"
                       : key == GLFW_KEY_DOWN   ? "ArrowDown"
                       : key == GLFW_KEY_ESCAPE ? "q"
                                                : NULL;
    if (name && action != GLFW_RELEASE) press(glfwGetWindowUserPointer(window), name);
}

static lk_vec2 pointer_on_board(const viewer *v) {
    return (lk_vec2){(v->pointer.x - v->size.x) / v->point + LK_BOARD_WIDTH, v->pointer.y / v->point};
}

static bool is_over_board(const viewer *v) {
    return v->panel_open && lk_board_covers(&v->board, pointer_on_board(v));
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers) {
    viewer *v = glfwGetWindowUserPointer(window);
    v->board.holds = LK_HOLDS_NOTHING;
    v->dragging = action == GLFW_PRESS && !is_over_board(v);
    if (action == GLFW_PRESS && !v->dragging) lk_board_press(&v->board, pointer_on_board(v)), v->stale = true;
    v->drag = button == GLFW_MOUSE_BUTTON_MIDDLE || modifiers & GLFW_MOD_SHIFT    ? LK_DRAG_PAN
              : button == GLFW_MOUSE_BUTTON_RIGHT || modifiers & GLFW_MOD_CONTROL ? LK_DRAG_LIGHT
                                                                                  : LK_DRAG_ORBIT;
}

static void on_pointer(GLFWwindow *window, double x, double y) {
    viewer *v = glfwGetWindowUserPointer(window);
    const lk_vec2 moved = {(float)x - v->pointer.x, (float)y - v->pointer.y};
    v->pointer = (lk_vec2){(float)x, (float)y};
    if (v->board.holds) lk_board_drag(&v->board, pointer_on_board(v)), v->stale = true;
    if (v->dragging) lk_controls_drag(&v->controls, v->drag, moved, v->size), v->stale = true;
}

static void on_wheel(GLFWwindow *window, double across, double up) {
    viewer *v = glfwGetWindowUserPointer(window);
    (void)across;
    if (is_over_board(v))
        lk_board_scroll(&v->board, (int)copysign(ceil(WHEEL_ROWS * fabs(up)), -up), v->size.y / v->point);
    else
        lk_controls_zoom(&v->controls, WHEEL_DOUBLINGS * (float)up, v->pointer, v->size);
    v->stale = true;
}

static void on_damage(GLFWwindow *window) { ((viewer *)glfwGetWindowUserPointer(window))->stale = true; }

static void on_resize(GLFWwindow *window, int width, int height) {
    (void)width, (void)height;
    on_damage(window);
}

// Gives the pixels in a point, and the window's size in pixels.
static float measure(viewer *v, int *width, int *height) {
    float scale;
    glfwGetWindowContentScale(v->window, &scale, NULL);
    scale = lk_clamp(scale, 1, 4);
    glfwGetWindowSize(v->window, width, height);
    v->size = (lk_vec2){(float)*width, (float)*height};
    glfwGetFramebufferSize(v->window, width, height);
    v->point = *width ? scale * v->size.x / (float)*width : 1;
    return scale;
}

static lk_status redraw(viewer *v, lk_error *err) {
    int width, height;
    const float scale = measure(v, &width, &height);
    v->stale = false;
    if (!width || !height) return LK_OK; // minimised
    const lk_live_view view = lk_controls_view(&v->controls, width, height);
    lk_panel keys = {0}, board = {0};
    lk_status status;
    LK_TRY(take_pose(v, err));
    LK_TRY(lk_panel_draw(&keys, &v->controls, v->panel_open, v->note, scale, err));
    lk_painter_draw(v->painter, &view);
    lk_painter_overlay(v->painter, &keys, 0, height);
    if (v->panel_open && v->sliders->count) {
        lk_board_scroll(&v->board, 0, (float)height / scale); // a group may have folded
        LK_TRY(lk_board_draw(&board, &v->board, (float)height / scale, scale, err));
        lk_painter_overlay(v->painter, &board, width - board.width, height);
    }
    glfwSwapBuffers(v->window);
    status = lk_painter_check(err);
done:
    free(keys.pixels), free(board.pixels);
    return status;
}

// While an animation plays, the display's refresh sets the pace.
static void await_events(viewer *v, double *clock_s) {
    const double last_s = *clock_s;
    const bool played = v->sliders->playing;
    if (played && !glfwGetWindowAttrib(v->window, GLFW_ICONIFIED))
        glfwPollEvents();
    else
        glfwWaitEventsTimeout(HEED_CANCELLING_S);
    *clock_s = lk_clock_s();
    if (played) lk_sliders_advance(v->sliders, *clock_s - last_s), v->stale = true;
}

static lk_status interact(viewer *v, const lk_job *job, lk_error *err) {
    char title[LK_NAME_BYTES + 16];
    (void)snprintf(title, sizeof title, "%s - likeness", v->controls.show->name);
    glfwSetWindowTitle(v->window, title);
    glfwSetWindowUserPointer(v->window, v);
    (void)glfwSetCharCallback(v->window, on_character), (void)glfwSetKeyCallback(v->window, on_key);
    (void)glfwSetMouseButtonCallback(v->window, on_button), (void)glfwSetScrollCallback(v->window, on_wheel);
    (void)glfwSetCursorPosCallback(v->window, on_pointer);
    (void)glfwSetWindowRefreshCallback(v->window, on_damage);
    (void)glfwSetFramebufferSizeCallback(v->window, on_resize);
    glfwSwapInterval(1);
    glfwShowWindow(v->window);
    if (!*v->note) tell(v, "");
    v->stale = v->panel_open = true;
    (void)measure(v, &(int){0}, &(int){0});
    lk_board_start(&v->board, v->sliders, v->size.y / v->point);
    double clock_s = 0;
    lk_status status = LK_OK;
    while (!status && !glfwWindowShouldClose(v->window)) {
        status = v->stale ? redraw(v, err) : LK_OK;
        await_events(v, &clock_s);
        if (!status) status = lk_job_check(job, err);
    }
    return status;
}

static lk_status fail(const char *what, lk_error *err) {
    const char *cause = NULL;
    (void)glfwGetError(&cause);
    return lk_fail(err, LK_IO_FAILED, "%s (%s); 'likeness export' makes a page to open in a browser", what,
                   cause ? cause : "no cause was given");
}

// It stays hidden. The only way to learn whether the display has a quad buffer is to ask for one.
static lk_status create_window(viewer *v, bool *quad_buffer, lk_error *err) {
    if (!glfwInit()) return fail("there is no display to open a window on", err);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_SAMPLES, SAMPLES);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    for (int stereo = 1; stereo >= 0 && !v->window; stereo--) {
        glfwWindowHint(GLFW_STEREO, stereo);
        v->window = glfwCreateWindow(v->options->width, v->options->height, "likeness", NULL, NULL);
        *quad_buffer = stereo;
    }
    if (!v->window) return fail("the display has no OpenGL 3.3", err);
    glfwMakeContextCurrent(v->window);
    return LK_OK;
}

static lk_status check_picture_name(const char *path, lk_error *err) {
    const char *dot = strrchr(path, '.');
    uint64_t fingerprint;
    if (!dot || strcasecmp(dot, ".png") != 0)
        return lk_fail(err, LK_BAD_INPUT, "%s: a view is saved as .png; 'likeness render' writes other kinds",
                       path);
    return lk_seal_read(&fingerprint, path, err);
}

lk_status lk_viewer_run(const lk_viewer_options *options, const lk_job *job, lk_error *err) {
    viewer v = {.options = options};
    lk_show show = {0};
    bool quad_buffer = false;
    GLint side;
    lk_status status;
    if (options->picture) LK_TRY(check_picture_name(options->picture, err));
    LK_TRY(create_window(&v, &quad_buffer, err));
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &side);
    LK_TRY(lk_show_open(&show, &options->show, (lk_atlas_limits){lk_min_int(side, MOST_SIDE), MOST_TEXELS},
                        job, err));
    LK_TRY(lk_painter_create(&v.painter, &show, err));
    LK_TRY(LK_ALLOCATE(v.sliders, 1, err));
    lk_sliders_start(v.sliders, &show);
    lk_controls_start(&v.controls, &show, quad_buffer);
    if (options->show.stereo == LK_LIVE_QUAD_BUFFER && !quad_buffer)
        tell(&v, "The display has no quad buffer, so the eyes are side by side");
    status = options->picture ? save(&v, options->picture, options->width, options->height, err)
                              : interact(&v, job, err);
done:
    lk_painter_free(v.painter);
    free(v.sliders);
    lk_show_free(&show);
    glfwTerminate();
    return status;
}
